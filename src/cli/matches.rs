//! `kalpa match`: referee a series of games.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use clap::value_parser;
use indicatif::ProgressBar;

use super::engine_options::positive_seconds;
use super::interrupt;
use super::output::{print, progress_bar};
use crate::go::clock::TimeControl;
use crate::go::game::Game;
use crate::go::rules::Rules;
use crate::harness::matches::PlayerSpec;
use crate::harness::matches::handicap::{Handicap, Placement};
use crate::harness::matches::match_game::{MatchFormat, usual_move_limit};
use crate::harness::matches::openings::OpeningBook;
use crate::harness::matches::report::{MatchReport, SEATS};
use crate::harness::matches::results::{GameResult, PlayerResult, Results, ResultsFile};
use crate::harness::matches::series::{Match, MatchShard};
use crate::harness::matches::statistics::Sprt;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kalpa match --first 'kalpa --seconds 0.5' --second 'gnugo --mode gtp --chinese-rules' \\
      --rules 'chinese board=9' --games 60
  kalpa match --first 'kalpa --visits 500' --second random --rules gonnect --out gonnect-test
  kalpa match --first 'kalpa --level 3' --second kalpa --rules 'japanese komi=0.5' --handicap 4
  kalpa match --report gonnect-test")]
pub struct MatchArgs {
    /// The first player: a GTP engine's command line, or `random` for the built-in random mover
    #[arg(long, value_name = "CMD", required_unless_present = "report")]
    first: Option<PlayerSpec>,
    /// The second player
    #[arg(long, value_name = "CMD", required_unless_present = "report")]
    second: Option<PlayerSpec>,
    /// The third player, in a game of three colours
    #[arg(long, value_name = "CMD")]
    third: Option<PlayerSpec>,
    /// A preset, then key=value overrides
    #[arg(long, value_name = "STRING", default_value = "chinese")]
    rules: Rules,
    /// Give the first player Black and this many stones in every game; the komi stays that of --rules
    #[arg(long, value_name = "STONES", value_parser = value_parser!(u16).range(2..))]
    handicap: Option<u16>,
    /// Where the handicap stones go
    #[arg(long, value_name = "STYLE", value_enum, default_value_t = Placement::Fixed, requires = "handicap")]
    handicap_style: Placement,
    /// Let the players take the handicap in turn
    #[arg(long, requires = "handicap")]
    alternate: bool,
    /// Games in the whole match [default: 100, or with --sprt as many as it takes, up to 100000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=500_000))]
    games: Option<u32>,
    /// Games played side by side
    #[arg(long, short, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=1024))]
    jobs: u16,
    /// The folder for records and results; a match found there is resumed [default: a new kalpa-match-N]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// 'absolute MAIN', 'canadian MAIN PERIOD STONES', 'byoyomi MAIN PERIOD PERIODS' or 'fischer MAIN INCREMENT'
    #[arg(long, value_name = "TERMS")]
    clock: Option<TimeControl>,
    /// Charge every move this much on top of its thinking time, as a network would
    #[arg(long, value_name = "MS", default_value_t = 0, requires = "clock")]
    lag: u32,
    /// Stop a game after this many moves, and leave it out of the score [default: 100, plus 6 for each point, or 20 in Medusa]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    move_limit: Option<u32>,
    /// Random plays that open each game [default: one a player; 1 with the pie rule; 0 with --openings]
    #[arg(long, value_name = "N")]
    opening_moves: Option<u16>,
    /// Take the openings in turn from the games of this SGF file
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// The seed of the openings and of the random mover
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Stop once the first player's lead is shown to be ELO1 rather than ELO0, or the reverse
    #[arg(long, value_name = "ELO0,ELO1[,ALPHA,BETA]", allow_hyphen_values = true)]
    sprt: Option<Sprt>,
    /// Play only part I of N, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: MatchShard,
    /// How long a command may take where no clock limits it
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = positive_seconds)]
    timeout: Duration,
    /// Play nothing: merge these folders or results files, and report on them
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with_all = ["first", "second", "third", "out"])]
    report: Vec<PathBuf>,
    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
}

pub fn run(args: MatchArgs) -> anyhow::Result<ExitCode> {
    if !args.report.is_empty() {
        let results = Results::merge(&args.report)?.context("no results were found")?;
        print(&MatchReport::new(&results, args.sprt).to_string())?;
        return Ok(ExitCode::SUCCESS);
    }
    let series = series(&args)?;
    let folder =
        args.out.clone().map_or_else(new_folder, Ok).context("cannot make a folder for the games")?;
    let mut ledger = ResultsFile::open(&folder, &series.shard.file_name(), series.conditions())?;

    let stop = interrupt::watch();
    let bar = if args.quiet { ProgressBar::hidden() } else { progress_bar(series.own_games().count()) };
    bar.set_position(series.own_games().filter(|game| ledger.results.games.contains_key(game)).count() as u64);
    bar.reset_eta();
    let played = series.play(&folder, &mut ledger, stop, &|game, report| {
        if !args.quiet {
            show_progress(&bar, game, report);
        }
    });
    bar.finish_and_clear();
    let results = &ledger.results;
    if results.games.is_empty() && (played.is_err() || stop.load(Ordering::Relaxed)) {
        // Nothing should stand in the way of the same command with its mistake mended.
        ledger.discard();
        if args.out.is_none() {
            let _ = std::fs::remove_dir(&folder);
        }
    } else {
        print(&format!("{}saved in {}\n", MatchReport::new(results, args.sprt), folder.display()))?;
    }
    played.map_err(|reason| anyhow!(reason))?;
    if stop.load(Ordering::Relaxed) {
        let _ =
            writeln!(io::stderr(), "interrupted: the same command with --out {} resumes", folder.display());
        return Ok(interrupt::exit_code());
    }
    Ok(ExitCode::SUCCESS)
}

fn series(args: &MatchArgs) -> anyhow::Result<Match> {
    let entrants: Vec<_> = [&args.first, &args.second, &args.third].into_iter().flatten().cloned().collect();
    let mut start = Game::new(args.rules.clone())?;
    let (placement, alternate) = (args.handicap_style, args.alternate);
    let handicap = args.handicap.map(|stones| Handicap { stones: stones.into(), placement, alternate });
    if let Some(handicap) = handicap {
        handicap.prepare(&mut start).map_err(|reason| anyhow!(reason))?;
        ensure!(
            placement == Placement::Fixed || args.openings.is_none(),
            "--openings cannot follow a free handicap"
        );
    }
    let colours = args.rules.colours().len();
    ensure!(entrants.len() >= colours, "these rules have three colours: add --third");
    ensure!(entrants.len() <= colours, "these rules have two colours: leave out --third");
    let read_book = |path: &Path| {
        OpeningBook::read(path, &start).map_err(|reason| anyhow!("{}: {reason}", path.display()))
    };
    let book = args.openings.as_deref().map(read_book).transpose()?;
    let usual_opening = match (&book, args.rules.pie) {
        (Some(_), _) => 0,
        (None, true) => 1,
        (None, false) => colours,
    };
    let usual_limit = usual_move_limit(&start);
    Ok(Match {
        players: entrants,
        book,
        opening_moves: args.opening_moves.map_or(usual_opening, usize::from),
        games: args.games.unwrap_or(if args.sprt.is_some() { 100_000 } else { 100 }) as usize,
        shard: args.shard,
        sprt: args.sprt,
        jobs: args.jobs.into(),
        timeout: args.timeout,
        format: MatchFormat {
            time_control: args.clock,
            lag: Duration::from_millis(args.lag.into()),
            move_limit: args.move_limit.map_or(usual_limit, |limit| limit as usize),
            seed: args.seed,
            start,
            handicap,
        },
    })
}

fn new_folder() -> io::Result<PathBuf> {
    let mut number = 1;
    loop {
        let folder = PathBuf::from(format!("kalpa-match-{number}"));
        match std::fs::create_dir(&folder) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            made => return made.map(|()| folder),
        }
    }
}

/// A terminal gets a bar and the forfeits; a log gets a line for every game.
fn show_progress(bar: &ProgressBar, game: &GameResult, report: &MatchReport) {
    bar.inc(1);
    bar.set_message(report.standing());
    let forfeit = |(seat, part): (_, &PlayerResult)| Some(format!("; {seat}: {}", part.cause.as_ref()?));
    let forfeits: String = SEATS.iter().zip(&game.players).filter_map(forfeit).collect();
    if bar.is_hidden() || !forfeits.is_empty() {
        let line = format!("game {}: {}, first as {}", game.game, game.result, game.players[0].colour);
        let _ = bar.suspend(|| writeln!(io::stderr(), "{line} ({}){forfeits}", report.standing()));
    }
}
