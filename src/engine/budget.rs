//! The time and visits for one move, spent in several searches of one tree.

use std::time::{Duration, Instant};

use super::{Engine, Skill, level};
use crate::go::game::{Action, State};
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::search::{Limits, Observer, Progress, Report, Restriction};

/// What finding the dead stones can take on a busy machine.
const SLOWEST_COUNT: Duration = Duration::from_secs(3);
/// However weak its play, an engine judges the end of a game as well as this level does.
const LEVEL_AT_THE_END: u8 = 9;

pub(super) struct MoveBudget<'a> {
    engine: &'a mut Engine,
    pub state: &'a State,
    restrictions: &'a [Restriction],
    observer: Observer<'a>,
    is_stopped: bool,
    /// What a weak level or a rank allows.
    max_visits: Option<u64>,
    start: Instant,
    limits: Limits,
    /// When the clock would run out.
    last_moment: Option<Instant>,
}

/// The clock's number for a colour.
pub(super) fn clock_index(colour: Colour) -> usize {
    colour as usize - 1
}

impl<'a> MoveBudget<'a> {
    pub fn new(
        engine: &'a mut Engine,
        state: &'a State,
        limits: Limits,
        restrictions: &'a [Restriction],
        observer: Observer<'a>,
    ) -> Self {
        let max_visits = match engine.skill() {
            Skill::Level(level) => level::max_visits(level, engine.uses_network()),
            Skill::Rank(rank) => Some(rank.evaluations()),
        };
        let start = Instant::now();
        let budget = engine.clock.budget(clock_index(state.to_move()), 1, 1, None);
        let last_moment = budget.map(|budget| start + budget.limit);
        Self {
            engine,
            state,
            restrictions,
            observer,
            is_stopped: false,
            max_visits,
            start,
            limits,
            last_moment,
        }
    }

    /// Searches for a `share` of the whole allowance, among `only` these actions if they are given.
    pub fn search(&mut self, share: f32, only: Option<Vec<Action>>) -> Report {
        self.search_within(self.state.clone(), self.limits_for(share), only)
    }

    /// Searches another view of the position, if there is a network to take it.
    pub fn search_as(&mut self, share: f32, view: State) -> Option<Report> {
        self.engine.uses_network().then(|| self.search_within(view, self.limits_for(share), None))
    }

    fn limits_for(&self, share: f32) -> Limits {
        let Limits { visits, target, deadline } = self.limits;
        let part = target
            .or(deadline)
            .map(|end| end.min(Instant::now() + end.saturating_duration_since(self.start).mul_f32(share)));
        let deadline = if share < 1.0 { part } else { deadline };
        Limits { visits: self.visits(visits, share), target: part, deadline }
    }

    /// Searches for a last `share` of the visits, and for all the time that is left.
    pub fn finish(&mut self, share: f32) -> Report {
        self.search_within(
            self.state.clone(),
            Limits { visits: self.visits(self.limits.visits, share), ..self.limits },
            None,
        )
    }

    fn visits(&self, allowed: Option<u64>, share: f32) -> Option<u64> {
        let most = allowed.into_iter().chain(self.max_visits).min();
        most.map(|visits| (visits as f64 * f64::from(share)).round().max(1.0) as u64)
    }

    fn search_within(&mut self, state: State, limits: Limits, only: Option<Vec<Action>>) -> Report {
        let only = only.map(|actions| Restriction::only(self.state.to_move(), actions));
        let restrictions: Vec<Restriction> = self.restrictions.iter().cloned().chain(only).collect();
        let limits = if self.is_stopped { Limits { visits: Some(1), ..limits } } else { limits };
        let mut observer = |progress: &Progress| {
            self.is_stopped |= (self.observer)(progress);
            self.is_stopped
        };
        let params = self.engine.options.params.for_play(self.state.to_move());
        self.engine.search(state, limits, &restrictions, params, &mut observer)
    }

    /// Whether more searching would be pointless, because the client or the visits allow none.
    pub fn is_spent(&self) -> bool {
        self.is_stopped || self.limits.visits == Some(1)
    }

    /// Whether a network evaluates, so that priors and ownership have no sampling noise.
    pub fn has_policy(&self) -> bool {
        self.engine.uses_network()
    }

    /// The standard error of a point's ownership. A playout only samples the owners, where a network gives a mean.
    pub fn ownership_error(&self, report: &Report) -> f32 {
        if self.has_policy() { 0.0 } else { (report.new_visits as f32).sqrt().recip() }
    }

    /// Lifts a weak player's limit on visits. Says whether there was one.
    pub fn raise_visit_limit(&mut self) -> bool {
        let enough = level::max_visits(LEVEL_AT_THE_END, self.engine.uses_network());
        let was_weak = self.max_visits.is_some() && self.max_visits < enough;
        if was_weak {
            self.max_visits = enough;
        }
        was_weak
    }

    /// The stones that the engine would name as dead, if the clock leaves time to find them.
    pub fn dead_stones(&self) -> Option<Vec<Point>> {
        let has_time = self.last_moment.is_none_or(|moment| Instant::now() + SLOWEST_COUNT < moment);
        has_time.then(|| self.engine.judge(self.state).dead)
    }
}
