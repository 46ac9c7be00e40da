//! A review's time and visits, counted in *shares*. One share is what the options allow for a position.

use std::time::{Duration, Instant};

use crate::engine::Options;
use crate::search::Limits;
use crate::solver::local::NODES_PER_EVAL;
use crate::solver::prover::{Effort, Stop};

/// A game has hundreds of positions, so each gets less time than a move in play does.
const DEFAULT_TIME: Duration = Duration::from_secs(1);
/// Longer shares are taken as this, which an `Instant` can hold many times over.
const A_DAY: Duration = Duration::from_secs(86_400);
/// The reader's evaluations are far cheaper than a search's, and with fewer than these it proves little.
const LEAST_READING_VISITS: u64 = 100;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Share {
    time: Option<Duration>,
    visits: Option<u64>,
}

impl Share {
    pub fn of(options: &Options) -> Self {
        let time = options.seconds.or(options.visits.is_none().then_some(DEFAULT_TIME));
        Self { time: time.map(|time| time.min(A_DAY)), visits: options.visits }
    }

    /// For a search of so many `shares` that starts now.
    pub fn limits(self, shares: f32) -> Limits {
        Limits {
            visits: self.visits.map(|visits| ((visits as f32 * shares) as u64).max(1)),
            target: None,
            deadline: self.time.map(|time| Instant::now() + time.mul_f32(shares)),
        }
    }

    pub fn effort(self, shares: f32, stop: Stop) -> Effort {
        let Limits { visits, deadline, .. } = self.limits(shares);
        let visits = visits.unwrap_or(u64::MAX).clamp(LEAST_READING_VISITS, u64::from(u32::MAX));
        Effort { nodes: visits as i64 * NODES_PER_EVAL, deadline, stop }
    }

    /// What to book for work that was given so many `shares`. A limit on visits keeps the clock out of it, so that a
    /// seeded review repeats.
    pub fn used(self, shares: f32, start: Instant) -> f32 {
        match self.time.filter(|time| self.visits.is_none() && !time.is_zero()) {
            Some(time) => start.elapsed().div_duration_f32(time),
            None => shares,
        }
    }
}
