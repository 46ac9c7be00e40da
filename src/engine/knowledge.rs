//! What can be found out about a position apart from its search. Each thing is slow to find, so it is found only if the
//! choice turns on it, and only once.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use super::Engine;
use super::final_count::FinalCount;
use super::mirror::Mirror;
use crate::go::game::{Action, State, Step};
use crate::go::topology::Point;
use crate::search::{Limits, Report, Restriction, SearchParams};
use crate::solver::exact::GameValue;
use crate::solver::local::NODES_PER_EVAL;
use crate::solver::prover::{Effort, Stop};

/// The share of the time that is left which each thing may take. The solver gets as much of the visits.
const SHARE: f32 = 0.4;
/// In visits. Few visits are no reason to lose a group, and an endless analysis must go on after a few seconds.
const MIN_READING_VISITS: u64 = 3000;
const MAX_PROOF_VISITS: u64 = 30_000;
const MAX_DEFENCE_VISITS: u64 = 300;
/// A lead, in points, that calls for neither a gamble nor a needless defence.
const NARROW_LEAD: f64 = 1.5;
/// Under territory scoring a needless stone loses a point, and a needed one gains at least one. The gain that a defence
/// must show: if the policy prefers it to the pass, and if not.
const NATURAL_GAIN: f32 = -0.25;
const UNNATURAL_GAIN: f32 = 1.0;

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
    vital: OnceLock<Option<Action>>,
    defence: OnceLock<Option<Action>>,
}

/// Whether passing now would be a step towards a count.
pub(super) fn leads_to_count(state: &State) -> bool {
    let traits = state.traits();
    traits.is_counted && !traits.encloses && state.check(Action::Pass).is_ok() && !state.is_closing_turn()
}

/// Whether the policy prefers the search's best action to a pass.
fn is_natural(report: &Report) -> bool {
    let prior = report.candidates.first().map_or(0.0, |best| best.prior);
    report.policy.iter().all(|&(step, of_pass)| step != Step::Pass || of_pass < prior)
}

impl Knowledge {
    pub fn new(engine: &Engine, state: State, limits: Limits, cleanup: bool) -> Self {
        let engine = Mutex::new(Engine { solver: engine.solver.clone(), ..engine.sibling() });
        let (solution, urgent, count, vital, defence) = Default::default();
        Self { state, limits, cleanup, engine, solution, urgent, count, vital, defence }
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
            effort.nodes = effort.nodes.max(MIN_READING_VISITS as i64 * NODES_PER_EVAL);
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
            let judgement = state.traits().lifts_dead_stones.then(|| engine.judge_until(state, &stop));
            FinalCount::new(state, judgement.unwrap_or_default(), &stop)
        })
    }

    /// The play that decides the fate of stones which the count leaves unsettled.
    pub fn vital(&self, stop: Option<Stop>) -> Option<&Action> {
        let unsettled = &self.count(stop)?.unsettled;
        self.once(&self.vital, stop, |engine, effort| {
            effort.nodes = effort.nodes.max(MIN_READING_VISITS as i64 * NODES_PER_EVAL);
            engine.vital_play(&self.state, unsettled, effort)
        })
    }

    /// The best of some `plays`, if the mover cannot do without it, given which stones are `dead`.
    ///
    /// A network overlooks defences in a game that is decided, and under area scoring plays needless ones. So the game
    /// is searched as if it were narrowly won and counted by territory, which only KataGo's kind of network has learnt.
    /// The opponent gets a search of its own, because the few visits below a pass often miss its threat.
    pub fn defence(&self, plays: Vec<Action>, dead: &[Point], stop: Option<Stop>) -> Option<Action> {
        let defence = self.once(&self.defence, stop, |engine, effort| {
            engine.network_for(self.state.rules())?;
            let mover = self.state.to_move();
            let lead = self.state.with_territory_scoring(0.0).count(dead).lead(mover);
            let mut state =
                self.state.with_territory_scoring((lead - NARROW_LEAD).round() * f64::from(mover.sign()));
            state.forget_passes();
            let visits = Some(self.limits.visits.unwrap_or(u64::MAX).div_ceil(3).min(MAX_DEFENCE_VISITS));
            let mut search = |state, only: &[Restriction], effort: &mut Effort| {
                let limits = Limits { visits, target: None, deadline: effort.deadline };
                engine.search(state, limits, only, (SearchParams::default(), None), &mut |_| effort.is_late())
            };
            let played =
                effort.share(0.5, |effort| search(state.clone(), &[Restriction::only(mover, plays)], effort));
            state.set_to_move(mover.opponent());
            let passed = search(state, &[], effort);
            let (play, threat) = (played.candidates.first()?, passed.candidates.first()?);
            let least = if is_natural(&played) { NATURAL_GAIN } else { UNNATURAL_GAIN };
            // A network's lead can depend on who is to move, so a gain that neither side has a reason for is noise.
            let has_reason = is_natural(&played) || is_natural(&passed) || threat.action == play.action;
            (has_reason && play.lead + threat.lead > least).then_some(play.action)
        });
        defence.copied()
    }
}
