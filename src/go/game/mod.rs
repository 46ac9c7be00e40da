//! Playing by the rules: turns, repetition, the end of the game, counting and undo.
//!
//! [`State`] is a position with its history. An action is first planned, which decides its legality and changes
//! nothing, and then committed. [`Game`] adds what a client expects of a referee.

mod action;
mod anchor;
mod commit;
mod count;
mod dots;
mod history;
mod illegal;
mod link;
mod medusa;
mod payoff;
mod plan;
mod played_out;
mod reason;
mod referee;
mod result;
mod setup;
mod sketch;
mod state;
mod step;
pub mod territory;

pub use action::Action;
pub use count::Count;
pub use history::{Ending, Outcome, Turn};
pub use illegal::{Ban, Illegal};
pub use payoff::Payoff;
pub use reason::Reason;
pub use referee::{Event, Game, GameError, Legality};
pub use setup::{Setup, fixed_handicap};
pub use state::State;
pub use step::Step;
