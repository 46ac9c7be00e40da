//! `kalpa bench`: speed, and a signature of the search's behaviour.

use std::fmt::Write;
use std::hash::{Hash, Hasher};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};

use super::engine_options::EngineArgs;
use super::output::print;
use crate::engine::{Engine, ModelOption, MoveRequest};
use crate::go::game::{Game, State};
use crate::go::random::Random;
use crate::network::{AnyNetwork, Backend, Benchmark, KataGoNetwork};
use crate::protocol::analysis::{self, AnalysisSettings};
use crate::search::playout::uniform_playout;
use crate::search::{KataGoEvaluator, Limits, SearchParams, SharedSearch, visit_batch};

const DEFAULT_TIME: Duration = Duration::from_secs(3);
const GAMES: usize = 16;
const VISITS_IN_GAMES: u64 = 100;
/// `bench threads` imitates a machine with so many cores, and a network that takes this long, like a transformer.
const IMITATED_CORES: usize = 16;
const IMITATED_EVALUATION: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kalpa bench playouts --rules 'go board=9'
  kalpa bench search --threads 2 --model none
  kalpa bench network --model b10c128.bin.gz")]
pub struct BenchArgs {
    /// What to measure
    #[arg(value_enum, default_value = "search")]
    subject: BenchKind,
    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum BenchKind {
    /// Uniform, eye-avoiding, scored playouts of plain Go on the rules' board; one thread unless told
    Playouts,
    /// The whole search from the starting position; with informed playouts under --model none
    Search,
    /// Network evaluations, input features included; one thread unless told
    Network,
    /// Network evaluations in sixteen games that are searched at once; one thread unless told
    Games,
    /// How well the search uses many cores, even if the machine has few: each evaluation also sleeps for 50 ms.
    /// Compares one thread with 16, unless told, in play and in `kalpa analysis`
    Threads,
    /// Billions of multiply-adds in vector registers, as KALPA_KERNELS allows them; one thread unless told
    Peak,
}

pub fn run(args: BenchArgs) -> anyhow::Result<ExitCode> {
    let time = args.engine.seconds.unwrap_or(DEFAULT_TIME);
    let mut out = String::new();
    let per_second = match args.subject {
        BenchKind::Playouts => playouts(&args.engine, time, &mut out)?,
        BenchKind::Search => search(&args.engine, time, &mut out)?,
        BenchKind::Games => games(&args.engine, time, &mut out)?,
        BenchKind::Threads => threads(&args.engine, time, &mut out)?,
        BenchKind::Peak => peak(&args.engine, time, &mut out)?,
        BenchKind::Network => network(&args.engine, time, &mut out)?,
    };
    writeln!(out, "per_second {per_second:.*}", usize::from(per_second < 100.0))?;
    print(&out)?;
    Ok(ExitCode::SUCCESS)
}

/// Runs `work` on each of the threads, and returns the results and the time that they took.
fn on_threads<T: Send>(args: &EngineArgs, work: impl Fn(u64) -> T + Sync) -> (Vec<T>, f64) {
    let (start, work) = (Instant::now(), &work);
    let results = std::thread::scope(|scope| {
        let threads: Vec<_> =
            (0..args.threads.unwrap_or(1)).map(|index| scope.spawn(move || work(index.into()))).collect();
        threads.into_iter().flat_map(|thread| thread.join()).collect()
    });
    (results, start.elapsed().as_secs_f64())
}

fn playouts(args: &EngineArgs, time: Duration, out: &mut impl Write) -> anyhow::Result<f64> {
    let game = Game::new(args.rules.clone())?;
    let (results, seconds) = on_threads(args, |thread| {
        let (start, empty) = (Instant::now(), game.state().board());
        let (mut board, mut owners) = (empty.clone(), vec![None; empty.topology().len()]);
        let mut random = Random::new(args.seed.unwrap_or(1).wrapping_add(thread));
        let mut totals = [0.0; 3];
        while totals[0] == 0.0 || start.elapsed() < time {
            for _ in 0..16 {
                board.clone_from(empty);
                let (moves, lead) = uniform_playout(&mut board, &mut owners, &mut random);
                totals = [totals[0] + 1.0, totals[1] + moves as f64, totals[2] + f64::from(lead)];
            }
        }
        totals
    });
    let [count, moves, lead] = [0, 1, 2].map(|at| results.iter().map(|totals| totals[at]).sum::<f64>());
    writeln!(out, "moves_per_playout {:.1}\nmean_black_lead {:.2}", moves / count, lead / count)?;
    Ok(count / seconds)
}

fn search(args: &EngineArgs, time: Duration, out: &mut impl Write) -> anyhow::Result<f64> {
    let mut engine = args.engine()?;
    writeln!(out, "signature {:016x}", signature(&mut engine))?;
    let (start, mover) = (Instant::now(), engine.game.state().to_move());
    let limits = Limits { visits: args.visits, ..Limits::default() };
    let report = engine.analyse(mover, limits, &[], &mut |_| start.elapsed() >= time);
    let visits = report.map_or(0, |report| report.new_visits);
    Ok(visits as f64 / start.elapsed().as_secs_f64())
}

fn threads(args: &EngineArgs, time: Duration, out: &mut impl Write) -> anyhow::Result<f64> {
    let mut engine = args.engine()?;
    engine.options.params.search.delay = IMITATED_EVALUATION;
    (engine.options.seconds, engine.options.visits) = (Some(time), None);
    let many = args.threads.map_or(IMITATED_CORES, |threads| threads as usize);
    let mut per_second = 0.0;
    for (job, visits_of) in [("analysis", analysis_visits as fn(Engine) -> _), ("play", play_visits)] {
        let [one, all] = [1, many].map(|threads| {
            let mut engine = engine.sibling();
            engine.options.threads = threads;
            visits_of(engine)
        });
        let (one, all) = (one? as f64, all? as f64);
        writeln!(out, "{job}_visits {one} {all}\n{job}_speedup {:.1}", all / one)?;
        per_second = all / time.as_secs_f64();
    }
    Ok(per_second)
}

fn play_visits(mut engine: Engine) -> anyhow::Result<u64> {
    engine.choose(engine.game.state().to_move(), &MoveRequest::default(), &mut |_| false);
    Ok(engine.last_report().context("the game is over")?.visits)
}

fn analysis_visits(engine: Engine) -> anyhow::Result<u64> {
    let rules = engine.game.rules();
    let mut query = serde_json::json!({ "id": "bench", "moves": [], "rules": rules.to_string() });
    if let Some((width, height)) = rules.board.square() {
        (query["boardXSize"], query["boardYSize"]) = (width.into(), height.into());
    }
    let mut reply = Vec::new();
    analysis::serve(&engine, AnalysisSettings::default(), query.to_string().as_bytes(), &mut reply)?;
    let reply: serde_json::Value = serde_json::from_slice(&reply)?;
    reply["rootInfo"]["visits"].as_u64().with_context(|| format!("the query failed: {reply}"))
}

/// A built-in network plays where a file does not suit the rules, but must not be measured in its place.
fn refuse_misfit(engine: &Engine) -> anyhow::Result<()> {
    engine.misfit().map_or(Ok(()), |misfit| Err(anyhow!(misfit)))
}

fn network_to_measure(engine: &Engine) -> anyhow::Result<AnyNetwork> {
    let is_built_in = |network| KataGoNetwork::embedded().is_some_and(|own| Arc::ptr_eq(own, network));
    let is_given = matches!(engine.options.model, ModelOption::File(_));
    // A KataGo file needs only a board that it can evaluate, whatever the other rules are.
    let file = is_given.then(|| engine.network()).flatten().filter(|&network| !is_built_in(network));
    let file = file.cloned().map(AnyNetwork::KataGo);
    if let Some(file) = file.filter(|file| Benchmark::new(file, engine.game.state(), 0).is_some()) {
        return Ok(file);
    }
    refuse_misfit(engine)?;
    let network = engine.player().or_else(|| engine.network().cloned().map(AnyNetwork::KataGo));
    network.context("there is no network to measure: name one with --model")
}

fn network(args: &EngineArgs, time: Duration, out: &mut impl Write) -> anyhow::Result<f64> {
    let engine = args.engine()?;
    let network = network_to_measure(&engine)?;
    let games = |seed| Benchmark::new(&network, engine.game.state(), seed);
    // The first evaluation arranges the weights, which is part of loading.
    games(0).context("a network needs two colours and a square or rectangular board")?.advance();
    writeln!(out, "network {network}")?;
    let used = cpu_time::ProcessTime::try_now()?;
    let (counts, seconds) = on_threads(args, |thread| {
        let (start, mut count) = (Instant::now(), 0);
        let mut games = games(args.seed.unwrap_or(1).wrapping_add(thread));
        while let Some(games) = games.as_mut().filter(|_| count == 0 || start.elapsed() < time) {
            count += games.advance();
        }
        count
    });
    let evaluations = counts.iter().sum::<usize>() as f64;
    writeln!(out, "per_cpu_second {:.1}", evaluations / used.elapsed().as_secs_f64())?;
    Ok(evaluations / seconds)
}

fn peak(args: &EngineArgs, time: Duration, out: &mut impl Write) -> anyhow::Result<f64> {
    let backend = Backend::from_environment()?;
    writeln!(out, "kernels {backend}")?;
    let (counts, seconds) = on_threads(args, |_| {
        let (start, mut count) = (Instant::now(), 0.0);
        while count == 0.0 || start.elapsed() < time {
            count += backend.run_at_peak() as f64;
        }
        count
    });
    Ok(counts.iter().sum::<f64>() / 1e9 / seconds)
}

/// Answers from the cache are not counted.
fn games(args: &EngineArgs, time: Duration, out: &mut impl Write) -> anyhow::Result<f64> {
    let engine = args.engine()?;
    refuse_misfit(&engine)?;
    let network = engine.network_for(&args.rules);
    let (network, start) = (network.context("no network plays under these rules")?, engine.game.state());
    writeln!(out, "network {network}")?;
    let (counts, seconds) = on_threads(args, |thread| {
        let mut evaluator = KataGoEvaluator::per_thread(network, 1, 1 << 24).remove(0);
        let (began, mut random) = (Instant::now(), Random::new(args.seed.unwrap_or(1).wrapping_add(thread)));
        let visits = args.visits.unwrap_or(VISITS_IN_GAMES);
        let search_of =
            |state: &State| SharedSearch::new(state.clone(), visits, &[], SearchParams::default(), 1 << 22);
        let mut games: [_; GAMES] = std::array::from_fn(|_| (start.clone(), search_of(start)));
        while evaluator.evaluations == 0 || began.elapsed() < time {
            for (state, search) in games.iter_mut().filter(|(_, search)| search.is_exhausted()) {
                // One of the three best keeps the games apart.
                let choice =
                    search.report().candidates.get(random.below(3)).map(|candidate| candidate.action);
                let has_room = state.ply() < state.topology().len() * 3 / 4;
                if !(has_room && choice.is_some_and(|action| state.play(action).is_ok())) || state.is_over() {
                    state.rewind(start);
                }
                *search = search_of(state);
            }
            visit_batch(&games.each_ref().map(|(_, search)| search), &mut evaluator);
        }
        evaluator.evaluations
    });
    Ok(counts.iter().sum::<u64>() as f64 / seconds)
}

/// A hash of the visit counts of a few seeded searches on one thread. A change that keeps the search's behaviour
/// keeps this. The engine is left as it was.
fn signature(engine: &mut Engine) -> u64 {
    let (options, game) = (engine.options.clone(), engine.game.clone());
    (engine.options.threads, engine.options.seed) = (1, Some(1));
    let is_installed = engine.installed_player(game.rules()).is_some();
    let visits = if is_installed || matches!(engine.options.model, ModelOption::File(_)) { 8 } else { 400 };
    let mut hasher = rustc_hash::FxHasher::default();
    for _ in 0..4 {
        let mover = engine.game.state().to_move();
        let report =
            engine.analyse(mover, Limits { visits: Some(visits), ..Limits::default() }, &[], &mut |_| false);
        let candidates = report.map_or(&[][..], |report| &report.candidates);
        candidates.iter().for_each(|candidate| (candidate.action, candidate.visits).hash(&mut hasher));
        let best = candidates.first().map(|candidate| candidate.action);
        if best.is_none_or(|action| engine.game.play(mover, action).is_err()) {
            break;
        }
    }
    (engine.options, engine.game) = (options, game);
    engine.clear_tree();
    hasher.finish()
}
