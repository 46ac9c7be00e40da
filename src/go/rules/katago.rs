//! Rules in KataGo's words: its names, its JSON objects, and its strings such as `koSIMPLEscoreAREAsui0`.

use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::one_of;
use nom::combinator::{recognize, value};
use nom::multi::many1;
use nom::number::complete::recognize_float;
use nom::{IResult, Parser};
use serde_json::{Map, Value, json};

use super::text::shortened;
use super::{Cycle, DeadStones, Ko, PRESETS, Preset, Recapture, Rules, RulesError, Tie};

/// The largest komi, for either side, that KataGo takes from a user.
pub const MAX_KATAGO_KOMI: f64 = 400.0;

/// KataGo's names, and their rules strings.
const NAMES: &[(&[&str], &str)] = &[
    (&["chinese"], "chinese ko=simple cycle=no_result"),
    (&["chinese-kgs", "chinese-ogs"], "chinese"),
    (&["japanese"], "japanese"),
    (&["korean"], "korean"),
    (&["aga", "bga", "french"], "aga"),
    (&["aga-button"], "aga button=true"),
    (&["new-zealand", "nz"], "new_zealand"),
    (&["tromp-taylor"], "tromp_taylor"),
    (&["ing", "goe"], "go suicide=true"),
    (&["stone-scoring", "ancient-area"], "stone_scoring"),
    (&["ancient-territory"], "japanese tax=all"),
];

const FRIENDLY_PASS: &str = "friendlyPassOk";

/// KataGo's other fields, and our keys, which take the same values.
const FIELDS: &[(&str, &str)] = &[
    ("ko", "ko"),
    ("scoring", "scoring"),
    ("score", "scoring"),
    ("tax", "tax"),
    ("suicide", "suicide"),
    ("hasButton", "button"),
    ("whiteHandicapBonus", "handicap_bonus"),
    ("komi", "komi"),
];

/// Our rules, with the one field of KataGo's that they cannot always hold.
#[derive(Clone, Debug, PartialEq)]
pub struct KataGoRules {
    pub rules: Rules,
    /// Whether dead stones may be left on the board under area scoring. Territory scoring lifts them either way.
    pub friendly_pass: bool,
}

impl KataGoRules {
    pub fn of(rules: &Rules) -> Self {
        Self { rules: rules.clone(), friendly_pass: rules.has_friendly_pass() }
    }

    /// Reads a name, an object or a string. The board is that of `base`, and so is the komi unless `text` has one.
    /// If `base` is a variant, an object or a string changes it, and a name replaces it.
    pub fn parse(text: &str, base: &Rules) -> Result<Self, RulesError> {
        let on_base = |rules| Rules { board: base.board.clone(), komi: base.komi, ..rules };
        let is_named = |name: &&str| squeezed(name) == squeezed(text);
        if let Some((_, rules)) = NAMES.iter().find(|(names, _)| names.iter().any(is_named)) {
            return Ok(Self::of(&on_base(rules.parse()?)));
        }
        let fields = fields(text)?;
        let read = if base.is_ordinary() {
            // Every rule set ends as the same rules. The nearest one gives them their plainest name.
            let rule_sets = PRESETS.iter().filter(|preset| preset.ordinary);
            let all = rule_sets.map(|preset| Self::with_fields(on_base(preset.rules()), &fields));
            let changes = |read: &Self| read.rules.changed_keys().filter(|key| key.name != "komi").count();
            all.collect::<Result<Vec<_>, _>>()?.into_iter().min_by_key(changes).expect("there are rule sets")
        } else {
            Self::with_fields(base.clone(), &fields)?
        };
        read.rules.validate()?;
        Ok(read)
    }

    /// The same with no rules to go by. Unless `text` has a komi, it is the one that KataGo gives such rules.
    pub fn for_new_game(text: &str) -> Result<Rules, RulesError> {
        let mut rules = Self::parse(text, &Rules::default())?.rules;
        if !text.to_ascii_lowercase().contains("komi") {
            rules.komi = match (rules.scoring.is_territory(), rules.button) {
                (true, _) => 6.5,
                (false, true) => 7.0,
                (false, false) => 7.5,
            };
        }
        Ok(rules)
    }

    /// Reads the string with which a record's `RU` starts, and says whether that is all of it. A record's dead stones
    /// are lifted, whatever its players had to do about them.
    pub fn from_record(text: &str) -> Option<(Rules, bool)> {
        let (mut fields, is_whole) = string_fields(text)?;
        fields.push((FRIENDLY_PASS.to_owned(), "true".to_owned()));
        let rules = Self::with_fields(Preset::named("go").ok()?.rules(), &fields).ok()?.rules;
        rules.validate().is_ok().then_some((rules, is_whole))
    }

    /// A missing field is as in Tromp-Taylor rules, except that territory scoring leaves out eyes in seki.
    fn with_fields(mut rules: Rules, fields: &[(String, String)]) -> Result<Self, RulesError> {
        if rules.preset.ordinary {
            (rules.tie, rules.recapture) = (Tie::Draw, Recapture::Free);
        }
        let mut read = Self { rules, friendly_pass: false };
        let defaults = [
            ("ko", "POSITIONAL"),
            ("scoring", "AREA"),
            ("suicide", "true"),
            ("hasButton", "false"),
            ("whiteHandicapBonus", "0"),
        ];
        for (field, value) in defaults.into_iter().chain(fields.iter().map(|(a, b)| (a.as_str(), b.as_str())))
        {
            read.set(field, value)?;
        }
        if fields.iter().all(|(field, _)| field != "tax") {
            read.set("tax", if read.rules.scoring.is_territory() { "SEKI" } else { "NONE" })?;
        }
        Ok(read)
    }

    /// Changes one field, without checking it against the others.
    pub fn set(&mut self, field: &str, value: &str) -> Result<(), RulesError> {
        let rules = &mut self.rules;
        let key = FIELDS.iter().find(|&&(name, _)| name == field).map(|&(_, key)| key);
        match key {
            Some(key @ ("suicide" | "button")) => rules.set(key, &switch(key, value)?.to_string())?,
            Some(key) => rules.set(key, value)?,
            None if field == FRIENDLY_PASS => self.friendly_pass = switch(FRIENDLY_PASS, value)?,
            None => {
                let known = FIELDS.iter().map(|&(name, _)| name).chain([FRIENDLY_PASS]);
                return Err(RulesError::unknown("rule", field, known));
            }
        }
        match key {
            // KataGo's simple ko comes with the triple-ko rule, and its superko leaves no cycle to judge.
            Some("ko") => {
                rules.cycle = match rules.ko {
                    Ko::Simple => Cycle::NoResult,
                    Ko::Positional | Ko::Situational | Ko::NaturalSituational => Cycle::Continue,
                    Ko::SimpleStrict | Ko::Geneva | Ko::None => Cycle::Continue,
                }
            }
            Some("scoring") | None => {
                let by_area = match key {
                    Some(_) => !rules.scoring.is_territory(),
                    None => !rules.traits().scores_territory,
                };
                rules.pass_stones &= by_area;
                rules.dead_stones =
                    if by_area && !self.friendly_pass { DeadStones::Alive } else { DeadStones::Agreed };
            }
            _ => {}
        }
        Ok(())
    }

    /// The nearest object that KataGo has.
    pub fn json(&self) -> Value {
        let (rules, word) = (&self.rules, |rule: &dyn ToString| rule.to_string().to_uppercase());
        json!({
            "ko": match rules.ko.for_katago() {
                KataGoKo::Simple => "SIMPLE",
                KataGoKo::Positional => "POSITIONAL",
                KataGoKo::Situational => "SITUATIONAL",
            },
            "scoring": if rules.traits().scores_territory { "TERRITORY" } else { "AREA" },
            "tax": word(&rules.tax),
            "suicide": rules.suicide,
            "hasButton": rules.button,
            "whiteHandicapBonus": word(&rules.handicap_bonus),
            FRIENDLY_PASS: self.friendly_pass,
        })
    }
}

impl Rules {
    /// The nearest rules that KataGo has.
    pub fn for_katago(&self) -> Value {
        KataGoRules::of(self).json()
    }

    /// The same, but never allowing a repetition that these rules forbid.
    pub fn for_a_katago_player(&self) -> Value {
        let ko = match self.ko {
            Ko::SimpleStrict => Ko::Positional,
            Ko::Simple | Ko::Geneva | Ko::None => self.ko,
            Ko::Positional | Ko::Situational | Ko::NaturalSituational => self.ko,
        };
        Self { ko, ..self.clone() }.for_katago()
    }

    /// The nearest rule set that `kgs-rules` can name.
    pub fn for_kgs(&self) -> &'static str {
        match self.ko.for_katago() {
            _ if self.scoring.is_territory() => "japanese",
            KataGoKo::Situational if self.suicide => "new_zealand",
            KataGoKo::Situational => "aga",
            KataGoKo::Simple | KataGoKo::Positional => "chinese",
        }
    }

    /// KataGo's `friendlyPassOk`: area is counted, with the dead stones lifted.
    pub fn has_friendly_pass(&self) -> bool {
        !self.traits().scores_territory && self.dead_stones.are_agreed()
    }
}

/// The ko rules that KataGo's networks know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KataGoKo {
    Simple,
    Positional,
    Situational,
}

impl Ko {
    /// The nearest of KataGo's.
    pub fn for_katago(self) -> KataGoKo {
        match self {
            Self::Simple | Self::SimpleStrict | Self::None => KataGoKo::Simple,
            Self::Positional | Self::Geneva => KataGoKo::Positional,
            Self::Situational | Self::NaturalSituational => KataGoKo::Situational,
        }
    }
}

fn squeezed(name: &str) -> String {
    name.replace([' ', '-', '_'], "").to_ascii_lowercase()
}

fn switch(key: &'static str, text: &str) -> Result<bool, RulesError> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(RulesError::Value { key, value: shortened(text), wanted: "true or false".to_owned() }),
    }
}

/// The fields of an object or of a string, with their values.
fn fields(text: &str) -> Result<Vec<(String, String)>, RulesError> {
    if text.trim_start().starts_with('{') {
        let object: Map<String, Value> =
            serde_json::from_str(text).map_err(|error| RulesError::Json(error.to_string()))?;
        let bare = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        return Ok(object.into_iter().map(|(field, value)| (field, bare(value))).collect());
    }
    match string_fields(text) {
        Some((fields, true)) => Ok(fields),
        _ => Err(RulesError::unknown("rules", text, NAMES.iter().flat_map(|(names, _)| *names).copied())),
    }
}

/// The fields with which a string starts, and whether they are all of it.
fn string_fields(text: &str) -> Option<(Vec<(String, String)>, bool)> {
    let string = text.replace(' ', "").to_ascii_lowercase();
    let (rest, fields) = many1(string_field).parse(&string).ok()?;
    let fields = fields.into_iter().map(|(field, value)| (field.to_owned(), value.to_owned()));
    Some((fields.collect(), rest.is_empty()))
}

/// One field of a string in lower case.
fn string_field(text: &str) -> IResult<&str, (&str, &str)> {
    let bit = || recognize(one_of("01"));
    alt((
        (tag("komi"), recognize_float),
        (tag("ko"), alt((tag("simple"), tag("positional"), tag("situational"), tag("spight")))),
        (alt((tag("scoring"), tag("score"))), alt((tag("area"), tag("territory")))),
        (tag("tax"), alt((tag("none"), tag("seki"), tag("all")))),
        (value("suicide", tag("sui")), bit()),
        (value("hasButton", tag("button")), bit()),
        (value("whiteHandicapBonus", tag("whb")), alt((tag("n-1"), tag("n"), tag("0")))),
        (value(FRIENDLY_PASS, tag("fpok")), bit()),
    ))
    .parse(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<KataGoRules, RulesError> {
        KataGoRules::parse(text, &"bga komi=6.5".parse().unwrap())
    }

    #[test]
    fn names_objects_and_strings_mean_what_they_do_to_katago() {
        let japanese = r#"{"friendlyPassOk":false,"hasButton":false,"ko":"SIMPLE","scoring":"TERRITORY",
                           "suicide":false,"tax":"SEKI","whiteHandicapBonus":"0"}"#;
        for (text, rules) in [
            (japanese, "japanese"),
            (r#"{"ko":"SIMPLE","score":"TERRITORY","suicide":false}"#, "japanese"),
            ("koSIMPLEscoreTERRITORYtaxSEKIsui0", "japanese"),
            ("{}", "tromp_taylor komi=6.5"),
            (r#"{"suicide":false,"komi":7.5}"#, "cgos"),
            ("sui0 koSITUATIONAL whbN-1 fpok1 komi7.5", "aga"),
            (
                "koSITUATIONALscoreTERRITORYtaxNONEsui0whbN-1komi7.5",
                "aga scoring=territory pass_stones=false",
            ),
            ("whbNfpok1komi8", "ing tie=draw"),
            ("TrompTaylor", "tromp_taylor komi=6.5"),
            ("new zealand", "new_zealand komi=6.5"),
            ("Ancient_Territory", "japanese tax=all"),
            ("Chinese-OGS", "chinese komi=6.5"),
        ] {
            let (read, wanted) = (read(text).unwrap().rules, rules.parse::<Rules>().unwrap());
            assert_eq!(Rules { preset: wanted.preset, ..read }, wanted, "{text}");
        }
        assert_eq!(read(japanese).unwrap().rules.to_string(), "japanese");
        assert_eq!(read("Japanese").unwrap().json(), japanese.parse::<Value>().unwrap());
    }

    #[test]
    fn the_object_of_every_name_reads_back() {
        for name in NAMES.iter().flat_map(|(names, _)| *names) {
            let named = read(name).unwrap();
            let again = read(&named.json().to_string()).unwrap();
            assert_eq!(Rules { preset: named.rules.preset, ..again.rules }, named.rules, "{name}");
        }
    }

    #[test]
    fn a_refusal_names_its_cause() {
        for (text, cause) in [
            ("japanes", "nearest are japanese"),
            ("koSIMPLEscore", "unknown rules"),
            ("koSPIGHT", "`spight` is no value for ko"),
            (r#"{"sucide":true}"#, "nearest are suicide"),
            (r#"{"friendlyPassOk":null}"#, "true or false"),
            (r#"{"scoring":"TERRITORY","hasButton":true}"#, "the button belongs to area scoring"),
            (r#"{"ko":"#, "syntax error"),
        ] {
            let refusal = read(text).unwrap_err().to_string();
            assert!(refusal.contains(cause), "{text}: {refusal}");
        }
    }
}
