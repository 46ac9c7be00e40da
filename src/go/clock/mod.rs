//! Time controls, as a player divides its time (`budget`) and as a referee enforces them (`timekeeper`).

mod budget;
mod timekeeper;

use std::time::Duration;

pub use budget::{Clock, DEFAULT_LAG, TimeBudget};
pub use timekeeper::{ClockDialect, ClockReading, Timekeeper};

/// How a game is timed. It is the same for every player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeControl {
    /// No limit.
    Unlimited,
    /// `main` for the whole game.
    Absolute { main: Duration },
    /// `main`, then `stones` moves in each `period`.
    Canadian { main: Duration, period: Duration, stones: u32 },
    /// `main`, then one `period` a move; each overrun uses up one of the `periods`.
    ByoYomi { main: Duration, period: Duration, periods: u32 },
    /// `main`, plus `increment` after each move, to at most `cap`; no move may exceed `per_move`.
    Fischer { main: Duration, increment: Duration, cap: Option<Duration>, per_move: Option<Duration> },
}

impl TimeControl {
    /// The time before any overtime. A game with no limit has none to count.
    fn main(self) -> Duration {
        match self {
            Self::Unlimited => Duration::ZERO,
            Self::Absolute { main }
            | Self::Canadian { main, .. }
            | Self::ByoYomi { main, .. }
            | Self::Fischer { main, .. } => main,
        }
    }
}
