//! One search thread: it makes batches of visits, and sends the replies that are due.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::evaluators::EvaluatorStore;
use super::queue::{TaskQueue, WorkItem};
use super::reply::{self, ReplySink};
use super::task::{AnalysisTask, TaskSearch};
use crate::engine::Engine;
use crate::network::AnyNetwork;
use crate::search::{
    Evaluator, GraphEvaluator, KataGoEvaluator, PlayoutEvaluator, SharedSearch, visit_batch,
};

/// How long an evaluator that takes one leaf at a time stays with one search.
const SLICE: Duration = Duration::from_millis(5);
/// The wait while another thread evaluates the only leaf that there is.
const PAUSE: Duration = Duration::from_micros(200);

pub struct AnalysisWorker<'a> {
    engine: Engine,
    store: &'a EvaluatorStore,
    /// By their networks' identities.
    katago: FxHashMap<usize, KataGoEvaluator>,
    graph: Option<GraphEvaluator>,
    playouts: PlayoutEvaluator,
    seed: u64,
}

impl<'a> AnalysisWorker<'a> {
    pub fn new(engine: Engine, store: &'a EvaluatorStore, seed: u64) -> Self {
        Self {
            engine,
            store,
            katago: FxHashMap::default(),
            graph: None,
            playouts: PlayoutEvaluator::default(),
            seed,
        }
    }

    pub fn work(mut self, queue: &TaskQueue, output: &ReplySink) {
        let mut done = None;
        while let Some(item) = queue.next(done, Self::batch_size) {
            let is_connected = match &item {
                WorkItem::Finish(task) => reply::send(task, false, output),
                WorkItem::Visit(tasks) => {
                    if catch_unwind(AssertUnwindSafe(|| self.visit(tasks, queue))).is_err() {
                        tasks.iter().for_each(|task| task.has_failed.store(true, Relaxed));
                    }
                    let mut due = tasks.iter().filter(|task| !task.is_done() && task.is_report_due());
                    due.all(|task| reply::send(task, true, output))
                }
            };
            if !is_connected {
                queue.close(true);
            }
            done = Some(item);
        }
        self.katago.values().for_each(|used| log::info!("a thread made {} evaluations", used.evaluations));
    }

    fn batch_size(task: &AnalysisTask) -> usize {
        match &task.query.network {
            Some(AnyNetwork::KataGo(network)) => network.max_batch(task.query.game.rules.board.points()),
            _ => 1,
        }
    }

    fn visit(&mut self, tasks: &[Arc<AnalysisTask>], queue: &TaskQueue) {
        let engine = &self.engine;
        let searches = |task| {
            if let TaskSearch::Network(search) = &AnalysisTask::start(task, engine).search {
                Some(search)
            } else {
                None
            }
        };
        let searches: Vec<_> = tasks.iter().map(|task| &**task).filter_map(searches).collect();
        let has_visited = match (&tasks[0].query.network, &tasks[0].start(engine).search) {
            (Some(any @ AnyNetwork::KataGo(network)), _) => {
                let evaluator = self.katago.entry(any.identity()).or_insert_with(|| self.store.take(network));
                searches.first().inspect(|search| search.prepare(evaluator, self.seed));
                visit_batch(&searches, evaluator)
            }
            (Some(AnyNetwork::Graph(network)), TaskSearch::Network(search)) => {
                self.graph.take_if(|evaluator| !Arc::ptr_eq(evaluator.network(), network));
                for_a_slice(search, self.graph.get_or_insert_with(|| GraphEvaluator::new(network)), self.seed)
            }
            (_, TaskSearch::Playouts(search)) => for_a_slice(search, &mut self.playouts, self.seed),
            _ => true,
        };
        for task in tasks {
            task.start(engine).review(&|| task.is_terminated.load(Relaxed) || queue.is_abandoned());
        }
        if !has_visited {
            std::thread::sleep(PAUSE);
        }
    }
}

/// Returns whether any visit could be made.
fn for_a_slice<E: Evaluator>(search: &SharedSearch<E::Selection>, evaluator: &mut E, seed: u64) -> bool {
    search.prepare(evaluator, seed);
    let (start, has_visited) = (Instant::now(), visit_batch(&[search], evaluator));
    while has_visited && start.elapsed() < SLICE && visit_batch(&[search], evaluator) {}
    has_visited
}
