//! How an engine is to play.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::human::HumanParams;
use super::resigning::Resignation;
use super::skill::Skill;
use crate::go::clock::{DEFAULT_LAG, TimeBudget};
use crate::go::game::State;
use crate::go::rules::Colour;
use crate::search::{Limits, SearchParams};
use crate::solver::local::NODES_PER_EVAL;
use crate::solver::prover::{Effort, Stop};

pub const MAX_THREADS: usize = 256;
/// The time for a move when nothing else limits it.
const DEFAULT_TIME: Duration = Duration::from_secs(3);
/// An opponent may have left, or be a correspondent, so pondering does not go on for ever.
const DEFAULT_PONDER: Duration = Duration::from_secs(300);
/// Longer limits are taken as this, which an `Instant` can hold on every system.
const A_YEAR: Duration = Duration::from_secs(365 * 86_400);

/// What `--model` says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ModelOption {
    /// The built-in networks, where one suits the game.
    #[default]
    Embedded,
    /// Playouts alone.
    None,
    /// The installed networks where they suit the game and the job, and otherwise the built-in ones.
    Best,
    /// A network file where it suits the game, and otherwise the built-in ones.
    File(PathBuf),
}

/// An engine's settings. `model` and `lag` are read once, when it starts.
#[derive(Clone, Debug)]
pub struct Options {
    pub threads: usize,
    /// The most time for one move.
    pub seconds: Option<Duration>,
    /// The most new visits for one move.
    pub visits: Option<u64>,
    /// `None` draws a new one for each game.
    pub seed: Option<u64>,
    pub model: ModelOption,
    pub skill: Skill,
    pub resign: bool,
    pub resignation: Resignation,
    pub ponder: bool,
    /// The most time after one move, on the opponent's time.
    pub ponder_seconds: Option<Duration>,
    /// Whether to capture dead stones before passing.
    pub cleanup: bool,
    /// The most memory for the tree and the evaluation cache, in megabytes.
    pub memory_mb: usize,
    /// The time that a move is assumed to lose on its way to the referee.
    pub lag: Duration,
    pub params: KataGoParams,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            seconds: None,
            visits: None,
            seed: None,
            model: ModelOption::default(),
            skill: Skill::FULL,
            resign: true,
            resignation: Resignation::default(),
            ponder: false,
            ponder_seconds: Some(DEFAULT_PONDER),
            cleanup: false,
            memory_mb: 1024,
            lag: DEFAULT_LAG,
            params: KataGoParams::default(),
        }
    }
}

impl Options {
    /// What reading that starts at `now` may take.
    pub fn effort<'a>(&self, now: Instant, stop: Stop<'a>) -> Effort<'a> {
        let time = self.seconds.or(self.visits.is_none().then_some(DEFAULT_TIME));
        let nodes = self.visits.map_or(i64::MAX, |visits| {
            i64::try_from(visits).unwrap_or(i64::MAX).saturating_mul(NODES_PER_EVAL)
        });
        Effort { nodes: nodes.min(i64::MAX / 2), deadline: time.map(|time| now + time.min(A_YEAR)), stop }
    }

    /// The limits for pondering that starts now.
    pub(super) fn ponder_limits(&self) -> Limits {
        let deadline = Instant::now() + self.ponder_seconds.unwrap_or(A_YEAR).min(A_YEAR);
        Limits { visits: self.params.ponder_visits(), target: None, deadline: Some(deadline) }
    }

    /// The limits for a move that starts now. A clock's budget can only shorten them.
    pub(super) fn limits(&self, budget: Option<TimeBudget>) -> Limits {
        let own = self.seconds.or((self.visits.is_none() && budget.is_none()).then_some(DEFAULT_TIME));
        let now = Instant::now();
        let within = |granted: Option<Duration>| {
            own.into_iter().chain(granted).min().map(|time| now + time.min(A_YEAR))
        };
        Limits {
            visits: self.visits,
            target: within(budget.map(|budget| budget.target)),
            deadline: within(budget.map(|budget| budget.limit)),
        }
    }
}

/// The settings that only KataGo's clients can change. `katago_params.rs` has their names.
#[derive(Clone, Debug, Default)]
pub struct KataGoParams {
    /// Its `doublings` are those of `doubler`.
    pub search: SearchParams,
    /// `None` is whoever is to move.
    pub(super) doubler: Option<Colour>,
    /// From whose side figures are reported. `None` is the mover's.
    pub side: Option<Colour>,
    /// The most moves shown after a candidate.
    pub variation_length: Option<usize>,
    pub ignores_mirror: bool,
    pub human: HumanParams,
    /// KataGo's `conservativePass`, if it is set: whether analysis hides that a pass at the root would end the game, or
    /// searches no further after that pass.
    pub(super) passes_conservatively: Option<bool>,
    /// `maxVisits` and `maxPlayouts`. The lower one holds.
    pub(super) limits: [Option<u64>; 2],
    /// The same two for pondering.
    pub(super) ponder_limits: [Option<u64>; 2],
}

impl KataGoParams {
    pub(super) fn for_analysis(&self, state: &State) -> SearchParams {
        // Under territory scoring, KataGo's second pass ends a phase and not the game.
        let pass_would_end =
            state.turn().passes > 0 && !state.traits().scores_territory && state.rules().is_ordinary();
        let hides_passes = self.passes_conservatively == Some(true) && pass_would_end;
        SearchParams { hides_passes, ..self.for_mover(state.to_move()) }
    }

    pub(super) fn ponder_visits(&self) -> Option<u64> {
        self.ponder_limits.into_iter().flatten().min()
    }

    fn for_mover(&self, mover: Colour) -> SearchParams {
        SearchParams {
            playout_doubling: self.search.playout_doubling * self.doubler.unwrap_or(mover).sign() + 0.0,
            ..self.search
        }
    }

    /// Noise and forgetting only serve a human reader.
    pub(super) fn for_play(&self, mover: Colour) -> SearchParams {
        SearchParams { root_noise: 0.0, ignores_history: false, ..self.for_mover(mover) }
    }
}
