//! The driver for self-play: Gumbel sampling with sequential halving (Danihelka and others, 2022).
//!
//! PUCT needs hundreds of visits before their counts say more than the policy did. Here the root samples a few steps
//! from the policy, visits them equally, and drops the worse half after each round. Their values then improve the whole
//! policy, even after a dozen visits.

use crate::go::game::{Payoff, State, Step};
use crate::go::random::Random;
use crate::go::rules::ByColour;
use crate::search::evaluators::{Evaluator, Leaf};
use crate::search::ownership::OwnershipSums;
use crate::search::position::Search;
use crate::search::selection::puct::{self, Puct};
use crate::search::tree::{Edge, MemoryBudget};
use crate::search::visit::Gathered;

/// The logits that a unit of utility is worth: before any visit, and more for each visit to the most visited step.
const VALUE_SCALE: f32 = 10.0;
const VALUE_SCALE_PER_VISIT: f32 = 0.25;
/// One step is sampled for so many visits.
const VISITS_PER_ARM: u64 = 3;
const MAX_ARMS: u64 = 16;

/// A game that is played step by step, with the tree that has grown under its position.
pub struct GumbelSearch {
    search: Search<Puct>,
    leaf: Leaf<Puct>,
}

pub struct GumbelResult {
    pub step: Step,
    /// The improved policy, over every legal step.
    pub policy: Vec<(Step, f32)>,
    /// The mean result of the visits to `step`.
    pub payoff: Payoff,
    pub owners: Vec<ByColour<f32>>,
}

/// A sampled step that has not been dropped yet.
struct Arm {
    edge: usize,
    noisy_logit: f32,
    payoffs: Payoff,
    visits: f32,
}

impl GumbelSearch {
    pub fn new(state: State) -> Self {
        let leaf = Leaf::new(&state);
        Self {
            search: Search::new(
                state,
                Default::default(),
                None,
                MemoryBudget::new(usize::MAX),
                &[],
                None,
                None,
            ),
            leaf,
        }
    }

    pub fn state(&self) -> &State {
        &self.search.state
    }

    /// The first half of an action, if that has been taken.
    pub fn pending(&self) -> Option<Step> {
        self.search.pending
    }

    /// Takes a legal step, and keeps the tree below it if `is_kept`.
    pub fn take(&mut self, step: Step, is_kept: bool) {
        self.leaf.state.rewind(&self.search.state);
        self.leaf.state.play_step(step, &mut { self.search.pending }).expect("a legal step");
        self.search.advance(step, is_kept);
    }

    /// Changes the komi. The tree must not have been kept.
    pub fn set_komi(&mut self, komi: f64) {
        self.search.state.set_komi(komi);
        self.leaf.state.set_komi(komi);
    }

    fn visit(&mut self, edge: Option<usize>, evaluator: &mut impl Evaluator<Selection = Puct>) -> Payoff {
        self.leaf.descent.forced_edge = edge;
        if self.search.gather(&mut self.leaf, evaluator, 1) == Gathered::Leaf {
            evaluator.evaluate(std::iter::once(&mut self.leaf));
            self.search.apply(&mut self.leaf);
        }
        self.leaf.value.payoff
    }

    /// Searches a position that has not been searched, in a game that is not over. With one visit, the result is the
    /// evaluator's own. A `noise` of 1 samples the step from the improved policy, and 0 takes the best.
    pub fn run(
        &mut self,
        evaluator: &mut impl Evaluator<Selection = Puct>,
        visits: u64,
        noise: f32,
        random: &mut Random,
    ) -> GumbelResult {
        let own = self.visit(None, evaluator);
        let root = self.search.root.clone();
        let (expansion, mover) =
            (root.expansion().expect("the root has been evaluated"), self.state().to_move());
        let logit = |edge: &Edge<Puct>| libm::logf(edge.prior.probability);
        let arm = |(edge, logit): (usize, f32)| {
            let gumbel = -libm::logf(-libm::logf(random.fraction().max(1e-9)));
            Arm { edge, noisy_logit: logit + noise * gumbel, payoffs: Payoff::default(), visits: 0.0 }
        };
        let mut arms: Vec<Arm> = expansion.edges.iter().map(logit).enumerate().map(arm).collect();
        arms.sort_unstable_by(|a, b| b.noisy_logit.total_cmp(&a.noisy_logit));
        arms.truncate((visits / VISITS_PER_ARM).clamp(1, MAX_ARMS) as usize);

        let value_scale = || {
            VALUE_SCALE
                + VALUE_SCALE_PER_VISIT * expansion.edges.iter().map(Edge::visits).max().unwrap_or(0) as f32
        };
        let mut left = visits as usize - 1;
        while arms.len() > 1 {
            let rounds = arms.len().next_power_of_two().ilog2() as usize;
            let each = (left / rounds).div_ceil(arms.len()).max(1);
            for arm in &mut arms {
                for _ in 0..each {
                    arm.visits += 1.0;
                    arm.payoffs = arm.payoffs.lerp(self.visit(Some(arm.edge), evaluator), arm.visits.recip());
                }
            }
            left = left.saturating_sub(each * arms.len());
            let value_scale = value_scale();
            let score = |arm: &Arm| {
                arm.noisy_logit
                    + value_scale * puct::utility(&expansion.edges[arm.edge], mover).unwrap_or(0.0)
            };
            arms.sort_by_cached_key(|arm| -(score(arm) * 1e4) as i64);
            arms.truncate(arms.len().div_ceil(2));
        }

        // The paper's completed Q-values: an unvisited step gets the policy-weighted mean of the visited ones, mixed
        // with the root's own value.
        let visited = || expansion.edges.iter().filter_map(|edge| Some((edge, puct::utility(edge, mover)?)));
        let (mass, count) = visited().fold((1e-30, 0.0), |(mass, count), (edge, _)| {
            (mass + edge.prior.probability, count + edge.visits() as f32)
        });
        let mean = visited().map(|(edge, utility)| edge.prior.probability * utility).sum::<f32>() / mass;
        let (unvisited, value_scale) =
            ((puct::own_utility(&root, mover) + count * mean) / (1.0 + count), value_scale());
        let improved =
            |edge: &Edge<Puct>| logit(edge) + value_scale * puct::utility(edge, mover).unwrap_or(unvisited);
        let mut policy: Vec<(Step, f32)> =
            expansion.edges.iter().map(|edge| (edge.step, improved(edge))).collect();
        let highest = policy.iter().map(|&(_, logit)| logit).fold(f32::MIN, f32::max);
        policy.iter_mut().for_each(|(_, share)| *share = libm::expf(*share - highest));
        let total: f32 = policy.iter().map(|&(_, share)| share).sum();
        policy.iter_mut().for_each(|(_, share)| *share /= total);

        let empty = OwnershipSums::new(self.state().topology().len());
        let (winner, ownership) = (&arms[0], std::mem::replace(&mut self.leaf.ownership, empty));
        GumbelResult {
            step: expansion.edges[winner.edge].step,
            policy,
            payoff: if winner.visits > 0.0 { winner.payoffs } else { own },
            owners: ownership.means(),
        }
    }
}
