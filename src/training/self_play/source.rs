//! Self-play as a source of samples: episodes that are played here, or that arrive in shards.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::curriculum::{Curriculum, WeightedRules};
use super::episode::Episode;
use super::gating::{self, MIN_ROUNDS};
use super::play::play;
use super::shard::{self, ShardFolder};
use crate::go::random::Random;
use crate::go::rules::Rules;
use crate::network::KataGoNetwork;
use crate::network::graph::GraphEncoder;
use crate::search::{GraphEvaluator, KataGoEvaluator};
use crate::training::learner::{BATCH_POINTS, LearnError, Learner, SampleSource, TrainingStats, locked};

/// A tiny board's batch has fewer points, or a run would be over after a few steps.
const BATCH_POSITIONS: usize = 128;
/// The least and the greatest share of the time that is kept for the last gating match.
const LAST_GATING_SHARE: (f64, f64) = (0.02, 0.4);

pub struct SelfPlayConfig {
    pub rules: Vec<WeightedRules>,
    /// Without one there is no training, and episodes go to the `shards`.
    pub out: Option<PathBuf>,
    pub shards: Option<PathBuf>,
    pub plays: bool,
    /// In ordinary Go its outputs are the targets, in place of a search's.
    pub teacher: Option<Arc<KataGoNetwork>>,
    /// The run ends after so many games, or when its time is up.
    pub games: Option<u64>,
    pub visits: u64,
}

impl SelfPlayConfig {
    pub const DEFAULT_VISITS: u64 = 16;
}

pub struct SelfPlay<'a> {
    pub config: &'a SelfPlayConfig,
    pub learner: Learner<'a>,
    pub curriculum: Mutex<Curriculum>,
    /// The rules of the episodes that have been taken in.
    pub met: Mutex<Vec<Rules>>,
    /// Episodes that are waiting to be written as a shard.
    pub outbox: Mutex<Vec<u8>>,
    inbox: Option<Mutex<ShardFolder>>,
    batch_points: usize,
    /// What the shortest gating costs, in points evaluated.
    gating_cost: f64,
}

impl<'a> SelfPlay<'a> {
    pub fn new(config: &'a SelfPlayConfig, learner: Learner<'a>, curriculum: Curriculum) -> Self {
        let largest = curriculum.rules().map(|rules| rules.board.points()).max().unwrap_or(1);
        Self {
            config,
            learner,
            met: Mutex::default(),
            outbox: Mutex::default(),
            inbox: config.out.as_ref().and(config.shards.as_deref()).map(ShardFolder::new).map(Mutex::new),
            batch_points: BATCH_POINTS.min(BATCH_POSITIONS * largest),
            gating_cost: gating::least_cost(&curriculum.gating_games()),
            curriculum: Mutex::new(curriculum),
        }
    }

    /// The share of the time that the last gating needs, at the speed so far and with as much again to spare.
    fn last_gating_share(&self) -> f64 {
        let Some(time) = self.learner.config.time.filter(|_| self.config.out.is_some()) else { return 0.0 };
        let TrainingStats { played, trained, .. } = *locked(&self.learner.stats);
        let seconds_a_point =
            (played.time + trained.time).as_secs_f64() / (played.points + 3.0 * trained.points).max(1.0);
        let threads = self.learner.config.threads.min(MIN_ROUNDS as usize) as f64;
        let share = 2.0 * self.gating_cost * seconds_a_point / threads / time.as_secs_f64();
        share.clamp(LAST_GATING_SHARE.0, LAST_GATING_SHARE.1)
    }

    fn play(
        &self,
        teacher: &mut Option<KataGoEvaluator>,
        random: &mut Random,
        stop: &dyn Fn() -> bool,
    ) -> Episode {
        let (start, progress) = (Instant::now(), self.progress());
        let (index, game) = locked(&self.curriculum).next(progress);
        let points = game.topology().len() as f64;
        let is_plain_go = game.is_ordinary()
            && game.rules().board.square().is_some()
            && KataGoEvaluator::supports(game.rules());
        let (episode, cost) = if let Some(network) = self.config.teacher.as_ref().filter(|_| is_plain_go) {
            let teacher = teacher.get_or_insert_with(|| KataGoEvaluator::per_thread(network, 1, 0).remove(0));
            let episode = play(&game, teacher, 1, random, stop);
            // In the student's evaluations. Winograd's method makes a convolution three times cheaper than its weights suggest.
            let cost = (network.weight_count() / 3) as f64
                / self.learner.first.header.size.multiply_adds() as f64
                + 12.0;
            (episode, std::mem::take(&mut teacher.evaluations) as f64 * cost)
        } else {
            let mut student = GraphEvaluator::new(&locked(&self.learner.student));
            let episode = play(&game, &mut student, self.config.visits, random, stop);
            let evaluations = student.evaluations;
            locked(&self.learner.stats).played.add(evaluations, evaluations as f64 * points, start.elapsed());
            (episode, evaluations as f64)
        };
        locked(&self.curriculum).charge(index, cost * points);
        locked(&self.learner.stats).cost += cost * points;
        episode
    }
}

impl SampleSource for SelfPlay<'_> {
    type Local = (GraphEncoder, Option<KataGoEvaluator>);

    fn progress(&self) -> f32 {
        let by_games = self.config.games.map_or(0.0, |games| self.learner.done().games as f64 / games as f64);
        by_games.max(self.learner.time_spent() / (1.0 - self.last_gating_share())).min(1.0) as f32
    }

    fn batch_points(&self) -> usize {
        self.batch_points
    }

    fn generate(
        &self,
        (encoder, teacher): &mut Self::Local,
        random: &mut Random,
        stop: &dyn Fn() -> bool,
    ) -> Result<(), LearnError> {
        let received = self.inbox.as_ref().and_then(|inbox| locked(inbox).take());
        let Some(episode) = received.or_else(|| self.config.plays.then(|| self.play(teacher, random, stop)))
        else {
            std::thread::sleep(Duration::from_millis(200));
            return Ok(());
        };
        let rules = episode.game.rules();
        if self.config.out.is_none() {
            shard::put(&episode, &mut locked(&self.outbox));
        } else if let Some(samples) = episode.samples(encoder, random) {
            let mut met = locked(&self.met);
            if !met.contains(rules) {
                met.push(rules.clone());
            }
            locked(&self.learner.replay).add(samples);
        } else {
            log::warn!("an episode of {rules} was left out: it breaks the rules");
        }
        let mut stats = locked(&self.learner.stats);
        stats.games += 1;
        stats.positions += episode.steps.iter().filter(|step| step.target.is_some()).count() as u64;
        Ok(())
    }
}
