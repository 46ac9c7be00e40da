//! The moves that seem to lose, and which of them are about the same thing.

use super::lesson::{GameMove, Lesson};
use super::stake::Stake;
use crate::go::game::Action;
use crate::go::topology::Topology;

/// Within so many moves, better moves that are so many steps apart are about one place.
const NEAR_MOVES: usize = 10;
const NEAR_STEPS: usize = 2;
/// Stones that are at stake again after a longer time are so for a new reason.
const STAKE_MOVES: usize = 40;
/// Only stones that swing by so much, and so hang between life and death, stay one lesson for that long. A weak group is
/// attacked and defended all through a game, and a different move is missed each time.
const HANGING: f32 = 0.8;

/// How well a move has been checked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    /// By the quick pass alone.
    Glanced,
    /// Beside the best other move.
    Compared,
    /// The same with a long search, and the stones at stake read out.
    Read,
}

/// What is known of one move so far.
pub(super) struct Suspect {
    pub played: GameMove,
    pub depth: Depth,
    pub cost: f32,
    /// The best move, and the best answer to the move played.
    pub best: Option<Action>,
    pub answer: Option<Action>,
    pub stake: Option<Stake>,
    /// Once it has been compared.
    pub lesson: Option<Lesson>,
}

impl Suspect {
    pub fn is_own_choice(&self) -> bool {
        self.best.is_none_or(|best| best == self.played.action)
    }

    pub fn shares_stake(&self, other: &Self) -> bool {
        self.played.number.abs_diff(other.played.number) <= STAKE_MOVES
            && self.stake.as_ref().zip(other.stake.as_ref()).is_some_and(|(one, other)| one.overlaps(other))
    }

    /// Whether it is about the same thing as a `dearer` move. A loss below `least` is an everyday one, and so is a repeat
    /// only if it overlooks the very same point.
    fn repeats(&self, dearer: &Self, least: f32, topology: &Topology) -> bool {
        let Some((best, other)) = self.best.zip(dearer.best) else { return false };
        let is_soon = self.played.number.abs_diff(dearer.played.number) <= NEAR_MOVES;
        let hangs = |suspect: &Self| suspect.stake.as_ref().is_some_and(|stake| stake.swing() >= HANGING);
        let is_same_stake = || (is_soon || hangs(self) && hangs(dearer)) && self.shares_stake(dearer);
        let is_near = || {
            is_soon
                && (self.answer == Some(other)
                    || dearer.answer == Some(best)
                    || topology.is_within(NEAR_STEPS, &best.landings(), &other.landings()))
        };
        best == other || self.cost >= least && (is_same_stake() || is_near())
    }
}

/// The suspects that are about one thing, by their index.
pub(super) struct Place {
    pub dearest: usize,
    pub repeats: Vec<usize>,
}

/// The places of the `chosen` suspects. Each joins the first place whose dearest move it repeats, so those that are to
/// lead a place must come first.
pub(super) fn places(suspects: &[Suspect], chosen: &[usize], least: f32, topology: &Topology) -> Vec<Place> {
    let mut places: Vec<Place> = Vec::new();
    for &at in chosen {
        match places.iter_mut().find(|place| suspects[at].repeats(&suspects[place.dearest], least, topology))
        {
            Some(place) => place.repeats.push(at),
            None => places.push(Place { dearest: at, repeats: Vec::new() }),
        }
    }
    places
}
