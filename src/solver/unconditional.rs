//! Territory in which the opponent cannot live, even in seki, with any number of plays in a row.

use std::sync::Arc;

use super::local::{Aim, Claim, Fight, KoRules, LifeGame, Question, Side, region};
use super::prover::{ProofTable, Prover};
use crate::go::board::Board;
use crate::go::game::State;
use crate::go::rules::Colour;
use crate::go::tactics::unconditional::pass_alive_in;
use crate::go::topology::Point;

/// An area is left undecided if it has more points than this for eyes, or for the dame of a seki.
const MOST_EYES: usize = 16;
const MOST_DAME: usize = 8;
/// The nodes for refuting one seki.
const NODES: i64 = 100_000;

/// The colour that owns `point` whatever the other does first: by Benson's algorithm, or as a wider area between its
/// pass-alive chains.
pub fn unconditional_owner(state: &State, point: Point) -> Option<Colour> {
    let (board, topology, alive) = (state.board(), state.topology(), pass_alive_in(state));
    let owns = |&owner: &Colour| {
        let is_wall = |point: Point| [board.stone(point), alive[usize::from(point)]] == [Some(owner); 2];
        let area = topology.flood(point, &mut vec![false; topology.len()], |point| !is_wall(point));
        // The owner can fill any point beside a wall, so only the others could be eyes or dame.
        let mut inner = area.clone();
        inner.retain(|&point| !topology.neighbours(point).iter().any(|&near| is_wall(near)));
        let stones = area.iter().filter(|&&stone| board.stone(stone) == Some(owner));
        let mut dame: Vec<Point> = stones.flat_map(|&stone| board.liberties(stone)).collect();
        dame.sort_unstable();
        dame.dedup();
        // The opponent fills the liberties of the stones that it captures, and without suicide cannot lift its own.
        let may_be_eye = |point: &Point| !board.cell(*point).is_enemy_of(owner) && !dame.contains(point);
        let eyes: Vec<Point> =
            inner.iter().copied().filter(|at| state.rules().suicide || may_be_eye(at)).collect();
        dame.retain(|point| inner.contains(point));
        let is_seki = |left: u32| {
            let is_left = |point: &Point| (0..dame.len()).any(|at| left >> at & 1 == 1 && dame[at] == *point);
            may_survive(state, owner, &area, is_left)
        };
        inner.len() < area.len()
            && eyes.len() <= MOST_EYES
            && dame.len() <= MOST_DAME
            && !(0..eyes.len())
                .any(|at| eyes[..at].iter().any(|&other| are_eyes(board, &area, [eyes[at], other])))
            && !(1..1 << dame.len()).any(is_seki)
    };
    let mut owners =
        [Colour::Black, Colour::White].into_iter().filter(|_| state.rules().has_ordinary_fights());
    alive[usize::from(point)].or_else(|| owners.find(owns))
}

/// Whether, with the rest of an `area` filled, each chain beside either point touches both.
fn are_eyes(board: &Board, area: &[Point], eyes: [Point; 2]) -> bool {
    let (topology, is_filled) = (board.topology(), |point| !eyes.contains(&point) && area.contains(&point));
    let touches_both = |&stone: &Point| {
        let chain = topology.flood(stone, &mut vec![false; topology.len()], is_filled);
        eyes.iter().all(|&eye| topology.neighbours(eye).iter().any(|near| chain.contains(near)))
    };
    !topology.neighbours(eyes[0]).contains(&eyes[1])
        && eyes.iter().flat_map(|&eye| topology.neighbours(eye)).all(touches_both)
}

/// Whether the opponent may keep a stone, or get a ko, once it has filled all of an `area` that `is_left` does not accept.
fn may_survive(state: &State, owner: Colour, area: &[Point], is_left: impl Fn(&Point) -> bool) -> bool {
    let (mut board, invader) = (state.board().clone(), owner.opponent());
    for &point in area.iter().filter(|point| !is_left(point)) {
        if board.is_empty(point) && !board.is_suicide(point, invader) && !board.would_capture(point, invader)
        {
            board.play(point, invader);
        }
    }
    let points = area.iter().copied().filter(|&point| board.stone(point) == Some(invader)).collect();
    let question = Question { owner: invader, points, aim: Aim::Live, first: Side::Attacker };
    region::within(&board, &question, area).is_none_or(|region| {
        let fight = Arc::new(Fight::new(region, &question, KoRules::in_play(state.rules())));
        let game = LifeGame::new(fight, Claim::outright(Side::Attacker), None);
        Prover::new(game, ProofTable::new(1, 16 << 20)).run(&mut { NODES }, &|| false).is_none()
    })
}
