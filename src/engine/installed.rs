//! Networks that are read only when they are first needed, so that an engine starts at once.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::files::{InstalledFile, NetworkFolder};
use crate::go::game::State;
use crate::go::rules::Rules;
use crate::network::{
    self, InferenceSession, KataGoEncoder, KataGoNetwork, Lattice, LoadError, NetworkKind, flat_grid,
};

/// The boards that KataGo's networks are trained on.
const SIDES: std::ops::RangeInclusive<usize> = 7..=19;
/// How often a move that waits for a network looks whether it is ready.
const TICK: Duration = Duration::from_millis(2);

/// Whether these rules are for an installed network of KataGo's kind. Other games keep the built-in networks.
pub fn is_for_installed(rules: &Rules) -> bool {
    let is_usual = |(columns, lines)| SIDES.contains(&columns) && SIDES.contains(&lines);
    rules.is_ordinary() && flat_grid(rules).is_some_and(is_usual)
}

/// The best first. Strength cannot be read from a file, so a later format comes first, and then a larger file.
pub fn installed_networks() -> Vec<(NetworkKind, InstalledFile)> {
    let with_kind = |file: InstalledFile| {
        let kind = network::open(&file.path).and_then(NetworkKind::read);
        Some((kind.map_err(|cause| report_failure(&file.path, &cause)).ok()?, file))
    };
    let files = NetworkFolder::of_user().map(|folder| folder.files()).unwrap_or_default();
    let mut networks: Vec<_> = files.into_iter().filter_map(with_kind).collect();
    networks.sort_by_key(|(kind, file)| Reverse((*kind, file.bytes)));
    networks
}

fn report_failure(path: &Path, cause: &LoadError) -> String {
    let text = format!("cannot load {}: {cause}", path.display());
    log::warn!("{text}; playing on without it");
    text
}

pub(super) struct LazyNetwork<T> {
    pub name: String,
    path: PathBuf,
    load: fn(&Path) -> Result<T, LoadError>,
    loaded: OnceLock<Result<Arc<T>, String>>,
}

impl<T> LazyNetwork<T> {
    pub fn new(name: String, path: PathBuf, load: fn(&Path) -> Result<T, LoadError>) -> Self {
        Self { name, path, load, loaded: OnceLock::new() }
    }

    /// Waits until it has been read. A failure is logged the first time.
    pub fn get(&self) -> Result<&Arc<T>, &str> {
        let load = || {
            let network = (self.load)(&self.path).map_err(|cause| report_failure(&self.path, &cause))?;
            log::info!("loaded {}", self.path.display());
            Ok(Arc::new(network))
        };
        self.loaded.get_or_init(load).as_ref().map_err(String::as_str)
    }
}

/// The time of one evaluation, or `None` if the network cannot be read.
type Timing = OnceLock<Option<Duration>>;

/// An installed network of KataGo's kind, and how fast this machine runs it.
pub(super) struct InstalledGo {
    pub network: LazyNetwork<KataGoNetwork>,
    timings: Mutex<FxHashMap<Lattice, Arc<Timing>>>,
}

/// What a move can expect of an [`InstalledGo`].
pub(super) enum Readiness {
    EvaluatesIn(Duration),
    Loading,
    Unusable,
}

impl InstalledGo {
    pub fn new(file: InstalledFile) -> Self {
        Self {
            network: LazyNetwork::new(file.name, file.path, KataGoNetwork::load),
            timings: Mutex::default(),
        }
    }

    /// Another thread reads the network and times it on this board. This waits for that only `until` then.
    pub fn readiness(self: &Arc<Self>, state: &State, until: Instant) -> Readiness {
        let Some(lattice) = Lattice::of(state.rules()) else { return Readiness::Unusable };
        let start = || {
            let timing = Arc::new(Timing::new());
            let (this, state, result) = (self.clone(), state.clone(), timing.clone());
            let time = move |network| evaluation_time(network, lattice, &state);
            std::thread::spawn(move || result.set(this.network.get().ok().cloned().map(time)));
            timing
        };
        let timing = self
            .timings
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(lattice)
            .or_insert_with(start)
            .clone();
        while timing.get().is_none() && Instant::now() + TICK < until {
            std::thread::sleep(TICK);
        }
        match timing.get() {
            Some(&Some(time)) => Readiness::EvaluatesIn(time),
            Some(None) => Readiness::Unusable,
            None => Readiness::Loading,
        }
    }
}

/// The first evaluation also arranges the weights for the board, which no move then has to wait for. Another may
/// be slowed by the search that goes on meanwhile, so the quickest of three counts.
fn evaluation_time(network: Arc<KataGoNetwork>, lattice: Lattice, state: &State) -> Duration {
    let mut encoder = KataGoEncoder::new(&network, state);
    let mut session = InferenceSession::new(network, lattice);
    let time = |symmetry| {
        let start = Instant::now();
        session.predict(encoder.encode(state), symmetry);
        start.elapsed()
    };
    (0..3).map(time).min().unwrap_or_default()
}
