//! Which network an engine has, and where it is used.

use std::sync::Arc;

use super::{Engine, EngineError, Model};
use crate::game::State;
use crate::life::{self, Judgement, Stop};
use crate::network::{self, Network};
use crate::rules::Rules;
use crate::search::{NetworkEvaluator, PlayoutEvaluator, Searcher, Team};

/// Reads the network that `model` names, if it names a file.
pub(super) fn load(model: &Model) -> Result<Option<Arc<Network>>, EngineError> {
    let Model::File(path) = model else { return Ok(None) };
    let network = Network::load(path).map_err(|cause| EngineError::Network { path: path.clone(), cause })?;
    log::info!("loaded {network}");
    Ok(Some(Arc::new(network)))
}

impl Engine {
    /// The engine's network, whether or not it suits the present game.
    pub fn network(&self) -> Option<&Arc<Network>> {
        self.network_file
            .as_ref()
            .or_else(|| (self.options.model == Model::Embedded).then(Network::embedded)?)
    }

    /// The network that judges positions under `rules`.
    fn network_for(&self, rules: &Rules) -> Option<&Arc<Network>> {
        NetworkEvaluator::serves(rules).then(|| self.network())?
    }

    pub(super) fn uses_network(&self) -> bool {
        self.network_for(self.game.rules()).is_some()
    }

    /// What judges positions in the present game: `playouts`, or a network's name.
    pub fn evaluator_name(&self) -> String {
        self.network_for(self.game.rules()).map_or("playouts", |network| network.name()).to_owned()
    }

    pub(super) fn searcher(
        &self,
        threads: usize,
        cache_bytes: usize,
        tree_bytes: usize,
    ) -> Box<dyn Searcher> {
        if let Some(network) = self.network_for(self.game.rules()) {
            return Box::new(Team::new(NetworkEvaluator::team(network, threads, cache_bytes), tree_bytes));
        }
        if self.network_file.is_some() {
            log::warn!("the network does not suit {}, so the search uses playouts", self.game.rules());
        }
        Box::new(Team::new((0..threads).map(|_| PlayoutEvaluator::default()).collect(), tree_bytes))
    }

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
    judge(state, NetworkEvaluator::serves(state.rules()).then(Network::embedded).flatten(), &|| false)
}

fn judge(state: &State, network: Option<&Arc<Network>>, stop: Stop) -> Judgement {
    let network = network.filter(|_| state.traits().lifts_dead_stones);
    life::judge(state, network.and_then(|network| network::ownership(network, state)).as_deref(), stop)
}
