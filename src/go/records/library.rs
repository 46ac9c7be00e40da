//! Game records to draw positions from. They are kept as text and read only when drawn.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use super::{EXTENSIONS, MAX_FILE_BYTES, Record, load};
use crate::go::game::Game;
use crate::go::rules::Rules;

/// Folders within folders, at most. It also ends a loop of links.
const MAX_DEPTH: usize = 16;

#[derive(Default)]
pub struct Library {
    records: Vec<Box<[u8]>>,
    /// A record is drawn many times, and many share a fault.
    logged: HashSet<String>,
}

impl Library {
    /// Adds a file, or every record file and `.sgf.gz` under a folder. A compressed file has one record a line.
    pub fn add(&mut self, path: &Path) -> io::Result<()> {
        self.add_within(path, MAX_DEPTH)
    }

    fn add_within(&mut self, path: &Path, depth: usize) -> io::Result<()> {
        if path.is_dir() {
            let depth =
                depth.checked_sub(1).ok_or_else(|| io::Error::other("its folders are nested too deeply"))?;
            let mut paths =
                path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
            paths.sort();
            paths.retain(|path| {
                let name = path.to_string_lossy().to_ascii_lowercase();
                path.is_dir() || EXTENSIONS.iter().chain(&[".sgf.gz"]).any(|ending| name.ends_with(ending))
            });
            return paths.iter().try_for_each(|path| self.add_within(path, depth));
        }
        let bytes = crate::files::read_limited(path, MAX_FILE_BYTES)?;
        if !bytes.starts_with(&[0x1f, 0x8b]) {
            self.records.push(bytes.into());
            return Ok(());
        }
        let mut text = Vec::new();
        MultiGzDecoder::new(&bytes[..]).take(MAX_FILE_BYTES + 1).read_to_end(&mut text)?;
        if text.len() as u64 > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("it unpacks to more than {} bytes", MAX_FILE_BYTES)));
        }
        self.records.extend(text.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).map(Box::from));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// A record of ordinary Go on a rectangle, with its columns and lines. `pick` chooses a number below the one given.
    /// Any other record is dropped, so `None` means that none is left.
    pub fn draw(&mut self, mut pick: impl FnMut(usize) -> usize) -> Option<((usize, usize), Game)> {
        while !self.records.is_empty() {
            let index = pick(self.records.len());
            match load(&self.records[index], &Rules::default(), None) {
                Ok(Record { game, warnings, .. }) => match game.rules().board.square() {
                    Some(size) if game.is_ordinary() && !game.events().is_empty() => {
                        for warning in warnings.iter().filter(|&warning| self.logged.insert(warning.clone()))
                        {
                            log::warn!("in a record, {warning}");
                        }
                        return Some((size, game));
                    }
                    _ => log::warn!("a record was left out: it holds no game of ordinary Go on a rectangle"),
                },
                Err(error) => log::warn!("a record was left out: {error}"),
            }
            self.records.swap_remove(index);
        }
        None
    }
}
