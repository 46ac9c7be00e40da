//! The options that every subcommand with an engine shares.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use clap::value_parser;

use crate::engine::{Engine, MAX_THREADS, ModelOption, Options, Rank, STRONGEST_LEVEL, Skill};
use crate::files::NetworkFolder;
use crate::go::records::GivenRules;
use crate::go::rules::{Rules, RulesError};

/// What `--rules` is read as. A command that reads records also keeps which keys were spelled out.
pub trait RulesOption: FromStr<Err = RulesError> + Into<Rules> + Clone + Send + Sync + 'static {}
impl RulesOption for Rules {}
impl RulesOption for GivenRules {}

#[derive(Clone, clap::Args)]
pub struct EngineArgs<R: RulesOption = Rules> {
    /// A preset, then overrides, such as "japanese board=square:9 komi=7"
    #[arg(long, value_name = "STRING", default_value = "chinese")]
    pub rules: R,
    /// Search threads [default: the cores available]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_THREADS as i64))]
    pub threads: Option<u32>,
    /// Most time per move; a clock can only shorten it [default: 3 with no clock and no --visits]
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub seconds: Option<Duration>,
    /// Most playouts or network evaluations per move
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub visits: Option<u64>,
    /// With one thread and --visits, the same input then gives the same output [default: a new one each game]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    #[command(flatten)]
    pub model: ModelArg,
    /// From 1, a beginner's sparring partner, to 10, full strength. The lower levels never resign
    #[arg(long, value_name = "N", default_value_t = STRONGEST_LEVEL, value_parser = value_parser!(u8).range(1..=i64::from(STRONGEST_LEVEL)))]
    pub level: u8,
    /// Play like a person of about this rank, from 30k to 3d, in place of a level
    #[arg(long, value_name = "RANK", conflicts_with = "level")]
    pub rank: Option<Rank>,
    /// Play every game to the end
    #[arg(long)]
    pub no_resign: bool,
    /// Think on the opponent's time
    #[arg(long)]
    pub ponder: bool,
    /// Capture dead stones before passing
    #[arg(long)]
    pub cleanup: bool,
    /// Most memory for the search, in megabytes
    #[arg(long, value_name = "MB", default_value_t = 1024, value_parser = value_parser!(u32).range(16..))]
    pub memory: u32,
    /// Seconds that a move is assumed to lose on its way to the referee's clock [default: 0.2]
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub lag: Option<Duration>,
}

/// Reads a time in seconds, which may have a fraction.
pub fn seconds(text: &str) -> Result<Duration, String> {
    let number = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    number.ok_or_else(|| "expected a number of seconds, 0 or more".to_owned())
}

pub fn positive_seconds(text: &str) -> Result<Duration, &'static str> {
    seconds(text).ok().filter(|time| !time.is_zero()).ok_or("expected a positive number of seconds")
}

#[derive(Clone, clap::Args)]
pub struct ModelArg {
    /// Only the built-in networks, playouts alone, an installed network, or a file [default: the best that is
    /// installed or built in]
    #[arg(long, value_name = "embedded|none|NAME|PATH")]
    model: Option<PathBuf>,
}

impl ModelArg {
    pub fn option(&self) -> ModelOption {
        let Some(model) = &self.model else { return ModelOption::Best };
        model.to_str().and_then(model_word).unwrap_or_else(|| ModelOption::File(network_path(model)))
    }
}

/// The words that `--model` never takes for a network's name.
pub fn model_word(word: &str) -> Option<ModelOption> {
    match word {
        "embedded" => Some(ModelOption::Embedded),
        "none" => Some(ModelOption::None),
        _ => None,
    }
}

/// The file of the installed network that is so called, unless there is a file of that very name.
pub fn network_path(given: &Path) -> PathBuf {
    let installed = || NetworkFolder::of_user()?.find(given.to_str()?);
    (!given.is_file()).then(installed).flatten().map_or_else(|| given.to_owned(), |file| file.path)
}

impl<R: RulesOption> EngineArgs<R> {
    pub fn options(&self) -> Options {
        let defaults = Options::default();
        Options {
            threads: self.threads.map_or(defaults.threads, |threads| threads as usize),
            seconds: self.seconds,
            visits: self.visits,
            seed: self.seed,
            model: self.model.option(),
            skill: self.rank.map_or(Skill::Level(self.level), Skill::Rank),
            resign: !self.no_resign,
            ponder: self.ponder,
            cleanup: self.cleanup,
            memory_mb: self.memory as usize,
            lag: self.lag.unwrap_or(defaults.lag),
            ..defaults
        }
    }

    pub fn engine(&self) -> anyhow::Result<Engine> {
        Ok(Engine::new(self.rules.clone().into(), self.options())?)
    }
}
