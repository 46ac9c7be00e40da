//! The dead stones of a finished game, as an engine judges them.

use std::sync::Arc;

use super::Engine;
use super::networks::default_network_for;
use crate::go::game::State;
use crate::network::{self, KataGoNetwork};
use crate::scoring::{self, Judgement, Stop};

impl Engine {
    /// The dead stones and sekis of a position, with the network's help if there is one. The same position always
    /// gets the same answer.
    pub fn judge(&self, state: &State) -> Judgement {
        self.judge_until(state, &|| false)
    }

    /// [`Engine::judge`], which is only a guess if `stop` cuts it short.
    pub fn judge_until(&self, state: &State, stop: Stop) -> Judgement {
        judge(state, self.network_for(state.rules()), stop)
    }
}

/// The judgement of an engine with no options.
pub fn judge_by_default(state: &State) -> Judgement {
    judge(state, default_network_for(state.rules()), &|| false)
}

fn judge(state: &State, network: Option<&Arc<KataGoNetwork>>, stop: Stop) -> Judgement {
    let network = network.filter(|_| state.traits().lifts_dead_stones);
    scoring::judge(state, network.and_then(|network| network::raw_ownership(network, state)).as_deref(), stop)
}
