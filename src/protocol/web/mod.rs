//! The board in a browser.
//!
//! `http` serves the files of `page/`, and passes each request under `/api/` to `calls`: start there. The page draws what
//! it is told, and every rule is applied here. `page/types.d.ts` describes the messages.
//!
//! The server keeps no game. Each tab stores its own `game_tree`, and sends one `game_line` of it with every call, so
//! tabs cannot disturb each other and a closed one leaves nothing behind.

mod assets;
mod connection;
mod calls;
mod clock;
mod count;
mod drawing;
mod engine_pool;
mod gallery;
mod game_line;
mod game_tree;
mod http;
mod lessons;
mod position;
mod problems;
mod reviewing;
mod saving;
mod start;
mod think;
mod view;

pub use calls::Service;
pub use http::serve;

/// Why a call failed, in words for the user.
#[derive(Debug)]
struct CallError(String);

impl CallError {
    fn new(cause: impl Into<String>) -> Self {
        Self(cause.into())
    }
}

impl<E: std::error::Error> From<E> for CallError {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}
