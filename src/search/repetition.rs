//! Which positions may share a node, in games where the path to a position can decide what is legal in it.
//!
//! A stone is *new* if its colour has never stood on its point. While a new stone stays on the board, no position from
//! before it can come back. So a node is shared only after a play that puts a new stone and removes none. Below it, the
//! paths can be told apart only after a play that removes stones and puts no new one, such as retaking a ko, and only
//! until the next new stone. No proof is carried over those steps, and a descent checks them against its own history.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::go::board::Cell;
use crate::go::game::{Action, Ending, Illegal, Outcome, State, Step};
use crate::go::rules::Colour;
use crate::go::topology::Point;

/// A ply and a hash. Every action adds a ply, so shared nodes form no cycle even if hashes collide.
pub type PositionKey = (u32, u64);

/// What all the paths to a node have in common. The default is for a node that only one path can reach.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    /// From this ply on, the paths are the same.
    pub common_from: u32,
    /// Set if other paths may join at this very node.
    pub key: Option<PositionKey>,
    /// Whether the position may repeat an earlier one on some paths and not on others.
    pub may_repeat: bool,
    /// A repetition can end the game, so this too can differ between paths.
    ending: Option<Ending>,
}

impl Origin {
    /// For the node after a step from this one, which has led to `state` and left a step `pending` or not.
    pub fn after(self, state: &State, pending: Option<Step>) -> Self {
        let unshared = Self { key: None, ending: state.turn().ending, ..self };
        // Where a repetition changes what a play does, paths would not even agree on the stones.
        let is_comparable = pending.is_none() && !state.rules().ko.removes_repeats();
        let Some((mover, action)) = state.recent_actions().next().filter(|_| is_comparable) else {
            return unshared;
        };
        let is_new = |&point: &Point| {
            state.board().stone(point) == Some(mover) && removed(state).all(|stone| stone != (point, mover))
        };
        let removes = state.replaced_at(state.ply()).iter().any(|(_, before)| before.is_some());
        match (action.landings().iter().any(is_new), removes) {
            (true, false) => {
                let ply = state.ply() as u32;
                Self { common_from: ply, key: Some((ply, hash(state))), may_repeat: false, ..unshared }
            }
            (true, true) => Self { may_repeat: false, ..unshared },
            (false, _) => Self { may_repeat: self.may_repeat || removes && self.common_from > 0, ..unshared },
        }
    }

    /// Whether the node stands for `state`, which its steps have led to on some path.
    pub fn fits(&self, state: &State) -> bool {
        !self.may_repeat || self.ending == state.turn().ending
    }

    /// If a repetition has ended the game in `state` or bans an action there, and on another path might not: the
    /// earliest ply that this may be due to.
    pub fn earliest_repeated(&self, state: &State) -> Option<u32> {
        if self.may_repeat && matches!(self.ending, Some(Ending::Decided(Outcome::Draw | Outcome::NoResult)))
        {
            return Some(0);
        }
        if self.common_from == 0 {
            return None;
        }
        let banned = repeating_candidates(state).filter_map(|action| match state.check(action) {
            Err(Illegal::Repeats { ply, .. }) => Some(ply as u32),
            _ => None,
        });
        banned.min().filter(|&ply| ply < self.common_from)
    }
}

/// Each stone that has ever left the board.
fn removed(state: &State) -> impl Iterator<Item = (Point, Colour)> {
    (1..=state.ply())
        .flat_map(|ply| state.replaced_at(ply))
        .filter_map(|&(point, stone)| Some((point, stone?)))
}

/// The removed stones are part of it, so that all paths agree on which stones are new.
fn hash(state: &State) -> u64 {
    let removed = removed(state).fold(0u64, |sum, (at, colour)| sum.wrapping_add(Cell::of(colour).key(at)));
    let turn = state.turn();
    state.situation_hash()
        ^ FxBuildHasher.hash_one((removed, turn.prisoners, turn.number, turn.moves, turn.swapped))
}

/// The mover's plays that might leave no new stone.
fn repeating_candidates(state: &State) -> impl Iterator<Item = Action> {
    let mover = state.to_move();
    let mut points: Vec<Point> = if state.traits().loses_own_stones {
        state.topology().points().collect()
    } else {
        removed(state).filter(|&(_, colour)| colour == mover).map(|(point, _)| point).collect()
    };
    points.retain(|&point| state.is_open(point));
    let seconds = if state.may_pair(mover) { points.clone() } else { Vec::new() };
    let plays = points.into_iter().flat_map(move |first| {
        let pairs: Vec<_> =
            seconds.iter().filter(|&&at| at > first).map(|&at| Action::Pair(first, at)).collect();
        pairs.into_iter().chain([Action::Place(first)])
    });
    let jumpers = state.topology().points().take_while(|_| state.traits().jumps);
    let jumpers = jumpers.filter(move |&point| state.board().stone(point) == Some(mover));
    plays.chain(jumpers.flat_map(|from| state.jumps(from).map(move |to| Action::Jump(from, to))))
}
