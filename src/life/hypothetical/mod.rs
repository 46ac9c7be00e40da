//! Hypothetical play, as the Japanese 2003 Rules define it: can one side force a chain's fate?
//!
//! Suicide is illegal, a ko may be retaken only after a ko-pass, and play may go on for ever. Each
//! side tries to prove its own win, in arenas of growing size, until one succeeds or the budget of
//! nodes runs out. Read `arena`, then `safety`, then `prover`.

mod arena;
pub mod exchange;
mod ordering;
mod prover;
mod safety;
#[cfg(test)]
mod tests;

use super::Stop;
use crate::board::Board;
use crate::rules::Colour;
use crate::topology::Point;
use arena::{Arena, CAPACITY};
pub use prover::Proof;
use prover::Prover;

/// The most empty points in each arena that a side tries.
const ROOMS: [usize; 4] = [9, 20, 44, CAPACITY];
/// Nodes for each arena in the first round. Each round has three times more.
const FIRST_ROUND: i64 = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Owner,
    Attacker,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Owner { Self::Attacker } else { Self::Owner }
    }
}

/// What the owner has to achieve.
#[derive(Clone, Debug)]
pub enum Aim {
    /// The chain is never captured.
    Survive,
    /// That, or a permanent stone on one of its points or of these.
    Replace(Vec<Point>),
    /// A two-eye-formation on one of its points.
    TwoEyes,
}

#[derive(Clone, Debug)]
pub struct Question {
    pub owner: Colour,
    /// The stones of the chain. None, to ask only about a permanent stone.
    pub points: Vec<Point>,
    pub aim: Aim,
    pub first: Side,
}

impl Question {
    /// About the chain on `stone`, with the attacker to move.
    pub fn about(board: &Board, stone: Point, aim: Aim) -> Self {
        let owner = board.stone(stone).unwrap_or(Colour::Black);
        Self { owner, points: board.stones(board.chain(stone)).collect(), aim, first: Side::Attacker }
    }

    pub fn side_of(&self, colour: Colour) -> Side {
        if colour == self.owner { Side::Owner } else { Side::Attacker }
    }

    fn local(&self) -> &[Point] {
        if let Aim::Replace(points) = &self.aim { points } else { &[] }
    }
}

/// How a search may treat a stone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Footing {
    /// As what it is.
    Open,
    /// Its side may not rely on it, but the other side need not try to capture it.
    Likely,
    /// As safe, although that is not proved.
    Assumed,
    PassAlive,
}

/// Who can force the result, and how.
pub struct Answer {
    pub winner: Side,
    /// Whether the proof leans on a stone that is only assumed to be safe.
    pub is_local: bool,
    pub proof: Proof,
}

/// Searches until one of `sides` has proved its win. The first of them gets most of the effort.
/// Spends at most `most` nodes, and takes them from `total`.
pub fn decide(
    board: &Board,
    footing: &[Footing],
    question: &Question,
    sides: &[Side],
    most: i64,
    total: &mut i64,
    stop: Stop,
) -> Option<Answer> {
    let floor = (*total - most).max(0);
    let target = question.points.first().map(|&stone| board.chain(stone));
    let footing = |stone: Point| match Some(board.chain(stone)) == target {
        true => Footing::Open,
        false => footing[usize::from(stone)],
    };
    let side_of = |stone: Point| board.stone(stone).map(|colour| question.side_of(colour));
    let mut provers: Vec<(Side, usize, Option<Prover>)> =
        sides.iter().flat_map(|&side| ROOMS.map(|room| (side, room, None))).collect();
    let mut round = FIRST_ROUND;
    while *total > floor && !provers.is_empty() {
        let mut index = 0;
        while let Some((side, room, slot)) = provers.get_mut(index).filter(|_| *total > floor) {
            if stop() {
                return None;
            }
            let (side, room) = (*side, *room);
            let mut closed = false;
            if slot.is_none() {
                // A short-winded enemy chain may be what the prover has to capture.
                let is_wall = |stone| match footing(stone) {
                    Footing::Open => false,
                    Footing::PassAlive => true,
                    footing if side_of(stone) == Some(side) => footing == Footing::Assumed,
                    _ => board.liberties_up_to(stone, 4).len() > if room < CAPACITY { 2 } else { 3 },
                };
                *slot = Arena::new(board, question, side, is_wall, room).map(|arena| {
                    closed = arena.closed;
                    Prover::new(arena, &question.aim, side, question.first)
                });
            }
            let share = if side == sides[0] { round } else { round / 4 };
            let (spent, proof) =
                slot.as_mut().map_or((0, None), |prover| prover.run(share.min(*total - floor)));
            *total -= spent;
            if let Some(proof) = proof {
                let mut beside = proof.zone.iter().flat_map(|&point| board.topology().neighbours(point));
                let is_local = beside.any(|&at| side_of(at) == Some(side) && footing(at) == Footing::Assumed);
                return Some(Answer { winner: side, is_local, proof });
            }
            if slot.as_ref().is_none_or(|prover| prover.exhausted) {
                provers.remove(index);
            } else {
                index += 1;
            }
            if closed {
                provers.retain(|later| later.0 != side || later.1 <= room || later.1 == CAPACITY);
            }
        }
        round *= 3;
    }
    None
}
