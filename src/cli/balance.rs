//! `kalpa balance`: measure a game.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::ensure;
use clap::value_parser;
use indicatif::{ProgressBar, ProgressStyle};

use super::engine_options::ModelArg;
use super::output::print;
use super::{interrupt, learn};
use crate::engine::{Engine, MAX_THREADS, ModelOption, Options};
use crate::files::{self, NetworkFolder};
use crate::go::random::random_seed;
use crate::go::rules::Rules;
use crate::harness::balance::{self, Trial};
use crate::harness::matches::fingerprint;
use crate::solver::prover::Effort;
use crate::training::learner::{InitialWeights, TrainingConfig, locked};
use crate::training::self_play::{self, SelfPlayConfig, WeightedRules};

/// The most that solving takes of the time, and learning of what is left.
const SOLVING_SHARE: f64 = 1.0 / 3.0;
const LEARNING_SHARE: f64 = 0.5;
/// The games of a run, unless the time is up first. A game that is solved needs them only for its length and for skill.
const GAMES: u32 = 1400;
const GAMES_IF_SOLVED: u32 = 200;
/// Where there is no terminal for a bar, progress is a line this often.
const BETWEEN_LINES: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kalpa balance --rules 'go board=7'
  kalpa balance --rules 'hexgo board=hex:4 series=1222' --minutes 20 --json

Ctrl-C prints the figures so far. docs/balance.md explains them.")]
pub struct BalanceArgs {
    /// The game to measure
    #[arg(long, value_name = "STRING")]
    rules: Rules,
    /// Stop after this long, solving and learning included
    #[arg(long, value_name = "M", default_value = "5", value_parser = learn::minutes)]
    minutes: Duration,
    /// Stop after this many games [default: 1400, or 200 if the game is solved]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    games: Option<u32>,
    /// Visits a move [default: as many as leave time for a few hundred games]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    visits: Option<u32>,
    #[command(flatten)]
    model: ModelArg,
    /// Where to keep the network, if the game has to be learnt [default: in kalpa's data folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Only play, even if the game is small enough to solve
    #[arg(long)]
    no_solver: bool,
    /// Threads, each of which plays its own games [default: the cores available]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_THREADS as i64))]
    threads: Option<u32>,
    /// The seed of everything that is left to chance [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// The run's clock, shown on standard error.
struct Progress {
    start: Instant,
    time: Duration,
    bar: ProgressBar,
    last_line: Mutex<Instant>,
}

impl Progress {
    fn new(time: Duration) -> anyhow::Result<Self> {
        let bar = ProgressBar::new(time.as_secs().max(1));
        bar.set_style(ProgressStyle::with_template("{bar:20} {elapsed_precise}  {wide_msg}")?);
        bar.enable_steady_tick(Duration::from_secs(1));
        Ok(Self { start: Instant::now(), time, bar, last_line: Mutex::new(Instant::now()) })
    }

    fn left(&self) -> Duration {
        self.time.saturating_sub(self.start.elapsed())
    }

    fn say(&self, line: &str) {
        *locked(&self.last_line) = Instant::now();
        // A run is worth finishing even if nobody reads its progress.
        let _ = self.bar.suspend(|| writeln!(io::stderr(), "{line}"));
    }

    fn show(&self, status: String) {
        if self.bar.is_hidden() && locked(&self.last_line).elapsed() > BETWEEN_LINES {
            self.say(&status);
        }
        self.bar.set_position(self.start.elapsed().as_secs());
        self.bar.set_message(status);
    }
}

pub fn run(args: BalanceArgs, force: bool) -> anyhow::Result<ExitCode> {
    let (progress, interrupted) = (Progress::new(args.minutes)?, interrupt::watch());
    let stop = || interrupted.load(Relaxed) || progress.left().is_zero();
    let threads = args.threads.map_or(Options::default().threads, |threads| threads as usize);
    let seed = args.seed.unwrap_or_else(random_seed);
    let options = Options { threads, model: args.model.option(), seed: Some(seed), ..Options::default() };
    let mut engine = Engine::new(args.rules.clone(), options.clone())?;
    ensure!(!engine.game.state().is_over(), "the game is over before its first move");
    // Figures from some other player would pass for this network's.
    engine.misfit().map_or(Ok(()), |misfit| Err(anyhow::anyhow!(misfit)))?;

    let mut solution = None;
    if !args.no_solver && balance::is_within_reach(engine.game.state()) {
        progress.say("Solving the game.");
        let is_late = || stop() || progress.start.elapsed() > progress.time.mul_f64(SOLVING_SHARE);
        solution =
            balance::solve(&engine, &mut Effort { nodes: i64::MAX / 2, deadline: None, stop: &is_late });
    }

    let mut learnt = None;
    if solution.is_none() && !engine.uses_network() && options.model != ModelOption::None && !stop() {
        let scratch = tempfile::tempdir()?;
        let kept = args.out.or_else(|| usual_file(&args.rules));
        let path = kept.clone().unwrap_or_else(|| scratch.path().join("network.kalpa"));
        let place = kept.as_ref().map(|path| format!(", into {}", path.display())).unwrap_or_default();
        progress.say(&format!("No network suits these rules. Learning them{place}."));
        teach(&engine, &path, force, interrupted, &progress)?;
        let taught = Engine::new(args.rules, Options { model: ModelOption::File(path), ..options })?;
        if taught.uses_network() {
            (engine, learnt) = (taught, kept);
        } else if !stop() {
            progress.say("That was too short to learn from, so playouts will play. Give more --minutes.");
        }
    }

    let affordable =
        || balance::affordable_visits(&engine, progress.left().saturating_mul(threads as u32), &stop);
    let visits = args.visits.map_or_else(affordable, u64::from);
    let games = args.games.unwrap_or(if solution.is_some() { GAMES_IF_SOLVED } else { GAMES }) as usize;
    if !stop() {
        progress.say(&format!("Playing, with {visits} visits a move."));
    }
    let report = Trial { engine: &engine, solution, visits, games, threads, seed }
        .run(&stop, &|report| progress.show(report.headline()));
    progress.bar.finish_and_clear();

    let was_interrupted = interrupted.load(Relaxed);
    ensure!(was_interrupted || !report.is_empty(), "no game was finished in the time: give more --minutes");
    if args.json {
        let mut object = report.json();
        object.insert("network".to_owned(), learnt.map(|path| path.display().to_string()).into());
        object.insert("interrupted".to_owned(), was_interrupted.into());
        print(&format!("{}\n", serde_json::Value::Object(object)))?;
    } else {
        print(&report.to_string())?;
        learnt.map_or(Ok(()), |path| {
            print(&format!("\nTo use the network again: --model {}\n", path.display()))
        })?;
    }
    Ok(if was_interrupted { interrupt::exit_code() } else { ExitCode::SUCCESS })
}

/// A file for these rules alone, if there is a data folder to write to. It lies beside the installed networks and not
/// among them, so it changes no other command's play.
fn usual_file(rules: &Rules) -> Option<PathBuf> {
    let folder = NetworkFolder::of_user()?.path().with_file_name("balance");
    files::prepare_folder(&folder).ok()?;
    let name =
        format!("{}-{}.kalpa", rules.preset.name, fingerprint(rules.self_contained().to_string().as_bytes()));
    Some(folder.join(name))
}

/// Does as `kalpa learn` would: it goes on from any network in the file, and replaces that only with a better one.
fn teach(
    engine: &Engine,
    path: &Path,
    force: bool,
    stop: &AtomicBool,
    progress: &Progress,
) -> anyhow::Result<()> {
    let rules = vec![WeightedRules { rules: engine.game.rules().self_contained(), share: 1.0 }];
    let config = SelfPlayConfig {
        rules,
        out: Some(path.to_owned()),
        shards: None,
        plays: true,
        teacher: None,
        games: None,
        visits: SelfPlayConfig::DEFAULT_VISITS,
    };
    let training = TrainingConfig {
        initial: InitialWeights::Best,
        size: None,
        force,
        time: Some(progress.left().mul_f64(LEARNING_SHARE)),
        rate: None,
        threads: engine.options.threads,
        memory_bytes: engine.options.memory_mb << 20,
        seed: engine.options.seed.unwrap_or_default(),
    };
    let mut show = |status: self_play::TrainingStatus| {
        progress.show(format!("Games learnt from: {}", status.stats.games))
    };
    self_play::learn(&config, &training, stop, &mut show)?;
    Ok(())
}
