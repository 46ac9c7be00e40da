//! Numbers as people write them in records: `6,5`, `6½`, `6 1/2`, `六目半`, `3又3/4子`.

use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{char, digit0, digit1, one_of, space0, u8 as small};
use nom::combinator::{not, opt, recognize, value};
use nom::error::{Error, ErrorKind};
use nom::sequence::{delimited, preceded, separated_pair, terminated};
use nom::{IResult, Parser};

const NUMERALS: &str = "零一二三四五六七八九";
/// Longer words come before their beginnings.
const LABELS: [&str; 9] = ["komi", "黑贴", "黑貼", "贴", "貼", "コミ", "込", "덤", "공제"];
const POINTS: [&str; 11] = ["points", "point", "pts", "pt", "moku", "目", "点", "點", "집", "路", "줄"];
const STONES: [&str; 5] = ["stones", "stone", "zi", "子", "점"];

/// The number at the start of a text.
#[derive(Debug, PartialEq)]
pub struct Amount {
    pub value: f64,
    /// Whether its unit is the stone.
    pub in_stones: bool,
    /// What follows the number and its unit.
    pub tail: String,
}

pub fn amount(text: &str) -> Option<Amount> {
    let text: String = text.trim().to_lowercase().chars().map(plain).collect();
    if let Some(value) = text.parse().ok().filter(|value: &f64| value.is_finite()) {
        return Some(Amount { value, in_stones: false, tail: String::new() });
    }
    let unit = || opt(preceded(space0, alt((value(false, any_of(&POINTS)), value(true, any_of(&STONES))))));
    let whole = terminated(decimal, not(char('/')));
    let joint = delimited(space0, opt(any_of(&["and a", "and", "又", "と", "+", "-", "&"])), space0);
    let sign =
        delimited((opt(any_of(&LABELS)), space0), opt(any_of(&["-", "+", "逆贴", "逆貼", "逆コミ"])), space0);
    let (tail, (sign, whole, first_unit, part, last_unit)) =
        (sign, opt(whole), unit(), opt(preceded(joint, fraction)), unit()).parse(&text).ok()?;
    let size =
        whole.or(part).map(|_| whole.unwrap_or(0.0) + part.unwrap_or(0.0)).filter(|size| size.is_finite())?;
    Some(Amount {
        value: if sign.is_some_and(|sign| sign != "+") { -size } else { size },
        in_stones: first_unit.or(last_unit).unwrap_or(false),
        tail: tail.trim().to_owned(),
    })
}

/// A whole number with at most a unit after it.
pub fn count(text: &str) -> Option<usize> {
    let Amount { value, tail, .. } = amount(text)?;
    (tail.is_empty() && value >= 0.0 && value.fract() == 0.0).then_some(value as usize)
}

fn plain(character: char) -> char {
    let digit = |value: usize| char::from(b'0' + value as u8);
    match character {
        ',' | '，' | '、' | '。' => '.',
        '−' | '–' => '-',
        '⁄' => '/',
        // The full-width forms of ASCII.
        '！'..='～' => char::from((u32::from(character) - 0xFEE0) as u8),
        _ if character.is_whitespace() => ' ',
        _ => NUMERALS.chars().position(|numeral| numeral == character).map_or(character, digit),
    }
}

fn any_of<'a>(words: &'static [&'static str]) -> impl Fn(&'a str) -> IResult<&'a str, &'a str> {
    move |text| {
        let found = words.iter().find_map(|&word| tag::<_, _, ()>(word).parse(text).ok());
        found.ok_or(nom::Err::Error(Error::new(text, ErrorKind::Tag)))
    }
}

fn decimal(text: &str) -> IResult<&str, f64> {
    alt((recognize((digit0, char('.'), digit1)), digit1)).map_res(str::parse).parse(text)
}

/// Less than one.
fn fraction(text: &str) -> IResult<&str, f64> {
    let proper = |(above, below): (u8, u8)| (above < below).then(|| f64::from(above) / f64::from(below));
    alt((
        value(0.25, char('¼')),
        value(0.5, alt((recognize(one_of("½半반")), tag("half")))),
        value(0.75, char('¾')),
        separated_pair(small, char('/'), small).map_opt(proper),
    ))
    .parse(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_a_number_counts() {
        for (text, value, in_stones, tail) in [
            ("6,5", 6.5, false, ""),
            ("６．５", 6.5, false, ""),
            ("6 1/2", 6.5, false, ""),
            ("6-1/2 points", 6.5, false, ""),
            ("−5½", -5.5, false, ""),
            ("1/2", 0.5, false, ""),
            ("半目", 0.5, false, ""),
            ("コミ六目半", 6.5, false, ""),
            ("6집반", 6.5, false, ""),
            ("6 and a half", 6.5, false, ""),
            ("逆贴5目", -5.0, false, ""),
            ("黑贴3又3/4子", 3.75, true, ""),
            ("2¾ stones", 2.75, true, ""),
            ("6.5.5", 6.5, false, ".5"),
            ("6 5", 6.0, false, "5"),
        ] {
            assert_eq!(amount(text), Some(Amount { value, in_stones, tail: tail.to_owned() }), "{text}");
        }
        assert_eq!(["", "inf", "nan", "目", "61/2", "1/0"].map(amount), [const { None }; 6]);
        assert_eq!(["19路", "2.0", "2.5", "-1", "9 or so"].map(count), [Some(19), Some(2), None, None, None]);
    }
}
