//! The search of one turn of a query.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::query::Query;
use crate::game::State;
use crate::search::{Puct, Rave, Report, Shared};

pub enum Search {
    Guided(Shared<Puct>),
    Sampled(Shared<Rave>),
    /// A variant's game that has ended.
    Over,
}

pub struct Started {
    pub state: State,
    pub search: Search,
    time: Instant,
    /// From that time.
    next_report: Mutex<Option<Duration>>,
}

pub struct Task {
    pub query: Arc<Query>,
    pub turn: usize,
    pub memory_bytes: usize,
    pub is_terminated: AtomicBool,
    /// A worker has failed in it, which leaves its tree in doubt.
    pub has_failed: AtomicBool,
    /// The first worker to take it up does this, so that the queue is not held up.
    pub started: OnceLock<Started>,
}

impl Task {
    pub fn new(query: Arc<Query>, turn: usize, memory_bytes: usize) -> Self {
        let (is_terminated, has_failed, started) = Default::default();
        Self { query, turn, memory_bytes, is_terminated, has_failed, started }
    }

    pub fn start(&self) -> &Started {
        self.started.get_or_init(|| {
            let (query, game) = (&*self.query, self.query.played.at(self.turn));
            let (mut state, mover) = (game.state().clone(), game.state().to_move());
            let is_over = game.is_idle(mover);
            if !is_over {
                state.hand_turn_to(mover);
            }
            let (visits, manner) = (query.visits(), query.options.tuning.for_analysis(&mut state));
            let search = match query.player {
                _ if is_over => Search::Over,
                Some(_) => Search::Guided(Shared::new(
                    state.clone(),
                    visits,
                    &query.restrictions,
                    manner,
                    self.memory_bytes,
                )),
                None => Search::Sampled(Shared::new(
                    state.clone(),
                    visits,
                    &query.restrictions,
                    manner,
                    self.memory_bytes,
                )),
            };
            Started {
                state,
                search,
                time: Instant::now(),
                next_report: Mutex::new(query.reports.map(|(first, _)| first)),
            }
        })
    }

    /// Whether it needs no further visit. However short its time, it gets one for the root and one for a move.
    pub fn is_done(&self) -> bool {
        let is_finished = |started: &Started| {
            let (is_spent, visits) = match &started.search {
                Search::Guided(search) => (search.is_spent(), search.visits()),
                Search::Sampled(search) => (search.is_spent(), search.visits()),
                Search::Over => (true, 0),
            };
            is_spent
                || visits >= 2
                    && self.query.options.seconds.is_some_and(|time| started.time.elapsed() >= time)
        };
        self.is_terminated.load(Relaxed)
            || self.has_failed.load(Relaxed)
            || self.started.get().is_some_and(is_finished)
    }

    /// Says so to one caller only.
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

impl Started {
    pub fn report(&self) -> Option<Report> {
        match &self.search {
            Search::Guided(search) => Some(search.report()),
            Search::Sampled(search) => Some(search.report()),
            Search::Over => None,
        }
    }
}
