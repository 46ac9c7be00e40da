//! Why a pass would be premature: a reading of Jasiek's draft restrictions for the WAGC rules.

mod chains;
mod invasions;
mod kos;
mod neutral;
mod seki;

use std::fmt;
use std::iter::Copied;
use std::slice::Iter;

use super::dead_stones::judge_survey;
use super::hypothetical::{ForcedWin, decide};
use super::status::StatusSearch;
use super::survey::{Survey, Trust};
use crate::go::board::Board;
use crate::go::game::territory::{DameRule, PointStatus, TerritoryMap};
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::solver::local::{Aim, Claim, KoRules, Question, Side};

/// The nodes for one search, for one where there is little else to look at, and for all of them.
const SEARCH_BUDGET: i64 = 25_000;
const SMALL_BOARD_BUDGET: i64 = 200_000;
const TOTAL_BUDGET: i64 = 900_000;
/// The most territories in which playouts try an invasion that a search could not settle.
const TRIAL_INVASIONS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PendingKind {
    Ko,
    Dame,
    SekiDame,
    SekiCapture,
    SekiAnswer,
    Invasion,
    ScoreLoss,
    Teire,
    Unsettled,
}

impl fmt::Display for PendingKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const WORDS: [&str; 9] = [
            "ko",
            "dame",
            "seki-dame",
            "seki-capture",
            "seki-answer",
            "invasion",
            "score-loss",
            "teire",
            "unsettled",
        ];
        out.write_str(WORDS[*self as usize])
    }
}

/// Something that is left to do.
pub struct PendingPlay {
    pub kind: PendingKind,
    pub points: Vec<Point>,
    /// `None` if either side may.
    pub actor: Option<Colour>,
    pub play: Option<Point>,
    /// False if it rests on playouts, or on chains taken to be safe.
    pub is_proved: bool,
}

pub struct PassCheck {
    pub reasons: Vec<PendingPlay>,
    /// The checks that ran out of budget, each with a point of the chain or area concerned.
    pub unfinished: Vec<(PendingKind, Point)>,
}

/// What `colour` would leave undone by passing. Some reasons may be the opponent's to act on.
pub fn pass_check(survey: &Survey, colour: Colour) -> PassCheck {
    let board = survey.board;
    let judgement = judge_survey(survey);
    let mut holdings = TerritoryMap::new(board, &judgement.dead, DameRule::Filled).points;
    // The count also calls eyeless stones seki in an unfinished game, so the judgement decides.
    for stone in board
        .topology()
        .points()
        .filter(|&at| !board.is_empty(at) && judgement.dead.binary_search(&at).is_err())
    {
        let holding = if judgement.seki.binary_search(&stone).is_ok() {
            PointStatus::SekiStone
        } else {
            PointStatus::Stone
        };
        holdings[usize::from(stone)] = board.stone(stone).map_or(PointStatus::Dame, holding);
    }
    let mut checker = PassChecker {
        survey,
        board,
        colour,
        holdings,
        search: StatusSearch { survey, trust: survey.trust(|_| true), budget: TOTAL_BUDGET },
        trials: TRIAL_INVASIONS,
        reported: vec![false; board.topology().len()],
        found: PassCheck { reasons: Vec::new(), unfinished: Vec::new() },
    };
    checker.kos();
    checker.dame();
    checker.seki_plays();
    checker.chains();
    checker.possible_kos();
    checker.teire();
    checker.invasions();
    checker.drop_losing_advice();
    let mut found = checker.found;
    let place = |&point: &Point| (board.topology().coordinates(point), point);
    found.reasons.iter_mut().for_each(|reason| reason.points.sort_by_key(place));
    found.reasons.sort_by_key(|reason| (reason.kind, reason.points.first().map(place)));
    found.unfinished.sort_by_key(|(kind, point)| (*kind, place(point)));
    found.unfinished.dedup();
    found
}

struct PassChecker<'a> {
    survey: &'a Survey<'a>,
    board: &'a Board,
    colour: Colour,
    holdings: Vec<PointStatus>,
    search: StatusSearch<'a>,
    trials: usize,
    found: PassCheck,
    /// The points of every reason but ordinary dame.
    reported: Vec<bool>,
}

impl<'a> PassChecker<'a> {
    fn holding(&self, point: Point) -> PointStatus {
        self.holdings[usize::from(point)]
    }

    fn is_alive(&self, point: Point) -> bool {
        matches!(self.holding(point), PointStatus::Stone(_) | PointStatus::SekiStone(_))
    }

    fn is_in_seki(&self, point: Point) -> bool {
        matches!(self.holding(point), PointStatus::SekiStone(_))
    }

    fn is_neutral(&self, point: Point) -> bool {
        matches!(self.holding(point), PointStatus::Dame | PointStatus::SekiDame)
    }

    fn near(&self, point: Point) -> Copied<Iter<'a, Point>> {
        self.board.topology().neighbours(point).iter().copied()
    }

    fn is_reported(&self, point: Point) -> bool {
        self.reported[usize::from(point)]
    }

    fn report(
        &mut self,
        kind: PendingKind,
        points: Vec<Point>,
        actor: Option<Colour>,
        play: Option<Point>,
        proved: bool,
    ) {
        points.iter().for_each(|&point| self.reported[usize::from(point)] |= kind != PendingKind::Dame);
        self.found.reasons.push(PendingPlay { kind, points, actor, play, is_proved: proved });
    }

    /// Searches on `board`, which may differ from the real one by a few plays.
    fn ask(&mut self, board: &Board, question: &Question, likely: Side) -> Option<ForcedWin> {
        self.weigh(board, question, [likely, likely.other()].map(Claim::outright), self.survey.kos())
    }

    /// The same for two claims that deny each other, the likelier first.
    fn weigh(
        &mut self,
        board: &Board,
        question: &Question,
        claims: [Claim; 2],
        kos: KoRules,
    ) -> Option<ForcedWin> {
        if self.search.budget <= 0 || (self.survey.stop)() {
            return None;
        }
        // A new stone is trusted as far as the chain that it joins, unless that is now in atari.
        let mut trust = vec![Trust::Open; self.holdings.len()];
        for head in board.chains().filter(|&head| !board.in_atari(head)) {
            let old = board.stones(head).filter(|&at| self.board.cell(at) == board.cell(at));
            let best = old.map(|at| self.search.trust[usize::from(at)]).max().unwrap_or(Trust::Open);
            board.stones(head).for_each(|at| trust[usize::from(at)] = best);
        }
        let most = if self.survey.is_small() { SMALL_BOARD_BUDGET } else { SEARCH_BUDGET };
        decide(board, &trust, question, (&claims, kos), most, &mut self.search.budget, self.survey)
    }

    /// Whether the chain on `stone` lives with `first` to move.
    fn fight(&mut self, board: &Board, stone: Point, first: Side, likely: Side) -> Option<ForcedWin> {
        self.ask(
            board,
            &Question { first, ..Question::about(board, stone, Aim::Replace(Vec::new())) },
            likely,
        )
    }

    /// The connected sets of the points for which `inside` holds.
    fn areas(&self, inside: impl Fn(Point) -> bool) -> Vec<Vec<Point>> {
        let (topology, mut seen) = (self.board.topology(), vec![false; self.holdings.len()]);
        let starts = topology.points().filter(|&point| inside(point));
        let mut flood =
            |start: Point| (!seen[usize::from(start)]).then(|| topology.flood(start, &mut seen, &inside));
        starts.filter_map(&mut flood).collect()
    }
}
