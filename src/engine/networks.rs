//! Which network does what. An engine has an ordered list of them, and the first that suits the rules and the job is used.

use std::sync::Arc;

use super::options::{MAX_THREADS, ModelOption};
use super::{Engine, EngineError};
use crate::go::rules::Rules;
use crate::network::graph::{self, GraphNetwork};
use crate::network::{AnyNetwork, KataGoNetwork};
use crate::search::{GraphEvaluator, KataGoEvaluator, ParallelSearch, PlayoutEvaluator, Searcher};
use crate::solver::local::SolverConfig;

/// How many of the games that a network has learnt are named, when it does not suit another.
const NAMED: usize = 3;

/// An entry of the list. A built-in network is unpacked only when it is first chosen.
#[derive(Clone)]
enum NetworkSource {
    File(AnyNetwork),
    BuiltInGraphs,
    BuiltInGo,
}

impl NetworkSource {
    fn katago(&self) -> Option<&Arc<KataGoNetwork>> {
        match self {
            Self::File(AnyNetwork::KataGo(network)) => Some(network),
            Self::BuiltInGo => KataGoNetwork::embedded(),
            Self::File(AnyNetwork::Graph(_)) | Self::BuiltInGraphs => None,
        }
    }

    fn katago_for(&self, rules: &Rules) -> Option<&Arc<KataGoNetwork>> {
        KataGoEvaluator::supports(rules)
            .then(|| self.katago())?
            .filter(|network| network.supports_board(rules))
    }

    fn player(&self, rules: &Rules) -> Option<AnyNetwork> {
        let graph = match self {
            Self::File(AnyNetwork::Graph(network)) => {
                Some(network).filter(|network| network.header.suits(rules))
            }
            Self::BuiltInGraphs => graph::built_in_for(rules),
            _ => return self.katago_for(rules).cloned().map(AnyNetwork::KataGo),
        };
        graph.cloned().map(AnyNetwork::Graph)
    }

    fn reader(&self) -> Option<&Arc<GraphNetwork>> {
        match self {
            Self::File(AnyNetwork::Graph(network)) if network.header.reads => Some(network),
            Self::BuiltInGraphs => graph::built_in_reader(),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub(super) struct Networks(Vec<NetworkSource>);

impl Networks {
    /// A file comes before the built-in networks, which serve wherever it does not.
    pub fn load(model: &ModelOption) -> Result<Self, EngineError> {
        let mut list = vec![NetworkSource::BuiltInGraphs, NetworkSource::BuiltInGo];
        match model {
            ModelOption::None => list.clear(),
            ModelOption::Embedded => {}
            ModelOption::File(path) => {
                let network = AnyNetwork::load(path)
                    .map_err(|cause| EngineError::Network { path: path.clone(), cause })?;
                log::info!("loaded {network}");
                list.insert(0, NetworkSource::File(network));
            }
        }
        Ok(Self(list))
    }
}

impl Engine {
    /// The first network of KataGo's kind, whether or not it suits the present game.
    pub fn network(&self) -> Option<&Arc<KataGoNetwork>> {
        self.networks.0.iter().find_map(NetworkSource::katago)
    }

    /// The first network of KataGo's kind that suits these rules.
    pub fn network_for(&self, rules: &Rules) -> Option<&Arc<KataGoNetwork>> {
        self.networks.0.iter().find_map(|source| source.katago_for(rules))
    }

    /// The network that plays under these rules. With none, playouts do.
    pub fn player_for(&self, rules: &Rules) -> Option<AnyNetwork> {
        self.networks.0.iter().find_map(|source| source.player(rules))
    }

    pub fn player(&self) -> Option<AnyNetwork> {
        self.player_for(self.game.rules())
    }

    /// The network, threads and memory with which fights are read.
    pub fn reader(&self) -> SolverConfig {
        SolverConfig {
            network: self.networks.0.iter().find_map(NetworkSource::reader).cloned(),
            threads: self.options.threads.clamp(1, MAX_THREADS),
            memory_bytes: self.options.memory_mb.saturating_mul(1 << 20),
        }
    }

    pub fn uses_network(&self) -> bool {
        self.player().is_some()
    }

    /// What evaluates positions in the present game: `playouts`, or a network's name.
    pub fn evaluator_name(&self) -> String {
        self.player().map_or("playouts".to_owned(), |network| network.name())
    }

    /// Whether `playoutDoublingAdvantage` has any effect.
    pub fn heeds_doublings(&self) -> bool {
        self.network().is_some_and(|network| network.supports_doubling())
    }

    /// The network of KataGo's kind, as KataGo lists its own.
    pub fn models(&self) -> serde_json::Value {
        let file = match (&self.options.model, self.networks.0.first()) {
            (ModelOption::File(path), Some(NetworkSource::File(AnyNetwork::KataGo(_)))) => path.file_name(),
            _ => None,
        };
        let describe = |network: &Arc<KataGoNetwork>| {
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

    /// Why the user's network file goes unused in the present game, if it does.
    pub fn misfit(&self) -> Option<String> {
        let (first, rules) = (self.networks.0.first()?, self.game.rules());
        let NetworkSource::File(network) = first else { return None };
        let mut text = format!("the network does not suit {rules}");
        if let AnyNetwork::Graph(network) = network {
            let mut learnt = network.header.rules.clone();
            learnt.dedup_by(|a, b| a.is_like(b));
            let names: Vec<_> =
                learnt.iter().take(NAMED).map(|rules| format!("{:.200}", rules.to_string())).collect();
            let more = if learnt.len() > NAMED { " and more" } else { "" };
            text += &format!("; it has learnt {}{more}", names.join(", "));
        }
        (first.reader().is_none() && first.player(rules).is_none()).then_some(text)
    }

    pub(super) fn searcher(&self, threads: usize, cache: usize, tree: usize) -> Box<dyn Searcher> {
        self.misfit().inspect(|misfit| log::warn!("{misfit}; the search uses {}", self.evaluator_name()));
        match self.player() {
            Some(AnyNetwork::KataGo(network)) => {
                Box::new(ParallelSearch::new(KataGoEvaluator::per_thread(&network, threads, cache), tree))
            }
            Some(AnyNetwork::Graph(network)) => {
                Box::new(ParallelSearch::new(GraphEvaluator::per_thread(&network, threads, cache), tree))
            }
            None => Box::new(ParallelSearch::new(
                (0..threads).map(|_| PlayoutEvaluator::default()).collect(),
                tree,
            )),
        }
    }
}

/// What [`Engine::network_for`] gives an engine with no options.
pub(super) fn default_network_for(rules: &Rules) -> Option<&'static Arc<KataGoNetwork>> {
    NetworkSource::BuiltInGo.katago_for(rules)
}
