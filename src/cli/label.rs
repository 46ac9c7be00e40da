//! `kalpa label`: make training data.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use cpu_time::ProcessTime;

use super::engine_options::positive_seconds;
use super::output::print;
use crate::files::{self, Lock};
use crate::label::Labeller;
use crate::network::Network;
use crate::records::Library;

#[derive(clap::Args)]
#[command(after_help = "Example:
  kalpa label records --teacher teacher.bin.gz --out shards --seconds 600

It uses one thread. To use more, run several with different seeds. docs/training.md has the rest.")]
#[command(group = clap::ArgGroup::new("limit").required(true).multiple(true))]
pub struct LabelArgs {
    /// SGF, GIB, NGF or UGF files, .sgf.gz files with one record a line, or folders of them [default: only the teacher's own games]
    #[arg(value_name = "RECORDS")]
    records: Vec<PathBuf>,
    /// The network whose opinions are written down
    #[arg(long, value_name = "FILE")]
    teacher: PathBuf,
    /// The network that is to learn. It makes some of the moves, and what it misjudges is followed up
    #[arg(long, value_name = "FILE")]
    student: Option<PathBuf>,
    /// The folder that receives a shard for each size of board
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
    /// Stop after this much processor time
    #[arg(long, group = "limit", value_parser = positive_seconds)]
    seconds: Option<Duration>,
    /// Stop after the batch that reaches this many positions
    #[arg(long, group = "limit", value_name = "N")]
    positions: Option<usize>,
    /// The share of the work that goes to positions from the records
    #[arg(long, value_name = "PERCENT", default_value = "40", value_parser = clap::value_parser!(u8).range(..=100))]
    records_share: u8,
    /// Chooses the positions and names the shards; each run into one folder needs its own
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

/// Shards are made as the work reaches each size of board, so all the names of a seed are claimed first.
fn claim_seed(folder: &Path, seed: u64) -> anyhow::Result<Lock> {
    files::prepare_folder(folder)?;
    let lock = Lock::take(&folder.join(format!("seed-{seed}")))
        .with_context(|| format!("cannot write seed {seed} in {}", folder.display()))?;
    for entry in folder.read_dir()? {
        let path = entry?.path();
        let is_of_seed = path.to_string_lossy().ends_with(&format!("-{seed}.shard"));
        anyhow::ensure!(!is_of_seed, "{} exists already: give another --seed", path.display());
    }
    Ok(lock)
}

pub fn run(args: LabelArgs) -> anyhow::Result<ExitCode> {
    let start = ProcessTime::now();
    let load =
        |path: &PathBuf| Network::load(path).with_context(|| format!("cannot load {}", path.display()));
    let (teacher, student) = (load(&args.teacher)?, args.student.as_ref().map(load).transpose()?);
    let library = library(&args.records)?;
    let _lock = claim_seed(&args.out, args.seed)?;
    let is_enough = |positions| {
        args.positions.is_some_and(|limit| positions >= limit)
            || args.seconds.is_some_and(|limit| start.elapsed() >= limit)
    };
    let share = f64::from(args.records_share) / 100.0;
    let mut labeller = Labeller::new(teacher, library, share, args.out, args.seed);
    labeller.student = student.map(Into::into);
    let positions = labeller.run(is_enough).context("cannot write a shard")?;
    print(&format!("{positions} positions in {:.0} seconds\n", start.elapsed().as_secs_f64()))?;
    Ok(ExitCode::SUCCESS)
}
