//! The arrays behind a board, and the two changes that everything else is made of: put a stone, lift a chain.

use std::hint::select_unpredictable;
use std::ops::{Index, IndexMut};

use super::liberties::Liberties;
use super::{CAPACITY, Captures, Cell, Colour, Point};
use crate::go::topology::Topology;

/// A value for each point. Indices are masked, which spares the bounds checks.
pub(super) struct PerPoint<T> {
    values: [T; CAPACITY],
    /// Keeps one point's entries in different arrays from lying a multiple of 4 KiB apart, which stalls loads.
    _offset: [u64; 104],
}

impl<T: Copy + Default> PerPoint<T> {
    fn new() -> Self {
        Self { values: [T::default(); CAPACITY], _offset: [0; 104] }
    }

    pub fn first(&self, count: usize) -> &[T] {
        &self.values[..count]
    }

    fn copy_first(&mut self, other: &Self, count: usize) {
        self.values[..count].copy_from_slice(&other.values[..count]);
    }
}

impl<T> Index<Point> for PerPoint<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, point: Point) -> &T {
        &self.values[usize::from(point) % CAPACITY]
    }
}

impl<T> IndexMut<Point> for PerPoint<T> {
    #[inline(always)]
    fn index_mut(&mut self, point: Point) -> &mut T {
        &mut self.values[usize::from(point) % CAPACITY]
    }
}

/// A point's neighbours. With `QUAD` there are exactly four, walls included, and loops over them unroll.
#[inline(always)]
pub(super) fn around<const QUAD: bool>(topology: &Topology, point: Point) -> &[Point] {
    if QUAD { &topology.quads()[usize::from(point)] } else { topology.neighbours(point) }
}

/// An empty point is its own head, and its `liberties` are its empty neighbours and a spare that keeps the count
/// above zero. So updates need not ask what a neighbour holds, and a new stone finds its liberties ready.
/// The wall's liberties are updated too, and mean nothing.
pub(super) struct Chains {
    pub cells: PerPoint<Cell>,
    pub heads: PerPoint<Point>,
    /// Each chain is a circular list. A lifted stone keeps its stale link, so others walk only by [`Stones`].
    next: PerPoint<Point>,
    /// Valid at heads. It is 0 at an empty point and at the wall.
    pub sizes: PerPoint<u16>,
    /// Valid at heads.
    pub liberties: PerPoint<Liberties>,
    pub empties: PerPoint<Point>,
    /// Where each empty point is in `empties`.
    pub slots: PerPoint<u16>,
    pub empty_count: u16,
    pub hash: u64,
}

/// A walk round one chain. It counts the stones down, so it always ends, and from an empty point it follows no link.
/// It borrows the board, so the chain cannot be lifted under it.
pub struct Stones<'a> {
    next: &'a PerPoint<Point>,
    at: Point,
    left: u16,
}

impl Iterator for Stones<'_> {
    type Item = Point;

    #[inline(always)]
    fn next(&mut self) -> Option<Point> {
        self.left = self.left.checked_sub(1)?;
        let stone = self.at;
        self.at = self.next[stone];
        Some(stone)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left.into(), Some(self.left.into()))
    }
}

impl Chains {
    #[inline(always)]
    pub fn stones(&self, start: Point) -> Stones<'_> {
        Stones { next: &self.next, at: start, left: self.sizes[self.heads[start]] }
    }

    pub fn blank() -> Box<Self> {
        Box::new(Self {
            cells: PerPoint::new(),
            heads: PerPoint::new(),
            next: PerPoint::new(),
            sizes: PerPoint::new(),
            liberties: PerPoint::new(),
            empties: PerPoint::new(),
            slots: PerPoint::new(),
            empty_count: 0,
            hash: 0,
        })
    }

    pub fn new(topology: &Topology) -> Box<Self> {
        let mut chains = Self::blank();
        for point in topology.points() {
            chains.vacate(point);
            let near = topology.neighbours(point).iter();
            chains.liberties[point] = near.fold(Liberties::SPARE, |all, &near| all.plus(Liberties::of(near)));
        }
        chains.cells[topology.wall()] = Cell::WALL;
        chains.heads[topology.wall()] = topology.wall();
        chains
    }

    /// Copies only the part in use.
    pub fn copy_from(&mut self, other: &Self, points: usize) {
        self.cells.copy_first(&other.cells, points + 1);
        self.heads.copy_first(&other.heads, points + 1);
        self.next.copy_first(&other.next, points);
        self.sizes.copy_first(&other.sizes, points + 1);
        self.liberties.copy_first(&other.liberties, points);
        self.empties.copy_first(&other.empties, other.empty_count.into());
        self.slots.copy_first(&other.slots, points);
        self.empty_count = other.empty_count;
        self.hash = other.hash;
    }

    #[inline(always)]
    fn vacate(&mut self, point: Point) {
        self.hash ^= self.cells[point].key(point);
        self.cells[point] = Cell::EMPTY;
        self.heads[point] = point;
        self.sizes[point] = 0;
        self.empties[self.empty_count] = point;
        self.slots[point] = self.empty_count;
        self.empty_count += 1;
    }

    #[inline(always)]
    pub fn swap_empties(&mut self, a: u16, b: u16) {
        let (first, second) = (self.empties[a], self.empties[b]);
        (self.empties[a], self.empties[b]) = (second, first);
        (self.slots[first], self.slots[second]) = (b, a);
    }

    /// Places a stone on an empty point, capturing nothing. `false` means that no chain has lost its last liberty.
    #[inline(always)]
    pub fn put<const QUAD: bool>(&mut self, topology: &Topology, point: Point, colour: Colour) -> bool {
        let (own, filled) = (Cell::of(colour), Liberties::of(point));
        self.empty_count -= 1;
        let (slot, moved) = (self.slots[point], self.empties[self.empty_count]);
        self.empties[slot] = moved;
        self.slots[moved] = slot;
        self.hash ^= own.key(point);

        // The stone joins one friendly chain without a branch; only joining two needs one.
        let (near, mut joined, mut fewest) = (around::<QUAD>(topology, point), point, u32::MAX);
        for &near in near {
            let head = self.heads[near];
            self.liberties[head] = self.liberties[head].minus(filled);
            fewest = fewest.min(self.liberties[head].count());
            joined = select_unpredictable(self.cells[near] == own, head, joined);
        }
        let gained = self.liberties[point].minus(Liberties::SPARE);
        self.liberties[point] = Liberties::NONE;
        self.liberties[joined] = self.liberties[joined].plus(gained);
        self.cells[point] = own;
        self.heads[point] = joined;
        self.sizes[joined] += 1;
        self.next[point] = point;
        self.next[point] = self.next[joined];
        self.next[joined] = point;
        loop {
            let mut other = joined;
            for &near in near {
                let head = select_unpredictable(self.cells[near] == own, self.heads[near], joined);
                other = select_unpredictable(head != joined, head, other);
            }
            if other == joined {
                return fewest.min(self.liberties[joined].count()) == 0;
            }
            joined = self.join(joined, other);
        }
    }

    /// Joins two chains, renaming the smaller, and returns the head of the whole.
    #[inline(always)]
    fn join(&mut self, a: Point, b: Point) -> Point {
        let (large, small) = select_unpredictable(self.sizes[a] >= self.sizes[b], (a, b), (b, a));
        self.sizes[large] += self.sizes[small];
        self.liberties[large] = self.liberties[large].plus(self.liberties[small]);
        let mut stone = small;
        for _ in 0..self.sizes[small] {
            self.heads[stone] = large;
            stone = self.next[stone];
        }
        (self.next[large], self.next[small]) = (self.next[small], self.next[large]);
        large
    }

    /// Removes the chain with this head, and returns its size.
    #[inline(always)]
    pub fn lift<const QUAD: bool>(&mut self, topology: &Topology, head: Point) -> u16 {
        let size = self.sizes[head];
        let mut stone = head;
        for _ in 0..size {
            // Neighbours that are still stones of this chain add to the head's liberties, so the head goes last.
            stone = self.next[stone];
            let (freed, mut open) = (Liberties::of(stone), Liberties::SPARE);
            for &near in around::<QUAD>(topology, stone) {
                let owner = self.heads[near];
                self.liberties[owner] = self.liberties[owner].plus(freed);
                open = open.plus(Liberties::of(near).when(self.cells[near] == Cell::EMPTY));
            }
            self.liberties[stone] = open;
            self.vacate(stone);
        }
        size
    }

    #[inline(always)]
    pub fn play<const QUAD: bool>(&mut self, topology: &Topology, point: Point, colour: Colour) -> Captures {
        let mut captures = Captures { stones: 0, last: point };
        if self.put::<QUAD>(topology, point, colour) {
            // Found first and lifted after: with three colours, one capture could give another chain a liberty.
            let near = around::<QUAD>(topology, point);
            let mut captured = near.iter().rev().fold(0u64, |captured, &near| {
                let has_no_liberty = self.liberties[self.heads[near]].count() == 0;
                captured << 1 | u64::from(has_no_liberty & self.cells[near].is_enemy_of(colour))
            });
            if captured == 0 && self.liberties[self.heads[point]].count() == 0 {
                self.lift::<QUAD>(topology, self.heads[point]);
            }
            while captured != 0 {
                captures.last = near[captured.trailing_zeros() as usize];
                captured &= captured - 1;
                if self.cells[captures.last] != Cell::EMPTY {
                    captures.stones += self.lift::<QUAD>(topology, self.heads[captures.last]);
                }
            }
        }
        captures
    }
}
