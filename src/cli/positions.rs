//! `kalpa positions`: make positions to train on.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;

use crate::files::unless_closed;
use crate::go::records::Library;
use crate::network::KataGoNetwork;
use crate::training::positions::PositionGenerator;

#[derive(clap::Args)]
#[command(after_help = "Example:
  kalpa positions records --count 1000 > some.positions

training/train.py runs it, once for each core, and labels what it writes. docs/training.md has the rest.")]
pub struct PositionsArgs {
    /// SGF, GIB, NGF or UGF files, .sgf.gz files with one record a line, or folders of them [default: only the player's own games]
    #[arg(value_name = "RECORDS")]
    records: Vec<PathBuf>,
    /// The network that makes the moves [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    player: Option<PathBuf>,
    /// Stop after the block that reaches this many positions [default: when the reader stops]
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    /// Chooses the positions
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
}

pub fn library(paths: &[PathBuf]) -> anyhow::Result<Library> {
    let mut library = Library::default();
    for path in paths {
        library.add(path).with_context(|| format!("cannot read the records in {}", path.display()))?;
    }
    anyhow::ensure!(paths.is_empty() || !library.is_empty(), "no record was found");
    Ok(library)
}

pub fn run(args: PositionsArgs) -> anyhow::Result<ExitCode> {
    let mut out = io::stdout().lock();
    anyhow::ensure!(!out.is_terminal(), "positions are not text: send them to a file or a pipe");
    let player = match &args.player {
        Some(path) => {
            Arc::new(KataGoNetwork::load(path).with_context(|| format!("cannot load {}", path.display()))?)
        }
        None => KataGoNetwork::embedded().context("there is no built-in network")?.clone(),
    };
    let mut generator = PositionGenerator::new(player, library(&args.records)?, args.seed);
    let mut write = || {
        let mut written = 0;
        while args.count.is_none_or(|count| written < count) {
            let (block, positions) = generator.next_block();
            out.write_all(&block)?;
            out.flush()?;
            written += positions;
        }
        Ok(())
    };
    unless_closed(write()).context("cannot write the positions")?;
    Ok(ExitCode::SUCCESS)
}
