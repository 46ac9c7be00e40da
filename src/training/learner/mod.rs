//! The run loop that trains a graph network, the *student*, on every thread.
//!
//! Each thread trains on a batch from the `replay` buffer when there is one, and otherwise asks the run's
//! [`SampleSource`] for more samples. The `optimiser` turns the threads' gradients into new weights.

mod config;
mod network_file;
mod replay;
mod soap;
mod optimiser;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::go::random::Random;
use crate::network::graph::{GraphHeader, GraphNetwork, Losses, NetworkSize, PreparedWeights, RunProgress};
pub use config::{InitialWeights, LearnError, Subject, TrainingConfig};
pub use network_file::NetworkFile;
use optimiser::{Backprop, Optimiser};
use replay::ReplayBuffer;
pub use replay::Sample;

/// The points in a batch.
pub const BATCH_POINTS: usize = 4096;
const BETWEEN_SAVES: Duration = Duration::from_secs(20);

/// Positions that have been through the network, and the threads' time that they took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Throughput {
    pub positions: u64,
    pub points: f64,
    pub time: Duration,
}

impl Throughput {
    pub fn add(&mut self, positions: u64, points: f64, time: Duration) {
        self.positions += positions;
        self.points += points;
        self.time += time;
    }
}

/// The work done since the process started.
#[derive(Clone, Copy, Debug, Default)]
pub struct TrainingStats {
    pub games: u64,
    /// The games' positions that have a target.
    pub positions: u64,
    pub played: Throughput,
    pub trained: Throughput,
    /// The losses, and all the work in points evaluated, since the run last reset them.
    pub losses: Losses,
    pub cost: f64,
}

/// Where a run's samples come from. All threads share one.
pub trait SampleSource: Sync {
    /// What each thread keeps for itself.
    type Local: Default + Send;

    /// How far the run has come, from 0 to 1.
    fn progress(&self) -> f32;

    fn batch_points(&self) -> usize {
        BATCH_POINTS
    }

    /// Plays one game or fight, and adds its samples to the learner's replay buffer.
    fn generate(
        &self,
        local: &mut Self::Local,
        random: &mut Random,
        stop: &dyn Fn() -> bool,
    ) -> Result<(), LearnError>;
}

/// What the threads share.
pub struct Learner<'a> {
    pub config: &'a TrainingConfig,
    pub stop: &'a AtomicBool,
    pub start: Instant,
    /// The student as this process found it.
    pub first: Arc<GraphNetwork>,
    /// What was done before the run was resumed.
    earlier: RunProgress,
    rate: f32,
    pub replay: Mutex<ReplayBuffer>,
    optimiser: Mutex<Optimiser>,
    /// The weights that gradients are taken at. They have a lock of their own, so that no thread waits for a step.
    latest: Mutex<Arc<PreparedWeights>>,
    /// The moving average of the weights, which plays.
    pub student: Mutex<Arc<GraphNetwork>>,
    pub stats: Mutex<TrainingStats>,
}

/// A thread that fails ends the run, so what it leaves half done is never saved.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Learner<'a> {
    /// Goes on from the `resumed` network, or else starts from the config's initial weights, of which `best` gives the
    /// default. The student must be the kind of network that the `subject` needs.
    pub fn new(
        config: &'a TrainingConfig,
        stop: &'a AtomicBool,
        subject: Subject,
        resumed: Option<Arc<GraphNetwork>>,
        best: impl FnOnce() -> Option<Arc<GraphNetwork>>,
    ) -> Result<Self, LearnError> {
        let reads = subject == Subject::Fights;
        let earlier = resumed.as_ref().and_then(|resumed| resumed.header.run).unwrap_or_default();
        let first = match (resumed, &config.initial) {
            (Some(resumed), _) => resumed,
            (None, InitialWeights::File(path)) => network_file::load(path)?,
            (None, InitialWeights::Random) => Arc::new(GraphNetwork::untrained(
                config.size.unwrap_or(NetworkSize::DEFAULT),
                reads,
                config.seed,
            )?),
            (None, InitialWeights::Best) => best().ok_or(LearnError::NoBuiltIn)?,
        };
        if first.header.reads != reads {
            return Err(LearnError::OtherKind);
        }
        let size = config.size.unwrap_or(first.header.size);
        let grown = first.weights.grown(size, &mut Random::new(config.seed));
        let weights = grown.ok_or(LearnError::TooLarge(first.header.size))?;
        let first =
            Arc::new(GraphNetwork::new(GraphHeader { size, ..first.header.clone() }, weights, first.backend));
        let rate = config.rate.unwrap_or_else(|| config::default_rate(&first.header, subject));
        let optimiser = Optimiser::new(&first.weights, first.backend, rate, config.threads);
        Ok(Self {
            config,
            stop,
            start: Instant::now(),
            earlier,
            rate,
            replay: Mutex::new(ReplayBuffer::new(config.memory_bytes)),
            latest: Mutex::new(optimiser.prepared.clone()),
            optimiser: Mutex::new(optimiser),
            student: Mutex::new(first.clone()),
            stats: Mutex::default(),
            first,
        })
    }

    /// The work of the whole run, before and since it was resumed.
    pub fn done(&self) -> RunProgress {
        RunProgress {
            seconds: self.earlier.seconds + self.start.elapsed().as_secs_f64(),
            games: self.earlier.games + locked(&self.stats).games,
            rate: Some(self.rate),
        }
    }

    /// The share of the run's time that is spent, or 0 if it has no limit.
    pub fn time_spent(&self) -> f64 {
        self.config.time.map_or(0.0, |time| self.done().seconds / time.as_secs_f64())
    }

    pub fn seed(&self) -> u64 {
        self.config.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ self.earlier.games << 20
    }

    /// The student as it would be saved. With `run`, that is as a checkpoint.
    pub fn snapshot(&self, run: Option<RunProgress>) -> GraphNetwork {
        let (first, stats) = (self.first.header.clone(), *locked(&self.stats));
        let games = first.games.saturating_add(stats.games);
        let samples = first.samples.saturating_add(stats.trained.positions);
        let header = GraphHeader { games, samples, run, ..first };
        GraphNetwork::new(header, locked(&self.optimiser).average.clone(), self.first.backend)
    }

    /// The state of each thread, which lasts from one call of [`Learner::run`] to the next.
    pub fn threads<Local: Default>(&self) -> Vec<(Local, Random)> {
        (1..=self.config.threads as u64)
            .map(|index| (Local::default(), Random::new(self.seed() ^ index)))
            .collect()
    }

    /// Trains until the source's progress comes to `until`, or the run is stopped. Meanwhile it calls `watch` every few
    /// milliseconds, and tells it whether the work is due to be saved. The first error stops the run.
    pub fn run<S: SampleSource>(
        &self,
        source: &S,
        threads: &mut [(S::Local, Random)],
        until: f32,
        mut watch: impl FnMut(bool) -> Result<(), LearnError>,
    ) -> Result<(), LearnError> {
        let is_stopped = || self.stop.load(Relaxed) || source.progress() >= until;
        let work = |(local, random): &mut (S::Local, Random)| {
            let mut backprop = Backprop::new(self.first.header.size);
            while !is_stopped() {
                if !self.train(source, &mut backprop, random) {
                    source.generate(local, random, &is_stopped)?;
                }
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> =
                threads.iter_mut().map(|thread| scope.spawn(move || work(thread))).collect();
            let (mut watched, mut last_save) = (Ok(()), Instant::now());
            while !threads.iter().all(|thread| thread.is_finished()) {
                std::thread::sleep(Duration::from_millis(20));
                let is_due = last_save.elapsed() > BETWEEN_SAVES;
                last_save = if is_due { Instant::now() } else { last_save };
                watched = watched.and_then(|()| watch(is_due));
                self.stop.fetch_or(watched.is_err(), Relaxed);
            }
            let ends = threads.into_iter().map(|thread| thread.join().unwrap_or(Err(LearnError::Failed)));
            ends.fold(watched, Result::and)
        })
    }

    /// Says whether there was a batch to train on.
    fn train(&self, source: &impl SampleSource, backprop: &mut Backprop, random: &mut Random) -> bool {
        let Some(batch) = locked(&self.replay).draw(source.batch_points(), random) else { return false };
        let (start, weights) = (Instant::now(), locked(&self.latest).clone());
        let losses = backprop.accumulate(&weights, &batch);
        let (progress, mut optimiser) = (source.progress(), locked(&self.optimiser));
        if optimiser.submit(&mut backprop.gradient, &losses, progress) {
            *locked(&self.latest) = optimiser.prepared.clone();
            optimiser.refresh(&mut locked(&self.student));
        }
        let points = batch.iter().map(|sample| sample.inputs.points() as f64).sum();
        let mut stats = locked(&self.stats);
        stats.trained.add(batch.len() as u64, points, start.elapsed());
        stats.cost += 3.0 * points;
        stats.losses.add(&losses);
        true
    }
}
