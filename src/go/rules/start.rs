//! The stones that are on the board before the first move.

use std::fmt;
use std::sync::Arc;

use nom::bytes::complete::is_not;
use nom::character::complete::{alpha1, char};
use nom::combinator::all_consuming;
use nom::multi::separated_list1;
use nom::sequence::separated_pair;
use nom::{IResult, Parser};

use super::Colour;
use super::text::{normalised, shortened};
use crate::go::topology::{MAX_POINTS, Point, Topology};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Start {
    #[default]
    Empty,
    /// Two stones of each colour, crosswise in the middle of a grid.
    Cross,
    /// A list that has a name and a board of its own.
    Traditional(&'static Tradition),
    /// Each stone's colour and the name of its point, by colour.
    Stones(Arc<[(Colour, String)]>),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Tradition {
    name: &'static str,
    side: usize,
    stones: &'static str,
}

static TRADITIONS: [Tradition; 2] = [
    Tradition { name: "tibetan", side: 17, stones: "black:C7,C15,G3,L15,P3,P11/white:C3,C11,G15,L3,P7,P15" },
    Tradition {
        name: "sunjang",
        side: 19,
        stones: "black:D10,D16,G4,G16,K10,N4,N16,Q4,Q10/white:D4,D7,D13,K4,K16,Q7,Q13,Q16",
    },
];

/// `black:C3,D4/white:C4`. No point's name has a comma or a slash.
fn lists(text: &str) -> IResult<&str, Vec<(Colour, Vec<&str>)>> {
    let points = separated_list1(char(','), is_not(",/ \t\r\n\""));
    let list = separated_pair(alpha1.map_opt(Colour::parse), char(':'), points);
    all_consuming(separated_list1(char('/'), list)).parse(text)
}

fn read_stones(text: &str) -> Option<Arc<[(Colour, String)]>> {
    let lists = lists(text).ok()?.1.into_iter();
    let stones =
        lists.flat_map(|(colour, names)| names.into_iter().map(move |name| (colour, name.to_uppercase())));
    let mut stones: Vec<_> = stones.take(MAX_POINTS + 1).collect();
    stones.sort_by_key(|&(colour, _)| colour);
    (stones.len() <= MAX_POINTS).then(|| stones.into())
}

impl Start {
    pub(super) fn parse(text: &str) -> Option<Self> {
        match &*normalised(text) {
            "empty" => Some(Self::Empty),
            "cross" => Some(Self::Cross),
            name => match TRADITIONS.iter().find(|tradition| tradition.name == name) {
                Some(tradition) => Some(Self::Traditional(tradition)),
                None => read_stones(text).map(Self::Stones),
            },
        }
    }

    /// The stones, or why they do not fit the board.
    pub fn stones(&self, topology: &Topology) -> Result<Vec<(Point, Colour)>, String> {
        match self {
            Self::Empty => Ok(Vec::new()),
            Self::Cross => cross(topology).ok_or_else(|| "a cross needs a grid of at least 2x2".to_owned()),
            Self::Traditional(Tradition { side, stones, .. }) => {
                if topology.shape().square() != Some((*side, *side)) {
                    return Err(format!("these stones belong on square:{side}"));
                }
                placed(&read_stones(stones).expect("a built-in list"), topology)
            }
            Self::Stones(stones) => placed(stones, topology),
        }
    }
}

/// Where Dots servers put it.
fn cross(topology: &Topology) -> Option<Vec<(Point, Colour)>> {
    let (width, height) = topology.shape().grid()?;
    let (x, y) = (width as i32 / 2, height as i32 / 2);
    let stones = [(0, 1, Colour::Black), (1, 0, Colour::Black), (0, 0, Colour::White), (1, 1, Colour::White)];
    stones.into_iter().map(|(right, up, colour)| Some((topology.at(x + right, y + up)?, colour))).collect()
}

fn placed(stones: &[(Colour, String)], topology: &Topology) -> Result<Vec<(Point, Colour)>, String> {
    let mut is_taken = vec![false; topology.len()];
    let place = |(colour, name): &(Colour, String)| {
        let point =
            topology.point(name).ok_or_else(|| format!("the board has no point {}", shortened(name)))?;
        if std::mem::replace(&mut is_taken[usize::from(point)], true) {
            return Err(format!("{name} is given twice"));
        }
        Ok((point, *colour))
    };
    stones.iter().map(place).collect()
}

impl fmt::Display for Start {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => out.write_str("empty"),
            Self::Cross => out.write_str("cross"),
            Self::Traditional(tradition) => out.write_str(tradition.name),
            Self::Stones(stones) => {
                let list = |stones: &[(Colour, String)]| {
                    let names: Vec<&str> = stones.iter().map(|(_, name)| name.as_str()).collect();
                    format!("{}:{}", stones[0].0, names.join(","))
                };
                out.write_str(&stones.chunk_by(|a, b| a.0 == b.0).map(list).collect::<Vec<_>>().join("/"))
            }
        }
    }
}
