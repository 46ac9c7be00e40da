//! Game records in the Smart Game Format.
//!
//! Bytes become a [`Collection`] of [`Tree`]s, which keep every property and variation and print as SGF.
//! A [`Record`] is a tree's main line replayed as a game, and [`to_tree`] goes the other way.

mod collection;
mod grammar;
mod header;
mod points;
mod record;
mod tree;
mod write;

use std::path::Path;

pub use collection::Collection;
pub use record::Record;
pub use tree::{NodeId, Tree};
pub use write::{add_move, find_move, to_tree};

use crate::game::GameError;
use crate::rules::{Rules, RulesError};
use crate::topology::MAX_SIDE;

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
    #[error("GM[{0}] says that the game is not Go")]
    NotGo(String),
    #[error("{0} is not a board with sides from 1 to {MAX_SIDE}")]
    Size(String),
    #[error("RU: {0}")]
    Rules(RulesError),
    #[error("{0} has no meaning in this game")]
    Value(String),
    #[error("move {number}, {text}: {reason}")]
    Move { number: usize, text: String, reason: String },
    #[error("the game sets more than {} points", record::MAX_SETUP_POINTS)]
    TooMuchSetup,
    #[error(transparent)]
    Game(#[from] GameError),
}

/// A property as a message shows it: short, and on one line.
fn quoted(name: &str, value: &str) -> String {
    format!(
        "{name}[{}]",
        value.chars().filter(|character| !character.is_control()).take(40).collect::<String>()
    )
}

/// The bytes of an SGF file, if it is within the limit.
pub fn read_file(path: &Path) -> Result<Vec<u8>, SgfError> {
    Ok(crate::files::read_limited(path, MAX_FILE_BYTES)?)
}

/// Replays the first game of a file, as [`Record::from_tree`] does.
pub fn load(bytes: &[u8], fallback: &Rules, before_move: Option<usize>) -> Result<Record, SgfError> {
    Record::from_tree(&Collection::first(bytes)?, fallback, before_move)
}
