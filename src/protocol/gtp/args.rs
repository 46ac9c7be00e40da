//! A command's arguments, and the readers of those that need no board.

use std::ops::Deref;
use std::str::FromStr;
use std::time::Duration;

use smallvec::SmallVec;

use super::reply::Failure;
use crate::go::rules::Colour;

/// The words after a command's name. The table has checked their number against its usage.
pub struct Args<'a> {
    text: &'a str,
    words: SmallVec<[&'a str; 4]>,
    comment: &'a [u8],
}

impl<'a> Args<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, words: text.split_ascii_whitespace().collect(), comment: &[] }
    }

    pub fn followed_by(self, comment: &'a [u8]) -> Self {
        Self { comment, ..self }
    }

    /// The rest of the line, from its `#`.
    pub fn comment(&self) -> &'a [u8] {
        self.comment
    }

    /// All of the arguments, spaced as they came.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The words two at a time.
    pub fn pairs(&self) -> Result<impl Iterator<Item = (&'a str, &'a str)>, Failure> {
        match self.words.as_chunks() {
            (pairs, []) => Ok(pairs.iter().map(|&[first, second]| (first, second))),
            (_, [odd, ..]) => {
                Err(Failure::syntax(format!("the arguments come in pairs, and {odd} is left over")))
            }
        }
    }
}

impl<'a> Deref for Args<'a> {
    type Target = [&'a str];

    fn deref(&self) -> &Self::Target {
        &self.words
    }
}

/// A whole number that fits `T`.
pub fn integer<T: FromStr>(word: &str) -> Result<T, Failure> {
    word.parse().map_err(|_| Failure::syntax(format!("{word} is not a whole number in range")))
}

/// A finite number.
pub fn number(word: &str) -> Result<f64, Failure> {
    let number = word.parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| Failure::syntax(format!("{word} is not a number")))
}

/// A time in seconds. A negative one, which a bridge reports when it is late, is zero.
pub fn seconds(word: &str) -> Result<Duration, Failure> {
    // More than thirty years would overflow a deadline on some systems.
    Ok(Duration::from_secs_f64(number(word)?.clamp(0.0, 1e9).abs()))
}

pub fn colour(word: &str) -> Result<Colour, Failure> {
    Colour::parse(word).ok_or_else(|| Failure::syntax(format!("{word} is not a colour")))
}

pub fn boolean(word: &str) -> Result<bool, Failure> {
    match word.to_ascii_lowercase().as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(Failure::syntax(format!("{word} is neither true nor false"))),
    }
}

/// GoGui puts a path that holds spaces in double quotes.
pub fn unquoted(text: &str) -> String {
    text.replace('"', "")
}
