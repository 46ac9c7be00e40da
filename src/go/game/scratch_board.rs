//! A scratch copy of the stones, on which any capture rule can be tried without touching the board.

use smallvec::{SmallVec, smallvec};

use super::{Illegal, State};
use crate::go::board::{Cell, Points};
use crate::go::rules::{Capture, Colour, Rules, Traits};
use crate::go::topology::{Point, Topology};

/// Stones that have just run out of liberties.
#[derive(Default)]
pub(super) struct LostStones {
    pub theirs: Points,
    pub mine: Points,
}

#[derive(Clone)]
pub(super) struct ScratchBoard<'a> {
    topology: &'a Topology,
    rules: &'a Rules,
    traits: &'a Traits,
    pub cells: SmallVec<[Cell; 512]>,
}

impl<'a> ScratchBoard<'a> {
    pub fn new(State { board, rules, traits, .. }: &'a State) -> Self {
        Self { topology: board.topology(), rules, traits, cells: SmallVec::from_slice(board.cells()) }
    }

    pub fn cell(&self, point: Point) -> Cell {
        self.cells[usize::from(point)]
    }

    pub fn set(&mut self, points: &[Point], stone: Option<Colour>) {
        points.iter().for_each(|&point| self.cells[usize::from(point)] = stone.into());
    }

    /// The stones of those chains at `starts` that cannot stay on the board.
    pub fn captured(&self, starts: impl Iterator<Item = Point>) -> Points {
        let needed = self.traits.least_liberties;
        // Which walk reached each stone. A walk stops at enough liberties, so meeting another means safety.
        let mut walks: SmallVec<[u8; 512]> = smallvec![0; self.cells.len()];
        let mut lost = Points::new();
        for (walk, start) in (1..).zip(starts) {
            if walks[usize::from(start)] != 0 {
                continue;
            }
            let first = lost.len();
            lost.push(start);
            walks[usize::from(start)] = walk;
            let (mut done, mut liberty, mut safe) = (first, None, false);
            while !safe && done < lost.len() {
                for &near in self.topology.neighbours(lost[done]) {
                    if self.cell(near) == Cell::EMPTY {
                        safe |= needed == 1 || *liberty.get_or_insert(near) != near;
                    } else if self.cell(near) == self.cell(start) {
                        match std::mem::replace(&mut walks[usize::from(near)], walk) {
                            0 => lost.push(near),
                            other => safe |= other != walk,
                        }
                    }
                }
                done += 1;
            }
            let in_ring =
                |&stone: &Point| self.topology.is_in_ring(stone, |at| self.cell(at) == self.cell(start));
            if safe || (self.rules.rosettes && lost[first..].iter().any(in_ring)) {
                lost.truncate(first);
            }
        }
        lost
    }

    pub fn captured_enemies(&self, points: &[Point], mover: Colour) -> Points {
        let near = points.iter().flat_map(|&point| self.topology.neighbours(point)).copied();
        self.captured(near.filter(|&near| self.cell(near).is_enemy_of(mover)))
    }

    /// Places stones and removes what the capture rule says.
    pub fn resolve(
        &mut self,
        points: &[Point],
        mover: Colour,
        allow_suicide: bool,
    ) -> Result<LostStones, Illegal> {
        self.set(points, Some(mover));
        let theirs = self.captured_enemies(points, mover);
        let own_losses = |scratch: &Self| scratch.captured(points.iter().copied());
        let (mine, is_exchange) = match self.rules.capture {
            Capture::None => return Ok(LostStones::default()),
            Capture::Forbidden if !theirs.is_empty() => return Err(Illegal::CaptureForbidden),
            Capture::Normal | Capture::Atari | Capture::Forbidden => {
                self.set(&theirs, None);
                (own_losses(self), false)
            }
            Capture::Simultaneous => (own_losses(self), !theirs.is_empty()),
            Capture::Alak => (Points::new(), false),
            Capture::OneEyed if own_losses(self).is_empty() => (Points::new(), false),
            Capture::OneEyed if theirs.is_empty() => return Err(Illegal::Suicide),
            Capture::OneEyed => return Err(Illegal::NoLibertyBeforeCapture),
        };
        let may_lose_own = allow_suicide || self.rules.suicide || is_exchange || self.traits.marks_stones;
        if !mine.is_empty() && !may_lose_own {
            return Err(Illegal::Suicide);
        }
        self.set(&theirs, None);
        self.set(&mine, None);
        Ok(LostStones { theirs, mine })
    }
}
