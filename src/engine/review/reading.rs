//! Asking the solver about a lesson's stones.
//!
//! It is asked without the Go network, whose opinion the search has given already.

use super::budget::Share;
use super::lesson::{LifeStatus, Line};
use crate::engine::Engine;
use crate::go::game::{Action, State};
use crate::go::topology::Point;
use crate::solver::local::{Certainty, Grade, SolverConfig};
use crate::solver::prover::Stop;
use crate::solver::tsumego::Problem;

/// What the side to move can make of some stones.
pub(super) struct Reading {
    pub status: LifeStatus,
    pub certainty: Certainty,
    /// Empty if the mover has no play that matters.
    pub line: Line,
    /// The first moves that bring the status about. Empty if none is needed, or none works.
    pub moves: Vec<Action>,
}

pub(super) struct Reader<'a> {
    config: SolverConfig,
    share: Share,
    /// For each question.
    shares: f32,
    stop: Stop<'a>,
    /// Whether its mere estimate counts for more than a search that is in doubt. A large network that is in doubt about a
    /// fight mostly has reason to be, and a built-in one has not.
    pub outweighs_search: bool,
}

impl<'a> Reader<'a> {
    pub fn new(engine: &Engine, share: Share, shares: f32, stop: Stop<'a>) -> Self {
        Self { config: engine.reader(), share, shares, stop, outweighs_search: !engine.has_large_player() }
    }

    /// `None` where the solver has no opinion, as in a game without life and death.
    pub fn read(&self, state: &State, stones: &[Point]) -> Option<Reading> {
        let mut state = state.clone();
        if state.has_passed_out() {
            state.set_to_move(state.to_move());
        }
        state.forget_passes();
        let problem = Problem::new(&state).ok().filter(|_| !state.is_over())?;
        let stake: Vec<Point> = stones.iter().copied().filter(|&at| !state.board().is_empty(at)).collect();
        if stake.is_empty() {
            // The move has taken them, and only stones under them could change that.
            let (status, certainty) = (LifeStatus::Dead, Certainty::Local.min(Certainty::most_in(&state)));
            return Some(Reading { status, certainty, line: Vec::new(), moves: Vec::new() });
        }
        let effort = &mut self.share.effort(self.shares, self.stop);
        let solution = Problem { stake: &stake, ..problem }.solve(&self.config, effort).ok()?;
        let status = match solution.grade {
            Grade::Dead => LifeStatus::Dead,
            Grade::BadKo | Grade::GoodKo => LifeStatus::Ko,
            Grade::Seki => LifeStatus::Seki,
            Grade::Alive => LifeStatus::Alive,
        };
        let colours = [solution.mover, solution.mover.opponent()].into_iter().cycle();
        let plays = solution.line.iter().copied().take_while(|&action| action != Action::Pass);
        // Without a network the solver's estimates are no more than a toss.
        (self.config.network.is_some() || solution.certainty > Certainty::Estimated).then(|| Reading {
            status,
            certainty: solution.certainty,
            line: colours.zip(plays).collect(),
            moves: if solution.is_urgent { solution.moves.clone() } else { Vec::new() },
        })
    }
}
