//! `kalpa score`: check records, find their dead stones and count them.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::engine_options::ModelArg;
use super::game_output::{DoneOrFailed, GameOutput, write_line};
use crate::engine::{Engine, Options};
use crate::files::unless_closed;
use crate::go::game::CountParts;
use crate::go::records::{self, Collection, GameInfo, GivenRules, Record, SgfError, Tree};
use crate::go::topology::Point;
use crate::scoring::{Borders, Judgement};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kalpa score game.sgf
  kalpa score --rules komi=6.5 game.sgf
  kalpa score --json --rules japanese games/*.sgf

The exit status is 0 if every record was read, and 1 if one was not.")]
pub struct ScoreArgs {
    /// SGF files, each with one game or several, or GIB, NGF or UGF files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The rules for a record that names none that kalpa knows. Each key, such as komi=6.5, overrules any record
    #[arg(long, value_name = "STRING", default_value = "chinese")]
    rules: GivenRules,
    #[command(flatten)]
    model: ModelArg,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct ScoredGame {
    rules: String,
    /// `None` if the game is unfinished.
    result: Option<String>,
    recorded: Option<String>,
    /// `None` unless both results are counts.
    agrees: Option<bool>,
    dead: Vec<String>,
    seki: Vec<String>,
    /// Each colour's points. Empty unless the result is a count.
    sums: BTreeMap<&'static str, CountParts>,
    /// The stones that might have been judged the other way, and the connections that are taken to be needed.
    doubtful: Vec<String>,
    /// The points that count for nobody because a border has not been closed.
    open_points: usize,
    illegal: Vec<String>,
    warnings: Vec<String>,
}

pub fn run(args: ScoreArgs) -> anyhow::Result<ExitCode> {
    let engine = Engine::new(
        args.rules.fallback.clone(),
        Options { model: args.model.option(), ..Options::default() },
    )?;
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} files, {msg}")?;
    let bar = ProgressBar::new(args.files.len() as u64).with_style(style);
    let (mut out, mut all_read) = (io::stdout().lock(), true);
    let mut emit = |entry: GameOutput<ScoredGame>| {
        all_read &= matches!(entry.outcome, DoneOrFailed::Done(_));
        bar.set_message(format!("game {} of {}", entry.game, entry.file));
        bar.suspend(|| match args.json {
            true => entry.write_json(&mut out),
            false => print(&entry, &mut out),
        })
    };
    let written = args
        .files
        .iter()
        .try_for_each(|path| score_file(path, &args.rules, &engine, &mut emit).inspect(|()| bar.inc(1)));
    bar.finish_and_clear();
    unless_closed(written)?;
    Ok(ExitCode::from(u8::from(!all_read)))
}

fn score_file(
    path: &Path,
    rules: &GivenRules,
    engine: &Engine,
    emit: &mut impl FnMut(GameOutput<ScoredGame>) -> io::Result<()>,
) -> io::Result<()> {
    let entry = |game, tree: Result<Tree, SgfError>| {
        let scored = tree.and_then(|tree| score(&tree, rules, engine)).map_err(|error| error.to_string());
        GameOutput::new(path.display().to_string(), game, scored)
    };
    match records::read_file(path) {
        Err(error) => emit(entry(1, Err(error))),
        Ok(bytes) => (1..).zip(Collection::new(&bytes)).try_for_each(|(game, tree)| emit(entry(game, tree))),
    }
}

fn score(tree: &Tree, rules: &GivenRules, engine: &Engine) -> Result<ScoredGame, SgfError> {
    let mut record = Record::with_given_rules(tree, rules, None)?;
    let state = record.game.state();
    let recorded_margin = GameInfo::of(tree).margin(state.rules(), &mut record.warnings);
    let Judgement { dead, seki, mut doubtful, .. } = engine.judge(state);
    let borders = state.rules().has_ordinary_life().then(|| Borders::of(state.board(), &dead));
    // Where borders mean nothing the board cannot tell, but the players' count does.
    let looks_finished = borders.as_ref().map_or(recorded_margin.is_some(), |borders| borders.look_finished);
    let connections = borders.iter().flat_map(|borders| &borders.connections);
    doubtful.extend(connections.filter(|_| state.traits().scores_territory));
    let result = state.result(&dead).filter(|_| state.is_over() || looks_finished);
    let counted = state.rules().colours().iter().filter(|_| result.is_some() && state.is_decided_by_count());
    let names =
        |points: &[Point]| points.iter().map(|&point| state.topology().name(point).to_owned()).collect();
    Ok(ScoredGame {
        rules: state.rules().to_string(),
        agrees: result.as_deref().and_then(margin).zip(recorded_margin).map(|(ours, theirs)| ours == theirs),
        sums: counted.map(|&colour| (colour.name(), state.count_parts(&dead, colour))).collect(),
        result,
        doubtful: names(&doubtful),
        open_points: borders.map_or(0, |borders| borders.open.len()),
        dead: names(&dead),
        seki: names(&seki),
        illegal: record.illegal.iter().map(|illegal| illegal.describe(&record.game)).collect(),
        recorded: record.result,
        warnings: record.warnings,
    })
}

/// Black's margin in one of kalpa's own results, such as `W+3.5` or `0`.
fn margin(result: &str) -> Option<f64> {
    result.replace("B+", "").replace("W+", "-").parse().ok()
}

/// `31 in territory + 4 in prisoners + 6.5 komi = 41.5`.
fn sum(&CountParts { stones, territory, prisoners, komi, other, total }: &CountParts) -> String {
    // Rounding hides the binary fractions of a komi such as 6.4.
    let rounded = |points: f64| (points * 1e6).round() / 1e6;
    let parts =
        [(stones, "in stones"), (prisoners, "in prisoners"), (komi, "komi"), (other, "by other rules")];
    let parts = parts.iter().filter(|(points, _)| rounded(*points) != 0.0).map(|&(points, name)| {
        format!(" {} {} {name}", if points < 0.0 { '-' } else { '+' }, rounded(points.abs()))
    });
    format!("{territory} in territory{} = {}", parts.collect::<String>(), rounded(total))
}

fn print(entry: &GameOutput<ScoredGame>, out: &mut impl Write) -> io::Result<()> {
    let game = if entry.game > 1 { format!(" (game {})", entry.game) } else { String::new() };
    let mut line = |text: String| write_line(out, &text);
    let score = match &entry.outcome {
        DoneOrFailed::Done(score) => score,
        DoneOrFailed::Failed { error } => {
            return line(format!("{}{game}: cannot be read: {error}", entry.file));
        }
    };
    let result = score.result.as_deref().unwrap_or("unfinished");
    let recorded =
        score.recorded.as_ref().map_or("no result recorded".into(), |text| format!("recorded {text}"));
    let differs = if score.agrees == Some(false) { " (differs)" } else { "" };
    line(format!("{}{game}: {result}, {recorded}{differs}", entry.file))?;
    line(format!("  rules: {}", score.rules))?;
    line(format!("  dead: {}", if score.dead.is_empty() { "none".into() } else { score.dead.join(" ") }))?;
    if !score.seki.is_empty() {
        line(format!("  seki: {}", score.seki.join(" ")))?;
    }
    if !score.doubtful.is_empty() && score.result.is_some() {
        line(format!("  in doubt: {}", score.doubtful.join(" ")))?;
    }
    score.sums.iter().try_for_each(|(colour, parts)| line(format!("  {colour}: {}", sum(parts))))?;
    if score.open_points > 0 {
        line(format!("  open borders: at least {} points count for nobody", score.open_points))?;
    }
    score.illegal.iter().chain(&score.warnings).try_for_each(|text| line(format!("  {text}")))
}
