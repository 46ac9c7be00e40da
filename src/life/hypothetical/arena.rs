//! The part of a board that one search plays on, as bit sets, and the rules of hypothetical play.
//!
//! An arena is made for one side, the *prover*. Whatever lies outside it counts as stones of the
//! prover's opponent that can never be captured, except the prover's own *walls*. A win in the
//! arena is therefore a win on the whole board, provided that those walls are safe.

use std::collections::VecDeque;

use super::{Aim, Question, Side};
use crate::board::Board;
use crate::topology::Point;

/// A set of an arena's vertices.
pub type Set = u128;

/// The most vertices in an arena.
pub const CAPACITY: usize = Set::BITS as usize;
/// A chain of the prover with this many stones may be drawn together into one vertex.
const HEAVY_STONES: usize = 5;

pub fn bit(vertex: usize) -> Set {
    1 << (vertex % CAPACITY)
}

/// The set's lowest vertex alone.
pub fn lowest(set: Set) -> Set {
    set & set.wrapping_neg()
}

pub fn has_two(set: Set) -> bool {
    set & set.wrapping_sub(1) != 0
}

pub fn vertices(mut set: Set) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let vertex = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(vertex)
    })
}

/// Everything that hypothetical play depends on, apart from the turn.
#[derive(Clone, Copy, Default)]
pub struct Position {
    /// Indexed by [`Side`].
    pub stones: [Set; 2],
    /// Where a ko may not be retaken until someone ko-passes.
    pub banned: Set,
    /// The owner's stones on the aim's points that have stood since the final position.
    pub original: Set,
}

impl Position {
    pub fn of(&self, side: Side) -> Set {
        self.stones[side as usize]
    }

    pub fn key(&self) -> u64 {
        [self.stones[0], self.stones[1], self.banned, self.original]
            .into_iter()
            .flat_map(|set| [set as u64, (set >> 64) as u64])
            .fold(0x243f_6a88_85a3_08d3, |key: u64, word| {
                let product = u128::from(key ^ word) * 0x9e37_79b9_7f4a_7c15;
                (product as u64 ^ (product >> 64) as u64).rotate_left(23) ^ key
            })
    }
}

/// Why a stone may not be played.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    Suicide,
    Banned,
}

pub struct Arena {
    /// The board's point for each vertex.
    pub points: Vec<Point>,
    next: Box<[Set; CAPACITY]>,
    pub all: Set,
    /// For each side, the vertices beside a stone of its own that cannot be captured.
    edges: [Set; 2],
    /// The vertices that stand for whole chains. The prover gives up if one is captured.
    pub heavy: Set,
    /// The points of the chain in question.
    pub target: Set,
    /// The points on which the owner wants a stone, the target's included.
    pub local: Set,
    pub start: Position,
    /// Whether walls close the arena all round, so that more room would add nothing.
    pub closed: bool,
}

impl Arena {
    /// Takes the points nearest the target, up to `room` empty ones, without crossing a stone for
    /// which `is_wall` holds. Chains are taken whole or not at all. `None` if the prover's task
    /// does not fit.
    pub fn new(
        board: &Board,
        question: &Question,
        prover: Side,
        is_wall: impl Fn(Point) -> bool,
        room: usize,
    ) -> Option<Self> {
        let topology = board.topology();
        let side = |point| board.stone(point).map(|colour| question.side_of(colour));
        let mut vertex_of = vec![None; topology.len()];
        let (mut points, mut heavy, mut empties, mut closed) = (Vec::new(), 0, 0, true);
        let mut members = Vec::new();
        let mut seen = vec![false; topology.len()];
        let seeds = question.points.iter().chain(question.local());
        let mut queue: VecDeque<Point> = seeds.copied().collect();
        while let Some(point) = queue.pop_front() {
            let stone = side(point);
            if seen[usize::from(point)] || stone.is_some() && is_wall(point) {
                continue;
            }
            let block: Vec<Point> = if stone.is_some() { board.stones(point).collect() } else { vec![point] };
            // What is played under captured stones matters to every aim but capture.
            let draw_together = stone == Some(prover)
                && block.len() >= HEAVY_STONES
                && (matches!(question.aim, Aim::Survive) || room < CAPACITY);
            let size = if draw_together { 1 } else { block.len() };
            block.iter().for_each(|&member| seen[usize::from(member)] = true);
            if points.len() + size > CAPACITY || stone.is_none() && empties == room {
                closed = false;
                continue;
            }
            empties += usize::from(stone.is_none());
            heavy |= if draw_together { bit(points.len()) } else { 0 };
            for (index, &member) in block.iter().enumerate() {
                if index < size {
                    points.push(member);
                }
                vertex_of[usize::from(member)] = Some(points.len() - 1);
                // Stones come before empty points, so that no chain beside the arena is missed.
                for &neighbour in topology.neighbours(member) {
                    if side(neighbour) == Some(prover) {
                        queue.push_front(neighbour);
                    } else {
                        queue.push_back(neighbour);
                    }
                }
            }
            members.extend(block);
        }

        let mut next = Box::new([0; CAPACITY]);
        let (mut edges, mut start) = ([0; 2], Position::default());
        for &point in &members {
            let vertex = vertex_of[usize::from(point)]?;
            if let Some(side) = side(point) {
                start.stones[side as usize] |= bit(vertex);
            }
            for &neighbour in topology.neighbours(point) {
                match vertex_of[usize::from(neighbour)] {
                    Some(other) => next[vertex] |= bit(other) & !bit(vertex),
                    None if side(neighbour) == Some(prover) && is_wall(neighbour) => {
                        edges[prover as usize] |= bit(vertex);
                    }
                    None => edges[prover.other() as usize] |= bit(vertex),
                }
            }
        }
        let set = |points: &[Point]| {
            points.iter().filter_map(|&point| vertex_of[usize::from(point)]).fold(0, |set, v| set | bit(v))
        };
        let target = set(&question.points);
        let local = target | set(question.local());
        start.original = start.of(Side::Owner) & local;
        let left_out = |&point: &Point| {
            vertex_of[usize::from(point)].is_none() && !(side(point) == Some(prover) && is_wall(point))
        };
        // The attacker has to watch every point on which the owner could win.
        if question.points.iter().any(left_out)
            || prover == Side::Attacker && question.local().iter().any(left_out)
        {
            return None;
        }
        let all = (0..points.len()).fold(0, |set, vertex| set | bit(vertex));
        Some(Self { points, next, all, edges, heavy, target, local, start, closed })
    }

    pub fn next(&self, vertex: usize) -> Set {
        self.next[vertex % CAPACITY]
    }

    pub fn edge(&self, side: Side) -> Set {
        self.edges[side as usize]
    }

    pub fn empty(&self, position: &Position) -> Set {
        self.all & !(position.stones[0] | position.stones[1])
    }

    /// Every neighbour of a member of `set`.
    pub fn around(&self, set: Set) -> Set {
        let (mut low, mut high, mut around) = (set as u64, (set >> 64) as u64, 0);
        while low != 0 {
            around |= self.next(low.trailing_zeros() as usize);
            low &= low - 1;
        }
        while high != 0 {
            around |= self.next(64 + high.trailing_zeros() as usize);
            high &= high - 1;
        }
        around
    }

    /// The part of `within` that is connected to `seed`, and its neighbours outside itself.
    pub fn flood(&self, seed: Set, within: Set) -> (Set, Set) {
        let (mut found, mut around, mut fresh) = (0, 0, seed & within);
        while fresh != 0 {
            found |= fresh;
            around |= self.around(fresh);
            fresh = around & within & !found;
        }
        (found, around & !found)
    }

    /// The connected parts of `within` that meet `seeds`, each with its neighbours.
    pub fn parts(&self, seeds: Set, within: Set) -> impl Iterator<Item = (Set, Set)> {
        let mut left = seeds & within;
        std::iter::from_fn(move || {
            let part = (left != 0).then(|| self.flood(lowest(left), within))?;
            left &= !part.0;
            Some(part)
        })
    }

    /// The position after a play on an empty vertex, and the stones that it captures.
    pub fn play(&self, position: &Position, side: Side, vertex: usize) -> Result<(Position, Set), Refusal> {
        let (stone, next) = (bit(vertex), self.next(vertex));
        let (own, enemy) = (position.of(side) | stone, position.of(side.other()));
        let empty = self.all & !(own | enemy);
        let smothered = |stones: Set, seed: Set, side: Side| {
            let (chain, around) = self.flood(seed, stones);
            if around & empty == 0 && chain & self.edge(side) == 0 { chain } else { 0 }
        };
        let mut captured = 0;
        for neighbour in vertices(next & enemy) {
            if self.next(neighbour) & empty == 0 && captured & bit(neighbour) == 0 {
                captured |= smothered(enemy, bit(neighbour), side.other());
            }
        }
        if captured == 0 && next & empty == 0 && smothered(own, stone, side) != 0 {
            return Err(Refusal::Suicide);
        }
        let is_ko = captured != 0 && !has_two(captured) && next & !enemy == 0 && stone & self.edge(side) == 0;
        if is_ko && position.banned & stone != 0 {
            return Err(Refusal::Banned);
        }
        let mut after = *position;
        after.stones[side as usize] = own;
        after.stones[side.other() as usize] = enemy & !captured;
        after.banned = position.banned & !stone | if is_ko { captured } else { 0 };
        after.original &= !captured;
        Ok((after, captured))
    }

    /// A ko that a ban keeps `side` from retaking, which entitles it to a ko-pass.
    pub fn denied(&self, position: &Position, side: Side) -> Option<usize> {
        vertices(position.banned)
            .find(|&vertex| self.play(position, side, vertex).err() == Some(Refusal::Banned))
    }
}
