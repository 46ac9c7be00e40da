//! What a subcommand says of each game in its files, as a line of JSON or as text.

use std::io::{self, Write};

use serde::Serialize;

/// One game of a file, or the reason why nothing can be said of it.
#[derive(Serialize)]
pub struct GameOutput<T> {
    version: u32,
    pub file: String,
    /// From 1, within the file.
    pub game: usize,
    #[serde(flatten)]
    pub outcome: DoneOrFailed<T>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum DoneOrFailed<T> {
    Done(T),
    Failed { error: String },
}

impl<T: Serialize> GameOutput<T> {
    pub fn new(file: String, game: usize, result: Result<T, String>) -> Self {
        let outcome = result.map_or_else(|error| DoneOrFailed::Failed { error }, DoneOrFailed::Done);
        Self { version: 1, file, game, outcome }
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}", serde_json::to_string(self)?)
    }
}

/// A record's own text must not be able to forge a line or drive the terminal.
pub fn write_line(out: &mut impl Write, text: &str) -> io::Result<()> {
    writeln!(out, "{}", text.replace(char::is_control, " "))
}
