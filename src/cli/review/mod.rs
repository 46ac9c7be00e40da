//! `kalpa review`: write records back with their figures and lessons.

mod files;
mod players;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use indicatif::ProgressBar;
use serde_json::{Value, json};

use super::engine_options::EngineArgs;
use super::output::{print, progress_bar};
use crate::engine::Engine;
use crate::engine::review::{Lesson, ReviewRequest, Reviewer, Stage, Unit, problem_with_defences};
use crate::go::records::{Collection, GivenRules, Record, Tree};
use files::{FileToReview, check_apart, claim, games};
use players::{COLOURS, Players, colours_of, player_name};

/// Where no bar can be drawn, a line is written after the time of this many positions.
const POSITIONS_PER_LINE: u64 = 25;
const ADVICE: &str =
    "This review used the built-in network. `kalpa networks install` gets a much stronger one.\n";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kalpa review game.sgf
  kalpa review game.sgf --seconds 5 --mistakes 10 --out deep.sgf
  kalpa review club/*.sgf tygem/*.gib --out reviews --player ann --problems mine.sgf

An existing file is replaced only with --force, and the record itself only if nothing of it would be lost.")]
#[command(mut_args = as_for_review)]
pub struct ReviewArgs {
    /// SGF, GIB, NGF or UGF files; every game of a collection is reviewed
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where to write: a file, a folder, or - for standard output [default: FILE.review.sgf]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The most lessons to mark in a game
    #[arg(long, value_name = "N", default_value_t = 5)]
    mistakes: usize,
    /// Check only this player's moves: black, white, or a name in the record
    #[arg(long, value_name = "COLOUR|NAME")]
    player: Option<String>,
    /// The least cost of a lesson. Unless given it is 3 points, up to 7 with a built-in network, or 10% of win rate where points do not decide
    #[arg(long, value_name = "N", value_parser = cost)]
    points: Option<f32>,
    /// Also save the marked lessons as problems, in one SGF file
    #[arg(long, value_name = "FILE")]
    problems: Option<PathBuf>,
    /// Print the figures, the lessons and the sums as JSON
    #[arg(long)]
    json: bool,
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
        "seconds" => option.help("Mean time for a position [default: 1 with no --visits]"),
        "visits" => option.help("Mean playouts or network evaluations for a position"),
        "level" | "rank" | "no_resign" | "ponder" | "cleanup" | "lag" => option.hide(true),
        _ => option,
    }
}

fn cost(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|cost: &f32| cost.is_finite() && *cost >= 0.0)
        .ok_or("expected a number, 0 or more")
}

fn note(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn run(mut args: ReviewArgs, force: bool) -> anyhow::Result<ExitCode> {
    // All that can go wrong should do so before the long wait.
    let (files, rules) = (std::mem::take(&mut args.files), &args.engine.rules);
    let jobs = files.iter().map(|file| FileToReview::new(file, files.len(), args.out.as_deref(), rules));
    let (jobs, positions) = with_the_player(jobs.collect::<anyhow::Result<_>>()?, &args)?;
    let is_piped = jobs[0].out.is_none();
    ensure!(!(is_piped && args.json), "--json and --out - cannot both have standard output");
    check_apart(&jobs, args.problems.as_deref())?;
    // All outputs are tried now, but only one is held at a time, since a process can hold only so many.
    let claim_for = |job: &FileToReview| job.out.as_deref().map(|out| claim(out, force)).transpose();
    jobs[1..].iter().try_for_each(|job| claim_for(job).map(drop))?;
    let mut first_output = Some(claim_for(&jobs[0])?);
    let mut problems_file = args.problems.as_deref().map(|file| claim(file, force)).transpose()?;

    let bar = if args.quiet { ProgressBar::hidden() } else { progress_bar(positions) };
    let mut run = Run { args: &args, engine: args.engine.engine()?, bar, found: Findings::default() };
    // Standard output holds just one thing: the records, the JSON or the text.
    let say = |text: &str| match (is_piped, args.json) {
        (false, false) => print(text),
        (true, _) if !args.quiet => io::stderr().write_all(text.as_bytes()).or(Ok(())),
        _ => Ok(()),
    };
    for job in &jobs {
        let mut output = first_output.take().map_or_else(|| claim_for(job), Ok)?;
        let (reviewed, lessons) = run.review_file(job, jobs.len() > 1)?;
        match &mut output {
            None => run.bar.suspend(|| print(&reviewed))?,
            Some(out) => {
                let text = lessons + &job.save(out, &reviewed)?;
                run.bar.suspend(|| say(&text))?;
            }
        }
        if let Some(file) = problems_file.as_mut().filter(|_| !run.found.problems.is_empty()) {
            file.write(run.found.problems.concat().as_bytes())?;
        }
    }
    run.bar.finish_and_clear();

    let Findings { games, players, problems, could_be_better } = run.found;
    if let Some(file) = &args.problems {
        say(&match problems.len() {
            0 => format!("there is no lesson, so {} was not written\n", file.display()),
            1 => format!("1 problem is in {}\n", file.display()),
            count => format!("{count} problems are in {}\n", file.display()),
        })?;
    }
    say(&players.summary())?;
    if args.json {
        print(&format!("{}\n", json!({ "games": games, "players": players.json() })))?;
    }
    if could_be_better && !args.quiet {
        note(ADVICE);
    }
    Ok(ExitCode::SUCCESS)
}

/// The files that have a game of `--player`, and the number of positions in those games.
fn with_the_player<'a>(
    jobs: Vec<FileToReview<'a>>,
    args: &ReviewArgs,
) -> anyhow::Result<(Vec<FileToReview<'a>>, usize)> {
    let (player, mut names) = (args.player.as_deref(), Vec::new());
    let (mut kept, mut left_out, mut positions) = (Vec::new(), Vec::new(), 0);
    for job in jobs {
        let before = positions;
        for game in games(&job.bytes, &args.engine.rules) {
            let (tree, record) = game?;
            positions +=
                if colours_of(&tree, player).is_empty() { 0 } else { record.game.events().len() + 1 };
            names.extend(COLOURS.map(|colour| player_name(&tree, colour)));
        }
        if positions > before { kept.push(job) } else { left_out.push(job.file) }
    }
    names.sort_unstable();
    names.dedup();
    let player = player.unwrap_or_default();
    ensure!(
        !kept.is_empty(),
        "no player is called {player:?}: give black, white or one of {:.300}",
        names.join(", ")
    );
    left_out
        .iter()
        .for_each(|file| log::warn!("{} is left out, as it has no game of {player:?}", file.display()));
    Ok((kept, positions))
}

/// What the games so far have given.
#[derive(Default)]
struct Findings {
    games: Vec<Value>,
    players: Players,
    problems: Vec<String>,
    could_be_better: bool,
}

struct Run<'a> {
    args: &'a ReviewArgs,
    engine: Engine,
    /// Counts positions. A game's share of it covers the checking too.
    bar: ProgressBar,
    found: Findings,
}

impl Run<'_> {
    /// Gives the reviewed records, and their lessons as text. Other people's games in a collection stay as they are.
    fn review_file(&mut self, job: &FileToReview, is_one_of_many: bool) -> anyhow::Result<(String, String)> {
        let (mut reviewed, mut text) = (String::new(), String::new());
        let file = if is_one_of_many { format!("{}: ", job.file.display()) } else { String::new() };
        let is_collection = Collection::new(&job.bytes).nth(1).is_some();
        for (number, game) in (1..).zip(games(&job.bytes, &self.args.engine.rules)) {
            let (mut tree, record) = game?;
            let label = if is_collection { format!("{file}game {number}, ") } else { file.clone() };
            for lesson in self.review_game(&mut tree, &record, job, number) {
                text += &format!("{label}{}", describe(&lesson));
            }
            reviewed += &tree.to_string();
        }
        Ok((reviewed, text))
    }

    fn review_game(
        &mut self,
        tree: &mut Tree,
        record: &Record,
        job: &FileToReview,
        number: usize,
    ) -> Vec<Lesson> {
        let (args, game, colours) = (self.args, &record.game, colours_of(tree, self.args.player.as_deref()));
        let player = match colours[..] {
            [] => return Vec::new(),
            [only] => Some(only),
            _ => None,
        };
        // This also waits for an installed network, which would otherwise use up the first position's time.
        self.found.could_be_better |= self.engine.lacks_installed_network(game.rules());
        let request = ReviewRequest { player, least_cost: args.points, most_lessons: args.mistakes };
        let mut reviewer = Reviewer::new(game, request, &self.engine.options);
        let (start, positions, mut stage) = (self.bar.position(), game.events().len() + 1, Stage::QuickPass);
        while stage != Stage::Done {
            stage = reviewer.step(&mut self.engine, &|| false);
            self.show_progress(start + (reviewer.progress() * positions as f32) as u64, stage);
        }
        let review = reviewer.review();
        review.write(tree, record);

        let unit = Unit::of(game.rules());
        let seats: Vec<_> =
            colours.iter().map(|&colour| (player_name(tree, colour), reviewer.totals(colour))).collect();
        self.found.players.add_game(unit, &seats);
        if args.json {
            let seat = |(colour, (name, totals))| json!({ "colour": colour, "name": name, "totals": totals });
            let seats = colours.iter().zip(seats).map(seat).collect::<Vec<_>>();
            self.found.games.push(json!({
                "file": job.file.to_string_lossy(),
                "game": number,
                "saved_in": job.out.as_ref().map(|out| out.to_string_lossy()),
                "unit": unit,
                "players": seats,
                "lessons": review.lessons,
                "evaluations": review.evaluations,
            }));
        }
        for lesson in review.lessons.iter().filter(|_| args.problems.is_some()) {
            let Some(mut problem) = problem_with_defences(game, lesson, &self.engine, &|| false) else {
                continue;
            };
            let [black, white] = COLOURS.map(|colour| player_name(tree, colour));
            problem.root_mut().set("GN", format!("{black} – {white}, move {}", lesson.number));
            self.found.problems.push(problem.to_string());
        }
        review.lessons
    }

    fn show_progress(&self, position: u64, stage: Stage) {
        let is_new_line = position / POSITIONS_PER_LINE > self.bar.position() / POSITIONS_PER_LINE;
        self.bar.set_position(position);
        self.bar.set_message(if stage == Stage::QuickPass { "quick pass" } else { "checking" });
        if is_new_line && self.bar.is_hidden() && !self.args.quiet {
            note(&format!("{position} of {} positions\n", self.bar.length().unwrap_or_default()));
        }
    }
}

/// A line with the figures, from the mover's side, and below it the lesson.
fn describe(lesson: &Lesson) -> String {
    let Lesson { colour, before, after, .. } = *lesson;
    let [from, to] = [before, after].map(|value| 100.0 * colour.view_of(value.win_rate));
    let leads =
        before.lead.zip(after.lead).map(|(from, to)| [from, to].map(|lead| colour.sign() * lead + 0.0));
    let lead = leads.map_or(String::new(), |[from, to]| format!(", lead {from:+.1} to {to:+.1}"));
    let (heading, better) = (lesson.heading(), &lesson.answers[0]);
    let lines = [vec![lesson.sentence.clone()], lesson.lines()].concat().join("\n    ");
    format!("{heading}: win rate {from:.0}% to {to:.0}%{lead}; {better} is better\n    {lines}\n")
}
