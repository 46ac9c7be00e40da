//! Keeping two runs off one output.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

/// The sole right to a name, until this is dropped or the process ends.
///
/// It is held on a hidden file beside that name, since the output itself is replaced by renaming and, on Windows,
/// a lock would shut out its readers. A process that is killed leaves that file, empty, for the next run to remove.
pub struct Lock {
    path: PathBuf,
    handle: Handle,
}

impl Lock {
    /// Success also shows that the folder exists and can be written to.
    pub fn take(name: &Path) -> io::Result<Lock> {
        let path = name.with_file_name(format!(".{}.lock", name.file_name().unwrap_or_default().display()));
        loop {
            let file = File::options().create(true).truncate(false).write(true).open(&path)?;
            // Some network file systems cannot lock at all; that is no reason to stop.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                return Err(io::Error::other("another run of kalpa is writing it"));
            }
            // The last holder may have removed the file since it was opened here.
            let handle = Handle::from_file(file)?;
            match Handle::from_path(&path) {
                Ok(current) if current == handle => return Ok(Lock { path, handle }),
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
                _ => {}
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A file of that name with anything in it is not kalpa's.
        if self.handle.as_file().metadata().is_ok_and(|file| file.len() == 0) {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}
