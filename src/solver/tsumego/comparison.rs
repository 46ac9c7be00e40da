//! Compares the moves that some fights and the ownership search suggest.
//!
//! A move is worth the stones that it saves or takes in all the fights together, plus the points that it gains.

use super::ownership_search::{MoveGain, OwnershipSearch};
use super::{ProblemError, action_of};
use crate::go::game::State;
use crate::go::topology::Point;
use crate::solver::local::{Certainty, Grade, LocalSolver, Position, Verdict};
use crate::solver::prover::Effort;

/// How many moves the first fight suggests, and the ownership search. Each other fight suggests one.
const SUGGESTED: usize = 3;
/// The visits of the ownership search to any move that is compared.
const VISITS: u32 = 32;
/// What stones that were asked about count for, so that points only break ties.
pub(super) const ASKED_SIZE: f32 = 200.0;
/// Where the stake is a guess, each fight in which a move is the solver's own choice adds this to its merit. The solver has
/// looked deepest at that move.
const OWN_CHOICE: f32 = 1.5;
/// The weight of ownership in an estimate. A network is seldom quite sure who will own a stone, so its forecast is
/// stretched.
const SECOND_OPINION: f32 = 0.45;
const STRETCH: f32 = 0.9;

/// A fight after a `line` of moves.
pub(super) struct Reading<'a> {
    pub solver: &'a mut LocalSolver,
    line: &'a [Option<Point>],
    pub position: Position,
    /// The stones that stand or fall with it. `None` if they were asked about, and so are all that the ownership search weighs.
    size: Option<f32>,
    /// With the solver's own choice of move.
    pub best: Verdict,
}

pub(super) struct ComparedMove {
    pub play: Option<Point>,
    pub gain: Option<MoveGain>,
    /// One for each reading.
    pub verdicts: Vec<Verdict>,
    /// In stones.
    pub merit: f32,
}

impl<'a> Reading<'a> {
    pub fn new(
        solver: &'a mut LocalSolver,
        line: &'a [Option<Point>],
        size: Option<f32>,
        effort: &mut Effort,
    ) -> Result<Self, ProblemError> {
        let (best, position) =
            solver.judge(line, effort).zip(solver.fight.after_line(line)).ok_or(ProblemError::Line)?;
        Ok(Self { solver, line, position, size, best })
    }

    /// The verdict if the mover begins with `play`, which has this `gain`.
    pub fn after(&mut self, play: Option<Point>, gain: Option<MoveGain>, effort: &mut Effort) -> Verdict {
        if play == self.best.play {
            self.best = self.solver.judge(self.line, effort).unwrap_or(self.best);
        }
        if play == self.best.play {
            return self.blend(self.line, self.best, gain);
        }
        let (best, position, mover) = (self.best, self.position, self.position.mover);
        let line =
            [self.line, &[play.filter(|&play| self.solver.fight.region.vertex(play).is_some())]].concat();
        let Some(mut found) = self.solver.judge(&line, effort) else {
            return Verdict { play, ..Verdict::of(position.at_best(mover.other()), Certainty::Estimated) };
        };
        // That the mover can do no better is not proved by what follows one move.
        if found.grade != position.at_best(mover) {
            found.certainty = found.certainty.min(if found.grade == best.grade {
                best.certainty
            } else {
                Certainty::Estimated
            });
        }
        // A short reading is apt to be too hopeful.
        if found.certainty == Certainty::Estimated && self.size.is_some() {
            found.value = mover.view(mover.view(found.value).min(mover.view(best.value)));
        }
        Verdict { play, ..self.blend(&line, found, gain) }
    }

    /// Moves an estimated verdict after a `line` towards the network's forecast, as far as proofs leave room.
    fn blend(&self, line: &[Option<Point>], verdict: Verdict, gain: Option<MoveGain>) -> Verdict {
        let (fight, [least, most]) = (&self.solver.fight, verdict.bounds);
        let (Some(gain), Some(position), None) = (gain, fight.after_line(line), self.size) else {
            return verdict;
        };
        let forecast = (0.5 + STRETCH * gain.ownership(fight.question.owner)).clamp(0.0, 1.0);
        let value =
            (verdict.value + SECOND_OPINION * (forecast - verdict.value)).clamp(least.value(), most.value());
        let is_between = |grade| !matches!(grade, Grade::Dead | Grade::Alive);
        let grade = match self.solver.grade(&position, value) {
            // Two opinions that differ do not make a ko or a seki.
            grade if is_between(grade) && !is_between(verdict.grade) => position.likelier_win(value),
            grade => grade,
        };
        Verdict { value, grade: grade.clamp(least, most), ..verdict }
    }
}

/// The moves worth a look, the best first, with these `plays` among them. Earlier readings get more of the effort.
pub(super) fn compare(
    state: &State,
    readings: &mut [Reading],
    ownership: &mut Option<OwnershipSearch>,
    plays: &[Option<Point>],
    effort: &mut Effort,
) -> Vec<ComparedMove> {
    let profitable = ownership.iter().flat_map(|ownership| ownership.gains()).map(|gain| gain.play);
    let suggested = readings.iter().enumerate().flat_map(|(at, Reading { solver, position, best, .. })| {
        let rated = solver.moves(position).into_iter().map(|rated| solver.fight.point(rated.choice));
        [best.play].into_iter().chain(rated.take(if at == 0 { SUGGESTED } else { 0 }))
    });
    let others = profitable.take(SUGGESTED).chain(suggested).filter(Option::is_some);
    // The first reading's move may be to retake a ko, which the referee would refuse.
    let mut tried = vec![readings[0].best.play];
    for play in others.filter(|&play| state.check(action_of(play)).is_ok()).chain(plays.iter().copied()) {
        tried.extend(Some(play).filter(|play| !tried.contains(play)));
    }
    let mut judge = |play: Option<Point>, effort: &mut Effort| {
        let gain = effort.share(0.6, |effort| ownership.as_mut()?.gain(play, VISITS, effort));
        // A forecast counts for less the fewer visits it rests on.
        let mut merit = gain.map_or(0.0, |gain| gain.points + libm::logf(gain.visits as f32));
        let (count, mut verdicts) = (readings.len(), Vec::new());
        for (at, reading) in readings.iter_mut().enumerate() {
            let share = 2.0 / (count - at + 1) as f32;
            let verdict = effort.share(share, |effort| reading.after(play, gain, effort));
            merit += reading.size.unwrap_or(ASKED_SIZE) * reading.position.mover.view(verdict.value);
            merit += OWN_CHOICE * f32::from(reading.size.is_some() && reading.best.play == play);
            verdicts.push(verdict);
        }
        ComparedMove { play, gain, verdicts, merit }
    };
    let mut moves: Vec<ComparedMove> = tried
        .iter()
        .enumerate()
        .map(|(at, &play)| effort.share(1.0 / (tried.len() - at) as f32, |effort| judge(play, effort)))
        .collect();
    moves.sort_by(|a, b| b.merit.total_cmp(&a.merit));
    moves
}
