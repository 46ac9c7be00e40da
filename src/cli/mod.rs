//! The command line. What the subcommands share comes first, and then each has a file of its name.

mod output;
mod game_output;
mod interrupt;
mod hangup;
mod engine_options;
mod solutions_file;
mod config_file;

mod serve;
mod networks;
mod katago;
mod web;
mod score;
mod review;
mod solve;
mod census;
mod matches;
mod regress;
mod bench;
mod positions;
mod learn;
mod drill;
mod balance;
mod completions;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, Parser, Subcommand};

/// A Go engine. With no subcommand it speaks GTP on standard input and output.
#[derive(Parser)]
#[command(name = "kalpa", version, args_conflicts_with_subcommands = true, args_override_self = true)]
#[command(after_help = "Examples:
  kalpa                                        the command to give Sabaki or GoGui
  kalpa --rules 'japanese board=13' --level 3  a gentle opponent
  kalpa networks install                       download a much stronger network
  kalpa learn --rules nogo --minutes 15 --out nogo.kalpa
                                               teach it a game
  kalpa balance --rules 'go board=7'           find a game's fair komi
  kalpa solve problems.sgf                     read out life and death
  kalpa analysis -model b18.bin.gz             the command to give KaTrain
  kalpa web                                    play any variant in a browser
  echo kalpa-variants | kalpa                  list the rule sets and variants

Over GTP, `help` describes every command.")]
struct CommandLine {
    #[command(subcommand)]
    job: Option<CliCommand>,
    #[command(flatten)]
    serve: serve::ServeArgs,
    /// Append the log to this file instead of standard error; RUST_LOG filters it
    #[arg(long, global = true, value_name = "PATH")]
    log_file: Option<PathBuf>,
    /// Write to an output file or a log even if it holds something else
    #[arg(long, short, global = true)]
    force: bool,
}

#[derive(Subcommand)]
enum CliCommand {
    /// List, install and remove the networks that are used by default
    Networks(networks::NetworksArgs),
    #[command(flatten)]
    KataGo(katago::KataGoCommand),
    /// Run .tst scripts against kalpa or any GTP engine
    Regress(regress::RegressArgs),
    /// Referee a series of games between GTP engines
    Match(Box<matches::MatchArgs>),
    /// Check records, find their dead stones and count them
    Score(score::ScoreArgs),
    /// Solve life-and-death problems
    Solve(solve::SolveArgs),
    /// Write a record back with evaluations and the worst mistakes marked
    Review(review::ReviewArgs),
    /// Measure playouts, the search or a network
    Bench(bench::BenchArgs),
    /// List the complete sekis of a given size
    Census(census::CensusArgs),
    /// Serve a board to a browser on this machine
    Web(web::WebArgs),
    /// Teach a network any rules, by self-play
    Learn(learn::LearnArgs),
    /// Measure a game: its fair komi, who is favoured, and how much skill matters
    Balance(balance::BalanceArgs),
    /// Teach a network to read life and death
    Drill(drill::DrillArgs),
    /// Make varied positions, to train a network on
    Positions(positions::PositionsArgs),
    /// Print a completion script for a shell
    Completions(completions::CompletionsArgs),
}

/// Runs the `kalpa` program on the process's arguments and standard streams.
pub fn run_command_line() -> ExitCode {
    parse().and_then(run).unwrap_or_else(|error| {
        // `eprintln!` would panic if standard error were closed or full.
        let _ = writeln!(io::stderr(), "kalpa: {error:#}");
        ExitCode::from(2)
    })
}

/// A config file's options go before the others, which therefore overrule them.
fn parse() -> anyhow::Result<CommandLine> {
    let mut words = katago::with_two_dashes(std::env::args_os().collect());
    let command_line = CommandLine::parse_from(&words);
    let Some(path) = &command_line.serve.config else { return Ok(command_line) };
    let with_config = config_file::arguments(path, &CommandLine::command()).and_then(|arguments| {
        words.splice(1..1, arguments);
        Ok(CommandLine::try_parse_from(words)?)
    });
    with_config.with_context(|| format!("cannot use {}", path.display()))
}

fn run(command_line: CommandLine) -> anyhow::Result<ExitCode> {
    let force = command_line.force;
    // KataGo's configs may say where the log goes.
    if !matches!(command_line.job, Some(CliCommand::KataGo(_))) {
        start_log(command_line.log_file.clone(), force)?;
    }
    match command_line.job {
        None => serve::run(command_line.serve),
        Some(CliCommand::KataGo(job)) => katago::run(job, katago::Log { file: command_line.log_file, force }),
        Some(CliCommand::Networks(args)) => networks::run(args, force),
        Some(CliCommand::Regress(args)) => regress::run(args, force),
        Some(CliCommand::Match(args)) => matches::run(*args),
        Some(CliCommand::Score(args)) => score::run(args),
        Some(CliCommand::Solve(args)) => solve::run(args, force),
        Some(CliCommand::Review(args)) => review::run(args, force),
        Some(CliCommand::Bench(args)) => bench::run(args),
        Some(CliCommand::Census(args)) => census::run(args),
        Some(CliCommand::Web(args)) => web::run(args),
        Some(CliCommand::Learn(args)) => learn::run(args, force),
        Some(CliCommand::Balance(args)) => balance::run(args, force),
        Some(CliCommand::Drill(args)) => drill::run(args, force),
        Some(CliCommand::Positions(args)) => positions::run(args),
        Some(CliCommand::Completions(args)) => completions::run(args, CommandLine::command()),
    }
}

fn start_log(file: Option<PathBuf>, force: bool) -> anyhow::Result<()> {
    let level = if file.is_some() { "info" } else { "warn" };
    let mut logger = env_logger::Builder::from_env(env_logger::Env::new().default_filter_or(level));
    if let Some(path) = file {
        let file = crate::files::open_log(&path, force)?;
        logger.target(env_logger::Target::Pipe(Box::new(file)));
    }
    // A program that embeds kalpa may have a logger of its own already.
    let _ = logger.try_init();
    Ok(())
}
