//! Reading and writing users' files safely.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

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

/// Replaces a file in one step, so that a failure never leaves half of it in place of a good one.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link is written through, and a device or pipe cannot be replaced.
    let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|old| !old.is_file()) {
        return std::fs::write(path, bytes);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let mut draft = tempfile::Builder::new()
        .prefix(".kalpa")
        .make_in(folder.unwrap_or(Path::new(".")), |name| File::create_new(name))?;
    if let Some(old) = existing {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Takes a closed pipe for success.
pub fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}
