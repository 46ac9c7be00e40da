//! `kalpa drill`: teach a network to read fights.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use super::interrupt;
use super::learn::{TrainingArgs, minutes};
use super::output::print;
use crate::training::self_play::Drill;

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

pub fn run(
    DrillArgs { records, minutes, out, training }: DrillArgs,
    force: bool,
) -> anyhow::Result<ExitCode> {
    let drill = Drill {
        origin: training.origin()?,
        out,
        force,
        time: minutes,
        rate: training.rate,
        threads: training.threads(),
        memory_bytes: training.memory_bytes(),
        seed: training.seed(),
    };
    let has_finished = drill.run(
        super::positions::library(&records)?,
        interrupt::watch(),
        &mut |progress, header, losses| {
            let [policy, win] = [losses.policy, losses.win].map(|loss| loss / losses.samples.max(1.0));
            // A run is worth finishing even if nobody reads its lines.
            drop(print(&format!(
                "{:3.0}%  {} fights, {} samples  losses: policy {policy:.3}, outcome {win:.3}\n",
                100.0 * progress,
                header.games,
                header.samples
            )));
        },
    )?;
    Ok(if has_finished { ExitCode::SUCCESS } else { interrupt::exit_code() })
}
