//! Turning gradients into better weights.
//!
//! Threads work out gradients by themselves, from the latest weights that they have seen, and submit them here. So
//! none waits for another, and a gradient may be a step or two out of date.

use std::sync::Arc;

use super::replay::Sample;
use super::soap::Soap;
use crate::network::Backend;
use crate::network::graph::{
    GraphNetwork, GraphOutputs, GraphPass, Losses, NetworkSize, PreparedWeights, Weights,
};

/// The steps over which the rate rises at the start, while the optimiser learns the gradients' scale.
const WARM_UP_STEPS: f32 = 60.0;
/// The last part of a run, over which the rate falls, and the share of it that is left at the end.
const DECAY_SHARE: f32 = 0.5;
const LAST_RATE: f32 = 0.08;
/// Play uses a moving average of the weights, over about this share of the steps so far, up to a maximum.
const AVERAGED_SHARE: f32 = 0.05;
const MAX_AVERAGED: f32 = 200.0;
/// A gradient is clipped to this many times the usual norm.
const CLIP_RATIO: f32 = 3.0;
/// Self-play takes up new weights this often.
const STEPS_PER_REFRESH: u64 = 8;

/// One thread's buffers for backpropagation.
pub struct Backprop {
    pass: GraphPass,
    of_outputs: GraphOutputs,
    pub gradient: Weights,
}

impl Backprop {
    pub fn new(size: NetworkSize) -> Self {
        let gradient = Weights::zeros(size);
        Self { pass: GraphPass::default(), of_outputs: GraphOutputs::default(), gradient }
    }

    /// Adds a batch's gradient to its own.
    pub fn accumulate(&mut self, network: &PreparedWeights, batch: &[Arc<Sample>]) -> Losses {
        let mut losses = Losses::default();
        for sample in batch {
            let outputs = self.pass.forward(network, &sample.inputs);
            outputs.add_loss(&sample.target, &sample.inputs, &mut losses, &mut self.of_outputs);
            self.pass.backward(network, &sample.inputs, &self.of_outputs, &mut self.gradient);
        }
        losses
    }
}

pub struct Optimiser {
    backend: Backend,
    rate: f32,
    weights: Weights,
    pub average: Weights,
    pub prepared: Arc<PreparedWeights>,
    soaps: Vec<Soap>,
    steps: u64,
    /// The gradients submitted since the last step. There are `parts` of them, from so many `samples`.
    sum: Weights,
    batches_per_step: usize,
    parts: usize,
    samples: f32,
    usual_norm: Option<f32>,
}

impl Optimiser {
    pub fn new(weights: &Weights, backend: Backend, rate: f32, threads: usize) -> Self {
        Self {
            backend,
            rate,
            weights: weights.clone(),
            average: weights.clone(),
            prepared: Arc::new(PreparedWeights::for_training(weights, backend)),
            soaps: weights.matrices.iter().map(|matrix| Soap::new(matrix, backend)).collect(),
            steps: 0,
            sum: Weights::zeros(weights.size),
            batches_per_step: threads.div_ceil(4),
            parts: 0,
            samples: 0.0,
            usual_norm: None,
        }
    }

    /// Takes a batch's `gradient`, and leaves it zero. `progress` runs from 0 to 1. Says whether the weights changed.
    pub fn submit(&mut self, gradient: &mut Weights, losses: &Losses, progress: f32) -> bool {
        self.sum.combine(gradient, |sum, part| sum + part);
        gradient.scale(0.0);
        (self.parts, self.samples) = (self.parts + 1, self.samples + losses.samples);
        if self.parts < self.batches_per_step {
            return false;
        }
        let norm = self.sum.norm() / self.samples;
        if norm.is_finite() {
            let usual = self.usual_norm.get_or_insert(norm);
            let allowed = norm.min(CLIP_RATIO * *usual);
            *usual += 0.02 * (allowed - *usual);
            self.sum.scale(allowed / norm.max(1e-20) / self.samples);
            self.step(progress);
        }
        self.sum.scale(0.0);
        (self.parts, self.samples) = (0, 0.0);
        true
    }

    /// After a step, gives the `student` the average weights if they are due.
    pub fn refresh(&self, student: &mut Arc<GraphNetwork>) {
        if self.steps.is_multiple_of(STEPS_PER_REFRESH) {
            *student =
                Arc::new(GraphNetwork::new(student.header.clone(), self.average.clone(), student.backend));
        }
    }

    fn step(&mut self, progress: f32) {
        self.steps += 1;
        let (steps, decay) = (self.steps as f32, ((1.0 - progress) / DECAY_SHARE).clamp(LAST_RATE, 1.0));
        let rate = self.rate * decay * (steps / WARM_UP_STEPS).min(1.0);
        let matrices = self.weights.matrices.iter_mut().zip(&self.sum.matrices);
        for (soap, (weights, gradient)) in self.soaps.iter_mut().zip(matrices) {
            soap.step(weights, gradient, rate);
        }
        let share = (AVERAGED_SHARE * steps).clamp(1.0, MAX_AVERAGED).recip();
        self.average.combine(&self.weights, |average, weight| average + share * (weight - average));
        self.prepared = Arc::new(PreparedWeights::for_training(&self.weights, self.backend));
    }
}
