//! Nil, Gurvich and Gol'berg's game on the matrix of a seki.
//!
//! Rows are Black's groups, columns White's, and an entry counts the dame that two groups share. A
//! move fills a dame, or the eye of an opposing group that has no dame left. The first capture wins
//! and two passes draw.

use std::fmt;

use nom::character::complete::{char, u8 as number};
use nom::combinator::all_consuming;
use nom::multi::separated_list1;
use nom::{IResult, Parser};

use super::Stop;

/// The most groups that one colour may have.
pub const MAX_GROUPS: usize = 16;
/// The most positions that solving one matrix may visit. Each takes a byte.
const MAX_POSITIONS: u64 = 1 << 26;

/// Why a matrix cannot be solved.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NilError {
    #[error("interrupted")]
    Stopped,
    #[error("expected rows of numbers from 0 to 255, as in 1,2/2,1")]
    Syntax,
    #[error("the rows of the matrix differ in length")]
    Ragged,
    #[error("a matrix has 1 to {MAX_GROUPS} rows and columns")]
    Size,
    #[error("{0} needs a 0 or a 1 for each of the {1} groups")]
    Eyes(&'static str, usize),
    #[error("every group needs a dame, but a row or column is all zero")]
    NoDame,
    #[error("too large to solve: the limit is {0} positions")]
    TooLarge(u64),
}

/// The result for the side that moves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NilOutcome {
    Loss,
    Draw,
    Win,
}

impl fmt::Display for NilOutcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["loss", "draw", "win"][*self as usize])
    }
}

/// What kind of position a matrix is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SekiClass {
    /// A draw whoever starts, and every move but a pass loses.
    Complete,
    /// A draw whoever starts, with a safe move left.
    Incomplete,
    NotSeki,
}

impl fmt::Display for SekiClass {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["complete_seki", "incomplete_seki", "not_seki"][*self as usize])
    }
}

/// A solved position: the best that Black and White can each get by a move other than a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NilValue([NilOutcome; 2]);

impl NilValue {
    /// The results of Black moving first and of White moving first. A pass draws unless the other
    /// side has a winning move.
    pub fn outcomes(self) -> [NilOutcome; 2] {
        [0, 1].map(|side| match self.0[1 - side] {
            NilOutcome::Win => self.0[side],
            _ => self.0[side].max(NilOutcome::Draw),
        })
    }

    pub fn class(self) -> SekiClass {
        match self.0[0].max(self.0[1]) {
            NilOutcome::Loss => SekiClass::Complete,
            NilOutcome::Draw => SekiClass::Incomplete,
            NilOutcome::Win => SekiClass::NotSeki,
        }
    }

    /// The low four bits hold the verdict. Above them is what moving *into* it is worth to each side.
    fn pack(self) -> u8 {
        let [black, white] = self.outcomes().map(|outcome| 2 - outcome as u8);
        self.0[0] as u8 | (self.0[1] as u8) << 2 | white << 4 | black << 6
    }
}

impl fmt::Display for NilValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [black, white] = self.outcomes();
        write!(f, "{} black_first={black} white_first={white}", self.class())
    }
}

fn outcome(bits: u8) -> NilOutcome {
    [NilOutcome::Loss, NilOutcome::Draw, NilOutcome::Win, NilOutcome::Win][usize::from(bits & 3)]
}

/// A position of Nil.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NilMatrix {
    rows: Vec<Vec<u8>>,
    /// The eyes of Black's groups, then of White's.
    eyes: [Vec<u8>; 2],
}

fn numbers(text: &str) -> IResult<&str, Vec<u8>> {
    separated_list1(char(','), number).parse(text)
}

impl NilMatrix {
    /// Checks a description. Eyes that are not given are absent.
    pub fn new(rows: Vec<Vec<u8>>, eyes: [Option<Vec<u8>>; 2]) -> Result<Self, NilError> {
        let counts = [rows.len(), rows.first().map_or(0, Vec::len)];
        if rows.iter().any(|row| row.len() != counts[1]) {
            return Err(NilError::Ragged);
        }
        if counts.iter().any(|count| !(1..=MAX_GROUPS).contains(count)) {
            return Err(NilError::Size);
        }
        let eyes = [0, 1].map(|side| eyes[side].clone().unwrap_or_else(|| vec![0; counts[side]]));
        for (side, key) in ["black_eyes", "white_eyes"].into_iter().enumerate() {
            if eyes[side].len() != counts[side] || eyes[side].iter().any(|&eye| eye > 1) {
                return Err(NilError::Eyes(key, counts[side]));
            }
        }
        let bare_row = rows.iter().any(|row| row.iter().all(|&dame| dame == 0));
        if bare_row || (0..counts[1]).any(|column| rows.iter().all(|row| row[column] == 0)) {
            return Err(NilError::NoDame);
        }
        Ok(Self { rows, eyes })
    }

    /// Reads `1,2/2,1`, and each colour's eyes as `0,1`.
    pub fn parse(rows: &str, eyes: [Option<&str>; 2]) -> Result<Self, NilError> {
        let (_, rows) =
            all_consuming(separated_list1(char('/'), numbers)).parse(rows).map_err(|_| NilError::Syntax)?;
        // An unreadable list becomes an empty one, which `new` refuses by name.
        let list = |text| all_consuming(numbers).parse(text).map(|(_, list)| list).unwrap_or_default();
        Self::new(rows, eyes.map(|text| text.map(list)))
    }

    pub fn solve(&self) -> Result<NilValue, NilError> {
        self.solve_until(&|| false)
    }

    pub fn solve_until(&self, stop: Stop) -> Result<NilValue, NilError> {
        let mut last = NilValue([NilOutcome::Loss; 2]);
        self.solve_all(MAX_POSITIONS, stop, |_, verdict| last = verdict)?;
        Ok(last)
    }

    /// Solves every position that play can reach from this one, which comes last. `visit` gets the
    /// entries, row by row, of each one in which nothing is captured.
    pub fn solve_all(
        &self,
        limit: u64,
        stop: Stop,
        mut visit: impl FnMut(&[u8], NilValue),
    ) -> Result<(), NilError> {
        let (height, width) = (self.rows.len(), self.rows[0].len());
        let cells = height * width;
        // A position is a number in mixed radix: its entries, then the eyes. Moves only lower it.
        let tops = [self.rows.concat(), self.eyes.concat()].concat();
        let mut digits = Vec::new();
        let mut size = 1_u64;
        for (place, &top) in tops.iter().enumerate().filter(|&(_, &top)| top > 0) {
            let groups = match place.checked_sub(cells) {
                None => [place / width, height + place % width],
                Some(group) => [group, group],
            };
            digits.push(Digit { place, top, stride: size as usize, groups });
            size *= u64::from(top) + 1;
            if size > limit {
                return Err(NilError::TooLarge(limit));
            }
        }
        let mut table = vec![0_u8; size as usize];
        let mut values = vec![0_u8; tops.len()];
        let mut liberties = vec![0_u32; height + width];
        for index in 1..table.len() {
            if index % (1 << 16) == 0 && stop() {
                return Err(NilError::Stopped);
            }
            for digit in &digits {
                let old = values[digit.place];
                let new = if old == digit.top { 0 } else { old + 1 };
                values[digit.place] = new;
                for &group in &digit.groups[..if digit.place < cells { 2 } else { 1 }] {
                    liberties[group] = liberties[group] + u32::from(new) - u32::from(old);
                }
                if new > 0 {
                    break;
                }
            }
            if liberties.contains(&0) {
                continue;
            }
            let mut best = [0_u8; 2];
            for digit in digits.iter().filter(|digit| values[digit.place] > 0) {
                let last = digit.groups.map(|group| liberties[group] == 1);
                let worth = if digit.place >= cells {
                    let black_group = digit.groups[0] < height;
                    [last[0] && !black_group, last[0] && black_group].map(|wins| 2 * u8::from(wins))
                } else if last[0] || last[1] {
                    [2 * u8::from(last[1]), 2 * u8::from(last[0])]
                } else {
                    let next = table[index - digit.stride];
                    [next >> 4 & 3, next >> 6]
                };
                best = [best[0].max(worth[0]), best[1].max(worth[1])];
            }
            let verdict = NilValue(best.map(outcome));
            table[index] = verdict.pack();
            visit(&values[..cells], verdict);
        }
        Ok(())
    }

    /// The eyes in the words that `kalpa-nil` reads.
    pub fn describe_eyes(&self) -> String {
        format!("black_eyes={} white_eyes={}", listed(&self.eyes[0]), listed(&self.eyes[1]))
    }
}

/// An entry or an eye that is not zero at the start.
struct Digit {
    place: usize,
    top: u8,
    stride: usize,
    /// The row and the column that it gives liberties to; for an eye, its one group twice.
    groups: [usize; 2],
}

fn listed(numbers: &[u8]) -> String {
    numbers.iter().map(u8::to_string).collect::<Vec<_>>().join(",")
}

/// Writes rows as `1,2/2,1`.
pub fn describe_rows(rows: &[Vec<u8>]) -> String {
    rows.iter().map(|row| listed(row)).collect::<Vec<_>>().join("/")
}

impl fmt::Display for NilMatrix {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&describe_rows(&self.rows))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn solve(rows: &str, eyes: [Option<&str>; 2]) -> Result<String, NilError> {
        Ok(NilMatrix::parse(rows, eyes)?.solve()?.to_string())
    }

    const COMPLETE: &str = "complete_seki black_first=draw white_first=draw";

    #[test]
    fn the_papers_matrices_are_complete() {
        for rows in ["2", "1,1/1,1", "1,2/2,1", "2,2/2,2", "2,0/0,2"] {
            assert_eq!(solve(rows, [None; 2]).unwrap(), COMPLETE, "{rows}");
        }
        assert_eq!(solve("1", [Some("1"); 2]).unwrap(), COMPLETE);
        assert_eq!(solve("1/1", [Some("1,1"), None]).unwrap(), COMPLETE);
    }

    #[test]
    fn a_safe_dame_makes_a_seki_incomplete() {
        assert!(solve("3,2/2,3", [None; 2]).unwrap().starts_with("incomplete_seki"));
    }

    #[test]
    fn an_eye_beats_no_eye() {
        let verdict = solve("3", [Some("1"), None]).unwrap();
        assert_eq!(verdict, "not_seki black_first=win white_first=loss");
    }

    #[test]
    fn the_mover_wins_when_both_colours_are_emptied() {
        assert_eq!(solve("1", [None; 2]).unwrap(), "not_seki black_first=win white_first=win");
    }

    #[test]
    fn bad_matrices_are_refused_by_cause() {
        assert_eq!(solve("1,x", [None; 2]), Err(NilError::Syntax));
        assert_eq!(solve("256", [None; 2]), Err(NilError::Syntax));
        assert_eq!(solve("1,2/3", [None; 2]), Err(NilError::Ragged));
        assert_eq!(solve("1,0/1,0", [None; 2]), Err(NilError::NoDame));
        assert_eq!(solve("1,1", [None, Some("1")]), Err(NilError::Eyes("white_eyes", 2)));
        assert_eq!(solve("1", [Some("2"), None]), Err(NilError::Eyes("black_eyes", 1)));
        assert_eq!(solve(&["1"; 17].join(","), [None; 2]), Err(NilError::Size));
        assert_eq!(solve("255,255/255,255", [None; 2]), Err(NilError::TooLarge(MAX_POSITIONS)));
    }
}
