//! Playing a problem against somebody who tries to solve it.

use super::{LifeOutcome, Problem, ProblemError, stake};
use crate::go::topology::Point;
use crate::solver::local::{Certainty, Grade, Side, SolverConfig};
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
        let fight = solver.fight.clone();
        let after = line.iter().try_fold(fight.start, |position, &point| fight.after_point(&position, point));
        let after = after.ok_or(ProblemError::Line)?;
        let (grade, certainty) = match fight.ending(&after) {
            Some(grade) => (grade, Certainty::Local),
            None => {
                let verdict = effort.share(0.8, |effort| solver.decide(&after, effort));
                (verdict.grade, verdict.certainty)
            }
        };
        Ok(AttemptResult {
            outcome: LifeOutcome(fight.question.owner, grade),
            certainty,
            is_right: if fight.start.mover == Side::Owner { grade >= wanted } else { grade <= wanted },
            reply: solver.line(&after, grade, 1, effort).first().and_then(|&choice| fight.point(choice)),
        })
    }
}
