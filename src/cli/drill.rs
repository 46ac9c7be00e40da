//! `kalpa drill`: teach a network to read fights.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use super::interrupt;
use super::learn::{TrainingArgs, minutes};
use super::output::print;
use crate::training::fights::drill;

#[derive(clap::Args)]
#[command(after_help = "Example:
  kalpa drill records --minutes 60 --out reader.kalpa
  kalpa solve problems.sgf --model reader.kalpa

After Ctrl-C or a kill, the same command goes on where it stopped. docs/problems.md has the rest.")]
pub struct DrillArgs {
    /// Games to take groups from: SGF, GIB, NGF or UGF files, .sgf.gz files with one record a line, or folders of them
    #[arg(value_name = "RECORDS", required = true)]
    records: Vec<PathBuf>,
    /// Stop after this long
    #[arg(long, value_name = "M", value_parser = minutes)]
    minutes: Duration,
    /// The network to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    training: TrainingArgs,
}

pub fn run(args: DrillArgs, force: bool) -> anyhow::Result<ExitCode> {
    let config = args.training.config(Some(args.minutes), force)?;
    let library = super::positions::library(&args.records)?;
    let has_finished = drill(
        &config,
        &args.out,
        library,
        interrupt::watch(),
        &mut |progress, header, losses| {
            let [policy, win] = [losses.policy, losses.win].map(|loss| loss / losses.samples.max(1.0));
            let (percent, fights, samples) = (100.0 * progress, header.games, header.samples);
            // A run is worth finishing even if nobody reads its lines.
            drop(print(&format!(
                "{percent:3.0}%  {fights} fights, {samples} samples  losses: policy {policy:.3}, outcome {win:.3}\n"
            )));
        },
    )?;
    Ok(if has_finished { ExitCode::SUCCESS } else { interrupt::exit_code() })
}
