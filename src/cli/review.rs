//! `kalpa review`: write records back with evaluations.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use indicatif::ProgressBar;

use super::engine_options::EngineArgs;
use super::output::{print, progress_bar};
use crate::engine::review::{MistakeTotals, review};
use crate::files::{self, OutputError, OutputFile, real_path};
use crate::go::records::{self, Collection, Fidelity, GivenRules, Record, Tree};
use crate::go::rules::Colour;

/// A game has hundreds of positions, so each gets less time than a move in play does.
const DEFAULT_TIME: Duration = Duration::from_secs(1);
/// Where no bar can be drawn, a line is written after this many positions.
const POSITIONS_PER_LINE: u64 = 25;
const ADVICE: &str =
    "This review used the built-in network. `kalpa networks install` gets a much stronger one.\n";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kalpa review game.sgf
  kalpa review game.sgf --seconds 5 --mistakes 10 --out deep.sgf
  kalpa review club/*.sgf tygem/*.gib --out reviews

An existing file is replaced only with --force, and the record itself only if nothing of it would be lost.")]
#[command(mut_args = as_for_review)]
pub struct ReviewArgs {
    /// SGF, GIB, NGF or UGF files; every game of a collection is reviewed
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where to write: a file, a folder, or - for standard output [default: FILE.review.sgf]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The most mistakes to mark in a game
    #[arg(long, value_name = "N", default_value_t = 5)]
    mistakes: usize,
    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    engine: EngineArgs<GivenRules>,
}

/// The engine's options, in a review's words. Those that only bear on playing a game are not shown.
fn as_for_review(option: clap::Arg) -> clap::Arg {
    match option.get_id().as_str() {
        "rules" => option.help("The rules of a record that names none. A key overrules any record"),
        "seconds" => option.help("Most time for a position [default: 1 with no --visits]"),
        "visits" => option.help("Most playouts or network evaluations for a position"),
        "level" | "rank" | "no_resign" | "ponder" | "cleanup" | "lag" => option.hide(true),
        _ => option,
    }
}

/// One file to review.
struct FileToReview<'a> {
    file: &'a Path,
    bytes: Vec<u8>,
    positions: usize,
    /// `None` is standard output.
    out: Option<PathBuf>,
    /// The review replaces the record, and would not give back its text exactly.
    needs_copy: bool,
}

/// The number of games and their sum, by the player's name.
type Players = BTreeMap<String, (usize, MistakeTotals)>;

pub fn run(mut args: ReviewArgs, force: bool) -> anyhow::Result<ExitCode> {
    // All that can go wrong should do so before the long wait.
    let files = std::mem::take(&mut args.files);
    let jobs = files
        .iter()
        .map(|file| FileToReview::new(file, files.len(), &args))
        .collect::<anyhow::Result<Vec<_>>>()?;
    check_apart(&jobs)?;
    // All outputs are tried now, but only one is held at a time, since a process can hold only so many.
    let claim_for = |job: &FileToReview| job.out.as_deref().map(|out| claim(out, force)).transpose();
    jobs[1..].iter().try_for_each(|job| claim_for(job).map(drop))?;
    let mut first_output = Some(claim_for(&jobs[0])?);
    let positions = jobs.iter().map(|job| job.positions).sum();
    if args.engine.visits.is_none() {
        args.engine.seconds.get_or_insert(DEFAULT_TIME);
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
    let (mut players, mut could_be_better) = (Players::new(), false);
    for job in &jobs {
        let mut output = first_output.take().map_or_else(|| claim_for(job), Ok)?;
        let (mut reviewed, mut marked) = (String::new(), String::new());
        let file = if jobs.len() > 1 { format!("{}: ", job.file.display()) } else { String::new() };
        let is_collection = Collection::new(&job.bytes).nth(1).is_some();
        for (number, game) in (1..).zip(games(&job.bytes, &args.engine.rules)) {
            let (mut tree, record) = game?;
            let label = if is_collection { format!("game {number}, ") } else { String::new() };
            // This also waits for an installed network, which would otherwise use up the first position's time.
            could_be_better |= engine.lacks_installed_network(record.game.rules());
            let findings = review(&mut tree, &record, &mut engine, args.mistakes, &progress);
            findings.marked.iter().try_for_each(|mistake| writeln!(marked, "{file}{label}{mistake}"))?;
            let names = findings.totals.map(|(colour, _)| player_name(&tree, colour));
            for (name, (colour, totals)) in names.iter().zip(findings.totals) {
                let (games, sum) = players.entry(name.clone()).or_default();
                *games += usize::from(colour == Colour::Black || *name != names[0]);
                *sum += totals;
            }
            write!(reviewed, "{tree}")?;
        }
        let text = match &mut output {
            None => reviewed,
            Some(out) => marked + &job.save(out, &reviewed)?,
        };
        bar.suspend(|| print(&text))?;
    }
    bar.finish_and_clear();

    let summary = summary(&players);
    if jobs[0].out.is_some() {
        print(&summary)?;
    } else if !args.quiet {
        let _ = io::Write::write_all(&mut io::stderr(), summary.as_bytes());
    }
    if could_be_better && !args.quiet {
        let _ = io::Write::write_all(&mut io::stderr(), ADVICE.as_bytes());
    }
    Ok(ExitCode::SUCCESS)
}

impl<'a> FileToReview<'a> {
    fn new(file: &'a Path, files: usize, args: &ReviewArgs) -> anyhow::Result<Self> {
        let name = file.display();
        let bytes = records::read_file(file).with_context(|| format!("cannot read {name}"))?;
        let (mut positions, mut fidelity) = (0, Fidelity::Whole);
        for game in games(&bytes, &args.engine.rules) {
            let (tree, record) = game.with_context(|| format!("cannot review {name}"))?;
            record.remarks().for_each(|remark| log::warn!("in {name}, {remark}"));
            positions += record.game.events().len() + 1;
            fidelity = fidelity.max(tree.fidelity);
        }
        let beside = file.with_extension("review.sgf");
        let out = match &args.out {
            None => Some(beside),
            Some(out) if out == "-" => None,
            Some(out) if out.is_dir() => Some(out.join(beside.file_name().unwrap_or_default())),
            Some(out) if files > 1 => {
                bail!("{} is no folder, which --out must be for several files", out.display())
            }
            Some(out) => Some(out.clone()),
        };
        let is_in_place = out.as_deref().is_some_and(|out| real_path(out) == real_path(file));
        ensure!(
            !is_in_place || fidelity < Fidelity::Partial,
            "the review would not hold all that is in {name}, so it may not replace it: name another file with --out"
        );
        Ok(FileToReview {
            file,
            bytes,
            positions,
            out,
            needs_copy: is_in_place && fidelity != Fidelity::Whole,
        })
    }

    /// Says what it wrote.
    fn save(&self, out: &mut OutputFile, reviewed: &str) -> anyhow::Result<String> {
        let mut report = String::new();
        if self.needs_copy {
            let longer = |name: &PathBuf| Some(name.with_added_extension("orig"));
            let names = std::iter::successors(Some(out.name().to_owned()), longer).skip(1);
            writeln!(report, "the original is kept in {}", files::add_file(names, &self.bytes)?.display())?;
        }
        out.write(reviewed.as_bytes())?;
        writeln!(report, "saved in {}", out.name().display())?;
        Ok(report)
    }
}

/// An earlier review cannot be told from one that a person has added to, so no file is taken for kalpa's own.
fn claim(out: &Path, force: bool) -> Result<OutputFile, OutputError> {
    OutputFile::claim(out, &[], force, |_| Err::<(), _>("it exists already".to_owned()))
        .map(|(output, _)| output)
}

/// No review may replace another one, or another record.
fn check_apart(jobs: &[FileToReview]) -> anyhow::Result<()> {
    let mut owners: HashMap<_, _> =
        jobs.iter().enumerate().map(|(at, job)| (real_path(job.file), at)).collect();
    for (at, job) in jobs.iter().enumerate() {
        let Some(out) = &job.out else { continue };
        if let Some(other) = owners.insert(real_path(out), at).filter(|&other| other != at) {
            let [out, one, other] = [out, job.file, jobs[other].file].map(Path::display);
            bail!("{out} cannot serve for both {other} and {one}: review them separately");
        }
    }
    Ok(())
}

/// A record's own text must not be able to forge a line or drive the terminal.
fn player_name(tree: &Tree, colour: Colour) -> String {
    let name =
        tree.main_line().find_map(|node| tree[node].get(records::name_property(colour))).unwrap_or_default();
    let name = name.replace(char::is_control, " ");
    if name.trim().is_empty() { format!("({colour})") } else { name.trim().to_owned() }
}

/// A table with those who played most at the top. Names come last, where their width does not matter.
fn summary(players: &Players) -> String {
    let mut rows: Vec<_> = players.iter().collect();
    rows.sort_by_key(|(_, (games, _))| std::cmp::Reverse(*games));
    let rows =
        rows.into_iter().map(|(name, &(games, MistakeTotals { moves, mistakes, blunders, points }))| {
            format!("{games:5}  {moves:5}  {mistakes:8}  {blunders:8}  {points:11.1}  {name}\n")
        });
    format!("\ngames  moves  mistakes  very bad  points lost  player\n{}", rows.collect::<String>())
}

fn games(bytes: &[u8], rules: &GivenRules) -> impl Iterator<Item = anyhow::Result<(Tree, Record)>> {
    (1..).zip(Collection::new(bytes)).map(move |(number, tree)| {
        let tree = tree?;
        let record =
            Record::with_given_rules(&tree, rules, None).with_context(|| format!("game {number}"))?;
        ensure!(
            record.game.rules().colours().len() == 2,
            "game {number} has three colours, and a review two sides"
        );
        Ok((tree, record))
    })
}
