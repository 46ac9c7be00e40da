//! Choosing a move: time, passing, skill and resignation.

use std::time::Instant;

use super::budget::{MoveBudget, clock_index};
use super::mirror::Mirror;
use super::passing::{self, Territories};
use super::{Engine, Skill, level, races};
use crate::go::game::{Action, State};
use crate::go::random::Random;
use crate::go::rules::Colour;
use crate::network::AnyNetwork;
use crate::search::{ActionFilter, Limits, Observer, Restriction};
use crate::solver::local::NODES_PER_EVAL;
use crate::solver::prover::Effort;

/// The shares of a move's budget that go to the solver, and to reading races, when either is called for.
const SOLVER_SHARE: f32 = 0.4;
const RACE_SHARE: f32 = 0.25;
/// In visits. Proofs do not heed a client's interruption, so they get a few seconds at most.
const MIN_RACE_VISITS: u64 = 3000;
const MAX_PROOF_VISITS: u64 = 30_000;

/// What the engine would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Play(Action),
    Resign,
}

/// The terms of one move, on top of the engine's options.
#[derive(Clone, Debug, Default)]
pub struct MoveRequest {
    /// Pass only when no dead stone of the opponent is left.
    pub cleanup: bool,
    pub never_resign: bool,
    /// The action will not be played, so asking again is no sign of a new game.
    pub is_advice: bool,
    pub restrictions: Vec<Restriction>,
}

impl Engine {
    /// Chooses a legal action for `colour`, without playing it. If `observer` stops the search, the best action so
    /// far is returned. The clock is consulted but not charged.
    pub fn choose(&mut self, colour: Colour, request: &MoveRequest, observer: Observer) -> Choice {
        self.report = None;
        let Some(mut state) = self.position_for(colour) else { return Choice::Play(Action::Pass) };
        if !request.is_advice {
            self.note_choice(&state);
        }
        let (skill, mut random) = (self.skill(), Random::new(!self.seed_for(&state)));
        let binding = ActionFilter::new(&request.restrictions, colour, 0);
        let cleanup = request.cleanup || self.options.cleanup || !state.rules().dead_stones.are_agreed();
        let leads_to_count = passing::leads_to_count(&state);
        if leads_to_count {
            // Only a count knows what two passes come to, so the search takes a pass to end nothing.
            state.forget_passes();
        }
        let is_on_clock = self.clock.budget(clock_index(colour), 1, 1, None).is_some();
        let limits = self.begin_move(&state, self.limits_for(&state), is_on_clock);
        let may_prove = skill == Skill::FULL && binding.allowed().is_none() && limits.visits != Some(1);
        let perfect = may_prove
            .then(|| self.solve_ending(colour, leads_to_count && !cleanup, &mut effort(limits, SOLVER_SHARE)))
            .flatten();
        let racing = if may_prove && perfect.is_none() { races::racing_chains(&state) } else { Vec::new() };
        let (whole, limits) =
            (limits, if racing.is_empty() { limits } else { shortened(limits, 1.0 - RACE_SHARE) });
        let mirror =
            (may_prove && !self.options.params.ignores_mirror).then(|| Mirror::detect(&state)).flatten();
        let mut budget = MoveBudget::new(self, &state, limits, &request.restrictions, observer);
        let (report, best) =
            if let Some((report, play)) = mirror.and_then(|mirror| mirror.answer(&mut budget)) {
                (report, Some(play))
            } else if leads_to_count {
                passing::choose(&mut budget, cleanup)
            } else {
                let report = budget.search(1.0, None);
                let best = report.candidates.first().map(|candidate| candidate.action);
                (report, best)
            };
        // A proof overrules the search only where that is wrong, since it knows nothing of other ways to count.
        let best = best.map(|best| match perfect.as_ref().map(|solution| &solution.best) {
            Some(perfect) if !perfect.contains(&best) => {
                let by_search = report.candidates.iter().map(|candidate| candidate.action);
                by_search
                    .chain(perfect.iter().copied())
                    .find(|&action| perfect.contains(&action) && binding.permits(action))
                    .unwrap_or(best)
            }
            _ if racing.is_empty() => best,
            _ => self.win_race(&state, &racing, &report, best, &mut race_effort(whole)).unwrap_or(best),
        });
        let action = match best {
            None => fallback_action(&state, binding, &mut random),
            Some(action @ (Action::Pass | Action::Swap)) => action,
            Some(best) => {
                // Even a beginner does not play where the game is already decided.
                let is_wanted = |action| {
                    binding.permits(action) && (!leads_to_count || Territories::is_contested(&report, action))
                };
                let learnt = matches!(self.player(), Some(AnyNetwork::Graph(_))).then_some(&report);
                let weak = match skill {
                    Skill::Level(level) => level::weak_move(level, &state, learnt, is_wanted, &mut random),
                    // A point can look decided just because the best play is expected there.
                    Skill::Rank(rank) => {
                        rank.pick(&state, &report, |action| action == best || is_wanted(action), &mut random)
                    }
                };
                weak.or_else(|| self.human_play(&state, &report, |play| binding.permits(play), &mut random))
                    .unwrap_or(best)
            }
        };
        self.networks.end_move();
        self.win_rates.note(&state, &report);
        // A weak level or a rank is a sparring partner, whose opponent has earned the count.
        let may_resign =
            self.options.resign && skill == Skill::FULL && !request.never_resign && !request.cleanup;
        let resigns = may_resign
            && perfect.is_none_or(|solution| solution.margin * f64::from(colour.sign()) < 0.0)
            && binding.allowed().is_none()
            && !matches!(action, Action::Pass | Action::Swap)
            && self.options.resignation.is_due(&state, &report, &self.win_rates, self.uses_network());
        log::info!(
            "{colour} {}: {} visits, win rate {:.1}%, lead {:.1}",
            action.name(state.topology()),
            report.visits,
            100.0 * report.win_rate,
            report.lead
        );
        self.report = Some(report);
        if resigns { Choice::Resign } else { Choice::Play(action) }
    }

    /// A rank needs a network, and without one a level stands in for it.
    pub(super) fn skill(&self) -> Skill {
        match self.options.skill {
            Skill::Rank(rank) if !self.uses_network() => Skill::Level(rank.level()),
            skill => skill,
        }
    }

    fn limits_for(&self, state: &State) -> Limits {
        let (rules, turn) = (state.rules(), state.turn());
        let open = state.topology().points().filter(|&point| state.is_open(point)).count() as f64;
        // Games of Go end with about a third of the board empty; games without a pass go on until it is full.
        let stones_to_come =
            if rules.pass { (open - 0.3 * state.topology().len() as f64).max(0.25 * open) } else { open };
        let stones_a_turn =
            f64::from(rules.stones_allowed(turn.number.saturating_add(2), state.topology().len()));
        let turns_left = (stones_to_come / f64::from(rules.players) / stones_a_turn).ceil() as u32;
        let actions_left = if state.traits().jumps { 2 } else { state.stones_left().min(open as u32) };
        let budget = self.clock.budget(
            clock_index(state.to_move()),
            turns_left.max(1),
            actions_left.max(1),
            self.options.seconds,
        );
        self.options.limits(budget)
    }
}

/// The same limits, with only a share of the time that is left.
fn shortened(limits: Limits, share: f32) -> Limits {
    let (now, end) = (Instant::now(), limits.target.or(limits.deadline));
    let end = end.map(|end| now + end.saturating_duration_since(now).mul_f32(share));
    Limits { target: end, deadline: end, ..limits }
}

/// What proofs may take of some limits.
fn effort(limits: Limits, share: f32) -> Effort<'static> {
    let visits = limits.visits.unwrap_or(u64::MAX).min(MAX_PROOF_VISITS) as f32 * share;
    Effort {
        nodes: visits as i64 * NODES_PER_EVAL,
        deadline: shortened(limits, share).deadline,
        stop: &|| false,
    }
}

/// All the time that is left. Few visits are no reason to lose a race.
fn race_effort(limits: Limits) -> Effort<'static> {
    effort(Limits { visits: limits.visits.map(|visits| visits.max(MIN_RACE_VISITS)), ..limits }, 1.0)
}

/// A legal action for when the search has found none. It is a permitted one, if there is any.
fn fallback_action(state: &State, binding: ActionFilter, random: &mut Random) -> Action {
    let natural = level::heuristic_move(state, |action| binding.permits(action), random);
    let legal =
        || state.check(Action::Pass).is_ok().then_some(Action::Pass).into_iter().chain(state.legal_actions());
    natural
        .or_else(|| legal().find(|&action| binding.permits(action)))
        .or_else(|| legal().next())
        .unwrap_or(Action::Pass)
}
