//! Life-and-death problems. Start at [`Problem::solve`].
//!
//! It finds the stones at `stake`, reads each fight with the `local` solver, and chooses the `first_move` with a second
//! opinion from the `ownership_search`. `queries` asks about given stones instead. A [`ProblemRecord`] is a problem read
//! from SGF: `audit` checks its own solution, and `solution_tree` writes ours. `attempt` answers a person's tries.

mod dragons;
mod stake;
mod ownership_search;
mod first_move;
pub mod queries;
mod attempt;
mod record;
mod marks;
mod audit;
mod solution_tree;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use crate::go::game::{Action, Illegal, State};
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::network::KataGoNetwork;
use crate::solver::local::{
    Certainty, Fight, Grade, KoRules, LocalSolver, Position, Question, Side, SolverConfig, Verdict, region,
};
use crate::solver::prover::Effort;
pub use attempt::AttemptResult;
pub use audit::RecordFault;
use first_move::FirstMove;
use ownership_search::OwnershipSearch;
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
/// A `local` verdict is looked at again in a region that reaches so far, for so many visits.
const WIDER_REACH: usize = region::REACH + 2;
const WIDER_VISITS: u32 = 400;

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
    /// The moves that it takes to get out of a region that is worked out.
    pub reach: usize,
}

/// Moves in turn. `None` is a pass, or a play elsewhere.
pub type Variation = Vec<Option<Point>>;

pub struct Solution {
    pub mover: Colour,
    pub owner: Colour,
    pub stake: Vec<Point>,
    pub region: Vec<Point>,
    pub grade: Grade,
    pub certainty: Certainty,
    /// The first moves that bring the grade about, the best first. If none helps, the best try.
    pub moves: Variation,
    pub line: Variation,
    solver: LocalSolver,
}

impl<'a> Problem<'a> {
    /// With the stake and the region left to be worked out.
    pub fn new(state: &'a State) -> Result<Self, ProblemError> {
        let is_defined = state.rules().has_ordinary_life() && state.rules().players == 2;
        is_defined
            .then_some(Self { state, stake: &[], region: &[], network: None, reach: region::REACH })
            .ok_or(ProblemError::Rules)
    }

    /// A solver for one question. The stones that are `also` involved widen its region.
    fn solver(
        &self,
        config: &SolverConfig,
        question: &Question,
        also: &[Point],
    ) -> Result<LocalSolver, ProblemError> {
        let (state, board) = (self.state, self.state.board());
        let region = match self.region {
            [] => region::with_ladders(board, question, region::open(board, question, also, self.reach)),
            points => region::within(board, question, &[points, &question.points].concat())
                .ok_or(ProblemError::LargeRegion)?,
        };
        let mut fight = Fight::new(region, question, KoRules::in_play(state.rules()));
        if question.colour_of(question.first) == state.to_move() {
            fight.ban(|point| matches!(state.check(Action::Place(point)), Err(Illegal::Repeats { .. })));
        }
        Ok(LocalSolver::new(config, board, fight))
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

    /// Whether the verdict on a `narrow` fight, which starts with `play`, seems to be overturned in this problem's region.
    fn overturns(
        &self,
        config: &SolverConfig,
        narrow: &Fight,
        (grade, play): (Grade, Option<Point>),
        effort: &mut Effort,
    ) -> Result<bool, ProblemError> {
        let mut solver = self.solver(config, &narrow.question, &[])?;
        let start = solver.fight.start;
        if solver.fight.region.all.count_ones() <= narrow.region.all.count_ones() {
            return Ok(false);
        }
        // Where nothing helps, the play is only a try.
        let after =
            solver.fight.after_point(&start, play).filter(|_| grade != start.at_best(start.mover.other()));
        let value = solver.estimate(&after.unwrap_or(start), WIDER_VISITS, effort);
        Ok(!effort.is_spent() && (value - grade.value()).abs() > 0.5)
    }

    pub fn solve(&self, config: &SolverConfig, effort: &mut Effort) -> Result<Solution, ProblemError> {
        let mut stakes = effort.share(0.2, |effort| stake::find(self, config, effort))?;
        let ownership = effort.share(0.5, |effort| self.ownership_search(&stakes, effort));
        let start = stakes[0].solver.fight.start;
        let mut verdict = effort.share(0.5, |effort| stakes[0].solver.decide(&start, effort));
        stakes[0].values[0] = start.mover.view(verdict.value);
        let likeliest = stakes[0].solver.fight.point(verdict.best);
        let FirstMove { play, stake: at, value, lead } =
            effort.share(0.6, |effort| first_move::weigh(self, &mut stakes, ownership, likeliest, effort));
        let (Stake { mut solver, size, .. }, mut moves) = (stakes.swap_remove(at), vec![play]);
        let (fight, start) = (solver.fight.clone(), solver.fight.start);
        if let Some(after) = fight.after_point(&start, play).filter(|_| (play, at) != (likeliest, 0)) {
            let is_sure = at == 0 && verdict.certainty > Certainty::Estimated;
            let found = effort.share(0.6, |effort| solver.decide(&after, effort));
            let is_worse = start.mover.view(found.value) < start.mover.view(verdict.value) - NEARLY
                || is_sure && found.grade != verdict.grade;
            // A move that is worse for the main stake is dropped, unless it still gains more and that stake is only a guess.
            let is_ahead = self.stake.is_empty() && lead > size * (value - start.mover.view(found.value));
            if at == 0 && is_worse && !is_ahead {
                moves[0] = likeliest;
            } else {
                // That the mover can do no better is not proved by what follows one move.
                let is_best = is_sure && !is_worse
                    || found.grade == start.at_best(start.mover)
                    || found.grade == Grade::Seki && start.mover == Side::Owner;
                verdict = Verdict {
                    certainty: if is_best { found.certainty } else { Certainty::Estimated },
                    ..found
                };
            }
        } else if verdict.certainty == Certainty::Estimated {
            verdict = effort.share(0.9, |effort| solver.decide(&start, effort));
            moves[0] = fight.point(verdict.best);
        }
        // Stones that reach the edge count as safe, though they may only be crawling along the side to their death.
        let may_widen = self.region.is_empty() && self.reach < WIDER_REACH && config.network.is_some();
        if may_widen && verdict.certainty == Certainty::Local {
            let wider = Self { reach: WIDER_REACH, ..*self };
            if effort
                .share(0.3, |effort| wider.overturns(config, &fight, (verdict.grade, moves[0]), effort))?
            {
                // Each solver may hold all the memory that is allowed.
                drop((stakes, solver));
                return wider.solve(config, effort);
            }
        }
        if verdict.grade != start.at_best(start.mover.other()) {
            // A quick solution should not be held up long by moves that look as good.
            effort.nodes = effort.nodes.min(ALTERNATIVE_NODES);
            effort.share(0.7, |effort| add_alternatives(&mut solver, &mut moves, &verdict, effort));
        }
        let mut solution = Solution {
            mover: self.state.to_move(),
            owner: fight.question.owner,
            stake: fight.question.points.clone(),
            region: fight.region.points_of(fight.region.all).collect(),
            grade: verdict.grade,
            certainty: verdict.certainty,
            moves,
            line: Vec::new(),
            solver,
        };
        solution.line = solution.line_after(&start, solution.moves[0], verdict.grade, effort);
        Ok(solution)
    }
}

/// Adds the moves that get the same grade as the first, with as much certainty.
fn add_alternatives(solver: &mut LocalSolver, moves: &mut Variation, verdict: &Verdict, effort: &mut Effort) {
    let (fight, mut others) = (solver.fight.clone(), solver.moves(&solver.fight.start));
    let lack = |value: f32| fight.start.mover.view(verdict.value) - fight.start.mover.view(value);
    others.retain(|other| {
        fight.point(other.choice) != moves[0] && other.value.is_some_and(|value| lack(value) < NEARLY)
    });
    others.truncate(MAX_ALTERNATIVES);
    for (at, other) in others.iter().enumerate() {
        let Some(after) = fight.after(&fight.start, other.choice) else { continue };
        let found = effort.share(1.0 / (others.len() - at) as f32, |effort| solver.decide(&after, effort));
        let is_as_sure =
            found.certainty >= verdict.certainty.min(Certainty::Local) && lack(found.value) < NEARLY / 4.0;
        moves.extend((found.grade == verdict.grade && is_as_sure).then(|| fight.point(other.choice)));
    }
}

impl Solution {
    /// A move, and what follows it.
    fn line_after(
        &mut self,
        position: &Position,
        first: Option<Point>,
        grade: Grade,
        effort: &mut Effort,
    ) -> Variation {
        let rest = self
            .solver
            .fight
            .after_point(position, first)
            .map(|after| self.solver.line(&after, grade, LINE_MOVES - 1, effort));
        [first]
            .into_iter()
            .chain(rest.into_iter().flatten().map(|choice| self.solver.fight.point(choice)))
            .collect()
    }

    /// Whether the mover likes one grade less than another.
    fn is_worse(&self, grade: Grade, than: Grade) -> bool {
        if self.solver.fight.start.mover == Side::Owner { grade < than } else { grade > than }
    }

    pub fn outcome(&self) -> LifeOutcome {
        LifeOutcome(self.owner, self.grade)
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
