//! How many stones each turn allows.

use std::fmt;

use nom::character::complete::{char, digit0, digit1};
use nom::combinator::all_consuming;
use nom::sequence::delimited;
use nom::{IResult, Parser};

use super::text::normalised;

const MAX_DIGITS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Series {
    Repeating(Pattern),
    /// One stone, and then `step` more in each turn.
    Growing {
        step: u32,
    },
    /// The runs of the Thue-Morse sequence: B WW B W BB WW BB W B WW and so on.
    ThueMorse,
}

/// Some opening turns, and then a cycle that repeats for ever. Both are as short as can be, so equal series have equal
/// patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern {
    stones: [u8; MAX_DIGITS],
    opening: u8,
    cycle: u8,
}

/// Any other row of digits repeats as a whole.
const NAMED: [(&str, Series); 4] = [
    ("1234", Series::Growing { step: 1 }),
    ("1357", Series::Growing { step: 2 }),
    ("1222", Series::of(&[1, 2], 1)),
    ("thue_morse", Series::ThueMorse),
];

impl Pattern {
    pub fn opening(&self) -> &[u8] {
        &self.stones[..self.opening.into()]
    }

    pub fn cycle(&self) -> &[u8] {
        &self.stones[self.opening.into()..][..self.cycle.into()]
    }

    /// The first turn from `earliest` on that has the same place in the pattern as turn `number`.
    #[inline]
    fn wrapped(&self, number: u32, earliest: u32) -> u32 {
        let start = earliest.max(u32::from(self.opening) + 1);
        match self.cycle {
            _ if number <= start => number,
            1 => start,
            cycle => start + (number - start) % u32::from(cycle),
        }
    }
}

impl Default for Series {
    fn default() -> Self {
        Self::of(&[1], 0)
    }
}

impl Series {
    const fn of(turns: &[u8], opening: usize) -> Self {
        let mut stones = [0; MAX_DIGITS];
        stones.split_at_mut(turns.len()).0.copy_from_slice(turns);
        Self::Repeating(Pattern { stones, opening: opening as u8, cycle: (turns.len() - opening) as u8 })
    }

    /// Reads a name, digits that repeat, or digits of which only those in brackets repeat: `1212`, `1(3)`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let name = normalised(text);
        if let Some(&(_, series)) = NAMED.iter().find(|(known, _)| *known == name) {
            return Some(series);
        }
        let (opening, cycle) = digits(text).ok()?.1;
        let mut turns: Vec<u8> = opening.bytes().chain(cycle.bytes()).map(|digit| digit - b'0').collect();
        if turns.len() > MAX_DIGITS || turns.contains(&0) {
            return None;
        }
        let (mut opening, cycle) = (opening.len(), cycle.as_bytes());
        let period =
            (1..=cycle.len()).find(|&length| cycle.chunks(length).all(|part| *part == cycle[..length]))?;
        while opening > 0 && turns[opening - 1] == turns[opening - 1 + period] {
            opening -= 1;
        }
        turns.truncate(opening + period);
        Some(Self::of(&turns, opening))
    }

    /// The stones of turn `number`, which is counted from 1.
    #[inline]
    pub fn stones(&self, number: u32) -> u32 {
        match self {
            Self::Repeating(pattern) => pattern.stones[pattern.wrapped(number, 1) as usize - 1].into(),
            Self::Growing { step } => (number - 1).saturating_mul(*step).saturating_add(1),
            Self::ThueMorse => thue_morse_run(number),
        }
    }

    /// A number that two turns share only if the same lengths follow from both. The first turn shares it with no other,
    /// since a head start may lengthen that.
    pub fn phase(&self, number: u32) -> u32 {
        match self {
            Self::Repeating(pattern) => pattern.wrapped(number, 2),
            Self::Growing { .. } | Self::ThueMorse => number,
        }
    }

    /// Whether every turn after the first is a single stone.
    pub fn is_single_after_first(&self) -> bool {
        matches!(self, Self::Repeating(pattern) if pattern.opening <= 1 && pattern.cycle() == [1])
    }

    /// Whether long and short turns recur, so that it matters all game long who had the first.
    pub(super) fn is_uneven(&self) -> bool {
        matches!(self, Self::Repeating(pattern) if pattern.cycle > 1)
    }
}

/// The opening and the cycle.
fn digits(text: &str) -> IResult<&str, (&str, &str)> {
    let bracketed = (digit0, delimited(char('('), digit1, char(')')));
    all_consuming(bracketed.or(digit1.map(|cycle| ("", cycle)))).parse(text)
}

/// The length of a run. Counting the sequence's terms from 0, a run starts at each that has an even number of trailing
/// zero bits.
fn thue_morse_run(number: u32) -> u32 {
    let starts_up_to = |term: u64| {
        let multiples = std::iter::successors(Some(term), |&rest| (rest >= 4).then_some(rest / 4));
        multiples.map(|rest| rest - rest / 2).sum::<u64>()
    };
    // Two terms in three start a run, so the next run's start is within a few terms of this.
    let (number, mut next) = (u64::from(number), u64::from(number) * 3 / 2);
    while starts_up_to(next) < number {
        next += 1;
    }
    while starts_up_to(next - 1) >= number {
        next -= 1;
    }
    1 + (next - 1).trailing_zeros() % 2
}

impl fmt::Display for Series {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = NAMED.iter().find(|(_, series)| series == self).map(|&(name, _)| name);
        let (Self::Repeating(pattern), None) = (self, name) else {
            return out.write_str(name.unwrap_or_default());
        };
        let [opening, cycle] = [pattern.opening(), pattern.cycle()]
            .map(|turns| turns.iter().map(u8::to_string).collect::<String>());
        // `12` would be taken for twelve.
        let plain = cycle.repeat((4 / cycle.len()).max(1));
        if Self::parse(&plain) == Some(*self) {
            out.write_str(&plain)
        } else {
            write!(out, "{opening}({cycle})")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_series_has_its_turns_and_one_spelling() {
        for (text, turns, spelling) in [
            ("1", "11111111", "1111"),
            ("1234", "12345678", "1234"),
            ("1357", "13579111315", "1357"),
            ("1222", "12222222", "1222"),
            ("122(22)", "12222222", "1222"),
            ("2", "22222222", "2222"),
            ("1(21)", "12121212", "1212"),
            ("112", "11211211", "112"),
            ("12341234", "12341234", "(1234)"),
            ("(1222)", "12221222", "(1222)"),
            ("91(32)", "91323232", "91(32)"),
            ("Thue-Morse", "12112221", "thue_morse"),
        ] {
            let series = Series::parse(text).unwrap();
            assert_eq!((1..=8).map(|turn| series.stones(turn).to_string()).collect::<String>(), turns);
            assert_eq!(series.to_string(), spelling);
            assert_eq!(Series::parse(spelling), Some(series));
            assert!(series.stones(u32::MAX) > 0);
            for (turn, ahead) in (1..20).flat_map(|turn| (0..6).map(move |ahead| (turn, ahead))) {
                assert_eq!(series.stones(series.phase(turn) + ahead), series.stones(turn + ahead), "{text}");
            }
        }
        for text in ["", "0", "102", "1()", "(1)2", "1,2", "-1", "１", &"12".repeat(17)] {
            assert_eq!(Series::parse(text), None, "{text}");
        }
    }

    #[test]
    fn thue_morse_turns_are_the_runs_of_the_sequence() {
        let terms: Vec<u32> = (0..1u32 << 14).map(|term| term.count_ones() % 2).collect();
        for (number, run) in (1..10_000).zip(terms.chunk_by(|a, b| a == b)) {
            assert_eq!(Series::ThueMorse.stones(number), run.len() as u32, "turn {number}");
        }
    }
}
