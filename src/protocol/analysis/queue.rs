//! The scheduler: which turns are searched next, and by which workers.
//!
//! A *turn* is one position of a query, as in `analyzeTurns`. A *round* is one attempt to give a worker a batch.
//! A few are active at once, and the rest wait in order of priority and then of age. Of the active ones, the highest
//! priority gets three rounds in four, the next three in four of the rest, and so on. So a query that never ends
//! slows the others and does not starve them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::query::{Query, QueryTurn};
use super::task::AnalysisTask;

/// How many turns are active at once. Up to twice as many are, while waiting turns outrank an active one.
const ACTIVE_PER_THREAD: usize = 4;
const MIN_ACTIVE: usize = 8;
/// The memory that a waiting turn takes, apart from its query.
const TURN_BYTES: usize = 96;
/// An upper bound on what a visit adds to a tree, apart from a byte for each point.
const VISIT_BYTES: usize = 4096;

pub struct WaitingTurn {
    pub query: Arc<Query>,
    pub turn: usize,
    /// The last of a query's turns to leave the queue is also charged for the query's memory.
    bytes: usize,
}

struct ActiveTask {
    task: Arc<AnalysisTask>,
    priority: i64,
    workers: usize,
    /// The round in which a worker last took it.
    served: u64,
    /// Its last reply is being written.
    is_finishing: bool,
}

#[derive(Default)]
struct QueueState {
    /// By priority and arrival.
    waiting: BTreeMap<(Reverse<i64>, u64), WaitingTurn>,
    waiting_bytes: usize,
    arrivals: u64,
    /// In order of admission.
    active: Vec<ActiveTask>,
    round: u64,
    is_closed: bool,
}

pub enum WorkItem {
    /// A batch of visits for these, which share one evaluator, and how many threads there are for each.
    Visit(Vec<Arc<AnalysisTask>>, usize),
    /// Send the final reply. No other worker has the task, so no report can follow it.
    Finish(Arc<AnalysisTask>),
}

pub struct TaskQueue {
    state: Mutex<QueueState>,
    change: Condvar,
    is_abandoned: AtomicBool,
    threads: usize,
    max_waiting_bytes: usize,
    max_tree_bytes: usize,
}

impl TaskQueue {
    pub fn new(threads: usize, max_waiting_bytes: usize, max_tree_bytes: usize) -> Self {
        let (state, change, is_abandoned) = Default::default();
        Self { state, change, is_abandoned, threads, max_waiting_bytes, max_tree_bytes }
    }

    fn lock(&self) -> MutexGuard<'_, QueueState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// While the queue is full this waits, and so does the client.
    pub fn add(&self, query: &Arc<Query>, turns: &[QueryTurn]) {
        let is_full =
            |state: &mut QueueState| state.waiting_bytes > self.max_waiting_bytes && !self.is_abandoned();
        let mut state = self.change.wait_while(self.lock(), is_full).unwrap_or_else(PoisonError::into_inner);
        // The turn that leaves last has the lowest priority, and is the latest among equals.
        let last = turns.iter().max_by_key(|turn| Reverse(turn.priority)).map(|turn| turn.number);
        for &QueryTurn { number, priority } in turns {
            let (key, bytes) = (
                (Reverse(priority), state.arrivals),
                TURN_BYTES + if Some(number) == last { query.bytes() } else { 0 },
            );
            state.waiting.insert(key, WaitingTurn { query: query.clone(), turn: number, bytes });
            (state.arrivals, state.waiting_bytes) = (state.arrivals + 1, state.waiting_bytes + bytes);
        }
        self.change.notify_all();
    }

    /// Stops the turns that `is_meant` selects. Returns those that were still waiting, which the caller must answer.
    pub fn terminate(&self, is_meant: impl Fn(&Query, usize) -> bool) -> Vec<WaitingTurn> {
        let state = &mut *self.lock();
        for ActiveTask { task, .. } in
            state.active.iter().filter(|active| is_meant(&active.task.query, active.task.turn))
        {
            task.is_terminated.store(true, Relaxed);
        }
        let dropped = state.waiting.extract_if(.., |_, waiting| is_meant(&waiting.query, waiting.turn));
        let dropped: Vec<WaitingTurn> = dropped.map(|(_, waiting)| waiting).collect();
        state.waiting_bytes -= dropped.iter().map(|waiting| waiting.bytes).sum::<usize>();
        self.change.notify_all();
        dropped
    }

    /// Marks the end of input. If `abandoned`, the remaining turns are dropped too.
    pub fn close(&self, abandoned: bool) {
        self.is_abandoned.fetch_or(abandoned, Relaxed);
        self.lock().is_closed = true;
        self.change.notify_all();
    }

    pub fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Relaxed)
    }

    /// Takes back the item that a worker has `done`, and waits for its next; `None` means that it should end.
    /// `capacity` says how many tasks fit in one batch of a given task's evaluator.
    pub fn next(
        &self,
        done: Option<WorkItem>,
        capacity: impl Fn(&AnalysisTask) -> usize,
    ) -> Option<WorkItem> {
        let mut state = self.lock();
        match &done {
            Some(WorkItem::Finish(task)) => state.active.retain(|active| !Arc::ptr_eq(&active.task, task)),
            Some(WorkItem::Visit(tasks, _)) => {
                let is_held =
                    |active: &&mut ActiveTask| tasks.iter().any(|task| Arc::ptr_eq(&active.task, task));
                state.active.iter_mut().filter(is_held).for_each(|active| active.workers -= 1);
            }
            None => {}
        }
        // A large tree is slow to free, so that is done without the lock.
        drop(state);
        drop(done);
        state = self.lock();
        self.change.notify_all();
        loop {
            self.admit(&mut state);
            if self.is_abandoned() || state.is_closed && state.active.is_empty() {
                return None;
            }
            if let Some(item) = self.choose(&mut state, &capacity) {
                return Some(item);
            }
            state = self.change.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    fn admit(&self, state: &mut QueueState) {
        let max_active = MIN_ACTIVE.max(ACTIVE_PER_THREAD * self.threads);
        // Half of the memory is reserved equally for up to `2 * max_active` tasks. The other half is a pool, and a new
        // task may take half of what is left in it.
        let reserved = self.max_tree_bytes / (4 * max_active);
        while let Some(first) = state.waiting.first_entry() {
            let (Reverse(priority), active) = (first.key().0, &state.active);
            let is_urgent = active.iter().any(|active| active.priority < priority);
            if active.len() >= if is_urgent { 2 * max_active } else { max_active } {
                return;
            }
            let spare = self.max_tree_bytes / 2
                - active.iter().map(|active| active.task.memory_bytes - reserved).sum::<usize>();
            let WaitingTurn { query, turn, bytes } = first.remove();
            let visits = usize::try_from(query.visits()).unwrap_or(usize::MAX);
            let needed = visits.saturating_mul(VISIT_BYTES + query.game.rules.board.points());
            let task = Arc::new(AnalysisTask::new(query, turn, needed.clamp(reserved, reserved + spare / 2)));
            state.active.push(ActiveTask { task, priority, workers: 0, served: 0, is_finishing: false });
            state.waiting_bytes -= bytes;
            self.change.notify_all();
        }
    }

    fn choose(&self, state: &mut QueueState, capacity: impl Fn(&AnalysisTask) -> usize) -> Option<WorkItem> {
        let mut open = Vec::new();
        for (order, active) in state.active.iter_mut().enumerate().filter(|(_, active)| !active.is_finishing)
        {
            match (active.task.is_done(), active.workers) {
                (true, 0) => {
                    active.is_finishing = true;
                    return Some(WorkItem::Finish(active.task.clone()));
                }
                (true, _) => {}
                (false, _) => open.push((order, active)),
            }
        }
        let mut priorities: Vec<i64> = open.iter().map(|(_, active)| active.priority).collect();
        priorities.sort_unstable_by_key(|&priority| Reverse(priority));
        priorities.dedup();
        state.round += 1;
        // This index is 0 in three rounds of four, 1 in three of sixteen, and so on.
        let priority = *priorities.get(state.round.trailing_zeros() as usize / 2).or(priorities.last())?;
        let threads_each = self.threads / open.len();
        open.retain(|(_, active)| active.priority == priority);
        open.sort_by_key(|(_, active)| (active.workers, active.served));
        // Take only this thread's share, so that the others have work.
        let (first, most) = (open[0].1.task.clone(), open.len().div_ceil(self.threads));
        let network = |task: &AnalysisTask| task.query.network.as_ref().map(|network| network.identity());
        open.retain(|(_, active)| network(&active.task) == network(&first));
        open.truncate(most.min(capacity(&first)));
        open.sort_by_key(|&(order, _)| order);
        let take = |(_, active): (usize, &mut ActiveTask)| {
            (active.workers, active.served) = (active.workers + 1, state.round);
            active.task.clone()
        };
        Some(WorkItem::Visit(open.into_iter().map(take).collect(), threads_each))
    }
}
