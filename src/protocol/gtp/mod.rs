//! The engine's side of the Go Text Protocol.
//!
//! Start at [`serve()`]. `input` turns a stream into lines, `parse` turns a line into a request, one of `commands` runs
//! it on the `session`, and `reply` writes the answer.

mod args;
mod command;
mod commands;
mod diagram;
mod game_log;
mod gogui_gfx;
mod gogui_grid;
mod info;
mod input;
mod names;
mod observer;
mod ogs_chat;
mod parse;
mod reply;
mod serve;
mod session;

pub use parse::split_comment;
pub use serve::serve;
pub use session::GtpSettings;
