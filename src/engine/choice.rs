//! Choosing a move: time, the pie rule, passing, levels and resignation.

use std::time::{Duration, Instant};

use super::passing::{self, Advice, Terms};
use super::{Engine, level};
use crate::game::{Action, State};
use crate::playout::Random;
use crate::rules::{Colour, DeadStones, Family};
use crate::search::{Limits, Observer, Progress, Report, Restriction};

/// Below this win rate, a game is hopeless.
const HOPELESS: f32 = 0.03;
/// On a larger board a network's idea of who is winning is too far out to resign by.
const MAX_TRUSTED_POINTS: usize = 29 * 29;
/// What finding the dead stones can take on a busy machine.
const SLOWEST_COUNT: Duration = Duration::from_secs(3);
/// How many first moves are weighed under the pie rule.
const PIE_OFFERS: usize = 7;

/// What the engine would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Play(Action),
    Resign,
}

/// The terms of one move, on top of the engine's options.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Pass only when no dead stone of the opponent is left.
    pub cleanup: bool,
    pub never_resign: bool,
    pub restrictions: Vec<Restriction>,
}

impl Engine {
    /// Chooses a legal action for `colour`, without playing it. If `observer` stops the search, the best action so
    /// far is returned. The clock is consulted but not charged.
    pub fn choose(&mut self, colour: Colour, request: &Request, observer: Observer) -> Choice {
        self.report = None;
        let Some(mut state) = self.position_for(colour) else { return Choice::Play(Action::Pass) };
        let limits = self.limits_for(&state);
        let mut random = Random::new(!self.seed_for(&state));
        let weighs_pass = passing::is_a_matter_of_judgement(&state);
        let cleanup =
            request.cleanup || self.options.cleanup || state.rules().dead_stones == DeadStones::Alive;
        let terms = Terms { cleanup, was_passed_to: state.turn().passes > 0 };
        let last_moment =
            self.clock.budget(player(colour), 1, 1, None).map(|budget| Instant::now() + budget.limit);
        let has_time_to_count = || last_moment.is_none_or(|moment| Instant::now() + SLOWEST_COUNT < moment);
        // Overtime is used up by the search, so a count that is sure to be wanted comes first.
        let counts_first =
            weighs_pass && terms.was_passed_to && !cleanup && last_moment.is_some() && has_time_to_count();
        let dead = counts_first.then(|| self.judge(&state).dead);
        if weighs_pass {
            // Whether to end the game is decided afterwards, by the real count.
            state.forget_passes();
        }
        let report = if state.rules().pie && state.turn().moves == 0 {
            self.search_for_fair_opening(&state, limits, observer)
        } else {
            self.search(state.clone(), limits, &request.restrictions, observer)
        };
        let best = report.candidates.first().map(|candidate| candidate.action);
        let advice = match best {
            None => Advice::Finish(hurried_action(&state, &mut random)),
            Some(_) if state.check(Action::Swap).is_ok() && report.win_rate < 0.5 => {
                Advice::Finish(Action::Swap)
            }
            Some(_) if weighs_pass => passing::advise(&state, &report, terms, || {
                dead.or_else(|| has_time_to_count().then(|| self.judge(&state).dead))
            }),
            Some(best) => Advice::Continue(best),
        };
        let action = match advice {
            Advice::Continue(best) if request.restrictions.is_empty() && best != Action::Pass => {
                level::slip(self.options.level, &state, &report, &mut random).unwrap_or(best)
            }
            Advice::Continue(action) | Advice::Finish(action) => action,
        };
        let may_resign = self.options.resign && !request.never_resign && !request.cleanup;
        let resigns =
            may_resign && matches!(advice, Advice::Continue(_)) && self.is_hopeless(&state, &report);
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

    fn limits_for(&self, state: &State) -> Limits {
        let (rules, turn) = (state.rules(), state.turn());
        let open = state.topology().points().filter(|&point| state.is_open(point)).count() as f64;
        // Games of Go end with about a third of the board empty; games without a pass go on until it is full.
        let stones_to_come =
            if rules.pass { (open - 0.3 * state.topology().len() as f64).max(0.25 * open) } else { open };
        let stones_a_turn = f64::from(rules.allowance(turn.number.saturating_add(2), state.topology().len()));
        let turns_left = (stones_to_come / f64::from(rules.players) / stones_a_turn).ceil() as u32;
        let actions_left =
            if rules.family() == Family::Medusa { 2 } else { state.stones_left().min(open as u32) };
        let budget = self.clock.budget(
            player(state.to_move()),
            turns_left.max(1),
            actions_left.max(1),
            self.options.seconds,
        );
        let limits = self.options.limits(budget);
        let visits = limits
            .visits
            .into_iter()
            .chain(level::most_visits(self.options.level, self.uses_network()))
            .min();
        Limits { visits, ..limits }
    }

    /// Under the pie rule the best first move would only be taken over, so this looks for the most even one.
    fn search_for_fair_opening(&mut self, state: &State, limits: Limits, observer: Observer) -> Report {
        let (start, parts) = (Instant::now(), PIE_OFFERS as u32 + 1);
        let share = |part: u32| {
            let deadline = limits
                .target
                .or(limits.deadline)
                .map(|end| start + end.saturating_duration_since(start) * part / parts);
            Limits {
                visits: limits.visits.map(|visits| visits.div_ceil(parts.into()).max(2)),
                target: deadline,
                deadline,
            }
        };
        let mut stopped = false;
        let mut search = |restrictions: &[Restriction], part: u32| {
            let mut observer = |progress: &Progress| {
                stopped |= observer(progress);
                stopped
            };
            self.search(state.clone(), share(part), restrictions, &mut observer)
        };
        let survey = search(&[], 1);
        let plays: Vec<Action> = survey
            .candidates
            .iter()
            .map(|candidate| candidate.action)
            .filter(|&action| action != Action::Pass)
            .collect();
        // From the best play down to the worst, in even strides.
        let offers =
            plays.iter().step_by(plays.len().div_ceil(PIE_OFFERS).max(1)).zip(2..).map(|(&action, part)| {
                search(
                    &[Restriction { colour: state.to_move(), actions: vec![action], allow: true, plies: 1 }],
                    part,
                )
            });
        let unfairness = |report: &Report| (report.win_rate - 0.5).abs();
        offers
            .filter(|report| !report.candidates.is_empty())
            .min_by(|a, b| unfairness(a).total_cmp(&unfairness(b)))
            .unwrap_or(survey)
    }

    fn is_hopeless(&self, state: &State, report: &Report) -> bool {
        let (rules, points) = (state.rules(), state.topology().len() as f32);
        let enough_visits = report.visits >= if self.uses_network() { 3 } else { 50 };
        // White starts a handicap game far behind, and catches up only by the end.
        let patience = if state.handicap() > 0 && report.mover == Colour::White { 0.55 } else { 0.2 };
        let is_late = state.turn().moves as f32 + 1.0 > patience * points || !rules.is_counted();
        // A close game is played out: the opponent may yet slip, or the count be other than expected.
        let is_clear = !rules.is_counted() || report.lead < -(1.0 + points / 60.0);
        // Dots is judged only a short way ahead, so its leads say little while there is room to fight.
        let sees_the_end =
            rules.family() != Family::Dots || -report.lead > state.board().empties().len() as f32 / 4.0;
        let is_trusted = !self.uses_network() || state.topology().len() <= MAX_TRUSTED_POINTS;
        rules.players == 2
            && is_trusted
            && enough_visits
            && is_late
            && is_clear
            && sees_the_end
            && report.win_rate < HOPELESS
    }
}

/// The clock's number for a colour.
fn player(colour: Colour) -> usize {
    colour as usize - 1
}

/// A legal action for when there was no time to search at all.
fn hurried_action(state: &State, random: &mut Random) -> Action {
    let natural = level::instinct(state, |_| true, random).or(state.rules().pass.then_some(Action::Pass));
    natural.or_else(|| state.legal_actions().next()).unwrap_or(Action::Pass)
}
