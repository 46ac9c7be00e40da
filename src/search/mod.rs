//! Monte Carlo tree search: one tree, shared by worker threads that each have an [`Evaluator`].
//!
//! An edge is one [`Step`], credited to whoever makes it, which covers long turns and three colours. Workers walk
//! the tree with a real [`State`], so every rule holds inside it, superko included.

mod evaluator;
mod network_evaluator;
mod playout_evaluator;
mod puct;
mod rave;
mod report;
mod restriction;
mod reuse;
#[cfg(test)]
mod tests;
mod tree;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::game::State;
pub use evaluator::{Evaluator, Expectation, Leaf, Ownership, Prior, Step, Style, Value};
pub use network_evaluator::NetworkEvaluator;
pub use playout_evaluator::PlayoutEvaluator;
pub use report::{Candidate, Report};
pub use restriction::{Binding, Restriction};
use reuse::Roots;
use tree::{Expansion, Memory, Node};

/// How often the calling thread looks at the clock and calls the observer.
const TICK: Duration = Duration::from_millis(4);
/// Even with no time at all, the root's own evaluation is given this long.
const GRACE: Duration = Duration::from_millis(15);
/// The same with a network, whose first evaluation on a new size of board also arranges its weights.
const NETWORK_GRACE: Duration = Duration::from_secs(2);
/// A cautious guess at how fast a tree is freed.
const BYTES_FREED_A_SECOND: f32 = 5e8;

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

/// What the workers of one search share.
struct Shared {
    state: State,
    root: Arc<Node>,
    /// The position's node in an earlier tree, if `root` is to take over its children.
    earlier: Option<Arc<Node>>,
    style: Style,
    /// Present under PUCT.
    puct: Option<puct::Context>,
    memory: Arc<Memory>,
    restrictions: Vec<Restriction>,
    most_visits: u64,
    started_visits: AtomicU64,
    finished_visits: AtomicU64,
    stop: AtomicBool,
    ownership: Mutex<Ownership>,
}

impl Shared {
    /// What binds the mover in a position below the root.
    #[inline]
    fn binding(&self, state: &State) -> Binding<'_> {
        Binding::new(&self.restrictions, state.to_move(), state.ply() - self.state.ply())
    }

    /// A playout tells something new even in a tree that cannot grow, but a network would only repeat itself.
    fn needs_room(&self) -> bool {
        self.style == Style::Puct && self.memory.is_full() && self.root.expansion().is_some()
    }
}

/// A running search, as its observer sees it.
pub struct Progress<'a> {
    shared: &'a Shared,
}

impl Progress<'_> {
    /// The findings so far. This takes some tens of microseconds.
    pub fn report(&self) -> Report {
        report::report(self.shared)
    }
}

/// Looks in on a search every few milliseconds, on the calling thread, and returns whether to stop it.
pub type Observer<'a> = &'a mut dyn FnMut(&Progress) -> bool;

/// The workers and the tree, both kept from one search to the next.
pub struct Search {
    evaluators: Vec<Box<dyn Evaluator>>,
    /// Workers that were told to stop and may still be finishing a slow evaluation.
    running: Vec<JoinHandle<Box<dyn Evaluator>>>,
    /// Whether a worker has failed, which leaves its tree in doubt.
    has_failed: Arc<AtomicBool>,
    roots: Roots,
    memory: Arc<Memory>,
}

impl Search {
    /// One thread runs for each evaluator. They must all be of one kind, and there must be one at least.
    pub fn new(evaluators: Vec<Box<dyn Evaluator>>, memory_bytes: usize) -> Self {
        let (has_failed, roots) = Default::default();
        Self { evaluators, running: Vec::new(), has_failed, roots, memory: Memory::new(memory_bytes) }
    }

    pub fn clear(&mut self) {
        self.roots.truncate(0, &self.memory);
    }

    /// Searches `state`, in which the game must not have ended. With one thread and only a limit on visits, the
    /// same `seed` and the same earlier searches give the same report.
    ///
    /// If a worker fails, the search starts again from nothing. If one fails again, it reports what it has found.
    pub fn run(
        &mut self,
        state: State,
        limits: Limits,
        restrictions: &[Restriction],
        seed: u64,
        observer: Observer,
    ) -> Report {
        let report = self.attempt(state.clone(), limits, restrictions, seed, observer);
        if self.has_failed.load(Relaxed) {
            self.attempt(state, limits, restrictions, !seed, observer)
        } else {
            report
        }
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
        if self.has_failed.swap(false, Relaxed) {
            log::error!("a search failed, and its tree was thrown away");
            self.clear();
        }
        let is_reusable = !restrictions.iter().any(Restriction::reaches_below_root);
        let mut shared = Arc::new(self.prepare(state, limits, restrictions, is_reusable));
        while self.work(&shared, limits, seed, observer) && self.make_room(&mut shared, limits) {}
        if is_reusable {
            self.roots.keep(&shared.state, &shared.root);
        }
        report::report(&shared)
    }

    fn join_workers(&mut self) {
        self.evaluators.extend(self.running.drain(..).flat_map(JoinHandle::join));
    }

    fn prepare(&mut self, state: State, limits: Limits, restrictions: &[Restriction], reuse: bool) -> Shared {
        let style = self.evaluators[0].style();
        let is_bound = Binding::new(restrictions, state.to_move(), 0).binds();
        // An inner node may lack steps that a root needs, and a restriction may need any step with its own prior.
        let is_fit = |node: &Expansion| match style {
            Style::Rave => node.is_complete || !is_bound,
            Style::Puct => {
                node.is_complete && !(is_bound && node.edges.iter().any(|edge| edge.prior.value == 0.0))
            }
        };
        let (root, earlier) =
            if reuse { self.roots.find(&state, is_fit, &self.memory) } else { Default::default() };
        let reused = earlier.as_ref().unwrap_or(&root);
        Shared {
            puct: (style == Style::Puct).then(|| puct::Context::new(state.topology().len(), reused)),
            ownership: Mutex::new(Ownership::new(state.topology().len())),
            state,
            root,
            earlier,
            style,
            memory: self.memory.clone(),
            restrictions: restrictions.to_vec(),
            most_visits: limits.visits.unwrap_or(u64::MAX),
            started_visits: AtomicU64::new(0),
            finished_visits: AtomicU64::new(0),
            stop: AtomicBool::new(false),
        }
    }

    /// Runs the workers until they end or are stopped. Says whether they ended only for lack of room.
    fn work(&mut self, shared: &Arc<Shared>, limits: Limits, seed: u64, observer: Observer) -> bool {
        let start = Instant::now();
        let grace = if shared.puct.is_some() { NETWORK_GRACE } else { GRACE };
        let expectation = shared.root.totals.expectation(shared.root.viewpoint());
        // Going on with a tree must not replay the chances that grew it.
        let seed = seed ^ shared.root.totals.visits() << 32;
        // Nothing is ever sent: the channel closes when the last worker ends.
        let (working, all_done) = mpsc::channel::<()>();
        for (index, mut evaluator) in (0..).zip(self.evaluators.drain(..)) {
            let (shared, working, has_failed) = (shared.clone(), working.clone(), self.has_failed.clone());
            self.running.push(std::thread::spawn(move || {
                let work = || {
                    evaluator.prepare(&shared.state, expectation, seed, index);
                    worker::work(&shared, &mut *evaluator);
                };
                if catch_unwind(AssertUnwindSafe(work)).is_err() {
                    has_failed.store(true, Relaxed);
                    shared.stop.store(true, Relaxed);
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
            let (now, wants_stop) = (Instant::now(), observer(&Progress { shared }));
            let is_past = |time: Option<Instant>| time.is_some_and(|time| now >= time);
            let may_stop = shared.root.expansion().is_some() || now >= start + grace;
            let is_done = || limits.deadline.is_some() && report::is_decided(shared, is_past(limits.target));
            if may_stop && (wants_stop || is_past(limits.deadline) || is_done()) {
                shared.stop.store(true, Relaxed);
                wait(TICK / 2);
                break;
            }
        }
        shared.needs_room()
            && !shared.stop.load(Relaxed)
            && shared.started_visits.load(Relaxed) < shared.most_visits
    }

    /// Frees half of the memory, starting with the least visited subtrees. Says whether the search can go on.
    fn make_room(&mut self, shared: &mut Arc<Shared>, limits: Limits) -> bool {
        let time = Duration::from_secs_f32(self.memory.used() as f32 / BYTES_FREED_A_SECOND);
        if limits.deadline.is_some_and(|deadline| Instant::now() + time >= deadline) {
            return false;
        }
        self.join_workers();
        self.roots.release();
        let Some(shared) = Arc::get_mut(shared) else { return false };
        shared.earlier = None;
        let Some(root) = Arc::get_mut(&mut shared.root) else { return false };
        let mut visits = 1;
        while self.memory.share_used() > 0.5 && visits < root.totals.visits() {
            root.shed(visits);
            visits *= 2;
        }
        !self.memory.is_full()
    }
}
