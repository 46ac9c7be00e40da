//! What the human network adds to a reply, when a query has a `humanSLProfile`.

use serde::Serialize;

use super::query::Query;
use crate::go::game::{Action, State};
use crate::go::random::{Random, random_seed};
use crate::network::{SYMMETRIES, ValueOutputs};

/// Its opinion of the root.
pub struct HumanOpinion {
    /// For each point and then a pass, with -1 for what is illegal.
    pub policy: Vec<f32>,
    value: ValueOutputs,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HumanInfo {
    human_winrate: f32,
    human_score_mean: f32,
    human_score_stdev: f32,
    human_st_wr_error: f32,
    human_st_score_error: f32,
}

impl HumanOpinion {
    pub fn of(query: &Query, state: &State) -> Option<Self> {
        let ((network, profile), search) = (query.human.as_ref()?, &query.options.params.search);
        let mut random = Random::new(query.options.seed.unwrap_or_else(random_seed) ^ state.situation_hash());
        let symmetry = if search.fixes_symmetry { 0 } else { random.below(SYMMETRIES) };
        let prediction = network.predict(state, *profile, symmetry, !search.ignores_history)?;
        let policy = prediction.legal_policy(state).iter().map(|share| share.unwrap_or(-1.0)).collect();
        Some(Self { policy, value: prediction.value })
    }

    pub fn prior(&self, action: Action) -> f32 {
        match action {
            Action::Place(point) => self.policy[usize::from(point)].max(0.0),
            Action::Pass => self.policy[self.policy.len() - 1].max(0.0),
            _ => 0.0,
        }
    }

    /// `sign` is 1 for the mover's point of view, and -1 for the opponent's.
    pub fn info(&self, sign: f32) -> HumanInfo {
        let ValueOutputs { win, loss, score, score_squared, errors, .. } = self.value;
        HumanInfo {
            human_winrate: 0.5 + sign * (win - loss) / 2.0,
            human_score_mean: sign * score,
            human_score_stdev: (score_squared - score * score).max(0.0).sqrt(),
            human_st_wr_error: errors.map_or(-1.0, |errors| errors.value_error / 2.0),
            human_st_score_error: errors.map_or(-1.0, |errors| errors.score_error),
        }
    }
}
