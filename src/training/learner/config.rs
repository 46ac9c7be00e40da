//! What every training run is given, and how one can fail.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use crate::files::OutputError;
use crate::go::game::GameError;
use crate::go::rules::Rules;
use crate::network::LoadError;
use crate::network::graph::{GraphHeader, NetworkSize};

/// The learning rate for something new, and the samples after which it falls for what a network has learnt already.
const FULL_RATE: f32 = 0.003;
const SAMPLES_AT_FULL_RATE: f32 = 700_000.0;

/// What the student is to learn.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject<'a> {
    Games(&'a [Rules]),
    Fights,
}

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
    /// Without one, see [`default_rate`].
    pub rate: Option<f32>,
    pub threads: usize,
    pub memory_bytes: usize,
    pub seed: u64,
}

impl TrainingConfig {
    pub fn is_valid_rate(rate: f32) -> bool {
        rate > 0.0 && rate <= 0.1
    }

    /// Whether this run can have made a network of that size.
    pub fn may_lead_to(&self, header: &GraphHeader) -> bool {
        self.size.is_none_or(|size| size == header.size)
    }
}

/// The learning rate for a run that starts from, or resumes, the `first` network.
///
/// At the full rate a network remembers only its last few thousand games, so one that has learnt from more would end
/// the run weaker than it began.
pub(super) fn default_rate(first: &GraphHeader, subject: Subject) -> f32 {
    let resumed = first.run.and_then(|run| run.rate).filter(|&rate| TrainingConfig::is_valid_rate(rate));
    let has_learnt = matches!(subject, Subject::Games(games) if games.iter().all(|rules| first.suits(rules)));
    let practice = if has_learnt { first.samples as f32 / SAMPLES_AT_FULL_RATE } else { 0.0 };
    resumed.unwrap_or(FULL_RATE / practice.max(1.0).sqrt())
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::graph::RunProgress;

    #[test]
    fn the_rate_falls_with_practice_but_not_for_a_new_game_or_on_resuming() {
        let [hexgo, nogo] = ["hexgo", "nogo"].map(|rules| rules.parse::<Rules>().unwrap());
        let rate = |samples: f32, rate: Option<f32>, subject| {
            let (size, run) = (NetworkSize::DEFAULT, Some(RunProgress { rate, ..RunProgress::default() }));
            let samples = (samples * SAMPLES_AT_FULL_RATE) as u64;
            default_rate(
                &GraphHeader { size, rules: vec![hexgo.clone()], reads: false, games: 0, samples, run },
                subject,
            )
        };
        let games = [hexgo.clone(), nogo];
        let (known, both) = (Subject::Games(&games[..1]), Subject::Games(&games));
        assert_eq!([0.0, 1.0, 16.0].map(|samples| rate(samples, None, known)), [0.003, 0.003, 0.00075]);
        assert_eq!([rate(16.0, None, both), rate(16.0, None, Subject::Fights)], [0.003; 2]);
        assert_eq!([0.002, -1.0].map(|resumed| rate(16.0, Some(resumed), known)), [0.002, 0.00075]);
    }
}
