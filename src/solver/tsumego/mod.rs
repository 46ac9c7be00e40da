//! Life-and-death problems: what is at stake, its solution, and both as records.

mod answer;
mod audit;
mod choice;
mod lesson;
mod marks;
mod posed;
mod profit;
pub mod queries;
mod stake;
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
pub use answer::AttemptResult;
pub use audit::RecordFault;
use choice::FirstMove;
pub use posed::{ProblemRecord, REGION_MARKS, STAKE_MARKS};
use profit::OwnershipSearch;
use stake::Stake;

/// The longest line that is shown.
const LINE_MOVES: usize = 13;
/// The most moves that are compared with the best, and how much less a move may seem to be worth and still be.
const MAX_ALTERNATIVES: usize = 4;
const NEARLY: f32 = 0.12;
/// The most nodes for those moves.
const ALTERNATIVE_NODES: i64 = 400_000;
/// With no stake given, a point matters this much as much for each step from the stones.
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
    /// With nothing said about it.
    pub fn new(state: &'a State) -> Result<Self, ProblemError> {
        let is_defined = state.rules().has_ordinary_life() && state.rules().players == 2;
        is_defined
            .then_some(Self { state, stake: &[], region: &[], network: None, reach: region::REACH })
            .ok_or(ProblemError::Rules)
    }

    /// Takes up a question. The stones that are `also` involved widen its region.
    fn solver(
        &self,
        reader: &SolverConfig,
        question: &Question,
        also: &[Point],
    ) -> Result<LocalSolver, ProblemError> {
        let (state, board) = (self.state, self.state.board());
        let arena = match self.region {
            [] => region::with_ladders(board, question, region::open(board, question, also, self.reach)),
            points => region::within(board, question, &[points, &question.points].concat())
                .ok_or(ProblemError::LargeRegion)?,
        };
        let mut fight = Fight::new(arena, question, KoRules::in_play(state.rules()));
        if question.colour_of(question.first) == state.to_move() {
            fight.ban(|point| matches!(state.check(Action::Place(point)), Err(Illegal::Repeats { .. })));
        }
        Ok(LocalSolver::new(reader, board, fight))
    }

    /// Searches for the most points among the stakes.
    fn ownership_search(&self, stakes: &[Stake], effort: &mut Effort) -> Option<OwnershipSearch> {
        let (board, is_near) = (self.state.board(), |point| stakes.iter().any(|stake| stake.reaches(point)));
        let stones: Vec<Point> = board.topology().points().filter(|&point| !board.is_empty(point)).collect();
        let weights = if self.stake.is_empty() { (&stones[..], SPREAD) } else { (self.stake, 0.0) };
        let mut profit = OwnershipSearch::new(self.network?, self.state, weights, is_near)?;
        profit.search(effort);
        Some(profit)
    }

    /// Whether the verdict on a `narrow` fight, which starts with `play`, seems to be overturned in this problem's region.
    fn overturns(
        &self,
        reader: &SolverConfig,
        narrow: &Fight,
        (grade, play): (Grade, Option<Point>),
        effort: &mut Effort,
    ) -> Result<bool, ProblemError> {
        let mut study = self.solver(reader, &narrow.question, &[])?;
        let start = study.fight.start;
        if study.fight.region.all.count_ones() <= narrow.region.all.count_ones() {
            return Ok(false);
        }
        // Where nothing helps, the play is only a try.
        let after =
            study.fight.after_point(&start, play).filter(|_| grade != start.at_best(start.mover.other()));
        let worth = study.estimate(&after.unwrap_or(start), WIDER_VISITS, effort);
        Ok(!effort.is_spent() && (worth - grade.value()).abs() > 0.5)
    }

    pub fn solve(&self, reader: &SolverConfig, effort: &mut Effort) -> Result<Solution, ProblemError> {
        let mut stakes = effort.share(0.2, |effort| stake::find(self, reader, effort))?;
        let profit = effort.share(0.5, |effort| self.ownership_search(&stakes, effort));
        let start = stakes[0].solver.fight.start;
        let mut verdict = effort.share(0.5, |effort| stakes[0].solver.decide(&start, effort));
        stakes[0].values[0] = start.mover.view(verdict.value);
        let likeliest = stakes[0].solver.fight.point(verdict.best);
        let FirstMove { play, stake: at, value: worth, lead } =
            effort.share(0.6, |effort| choice::weigh(self, &mut stakes, profit, likeliest, effort));
        let (Stake { solver: mut study, size, .. }, mut moves) = (stakes.swap_remove(at), vec![play]);
        let (fight, start) = (study.fight.clone(), study.fight.start);
        if let Some(after) = fight.after_point(&start, play).filter(|_| (play, at) != (likeliest, 0)) {
            let is_sure = at == 0 && verdict.certainty > Certainty::Estimated;
            let found = effort.share(0.6, |effort| study.decide(&after, effort));
            let is_worse = start.mover.view(found.value) < start.mover.view(verdict.value) - NEARLY
                || is_sure && found.grade != verdict.grade;
            // A move that does worse for the main stake gives way, unless it is still ahead and the stake only a guess.
            let is_ahead = self.stake.is_empty() && lead > size * (worth - start.mover.view(found.value));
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
            verdict = effort.share(0.9, |effort| study.decide(&start, effort));
            moves[0] = fight.point(verdict.best);
        }
        // Stones that reach the edge count as safe, though they may only be crawling along the side to their death.
        let may_widen = self.region.is_empty() && self.reach < WIDER_REACH && reader.network.is_some();
        if may_widen && verdict.certainty == Certainty::Local {
            let wider = Self { reach: WIDER_REACH, ..*self };
            if effort
                .share(0.3, |effort| wider.overturns(reader, &fight, (verdict.grade, moves[0]), effort))?
            {
                // Each study may hold all the memory that is allowed.
                drop((stakes, study));
                return wider.solve(reader, effort);
            }
        }
        if verdict.grade != start.at_best(start.mover.other()) {
            // A quick solution should not be held up long by moves that look as good.
            effort.nodes = effort.nodes.min(ALTERNATIVE_NODES);
            effort.share(0.7, |effort| add_alternatives(&mut study, &mut moves, &verdict, effort));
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
            solver: study,
        };
        solution.line = solution.line_after(&start, solution.moves[0], verdict.grade, effort);
        Ok(solution)
    }
}

/// Adds the moves that are as good as the first, as surely as that is good.
fn add_alternatives(study: &mut LocalSolver, moves: &mut Variation, verdict: &Verdict, effort: &mut Effort) {
    let (fight, mut rivals) = (study.fight.clone(), study.moves(&study.fight.start));
    let lack = |worth: f32| fight.start.mover.view(verdict.value) - fight.start.mover.view(worth);
    rivals.retain(|rival| {
        fight.point(rival.choice) != moves[0] && rival.value.is_some_and(|worth| lack(worth) < NEARLY)
    });
    rivals.truncate(MAX_ALTERNATIVES);
    for (at, rival) in rivals.iter().enumerate() {
        let Some(after) = fight.after(&fight.start, rival.choice) else { continue };
        let found = effort.share(1.0 / (rivals.len() - at) as f32, |effort| study.decide(&after, effort));
        let is_as_sure =
            found.certainty >= verdict.certainty.min(Certainty::Local) && lack(found.value) < NEARLY / 4.0;
        moves.extend((found.grade == verdict.grade && is_as_sure).then(|| fight.point(rival.choice)));
    }
}

impl Solution {
    /// The position after a move, unless that is illegal. A play outside the region is a pass.
    fn after(&self, position: &Position, point: Option<Point>) -> Option<Position> {
        self.solver.fight.after_point(position, point)
    }

    /// A move, and what follows it.
    fn line_after(
        &mut self,
        position: &Position,
        first: Option<Point>,
        grade: Grade,
        effort: &mut Effort,
    ) -> Variation {
        let rest =
            self.after(position, first).map(|after| self.solver.line(&after, grade, LINE_MOVES - 1, effort));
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
