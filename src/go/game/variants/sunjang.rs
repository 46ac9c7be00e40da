//! Sunjang Baduk's count: each player lifts the stones that are not needed as walls, and scores the points inside.

use crate::go::game::State;
use crate::go::game::territory::{DameRule, PointStatus, TerritoryMap};
use crate::go::rules::Colour;
use crate::go::topology::{Point, Topology};

/// What is left of each player's area without its walls. A wall is every point that borders on something else, and
/// whatever more it takes for no chain of the wall to be in atari. A neutral point is no liberty, since it could be filled.
///
/// A chain with one liberty can grow only there, so there is just one smallest wall.
pub(in crate::go::game) fn inside_walls(
    topology: &Topology,
    owners: &[Option<Colour>],
) -> Vec<Option<Colour>> {
    let owner = |point: Point| owners[usize::from(point)];
    let is_inner = |point: Point| topology.neighbours(point).iter().all(|&near| owner(near) == owner(point));
    let mut inside: Vec<_> =
        topology.points().map(|point| owner(point).filter(|_| is_inner(point))).collect();
    loop {
        let (mut seen, mut has_grown) = (vec![false; owners.len()], false);
        for start in topology.points() {
            let is_wall = |point: Point| owner(point) == owner(start) && inside[usize::from(point)].is_none();
            if owner(start).is_none() || seen[usize::from(start)] || !is_wall(start) {
                continue;
            }
            let chain = topology.flood(start, &mut seen, is_wall);
            let near = chain.iter().flat_map(|&stone| topology.neighbours(stone));
            let mut liberties = near.filter(|&&point| inside[usize::from(point)].is_some());
            if let Some(&only) = liberties.next().filter(|&first| liberties.all(|other| other == first)) {
                // Chains that this one has joined must be looked at whole, so the sweep starts again.
                (inside[usize::from(only)], has_grown) = (None, true);
                break;
            }
        }
        if !has_grown {
            return inside;
        }
    }
}

impl State {
    /// Who scores each point with `dead` lifted.
    pub(in crate::go::game) fn walled_in(&self, dead: &[Point]) -> Vec<Option<Colour>> {
        let mut owners = self.area(dead);
        if self.rules.tax.on_seki() {
            let statuses = TerritoryMap::new(&self.board, dead, DameRule::Filled).points;
            for (owner, status) in owners.iter_mut().zip(statuses) {
                owner.take_if(|_| matches!(status, PointStatus::SekiStone(_) | PointStatus::SekiEye(_)));
            }
        }
        inside_walls(self.topology(), &owners)
    }
}
