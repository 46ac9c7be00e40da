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

use crate::game::{Action, Illegal, State};
use crate::network::Network;
use crate::proof::Effort;
use crate::reading::{Fight, Grade, Kos, Position, Question, Reader, Side, Strength, Study, Verdict, region};
use crate::rules::Colour;
use crate::topology::Point;
pub use answer::Answer;
pub use audit::Fault;
use choice::Choice;
pub use posed::{Posed, REGION_MARKS, STAKE_MARKS};
use profit::Profit;
use stake::Stake;

/// The longest line that is shown.
const LINE_MOVES: usize = 13;
/// The most moves that are compared with the best, and how much less a move may seem to be worth and still be.
const RIVALS: usize = 4;
const NEARLY: f32 = 0.12;
/// The most nodes for those moves.
const FOR_RIVALS: i64 = 400_000;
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
        crate::reading::CAPACITY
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
    pub network: Option<&'a Arc<Network>>,
    /// The moves that it takes to get out of a region that is worked out.
    pub reach: usize,
}

/// Moves in turn. `None` is a pass, or a play elsewhere.
pub type Line = Vec<Option<Point>>;

pub struct Solution {
    pub mover: Colour,
    pub owner: Colour,
    pub stake: Vec<Point>,
    pub region: Vec<Point>,
    pub grade: Grade,
    pub strength: Strength,
    /// The first moves that bring the grade about, the best first. If none helps, the best try.
    pub moves: Line,
    pub line: Line,
    study: Study,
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
    fn study(&self, reader: &Reader, question: &Question, also: &[Point]) -> Result<Study, ProblemError> {
        let (state, board) = (self.state, self.state.board());
        let arena = match self.region {
            [] => region::with_ladders(board, question, region::open(board, question, also, self.reach)),
            points => region::within(board, question, &[points, &question.points].concat())
                .ok_or(ProblemError::LargeRegion)?,
        };
        let mut fight = Fight::new(arena, question, Kos::in_play(state.rules()));
        if question.colour_of(question.first) == state.to_move() {
            fight.ban(|point| matches!(state.check(Action::Place(point)), Err(Illegal::Repeats { .. })));
        }
        Ok(Study::new(reader, board, fight))
    }

    /// Searches for the most points among the stakes.
    fn profit(&self, stakes: &[Stake], effort: &mut Effort) -> Option<Profit> {
        let (board, is_near) = (self.state.board(), |point| stakes.iter().any(|stake| stake.reaches(point)));
        let stones: Vec<Point> = board.topology().points().filter(|&point| !board.is_empty(point)).collect();
        let weights = if self.stake.is_empty() { (&stones[..], SPREAD) } else { (self.stake, 0.0) };
        let mut profit = Profit::new(self.network?, self.state, weights, is_near)?;
        profit.search(effort);
        Some(profit)
    }

    /// Whether the verdict on a `narrow` fight, which starts with `play`, seems to be overturned in this problem's region.
    fn overturns(
        &self,
        reader: &Reader,
        narrow: &Fight,
        (grade, play): (Grade, Option<Point>),
        effort: &mut Effort,
    ) -> Result<bool, ProblemError> {
        let mut study = self.study(reader, &narrow.question, &[])?;
        let start = study.fight.start;
        if study.fight.arena.all.count_ones() <= narrow.arena.all.count_ones() {
            return Ok(false);
        }
        // Where nothing helps, the play is only a try.
        let after =
            study.fight.after_point(&start, play).filter(|_| grade != start.at_best(start.mover.other()));
        let worth = study.estimate(&after.unwrap_or(start), WIDER_VISITS, effort);
        Ok(!effort.is_spent() && (worth - grade.worth()).abs() > 0.5)
    }

    pub fn solve(&self, reader: &Reader, effort: &mut Effort) -> Result<Solution, ProblemError> {
        let mut stakes = effort.share(0.2, |effort| stake::find(self, reader, effort))?;
        let profit = effort.share(0.5, |effort| self.profit(&stakes, effort));
        let start = stakes[0].study.fight.start;
        let mut verdict = effort.share(0.5, |effort| stakes[0].study.decide(&start, effort));
        stakes[0].worths[0] = start.mover.view(verdict.worth);
        let likeliest = stakes[0].study.fight.point(verdict.best);
        let Choice { play, stake: at, worth, lead } =
            effort.share(0.6, |effort| choice::weigh(self, &mut stakes, profit, likeliest, effort));
        let (Stake { mut study, size, .. }, mut moves) = (stakes.swap_remove(at), vec![play]);
        let (fight, start) = (study.fight.clone(), study.fight.start);
        if let Some(after) = fight.after_point(&start, play).filter(|_| (play, at) != (likeliest, 0)) {
            let is_sure = at == 0 && verdict.strength > Strength::Estimated;
            let found = effort.share(0.6, |effort| study.decide(&after, effort));
            let is_worse = start.mover.view(found.worth) < start.mover.view(verdict.worth) - NEARLY
                || is_sure && found.grade != verdict.grade;
            // A move that does worse for the main stake gives way, unless it is still ahead and the stake only a guess.
            let is_ahead = self.stake.is_empty() && lead > size * (worth - start.mover.view(found.worth));
            if at == 0 && is_worse && !is_ahead {
                moves[0] = likeliest;
            } else {
                // That the mover can do no better is not proved by what follows one move.
                let is_best = is_sure && !is_worse
                    || found.grade == start.at_best(start.mover)
                    || found.grade == Grade::Seki && start.mover == Side::Owner;
                verdict =
                    Verdict { strength: if is_best { found.strength } else { Strength::Estimated }, ..found };
            }
        } else if verdict.strength == Strength::Estimated {
            verdict = effort.share(0.9, |effort| study.decide(&start, effort));
            moves[0] = fight.point(verdict.best);
        }
        // Stones that reach the edge count as safe, though they may only be crawling along the side to their death.
        let may_widen = self.region.is_empty() && self.reach < WIDER_REACH && reader.network.is_some();
        if may_widen && verdict.strength == Strength::Local {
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
            effort.nodes = effort.nodes.min(FOR_RIVALS);
            effort.share(0.7, |effort| add_rivals(&mut study, &mut moves, &verdict, effort));
        }
        let mut solution = Solution {
            mover: self.state.to_move(),
            owner: fight.question.owner,
            stake: fight.question.points.clone(),
            region: fight.arena.points_of(fight.arena.all).collect(),
            grade: verdict.grade,
            strength: verdict.strength,
            moves,
            line: Vec::new(),
            study,
        };
        solution.line = solution.line_after(&start, solution.moves[0], verdict.grade, effort);
        Ok(solution)
    }
}

/// Adds the moves that are as good as the first, as surely as that is good.
fn add_rivals(study: &mut Study, moves: &mut Line, verdict: &Verdict, effort: &mut Effort) {
    let (fight, mut rivals) = (study.fight.clone(), study.moves(&study.fight.start));
    let lack = |worth: f32| fight.start.mover.view(verdict.worth) - fight.start.mover.view(worth);
    rivals.retain(|rival| {
        fight.point(rival.choice) != moves[0] && rival.worth.is_some_and(|worth| lack(worth) < NEARLY)
    });
    rivals.truncate(RIVALS);
    for (at, rival) in rivals.iter().enumerate() {
        let Some(after) = fight.after(&fight.start, rival.choice) else { continue };
        let found = effort.share(1.0 / (rivals.len() - at) as f32, |effort| study.decide(&after, effort));
        let is_as_sure =
            found.strength >= verdict.strength.min(Strength::Local) && lack(found.worth) < NEARLY / 4.0;
        moves.extend((found.grade == verdict.grade && is_as_sure).then(|| fight.point(rival.choice)));
    }
}

impl Solution {
    /// The position after a move, unless that is illegal. A play outside the region is a pass.
    fn after(&self, position: &Position, point: Option<Point>) -> Option<Position> {
        self.study.fight.after_point(position, point)
    }

    /// A move, and what follows it.
    fn line_after(
        &mut self,
        position: &Position,
        first: Option<Point>,
        grade: Grade,
        effort: &mut Effort,
    ) -> Line {
        let rest =
            self.after(position, first).map(|after| self.study.line(&after, grade, LINE_MOVES - 1, effort));
        [first]
            .into_iter()
            .chain(rest.into_iter().flatten().map(|choice| self.study.fight.point(choice)))
            .collect()
    }

    /// Whether the mover likes one grade less than another.
    fn is_worse(&self, grade: Grade, than: Grade) -> bool {
        if self.study.fight.start.mover == Side::Owner { grade < than } else { grade > than }
    }

    pub fn outcome(&self) -> Outcome {
        Outcome(self.owner, self.grade)
    }
}

/// What becomes of one colour's stones.
#[derive(Clone, Copy)]
pub struct Outcome(Colour, Grade);

impl Outcome {
    pub fn word(self) -> &'static str {
        ["dead", "ko", "ko", "seki", "alive"][self.1 as usize]
    }

    /// Who has to find the first threat, if it is a ko.
    pub fn first_threat(self) -> Option<Colour> {
        [None, Some(self.0), Some(self.0.opponent()), None, None][self.1 as usize]
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.first_threat(), self.1) {
            (Some(colour), _) => write!(out, "ko, and {colour} needs the first threat"),
            (None, Grade::Dead) => write!(out, "{} dies", self.0),
            (None, Grade::Seki) => write!(out, "{} lives in seki", self.0),
            (None, _) => write!(out, "{} lives", self.0),
        }
    }
}
