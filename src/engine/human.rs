//! Playing as KataGo's human SL network says that a person would.

use std::path::PathBuf;
use std::sync::Arc;

use super::Engine;
use crate::go::game::{Action, State};
use crate::go::random::Random;
use crate::network::{HumanNetwork, HumanProfile, SYMMETRIES};
use crate::search::Report;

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
        }
    }
}

impl HumanParams {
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

impl Engine {
    /// The network and the profile, if `params` name a profile. Fails if there is no network to take it.
    pub fn human_for(
        &self,
        params: &HumanParams,
    ) -> Result<Option<(Arc<HumanNetwork>, HumanProfile)>, String> {
        let network = || self.human_network().cloned().map_err(|cause| format!("humanSLProfile: {cause}"));
        params.profile.map(|profile| Ok((network()?, profile))).transpose()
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
        let params = &self.options.params.human;
        let (network, profile) = self.human_for(params).ok()??;
        if !state.rules().is_ordinary() || random.fraction() >= params.share {
            return None;
        }
        let symmetry = if self.options.params.search.fixes_symmetry { 0 } else { random.below(SYMMETRIES) };
        let policy = network.predict(state, profile, symmetry, true)?.policy;

        // KataGo's utilities span 2 where ours span 1. A play that has not been searched counts as an average one.
        let searched: Vec<_> = report.candidates.iter().filter(|candidate| candidate.visits > 0).collect();
        let average = searched.iter().map(|play| play.utility).sum::<f32>() / searched.len().max(1) as f32;
        let gain = |action| {
            let found = searched.iter().find(|candidate| candidate.action == action);
            found.map_or(0.0, |candidate| 2.0 * (candidate.utility - average))
        };
        let mut plays: Vec<_> = (state.topology().points().map(Action::Place).zip(policy))
            .filter(|&(action, _)| state.check(action).is_ok() && wanted(action))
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
