//! Why a pass would be premature: a reading of Jasiek's draft restrictions for the WAGC rules.

use std::fmt;
use std::iter::Copied;
use std::slice::Iter;

use super::hypothetical::{Answer, Footing, decide};
use super::judgement::judge_survey;
use super::status::{Inquiry, Status};
use super::survey::Survey;
use crate::board::Board;
use crate::game::territory::{Dame, Holding, Holdings};
use crate::reading::{Aim, Question, Side};
use crate::rules::Colour;
use crate::topology::Point;

/// The nodes for one search, for one where there is little else to look at, and for all of them.
const SEARCH_BUDGET: i64 = 25_000;
const SMALL_BOARD_BUDGET: i64 = 200_000;
const TOTAL_BUDGET: i64 = 900_000;
/// The most territories in which playouts try an invasion that a search could not settle.
const TRIAL_INVASIONS: usize = 8;
/// Where a search fails, a chain counts as unsettled if its health is nearer to zero than this.
const UNSETTLED_HEALTH: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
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

impl fmt::Display for Kind {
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
pub struct Reason {
    pub kind: Kind,
    pub points: Vec<Point>,
    /// `None` if either side may.
    pub actor: Option<Colour>,
    pub play: Option<Point>,
    /// False if it rests on playouts, or on chains taken to be safe.
    pub is_proved: bool,
}

pub struct PassCheck {
    pub reasons: Vec<Reason>,
    /// The checks that ran out of budget, each with a point of the chain or area concerned.
    pub unfinished: Vec<(Kind, Point)>,
}

/// What `colour` would leave undone by passing. Some reasons may be the opponent's to act on.
pub fn pass_check(survey: &Survey, colour: Colour) -> PassCheck {
    let board = survey.board;
    let judgement = judge_survey(survey, true);
    let mut holdings = Holdings::new(board, &judgement.dead, Dame::Filled).points;
    // The count also calls eyeless stones seki in an unfinished game, so the judgement decides.
    for stone in board
        .topology()
        .points()
        .filter(|&at| !board.is_empty(at) && judgement.dead.binary_search(&at).is_err())
    {
        let holding =
            if judgement.seki.binary_search(&stone).is_ok() { Holding::SekiStone } else { Holding::Stone };
        holdings[usize::from(stone)] = board.stone(stone).map_or(Holding::Dame, holding);
    }
    let mut checker = Checker {
        survey,
        board,
        colour,
        holdings,
        footing: survey.footing(|_| true),
        budget: TOTAL_BUDGET,
        trials: TRIAL_INVASIONS,
        reported: vec![false; board.topology().len()],
        found: PassCheck { reasons: Vec::new(), unfinished: Vec::new() },
    };
    checker.kos();
    checker.dame();
    checker.seki_plays();
    checker.chains();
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

struct Checker<'a> {
    survey: &'a Survey<'a>,
    board: &'a Board,
    colour: Colour,
    holdings: Vec<Holding>,
    footing: Vec<Footing>,
    budget: i64,
    trials: usize,
    found: PassCheck,
    /// The points of every reason but ordinary dame.
    reported: Vec<bool>,
}

impl<'a> Checker<'a> {
    fn holding(&self, point: Point) -> Holding {
        self.holdings[usize::from(point)]
    }

    fn is_alive(&self, point: Point) -> bool {
        matches!(self.holding(point), Holding::Stone(_) | Holding::SekiStone(_))
    }

    fn is_in_seki(&self, point: Point) -> bool {
        matches!(self.holding(point), Holding::SekiStone(_))
    }

    fn is_neutral(&self, point: Point) -> bool {
        matches!(self.holding(point), Holding::Dame | Holding::SekiDame)
    }

    fn near(&self, point: Point) -> Copied<Iter<'a, Point>> {
        self.board.topology().neighbours(point).iter().copied()
    }

    fn is_reported(&self, point: Point) -> bool {
        self.reported[usize::from(point)]
    }

    fn report(
        &mut self,
        kind: Kind,
        points: Vec<Point>,
        actor: Option<Colour>,
        play: Option<Point>,
        proved: bool,
    ) {
        points.iter().for_each(|&point| self.reported[usize::from(point)] |= kind != Kind::Dame);
        self.found.reasons.push(Reason { kind, points, actor, play, is_proved: proved });
    }

    /// Searches on `board`, which may differ from the real one by a few plays.
    fn ask(&mut self, board: &Board, question: &Question, likely: Side) -> Option<Answer> {
        if self.budget <= 0 || (self.survey.stop)() {
            return None;
        }
        // A new stone shares the footing of the chain that it joins, unless that is now in atari.
        let mut footing = vec![Footing::Open; self.footing.len()];
        for head in board.chains().filter(|&head| !board.in_atari(head)) {
            let old = board.stones(head).filter(|&at| self.board.cell(at) == board.cell(at));
            let best = old.map(|at| self.footing[usize::from(at)]).max().unwrap_or(Footing::Open);
            board.stones(head).for_each(|at| footing[usize::from(at)] = best);
        }
        let most = if self.survey.is_small() { SMALL_BOARD_BUDGET } else { SEARCH_BUDGET };
        decide(board, &footing, question, &[likely, likely.other()], most, &mut self.budget, self.survey)
    }

    /// Whether the chain on `stone` lives with `first` to move.
    fn fight(&mut self, board: &Board, stone: Point, first: Side, likely: Side) -> Option<Answer> {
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

    fn kos(&mut self) {
        let board = self.board;
        let mut kos = Vec::new();
        for stone in board.chains().filter(|&head| board.chain_size(head) == 1) {
            let Some(point) = board.last_liberty(stone) else { continue };
            let mut mouth = self.near(point).filter(|&at| at != stone);
            let is_ko = mouth.clone().all(|at| board.cell(at) == board.cell(stone) && !board.in_atari(at));
            // A ko among dead stones changes nothing.
            if is_ko && mouth.any(|at| self.is_alive(at)) && self.near(stone).any(|at| self.is_alive(at)) {
                kos.push((stone, point));
            }
        }
        for &(stone, point) in &kos {
            let touches = |at: Point, head: Point| self.near(at).any(|near| board.chain(near) == head);
            let is_balanced =
                kos.iter().filter(|other| board.cell(other.0) != board.cell(stone)).any(|other| {
                    let between = |at: Point, other: Point| {
                        self.near(at).any(|near| self.is_in_seki(near) && touches(other, board.chain(near)))
                    };
                    between(point, other.0) && between(stone, other.1)
                });
            if !is_balanced {
                let proved = self.near(point).chain(self.near(stone)).filter(|&at| self.survey.is_proved(at));
                self.report(Kind::Ko, vec![point, stone], None, Some(point), proved.count() >= 2);
            }
        }
    }

    fn dame(&mut self) {
        let board = self.board;
        for mut area in self.areas(|point| self.is_neutral(point) && !self.is_reported(point)) {
            let walls: Vec<Point> =
                area.iter().flat_map(|&at| self.near(at)).filter(|&at| self.is_alive(at)).collect();
            // A neutral area with an inside is no dame: someone has yet to close it.
            let is_inner = |at: Point| board.is_empty(at) && !self.near(at).any(|near| self.is_alive(near));
            let is_open = area.iter().any(|&at| is_inner(at));
            area.retain(|&at| board.is_empty(at) && !self.near(at).any(|near| self.is_in_seki(near)));
            let contact = |&at: &Point| {
                let touches = |colour| self.near(at).any(|near| self.holding(near) == Holding::Stone(colour));
                let is_safe =
                    !board.is_suicide(at, self.colour) && board.self_atari(at, self.colour).is_none();
                (is_safe, touches(self.colour), touches(self.colour.opponent()))
            };
            let Some(play) = area.iter().rev().copied().max_by_key(contact) else { continue };
            let proved = !is_open && walls.iter().all(|&stone| self.survey.is_proved(stone));
            self.report(if is_open { Kind::Unsettled } else { Kind::Dame }, area, None, Some(play), proved);
        }
    }

    fn seki_round(&self, point: Point) -> Vec<Point> {
        let topology = self.board.topology();
        let inside = |at: Point| !matches!(self.holding(at), Holding::Stone(_));
        topology.flood(point, &mut vec![false; topology.len()], inside)
    }

    /// Whether one colour's chains in the seki round `point` all survive on the board `after`.
    fn seki_holds(&mut self, after: &Board, point: Point, of: Colour, first: Side) -> Option<Answer> {
        let area = self.seki_round(point);
        let is_stake = |at: Point| self.holding(at) == Holding::SekiStone(of) && !self.board.in_atari(at);
        let mut stakes: Vec<Point> =
            area.into_iter().filter(|&at| is_stake(at) && !after.is_empty(at)).collect();
        stakes.extend(Some(point).filter(|&at| stakes.is_empty() && after.stone(at) == Some(of)));
        stakes.iter_mut().for_each(|stone| *stone = after.chain(*stone));
        stakes.sort_unstable();
        stakes.dedup();
        let mut result: Option<Answer> = None;
        for head in stakes {
            let question = Question { first, ..Question::about(after, head, Aim::Survive) };
            let mut answer = self.ask(after, &question, Side::Owner)?;
            answer.is_local |= result.is_some_and(|earlier| earlier.is_local);
            if answer.winner == Side::Attacker {
                return Some(answer);
            }
            result = Some(answer);
        }
        result
    }

    /// Whether `colour`, by filling `point`, has won a race that only looked like a seki. If so, that is reported.
    fn breaks_seki(&mut self, after: &Board, point: Point, colour: Colour) -> bool {
        let board = self.board;
        let mut beside =
            self.near(point).filter(|&at| self.holding(at) == Holding::SekiStone(colour.opponent()));
        let Some(stone) = beside.find(|&at| !board.in_atari(at)) else { return false };
        let kill = self.fight(after, stone, Side::Owner, Side::Owner);
        let Some(kill) = kill.filter(|kill| kill.winner == Side::Attacker) else { return false };
        let defence = self
            .fight(board, stone, Side::Owner, Side::Owner)
            .filter(|defence| defence.winner == Side::Owner);
        let proved = !kill.is_local && defence.as_ref().is_some_and(|defence| !defence.is_local);
        let play =
            if colour == self.colour { Some(point) } else { defence.and_then(|defence| defence.first) };
        self.report(Kind::Unsettled, board.stones(stone).collect(), None, play, proved);
        // Every liberty in a race counts, so none is a dame.
        let race = self.seki_round(point);
        self.found
            .reasons
            .retain(|reason| reason.kind != Kind::SekiDame || !race.contains(&reason.points[0]));
        race.into_iter().for_each(|at| self.reported[usize::from(at)] = true);
        true
    }

    fn seki_plays(&mut self) {
        let board = self.board;
        for point in board.topology().points().filter(|&point| board.is_empty(point)) {
            if self.is_reported(point) || !self.near(point).any(|near| self.is_in_seki(near)) {
                continue;
            }
            let mut fillers = Vec::new();
            for colour in
                [Colour::Black, Colour::White].into_iter().filter(|&colour| !board.is_suicide(point, colour))
            {
                let mut after = board.clone();
                let taken = after.play(point, colour).stones;
                let is_ko = taken == 1 && after.chain_size(point) == 1 && after.in_atari(point);
                if is_ko || after.in_atari(point) || taken == 0 && !self.is_neutral(point) {
                    continue;
                }
                let kind = if taken == 0 { Kind::SekiDame } else { Kind::SekiCapture };
                let Some(own) = self.seki_holds(&after, point, colour, Side::Attacker) else {
                    self.found.unfinished.push((kind, point));
                    continue;
                };
                if own.winner == Side::Attacker {
                    continue;
                }
                if taken == 0 {
                    if self.breaks_seki(&after, point, colour) {
                        fillers.clear();
                        break;
                    }
                    fillers.push((colour, !own.is_local));
                    continue;
                }
                let stones =
                    board.topology().points().filter(|&at| !board.is_empty(at) && after.is_empty(at));
                self.report(kind, stones.collect(), Some(colour), Some(point), !own.is_local);
                let other = colour.opponent();
                if let Some(threat) = self.seki_holds(&after, point, other, Side::Attacker)
                    && threat.winner == Side::Attacker
                    && let Some(reply) = self.seki_holds(&after, point, other, Side::Owner)
                    && let (Side::Owner, Some(play)) = (reply.winner, reply.first)
                {
                    self.report(Kind::SekiAnswer, vec![play], Some(other), Some(play), !threat.is_local);
                }
            }
            if let [(colour, _), rest @ ..] = fillers.as_slice() {
                let proved = fillers.iter().all(|&(_, proved)| proved);
                self.report(
                    Kind::SekiDame,
                    vec![point],
                    rest.is_empty().then_some(*colour),
                    Some(point),
                    proved,
                );
            }
        }
    }

    fn is_capturable_2(&mut self, stone: Point) -> bool {
        let budget = SMALL_BOARD_BUDGET.min(self.budget);
        let mut inquiry = Inquiry { survey: self.survey, footing: self.footing.clone(), budget };
        let found = inquiry.status(stone);
        self.budget -= budget - inquiry.budget;
        found.is_some_and(|found| found.value == Status::Capturable2)
    }

    /// Finds the chains whose status depends on who moves first.
    fn chains(&mut self) {
        let board = self.board;
        let mut heads: Vec<Point> = board.chains().filter(|&head| !self.survey.is_proved(head)).collect();
        // The doubtful come first, in case the budget runs out.
        heads.sort_by(|&a, &b| {
            self.survey.fate(a).health().abs().total_cmp(&self.survey.fate(b).health().abs())
        });
        for head in heads {
            if self.is_reported(head) || self.is_in_seki(head) && board.in_atari(head) {
                continue;
            }
            let holder = if self.is_alive(head) { Side::Owner } else { Side::Attacker };
            let upset = self.fight(board, head, holder.other(), holder);
            let answer = match &upset {
                Some(upset) if upset.winner == holder => continue,
                Some(_) if holder == Side::Owner && self.is_capturable_2(head) => continue,
                Some(_) => self.fight(board, head, holder, holder),
                None => None,
            };
            match (upset, answer) {
                (Some(upset), Some(answer)) if answer.winner == holder => {
                    let is_holder = (holder == Side::Owner) == (board.stone(head) == Some(self.colour));
                    let proved = !upset.is_local && !answer.is_local;
                    let play = if is_holder { answer } else { upset }.first;
                    self.report(Kind::Unsettled, board.stones(head).collect(), None, play, proved);
                }
                (Some(_), Some(_)) => {}
                (upset, _) if upset.is_some() || self.survey.fate(head).health().abs() < UNSETTLED_HEALTH => {
                    let play = upset.and_then(|upset| upset.first).or(board.liberties(head).first().copied());
                    self.report(Kind::Unsettled, board.stones(head).collect(), None, play, false);
                }
                _ => self.found.unfinished.push((Kind::Unsettled, head)),
            }
        }
    }

    /// Lets the opponent fill the dame round each colour, and looks for chains that can then be taken.
    fn teire(&mut self) {
        let board = self.board;
        let dame: Vec<Point> = (self.found.reasons.iter().filter(|reason| reason.kind == Kind::Dame))
            .flat_map(|reason| reason.points.clone())
            .collect();
        for owner in [Colour::Black, Colour::White] {
            let mut filled = board.clone();
            for &point in dame.iter().chain(&dame) {
                // The owner takes the dame that join its chains, and those that the opponent cannot.
                let mut chains =
                    self.near(point).filter(|&at| filled.stone(at) == Some(owner)).map(|at| filled.chain(at));
                let joins = chains.next().is_some_and(|first| chains.any(|other| other != first));
                let colour = if joins { owner } else { owner.opponent() };
                let is_quiet = |board: &Board| {
                    !board.would_capture(point, colour) && board.self_atari(point, colour).is_none()
                };
                if filled.is_empty(point) && is_quiet(&filled) {
                    filled.play(point, colour);
                }
            }
            for head in board.chains().filter(|&head| board.stone(head) == Some(owner)) {
                let liberties = filled.liberties(head).len();
                let is_cramped = || liberties <= 3 || !self.survey.stands_alone(&filled, head, None);
                let is_exposed =
                    liberties < board.liberties(head).len() && !self.survey.is_proved(head) && is_cramped();
                if !is_exposed || self.holding(head) != Holding::Stone(owner) || self.is_reported(head) {
                    continue;
                }
                let mut capture = |board: &Board, first| {
                    self.ask(
                        board,
                        &Question { first, ..Question::about(board, head, Aim::Survive) },
                        Side::Owner,
                    )
                };
                match capture(&filled, Side::Attacker) {
                    // A snapback's stone can be taken at any time, and needs no defence.
                    Some(threat)
                        if threat.winner == Side::Attacker
                            && capture(board, Side::Attacker).is_none_or(|now| now.winner == Side::Owner) =>
                    {
                        let defence = capture(&filled, Side::Owner);
                        let play =
                            defence.filter(|defence| defence.winner == Side::Owner).and_then(|d| d.first);
                        if let Some(play) = play.or(threat.first).filter(|&play| board.is_empty(play)) {
                            self.report(Kind::Teire, vec![play], Some(owner), Some(play), !threat.is_local);
                            if filled.is_empty(play)
                                && !filled.is_suicide(play, owner)
                                && !filled.would_capture(play, owner)
                            {
                                filled.play(play, owner);
                            }
                        }
                    }
                    Some(_) => {}
                    None => self.found.unfinished.push((Kind::Teire, head)),
                }
            }
        }
        // One connection can force the next.
        for point in board.topology().points().filter(|&point| board.is_empty(point)) {
            if let Holding::Connection(owner) = self.holding(point)
                && !self.is_reported(point)
            {
                self.report(Kind::Teire, vec![point], Some(owner), Some(point), false);
            }
        }
    }

    /// Whether a play is illegal, or can be shown to cost `colour` stones that are now alive.
    fn loses(&mut self, play: Point, colour: Colour) -> bool {
        let mut after = self.board.clone();
        if after.is_suicide(play, colour) {
            return true;
        }
        after.play(play, colour);
        let joins = self.near(play).any(|near| self.is_alive(near) && self.board.stone(near) == Some(colour));
        let is_exposed = joins && (after.in_atari(play) || !self.survey.stands_alone(&after, play, None));
        is_exposed
            && self
                .fight(&after, play, Side::Attacker, Side::Owner)
                .is_some_and(|answer| answer.winner == Side::Attacker)
    }

    /// Leaves a neutral play only to those who can afford it.
    fn drop_losing_advice(&mut self) {
        for mut reason in std::mem::take(&mut self.found.reasons) {
            let is_neutral =
                reason.actor.is_none() && reason.points.iter().any(|&point| self.board.is_empty(point));
            if let Some(play) = reason.play.filter(|_| is_neutral) {
                match [Colour::Black, Colour::White]
                    .map(|colour| (!self.loses(play, colour)).then_some(colour))
                {
                    [None, None] => reason.play = None,
                    [Some(_), Some(_)] => {}
                    [black, white] => reason.actor = black.or(white),
                }
            }
            self.found.reasons.push(reason);
        }
    }

    /// A point of `area` far from any stone, if an invader there survives most playouts.
    fn likely_invasion(&mut self, area: &[Point]) -> Option<Point> {
        let mut inner: Vec<Point> = area.iter().copied().filter(|&at| self.board.is_empty(at)).collect();
        let (mut deepest, mut is_inner) = (None, vec![false; self.holdings.len()]);
        loop {
            is_inner.fill(false);
            inner.iter().for_each(|&at| is_inner[usize::from(at)] = true);
            let is_inside = |&at: &Point| self.near(at).all(|near| is_inner[usize::from(near)]);
            let deeper: Vec<Point> = inner.iter().copied().filter(is_inside).collect();
            if deeper.is_empty() || deeper.len() == inner.len() {
                break;
            }
            // A stone on the first two lines has little hope.
            let is_high = |&at: &Point| self.near(at).all(|near| self.board.topology().sides(near) == 0);
            deepest = deeper.iter().copied().find(is_high).or(deepest);
            inner = deeper;
        }
        let (point, mut invaded) = (deepest?, self.board.clone());
        self.trials = self.trials.checked_sub(1)?;
        invaded.play(point, self.colour.opponent());
        let survey = Survey::until(&invaded, &[Colour::Black, Colour::White], self.survey.stop);
        (survey.fate(point).health() > 0.0).then_some(point)
    }

    /// Looks for a permanent stone of the opponent in each of the passing side's territories.
    fn invasions(&mut self) {
        let (board, colour) = (self.board, self.colour);
        let is_mine =
            |point| self.holding(point) == Holding::Territory(colour) && !self.survey.is_proved(point);
        let mut areas = self.areas(is_mine);
        // Where a wall is itself in doubt, that has been said.
        areas.retain(|area| {
            !area.iter().flat_map(|&at| self.near(at)).any(|at| self.is_alive(at) && self.is_reported(at))
        });
        areas.sort_by_key(Vec::len);
        for area in areas {
            let aim = Aim::Replace(area.clone());
            let mut question =
                Question { owner: colour.opponent(), points: Vec::new(), aim, first: Side::Owner };
            match self.ask(board, &question, Side::Attacker) {
                None => match self.likely_invasion(&area) {
                    Some(play) => self.report(Kind::Invasion, area, Some(colour), Some(play), false),
                    None => self.found.unfinished.push((Kind::Invasion, area[0])),
                },
                Some(answer) if answer.winner == Side::Attacker => {}
                Some(answer) => {
                    let from_outside = (answer.zone.iter().flat_map(|&at| self.near(at).chain([at])))
                        .any(|at| self.holding(at) == Holding::Stone(colour.opponent()));
                    question.first = Side::Attacker;
                    let defence =
                        self.ask(board, &question, Side::Attacker).filter(|d| d.winner == Side::Attacker);
                    let play = defence.and_then(|defence| defence.first).or(answer.first);
                    let kind = if from_outside { Kind::ScoreLoss } else { Kind::Invasion };
                    self.report(kind, area, Some(colour), play, !answer.is_local);
                }
            }
        }
    }
}
