//! Neural networks in KataGo's format: reading them, describing positions to them, and running them.
//!
//! [`Network::load`] reads a file (`file`, `tokens`) into layers (`model`). An [`Encoder`] turns a position
//! into [`Inputs`], and a [`Session`] evaluates batches of them: `forward` walks the layers, `stem`,
//! `convolver` and `transformer` run them, and `kernels` does the arithmetic.
//!
//! The networks that `kalpa learn` makes are in [`graph`], and share only the kernels.

mod arranging;
mod attention;
mod benchmark;
mod convolver;
mod features;
mod file;
mod first_sight;
mod forward;
pub mod graph;
mod kernels;
mod lattice;
mod linear;
mod model;
mod packing;
mod session;
mod stem;
#[cfg(test)]
pub mod tests;
mod tiling;
mod tokens;
mod transformer;

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::go::rules::Rules;
pub use benchmark::Benchmark;
pub use features::{KataGoEncoder, KataGoInputs};
pub use first_sight::raw_ownership;
use graph::GraphNetwork;
use kernels::KernelSet;
use kernels::rounding::Format;
pub use lattice::Lattice;
use model::KataGoModel;
pub use session::{InferenceSession, Prediction, ROOT_OPTIMISM, SYMMETRIES, ValueOutputs};

/// Binary inputs for each point.
const PLANES: usize = 22;
/// Inputs for the whole board.
const GLOBALS: usize = 19;
/// The environment variable that overrides the choice of kernels.
const KERNELS_VARIABLE: &str = "KALPA_KERNELS";

/// Why a network cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("not a KataGo network: {0}")]
    NotANetwork(String),
    #[error("not a network that `kalpa learn` has made")]
    NotAGraphNetwork,
    #[error("the network has model version {0}, and only versions 8 to 17 can be read")]
    Version(usize),
    #[error("the network is damaged at {place}: {cause}")]
    Damaged { place: String, cause: String },
    #[error("the network uses {0}, which is not supported")]
    Unsupported(String),
    #[error("the network is too large: the limit is {limit} {things}")]
    TooLarge { things: &'static str, limit: usize },
    #[error("there is not enough memory for the network")]
    OutOfMemory,
    #[error("{KERNELS_VARIABLE} names \"{word}\", but the choices on this processor are {choices}")]
    Kernels { word: String, choices: String },
}

/// How a network's arithmetic is done.
#[derive(Clone, Copy, Debug)]
pub struct Backend {
    kernels: KernelSet,
    /// Whether matrix products use 16-bit integers.
    integers: bool,
    /// Whether they use bytes instead, where that is accurate enough.
    bytes: bool,
}

impl Backend {
    pub fn from_environment() -> Result<Self, LoadError> {
        Self::choose(&std::env::var_os(KERNELS_VARIABLE).unwrap_or_default().to_string_lossy())
    }

    /// Makes some multiply-adds in vector registers, in the narrowest numbers allowed, and returns how many.
    pub fn run_at_peak(self) -> usize {
        self.kernels.spin(match (self.bytes, self.integers) {
            (true, _) => Format::Bytes,
            (false, true) => Format::Words,
            (false, false) => Format::Floats,
        })
    }

    /// For a product with so many `inputs`. Rounding costs more than it saves on short rows, and so does AMX.
    fn format(self, inputs: usize) -> Format {
        if !self.integers || inputs <= 32 {
            Format::Floats
        } else if self.kernels.splits() && inputs > 128 {
            Format::Split
        } else {
            Format::Words
        }
    }

    /// The fastest backend that `wishes` allows: a kernel set's name, `fp32` or `int16`, both or neither.
    fn choose(wishes: &str) -> Result<Self, LoadError> {
        let available = KernelSet::available();
        let (mut kernels, mut integers, mut bytes) = (available[0], true, true);
        for word in wishes.split([',', ' ']).filter(|word| !word.is_empty()) {
            if word.eq_ignore_ascii_case("fp32") {
                integers = false;
            } else if word.eq_ignore_ascii_case("int16") {
                bytes = false;
            } else if let Some(&named) = available.iter().find(|set| word.eq_ignore_ascii_case(set.name())) {
                kernels = named;
            } else {
                let names: Vec<_> = available.iter().map(|set| set.name()).collect();
                let choices = format!("{}, int16 and fp32", names.join(", "));
                return Err(LoadError::Kernels { word: word.to_owned(), choices });
            }
        }
        let integers = integers && kernels.has_integers();
        Ok(Self { kernels, integers, bytes: bytes && integers && kernels.has_bytes() })
    }
}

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
        let read = || Self::from_bytes(include_bytes!("embedded.kalpa"));
        let report = |error: &LoadError| log::error!("cannot use the built-in network: {error}");
        NETWORK.get_or_init(|| read().inspect_err(report).ok().map(Arc::new)).as_ref()
    }

    /// Whether its predictions say how far out they are likely to be.
    pub fn predicts_its_errors(&self) -> bool {
        self.model.version >= 9
    }

    /// A transformer knows how far apart two points are only on a flat board.
    pub fn supports_board(&self, rules: &Rules) -> bool {
        Lattice::of(rules).is_some_and(|lattice| lattice.is_flat() || !self.model.is_transformer())
    }

    /// Whether it has learnt from games in which one player thought longer, as all have but kalpa's own of version 8.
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

    pub fn version(&self) -> usize {
        self.model.version
    }

    pub fn weight_count(&self) -> usize {
        self.model.weights
    }

    pub fn name(&self) -> &str {
        &self.model.name
    }

    fn read(reader: impl BufRead, backend: Backend) -> Result<Self, LoadError> {
        let model = file::read(reader)?;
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
        write!(out, "{} (version {}, {} weights) on {backend}", model.name, model.version, model.weights)
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{} {}",
            self.kernels.name(),
            if self.bytes {
                "int8"
            } else if self.integers {
                "int16"
            } else {
                "fp32"
            }
        )
    }
}

/// A network of either kind.
#[derive(Clone)]
pub enum AnyNetwork {
    KataGo(Arc<KataGoNetwork>),
    Graph(Arc<GraphNetwork>),
}

impl AnyNetwork {
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        let (backend, mut reader) =
            (Backend::from_environment()?, BufReader::with_capacity(1 << 16, File::open(path)?));
        Ok(if reader.fill_buf()?.starts_with(graph::MARK.as_bytes()) {
            Self::Graph(Arc::new(GraphNetwork::read(reader)?))
        } else {
            Self::KataGo(Arc::new(KataGoNetwork::read(reader, backend)?))
        })
    }

    pub fn name(&self) -> String {
        match self {
            Self::KataGo(network) => network.name().to_owned(),
            Self::Graph(network) => network.name(),
        }
    }

    /// A number that no other network has while this one lives.
    pub fn identity(&self) -> usize {
        match self {
            Self::KataGo(network) => Arc::as_ptr(network).addr(),
            Self::Graph(network) => Arc::as_ptr(network).addr(),
        }
    }
}

impl fmt::Display for AnyNetwork {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::KataGo(network) => network.fmt(out),
            Self::Graph(network) => network.fmt(out),
        }
    }
}
