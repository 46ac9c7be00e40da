//! Playing a problem against somebody who tries to solve it.

use super::{LifeOutcome, Problem, ProblemError, stake};
use crate::go::topology::Point;
use crate::solver::local::{Certainty, Grade, SolverConfig};
use crate::solver::prover::Effort;

pub struct AttemptResult {
    pub outcome: LifeOutcome,
    pub certainty: Certainty,
    /// Whether the player can still get the grade that was asked for.
    pub is_right: bool,
    /// The opponent's refutation, or best try. `None` if there is nothing left to play for.
    pub reply: Option<Point>,
}

impl Problem<'_> {
    /// Answers the last move of `line`, which is the player's. The stake must be given, and be of one colour.
    pub fn answer(
        &self,
        config: &SolverConfig,
        line: &[Option<Point>],
        wanted: Grade,
        effort: &mut Effort,
    ) -> Result<AttemptResult, ProblemError> {
        let mut solver = stake::given(self, config, effort)?.swap_remove(0).solver;
        let (found, question) = (self.status(&mut solver, line, effort)?, &solver.fight.question);
        Ok(AttemptResult {
            outcome: LifeOutcome(question.owner, found.grade),
            certainty: found.certainty,
            is_right: !question.first.prefers(wanted, found.grade),
            reply: found.play,
        })
    }
}
