//! Runs one shared search on several threads, against the clock, and keeps its tree for the next.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::shared::{SharedSearch, visit_while};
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
/// A worker waits this long when another is evaluating the leaf that it wants.
const COLLISION_PAUSE: Duration = Duration::from_micros(20);
/// A cautious guess at how fast a tree is freed.
const BYTES_FREED_PER_SECOND: f32 = 5e8;

/// When a search ends by itself. The default is never.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// New visits, not counting those of a reused tree.
    pub visits: Option<u64>,
    /// When to stop if the best move is clear.
    pub target: Option<Instant>,
    /// When to stop whatever happens.
    pub deadline: Option<Instant>,
}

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
    /// same `seed` and the same earlier searches give the same report.
    ///
    /// If a worker fails, the search starts again from nothing. If one fails again, it reports what it has found.
    fn run(
        &mut self,
        state: State,
        limits: Limits,
        restrictions: &[Restriction],
        seed: u64,
        observer: Observer,
    ) -> Report;

    /// For the searches to come.
    fn set_params(&mut self, params: SearchParams);

    /// For the next search.
    fn set_ranker(&mut self, ranker: Option<Arc<dyn RootRanker>>);

    /// Forgets the earlier trees.
    fn clear(&mut self);

    /// What the network has done for all searches so far. It waits for the workers.
    fn network_work(&mut self) -> NetworkWork;
}

/// The workers and the trees, both kept from one search to the next.
pub struct ParallelSearch<E: Evaluator> {
    evaluators: Vec<E>,
    /// Workers that were told to stop and may still be finishing a slow evaluation.
    running: Vec<JoinHandle<E>>,
    flags: Arc<Flags>,
    ranker: Option<Arc<dyn RootRanker>>,
    pub(in crate::search) trees: TreeStore<E::Selection>,
}

#[derive(Default)]
struct Flags {
    stop: AtomicBool,
    /// A worker's failure leaves its tree in doubt.
    has_failed: AtomicBool,
}

impl<E: Evaluator> Searcher for ParallelSearch<E> {
    fn run(
        &mut self,
        state: State,
        limits: Limits,
        restrictions: &[Restriction],
        seed: u64,
        observer: Observer,
    ) -> Report {
        let mut report = self.attempt(state.clone(), limits, restrictions, seed, observer);
        if self.flags.has_failed.load(Relaxed) {
            report = self.attempt(state, limits, restrictions, !seed, observer);
        }
        self.ranker = None;
        report
    }

    fn set_ranker(&mut self, ranker: Option<Arc<dyn RootRanker>>) {
        self.ranker = ranker;
    }

    fn set_params(&mut self, params: SearchParams) {
        self.trees.set_params(params);
    }

    fn clear(&mut self) {
        self.trees.clear();
    }

    fn network_work(&mut self) -> NetworkWork {
        self.join_workers();
        self.evaluators.iter().fold(NetworkWork::default(), |sum, evaluator| sum + evaluator.work())
    }
}

impl<E: Evaluator> ParallelSearch<E> {
    /// One thread runs for each evaluator. There must be one at least.
    pub fn new(evaluators: Vec<E>, memory_bytes: usize) -> Self {
        let (running, flags, ranker) = Default::default();
        Self { evaluators, running, flags, ranker, trees: TreeStore::new(memory_bytes) }
    }

    fn attempt(
        &mut self,
        state: State,
        limits: Limits,
        restrictions: &[Restriction],
        seed: u64,
        observer: Observer,
    ) -> Report {
        self.join_workers();
        if std::mem::take(&mut self.flags).has_failed.load(Relaxed) {
            log::error!("a search failed, and its tree was thrown away");
            self.clear();
        }
        let search = SharedSearch::from(self.trees.start(state, limits.visits, restrictions));
        let search = Arc::new(search.ranked_by(self.ranker.clone()));
        while self.run_workers(&search, limits, seed, observer) && self.free_memory(&search, limits) {}
        self.trees.keep(&search.read());
        search.report()
    }

    fn join_workers(&mut self) {
        self.evaluators.extend(self.running.drain(..).flat_map(JoinHandle::join));
    }

    /// Runs the workers until they end or are stopped. Returns whether they ended only for lack of memory.
    fn run_workers(
        &mut self,
        shared: &Arc<SharedSearch<E::Selection>>,
        limits: Limits,
        seed: u64,
        observer: Observer,
    ) -> bool {
        // Nothing prunes the tree meanwhile, so this lock keeps nobody waiting.
        let (start, search) = (Instant::now(), &*shared.read());
        let (root, expected) = (&search.root, search.root.expected_lead());
        // Going on with a tree must not repeat the random numbers that grew it.
        let seed = seed ^ root.totals.visits() << 32;
        // Nothing is ever sent: the channel closes when the last worker ends.
        let (working, all_done) = mpsc::channel::<()>();
        for (index, mut evaluator) in (0..).zip(self.evaluators.drain(..)) {
            let (shared, working, flags) = (shared.clone(), working.clone(), self.flags.clone());
            self.running.push(std::thread::spawn(move || {
                let work = || {
                    evaluator.prepare(&shared.read().state, expected, seed, index);
                    let goes_on = || !flags.stop.load(Relaxed);
                    while goes_on() && !shared.is_exhausted() && !shared.read().needs_memory() {
                        if !visit_while(&[&shared], &mut evaluator, goes_on) && !shared.is_exhausted() {
                            std::thread::sleep(COLLISION_PAUSE);
                        }
                        shared.review(&|| !goes_on());
                    }
                };
                if catch_unwind(AssertUnwindSafe(work)).is_err() {
                    flags.has_failed.store(true, Relaxed);
                    flags.stop.store(true, Relaxed);
                }
                drop(working);
                evaluator
            }));
        }
        drop(working);
        let wait = |time: Duration| all_done.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
        let until_deadline =
            || limits.deadline.map_or(TICK, |deadline| deadline.saturating_duration_since(Instant::now()));
        while wait(until_deadline().clamp(TICK / 8, TICK)) {
            let (now, wants_stop) = (Instant::now(), observer(&Progress(&|| ranking::report(search))));
            let is_past = |time: Option<Instant>| time.is_some_and(|time| now >= time);
            let may_stop = root.expansion().is_some() || now >= start + E::GRACE;
            let is_done = || limits.deadline.is_some() && ranking::is_decided(search, is_past(limits.target));
            if may_stop && (wants_stop || is_past(limits.deadline) || is_done()) {
                self.flags.stop.store(true, Relaxed);
                wait(TICK / 2);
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
        self.join_workers();
        self.trees.clear_now();
        search.prune();
        !search.read().needs_memory()
    }
}
