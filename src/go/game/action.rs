//! One `play` or `genmove`.

use smallvec::SmallVec;

use crate::go::topology::{Point, Topology};

/// What a player does. A turn is one or more actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Action {
    Place(Point),
    /// Two stones at once, the lower index first: see [`Action::pair`].
    Pair(Point, Point),
    /// A Medusa stone's move, from and to.
    Jump(Point, Point),
    /// The pie rule: the two people exchange colours.
    Swap,
    Pass,
}

impl Action {
    pub fn pair(a: Point, b: Point) -> Self {
        Self::Pair(a.min(b), a.max(b))
    }

    /// Reads `C3`, `C3+E5`, `D1-F1`, `swap` or `pass`, in any letter case.
    pub fn parse(text: &str, topology: &Topology) -> Option<Self> {
        let two = |sign| {
            let (a, b) = text.split_once(sign)?;
            topology.point(a).zip(topology.point(b))
        };
        let word = |word: &str, action| text.eq_ignore_ascii_case(word).then_some(action);
        (topology.point(text).map(Self::Place))
            .or_else(|| word("pass", Self::Pass))
            .or_else(|| word("swap", Self::Swap))
            .or_else(|| two('+').map(|(a, b)| Self::pair(a, b)))
            .or_else(|| two('-').map(|(from, to)| Self::Jump(from, to)))
    }

    /// The spelling that [`Action::parse`] reads: upper-case points, lower-case words.
    pub fn name(self, topology: &Topology) -> String {
        match self {
            Self::Place(point) => topology.name(point).to_owned(),
            Self::Pair(a, b) => format!("{}+{}", topology.name(a), topology.name(b)),
            Self::Jump(from, to) => format!("{}-{}", topology.name(from), topology.name(to)),
            Self::Swap => "swap".to_owned(),
            Self::Pass => "pass".to_owned(),
        }
    }

    /// The points on which it puts a stone.
    #[inline]
    pub fn landings(self) -> SmallVec<[Point; 2]> {
        match self {
            Self::Place(point) | Self::Jump(_, point) => SmallVec::from_buf_and_len([point; 2], 1),
            Self::Pair(a, b) => SmallVec::from_buf([a, b]),
            Self::Swap | Self::Pass => SmallVec::new(),
        }
    }
}
