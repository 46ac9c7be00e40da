//! Free placement of handicap stones.

use super::Engine;
use crate::go::game::fixed_handicap;
use crate::go::random::{Random, random_seed};
use crate::go::topology::Point;

impl Engine {
    /// Good points for `stones` handicap stones, which must be fewer than the board's points. It starts from the
    /// star points, then keeps choosing the point furthest from the other stones and not too near the edge. Last,
    /// some stones are shifted by a point, so that games differ.
    pub fn free_handicap(&self, stones: usize) -> Vec<Point> {
        let topology = self.game.topology();
        let mut chosen =
            (2..=stones.min(9)).rev().find_map(|count| fixed_handicap(topology, count)).unwrap_or_default();
        let places = topology.drawing();
        let distance = |a: Point, b: Point| {
            let (a, b) = (places[usize::from(a)], places[usize::from(b)]);
            (a.0 - b.0).hypot(a.1 - b.1)
        };
        let nearest = |point: Point, others: &[Point]| {
            others.iter().map(|&other| distance(point, other)).fold(f64::MAX, f64::min)
        };
        let most_neighbours =
            topology.points().map(|point| topology.neighbours(point).len()).max().unwrap_or_default();
        let rim: Vec<Point> =
            topology.points().filter(|&point| topology.neighbours(point).len() < most_neighbours).collect();
        // The third line is as good as any, the second poor, and the first a last resort.
        let height: Vec<f64> =
            topology.points().map(|point| (nearest(point, &rim).min(2.0) + 0.2).powi(2)).collect();
        let mut room: Vec<f64> = topology.points().map(|point| nearest(point, &chosen).min(1e3)).collect();
        while chosen.len() < stones.min(topology.len() - 1) {
            let merit = |point: &Point| room[usize::from(*point)] * height[usize::from(*point)];
            let free = topology.points().filter(|&point| room[usize::from(point)] > 0.0);
            let Some(best) = free.max_by(|a, b| merit(a).total_cmp(&merit(b))) else { break };
            chosen.push(best);
            room.iter_mut()
                .zip(topology.points())
                .for_each(|(room, point)| *room = room.min(distance(point, best)));
        }
        let mut random = Random::new(self.options.seed.unwrap_or_else(random_seed));
        for index in 0..chosen.len() {
            // As from a 4-4 point to a 3-4 point: no higher than it was, and no lower than the third line.
            let lines = 2.0..=nearest(chosen[index], &rim);
            let is_fit = |point: &&Point| lines.contains(&nearest(**point, &rim)) && !chosen.contains(point);
            let shifts: Vec<_> = topology.neighbours(chosen[index]).iter().filter(is_fit).collect();
            if let Some(&&shift) = shifts.get(random.below(2 * shifts.len())) {
                chosen[index] = shift;
            }
        }
        chosen
    }
}
