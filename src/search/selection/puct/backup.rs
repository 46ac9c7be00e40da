//! A node's value. It is recomputed from its children after each visit, so that exploring a bad move stops counting
//! against it, and so that what other paths have found below a shared child counts at once.

use std::f32::consts::{FRAC_2_PI, PI};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use super::stats::{Figure::Utility, SubtreeStats};
use super::{Expansion, Node, PuctDetail, Value};
use crate::go::game::{Payoff, State};
use crate::go::rules::{ByColour, Colour};
use crate::search::tree::AtomicSum;

/// The weights of the score in the utility: measured from zero, and from the score that the root expects.
const STATIC_SCORE_UTILITY: f32 = 0.1;
const DYNAMIC_SCORE_UTILITY: f32 = 0.3;
pub const MIN_UTILITY: f32 = -1.0 - STATIC_SCORE_UTILITY - DYNAMIC_SCORE_UTILITY;
/// Noise pruning: at this shortfall in utility, most of a child's visits beyond its prior's share are discounted.
const NOISE_PRUNING_SCALE: f32 = 0.15;
/// Subtree value bias: the share of a pattern's mean error that is corrected.
const BIAS_SHARE: f32 = 0.45;
const BIAS_SLOTS: usize = 1 << 14;

/// KataGo's subtree value bias: how much searching has changed the network's value of positions with one pattern. A
/// network that misreads a local shape misreads it all over the tree, so what one subtree finds corrects the others.
#[derive(Default)]
struct SubtreeBias {
    pattern: AtomicU64,
    error: AtomicSum<16>,
    weight: AtomicSum<16>,
}

/// What the nodes of one search share.
pub struct Puct {
    serial: u32,
    is_for_two: bool,
    /// The square root of the number of points, which is the scale of scores.
    side: f32,
    /// The centre of the dynamic score utility, so that points matter however far ahead a player is. The first score
    /// that is evaluated decides it.
    centre: OnceLock<ByColour<f32>>,
    biases: OnceLock<Box<[SubtreeBias]>>,
}

impl Puct {
    /// Also recomputes the most visited of the `reused` nodes for the new centre of the score utility.
    pub(super) fn for_search(state: &State, reused: &Node) -> Self {
        static SEARCHES: AtomicU32 = AtomicU32::new(1);
        let puct = Self {
            serial: SEARCHES.fetch_add(1, Relaxed),
            is_for_two: state.rules().players == 2,
            side: (state.topology().len() as f32).sqrt(),
            centre: OnceLock::new(),
            biases: OnceLock::new(),
        };
        if reused.expansion().is_some() {
            let found = ByColour::opposed(reused.totals.lead().0 * reused.viewpoint().sign());
            puct.centre(if puct.is_for_two { found } else { reused.data.lock().value.detail.score });
            for node in reused.most_visited().into_iter().map(|node| &**node).chain([reused]) {
                if node.expansion().is_some() && node.proof().is_none() {
                    puct.recompute(node);
                } else {
                    let value = node.data.lock().value.clone();
                    puct.set_constant(node, &value, 0.0);
                }
            }
        }
        puct
    }

    fn centre(&self, score: ByColour<f32>) -> &ByColour<f32> {
        let reach = 0.75 * self.side;
        self.centre
            .get_or_init(|| ByColour(score.0.map(|score| (0.8 * score).clamp(score - reach, score + reach))))
    }

    pub(super) fn utilities(&self, value: &Value) -> ByColour<f32> {
        let Value { payoff: Payoff { win, .. }, variance, detail: PuctDetail { score, .. } } = *value;
        // An arctangent, widened to approximate its mean over the distribution of scores.
        let score_utility = |margin: f32, width: f32| {
            FRAC_2_PI * libm::atanf(margin / (0.64 * width + (0.13 * width * width + 0.64 * variance).sqrt()))
        };
        let utility = |colour: Colour| {
            2.0 * win[colour] - 1.0
                + STATIC_SCORE_UTILITY * score_utility(score[colour], 2.0 * self.side)
                + DYNAMIC_SCORE_UTILITY
                    * score_utility(score[colour] - self.centre(score)[colour], 0.75 * self.side)
        };
        if self.is_for_two { ByColour::opposed(utility(Colour::Black)) } else { ByColour::each(utility) }
    }

    /// `None` if another pattern has taken the slot.
    fn bias(&self, pattern: u64) -> Option<&SubtreeBias> {
        let all = || self.biases.get_or_init(|| (0..BIAS_SLOTS).map(|_| SubtreeBias::default()).collect());
        let slot = (pattern != 0).then(|| &all()[pattern as usize % BIAS_SLOTS])?;
        let holder = slot.pattern.compare_exchange(0, pattern, Relaxed, Relaxed).err().unwrap_or(pattern);
        (holder == pattern).then_some(slot)
    }

    /// Gives a node at which visits end its `value`, and some more `weight`.
    pub(super) fn set_constant(&self, node: &Node, value: &Value, weight: f32) {
        let (mut own, utility) = (node.data.lock(), self.utilities(value));
        own.value = value.clone();
        node.data
            .update(utility, &SubtreeStats::constant(node.data.subtree().weight + weight, utility, value));
    }

    pub(super) fn recompute(&self, node: &Node) {
        let children = node.expansion().map_or(SubtreeStats::default(), combine_children);
        let mut stats = node.data.lock();
        let own_utility = self.utilities(&stats.value);
        let mut own = own_utility;
        if let Some(bias) = self.bias(stats.value.detail.pattern) {
            let weight = libm::powf(children.weight, 0.85);
            let report =
                ((children.mean(Utility, Colour::Black) - own[Colour::Black]) * weight, weight, self.serial);
            let earlier =
                Some(std::mem::replace(&mut stats.reported, report)).filter(|old| old.2 == self.serial);
            bias.error.add(report.0 - earlier.map_or(0.0, |old| old.0));
            bias.weight.add(report.1 - earlier.map_or(0.0, |old| old.1));
            if bias.weight.get() > 0.01 {
                let error = (bias.error.get() / bias.weight.get()).clamp(MIN_UTILITY, -MIN_UTILITY);
                own = ByColour::opposed(own[Colour::Black] + BIAS_SHARE * error);
            }
        }
        let own = SubtreeStats::constant(stats.value.detail.weight, own, &stats.value);
        let weight = children.weight + own.weight;
        let mean = |theirs, its| (theirs * children.weight + its * own.weight) / weight;
        node.data.update(own_utility, &children.zip(&own, weight, mean));
    }
}

fn combine_children(expansion: &Expansion) -> SubtreeStats {
    let (mut branches, mover) = (smallvec::SmallVec::<[SubtreeStats; 32]>::new(), expansion.mover);
    let (mut total, mut sum, mut priors) = (0.0, 0.0, 0.0);
    // Edges come in order of prior. One that is worse than those before it owes its extra visits to exploration.
    for edge in expansion.all_edges().filter(|edge| edge.data.get() > 0) {
        let mut branch = SubtreeStats::of(edge, mover);
        if branch.weight == 0.0 {
            continue;
        }
        let excess = branch.weight - 2.0 * total * edge.prior.share / priors;
        let shortfall = sum / total - branch.mean(Utility, mover);
        if priors > 0.0 && excess > 0.0 && shortfall > 0.0 {
            branch.weight -= excess * (1.0 - libm::expf(-shortfall / NOISE_PRUNING_SCALE));
        }
        (total, sum, priors) = (
            total + branch.weight,
            sum + branch.weight * branch.mean(Utility, mover),
            priors + edge.prior.share,
        );
        branches.push(branch);
    }
    if branches.is_empty() {
        return SubtreeStats::default();
    }
    // Value weighting: better children count for a little more, by the chance that they really are above the mean.
    let mut sums = SubtreeStats::default();
    for branch in &branches {
        let x = (branch.mean(Utility, mover) - sum / total) * (0.5 * branch.weight.sqrt()).sqrt();
        let student_3 = 0.5 + (x / (1.0 + x * x) + libm::atanf(x)) / PI;
        let share = branch.weight * (student_3 + 1e-4).sqrt().sqrt();
        sums = sums.zip(branch, sums.weight + share, |sum, part| sum + share * part);
    }
    sums.zip(&sums, total, |sum, _| sum / sums.weight)
}
