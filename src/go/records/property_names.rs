//! The names of properties, and the small pieces of grammar around them.

use nom::bytes::complete::take_while;
use nom::character::complete::{char, satisfy};
use nom::combinator::{peek, recognize};
use nom::sequence::terminated;
use nom::{IResult, Parser};

/// Names that some programs write in full.
const LONG_NAMES: [(&str, &str); 16] = [
    ("ADDBLACK", "AB"),
    ("ADDEMPTY", "AE"),
    ("ADDWHITE", "AW"),
    ("BLACK", "B"),
    ("COMMENT", "C"),
    ("DATE", "DT"),
    ("GAME", "GM"),
    ("HANDICAP", "HA"),
    ("KOMI", "KM"),
    ("PLAYER", "PL"),
    ("PLAYERBLACK", "PB"),
    ("PLAYERWHITE", "PW"),
    ("RESULT", "RE"),
    ("RULES", "RU"),
    ("SIZE", "SZ"),
    ("WHITE", "W"),
];

/// White space, the end-of-file mark of DOS, and the no-break spaces of text pasted from a web page.
pub fn is_blank(byte: u8) -> bool {
    byte <= b' ' || byte == 0xC2 || byte == 0xA0
}

pub fn blank(input: &[u8]) -> IResult<&[u8], &[u8]> {
    take_while(is_blank).parse(input)
}

pub fn after_blank(input: &[u8]) -> &[u8] {
    blank(input).map_or(input, |(rest, _)| rest)
}

/// A word that is followed by `[`.
pub fn name(input: &[u8]) -> IResult<&[u8], &[u8]> {
    let word = (
        satisfy(|first| first.is_ascii_alphabetic()),
        take_while(|byte: u8| byte.is_ascii_alphanumeric() || byte == b'_'),
    );
    terminated(recognize(word), (blank, peek(char('[')))).parse(input)
}

/// `AddBlack`, `ADDBLACK` and `ab` are all `AB`. A short name is left as it is, so a record that is written and
/// read again keeps its properties.
pub fn short_name(name: &[u8]) -> String {
    let name = String::from_utf8_lossy(name);
    if let Some((_, short)) = LONG_NAMES.iter().find(|(long, _)| long.eq_ignore_ascii_case(&name)) {
        return (*short).to_owned();
    }
    let capitals: String = name.chars().filter(char::is_ascii_uppercase).collect();
    let is_spelled_out = name.len() > 2
        && (1..name.len()).contains(&capitals.len())
        && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    if is_spelled_out { short_name(capitals.as_bytes()) } else { name.to_ascii_uppercase() }
}
