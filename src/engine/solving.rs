//! Playing perfectly once so little is left that the solver can say how.

use super::Engine;
use crate::game::{Action, Game};
use crate::network::AnyNetwork;
use crate::proof::Effort;
use crate::reading::Reader;
use crate::rules::Colour;
use crate::solve::{Solution, Solver, Unsolved};
use crate::tactics::benson::pass_alive;
use crate::topology::Point;

/// The solver is asked when so few empty points are still open to both.
const FEW_POINTS: usize = 11;

impl Engine {
    /// The game's value under perfect play.
    pub fn solve(&self, effort: &mut Effort) -> Result<Solution, Unsolved> {
        Solver::default().solve(&self.game, &self.solving(), effort)
    }

    /// A network that has not learnt the game would only mislead.
    fn solving(&self) -> Reader {
        let network = if let Some(AnyNetwork::Graph(network)) = self.player() { Some(network) } else { None };
        Reader { network, ..self.reader() }
    }

    pub(super) fn is_solvable(&self, colour: Colour) -> bool {
        let (state, rules) = (self.game.state(), self.game.rules());
        let may_live = rules.has_ordinary_life() && state.board().empties().len() <= 8 * FEW_POINTS;
        let alive = if may_live { pass_alive(state.board(), rules.suicide) } else { Vec::new() };
        let is_open = |&point: &Point| {
            state.is_open(point) && alive.get(usize::from(point)).is_none_or(Option::is_none)
        };
        // On territory the solver would pay for capturing the dead.
        let is_judged =
            state.to_move() == colour && rules.players == 2 && !state.traits().is_played_out_by_area();
        is_judged && state.topology().points().filter(is_open).count() <= FEW_POINTS
    }

    /// The best result and the actions that keep it, if they can be proved. The solver takes every stone to be alive at the
    /// end. So where the game `lifts_dead` stones, a pass is taken to end nothing.
    pub(super) fn solve_ending(&mut self, lifts_dead: bool, effort: &mut Effort) -> Option<Solution> {
        let (reader, colour) = (self.solving(), self.game.state().to_move());
        let resumed = |mover: Colour| {
            let mut game: Game = self.game.clone();
            game.edit(Vec::new(), mover).ok().map(|()| game)
        };
        let game = if lifts_dead && self.game.state().turn().passes > 0 {
            resumed(colour)?
        } else {
            self.game.clone()
        };
        let passed = lifts_dead.then(|| resumed(colour.opponent())).flatten();
        self.solver.prepare(&game);
        let Solution { margin, mut best } = self.solver.solve(&game, &reader, effort).ok()?;
        if margin * f64::from(colour.sign()) > 0.0 {
            best = self.solver.quickest(game.state(), &best);
        }
        if let Some(passed) = passed.filter(|_| !best.contains(&Action::Pass)) {
            let gain = (self.solver.solve(&passed, &reader, effort).ok()?.margin - margin)
                * f64::from(colour.sign());
            best.extend((gain >= 0.0).then_some(Action::Pass));
        }
        Some(Solution { margin, best })
    }
}
