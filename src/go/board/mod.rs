//! Stones, chains and liberties on any topology. There is no history here, and no turn or komi.
//!
//! `chains` has the data and the two changes to it. This file has the questions that are asked of a [`Board`].

mod cell;
mod chains;
mod liberties;

use std::fmt;
use std::hint::select_unpredictable;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::go::rules::Colour;
use crate::go::topology::{Point, Topology};
pub use cell::Cell;
use chains::{Chains, Stones, around};
use liberties::Liberties;

/// A power of two above `MAX_POINTS`.
const CAPACITY: usize = 4096;

/// A short list of points that seldom needs the heap.
pub type Points = SmallVec<[Point; 12]>;

/// The enemy stones that a play took.
#[derive(Clone, Copy, Debug)]
pub struct Captures {
    pub stones: u16,
    /// One of them, if there are any.
    pub last: Point,
}

/// An arrangement of stones. `clone_from` is much cheaper than `clone`.
pub struct Board {
    topology: Arc<Topology>,
    chains: Box<Chains>,
}

/// Runs the version of a generic routine that suits the board.
macro_rules! by_degree {
    ($board:ident, $receiver:expr, $routine:ident($($argument:expr),*)) => {
        match $board.topology.quads().is_empty() {
            false => $receiver.$routine::<true>($($argument),*),
            true => $receiver.$routine::<false>($($argument),*),
        }
    };
}

impl Board {
    pub fn new(topology: Arc<Topology>) -> Self {
        Self { chains: Chains::new(&topology), topology }
    }

    #[inline(always)]
    pub fn topology(&self) -> &Arc<Topology> {
        &self.topology
    }

    /// The Zobrist hash of the stones: the exclusive or of their [`Cell::key`]s.
    #[inline]
    pub fn hash(&self) -> u64 {
        self.chains.hash
    }

    /// Also accepts the topology's wall.
    #[inline(always)]
    pub fn cell(&self, point: Point) -> Cell {
        self.chains.cells[point]
    }

    #[inline]
    pub fn cells(&self) -> &[Cell] {
        self.chains.cells.first(self.topology.len())
    }

    #[inline(always)]
    pub fn stone(&self, point: Point) -> Option<Colour> {
        self.cell(point).stone()
    }

    #[inline(always)]
    pub fn is_empty(&self, point: Point) -> bool {
        self.cell(point) == Cell::EMPTY
    }

    /// The empty points, in no useful order.
    #[inline(always)]
    pub fn empties(&self) -> &[Point] {
        self.chains.empties.first(self.chains.empty_count.into())
    }

    /// `empties()[slot]`, without the bounds check.
    #[inline(always)]
    pub fn empty_at(&self, slot: usize) -> Point {
        self.chains.empties[slot as u16]
    }

    /// Where an empty point is in [`Board::empties`].
    #[inline(always)]
    pub fn empty_slot(&self, empty: Point) -> usize {
        self.chains.slots[empty].into()
    }

    /// Reorders [`Board::empties`], so that a sampler can set points aside.
    #[inline(always)]
    pub fn swap_empties(&mut self, a: usize, b: usize) {
        self.chains.swap_empties(a as u16, b as u16);
    }

    pub fn stones_of(&self, colour: Colour) -> impl Iterator<Item = Point> {
        self.topology.points().filter(move |&point| self.cell(point) == Cell::of(colour))
    }

    /// The stone that stands for the chain on `point`. An empty point stands for itself.
    #[inline(always)]
    pub fn chain(&self, point: Point) -> Point {
        self.chains.heads[point]
    }

    /// The head of every chain.
    pub fn chains(&self) -> impl Iterator<Item = Point> {
        self.topology.points().filter(|&point| self.chain(point) == point && !self.is_empty(point))
    }

    /// 0 for an empty point.
    #[inline(always)]
    pub fn chain_size(&self, stone: Point) -> usize {
        self.chains.sizes[self.chain(stone)].into()
    }

    /// The stones of the chain that holds `stone`, starting with it. An empty point has none.
    #[inline(always)]
    pub fn stones(&self, stone: Point) -> Stones<'_> {
        self.chains.stones(stone)
    }

    #[inline(always)]
    fn liberty_sums(&self, point: Point) -> Liberties {
        self.chains.liberties[self.chain(point)]
    }

    /// How many neighbours of an empty point are empty.
    #[inline(always)]
    pub fn empty_neighbours(&self, empty: Point) -> u32 {
        self.chains.liberties[empty].count().wrapping_sub(1)
    }

    /// A chain's liberties, each counted once for every stone that it touches.
    #[inline(always)]
    pub fn pseudo_liberties(&self, stone: Point) -> u32 {
        self.liberty_sums(stone).count()
    }

    /// Whether the chain has at most one liberty.
    #[inline(always)]
    pub fn in_atari(&self, stone: Point) -> bool {
        self.liberty_sums(stone).at_most_one()
    }

    /// The stones beside `point` whose chains have at most one liberty. Passing the board's `topology` leaves the
    /// board free meanwhile.
    #[inline(always)]
    pub fn neighbours_in_atari<'a>(
        &self,
        topology: &'a Topology,
        point: Point,
    ) -> impl Iterator<Item = Point> + use<'a> {
        let mut set = by_degree!(self, self, atari_set(point));
        std::iter::from_fn(move || {
            let at = (set != 0).then(|| set.trailing_zeros())?;
            set &= set - 1;
            Some(topology.neighbours(point)[at as usize])
        })
    }

    #[inline(always)]
    fn near<const QUAD: bool>(&self, point: Point) -> &[Point] {
        around::<QUAD>(&self.topology, point)
    }

    #[inline(always)]
    fn atari_set<const QUAD: bool>(&self, point: Point) -> u64 {
        let near = self.near::<QUAD>(point).iter().rev();
        near.fold(0, |set, &near| set << 1 | u64::from(self.cell(near).is_stone() & self.in_atari(near)))
    }

    /// The liberty of a chain that has exactly one.
    #[inline(always)]
    pub fn last_liberty(&self, stone: Point) -> Option<Point> {
        self.liberty_sums(stone).only()
    }

    /// The only liberty of a lone stone, if stones of its colour surround that liberty, as they do in a ko.
    pub fn ko_liberty(&self, stone: Point) -> Option<Point> {
        let point = self.last_liberty(stone).filter(|_| self.chain_size(stone) == 1)?;
        let neighbours = self.topology.neighbours(point);
        neighbours.iter().all(|&near| self.cell(near) == self.cell(stone)).then_some(point)
    }

    pub fn liberties(&self, stone: Point) -> Points {
        self.liberties_up_to(stone, usize::MAX)
    }

    /// The chain's liberties, stopping at `most`. It walks the chain, so a small `most` is much quicker.
    #[inline]
    pub fn liberties_up_to(&self, stone: Point, most: usize) -> Points {
        let (mut found, mut left_to_find) = (Points::new(), self.liberty_sums(stone));
        for stone in self.stones(stone) {
            for &near in self.topology.neighbours(stone).iter().filter(|&&near| self.is_empty(near)) {
                left_to_find = left_to_find.minus(Liberties::of(near));
                if !found.contains(&near) {
                    found.push(near);
                }
                if left_to_find.count() == 0 || found.len() >= most {
                    return found;
                }
            }
        }
        found
    }

    /// The liberties of a chain that has exactly two. It needs to find only one: the sums give the other.
    #[inline]
    pub fn two_liberties(&self, stone: Point) -> Option<[Point; 2]> {
        by_degree!(self, self, two_liberties_in(stone))
    }

    #[inline(always)]
    fn two_liberties_in<const QUAD: bool>(&self, stone: Point) -> Option<[Point; 2]> {
        let (head, sums) = (self.chain(stone), self.liberty_sums(stone));
        if sums.count() < 2 || (QUAD && sums.count() > 8) {
            return None;
        }
        let wall = self.topology.wall();
        let any_liberty = |stone: Point| {
            let near = self.near::<QUAD>(stone).iter();
            near.fold(wall, |found, &near| select_unpredictable(self.is_empty(near), near, found))
        };
        let first = self.stones(stone).map(any_liberty).find(|&liberty| liberty != wall)?;
        let touching = self.near::<QUAD>(first).iter();
        let rest = touching
            .fold(sums, |rest, &near| rest.minus(Liberties::of(first).when(self.chain(near) == head)));
        rest.only().map(|second| [first, second])
    }

    /// Whether a stone on this empty point would take a neighbouring chain's last liberty.
    #[inline(always)]
    pub fn would_capture(&self, point: Point, colour: Colour) -> bool {
        by_degree!(self, self, would_capture_in(point, colour))
    }

    #[inline(always)]
    fn would_capture_in<const QUAD: bool>(&self, point: Point, colour: Colour) -> bool {
        let near = self.near::<QUAD>(point).iter();
        near.fold(false, |any, &near| {
            any | (self.cell(near).is_enemy_of(colour) & self.liberty_sums(near).is_all(point))
        })
    }

    /// Whether a stone on this empty point would capture nothing and have no liberty.
    #[inline(always)]
    pub fn is_suicide(&self, point: Point, colour: Colour) -> bool {
        self.empty_neighbours(point) == 0 && by_degree!(self, self, is_suicide_in(point, colour))
    }

    #[inline(always)]
    fn is_suicide_in<const QUAD: bool>(&self, point: Point, colour: Colour) -> bool {
        self.near::<QUAD>(point).iter().fold(true, |all, &near| {
            let cell = self.cell(near);
            all & ((cell == Cell::WALL)
                | ((cell == Cell::of(colour)) == self.liberty_sums(near).is_all(point)))
        })
    }

    /// If a stone on this empty point would capture nothing and leave its chain at most one liberty, that
    /// chain's size.
    #[inline(always)]
    pub fn self_atari(&self, point: Point, colour: Colour) -> Option<usize> {
        if self.empty_neighbours(point) > 1 {
            None
        } else {
            by_degree!(self, self, self_atari_in(point, colour))
        }
    }

    #[inline(always)]
    fn self_atari_in<const QUAD: bool>(&self, point: Point, colour: Colour) -> Option<usize> {
        let near = self.near::<QUAD>(point);
        let (mut left, mut size, mut captures) =
            (self.chains.liberties[point].minus(Liberties::SPARE), 1, false);
        for (at, &stone) in near.iter().enumerate() {
            let (head, own) = (self.chain(stone), self.cell(stone) == Cell::of(colour));
            let new = near[..at].iter().fold(own, |new, &earlier| new & (self.chain(earlier) != head));
            left = left.plus(self.liberty_sums(stone).when(new)).minus(Liberties::of(point).when(own));
            size += usize::from(new) * usize::from(self.chains.sizes[head]);
            captures |= self.cell(stone).is_enemy_of(colour) & self.liberty_sums(stone).is_all(point);
        }
        (!captures & left.at_most_one()).then_some(size)
    }

    /// Places a stone on an empty point and removes what it captures, or else its own chain if that has no
    /// liberty. Nothing is checked: an occupied point gives a wrong board.
    #[inline(always)]
    pub fn play(&mut self, point: Point, colour: Colour) -> Captures {
        debug_assert!(self.is_empty(point));
        by_degree!(self, self.chains, play(&self.topology, point, colour))
    }

    /// Places a stone on an empty point and captures nothing.
    #[inline]
    pub fn put(&mut self, point: Point, colour: Colour) {
        debug_assert!(self.is_empty(point));
        by_degree!(self, self.chains, put(&self.topology, point, colour));
    }

    /// Sets points as given, capturing nothing. Of two changes to one point, the later holds.
    pub fn edit(&mut self, changes: &[(Point, Option<Colour>)]) {
        // A chain that loses a stone may split, so it is lifted whole and the rest is put back.
        let mut lifted: SmallVec<[(Point, Option<Colour>); 64]> = SmallVec::new();
        for &(point, _) in changes {
            if let stone @ Some(_) = self.stone(point) {
                lifted.extend(self.stones(point).map(|point| (point, stone)));
                let head = self.chain(point);
                by_degree!(self, self.chains, lift(&self.topology, head));
            }
        }
        let mut is_set = [0u64; CAPACITY / 64];
        for &(point, stone) in changes.iter().rev().chain(&lifted) {
            let (word, bit) = (&mut is_set[usize::from(point) / 64], 1 << (point % 64));
            if let (Some(colour), 0) = (stone, *word & bit) {
                self.put(point, colour);
            }
            *word |= bit;
        }
    }
}

impl Clone for Board {
    fn clone(&self) -> Self {
        let mut chains = Chains::blank();
        chains.copy_from(&self.chains, self.topology.len());
        Self { topology: self.topology.clone(), chains }
    }

    #[inline]
    fn clone_from(&mut self, other: &Self) {
        // Threads share the topology, so its reference count is left alone where possible.
        if !Arc::ptr_eq(&self.topology, &other.topology) {
            self.topology = other.topology.clone();
        }
        self.chains.copy_from(&other.chains, other.topology.len());
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.topology.shape().grid().map_or(self.topology.len(), |(width, _)| width);
        for row in self.cells().chunks(width) {
            let marks = row.iter().map(|cell| ['.', 'X', 'O', 'R'][cell.two_bits()]);
            write!(out, "\n{}", marks.collect::<String>())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::go::topology::Shape;

    fn recount(board: &Board, stone: Point) -> (BTreeSet<Point>, BTreeSet<Point>) {
        let topology = board.topology();
        let stones =
            topology.flood(stone, &mut vec![false; topology.len()], |at| board.cell(at) == board.cell(stone));
        let near = stones.iter().flat_map(|&at| topology.neighbours(at)).copied();
        (stones.iter().copied().collect(), near.filter(|&at| board.is_empty(at)).collect())
    }

    fn assert_consistent(board: &Board) {
        let topology = board.topology();
        assert_eq!(board.hash(), topology.points().fold(0, |hash, at| hash ^ board.cell(at).key(at)));
        let empties: BTreeSet<Point> = topology.points().filter(|&at| board.is_empty(at)).collect();
        assert_eq!(board.empties().iter().copied().collect::<BTreeSet<_>>(), empties);
        for &point in empties.iter().chain([&topology.wall()]) {
            assert_eq!((board.stones(point).next(), board.chain_size(point)), (None, 0));
            assert!(board.liberties(point).is_empty() && board.two_liberties(point).is_none());
        }
        for head in board.chains() {
            let (stones, liberties) = recount(board, head);
            assert_eq!(board.stones(head).collect::<BTreeSet<_>>(), stones);
            assert_eq!(board.chain_size(head), stones.len());
            let pair = board.two_liberties(head).map(BTreeSet::from);
            assert_eq!(pair.as_ref(), Some(&liberties).filter(|liberties| liberties.len() == 2));
            assert_eq!(board.liberties(head).into_iter().collect::<BTreeSet<_>>(), liberties);
            assert_eq!(board.last_liberty(head), liberties.first().copied().filter(|_| liberties.len() == 1));
        }
    }

    #[test]
    fn incremental_chains_and_forecasts_agree_with_a_recount() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        for (text, colours) in
            [("square:6x5", 2), ("torus:2x4", 2), ("hex:4", 3), ("honeycomb:2", 3), ("square:52", 2)]
        {
            let mut board = Board::new(Arc::new(Topology::new(&Shape::parse(text, false).unwrap())));
            let points = board.topology().wall();
            for step in 0..6000 {
                let (point, colour) =
                    (random.random_range(0..points), Colour::ALL[random.random_range(0..colours)]);
                if board.is_empty(point) {
                    let forecast = (board.would_capture(point, colour), board.is_suicide(point, colour));
                    let self_atari = board.self_atari(point, colour);
                    let taken = board.play(point, colour).stones;
                    assert_eq!(forecast, (taken > 0, board.is_empty(point)));
                    if !board.is_empty(point) {
                        let is_self_atari = taken == 0 && board.in_atari(point);
                        assert_eq!(self_atari, is_self_atari.then(|| board.chain_size(point)));
                    }
                } else if step % 5 == 0 {
                    board.edit(&[(point, Some(colour)), (point, None)]);
                    assert!(board.is_empty(point));
                }
                if points < 100 || step % 1000 == 999 {
                    assert_consistent(&board);
                }
            }
        }
    }
}
