//! Driving a search for self-play: Gumbel sampling with sequential halving (Danihelka and others, 2022).
//!
//! PUCT needs hundreds of visits before their counts say more than the policy did. Here the root draws a few steps from
//! the policy and lets them knock each other out. What it learns of their values then improves the whole policy, even
//! after a dozen visits.

use super::evaluator::{Evaluator, Leaf};
use super::puct::{self, Puct};
use super::tree::{Edge, MemoryBudget};
use super::walk::{Gathered, Search};
use crate::go::game::{Payoff, State, Step};
use crate::go::random::Random;
use crate::go::rules::{ByColour, Colour};

/// The logits that a unit of utility is worth, before any visit and for each visit to the favourite.
const VALUE_SCALE: f32 = 10.0;
const VALUE_SCALE_PER_VISIT: f32 = 0.25;
/// Each step that is drawn gets about this many of the visits.
const VISITS_PER_ARM: u64 = 3;
const MAX_ARMS: u64 = 16;

/// A game that is played step by step, with the tree that has grown under its position.
pub struct GumbelSearch {
    search: Search<Puct>,
    leaf: Leaf<Puct>,
}

/// What a search made of one position.
pub struct GumbelResult {
    pub step: Step,
    /// The improved policy, over every legal step.
    pub policy: Vec<(Step, f32)>,
    /// What `step` is worth.
    pub payoff: Payoff,
    pub owners: Vec<ByColour<f32>>,
}

/// A step that is still in the running.
struct Arm {
    edge: usize,
    /// Its logit, with noise.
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
        if self.search.gather(&mut self.leaf, evaluator) == Gathered::Leaf {
            evaluator.evaluate(std::iter::once(&mut self.leaf));
            self.search.apply(&mut self.leaf);
        }
        self.leaf.value.payoff
    }

    /// Searches a position that has not been searched, in a game that is not over. With one visit, the finding is the
    /// evaluator's own. A `noise` of 1 draws the step from the improved policy, and 0 takes the best.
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
        let rival = |(edge, logit): (usize, f32)| {
            let gumbel = -libm::logf(-libm::logf(random.fraction().max(1e-9)));
            Arm { edge, noisy_logit: logit + noise * gumbel, payoffs: Payoff::default(), visits: 0.0 }
        };
        let mut rivals: Vec<Arm> = expansion.edges.iter().map(logit).enumerate().map(rival).collect();
        rivals.sort_unstable_by(|a, b| b.noisy_logit.total_cmp(&a.noisy_logit));
        rivals.truncate((visits / VISITS_PER_ARM).clamp(1, MAX_ARMS) as usize);

        let trust = || {
            VALUE_SCALE
                + VALUE_SCALE_PER_VISIT * expansion.edges.iter().map(Edge::visits).max().unwrap_or(0) as f32
        };
        let mut left = visits as usize - 1;
        while rivals.len() > 1 {
            let rounds = rivals.len().next_power_of_two().ilog2() as usize;
            let each = (left / rounds).div_ceil(rivals.len()).max(1);
            for rival in &mut rivals {
                for _ in 0..each {
                    rival.visits += 1.0;
                    rival.payoffs =
                        rival.payoffs.lerp(self.visit(Some(rival.edge), evaluator), rival.visits.recip());
                }
            }
            left = left.saturating_sub(each * rivals.len());
            let trust = trust();
            let worth = |rival: &Arm| {
                rival.noisy_logit + trust * puct::utility(&expansion.edges[rival.edge], mover).unwrap_or(0.0)
            };
            rivals.sort_by_cached_key(|rival| -(worth(rival) * 1e4) as i64);
            rivals.truncate(rivals.len().div_ceil(2));
        }

        // A step that was not tried is taken to be worth what those that were tried are, as the policy weighs them.
        let tried = || expansion.edges.iter().filter_map(|edge| Some((edge, puct::utility(edge, mover)?)));
        let (mass, count) = tried().fold((1e-30, 0.0), |(mass, count), (edge, _)| {
            (mass + edge.prior.probability, count + edge.visits() as f32)
        });
        let mean = tried().map(|(edge, utility)| edge.prior.probability * utility).sum::<f32>() / mass;
        let (untried, trust) = ((puct::own_utility(&root, mover) + count * mean) / (1.0 + count), trust());
        let improved =
            |edge: &Edge<Puct>| logit(edge) + trust * puct::utility(edge, mover).unwrap_or(untried);
        let mut policy: Vec<(Step, f32)> =
            expansion.edges.iter().map(|edge| (edge.step, improved(edge))).collect();
        let most = policy.iter().map(|&(_, logit)| logit).fold(f32::MIN, f32::max);
        policy.iter_mut().for_each(|(_, share)| *share = libm::expf(*share - most));
        let total: f32 = policy.iter().map(|&(_, share)| share).sum();
        policy.iter_mut().for_each(|(_, share)| *share /= total);

        let (winner, ownership) = (&rivals[0], &mut self.leaf.ownership);
        let evaluations = std::mem::take(&mut ownership.evaluations) as f32;
        let shares = |sums: [f32; 4]| ByColour::each(|colour: Colour| sums[colour as usize] / evaluations);
        GumbelResult {
            step: expansion.edges[winner.edge].step,
            policy,
            payoff: if winner.visits > 0.0 { winner.payoffs } else { own },
            owners: ownership.sums.iter_mut().map(std::mem::take).map(shares).collect(),
        }
    }
}
