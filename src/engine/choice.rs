//! Making a move: the time for it, the search, what a level or a rank plays in place of its best, and resignation.

use std::sync::Arc;

use super::knowledge::leads_to_count;
use super::passing::Territories;
use super::ranking::{MoveRanker, MoveRequest};
use super::{Engine, Skill, level};
use crate::go::game::{Action, State};
use crate::go::random::Random;
use crate::go::rules::Colour;
use crate::network::AnyNetwork;
use crate::search::{ActionFilter, Limits, Observer, Report};

/// However weak its play, an engine judges the end of a game as well as this level does.
const LEVEL_AT_THE_END: u8 = 9;

/// What the engine would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Play(Action),
    Resign,
}

impl Engine {
    /// Chooses a legal action for `colour`, without playing it. If `observer` stops the search, the best action so
    /// far is returned. The clock is consulted but not charged.
    pub fn choose(&mut self, colour: Colour, request: &MoveRequest, observer: Observer) -> Choice {
        self.report = None;
        let Some(state) = self.position_for(colour) else { return Choice::Play(Action::Pass) };
        if !request.is_advice {
            self.note_choice(&state);
        }
        let (skill, mut random) = (self.skill(), Random::new(!self.seed_for(&state)));
        let binding = ActionFilter::new(&request.restrictions, colour, 0);
        let (report, ranker) = self.search_for_move(&state, request, observer);
        let action = match report.candidates.first().map(|best| best.action) {
            None => fallback_action(&state, binding, &mut random),
            Some(best) if best.landings().is_empty() || ranker.is_count_offered() => best,
            Some(best) => {
                // Even a beginner does not play where the game is already decided.
                let leads_to_count = leads_to_count(&state);
                let is_wanted = |action| {
                    ranker.permits(action) && (!leads_to_count || Territories::is_contested(&report, action))
                };
                let learnt = matches!(self.player(), Some(AnyNetwork::Graph(_))).then_some(&report);
                let weak = match skill {
                    Skill::Level(level) => level::weak_move(level, &state, learnt, is_wanted, &mut random),
                    // A point can look decided just because the best play is expected there.
                    Skill::Rank(rank) => self.rank_play(
                        rank,
                        &state,
                        &report,
                        |action| action == best || is_wanted(action),
                        &mut random,
                    ),
                };
                weak.or_else(|| self.human_play(&state, &report, |play| ranker.permits(play), &mut random))
                    .unwrap_or(best)
            }
        };
        self.networks.end_move();
        self.win_rates.note(&state, &report);
        let may_resign = self.options.resign && !request.never_resign && !request.cleanup;
        let resigns = may_resign
            && !ranker.has_hope()
            && binding.allowed().is_none()
            && !matches!(action, Action::Pass | Action::Swap)
            && self.is_time_to_resign(&state, &report);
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

    /// A weak player searches as little as usual, and then again with more visits if the game may be ending.
    fn search_for_move(
        &mut self,
        state: &State,
        request: &MoveRequest,
        observer: Observer,
    ) -> (Report, Arc<MoveRanker>) {
        let is_on_clock = self.clock.budget(state.to_move() as usize - 1, 1, 1, None).is_some();
        let (skill, whole) = (self.skill(), self.begin_move(state, self.limits_for(state), is_on_clock));
        let usual = match skill {
            Skill::Level(level) => level::max_visits(level, self.uses_network()),
            Skill::Rank(_) => Some(1),
        };
        let at_the_end = usual.and(usual.max(level::max_visits(LEVEL_AT_THE_END, self.uses_network())));
        let within =
            |visits: Option<u64>| Limits { visits: whole.visits.into_iter().chain(visits).min(), ..whole };
        let ranker =
            Arc::new(MoveRanker::new(self, state.clone(), within(at_the_end), request, skill == Skill::FULL));
        let (params, restrictions) = (self.options.params.for_play(state.to_move()), &request.restrictions);
        let report = (usual != at_the_end)
            .then(|| self.search(ranker.root(), within(usual), restrictions, (params, None), observer))
            .filter(|report| ranker.is_routine(report))
            .unwrap_or_else(|| {
                self.search(
                    ranker.root(),
                    within(at_the_end),
                    restrictions,
                    (params, Some(ranker.clone())),
                    observer,
                )
            });
        (report, ranker)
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
            state.to_move() as usize - 1,
            turns_left.max(1),
            actions_left.max(1),
            self.options.seconds,
        );
        self.options.limits(budget)
    }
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
