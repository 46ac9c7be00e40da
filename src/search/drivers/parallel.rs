//! Runs one shared search on several threads, against the clock, and keeps its tree for the next.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::shared::{SharedSearch, visit_while};
use super::stopping::{Limits, StoppingRule};
use super::workers::Workers;
use crate::go::game::State;
use crate::search::evaluators::{Evaluator, NetworkWork};
use crate::search::guidance::RootRanker;
use crate::search::params::SearchParams;
use crate::search::ranking;
use crate::search::report::Report;
use crate::search::restriction::Restriction;
use crate::search::reuse::TreeStore;

/// How often the calling thread looks at the clock and calls the observer.
const TICK: Duration = Duration::from_millis(4);
/// A cautious guess at how fast a tree is freed.
const BYTES_FREED_PER_SECOND: f32 = 5e8;

/// A running search, as its observer sees it.
pub struct Progress<'a>(&'a dyn Fn() -> Report);

impl Progress<'_> {
    /// The findings so far. This takes some tens of microseconds.
    pub fn report(&self) -> Report {
        self.0()
    }
}

/// Is called every few milliseconds during a search, on the calling thread, and returns whether to stop it.
pub type Observer<'a> = &'a mut dyn FnMut(&Progress) -> bool;

/// A [`ParallelSearch`], whatever its evaluators are.
pub trait Searcher: Send {
    /// Searches `state`, in which the game must not have ended. With one thread and only a limit on visits, the
    /// same seed and the same earlier searches give the same report.
    ///
    /// If a worker fails, the search starts again from nothing. If one fails again, it reports what it has found.
    fn search(
        &mut self,
        state: State,
        limits: Limits,
        restrictions: &[Restriction],
        terms: (SearchParams, Option<Arc<dyn RootRanker>>),
        observer: Observer,
    ) -> Report;

    /// [`Searcher::search`] with the default parameters and no ranker.
    fn run(
        &mut self,
        state: State,
        limits: Limits,
        restrictions: &[Restriction],
        seed: u64,
        observer: Observer,
    ) -> Report {
        self.search(
            state,
            limits,
            restrictions,
            (SearchParams { seed, ..SearchParams::default() }, None),
            observer,
        )
    }

    /// Forgets the earlier trees.
    fn clear(&mut self);

    /// What the network has done for all searches so far. It waits for the workers.
    fn network_work(&mut self) -> NetworkWork;
}

/// The workers and the trees, both kept from one search to the next.
pub struct ParallelSearch<E: Evaluator> {
    workers: Workers<E>,
    /// Stays open while workers that were told to stop are finishing a slow evaluation.
    running: Option<Receiver<()>>,
    flags: Arc<Flags>,
    pub(in crate::search) trees: TreeStore<E::Selection>,
}

#[derive(Default)]
struct Flags {
    stop: AtomicBool,
    /// A worker's failure leaves its tree in doubt.
    has_failed: AtomicBool,
}

impl<E: Evaluator> Searcher for ParallelSearch<E> {
    fn search(
        &mut self,
        state: State,
        limits: Limits,
        restrictions: &[Restriction],
        (params, ranker): (SearchParams, Option<Arc<dyn RootRanker>>),
        observer: Observer,
    ) -> Report {
        let report = self.attempt(state.clone(), limits, restrictions, (params, ranker.clone()), observer);
        if !self.flags.has_failed.load(Relaxed) {
            return report;
        }
        self.attempt(
            state,
            limits,
            restrictions,
            (SearchParams { seed: !params.seed, ..params }, ranker),
            observer,
        )
    }

    fn clear(&mut self) {
        self.trees.clear();
    }

    fn network_work(&mut self) -> NetworkWork {
        self.workers
            .start(|_, evaluator| evaluator.work())
            .iter()
            .fold(NetworkWork::default(), |sum, work| sum + work)
    }
}

impl<E: Evaluator> ParallelSearch<E> {
    /// One thread runs for each evaluator. There must be one at least.
    pub fn new(evaluators: Vec<E>, memory_bytes: usize) -> Self {
        let (workers, (running, flags)) = (Workers::new(evaluators), Default::default());
        Self { workers, running, flags, trees: TreeStore::new(memory_bytes) }
    }

    fn attempt(
        &mut self,
        state: State,
        limits: Limits,
        restrictions: &[Restriction],
        (params, ranker): (SearchParams, Option<Arc<dyn RootRanker>>),
        observer: Observer,
    ) -> Report {
        self.wait_for_workers();
        if std::mem::take(&mut self.flags).has_failed.load(Relaxed) {
            log::error!("a search failed, and its tree was thrown away");
            self.clear();
        }
        self.trees.set_params(params);
        let search = SharedSearch::from(self.trees.start(state, limits.visits, restrictions));
        let search = Arc::new(search.ranked_by(ranker));
        search.set_threads(self.workers.len());
        while self.run_workers(&search, limits, observer) && self.free_memory(&search, limits) {}
        self.trees.keep(&search.read());
        search.report()
    }

    fn wait_for_workers(&mut self) {
        self.running.take().into_iter().flatten().for_each(drop);
    }

    /// Runs the workers until they end or are stopped. Returns whether they ended only for lack of memory.
    fn run_workers(
        &mut self,
        shared: &Arc<SharedSearch<E::Selection>>,
        limits: Limits,
        observer: Observer,
    ) -> bool {
        // Nothing prunes the tree meanwhile, so this lock keeps nobody waiting.
        let (start, search, mut rule) = (Instant::now(), &*shared.read(), StoppingRule::default());
        let (expected, seed) = (search.root.expected_lead(), search.seed());
        let (shared, flags) = (shared.clone(), self.flags.clone());
        let running = self.running.insert(self.workers.start(move |worker, evaluator| {
            let work = || {
                evaluator.prepare(&shared.read().state, expected, seed, worker);
                let goes_on = || !flags.stop.load(Relaxed);
                while goes_on() && !shared.is_exhausted() && !shared.read().needs_memory() {
                    visit_while(&[&shared], evaluator, goes_on);
                    shared.review(&|| !goes_on());
                }
            };
            if catch_unwind(AssertUnwindSafe(work)).is_err() {
                flags.has_failed.store(true, Relaxed);
                flags.stop.store(true, Relaxed);
            }
        }));
        let is_running_after = |time: Duration| {
            std::iter::repeat_with(|| running.recv_timeout(time)).find_map(Result::err)
                == Some(RecvTimeoutError::Timeout)
        };
        let until_deadline =
            || limits.deadline.map_or(TICK, |deadline| deadline.saturating_duration_since(Instant::now()));
        while is_running_after(until_deadline().clamp(TICK / 8, TICK)) {
            let (now, wants_stop) = (Instant::now(), observer(&Progress(&|| ranking::report(search))));
            let is_late = limits.deadline.is_some_and(|deadline| now >= deadline);
            let may_stop = search.root.expansion().is_some() || now >= start + E::GRACE;
            if may_stop && (wants_stop || is_late || rule.is_decided(search, limits, now)) {
                self.flags.stop.store(true, Relaxed);
                is_running_after(TICK / 2);
                break;
            }
        }
        search.needs_memory() && !self.flags.stop.load(Relaxed) && !search.is_exhausted()
    }

    /// Returns whether the search can go on.
    fn free_memory(&mut self, search: &SharedSearch<E::Selection>, limits: Limits) -> bool {
        let time = Duration::from_secs_f32(self.trees.memory.used() as f32 / BYTES_FREED_PER_SECOND);
        if limits.deadline.is_some_and(|deadline| Instant::now() + time >= deadline) {
            return false;
        }
        self.wait_for_workers();
        self.trees.clear_now();
        search.prune();
        !search.read().needs_memory()
    }
}
