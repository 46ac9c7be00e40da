//! One search thread: it makes batches of visits, and sends the replies that are due.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::evaluators::{EvaluatorStore, NetworkEvaluator};
use super::queue::{TaskQueue, WorkItem};
use super::reply::{self, ReplySink};
use super::task::{AnalysisTask, TaskSearch};
use crate::engine::Engine;
use crate::network::AnyNetwork;
use crate::search::{Evaluator, PlayoutEvaluator, SharedSearch, visit_batch};

/// How long an evaluator that takes one leaf at a time stays with one search.
const SLICE: Duration = Duration::from_millis(5);

pub struct AnalysisWorker<'a> {
    engine: Engine,
    store: &'a EvaluatorStore,
    /// By their networks' identities.
    evaluators: FxHashMap<usize, NetworkEvaluator>,
    playouts: PlayoutEvaluator,
    number: u64,
}

impl<'a> AnalysisWorker<'a> {
    pub fn new(engine: Engine, store: &'a EvaluatorStore, number: u64) -> Self {
        Self {
            engine,
            store,
            evaluators: FxHashMap::default(),
            playouts: PlayoutEvaluator::default(),
            number,
        }
    }

    pub fn work(mut self, queue: &TaskQueue, output: &ReplySink) {
        let mut done = None;
        while let Some(item) = queue.next(done, Self::batch_size) {
            let is_connected = match &item {
                WorkItem::Finish(task) => reply::send(task, false, output),
                WorkItem::Visit(tasks, threads) => {
                    if catch_unwind(AssertUnwindSafe(|| self.visit(tasks, *threads, queue))).is_err() {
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
        for evaluator in self.evaluators.values() {
            if let NetworkEvaluator::KataGo(used) = evaluator {
                log::info!("a thread made {} evaluations", used.evaluations);
            }
        }
    }

    fn batch_size(task: &AnalysisTask) -> usize {
        match &task.query.network {
            Some(AnyNetwork::KataGo(network)) => network.max_batch(task.query.game.rules.board.points()),
            _ => 1,
        }
    }

    fn visit(&mut self, tasks: &[Arc<AnalysisTask>], threads: usize, queue: &TaskQueue) {
        let engine = &self.engine;
        let searches = |task| {
            if let TaskSearch::Network(search) = &AnalysisTask::start(task, engine).search {
                Some(search)
            } else {
                None
            }
        };
        let searches: Vec<_> = tasks.iter().map(|task| &**task).filter_map(searches).collect();
        searches.iter().for_each(|search| search.set_threads(threads));
        let evaluator = tasks[0].query.network.as_ref().map(|network| {
            self.evaluators.entry(network.identity()).or_insert_with(|| self.store.evaluator(network))
        });
        match (evaluator, &tasks[0].start(engine).search) {
            (Some(NetworkEvaluator::KataGo(evaluator)), _) => {
                searches.first().inspect(|search| search.prepare(&mut **evaluator, self.number));
                visit_batch(&searches, &mut **evaluator);
            }
            (Some(NetworkEvaluator::Graph(evaluator)), TaskSearch::Network(search)) => {
                for_a_slice(search, &mut **evaluator, self.number);
            }
            (_, TaskSearch::Playouts(search)) => for_a_slice(search, &mut self.playouts, self.number),
            _ => {}
        }
        for task in tasks {
            task.start(engine).review(&|| task.is_terminated.load(Relaxed) || queue.is_abandoned());
        }
    }
}

fn for_a_slice<E: Evaluator>(search: &SharedSearch<E::Selection>, evaluator: &mut E, worker: u64) {
    search.prepare(evaluator, worker);
    let start = Instant::now();
    while visit_batch(&[search], evaluator) && start.elapsed() < SLICE {}
}
