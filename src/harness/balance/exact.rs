//! What perfect play says of a small game.

use crate::engine::Engine;
use crate::go::game::{Action, State};
use crate::solver::prover::Effort;

/// A game with more open points is not solved in minutes.
const MAX_OPEN_POINTS: usize = 20;

#[derive(Clone, Copy, Debug)]
pub struct Solution {
    /// With no swap, if komi just shifts the margin.
    pub fair_komi: Option<f64>,
    /// 1, 0, or a half for a draw.
    pub first_player_score: f64,
}

/// Whether the solver is worth asking. It counts every stone as alive, and under territory scoring would pay to take the
/// dead ones off, which is another game.
pub fn is_within_reach(state: &State) -> bool {
    let open = state.topology().points().filter(|&point| state.is_open(point));
    state.rules().players == 2 && !state.traits().is_played_out_by_area() && open.count() <= MAX_OPEN_POINTS
}

/// Solves the engine's game, which must be at its start, unless the `effort` runs out.
pub fn solve(engine: &Engine, effort: &mut Effort) -> Option<Solution> {
    let state = engine.game.state();
    let (first, margin) = (state.to_move(), engine.solve(effort).ok()?.margin);
    let mut lead = margin * f64::from(first.sign());
    if state.rules().pie && !state.is_over() {
        // The solver's margin is a colour's. The second player takes whichever colour the first stone favours.
        let mut after = engine.sibling();
        lead = f64::MIN;
        for action in state.legal_actions() {
            after.game.play(first, action).ok()?;
            let own = after.solve(effort).ok()?.margin * f64::from(first.sign());
            lead = lead.max(if after.game.state().check(Action::Swap).is_ok() { -own.abs() } else { own });
            after.game.undo();
        }
    }
    Some(Solution {
        // Medusa's komi is a marker, which stops at the ends of its track.
        fair_komi: state.rules().has_plain_komi().then(|| margin + state.compensation()),
        first_player_score: if lead == 0.0 { 0.5 } else { f64::from(lead > 0.0) },
    })
}
