//! The SGF files of a match's games. No file is ever replaced, since nothing proves whose it is.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::files;

/// What the record of a game is called, if that name is free.
pub fn usual_name(game: usize) -> String {
    format!("game-{game:04}.sgf")
}

/// Saves a record in one step, under the first name that is free, and returns that name.
///
/// An interruption can leave a record whose game has no result. If the game comes out the same again, that
/// file serves.
pub fn save(folder: &Path, game: usize, record: &[u8]) -> io::Result<String> {
    let mut draft =
        tempfile::Builder::new().prefix(".kalpa").make_in(folder, |name| File::create_new(name))?;
    draft.write_all(record)?;
    draft.as_file().sync_all()?;
    let (mut name, mut attempt) = (usual_name(game), 1);
    loop {
        let path = folder.join(&name);
        draft = match draft.persist_noclobber(&path) {
            Ok(_) => return Ok(name),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => taken.file,
            Err(failure) => return Err(failure.error),
        };
        if path.is_file() && files::read_limited(&path, record.len() as u64).is_ok_and(|old| old == record) {
            return Ok(name);
        }
        attempt += 1;
        name = format!("game-{game:04}-{attempt}.sgf");
    }
}
