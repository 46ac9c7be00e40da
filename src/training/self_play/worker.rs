//! One thread's part of a run: it trains when there is enough to train on, and plays when there is not.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::episode::Episode;
use super::school::{School, locked};
use super::trainer::{BATCH_POINTS, Backprop};
use super::{self_play, shard};
use crate::go::random::Random;
use crate::network::graph::GraphEncoder;
use crate::search::{GraphEvaluator, KataGoEvaluator};

/// A tiny board's batch has fewer points, or a run would be over after a few steps.
const BATCH_POSITIONS: usize = 128;

pub(super) struct SelfPlayWorker {
    random: Random,
    teacher: Option<KataGoEvaluator>,
    encoder: GraphEncoder,
    grader: Backprop,
    batch_points: usize,
}

impl SelfPlayWorker {
    pub fn new(school: &School, seed: u64) -> Self {
        let student = locked(&school.student).clone();
        let largest = locked(&school.syllabus).rules().map(|rules| rules.board.points()).max().unwrap_or(1);
        Self {
            random: Random::new(seed),
            teacher: school
                .plan
                .teacher
                .as_ref()
                .map(|teacher| KataGoEvaluator::per_thread(teacher, 1, 0).remove(0)),
            encoder: GraphEncoder::default(),
            grader: Backprop::new(student.header.size),
            batch_points: BATCH_POINTS.min(BATCH_POSITIONS * largest),
        }
    }

    /// Works until the run's progress has come to the `milestone`.
    pub fn work(&mut self, school: &School, milestone: f32) {
        let is_stopped = || school.stop.load(Relaxed) || school.progress() >= milestone;
        while !is_stopped() {
            if school.plan.trains() && self.train(school) {
                continue;
            }
            let received = school.inbox.as_ref().and_then(|inbox| locked(inbox).take());
            let Some(episode) = received.or_else(|| school.plan.plays.then(|| self.play(school, is_stopped)))
            else {
                std::thread::sleep(Duration::from_millis(200));
                continue;
            };
            let positions = episode.steps.iter().filter(|moment| moment.target.is_some()).count();
            if !school.plan.trains() {
                shard::put(&episode, &mut locked(&school.outbox));
            } else if let Some(samples) = episode.samples(&mut self.encoder) {
                school.note_rules(episode.game.rules());
                locked(&school.replay).add(samples);
            } else {
                log::warn!("an episode of {} was left out: it breaks the rules", episode.game.rules());
            }
            let mut tally = locked(&school.tally);
            (tally.games, tally.positions) = (tally.games + 1, tally.positions + positions as u64);
        }
    }

    fn play(&mut self, school: &School, is_stopped: impl Fn() -> bool) -> Episode {
        let (start, progress) = (Instant::now(), school.progress());
        let (lesson, game) = locked(&school.syllabus).next(progress);
        let points = game.topology().len() as f64;
        let teacher = self.teacher.as_mut().filter(|_| {
            game.is_ordinary()
                && game.rules().board.square().is_some()
                && KataGoEvaluator::supports(game.rules())
        });
        let (episode, cost) = if let Some(teacher) = teacher {
            let episode = self_play::play(&game, teacher, 1, &mut self.random, is_stopped);
            (episode, std::mem::take(&mut teacher.evaluations) as f64 * school.teacher_cost)
        } else {
            let mut student = GraphEvaluator::new(&locked(&school.student));
            let episode =
                self_play::play(&game, &mut student, school.plan.visits, &mut self.random, is_stopped);
            let evaluations = student.evaluations;
            let mut tally = locked(&school.tally);
            tally.played.add(evaluations, evaluations as f64 * points, start.elapsed());
            (episode, evaluations as f64)
        };
        locked(&school.syllabus).charge(lesson, cost * points);
        locked(&school.tally).cost += cost * points;
        episode
    }

    /// Says whether there was a batch to train on.
    fn train(&mut self, school: &School) -> bool {
        let Some(batch) = locked(&school.replay).draw(self.batch_points, &mut self.random) else {
            return false;
        };
        let (start, network) = (Instant::now(), locked(&school.latest).clone());
        let losses = self.grader.accumulate(&network, &batch);
        school.hand_in(&mut self.grader.gradient, &losses);
        let (points, mut tally) =
            (batch.iter().map(|sample| sample.inputs.points() as f64).sum(), locked(&school.tally));
        tally.trained.add(batch.len() as u64, points, start.elapsed());
        tally.cost += 3.0 * points;
        tally.losses.add(&losses);
        true
    }
}
