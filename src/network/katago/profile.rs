//! Whom a human network is to imitate, under KataGo's names, and the inputs that tell it so.

use std::f64::consts::TAU;
use std::fmt;
use std::ops::RangeInclusive;

use jiff::civil::date;

use super::PROFILE_INPUTS;
use crate::go::rules::Colour;

const YEARS: RangeInclusive<i16> = 1800..=2023;
/// Ranks are counted down from 9 dan, which is 1, to 20 kyu.
const RANKS: RangeInclusive<u8> = 1..=29;
const FIRST_KYU: u8 = 10;

/// The first input of each group.
mod input {
    /// Whether the mover is a person, then whether the opponent is.
    pub const PEOPLE: usize = 0;
    /// The mover's, then the opponent's: as many ones as the rank's number.
    pub const RANKS: [usize; 2] = [6, 40];
    /// A half stands for "perhaps".
    pub const UNRATED: usize = 74;
    pub const UNKNOWN_CLOCK: usize = 75;
    pub const BYO_YOMI: usize = 79;
    /// Main time, a period's time, the periods, and the stones in a Canadian period.
    pub const TIMES: usize = 82;
    pub const AREA: usize = 86;
    /// A cosine and a sine for each of 32 cycles.
    pub const DATE: usize = 87;
    /// The source of the records: KGS, GoGoD or Go4Go.
    pub const KGS: usize = 153;
    pub const GOGOD: usize = 156;
    pub const GO4GO: usize = 157;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HumanProfile {
    /// Black's rank and White's, with the openings from before AlphaZero or after it.
    Amateurs {
        ranks: [u8; 2],
        is_modern: bool,
    },
    Professionals {
        year: i16,
    },
}

fn rank_name(rank: u8) -> String {
    if rank < FIRST_KYU { format!("{}d", FIRST_KYU - rank) } else { format!("{}k", rank + 1 - FIRST_KYU) }
}

impl HumanProfile {
    /// The names that [`Self::parse`] takes, for a message.
    pub const FORMS: &str = "rank_20k to rank_9d, preaz_20k to preaz_9d, two ranks as in rank_5k_2d, or proyear_1800 to proyear_2023";

    pub fn parse(name: &str) -> Option<Self> {
        let rank = |text: &str| RANKS.into_iter().find(|&rank| rank_name(rank) == text);
        match name.split_once('_')? {
            ("proyear", year) => {
                Some(Self::Professionals { year: year.parse().ok().filter(|year| YEARS.contains(year))? })
            }
            (style @ ("rank" | "preaz"), ranks) => {
                let (black, white) = ranks.split_once('_').unwrap_or((ranks, ranks));
                Some(Self::Amateurs { ranks: [rank(black)?, rank(white)?], is_modern: style == "rank" })
            }
            _ => None,
        }
    }

    /// Each profile stands for one kind of record among those that the network was trained on.
    pub(super) fn inputs(self, mover: Colour, points: usize) -> [f32; PROFILE_INPUTS] {
        let mut inputs = [0.0; PROFILE_INPUTS];
        let (mut ranks, day, [main_time, period, periods]) = match self {
            Self::Amateurs { ranks, is_modern } => {
                (inputs[input::UNRATED], inputs[input::BYO_YOMI], inputs[input::KGS]) = (0.5, 1.0, 1.0);
                (ranks, if is_modern { date(2020, 3, 1) } else { date(2016, 9, 1) }, [1200.0, 30.0, 5.0])
            }
            Self::Professionals { year } => {
                inputs[input::UNKNOWN_CLOCK] = 1.0;
                inputs[if year <= 2020 { input::GOGOD } else { input::GO4GO }] = 1.0;
                ([1, 1], date(year, 6, 1), [0.0; 3])
            }
        };
        if mover == Colour::White {
            ranks.reverse();
        }
        inputs[input::PEOPLE..][..2].fill(1.0);
        for (start, rank) in input::RANKS.into_iter().zip(ranks) {
            inputs[start..][..rank.into()].fill(1.0);
        }
        inputs[input::TIMES..][..4].copy_from_slice(&[
            0.4 * (libm::log(main_time + 60.0) - 6.5),
            0.3 * (libm::log(period + 1.0) - 3.0),
            0.5 * (libm::log(periods + 2.0) - 1.5),
            0.25 * (libm::log(2.0) - 1.5),
        ]);
        inputs[input::AREA] = 0.5 * libm::log(points as f64 / 361.0);
        // The cycles lengthen evenly, from one week to 80,000.
        let weeks = day.duration_since(date(1970, 1, 1)).as_hours() as f64 / (7.0 * 24.0);
        for cycle in 0..32 {
            let angle = TAU * weeks / libm::pow(80_000.0, cycle as f64 / 31.0);
            inputs[input::DATE + 2 * cycle..][..2].copy_from_slice(&[libm::cos(angle), libm::sin(angle)]);
        }
        inputs.map(|input| input as f32)
    }
}

impl fmt::Display for HumanProfile {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Professionals { year } => write!(out, "proyear_{year}"),
            Self::Amateurs { ranks: [black, white], is_modern } => {
                write!(out, "{}_{}", if is_modern { "rank" } else { "preaz" }, rank_name(black))?;
                if black == white { Ok(()) } else { write!(out, "_{}", rank_name(white)) }
            }
        }
    }
}
