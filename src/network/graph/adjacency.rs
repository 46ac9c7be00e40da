//! What a graph network knows of a board: which points exchange messages, and what never changes about each.

use std::hash::BuildHasher;
use std::sync::Arc;

use crate::go::topology::{Point, PointLists, Topology};

/// The most diagonals that a point may have on average. A denser graph goes without.
const MAX_DIAGONALS: usize = 32;

/// A symmetric relation between points, so that it also carries gradients back.
#[derive(Debug)]
pub(super) struct Relation {
    pub lists: PointLists,
    /// What a sum over a list is multiplied by. It is the same on all the usual boards, so that a count of
    /// liberties means the same on each.
    pub scale: f32,
}

impl Relation {
    fn new(lists: &[Vec<Point>]) -> Self {
        let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
        Self { lists: PointLists::new(lists), scale: 3.0 / longest.max(6) as f32 }
    }
}

#[derive(Debug)]
pub struct Adjacency {
    pub(super) topology: Arc<Topology>,
    pub(super) neighbours: Relation,
    /// Points that are not neighbours but share two: a grid's diagonals and a hex board's bridges. On a board that has
    /// none, sharing one will do.
    pub(super) diagonals: Relation,
    /// Each point's steps from the nearest side, or else from a point with fewer neighbours than others, up to 255.
    pub(super) lines: Vec<u8>,
    pub(super) mean_degree: f32,
    /// A hash of the whole board's neighbours.
    pub(super) hash: u64,
}

impl Adjacency {
    pub(super) fn new(topology: &Arc<Topology>) -> Self {
        let neighbours: Vec<Vec<Point>> =
            topology.points().map(|at| topology.neighbours(at).to_vec()).collect();
        let total = |lists: &[Vec<Point>]| lists.iter().map(Vec::len).sum::<usize>();
        let diagonals =
            [2, 1].into_iter().map(|shared| two_steps_away(topology, shared)).find(|lists| total(lists) > 0);
        let diagonals = diagonals.filter(|lists| total(lists) <= MAX_DIAGONALS * topology.len());
        Self {
            topology: topology.clone(),
            mean_degree: total(&neighbours) as f32 / topology.len() as f32,
            neighbours: Relation::new(&neighbours),
            diagonals: Relation::new(&diagonals.unwrap_or_else(|| vec![Vec::new(); topology.len()])),
            lines: lines(topology),
            hash: rustc_hash::FxBuildHasher.hash_one(&neighbours),
        }
    }

    /// The adjacency among some of a board's points, which are numbered in the order given.
    pub fn among(topology: &Arc<Topology>, points: &[Point]) -> Self {
        let (whole, mut numbers) = (Self::new(topology), vec![None; topology.len()]);
        points.iter().zip(0..).for_each(|(&point, number)| numbers[usize::from(point)] = Some(number));
        let part = |relation: &Relation| {
            let list = |&point: &Point| {
                relation.lists.of(point).iter().filter_map(|&near| numbers[usize::from(near)]).collect()
            };
            let lists = PointLists::new(&points.iter().map(list).collect::<Vec<_>>());
            Relation { lists, scale: relation.scale }
        };
        Self {
            neighbours: part(&whole.neighbours),
            diagonals: part(&whole.diagonals),
            lines: points.iter().map(|&point| whole.lines[usize::from(point)]).collect(),
            ..whole
        }
    }

    pub fn line(&self, point: usize) -> u8 {
        self.lines[point]
    }
}

/// For each point, those that are not its neighbours but have so many `shared` with it.
fn two_steps_away(topology: &Topology, shared: usize) -> Vec<Vec<Point>> {
    let list = |point: Point| {
        let near = topology.neighbours(point);
        let mut reached: Vec<Point> =
            near.iter().flat_map(|&near| topology.neighbours(near)).copied().collect();
        reached.sort_unstable();
        let runs = reached.chunk_by(|a, b| a == b).filter(|run| run.len() >= shared);
        runs.map(|run| run[0]).filter(|far| *far != point && !near.contains(far)).collect()
    };
    topology.points().map(list).collect()
}

fn lines(topology: &Topology) -> Vec<u8> {
    let mut lines = vec![u8::MAX; topology.len()];
    let (degree, has_sides) =
        (|point| topology.neighbours(point).len(), topology.points().any(|at| topology.sides(at) != 0));
    let most = topology.points().map(degree).max();
    let is_outer =
        |&point: &Point| if has_sides { topology.sides(point) != 0 } else { Some(degree(point)) < most };
    let mut front: Vec<Point> = topology.points().filter(is_outer).collect();
    for line in 0..u8::MAX {
        front.retain(|&point| {
            let known = &mut lines[usize::from(point)];
            std::mem::replace(known, line.min(*known)) == u8::MAX
        });
        front = front.iter().flat_map(|&point| topology.neighbours(point)).copied().collect();
    }
    lines
}
