//! A run's two files: the network that it makes, and beside it the checkpoint from which it can go on.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::config::LearnError;
use crate::files::OutputFile;
use crate::network::graph::{GraphHeader, GraphNetwork};

pub fn load(path: &Path) -> Result<Arc<GraphNetwork>, LearnError> {
    let read = || GraphNetwork::read(io::BufReader::new(std::fs::File::open(path)?));
    read().map(Arc::new).map_err(|cause| LearnError::Load { path: path.to_owned(), cause })
}

/// A network's file, claimed for a run.
pub struct NetworkFile {
    pub output: OutputFile,
    /// What it holds, if the run may build on that.
    pub network: Option<Arc<GraphNetwork>>,
}

impl NetworkFile {
    /// Claims a file for a network that `reads` fights or else plays games. An `objection` protects the one in it.
    pub fn claim(
        path: &Path,
        reads: bool,
        force: bool,
        objection: impl FnOnce(&GraphHeader) -> Option<String>,
    ) -> Result<Self, LearnError> {
        let (output, network) = OutputFile::claim(path, &[], force, |path| {
            let network = load(path).map_err(|error| match error {
                LearnError::Load { cause, .. } => cause.to_string(),
                error => error.to_string(),
            })?;
            if network.header.reads != reads {
                return Err(LearnError::OtherKind.to_string());
            }
            objection(&network.header).map_or(Ok(network), Err)
        })?;
        Ok(Self { output, network })
    }

    /// Claims the checkpoint of `out`. One that is there must be of the same run.
    pub fn claim_checkpoint(
        out: &Path,
        reads: bool,
        force: bool,
        is_same_run: impl FnOnce(&GraphHeader) -> bool,
    ) -> Result<Self, LearnError> {
        Self::claim(&out.with_added_extension("checkpoint"), reads, force, |header| {
            let reason = "it belongs to a run with other rules or another size of network";
            (header.run.is_none() || !is_same_run(header)).then(|| reason.to_owned())
        })
    }

    pub fn save(&mut self, network: GraphNetwork) -> Result<(), LearnError> {
        let unpackable = |cause| LearnError::File { path: self.output.name().to_owned(), cause };
        let bytes = network.to_bytes().map_err(unpackable)?;
        self.output.write(&bytes)?;
        self.network = Some(Arc::new(network));
        Ok(())
    }
}
