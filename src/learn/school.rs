//! What a run's threads share: the student, the positions, and the count of their work.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::exam::{GATE_ROUNDS, Marks};
use super::plan::Plan;
use super::replay::Replay;
use super::shard::Inbox;
use super::syllabus::Syllabus;
use super::trainer::Trainer;
use crate::network::graph::{Build, GraphNetwork, Header, Losses, Prepared, Run, Weights};
use crate::rules::Rules;

/// The least and the most of the time that is kept for the last exam, which is twice as long as the others.
const FOR_LAST_EXAM: (f64, f64) = (0.02, 0.4);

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
    pub start: Instant,
    /// What was done before the run was resumed.
    pub earlier: Run,
    /// The first student's, with the rules of this run.
    pub header: Mutex<Header>,
    /// The rules of the episodes that have been taken in.
    pub met: Mutex<Vec<Rules>>,
    /// What the shortest exam costs, in points evaluated.
    pub exam_cost: f64,
    /// What an evaluation by the teacher costs, beside one by the student.
    pub teacher_cost: f64,
    pub syllabus: Mutex<Syllabus>,
    pub replay: Mutex<Replay>,
    pub trainer: Mutex<Trainer>,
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
    pub fn run(&self) -> Run {
        Run {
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
        let Tally { played, trained, .. } = *locked(&self.tally);
        let seconds_a_point =
            (played.time + trained.time).as_secs_f64() / (played.points + 3.0 * trained.points).max(1.0);
        let seconds =
            2.0 * self.exam_cost * seconds_a_point / self.plan.threads.min(GATE_ROUNDS as usize) as f64;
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
        if trainer.hand_in(gradient, losses, progress) {
            *locked(&self.latest) = trainer.prepared.clone();
            trainer.renew(&mut locked(&self.student));
        }
    }

    /// The student as it would be saved.
    pub fn graduate(&self, run: Option<Run>) -> GraphNetwork {
        let (first, tally, weights) =
            (locked(&self.header).clone(), *locked(&self.tally), locked(&self.trainer).average.clone());
        let (games, samples) =
            (first.games.saturating_add(tally.games), first.samples.saturating_add(tally.trained.positions));
        GraphNetwork::new(Header { games, samples, run, ..first }, weights, locked(&self.student).backend)
    }

    pub fn standing(&self, exam: Option<(Marks, Marks, bool)>) -> Standing {
        let (progress, build) = (self.progress(), locked(&self.header).build);
        Standing { progress, elapsed: self.start.elapsed(), tally: *locked(&self.tally), build, exam }
    }
}
