//! KataGo's config files: `key = value` lines, and `#` comments.

use nom::branch::alt;
use nom::bytes::complete::{is_not, take_while, take_while1};
use nom::character::complete::{char, space0};
use nom::combinator::{all_consuming, opt, rest};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("line {0} is not of the form key = value")]
    Line(usize),
    #[error("line {0}: @include is not supported; give each file its own -config")]
    Include(usize),
    #[error("`{0:.40}` is not of the form key=value")]
    Item(String),
}

/// Keys and values in the order given, so that a later value overrides an earlier one.
#[derive(Default)]
pub struct KataGoConfig(Vec<(String, String)>);

fn entry(text: &str) -> IResult<&str, (String, String)> {
    let key = take_while1(|letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    let quoted = delimited(char('"'), take_while(|letter| letter != '"'), char('"'));
    let value = alt((quoted, opt(is_not("#")).map(|value| value.unwrap_or("").trim())));
    all_consuming((key, delimited(space0, char('='), space0), value, space0, opt(preceded(char('#'), rest))))
        .map(|(key, _, value, ..): (&str, _, &str, _, _)| (key.to_owned(), value.to_owned()))
        .parse(text.trim())
}

impl KataGoConfig {
    pub fn add_file(&mut self, text: &str) -> Result<(), ConfigError> {
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if line.starts_with("@include") {
                return Err(ConfigError::Include(number));
            }
            if !line.is_empty() && !line.starts_with('#') {
                self.0.push(entry(line).map_err(|_| ConfigError::Line(number))?.1);
            }
        }
        Ok(())
    }

    /// Adds the entries of `-override-config`, which commas separate. A piece with no `=` continues the value before
    /// it, since a path may hold a comma.
    pub fn add_list(&mut self, text: &str) -> Result<(), ConfigError> {
        let start = self.0.len();
        for item in text.split(',').filter(|item| !item.trim().is_empty()) {
            match (item.split_once('='), self.0[start..].last_mut()) {
                (Some((key, value)), _) => self.0.push((key.trim().to_owned(), value.trim().to_owned())),
                (None, Some((_, value))) => value.extend([",", item]),
                (None, None) => return Err(ConfigError::Item(item.to_owned())),
            }
        }
        Ok(())
    }

    pub fn take(&mut self, key: &str) -> Option<String> {
        self.0
            .extract_if(.., |(known, _)| known == key)
            .last()
            .map(|(_, value)| value)
            .filter(|value| !value.is_empty())
    }

    /// The last value of each key. An empty value unsets the key.
    pub fn into_entries(self) -> impl Iterator<Item = (String, String)> {
        let mut seen = rustc_hash::FxHashSet::default();
        let latest: Vec<_> = self.0.into_iter().rev().filter(|(key, _)| seen.insert(key.clone())).collect();
        latest.into_iter().rev().filter(|(_, value)| !value.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_values_overrule_and_damage_is_named() {
        let mut config = KataGoConfig::default();
        config.add_file("# one\n\n a = 1 # two\nb=\"x # y\"\nc\t=\tthree words\nd = 4").unwrap();
        config.add_list("a=2, homeDataDir=C:\\Smith, J\\go,d=").unwrap();
        let entries: Vec<_> = config.into_entries().map(|(key, value)| format!("{key}={value}")).collect();
        assert_eq!(entries, ["b=x # y", "c=three words", "a=2", "homeDataDir=C:\\Smith, J\\go"]);
        for (text, cause) in
            [("a = 1\nb", "line 2 is not"), ("= 1", "line 1 is not"), ("@include x", "not supported")]
        {
            assert!(
                KataGoConfig::default().add_file(text).unwrap_err().to_string().contains(cause),
                "{text}"
            );
        }
    }
}
