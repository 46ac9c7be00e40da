//! `kalpa regress`: run `.tst` scripts.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use super::engine_options::positive_seconds;
use super::output::unless_closed;
use crate::referee::controller::Program;
use crate::referee::regress::{Runner, Tally, find_scripts};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kalpa regress gtp-scripts
  kalpa regress ko.tst @more.list --engine 'gnugo --mode gtp'

The exit status is 0 if nothing was a surprise, 1 if a test was, and 2 if a script could not be run.")]
pub struct RegressArgs {
    /// Scripts, folders of .tst files, or @FILE for a file that lists one path a line
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The engine's command line [default: this kalpa]
    #[arg(long, value_name = "CMD", value_parser = Program::parse)]
    engine: Option<Program>,
    /// Give up a script when one command takes longer than this
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = positive_seconds)]
    timeout: Duration,
    /// List every test, not only the surprises
    #[arg(short, long)]
    verbose: bool,
}

pub fn run(args: RegressArgs) -> anyhow::Result<ExitCode> {
    let scripts = find_scripts(&args.paths)?;
    anyhow::ensure!(!scripts.is_empty(), "no .tst script was found");
    let mut runner = Runner {
        engine: args.engine.map_or_else(Program::own, Ok)?,
        patience: args.timeout,
        verbose: args.verbose,
        tally: Tally::default(),
        out: io::stdout().lock(),
    };
    let written = scripts.iter().try_for_each(|script| runner.run(script));
    let tally = runner.tally;
    unless_closed(written.and_then(|()| writeln!(runner.out, "{}", summary(scripts.len(), &tally))))?;
    let surprises = tally.unexpected_failures + tally.unexpected_passes;
    Ok(ExitCode::from(if tally.broken_scripts > 0 { 2 } else { u8::from(surprises > 0) }))
}

fn summary(scripts: usize, tally: &Tally) -> String {
    let mut text =
        format!("{scripts} script{}: {} passed", if scripts == 1 { "" } else { "s" }, tally.passed);
    for (count, what) in [
        (tally.known_failures, "failed as known"),
        (tally.unexpected_failures, "failed unexpectedly"),
        (tally.unexpected_passes, "passed unexpectedly"),
        (tally.broken_scripts, "could not be run"),
    ] {
        if count > 0 {
            text += &format!(", {count} {what}");
        }
    }
    text
}
