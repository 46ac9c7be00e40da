//! Which network does what. An engine has an ordered list of them, and the first that suits the rules and the job is used.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::installed::{InstalledGo, LazyNetwork, Readiness, installed_networks, is_for_installed};
use super::options::{MAX_THREADS, ModelOption, Options};
use super::{Engine, EngineError, Skill};
use crate::go::game::State;
use crate::go::rules::Rules;
use crate::network::graph::{self, GraphNetwork};
use crate::network::{self, AnyNetwork, HumanNetwork, KataGoNetwork, NetworkKind};
use crate::search::{GraphEvaluator, KataGoEvaluator, Limits, ParallelSearch, PlayoutEvaluator, Searcher};
use crate::solver::local::SolverConfig;

/// How many of the games that a network has learnt are named, when it does not suit another.
const NAMED: usize = 3;
/// An installed network plays a move if the time allows it so many evaluations. With three, KaTrain's transformer
/// is already far stronger than the built-in network.
const MIN_EVALUATIONS: u32 = 3;
/// A search cannot stop in the middle of an evaluation, so on a clock the time for this many more is held back.
const SPARE_EVALUATIONS: u32 = 2;

/// An entry of the list. An installed or built-in network is read only when it is first chosen.
#[derive(Clone)]
enum NetworkSource {
    File(AnyNetwork),
    InstalledGo(Arc<InstalledGo>),
    InstalledGraph(Arc<LazyNetwork<GraphNetwork>>),
    BuiltInGraphs,
    BuiltInGo,
}

impl NetworkSource {
    fn katago(&self) -> Option<&Arc<KataGoNetwork>> {
        match self {
            Self::File(AnyNetwork::KataGo(network)) => Some(network),
            Self::InstalledGo(installed) => installed.network.get().ok(),
            Self::BuiltInGo => KataGoNetwork::embedded(),
            Self::File(AnyNetwork::Graph(_)) | Self::InstalledGraph(_) | Self::BuiltInGraphs => None,
        }
    }

    /// The user's own graph network.
    fn graph(&self) -> Option<&Arc<GraphNetwork>> {
        match self {
            Self::File(AnyNetwork::Graph(network)) => Some(network),
            Self::InstalledGraph(network) => network.get().ok(),
            _ => None,
        }
    }

    fn installed_name(&self) -> Option<&str> {
        match self {
            Self::InstalledGo(installed) => Some(&installed.network.name),
            Self::InstalledGraph(network) => Some(&network.name),
            _ => None,
        }
    }

    fn katago_for(&self, rules: &Rules) -> Option<&Arc<KataGoNetwork>> {
        let suits = match self {
            Self::InstalledGo(_) => is_for_installed(rules),
            _ => KataGoEvaluator::supports(rules),
        };
        suits.then(|| self.katago())?.filter(|network| network.supports_board(rules))
    }

    fn player(&self, rules: &Rules) -> Option<AnyNetwork> {
        let graph = match self {
            Self::BuiltInGraphs => graph::built_in_for(rules),
            _ => self.graph().filter(|network| network.header.suits(rules)),
        };
        graph
            .cloned()
            .map(AnyNetwork::Graph)
            .or_else(|| self.katago_for(rules).cloned().map(AnyNetwork::KataGo))
    }

    fn reader(&self) -> Option<&Arc<GraphNetwork>> {
        match self {
            Self::BuiltInGraphs => graph::built_in_reader(),
            _ => self.graph().filter(|network| network.header.reads),
        }
    }
}

/// Which of the installed networks of KataGo's kind may be used.
#[derive(Clone, Copy)]
enum Admitted {
    All,
    /// By its place in the list.
    Only(usize),
    None,
}

#[derive(Clone)]
pub(super) struct Networks {
    list: Vec<NetworkSource>,
    human: Option<Arc<LazyNetwork<HumanNetwork>>>,
    /// For the latest move or analysis. Pondering keeps it, so that the next move can use the tree.
    for_search: Admitted,
    /// For counting and reading. Within a move it is the search's, since they are on the same clock.
    for_judging: Admitted,
}

impl Networks {
    /// A file, or else the installed networks, come before the built-in ones, which serve wherever those do not.
    pub fn load(options: &Options) -> Result<Self, EngineError> {
        let lazy_human = |name, path| {
            Arc::new(LazyNetwork::new(name, path, |path| HumanNetwork::read(network::open(path)?)))
        };
        let mut human =
            options.params.human.file.as_ref().map(|path| lazy_human(file_name(path), path.clone()));
        let (model, mut list) = (&options.model, Vec::new());
        if let ModelOption::File(path) = model {
            let network =
                AnyNetwork::load(path).map_err(|cause| EngineError::Network { path: path.clone(), cause })?;
            log::info!("loaded {network}");
            list.push(NetworkSource::File(network));
        }
        let is_pinned = matches!(model, ModelOption::Embedded | ModelOption::None);
        for (kind, file) in if is_pinned { Vec::new() } else { installed_networks() } {
            match kind {
                NetworkKind::Human => human = human.or_else(|| Some(lazy_human(file.name, file.path))),
                _ if *model != ModelOption::Best => {}
                NetworkKind::KataGo { .. } => {
                    list.push(NetworkSource::InstalledGo(Arc::new(InstalledGo::new(file))));
                }
                NetworkKind::Graph => {
                    let load = |path: &Path| GraphNetwork::read(network::open(path)?);
                    list.push(NetworkSource::InstalledGraph(Arc::new(LazyNetwork::new(
                        file.name, file.path, load,
                    ))));
                }
            }
        }
        if *model != ModelOption::None {
            list.extend([NetworkSource::BuiltInGraphs, NetworkSource::BuiltInGo]);
        }
        Ok(Self { list, human, for_search: Admitted::All, for_judging: Admitted::All })
    }

    fn sources(&self, admitted: Admitted) -> impl Iterator<Item = &NetworkSource> {
        let is_admitted = move |&(at, source): &(usize, &NetworkSource)| match admitted {
            _ if !matches!(source, NetworkSource::InstalledGo(_)) => true,
            Admitted::All => true,
            Admitted::Only(place) => at == place,
            Admitted::None => false,
        };
        self.list.iter().enumerate().filter(is_admitted).map(|(_, source)| source)
    }

    /// The first of those that plays under these rules.
    fn source_for(&self, admitted: Admitted, rules: &Rules) -> Option<&NetworkSource> {
        self.sources(admitted).find(|source| source.player(rules).is_some())
    }

    /// The first installed network that can make so many `evaluations` before the `end`, and the time of one. Half
    /// of the time may go on waiting for one to load. If that is not enough, a later move will have it.
    fn fast_enough(&self, state: &State, end: Instant, evaluations: u32) -> Option<(usize, Duration)> {
        let left = || end.saturating_duration_since(Instant::now());
        let until = end - left() / 2;
        for (at, source) in self.list.iter().enumerate() {
            let NetworkSource::InstalledGo(installed) = source else { continue };
            match installed.readiness(state, until) {
                Readiness::EvaluatesIn(time) if time * evaluations <= left() => return Some((at, time)),
                Readiness::EvaluatesIn(_) | Readiness::Unusable => {}
                Readiness::Loading => break,
            }
        }
        None
    }

    /// Analysis has no clock to lose on, so it waits for the best network.
    pub fn begin_analysis(&mut self) {
        self.for_search = Admitted::All;
    }

    pub fn end_move(&mut self) {
        self.for_judging = Admitted::All;
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Engine {
    /// Settles which network makes a move, until [`Networks::end_move`]. Gives the limits for its searches.
    pub(super) fn begin_move(&mut self, state: &State, limits: Limits, is_on_clock: bool) -> Limits {
        let spare = if is_on_clock { SPARE_EVALUATIONS } else { 0 };
        // Levels and ranks are calibrated on the built-in network.
        let is_wanted = self.options.skill == Skill::FULL && is_for_installed(state.rules());
        let (admitted, held_back) = match limits.target.or(limits.deadline) {
            _ if !is_wanted => (Admitted::None, Duration::ZERO),
            None => (Admitted::All, Duration::ZERO),
            Some(end) => match self.networks.fast_enough(state, end, MIN_EVALUATIONS + spare) {
                Some((at, time)) => (Admitted::Only(at), time * spare),
                None => (Admitted::None, Duration::ZERO),
            },
        };
        (self.networks.for_search, self.networks.for_judging) = (admitted, admitted);
        let deadline = limits.deadline.map(|deadline| deadline - held_back);
        let target = limits.target.map(|target| deadline.map_or(target, |deadline| target.min(deadline)));
        Limits { target, deadline, ..limits }
    }

    /// The first network of KataGo's kind, whether or not it suits the present game.
    pub fn network(&self) -> Option<&Arc<KataGoNetwork>> {
        self.networks.list.iter().find_map(NetworkSource::katago)
    }

    /// The first network of KataGo's kind that suits these rules.
    pub fn network_for(&self, rules: &Rules) -> Option<&Arc<KataGoNetwork>> {
        self.networks.sources(self.networks.for_judging).find_map(|source| source.katago_for(rules))
    }

    /// The best network for these rules. With none, playouts are used.
    pub fn player_for(&self, rules: &Rules) -> Option<AnyNetwork> {
        self.networks.list.iter().find_map(|source| source.player(rules))
    }

    /// The network of the search in hand.
    pub fn player(&self) -> Option<AnyNetwork> {
        self.networks.sources(self.networks.for_search).find_map(|source| source.player(self.game.rules()))
    }

    /// Whether that is a network of KataGo's kind other than the built-in one.
    pub fn has_large_player(&self) -> bool {
        let source = self.networks.source_for(self.networks.for_search, self.game.rules());
        matches!(source, Some(NetworkSource::File(AnyNetwork::KataGo(_)) | NetworkSource::InstalledGo(_)))
    }

    /// The name of [`Engine::player_for`]'s network, if it is an installed one.
    pub fn installed_player(&self, rules: &Rules) -> Option<&str> {
        self.networks.source_for(Admitted::All, rules)?.installed_name()
    }

    pub fn installed_reader(&self) -> Option<&str> {
        self.networks.list.iter().find(|source| source.reader().is_some())?.installed_name()
    }

    /// The games that the user's graph networks have learnt, without those that are much alike.
    pub fn learnt_games(&self) -> Vec<Rules> {
        let graphs = self.networks.list.iter().filter_map(NetworkSource::graph);
        let mut games: Vec<_> = graphs.flat_map(|network| network.header.rules.clone()).collect();
        games.dedup_by(|a, b| a.is_like(b));
        games
    }

    /// Whether the built-in network plays under these rules only because none has been installed.
    pub fn lacks_installed_network(&self, rules: &Rules) -> bool {
        is_for_installed(rules)
            && matches!(self.networks.source_for(Admitted::All, rules), Some(NetworkSource::BuiltInGo))
            && !installed_networks().iter().any(|(kind, _)| matches!(kind, NetworkKind::KataGo { .. }))
    }

    /// The network that imitates people, or why there is none.
    pub fn human_network(&self) -> Result<&Arc<HumanNetwork>, &str> {
        let missing = "there is no human network: give -human-model, or see `kalpa networks`";
        self.networks.human.as_ref().ok_or(missing)?.get()
    }

    pub fn human_name(&self) -> Option<&str> {
        self.networks.human.as_ref().filter(|human| human.get().is_ok()).map(|human| &*human.name)
    }

    /// The network, threads and memory with which fights are read.
    pub fn reader(&self) -> SolverConfig {
        SolverConfig {
            network: self.networks.list.iter().find_map(NetworkSource::reader).cloned(),
            threads: self.options.threads.clamp(1, MAX_THREADS),
            memory_bytes: self.options.memory_mb.saturating_mul(1 << 20),
        }
    }

    /// It does not wait for an installed Go network, since the built-in one plays all of its games too.
    pub fn uses_network(&self) -> bool {
        self.networks.source_for(Admitted::None, self.game.rules()).is_some()
    }

    /// What evaluates positions in the present game: `playouts`, or a network's name.
    pub fn evaluator_name(&self) -> String {
        self.player().map_or("playouts".to_owned(), |network| network.name())
    }

    /// Whether `playoutDoublingAdvantage` has any effect.
    pub fn heeds_doublings(&self) -> bool {
        self.network().is_some_and(|network| network.supports_doubling())
    }

    /// The network of KataGo's kind and the human one, as KataGo lists its own.
    pub fn models(&self) -> serde_json::Value {
        let describe = |name: &str, network: &KataGoNetwork, is_human: bool| {
            serde_json::json!({
                "name": name,
                "internalName": network.name(),
                "maxBatchSize": network.max_batch(1),
                "usesHumanSLProfile": is_human,
                "version": network.version(),
                "usingFP16": "false",
            })
        };
        let main = self.networks.list.iter().find_map(|source| {
            let network = source.katago()?;
            Some(match (source, &self.options.model) {
                (NetworkSource::File(_), ModelOption::File(path)) => {
                    describe(&file_name(path), network, false)
                }
                _ => describe(source.installed_name().unwrap_or(network.name()), network, false),
            })
        });
        let human = self.human_name().zip(self.human_network().ok());
        main.into_iter().chain(human.map(|(name, human)| describe(name, human.network(), true))).collect()
    }

    /// Why the user's network file goes unused in the present game, if it does.
    pub fn misfit(&self) -> Option<String> {
        let (first, rules) = (self.networks.list.first()?, self.game.rules());
        let NetworkSource::File(network) = first else { return None };
        let mut text = format!("the network does not suit {rules}");
        if let AnyNetwork::Graph(_) = network {
            let learnt = self.learnt_games();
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
