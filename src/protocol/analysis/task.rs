//! The search of one turn of a query.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::human::HumanOpinion;
use super::query::Query;
use crate::engine::{Engine, Options};
use crate::go::game::State;
use crate::search::{Limits, Puct, Rave, Report, SharedSearch};

pub enum TaskSearch {
    Network(SharedSearch<Puct>),
    Playouts(SharedSearch<Rave>),
    /// A variant's game that has ended.
    Over,
}

pub struct StartedTask {
    pub state: State,
    pub search: TaskSearch,
    pub human: Option<HumanOpinion>,
    time: Instant,
    /// Measured from `time`.
    next_report: Mutex<Option<Duration>>,
}

pub struct AnalysisTask {
    pub query: Arc<Query>,
    pub turn: usize,
    pub memory_bytes: usize,
    pub is_terminated: AtomicBool,
    /// A worker has panicked in it, so its tree cannot be trusted.
    pub has_failed: AtomicBool,
    /// Set by the first worker to take the task, so that the game is not replayed under the queue's lock.
    pub started: OnceLock<StartedTask>,
}

impl AnalysisTask {
    pub fn new(query: Arc<Query>, turn: usize, memory_bytes: usize) -> Self {
        let (is_terminated, has_failed, started) = Default::default();
        Self { query, turn, memory_bytes, is_terminated, has_failed, started }
    }

    /// The `engine` lends its networks to the task's ranker.
    pub fn start(&self, engine: &Engine) -> &StartedTask {
        self.started.get_or_init(|| {
            let (query, mut engine, time) = (&*self.query, engine.sibling(), Instant::now());
            let (visits, restrictions, bytes) = (query.visits(), &query.restrictions, self.memory_bytes);
            engine.game = query.game.after(self.turn);
            engine.options =
                Options { threads: 1, memory_mb: bytes.div_ceil(1 << 20), ..query.options.clone() };
            let deadline = query.options.seconds.and_then(|seconds| time.checked_add(seconds));
            let limits =
                Limits { visits: Some(visits).filter(|&visits| visits < u64::MAX), target: None, deadline };
            let analysis = engine.prepare_analysis(engine.game.state().to_move(), limits, restrictions);
            let state = analysis.as_ref().map_or(engine.game.state(), |(state, ..)| state).clone();
            let search = match analysis {
                None => TaskSearch::Over,
                Some((root, params, ranker)) if query.network.is_some() => TaskSearch::Network(
                    SharedSearch::new(root, visits, restrictions, params, bytes).ranked_by(Some(ranker)),
                ),
                Some((root, params, ranker)) => TaskSearch::Playouts(
                    SharedSearch::new(root, visits, restrictions, params, bytes).ranked_by(Some(ranker)),
                ),
            };
            StartedTask {
                human: HumanOpinion::of(query, &state),
                state,
                search,
                time,
                next_report: Mutex::new(query.reports.map(|(first, _)| first)),
            }
        })
    }

    /// Whether it needs no further visit. However short its time, it gets one for the root and one for a move.
    pub fn is_done(&self) -> bool {
        let is_finished = |started: &StartedTask| {
            let (is_spent, visits) = match &started.search {
                TaskSearch::Network(search) => (search.is_exhausted(), search.visits()),
                TaskSearch::Playouts(search) => (search.is_exhausted(), search.visits()),
                TaskSearch::Over => (true, 0),
            };
            is_spent
                || visits >= 2
                    && self.query.options.seconds.is_some_and(|time| started.time.elapsed() >= time)
        };
        self.is_terminated.load(Relaxed)
            || self.has_failed.load(Relaxed)
            || self.started.get().is_some_and(is_finished)
    }

    /// Returns true to only one caller for each report.
    pub fn is_report_due(&self) -> bool {
        let Some((started, (_, every))) = self.started.get().zip(self.query.reports) else { return false };
        let (Ok(mut next), now) = (started.next_report.try_lock(), started.time.elapsed()) else {
            return false;
        };
        let is_due = next.is_some_and(|due| now >= due);
        if is_due {
            *next = now.checked_add(every);
        }
        is_due
    }
}

impl StartedTask {
    pub fn review(&self, stop: &dyn Fn() -> bool) {
        match &self.search {
            TaskSearch::Network(search) => search.review(stop),
            TaskSearch::Playouts(search) => search.review(stop),
            TaskSearch::Over => {}
        }
    }

    pub fn report(&self) -> Option<Report> {
        match &self.search {
            TaskSearch::Network(search) => Some(search.report()),
            TaskSearch::Playouts(search) => Some(search.report()),
            TaskSearch::Over => None,
        }
    }
}
