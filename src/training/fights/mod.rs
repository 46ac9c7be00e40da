//! `kalpa drill`: teaching a network to read fights. `generate` makes them up from records, and `play` plays them out.
//!
//! The output file is also the checkpoint, unless it holds a finished reader, which only another finished one replaces.

mod generate;
mod play;

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use super::learner::{
    InitialWeights, LearnError, Learner, NetworkFile, SampleSource, Subject, TrainingConfig, locked,
};
use crate::files::real_path;
use crate::go::random::Random;
use crate::go::records::Library;
use crate::network::graph::{self, GraphHeader, Losses};
pub use generate::GeneratedProblem;

/// The percentage of fights that are variations on a position which the student misjudged.
const REVISITED: usize = 55;
/// How many misjudged positions each thread keeps.
const MAX_MISJUDGED: usize = 400;

/// Runs until its time is up or it is stopped, and reports at each save. Says whether it reached the end.
pub fn drill(
    config: &TrainingConfig,
    path: &Path,
    library: Library,
    stop: &AtomicBool,
    report: &mut dyn FnMut(f32, &GraphHeader, &Losses),
) -> Result<bool, LearnError> {
    let TrainingConfig { initial, force, .. } = config;
    let mut checkpoint =
        NetworkFile::claim_checkpoint(path, true, *force, |header| config.may_lead_to(header))?;
    let mut out = NetworkFile::claim(path, true, *force, |header| {
        let goes_on = match initial {
            _ if header.run.is_some() => config.may_lead_to(header),
            InitialWeights::Best => true,
            InitialWeights::File(from) => real_path(from) == real_path(path),
            InitialWeights::Random => false,
        };
        (!goes_on).then(|| "it holds a trained reader, and --from starts from another".to_owned())
    })?;
    let saved = out.network.clone();
    let unfinished = saved.clone().filter(|saved| saved.header.run.is_some());
    let uses_checkpoint = !checkpoint.output.is_empty() || (!out.output.is_empty() && unfinished.is_none());
    let best = || saved.or_else(|| graph::built_in_reader().cloned());
    let learner =
        &Learner::new(config, stop, Subject::Fights, checkpoint.network.clone().or(unfinished), best)?;
    let source = Fights { learner, library: Mutex::new(library) };
    let mut save = |is_over: bool| {
        let student = learner.snapshot((!is_over).then(|| learner.done()));
        let losses = std::mem::take(&mut locked(&learner.stats).losses);
        report(source.progress(), &student.header, &losses);
        if uses_checkpoint && !is_over { &mut checkpoint } else { &mut out }.save(student)
    };
    learner.run(&source, &mut learner.threads(), 1.0, |is_due| if is_due { save(false) } else { Ok(()) })?;
    let is_over = source.progress() >= 1.0;
    save(is_over)?;
    if is_over {
        checkpoint.output.remove()?;
    }
    Ok(is_over)
}

struct Fights<'a> {
    learner: &'a Learner<'a>,
    library: Mutex<Library>,
}

impl SampleSource for Fights<'_> {
    /// The positions that the student has misjudged.
    type Local = Vec<GeneratedProblem>;

    fn progress(&self) -> f32 {
        self.learner.time_spent().min(1.0) as f32
    }

    fn generate(
        &self,
        misjudged: &mut Self::Local,
        random: &mut Random,
        _: &dyn Fn() -> bool,
    ) -> Result<(), LearnError> {
        let is_revisit = !misjudged.is_empty() && random.percent(REVISITED);
        let problem = if is_revisit {
            Some(misjudged[random.below(misjudged.len())].clone())
        } else {
            let (_, game) =
                locked(&self.library).draw(|bound| random.below(bound)).ok_or(LearnError::NoRecords)?;
            GeneratedProblem::from_game(&game, random)
        };
        let Some(mut problem) = problem else { return Ok(()) };
        let changes = if is_revisit { 1 + random.below(3) } else { 0 };
        let student = locked(&self.learner.student).clone();
        let Some((fight, mut evaluator)) = problem.unsettle(changes, &student, random) else { return Ok(()) };
        let played = play::play_fight(&fight, &mut evaluator, random);
        if let Some(position) = played.misjudged.first() {
            if misjudged.len() == MAX_MISJUDGED {
                misjudged.swap_remove(random.below(MAX_MISJUDGED));
            }
            misjudged.push(problem.at(&fight, position));
        }
        locked(&self.learner.replay).add(played.samples);
        locked(&self.learner.stats).games += 1;
        Ok(())
    }
}
