//! Which turns are searched, and by whom.
//!
//! A few are under way at once, and the rest wait by priority and then by age. Of those under way, the highest
//! priority gets three rounds in four, the next three in four of the rest, and so on. So a query that never ends
//! slows the others and does not starve them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::query::{Query, QueryTurn};
use super::task::AnalysisTask;

/// The turns under way for each thread, and at least. An urgent one may take a place among as many again.
const ACTIVE_PER_THREAD: usize = 4;
const MIN_ACTIVE: usize = 8;
/// What a waiting turn takes beside its query.
const TURN_BYTES: usize = 96;
/// More than a visit adds to a tree, beside a byte for each point.
const VISIT_BYTES: usize = 4096;

pub struct WaitingTurn {
    pub query: Arc<Query>,
    pub turn: usize,
    /// The last of a query's turns to leave also counts for the query.
    bytes: usize,
}

struct ActiveTask {
    task: Arc<AnalysisTask>,
    priority: i64,
    workers: usize,
    /// The round in which it was last taken up.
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
    /// A batch of visits for these, which share one evaluator.
    Visit(Vec<Arc<AnalysisTask>>),
    /// The last reply, which nothing follows since no other worker has the task.
    Finish(Arc<AnalysisTask>),
}

pub struct TaskQueue {
    ledger: Mutex<QueueState>,
    change: Condvar,
    is_abandoned: AtomicBool,
    threads: usize,
    /// The most for waiting turns, and for all trees.
    waiting_bytes: usize,
    tree_bytes: usize,
}

impl TaskQueue {
    pub fn new(threads: usize, waiting_bytes: usize, tree_bytes: usize) -> Self {
        let (ledger, change, is_abandoned) = Default::default();
        Self { ledger, change, is_abandoned, threads, waiting_bytes, tree_bytes }
    }

    fn lock(&self) -> MutexGuard<'_, QueueState> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// While the queue is full this waits, and so does the client.
    pub fn add(&self, query: &Arc<Query>, turns: &[QueryTurn]) {
        let is_full =
            |ledger: &mut QueueState| ledger.waiting_bytes > self.waiting_bytes && !self.is_abandoned();
        let mut ledger = self.change.wait_while(self.lock(), is_full).unwrap_or_else(PoisonError::into_inner);
        let last = turns.iter().max_by_key(|turn| Reverse(turn.priority)).map(|turn| turn.number);
        for &QueryTurn { number, priority } in turns {
            let (key, bytes) = (
                (Reverse(priority), ledger.arrivals),
                TURN_BYTES + if Some(number) == last { query.bytes() } else { 0 },
            );
            ledger.waiting.insert(key, WaitingTurn { query: query.clone(), turn: number, bytes });
            (ledger.arrivals, ledger.waiting_bytes) = (ledger.arrivals + 1, ledger.waiting_bytes + bytes);
        }
        self.change.notify_all();
    }

    /// Stops the turns that are `meant`. Gives those of them that were waiting, which the caller must answer.
    pub fn terminate(&self, is_meant: impl Fn(&Query, usize) -> bool) -> Vec<WaitingTurn> {
        let ledger = &mut *self.lock();
        for ActiveTask { task, .. } in
            ledger.active.iter().filter(|place| is_meant(&place.task.query, place.task.turn))
        {
            task.is_terminated.store(true, Relaxed);
        }
        let dropped = ledger.waiting.extract_if(.., |_, waiting| is_meant(&waiting.query, waiting.turn));
        let dropped: Vec<WaitingTurn> = dropped.map(|(_, waiting)| waiting).collect();
        ledger.waiting_bytes -= dropped.iter().map(|waiting| waiting.bytes).sum::<usize>();
        self.change.notify_all();
        dropped
    }

    /// No more will be added. If it is `abandoned`, what is there is not finished either.
    pub fn close(&self, abandoned: bool) {
        self.is_abandoned.fetch_or(abandoned, Relaxed);
        self.lock().is_closed = true;
        self.change.notify_all();
    }

    pub fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Relaxed)
    }

    /// Takes back the job that is `done`, and waits for another. `room` is how many tasks like this one fill a batch.
    pub fn next(&self, done: Option<WorkItem>, room: impl Fn(&AnalysisTask) -> usize) -> Option<WorkItem> {
        let mut ledger = self.lock();
        match &done {
            Some(WorkItem::Finish(task)) => ledger.active.retain(|place| !Arc::ptr_eq(&place.task, task)),
            Some(WorkItem::Visit(tasks)) => {
                let is_held =
                    |place: &&mut ActiveTask| tasks.iter().any(|task| Arc::ptr_eq(&place.task, task));
                ledger.active.iter_mut().filter(is_held).for_each(|place| place.workers -= 1);
            }
            None => {}
        }
        // A large tree is slow to free, so that is done without the lock.
        drop(ledger);
        drop(done);
        ledger = self.lock();
        self.change.notify_all();
        loop {
            self.admit(&mut ledger);
            if self.is_abandoned() || ledger.is_closed && ledger.active.is_empty() {
                return None;
            }
            if let Some(job) = self.choose(&mut ledger, &room) {
                return Some(job);
            }
            ledger = self.change.wait(ledger).unwrap_or_else(PoisonError::into_inner);
        }
    }

    fn admit(&self, ledger: &mut QueueState) {
        let usual = MIN_ACTIVE.max(ACTIVE_PER_THREAD * self.threads);
        // Half of the memory is divided among the places. Of the other half, a tree may take half of what is spare.
        let floor = self.tree_bytes / (4 * usual);
        while let Some(first) = ledger.waiting.first_entry() {
            let (Reverse(priority), places) = (first.key().0, &ledger.active);
            let is_urgent = places.iter().any(|place| place.priority < priority);
            if places.len() >= if is_urgent { 2 * usual } else { usual } {
                return;
            }
            let spare = self.tree_bytes / 2
                - places.iter().map(|place| place.task.memory_bytes - floor).sum::<usize>();
            let WaitingTurn { query, turn, bytes } = first.remove();
            let visits = usize::try_from(query.visits()).unwrap_or(usize::MAX);
            let needed = visits.saturating_mul(VISIT_BYTES + query.game.rules.board.points());
            let task = Arc::new(AnalysisTask::new(query, turn, needed.clamp(floor, floor + spare / 2)));
            ledger.active.push(ActiveTask { task, priority, workers: 0, served: 0, is_finishing: false });
            ledger.waiting_bytes -= bytes;
            self.change.notify_all();
        }
    }

    fn choose(&self, ledger: &mut QueueState, room: impl Fn(&AnalysisTask) -> usize) -> Option<WorkItem> {
        let mut open = Vec::new();
        for (order, place) in ledger.active.iter_mut().enumerate().filter(|(_, place)| !place.is_finishing) {
            match (place.task.is_done(), place.workers) {
                (true, 0) => {
                    place.is_finishing = true;
                    return Some(WorkItem::Finish(place.task.clone()));
                }
                (true, _) => {}
                (false, _) => open.push((order, place)),
            }
        }
        let mut priorities: Vec<i64> = open.iter().map(|(_, place)| place.priority).collect();
        priorities.sort_unstable_by_key(|&priority| Reverse(priority));
        priorities.dedup();
        ledger.round += 1;
        let priority = *priorities.get(ledger.round.trailing_zeros() as usize / 2).or(priorities.last())?;
        open.retain(|(_, place)| place.priority == priority);
        open.sort_by_key(|(_, place)| (place.workers, place.served));
        // The other threads are left their share.
        let (first, most) = (open[0].1.task.clone(), open.len().div_ceil(self.threads));
        let player = |task: &AnalysisTask| task.query.network.as_ref().map(|network| network.identity());
        open.retain(|(_, place)| player(&place.task) == player(&first));
        open.truncate(most.min(room(&first)));
        open.sort_by_key(|&(order, _)| order);
        let take = |(_, place): (usize, &mut ActiveTask)| {
            (place.workers, place.served) = (place.workers + 1, ledger.round);
            place.task.clone()
        };
        Some(WorkItem::Visit(open.into_iter().map(take).collect()))
    }
}
