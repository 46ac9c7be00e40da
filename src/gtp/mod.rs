//! The engine's side of the Go Text Protocol.
//!
//! `input` turns a stream into lines, `parse` turns a line into a request, `table` finds its
//! command, one of `commands` runs it on the `Session`, and `reply` writes the answer.

mod args;
mod commands;
mod diagram;
mod grid;
mod input;
mod names;
mod parse;
mod reply;
mod session;
mod table;

pub use commands::referee::obstacle as gogui_obstacle;
pub use session::{Settings, serve};
