//! A position as a graph network sees it, from the mover's side.
//!
//! All of it is asked of the referee, so a new rule needs no code here. The order of the inputs is part of the file
//! format, and a test pins it.

mod globals;
mod planes;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHasher;

use super::adjacency::Adjacency;
use crate::go::game::{State, Step};
use crate::go::rules::Colour;
use crate::go::tactics::connection::ConnectionDistances;
use crate::go::tactics::ladder::LadderReader;
use crate::go::topology::Point;
pub use planes::bits;

/// Bits for each point, and numbers for the whole board.
pub const PLANES: usize = 64;
pub const GLOBALS: usize = 64;
/// For how many boards an encoder keeps the adjacency.
const MAX_BOARDS: usize = 64;

#[derive(Clone, Debug)]
pub struct GraphInputs {
    pub adjacency: Arc<Adjacency>,
    pub planes: Vec<u64>,
    /// Each point's *group*: its chain, or its region if it has no stone.
    pub groups: Vec<u16>,
    /// What the sum over each group is multiplied by.
    pub group_scales: Vec<f32>,
    pub globals: [f32; GLOBALS],
}

impl GraphInputs {
    pub fn new(adjacency: Arc<Adjacency>) -> Self {
        Self {
            adjacency,
            planes: Vec::new(),
            groups: Vec::new(),
            group_scales: Vec::new(),
            globals: [0.0; GLOBALS],
        }
    }

    /// Adds a group. A region's messages are averaged. A chain's are scaled above their mean, or one eye would be lost
    /// among many stones.
    pub fn add_group(&mut self, size: usize, is_chain: bool) {
        let boost = if is_chain && size > 1 { 1.0 + libm::logf(size as f32) } else { 1.0 };
        self.group_scales.push(boost / size as f32);
    }

    pub fn points(&self) -> usize {
        self.planes.len()
    }

    /// The unit, in points, in which a network measures a lead. A lead's uncertainty grows with the board's side.
    pub(super) fn unit_of_lead(&self) -> f32 {
        (self.points() as f32).sqrt()
    }

    /// The same for two positions of one `mover` that differ only in the order of the latest moves.
    pub fn hash_without_history(&self, mover: Colour) -> u64 {
        let mut hasher = FxHasher::default();
        (mover, self.adjacency.hash, self.globals.map(f32::to_bits)).hash(&mut hasher);
        // The hasher carries bits only upwards, so each word is folded first.
        for planes in self.planes.iter().map(|planes| planes & !planes::HISTORY) {
            hasher.write_u64(planes ^ planes >> 32);
        }
        hasher.finish()
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + 10 * self.points() + 4 * self.group_scales.len()
    }
}

/// What is known of one group while a position is encoded.
#[derive(Clone, Copy, Default)]
struct GroupInfo {
    size: u16,
    sides: u8,
    liberty_count: u16,
    /// The first few.
    liberties: [Point; 4],
    /// Planes for all its points.
    bits: u64,
}

/// Describes positions under any rules.
#[derive(Default)]
pub struct GraphEncoder {
    adjacencies: Vec<Arc<Adjacency>>,
    inputs: Option<GraphInputs>,
    steps: Vec<Step>,
    groups: Vec<GroupInfo>,
    todo: Vec<Point>,
    ladders: Option<LadderReader>,
    needs: ConnectionDistances,
}

impl GraphEncoder {
    /// The inputs for the side to move, and its legal steps.
    pub fn encode(&mut self, state: &State, pending: Option<Step>) -> (&GraphInputs, &[Step]) {
        let adjacency = self.adjacency(state);
        let (planes, groups, group_scales) =
            self.inputs.take().map(|old| (old.planes, old.groups, old.group_scales)).unwrap_or_default();
        let mut inputs = GraphInputs { adjacency, planes, groups, group_scales, globals: [0.0; GLOBALS] };
        self.steps.clear();
        self.steps.extend(state.steps(pending));
        let totals = self.fill_planes(state, pending, &mut inputs);
        inputs.globals = globals::describe(state, pending, &self.steps, &inputs, &totals);
        (self.inputs.insert(inputs), &self.steps)
    }

    fn adjacency(&mut self, state: &State) -> Arc<Adjacency> {
        let topology = state.topology();
        let is_same = |adjacency: &&Arc<Adjacency>| {
            Arc::ptr_eq(&adjacency.topology, topology) || adjacency.topology.shape() == topology.shape()
        };
        self.adjacencies.iter().find(is_same).cloned().unwrap_or_else(|| {
            self.adjacencies.truncate(MAX_BOARDS - 1);
            self.adjacencies.insert(0, Arc::new(Adjacency::new(topology)));
            self.adjacencies[0].clone()
        })
    }
}
