//! A search that any thread may join and leave at any time. Several threads may be on one search, and the leaves of
//! several searches may share one batch.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};
use std::time::{Duration, Instant};

use crate::go::game::State;
use crate::search::evaluators::{Evaluator, Leaf};
use crate::search::guidance::{Guidance, RootRanker};
use crate::search::params::SearchParams;
use crate::search::position::Search;
use crate::search::ranking;
use crate::search::report::Report;
use crate::search::restriction::Restriction;
use crate::search::reuse::TreeStore;
use crate::search::selection::Selection;
use crate::search::visit::Gathered;

/// How often a thread adds its ownership sums to the search's, which takes a lock.
const MERGE_INTERVAL: Duration = Duration::from_millis(10);
/// A thread that cannot begin a visit waits for another's to finish, but for no longer than this.
const MAX_WAIT: Duration = Duration::from_millis(2);
/// Leaves that are evaluated at once are chosen without each other's values. So while threads can share an evaluation
/// instead, there is one leaf under way for so many visits.
const VISITS_PER_LEAF: u64 = 4;

pub struct SharedSearch<S: Selection> {
    /// Only pruning takes the write lock.
    search: RwLock<Search<S>>,
    /// The leaves of threads that have left, for those that join. It is never locked during a visit.
    spare_leaves: Mutex<Vec<Vec<Leaf<S>>>>,
    threads: AtomicUsize,
    /// How many threads wait for a visit to finish. They do so under the lock of `spare_leaves`.
    waiting: AtomicUsize,
    visit_finished: Condvar,
}

impl<S: Selection> From<Search<S>> for SharedSearch<S> {
    fn from(search: Search<S>) -> Self {
        let (spare_leaves, waiting, visit_finished) = Default::default();
        Self { search: RwLock::new(search), spare_leaves, threads: 1.into(), waiting, visit_finished }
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

    /// Says how many threads it can count on. That decides how they are used, and not who may join.
    pub fn set_threads(&self, threads: usize) {
        self.threads.store(threads.max(1), Relaxed);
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

    pub(in crate::search) fn read(&self) -> RwLockReadGuard<'_, Search<S>> {
        self.search.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn spare_leaves(&self) -> MutexGuard<'_, Vec<Vec<Leaf<S>>>> {
        self.spare_leaves.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for a visit to finish, unless more than `finished` have.
    fn wait(&self, search: &Search<S>, finished: u64) {
        self.waiting.fetch_add(1, Relaxed);
        let is_unchanged = |_: &mut _| search.finished_visits.load(Relaxed) == finished;
        drop(self.visit_finished.wait_timeout_while(self.spare_leaves(), MAX_WAIT, is_unchanged));
        self.waiting.fetch_sub(1, Relaxed);
    }

    fn wake_waiting(&self) {
        if self.waiting.load(Relaxed) > 0 {
            // With the lock taken, each of them is asleep or has yet to read the count.
            drop(self.spare_leaves());
            self.visit_finished.notify_all();
        }
    }

    /// Gathers this thread's part of a batch that it shares among some `searches`. Returns how many of the `leaves` are
    /// to be evaluated, and whether any visit was begun.
    fn gather(
        &self,
        search: &Search<S>,
        leaves: &mut Vec<Leaf<S>>,
        evaluator: &impl Evaluator<Selection = S>,
        searches: usize,
    ) -> (usize, bool) {
        let (state, threads) = (&search.state, self.threads.load(Relaxed));
        let visits = search.root.expansion().map_or(0, |_| search.root.totals.visits());
        let each = (threads / (1 + visits / VISITS_PER_LEAF) as usize).clamp(1, evaluator.max_threads(state));
        let max_unfinished = if each > 1 { (threads / each) as u64 } else { u64::MAX };
        let wanted = evaluator.batch_size(state, visits / threads as u64).div_ceil(searches);
        leaves.resize_with(leaves.len().max(wanted), || Leaf::new(state));
        let (mut count, mut has_begun) = (0, false);
        for _ in 0..wanted {
            leaves[count].threads = each;
            match search.gather(&mut leaves[count], evaluator, max_unfinished) {
                Gathered::Leaf => count += 1,
                Gathered::Terminal => {}
                Gathered::Nothing => break,
            }
            has_begun = true;
        }
        (count, has_begun)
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
    pub fn prepare(&self, evaluator: &mut impl Evaluator<Selection = S>, worker: u64) {
        let search = self.read();
        evaluator.prepare(&search.state, search.root.expected_lead(), search.seed(), worker);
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
/// because no visit could be begun: all have been, or it has had to wait for other threads' leaves.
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
        let finished = joined.first().map_or(0, |(search, ..)| search.finished_visits.load(Relaxed));
        has_visited = false;
        for (shared, (search, leaves, count)) in searches.iter().zip(&mut joined) {
            let has_begun;
            (*count, has_begun) = shared.gather(search, leaves, evaluator, searches.len());
            has_visited |= has_begun;
        }
        if let Some((search, ..)) =
            joined.first().filter(|(search, ..)| !has_visited && !search.is_exhausted())
        {
            searches[0].wait(search, finished);
        }
        evaluator.evaluate(joined.iter_mut().flat_map(|(_, leaves, count)| &mut leaves[..*count]));
        for (shared, (search, leaves, count)) in searches.iter().zip(&mut joined) {
            std::thread::sleep(search.params.delay * *count as u32);
            leaves[..*count].iter_mut().for_each(|leaf| search.apply(leaf));
            if has_visited {
                shared.wake_waiting();
            }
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
