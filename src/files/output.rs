//! The one rule for writing. No other module opens an existing file for writing, or renames or removes one.
//!
//! A command claims its [`Output`] before it starts work. The claim fails if the file cannot be written, is one of the
//! command's inputs, or is being written by another run. Unless it is forced, it also fails if the file holds anything
//! but an earlier version of the same work, which only the command can recognise.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::NamedTempFile;

use super::{Lock, read_limited};

/// A file that may not, or cannot, be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct OutputError {
    path: PathBuf,
    cause: io::Error,
}

fn at(path: &Path) -> impl Fn(io::Error) -> OutputError {
    |cause| OutputError { path: path.to_owned(), cause }
}

fn refusal(reason: &str) -> io::Error {
    io::Error::other(format!("{reason}. Name another file, or give --force"))
}

/// A file's length and time, by which a change is noticed. `None` if it holds nothing.
type Stamp = Option<(u64, Option<SystemTime>)>;

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok().filter(|file| file.is_file() && file.len() > 0)?;
    Some((file.len(), file.modified().ok()))
}

/// A file that this process alone may write, until this is dropped.
pub struct OutputFile {
    /// As the user gave it.
    name: PathBuf,
    /// With links followed, so that they are written through.
    path: PathBuf,
    /// A device or a pipe has none: it is only sent bytes, and never replaced.
    lock: Option<Lock>,
    /// When it was claimed, or last written.
    stamp: Stamp,
    is_forced: bool,
}

impl OutputFile {
    /// If the file holds anything, `recognise` either reads it as work that this run takes the place of, or says why
    /// it is not. What it has read is returned.
    pub fn claim<T>(
        name: &Path,
        inputs: &[PathBuf],
        is_forced: bool,
        recognise: impl FnOnce(&Path) -> Result<T, String>,
    ) -> Result<(OutputFile, Option<T>), OutputError> {
        let claim = || {
            let (path, found) = (real_path(name), name.metadata().ok());
            let ends_as_folder = name.to_string_lossy().ends_with(std::path::is_separator);
            if ends_as_folder || found.as_ref().is_some_and(|found| found.is_dir()) {
                return Err(io::Error::other("that names a folder"));
            }
            if found.as_ref().is_some_and(|found| !found.is_file()) {
                let name = name.to_owned();
                return Ok((
                    OutputFile { path: name.clone(), name, lock: None, stamp: None, is_forced },
                    None,
                ));
            }
            if inputs.iter().any(|input| real_path(input) == path) {
                return Err(io::Error::other("it is one of the files to be read"));
            }
            let (lock, stamp) = (Some(Lock::take(&path)?), stamp(&path));
            if !is_forced && found.is_some_and(|found| found.permissions().readonly()) {
                return Err(refusal("it is read-only"));
            }
            let earlier = match stamp.map(|_| recognise(name)) {
                Some(Err(reason)) if !is_forced => return Err(refusal(&reason)),
                earlier => earlier.and_then(Result::ok),
            };
            Ok((OutputFile { name: name.to_owned(), path, lock, stamp, is_forced }, earlier))
        };
        claim().map_err(at(name))
    }

    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Whether there is nothing in it to lose.
    pub fn is_empty(&self) -> bool {
        self.stamp.is_none()
    }

    fn was_changed(&self) -> bool {
        stamp(&self.path).is_some_and(|now| Some(now) != self.stamp)
    }

    /// Replaces the file in one step, so that a failure never leaves half of it in place of a good one.
    ///
    /// If another program has saved it meanwhile, both are kept, and the error says where.
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), OutputError> {
        if self.was_changed() {
            let beside = add_file(numbered(&self.name), bytes)?;
            let reason = format!("another program has changed it, so the work is in {}", beside.display());
            return Err(at(&self.name)(io::Error::other(reason)));
        }
        let replace = || {
            if self.lock.is_none() {
                return fs::write(&self.path, bytes);
            }
            let draft = draft(&self.path, bytes)?;
            draft.persist(&self.path).map(drop).map_err(|failure| failure.error)
        };
        replace().map_err(at(&self.name))?;
        self.stamp = stamp(&self.path);
        Ok(())
    }

    /// Saves work that was cut short: beside the file if that holds anything, unless the claim was forced. Says where.
    pub fn write_partial(&mut self, bytes: &[u8]) -> Result<PathBuf, OutputError> {
        if self.is_empty() || self.is_forced {
            return self.write(bytes).map(|()| self.name.clone());
        }
        add_file(numbered(&self.name).skip(1), bytes)
    }

    /// Adds to a file that has been written, and waits until the disk has it.
    pub fn append(&mut self, bytes: &[u8]) -> Result<(), OutputError> {
        let append = |mut file: File| file.write_all(bytes).and_then(|()| file.sync_data());
        File::options().append(true).open(&self.path).and_then(append).map_err(at(&self.name))?;
        self.stamp = stamp(&self.path);
        Ok(())
    }

    /// Removes the file, unless another program has changed it.
    pub fn remove(&mut self) -> Result<(), OutputError> {
        if !self.was_changed() && stamp(&self.path).is_some() {
            fs::remove_file(&self.path).map_err(at(&self.name))?;
            self.stamp = None;
        }
        Ok(())
    }
}

/// Puts a file in one of kalpa's own folders, in one step. A link of that name is replaced, and not written through.
pub(super) fn put(path: &Path, bytes: &[u8]) -> Result<(), OutputError> {
    let put = || {
        fs::create_dir_all(folder_of(path))?;
        draft(path, bytes)?.persist(path).map(drop).map_err(|failure| failure.error)
    };
    put().map_err(at(path))
}

/// Removes a file from one of kalpa's own folders. Of a link, only the link goes.
pub(super) fn remove(path: &Path) -> Result<(), OutputError> {
    fs::remove_file(path).map_err(at(path))
}

/// The whole content on the disk, under a hidden name beside `path`, and with that file's permissions if it exists.
fn draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft =
        tempfile::Builder::new().prefix(".kalpa").make_in(folder_of(path), |name| File::create_new(name))?;
    if let Some(old) = path.metadata().ok().filter(|old| old.is_file()) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// `game.sgf`, `game-2.sgf`, `game-3.sgf` and so on.
pub fn numbered(path: &Path) -> impl Iterator<Item = PathBuf> {
    let with_number = |number: u64| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}"));
        path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
    };
    std::iter::once(path.to_owned()).chain((2..).map(with_number))
}

/// Saves a file in one step, under the first of an endless run of names that is free or holds these very bytes.
/// It replaces nothing, and so needs no claim.
pub fn add_file(names: impl Iterator<Item = PathBuf>, bytes: &[u8]) -> Result<PathBuf, OutputError> {
    for path in names {
        if path.symlink_metadata().is_err() {
            match draft(&path, bytes).map_err(at(&path))?.persist_noclobber(&path) {
                Ok(_) => return Ok(path),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(failure) => return Err(at(&path)(failure.error)),
            }
        }
        if path.is_file() && read_limited(&path, bytes.len() as u64).is_ok_and(|old| old == bytes) {
            return Ok(path);
        }
    }
    unreachable!("the names have no end")
}

/// Makes a folder if it is missing, and checks that files can be added to it.
pub fn prepare_folder(folder: &Path) -> Result<(), OutputError> {
    fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).map(drop).map_err(at(folder))
}

/// Opens a log to append to. Several runs may share one, so it is not claimed.
pub fn open_log(path: &Path, is_forced: bool) -> Result<File, OutputError> {
    // As in `[2026-01-31T12:00:00Z INFO  kalpa::engine] text`.
    let is_entry = |line: &str| {
        line.strip_prefix('[')
            .and_then(|line| line.split_once(']'))
            .is_some_and(|(head, _)| head.contains(" kalpa"))
    };
    let open = || {
        if !is_forced && stamp(path).is_some() && !beginning(path)?.lines().any(is_entry) {
            return Err(refusal("it is not a log of kalpa's"));
        }
        File::options().create(true).append(true).open(path)
    };
    open().map_err(at(path))
}

/// Enough of a text file to tell what it is.
pub fn beginning(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(1 << 20).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// One name for a file, however it is reached, and whether or not it exists yet.
pub fn real_path(path: &Path) -> PathBuf {
    let target = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    // Links can go round in circles.
    let end = std::iter::successors(Some(path.to_owned()), target).take(40).last().unwrap_or_default();
    let in_real_folder =
        |_| folder_of(&end).canonicalize().map(|folder| folder.join(end.file_name().unwrap_or_default()));
    end.canonicalize().or_else(in_real_folder).unwrap_or(end)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claim(path: &Path) -> Result<OutputFile, OutputError> {
        OutputFile::claim(path, &[], false, |_| Ok(())).map(|(output, _)| output)
    }

    #[test]
    fn a_file_that_is_saved_during_the_work_is_kept_and_so_is_the_work() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.sgf");
        let mut output = claim(&path).unwrap();
        fs::write(&path, "theirs").unwrap();
        assert!(output.write(b"ours").unwrap_err().to_string().ends_with("a-2.sgf"));
        output.remove().unwrap();
        let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
        assert_eq!([read("a.sgf"), read("a-2.sgf")], ["theirs", "ours"]);
    }

    #[test]
    #[cfg(unix)]
    fn a_link_is_the_file_that_it_names_even_before_that_exists() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        std::os::unix::fs::symlink("file", &link).unwrap();
        let mut output = claim(&link).unwrap();
        assert!(claim(&file).is_err());
        output.write(b"text").unwrap();
        drop(output);
        assert!(link.is_symlink() && fs::read(&file).unwrap() == b"text");
        assert!(OutputFile::claim(&link, &[file], true, |_| Ok(())).is_err());
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}
