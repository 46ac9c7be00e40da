//! Game records in the Smart Game Format.
//!
//! Bytes become a [`Collection`] of [`Tree`]s, which keep every property and variation and print as SGF.

mod collection;
mod grammar;
mod tree;

use std::path::Path;

pub use collection::Collection;
pub use tree::{Node, NodeId, Tree};

/// The largest SGF file, in bytes.
pub const MAX_FILE_BYTES: u64 = 128 << 20;

/// Why a record cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum SgfError {
    #[error(transparent)]
    File(#[from] std::io::Error),
    #[error("no SGF game was found")]
    NoGame,
    #[error("the file is compressed: unpack it first")]
    Compressed,
    #[error("line {line}: {damage}")]
    Damaged { line: usize, damage: grammar::Damage },
}

/// The bytes of an SGF file, if it is within the limit.
pub fn read_file(path: &Path) -> Result<Vec<u8>, SgfError> {
    Ok(crate::files::read_limited(path, MAX_FILE_BYTES)?)
}
