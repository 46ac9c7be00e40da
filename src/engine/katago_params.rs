//! The settings that KataGo's clients know, under its names. A config file, a query and `kata-set-param` all come here.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde_json::{Value, json};

use super::{MAX_THREADS, Options};
use crate::go::rules::Colour;
use crate::network::HumanProfile;

/// What KataGo writes for no limit.
const ENDLESS_VISITS: u64 = 1 << 50;
const ENDLESS_SECONDS: f64 = 1e20;

#[derive(Debug, thiserror::Error)]
pub enum ParamError {
    #[error("kalpa has no such setting")]
    Unknown,
    #[error("it must be {0}")]
    Value(String),
}

pub struct Param {
    /// The first is the one that is listed.
    pub names: &'static [&'static str],
    get: fn(&Options) -> Value,
    set: fn(&mut Options, &str) -> Result<(), ParamError>,
}

fn number(text: &str, range: RangeInclusive<f64>) -> Result<f64, ParamError> {
    let refusal = || ParamError::Value(format!("a number from {} to {:?}", range.start(), range.end()));
    text.parse().ok().filter(|number| range.contains(number)).ok_or_else(refusal)
}

fn count(text: &str) -> Result<u64, ParamError> {
    let count = text.parse().ok().filter(|&count| count > 0);
    count.ok_or_else(|| ParamError::Value("a whole number from 1".to_owned()))
}

fn switch(text: &str) -> Result<bool, ParamError> {
    text.to_ascii_lowercase().parse().map_err(|_| ParamError::Value("true or false".to_owned()))
}

/// For a setting of which kalpa can honour only one value.
fn only(is_that_value: bool, value: &str) -> Result<(), ParamError> {
    is_that_value.then_some(()).ok_or_else(|| ParamError::Value(value.to_owned()))
}

fn side(text: &str) -> Result<Option<Colour>, ParamError> {
    match Colour::parse(text) {
        Some(colour @ (Colour::Black | Colour::White)) => Ok(Some(colour)),
        _ if text.is_empty() || text.eq_ignore_ascii_case("sidetomove") => Ok(None),
        _ => Err(ParamError::Value("BLACK, WHITE or SIDETOMOVE".to_owned())),
    }
}

/// KataGo has three ways to write none.
fn profile(text: &str) -> Result<Option<HumanProfile>, ParamError> {
    let profile =
        || HumanProfile::parse(text).ok_or_else(|| ParamError::Value(HumanProfile::FORMS.to_owned()));
    (!["", "_", "\"\""].contains(&text)).then(profile).transpose()
}

fn side_name(side: Option<Colour>) -> Value {
    json!(side.map_or("SIDETOMOVE".to_owned(), |colour| colour.name().to_uppercase()))
}

/// As it was written, without the digits that widening adds.
fn short(number: f32) -> Value {
    json!(number.to_string().parse::<f64>().ok())
}

fn limit(text: &str) -> Result<Option<u64>, ParamError> {
    Ok(Some(count(text)?).filter(|&count| count < ENDLESS_VISITS))
}

fn time(text: &str) -> Result<Option<Duration>, ParamError> {
    Ok(Duration::try_from_secs_f64(number(text, 0.0..=ENDLESS_SECONDS)?).ok())
}

fn seconds(time: Option<Duration>) -> Value {
    json!(time.map_or(ENDLESS_SECONDS, |time| time.as_secs_f64()))
}

/// KataGo's runs from -1 for a sure loss to 0 for an even game. An empty one leaves it to the engine.
fn threshold(text: &str) -> Result<Option<f32>, ParamError> {
    (!text.is_empty()).then(|| Ok(((number(text, -1.0..=0.0)? + 1.0) / 2.0) as f32)).transpose()
}

fn threshold_value(win_rate: Option<f32>) -> Value {
    win_rate.map_or(json!(""), |rate| json!(((2.0 * f64::from(rate) - 1.0) * 1e6).round() / 1e6))
}

fn set_limit(options: &mut Options, which: usize, text: &str) -> Result<(), ParamError> {
    options.params.limits[which] = limit(text)?;
    options.visits = options.params.limits.into_iter().flatten().min();
    Ok(())
}

macro_rules! param {
    ($($name:literal)|+, |$read:ident| $get:expr, |$options:ident, $text:ident| $place:expr => $value:expr) => {
        Param {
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
pub static PARAMS: &[Param] = &[
    Param { names: &["maxVisits"], get: |o| json!(o.params.limits[0].or(o.visits.filter(|_| o.params.limits[1].is_none())).unwrap_or(ENDLESS_VISITS)),
        set: |o, text| set_limit(o, 0, text) },
    Param { names: &["maxPlayouts"], get: |o| json!(o.params.limits[1].unwrap_or(ENDLESS_VISITS)), set: |o, text| set_limit(o, 1, text) },
    param!("maxTime", |o| seconds(o.seconds), |o, text| o.seconds => time(text)?),
    // Configs are sized for a graphics card, on which most threads only wait.
    param!("numSearchThreads", |o| json!(o.threads),
        |o, text| o.threads => count(text)?.min(Options::default().threads.min(MAX_THREADS) as u64) as usize),
    param!("ponderingEnabled", |o| json!(o.ponder), |o, text| o.ponder => switch(text)?),
    param!("maxTimePondering", |o| seconds(o.ponder_seconds), |o, text| o.ponder_seconds => time(text)?),
    param!("maxVisitsPondering", |o| json!(o.params.ponder_limits[0].unwrap_or(ENDLESS_VISITS)),
        |o, text| o.params.ponder_limits[0] => limit(text)?),
    param!("maxPlayoutsPondering", |o| json!(o.params.ponder_limits[1].unwrap_or(ENDLESS_VISITS)),
        |o, text| o.params.ponder_limits[1] => limit(text)?),
    param!("allowResignation", |o| json!(o.resign), |o, text| o.resign => switch(text)?),
    param!("resignThreshold", |o| threshold_value(o.resignation.threshold), |o, text| o.resignation.threshold => threshold(text)?),
    param!("resignConsecTurns", |o| json!(o.resignation.turns), |o, text| o.resignation.turns => count(text)?.min(100) as usize),
    param!("resignMinScoreDifference", |o| short(o.resignation.deficit),
        |o, text| o.resignation.deficit => number(text, 0.0..=1000.0)? as f32),
    param!("resignMinMovesPerBoardArea", |o| short(o.resignation.moves_per_point),
        |o, text| o.resignation.moves_per_point => number(text, 0.0..=1.0)? as f32),
    param!("conservativePass", |o| json!(o.params.passes_conservatively == Some(true)),
        |o, text| o.params.passes_conservatively => Some(switch(text)?)),
    param!("nnPolicyTemperature", |o| short(o.params.search.temperature),
        |o, text| o.params.search.temperature => number(text, 0.01..=5.0)? as f32),
    param!("playoutDoublingAdvantage", |o| short(o.params.search.playout_doubling),
        |o, text| o.params.search.playout_doubling => number(text, -3.0..=3.0)? as f32),
    param!("playoutDoublingAdvantagePla", |o| side_name(o.params.doubler), |o, text| o.params.doubler => side(text)?),
    param!("analysisWideRootNoise" | "wideRootNoise", |o| short(o.params.search.root_noise),
        |o, text| o.params.search.root_noise => number(text, 0.0..=5.0)? as f32),
    param!("rootPolicyTemperature", |o| short(o.params.search.root_temperature),
        |o, text| o.params.search.root_temperature => number(text, 0.01..=100.0)? as f32),
    param!("rootFpuReductionMax", |o| short(o.params.search.root_fpu_reduction),
        |o, text| o.params.search.root_fpu_reduction => number(text, 0.0..=2.0)? as f32),
    param!("analysisIgnorePreRootHistory" | "ignorePreRootHistory", |o| json!(o.params.search.ignores_history),
        |o, text| o.params.search.ignores_history => switch(text)?),
    param!("nnRandomize", |o| json!(!o.params.search.fixes_symmetry), |o, text| o.params.search.fixes_symmetry => !switch(text)?),
    param!("reportAnalysisWinratesAs", |o| side_name(o.params.side), |o, text| o.params.side => side(text)?),
    param!("analysisPVLen", |o| json!(o.params.variation_length.unwrap_or(crate::search::MAX_PV_LENGTH - 1)),
        |o, text| o.params.variation_length => Some(count(text)?.min(1000) as usize)),
    param!("antiMirror", |o| json!(!o.params.ignores_mirror), |o, text| o.params.ignores_mirror => !switch(text)?),
    param!("humanSLProfile", |o| json!(o.params.human.profile.map(|profile| profile.to_string()).unwrap_or_default()),
        |o, text| o.params.human.profile => profile(text)?),
    param!("humanSLChosenMoveProp", |o| short(o.params.human.share), |o, text| o.params.human.share => number(text, 0.0..=1.0)? as f32),
    Param { names: &["humanSLChosenMoveIgnorePass"], get: |_| json!(true),
        set: |_, text| only(switch(text)?, "true, since the search decides when to pass") },
    param!("humanSLRootExploreProbWeightless", |o| short(o.params.human.explored[0]),
        |o, text| o.params.human.explored[0] => number(text, 0.0..=1.0)? as f32),
    param!("humanSLRootExploreProbWeightful", |o| short(o.params.human.explored[1]),
        |o, text| o.params.human.explored[1] => number(text, 0.0..=1.0)? as f32),
    Param { names: &["humanSLPlaExploreProbWeightless", "humanSLPlaExploreProbWeightful", "humanSLOppExploreProbWeightless", "humanSLOppExploreProbWeightful"],
        get: |_| json!(0.0), set: |_, text| only(text.parse() == Ok(0.0), "0, since the human network is asked only about the present position") },
    param!("humanSLCpuctExploration", |o| short(o.params.human.exploration[0]),
        |o, text| o.params.human.exploration[0] => number(text, 0.0..=1000.0)? as f32),
    param!("humanSLCpuctPermanent", |o| short(o.params.human.exploration[1]),
        |o, text| o.params.human.exploration[1] => number(text, 0.0..=1000.0)? as f32),
    param!("delayMoveScale", |o| short(o.params.human.delay[0]), |o, text| o.params.human.delay[0] => number(text, 0.0..=1e4)? as f32),
    param!("delayMoveMax", |o| short(o.params.human.delay[1]), |o, text| o.params.human.delay[1] => number(text, 0.0..=1e6)? as f32),
    param!("humanSLChosenMovePiklLambda", |o| short(o.params.human.tolerance),
        |o, text| o.params.human.tolerance => number(text, 0.0..=1e9)?.max(1e-6) as f32),
    param!("chosenMoveTemperatureEarly", |o| short(o.params.human.temperatures[0]),
        |o, text| o.params.human.temperatures[0] => number(text, 0.0..=5.0)? as f32),
    param!("chosenMoveTemperature", |o| short(o.params.human.temperatures[1]),
        |o, text| o.params.human.temperatures[1] => number(text, 0.0..=5.0)? as f32),
    param!("chosenMoveTemperatureHalflife", |o| short(o.params.human.half_life),
        |o, text| o.params.human.half_life => number(text, 0.1..=1e5)? as f32),
    param!("chosenMoveTemperatureOnlyBelowProb", |o| short(o.params.human.rare_below),
        |o, text| o.params.human.rare_below => number(text, 0.0..=1.0)? as f32),
];

fn find(name: &str) -> Result<&'static Param, ParamError> {
    PARAMS.iter().find(|setting| setting.names.contains(&name)).ok_or(ParamError::Unknown)
}

impl Options {
    pub fn param(&self, name: &str) -> Result<Value, ParamError> {
        Ok((find(name)?.get)(self))
    }

    /// A refused value changes nothing.
    pub fn set_param(&mut self, name: &str, text: &str) -> Result<(), ParamError> {
        (find(name)?.set)(self, text)
    }

    /// The same for a value in JSON, where a string may stand for a number or a switch.
    pub fn set_param_json(&mut self, name: &str, value: &Value) -> Result<(), ParamError> {
        self.set_param(name, &value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::SearchParams;

    #[test]
    fn each_setting_takes_the_value_that_it_gives() {
        let mut options = Options::default();
        for name in PARAMS.iter().flat_map(|setting| setting.names) {
            let value = options.param(name).unwrap();
            options.set_param_json(name, &value).unwrap();
            assert_eq!(options.param(name).unwrap(), value, "{name}");
            assert!(options.set_param(name, "-7").is_err(), "{name}");
        }
        assert_eq!(
            (options.visits, options.seconds, options.params.search),
            (None, None, SearchParams::default())
        );
    }

    #[test]
    fn the_lower_limit_holds_and_doublings_follow_their_player() {
        let mut options = Options::default();
        for (name, text) in [("maxPlayouts", "30"), ("maxVisits", "50"), ("playoutDoublingAdvantage", "2")] {
            options.set_param(name, text).unwrap();
        }
        assert_eq!(
            (options.visits, options.params.for_play(Colour::White).playout_doubling),
            (Some(30), -2.0)
        );
        options.set_param("playoutDoublingAdvantagePla", "BLACK").unwrap();
        assert_eq!(options.params.for_play(Colour::White).playout_doubling, 2.0);
    }
}
