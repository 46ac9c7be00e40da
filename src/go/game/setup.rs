//! Starting positions and handicap placement.

use crate::go::rules::{ByColour, Colour, Rules};
use crate::go::topology::{Point, Topology};

/// A position to start from. Its stones stand as given: nothing is captured, and no liberty is needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    pub stones: Vec<(Point, Colour)>,
    pub to_move: Colour,
    /// From 1.
    pub turn: u32,
    /// Stones that each colour has taken.
    pub prisoners: ByColour<u32>,
    /// The number of handicap stones, whether they are among `stones` or open the game as plays.
    pub handicap: u32,
}

impl Setup {
    pub fn empty(rules: &Rules) -> Self {
        Self {
            stones: Vec::new(),
            to_move: rules.first,
            turn: 1,
            prisoners: ByColour::default(),
            handicap: 0,
        }
    }

    /// The start that the rules give. They must be valid, and `topology` their board's.
    pub fn standard(rules: &Rules, topology: &Topology) -> Self {
        Self { stones: rules.setup.stones(topology).expect("valid rules"), ..Self::empty(rules) }
    }
}

/// GTP's standard points for a handicap, if a board of this shape has that many.
pub fn fixed_handicap(topology: &Topology, stones: usize) -> Option<Vec<Point>> {
    let (width, height) = topology.shape().square()?;
    let most = match width.min(height) {
        ..=6 => 0,
        8.. if width % 2 == 1 && height % 2 == 1 => 9,
        _ => 4,
    };
    if !(2..=most).contains(&stones) {
        return None;
    }
    let lines = |length: usize| {
        let near = if length < 13 { 3 } else { 4 };
        [near, length.div_ceil(2), length + 1 - near].map(|line| line as i32)
    };
    let (columns, rows) = (lines(width), lines(height));
    let around = [(0, 0), (2, 2), (0, 2), (2, 0), (0, 1), (2, 1), (1, 0), (1, 2)];
    let centre = (stones > 4 && stones % 2 == 1).then_some((1, 1));
    let places = around.into_iter().take(stones - centre.iter().len()).chain(centre);
    places.map(|(x, y)| topology.at(columns[x], rows[y])).collect()
}
