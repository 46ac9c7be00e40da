//! Playing by the rules: turns, repetition, the end of the game, counting and undo.
//!
//! [`State`] is a position with its history. An action is first checked in `plan`, which changes nothing, and then made
//! in `commit`: start reading there. [`Game`], in `referee`, adds what a client expects of a referee.

mod action;
mod commit;
mod count;
mod history;
mod illegal;
mod payoff;
mod plan;
mod played_out;
mod bare;
mod end_reason;
mod referee;
mod result;
mod result_reason;
mod scratch_board;
mod setup;
mod state;
mod step;
pub mod territory;
mod variants;

pub use action::Action;
pub use count::{Count, CountParts};
pub use end_reason::Reason;
pub use history::{Ending, Outcome, Turn};
pub use illegal::{Ban, Illegal};
pub use payoff::Payoff;
pub use referee::{Event, Game, GameError, Legality};
pub use setup::{Setup, fixed_handicap};
pub use state::State;
pub use step::Step;
