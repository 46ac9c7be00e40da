//! Who would own each point if the game were counted now, as KataGo's networks were trained to see it.
//!
//! Stones count for their colour, and empty regions for the one colour that they touch. Small regions inside
//! pass-alive chains count for those chains, whatever stands in them.

use crate::go::board::Board;
use crate::go::rules::Colour;
use crate::go::tactics::benson::Benson;
use crate::go::topology::Point;

/// Keeps its buffers, so that finding areas allocates nothing.
#[derive(Default)]
pub struct AreaFeatures {
    pub owners: Vec<Option<Colour>>,
    benson: Benson,
    members: Vec<Point>,
    seen: Vec<bool>,
}

impl AreaFeatures {
    /// Fills `owners`. Where `suicide` is legal, fewer chains are pass-alive.
    pub fn find(&mut self, board: &Board, suicide: bool) {
        let certain = self.benson.owners(board, suicide).iter().zip(board.cells());
        self.owners.clear();
        self.owners.extend(certain.map(|(owner, cell)| owner.or(cell.stone())));
        self.seen.clear();
        self.seen.extend(self.owners.iter().map(Option::is_some));
        for &start in board.empties() {
            if std::mem::replace(&mut self.seen[usize::from(start)], true) {
                continue;
            }
            self.members.clear();
            self.members.push(start);
            let (mut done, mut border) = (0, 0);
            while let Some(&point) = self.members.get(done) {
                done += 1;
                for &near in board.topology().neighbours(point) {
                    border |= board.cell(near).two_bits();
                    if !std::mem::replace(&mut self.seen[usize::from(near)], true) {
                        self.members.push(near);
                    }
                }
            }
            let owner = [None, Some(Colour::Black), Some(Colour::White), None][border];
            self.members.iter().for_each(|&point| self.owners[usize::from(point)] = owner);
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
