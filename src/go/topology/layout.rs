//! Where points are drawn, and the symmetries that follow from that.

use std::f64::consts::TAU;

use rustc_hash::FxHashMap;

use super::{Point, Shape, Topology};

type Xy = (f64, f64);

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

/// Steps from `from` to every point; `None` for those that cannot be reached.
fn distances(board: &Topology, from: Point) -> Vec<Option<u32>> {
    let mut steps = vec![None; board.len()];
    steps[usize::from(from)] = Some(0);
    for point in board.flood(from, &mut vec![false; board.len()], |_| true) {
        let next = steps[usize::from(point)].map(|here| here + 1);
        for &near in board.neighbours(point) {
            steps[usize::from(near)] = steps[usize::from(near)].or(next);
        }
    }
    steps
}

/// Stress minimisation: pairs of points are nudged towards their distance in the graph, with a step that shrinks.
fn spread_out(board: &Topology) -> Vec<Xy> {
    const ROUNDS: usize = 40;
    /// Every point is an anchor in a small graph; in a large one the anchors take turns.
    const ANCHORS_A_ROUND: usize = 150;
    let count = board.len();
    let golden_angle = TAU * 0.381_966;
    let on_spiral = |at: f64| (at.sqrt() * (at * golden_angle).cos(), at.sqrt() * (at * golden_angle).sin());
    let mut places: Vec<Xy> = (0..count).map(|at| on_spiral(at as f64)).collect();
    let stride = count.div_ceil(ANCHORS_A_ROUND);
    let apart = (count as f64).sqrt();
    for round in 0..ROUNDS {
        let step_size = count as f64 * (0.02 / count as f64).powf(round as f64 / (ROUNDS - 1) as f64);
        for anchor in (round % stride..count).step_by(stride) {
            for (other, steps) in distances(board, anchor as Point).into_iter().enumerate() {
                let wanted = steps.map_or(apart, f64::from);
                if other != anchor {
                    nudge(&mut places, (anchor, other), wanted, (step_size / (wanted * wanted)).min(1.0));
                }
            }
        }
    }
    // Stones are one unit wide, so the closest pair sets the scale, within reason.
    let gap = |a: &Xy, b: &Xy| (a.0 - b.0).hypot(a.1 - b.1);
    let gaps = places.iter().enumerate().flat_map(|(at, a)| places[..at].iter().map(move |b| gap(a, b)));
    let scale = 1.0 / gaps.fold(1.0, f64::min).max(0.2);
    places.iter().map(|(x, y)| (x * scale, y * scale)).collect()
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
