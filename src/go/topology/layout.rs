//! Where points are drawn, and the symmetries that follow from that.

use std::f64::consts::TAU;

use rustc_hash::FxHashMap;

use super::{Point, Shape, Topology, Walk};

type Xy = (f64, f64);

/// No two points of a graph are nearer than this: a stone's width, less what rounding may take.
const MIN_GAP: f64 = 0.999;
/// How far a graph's edges are kept from the other points, where moving the points can do it.
const EDGE_CLEARANCE: f64 = 0.55;

pub(super) fn drawing(board: &Topology) -> Vec<Xy> {
    let rise = 0.75f64.sqrt();
    let place = |(x, y): (i32, i32)| match (board.shape(), f64::from(x), f64::from(y)) {
        (Shape::Hex { .. } | Shape::Medusa { .. }, x, y) => (x + y / 2.0, y * rise),
        (Shape::Honeycomb { .. }, _, y) => (f64::from(x / 2) * 1.5 + f64::from(x % 2), -y * rise),
        (&Shape::Cube { side }, x, y) => (x + 0.5 * ((x - 1.0) / f64::from(side)).floor(), -y),
        (_, x, y) => (x, -y),
    };
    let gridded: Option<Vec<Xy>> = board.points().map(|point| board.coordinates(point).map(place)).collect();
    let places = gridded.unwrap_or_else(|| spread_out(board));
    let (left, top) =
        places.iter().fold((f64::MAX, f64::MAX), |least, at| (least.0.min(at.0), least.1.min(at.1)));
    places.iter().map(|(x, y)| (x - left, y - top)).collect()
}

/// Stress minimisation: pairs of points are nudged towards their distance in the graph, with a step that shrinks.
fn spread_out(board: &Topology) -> Vec<Xy> {
    const ROUNDS: usize = 40;
    /// Every point is an anchor in a small graph; in a large one the anchors take turns.
    const ANCHORS_A_ROUND: usize = 150;
    let count = board.len();
    let mut places: Vec<Xy> = (0..count).map(on_spiral).collect();
    let stride = count.div_ceil(ANCHORS_A_ROUND);
    let apart = (count as f64).sqrt();
    for round in 0..ROUNDS {
        let step_size = count as f64 * (0.02 / count as f64).powf(round as f64 / (ROUNDS - 1) as f64);
        for anchor in (round % stride..count).step_by(stride) {
            for (other, steps) in
                board.steps_from(&[anchor as Point], Walk::Lines, count).into_iter().enumerate()
            {
                let wanted = steps.map_or(apart, |steps| steps as f64);
                if other != anchor {
                    nudge(&mut places, (anchor, other), wanted, (step_size / (wanted * wanted)).min(1.0));
                }
            }
        }
    }
    // Stones are one unit wide, so the closest pair sets the scale, within reason: a crowd needs only room for all.
    let gaps = places.iter().enumerate().flat_map(|(at, &a)| places[..at].iter().map(move |&b| gap(a, b)));
    let spread = places.iter().map(|&place| gap(place, places[0])).sum::<f64>() / count as f64;
    let scale = gaps.fold(1.0, f64::min).recip().min((apart / spread).max(2.5));
    enlarge(&mut places, scale);
    clear_edges(board, &mut places);
    separate(&mut places);
    places
}

fn gap(a: Xy, b: Xy) -> f64 {
    ((a.0 - b.0).powi(2) + (a.1 - b.1).powi(2)).sqrt()
}

fn enlarge(places: &mut [Xy], scale: f64) {
    places.iter_mut().for_each(|(x, y)| (*x, *y) = (*x * scale, *y * scale));
}

/// The place of that number on a sunflower's spiral, which fills the plane evenly from the origin.
fn on_spiral(number: usize) -> Xy {
    let (radius, angle) = ((number as f64).sqrt(), number as f64 * (TAU * 0.381_966));
    (radius * angle.cos(), radius * angle.sin())
}

/// Pushes points off the edges that pass them, and off each other. In a dense or large graph some stay in the way, and
/// whoever draws an edge must bend it round them.
fn clear_edges(board: &Topology, places: &mut [Xy]) {
    const ROUNDS: usize = 200;
    const MAX_PAIRS: usize = 50_000;
    /// Pushing a little too far ends the pushing sooner.
    const OVERSHOOT: f64 = 1.05;
    let later = |a: Point| board.neighbours(a).iter().filter(move |&&b| a < b).map(move |&b| [a, b]);
    let edges: Vec<[usize; 2]> = board.points().flat_map(later).map(|ends| ends.map(usize::from)).collect();
    let count = places.len();
    if count * (count + edges.len()) > MAX_PAIRS {
        return;
    }
    for _ in 0..ROUNDS {
        let mut is_clear = true;
        for point in 0..count {
            for &[a, b] in edges.iter().filter(|ends| !ends.contains(&point)) {
                let (along, across, normal) = beside(places[a], places[b], places[point]);
                if (0.0..=1.0).contains(&along) && across.abs() < EDGE_CLEARANCE {
                    let push = (OVERSHOOT * EDGE_CLEARANCE - across.abs()).copysign(across) / 2.0;
                    for (moved, by) in [(point, push), (a, push * (along - 1.0)), (b, -push * along)] {
                        places[moved] = (places[moved].0 + by * normal.0, places[moved].1 + by * normal.1);
                    }
                    is_clear = false;
                }
            }
            for other in 0..point {
                if gap(places[point], places[other]) < MIN_GAP {
                    nudge(places, (point, other), OVERSHOOT, 1.0);
                    is_clear = false;
                }
            }
        }
        if is_clear {
            return;
        }
        enlarge(places, 1.002);
    }
}

/// Where `place` is from the edge: what share of the way along it, how far to its side, and that side's direction.
fn beside(from: Xy, to: Xy, place: Xy) -> (f64, f64, Xy) {
    let length = gap(from, to).max(1e-9);
    let (dx, dy) = ((to.0 - from.0) / length, (to.1 - from.1) / length);
    let (x, y) = (place.0 - from.0, place.1 - from.1);
    ((x * dx + y * dy) / length, y * dx - x * dy, (-dy, dx))
}

/// Moves each point that is too near an earlier one to the nearest place with room.
fn separate(places: &mut [Xy]) {
    let mut by_square: FxHashMap<(i32, i32), Vec<Xy>> = FxHashMap::default();
    let square = |(x, y): Xy| (x.floor() as i32, y.floor() as i32);
    for place in places {
        let has_room = |&trial: &Xy| {
            let (column, row) = square(trial);
            let around = (0..9).filter_map(|at| by_square.get(&(column + at % 3 - 1, row + at / 3 - 1)));
            around.flatten().all(|&other| gap(trial, other) >= MIN_GAP)
        };
        let mut trials = (0..).map(on_spiral).map(|(x, y)| (place.0 + x / 2.0, place.1 + y / 2.0));
        *place = trials.find(has_room).expect("the spiral has no end");
        by_square.entry(square(*place)).or_default().push(*place);
    }
}

fn nudge(places: &mut [Xy], (a, b): (usize, usize), wanted: f64, strength: f64) {
    let (dx, dy) = (places[a].0 - places[b].0, places[a].1 - places[b].1);
    let gap = dx.hypot(dy).max(1e-9);
    let pull = strength * (gap - wanted) / (2.0 * gap);
    places[a] = (places[a].0 - pull * dx, places[a].1 - pull * dy);
    places[b] = (places[b].0 + pull * dx, places[b].1 + pull * dy);
}

impl Topology {
    /// The rotations and reflections of the board as permutations of its points, the identity first.
    pub fn symmetries(&self) -> Vec<Vec<Point>> {
        let mut found = vec![self.points().collect::<Vec<_>>()];
        if matches!(self.shape(), Shape::Graph(_)) {
            return found;
        }
        let (places, count) = (self.drawing(), self.len() as f64);
        let centre = places.iter().fold((0.0, 0.0), |sum, at| (sum.0 + at.0 / count, sum.1 + at.1 / count));
        let key = |(x, y): Xy| ((x * 8.0).round() as i32, (y * 8.0 / 0.75f64.sqrt() + 0.123).round() as i32);
        let centred: Vec<Xy> = places.iter().map(|(x, y)| (x - centre.0, y - centre.1)).collect();
        let by_place: FxHashMap<_, Point> = centred.iter().copied().map(key).zip(0..).collect();
        for (flip, twelfths) in [1.0, -1.0].into_iter().flat_map(|flip| (0..12).map(move |turn| (flip, turn)))
        {
            let (sin, cos) = (f64::from(twelfths) * TAU / 12.0).sin_cos();
            let moved = |&(x, y): &Xy| {
                by_place.get(&key((flip * x * cos - y * sin, flip * x * sin + y * cos))).copied()
            };
            let Some(map) = centred.iter().map(moved).collect::<Option<Vec<Point>>>() else { continue };
            let image = |point: Point| map[usize::from(point)];
            let keeps_edge = |a, b| self.neighbours(image(a)).contains(&image(b));
            let keeps_edges = |point| self.neighbours(point).iter().all(|&near| keeps_edge(point, near));
            if self.points().all(keeps_edges) && !found.contains(&map) {
                found.push(map);
            }
        }
        found
    }
}
