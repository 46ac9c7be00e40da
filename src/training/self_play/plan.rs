//! What a run is asked to do.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::syllabus::WeightedRules;
use crate::network::KataGoNetwork;
use crate::network::graph::NetworkSize;

/// Where a student's first weights come from, unless there is a run to resume.
#[derive(Clone, Debug)]
pub enum InitialWeights {
    /// The output file if there is one, or else the built-in weights.
    Best,
    Random(NetworkSize),
    File(PathBuf),
}

/// What to learn, and how.
pub struct SelfPlayConfig {
    pub subjects: Vec<WeightedRules>,
    pub origin: InitialWeights,
    /// Without one there is no training, and episodes go to the `shards`.
    pub out: Option<PathBuf>,
    /// Whether `out` may be replaced whatever it holds.
    pub force: bool,
    pub shards: Option<PathBuf>,
    pub plays: bool,
    /// It answers for ordinary Go, in place of a search.
    pub teacher: Option<Arc<KataGoNetwork>>,
    /// The run ends with the first of these.
    pub time: Option<Duration>,
    pub games: Option<u64>,
    pub visits: u64,
    pub rate: f32,
    pub threads: usize,
    pub memory_bytes: usize,
    pub seed: u64,
}

impl SelfPlayConfig {
    pub(super) fn trains(&self) -> bool {
        self.out.is_some()
    }
}
