//! The part of a board that one fight is played on, as a small graph. `extent` chooses its points.
//!
//! What lies outside is summed up by each side's *exits*: the vertices on which a stone of that side cannot be captured.

mod extent;

use super::bitboard::{CAPACITY, Set, bit, has_two, lowest, vertices};
use super::{Question, Side};
use crate::go::board::Board;
use crate::go::topology::Point;
pub use extent::{EnclosedArea, REACH, ROOM_TO_LIVE, fenced, grown, open, with_ladders, within};

pub struct Region {
    /// A point of the board for each vertex.
    pub points: Vec<Point>,
    /// Every point in the region, with its vertex.
    pub members: Vec<(Point, u8)>,
    next: Box<[Set; CAPACITY]>,
    pub all: Set,
    exits: [Set; 2],
    /// The vertices that stand for whole chains. Whoever captures one is taken to have won.
    pub merged: Set,
    /// The points of the stones at stake.
    pub target: Set,
    /// The aim's own points.
    pub extra: Set,
    /// Both of those: the points on which the owner wants a stone.
    pub aim_points: Set,
    /// The stones at the start, indexed by [`Side`].
    pub stones: [Set; 2],
}

pub struct Placed {
    pub stones: [Set; 2],
    pub captured: Set,
    /// Whether it takes one stone, and could be taken back in the same way.
    pub is_ko: bool,
}

impl Region {
    /// Makes a vertex of each block of points, of which there are at most `CAPACITY`. `shelters` says whether a stone of a
    /// side is safe beside a point outside.
    fn new(
        board: &Board,
        question: &Question,
        blocks: &[Vec<Point>],
        shelters: impl Fn(Point, Side) -> bool,
    ) -> Self {
        let (topology, mut members) = (board.topology(), Vec::new());
        let mut vertex_of = vec![None; topology.len()];
        let (mut next, mut exits, mut stones, mut merged) = (Box::new([0; CAPACITY]), [0; 2], [0; 2], 0);
        for (vertex, block) in blocks.iter().enumerate() {
            members.extend(block.iter().map(|&point| (point, vertex as u8)));
            block.iter().for_each(|&point| vertex_of[usize::from(point)] = Some(vertex));
            merged |= if block.len() > 1 { bit(vertex) } else { 0 };
        }
        for (point, vertex) in members.iter().map(|&(point, vertex)| (point, usize::from(vertex))) {
            if let Some(colour) = board.stone(point) {
                stones[question.side_of(colour) as usize] |= bit(vertex);
            }
            for &neighbour in topology.neighbours(point) {
                match vertex_of[usize::from(neighbour)] {
                    Some(other) => next[vertex] |= bit(other) & !bit(vertex),
                    None => Side::BOTH
                        .into_iter()
                        .filter(|&side| shelters(neighbour, side))
                        .for_each(|side| exits[side as usize] |= bit(vertex)),
                }
            }
        }
        let set = |points: &[Point]| {
            points.iter().filter_map(|&point| vertex_of[usize::from(point)]).fold(0, |set, v| set | bit(v))
        };
        let (target, points) = (set(&question.points), blocks.iter().map(|block| block[0]).collect());
        let extra = set(question.extra_points());
        let all = (0..blocks.len()).fold(0, |set, vertex| set | bit(vertex));
        Self { points, members, next, all, exits, merged, target, extra, aim_points: target | extra, stones }
    }

    pub fn vertex(&self, point: Point) -> Option<usize> {
        self.members.iter().find(|member| member.0 == point).map(|member| member.1.into())
    }

    /// The board's points that make up a set.
    pub fn points_of(&self, set: Set) -> impl Iterator<Item = Point> {
        self.members.iter().filter(move |member| set & bit(member.1.into()) != 0).map(|member| member.0)
    }

    pub fn next(&self, vertex: usize) -> Set {
        self.next[vertex % CAPACITY]
    }

    pub fn exits(&self, side: Side) -> Set {
        self.exits[side as usize]
    }

    pub fn empty(&self, stones: [Set; 2]) -> Set {
        self.all & !(stones[0] | stones[1])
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
    pub fn components(&self, seeds: Set, within: Set) -> impl Iterator<Item = (Set, Set)> {
        let mut left = seeds & within;
        std::iter::from_fn(move || {
            let part = (left != 0).then(|| self.flood(lowest(left), within))?;
            left &= !part.0;
            Some(part)
        })
    }

    /// A play on an empty vertex, whatever the ko rule says. `None` if it is suicide.
    pub fn place(&self, stones: [Set; 2], side: Side, vertex: usize) -> Option<Placed> {
        let (stone, next) = (bit(vertex), self.next(vertex));
        let (own, enemy) = (stones[side as usize] | stone, stones[side.other() as usize]);
        let empty = self.all & !(own | enemy);
        let smothered = |stones: Set, seed: Set, side: Side| {
            let (mut chain, mut fresh) = (seed, seed);
            while fresh != 0 {
                let around = self.around(fresh);
                if around & empty != 0 || fresh & self.exits(side) != 0 {
                    return 0;
                }
                fresh = around & stones & !chain;
                chain |= fresh;
            }
            chain
        };
        let mut captured = 0;
        for neighbour in vertices(next & enemy) {
            if captured & bit(neighbour) == 0 {
                captured |= smothered(enemy, bit(neighbour), side.other());
            }
        }
        if captured == 0 && smothered(own, stone, side) != 0 {
            return None;
        }
        let is_ko =
            captured != 0 && !has_two(captured) && next & !enemy == 0 && stone & self.exits(side) == 0;
        let mut stones = [own; 2];
        stones[side.other() as usize] = enemy & !captured;
        Some(Placed { stones, captured, is_ko })
    }
}
