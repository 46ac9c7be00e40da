//! The points that a playout has yet to rule out for one colour.

use rand::{Rng, RngExt};

use crate::go::topology::Point;

/// A set of points from which a random one is quick to take.
#[derive(Default)]
pub struct Shortlist {
    points: Vec<Point>,
    is_listed: Vec<bool>,
}

impl Shortlist {
    /// Starts again with `points`, on a board of `size` points.
    pub fn reset(&mut self, points: &[Point], size: usize) {
        self.points.clear();
        self.is_listed.clear();
        self.is_listed.resize(size, false);
        points.iter().for_each(|&point| self.add(point));
    }

    pub fn add(&mut self, point: Point) {
        if !std::mem::replace(&mut self.is_listed[usize::from(point)], true) {
            self.points.push(point);
        }
    }

    pub fn take(&mut self, random: &mut impl Rng) -> Option<Point> {
        let index = (!self.points.is_empty()).then(|| random.random_range(0..self.points.len()))?;
        let point = self.points.swap_remove(index);
        self.is_listed[usize::from(point)] = false;
        Some(point)
    }
}
