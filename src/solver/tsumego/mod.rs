//! Life-and-death problems. Start at [`Problem::solve`].
//!
//! It finds the stones at `stake`, reads each fight with the `local` solver, and chooses the `first_move` with a second
//! opinion from the `ownership_search`. `queries` is the judge of given stones. A [`ProblemRecord`] is a problem read
//! from SGF: `audit` checks its own solution, and `solution_tree` writes ours. `attempt` answers a person's tries.

mod dragons;
mod capture;
mod stake;
mod ownership_search;
mod first_move;
pub mod queries;
mod attempt;
mod record;
mod marks;
mod book;
mod audit;
mod solution_tree;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use crate::go::game::{Action, State};
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::network::KataGoNetwork;
use crate::solver::local::{Certainty, FightSetting, Grade, LocalSolver, Question, SolverConfig, Verdict};
use crate::solver::prover::Effort;
pub use attempt::AttemptResult;
pub use audit::RecordFault;
pub use book::{Book, BookAnswer};
use first_move::FirstMove;
use ownership_search::OwnershipSearch;
use queries::{GroupFate, conclude};
pub use record::{ProblemRecord, REGION_MARKS, STAKE_MARKS};
use stake::Stake;

/// The longest line that is shown.
const LINE_MOVES: usize = 13;
/// The most moves that are compared with the best, and how far their estimates may fall short of its value.
const MAX_ALTERNATIVES: usize = 4;
const NEARLY: f32 = 0.12;
/// The most nodes for those moves.
const ALTERNATIVE_NODES: i64 = 400_000;
/// With no stake given, a point matters this fraction as much for each step from the stones.
const SPREAD: f32 = 0.5;

/// Why a position is not a problem.
#[derive(Debug, thiserror::Error)]
pub enum ProblemError {
    #[error("life and death are defined only for two players and ordinary captures")]
    Rules,
    #[error("no stones are at stake")]
    NoStake,
    #[error("{0} is at stake, but holds no stone")]
    Empty(String),
    #[error(
        "the region has more than {} points, with the chains that reach into it",
        crate::solver::local::CAPACITY
    )]
    LargeRegion,
    #[error("the solver cannot follow these moves")]
    Line,
}

/// A position, with whatever its setter has said about it.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub state: &'a State,
    /// The stones at stake. With none, they are worked out.
    pub stake: &'a [Point],
    /// The points that may be played on. With none, they are worked out.
    pub region: &'a [Point],
    /// A Go network for a second opinion, if one suits the rules.
    pub network: Option<&'a Arc<KataGoNetwork>>,
}

/// Moves in turn. `None` is a pass, or a play elsewhere.
pub type Variation = Vec<Option<Point>>;

fn action_of(play: Option<Point>) -> Action {
    play.map_or(Action::Pass, Action::Place)
}

pub struct Solution {
    pub mover: Colour,
    pub owner: Colour,
    pub stake: Vec<Point>,
    pub region: Vec<Point>,
    pub grade: Grade,
    pub certainty: Certainty,
    /// Whether the mover does better than by playing elsewhere.
    pub is_urgent: bool,
    /// The first moves that bring the grade about, the best first. If the stake is not urgent, only the best try.
    pub moves: Vec<Action>,
    pub line: Vec<Action>,
    solver: LocalSolver,
}

impl<'a> Problem<'a> {
    /// With the stake and the region left to be worked out.
    pub fn new(state: &'a State) -> Result<Self, ProblemError> {
        let is_defined = state.rules().has_ordinary_life() && state.rules().players == 2;
        is_defined
            .then_some(Self { state, stake: &[], region: &[], network: None })
            .ok_or(ProblemError::Rules)
    }

    /// A solver for one question. The stones that are `also` involved widen its region.
    fn solver(
        &self,
        config: &SolverConfig,
        question: &Question,
        also: &[Point],
    ) -> Result<LocalSolver, ProblemError> {
        let setting = FightSetting::in_play(self.state, question.colour_of(question.first));
        match self.region {
            [] => Ok(LocalSolver::open(config, setting, question, also)),
            points => LocalSolver::within(config, setting, question, points).ok_or(ProblemError::LargeRegion),
        }
    }

    /// Searches for the most points among the stakes.
    fn ownership_search(&self, stakes: &[Stake], effort: &mut Effort) -> Option<OwnershipSearch> {
        let (board, is_near) = (self.state.board(), |point| stakes.iter().any(|stake| stake.reaches(point)));
        let stones: Vec<Point> = board.topology().points().filter(|&point| !board.is_empty(point)).collect();
        let weights = if self.stake.is_empty() { (&stones[..], SPREAD) } else { (self.stake, 0.0) };
        let mut ownership = OwnershipSearch::new(self.network?, self.state, weights, is_near)?;
        ownership.search(effort);
        Some(ownership)
    }

    pub fn solve(&self, config: &SolverConfig, effort: &mut Effort) -> Result<Solution, ProblemError> {
        let mut stakes = effort.share(0.2, |effort| stake::find(self, config, effort))?;
        let state = self.state_after(&stakes[0].solver.fight.question, &[])?;
        let (mut solver, mut found) = if stakes.len() == 1 && !self.stake.is_empty() {
            // A solver that has read nothing finds just what `fate` does.
            let mut solver = self.solver(config, &stakes.remove(0).solver.fight.question, &[])?;
            let found = self.status(&mut solver, &[], effort)?;
            (solver, found)
        } else {
            let (solver, verdict) = self.choose(&mut stakes, effort).ok_or(ProblemError::Line)?;
            let found = conclude(&state, &solver, verdict, effort);
            (solver, found)
        };
        let mut is_urgent = effort.share(0.3, |effort| is_urgent_for(&mut solver, &found, effort));
        // A problem is known to have a solution, so if the move changes nothing, it must be about other stones.
        let count = stakes.len();
        for (at, Stake { solver: mut other, .. }) in stakes.into_iter().enumerate() {
            if is_urgent || effort.is_spent() {
                break;
            }
            let share = (1.5 / (count - at) as f32).min(0.8);
            let verdict = effort.share(share, |effort| judge_preferring(&mut other, found.play, effort));
            let fate = conclude(&state, &other, verdict.ok_or(ProblemError::Line)?, effort);
            if effort.share(0.3, |effort| is_urgent_for(&mut other, &fate, effort)) {
                (solver, found, is_urgent) = (other, fate, true);
            }
        }
        // A quick solution should not be held up long by moves that look as good.
        effort.nodes = effort.nodes.min(ALTERNATIVE_NODES);
        let mut moves = vec![found.action];
        if is_urgent && found.certainty > Certainty::Estimated {
            let others = effort.share(0.7, |effort| alternatives(&mut solver, &found, effort));
            moves.extend(others.into_iter().map(Action::Place).filter(|&action| state.check(action).is_ok()));
        }
        let fight = solver.fight.clone();
        Ok(Solution {
            mover: state.to_move(),
            owner: fight.question.owner,
            stake: fight.question.points.clone(),
            region: fight.region.points_of(fight.region.all).collect(),
            grade: found.grade,
            certainty: found.certainty,
            is_urgent,
            moves,
            line: main_line(state, &mut solver, &found, effort),
            solver,
        })
    }

    /// Takes out the stake that the best first move does most for, with the verdict on it.
    fn choose(&self, stakes: &mut Vec<Stake>, effort: &mut Effort) -> Option<(LocalSolver, Verdict)> {
        let mut ownership = effort.share(0.5, |effort| self.ownership_search(stakes, effort));
        let verdict = effort.share(0.5, |effort| stakes[0].solver.judge(&[], effort))?;
        let mover = stakes[0].solver.fight.start.mover;
        stakes[0].values[0] = mover.view(verdict.value);
        let FirstMove { play, stake: at, value, lead } =
            effort.share(0.6, |effort| first_move::weigh(self, stakes, &mut ownership, verdict.play, effort));
        let Stake { mut solver, size, .. } = stakes.remove(at);
        let (start, is_sure) = (solver.fight.start, at == 0 && verdict.certainty > Certainty::Estimated);
        if (play, at) == (verdict.play, 0) {
            // If nothing seems to work, the other stakes need their time.
            let share = if verdict.grade == start.at_best(mover.other()) { 0.3 } else { 0.8 };
            let verdict =
                if is_sure { verdict } else { effort.share(share, |effort| solver.judge(&[], effort))? };
            return Some((solver, verdict));
        }
        let Some(found) = effort.share(0.6, |effort| solver.judge(&[play], effort)) else {
            let verdict = effort.share(0.6, |effort| solver.judge(&[], effort))?;
            return Some((solver, verdict));
        };
        let is_worse = start.mover.view(found.value) < start.mover.view(verdict.value) - NEARLY
            || is_sure && found.grade != verdict.grade;
        // A move that is worse for the main stake is dropped, unless it still gains more and that stake is only a guess.
        let is_ahead = self.stake.is_empty() && lead > size * (value - start.mover.view(found.value));
        // That the mover can do no better is not proved by what follows one move.
        let certainty = match found.grade == start.at_best(start.mover) {
            true => found.certainty,
            false if is_sure && !is_worse => found.certainty.min(verdict.certainty),
            false => Certainty::Estimated,
        };
        Some((
            solver,
            if at == 0 && is_worse && !is_ahead { verdict } else { Verdict { certainty, play, ..found } },
        ))
    }
}

/// Whether the move that was `found` does better than a play elsewhere. Where it succeeds, only a proof can deny that.
fn is_urgent_for(solver: &mut LocalSolver, found: &GroupFate, effort: &mut Effort) -> bool {
    let start = solver.fight.start;
    let is_needless = |passed: Verdict| {
        passed.bounds[0] == passed.bounds[1] && !start.mover.prefers(found.grade, passed.grade)
    };
    found.grade != start.at_best(start.mover.other())
        && (start.banned != 0 || !solver.judge(&[None], effort).is_some_and(is_needless))
}

/// The verdict at the start, with `play` as its move if that does as well as any.
fn judge_preferring(solver: &mut LocalSolver, play: Option<Point>, effort: &mut Effort) -> Option<Verdict> {
    let (verdict, start) = (effort.share(0.6, |effort| solver.judge(&[], effort))?, solver.fight.start);
    let is_rival = play != verdict.play && verdict.grade != start.at_best(start.mover.other());
    let found = is_rival
        .then(|| solver.judge(&[play], effort))
        .flatten()
        .filter(|found| found.grade == verdict.grade);
    Some(found.map_or(verdict, |found| Verdict {
        play,
        certainty: found.certainty.min(verdict.certainty),
        ..verdict
    }))
}

/// The other plays that are proved to get the grade that was `found`.
fn alternatives(solver: &mut LocalSolver, found: &GroupFate, effort: &mut Effort) -> Vec<Point> {
    let fight = solver.fight.clone();
    let is_near = |value: f32| fight.start.mover.view(value) > fight.start.mover.view(found.value) - NEARLY;
    let rated = solver.moves(&fight.start).into_iter().filter(|rated| rated.value.is_some_and(is_near));
    let others = rated.filter_map(|rated| fight.point(rated.choice)).filter(|&play| Some(play) != found.play);
    let mut others: Vec<Point> = others.take(MAX_ALTERNATIVES).collect();
    let mut shares = (1..=others.len()).rev().map(|left| 1.0 / left as f32);
    others.retain(|&play| {
        let after = effort.share(shares.next().unwrap_or(1.0), |effort| solver.judge(&[Some(play)], effort));
        after.is_some_and(|after| after.grade == found.grade && after.certainty > Certainty::Estimated)
    });
    others
}

/// The move that was `found` and the best play after it, as far as the referee lets the players take turns in it.
fn main_line(
    mut state: State,
    solver: &mut LocalSolver,
    found: &GroupFate,
    effort: &mut Effort,
) -> Vec<Action> {
    let (fight, mut line) = (solver.fight.clone(), vec![found.action]);
    let Some(after) = fight.after_line(&[found.play]).filter(|_| found.play.is_some()) else { return line };
    for choice in solver.line(&after, found.grade, LINE_MOVES - 1, effort) {
        let (mover, next) = (state.to_move(), action_of(fight.point(choice)));
        if state.play(line[line.len() - 1]).is_err() || state.to_move() == mover || state.check(next).is_err()
        {
            break;
        }
        line.push(next);
    }
    line
}

impl Solution {
    pub fn outcome(&self) -> LifeOutcome {
        LifeOutcome(self.owner, self.grade)
    }

    /// Why this is no problem, if it is none.
    pub fn caveat(&self) -> Option<&'static str> {
        let start = self.solver.fight.start;
        let is_hopeless = self.grade == start.at_best(start.mover.other());
        (!self.is_urgent).then_some(if is_hopeless { "no move works" } else { "no move is needed" })
    }
}

/// What becomes of one colour's stones.
#[derive(Clone, Copy)]
pub struct LifeOutcome(Colour, Grade);

impl LifeOutcome {
    pub fn word(self) -> &'static str {
        ["dead", "ko", "ko", "seki", "alive"][self.1 as usize]
    }

    /// Who has to find the first threat, if it is a ko.
    pub fn first_threat(self) -> Option<Colour> {
        [None, Some(self.0), Some(self.0.opponent()), None, None][self.1 as usize]
    }
}

impl fmt::Display for LifeOutcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.first_threat(), self.1) {
            (Some(colour), _) => write!(out, "ko, and {colour} needs the first threat"),
            (None, Grade::Dead) => write!(out, "{} dies", self.0),
            (None, Grade::Seki) => write!(out, "{} lives in seki", self.0),
            (None, _) => write!(out, "{} lives", self.0),
        }
    }
}
