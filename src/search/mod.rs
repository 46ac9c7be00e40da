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
mod reuse;
mod tree;
mod worker;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::game::{Action, State};
use crate::rules::Colour;
pub use evaluator::{Evaluator, Expectation, Leaf, Ownership, Prior, Step, Style, Value};
pub use network_evaluator::NetworkEvaluator;
pub use playout_evaluator::PlayoutEvaluator;
pub use report::{Candidate, Report};
use reuse::Roots;
use tree::{Memory, Node};

/// How often the calling thread looks at the clock and calls the observer.
const TICK: Duration = Duration::from_millis(4);
/// Even with no time at all, the root's own evaluation is given this long.
const GRACE: Duration = Duration::from_millis(15);
/// The same with a network, whose first evaluation on a new size of board also arranges its weights.
const NETWORK_GRACE: Duration = Duration::from_secs(2);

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

/// Actions that one colour may not make, or the only ones that it may, in the first plies of a search.
#[derive(Clone, Debug, PartialEq)]
pub struct Restriction {
    pub colour: Colour,
    pub actions: Vec<Action>,
    /// Whether `actions` are the only ones allowed, rather than the ones to avoid.
    pub allow: bool,
    /// 1 restricts the root alone.
    pub plies: usize,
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
    roots: Roots,
    memory: Arc<Memory>,
}

impl Search {
    /// One thread runs for each evaluator. They must all be of one kind, and there must be one at least.
    pub fn new(evaluators: Vec<Box<dyn Evaluator>>, memory_bytes: usize) -> Self {
        Self { evaluators, running: Vec::new(), roots: Roots::default(), memory: Memory::new(memory_bytes) }
    }

    pub fn clear(&mut self) {
        self.roots.clear(&self.memory);
    }

    /// Searches `state`, in which the game must not have ended. With one thread and only a limit on visits, the
    /// same `seed` and the same earlier searches give the same report.
    pub fn run(
        &mut self,
        state: State,
        limits: Limits,
        restrictions: &[Restriction],
        seed: u64,
        observer: Observer,
    ) -> Report {
        let start = Instant::now();
        for worker in self.running.drain(..) {
            self.evaluators.push(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        // Deeper restrictions distort the values in the tree, so it is neither reused nor kept.
        let is_reusable = restrictions.iter().all(|restriction| restriction.plies <= 1);
        let style = self.evaluators[0].style();
        let (root, earlier) =
            if is_reusable { self.roots.find(&state, style, &self.memory) } else { Default::default() };
        let reused = earlier.as_ref().unwrap_or(&root);
        let puct = (style == Style::Puct).then(|| puct::Context::new(state.topology().len(), reused));
        let grace = if puct.is_some() { NETWORK_GRACE } else { GRACE };
        let expectation = root.totals.expectation(root.viewpoint());
        let shared = Arc::new(Shared {
            ownership: Mutex::new(Ownership::new(state.topology().len())),
            state,
            root,
            earlier,
            style,
            puct,
            memory: self.memory.clone(),
            restrictions: restrictions.to_vec(),
            most_visits: limits.visits.unwrap_or(u64::MAX),
            started_visits: AtomicU64::new(0),
            finished_visits: AtomicU64::new(0),
            stop: AtomicBool::new(false),
        });
        // Nothing is ever sent: the channel closes when the last worker ends.
        let (working, all_done) = mpsc::channel::<()>();
        for (index, mut evaluator) in (0..).zip(self.evaluators.drain(..)) {
            let (shared, working) = (shared.clone(), working.clone());
            self.running.push(std::thread::spawn(move || {
                evaluator.prepare(&shared.state, expectation, seed, index);
                worker::work(&shared, &mut *evaluator);
                drop(working);
                evaluator
            }));
        }
        drop(working);
        let wait = |time: Duration| all_done.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
        let until_deadline =
            || limits.deadline.map_or(TICK, |deadline| deadline.saturating_duration_since(Instant::now()));
        while wait(until_deadline().clamp(TICK / 8, TICK)) {
            let (now, wants_stop) = (Instant::now(), observer(&Progress { shared: &shared }));
            let is_past = |time: Option<Instant>| time.is_some_and(|time| now >= time);
            let may_stop = shared.root.expansion().is_some() || now >= start + grace;
            let is_done = || limits.deadline.is_some() && report::is_decided(&shared, is_past(limits.target));
            if may_stop && (wants_stop || is_past(limits.deadline) || is_done()) {
                shared.stop.store(true, Relaxed);
                wait(TICK / 2);
                break;
            }
        }
        report::report(&shared)
    }
}
