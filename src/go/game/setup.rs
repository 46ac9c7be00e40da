//! Starting positions and handicap placement.

use crate::go::rules::{ByColour, Colour, Rules, Start};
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

    /// The start that the rules give.
    pub fn standard(rules: &Rules, topology: &Topology) -> Self {
        let names = match rules.setup {
            Start::Empty => ["", ""],
            Start::Tibetan => ["C7 C15 G3 L15 P3 P11", "C3 C11 G15 L3 P7 P15"],
        };
        let stones = names.into_iter().zip(Colour::ALL).flat_map(|(names, colour)| {
            names.split_whitespace().filter_map(move |name| Some((topology.point(name)?, colour)))
        });
        Self { stones: stones.collect(), ..Self::empty(rules) }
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
