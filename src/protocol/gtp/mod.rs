//! The engine's side of the Go Text Protocol.
//!
//! `input` turns a stream into lines, `parse` turns a line into a request, `table` finds its
//! command, one of `commands` runs it on the `Session`, and `reply` writes the answer.

mod args;
mod chat;
mod commands;
mod diagram;
mod graphics;
mod grid;
mod info;
mod input;
mod names;
mod parse;
mod reply;
mod session;
mod table;
mod watch;

pub use parse::split_comment;
pub use session::{GtpSettings, serve};
