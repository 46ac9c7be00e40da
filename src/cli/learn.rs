//! `kalpa learn`: teach a network any rules.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use clap::value_parser;
use indicatif::{ProgressBar, ProgressStyle};

use super::interrupt;
use super::output::print;
use crate::engine::{MAX_THREADS, Options};
use crate::go::rules::Rules;
use crate::network::KataGoNetwork;
use crate::network::graph::NetworkSize;
use crate::training::learner::{InitialWeights, TrainingConfig};
use crate::training::self_play::{self, RunEnd, SelfPlayConfig, TrainingStatus, WeightedRules};

/// The ticks of the progress bar.
const TICKS: u64 = 1000;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kalpa learn --rules 'hexgo board=hex:5 capture=one_eyed' --minutes 15 --out mine.kalpa
  kalpa --rules 'hexgo board=hex:5 capture=one_eyed' --model mine.kalpa

After Ctrl-C or a kill, the same command goes on where it stopped. docs/learning.md has the rest.")]
#[command(group = clap::ArgGroup::new("limit").required(true).multiple(true))]
#[command(group = clap::ArgGroup::new("product").required(true).multiple(true))]
pub struct LearnArgs {
    /// The game to learn. Given several, one network learns them all; "3* go" gives one three shares of the work
    #[arg(long, value_name = "STRING", required = true, value_parser = weighted_rules)]
    rules: Vec<WeightedRules>,
    /// Stop after this long, test matches included
    #[arg(long, group = "limit", value_name = "M", value_parser = minutes)]
    minutes: Option<Duration>,
    /// Stop after this many games
    #[arg(long, group = "limit", value_name = "N", value_parser = value_parser!(u64).range(1..))]
    games: Option<u64>,
    /// The network to write. It is replaced only by one that does at least as well against it
    #[arg(long, group = "product", value_name = "FILE")]
    out: Option<PathBuf>,
    /// Without --out, only play, and write the games to this folder. With it, also train on what arrives there
    #[arg(long, group = "product", value_name = "FOLDER")]
    shards: Option<PathBuf>,
    /// Only train, on the shards
    #[arg(long, requires_all = ["shards", "out"])]
    no_play: bool,
    /// A KataGo network whose opinions are learnt in ordinary Go, in place of self-play
    #[arg(long, value_name = "embedded|FILE")]
    teacher: Option<PathBuf>,
    /// Evaluations for each step of self-play
    #[arg(long, value_name = "N", default_value_t = SelfPlayConfig::DEFAULT_VISITS)]
    #[arg(value_parser = value_parser!(u64).range(6..=10_000))]
    visits: u64,
    #[command(flatten)]
    training: TrainingArgs,
}

/// What `learn` and `drill` have in common.
#[derive(clap::Args)]
pub struct TrainingArgs {
    /// The network to start from [default: the output file if there is one, or else the built-in weights]
    #[arg(long, value_name = "none|FILE")]
    from: Option<PathBuf>,
    /// The network's blocks of two layers, and its channels, a multiple of 16. A smaller one grows to it [default: its own size, or 5x64]
    #[arg(long, value_name = "BLOCKSxCHANNELS", value_parser = size)]
    size: Option<NetworkSize>,
    /// The learning rate [default: 0.003, or less for games that the network has long been trained on]
    #[arg(long, value_name = "R", value_parser = rate)]
    rate: Option<f32>,
    /// Threads [default: the cores available]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_THREADS as i64))]
    threads: Option<u32>,
    /// Most memory for the positions that are trained on, in megabytes
    #[arg(long, value_name = "MB", default_value_t = 1024, value_parser = value_parser!(u32).range(16..))]
    memory: u32,
    /// The seed of everything that is left to chance [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

fn weighted_rules(text: &str) -> anyhow::Result<WeightedRules> {
    let shared =
        text.split_once('*').and_then(|(share, rules)| Some((share.trim().parse::<f32>().ok()?, rules)));
    let (share, rules) = shared.unwrap_or((1.0, text));
    anyhow::ensure!((0.001..=1000.0).contains(&share), "a share must be from 0.001 to 1000");
    Ok(WeightedRules { rules: rules.parse::<Rules>()?.self_contained(), share })
}

pub fn minutes(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|minutes: f64| Duration::try_from_secs_f64(60.0 * minutes).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a positive number of minutes")
}

fn rate(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|&rate| TrainingConfig::is_valid_rate(rate))
        .ok_or("expected a number above 0, and at most 0.1")
}

fn size(text: &str) -> Result<NetworkSize, String> {
    let read = |(blocks, channels): (&str, &str)| {
        Some(NetworkSize { blocks: blocks.parse().ok()?, channels: channels.parse().ok()? })
    };
    text.split_once('x').and_then(read).filter(|size| size.is_valid()).ok_or_else(|| {
        format!(
            "expected up to {} blocks and a multiple of 16 channels up to {}, such as 5x64",
            NetworkSize::MAX_BLOCKS,
            NetworkSize::MAX_CHANNELS
        )
    })
}

fn teacher(path: &Path) -> anyhow::Result<Arc<KataGoNetwork>> {
    if path == Path::new("embedded") {
        return KataGoNetwork::embedded().cloned().context("there is no built-in network");
    }
    KataGoNetwork::load(path).map(Arc::new).with_context(|| format!("cannot load {}", path.display()))
}

impl TrainingArgs {
    pub fn config(self, time: Option<Duration>, force: bool) -> anyhow::Result<TrainingConfig> {
        let (initial, size) = match self.from {
            Some(from) if from == Path::new("none") => {
                (InitialWeights::Random, self.size.or(Some(NetworkSize::DEFAULT)))
            }
            from => (from.map_or(InitialWeights::Best, InitialWeights::File), self.size),
        };
        Ok(TrainingConfig {
            initial,
            size,
            force,
            time,
            rate: self.rate,
            threads: self.threads.map_or(Options::default().threads, |threads| threads as usize),
            memory_bytes: (self.memory as usize).saturating_mul(1 << 20),
            seed: self.seed.unwrap_or_else(crate::go::random::random_seed),
        })
    }
}

pub fn run(args: LearnArgs, force: bool) -> anyhow::Result<ExitCode> {
    let LearnArgs { rules, minutes, games, out, shards, no_play, visits, .. } = args;
    let training = args.training.config(minutes, force)?;
    let teacher = args.teacher.as_deref().map(teacher).transpose()?;
    let config = SelfPlayConfig { rules, out, shards, plays: !no_play, teacher, games, visits };
    let bar = ProgressBar::new(TICKS).with_style(ProgressStyle::with_template("{bar:30} {percent}% {msg}")?);
    let mut last = None;
    let ending = self_play::learn(&config, &training, interrupt::watch(), &mut |status| {
        bar.set_position((status.progress * TICKS as f32) as u64);
        bar.set_message(format!(
            "{} games, {} samples trained on",
            status.stats.games, status.stats.trained.positions
        ));
        // A run is worth finishing even if nobody reads its lines.
        gating_line(&status).inspect(|line| drop(bar.suspend(|| print(line))));
        last = Some(status);
    })?;
    bar.finish_and_clear();
    print(&last.as_ref().map(speeds).unwrap_or_default())?;
    print(match ending {
        RunEnd::Finished => "",
        RunEnd::Stopped => "Stopped. The same command goes on from here.\n",
        RunEnd::Untrained => "There were too few games to train on, so no new network was saved.\n",
        RunEnd::Ungated => {
            "The time ran out in the last test match, so the new network stays in the checkpoint. \
             The same command goes on from it: give it more --minutes.\n"
        }
    })?;
    Ok(if ending == RunEnd::Stopped { interrupt::exit_code() } else { ExitCode::SUCCESS })
}

fn gating_line(TrainingStatus { progress, stats, gating, .. }: &TrainingStatus) -> Option<String> {
    let ((baseline, gate, has_passed), losses) = (gating.as_ref()?, &stats.losses);
    let [policy, win, lead, owners] =
        [losses.policy, losses.win, losses.lead, losses.owners].map(|sum| sum / losses.samples.max(1.0));
    Some(format!(
        "{:3.0}%  {} games  losses: policy {policy:.3}, win {win:.3}, lead {lead:.1}, owners {owners:.3}  \
         against playouts {} of {}, against the saved network {} of {}: {}\n",
        100.0 * progress,
        stats.games,
        baseline.points,
        baseline.games,
        gate.points,
        gate.games,
        if *has_passed { "saved" } else { "not saved" }
    ))
}

/// Training takes three times the multiply-adds of an evaluation.
fn speeds(TrainingStatus { elapsed, stats, size, .. }: &TrainingStatus) -> String {
    let seconds = elapsed.as_secs_f64();
    let mut text = format!(
        "{} games and {} positions in {seconds:.0} seconds: {:.1} games a second\n",
        stats.games,
        stats.positions,
        stats.games as f64 / seconds
    );
    for (name, things, throughput, passes) in
        [("self-play", "evaluations", stats.played, 1.0), ("training", "samples", stats.trained, 3.0)]
    {
        if throughput.positions > 0 {
            let time = throughput.time.as_secs_f64();
            let (rate, work) = (
                throughput.positions as f64 / time,
                passes * throughput.points * size.multiply_adds() as f64 / time / 1e9,
            );
            text += &format!(
                "{name}: {time:.0} seconds of the threads, each making {rate:.0} {things} and {work:.0} billion multiply-adds a second\n"
            );
        }
    }
    text
}
