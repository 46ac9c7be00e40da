//! Random play: the weakest possible opponent, and the source of varied openings.

use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::go::game::{Action, State};
use crate::go::topology::{Point, Topology};

/// An opening stone goes nearer the edge rather than choose from fewer actions than this.
const FEWEST_OPENINGS: usize = 9;

/// A seeded chooser of legal actions.
pub struct RandomMover(Xoshiro256PlusPlus);

impl RandomMover {
    /// Each `stream` of a seed gives unrelated choices.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ stream))
    }

    fn pick(&mut self, actions: &[Action], fewest: usize, wanted: impl Fn(Action) -> bool) -> Option<Action> {
        let kept: Vec<_> = actions.iter().copied().filter(|&action| wanted(action)).collect();
        kept.choose(&mut self.0).copied().filter(|_| kept.len() >= fewest)
    }

    /// Any play that fills no eye of its own and keeps no cycle going. It passes only when there is none, so that games end.
    pub fn choose(&mut self, state: &State) -> Action {
        let (board, cycling) = (state.board(), state.cycling_plays());
        let legal = Vec::from_iter(state.legal_actions().filter(|action| !cycling.contains(action)));
        let is_safe_own =
            |&stone: &Point| board.stone(stone) == Some(state.to_move()) && !board.in_atari(stone);
        let is_eye = |point| state.topology().neighbours(point).iter().all(is_safe_own);
        self.pick(&legal, 1, |action| action == Action::Swap || places(action, |point| !is_eye(point)))
            .or_else(|| self.pick(&legal, 1, |action| !places(action, |_| true)))
            .or_else(|| self.pick(&legal, 1, |_| true))
            .unwrap_or(Action::Pass)
    }

    /// A play on the third line or further in, if the board has room for that. It is never a dagger, which is the
    /// player's to spend.
    pub fn opening_move(&mut self, state: &State) -> Option<Action> {
        let is_dagger = |action: &Action| matches!(action, Action::Pair(..)) && !state.must_pair();
        let legal = Vec::from_iter(state.legal_actions().filter(|action| !is_dagger(action)));
        let topology = state.topology();
        let inner = |point| topology.sides(point) == 0;
        let central = |point| inner(point) && topology.neighbours(point).iter().all(|&near| inner(near));
        self.pick(&legal, FEWEST_OPENINGS, |action| places(action, central))
            .or_else(|| self.pick(&legal, FEWEST_OPENINGS, |action| places(action, inner)))
            .or_else(|| self.pick(&legal, 1, |action| places(action, |_| true)))
    }

    /// Any points, but on the edge only when the others run out.
    pub fn handicap(&mut self, topology: &Topology, count: usize) -> Vec<Point> {
        let mut points: Vec<_> = topology.points().collect();
        points.shuffle(&mut self.0);
        points.sort_by_key(|&point| topology.sides(point) != 0);
        points.truncate(count);
        points
    }
}

/// Whether the action adds stones, all of them on `wanted` points.
fn places(action: Action, wanted: impl Fn(Point) -> bool) -> bool {
    matches!(action, Action::Place(_) | Action::Pair(..)) && action.landings().into_iter().all(wanted)
}
