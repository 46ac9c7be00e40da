//! The board in a browser.
//!
//! The server keeps no game. Each tab stores its own as a [`sheet::Sheet`], and sends a [`line::Line`] of it with every
//! call, so tabs cannot disturb each other and a closed one leaves nothing behind. The page in `page/` draws what it is told:
//! every rule is applied here. `page/types.d.ts` describes the messages.

mod assets;
mod caller;
mod calls;
mod count;
mod drawing;
mod engines;
mod gallery;
mod http;
mod line;
mod main_line;
mod position;
mod problems;
mod saving;
mod sheet;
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
