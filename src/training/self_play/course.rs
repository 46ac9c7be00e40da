//! A whole run: terms of learning on every thread, each followed by an exam, with the files kept up to date.
//!
//! The output file holds the best network so far. Beside it, a checkpoint holds the student and the run's progress
//! until the run is over.

use std::cell::{RefCell, RefMut};
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::exam::{self, GatingMatch, MIN_ROUNDS};
use super::plan::{InitialWeights, SelfPlayConfig};
use super::replay::ReplayBuffer;
use super::saves::{NetworkFile, load};
use super::school::{School, TrainingStatus, locked};
use super::shard::{self, ShardFolder};
use super::syllabus::Curriculum;
use super::trainer::Trainer;
use super::worker::SelfPlayWorker;
use crate::files::{self, OutputError};
use crate::go::game::GameError;
use crate::go::rules::Rules;
use crate::network::LoadError;
use crate::network::graph::{self, GraphHeader, GraphNetwork, Losses, NetworkSize, RunProgress};

const STAGES: u32 = 8;
/// The shares of a term's work that go to the match against the saved network, and to the one against playouts.
const GATING_SHARE: f64 = 0.04;
const BASELINE_SHARE: f64 = 0.012;
const BETWEEN_SAVES: Duration = Duration::from_secs(20);
/// A trainer may be started just before the players that make its folder.
const WAIT_FOR_FOLDER: Duration = Duration::from_secs(10);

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
    #[error("no record holds a game of ordinary Go")]
    NoRecords,
    #[error("a thread failed; the run can be resumed")]
    Failed,
}

/// How a run ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RunEnd {
    Finished,
    Stopped,
    /// There were too few games to train on.
    Untrained,
    /// The time ran out before the last exam could decide. The checkpoint keeps the student.
    Ungated,
}

/// The files of a run that trains.
struct RunFiles {
    out: NetworkFile,
    checkpoint: NetworkFile,
    /// Whether this run made the output file.
    is_new: bool,
}

impl RunFiles {
    /// Training on some games makes a network forget the others, so the output file may hold only those of `rules`.
    fn claim(plan: &SelfPlayConfig, rules: &[Rules]) -> Result<Option<Self>, LearnError> {
        let Some(path) = &plan.out else { return Ok(None) };
        let checkpoint = NetworkFile::claim_checkpoint(path, false, plan.force, |header| {
            plan.origin.may_lead_to(header) && header.rules.starts_with(rules)
        })?;
        // Shards may have brought other games to the run.
        let resumed = checkpoint.network.as_ref().filter(|_| plan.shards.is_some());
        let rules = resumed.map_or(rules, |resumed| &resumed.header.rules).to_vec();
        let out = NetworkFile::claim(path, false, plan.force, |header| {
            let next = GraphHeader { rules, ..header.clone() };
            let lost = header.rules.iter().find(|learnt| !next.suits(learnt))?;
            Some(format!("its network would forget `{lost}`, which is not among the --rules"))
        })?;
        Ok(Some(Self { is_new: out.output.is_empty(), out, checkpoint }))
    }
}

pub struct SelfPlayRun<'a> {
    school: School<'a>,
    /// The student as this process found it.
    first: Arc<GraphNetwork>,
    files: Option<RefCell<RunFiles>>,
}

impl<'a> SelfPlayRun<'a> {
    /// Claims and reads the files, and writes the output file if there is none yet, for players to start from.
    /// Setting `stop` ends the run early.
    pub fn open(plan: &'a SelfPlayConfig, stop: &'a AtomicBool) -> Result<Self, LearnError> {
        let syllabus = Curriculum::new(&plan.subjects)?;
        let rules: Vec<Rules> = syllabus.rules().map(Rules::self_contained).collect();
        let files = RunFiles::claim(plan, &rules)?;
        let saved = files.as_ref().and_then(|files| files.out.network.clone());
        let resumed = files.as_ref().and_then(|files| files.checkpoint.network.clone());
        let untaught = |build| GraphNetwork::untrained(build, false, plan.seed).map(Arc::new);
        let first = match (&resumed, &plan.origin) {
            (Some(resumed), _) => resumed.clone(),
            (None, InitialWeights::File(path)) => load(path)?,
            (None, InitialWeights::Random(build)) => untaught(*build)?,
            (None, InitialWeights::Best) => {
                let built_in = || {
                    graph::built_in_for(&rules[0])
                        .filter(|_| plan.subjects.len() == 1)
                        .or_else(graph::built_in)
                };
                saved
                    .as_ref()
                    .or_else(built_in)
                    .cloned()
                    .map_or_else(|| untaught(NetworkSize::DEFAULT), Ok)?
            }
        };
        if first.header.reads {
            return Err(LearnError::OtherKind);
        }
        plan.shards.as_deref().filter(|_| plan.plays).map_or(Ok(()), files::prepare_folder)?;
        let mut rules = resumed.as_ref().map_or(rules, |resumed| resumed.header.rules.clone());
        // The saved network's games are all much like this run's, so a student that starts from it keeps them.
        for old in saved.iter().flat_map(|saved| &saved.header.rules) {
            if first.header.rules.contains(old) && !rules.contains(old) {
                rules.push(old.clone());
            }
        }
        let trainer = Trainer::new(&first.weights, first.backend, plan.rate, plan.threads);
        let school = School {
            plan,
            stop,
            start: Instant::now(),
            earlier: resumed.and_then(|resumed| resumed.header.run).unwrap_or_default(),
            header: Mutex::new(GraphHeader { rules, run: None, ..first.header.clone() }),
            met: Mutex::default(),
            exam_cost: exam::least_cost(&syllabus.gating_games()),
            // Winograd's method makes a convolution three times cheaper than its weights suggest.
            teacher_cost: plan.teacher.as_ref().map_or(0.0, |teacher| {
                (teacher.weight_count() / 3) as f64 / first.header.size.multiply_adds() as f64 + 12.0
            }),
            syllabus: Mutex::new(syllabus),
            replay: Mutex::new(ReplayBuffer::new(plan.memory_bytes)),
            latest: Mutex::new(trainer.prepared.clone()),
            trainer: Mutex::new(trainer),
            student: Mutex::new(first.clone()),
            inbox: plan.shards.as_deref().filter(|_| plan.trains()).map(ShardFolder::new).map(Mutex::new),
            outbox: Mutex::default(),
            tally: Mutex::default(),
        };
        let course = Self { school, first, files: files.map(RefCell::new) };
        if let Some(mut files) = course.files().filter(|files| files.is_new) {
            files.out.save(course.graduate())?;
        }
        Ok(course)
    }

    fn files(&self) -> Option<RefMut<'_, RunFiles>> {
        self.files.as_ref().map(RefCell::borrow_mut)
    }

    /// Whether the student has been trained in this run, before or since it was resumed.
    fn has_trained(&self) -> bool {
        self.first.header.run.is_some() || locked(&self.school.tally).trained.positions > 0
    }

    /// The student as the output file would hold it, which names only the games that it has learnt.
    fn graduate(&self) -> GraphNetwork {
        let (mut student, has_trained) = (self.school.graduate(None), self.has_trained());
        let met = locked(&self.school.met);
        let was_taught = |rules: &Rules| self.school.plan.plays || met.iter().any(|met| met.is_like(rules));
        student
            .header
            .rules
            .retain(|rules| self.first.header.suits(rules) || (has_trained && was_taught(rules)));
        student
    }

    /// Runs to the end, or until it is stopped, and reports now and then.
    pub fn run(&self, report: &mut dyn FnMut(TrainingStatus)) -> Result<RunEnd, LearnError> {
        let plan = self.school.plan;
        let Some(folder) = plan.shards.clone().filter(|_| !plan.plays) else {
            return self.hold_terms(report);
        };
        while !folder.is_dir()
            && self.school.start.elapsed() < WAIT_FOR_FOLDER
            && !self.school.is_out_of_time()
            && !self.school.stop.load(Relaxed)
        {
            std::thread::sleep(Duration::from_millis(20));
        }
        let ending = match folder.is_dir().then(|| self.hold_terms(report)) {
            None => Err(LearnError::NoFolder(folder)),
            Some(Ok(RunEnd::Untrained)) if locked(&self.school.met).is_empty() => {
                Err(LearnError::NoShards(folder))
            }
            Some(ending) => return ending,
        };
        if let Some(mut files) = self.files().filter(|files| files.is_new) {
            files.out.output.remove()?;
        }
        ending
    }

    fn hold_terms(&self, report: &mut dyn FnMut(TrainingStatus)) -> Result<RunEnd, LearnError> {
        let (plan, stop) = (self.school.plan, self.school.stop);
        let seed = plan.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ self.school.earlier.games << 20;
        let mut workers: Vec<SelfPlayWorker> =
            (1..=plan.threads as u64).map(|index| SelfPlayWorker::new(&self.school, seed ^ index)).collect();
        loop {
            let term = ((self.school.progress() * STAGES as f32) as u32 + 1).min(STAGES);
            self.learn(&mut workers, term as f32 / STAGES as f32, report)?;
            let is_last = self.school.progress() >= 1.0;
            let ending = match self.files() {
                Some(_) if !self.has_trained() => RunEnd::Untrained,
                Some(mut files) => self.gate(&mut files.out, seed.rotate_left(term), is_last, report)?,
                None => RunEnd::Finished,
            };
            if stop.load(Relaxed) {
                return Ok(RunEnd::Stopped);
            }
            if is_last {
                report(self.school.standing(None));
                match (self.files(), ending) {
                    // With its time set back, the same command goes on from this student.
                    (Some(mut files), RunEnd::Ungated) => {
                        files.checkpoint.save(self.school.graduate(Some(RunProgress::default())))?
                    }
                    (Some(mut files), _) => files.checkpoint.output.remove()?,
                    (None, _) => {}
                }
                return Ok(ending);
            }
        }
    }

    fn learn(
        &self,
        workers: &mut [SelfPlayWorker],
        milestone: f32,
        report: &mut dyn FnMut(TrainingStatus),
    ) -> Result<(), LearnError> {
        let (school, mut last_save) = (&self.school, Instant::now());
        let saved = std::thread::scope(|scope| {
            let threads: Vec<_> = workers
                .iter_mut()
                .map(|worker| scope.spawn(move || worker.work(school, milestone)))
                .collect();
            let mut saved = Ok(());
            while !threads.iter().all(|thread| thread.is_finished()) {
                std::thread::sleep(Duration::from_millis(20));
                report(school.standing(None));
                if last_save.elapsed() > BETWEEN_SAVES || locked(&school.outbox).len() > shard::USUAL_BYTES {
                    (saved, last_save) = (saved.and(self.save_work()), Instant::now());
                    school.stop.fetch_or(saved.is_err(), Relaxed);
                }
            }
            let failures = threads.into_iter().filter_map(|thread| thread.join().err()).count();
            if failures > 0 { Err(LearnError::Failed) } else { saved }
        });
        saved.and_then(|()| self.save_work())
    }

    /// Writes the checkpoint, or the episodes that have been played.
    fn save_work(&self) -> Result<(), LearnError> {
        let episodes = std::mem::take(&mut *locked(&self.school.outbox));
        match (self.files(), &self.school.plan.shards) {
            (Some(mut files), _) if self.has_trained() => {
                files.checkpoint.save(self.school.graduate(Some(self.school.run())))
            }
            (None, Some(folder)) if !episodes.is_empty() => shard::write(folder, &episodes),
            _ => Ok(()),
        }
    }

    /// Holds an exam if one is due, and saves a student that passes. Says how the run would end if it ended now.
    fn gate(
        &self,
        out: &mut NetworkFile,
        seed: u64,
        is_last: bool,
        report: &mut dyn FnMut(TrainingStatus),
    ) -> Result<RunEnd, LearnError> {
        let school = &self.school;
        let (student, games) = (Arc::new(self.graduate()), locked(&school.syllabus).gating_games());
        let cost = locked(&school.tally).cost * if is_last { 2.0 } else { 1.0 };
        // An exam is put off until the work since the last one pays for it.
        if !is_last && GATING_SHARE * cost < MIN_ROUNDS as f64 * exam::cost_of_round(&games) {
            return Ok(RunEnd::Ungated);
        }
        locked(&school.tally).cost = 0.0;
        let hold = |rival, rounds, share: f64| {
            GatingMatch { games: &games, student: &student, rival, rounds, budget: share * cost, seed }
                .play(school.plan.threads, &|| school.stop.load(Relaxed) || school.is_out_of_time())
        };
        let gate = hold(Some(out.network.as_ref().unwrap_or(&self.first)), MIN_ROUNDS, GATING_SHARE);
        let yardstick = hold(None, 1, BASELINE_SHARE);
        if school.stop.load(Relaxed) {
            return Ok(RunEnd::Stopped);
        }
        // Any student is better than a file that has learnt nothing.
        let is_unopposed = out.network.as_ref().is_none_or(|saved| saved.header.rules.is_empty());
        let is_decided = is_unopposed || gate.rounds >= MIN_ROUNDS;
        let has_passed = is_unopposed || (is_decided && gate.points >= gate.rounds as f32 - 1e-3);
        if has_passed {
            out.save(self.graduate())?;
        }
        report(school.standing(Some((yardstick, gate, has_passed))));
        locked(&school.tally).losses = Losses::default();
        Ok(if is_decided { RunEnd::Finished } else { RunEnd::Ungated })
    }
}
