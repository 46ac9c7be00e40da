//! What a run's threads share: the student, the positions, and the count of their work.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::exam::{GatingScore, MIN_ROUNDS};
use super::plan::SelfPlayConfig;
use super::replay::ReplayBuffer;
use super::shard::ShardFolder;
use super::syllabus::Curriculum;
use super::trainer::Trainer;
use crate::go::rules::Rules;
use crate::network::graph::{
    GraphHeader, GraphNetwork, Losses, NetworkSize, PreparedWeights, RunProgress, Weights,
};

/// The least and the most of the time that is kept for the last exam, which is twice as long as the others.
const FOR_LAST_EXAM: (f64, f64) = (0.02, 0.4);

/// Positions that have been through the network, and the threads' time that they took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Throughput {
    pub positions: u64,
    pub points: f64,
    pub time: Duration,
}

impl Throughput {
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
pub struct TrainingStats {
    pub games: u64,
    /// Those of the games that are trained on.
    pub positions: u64,
    pub played: Throughput,
    pub trained: Throughput,
    /// In this term: the losses, and all the work, in points evaluated.
    pub losses: Losses,
    pub(super) cost: f64,
}

/// How a run stands.
pub struct TrainingStatus {
    /// From 0 to 1.
    pub progress: f32,
    pub elapsed: Duration,
    pub stats: TrainingStats,
    pub build: NetworkSize,
    /// After an exam: the marks against playouts, and against the saved network, and whether that was replaced.
    pub gating: Option<(GatingScore, GatingScore, bool)>,
}

/// What the threads share.
pub(super) struct School<'a> {
    pub plan: &'a SelfPlayConfig,
    pub stop: &'a AtomicBool,
    pub start: Instant,
    /// What was done before the run was resumed.
    pub earlier: RunProgress,
    /// The first student's, with the rules of this run.
    pub header: Mutex<GraphHeader>,
    /// The rules of the episodes that have been taken in.
    pub met: Mutex<Vec<Rules>>,
    /// What the shortest exam costs, in points evaluated.
    pub exam_cost: f64,
    /// What an evaluation by the teacher costs, beside one by the student.
    pub teacher_cost: f64,
    pub syllabus: Mutex<Curriculum>,
    pub replay: Mutex<ReplayBuffer>,
    pub trainer: Mutex<Trainer>,
    /// The weights for gradients, and their average for play.
    pub latest: Mutex<Arc<PreparedWeights>>,
    pub student: Mutex<Arc<GraphNetwork>>,
    pub inbox: Option<Mutex<ShardFolder>>,
    pub outbox: Mutex<Vec<u8>>,
    pub tally: Mutex<TrainingStats>,
}

/// A thread that fails ends the run, so what it leaves half done is never saved.
pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl School<'_> {
    pub fn run(&self) -> RunProgress {
        RunProgress {
            seconds: self.earlier.seconds + self.start.elapsed().as_secs_f64(),
            games: self.earlier.games + locked(&self.tally).games,
        }
    }

    /// Whether the run has had all its minutes, which bound its exams too.
    pub fn is_out_of_time(&self) -> bool {
        self.plan.time.is_some_and(|time| self.run().seconds >= time.as_secs_f64())
    }

    /// The share of the time that the last exam needs, at the speed so far and with as much again to spare.
    fn kept_for_exam(&self) -> f64 {
        let TrainingStats { played, trained, .. } = *locked(&self.tally);
        let seconds_a_point =
            (played.time + trained.time).as_secs_f64() / (played.points + 3.0 * trained.points).max(1.0);
        let seconds =
            2.0 * self.exam_cost * seconds_a_point / self.plan.threads.min(MIN_ROUNDS as usize) as f64;
        self.plan
            .time
            .map_or(0.0, |time| (seconds / time.as_secs_f64()).clamp(FOR_LAST_EXAM.0, FOR_LAST_EXAM.1))
    }

    pub fn progress(&self) -> f32 {
        let (run, kept) = (self.run(), if self.plan.trains() { self.kept_for_exam() } else { 0.0 });
        let by_time = self.plan.time.map_or(0.0, |time| run.seconds / time.as_secs_f64() / (1.0 - kept));
        by_time.max(self.plan.games.map_or(0.0, |games| run.games as f64 / games as f64)).min(1.0) as f32
    }

    pub fn note_rules(&self, rules: &Rules) {
        let note = |list: &mut Vec<Rules>| {
            if !list.contains(rules) {
                list.push(rules.clone());
            }
        };
        note(&mut locked(&self.header).rules);
        note(&mut locked(&self.met));
    }

    pub fn hand_in(&self, gradient: &mut Weights, losses: &Losses) {
        let (progress, mut trainer) = (self.progress(), locked(&self.trainer));
        if trainer.submit(gradient, losses, progress) {
            *locked(&self.latest) = trainer.prepared.clone();
            trainer.renew(&mut locked(&self.student));
        }
    }

    /// The student as it would be saved.
    pub fn graduate(&self, run: Option<RunProgress>) -> GraphNetwork {
        let (first, tally, weights) =
            (locked(&self.header).clone(), *locked(&self.tally), locked(&self.trainer).average.clone());
        let (games, samples) =
            (first.games.saturating_add(tally.games), first.samples.saturating_add(tally.trained.positions));
        GraphNetwork::new(
            GraphHeader { games, samples, run, ..first },
            weights,
            locked(&self.student).backend,
        )
    }

    pub fn standing(&self, exam: Option<(GatingScore, GatingScore, bool)>) -> TrainingStatus {
        let (progress, build) = (self.progress(), locked(&self.header).size);
        TrainingStatus {
            progress,
            elapsed: self.start.elapsed(),
            stats: *locked(&self.tally),
            build,
            gating: exam,
        }
    }
}
