//! Evaluation by a graph network, which serves every game that it has learnt.
//!
//! Its weights stay in the processor's cache, so it has no use for batches.

use std::sync::Arc;
use std::time::Duration;

use super::cache::EvalCache;
use super::{Evaluator, NetworkWork, priors};
use crate::go::game::{Payoff, State, Step};
use crate::go::random::Random;
use crate::go::rules::{ByColour, Colour};
use crate::network::graph::{GraphEncoder, GraphNetwork, GraphPass};
use crate::search::selection::Value;
use crate::search::selection::puct::{Prior, Puct};
use crate::search::tree::ExpectedLead;

type Leaf = super::Leaf<Puct>;

/// The least prior of a swap, where all other steps together have 1. It is one step among many, and may never have been
/// learnt.
const MIN_SWAP_PRIOR: f32 = 0.25;
/// The policy is learnt from searches of a few visits, and is too sure of itself for a long one.
pub(super) const TEMPERATURE: f32 = 1.5;
/// See [`priors::vary`].
const VARIETY: f32 = 0.5;
/// The cache of an evaluator that works alone.
const OWN_CACHE_BYTES: usize = 4 << 20;

#[derive(Clone, Default)]
struct GraphEvaluation {
    payoff: Payoff,
    variance: f32,
    /// In 255ths.
    owners: Vec<ByColour<u8>>,
    /// For each legal step, in the referee's order.
    policy: Vec<f32>,
}

pub struct GraphEvaluator {
    network: Arc<GraphNetwork>,
    cache: Arc<EvalCache<GraphEvaluation>>,
    encoder: GraphEncoder,
    pass: GraphPass,
    random: Random,
    latest: GraphEvaluation,
    steps: Vec<(Step, Prior)>,
    /// Positions that the network has been run on.
    pub evaluations: u64,
}

impl GraphEvaluator {
    pub fn new(network: &Arc<GraphNetwork>) -> Self {
        Self::with_cache(network, OWN_CACHE_BYTES)
    }

    pub fn with_cache(network: &Arc<GraphNetwork>, memory_bytes: usize) -> Self {
        Self::sharing(network, Arc::new(EvalCache::new(memory_bytes)))
    }

    /// One for another thread, with the same cache.
    pub fn sibling(&self) -> Self {
        Self::sharing(&self.network, self.cache.clone())
    }

    /// One evaluator for each of `threads`, with a cache between them that stays within `memory_bytes`.
    pub fn per_thread(network: &Arc<GraphNetwork>, threads: usize, memory_bytes: usize) -> Vec<Self> {
        let first = Self::with_cache(network, memory_bytes);
        (0..threads).map(|_| first.sibling()).collect()
    }

    fn sharing(network: &Arc<GraphNetwork>, cache: Arc<EvalCache<GraphEvaluation>>) -> Self {
        let (encoder, pass, latest, steps, evaluations) = Default::default();
        Self {
            network: network.clone(),
            cache,
            encoder,
            pass,
            random: Random::new(0),
            latest,
            steps,
            evaluations,
        }
    }

    /// The cache is shared, so this clears it for every thread.
    pub fn clear_cache(&self) {
        self.cache.clear();
    }

    fn fill(&mut self, leaf: &mut Leaf) {
        if leaf.state.has_passed_out() {
            leaf.state.set_to_move(leaf.state.to_move());
        }
        let ((inputs, legal), latest) = (self.encoder.encode(&leaf.state, leaf.pending), &mut self.latest);
        let key = inputs.hash_without_history(leaf.state.to_move());
        if !self
            .cache
            .read(key, |kept| (kept.policy.len() == legal.len()).then(|| *latest = kept.clone()).is_some())
        {
            let outputs = self.pass.forward(self.network.prepared(), inputs);
            self.evaluations += 1;
            (latest.payoff, latest.variance) = outputs.payoff(&leaf.state, inputs);
            outputs.policy(legal, &mut latest.policy);
            let in_bytes =
                |shares: ByColour<f32>| ByColour(shares.0.map(|share| (255.0 * share + 0.5) as u8));
            latest.owners.clear();
            latest.owners.extend(outputs.owners(&leaf.state).map(in_bytes));
            self.cache.write(
                key,
                latest.clone(),
                size_of_val(&latest.owners[..]) + size_of_val(&latest.policy[..]),
            );
        }

        leaf.value = Value::new(latest.payoff, latest.variance, 1.0);
        leaf.ownership.evaluations += 1.0;
        for (sums, shares) in leaf.ownership.sums.iter_mut().zip(&latest.owners) {
            for colour in Colour::ALL {
                sums[colour as usize] += f32::from(shares[colour]) * (1.0 / 255.0);
            }
        }
        if leaf.expand {
            let steps = &mut self.steps;
            steps.clear();
            steps.extend(legal.iter().zip(&latest.policy).map(|(&step, &share)| (step, Prior::new(share))));
            let swap = steps.pop_if(|(step, _)| *step == Step::Swap);
            leaf.is_complete = priors::prune(leaf, steps, &mut self.random);
            priors::apply_temperature(steps, TEMPERATURE * leaf.params.temperature);
            leaf.steps.extend(swap.map(|(step, prior)| (step, Prior::new(prior.share.max(MIN_SWAP_PRIOR)))));
            leaf.steps.append(steps);
            priors::normalise(&mut leaf.steps);
            priors::vary(leaf, VARIETY);
        }
    }
}

impl Evaluator for GraphEvaluator {
    type Selection = Puct;

    /// The first evaluation also packs the weights.
    const GRACE: Duration = Duration::from_secs(1);

    fn prepare(&mut self, _: &State, _: Option<ExpectedLead>, seed: u64, worker: u64) {
        self.random = Random::new(seed.wrapping_add(worker + 1));
    }

    fn evaluate<'a>(&mut self, leaves: impl Iterator<Item = &'a mut Leaf>) {
        leaves.for_each(|leaf| self.fill(leaf));
    }

    fn work(&self) -> NetworkWork {
        NetworkWork { evaluations: self.evaluations, batches: self.evaluations }
    }

    fn evaluate_terminal(&self, payoff: Payoff, leaf: &mut Leaf) {
        leaf.value = Value::new(payoff, 0.0, 1.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::go::game::Game;
    use crate::network::graph::built_in;

    fn payoff_of(evaluator: &mut GraphEvaluator, rules: &str, points: &[u16]) -> Payoff {
        let mut state = Game::new(rules.parse().unwrap()).unwrap().state().clone();
        points.iter().for_each(|&point| state.play_step(Step::Place(point), &mut None).unwrap());
        let mut leaf = Leaf::new(&state);
        evaluator.fill(&mut leaf);
        leaf.value.payoff
    }

    #[test]
    fn a_position_is_evaluated_once_whatever_order_it_comes_in() {
        let mut evaluator = GraphEvaluator::new(built_in().unwrap());
        let first = payoff_of(&mut evaluator, "progressive", &[40, 20, 60, 22]);
        assert_eq!(payoff_of(&mut evaluator, "progressive", &[40, 60, 20, 22]), first);
        assert_eq!(evaluator.evaluations, 1);
    }

    #[test]
    fn other_stones_rules_and_boards_are_not_mistaken_for_it() {
        let mut evaluator = GraphEvaluator::new(built_in().unwrap());
        let positions: [(&str, &[u16]); 6] = [
            ("go board=torus:6x8", &[0]),
            ("go board=torus:8x6", &[0]),
            ("go board=torus:8x6", &[1]),
            ("go board=torus:8x6 komi=3", &[1]),
            ("go board=torus:8x6 first=w", &[1]),
            ("one_eyed board=torus:8x6", &[1]),
        ];
        for (count, (rules, points)) in (1..).zip(positions) {
            payoff_of(&mut evaluator, rules, points);
            assert_eq!(evaluator.evaluations, count, "{rules}");
        }
    }
}
