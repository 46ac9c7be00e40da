//! `kalpa benchmark`: the best number of threads, in the lines that LizzieYzy Next reads from KataGo's.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;
use clap::value_parser;

use super::config::{self, CommonArgs, Log};
use crate::cli::engine_options::positive_seconds;
use crate::cli::output::print;
use crate::engine::{Engine, Options};
use crate::go::game::Game;
use crate::go::records;
use crate::go::rules::Rules;
use crate::search::{Limits, NetworkWork};

const USUAL_VISITS: u64 = 800;
/// More threads make a search's visits a little worse, so they must be this much faster to be recommended.
const WORTH_MORE_THREADS: f64 = 1.05;

#[derive(clap::Args)]
#[command(
    mut_args(|arg| match arg.get_id().as_str() {
        "visits" => arg.short('v').help("Most visits for each position [default: 800]"),
        "threads" => arg.help("Try this number of threads alone"),
        "level" | "rank" | "no_resign" | "ponder" | "cleanup" | "lag" | "seconds" => arg.hide(true),
        _ => arg,
    }),
    after_help = "KataGo's options may have one dash, as in: kalpa benchmark -model b18.bin.gz -config gtp.cfg"
)]
pub struct BenchmarkArgs {
    #[command(flatten)]
    common: CommonArgs,
    /// The numbers of threads to try [default: 1, 2, 4 and so on, up to the cores]
    #[arg(short = 't', value_name = "N,...", value_delimiter = ',', value_parser = value_parser!(u32).range(1..))]
    counts: Vec<u32>,
    /// How many positions to search
    #[arg(short, long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..=1000))]
    numpositions: u32,
    /// Most seconds for each position
    #[arg(short = 'i', long, value_name = "S", default_value = "5", value_parser = positive_seconds)]
    time: Duration,
    /// The side of the board
    #[arg(long, value_name = "N", value_parser = config::side)]
    boardsize: Option<usize>,
    /// Take the positions from this record [default: a game of the built-in network]
    #[arg(long, value_name = "FILE", conflicts_with = "boardsize")]
    sgf: Option<PathBuf>,
    /// Ignored: the best number is always looked for
    #[arg(short = 's', long)]
    tune: bool,
    /// Ignored: kalpa sizes its own batches
    #[arg(long, value_name = "N")]
    fixed_batch_size: Option<u32>,
    /// Ignored as well
    #[arg(long)]
    half_batch_size: bool,
}

pub fn run(args: BenchmarkArgs, log: Log) -> anyhow::Result<()> {
    let mut config = args.common.start(log)?;
    let mut rules = args.common.rules(&mut config)?;
    if let Some(side) = args.boardsize {
        rules.board = rules.board.resized(side, side).context("the rules' board cannot take this size")?;
    }
    // The config is one for `gtp`, and a mistake in it should show here too.
    super::gtp_settings(&mut config, &mut None)?;
    let mut engine = args.common.engine(rules.clone(), &[], config)?;
    let positions = args.positions(rules)?;
    let counts = args.thread_counts();
    let names: Vec<String> = counts.iter().map(u32::to_string).collect();
    print(&format!(
        "You are currently using the kalpa version of KataGo.\n\
         Your GTP config is currently set to use numSearchThreads = {}\n\
         Possible numbers of threads to test: {}\n\n",
        engine.options.threads,
        names.join(", ")
    ))?;

    // The first evaluation arranges the weights, which is part of loading.
    search(&mut engine, &positions[0], Limits { visits: Some(1), ..Limits::default() }, args.time);
    let speeds = counts.iter().map(|&threads| args.measure(&mut engine, threads, &positions));
    let speeds = speeds.collect::<anyhow::Result<Vec<f64>>>()?;
    let best = recommended(&speeds);
    print("\n")?;
    for (at, (threads, speed)) in counts.iter().zip(&speeds).enumerate() {
        let gain =
            if at == 0 { "(baseline)".to_owned() } else { format!("{:.2} times as fast", speed / speeds[0]) };
        let advice = if at == best { " (recommended)" } else { "" };
        print(&format!("numSearchThreads = {threads:2}: {gain}{advice}\n"))?;
    }
    Ok(())
}

/// Which of the `speeds` is best, where each is of more threads than the one before.
fn recommended(speeds: &[f64]) -> usize {
    (0..speeds.len())
        .fold(0, |best, at| if speeds[at] > WORTH_MORE_THREADS * speeds[best] { at } else { best })
}

/// Searches from nothing, and gives the visits.
fn search(engine: &mut Engine, position: &Game, limits: Limits, time: Duration) -> u64 {
    engine.clear_tree();
    engine.game = position.clone();
    let (start, mover) = (Instant::now(), position.state().to_move());
    engine.analyse(mover, limits, &[], &mut |_| start.elapsed() >= time).map_or(0, |report| report.new_visits)
}

impl BenchmarkArgs {
    /// In rising order.
    fn thread_counts(&self) -> Vec<u32> {
        let mut counts: Vec<u32> = self.counts.iter().copied().chain(self.common.engine.threads).collect();
        if counts.is_empty() {
            let cores = Options::default().threads as u32;
            counts.extend((0..=cores.ilog2()).map(|power| 1 << power).chain([cores]));
        }
        counts.sort_unstable();
        counts.dedup();
        counts
    }

    /// Evenly spaced through one game.
    fn positions(&self, rules: Rules) -> anyhow::Result<Vec<Game>> {
        let game = match &self.sgf {
            Some(path) => {
                let record = records::read_file(path).and_then(|bytes| records::load(&bytes, &rules, None));
                record.with_context(|| format!("cannot read {}", path.display()))?.game
            }
            None => played_by_instinct(rules)?,
        };
        let count = self.numpositions as usize;
        let position = |at| game.replayed(game.rules().clone(), at * game.events().len() / count, true);
        Ok((0..count).map(position).collect::<Result<_, _>>()?)
    }

    /// Gives the visits a second. As with the setting that it is for, no more threads run than there are cores.
    fn measure(&self, engine: &mut Engine, threads: u32, positions: &[Game]) -> anyhow::Result<f64> {
        engine.options.set_param("numSearchThreads", &threads.to_string())?;
        let limits = Limits { visits: self.common.engine.visits.or(Some(USUAL_VISITS)), ..Limits::default() };
        let progress =
            |done| format!("numSearchThreads = {threads:2}: {done} / {} positions", positions.len());
        let (start, mut visits, mut work) = (Instant::now(), 0, NetworkWork::default());
        for (done, position) in positions.iter().enumerate() {
            print(&format!("{}\r", progress(done)))?;
            visits += search(engine, position, limits, self.time);
            work = work + engine.network_work();
        }
        let seconds = start.elapsed().as_secs_f64();
        let [visits, evaluations, batches] =
            [visits, work.evaluations, work.batches].map(|sum| sum as f64 / seconds);
        print(&format!(
            "{}, visits/s = {visits:.2} nnEvals/s = {evaluations:.2} nnBatches/s = {batches:.2} \
             avgBatchSize = {:.2} ({seconds:.1} secs)\n",
            progress(positions.len()),
            work.evaluations as f64 / work.batches.max(1) as f64
        ))?;
        Ok(visits)
    }
}

/// The same game on every run, up to a half-full board.
fn played_by_instinct(rules: Rules) -> anyhow::Result<Game> {
    let mut engine = Engine::new(rules, Options { threads: 1, seed: Some(1), ..Options::default() })?;
    for _ in 0..engine.game.topology().len() / 2 {
        let mover = engine.game.state().to_move();
        let report =
            engine.analyse(mover, Limits { visits: Some(1), ..Limits::default() }, &[], &mut |_| false);
        let Some(action) = report.and_then(|report| report.candidates.first()).map(|best| best.action) else {
            break;
        };
        engine.game.play(mover, action)?;
    }
    Ok(engine.game)
}

#[cfg(test)]
mod tests {
    #[test]
    fn more_threads_are_recommended_only_for_a_real_gain() {
        assert_eq!(super::recommended(&[100.0, 190.0, 195.0, 150.0]), 1);
        assert_eq!(super::recommended(&[100.0, 90.0, 300.0]), 2);
    }
}
