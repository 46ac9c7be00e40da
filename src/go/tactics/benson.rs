//! Benson's unconditional life, on any board.
//!
//! A chain is *pass-alive* if no run of opposing plays can capture it while its owner passes. A
//! *region* is a largest connected set of points that hold no stone of that owner.

use std::ops::Range;

use crate::go::board::{Board, Cell};
use crate::go::rules::Colour;
use crate::go::topology::Point;

/// A region that is vital to some chain, or small enough to be territory.
struct BensonRegion {
    points: Range<usize>,
    /// The chains that have every empty point of the region as a liberty.
    vital_to: Range<usize>,
    borders: Range<usize>,
    is_territory: bool,
}

/// Working space that makes repeated calls free of allocation.
#[derive(Default)]
pub struct Benson {
    owners: Vec<Option<Colour>>,
    seen: Vec<bool>,
    /// At each chain's head, the number of regions still vital to it.
    eyes: Vec<u16>,
    regions: Vec<BensonRegion>,
    points: Vec<Point>,
    vital_to: Vec<Point>,
    borders: Vec<Point>,
}

/// [`Benson::owners`], for a single call.
pub fn pass_alive(board: &Board, suicide: bool) -> Vec<Option<Colour>> {
    let mut benson = Benson::default();
    benson.owners(board, suicide);
    benson.owners
}

impl Benson {
    /// For each point, the colour whose pass-alive stone or pass-alive territory it is. A stone on
    /// another colour's point is dead.
    ///
    /// `suicide` says that enemy stones may leave the board without the owner's help, as they also
    /// can when there are three players.
    pub fn owners(&mut self, board: &Board, suicide: bool) -> &[Option<Colour>] {
        self.owners.clear();
        self.owners.resize(board.topology().len(), None);
        for colour in Colour::ALL {
            if board.cells().contains(&Cell::of(colour)) {
                self.list_regions(board, colour, suicide);
                self.mark_survivors(board, colour);
            }
        }
        &self.owners
    }

    fn list_regions(&mut self, board: &Board, colour: Colour, suicide: bool) {
        let (topology, own) = (board.topology(), Cell::of(colour));
        let Self { seen, regions, points, vital_to, borders, .. } = self;
        seen.clear();
        seen.extend(board.cells().iter().map(|&cell| cell == own));
        regions.clear();
        [&mut *points, vital_to, borders].into_iter().for_each(Vec::clear);
        for &start in board.empties() {
            if std::mem::replace(&mut seen[usize::from(start)], true) {
                continue;
            }
            let (first_point, first_vital, first_border) = (points.len(), vital_to.len(), borders.len());
            let heads = |point| {
                let stones = topology.neighbours(point).iter().filter(|&&near| board.cell(near) == own);
                stones.map(|&stone| board.chain(stone))
            };
            for head in heads(start) {
                if !vital_to[first_vital..].contains(&head) {
                    vital_to.push(head);
                }
            }
            points.push(start);
            let (mut visited, mut inner) = (first_point, 0);
            while let Some(&point) = points.get(visited) {
                visited += 1;
                let mut touches = false;
                for &near in topology.neighbours(point) {
                    touches |= board.cell(near) == own;
                    if !std::mem::replace(&mut seen[usize::from(near)], true) {
                        points.push(near);
                    }
                }
                inner += usize::from(!touches);
                if vital_to.len() > first_vital && (suicide || board.is_empty(point)) {
                    for index in (first_vital..vital_to.len()).rev() {
                        if heads(point).all(|head| head != vital_to[index]) {
                            vital_to.swap_remove(index);
                        }
                    }
                }
            }
            if inner > 1 && vital_to.len() == first_vital {
                points.truncate(first_point);
                continue;
            }
            borders.extend(points[first_point..].iter().flat_map(|&point| heads(point)));
            regions.push(BensonRegion {
                points: first_point..points.len(),
                vital_to: first_vital..vital_to.len(),
                borders: first_border..borders.len(),
                is_territory: inner <= 1 && borders.len() > first_border,
            });
        }
    }

    fn mark_survivors(&mut self, board: &Board, colour: Colour) {
        let Self { owners, eyes, regions, points, vital_to, borders, .. } = self;
        if regions.len() < 2 {
            return;
        }
        eyes.clear();
        eyes.resize(owners.len(), 0);
        vital_to.iter().for_each(|&head| eyes[usize::from(head)] += 1);
        let mut count = usize::MAX;
        while regions.len() < count {
            count = regions.len();
            regions.retain(|region| {
                let stands = borders[region.borders.clone()].iter().all(|&head| eyes[usize::from(head)] >= 2);
                if !stands {
                    vital_to[region.vital_to.clone()].iter().for_each(|&head| eyes[usize::from(head)] -= 1);
                }
                stands
            });
        }
        for region in regions.iter() {
            for &head in &vital_to[region.vital_to.clone()] {
                if owners[usize::from(head)] != Some(colour) {
                    board.stones(head).for_each(|stone| owners[usize::from(stone)] = Some(colour));
                }
            }
            if region.is_territory {
                points[region.points.clone()]
                    .iter()
                    .for_each(|&point| owners[usize::from(point)] = Some(colour));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Arc;

    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::go::topology::{Shape, Topology};

    /// The black stones that no run of white plays captures, by trying every run.
    fn survivors(board: &Board, suicide: bool) -> Vec<Point> {
        let mut left: Vec<Point> = board.stones_of(Colour::Black).collect();
        let (mut seen, mut todo) = (HashSet::new(), vec![board.clone()]);
        while let Some(board) = todo.pop() {
            left.retain(|&stone| board.stone(stone) == Some(Colour::Black));
            for &point in
                board.empties().iter().filter(|&&at| suicide || !board.is_suicide(at, Colour::White))
            {
                let mut next = board.clone();
                next.play(point, Colour::White);
                if !left.is_empty() && seen.insert(next.hash()) {
                    todo.push(next);
                }
            }
        }
        left
    }

    #[test]
    fn pass_alive_stones_are_exactly_those_that_survive_every_attack() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
        let (mut benson, mut alive) = (Benson::default(), 0);
        for shape in ["square:4x3", "torus:3", "hex:2", "line:9"] {
            let topology = Arc::new(Topology::new(&Shape::parse(shape, false).unwrap()));
            for round in 0..60 {
                let mut board = Board::new(topology.clone());
                for _ in 0..topology.len() * 3 / 2 {
                    let point = random.random_range(topology.points());
                    let colour = if random.random_ratio(4, 5) { Colour::Black } else { Colour::White };
                    if board.is_empty(point) {
                        board.play(point, colour);
                    }
                }
                let suicide = round % 2 == 0;
                let owners = benson.owners(&board, suicide);
                let black = board.stones_of(Colour::Black);
                let found: Vec<Point> =
                    black.filter(|&at| owners[usize::from(at)] == Some(Colour::Black)).collect();
                assert_eq!(found, survivors(&board, suicide), "{shape}, suicide {suicide}: {board:?}");
                alive += usize::from(!found.is_empty());
            }
        }
        assert!(alive > 30, "only {alive} positions had pass-alive stones");
    }
}
