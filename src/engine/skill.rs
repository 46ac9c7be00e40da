//! How well an engine is asked to play: at a level, or like a person of some rank.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub const STRONGEST_LEVEL: u8 = 10;

/// In stones of handicap from 1 kyu: 30 kyu is -29, and 1 dan is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(pub(super) i8);

impl Rank {
    pub const WEAKEST: Self = Self::kyu(30);
    pub const STRONGEST: Self = Self::dan(3);

    pub(super) const fn kyu(number: i8) -> Self {
        Self(1 - number)
    }

    pub(super) const fn dan(number: i8) -> Self {
        Self(number)
    }

    /// Strongest first.
    pub fn all() -> impl Iterator<Item = Self> {
        (Self::WEAKEST.0..=Self::STRONGEST.0).rev().map(Self)
    }
}

impl fmt::Display for Rank {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.0 > 0 { write!(out, "{}d", self.0) } else { write!(out, "{}k", 1 - self.0) }
    }
}

impl FromStr for Rank {
    type Err = String;

    /// Takes `8k`, `8 kyu`, `2D` and `2-dan`.
    fn from_str(text: &str) -> Result<Self, String> {
        let short = text.to_ascii_lowercase().replace([' ', '-'], "").replace("kyu", "k").replace("dan", "d");
        let found = Self::all().find(|rank| rank.to_string() == short && !text.starts_with('-'));
        found.ok_or_else(|| format!("ranks run from {} to {}", Self::WEAKEST, Self::STRONGEST))
    }
}

/// In JSON a level is a number, and a rank is a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(untagged, expecting = "expected a level or a rank")]
pub enum Skill {
    /// From 1 to [`STRONGEST_LEVEL`].
    Level(u8),
    Rank(Rank),
}

impl Skill {
    pub const FULL: Self = Self::Level(STRONGEST_LEVEL);

    /// Reads a level's number, or a rank.
    pub fn parse(text: &str) -> Option<Self> {
        let level = text.parse().ok().filter(|level| (1..=STRONGEST_LEVEL).contains(level));
        level.map(Self::Level).or_else(|| text.parse().ok().map(Self::Rank))
    }

    pub fn rank(self) -> Option<Rank> {
        if let Self::Rank(rank) = self { Some(rank) } else { None }
    }
}

impl fmt::Display for Skill {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Level(level) => level.fmt(out),
            Self::Rank(rank) => rank.fmt(out),
        }
    }
}

impl Serialize for Rank {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Rank {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rank_is_read_as_people_write_it() {
        for (text, rank) in [("30k", "30k"), ("1K", "1k"), ("8 kyu", "8k"), ("1-dan", "1d"), ("3d", "3d")] {
            assert_eq!(text.parse::<Rank>().unwrap().to_string(), rank);
        }
        for wrong in ["", "k", "0k", "0d", "31k", "9d", "3p", "-3k", "3", "2.5k", "300k", "3kk"] {
            assert!(wrong.parse::<Rank>().unwrap_err().contains("30k"), "{wrong}");
        }
        assert_eq!(Rank::dan(1).0 - Rank::kyu(1).0, 1);
    }
}
