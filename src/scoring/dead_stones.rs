//! Which stones are dead at the end of a game, and which live in seki.
//!
//! Benson's algorithm settles what it can, and the survey estimates the rest. Where that leaves doubt, a search has the
//! last word.

use std::sync::Arc;

use super::status::StatusSearch;
use super::survey::{Survey, play_out};
use super::{Borders, Stop, seki};
use crate::go::board::Board;
use crate::go::game::State;
use crate::go::game::territory::{DameRule, PointStatus, TerritoryMap};
use crate::go::topology::Point;
use crate::network::KataGoNetwork;
use crate::network::graph::built_in_reader;
use crate::solver::local::region::{self, EnclosedArea};
use crate::solver::local::{Aim, Certainty, FightSetting, Grade, LocalSolver, Question, Side, SolverConfig};
use crate::solver::prover::Effort;
use crate::solver::tsumego::queries::dragons;

/// The nodes for one search, and for all the searches of one judgement.
const SEARCH_BUDGET: i64 = 30_000;
const TOTAL_BUDGET: i64 = 500_000;
/// The same for reading large chains as problems.
const READING_BUDGET: i64 = 60_000;
const TOTAL_READING_BUDGET: i64 = 300_000;
/// A chain whose ownership is beyond this, either way, is not searched.
const PLAIN: f32 = 0.8;
/// Without a search's verdict, a chain is dead below this ownership. Doubt favours the stones.
const DEAD_BELOW: f32 = -0.2;
/// Up to this ownership, a group may still be dead if its life would leave this many points wide open.
const DOUBTFUL_BELOW: f32 = 0.4;
const WIDE_OPEN: usize = 4;
/// The ownership of a chain that a search has found alive, beyond any estimate.
const SEARCHED: f32 = 2.0;
/// A doubtful chain is dead if the reader's mean value for it, whoever starts, is below this, and a seki is unlikely.
const HOPELESS: f32 = 0.4;
const UNLIKELY_SEKI: f32 = 0.35;
/// Where life is not Go's, a chain is dead below this ownership.
const VARIANT_DEAD_BELOW: f32 = -0.3;

/// Each list holds whole chains, in the order of the board's points.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Judgement {
    pub dead: Vec<Point>,
    pub seki: Vec<Point>,
    /// The stones that might as well have been judged the other way.
    pub doubtful: Vec<Point>,
    /// The stones that were searched without a verdict, as those are whose fate hangs on the next move.
    pub unsettled: Vec<Point>,
}

/// Judges the position as final. Where life is as in Go, the answer depends only on the stones, the rules and the
/// `network`. It is only a guess if `stop` cuts it short.
pub fn judge(state: &State, network: Option<&Arc<KataGoNetwork>>, stop: Stop) -> Judgement {
    let (rules, traits, board) = (state.rules(), state.traits(), state.board());
    let mut judgement = Judgement::default();
    if traits.needs_anchors {
        judgement.dead = state.unanchored();
    } else if traits.has_lead && rules.has_ordinary_life() {
        judgement = judge_survey(&Survey::new(board, rules, network, stop));
        judgement.dead.retain(|_| rules.dead_stones.are_agreed());
    } else if traits.has_lead && traits.lifts_dead_stones && traits.takes_stones {
        let stats = play_out(state, stop);
        let is_dead = |&head: &Point| {
            stats[usize::from(head)].ownership() < VARIANT_DEAD_BELOW && !state.is_immortal(head)
        };
        judgement.dead = board.chains().filter(is_dead).flat_map(|head| board.stones(head)).collect();
    }
    judgement.dead.sort_unstable();
    judgement
}

/// Whether the borders are closed, once the dead stones are lifted.
pub fn is_finished(survey: &Survey) -> bool {
    Borders::of(survey.board, &judge_survey(survey).dead).look_finished
}

/// Searches need two players; with three, the survey alone decides.
pub(super) fn judge_survey(survey: &Survey) -> Judgement {
    let (may_search, points) = (survey.rules.players == 2, || survey.board.topology().points());
    let mut judge = Judge {
        survey,
        board: survey.board,
        ownership: points().map(|at| survey.stats(at).ownership()).collect(),
        in_seki: points().map(|at| survey.stats(at).seki >= 0.5).collect(),
        is_unsettled: points().map(|_| false).collect(),
    };
    if may_search {
        judge.search_the_doubtful();
        judge.close_borders();
    }
    judge.conclude(may_search)
}

/// The lists are indexed by the heads of chains.
struct Judge<'a> {
    survey: &'a Survey<'a>,
    board: &'a Board,
    ownership: Vec<f32>,
    in_seki: Vec<bool>,
    is_unsettled: Vec<bool>,
}

impl Judge<'_> {
    fn ownership(&self, stone: Point) -> f32 {
        self.ownership[usize::from(self.board.chain(stone))]
    }

    fn search_the_doubtful(&mut self) {
        let (survey, board) = (self.survey, self.board);
        let trust = survey.trust(|_| true);
        let mut search = StatusSearch { survey, trust: trust.clone(), budget: TOTAL_BUDGET };
        let mut reading = Effort { nodes: TOTAL_READING_BUDGET, deadline: None, stop: survey.stop };
        let fights = seki::standing_fights(survey, &mut search.budget);
        let is_doubtful = |&head: &Point| {
            let stats = survey.stats(head);
            let is_racing = || {
                stats.ownership() > 0.0 && !survey.is_proved(head) && !survey.stands_alone(board, head, None)
            };
            // Playouts know only simple ko, so they kill what a ko that may be retaken keeps alive.
            let may_outlast_ko = || {
                survey.kos().forgets_passes()
                    && !survey.is_proved(head)
                    && EnclosedArea::of(board, head).is_some()
            };
            is_racing()
                || may_outlast_ko()
                || stats.ownership().abs() < PLAIN
                || stats.seki > 0.1
                || fights.iter().any(|fight| fight.contains(&head))
        };
        let mut doubtful: Vec<Point> = board.chains().filter(is_doubtful).collect();
        doubtful.sort_by_key(|&head| (usize::MAX - board.chain_size(head), head));
        for &head in &doubtful {
            search.trust.clone_from(&trust);
            survey.open_rivals(board, head, &mut search.trust);
            let mut verdict = lives(&mut search, head);
            if verdict.is_none() && self.ownership(head) > -1.0 && is_hopeless(survey, head, &mut reading) {
                verdict = Some(false);
                // The rest of its dragon goes with it, unless a search finds otherwise.
                for stone in dragons(board).into_iter().filter(|dragon| dragon.contains(&head)).flatten() {
                    let ownership = &mut self.ownership[usize::from(stone)];
                    *ownership = if ownership.abs() < PLAIN { -1.0 } else { *ownership };
                }
            }
            log::debug!("{}: {:.2?}, searched: {verdict:?}", board.topology().name(head), survey.stats(head));
            self.is_unsettled[usize::from(head)] = verdict.is_none();
            if let Some(lives) = verdict {
                self.ownership[usize::from(head)] = if lives { SEARCHED } else { -SEARCHED };
            }
        }
        for &stone in doubtful.iter().filter(|_| survey.kos().forgets_passes()) {
            // Such a ko's stone can be taken, but comes back as long as the rest of its group stands.
            let mouth = board.ko_liberty(stone).map_or(&[][..], |point| board.topology().neighbours(point));
            if mouth.iter().any(|&other| self.ownership(other) == SEARCHED) {
                self.ownership[usize::from(stone)] = SEARCHED;
            }
        }
        for fight in fights {
            // The stones of a double ko are dead by the rules, yet part of the seki.
            if fight.iter().all(|&head| self.ownership(head) > -SEARCHED || board.in_atari(head)) {
                for head in fight.into_iter().map(usize::from) {
                    (self.ownership[head], self.in_seki[head]) = (SEARCHED, true);
                }
            }
        }
    }

    /// Players do not stop with a wide area still open. So a doubtful group is dead if its life
    /// would leave such an area, and its death would make territory of it. The doubtful part of
    /// a group that is mostly dead goes with the rest.
    fn close_borders(&mut self) {
        let (board, topology) = (self.board, self.board.topology());
        let mut seen = vec![false; topology.len()];
        for head in board.chains() {
            if seen[usize::from(head)] || !(DEAD_BELOW..DOUBTFUL_BELOW).contains(&self.ownership(head)) {
                continue;
            }
            let is_living = |point: Point| !board.is_empty(point) && self.ownership(point) >= DEAD_BELOW;
            let is_own = |point: Point| board.cell(point) == board.cell(head);
            let is_wall = |point: Point| is_living(point) && !is_own(point);
            let area = topology.flood(head, &mut vec![false; topology.len()], |point| !is_wall(point));
            let group: Vec<Point> = area.iter().copied().filter(|&point| is_own(point)).collect();
            group.iter().for_each(|&stone| seen[usize::from(stone)] = true);
            let mut reached = vec![false; topology.len()];
            for &point in area.iter().filter(|&&at| topology.neighbours(at).iter().any(|&near| is_wall(near)))
            {
                if !is_living(point) && !reached[usize::from(point)] {
                    topology.flood(point, &mut reached, |at| !is_living(at));
                }
            }
            let is_open = |&&at: &&Point| {
                reached[usize::from(at)] && !topology.neighbours(at).iter().any(|&near| is_living(near))
            };
            let mostly_dead = group.iter().map(|&stone| self.ownership(stone)).sum::<f32>()
                < DEAD_BELOW * group.len() as f32;
            if group.iter().all(|&stone| self.ownership(stone) < DOUBTFUL_BELOW)
                && (mostly_dead || area.iter().filter(is_open).count() >= WIDE_OPEN)
            {
                group.into_iter().for_each(|stone| self.ownership[usize::from(stone)] = -1.0);
            }
        }
    }

    /// The enemy chains that touch one of `points`.
    fn enemies(&self, head: Point, points: impl IntoIterator<Item = Point>) -> Vec<Point> {
        let board = self.board;
        let near = points.into_iter().flat_map(|point| board.topology().neighbours(point)).copied();
        near.filter(|&at| !board.is_empty(at) && board.cell(at) != board.cell(head))
            .map(|at| board.chain(at))
            .collect()
    }

    fn conclude(&self, two_players: bool) -> Judgement {
        let board = self.board;
        let any = |heads: Vec<Point>, flags: &[bool]| heads.into_iter().any(|head| flags[usize::from(head)]);
        // Of two touching chains that both look dead, the worse one's capture frees the other.
        let mut weakest: Vec<Point> =
            board.chains().filter(|&head| self.ownership(head) < DEAD_BELOW).collect();
        weakest.sort_by(|&a, &b| {
            self.ownership(a)
                .total_cmp(&self.ownership(b))
                .then(board.chain_size(b).cmp(&board.chain_size(a)))
        });
        let mut dead = vec![false; self.ownership.len()];
        for head in weakest {
            dead[usize::from(head)] = !two_players || !any(self.enemies(head, board.stones(head)), &dead);
        }
        // A chain is in seki only beside an enemy chain that is too.
        let lifted: Vec<Point> = board
            .chains()
            .filter(|&head| dead[usize::from(head)])
            .flat_map(|head| board.stones(head))
            .collect();
        let holdings = TerritoryMap::new(board, &lifted, DameRule::Filled).points;
        let mut standing: Vec<bool> =
            self.in_seki.iter().zip(&dead).map(|(&seki, &dead)| seki && !dead).collect();
        for head in board.chains() {
            // Playouts play out such shapes as three points without capturing, which the count calls seki.
            let is_eyeless = matches!(holdings[usize::from(head)], PointStatus::SekiStone(_));
            standing[usize::from(head)] |= is_eyeless && board.liberties_up_to(head, 3).len() <= 2;
        }
        let mut in_seki = vec![false; dead.len()];
        for head in board.chains().filter(|&head| standing[usize::from(head)]) {
            let reach = board.stones(head).chain(board.liberties(head));
            in_seki[usize::from(head)] = any(self.enemies(head, reach), &standing);
        }
        let mut judgement = Judgement::default();
        for head in board.chains() {
            let is_dead = dead[usize::from(head)];
            // Stones inside a seki stay on the board.
            if in_seki[usize::from(head)] || is_dead && any(self.enemies(head, board.stones(head)), &in_seki)
            {
                judgement.seki.extend(board.stones(head));
            } else if is_dead {
                judgement.dead.extend(board.stones(head));
            }
            if self.ownership(head).abs() < DOUBTFUL_BELOW && !in_seki[usize::from(head)] {
                judgement.doubtful.extend(board.stones(head));
            }
            if self.is_unsettled[usize::from(head)] && !in_seki[usize::from(head)] {
                judgement.unsettled.extend(board.stones(head));
            }
        }
        for list in
            [&mut judgement.dead, &mut judgement.seki, &mut judgement.doubtful, &mut judgement.unsettled]
        {
            list.sort_unstable();
        }
        judgement
    }
}

/// Whether the chain lives even if attacked first, or dies even if defended first. A chain that
/// hangs on the next move gets no verdict.
fn lives(search: &mut StatusSearch, head: Point) -> Option<bool> {
    let (survey, board) = (search.survey, search.survey.board);
    // Playouts never start the sacrifice that kills a bent four, so what they call seki gets more care.
    let most = if survey.stats(head).seki > 0.5 { 3 * SEARCH_BUDGET } else { SEARCH_BUDGET };

    let likely = if survey.stats(head).ownership() > 0.0 { Side::Owner } else { Side::Attacker };
    let mut question = Question::about(board, head, Aim::Replace(Vec::new()));
    if search.winner(&question, &[likely, likely.other()], most)?.winner == Side::Owner {
        return Some(true);
    }
    question.first = Side::Owner;
    search
        .winner(&question, &[Side::Attacker, Side::Owner], most)
        .filter(|win| win.winner == Side::Attacker)?;
    // Its capture may still leave its owner room nearby.
    (!search.is_capturable_2(head, most)).then_some(false)
}

/// Whether a chain too large to be a sacrifice is captured even if its owner starts. Its status would also need a proof
/// that nothing can live where it stood, which is too much to read. Where the survey is in doubt, estimates will do.
fn is_hopeless(survey: &Survey, head: Point, total: &mut Effort) -> bool {
    let (board, stats) = (survey.board, survey.stats(head));
    let is_doubtful = stats.ownership().abs() < PLAIN && stats.seki < UNLIKELY_SEKI;
    if board.chain_size(head) < region::ROOM_TO_LIVE || !is_doubtful && survey.stands_alone(board, head, None)
    {
        return false;
    }
    let config = SolverConfig { network: built_in_reader().cloned(), threads: 1, memory_bytes: 64 << 20 };
    let mut read = |first: Side| {
        let question = Question { first, ..Question::about(board, head, Aim::Live) };
        let setting = FightSetting::after_play(board, survey.kos());
        let share = (total.nodes >= READING_BUDGET).then(|| READING_BUDGET as f32 / total.nodes as f32)?;
        let verdict = total
            .share(share, |effort| LocalSolver::open(&config, setting, &question, &[]).judge(&[], effort));
        log::debug!("{}, {first:?} first: {verdict:?}", board.topology().name(head));
        verdict
    };
    read(Side::Owner).is_some_and(|defended| match defended.certainty {
        Certainty::Estimated => {
            let most = 2.0 * HOPELESS - defended.value;
            is_doubtful && most > 0.0 && read(Side::Attacker).is_some_and(|attacked| attacked.value < most)
        }
        _ => defended.grade == Grade::Dead,
    })
}
