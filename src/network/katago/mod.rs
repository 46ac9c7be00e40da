//! Networks in KataGo's format: reading them, describing positions to them, and running them.
//!
//! [`KataGoNetwork::load`] reads a `file` into layers (`model`). A [`KataGoEncoder`] turns a position into `inputs`.
//! An [`InferenceSession`] takes a batch of those through the `forward` pass, and gives a [`Prediction`] for each.

mod file;
mod forward;
mod human;
mod inputs;
mod lattice;
mod model;
mod profile;
mod raw_ownership;
mod session;
#[cfg(test)]
pub mod tests;
mod file_reader;

use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::error::LoadError;
use super::kernels::Backend;
use crate::go::rules::Rules;
pub(super) use file::read_header;
pub use human::HumanNetwork;
pub use inputs::{KataGoEncoder, KataGoInputs};
pub use lattice::Lattice;
use model::KataGoModel;
pub use profile::HumanProfile;
pub use raw_ownership::raw_ownership;
pub use session::{InferenceSession, Prediction, ROOT_OPTIMISM, SYMMETRIES, ValueOutputs};

/// Binary inputs for each point.
const PLANES: usize = 22;
/// Inputs for the whole board.
const GLOBALS: usize = 19;
/// Inputs that describe the players, for a network that imitates people.
const PROFILE_INPUTS: usize = 192;

/// The networks on which int8 has been measured to err less than turning the board does, and on which a match at equal
/// visits has shown no loss beyond chance. The built-in network passes only the first test.
const ACCURATE_IN_BYTES: [&str; 2] = ["b10c384h6nbttflrs", "g170-b10c128-s1141046784-d204142634"];

/// The columns and lines of a flat board, which every network can be shown.
pub fn flat_grid(rules: &Rules) -> Option<(usize, usize)> {
    rules.board.square().filter(|_| rules.players == 2)
}

/// A network's weights, which any number of threads and board sizes share.
pub struct KataGoNetwork {
    model: KataGoModel,
    backend: Backend,
}

impl KataGoNetwork {
    /// Reads a KataGo network file, compressed or not, with text or binary weights.
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        let backend = Backend::from_environment()?;
        Self::read(BufReader::with_capacity(1 << 16, File::open(path)?), backend)
    }

    /// The same, from a file's content.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        Self::read(bytes, Backend::from_environment()?)
    }

    /// The built-in network, decoded when first needed. Only a lack of memory or a bad choice of kernels denies it.
    pub fn embedded() -> Option<&'static Arc<Self>> {
        static NETWORK: OnceLock<Option<Arc<KataGoNetwork>>> = OnceLock::new();
        let read = || Self::from_bytes(include_bytes!("../embedded.kalpa"));
        let report = |error: &LoadError| log::error!("cannot use the built-in network: {error}");
        NETWORK.get_or_init(|| read().inspect_err(report).ok().map(Arc::new)).as_ref()
    }

    /// Whether its predictions come with their expected errors.
    pub fn predicts_its_errors(&self) -> bool {
        self.model.version >= 9
    }

    /// A transformer knows how far apart two points are only on a flat board.
    pub fn supports_board(&self, rules: &Rules) -> bool {
        Lattice::of(rules).is_some_and(|lattice| lattice.is_flat() || !self.model.is_transformer())
    }

    /// Whether it was trained with a playout doubling advantage, as all are but kalpa's own of version 8.
    pub fn supports_doubling(&self) -> bool {
        self.model.version > 8 || !self.model.name.starts_with("kalpa-")
    }

    /// The fastest batch on a board of `points`: enough to pay for fetching the weights, yet within the caches.
    pub fn batch_size(&self, points: usize) -> usize {
        let rows = if self.model.is_transformer() { 400 } else { 750 };
        (rows / points).clamp(1, 4)
    }

    /// The same where a long batch delays nothing. Weights that no cache holds are worth a longer one.
    pub fn max_batch(&self, points: usize) -> usize {
        self.batch_size(points)
            * if self.model.weights > 8_000_000 && !self.model.is_transformer() { 4 } else { 1 }
    }

    /// The most threads that one position on a board of `points` can keep busy.
    pub fn max_threads(&self, points: usize) -> usize {
        if self.model.is_transformer() { forward::max_threads(points) } else { 1 }
    }

    /// Whether its trunk is multiplied in int8, in a batch where that `is_allowed` or is not. A transformer's int16 runs
    /// on AMX where there is one, and int8 is not known to beat that.
    fn uses_bytes(&self, is_allowed: bool) -> bool {
        let Self { model, backend } = self;
        let is_on_amx = model.is_transformer() && backend.kernels.has_split();
        let is_measured = ACCURATE_IN_BYTES.contains(&model.name.as_str()) && !is_on_amx;
        backend.bytes && (backend.insists_on_bytes || is_allowed && is_measured)
    }

    pub fn version(&self) -> usize {
        self.model.version
    }

    pub fn weight_count(&self) -> usize {
        self.model.weights
    }

    pub fn name(&self) -> &str {
        &self.model.name
    }

    pub(super) fn read(reader: impl BufRead, backend: Backend) -> Result<Self, LoadError> {
        let model = file::read(reader)?;
        if model.profile_encoder.is_some() { Err(LoadError::Human) } else { Self::new(model, backend) }
    }

    fn new(model: KataGoModel, backend: Backend) -> Result<Self, LoadError> {
        // Weights are packed on first use, when it is too late to refuse. Winograd's form has four times as many.
        let packed_bytes = model.weights.saturating_mul(if backend.integers { 8 } else { 16 });
        let mut trial = Vec::<u8>::new();
        trial.try_reserve_exact(packed_bytes).map_err(|_| LoadError::OutOfMemory)?;
        std::hint::black_box(&trial);
        Ok(Self { model, backend })
    }
}

impl fmt::Display for KataGoNetwork {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { model, backend, .. } = self;
        let backend = Backend { bytes: false, ..*backend };
        write!(out, "{} (version {}, {} weights) on {backend}", model.name, model.version, model.weights)?;
        match [false, true].map(|is_allowed| self.uses_bytes(is_allowed)) {
            [true, _] => write!(out, ", int8 in the trunk"),
            [_, true] => write!(out, ", int8 below the root"),
            _ => Ok(()),
        }
    }
}
