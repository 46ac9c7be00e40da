//! A whole run: terms of learning on every thread, each followed by an exam, with the files kept up to date.
//!
//! The output file holds the best network so far. Beside it, a checkpoint holds the student and the run's progress
//! until the run is over.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::exam::{self, Exam};
use super::plan::{Origin, Plan};
use super::replay::Replay;
use super::school::{School, Standing, locked};
use super::shard::{self, Inbox};
use super::syllabus::Syllabus;
use super::trainer::Trainer;
use super::worker::Worker;
use crate::files;
use crate::game::GameError;
use crate::network::LoadError;
use crate::network::graph::{self, Build, GraphNetwork, Header, Losses};
use crate::rules::Rules;

const TERMS: u32 = 8;
/// The shares of a term's work that go to the match against the saved network, and to the one against playouts.
const FOR_GATE: f64 = 0.04;
const FOR_YARDSTICK: f64 = 0.012;
/// An exam is put off until the work since the last one pays for this many rounds.
const GATE_ROUNDS: u64 = 5;
const BETWEEN_SAVES: Duration = Duration::from_secs(20);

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
    #[error("a network that plays games cannot learn to read fights, nor the other way round")]
    OtherKind,
    #[error("no record holds a game of ordinary Go")]
    NoRecords,
    #[error("a thread failed; the run can be resumed")]
    Failed,
}

pub(super) fn load(path: &Path) -> Result<Arc<GraphNetwork>, LearnError> {
    let read = || GraphNetwork::read(io::BufReader::new(std::fs::File::open(path)?));
    read().map(Arc::new).map_err(|cause| LearnError::Load { path: path.to_owned(), cause })
}

pub(super) fn load_if_there(path: &Path) -> Result<Option<Arc<GraphNetwork>>, LearnError> {
    path.exists().then(|| load(path)).transpose()
}

fn at(path: &Path) -> impl Fn(io::Error) -> LearnError {
    |cause| LearnError::File { path: path.to_owned(), cause }
}

pub(super) fn save(network: &GraphNetwork, path: &Path) -> Result<(), LearnError> {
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
        let untaught = |build| GraphNetwork::untaught(build, false, plan.seed).map(Arc::new);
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
        if first.header.reads || saved.as_ref().is_some_and(|saved| saved.header.reads) {
            return Err(LearnError::OtherKind);
        }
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
