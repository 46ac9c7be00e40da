//! Selection guided by a network's policy.

use super::tree::{Edge, Expansion, Node};

const EXPLORATION: f32 = 0.5;
const EXPLORATION_GROWTH: f32 = 0.22;
const FIRST_PLAY_REDUCTION: f32 = 0.1;
const CONFIDENCE: f32 = 4.0;

/// How urgent each edge of a node is.
#[inline]
pub(super) fn urgencies(node: &Node, expansion: &Expansion, is_root: bool) -> impl Fn(&Edge) -> f32 {
    let (mut visits, mut utility, mut explored) = (0.0, 0.0, 0.0);
    for edge in expansion.edges.iter().filter(|edge| edge.visits() > 0) {
        visits += edge.visits() as f32;
        utility += edge.utility.get();
        explored += edge.prior.value;
    }
    let _ = node;
    let mean = (utility + expansion.first_utility) / (visits + 1.0);
    let first_play = mean - FIRST_PLAY_REDUCTION * if is_root { 0.5 } else { 1.0 } * f32::sqrt(explored);
    let exploration = (EXPLORATION + EXPLORATION_GROWTH * f32::ln_1p(visits / 500.0)) * f32::sqrt(visits + 0.01);
    move |edge| {
        let tried = edge.visits() as f32;
        let value = if tried > 0.0 { edge.utility.get() / tried } else { first_play };
        value + exploration * edge.prior.value / (1.0 + tried)
    }
}

/// The edge to play out of `ranked`, which is sorted by visits and not empty.
pub(super) fn best(ranked: &[&Edge]) -> usize {
    let bound = |edge: &Edge| {
        let (mean, deviation) = edge.child().map_or((0.0, 0.0), |child| child.totals.utility());
        mean - CONFIDENCE * deviation.max(0.02) / (edge.visits() as f32).sqrt()
    };
    let rivals = ranked.iter().take_while(|edge| edge.visits() >= (ranked[0].visits() / 6).max(3));
    rivals.enumerate().max_by(|a, b| bound(a.1).total_cmp(&bound(b.1))).map_or(0, |(at, _)| at)
}
