//! From KataGo's config files to a log, rules and an engine.

use std::path::PathBuf;

use anyhow::{Context, anyhow};

use super::announce;
use crate::cli::engine_options::{EngineArgs, network_path};
use crate::engine::{Engine, Options, ParamError};
use crate::files;
use crate::go::rules::{KataGoRules, Rules};
use crate::go::topology::MAX_SIDE;
use crate::protocol::katago_config::KataGoConfig;

const MAX_CONFIG_BYTES: u64 = 1 << 20;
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
/// How the keys start that tell KataGo how to use its machine and what to log, which have no bearing on a result.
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
    pub engine: EngineArgs,
    /// One of KataGo's config files; kalpa's own options overrule it
    #[arg(long, value_name = "FILE")]
    config: Vec<PathBuf>,
    /// Settings that overrule the files
    #[arg(long, value_name = "KEY=VALUE,...")]
    override_config: Vec<String>,
    /// KataGo's network that imitates people, for a humanSLProfile [default: an installed one]
    #[arg(long, value_name = "NAME|PATH")]
    human_model: Option<PathBuf>,
}

/// What the command line says of the log.
pub struct Log {
    pub file: Option<PathBuf>,
    pub force: bool,
}

/// Takes a key out of the config, and names it if its value cannot be read.
pub fn take<T, E: std::fmt::Display>(
    config: &mut KataGoConfig,
    key: &str,
    read: impl FnOnce(&str) -> Result<T, E>,
) -> anyhow::Result<Option<T>> {
    config.take(key).map(|text| read(&text).map_err(|cause| anyhow!("{key} = {text}: {cause}"))).transpose()
}

pub fn switch(text: &str) -> Result<bool, &'static str> {
    text.to_ascii_lowercase().parse().or(Err("it must be true or false"))
}

/// Where the config wants the log. A log is not worth a failed start, as in an application's read-only folder.
fn log_file(config: &mut KataGoConfig) -> Option<PathBuf> {
    let now = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S").to_string();
    let name = format!("{now}-{}.log", std::process::id());
    let [file, folder, dated] = ["logFile", "logDir", "logDirDated"].map(|key| config.take(key));
    let Some(folder) = folder.map(PathBuf::from).or(dated.map(|above| PathBuf::from(above).join(now))) else {
        return file.map(PathBuf::from);
    };
    // If this fails, so does opening the file, which is reported.
    let _ = std::fs::create_dir_all(&folder);
    Some(folder.join(name))
}

impl CommonArgs {
    /// Reads the config, and starts the log there or in the file that the command line has `given`.
    pub fn start(&self, Log { file: given, force }: Log) -> anyhow::Result<KataGoConfig> {
        let mut config = KataGoConfig::default();
        for path in &self.config {
            let context = || format!("cannot read the config file {}", path.display());
            let text = files::read_text(path, MAX_CONFIG_BYTES).with_context(context)?;
            config.add_file(&text).with_context(context)?;
        }
        self.override_config.iter().try_for_each(|list| config.add_list(list)).context("-override-config")?;
        let wanted = given.is_none().then(|| log_file(&mut config)).flatten();
        match wanted {
            Some(path) if crate::cli::start_log(Some(path.clone()), force).is_ok() => return Ok(config),
            Some(path) => announce(&format!("Cannot write the log to {}, so it is here", path.display())),
            None => {}
        }
        crate::cli::start_log(given, force)?;
        Ok(config)
    }

    /// The config's rules and board, unless `--rules` overrules them.
    pub fn rules(&self, config: &mut KataGoConfig) -> anyhow::Result<Rules> {
        let fields =
            RULE_KEYS.iter().filter_map(|&(key, field)| Some((field.to_owned(), config.take(key)?.into())));
        let object = Some(fields.collect::<serde_json::Map<_, _>>()).filter(|fields| !fields.is_empty());
        let named = config.take("rules").or(object.map(|fields| serde_json::Value::from(fields).to_string()));
        let mut length = |key| take(config, key, side);
        let (both, width, height) =
            (length("defaultBoardSize")?, length("defaultBoardXSize")?, length("defaultBoardYSize")?);
        if self.engine.rules != Rules::default() {
            return Ok(self.engine.rules.clone());
        }
        let rules = named.map(|text| KataGoRules::for_new_game(&text)).transpose();
        let mut rules = rules.context("the config's rules")?.unwrap_or_default();
        match (width.or(both), height.or(both)) {
            (Some(width), Some(height)) => {
                rules.board = rules.board.resized(width, height).context("the config's board size")?;
            }
            (None, None) => {}
            _ => announce("One side of the default board is given without the other, and is ignored"),
        }
        Ok(rules)
    }

    /// Takes the rest of the config as settings, on top of KataGo's `defaults` and beneath kalpa's own options.
    pub fn engine(
        &self,
        rules: Rules,
        defaults: &[(&str, &str)],
        config: KataGoConfig,
    ) -> anyhow::Result<Engine> {
        let (given, mut ignored) = (self.engine.options(), Vec::new());
        let mut options = Options { threads: Options::default().threads, ..given.clone() };
        let defaults = defaults.iter().map(|&(key, value)| (key.to_owned(), value.to_owned()));
        for (key, value) in defaults.chain(config.into_entries()) {
            match options.set_param(&key, &value) {
                Ok(()) => {}
                Err(ParamError::Unknown) if HOUSEKEEPING.iter().any(|start| key.starts_with(start)) => {
                    log::info!("kalpa has no use for {key}");
                }
                Err(cause @ ParamError::Value(_)) => {
                    anyhow::bail!("{key} = {value}: {cause}")
                }
                Err(_) => ignored.push(key),
            }
        }
        if !ignored.is_empty() {
            announce(&format!("kalpa has no use for these settings: {}", ignored.join(", ")));
        }
        options.threads = if self.engine.threads.is_some() { given.threads } else { options.threads };
        options.seconds = given.seconds.or(options.seconds);
        (options.ponder, options.resign) = (options.ponder || given.ponder, options.resign && given.resign);
        if let Some(visits) = given.visits {
            options.set_param("maxPlayouts", &u64::MAX.to_string())?;
            options.set_param("maxVisits", &visits.to_string())?;
        }
        options.params.human.file = self.human_model.as_deref().map(network_path);
        let engine = Engine::new(rules, options)?;
        engine.human_for(&engine.options.params.human).map_err(anyhow::Error::msg)?;
        if engine.options.params.search.playout_doubling != 0.0 && !engine.heeds_doublings() {
            announce("playoutDoublingAdvantage needs one of KataGo's networks");
        }
        Ok(engine)
    }
}

pub fn side(text: &str) -> Result<usize, String> {
    let side = text.parse().ok().filter(|side| (2..=MAX_SIDE as usize).contains(side));
    side.ok_or_else(|| format!("it must be a whole number from 2 to {MAX_SIDE}"))
}
