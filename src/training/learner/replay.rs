//! The replay buffer: the recent positions from which batches are drawn.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::go::random::Random;
use crate::network::graph::{GraphInputs, TrainingTarget};

/// How often a position is trained on, on average. More teaches next to nothing, and learns its game by heart.
const REUSE: f64 = 2.0;
/// The buffer keeps this many points, plus a share of all that have been added. Early play is soon out of date.
const MIN_KEPT: f64 = 600_000.0;
const SHARE_KEPT: f64 = 0.25;

pub struct Sample {
    pub inputs: GraphInputs,
    pub target: TrainingTarget,
}

impl Sample {
    fn bytes(&self) -> usize {
        let TrainingTarget { policy, owners, coming, .. } = &self.target;
        let target = size_of::<TrainingTarget>()
            + size_of_val(&**policy)
            + size_of_val(&**owners)
            + size_of_val(&**coming);
        self.inputs.bytes() + target + 128
    }
}

/// Sizes are counted in board points and not in positions, since a position's cost grows with its board.
#[derive(Default)]
pub struct ReplayBuffer {
    samples: VecDeque<Arc<Sample>>,
    max_bytes: usize,
    bytes: usize,
    points: usize,
    points_added: f64,
    points_drawn: f64,
}

impl ReplayBuffer {
    pub fn new(max_bytes: usize) -> Self {
        Self { max_bytes, ..Self::default() }
    }

    pub fn add(&mut self, samples: Vec<Sample>) {
        for sample in samples {
            self.bytes += sample.bytes();
            self.points += sample.inputs.points();
            self.points_added += sample.inputs.points() as f64;
            self.samples.push_back(Arc::new(sample));
        }
        let max_points = (MIN_KEPT + SHARE_KEPT * self.points_added) as usize;
        while (self.bytes > self.max_bytes || self.points > max_points) && self.samples.len() > 1 {
            let Some(old) = self.samples.pop_front() else { break };
            self.bytes -= old.bytes();
            self.points -= old.inputs.points();
        }
    }

    /// A batch of about so many `points`, unless the positions have been used enough for now.
    pub fn draw(&mut self, points: usize, random: &mut Random) -> Option<Vec<Arc<Sample>>> {
        // The first positions would otherwise be used far more than their share.
        let allowed = self.points_added * REUSE * (self.points_added / (30.0 * points as f64)).min(1.0);
        (self.points_drawn + points as f64 <= allowed).then(|| {
            let (mut batch, end) = (Vec::new(), self.points_drawn + points as f64);
            while self.points_drawn < end {
                let sample = &self.samples[random.below(self.samples.len())];
                self.points_drawn += sample.inputs.points() as f64;
                batch.push(sample.clone());
            }
            batch
        })
    }
}
