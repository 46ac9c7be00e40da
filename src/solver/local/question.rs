//! What is at stake in a fight, and how one can end.

use std::fmt;

use crate::go::board::Board;
use crate::go::rules::Colour;
use crate::go::topology::Point;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Side {
    #[default]
    Owner,
    Attacker,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Owner, Self::Attacker];

    pub fn other(self) -> Self {
        if self == Self::Owner { Self::Attacker } else { Self::Owner }
    }

    pub fn prefers(self, grade: Grade, other: Grade) -> bool {
        if self == Self::Owner { grade > other } else { grade < other }
    }

    /// Converts a value for the owner to one for this side, or back.
    pub fn view(self, value: f32) -> f32 {
        if self == Self::Owner { value } else { 1.0 - value }
    }
}

/// What the owner has to achieve. Players ask about the first three. The others come from rules that define life.
#[derive(Clone, Debug, PartialEq)]
pub enum Aim {
    /// One of the stones lives, better with two eyes than in seki. A stone that recaptures on their points joins them.
    Live,
    /// The same, but five liberties or a seki are enough.
    FiveLiberties,
    /// The chain is joined to the one on these points.
    Connect(Vec<Point>),
    /// The chain is never captured.
    Survive,
    /// The chain is never captured, or its owner gets a permanent stone on one of its points or of these.
    Replace(Vec<Point>),
    /// A two-eye-formation on one of its points.
    TwoEyes,
}

/// How a fight ends for the owner, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Dead,
    /// The owner has to find the first ko threat.
    BadKo,
    /// The attacker has to find the first ko threat.
    GoodKo,
    Seki,
    Alive,
}

impl Grade {
    pub const ALL: [Self; 5] = [Self::Dead, Self::BadKo, Self::GoodKo, Self::Seki, Self::Alive];

    /// For the owner, from 0 to 1.
    pub fn value(self) -> f32 {
        [0.0, 0.35, 0.55, 0.85, 1.0][self as usize]
    }

    pub fn nearest(value: f32) -> Self {
        let distance = |grade: &Self| (grade.value() - value).abs();
        Self::ALL.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(Self::Dead)
    }
}

/// How far a verdict can be trusted, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Certainty {
    Estimated,
    /// Proved, if the chains that reach out of the region are safe, and the board has the ko threats that it assumes.
    Local,
    Proved,
}

impl fmt::Display for Certainty {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(["estimated", "local", "proved"][*self as usize])
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub owner: Colour,
    /// The stones at stake, in whole chains. None, to ask only about a permanent stone.
    pub points: Vec<Point>,
    pub aim: Aim,
    pub first: Side,
}

impl Question {
    /// About the chain on `stone`, with the attacker to move.
    pub fn about(board: &Board, stone: Point, aim: Aim) -> Self {
        let owner = board.stone(stone).unwrap_or(Colour::Black);
        Self { owner, points: board.stones(board.chain(stone)).collect(), aim, first: Side::Attacker }
    }

    pub fn side_of(&self, colour: Colour) -> Side {
        if colour == self.owner { Side::Owner } else { Side::Attacker }
    }

    pub fn colour_of(&self, side: Side) -> Colour {
        if side == Side::Owner { self.owner } else { self.owner.opponent() }
    }

    pub(super) fn extra_points(&self) -> &[Point] {
        if let Aim::Replace(points) | Aim::Connect(points) = &self.aim { points } else { &[] }
    }
}
