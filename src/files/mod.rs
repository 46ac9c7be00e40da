//! Reading and writing users' files safely.

mod lock;
mod output;
mod installed;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use installed::{InstalledFile, NetworkFolder, network_name};
pub use lock::Lock;
pub use output::{
    OutputError, OutputFile, add_file, beginning, folder_of, numbered, open_log, prepare_folder, real_path,
};

/// Reads a whole file, refusing one of more than `limit` bytes, endless ones included.
pub fn read_limited(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("larger than the limit of {limit} bytes"));
    let file = File::open(path)?;
    if file.metadata()?.len() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    file.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(too_large());
    }
    Ok(bytes)
}

/// Reads a text file: see [`decode_text`].
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    read_limited(path, limit).map(|bytes| decode_text(&bytes))
}

/// Decodes UTF-8, or what a byte-order mark names. Lines end in `\n` afterwards.
pub fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// Takes a closed pipe for success.
pub fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}
