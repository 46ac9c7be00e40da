//! The one order of a position's actions. `genmove` plays its first, and every analysis lists that first.
//!
//! It is the search's own order, with these changes. Actions that are proved worse than others, or that would keep a
//! cycle going, come last. An urgent play comes first, unless it seems to lose more than is at stake. Otherwise
//! `passing` says where the pass stands.

use super::Engine;
use super::human::HumanExplorer;
use super::knowledge::{Knowledge, Urgent, leads_to_count};
use super::passing::{Comparison, Territories};
use crate::go::game::{Action, State};
use crate::search::{ActionFilter, Limits, Report, Restriction, RootRanker};
use crate::solver::prover::Stop;

/// The visits that a search makes before it waits for any proof or count: under a clock, and with no limit at all. It is
/// at most a quarter of any limit on visits.
const FIRST_VISITS_IF_TIMED: u64 = 8;
const FIRST_VISITS: u64 = 200;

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

pub(super) struct MoveRanker {
    known: Knowledge,
    restrictions: Vec<Restriction>,
    cycling: Vec<Action>,
    has_policy: bool,
    may_prove: bool,
    /// Whether a pass that ends the game is given the count's figures.
    shows_count: bool,
    explorer: Option<HumanExplorer>,
}

impl MoveRanker {
    pub fn new(
        engine: &Engine,
        state: State,
        limits: Limits,
        request: &MoveRequest,
        is_full_strength: bool,
    ) -> Self {
        let cleanup = request.cleanup || engine.options.cleanup || !state.rules().dead_stones.are_agreed();
        let is_free = ActionFilter::new(&request.restrictions, state.to_move(), 0).allowed().is_none();
        Self {
            restrictions: request.restrictions.clone(),
            cycling: state.cycling_plays(),
            has_policy: engine.uses_network(),
            may_prove: is_full_strength && is_free && limits.visits != Some(1),
            shows_count: state.pass_ends_game() && !engine.options.params.for_analysis(&state).hides_passes,
            explorer: engine.human_explorer(&state),
            known: Knowledge::new(engine, state, limits, cleanup),
        }
    }

    /// The position to search. Only a count knows what the last pass comes to, so in the tree it ends nothing.
    pub fn root(&self) -> State {
        let mut state = self.known.state.clone();
        if leads_to_count(&state) {
            state.forget_passes();
        }
        state
    }

    pub fn permits(&self, action: Action) -> bool {
        let filter = ActionFilter::new(&self.restrictions, self.known.state.to_move(), 0);
        filter.permits(action) && !self.cycling.contains(&action)
    }

    /// Whether the opponent has offered to end a game that may well be over.
    pub fn is_count_offered(&self) -> bool {
        self.known.state.pass_ends_game() && !self.known.state.is_young()
    }

    /// Whether a search with no ranker has found a play that has nothing to do with ending the game.
    pub fn is_routine(&self, report: &Report) -> bool {
        let state = &self.known.state;
        let is_open =
            |best| !leads_to_count(state) || Territories::new(state, report, self.has_policy).is_open(best);
        let best = report.candidates.first().map(|best| best.action);
        !self.is_count_offered() && best.is_some_and(|best| self.permits(best) && is_open(best))
    }

    /// Whether a proof or the count shows a way not to lose, whatever the search expects.
    pub fn has_hope(&self) -> bool {
        let (state, count) = (&self.known.state, self.known.count(None));
        self.known.solution(None).is_some_and(|value| value.margin * f64::from(state.to_move().sign()) >= 0.0)
            || state.pass_ends_game() && count.is_some_and(|count| count.wins() || !count.winning.is_empty())
    }

    /// Orders the candidates, and returns the sets of them that were compared.
    fn order(&self, report: &mut Report, stop: Option<Stop>) -> Vec<Vec<Action>> {
        let Some(favourite) = report.candidates.first().map(|best| best.action) else { return Vec::new() };
        let (known, proof_stop) = (&self.known, stop.filter(|_| self.may_prove));
        let proved = known.solution(proof_stop).map_or(&[][..], |solution| &solution.best);
        let urgent = proved.is_empty().then(|| known.urgent(report, proof_stop)).flatten();
        // An evaluator need not list every play.
        let scoring = known.count(None).map_or(&[][..], |count| &count.scoring);
        let named = proved
            .iter()
            .chain(scoring)
            .chain(known.vital(None))
            .chain(urgent.iter().flat_map(|urgent| &urgent.plays));
        named.filter(|&&action| self.permits(action)).for_each(|&action| report.include(action));

        let standing = |action| (!self.permits(action), !proved.contains(&action));
        report.candidates.sort_by_cached_key(|candidate| standing(candidate.action));
        let best = &report.candidates[0];
        let eligible =
            report.candidates.iter().take_while(|other| standing(other.action) == standing(best.action));
        let (eligible, has_policy) = (eligible.collect(), self.has_policy);
        let mut comparison = Comparison { known, report, eligible, has_policy, stop, compared: Vec::new() };
        if best.action != favourite {
            comparison.best_of(|_| true);
        }
        let urgent = urgent.and_then(|Urgent { plays, stake }| {
            comparison.best_of(|action| plays.contains(&action)).filter(|play| play.lead + stake >= best.lead)
        });
        let first = match urgent {
            Some(play) => play,
            None if leads_to_count(&known.state) => comparison.play_or_pass(),
            None => {
                // Here the tree itself knows what the last pass comes to, once it has tried it.
                comparison.best_of(|action| action == Action::Pass && known.state.pass_ends_game());
                best
            }
        };
        let (first, compared) = (first.action, comparison.compared);
        report.candidates.sort_by_key(|candidate| candidate.action != first);
        compared
    }

    /// The win rate and the lead after `action`, if a count or a proof gives them.
    fn exact_value(&self, action: Action) -> Option<(f32, f32)> {
        let state = &self.known.state;
        if action == Action::Pass {
            let count = self.known.count(None).filter(|_| self.shows_count)?;
            return Some((count.win_rate, count.lead));
        }
        // Under the pie rule, a margin is a colour's and not yet a player's.
        let is_proved =
            |best: &[Action]| best.contains(&action) && !(state.rules().pie && state.turn().moves < 2);
        let solution = self.known.solution(None).filter(|solution| is_proved(&solution.best))?;
        let lead = solution.margin as f32 * state.to_move().sign() + 0.0;
        let win_rate = if lead == 0.0 { 0.5 } else { f32::from(lead > 0.0) };
        Some((win_rate, if state.traits().is_counted { lead } else { 0.0 }))
    }
}

impl RootRanker for MoveRanker {
    fn rank(&self, report: &mut Report) {
        self.order(report, None);
        for (rank, candidate) in report.candidates.iter_mut().enumerate() {
            let Some((win_rate, lead)) = self.exact_value(candidate.action) else { continue };
            candidate.utility += win_rate - candidate.win_rate;
            (candidate.win_rate, candidate.lead, candidate.lead_deviation) = (win_rate, lead, 0.0);
            candidate.extra.score = lead;
            if rank == 0 && report.visits > 1 {
                (report.win_rate, report.lead, report.lead_deviation) = (win_rate, lead, 0.0);
                (report.utility, report.extra.score) = (candidate.utility, lead);
            }
        }
    }

    fn review(&self, mut report: Report, stop: Stop) -> Vec<Vec<Action>> {
        let Limits { visits, deadline, .. } = self.known.limits;
        let first_visits = if deadline.is_some() { FIRST_VISITS_IF_TIMED } else { FIRST_VISITS };
        let has_begun =
            report.new_visits >= visits.map_or(first_visits, |visits| first_visits.min(visits / 4));
        let mut sets = self.order(&mut report, has_begun.then_some(stop));
        sets.extend(self.explorer.iter().flat_map(|explorer| explorer.focus(&report)));
        sets
    }
}
