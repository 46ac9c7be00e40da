//! The subcommands that stand in for KataGo's, with its command line and config files.

mod benchmark;
mod config;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;

use super::engine_options::seconds;
use super::hangup;
use super::output::print;
use crate::go::rules::{MAX_KATAGO_KOMI, Rules};
use crate::protocol::analysis::{self, AnalysisSettings, KATAGO_VERSION};
use crate::protocol::gtp::{self, GtpSettings};
use crate::protocol::katago_config::KataGoConfig;
pub use config::Log;
use config::{CommonArgs, switch, take};

const INTRODUCTION: &str = concat!("kalpa ", env!("CARGO_PKG_VERSION"), ", in place of KataGo.");
/// The options that KataGo spells with one dash.
const LONG_OPTIONS: [&str; 16] = [
    "model",
    "config",
    "override-config",
    "human-model",
    "quit-without-waiting",
    "analysis-threads",
    "override-version",
    "visits",
    "numpositions",
    "time",
    "boardsize",
    "sgf",
    "tune",
    "fixed-batch-size",
    "half-batch-size",
    "help",
];
/// Where KataGo's analysis differs from kalpa's own, in both protocols.
const ANALYSIS_DEFAULTS: [(&str, &str); 3] =
    [("wideRootNoise", "0.04"), ("ignorePreRootHistory", "true"), ("conservativePass", "true")];

#[derive(clap::Subcommand)]
pub enum KataGoCommand {
    /// Answer KataGo's JSON queries, for KaTrain, Ogatak and the like
    Analysis(AnalysisArgs),
    /// Speak GTP under KataGo's name and command line, for the Lizzies
    Gtp(GtpArgs),
    /// Find the best number of threads, as KataGo does for its clients
    Benchmark(benchmark::BenchmarkArgs),
    /// Name the version of KataGo that kalpa stands in for
    Version,
}

#[derive(clap::Args)]
#[command(
    mut_args(|arg| match arg.get_id().as_str() {
        "rules" | "level" | "rank" | "no_resign" | "ponder" | "cleanup" | "lag" => arg.hide(true),
        _ => arg,
    }),
    after_help = "KataGo's options may have one dash, as in: kalpa analysis -model b18.bin.gz -config analysis.cfg"
)]
pub struct AnalysisArgs {
    #[command(flatten)]
    common: CommonArgs,
    /// At the end of input, drop the queries that are not finished
    #[arg(long)]
    quit_without_waiting: bool,
    /// Ignored: see --threads
    #[arg(long, value_name = "N")]
    analysis_threads: Option<u32>,
}

#[derive(clap::Args)]
#[command(
    after_help = "KataGo's options may have one dash, as in: kalpa gtp -model b18.bin.gz -config gtp.cfg"
)]
pub struct GtpArgs {
    #[command(flatten)]
    common: CommonArgs,
    /// Answer GTP's `version` with this text
    #[arg(long, value_name = "TEXT")]
    override_version: Option<String>,
}

/// Gives KataGo's long options their second dash, for the subcommands that take them.
pub fn with_two_dashes(mut words: Vec<OsString>) -> Vec<OsString> {
    let is_benchmark = words.get(1).is_some_and(|job| job == "benchmark");
    if is_benchmark || words.get(1).is_some_and(|job| job == "analysis" || job == "gtp") {
        for word in &mut words {
            match word.to_str().and_then(|word| word.strip_prefix('-')) {
                // KataGo's is a list, where kalpa's `--threads` is a number.
                Some("threads") if is_benchmark => *word = "-t".into(),
                Some(name) if LONG_OPTIONS.contains(&name) => *word = format!("--{name}").into(),
                _ => {}
            }
        }
    }
    words
}

/// Clients read these lines: none may say "error" or "exception" unless something has gone wrong.
fn announce(line: &str) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
    log::info!("{line}");
}

/// Starts the log too.
pub fn run(job: KataGoCommand, log: Log) -> anyhow::Result<ExitCode> {
    hangup::exit_with_client();
    match job {
        KataGoCommand::Analysis(args) => analysis(args, log)?,
        KataGoCommand::Gtp(args) => gtp(args, log)?,
        KataGoCommand::Benchmark(args) => benchmark::run(args, log)?,
        KataGoCommand::Version => print(&format!("KataGo v{KATAGO_VERSION}\n{INTRODUCTION}\n"))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn analysis(args: AnalysisArgs, log: Log) -> anyhow::Result<()> {
    let mut config = args.common.start(log)?;
    announce(&format!("{INTRODUCTION} Analysis engine starting..."));
    let hides_unused = take(&mut config, "warnUnusedFields", switch)? == Some(false);
    // It is for one position, where kalpa's threads are for all.
    config.take("numSearchThreads");
    let defaults = [&ANALYSIS_DEFAULTS[..], &[("analysisPVLen", "15")]].concat();
    let engine = args.common.engine(Rules::default(), &defaults, config)?;
    announce("Started, ready to begin handling requests");
    let terms = AnalysisSettings { quits_at_once: args.quit_without_waiting, hides_unused };
    analysis::serve(&engine, terms, io::stdin().lock(), io::stdout())
        .context("cannot exchange queries and replies")
}

fn gtp(mut args: GtpArgs, log: Log) -> anyhow::Result<()> {
    let mut config = args.common.start(log)?;
    let rules = args.common.rules(&mut config)?;
    let version = Some(args.override_version.unwrap_or(KATAGO_VERSION.to_owned()));
    let settings = GtpSettings { version, ..gtp_settings(&mut config, &mut args.common.engine.lag)? };
    let defaults = [&ANALYSIS_DEFAULTS[..], &[("resignConsecTurns", "3")]].concat();
    let engine = args.common.engine(rules, &defaults, config)?;
    announce("GTP ready, beginning main protocol loop");
    gtp::serve(engine, settings, io::stdin(), io::stdout()).context("cannot write a reply")
}

/// Takes the keys that are about the conversation and not the search. The `lag` is set unless it has been.
fn gtp_settings(config: &mut KataGoConfig, lag: &mut Option<Duration>) -> anyhow::Result<GtpSettings> {
    let komi = |text: &str| {
        let komi = text.parse().ok().filter(|komi: &f64| komi.abs() <= MAX_KATAGO_KOMI);
        komi.ok_or_else(|| format!("it must be a number from -{MAX_KATAGO_KOMI} to {MAX_KATAGO_KOMI}"))
    };
    *lag = lag.or(take(config, "lagBuffer", seconds)?);
    Ok(GtpSettings {
        lenient: true,
        as_katago: true,
        ogs_chat: take(config, "ogsChatToStderr", switch)? == Some(true),
        forced_komi: take(config, "ignoreGTPAndForceKomi", komi)?,
        ..GtpSettings::default()
    })
}
