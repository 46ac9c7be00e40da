//! What other Rust programs may use. It wraps the inner types, so that they stay free to change.

mod game;
mod engine;

use std::fmt;

pub use engine::{Candidate, Engine};
pub use game::{Game, Outcome};

use crate::go::rules;

/// A player, and the colour of that player's stones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Colour {
    /// The first player of most games.
    Black,
    /// The second player of most games.
    White,
    /// The third player of a three-colour game.
    Red,
}

impl Colour {
    fn inner(self) -> rules::Colour {
        rules::Colour::ALL[self as usize]
    }

    fn of(colour: rules::Colour) -> Self {
        rules::ByColour([Self::Black, Self::White, Self::Red])[colour]
    }
}

/// `black`, `white` or `red`.
impl fmt::Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner().fmt(out)
    }
}

/// Why something was refused. It prints as a sentence for a person, whose wording may change.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}
