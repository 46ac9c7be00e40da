//! The settings that KataGo's clients know, under its names. A config file, a query and `kata-set-param` all come here.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde_json::{Value, json};

use super::{MAX_THREADS, Options};
use crate::game::State;
use crate::rules::Colour;
use crate::search::Manner;

/// What KataGo writes for no limit.
const ENDLESS_VISITS: u64 = 1 << 50;
const ENDLESS_SECONDS: f64 = 1e20;

/// Those of the settings that are no option of kalpa's own.
#[derive(Clone, Debug, Default)]
pub struct Tuning {
    /// Its `doublings` are those of `doubler`.
    pub manner: Manner,
    /// `None` is whoever is to move.
    doubler: Option<Colour>,
    /// From whose side figures are reported. `None` is the mover's.
    pub side: Option<Colour>,
    /// The most moves shown after a candidate.
    pub variation_length: Option<usize>,
    pub ignores_mirror: bool,
    /// Whether analysis takes no pass at the root to end the game. Play never does.
    passes_conservatively: bool,
    /// `maxVisits` and `maxPlayouts`. The lower one holds.
    limits: [Option<u64>; 2],
    /// The same two for pondering.
    ponder_limits: [Option<u64>; 2],
}

impl Tuning {
    /// Also makes `state`, which must be a copy, into the position to search.
    pub fn for_analysis(&self, state: &mut State) -> Manner {
        // Under territory scoring, KataGo's second pass ends a phase and not the game.
        let pass_would_end =
            state.turn().passes > 0 && !state.traits().scores_territory && state.rules().is_ordinary();
        let hides_passes = self.passes_conservatively && pass_would_end;
        if hides_passes {
            state.forget_passes();
        }
        Manner { hides_passes, ..self.for_mover(state.to_move()) }
    }

    pub(super) fn ponder_visits(&self) -> Option<u64> {
        self.ponder_limits.into_iter().flatten().min()
    }

    fn for_mover(&self, mover: Colour) -> Manner {
        Manner {
            doublings: self.manner.doublings * self.doubler.unwrap_or(mover).sign() + 0.0,
            ..self.manner
        }
    }

    /// Noise and forgetting only serve a human reader.
    pub(super) fn for_play(&self, mover: Colour) -> Manner {
        Manner { root_noise: 0.0, forgets_history: false, ..self.for_mover(mover) }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SettingError {
    #[error("kalpa has no such setting")]
    Unknown,
    #[error("it must be {0}")]
    Value(String),
}

pub struct Setting {
    /// The first is the one that is listed.
    pub names: &'static [&'static str],
    get: fn(&Options) -> Value,
    set: fn(&mut Options, &str) -> Result<(), SettingError>,
}

fn number(text: &str, range: RangeInclusive<f64>) -> Result<f64, SettingError> {
    let refusal = || SettingError::Value(format!("a number from {} to {:?}", range.start(), range.end()));
    text.parse().ok().filter(|number| range.contains(number)).ok_or_else(refusal)
}

fn count(text: &str) -> Result<u64, SettingError> {
    let count = text.parse().ok().filter(|&count| count > 0);
    count.ok_or_else(|| SettingError::Value("a whole number from 1".to_owned()))
}

fn switch(text: &str) -> Result<bool, SettingError> {
    text.to_ascii_lowercase().parse().map_err(|_| SettingError::Value("true or false".to_owned()))
}

fn side(text: &str) -> Result<Option<Colour>, SettingError> {
    match Colour::parse(text) {
        Some(colour @ (Colour::Black | Colour::White)) => Ok(Some(colour)),
        _ if text.is_empty() || text.eq_ignore_ascii_case("sidetomove") => Ok(None),
        _ => Err(SettingError::Value("BLACK, WHITE or SIDETOMOVE".to_owned())),
    }
}

fn side_name(side: Option<Colour>) -> Value {
    json!(side.map_or("SIDETOMOVE".to_owned(), |colour| colour.name().to_uppercase()))
}

/// As it was written, without the digits that widening adds.
fn short(number: f32) -> Value {
    json!(number.to_string().parse::<f64>().ok())
}

fn limit(text: &str) -> Result<Option<u64>, SettingError> {
    Ok(Some(count(text)?).filter(|&count| count < ENDLESS_VISITS))
}

fn time(text: &str) -> Result<Option<Duration>, SettingError> {
    Ok(Duration::try_from_secs_f64(number(text, 0.0..=ENDLESS_SECONDS)?).ok())
}

fn seconds(time: Option<Duration>) -> Value {
    json!(time.map_or(ENDLESS_SECONDS, |time| time.as_secs_f64()))
}

/// KataGo's runs from -1 for a sure loss to 0 for an even game. An empty one leaves it to the engine.
fn threshold(text: &str) -> Result<Option<f32>, SettingError> {
    (!text.is_empty()).then(|| Ok(((number(text, -1.0..=0.0)? + 1.0) / 2.0) as f32)).transpose()
}

fn threshold_value(win_rate: Option<f32>) -> Value {
    win_rate.map_or(json!(""), |rate| json!(((2.0 * f64::from(rate) - 1.0) * 1e6).round() / 1e6))
}

fn set_limit(options: &mut Options, which: usize, text: &str) -> Result<(), SettingError> {
    options.tuning.limits[which] = limit(text)?;
    options.visits = options.tuning.limits.into_iter().flatten().min();
    Ok(())
}

macro_rules! setting {
    ($($name:literal)|+, |$read:ident| $get:expr, |$options:ident, $text:ident| $place:expr => $value:expr) => {
        Setting {
            names: &[$($name),+],
            get: |$read| $get,
            set: |$options, $text| {
                $place = $value;
                Ok(())
            },
        }
    };
}

#[rustfmt::skip]
pub static SETTINGS: &[Setting] = &[
    Setting { names: &["maxVisits"], get: |o| json!(o.tuning.limits[0].or(o.visits.filter(|_| o.tuning.limits[1].is_none())).unwrap_or(ENDLESS_VISITS)),
        set: |o, text| set_limit(o, 0, text) },
    Setting { names: &["maxPlayouts"], get: |o| json!(o.tuning.limits[1].unwrap_or(ENDLESS_VISITS)), set: |o, text| set_limit(o, 1, text) },
    setting!("maxTime", |o| seconds(o.seconds), |o, text| o.seconds => time(text)?),
    // Configs are sized for a graphics card, on which most threads only wait.
    setting!("numSearchThreads", |o| json!(o.threads),
        |o, text| o.threads => count(text)?.min(Options::default().threads.min(MAX_THREADS) as u64) as usize),
    setting!("ponderingEnabled", |o| json!(o.ponder), |o, text| o.ponder => switch(text)?),
    setting!("maxTimePondering", |o| seconds(o.ponder_seconds), |o, text| o.ponder_seconds => time(text)?),
    setting!("maxVisitsPondering", |o| json!(o.tuning.ponder_limits[0].unwrap_or(ENDLESS_VISITS)),
        |o, text| o.tuning.ponder_limits[0] => limit(text)?),
    setting!("maxPlayoutsPondering", |o| json!(o.tuning.ponder_limits[1].unwrap_or(ENDLESS_VISITS)),
        |o, text| o.tuning.ponder_limits[1] => limit(text)?),
    setting!("allowResignation", |o| json!(o.resign), |o, text| o.resign => switch(text)?),
    setting!("resignThreshold", |o| threshold_value(o.resignation.threshold), |o, text| o.resignation.threshold => threshold(text)?),
    setting!("resignConsecTurns", |o| json!(o.resignation.turns), |o, text| o.resignation.turns => count(text)?.min(100) as usize),
    setting!("resignMinScoreDifference", |o| short(o.resignation.deficit),
        |o, text| o.resignation.deficit => number(text, 0.0..=1000.0)? as f32),
    setting!("resignMinMovesPerBoardArea", |o| short(o.resignation.moves_per_point),
        |o, text| o.resignation.moves_per_point => number(text, 0.0..=1.0)? as f32),
    setting!("conservativePass", |o| json!(o.tuning.passes_conservatively), |o, text| o.tuning.passes_conservatively => switch(text)?),
    setting!("nnPolicyTemperature", |o| short(o.tuning.manner.temperature),
        |o, text| o.tuning.manner.temperature => number(text, 0.01..=5.0)? as f32),
    setting!("playoutDoublingAdvantage", |o| short(o.tuning.manner.doublings),
        |o, text| o.tuning.manner.doublings => number(text, -3.0..=3.0)? as f32),
    setting!("playoutDoublingAdvantagePla", |o| side_name(o.tuning.doubler), |o, text| o.tuning.doubler => side(text)?),
    setting!("analysisWideRootNoise" | "wideRootNoise", |o| short(o.tuning.manner.root_noise),
        |o, text| o.tuning.manner.root_noise => number(text, 0.0..=5.0)? as f32),
    setting!("rootPolicyTemperature", |o| short(o.tuning.manner.root_temperature),
        |o, text| o.tuning.manner.root_temperature => number(text, 0.01..=100.0)? as f32),
    setting!("rootFpuReductionMax", |o| short(o.tuning.manner.root_reduction),
        |o, text| o.tuning.manner.root_reduction => number(text, 0.0..=2.0)? as f32),
    setting!("analysisIgnorePreRootHistory" | "ignorePreRootHistory", |o| json!(o.tuning.manner.forgets_history),
        |o, text| o.tuning.manner.forgets_history => switch(text)?),
    setting!("nnRandomize", |o| json!(!o.tuning.manner.fixes_symmetry), |o, text| o.tuning.manner.fixes_symmetry => !switch(text)?),
    setting!("reportAnalysisWinratesAs", |o| side_name(o.tuning.side), |o, text| o.tuning.side => side(text)?),
    setting!("analysisPVLen", |o| json!(o.tuning.variation_length.unwrap_or(crate::search::LONGEST_VARIATION - 1)),
        |o, text| o.tuning.variation_length => Some(count(text)?.min(1000) as usize)),
    setting!("antiMirror", |o| json!(!o.tuning.ignores_mirror), |o, text| o.tuning.ignores_mirror => !switch(text)?),
    Setting { names: &["humanSLProfile"], get: |_| json!(""),
        set: |_, text| if text.is_empty() { Ok(()) } else { Err(SettingError::Value("empty, since kalpa has no human network".to_owned())) } },
];

fn find(name: &str) -> Result<&'static Setting, SettingError> {
    SETTINGS.iter().find(|setting| setting.names.contains(&name)).ok_or(SettingError::Unknown)
}

impl Options {
    pub fn setting(&self, name: &str) -> Result<Value, SettingError> {
        Ok((find(name)?.get)(self))
    }

    /// A refused value changes nothing.
    pub fn tune(&mut self, name: &str, text: &str) -> Result<(), SettingError> {
        (find(name)?.set)(self, text)
    }

    /// The same for a value in JSON, where a string may stand for a number or a switch.
    pub fn tune_by_json(&mut self, name: &str, value: &Value) -> Result<(), SettingError> {
        self.tune(name, &value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_setting_takes_the_value_that_it_gives() {
        let mut options = Options::default();
        for name in SETTINGS.iter().flat_map(|setting| setting.names) {
            let value = options.setting(name).unwrap();
            options.tune_by_json(name, &value).unwrap();
            assert_eq!(options.setting(name).unwrap(), value, "{name}");
            assert!(options.tune(name, "-7").is_err(), "{name}");
        }
        assert_eq!((options.visits, options.seconds, options.tuning.manner), (None, None, Manner::default()));
    }

    #[test]
    fn the_lower_limit_holds_and_doublings_follow_their_player() {
        let mut options = Options::default();
        for (name, text) in [("maxPlayouts", "30"), ("maxVisits", "50"), ("playoutDoublingAdvantage", "2")] {
            options.tune(name, text).unwrap();
        }
        assert_eq!((options.visits, options.tuning.for_play(Colour::White).doublings), (Some(30), -2.0));
        options.tune("playoutDoublingAdvantagePla", "BLACK").unwrap();
        assert_eq!(options.tuning.for_play(Colour::White).doublings, 2.0);
    }
}
