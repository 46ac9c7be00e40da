//! Which network an engine has, and where it is used.

use std::sync::Arc;

use super::{Engine, EngineError, MAX_THREADS, ModelOption, Options};
use crate::go::game::State;
use crate::go::rules::Rules;
use crate::network::graph::GraphNetwork;
use crate::network::{self, AnyNetwork, KataGoNetwork, graph};
use crate::scoring::{self, Judgement, Stop};
use crate::search::{GraphEvaluator, KataGoEvaluator, ParallelSearch, PlayoutEvaluator, Searcher};
use crate::solver::local::SolverConfig;

/// How many of the games that a network has learnt are named, when it does not suit another.
const NAMED: usize = 3;

/// Reads the network that `model` names, if it names a file.
pub(super) fn load(model: &ModelOption) -> Result<Option<AnyNetwork>, EngineError> {
    let ModelOption::File(path) = model else { return Ok(None) };
    let network =
        AnyNetwork::load(path).map_err(|cause| EngineError::Network { path: path.clone(), cause })?;
    log::info!("loaded {network}");
    Ok(Some(network))
}

impl Engine {
    /// The engine's network of KataGo's kind, whether or not it suits the present game.
    pub fn network(&self) -> Option<&Arc<KataGoNetwork>> {
        match &self.network_file {
            Some(AnyNetwork::KataGo(network)) => Some(network),
            _ => self.uses_built_in().then(KataGoNetwork::embedded)?,
        }
    }

    fn reader_file(&self) -> Option<&Arc<GraphNetwork>> {
        match &self.network_file {
            Some(AnyNetwork::Graph(network)) if network.header.reads => Some(network),
            _ => None,
        }
    }

    /// A file that reads fights replaces only the network that does that.
    fn uses_built_in(&self) -> bool {
        self.options.model == ModelOption::Embedded || self.reader_file().is_some()
    }

    pub fn reader(&self) -> SolverConfig {
        let network = self
            .reader_file()
            .or_else(|| (self.options.model != ModelOption::None).then(graph::built_in_reader)?);
        let Options { threads, memory_mb, .. } = self.options;
        SolverConfig {
            network: network.cloned(),
            threads: threads.clamp(1, MAX_THREADS),
            memory_bytes: memory_mb.saturating_mul(1 << 20),
        }
    }

    /// The engine's network of KataGo's kind, if it suits these rules.
    pub fn network_for(&self, rules: &Rules) -> Option<&Arc<KataGoNetwork>> {
        KataGoEvaluator::supports(rules)
            .then(|| self.network())?
            .filter(|network| network.supports_board(rules))
    }

    /// The network that plays the present game.
    pub fn player(&self) -> Option<AnyNetwork> {
        self.player_for(self.game.rules())
    }

    pub fn player_for(&self, rules: &Rules) -> Option<AnyNetwork> {
        let learnt = match &self.network_file {
            _ if self.uses_built_in() => graph::built_in_for(rules),
            Some(AnyNetwork::Graph(network)) => Some(network).filter(|network| network.header.suits(rules)),
            _ => None,
        };
        let grid = || self.network_for(rules).cloned().map(AnyNetwork::KataGo);
        learnt.cloned().map(AnyNetwork::Graph).or_else(grid)
    }

    pub fn uses_network(&self) -> bool {
        self.player().is_some()
    }

    /// What judges positions in the present game: `playouts`, or a network's name.
    pub fn evaluator_name(&self) -> String {
        self.player().map_or("playouts".to_owned(), |network| network.name())
    }

    pub fn heeds_doublings(&self) -> bool {
        self.network().is_some_and(|network| network.supports_doubling())
    }

    /// The network of KataGo's kind, as KataGo lists its own.
    pub fn models(&self) -> serde_json::Value {
        let describe = |network: &Arc<KataGoNetwork>| {
            let file =
                if let ModelOption::File(path) = &self.options.model { path.file_name() } else { None };
            serde_json::json!({
                "name": file.map_or(network.name().into(), |name| name.to_string_lossy()),
                "internalName": network.name(),
                "maxBatchSize": network.max_batch(1),
                "usesHumanSLProfile": false,
                "version": network.version(),
                "usingFP16": "false",
            })
        };
        self.network().into_iter().map(describe).collect()
    }

    /// Why the network file goes unused in the present game, if it does.
    pub fn misfit(&self) -> Option<String> {
        let mut text =
            format!("the network does not suit {}, so the search uses playouts", self.game.rules());
        if let AnyNetwork::Graph(network) =
            self.network_file.as_ref().filter(|_| !self.uses_network() && !self.uses_built_in())?
        {
            let mut learnt = network.header.rules.clone();
            learnt.dedup_by(|a, b| a.is_like(b));
            let names: Vec<String> =
                learnt.iter().take(NAMED).map(|rules| format!("{:.200}", rules.to_string())).collect();
            text += &format!(
                "; it has learnt {}{}",
                names.join(", "),
                if learnt.len() > NAMED { " and more" } else { "" }
            );
        }
        Some(text)
    }

    pub(super) fn searcher(
        &self,
        threads: usize,
        cache_bytes: usize,
        tree_bytes: usize,
    ) -> Box<dyn Searcher> {
        self.misfit().inspect(|misfit| log::warn!("{misfit}"));
        match self.player() {
            Some(AnyNetwork::KataGo(network)) => Box::new(ParallelSearch::new(
                KataGoEvaluator::per_thread(&network, threads, cache_bytes),
                tree_bytes,
            )),
            Some(AnyNetwork::Graph(network)) => Box::new(ParallelSearch::new(
                GraphEvaluator::per_thread(&network, threads, cache_bytes),
                tree_bytes,
            )),
            None => Box::new(ParallelSearch::new(
                (0..threads).map(|_| PlayoutEvaluator::default()).collect(),
                tree_bytes,
            )),
        }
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
    judge(state, KataGoEvaluator::supports(state.rules()).then(KataGoNetwork::embedded).flatten(), &|| false)
}

fn judge(state: &State, network: Option<&Arc<KataGoNetwork>>, stop: Stop) -> Judgement {
    let network = network.filter(|_| state.traits().lifts_dead_stones);
    scoring::judge(state, network.and_then(|network| network::raw_ownership(network, state)).as_deref(), stop)
}
