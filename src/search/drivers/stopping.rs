//! When a search against the clock has decided its move, and need not use the rest of its time.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use crate::search::guidance::Guidance;
use crate::search::position::Search;
use crate::search::ranking::root_edges;
use crate::search::selection::Selection;
use crate::search::tree::Edge;

/// The rate of visits is trusted once it has been watched for this share of the time that is left.
const WATCHED_SHARE: f32 = 0.125;

/// When a search ends by itself. The default is never.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// New visits, not counting those of a reused tree.
    pub visits: Option<u64>,
    /// When to stop if the best move is clear. A target before the deadline means that a clock keeps what is saved, and
    /// then a search with no limit on visits may stop sooner still.
    pub target: Option<Instant>,
    /// When to stop whatever happens.
    pub deadline: Option<Instant>,
}

#[derive(Default)]
pub(in crate::search) struct StoppingRule {
    /// Since when the ranker has left the order to the tree, and the visits by then.
    settled: Option<(Instant, u64)>,
}

impl StoppingRule {
    /// Whether more visits are pointless, or unlikely to change the choice by the target.
    pub fn is_decided<S: Selection>(&mut self, search: &Search<S>, limits: Limits, now: Instant) -> bool {
        let (Some(root), Some(deadline)) = (search.root.expansion(), limits.deadline) else { return false };
        // Even a forced move needs enough visits for the figures that decide about passing and resigning.
        let visits = search.finished_visits.load(Relaxed);
        let has_enough = visits >= if S::IS_SAMPLED { 200 } else { 12 };
        if has_enough && (root.edges.len() == 1 || search.root.proof().is_some()) {
            return true;
        }
        let Some(target) = limits.target else { return false };
        let mean = |edge: &Edge<S>| edge.utility.get() / edge.visits().max(1) as f32;
        let is_clear = |best: &Edge<S>, second: &Edge<S>| {
            best.visits() >= 2 * second.visits() || mean(best) >= mean(second)
        };
        if now >= target {
            return !matches!(root_edges(search)[..], [best, second, ..] if !is_clear(best, second));
        }
        let may_save = has_enough && target < deadline && limits.visits.is_none();
        if !may_save || !search.guidance.as_ref().is_none_or(Guidance::is_settled) {
            self.settled = None;
            return false;
        }
        let (since, visits_then) = *self.settled.get_or_insert((now, visits));
        let (watched, left) = ((now - since).as_secs_f32(), (target - now).as_secs_f32());
        // A slow evaluation may be just about to finish.
        let to_come = (visits - visits_then + 1) as f32 * left / watched;
        watched >= WATCHED_SHARE * left
            && matches!(root_edges(search)[..], [best, second, ..]
                if best.visits() as f32 > second.visits() as f32 + to_come && is_clear(best, second))
    }
}
