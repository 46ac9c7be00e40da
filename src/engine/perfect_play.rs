//! Playing perfectly once so little is left that the solver can say how.

use std::sync::PoisonError;

use super::Engine;
use crate::go::game::{Action, Game};
use crate::go::rules::Colour;
use crate::go::tactics::unconditional::pass_alive_in;
use crate::go::topology::Point;
use crate::network::AnyNetwork;
use crate::solver::exact::{ExactSolver, GameValue, Unsolved, settled};
use crate::solver::local::SolverConfig;
use crate::solver::prover::Effort;

/// The solver is asked when so few empty points are still open to both.
const FEW_POINTS: usize = 11;

impl Engine {
    /// The game's value under perfect play.
    pub fn solve(&self, effort: &mut Effort) -> Result<GameValue, Unsolved> {
        ExactSolver::default().solve(&self.game, &[], &self.exact_reader(), effort)
    }

    /// A network that has not learnt the game would only mislead.
    fn exact_reader(&self) -> SolverConfig {
        let network = if let Some(AnyNetwork::Graph(network)) = self.player() { Some(network) } else { None };
        SolverConfig { network, ..self.reader() }
    }

    /// If few points are still open to both: the owners of the others, where those count as they are.
    fn settled_owners(&self, lifts_dead: bool, effort: &mut Effort) -> Option<Vec<Option<Colour>>> {
        let (state, rules) = (self.game.state(), self.game.rules());
        let may_live = rules.has_ordinary_life() && state.board().empties().len() <= 8 * FEW_POINTS;
        if may_live && lifts_dead {
            return effort.share(0.3, |effort| settled(state, FEW_POINTS, &self.reader(), effort));
        }
        let alive = if may_live { pass_alive_in(state) } else { Vec::new() };
        let is_open = |&point: &Point| {
            state.is_open(point) && alive.get(usize::from(point)).is_none_or(Option::is_none)
        };
        (state.topology().points().filter(is_open).count() <= FEW_POINTS).then(Vec::new)
    }

    /// The best result and the actions that keep it, if they can be proved. The solver takes every stone to be alive at the
    /// end. So where the game `lifts_dead` stones, a pass is taken to end nothing.
    pub(super) fn solve_ending(
        &self,
        colour: Colour,
        lifts_dead: bool,
        effort: &mut Effort,
    ) -> Option<GameValue> {
        let state = self.game.state();
        // On territory the solver would pay for capturing the dead.
        if state.rules().players != 2
            || state.traits().is_played_out_by_area()
            || state.to_move() != colour && !lifts_dead
        {
            return None;
        }
        let (reader, closed) = (self.exact_reader(), self.settled_owners(lifts_dead, effort)?);
        let resumed = |mover: Colour| {
            let mut game: Game = self.game.clone();
            game.edit(Vec::new(), mover).ok().map(|()| game)
        };
        let game = if state.to_move() != colour || lifts_dead && state.turn().passes > 0 {
            resumed(colour)?
        } else {
            self.game.clone()
        };
        let passed = lifts_dead.then(|| resumed(colour.opponent())).flatten();
        let mut solver = self.solver.lock().unwrap_or_else(PoisonError::into_inner);
        solver.prepare(&game);
        let GameValue { margin, mut best } = solver.solve(&game, &closed, &reader, effort).ok()?;
        log::debug!(
            "solved: {margin:+} by {:?}",
            best.iter().map(|action| action.name(game.topology())).collect::<Vec<_>>()
        );
        // Resuming lifts a simple ko.
        best.retain(|&action| self.game.check(colour, action).is_ok());
        if margin * f64::from(colour.sign()) > 0.0 {
            best = solver.quickest(game.state(), &best);
        }
        if let Some(passed) = passed.filter(|_| !best.contains(&Action::Pass)) {
            let loses = |after: GameValue| (after.margin - margin) * f64::from(colour.sign()) < 0.0;
            let is_wrong = solver.solve(&passed, &closed, &reader, effort).is_ok_and(loses);
            best.extend((!is_wrong).then_some(Action::Pass));
        }
        Some(GameValue { margin, best })
    }
}
