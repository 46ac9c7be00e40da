//! When to pass.
//!
//! The search cannot know the count after two passes, so it runs as if a pass ended nothing, and this decides afterwards:
//!
//! 1. If the best play is outside the settled territories, it is made.
//! 2. Stones that the count would otherwise let live are captured.
//! 3. A play inside a territory is made only if it is better than a pass, or than a play outside, each of which gets a
//!    search of its own. Otherwise it is needless, and under territory scoring it costs a point.
//! 4. Failing that, the engine plays outside the territories while that loses nothing, and then passes.
//!
//! None of this depends on how the game is counted, or on who is ahead.

use super::budget::MoveBudget;
use crate::go::game::{Action, State};
use crate::go::tactics::eyes::is_eye;
use crate::go::topology::Point;
use crate::search::{Candidate, Report};

/// The ownership at which a point is settled: five chances in six.
const SETTLED_OWNERSHIP: f32 = 2.0 / 3.0;
/// On a finished board, a network's ownership is out by less than this.
const OWNERSHIP_NOISE: f32 = 0.04;
/// The points that a settled territory's owner may be expected to lose in it.
const MAX_DOUBT: f32 = 2.0;
/// The shares of a move's budget that go to the first search, and to each action that is checked after it.
const FIRST_SHARE: f32 = 0.5;
const CHECK_SHARE: f32 = 0.125;
/// A lead, in points, that calls for neither a gamble nor a needless defence.
const NARROW_LEAD: f32 = 1.5;

/// Whether passing now would be a step towards a count.
pub(super) fn leads_to_count(state: &State) -> bool {
    let traits = state.traits();
    traits.is_counted && !traits.encloses && state.check(Action::Pass).is_ok() && !state.is_closing_turn()
}

/// The board as a search expects it to be counted.
pub(super) struct Territories<'a> {
    state: &'a State,
    /// The stones that are likelier to die than to live.
    doomed: Vec<Point>,
    /// The points that one colour has walled in, and is likely to keep.
    is_settled: Vec<bool>,
}

impl<'a> Territories<'a> {
    fn new(budget: &MoveBudget<'a>, report: &Report) -> Self {
        let (state, firm) = (budget.state, SETTLED_OWNERSHIP + budget.ownership_error(report));
        let (board, points) = (state.board(), || state.topology().points());
        let is_doomed =
            |&point: &Point| board.stone(point).is_some_and(|owner| report.ownership_for(point, owner) < 0.0);
        let doomed: Vec<Point> = points().filter(is_doomed).collect();
        let owners = state.area(&doomed);
        let held =
            |point: Point| owners[usize::from(point)].map_or(0.0, |owner| report.ownership_for(point, owner));
        let mut is_settled: Vec<bool> = points().map(|point| held(point) >= firm).collect();
        // Playouts are unsure of any large territory, but where a network is unsure of many points there is a weakness.
        let is_vacant = |point: Point| {
            owners[usize::from(point)].is_some() && board.stone(point) != owners[usize::from(point)]
        };
        let mut seen = vec![!budget.has_policy(); owners.len()];
        for start in points().filter(|&point| is_vacant(point)) {
            if !seen[usize::from(start)] {
                let territory = state.topology().flood(start, &mut seen, is_vacant);
                if territory.iter().map(|&point| (1.0 - OWNERSHIP_NOISE - held(point)).max(0.0)).sum::<f32>()
                    > MAX_DOUBT
                {
                    territory.iter().for_each(|&point| {
                        is_settled[usize::from(point)] &= held(point) > 1.0 - OWNERSHIP_NOISE
                    });
                }
            }
        }
        // A network that has solved a small board knows at the first stone who owns it all. The opponent may not.
        if !owners.contains(&Some(state.to_move())) && 3 * board.empties().len() > 2 * owners.len() {
            is_settled.fill(false);
        }
        Self { state, is_settled, doomed }
    }

    /// Whether `action` puts a stone on a point whose owner is still in doubt.
    pub fn is_contested(report: &Report, action: Action) -> bool {
        action
            .landings()
            .iter()
            .any(|&point| report.ownership_for(point, report.mover).abs() < SETTLED_OWNERSHIP)
    }

    /// Whether `action` puts a stone outside the settled territories, and not in its player's own eye, or swaps.
    fn is_open(&self, action: Action) -> bool {
        let (board, mover) = (self.state.board(), self.state.to_move());
        let is_open = |&point: &Point| !self.is_settled[usize::from(point)] && !is_eye(board, point, mover);
        action == Action::Swap || action.landings().iter().any(is_open)
    }

    /// The other players' stones that are surely dead, but are not in the list by which the board will be counted.
    fn spared(&self, dead: &[Point]) -> Vec<Point> {
        let is_spared = |stone: &Point| {
            let is_theirs = self.state.board().stone(*stone) != Some(self.state.to_move());
            is_theirs && self.is_settled[usize::from(*stone)] && !dead.contains(stone)
        };
        self.doomed.iter().copied().filter(is_spared).collect()
    }
}

/// Whether `action` is better than `other` by more than the search's noise: by over half of the least that a point
/// changing hands is worth, or so that it may well change the result.
fn gains(state: &State, action: &Candidate, other: &Candidate) -> bool {
    let least = if state.traits().scores_territory { 0.5 } else { 1.0 };
    let variance = |candidate: &Candidate| candidate.lead_deviation.powi(2) / candidate.visits.max(1) as f32;
    action.lead - other.lead > least + (variance(action) + variance(other)).sqrt()
        || action.win_rate - other.win_rate > 0.25
}

/// Whether a pass in place of `action` would lower the mover's ownership: much on one point, or a little on several.
/// A network's lead can be a point out on a finished board, so a gain counts only if the ownership shows it too.
fn saves(budget: &MoveBudget, action: Action, first: &Report, after_pass: &Report) -> bool {
    let ownerships =
        |point: Point| [first, after_pass].map(|report| report.ownership_for(point, first.mover));
    let all = || budget.state.topology().points().map(ownerships);
    let is_own = action.landings().iter().all(|&point| ownerships(point)[0] > 0.0);
    let losses = all().filter(|&[held, _]| (held > 0.0) == is_own).map(|[held, left]| held - left);
    let noise = OWNERSHIP_NOISE + 2.0 * budget.ownership_error(after_pass);
    losses.filter(|loss| loss.abs() > noise).sum::<f32>() > 1.0
        || all().any(|[held, left]| held > 0.0 && held - left > 1.0 - SETTLED_OWNERSHIP)
}

/// Searches, and returns the findings and the action to make. That is `None` if no permitted action was found.
pub(super) fn choose(budget: &mut MoveBudget, cleanup: bool) -> (Report, Option<Action>) {
    let state = budget.state;
    let mut first = budget.search(FIRST_SHARE, None);
    let mut territories = Territories::new(budget, &first);
    if first.candidates.first().is_some_and(|best| !territories.is_open(best.action))
        && budget.raise_visit_limit()
    {
        first = budget.search(FIRST_SHARE, None);
        territories = Territories::new(budget, &first);
    }
    let Some(best) = first.candidates.first().cloned() else { return (first, None) };
    let mut ending = PassDecision { budget, first, territories };
    if ending.territories.is_open(best.action) {
        return ending.finish(1.0 - FIRST_SHARE, best.action, &best);
    }
    let spared = if cleanup { ending.territories.spared(&[]) } else { Vec::new() };
    if let Some(capture) = ending.capture(&spared, &best) {
        return (ending.first, Some(capture));
    }
    let after_pass = ending.budget.search(CHECK_SHARE, Some(vec![Action::Pass]));
    let pass = after_pass.candidates.first();
    if let Some(pass) = pass.filter(|pass| {
        gains(state, &best, pass) && saves(ending.budget, best.action, &ending.first, &after_pass)
    }) {
        return ending.finish(1.0 - FIRST_SHARE - CHECK_SHARE, best.action, pass);
    }
    let idle = pass.unwrap_or(&best);
    let open = ending.open_actions();
    let action = ending.best_of(|action| open.contains(&action)).filter(|play| !gains(state, idle, play));
    if let Some(play) = &action {
        // While there is play elsewhere, a stone inside a territory has its price under either count. So one that is
        // preferred to that play is needed.
        let is_natural = ending.budget.has_policy() && best.prior > play.prior.max(idle.prior);
        if best.action != Action::Pass
            && (is_natural || gains(state, play, idle) || gains(state, &best, play))
        {
            return ending.finish(1.0 - FIRST_SHARE - 2.0 * CHECK_SHARE, best.action, play);
        }
    }
    let action = action.map(|play| play.action).or_else(|| {
        let spared = if cleanup { spared } else { ending.spared_at_a_loss() };
        if spared.is_empty() {
            return None;
        }
        // Some stones can be taken only after a play elsewhere.
        let capture = if cleanup { None } else { ending.capture(&spared, idle) };
        capture.or_else(|| ending.affordable(|action| action != Action::Pass, idle))
    });
    let action = action.or_else(|| ending.defence_by_territory(idle)).unwrap_or(idle.action);
    (ending.first, Some(action))
}

struct PassDecision<'a, 'b> {
    budget: &'a mut MoveBudget<'b>,
    first: Report,
    territories: Territories<'b>,
}

impl PassDecision<'_, '_> {
    fn open_actions(&self) -> Vec<Action> {
        let actions = self.first.candidates.iter().map(|candidate| candidate.action);
        actions.filter(|&action| self.territories.is_open(action)).collect()
    }

    /// Spends the rest of the budget. If that finds a better action than `chosen`, it too must be on open ground or
    /// gain on the `baseline`.
    fn finish(self, share: f32, chosen: Action, baseline: &Candidate) -> (Report, Option<Action>) {
        if self.budget.is_spent() {
            return (self.first, Some(chosen));
        }
        let mut report = self.budget.finish(share);
        if report.new_visits < self.first.new_visits / 4 {
            report.ownership = self.first.ownership;
        }
        report.new_visits += self.first.new_visits;
        let baseline = report.candidates.iter().find(|new| new.action == baseline.action).unwrap_or(baseline);
        let is_earned = |best: &&Candidate| {
            self.territories.is_open(best.action)
                || (best.action != Action::Pass && gains(self.territories.state, best, baseline))
        };
        let action = report.candidates.first().filter(is_earned).map_or(chosen, |best| best.action);
        (report, Some(action))
    }

    /// The best of the `wanted` actions, by a search of them alone.
    fn best_of(&mut self, wanted: impl Fn(Action) -> bool) -> Option<Candidate> {
        let known = &mut self.first.candidates;
        let mut actions: Vec<Action> = known.iter().map(|candidate| candidate.action).collect();
        actions.push(Action::Pass);
        actions.retain(|&action| wanted(action));
        if actions.is_empty() {
            return None;
        }
        let best = self.budget.search(CHECK_SHARE, Some(actions)).candidates.into_iter().next()?;
        known.iter_mut().filter(|old| old.action == best.action).for_each(|old| old.clone_from(&best));
        Some(best)
    }

    /// The best of the `wanted` plays, unless it loses more than its own stone against the `baseline`.
    fn affordable(&mut self, wanted: impl Fn(Action) -> bool, baseline: &Candidate) -> Option<Action> {
        let (state, mut play) = (self.territories.state, self.best_of(wanted)?);
        if state.traits().scores_territory {
            // Cleaning up is done for those who then count without charging for it.
            (play.lead, play.win_rate) = (play.lead + 1.0, 1.0);
        }
        (!gains(state, baseline, &play)).then_some(play.action)
    }

    /// A play that takes a liberty from one of the `stones`.
    fn capture(&mut self, stones: &[Point], baseline: &Candidate) -> Option<Action> {
        let topology = self.territories.state.topology();
        let presses = |action: Action| {
            action
                .landings()
                .iter()
                .flat_map(|&point| topology.neighbours(point))
                .any(|near| stones.contains(near))
        };
        self.affordable(presses, baseline)
    }

    /// A network overlooks defences in a game that is decided, and under area scoring plays needless ones. So the game
    /// is searched as if narrowly won under territory scoring. A play that beats a pass there, in both the policy and
    /// the search, is needed.
    fn defence_by_territory(&mut self, idle: &Candidate) -> Option<Action> {
        let state = self.territories.state;
        let surplus = (idle.lead - NARROW_LEAD).round() * state.to_move().sign();
        let report =
            self.budget.search_as(2.0 * CHECK_SHARE, state.with_territory_scoring(surplus.into()))?;
        let pass = report.candidates.iter().find(|candidate| candidate.action == Action::Pass)?;
        report.candidates.first().filter(|best| best.prior > pass.prior).map(|best| best.action)
    }

    /// The stones that the engine's own count would let live, if that would cost it a game that is won.
    fn spared_at_a_loss(&self) -> Vec<Point> {
        let Territories { state, doomed, .. } = &self.territories;
        let wins = |dead: &[Point]| state.count(dead).lead(state.to_move()) > 0.0;
        let may_matter = wins(doomed) && !self.territories.spared(&[]).is_empty();
        let dead = may_matter.then(|| self.budget.dead_stones()).flatten();
        dead.filter(|dead| !wins(dead)).map_or(Vec::new(), |dead| self.territories.spared(&dead))
    }
}
