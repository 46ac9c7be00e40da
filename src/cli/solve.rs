//! `kalpa solve`: life-and-death problems.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use anyhow::Context;
use clap::value_parser;
use serde::Serialize;

use super::engine_options::{ModelArg, positive_seconds};
use super::game_output::{DoneOrFailed, GameOutput, write_line};
use super::interrupt;
use super::output::progress_bar;
use super::solutions_file::{ProblemKey, SolutionsFile};
use crate::engine::{Engine, MAX_THREADS, Options};
use crate::files::unless_closed;
use crate::go::records::{self, Collection, GivenRules, SgfError, Tree};
use crate::go::rules::Colour;
use crate::go::topology::{Point, Topology};
use crate::solver::local::{Certainty, SolverConfig};
use crate::solver::tsumego::{Problem, ProblemRecord, RecordFault};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kalpa solve problem.sgf
  kalpa solve --seconds 10 --out solved.sgf book.sgf
  kalpa solve --to-move white --stake C2 --region A1:H6 game.sgf

The exit status is 0 if every problem was read, and 1 if one was not. docs/problems.md has the rest.")]
pub struct SolveArgs {
    /// SGF files, each with one problem or several
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Most time for a problem. Checking its own solution, and --out, may each take as long again [default: 3]
    #[arg(long, value_name = "S", value_parser = positive_seconds)]
    seconds: Option<Duration>,
    /// Most work for a problem, in network evaluations. On one thread, the same input then gives the same output
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    visits: Option<u64>,
    /// Threads [default: the cores available]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_THREADS as i64))]
    threads: Option<u32>,
    #[command(flatten)]
    model: ModelArg,
    /// The rules for a record that names none that kalpa knows. Each key, such as ko=simple, overrules any record
    #[arg(long, value_name = "STRING", default_value = "chinese")]
    rules: GivenRules,
    /// Who plays first [default: as the record has it, or else Black]
    #[arg(long, value_name = "COLOUR", value_parser = player)]
    to_move: Option<Colour>,
    /// Take the position before this move [default: the first, or the end of a record that sets up no stones]
    #[arg(long = "move", value_name = "N", value_parser = value_parser!(u32).range(1..))]
    before_move: Option<u32>,
    /// The stones at stake [default: those marked with MA, TR or SQ, or else the likeliest]
    #[arg(long, value_name = "POINTS", value_delimiter = ',')]
    stake: Vec<String>,
    /// The points that may be played on, where A1:H6 is a rectangle [default: those marked with SL, or else all in reach]
    #[arg(long, value_name = "POINTS", value_delimiter = ',')]
    region: Vec<String>,
    /// Write the solutions to this SGF file, with a refutation of each natural wrong move
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

fn player(text: &str) -> Result<Colour, &'static str> {
    Colour::parse(text).filter(|&colour| colour != Colour::Red).ok_or("expected black or white")
}

#[derive(Serialize)]
struct SolvedProblem {
    outcome: &'static str,
    moves: Vec<String>,
    strength: Certainty,
    to_move: &'static str,
    owner: &'static str,
    stake: Vec<String>,
    region: Vec<String>,
    first_threat: Option<&'static str>,
    line: Vec<String>,
    /// How many moves of the record's own solution were checked.
    checked: usize,
    faults: Vec<Misjudged>,
    warnings: Vec<String>,
    #[serde(skip)]
    sentence: String,
    /// The solution as a record, if one is wanted and nothing cut it short.
    #[serde(skip)]
    record: Option<(ProblemKey, String)>,
}

#[derive(Serialize)]
struct Misjudged {
    line: Vec<String>,
    called: &'static str,
    outcome: &'static str,
    answer: String,
    strength: Certainty,
    #[serde(skip)]
    sentence: String,
}

pub fn run(args: SolveArgs, force: bool) -> anyhow::Result<ExitCode> {
    let mut options = Options {
        model: args.model.option(),
        seconds: args.seconds,
        visits: args.visits,
        ..Options::default()
    };
    options.threads = args.threads.map_or(options.threads, |threads| threads as usize);
    let engine = Engine::new(args.rules.fallback.clone(), options)?;
    let mut tasks: Vec<(String, usize, Result<Tree, SgfError>)> = Vec::new();
    for path in &args.files {
        let trees = records::read_file(path)
            .map_or_else(|error| vec![Err(error)], |bytes| Collection::new(&bytes).collect());
        tasks.extend((1..).zip(trees).map(|(game, tree)| (path.display().to_string(), game, tree)));
    }
    let asked =
        tasks.iter().filter_map(|(.., tree)| Some(ProblemKey::of(&pose(tree.as_ref().ok()?, &args).ok()?)));
    let mut solutions =
        args.out.as_ref().map(|out| SolutionsFile::claim(out, &args.files, force, asked)).transpose()?;
    let bar = progress_bar(tasks.len());
    let (workers, reader) = (engine.options.threads.min(tasks.len()).max(1), engine.reader());
    let reader = SolverConfig {
        threads: reader.threads / workers,
        memory_bytes: reader.memory_bytes / workers,
        ..reader
    };
    let (tasks, stop, (sender, receiver)) =
        (Mutex::new(tasks.into_iter().enumerate()), interrupt::watch(), mpsc::channel());
    let (mut written, mut all_read) = (Ok(()), true);
    std::thread::scope(|scope| {
        for (sender, engine) in std::iter::repeat_n(sender, workers).map(|sender| (sender, engine.sibling()))
        {
            let (tasks, args, reader) = (&tasks, &args, &reader);
            scope.spawn(move || {
                while let Some((number, (file, game, tree))) =
                    tasks.lock().ok().and_then(|mut tasks| tasks.next())
                {
                    let solved = tree
                        .map_err(Into::into)
                        .and_then(|tree| solve(&tree, args, &engine, reader, &|| stop.load(Relaxed)));
                    let entry = GameOutput::new(file, game, solved.map_err(|error| format!("{error:#}")));
                    if sender.send((number, entry)).is_err() || stop.load(Relaxed) {
                        break;
                    }
                }
            });
        }
        let (mut early, mut next, mut out) = (BTreeMap::new(), 0, io::stdout().lock());
        for (number, entry) in receiver {
            early.insert(number, entry);
            bar.inc(1);
            while let Some(entry) = early.remove(&next) {
                next += 1;
                match (&entry.outcome, &mut solutions) {
                    (
                        DoneOrFailed::Done(SolvedProblem { record: Some((position, record)), .. }),
                        Some(solutions),
                    ) => {
                        solutions.add(position, record);
                    }
                    (DoneOrFailed::Done(_), _) => {}
                    (DoneOrFailed::Failed { .. }, _) => all_read = false,
                }
                if written.is_ok() {
                    written = bar.suspend(|| {
                        if args.json { entry.write_json(&mut out) } else { print(&entry, &mut out) }
                    });
                }
                // A file is worth finishing even if nobody reads the lines.
                if written.is_err() && solutions.is_none() {
                    return;
                }
            }
        }
    });
    bar.finish_and_clear();
    solutions.map_or(Ok(()), |solutions| solutions.save(stop.load(Relaxed)))?;
    unless_closed(written)?;
    Ok(if stop.load(Relaxed) { interrupt::exit_code() } else { ExitCode::from(u8::from(!all_read)) })
}

/// Points, and rectangles between two.
fn points(words: &[String], topology: &Topology) -> anyhow::Result<Vec<Point>> {
    let point =
        |name: &str| topology.point(name.trim()).with_context(|| format!("the board has no point {name:?}"));
    let mut points = Vec::new();
    for word in words {
        let Some((from, to)) = word.split_once(':').filter(|_| topology.point(word).is_none()) else {
            points.push(point(word)?);
            continue;
        };
        let corners = topology.coordinates(point(from)?).zip(topology.coordinates(point(to)?));
        let (a, b) = corners.context("this board has no rectangles")?;
        let is_inside = |(x, y): (i32, i32)| {
            (a.0.min(b.0)..=a.0.max(b.0)).contains(&x) && (a.1.min(b.1)..=a.1.max(b.1)).contains(&y)
        };
        points.extend(topology.points().filter(|&point| topology.coordinates(point).is_some_and(is_inside)));
    }
    Ok(points)
}

fn pose(tree: &Tree, args: &SolveArgs) -> anyhow::Result<ProblemRecord> {
    Ok(ProblemRecord::read(tree, &args.rules, args.before_move.map(|number| number as usize), args.to_move)?)
}

fn solve(
    tree: &Tree,
    args: &SolveArgs,
    engine: &Engine,
    reader: &SolverConfig,
    stop: &dyn Fn() -> bool,
) -> anyhow::Result<SolvedProblem> {
    let effort = || engine.options.effort(Instant::now(), stop);
    let mut first_effort = effort();
    let posed = pose(tree, args)?;
    let topology = posed.state.topology();
    let chosen = |given: &[String], marked: &[Point]| {
        if given.is_empty() { Ok(marked.to_vec()) } else { points(given, topology) }
    };
    let (stake, region) = (chosen(&args.stake, &posed.stake)?, chosen(&args.region, &posed.region)?);
    let problem = Problem {
        stake: &stake,
        region: &region,
        network: engine.network_for(posed.state.rules()),
        ..Problem::new(&posed.state)?
    };
    let mut solution = problem.solve(reader, &mut first_effort)?;
    let (faults, checked) = solution.audit(&problem, tree, &posed, &mut effort());
    let record =
        args.out.as_ref().map(|_| solution.solution_tree(&problem, &posed, &mut effort()).to_string());
    let record = record.filter(|_| !stop()).map(|record| (ProblemKey::of(&posed), record));
    let name = |point: &Option<Point>| point.map_or("pass", |point| topology.name(point)).to_owned();
    let misjudged = |RecordFault { line, is_called_right, outcome, answer, certainty: strength }| Misjudged {
        line: line.iter().map(name).collect(),
        called: if is_called_right { "right" } else { "wrong" },
        outcome: outcome.word(),
        answer: name(&answer),
        strength,
        sentence: outcome.to_string(),
    };
    Ok(SolvedProblem {
        outcome: solution.outcome().word(),
        moves: solution.moves.iter().map(|action| action.name(topology)).collect(),
        strength: solution.certainty,
        to_move: solution.mover.name(),
        owner: solution.owner.name(),
        stake: solution.stake.iter().map(|&point| name(&Some(point))).collect(),
        region: solution.region.iter().map(|&point| name(&Some(point))).collect(),
        first_threat: solution.outcome().first_threat().map(Colour::name),
        line: solution.line.iter().map(|action| action.name(topology)).collect(),
        checked,
        faults: faults.into_iter().map(misjudged).collect(),
        sentence: solution.outcome().to_string(),
        warnings: solution.caveat().map(str::to_owned).into_iter().chain(posed.warnings.clone()).collect(),
        record,
    })
}

fn print(entry: &GameOutput<SolvedProblem>, out: &mut impl Write) -> io::Result<()> {
    let game = if entry.game > 1 { format!(" (problem {})", entry.game) } else { String::new() };
    let mut line = |text: String| write_line(out, &text);
    let solved = match &entry.outcome {
        DoneOrFailed::Done(solved) => solved,
        DoneOrFailed::Failed { error } => {
            return line(format!("{}{game}: cannot be solved: {error}", entry.file));
        }
    };
    line(format!(
        "{}{game}: {} to play: {} ({})",
        entry.file, solved.to_move, solved.sentence, solved.strength
    ))?;
    line(format!("  moves: {}", solved.moves.join(" ")))?;
    line(format!("  line: {}", solved.line.join(" ")))?;
    line(format!("  at stake: {}", solved.stake.join(" ")))?;
    for Misjudged { line: moves, called, answer, strength, sentence, .. } in &solved.faults {
        line(format!(
            "  the record calls {} {called}, but after {answer}: {sentence} ({strength})",
            moves.join(" ")
        ))?;
    }
    if solved.checked > 0 && solved.faults.is_empty() {
        line(format!("  no fault found in {} of the record's moves", solved.checked))?;
    }
    solved.warnings.iter().try_for_each(|text| line(format!("  {text}")))
}
