//! The rules string: a preset, then `key=value` overrides.

use std::fmt;
use std::str::FromStr;

use nom::branch::alt;
use nom::bytes::complete::{is_not, take_till, take_till1};
use nom::character::complete::{char, multispace0};
use nom::combinator::opt;
use nom::multi::fold_many1;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::{Key, Preset, Rules};

/// Why a rules string was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RulesError {
    #[error("unknown {what} `{name}`; the nearest are {nearest}")]
    Unknown { what: &'static str, name: String, nearest: String },
    #[error("`{value}` is no value for {key}, which takes {wanted}")]
    Value { key: &'static str, value: String, wanted: String },
    #[error("board: {0}")]
    Board(String),
    #[error("expected key=value at `{0}`")]
    Syntax(String),
    #[error("syntax error: {0}")]
    Json(String),
    #[error("{settings} is impossible: {reason}")]
    Conflict { settings: String, reason: String },
}

impl RulesError {
    pub(super) fn unknown<'a>(what: &'static str, name: &str, known: impl Iterator<Item = &'a str>) -> Self {
        let name = shortened(name);
        let mut known: Vec<(f64, &str)> =
            known.map(|other| (strsim::jaro_winkler(&name, other), other)).collect();
        known.sort_by(|a, b| b.0.total_cmp(&a.0));
        let nearest: Vec<&str> = known.iter().take(3).map(|&(_, other)| other).collect();
        Self::Unknown { what, name, nearest: nearest.join(", ") }
    }
}

/// Names ignore case, and `-` equals `_`.
pub(super) fn normalised(name: &str) -> String {
    name.to_ascii_lowercase().replace('-', "_")
}

/// As much of a user's text as a message should quote.
pub(super) fn shortened(text: &str) -> String {
    text.chars().take(40).collect()
}

fn name(text: &str) -> IResult<&str, &str> {
    preceded(multispace0, take_till1(|letter: char| letter.is_whitespace() || letter == '=')).parse(text)
}

/// `=value`. Double quotes protect the spaces in a path.
fn value(text: &str) -> IResult<&str, String> {
    let quoted = delimited(char('"'), take_till(|letter| letter == '"'), char('"'));
    let pieces = fold_many1(alt((quoted, is_not(" \t\r\n\""))), String::new, |value, piece| value + piece);
    preceded(char('='), pieces).parse(text)
}

impl Rules {
    /// Reads a rules string that comes from a record or a page, and so may not name a file.
    pub fn parse_without_files(text: &str) -> Result<Self, RulesError> {
        Ok(Self::parse(text, false)?.0)
    }

    /// Also lists the keys that `text` spells out. With no preset, they apply to the default rules.
    pub fn parse(text: &str, may_read_files: bool) -> Result<(Self, Vec<&'static Key>), RulesError> {
        let (mut rest, mut rules) = match (name, opt(char('='))).parse(text) {
            Ok((rest, (preset, None))) => (rest, Preset::named(preset)?.rules()),
            Ok(_) => (text, Self::default()),
            Err(_) => return Err(RulesError::Syntax(shortened(text))),
        };
        let mut keys = Vec::new();
        while !rest.trim().is_empty() {
            let (after, (key, value)) =
                (name, value).parse(rest).map_err(|_| RulesError::Syntax(shortened(rest.trim())))?;
            let key = Key::named(key)?;
            key.apply(&mut rules, &value, may_read_files)?;
            keys.push(key);
            rest = after;
        }
        rules.validate()?;
        Ok((rules, keys))
    }

    /// Changes one key, without checking it against the others.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), RulesError> {
        Key::named(key)?.apply(self, value, true)
    }

    /// The same rules, in a form whose rules string names no file.
    pub fn self_contained(&self) -> Self {
        Self { board: self.board.self_contained(), ..self.clone() }
    }
}

impl FromStr for Rules {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        Ok(Self::parse(text, true)?.0)
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.preset.name)?;
        for key in self.changed_keys() {
            let value = key.value(self);
            let quote = if value.contains(char::is_whitespace) { "\"" } else { "" };
            write!(out, " {}={quote}{value}{quote}", key.name)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::{KEYS, PRESETS};
    use super::*;

    fn refusal(text: &str) -> String {
        text.parse::<Rules>().unwrap_err().to_string()
    }

    #[test]
    fn every_listed_value_of_every_preset_reads_back_or_names_a_conflict() {
        for preset in PRESETS {
            assert_eq!(preset.name.parse(), Ok(preset.rules()));
            for (key, word) in KEYS.iter().flat_map(|key| key.words.iter().map(move |word| (key, word))) {
                match format!("{} {}={word}", preset.name, key.name).parse::<Rules>() {
                    Ok(rules) => {
                        assert_eq!(key.value(&rules), *word);
                        assert_eq!(rules.to_string().parse(), Ok(rules));
                    }
                    Err(error) => {
                        assert!(error.to_string().contains(&format!("{}={word}", key.name)), "{error}")
                    }
                }
            }
        }
    }

    #[test]
    fn names_ignore_case_and_hyphens() {
        let rules: Rules =
            "New-Zealand  KO=Natural-Situational Handicap-Bonus=N-1 board=Square:9X13".parse().unwrap();
        assert_eq!(
            rules.to_string(),
            "new_zealand board=square:9x13 handicap_bonus=n-1 ko=natural_situational"
        );
        assert!(rules.is_ordinary());
        assert!(!"go pie=true".parse::<Rules>().unwrap().is_ordinary());
    }

    #[test]
    fn a_refusal_names_its_cause() {
        assert!(refusal("japanes").contains("nearest are japanese"));
        assert!(refusal("go sucide=true").contains("nearest are suicide"));
        assert!(refusal("go board=hexx:3").contains("nearest are hex"));
        assert!(refusal("go board=square:53").contains("from 1 to 52"));
        assert!(refusal("go komi=inf").contains("a number"));
        assert!(refusal("go komi").contains("key=value"));
        assert!(refusal("multi_hexgo pie=true").contains("players=3 pie=true"));
        assert!(refusal("gonnect series=2").contains("a swap answers a single stone"));
        assert!(refusal("go series=10").contains("digits from 1 to 9"));
        assert!(refusal("go setup=C3").contains("such as black:C3"));
        assert!(refusal("go board=3 setup=b:D4").contains("no point D4"));
        assert!(refusal("go setup=b:D4/w:d4").contains("D4 is given twice"));
        assert!(refusal("go setup=red:D4").contains("red does not play"));
        assert!(refusal("hexgo setup=cross").contains("needs a grid"));
        assert!(refusal("sunjang board=13").contains("square:19"));
    }

    #[test]
    fn a_setup_has_one_spelling() {
        let rules: Rules = "multi_hexgo setup=R:f6/w:e6/Black:g6/W:d6".parse().unwrap();
        assert_eq!(rules.to_string(), "multi_hexgo setup=black:G6/white:E6,D6/red:F6");
        assert_eq!(rules.to_string().parse(), Ok(rules));
    }

    #[test]
    fn a_graph_file_with_spaces_in_its_path_reads_back_and_can_be_inlined() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("My Board.txt");
        std::fs::write(&path, "\u{feff}# a kite\r\nlone\r\n\r\nhub a\r\nb c # tail\r\nHUB c\r\na hub\r\n")
            .unwrap();
        let rules: Rules = format!("go board=graph:\"{}\"", path.display()).parse().unwrap();
        assert_eq!(rules.to_string().parse().as_ref(), Ok(&rules));
        assert!(Rules::parse_without_files(&rules.to_string()).is_err());
        let inline = rules.self_contained().to_string();
        assert_eq!(inline, "go board=edges:LONE,HUB,HUB/A,B,HUB/C,B/C");
        assert_eq!(Rules::parse_without_files(&inline), Ok(rules));
    }
}
