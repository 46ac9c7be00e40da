//! A search that any thread may join and leave at any time. Several threads may be on one search, and the leaves of
//! several searches may share one batch.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};
use std::time::{Duration, Instant};

use crate::go::game::State;
use crate::search::evaluators::{Evaluator, Leaf};
use crate::search::guidance::{Guidance, RootRanker};
use crate::search::params::SearchParams;
use crate::search::ranking;
use crate::search::report::Report;
use crate::search::restriction::Restriction;
use crate::search::reuse::TreeStore;
use crate::search::selection::Selection;
use crate::search::visit::{Gathered, Search};

/// How often a thread adds its ownership sums to the search's, which takes a lock.
const MERGE_INTERVAL: Duration = Duration::from_millis(10);

pub struct SharedSearch<S: Selection> {
    /// Only pruning takes the write lock.
    search: RwLock<Search<S>>,
    /// The leaves of threads that have left, for those that join. It is never locked during a visit.
    spare_leaves: Mutex<Vec<Vec<Leaf<S>>>>,
}

impl<S: Selection> From<Search<S>> for SharedSearch<S> {
    fn from(search: Search<S>) -> Self {
        Self { search: RwLock::new(search), spare_leaves: Mutex::default() }
    }
}

impl<S: Selection> SharedSearch<S> {
    /// A search of `state`, in which the game must not have ended, with a new tree.
    pub fn new(
        state: State,
        visits: u64,
        restrictions: &[Restriction],
        params: SearchParams,
        memory_bytes: usize,
    ) -> Self {
        let mut trees = TreeStore::new(memory_bytes);
        trees.set_params(params);
        trees.start(state, Some(visits), restrictions).into()
    }

    pub fn ranked_by(mut self, ranker: Option<Arc<dyn RootRanker>>) -> Self {
        self.search.get_mut().unwrap_or_else(PoisonError::into_inner).guidance = ranker.map(Guidance::new);
        self
    }

    /// Lets the ranker review the search, if that is due. A thread calls it whenever it has made some visits.
    pub fn review(&self, stop: &dyn Fn() -> bool) {
        let search = &*self.read();
        if let Some(guidance) = &search.guidance {
            guidance.review(
                &search.finished_visits,
                search.max_visits,
                || ranking::tree_report(search),
                stop,
            );
        }
    }

    pub(super) fn read(&self) -> RwLockReadGuard<'_, Search<S>> {
        self.search.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn spare_leaves(&self) -> MutexGuard<'_, Vec<Vec<Leaf<S>>>> {
        self.spare_leaves.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until every thread has left.
    pub(super) fn prune(&self) {
        self.search.write().unwrap_or_else(PoisonError::into_inner).prune();
    }

    /// The visits that are finished.
    pub fn visits(&self) -> u64 {
        self.read().root.totals.visits()
    }

    /// Whether no further visit can be begun.
    pub fn is_exhausted(&self) -> bool {
        self.read().is_exhausted()
    }

    pub fn report(&self) -> Report {
        ranking::report(&self.read())
    }

    /// Prepares an evaluator that serves one search at a time for this one.
    pub fn prepare(&self, evaluator: &mut impl Evaluator<Selection = S>, seed: u64) {
        let Search { state, root, .. } = &*self.read();
        evaluator.prepare(state, root.expected_lead(), seed, root.totals.visits());
    }
}

/// Makes one batch of visits, with some to each search, and prunes the trees that are full. Returns whether any visit
/// could be made.
///
/// Every caller must list the searches in the same order, since it holds all their locks at once.
pub fn visit_batch<E: Evaluator>(searches: &[&SharedSearch<E::Selection>], evaluator: &mut E) -> bool {
    let has_visited = visit_while(searches, evaluator, || false);
    searches.iter().filter(|shared| shared.read().needs_memory()).for_each(|shared| shared.prune());
    has_visited
}

/// Makes a batch of visits, and more while it `goes_on`, no tree is full and no review is due. Returns false if it ended
/// because no visit could be begun: all have been, or the leaves that are wanted are being evaluated by other threads.
pub(super) fn visit_while<E: Evaluator>(
    searches: &[&SharedSearch<E::Selection>],
    evaluator: &mut E,
    goes_on: impl Fn() -> bool,
) -> bool {
    // Each search with this thread's leaves for it, and how many of those are in the batch.
    let mut joined: Vec<_> = searches
        .iter()
        .map(|shared| (shared.read(), shared.spare_leaves().pop().unwrap_or_default(), 0))
        .collect();
    let (mut has_visited, mut is_last, mut next_merge) = (false, false, Instant::now());
    while !is_last {
        has_visited = false;
        for (search, leaves, count) in &mut joined {
            let wanted =
                evaluator.batch_size(&search.state, search.root.totals.visits()).div_ceil(searches.len());
            leaves.resize_with(leaves.len().max(wanted), || Leaf::new(&search.state));
            *count = 0;
            for _ in 0..wanted {
                match search.gather(&mut leaves[*count], evaluator) {
                    Gathered::Leaf => *count += 1,
                    Gathered::Terminal => {}
                    Gathered::Collision | Gathered::Exhausted => break,
                }
                has_visited = true;
            }
        }
        evaluator.evaluate(joined.iter_mut().flat_map(|(_, leaves, count)| &mut leaves[..*count]));
        for (search, leaves, count) in &mut joined {
            leaves[..*count].iter_mut().for_each(|leaf| search.apply(leaf));
            let is_due = |guidance: &Guidance| guidance.is_due(search.finished_visits.load(Relaxed));
            is_last |= search.needs_memory() || search.guidance.as_ref().is_some_and(is_due);
        }
        is_last |= !has_visited || !goes_on();
        if is_last || Instant::now() >= next_merge {
            for (search, leaves, _) in &mut joined {
                leaves.iter_mut().for_each(|leaf| search.merge_ownership(leaf));
            }
            next_merge = Instant::now() + MERGE_INTERVAL;
        }
    }
    searches.iter().zip(joined).for_each(|(shared, (_, leaves, _))| shared.spare_leaves().push(leaves));
    has_visited
}
