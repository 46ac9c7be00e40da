//! What every training run is given, and how one can fail.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use crate::files::OutputError;
use crate::go::game::GameError;
use crate::network::LoadError;
use crate::network::graph::{GraphHeader, NetworkSize};

/// Where the student's first weights come from, unless there is a run to resume.
#[derive(Clone, Debug)]
pub enum InitialWeights {
    /// The output file if there is one, or else the built-in weights.
    Best,
    Random,
    File(PathBuf),
}

pub struct TrainingConfig {
    pub initial: InitialWeights,
    /// The size of random weights, or that to which others grow.
    pub size: Option<NetworkSize>,
    /// Whether the output file may be replaced whatever it holds.
    pub force: bool,
    pub time: Option<Duration>,
    pub rate: f32,
    pub threads: usize,
    pub memory_bytes: usize,
    pub seed: u64,
}

impl TrainingConfig {
    pub const DEFAULT_RATE: f32 = 0.003;

    /// Whether this run can have made a network of that size.
    pub fn may_lead_to(&self, header: &GraphHeader) -> bool {
        self.size.is_none_or(|size| size == header.size)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum LearnError {
    #[error(transparent)]
    Game(#[from] GameError),
    #[error("cannot load {}: {cause}", path.display())]
    Load { path: PathBuf, cause: LoadError },
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Kernels(#[from] LoadError),
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error("no game to train on arrived in {}", .0.display())]
    NoShards(PathBuf),
    #[error("there is no folder {}: check its name, or make it if the players start later", .0.display())]
    NoFolder(PathBuf),
    #[error("a network that plays games cannot learn to read fights, nor the other way round")]
    OtherKind,
    #[error("a network can grow but not shrink, and this one is {}x{}: give a larger --size, or --from none", .0.blocks, .0.channels)]
    TooLarge(NetworkSize),
    #[error("there is no built-in network to start from: give --from")]
    NoBuiltIn,
    #[error("no record holds a game of ordinary Go")]
    NoRecords,
    #[error("a thread failed; the run can be resumed")]
    Failed,
}
