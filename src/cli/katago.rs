//! `kalpa analysis` and `kalpa gtp`, which take KataGo's command line and config files.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::engine_options::{EngineArgs, seconds};
use crate::analysis::{self, KATAGO_VERSION, Terms};
use crate::engine::{Engine, Options, SettingError};
use crate::files;
use crate::gtp::{self, Settings};
use crate::katago_config::Config;
use crate::rules::{KataGoRules, Rules};

const MAX_CONFIG_BYTES: u64 = 1 << 20;
/// The options that KataGo spells with one dash.
const LONG_OPTIONS: [&str; 8] = [
    "model",
    "config",
    "override-config",
    "human-model",
    "quit-without-waiting",
    "analysis-threads",
    "override-version",
    "help",
];
/// A config's other way to give the rules, and the field of KataGo's rules object that each key stands for.
const RULE_KEYS: [(&str, &str); 7] = [
    ("koRule", "ko"),
    ("scoringRule", "scoring"),
    ("taxRule", "tax"),
    ("multiStoneSuicideLegal", "suicide"),
    ("hasButton", "hasButton"),
    ("whiteHandicapBonus", "whiteHandicapBonus"),
    ("friendlyPassOk", "friendlyPassOk"),
];
/// How the keys start that tell KataGo how to use its machine and its log, which have no bearing on a result.
const HOUSEKEEPING: [&str; 12] = [
    "log",
    "nn",
    "num",
    "cuda",
    "opencl",
    "trt",
    "metal",
    "eigen",
    "gpu",
    "homeDataDir",
    "mutexPool",
    "nodeTable",
];

#[derive(clap::Args)]
pub struct CommonArgs {
    #[command(flatten)]
    engine: EngineArgs,
    /// One of KataGo's config files; kalpa's own options overrule it
    #[arg(long, value_name = "FILE")]
    config: Vec<PathBuf>,
    /// Settings that overrule the files
    #[arg(long, value_name = "KEY=VALUE,...")]
    override_config: Vec<String>,
    /// Ignored: kalpa runs no network that imitates people
    #[arg(long, value_name = "FILE")]
    human_model: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(
    mut_args(|arg| match arg.get_id().as_str() {
        "rules" | "level" | "rank" | "no_resign" | "ponder" | "cleanup" | "lag" => arg.hide(true),
        _ => arg,
    }),
    after_help = "KataGo's options may have one dash, as in: kalpa analysis -model b18.bin.gz -config analysis.cfg"
)]
pub struct AnalysisArgs {
    #[command(flatten)]
    common: CommonArgs,
    /// At the end of input, drop the queries that are not finished
    #[arg(long)]
    quit_without_waiting: bool,
    /// Ignored: see --threads
    #[arg(long, value_name = "N")]
    analysis_threads: Option<u32>,
}

#[derive(clap::Args)]
#[command(
    after_help = "KataGo's options may have one dash, as in: kalpa gtp -model b18.bin.gz -config gtp.cfg"
)]
pub struct GtpArgs {
    #[command(flatten)]
    common: CommonArgs,
    /// Answer GTP's `version` with this text
    #[arg(long, value_name = "TEXT")]
    override_version: Option<String>,
}

/// Gives KataGo's long options their second dash, for the two subcommands that take them.
pub fn with_two_dashes(mut words: Vec<OsString>) -> Vec<OsString> {
    if words.get(1).is_some_and(|job| job == "analysis" || job == "gtp") {
        for word in &mut words {
            let name = word.to_str().and_then(|word| word.strip_prefix('-'));
            if let Some(name) = name.filter(|name| LONG_OPTIONS.contains(name)) {
                *word = format!("--{name}").into();
            }
        }
    }
    words
}

/// Clients read these lines: none may say "error" or "exception" unless something has gone wrong.
fn announce(line: &str) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

impl CommonArgs {
    fn config(&self) -> anyhow::Result<Config> {
        let mut config = Config::default();
        for path in &self.config {
            let context = || format!("cannot read the config file {}", path.display());
            config
                .add_file(&files::read_text(path, MAX_CONFIG_BYTES).with_context(context)?)
                .with_context(context)?;
        }
        self.override_config.iter().try_for_each(|list| config.add_list(list)).context("-override-config")?;
        Ok(config)
    }

    /// Takes the rest of the config as settings, on top of KataGo's `defaults` and beneath kalpa's own options.
    fn engine(&self, rules: Rules, defaults: &[(&str, &str)], config: Config) -> anyhow::Result<Engine> {
        let (given, mut ignored) = (self.engine.options(), Vec::new());
        let mut options = Options { threads: Options::default().threads, ..given.clone() };
        let defaults = defaults.iter().map(|&(key, value)| (key.to_owned(), value.to_owned()));
        for (key, value) in defaults.chain(config.into_entries()) {
            match options.tune(&key, &value) {
                Ok(()) => {}
                Err(SettingError::Unknown) if HOUSEKEEPING.iter().any(|start| key.starts_with(start)) => {}
                Err(cause @ SettingError::Value(_)) if key != "humanSLProfile" => {
                    anyhow::bail!("{key} = {value}: {cause}")
                }
                Err(_) => ignored.push(key),
            }
        }
        ignored.extend(self.human_model.as_ref().map(|_| "-human-model".to_owned()));
        if !ignored.is_empty() {
            log::warn!("kalpa has no use for these settings: {}", ignored.join(", "));
        }
        options.threads = if self.engine.threads.is_some() { given.threads } else { options.threads };
        options.seconds = given.seconds.or(options.seconds);
        (options.ponder, options.resign) = (options.ponder || given.ponder, options.resign && given.resign);
        if let Some(visits) = given.visits {
            options.tune("maxPlayouts", &u64::MAX.to_string())?;
            options.tune("maxVisits", &visits.to_string())?;
        }
        let engine = Engine::new(rules, options)?;
        if engine.options.tuning.manner.doublings != 0.0 && !engine.heeds_doublings() {
            log::warn!("playoutDoublingAdvantage needs one of KataGo's networks");
        }
        Ok(engine)
    }
}

pub fn analysis(args: AnalysisArgs) -> anyhow::Result<ExitCode> {
    announce(concat!(
        "kalpa ",
        env!("CARGO_PKG_VERSION"),
        ", in place of KataGo. Analysis engine starting..."
    ));
    let mut config = args.common.config()?;
    let hides_unused =
        config.take("warnUnusedFields").is_some_and(|value| value.eq_ignore_ascii_case("false"));
    // It is for one position, where kalpa's threads are for all.
    config.take("numSearchThreads");
    let defaults = [("wideRootNoise", "0.04"), ("ignorePreRootHistory", "true"), ("analysisPVLen", "15")];
    let engine = args.common.engine(Rules::default(), &defaults, config)?;
    announce("Started, ready to begin handling requests");
    let terms = Terms { quits_at_once: args.quit_without_waiting, hides_unused };
    analysis::serve(&engine, terms, io::stdin().lock(), io::stdout())
        .context("cannot exchange queries and replies")?;
    Ok(ExitCode::SUCCESS)
}

pub fn gtp(mut args: GtpArgs) -> anyhow::Result<ExitCode> {
    let mut config = args.common.config()?;
    let fields =
        RULE_KEYS.iter().filter_map(|&(key, field)| Some((field.to_owned(), config.take(key)?.into())));
    let object = Some(fields.collect::<serde_json::Map<_, _>>()).filter(|fields| !fields.is_empty());
    let named = config.take("rules").or(object.map(|fields| serde_json::Value::from(fields).to_string()));
    let mut rules = args.common.engine.rules.clone();
    if let Some(text) = named.filter(|_| rules == Rules::default()) {
        rules = KataGoRules::parse(&text, &rules).context("the config's rules")?.rules;
    }
    let lag = config.take("lagBuffer").map(|text| seconds(&text)).transpose();
    args.common.engine.lag =
        args.common.engine.lag.or(lag.map_err(|cause| anyhow::anyhow!("lagBuffer: {cause}"))?);
    let engine = args.common.engine(rules, &[("analysisWideRootNoise", "0.04")], config)?;
    let version = Some(args.override_version.unwrap_or(KATAGO_VERSION.to_owned()));
    announce("GTP ready, beginning main protocol loop");
    let settings = Settings { version, lenient: true, as_katago: true, ..Settings::default() };
    gtp::serve(engine, settings, io::stdin(), io::stdout()).context("cannot write a reply")?;
    Ok(ExitCode::SUCCESS)
}
