//! Networks that run on a board's graph, and so play any rules on any board. `kalpa learn` makes them.
//!
//! A [`GraphEncoder`] asks the referee for a position's [`GraphInputs`], and a [`GraphPass`] turns them into
//! [`GraphOutputs`]. Each layer is one product (`matrix`) and a few sums (`messages`), so a network is as symmetric as
//! the board.

mod built_in;
mod file;
mod inputs;
mod matrix;
mod messages;
mod outputs;
mod loss;
mod forward_backward;
#[cfg(test)]
mod tests;
mod weights;
mod adjacency;

use std::fmt;
use std::io::{self, BufRead};
use std::sync::OnceLock;

use super::error::LoadError;
use super::kernels::Backend;
use crate::go::random::Random;
use crate::go::rules::Rules;
pub use adjacency::Adjacency;
pub use built_in::{built_in, built_in_for, built_in_for_daggers, built_in_reader};
pub(super) use file::MARK;
pub use file::{GraphHeader, RunProgress};
pub use forward_backward::{GraphPass, PreparedWeights};
pub use inputs::{GraphEncoder, GraphInputs, bits};
pub use loss::{LossWeights, Losses, TrainingTarget};
pub use matrix::Matrix;
pub use outputs::{GraphOutputs, seats};
pub use weights::{NetworkSize, Weights};

/// A network plays on boards with up to this many times more or fewer points than one that it has learnt.
const MAX_SIZE_RATIO: f32 = 2.2;

/// Weights, and the rules that they have learnt.
pub struct GraphNetwork {
    pub header: GraphHeader,
    pub weights: Weights,
    pub backend: Backend,
    prepared: OnceLock<PreparedWeights>,
}

impl GraphNetwork {
    pub fn new(header: GraphHeader, weights: Weights, backend: Backend) -> Self {
        Self { header, weights, backend, prepared: OnceLock::new() }
    }

    /// One with random weights, which `reads` fights or else plays games.
    pub fn untrained(size: NetworkSize, reads: bool, seed: u64) -> Result<Self, LoadError> {
        let header = GraphHeader { size, rules: Vec::new(), reads, games: 0, samples: 0, run: None };
        Ok(Self::new(header, Weights::random(size, &mut Random::new(seed)), Backend::from_environment()?))
    }

    pub fn read(mut reader: impl BufRead) -> Result<Self, LoadError> {
        let (backend, header) = (Backend::from_environment()?, file::read_header(&mut reader)?);
        let weights = file::read_weights(reader, header.size)?;
        Ok(Self::new(header, weights, backend))
    }

    /// The content of its file.
    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        file::write(&self.header, &self.weights)
    }

    pub fn prepared(&self) -> &PreparedWeights {
        self.prepared.get_or_init(|| PreparedWeights::new(&self.weights, self.backend))
    }

    pub fn name(&self) -> String {
        format!("kalpa-graph-b{}c{}", self.header.size.blocks, self.header.size.channels)
    }
}

impl GraphHeader {
    /// Whether the network has learnt much the same game, on much the same board.
    pub fn suits(&self, rules: &Rules) -> bool {
        let is_near = |learnt: &Rules| {
            (1.0 / MAX_SIZE_RATIO..=MAX_SIZE_RATIO)
                .contains(&(learnt.board.points() as f32 / rules.board.points() as f32))
        };
        self.rules.iter().any(|learnt| learnt.is_like(rules) && is_near(learnt))
    }
}

impl fmt::Display for GraphNetwork {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} ({} weights) on {}", self.name(), self.weights.values().count(), self.backend)
    }
}
