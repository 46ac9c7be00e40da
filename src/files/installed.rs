//! The folder of installed networks.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

use super::output::{self, OutputError, folder_of, prepare_folder};

/// A file in the folder, which may or may not be a sound network.
#[derive(Clone, Debug)]
pub struct InstalledFile {
    pub name: String,
    pub path: PathBuf,
    pub bytes: u64,
}

impl InstalledFile {
    pub fn remove(&self) -> Result<(), OutputError> {
        output::remove(&self.path)
    }
}

/// A network is called by its file's name, without the endings that give the format.
pub fn network_name(file_name: &str) -> &str {
    let name = file_name.strip_suffix(".gz").unwrap_or(file_name);
    [".bin", ".txt", ".kalpa"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

/// It need not exist, and is made only to hold a network.
pub struct NetworkFolder(PathBuf);

impl NetworkFolder {
    /// `networks` in `KALPA_HOME`, or else in kalpa's part of the user's data folder.
    pub fn of_user() -> Option<Self> {
        // Cargo sets this for kalpa's end-to-end tests alone, and every process that they start inherits it. They
        // must neither depend on the user's networks nor change them.
        if env::var_os("CARGO_BIN_EXE_kalpa").is_some() {
            return None;
        }
        let given = env::var_os("KALPA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let home = given.or_else(|| Some(choose_native_strategy().ok()?.data_dir().join("kalpa")))?;
        Some(Self(home.join("networks")))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// In order of name. Hidden files are left out, since a file is hidden until it is whole.
    pub fn files(&self) -> Vec<InstalledFile> {
        let file = |path: PathBuf| {
            let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?;
            let bytes = path.metadata().ok().filter(|file| file.is_file())?.len();
            Some(InstalledFile { name: network_name(name).to_owned(), bytes, path })
        };
        let entries = self.0.read_dir().into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.filter_map(|entry| file(entry.path())).collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files
    }

    /// Case is ignored, as some file systems ignore it.
    pub fn find(&self, name: &str) -> Option<InstalledFile> {
        self.files().into_iter().find(|file| file.name.eq_ignore_ascii_case(name))
    }

    /// Fails if a network could not be saved.
    pub fn check_writable(&self) -> Result<(), OutputError> {
        prepare_folder(if self.0.exists() { &self.0 } else { folder_of(&self.0) })
    }

    /// Saves a network in one step, in place of any other of its name.
    pub fn save(&self, file_name: &str, bytes: &[u8]) -> Result<PathBuf, OutputError> {
        let (old, path) = (self.find(network_name(file_name)), self.0.join(file_name));
        let is_same_file =
            |old: &InstalledFile| old.path.file_name().is_some_and(|old| old.eq_ignore_ascii_case(file_name));
        let path = old.as_ref().filter(|old| is_same_file(old)).map_or(path, |old| old.path.clone());
        output::put(&path, bytes)?;
        old.filter(|old| old.path != path).map_or(Ok(()), |old| old.remove())?;
        Ok(path)
    }
}
