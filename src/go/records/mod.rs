//! Game records: the Smart Game Format, and the servers' own formats, which are read into the same trees.
//!
//! Bytes become a [`Collection`] of [`Tree`]s, which keep every property and variation and print as SGF.
//! A [`Record`] is a tree's main line replayed as a game, and [`to_tree`] goes the other way. Start with `record`.

mod collection;
#[cfg(test)]
mod damage_tests;
mod dots;
mod encoding;
mod game_info;
mod given_rules;
mod grammar;
mod library;
mod lost_moves;
mod numbers;
mod points;
mod property_names;
mod q5go;
mod record;
mod rule_names;
mod servers;
mod tree;
mod value;
mod warnings;
mod write;

use std::path::Path;

pub use collection::Collection;
pub use game_info::GameInfo;
pub use given_rules::GivenRules;
pub use library::Library;
pub use points::{read_action, read_points};
pub use record::{MAX_SETUP_POINTS, Record, SetupEdit};
#[cfg(any(test, fuzzing))]
pub use servers::ServerFormat;
pub use tree::{NodeId, SgfNode, Tree};
pub use warnings::Fidelity;
pub use write::{add_event, add_move, find_move, name_property, to_tree, write_evaluation};

use crate::go::game::GameError;
use crate::go::rules::{Rules, RulesError};
use crate::go::topology::MAX_SIDE;

/// How the names of record files end. A file's format is told by its content.
pub const EXTENSIONS: [&str; 5] = [".sgf", ".gib", ".ngf", ".ugf", ".ugi"];

/// The largest record file, in bytes.
pub const MAX_FILE_BYTES: u64 = 128 << 20;

/// Why a record cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum SgfError {
    #[error(transparent)]
    File(#[from] std::io::Error),
    #[error("no SGF game was found, and the file is not GIB, NGF or UGF")]
    NoGame,
    #[error("the file is a web page with no game in it")]
    WebPage,
    #[error("the file is compressed: unpack it first")]
    Compressed,
    #[error("line {line}: {damage}")]
    Damaged { line: usize, damage: grammar::SyntaxError },
    #[error("{format}: {cause}")]
    Server { format: servers::ServerFormat, cause: String },
    #[error("GM[{0}] says that the game is not Go")]
    NotGo(String),
    #[error("{0} is not a board with sides from 1 to {MAX_SIDE}")]
    Size(String),
    #[error("RU: {0}")]
    Rules(RulesError),
    #[error("the rules given do not fit the record: {0}")]
    Given(RulesError),
    #[error("{0} has no meaning in this game")]
    Value(String),
    #[error("move {number}, {text}: {reason}")]
    Move { number: usize, text: String, reason: String },
    #[error("the game sets more than {} points", record::MAX_SETUP_POINTS)]
    TooMuchSetup,
    #[error(transparent)]
    Game(#[from] GameError),
}

/// A record's text as a message shows it: short, and on one line.
fn excerpt(text: &str) -> String {
    text.chars().filter(|character| !character.is_control()).take(40).collect()
}

fn quoted(name: &str, value: &str) -> String {
    format!("{name}[{}]", excerpt(value))
}

/// The bytes of a record file, if it is within the limit.
pub fn read_file(path: &Path) -> Result<Vec<u8>, SgfError> {
    Ok(crate::files::read_limited(path, MAX_FILE_BYTES)?)
}

/// Replays the first game of a file, as [`Record::from_tree`] does.
pub fn load(bytes: &[u8], fallback: &Rules, before_move: Option<usize>) -> Result<Record, SgfError> {
    Record::from_tree(&Collection::first(bytes)?, fallback, before_move)
}
