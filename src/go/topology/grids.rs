//! Builders for the boards whose points have a column and a row.

use rustc_hash::FxHashMap;

use super::{Coordinates, Point, Shape, TopologyParts};

/// N, E, S, W, NE, SE, SW, NW.
const KING_STEPS: [Coordinates; 8] = [(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)];
/// In order round a cell.
const HEX_STEPS: [Coordinates; 6] = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)];

/// The letters of a column, counted from 1. Square grids skip I.
pub fn column_name(shape: &Shape, column: i32) -> String {
    let letters: &[u8] =
        if !shape.is_hexagonal() { b"ABCDEFGHJKLMNOPQRSTUVWXYZ" } else { b"ABCDEFGHIJKLMNOPQRSTUVWXYZ" };
    let (high, low) = ((column - 1) as usize / letters.len(), (column - 1) as usize % letters.len());
    high.checked_sub(1).into_iter().chain([low]).map(|at| char::from(letters[at])).collect()
}

struct CellIndex {
    cells: Vec<Coordinates>,
    points: FxHashMap<Coordinates, Point>,
}

impl CellIndex {
    fn new(cells: impl Iterator<Item = Coordinates>) -> Self {
        let cells: Vec<Coordinates> = cells.collect();
        Self { points: cells.iter().copied().zip(0..).collect(), cells }
    }

    fn around(&self, (x, y): Coordinates, steps: &[Coordinates]) -> Vec<Point> {
        steps.iter().filter_map(|(dx, dy)| self.points.get(&(x + dx, y + dy)).copied()).collect()
    }

    fn each<T>(&self, of: impl Fn(Coordinates) -> T) -> Vec<T> {
        self.cells.iter().copied().map(of).collect()
    }

    fn named(self, shape: &Shape, parts: TopologyParts) -> TopologyParts {
        let names = self.each(|(x, y)| format!("{}{y}", column_name(shape, x)));
        TopologyParts { names, coordinates: self.cells, ..parts }
    }
}

fn bits<const N: usize>(flags: [bool; N]) -> u8 {
    flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u8::from(flag))
}

pub(super) fn parts(shape: &Shape) -> TopologyParts {
    match *shape {
        Shape::Square { width, height }
        | Shape::Cylinder { width, height }
        | Shape::Torus { width, height } => square(shape, width.into(), height.into()),
        Shape::Hex { side } => hex(shape, side.into(), false),
        Shape::Medusa { side } => hex(shape, side.into(), true),
        Shape::Honeycomb { side } => honeycomb(shape, side.into()),
        Shape::Cube { side } => cube(shape, side.into()),
        Shape::Graph(ref graph) => graph.parts(),
    }
}

fn square(shape: &Shape, width: i32, height: i32) -> TopologyParts {
    let [wrap_x, wrap_y] = shape.wraps();
    let cells = CellIndex::new((1..=height).rev().flat_map(|y| (1..=width).map(move |x| (x, y))));
    let wall = cells.cells.len() as Point;
    let wrapped =
        |at: i32, length: i32, wraps: bool| if wraps { (at - 1).rem_euclid(length) + 1 } else { at };
    let surrounds = cells.each(|(x, y)| {
        KING_STEPS.map(|(dx, dy)| {
            let cell = (wrapped(x + dx, width, wrap_x), wrapped(y + dy, height, wrap_y));
            cells.points.get(&cell).copied().filter(|_| cell != (x, y)).unwrap_or(wall)
        })
    });
    let distinct = |surround: &[Point; 8]| {
        let is_new = |&at: &usize| surround[at] != wall && !surround[..at].contains(&surround[at]);
        (0..4).filter(is_new).map(|at| surround[at]).collect()
    };
    let sides = cells.each(|(x, y)| {
        bits([y == 1 && !wrap_y, x == width && !wrap_x, y == height && !wrap_y, x == 1 && !wrap_x])
    });
    let neighbours = surrounds.iter().map(distinct).collect();
    cells.named(shape, TopologyParts { neighbours, surrounds, sides, ..TopologyParts::default() })
}

fn cube(shape: &Shape, side: i32) -> TopologyParts {
    let cells = CellIndex::new((1..=side).rev().flat_map(|y| (1..=side * side).map(move |x| (x, y))));
    let neighbours = cells.each(|cell @ (x, _)| {
        let in_layer = [-1, 1].into_iter().filter(|dx| (x - 1 + dx).div_euclid(side) == (x - 1) / side);
        let steps = [(0, 1), (0, -1), (side, 0), (-side, 0)].into_iter().chain(in_layer.map(|dx| (dx, 0)));
        cells.around(cell, &steps.collect::<Vec<_>>())
    });
    cells.named(shape, TopologyParts { neighbours, ..TopologyParts::default() })
}

fn hex(shape: &Shape, side: i32, with_holes: bool) -> TopologyParts {
    let last = 2 * side - 1;
    let all = (1..=last)
        .flat_map(|y| (1..=last).map(move |x| (x, y)))
        .filter(|(x, y)| side < x + y && x + y < 3 * side);
    let (holes, cells): (Vec<Coordinates>, Vec<Coordinates>) =
        all.partition(|(x, y)| with_holes && x % 2 == 0 && y % 2 == 0);
    let cells = CellIndex::new(cells.into_iter());
    let parts = TopologyParts {
        neighbours: cells.each(|cell| cells.around(cell, &HEX_STEPS)),
        sides: cells.each(|(x, y)| {
            bits([y == 1, x == last, x + y == 3 * side - 1, y == last, x == 1, x + y == side + 1])
        }),
        rings: holes.iter().filter_map(|&hole| cells.around(hole, &HEX_STEPS).try_into().ok()).collect(),
        ..TopologyParts::default()
    };
    cells.named(shape, parts)
}

fn honeycomb(shape: &Shape, side: i32) -> TopologyParts {
    const RING: [Coordinates; 6] = [(0, 0), (1, 1), (2, 1), (3, 0), (2, -1), (1, -1)];
    let on_board = |&(x, y): &Coordinates| {
        let inset = (x / 2 - side).abs();
        inset < y && y < 4 * side - inset && (y - inset) % 2 == 1
    };
    let cells = CellIndex::new(
        (1..4 * side).rev().flat_map(|y| (1..=4 * side).map(move |x| (x, y))).filter(on_board),
    );
    let ring_starts = cells.cells.iter().filter(|(x, _)| x % 2 == 1);
    let parts = TopologyParts {
        neighbours: cells.each(|cell| {
            let out = if cell.0 % 2 == 0 { 1 } else { -1 };
            cells.around(cell, &[(out, 0), (-out, 1), (-out, -1)])
        }),
        rings: ring_starts.filter_map(|&cell| cells.around(cell, &RING).try_into().ok()).collect(),
        ..TopologyParts::default()
    };
    cells.named(shape, parts)
}
