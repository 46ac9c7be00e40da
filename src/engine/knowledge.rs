//! What can be found out about a position apart from its search. Each thing is slow to find, so it is found only if the
//! choice turns on it, and only once.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use super::Engine;
use super::final_count::{FinalCount, play_and_pass};
use super::mirror::Mirror;
use crate::go::game::{Action, Outcome, State};
use crate::search::{Limits, Report, SearchParams};
use crate::solver::exact::GameValue;
use crate::solver::local::NODES_PER_EVAL;
use crate::solver::prover::{Effort, Stop};

/// The share of the time that is left which each thing may take. The solver gets as much of the visits.
const SHARE: f32 = 0.4;
/// In visits. Few visits are no reason to lose a race, and an endless analysis must go on after a few seconds.
const MIN_RACE_VISITS: u64 = 3000;
const MAX_PROOF_VISITS: u64 = 30_000;
const MAX_DEFENCE_VISITS: u64 = 500;
/// Finding the dead is slower on a larger board, so it is done again after one play for each of these per point.
const REJUDGED_POINTS: usize = 2500;
/// A lead, in points, that calls for neither a gamble nor a needless defence.
const NARROW_LEAD: f32 = 1.5;

/// Plays that gain more than a search can see, and how many points more.
pub(super) struct Urgent {
    pub plays: Vec<Action>,
    pub stake: f32,
}

/// Each method looks for its answer if it is given a `stop`, and otherwise only recalls it.
pub(super) struct Knowledge {
    /// With its passes.
    pub state: State,
    pub limits: Limits,
    /// Whether dead stones must be captured before a pass.
    pub cleanup: bool,
    engine: Mutex<Engine>,
    solution: OnceLock<Option<GameValue>>,
    urgent: OnceLock<Option<Urgent>>,
    count: OnceLock<Option<FinalCount>>,
    revival: OnceLock<Option<Action>>,
    defence: OnceLock<Option<Action>>,
}

/// Whether passing now would be a step towards a count.
pub(super) fn leads_to_count(state: &State) -> bool {
    let traits = state.traits();
    traits.is_counted && !traits.encloses && state.check(Action::Pass).is_ok() && !state.is_closing_turn()
}

impl Knowledge {
    pub fn new(engine: &Engine, state: State, limits: Limits, cleanup: bool) -> Self {
        let engine = Mutex::new(Engine { solver: engine.solver.clone(), ..engine.sibling() });
        let (solution, urgent, count, revival, defence) = Default::default();
        Self { state, limits, cleanup, engine, solution, urgent, count, revival, defence }
    }

    fn once<'a, T>(
        &self,
        known: &'a OnceLock<Option<T>>,
        stop: Option<Stop>,
        find: impl FnOnce(&mut Engine, &mut Effort) -> Option<T>,
    ) -> Option<&'a T> {
        let Some(stop) = stop else { return known.get()?.as_ref() };
        let find = || {
            let Limits { visits, target, deadline } = self.limits;
            let (now, visits) = (Instant::now(), visits.unwrap_or(u64::MAX).min(MAX_PROOF_VISITS));
            let deadline =
                target.or(deadline).map(|end| now + end.saturating_duration_since(now).mul_f32(SHARE));
            let mut effort = Effort { nodes: visits as i64 * NODES_PER_EVAL, deadline, stop };
            find(&mut self.engine.lock().unwrap_or_else(PoisonError::into_inner), &mut effort)
        };
        known.get_or_init(find).as_ref()
    }

    /// The result under perfect play, and the actions that keep it.
    pub fn solution(&self, stop: Option<Stop>) -> Option<&GameValue> {
        self.once(&self.solution, stop, |engine, effort| {
            effort.nodes = (effort.nodes as f32 * SHARE) as i64;
            engine.solve_ending(self.state.to_move(), leads_to_count(&self.state) && !self.cleanup, effort)
        })
    }

    /// The play that wins a race, or else those that break a mirror.
    pub fn urgent(&self, report: &Report, stop: Option<Stop>) -> Option<&Urgent> {
        self.once(&self.urgent, stop, |engine, effort| {
            effort.nodes = effort.nodes.max(MIN_RACE_VISITS as i64 * NODES_PER_EVAL);
            if let Some((play, stake)) = engine.race_to_win(&self.state, report, effort) {
                return Some(Urgent { plays: vec![play], stake });
            }
            let mirror = Mirror::detect(&self.state).filter(|_| !engine.options.params.ignores_mirror)?;
            Some(Urgent { plays: mirror.breaks(&self.state), stake: mirror.stake() })
        })
    }

    pub fn count(&self, stop: Option<Stop>) -> Option<&FinalCount> {
        self.once(&self.count, stop, |engine, effort| {
            let (state, stop) = (&self.state, || effort.is_late());
            let dead = state.traits().lifts_dead_stones.then(|| engine.judge_until(state, &stop).dead);
            FinalCount::new(state, dead.unwrap_or_default(), &stop)
        })
    }

    /// The first of some `plays` that wins the count by changing which stones are dead.
    pub fn revival(&self, plays: impl Iterator<Item = Action>, stop: Option<Stop>) -> Option<Action> {
        let revival = self.once(&self.revival, stop, |engine, effort| {
            let mut plays = plays.take(REJUDGED_POINTS.div_ceil(self.state.topology().len()));
            plays.find(|&play| {
                let mut end = self.state.clone();
                play_and_pass(&mut end, play);
                let judged = (end.awaits_dead_stones() && !effort.is_late())
                    .then(|| end.outcome_if_ended(&engine.judge_until(&end, &|| effort.is_late()).dead));
                judged == Some(Outcome::Win(self.state.to_move())) && !effort.is_late()
            })
        });
        revival.copied()
    }

    /// A network overlooks defences in a game that is decided, and under area scoring plays needless ones. So the game
    /// is searched as if its `lead` were narrow and counted by territory, which only KataGo's kind of network has learnt.
    /// A play that beats a pass there, in both the policy and the search, is needed.
    pub fn defence(&self, lead: f32, stop: Option<Stop>) -> Option<Action> {
        let defence = self.once(&self.defence, stop, |engine, effort| {
            engine.network_for(self.state.rules())?;
            let surplus = (lead - NARROW_LEAD).round() * self.state.to_move().sign();
            let mut state = self.state.with_territory_scoring(surplus.into());
            state.forget_passes();
            let visits = self.limits.visits.unwrap_or(u64::MAX).div_ceil(4).min(MAX_DEFENCE_VISITS);
            let limits = Limits { visits: Some(visits), target: None, deadline: effort.deadline };
            let report =
                engine.search(state, limits, &[], (SearchParams::default(), None), &mut |_| effort.is_late());
            let pass = report.candidates.iter().find(|candidate| candidate.action == Action::Pass)?;
            report.candidates.first().filter(|best| best.prior > pass.prior).map(|best| best.action)
        });
        defence.copied()
    }
}
