//! Neural networks, which run on the processor.
//!
//! `katago` has the networks in KataGo's format, for Go on a grid. `graph` has those that `kalpa learn` makes, for any
//! rules on any board. The two share only the `kernels`. [`AnyNetwork::load`] reads a file of either kind.

mod error;
mod kernels;
mod katago;
pub mod graph;
mod benchmark;

use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::Path;
use std::sync::Arc;

pub use benchmark::Benchmark;
pub use error::LoadError;
use graph::GraphNetwork;
#[cfg(test)]
pub use katago::tests;
pub use katago::{
    HumanNetwork, HumanProfile, InferenceSession, KataGoEncoder, KataGoInputs, KataGoNetwork, Lattice,
    Prediction, ROOT_OPTIMISM, SYMMETRIES, ValueOutputs, flat_grid, raw_ownership,
};
pub use kernels::Backend;

/// A network file of any kind, ready to be read.
pub fn open(path: &Path) -> Result<impl BufRead + use<>, LoadError> {
    match File::open(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Err(LoadError::Missing),
        file => Ok(BufReader::with_capacity(1 << 16, file?)),
    }
}

/// What a file holds, as its first lines tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NetworkKind {
    Human,
    Graph,
    KataGo { version: usize },
}

impl NetworkKind {
    pub fn read(mut reader: impl BufRead) -> Result<Self, LoadError> {
        if reader.fill_buf()?.starts_with(graph::MARK.as_bytes()) {
            return Ok(Self::Graph);
        }
        let header = katago::read_header(reader)?;
        Ok(if header.is_human { Self::Human } else { Self::KataGo { version: header.version } })
    }

    /// Reads a whole file, to see that it is sound.
    pub fn check(file: &[u8]) -> Result<Self, LoadError> {
        match Self::read(file)? {
            Self::Human => HumanNetwork::read(file).map(|_| Self::Human),
            kind => AnyNetwork::read(file).map(|_| kind),
        }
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
        Self::read(open(path)?)
    }

    pub fn read(mut reader: impl BufRead) -> Result<Self, LoadError> {
        let backend = Backend::from_environment()?;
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
