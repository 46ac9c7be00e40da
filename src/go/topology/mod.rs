//! Boards as graphs: points, neighbours, names, sides, rings and drawing coordinates.
//!
//! A [`Shape`] names a board, and `grids` or `graph` builds its [`Topology`].

mod graph;
mod grids;
mod layout;
mod shape;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub use graph::Graph;
pub use grids::column_name;
pub use shape::{MAX_SIDE, Shape, ShapeError};

/// A point's index. Square grids are numbered row by row from the top left.
pub type Point = u16;
/// The column and row in a point's name, both from 1.
pub type Coordinates = (i32, i32);

/// The most points on any board. Liberty sums need indices below 4,096, and one is the wall's.
pub const MAX_POINTS: usize = 4000;
/// The most neighbours of one point, again so that liberty sums stay exact.
pub const MAX_DEGREE: usize = 63;

/// A list of points for each point, in one flat array.
#[derive(Debug, Default)]
pub struct PointLists {
    starts: Vec<u32>,
    points: Vec<Point>,
}

impl PointLists {
    pub fn new(lists: &[Vec<Point>]) -> Self {
        let mut flat = Self { starts: vec![0], points: Vec::new() };
        for list in lists {
            flat.points.extend(list);
            flat.starts.push(flat.points.len() as u32);
        }
        flat
    }

    #[inline]
    pub fn of(&self, point: Point) -> &[Point] {
        let at = usize::from(point);
        &self.points[self.starts[at] as usize..self.starts[at + 1] as usize]
    }
}

/// What a board builder provides. Empty fields mean that the board has no such thing.
#[derive(Default)]
struct TopologyParts {
    names: Vec<String>,
    neighbours: Vec<Vec<Point>>,
    coordinates: Vec<Coordinates>,
    surrounds: Vec<[Point; 8]>,
    sides: Vec<u8>,
    rings: Vec<[Point; 6]>,
}

/// The points of a board and how they are joined.
#[derive(Debug)]
pub struct Topology {
    shape: Shape,
    names: Vec<String>,
    by_name: FxHashMap<String, Point>,
    neighbours: PointLists,
    diagonals: PointLists,
    quads: Vec<[Point; 4]>,
    surrounds: Vec<[Point; 8]>,
    coordinates: Vec<Coordinates>,
    by_coordinates: FxHashMap<Coordinates, Point>,
    sides: Vec<u8>,
    rings: Vec<[Point; 6]>,
    rings_through: PointLists,
    drawing: OnceLock<Vec<(f64, f64)>>,
}

impl Topology {
    pub fn new(shape: &Shape) -> Self {
        let TopologyParts { names, neighbours, coordinates, surrounds, mut sides, rings } =
            grids::parts(shape);
        let wall = names.len() as Point;
        sides.resize(names.len(), 0);
        let mut diagonals = vec![Vec::new(); names.len()];
        for (list, surround) in diagonals.iter_mut().zip(&surrounds) {
            list.extend(surround[4..].iter().filter(|&&point| point != wall));
        }
        let mut rings_through = vec![Vec::new(); names.len()];
        for (index, ring) in rings.iter().enumerate() {
            ring.iter().for_each(|&point| rings_through[usize::from(point)].push(index as u16));
        }
        let padded = |list: &Vec<Point>| {
            (list.len() <= 4).then(|| std::array::from_fn(|at| list.get(at).copied().unwrap_or(wall)))
        };
        Self {
            shape: shape.clone(),
            by_name: names.iter().cloned().zip(0..).collect(),
            names,
            quads: neighbours.iter().map(padded).collect::<Option<_>>().unwrap_or_default(),
            neighbours: PointLists::new(&neighbours),
            diagonals: PointLists::new(&diagonals),
            surrounds,
            by_coordinates: coordinates.iter().copied().zip(0..).collect(),
            coordinates,
            sides,
            rings,
            rings_through: PointLists::new(&rings_through),
            drawing: OnceLock::new(),
        }
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The number of points, which is never zero.
    #[inline]
    pub fn len(&self) -> usize {
        self.names.len()
    }

    #[inline]
    pub fn points(&self) -> Range<Point> {
        0..self.wall()
    }

    /// The index that pads fixed-size lists. It is not a point.
    #[inline]
    pub fn wall(&self) -> Point {
        self.names.len() as Point
    }

    /// Distinct, and never the point itself, even on a narrow torus.
    #[inline]
    pub fn neighbours(&self, point: Point) -> &[Point] {
        self.neighbours.of(point)
    }

    /// Empty off square grids.
    #[inline]
    pub fn diagonals(&self, point: Point) -> &[Point] {
        self.diagonals.of(point)
    }

    /// Every point's neighbours, padded with the wall. Empty if some point has more than four.
    #[inline]
    pub fn quads(&self) -> &[[Point; 4]] {
        &self.quads
    }

    /// Every point's N, E, S, W, NE, SE, SW and NW, padded with the wall. Empty off square grids.
    #[inline]
    pub fn surrounds(&self) -> &[[Point; 8]] {
        &self.surrounds
    }

    /// In upper case.
    pub fn name(&self, point: Point) -> &str {
        &self.names[usize::from(point)]
    }

    /// The point of that name, in any letter case.
    pub fn point(&self, name: &str) -> Option<Point> {
        self.by_name.get(name).or_else(|| self.by_name.get(&name.to_uppercase())).copied()
    }

    /// A graph's points have none.
    #[inline]
    pub fn coordinates(&self, point: Point) -> Option<Coordinates> {
        self.coordinates.get(usize::from(point)).copied()
    }

    pub fn at(&self, column: i32, row: i32) -> Option<Point> {
        self.by_coordinates.get(&(column, row)).copied()
    }

    /// Bit `i` is set if the point lies on side `i`. Sides are numbered going round the board.
    #[inline]
    pub fn sides(&self, point: Point) -> u8 {
        self.sides[usize::from(point)]
    }

    /// The small hexagons of a honeycomb or Medusa board, each in order round its centre.
    pub fn rings(&self) -> &[[Point; 6]] {
        &self.rings
    }

    pub fn rings_through(&self, point: Point) -> impl Iterator<Item = &[Point; 6]> {
        self.rings_through.of(point).iter().map(|&ring| &self.rings[usize::from(ring)])
    }

    /// Whether some ring through `point` has only points that are `own`.
    #[inline]
    pub fn is_in_ring(&self, point: Point, own: impl Fn(Point) -> bool) -> bool {
        self.rings_through(point).any(|ring| ring.iter().all(|&point| own(point)))
    }

    /// Where to draw each point: x to the right and y down, from zero, with neighbours about 1 apart.
    pub fn drawing(&self) -> &[(f64, f64)] {
        self.drawing.get_or_init(|| layout::drawing(self))
    }

    /// The connected set round `start` whose points are `inside`. It skips points that are `seen`, and marks its own.
    pub fn flood(&self, start: Point, seen: &mut [bool], inside: impl Fn(Point) -> bool) -> Vec<Point> {
        let mut found = vec![start];
        seen[usize::from(start)] = true;
        let mut done = 0;
        while let Some(&point) = found.get(done) {
            done += 1;
            for &next in self.neighbours(point) {
                if !seen[usize::from(next)] && inside(next) {
                    seen[usize::from(next)] = true;
                    found.push(next);
                }
            }
        }
        found
    }

    /// For each point, the fewest steps to it from one of the `starts`. `None` where that is more than `most`.
    pub fn steps_from(&self, starts: &[Point], walk: Walk, most: usize) -> Vec<Option<usize>> {
        let (mut steps, mut queue) = (vec![None; self.len()], VecDeque::new());
        queue.extend(starts.iter().map(|&start| (start, 0)));
        while let Some((point, distance)) = queue.pop_front().filter(|&(_, distance)| distance <= most) {
            // A diagonal may be the wall, which has no entry.
            if let Some(unknown @ None) = steps.get_mut(usize::from(point)) {
                *unknown = Some(distance);
                let diagonals = self.diagonals(point).iter().filter(|_| walk == Walk::WithDiagonals);
                queue
                    .extend(self.neighbours(point).iter().chain(diagonals).map(|&next| (next, distance + 1)));
            }
        }
        steps
    }

    /// Whether one of the `points` is within so many `steps` of one of the `others`, along the lines.
    pub fn is_within(&self, steps: usize, points: &[Point], others: &[Point]) -> bool {
        let distances = self.steps_from(points, Walk::Lines, steps);
        others.iter().any(|&other| distances[usize::from(other)].is_some())
    }
}

/// What counts as one step.
#[derive(Clone, Copy, PartialEq)]
pub enum Walk {
    Lines,
    WithDiagonals,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn board(text: &str) -> Topology {
        Topology::new(&Shape::parse(text, false).unwrap())
    }

    #[test]
    fn edges_run_both_ways_and_never_repeat() {
        let grids = ["square:5x3", "torus:1", "torus:2x3", "cylinder:2", "cube:1", "cube:2", "cube:4"];
        for text in grids.into_iter().chain(["hex:3", "honeycomb:2", "medusa:4"]) {
            let board = board(text);
            for point in board.points() {
                let near = board.neighbours(point);
                for (at, &other) in near.iter().enumerate() {
                    assert!(other != point && !near[..at].contains(&other), "{text}");
                    assert!(board.neighbours(other).contains(&point), "{text}");
                }
            }
        }
    }

    #[test]
    fn boards_have_their_known_sizes_and_symmetries() {
        let expected = [
            ("square:52", 2704, 8, 0),
            ("square:4x3", 12, 4, 0),
            ("line:5", 5, 2, 0),
            ("cylinder:4", 16, 4, 0),
            ("cube:4", 64, 4, 0),
            ("hex:6", 91, 12, 0),
            ("honeycomb:4", 96, 12, 37),
            ("medusa:10", 210, 12, 61),
        ];
        for (text, points, symmetries, rings) in expected {
            let board = board(text);
            let found = (board.len(), board.symmetries().len(), board.rings().len());
            assert_eq!(found, (points, symmetries, rings));
            assert_eq!(board.shape().points(), points);
        }
    }

    #[test]
    fn a_graph_is_drawn_with_its_points_apart() {
        let petersen = board("edges:a/b,b/c,c/d,d/e,e/a,a/f,b/g,c/h,d/i,e/j,f/h,h/j,j/g,g/i,i/f,lone");
        let drawing = petersen.drawing();
        for (at, a) in drawing.iter().enumerate() {
            assert!(drawing[..at].iter().all(|b| (a.0 - b.0).hypot(a.1 - b.1) > 0.7));
        }
    }
}
