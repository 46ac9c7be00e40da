//! A whole run: stages of training, each followed by gating, with the files kept up to date.
//!
//! The output file holds the best network so far. Beside it, a checkpoint holds the student and the run's progress
//! until the run is over.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::curriculum::Curriculum;
use super::gating::{self, GatingMatch, GatingScore, MIN_ROUNDS};
use super::shard;
use super::source::{SelfPlay, SelfPlayConfig};
use crate::files;
use crate::go::rules::Rules;
use crate::network::graph::{self, GraphHeader, GraphNetwork, Losses, NetworkSize, RunProgress};
use crate::training::learner::{
    LearnError, Learner, NetworkFile, SampleSource, Subject, TrainingConfig, TrainingStats, locked,
};

const STAGES: u32 = 8;
/// The shares of a stage's work that go to the match against the saved network, and to the one against playouts.
const GATING_SHARE: f64 = 0.04;
const BASELINE_SHARE: f64 = 0.012;
/// A trainer may be started just before the players that make its folder.
const WAIT_FOR_FOLDER: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RunEnd {
    Finished,
    Stopped,
    /// There were too few games to train on.
    Untrained,
    /// The time ran out before the last gating match could decide. The checkpoint keeps the student.
    Ungated,
}

pub struct TrainingStatus {
    /// From 0 to 1.
    pub progress: f32,
    pub elapsed: Duration,
    pub stats: TrainingStats,
    pub size: NetworkSize,
    /// After gating: the scores against playouts and against the saved network, and whether that was replaced.
    pub gating: Option<(GatingScore, GatingScore, bool)>,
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
    fn claim(
        path: &Path,
        training: &TrainingConfig,
        rules: &[Rules],
        has_shards: bool,
    ) -> Result<Self, LearnError> {
        let checkpoint = NetworkFile::claim_checkpoint(path, false, training.force, |header| {
            training.may_lead_to(header) && header.rules.starts_with(rules)
        })?;
        // Shards may have brought other games to the run.
        let resumed = checkpoint.network.as_ref().filter(|_| has_shards);
        let rules = resumed.map_or(rules, |resumed| &resumed.header.rules).to_vec();
        let out = NetworkFile::claim(path, false, training.force, |header| {
            let next = GraphHeader { rules, ..header.clone() };
            let lost = header.rules.iter().find(|learnt| !next.suits(learnt))?;
            Some(format!("its network would forget `{lost}`, which is not among the --rules"))
        })?;
        Ok(Self { is_new: out.output.is_empty(), out, checkpoint })
    }
}

struct SelfPlayRun<'a> {
    source: SelfPlay<'a>,
    /// The games that the run began with.
    rules: Vec<Rules>,
}

/// Runs to the end, or until `stop` is set, and reports now and then. If there is no output file yet, it is written at
/// once, for players on other machines to start from.
pub fn learn(
    config: &SelfPlayConfig,
    training: &TrainingConfig,
    stop: &AtomicBool,
    report: &mut dyn FnMut(TrainingStatus),
) -> Result<RunEnd, LearnError> {
    let curriculum = Curriculum::new(&config.rules)?;
    let rules: Vec<Rules> = curriculum.rules().map(Rules::self_contained).collect();
    let claim = |path| RunFiles::claim(path, training, &rules, config.shards.is_some());
    let mut files = config.out.as_deref().map(claim).transpose()?;
    let saved = files.as_ref().and_then(|files| files.out.network.clone());
    let resumed = files.as_ref().and_then(|files| files.checkpoint.network.clone());
    let expert = || graph::built_in_for(&rules[0]).filter(|_| config.rules.len() == 1);
    let best = || saved.as_ref().or_else(expert).or_else(|| graph::built_in()).cloned();
    let learner = Learner::new(training, stop, Subject::Games(&rules), resumed.clone(), best)?;
    config.shards.as_deref().filter(|_| config.plays).map_or(Ok(()), files::prepare_folder)?;
    let mut rules = resumed.map_or(rules, |resumed| resumed.header.rules.clone());
    // The saved network's games are all much like this run's, so a student that starts from it keeps them.
    let old = saved.iter().flat_map(|saved| &saved.header.rules);
    add_new(&mut rules, old.filter(|old| learner.first.header.rules.contains(old)));
    let run = SelfPlayRun { source: SelfPlay::new(config, learner, curriculum), rules };
    if let Some(files) = files.as_mut().filter(|files| files.is_new) {
        files.out.save(run.student())?;
    }
    let Some(folder) = config.shards.clone().filter(|_| !config.plays) else {
        return run.stages(&mut files, report);
    };
    let learner = &run.source.learner;
    while !folder.is_dir() && learner.start.elapsed() < WAIT_FOR_FOLDER && !run.must_stop() {
        std::thread::sleep(Duration::from_millis(20));
    }
    let error = match folder.is_dir().then(|| run.stages(&mut files, report)) {
        None => LearnError::NoFolder(folder),
        Some(Ok(RunEnd::Untrained)) if locked(&run.source.met).is_empty() => LearnError::NoShards(folder),
        Some(end) => return end,
    };
    if let Some(mut files) = files.filter(|files| files.is_new) {
        files.out.output.remove()?;
    }
    Err(error)
}

fn add_new<'a>(list: &mut Vec<Rules>, more: impl Iterator<Item = &'a Rules>) {
    for rules in more {
        if !list.contains(rules) {
            list.push(rules.clone());
        }
    }
}

impl SelfPlayRun<'_> {
    /// The run's minutes bound its gating matches too.
    fn must_stop(&self) -> bool {
        self.source.learner.stop.load(Relaxed) || self.source.learner.time_spent() >= 1.0
    }

    /// Whether the student has been trained in this run, before or since it was resumed.
    fn has_trained(&self) -> bool {
        let learner = &self.source.learner;
        learner.first.header.run.is_some() || locked(&learner.stats).trained.positions > 0
    }

    /// The student, naming every game of the run.
    fn snapshot(&self, run: Option<RunProgress>) -> GraphNetwork {
        let mut student = self.source.learner.snapshot(run);
        student.header.rules.clone_from(&self.rules);
        add_new(&mut student.header.rules, locked(&self.source.met).iter());
        student
    }

    /// The student as the output file would hold it, which names only the games that it has learnt.
    fn student(&self) -> GraphNetwork {
        let (mut student, has_trained) = (self.snapshot(None), self.has_trained());
        let (first, met) = (&self.source.learner.first.header, locked(&self.source.met));
        let was_taught = |rules: &Rules| self.source.config.plays || met.iter().any(|met| met.is_like(rules));
        student.header.rules.retain(|rules| first.suits(rules) || (has_trained && was_taught(rules)));
        student
    }

    fn status(&self, gating: Option<(GatingScore, GatingScore, bool)>) -> TrainingStatus {
        let (learner, progress) = (&self.source.learner, self.source.progress());
        let (elapsed, size) = (learner.start.elapsed(), learner.first.header.size);
        TrainingStatus { progress, elapsed, stats: *locked(&learner.stats), size, gating }
    }

    fn stages(
        &self,
        files: &mut Option<RunFiles>,
        report: &mut dyn FnMut(TrainingStatus),
    ) -> Result<RunEnd, LearnError> {
        let (source, learner) = (&self.source, &self.source.learner);
        let mut threads = learner.threads();
        loop {
            let stage = ((source.progress() * STAGES as f32) as u32 + 1).min(STAGES);
            learner.run(source, &mut threads, stage as f32 / STAGES as f32, |is_due| {
                report(self.status(None));
                let is_full = locked(&source.outbox).len() > shard::USUAL_BYTES;
                if is_due || is_full { self.save_work(files) } else { Ok(()) }
            })?;
            self.save_work(files)?;
            let is_last = source.progress() >= 1.0;
            let end = match files {
                Some(_) if !self.has_trained() => RunEnd::Untrained,
                Some(files) => {
                    self.gate(&mut files.out, learner.seed().rotate_left(stage), is_last, report)?
                }
                None => RunEnd::Finished,
            };
            if learner.stop.load(Relaxed) {
                return Ok(RunEnd::Stopped);
            }
            if is_last {
                report(self.status(None));
                match (files, end) {
                    // With its time set back, the same command goes on from this student.
                    (Some(files), RunEnd::Ungated) => {
                        files.checkpoint.save(self.snapshot(Some(RunProgress::default())))?
                    }
                    (Some(files), _) => files.checkpoint.output.remove()?,
                    (None, _) => {}
                }
                return Ok(end);
            }
        }
    }

    /// Writes the checkpoint, or the episodes that have been played.
    fn save_work(&self, files: &mut Option<RunFiles>) -> Result<(), LearnError> {
        let episodes = std::mem::take(&mut *locked(&self.source.outbox));
        match (files, &self.source.config.shards) {
            (Some(files), _) if self.has_trained() => {
                files.checkpoint.save(self.snapshot(Some(self.source.learner.done())))
            }
            (None, Some(folder)) if !episodes.is_empty() => shard::write(folder, &episodes),
            _ => Ok(()),
        }
    }

    /// Plays the gating matches if they are due, and saves a student that passes. Says how the run would end now.
    fn gate(
        &self,
        out: &mut NetworkFile,
        seed: u64,
        is_last: bool,
        report: &mut dyn FnMut(TrainingStatus),
    ) -> Result<RunEnd, LearnError> {
        let learner = &self.source.learner;
        let (student, games) = (Arc::new(self.student()), locked(&self.source.curriculum).gating_games());
        let cost = locked(&learner.stats).cost * if is_last { 2.0 } else { 1.0 };
        // Gating is put off until the work since the last time pays for it.
        if !is_last && GATING_SHARE * cost < MIN_ROUNDS as f64 * gating::cost_of_round(&games) {
            return Ok(RunEnd::Ungated);
        }
        locked(&learner.stats).cost = 0.0;
        let play = |rival, rounds, share: f64| {
            GatingMatch { games: &games, student: &student, rival, rounds, budget: share * cost, seed }
                .play(learner.config.threads, &|| self.must_stop())
        };
        let gate = play(Some(out.network.as_ref().unwrap_or(&learner.first)), MIN_ROUNDS, GATING_SHARE);
        let baseline = play(None, 1, BASELINE_SHARE);
        if learner.stop.load(Relaxed) {
            return Ok(RunEnd::Stopped);
        }
        // Any student is better than a file that has learnt nothing.
        let is_unopposed = out.network.as_ref().is_none_or(|saved| saved.header.rules.is_empty());
        let has_passed = is_unopposed || gate.passes(is_last);
        if has_passed {
            out.save(self.student())?;
        }
        report(self.status(Some((baseline, gate, has_passed))));
        locked(&learner.stats).losses = Losses::default();
        Ok(if is_unopposed || gate.is_decided() { RunEnd::Finished } else { RunEnd::Ungated })
    }
}
