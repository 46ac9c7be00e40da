//! How what is known outside the tree, such as a proof or the count, enters a search.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::report::Report;
use super::restriction::Restriction;
use crate::go::game::Action;

/// Each set of actions that a ranker compares gets one visit in so many.
const VISITS_PER_FOCUS: u64 = 8;

/// Orders the root's actions in every report of a search, so that all who read one see the same best action.
pub trait RootRanker: Send + Sync {
    /// Does so by what is known by now. It must be quick.
    fn rank(&self, report: &mut Report);

    /// Is called now and then on a search thread, and may take its time to find out more, until `stop` says so. Returns
    /// the sets of actions on whose best the order depends. The first four get a share of the visits from then on.
    fn review(&self, report: Report, stop: &dyn Fn() -> bool) -> Vec<Vec<Action>>;
}

/// A ranker at work on one search.
pub(super) struct Guidance {
    pub ranker: Arc<dyn RootRanker>,
    /// The finished visits at which the next review is due.
    next_review: AtomicU64,
    /// Held throughout a review.
    reviewing: Mutex<()>,
    focus: RwLock<Vec<Arc<Restriction>>>,
}

impl Guidance {
    pub fn new(ranker: Arc<dyn RootRanker>) -> Self {
        Self { ranker, next_review: 1.into(), reviewing: Mutex::default(), focus: RwLock::default() }
    }

    pub fn is_due(&self, visits: u64) -> bool {
        visits >= self.next_review.load(Relaxed)
    }

    /// Whether the ranker is not at work, and has left the order to the tree.
    pub fn is_settled(&self) -> bool {
        self.next_review.load(Relaxed) != u64::MAX
            && self.focus.read().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    /// Reviews are due whenever the finished `visits` have grown by an eighth, and after the last of `max_visits`. Other
    /// threads search on meanwhile, and leave to this one any review that becomes due.
    pub fn review(
        &self,
        visits: &AtomicU64,
        max_visits: u64,
        report: impl Fn() -> Report,
        stop: &dyn Fn() -> bool,
    ) {
        while self.is_due(visits.load(Relaxed)) && !stop() {
            let Ok(_reviewing) = self.reviewing.try_lock() else { return };
            self.next_review.store(u64::MAX, Relaxed);
            let report = report();
            let (mover, seen) = (report.mover, report.new_visits);
            let sets = self.ranker.review(report, stop).into_iter();
            *self.focus.write().unwrap_or_else(PoisonError::into_inner) =
                sets.map(|actions| Arc::new(Restriction::only(mover, actions))).collect();
            self.next_review.store((seen + seen / 8).min(max_visits - 1).max(seen) + 1, Relaxed);
        }
    }

    /// The actions that the visit with this `number` is to begin with. Every other visit is the search's own.
    pub fn focus(&self, number: u64) -> Option<Arc<Restriction>> {
        let slot = number.checked_sub(2).filter(|number| number % 2 == 0)? % VISITS_PER_FOCUS / 2;
        self.focus.read().unwrap_or_else(PoisonError::into_inner).get(slot as usize).cloned()
    }
}
