//! Whether one enclosed area is worth two eyes.

use rustc_hash::FxHashMap;

use crate::go::board::Board;
use crate::go::topology::Point;

/// A larger area is worth two eyes whatever is in it.
const LARGEST_DOUBTFUL: usize = 9;
/// So is one with this many empty points.
const AMPLE_ROOM: usize = 6;

/// A set of the area's points.
type EyeMask = u16;

/// Whether the owner, moving first and with liberties outside, can divide `area`. Stones in it are the enemy's.
pub fn makes_two_eyes(board: &Board, area: &[Point]) -> bool {
    if area.len() > LARGEST_DOUBTFUL || area.iter().filter(|&&at| board.is_empty(at)).count() >= AMPLE_ROOM {
        return true;
    }
    let set = |is_in: &dyn Fn(Point) -> bool| {
        area.iter().rev().fold(0, |set, &at| set << 1 | EyeMask::from(is_in(at)))
    };
    let near = |point| board.topology().neighbours(point);
    let mut space = EyeSpace {
        all: set(&|_| true),
        neighbours: area.iter().map(|&point| set(&|other| near(point).contains(&other))).collect(),
        wall: set(&|point| near(point).iter().any(|other| !area.contains(other))),
        known: FxHashMap::default(),
    };
    space.owner_wins(0, set(&|point| !board.is_empty(point)))
}

struct EyeSpace {
    all: EyeMask,
    neighbours: Vec<EyeMask>,
    /// The points beside the owner's surrounding stones.
    wall: EyeMask,
    known: FxHashMap<(EyeMask, EyeMask), bool>,
}

impl EyeSpace {
    fn around(&self, set: EyeMask) -> EyeMask {
        let members = (0..self.neighbours.len()).filter(|at| set >> at & 1 == 1);
        members.fold(0, |all, at| all | self.neighbours[at])
    }

    /// The members of `within` that are connected to `seeds`.
    fn flood(&self, seeds: EyeMask, within: EyeMask) -> EyeMask {
        let grown = (seeds | self.around(seeds & within)) & within;
        if grown == seeds { grown } else { self.flood(grown, within) }
    }

    /// The stones that have a liberty, or reach `safe`.
    fn with_liberties(&self, stones: EyeMask, others: EyeMask, safe: EyeMask) -> EyeMask {
        self.flood((self.around(self.all & !stones & !others) | safe) & stones, stones)
    }

    fn empties(&self, stones: EyeMask) -> impl Iterator<Item = EyeMask> + use<> {
        (0..self.neighbours.len()).map(|at| 1 << at).filter(move |point| point & stones == 0)
    }

    /// With the owner to move. A repetition is a loss.
    fn owner_wins(&mut self, own: EyeMask, enemy: EyeMask) -> bool {
        if let Some(&known) = self.known.get(&(own, enemy)) {
            return known;
        }
        self.known.insert((own, enemy), false);
        let wins = self.empties(own | enemy).any(|point| {
            let own = own | point;
            let enemy = self.with_liberties(enemy, own, 0);
            self.with_liberties(own, enemy, self.wall) == own && self.holds(own, enemy)
        });
        self.known.insert((own, enemy), wins);
        wins
    }

    /// With the enemy to move.
    fn holds(&mut self, own: EyeMask, enemy: EyeMask) -> bool {
        let rest = self.all & !self.flood(own & self.wall, own);
        if self.flood(rest & rest.wrapping_neg(), rest) != rest {
            return true;
        }
        rest.count_ones() > 2
            && self.owner_wins(own, enemy)
            && self.empties(own | enemy).all(|point| {
                let enemy = enemy | point;
                let own = self.with_liberties(own, enemy, self.wall);
                self.with_liberties(enemy, own, 0) != enemy || self.owner_wins(own, enemy)
            })
    }
}
