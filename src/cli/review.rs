//! `kalpa review`: write a record back with evaluations.

use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use indicatif::ProgressBar;

use super::engine_options::EngineArgs;
use super::output::{print, progress_bar};
use crate::files;
use crate::referee::review::review;
use crate::rules::Rules;
use crate::sgf::{self, Collection, Record, Tree};

/// A game has hundreds of positions, so each gets less thought than a move in play does.
const DEFAULT_THOUGHT: Duration = Duration::from_secs(1);
/// Where no bar can be drawn, a line is written after this many positions.
const POSITIONS_PER_LINE: u64 = 25;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kalpa review game.sgf
  kalpa review game.sgf --seconds 5 --mistakes 10 --out deep.sgf

Each position gets one second unless --seconds or --visits says otherwise. \
--rules serves for a record that names none.")]
pub struct ReviewArgs {
    /// The record; every game of a collection is reviewed
    #[arg(value_name = "FILE.sgf")]
    file: PathBuf,
    /// Where to write, or - for standard output [default: FILE.review.sgf]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace that file if it exists, even if it is the record itself
    #[arg(long, short)]
    force: bool,
    /// The most mistakes to mark in a game
    #[arg(long, value_name = "N", default_value_t = 5)]
    mistakes: usize,
    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(mut args: ReviewArgs) -> anyhow::Result<ExitCode> {
    let name = args.file.display().to_string();
    let bytes = sgf::read_file(&args.file).with_context(|| format!("cannot read {name}"))?;
    // All that can go wrong should do so before the long wait.
    let mut positions = 0;
    for game in games(&bytes, &args.engine.rules) {
        let (_, record) = game.with_context(|| format!("cannot review {name}"))?;
        record.log_warnings();
        positions += record.game.steps().len() + 1;
    }
    let out =
        Some(args.out.unwrap_or_else(|| args.file.with_extension("review.sgf"))).filter(|out| out != "-");
    out.as_deref().map_or(Ok(()), |out| check_free(out, args.force))?;
    if args.engine.visits.is_none() {
        args.engine.seconds.get_or_insert(DEFAULT_THOUGHT);
    }
    let mut engine = args.engine.engine()?;

    let bar = if args.quiet { ProgressBar::hidden() } else { progress_bar(positions) };
    let progress = || {
        bar.inc(1);
        if !args.quiet && bar.is_hidden() && bar.position().is_multiple_of(POSITIONS_PER_LINE) {
            let _ = io::Write::write_all(
                &mut io::stderr(),
                format!("{} of {positions} positions\n", bar.position()).as_bytes(),
            );
        }
    };
    let (mut reviewed, mut summary) = (String::new(), String::new());
    let is_collection = Collection::new(&bytes).nth(1).is_some();
    for (number, game) in (1..).zip(games(&bytes, &args.engine.rules)) {
        let (mut tree, record) = game?;
        let label = if is_collection { format!("game {number}, ") } else { String::new() };
        for mistake in review(&mut tree, &record, &mut engine, args.mistakes, &progress) {
            writeln!(summary, "{label}{mistake}")?;
        }
        write!(reviewed, "{tree}")?;
    }
    bar.finish_and_clear();

    match out {
        None => print(&reviewed)?,
        Some(out) => {
            check_free(&out, args.force)?;
            files::write_whole(&out, reviewed.as_bytes())
                .with_context(|| format!("cannot write {}", out.display()))?;
            print(&format!("{summary}saved in {}\n", out.display()))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn games(bytes: &[u8], rules: &Rules) -> impl Iterator<Item = anyhow::Result<(Tree, Record)>> {
    (1..).zip(Collection::new(bytes)).map(move |(number, tree)| {
        let tree = tree?;
        let record = Record::from_tree(&tree, rules, None).with_context(|| format!("game {number}"))?;
        ensure!(
            record.game.rules().colours().len() == 2,
            "game {number} has three colours, and a review two sides"
        );
        Ok((tree, record))
    })
}

fn check_free(out: &Path, force: bool) -> anyhow::Result<()> {
    let name = out.display();
    ensure!(!out.is_dir(), "{name} is a folder");
    ensure!(
        force || !out.is_file(),
        "{name} exists already: name another file with --out, or replace it with --force"
    );
    if !out.exists() {
        let folder = out.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        tempfile::tempfile_in(folder).with_context(|| format!("cannot write {name}"))?;
    }
    Ok(())
}
