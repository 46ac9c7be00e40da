//! Playing as KataGo's human SL network says that a person would.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::Engine;
use super::installed::is_for_installed;
use super::skill::Rank;
use crate::go::clock::TimeBudget;
use crate::go::game::{Action, State};
use crate::go::random::Random;
use crate::go::rules::Colour;
use crate::network::{HumanNetwork, HumanProfile, SYMMETRIES};
use crate::search::Report;

/// The network is large, and is read at its first use. A rank does without it if the clock leaves a move less than this.
const TIME_TO_LOAD: Duration = Duration::from_secs(3);

/// KataGo's settings for it, with its defaults. `katago_params.rs` has their names.
#[derive(Clone, Debug)]
pub struct HumanParams {
    /// What `-human-model` says. It is read once, when the engine starts.
    pub file: Option<PathBuf>,
    pub profile: Option<HumanProfile>,
    /// The share of plays that the human network chooses.
    pub(super) share: f32,
    /// A play that loses this much utility is less likely by a factor of e.
    pub(super) tolerance: f32,
    /// At the first move, and late in the game.
    pub(super) temperatures: [f32; 2],
    /// The moves on 19x19 in which the temperature goes half way from the one to the other.
    pub(super) half_life: f32,
    /// The temperature bears only on plays less likely than this.
    pub(super) rare_below: f32,
    /// The share of visits that begin with a play of the human network's: KataGo's "weightless" and "weightful" ones.
    pub(super) explored: [f32; 2],
    /// For those visits, PUCT's constant, and a part of it that grows as the root of the visits.
    pub(super) exploration: [f32; 2],
    /// In seconds, how long a move seems to take on average, and at most.
    pub(super) delay: [f32; 2],
}

impl Default for HumanParams {
    fn default() -> Self {
        Self {
            file: None,
            profile: None,
            share: 0.0,
            tolerance: 1e9,
            temperatures: [0.5, 0.1],
            half_life: 19.0,
            rare_below: 1.0,
            explored: [0.0; 2],
            exploration: [1.0, 0.0],
            delay: [0.0, 1e6],
        }
    }
}

impl HumanParams {
    /// A `rank` follows the network, but for the rarest plays. `None` if the network knows nobody so weak.
    fn of_rank(rank: Rank) -> Option<Self> {
        let profile = Some(HumanProfile::parse(&format!("rank_{rank}"))?);
        Some(Self { profile, share: 1.0, temperatures: [0.8; 2], rare_below: 0.01, ..Self::default() })
    }

    fn temperature(&self, state: &State) -> f32 {
        let half_lives = state.ply() as f32 / self.half_life * 19.0 / (state.topology().len() as f32).sqrt();
        let [early, late] = self.temperatures;
        (late + (early - late) * libm::exp2f(-half_lives)).max(1e-4)
    }
}

/// Turns logits into weights, of which the largest is 1.
fn apply_temperature(plays: &mut [(Action, f32)], temperature: f32, rare_below: f32) {
    let most = plays.iter().map(|play| play.1).fold(f32::MIN, f32::max);
    let total: f32 = plays.iter().map(|play| libm::expf(play.1 - most)).sum();
    let threshold = libm::logf(rare_below.max(1e-30) * total).min(0.0);
    for (_, weight) in plays {
        let logit = *weight - most;
        *weight = libm::expf(logit.max(threshold) + (logit - threshold).min(0.0) / temperature);
    }
}

/// Leads a search to the plays that a person would consider, so that it can say what they lose.
pub(super) struct HumanExplorer {
    /// The legal plays, with their probabilities.
    policy: Vec<(Action, f32)>,
    /// How many plays have an eighth of the visits at any time.
    width: usize,
    exploration: [f32; 2],
}

impl HumanExplorer {
    /// The plays to visit next, by PUCT with the human policy. Each is a set, as a root ranker names them.
    pub fn focus(&self, report: &Report) -> Vec<Vec<Action>> {
        let (root, [constant, growing]) = ((report.visits as f32).sqrt(), self.exploration);
        let score = |&(action, prior): &(Action, f32)| {
            let play = report.candidates.iter().find(|play| play.action == action)?;
            Some((
                action,
                2.0 * play.utility + (constant + growing * root) * root * prior / (1 + play.visits) as f32,
            ))
        };
        let mut plays: Vec<_> = self.policy.iter().filter_map(score).collect();
        plays.sort_by(|a, b| b.1.total_cmp(&a.1));
        plays.iter().take(self.width).map(|&(action, _)| vec![action]).collect()
    }
}

impl Engine {
    /// The network and the profile, if `params` name a profile. Fails if there is no network to take it.
    pub fn human_for(
        &self,
        params: &HumanParams,
    ) -> Result<Option<(Arc<HumanNetwork>, HumanProfile)>, String> {
        let network = || self.human_network().cloned().map_err(|cause| format!("humanSLProfile: {cause}"));
        params.profile.map(|profile| Ok((network()?, profile))).transpose()
    }

    /// The legal plays with their logits, if there is a network for the profile of `params` and the game.
    fn human_logits(
        &self,
        params: &HumanParams,
        state: &State,
        random: &mut Random,
    ) -> Option<Vec<(Action, f32)>> {
        let (network, profile) = self.human_for(params).ok()?.filter(|_| state.rules().is_ordinary())?;
        let symmetry = if self.options.params.search.fixes_symmetry { 0 } else { random.below(SYMMETRIES) };
        let policy = network.predict(state, profile, symmetry, true)?.policy;
        let plays = state.topology().points().map(Action::Place).zip(policy);
        Some(plays.filter(|&(action, _)| state.check(action).is_ok()).collect())
    }

    pub(super) fn human_explorer(&self, state: &State) -> Option<HumanExplorer> {
        let params = &self.options.params.human;
        let share = Some(params.explored.iter().sum::<f32>()).filter(|&share| share > 0.0)?;
        let mut policy = self.human_logits(params, state, &mut Random::new(self.seed_for(state)))?;
        apply_temperature(&mut policy, 1.0, 1.0);
        let total: f32 = policy.iter().map(|play| play.1).sum();
        policy.iter_mut().for_each(|play| play.1 /= total);
        Some(HumanExplorer { policy, width: (8.0 * share).ceil() as usize, exploration: params.exploration })
    }

    /// How long a move of `colour` should seem to take. It is never more than the clock can spare.
    pub fn human_delay(&self, colour: Colour) -> Duration {
        let (state, [usual, most]) = (self.game.state(), self.options.params.human.delay);
        let seconds = usual * (0.5 + Random::new(self.seed_for(state)).fraction());
        let delay = Duration::from_secs_f32(seconds.min(most));
        self.spare_time(colour).map_or(delay, |budget| delay.min(budget.target))
    }

    /// What the clock allows a move of `colour`, even if the game goes on until the board is full.
    fn spare_time(&self, colour: Colour) -> Option<TimeBudget> {
        let turns_left = self.game.state().board().empties().len() as u32 / 2 + 1;
        self.clock.budget(colour as usize - 1, turns_left, 1, None)
    }

    /// The `wanted` play of a `rank`, which is the human network's if there is one that knows the rank and the game.
    pub(super) fn rank_play(
        &self,
        rank: Rank,
        state: &State,
        report: &Report,
        wanted: impl Fn(Action) -> bool,
        random: &mut Random,
    ) -> Option<Action> {
        let has_time = self.spare_time(state.to_move()).is_none_or(|budget| budget.limit >= TIME_TO_LOAD);
        HumanParams::of_rank(rank)
            .filter(|_| has_time && is_for_installed(state.rules()))
            .and_then(|params| self.play_as(&params, state, report, &wanted, random))
            .or_else(|| rank.pick(state, report, wanted, random))
    }

    /// A `wanted` play in place of the search's, if the human network is to choose this one. The search alone
    /// decides when to pass.
    pub(super) fn human_play(
        &self,
        state: &State,
        report: &Report,
        wanted: impl Fn(Action) -> bool,
        random: &mut Random,
    ) -> Option<Action> {
        self.play_as(&self.options.params.human, state, report, wanted, random)
    }

    fn play_as(
        &self,
        params: &HumanParams,
        state: &State,
        report: &Report,
        wanted: impl Fn(Action) -> bool,
        random: &mut Random,
    ) -> Option<Action> {
        if params.share < 1.0 && random.fraction() >= params.share {
            return None;
        }
        let logits = self.human_logits(params, state, random)?;

        // KataGo's utilities span 2 where ours span 1. A play that has not been searched counts as an average one.
        let searched: Vec<_> = report.candidates.iter().filter(|candidate| candidate.visits > 0).collect();
        let average = searched.iter().map(|play| play.utility).sum::<f32>() / searched.len().max(1) as f32;
        let gain = |action| {
            let found = searched.iter().find(|candidate| candidate.action == action);
            found.map_or(0.0, |candidate| 2.0 * (candidate.utility - average))
        };
        let mut plays: Vec<_> = (logits.into_iter())
            .filter(|&(action, _)| wanted(action))
            .map(|(action, logit)| (action, logit + gain(action) / params.tolerance))
            .collect();
        apply_temperature(&mut plays, params.temperature(state), params.rare_below);
        random.weighted(&plays, |play| play.1).map(|play| play.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_temperature_bears_only_on_rare_plays() {
        let weights = |rare_below| {
            let mut plays = [0.6f32, 0.3, 0.1].map(|share| (Action::Pass, share.ln()));
            apply_temperature(&mut plays, 0.5, rare_below);
            plays.map(|play| (play.1 * 360.0).round())
        };
        assert_eq!(weights(1.0), [360.0, 90.0, 10.0]);
        assert_eq!(weights(0.2), [360.0, 180.0, 30.0]);
        assert_eq!(weights(0.0), [360.0, 180.0, 60.0]);
    }
}
