//! Evaluation by a graph network, which serves every game that it has learnt.
//!
//! Its weights stay in the processor's cache, so it has no use for batches.

use std::sync::Arc;
use std::time::Duration;

use super::evaluator::{self, Evaluator};
use super::priors;
use super::puct::{Detail, Prior, Puct};
use super::selection::Value;
use super::tree::Expectation;
use crate::game::{Payoff, State, Step};
use crate::network::graph::{Encoder, GraphNetwork, Pass};
use crate::playout::Random;
use crate::rules::Colour;

type Leaf = evaluator::Leaf<Puct>;

/// The least prior of a swap, beside 1 for all else. It is one step among many, and may never have been learnt.
const LEAST_SWAP_PRIOR: f32 = 0.25;

pub struct GraphEvaluator {
    pub network: Arc<GraphNetwork>,
    encoder: Encoder,
    pass: Pass,
    random: Random,
    policy: Vec<f32>,
    steps: Vec<(Step, Prior)>,
}

impl GraphEvaluator {
    pub fn new(network: &Arc<GraphNetwork>) -> Self {
        let (encoder, pass, policy, steps) = Default::default();
        Self { network: network.clone(), encoder, pass, random: Random::new(0), policy, steps }
    }

    fn fill(&mut self, leaf: &mut Leaf) {
        if leaf.state.has_passed_out() {
            leaf.state.hand_turn_to(leaf.state.to_move());
        }
        let (inputs, legal) = self.encoder.encode(&leaf.state, leaf.pending);
        let outputs = self.pass.forward(self.network.prepared(), inputs);
        let (payoff, variance) = outputs.payoff(&leaf.state, inputs);
        leaf.value = Value {
            payoff,
            variance,
            detail: Detail { score: payoff.lead, weight: 1.0, ..Detail::default() },
        };
        leaf.ownership.evaluations += 1.0;
        for (sums, shares) in leaf.ownership.sums.iter_mut().zip(outputs.owners(&leaf.state)) {
            Colour::ALL.into_iter().for_each(|colour| sums[colour as usize] += shares[colour]);
        }
        if leaf.expand {
            outputs.policy(legal, &mut self.policy);
            let steps = &mut self.steps;
            steps.clear();
            steps.extend(legal.iter().zip(&self.policy).map(|(&step, &share)| (step, Prior::new(share))));
            let swap = steps.pop_if(|(step, _)| *step == Step::Swap);
            leaf.is_complete = priors::shortlist(leaf, steps, &mut self.random);
            leaf.steps
                .extend(swap.map(|(step, prior)| (step, Prior::new(prior.share.max(LEAST_SWAP_PRIOR)))));
            leaf.steps.append(steps);
            priors::normalise(&mut leaf.steps);
        }
    }
}

impl Evaluator for GraphEvaluator {
    type Selection = Puct;

    /// The first evaluation also arranges the weights.
    const GRACE: Duration = Duration::from_secs(1);

    fn prepare(&mut self, _: &State, _: Option<Expectation>, seed: u64, worker: u64) {
        self.random = Random::new(seed.wrapping_add(worker + 1));
    }

    fn evaluate<'a>(&mut self, leaves: impl Iterator<Item = &'a mut Leaf>) {
        leaves.for_each(|leaf| self.fill(leaf));
    }

    fn settle(&self, payoff: Payoff, leaf: &mut Leaf) {
        leaf.value = Value {
            payoff,
            variance: 0.0,
            detail: Detail { score: payoff.lead, weight: 1.0, ..Detail::default() },
        };
    }
}
