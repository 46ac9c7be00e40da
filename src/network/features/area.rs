//! Who would own each point if the game were counted now, as KataGo's networks were trained to see it.
//!
//! Stones count for their colour, and empty regions for the one colour that they touch. Small regions inside
//! pass-alive chains count for those chains, whatever stands in them.

use std::ops::Range;

use smallvec::SmallVec;

use crate::board::{Board, Cell, Colour};
use crate::topology::Point;

/// A connected set of points without a stone of the colour in question.
struct Region {
    members: Range<usize>,
    /// The chains around it.
    border: Range<usize>,
    /// The chains for which it is an eye.
    vital_to: SmallVec<[Point; 4]>,
    /// Points that touch none of its border.
    inner_points: usize,
    has_enemy: bool,
    /// Whether all of its border may still be pass-alive.
    sound: bool,
}

/// Keeps its buffers, so that finding areas allocates nothing.
#[derive(Default)]
pub struct Areas {
    pub owners: Vec<Option<Colour>>,
    regions: Vec<Region>,
    members: Vec<Point>,
    borders: Vec<Point>,
    seen: Vec<bool>,
    /// For each chain's head, the sound regions that are vital to it.
    eyes: Vec<u16>,
}

impl Areas {
    /// Fills `owners`. Where `suicide` is legal, enemy stones in an eye must touch the chain too.
    pub fn find(&mut self, board: &Board, suicide: bool) {
        self.owners.clear();
        self.owners.resize(board.topology().len(), None);
        for colour in [Colour::Black, Colour::White] {
            self.find_regions(board, colour, suicide);
            self.drop_unsound_regions();
            for region in self.regions.iter().filter(|region| !region.border.is_empty()) {
                let safe = region.sound && (region.inner_points <= 1 || !region.has_enemy);
                if safe || !region.has_enemy {
                    for &point in &self.members[region.members.clone()] {
                        let owner = &mut self.owners[usize::from(point)];
                        *owner = if safe { Some(colour) } else { owner.or(Some(colour)) };
                    }
                }
            }
        }
        for (owner, cell) in self.owners.iter_mut().zip(board.cells()) {
            *owner = owner.or(cell.stone());
        }
    }

    fn find_regions(&mut self, board: &Board, colour: Colour, suicide: bool) {
        let (quads, own) = (board.topology().quads(), Cell::of(colour));
        self.regions.clear();
        self.members.clear();
        self.borders.clear();
        self.seen.clear();
        self.seen.extend(board.cells().iter().map(|&cell| cell == own).chain([true]));
        for start in board.topology().points() {
            if !board.is_empty(start) || std::mem::replace(&mut self.seen[usize::from(start)], true) {
                continue;
            }
            let (first_member, first_border) = (self.members.len(), self.borders.len());
            let (mut vital_to, mut inner_points, mut has_enemy) = (SmallVec::<[Point; 4]>::new(), 0, false);
            let mut done = first_member;
            self.members.push(start);
            while let Some(&point) = self.members.get(done) {
                done += 1;
                let before = self.borders.len();
                for near in quads[usize::from(point)] {
                    if !std::mem::replace(&mut self.seen[usize::from(near)], true) {
                        self.members.push(near);
                    } else if board.cell(near) == own && !self.borders[before..].contains(&board.chain(near))
                    {
                        self.borders.push(board.chain(near));
                    }
                }
                let touched = &self.borders[before..];
                if point == start {
                    vital_to.extend_from_slice(touched);
                } else if !vital_to.is_empty() && (suicide || board.is_empty(point)) {
                    vital_to.retain(|chain| touched.contains(chain));
                }
                inner_points += usize::from(touched.is_empty());
                has_enemy |= !board.is_empty(point);
            }
            let (members, border) = (first_member..done, first_border..self.borders.len());
            self.regions.push(Region { members, border, vital_to, inner_points, has_enemy, sound: true });
        }
    }

    /// Benson's iteration: a chain needs two sound eyes, and a region is sound while all its chains have them.
    fn drop_unsound_regions(&mut self) {
        self.eyes.clear();
        self.eyes.resize(self.owners.len(), 0);
        for &chain in self.regions.iter().flat_map(|region| &region.vital_to) {
            self.eyes[usize::from(chain)] += 1;
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for region in self.regions.iter_mut().filter(|region| region.sound) {
                if self.borders[region.border.clone()].iter().any(|&chain| self.eyes[usize::from(chain)] < 2)
                {
                    region.vital_to.iter().for_each(|&chain| self.eyes[usize::from(chain)] -= 1);
                    (region.sound, changed) = (false, true);
                }
            }
        }
    }

    /// For rules that tax seki: an area that touches a neutral point or holds an atari keeps only its stones.
    pub fn disown_seki(&mut self, board: &Board) {
        let topology = board.topology();
        let owners = &self.owners;
        self.seen.clear();
        self.seen.resize(topology.len(), false);
        self.members.clear();
        self.members.extend(topology.points().filter(|&point| {
            let owner = owners[usize::from(point)];
            let in_atari = board.stone(point) == owner && board.in_atari(point);
            let mut near = topology.neighbours(point).iter();
            owner.is_some() && (in_atari || near.any(|&near| owners[usize::from(near)].is_none()))
        }));
        while let Some(point) = self.members.pop() {
            if !std::mem::replace(&mut self.seen[usize::from(point)], true) {
                let same = |&&near: &&Point| owners[usize::from(near)] == owners[usize::from(point)];
                self.members.extend(topology.neighbours(point).iter().filter(same));
            }
        }
        for ((owner, cell), &seki) in self.owners.iter_mut().zip(board.cells()).zip(&self.seen) {
            *owner = owner.filter(|&owner| !seki || cell.stone() == Some(owner));
        }
    }
}
