//! Proves a capture through the referee, for games in which the local solver's proofs do not hold.
//!
//! The attacker only fills liberties, and every legal answer is tried. So it finds a capture by one long turn or by a dagger,
//! and little that takes longer.

use std::cmp::Reverse;

use crate::go::game::{Action, State};
use crate::go::topology::Point;
use crate::solver::local::Question;
use crate::solver::prover::Effort;

/// The most actions of the attacker's, and the most nodes.
const MOST_ACTIONS: usize = 24;
const NODES: i64 = 30_000;

/// If the attacker can force the capture of all the stones in question, the mover's first action.
pub(super) fn forced_capture(state: &State, question: &Question, effort: &mut Effort) -> Option<Action> {
    let (mut state, allowed) = (state.clone(), NODES.min(effort.nodes / 2));
    let mut part = Effort { nodes: allowed, ..*effort };
    let found =
        (1..=MOST_ACTIONS).find_map(|depth| search(&mut state, question, &question.points, depth, &mut part));
    effort.nodes -= allowed - part.nodes;
    found
}

/// `stones` are those that stood before the latest action.
fn search(
    state: &mut State,
    question: &Question,
    stones: &[Point],
    depth: usize,
    effort: &mut Effort,
) -> Option<Action> {
    let (board, owner) = (state.board(), question.owner);
    let stones: Vec<Point> =
        stones.iter().copied().filter(|&stone| board.stone(stone) == Some(owner)).collect();
    if stones.is_empty() {
        let takes_back =
            |&point: &Point| state.capture_counts(owner, Action::Place(point)).is_ok_and(|taken| taken.0 > 0);
        return (!question.points.iter().any(takes_back)).then_some(Action::Pass);
    }
    let mut liberties: Vec<Point> = stones.iter().flat_map(|&stone| board.liberties(stone)).collect();
    liberties.sort_unstable();
    liberties.dedup();
    let (is_attacking, at_once) =
        (state.to_move() != owner, 1 + usize::from(state.may_pair(owner.opponent())));
    if liberties.len() > depth * at_once || effort.is_spent() || state.is_over() {
        return None;
    }
    let mut actions: Vec<Action> =
        state.pseudo_legal_actions().filter(|&action| action != Action::Swap).collect();
    effort.nodes -= 1 + actions.len() as i64 / 32;
    let fills = |action: &Action| action.landings().iter().filter(|point| liberties.contains(point)).count();
    actions.retain(|action| !is_attacking || fills(action) > 0);
    actions.sort_by_key(|action| Reverse(fills(action)));
    let mut first = None;
    for action in actions {
        effort.nodes -= 1;
        if state.play(action).is_err() {
            continue;
        }
        let is_caught = search(state, question, &stones, depth - usize::from(is_attacking), effort).is_some();
        state.undo();
        if is_caught == is_attacking {
            return is_caught.then_some(action);
        }
        first = first.or(Some(action));
    }
    first.filter(|_| !is_attacking)
}
