//! The dead stones of a finished game, as an engine judges them.

use std::sync::Arc;

use super::Engine;
use super::networks::default_network_for;
use crate::go::game::State;
use crate::go::rules::Rules;
use crate::network::KataGoNetwork;
use crate::scoring::{self, Judgement, Stop};

impl Engine {
    /// The dead stones and sekis of a position. The same position always gets the same answer.
    pub fn judge(&self, state: &State) -> Judgement {
        self.judge_until(state, &|| false)
    }

    /// [`Engine::judge`], which is only a guess if `stop` cuts it short.
    pub fn judge_until(&self, state: &State, stop: Stop) -> Judgement {
        scoring::judge(state, self.judging_network(state.rules()), stop)
    }

    /// Judging is cheap, so even an engine that plays without a network judges with one.
    pub fn judging_network(&self, rules: &Rules) -> Option<&Arc<KataGoNetwork>> {
        self.network_for(rules).or_else(|| default_network_for(rules))
    }
}

/// The judgement of an engine with no options.
pub fn judge_by_default(state: &State) -> Judgement {
    scoring::judge(state, default_network_for(state.rules()), &|| false)
}
