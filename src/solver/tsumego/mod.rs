//! Life-and-death problems. Start at [`Problem::solve`].
//!
//! It finds the stones at `stake`, reads each fight with the `local` solver, and chooses the `first_move` by a `comparison`,
//! with a second opinion from the `ownership_search`. `queries` is the judge of given stones. A [`ProblemRecord`] is a problem read
//! from SGF: `audit` checks its own solution, and `solution_tree` writes ours. `attempt` answers a person's tries.

mod dragons;
mod capture;
mod stake;
mod ownership_search;
mod comparison;
pub mod queries;
mod first_move;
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
use crate::solver::local::{
    Certainty, FightSetting, Grade, LocalSolver, NODES_PER_EVAL, Question, Set, SolverConfig, Verdict, bit,
};
use crate::solver::prover::{Effort, Stop};
pub use attempt::AttemptResult;
pub use audit::RecordFault;
pub use book::{Book, BookAnswer};
use queries::{GroupFate, conclude};
pub use record::{ProblemRecord, REGION_MARKS, STAKE_MARKS};

/// The longest line that is shown.
const LINE_MOVES: usize = 13;
/// The most moves that are compared with the best, and how far their estimates may fall short of its value.
const MAX_ALTERNATIVES: usize = 4;
const NEARLY: f32 = 0.12;
/// The most nodes for those moves.
const ALTERNATIVE_NODES: i64 = 400_000;
/// For each move of that line.
const LINE_NODES: i64 = 24 * NODES_PER_EVAL;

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

    pub fn solve(&self, config: &SolverConfig, effort: &mut Effort) -> Result<Solution, ProblemError> {
        let mut stakes = effort.share(0.12, |effort| stake::find(self, config, effort))?;
        let state = self.state_after(&stakes[0].solver.fight.question, &[])?;
        let (at, found) = if stakes.len() == 1 && !self.stake.is_empty() {
            (0, self.status(&mut stakes[0].solver, &[], effort)?)
        } else {
            let (at, verdict) = effort.share(0.97, |effort| first_move::choose(self, &mut stakes, effort))?;
            (at, conclude(&state, &stakes[at].solver, verdict, effort))
        };
        let mut solver = stakes.swap_remove(at).solver;
        let is_urgent = effort.share(0.3, |effort| is_urgent_for(&mut solver, &found, effort));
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
            line: main_line(state, &mut solver, &found, effort.stop),
            solver,
        })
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

/// The other plays that are proved to get the grade that was `found`. A forcing move away from the stake does not count, if
/// the solution must still be played after its answer.
fn alternatives(solver: &mut LocalSolver, found: &GroupFate, effort: &mut Effort) -> Vec<Point> {
    let fight = solver.fight.clone();
    let is_near = |value: f32| fight.start.mover.view(value) > fight.start.mover.view(found.value) - NEARLY;
    let rated = solver.moves(&fight.start).into_iter().filter(|rated| rated.value.is_some_and(is_near));
    let others = rated.filter_map(|rated| fight.point(rated.choice)).filter(|&play| Some(play) != found.play);
    let mut others: Vec<Point> = others.take(MAX_ALTERNATIVES).collect();
    let (region, mut left) = (&fight.region, others.len() + 1);
    let beside = |set: Set| region.points_of(region.around(set) & fight.empty(&fight.start));
    others.retain(|&play| {
        left -= 1;
        effort.share(1.0 / left as f32, |effort| {
            let mut works = |rest: &[Option<Point>]| {
                let after = effort.share(0.7, |effort| solver.judge(&[&[Some(play)], rest].concat(), effort));
                after
                    .is_some_and(|after| after.grade == found.grade && after.certainty > Certainty::Estimated)
            };
            let is_away = !beside(region.target).any(|near| near == play);
            let mut answers = beside(region.vertex(play).map_or(0, bit)).map(Some).filter(|_| is_away);
            works(&[]) && !answers.any(|answer| works(&[answer, found.play]) && !works(&[answer, None]))
        })
    });
    others
}

/// The move that was `found` and the best play after it, as far as the referee lets the players take turns in it.
fn main_line(mut state: State, solver: &mut LocalSolver, found: &GroupFate, stop: Stop) -> Vec<Action> {
    let (mut line, mut plays) = (vec![found.action], vec![found.play]);
    while found.play.is_some() && line.len() < LINE_MOVES {
        // A line that nobody has looked at would be worthless, so this much is always spent.
        let next = solver.judge(&plays, &mut Effort { nodes: LINE_NODES, deadline: None, stop });
        let next = next.filter(|next| next.grade == found.grade || found.certainty == Certainty::Estimated);
        let (mover, play) = (state.to_move(), next.and_then(|next| next.play));
        let has_turned = state.play(line[line.len() - 1]).is_ok() && state.to_move() != mover;
        if play.is_none() || !has_turned || state.check(action_of(play)).is_err() {
            break;
        }
        line.push(action_of(play));
        plays.push(play);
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
