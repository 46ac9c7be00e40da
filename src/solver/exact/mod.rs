//! Exact values of small two-player games. Start at [`ExactSolver::solve`].
//!
//! Where the rules ignore history, a `tablebase` lists every situation and works back from the ends. Superko makes a
//! situation's value depend on the path there, so the prover searches a `margin_game`, and reuses a result only under a
//! history that it holds for.
//!
//! A margin is Black's. Endless play and a void game are worth 0, and every stone left counts as alive.

mod tablebase;
mod area_bounds;
mod move_ordering;
mod margin_game;
mod settled;
mod margin_search;
#[cfg(test)]
mod tests;

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::go::game::{Action, Outcome, State};
use crate::go::rules::Colour;
use crate::go::topology::Point;
pub use margin_search::ExactSolver;
pub use settled::settled;

#[derive(Clone, Debug, PartialEq)]
pub struct GameValue {
    /// Black's margin under perfect play; +1 or -1 where nothing is counted.
    pub margin: f64,
    /// Every action that keeps it. There is none once the game is over.
    pub best: Vec<Action>,
}

/// Why there is no [`GameValue`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsolved {
    #[error("the game was not solved in time")]
    Stopped,
    #[error("only two-player games have a value")]
    ThreePlayers,
}

/// The margin of a game that is over.
fn final_margin(state: &State, dead: &[Point]) -> f64 {
    if state.is_decided_by_count() {
        return state.count(dead).lead(Colour::Black);
    }
    match state.outcome_if_ended(dead) {
        Outcome::Win(colour) => colour.sign().into(),
        Outcome::Draw | Outcome::NoResult => 0.0,
    }
}

fn has_superko(state: &State) -> bool {
    state.rules().ko.is_superko() && state.traits().reuses_points
}

fn hash(value: impl Hash) -> u64 {
    // The multiplication in one round leaves small differences in the low bits too plain.
    FxBuildHasher.hash_one((value, 0_u64))
}

/// Identifies all that bears on the rest of the game, except which positions have occurred before.
fn situation(state: &State) -> u64 {
    let (traits, turn) = (state.traits(), state.turn());
    let [black, white, _] = turn.prisoners.0.map(i64::from);
    let prisoners = match () {
        () if traits.wins_by_capture => (black, white),
        () if traits.counts_prisoners => (black - white, 0),
        () => (0, 0),
    };
    state.situation_hash() ^ hash((prisoners, simple_ko(state))).rotate_left(32)
}

/// The position that simple ko forbids and how long ago it stood, if some play might bring it back.
fn simple_ko(state: &State) -> Option<(u64, usize)> {
    // A stone that stays on the board can only restore a position by filling a point that was just emptied.
    let is_harmless =
        state.turn().passes == 0 && !state.traits().loses_own_stones && state.just_lost().is_empty();
    if !state.is_under_simple_ko() || is_harmless {
        return None;
    }
    let ago = 1 + state.recent_actions().position(|(_, action)| is_play(action))?;
    Some((state.hash_at(state.ply() - ago), ago))
}

fn is_play(action: Action) -> bool {
    !matches!(action, Action::Pass | Action::Swap)
}
