//! A whole run: terms of learning on every thread, each followed by an exam, with the files kept up to date.
//!
//! The output file holds the best network so far. Beside it, a checkpoint holds the student and the run's progress
//! until the run is over.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::exam::{self, Exam, Marks};
use super::replay::Replay;
use super::shard::{self, Inbox};
use super::syllabus::{Subject, Syllabus};
use super::trainer::Trainer;
use super::worker::Worker;
use crate::files;
use crate::game::GameError;
use crate::network::graph::{self, Build, GraphNetwork, Header, Losses, Prepared, Run, Weights};
use crate::network::{Backend, LoadError, Network};
use crate::playout::Random;
use crate::rules::Rules;

const TERMS: u32 = 8;
/// The shares of a term's work that go to the match against the saved network, and to the one against playouts.
const FOR_GATE: f64 = 0.04;
const FOR_YARDSTICK: f64 = 0.012;
/// An exam is put off until the work since the last one pays for this many rounds.
const GATE_ROUNDS: u64 = 5;
/// The share of the time that is kept for the last exam, which is twice as long as the others.
const FOR_LAST_EXAM: f64 = 0.02;
const BETWEEN_SAVES: Duration = Duration::from_secs(20);
/// Self-play takes up new weights this often.
const STEPS_A_STUDENT: u64 = 8;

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
    #[error("{} belongs to a run with other rules or another size of network: finish that run, or delete the file", .0.display())]
    OtherRun(PathBuf),
    #[error("a thread failed; the run can be resumed")]
    Failed,
}

/// Where a student's first weights come from, unless there is a run to resume.
#[derive(Clone, Debug)]
pub enum Origin {
    /// The output file if there is one, or else the built-in weights.
    Best,
    Nothing(Build),
    File(PathBuf),
}

/// What to learn, and how.
pub struct Plan {
    pub subjects: Vec<Subject>,
    pub origin: Origin,
    /// Without one there is no training, and episodes go to the `shards`.
    pub out: Option<PathBuf>,
    pub shards: Option<PathBuf>,
    pub plays: bool,
    /// It answers for ordinary Go, in place of a search.
    pub teacher: Option<Arc<Network>>,
    /// The run ends with the first of these.
    pub time: Option<Duration>,
    pub games: Option<u64>,
    pub visits: u64,
    pub rate: f32,
    pub threads: usize,
    pub memory_bytes: usize,
    pub seed: u64,
}

impl Plan {
    pub(super) fn trains(&self) -> bool {
        self.out.is_some()
    }
}

/// Positions that have been through the network, and the threads' time that they took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub positions: u64,
    pub points: f64,
    pub time: Duration,
}

impl Effort {
    pub(super) fn add(&mut self, positions: u64, points: f64, time: Duration) {
        *self = Self {
            positions: self.positions + positions,
            points: self.points + points,
            time: self.time + time,
        };
    }
}

/// The work done since the process started.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub games: u64,
    /// Those of the games that are trained on.
    pub positions: u64,
    pub played: Effort,
    pub trained: Effort,
    /// In this term: the losses, and all the work, in points evaluated.
    pub losses: Losses,
    pub(super) cost: f64,
}

/// How a run stands.
pub struct Standing {
    /// From 0 to 1.
    pub progress: f32,
    pub elapsed: Duration,
    pub tally: Tally,
    pub build: Build,
    /// After an exam: the marks against playouts, and against the saved network, and whether that was replaced.
    pub exam: Option<(Marks, Marks, bool)>,
}

/// What the threads share.
pub(super) struct School<'a> {
    pub plan: &'a Plan,
    pub stop: &'a AtomicBool,
    start: Instant,
    /// What was done before the run was resumed.
    earlier: Run,
    /// The first student's.
    header: Mutex<Header>,
    /// What an evaluation by the teacher costs, beside one by the student.
    pub teacher_cost: f64,
    pub syllabus: Mutex<Syllabus>,
    pub replay: Mutex<Replay>,
    trainer: Mutex<Trainer>,
    /// The weights for gradients, and their average for play.
    pub latest: Mutex<Arc<Prepared>>,
    pub student: Mutex<Arc<GraphNetwork>>,
    pub inbox: Option<Mutex<Inbox>>,
    pub outbox: Mutex<Vec<u8>>,
    pub tally: Mutex<Tally>,
}

/// A thread that fails ends the run, so what it leaves half done is never saved.
pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl School<'_> {
    fn run(&self) -> Run {
        Run {
            seconds: self.earlier.seconds + self.start.elapsed().as_secs_f64(),
            games: self.earlier.games + locked(&self.tally).games,
        }
    }

    pub fn progress(&self) -> f32 {
        let (run, kept) = (self.run(), if self.plan.trains() { FOR_LAST_EXAM } else { 0.0 });
        let by_time = self.plan.time.map_or(0.0, |time| run.seconds / time.as_secs_f64() / (1.0 - kept));
        by_time.max(self.plan.games.map_or(0.0, |games| run.games as f64 / games as f64)).min(1.0) as f32
    }

    pub fn note_rules(&self, rules: &Rules) {
        let learnt = &mut locked(&self.header).rules;
        if !learnt.contains(rules) {
            learnt.push(rules.clone());
        }
    }

    pub fn hand_in(&self, gradient: &mut Weights, losses: &Losses) {
        let (progress, mut trainer) = (self.progress(), locked(&self.trainer));
        if trainer.hand_in(gradient, losses, progress) {
            *locked(&self.latest) = trainer.prepared.clone();
            if trainer.steps.is_multiple_of(STEPS_A_STUDENT) {
                let mut student = locked(&self.student);
                *student = Arc::new(GraphNetwork::new(
                    student.header.clone(),
                    trainer.average.clone(),
                    student.backend,
                ));
            }
        }
    }

    /// The student as it would be saved.
    fn graduate(&self, run: Option<Run>) -> GraphNetwork {
        let (first, tally, weights) =
            (locked(&self.header).clone(), *locked(&self.tally), locked(&self.trainer).average.clone());
        let (games, samples) =
            (first.games.saturating_add(tally.games), first.samples.saturating_add(tally.trained.positions));
        GraphNetwork::new(Header { games, samples, run, ..first }, weights, locked(&self.student).backend)
    }

    fn standing(&self, exam: Option<(Marks, Marks, bool)>) -> Standing {
        let (progress, build) = (self.progress(), locked(&self.header).build);
        Standing { progress, elapsed: self.start.elapsed(), tally: *locked(&self.tally), build, exam }
    }
}

fn load(path: &Path) -> Result<Arc<GraphNetwork>, LearnError> {
    let read = || GraphNetwork::read(io::BufReader::new(std::fs::File::open(path)?));
    read().map(Arc::new).map_err(|cause| LearnError::Load { path: path.to_owned(), cause })
}

fn load_if_there(path: &Path) -> Result<Option<Arc<GraphNetwork>>, LearnError> {
    path.exists().then(|| load(path)).transpose()
}

fn at(path: &Path) -> impl Fn(io::Error) -> LearnError {
    |cause| LearnError::File { path: path.to_owned(), cause }
}

fn save(network: &GraphNetwork, path: &Path) -> Result<(), LearnError> {
    network.to_bytes().and_then(|bytes| files::write_whole(path, &bytes)).map_err(at(path))
}

pub struct Course<'a> {
    school: School<'a>,
    /// What the output file holds.
    best: Arc<GraphNetwork>,
    checkpoint: Option<PathBuf>,
}

impl<'a> Course<'a> {
    /// Reads the files, and writes the output file if there is none yet. Setting `stop` ends the run early.
    pub fn open(plan: &'a Plan, stop: &'a AtomicBool) -> Result<Self, LearnError> {
        let syllabus = Syllabus::new(&plan.subjects)?;
        let rules: Vec<Rules> = syllabus.rules().map(Rules::self_contained).collect();
        let checkpoint = plan.out.as_ref().map(|out| out.with_added_extension("checkpoint"));
        let saved = plan.out.as_deref().map_or(Ok(None), load_if_there)?;
        let resumed = checkpoint.as_deref().map_or(Ok(None), load_if_there)?;
        let untaught = |build| -> Result<_, LearnError> {
            let header = Header { build, rules: Vec::new(), games: 0, samples: 0, run: None };
            Ok(Arc::new(GraphNetwork::new(
                header,
                Weights::random(build, &mut Random::new(plan.seed)),
                Backend::from_environment()?,
            )))
        };
        let first = match (&resumed, &plan.origin) {
            (Some(resumed), origin) => {
                let is_other_build =
                    matches!(origin, Origin::Nothing(build) if *build != resumed.header.build);
                if is_other_build || !resumed.header.rules.starts_with(&rules) {
                    return Err(LearnError::OtherRun(checkpoint.unwrap_or_default()));
                }
                resumed.clone()
            }
            (None, Origin::File(path)) => load(path)?,
            (None, Origin::Nothing(build)) => untaught(*build)?,
            (None, Origin::Best) => {
                let built_in = || {
                    graph::built_in_for(&rules[0])
                        .filter(|_| plan.subjects.len() == 1)
                        .or_else(graph::built_in)
                };
                saved.as_ref().or_else(built_in).cloned().map_or_else(|| untaught(Build::USUAL), Ok)?
            }
        };
        let folder = plan.shards.as_deref();
        folder.map(|folder| std::fs::create_dir_all(folder).map_err(at(folder))).transpose()?;
        let inbox = folder
            .filter(|_| plan.trains())
            .map(|folder| Inbox::new(folder).map_err(at(folder)))
            .transpose()?;
        let rules = resumed.as_ref().map_or(rules, |resumed| resumed.header.rules.clone());
        let trainer = Trainer::new(&first.weights, first.backend, plan.rate, plan.threads);
        let school = School {
            plan,
            stop,
            start: Instant::now(),
            earlier: resumed.and_then(|resumed| resumed.header.run).unwrap_or_default(),
            header: Mutex::new(Header { rules, run: None, ..first.header.clone() }),
            // Winograd's method makes a convolution three times cheaper than its weights suggest.
            teacher_cost: plan.teacher.as_ref().map_or(0.0, |teacher| {
                (teacher.weights() / 3) as f64 / first.header.build.work() as f64 + 12.0
            }),
            syllabus: Mutex::new(syllabus),
            replay: Mutex::new(Replay::new(plan.memory_bytes)),
            latest: Mutex::new(trainer.prepared.clone()),
            trainer: Mutex::new(trainer),
            student: Mutex::new(first.clone()),
            inbox: inbox.map(Mutex::new),
            outbox: Mutex::default(),
            tally: Mutex::default(),
        };
        if let (Some(out), None) = (&plan.out, &saved) {
            save(&school.graduate(None), out)?;
        }
        Ok(Self { school, best: saved.unwrap_or(first), checkpoint })
    }

    /// Runs to the end, or until it is stopped, and reports now and then. Says whether it reached the end.
    pub fn run(&mut self, report: &mut dyn FnMut(Standing)) -> Result<bool, LearnError> {
        let (plan, stop) = (self.school.plan, self.school.stop);
        let seed = plan.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ self.school.earlier.games << 20;
        let mut workers: Vec<Worker> =
            (1..=plan.threads as u64).map(|index| Worker::new(&self.school, seed ^ index)).collect();
        loop {
            let term = ((self.school.progress() * TERMS as f32) as u32 + 1).min(TERMS);
            self.learn(&mut workers, term as f32 / TERMS as f32, report)?;
            let is_last = self.school.progress() >= 1.0;
            if let Some(out) = plan.out.as_ref().filter(|_| !stop.load(Relaxed)) {
                self.examine(out, seed.rotate_left(term), is_last, report)?;
            }
            if stop.load(Relaxed) {
                return Ok(false);
            }
            if is_last {
                report(self.school.standing(None));
                self.checkpoint
                    .as_deref()
                    .map(|path| std::fs::remove_file(path).map_err(at(path)))
                    .transpose()?;
                return Ok(true);
            }
        }
    }

    fn learn(
        &self,
        workers: &mut [Worker],
        milestone: f32,
        report: &mut dyn FnMut(Standing),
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
        match (&self.checkpoint, &self.school.plan.shards) {
            (Some(path), _) => save(&self.school.graduate(Some(self.school.run())), path),
            (None, Some(folder)) if !episodes.is_empty() => {
                shard::write(folder, &episodes).map_err(at(folder))
            }
            (None, _) => Ok(()),
        }
    }

    fn examine(
        &mut self,
        out: &Path,
        seed: u64,
        is_last: bool,
        report: &mut dyn FnMut(Standing),
    ) -> Result<(), LearnError> {
        let school = &self.school;
        let (student, games) = (Arc::new(school.graduate(None)), locked(&school.syllabus).exams());
        let cost = locked(&school.tally).cost * if is_last { 2.0 } else { 1.0 };
        if !is_last && FOR_GATE * cost < GATE_ROUNDS as f64 * exam::cost_of_round(&games) {
            return Ok(());
        }
        locked(&school.tally).cost = 0.0;
        let hold = |rival, rounds, share: f64| {
            Exam { games: &games, student: &student, rival, rounds, budget: share * cost, seed }
                .hold(school.plan.threads, school.stop)
        };
        let (Some(yardstick), Some(gate)) =
            (hold(None, 1, FOR_YARDSTICK), hold(Some(&self.best), GATE_ROUNDS, FOR_GATE))
        else {
            return Ok(());
        };
        let has_passed = gate.points >= gate.even - 1e-3;
        if has_passed {
            save(&student, out)?;
            self.best = student;
        }
        report(school.standing(Some((yardstick, gate, has_passed))));
        locked(&school.tally).losses = Losses::default();
        Ok(())
    }
}
