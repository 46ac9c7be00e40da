//! PUCT: selection guided by a network's policy, with the methods and the constants that KataGo's authors published.
//!
//! This file chooses edges, and `backup` values nodes. Utilities here run from 1 for a win to -1 for a loss, plus up to
//! 0.4 for the score.

mod stats;
mod backup;
mod root_noise;

use super::{ExtraStats, NodeValue, Selection};
use crate::go::game::{Payoff, State};
use crate::go::rules::{ByColour, Colour};
use crate::search::params::SearchParams;
use crate::search::tree::{self, TreeData};
use backup::MIN_UTILITY;
pub use backup::Puct;
use root_noise::RootNoise;
use stats::{Figure, FinishedVisits, PuctNode, SubtreeStats, weight_and_utility};

type Edge = tree::Edge<Puct>;
type Expansion = tree::Expansion<Puct>;
type Node = tree::Node<Puct>;
type Value = super::Value<PuctDetail>;

/// The exploration constant grows by this times `ln(1 + weight / 500)`.
const CPUCT_LOG: f32 = 0.45;
/// Exploration is scaled by a node's standard deviation of utility: the deviation at which the scale is 1, and how
/// closely it follows.
const USUAL_DEVIATION: f32 = 0.4;
const DEVIATION_SHARE: f32 = 0.85;
/// First-play urgency: how much worse than its parent an unvisited step is assumed to be. The root has its own.
const FPU_REDUCTION: f32 = 0.2;
/// The move is chosen by its lower confidence bound, so many standard errors below its mean. To be considered, it needs
/// this share of the most visited move's weight.
const LCB_DEVIATIONS: f32 = 5.0;
const LCB_MIN_WEIGHT: f32 = 0.15;

/// A network's policy for one step.
#[derive(Clone, Copy, Debug)]
pub struct Prior {
    pub probability: f32,
    /// The prior that the search uses. Of several plays that mirror each other, one has the probability of them all.
    pub share: f32,
    /// Is added to the utility of a root's step when one is chosen, and never to a figure that is reported.
    pub bonus: f32,
}

impl Prior {
    pub const fn new(probability: f32) -> Self {
        Self { probability, share: probability, bonus: 0.0 }
    }
}

/// What a network adds to a payoff.
#[derive(Clone, Copy, Debug, Default)]
pub struct PuctDetail {
    /// The expected final margin. Unlike the lead, it includes what a player ahead goes on to gain.
    pub score: ByColour<f32>,
    /// How many ordinary evaluations this one is worth.
    pub weight: f32,
    /// In a game for two, a hash of the last two moves and the stones round the latest. 0 is none.
    pub pattern: u64,
    pub no_result: f32,
}

impl Value {
    /// With the lead as the score, and no pattern.
    pub fn new(payoff: Payoff, variance: f32, weight: f32) -> Self {
        Self { payoff, variance, detail: PuctDetail { score: payoff.lead, weight, ..PuctDetail::default() } }
    }
}

/// An edge's utility for the `mover` who takes it, if it has been visited.
pub fn utility(edge: &Edge, mover: Colour) -> Option<f32> {
    let (weight, utility) = weight_and_utility(edge, mover);
    (weight > 0.0).then(|| match edge.winner() {
        Some(winner) if winner == mover => utility.max(1.0),
        Some(_) => utility.min(-1.0),
        None => utility,
    })
}

/// The utility of a node's own evaluation for `colour`.
pub fn own_utility(node: &Node, colour: Colour) -> f32 {
    node.data.own_utility(colour)
}

impl TreeData for Puct {
    type Prior = Prior;
    type EdgeData = FinishedVisits;
    type NodeData = PuctNode;
}

impl Selection for Puct {
    type Detail = PuctDetail;

    const IS_SAMPLED: bool = false;
    const FALLBACK_PRIOR: Prior = Prior::new(1e-3);

    fn new(state: &State, reused: &Node) -> Self {
        Self::for_search(state, reused)
    }

    fn suits_root(expansion: &Expansion, is_restricted: bool) -> bool {
        expansion.is_complete
            && !(is_restricted && expansion.edges.iter().any(|edge| edge.prior.share == 0.0))
    }

    #[inline]
    fn urgencies(
        &self,
        node: &Node,
        expansion: &Expansion,
        at_root: Option<&SearchParams>,
    ) -> impl Fn(&Edge) -> f32 {
        let (mut total, mut explored, mover) = (0.0, 0.0, expansion.mover);
        for edge in expansion.all_edges().filter(|edge| edge.visits() > 0) {
            total += weight_and_utility(edge, mover).0;
            explored += edge.prior.share;
        }
        let (own, subtree) = (node.data.own_utility(mover), node.data.subtree());
        let (utility, weight) = (subtree.mean(Figure::Utility, mover), subtree.weight);
        let spread = subtree.variance(mover) * weight + utility * utility;
        let variance = (2.0 * USUAL_DEVIATION * USUAL_DEVIATION + spread) / (weight + 1.0);
        let deviation = if weight > 1.0 { variance.sqrt() } else { USUAL_DEVIATION };
        let exploration = (1.0 + CPUCT_LOG * libm::log1pf(total / 500.0))
            * (1.0 + DEVIATION_SHARE * (deviation / USUAL_DEVIATION - 1.0))
            * f32::sqrt(total + 0.01);
        // While little of the policy has been tried, the node's own evaluation says more about the rest.
        let parent = own + (utility - own) * f32::min(explored * explored, 1.0);
        let first_play_urgency =
            parent - at_root.map_or(FPU_REDUCTION, |params| params.root_fpu_reduction) * f32::sqrt(explored);
        let root_noise = at_root.and_then(|params| RootNoise::new(params, expansion, node.totals.visits()));
        move |edge| {
            let (share, noise) =
                root_noise.as_ref().map_or((edge.prior.share, 0.0), |root_noise| root_noise.of(edge));
            if edge.visits() == 0 {
                return first_play_urgency + noise + exploration * share;
            }
            let (weight, utility) = weight_and_utility(edge, mover);
            let utility = if weight > 0.0 { utility + edge.prior.bonus } else { first_play_urgency };
            // Virtual loss: unfinished visits count as losses, which spreads a batch over different leaves.
            let unfinished = edge.visits().saturating_sub(edge.data.get()) as f32;
            let utility = utility + (MIN_UTILITY - utility) * unfinished / (unfinished + weight.max(0.25));
            utility + noise + exploration * share / (1.0 + weight + unfinished)
        }
    }

    fn on_expand(&self, node: &Node, value: &Value) {
        node.data.lock().value = value.clone();
        self.recompute(node);
    }

    fn utility(&self, value: &Value) -> ByColour<f32> {
        ByColour(self.utilities(value).0.map(|utility| 0.5 + utility / 2.0))
    }

    fn back_up(&self, node: &Node, edge: Option<&Edge>, is_root: bool, value: &mut Value) {
        edge.inspect(|edge| edge.data.add_one());
        if node.expansion().is_some() && (is_root || node.proof().is_none()) {
            self.recompute(node);
        } else {
            self.set_constant(node, value, value.detail.weight);
        }
    }

    fn swap(detail: &mut PuctDetail) {
        detail.score = detail.score.swapped();
    }

    fn tie_break(edge: &Edge) -> f32 {
        edge.prior.share
    }

    fn best_edge(&Expansion { mover, .. }: &Expansion, ranked: &[&Edge]) -> usize {
        let lcb = |edge: &Edge| {
            let (stats, visits) = (SubtreeStats::of(edge, mover), edge.visits() as f32);
            // A few visits can agree by luck, so some variance is added, which soon fades.
            let added_variance = MIN_UTILITY * MIN_UTILITY / (1.0 + visits * visits * visits);
            stats.mean(Figure::Utility, mover) + edge.prior.bonus
                - LCB_DEVIATIONS * ((stats.variance(mover) + added_variance) / visits).sqrt()
        };
        let needed = LCB_MIN_WEIGHT * weight_and_utility(ranked[0], mover).0;
        // A single visit says less than the prior does.
        let tried = ranked.iter().enumerate().take_while(|(_, edge)| edge.visits() > 1);
        let eligible = tried.filter(|(_, edge)| weight_and_utility(edge, mover).0 >= needed);
        eligible.map(|(at, edge)| (at, lcb(edge))).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at)
    }

    fn value(node: &Node, colour: Colour) -> NodeValue {
        let subtree = node.data.subtree();
        let (weight, mean) = (subtree.weight, |figure| subtree.mean(figure, colour));
        if weight == 0.0 {
            return NodeValue::of_visits(node, colour);
        }
        NodeValue {
            win_rate: mean(Figure::Win).clamp(0.0, 1.0),
            lead: mean(Figure::Lead),
            lead_deviation: (mean(Figure::LeadSquared) - mean(Figure::Lead).powi(2)).max(0.0).sqrt(),
            utility: 0.5 + mean(Figure::Utility) / 2.0,
            extra: ExtraStats { weight, score: mean(Figure::Score), no_result: mean(Figure::NoResult) },
        }
    }

    fn probabilities(edges: &[&Edge]) -> Vec<f32> {
        edges.iter().map(|edge| edge.prior.probability).collect()
    }
}
