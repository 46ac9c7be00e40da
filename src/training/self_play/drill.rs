//! Teaching a network to read fights, on every thread. The output file is also the checkpoint, unless it holds a
//! finished reader, which only another finished one replaces.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::course::LearnError;
use super::plan::InitialWeights;
use super::posing::GeneratedProblem;
use super::replay::ReplayBuffer;
use super::saves::{NetworkFile, load};
use super::school::locked;
use super::sparring::play_fight;
use super::trainer::{BATCH_POINTS, Backprop, Trainer};
use crate::files::real_path;
use crate::go::random::Random;
use crate::go::records::Library;
use crate::network::graph::{self, GraphHeader, GraphNetwork, Losses, RunProgress};

/// So many percent of fights are variations on a position that was misjudged, of which so many are kept.
const REVISITED: usize = 55;
const MOST_SURPRISES: usize = 400;
const BETWEEN_SAVES: Duration = Duration::from_secs(60);

pub struct Drill {
    pub origin: InitialWeights,
    pub out: PathBuf,
    /// Whether `out` may be replaced whatever it holds.
    pub force: bool,
    pub time: Duration,
    pub rate: f32,
    pub threads: usize,
    pub memory_bytes: usize,
    pub seed: u64,
}

/// What the threads share.
struct Gym {
    library: Mutex<Library>,
    replay: Mutex<ReplayBuffer>,
    trainer: Mutex<Trainer>,
    student: Mutex<Arc<GraphNetwork>>,
    /// The fights played and the samples trained on, in all, and the latest losses.
    tally: Mutex<(u64, u64, Losses)>,
}

impl Drill {
    /// Runs until its time is up or it is stopped, and reports at each save. Says whether it reached the end.
    pub fn run(
        &self,
        library: Library,
        stop: &AtomicBool,
        report: &mut dyn FnMut(f32, &GraphHeader, &Losses),
    ) -> Result<bool, LearnError> {
        let mut checkpoint = NetworkFile::claim_checkpoint(&self.out, true, self.force, |header| {
            self.origin.may_lead_to(header)
        })?;
        let mut out = NetworkFile::claim(&self.out, true, self.force, |header| {
            let goes_on = match &self.origin {
                _ if header.run.is_some() => self.origin.may_lead_to(header),
                InitialWeights::Best => true,
                InitialWeights::File(path) => real_path(path) == real_path(&self.out),
                InitialWeights::Random(_) => false,
            };
            (!goes_on).then(|| "it holds a trained reader, and --from starts from another".to_owned())
        })?;
        let saved = out.network.clone();
        let unfinished = saved.clone().filter(|saved| saved.header.run.is_some());
        let uses_checkpoint =
            !checkpoint.output.is_empty() || (!out.output.is_empty() && unfinished.is_none());
        let resumed = checkpoint.network.clone().or(unfinished);
        let earlier = resumed.as_ref().and_then(|resumed| resumed.header.run);
        let first = match (resumed, &self.origin) {
            (Some(resumed), _) => resumed,
            (None, InitialWeights::File(path)) => load(path)?,
            (None, InitialWeights::Random(build)) => {
                Arc::new(GraphNetwork::untrained(*build, true, self.seed)?)
            }
            (None, InitialWeights::Best) => {
                saved.or_else(|| graph::built_in_reader().cloned()).ok_or(LearnError::OtherKind)?
            }
        };
        if !first.header.reads {
            return Err(LearnError::OtherKind);
        }
        let gym = Gym {
            library: Mutex::new(library),
            replay: Mutex::new(ReplayBuffer::new(self.memory_bytes)),
            trainer: Mutex::new(Trainer::new(&first.weights, first.backend, self.rate, self.threads)),
            tally: Mutex::new((first.header.games, first.header.samples, Losses::default())),
            student: Mutex::new(first.clone()),
        };
        let (start, earlier) = (Instant::now(), earlier.unwrap_or_default().seconds);
        let seconds = || earlier + start.elapsed().as_secs_f64();
        let progress = || (seconds() / self.time.as_secs_f64()).min(1.0) as f32;
        let mut seats: Vec<_> = (0..self.threads as u64)
            .map(|index| (Random::new(self.seed ^ first.header.games << 20 ^ index << 10), Vec::new()))
            .collect();
        loop {
            let next_save = Instant::now() + BETWEEN_SAVES;
            let is_due = || stop.load(Relaxed) || progress() >= 1.0 || Instant::now() >= next_save;
            let has_records = std::thread::scope(|scope| {
                let work = |(random, surprises): &mut (Random, Vec<GeneratedProblem>)| {
                    gym.work(random, surprises, &progress, &is_due)
                };
                let threads: Vec<_> = seats.iter_mut().map(|seat| scope.spawn(move || work(seat))).collect();
                threads
                    .into_iter()
                    .map(|thread| thread.join().map_err(|_| LearnError::Failed))
                    .collect::<Result<Vec<bool>, _>>()
            })?;
            if has_records.contains(&false) {
                return Err(LearnError::NoRecords);
            }
            let ((games, samples, losses), is_over) = (*locked(&gym.tally), progress() >= 1.0);
            locked(&gym.tally).2 = Losses::default();
            let run = (!is_over).then(|| RunProgress { seconds: seconds(), games: 0 });
            let header = GraphHeader { games, samples, run, ..first.header.clone() };
            report(progress(), &header, &losses);
            let student = GraphNetwork::new(header, locked(&gym.trainer).average.clone(), first.backend);
            if is_over {
                out.save(student)?;
                checkpoint.output.remove()?;
            } else {
                if uses_checkpoint { &mut checkpoint } else { &mut out }.save(student)?;
            }
            if is_over || stop.load(Relaxed) {
                return Ok(is_over);
            }
        }
    }
}

impl Gym {
    /// Says whether the library still has a record.
    fn work(
        &self,
        random: &mut Random,
        surprises: &mut Vec<GeneratedProblem>,
        progress: &dyn Fn() -> f32,
        is_due: &dyn Fn() -> bool,
    ) -> bool {
        let mut grader = Backprop::new(locked(&self.student).header.size);
        while !is_due() {
            if self.train(&mut grader, random, progress()) {
                continue;
            }
            let is_revisit = !surprises.is_empty() && random.percent(REVISITED);
            let sketch = if is_revisit {
                Some(surprises[random.below(surprises.len())].clone())
            } else {
                let Some((_, game)) = locked(&self.library).draw(|bound| random.below(bound)) else {
                    return false;
                };
                GeneratedProblem::from_game(&game, random)
            };
            let (Some(mut sketch), student) = (sketch, locked(&self.student).clone()) else { continue };
            let changes = if is_revisit { 1 + random.below(3) } else { 0 };
            let Some((fight, mut guide)) = sketch.pose(changes, &student, random) else { continue };
            let bout = play_fight(&fight, &mut guide, random);
            if let Some(position) = bout.surprises.first() {
                if surprises.len() == MOST_SURPRISES {
                    surprises.swap_remove(random.below(MOST_SURPRISES));
                }
                surprises.push(sketch.at(&fight, position));
            }
            locked(&self.replay).add(bout.samples);
            locked(&self.tally).0 += 1;
        }
        true
    }

    /// Says whether there was a batch to train on.
    fn train(&self, grader: &mut Backprop, random: &mut Random, progress: f32) -> bool {
        let Some(batch) = locked(&self.replay).draw(BATCH_POINTS, random) else { return false };
        let network = locked(&self.trainer).prepared.clone();
        let losses = grader.accumulate(&network, &batch);
        let mut trainer = locked(&self.trainer);
        if trainer.submit(&mut grader.gradient, &losses, progress) {
            trainer.renew(&mut locked(&self.student));
        }
        let mut tally = locked(&self.tally);
        tally.1 += batch.len() as u64;
        tally.2.add(&losses);
        true
    }
}
