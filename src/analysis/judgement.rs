//! Which stones are dead at the end of a game, and which live in seki.
//!
//! Benson's algorithm settles what it can, and playouts estimate the rest. Where they leave doubt,
//! a local search has the last word.

use super::hypothetical::{Footing, Goal, Question, Side, decide};
use super::life::Inquiry;
use super::seki;
use super::survey::Survey;
use crate::board::Board;
use crate::game::{Ending, Outcome, State};
use crate::rules::{self, Capture, DeadStones, Family, Rules};
use crate::tactics::benson::pass_alive;
use crate::topology::Point;

/// The nodes for one search, and for all the searches of one judgement.
const SEARCH_BUDGET: i64 = 30_000;
const TOTAL_BUDGET: i64 = 400_000;
/// A chain whose health is beyond this, either way, is not searched.
const PLAIN: f32 = 0.8;
/// Without a search's verdict, a chain is dead below this health. Doubt favours the stones.
const DEAD_BELOW: f32 = -0.2;
/// The weight of an outside estimate of ownership against the playouts' own.
const ESTIMATE_WEIGHT: f32 = 0.8;

/// Both lists hold whole chains, in the order of the board's points.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Judgement {
    pub dead: Vec<Point>,
    pub seki: Vec<Point>,
}

/// Judges the position as final. The answer depends only on the stones and the rules.
pub fn judge(state: &State) -> Judgement {
    judge_with(state, None)
}

/// The same, helped by an estimate of each point's owner: 1 for Black and -1 for White.
pub fn judge_with(state: &State, ownership: Option<&[f32]>) -> Judgement {
    let (rules, board) = (state.rules(), state.board());
    let only_dead = |mut dead: Vec<Point>| {
        dead.sort_unstable();
        Judgement { dead, seki: Vec::new() }
    };
    match (rules.family(), rules.capture) {
        (Family::Anchor, _) => only_dead(state.unanchored()),
        _ if !rules.is_counted() && rules.goal != rules::Goal::KillAll => Judgement::default(),
        (Family::Go, Capture::Normal) if rules.rosettes && rules.dead_stones == DeadStones::Agreed => {
            only_dead(dead_without_a_ring(board, rules.suicide || rules.players > 2))
        }
        _ if has_ordinary_captures(rules) => {
            let mut survey = Survey::new(board, rules.colours());
            if let Some(ownership) = ownership.filter(|_| rules.players == 2) {
                survey.blend(ownership, ESTIMATE_WEIGHT);
            }
            let mut judgement = judge_survey(&survey, rules.players == 2);
            if rules.dead_stones == DeadStones::Alive {
                judgement.dead.clear();
            }
            judgement
        }
        _ => Judgement::default(),
    }
}

/// Whether chains are captured as in Go, so that life and death mean the same.
pub fn has_ordinary_captures(rules: &Rules) -> bool {
    let is_ordinary = matches!(rules.capture, Capture::Normal | Capture::Simultaneous);
    rules.family() == Family::Go && is_ordinary && !rules.rosettes
}

/// The result with `dead` lifted, as `B+2.5` or `0`. A game that is not won on points gives `B+`
/// or `Void` once it is over, and nothing before.
pub fn result(state: &State, dead: &[Point]) -> Option<String> {
    let count = state.rules().is_counted().then(|| state.count(dead));
    let is_decided = matches!(state.turn().ending, Some(Ending::Decided(_)));
    match count {
        Some(count) if !is_decided || Some(count.outcome()) == state.outcome(dead) => Some(count.result()),
        _ => state.outcome(dead).map(|outcome| match outcome {
            Outcome::Win(colour) => format!("{}+", colour.initial()),
            Outcome::Draw => "0".to_owned(),
            Outcome::NoResult => "Void".to_owned(),
        }),
    }
}

/// The stones in pass-alive territory that has no room for a rosette.
fn dead_without_a_ring(board: &Board, suicide: bool) -> Vec<Point> {
    let (topology, owners) = (board.topology(), pass_alive(board, suicide));
    let is_territory =
        |point: Point| owners[usize::from(point)].is_some_and(|owner| board.stone(point) != Some(owner));
    let mut spared = vec![false; owners.len()];
    for ring in topology.rings().iter().filter(|ring| ring.iter().all(|&point| is_territory(point))) {
        topology.flood(ring[0], &mut spared, is_territory);
    }
    topology
        .points()
        .filter(|&at| !board.is_empty(at) && is_territory(at) && !spared[usize::from(at)])
        .collect()
}

/// Searches need two players; with three, playouts alone decide.
pub(super) fn judge_survey(survey: &Survey, may_search: bool) -> Judgement {
    let board = survey.board;
    let mut health: Vec<f32> = survey.fates.iter().map(|fate| fate.health()).collect();
    let mut in_seki: Vec<bool> = survey.fates.iter().map(|fate| fate.seki >= 0.5).collect();
    if may_search {
        let mut budget = TOTAL_BUDGET;
        let mut inquiry = Inquiry { survey, footing: survey.footing(|_| true), budget: 0 };
        let is_doubtful =
            |&head: &Point| survey.fate(head).health().abs() < PLAIN || survey.fate(head).seki > 0.1;
        let mut doubtful: Vec<Point> = board.chains().filter(is_doubtful).collect();
        doubtful.sort_by_key(|&head| (usize::MAX - board.chain_size(head), head));
        for head in doubtful {
            if let Some(lives) = search(&mut inquiry, head, &mut budget) {
                health[usize::from(head)] = if lives { 2.0 } else { -2.0 };
            }
        }
        for head in seki::standing_chains(survey, &mut budget) {
            (health[usize::from(head)], in_seki[usize::from(head)]) = (2.0, true);
        }
    }

    let health = |stone: Point| health[usize::from(board.chain(stone))];
    let enemies = |head: Point| {
        let near = board.stones(head).flat_map(|stone| board.topology().neighbours(stone)).copied();
        near.filter(move |&at| !board.is_empty(at) && board.cell(at) != board.cell(head))
            .map(|at| board.chain(at))
    };
    // Of two touching chains that both look dead, the worse one's capture frees the other.
    let mut weakest: Vec<Point> = board.chains().filter(|&head| health(head) < DEAD_BELOW).collect();
    let order = |head: Point| (health(head), usize::MAX - board.chain_size(head));
    weakest.sort_by(|&a, &b| order(a).partial_cmp(&order(b)).unwrap_or(a.cmp(&b)));
    let mut dead = vec![false; in_seki.len()];
    for &head in &weakest {
        dead[usize::from(head)] = !may_search || !enemies(head).any(|enemy| dead[usize::from(enemy)]);
    }
    let in_seki: Vec<bool> = in_seki.iter().zip(&dead).map(|(&seki, &dead)| seki && !dead).collect();
    // Stones inside a seki stay on the board.
    let mut judgement = Judgement::default();
    for head in board.chains() {
        let is_dead = dead[usize::from(head)];
        if in_seki[usize::from(head)] || is_dead && enemies(head).any(|enemy| in_seki[usize::from(enemy)]) {
            judgement.seki.extend(board.stones(head));
        } else if is_dead {
            judgement.dead.extend(board.stones(head));
        }
    }
    judgement.dead.sort_unstable();
    judgement.seki.sort_unstable();
    judgement
}

/// Whether the chain lives even if attacked first, or dies even if defended first. A chain that
/// hangs on the next move gets no verdict.
fn search(inquiry: &mut Inquiry, head: Point, total: &mut i64) -> Option<bool> {
    let (survey, board) = (inquiry.survey, inquiry.survey.board);
    let mut ask = |footing: &[Footing], question: &Question, sides: &[Side]| {
        decide(board, footing, question, sides, SEARCH_BUDGET, total).map(|answer| answer.winner)
    };
    let likely = if survey.fate(head).health() >= 0.0 { Side::Owner } else { Side::Attacker };
    let mut question = Question::about(board, head, Goal::Replace(Vec::new()));
    if ask(&inquiry.footing, &question, &[likely, likely.other()])? == Side::Owner {
        return Some(true);
    }
    question.first = Side::Owner;
    let beyond_rescue = ask(&inquiry.footing, &question, &[Side::Attacker]).is_some();
    // Capturable-2: its capture would leave room for its owner nearby.
    inquiry.budget = SEARCH_BUDGET.min(*total);
    *total -= inquiry.budget;
    let status = inquiry.status(head).map(|found| found.value);
    *total += inquiry.budget;
    match status {
        Some(super::life::Status::Capturable2) => None,
        _ => beyond_rescue.then_some(false),
    }
}
