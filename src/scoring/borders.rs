//! Whether the borders are closed, so that a position can be counted.

use crate::go::board::Board;
use crate::go::game::territory::{DameRule, PointStatus, TerritoryMap};
use crate::go::topology::Point;

/// A position with an open border is unfinished if more than this share of the board counts for nobody. The dame that
/// players leave unfilled come to less.
const MAX_NEUTRAL: f64 = 0.1;

pub struct Borders {
    /// The points that count for nobody and touch no living stone, and so are no mere dame.
    pub open: Vec<Point>,
    /// The points on which a player will have to connect once the dame are filled.
    pub connections: Vec<Point>,
    pub look_finished: bool,
}

impl Borders {
    pub fn of(board: &Board, dead: &[Point]) -> Self {
        let (topology, statuses) =
            (board.topology(), TerritoryMap::new(board, dead, DameRule::Filled).points);
        let is_neutral = |point: &Point| {
            matches!(statuses[usize::from(*point)], PointStatus::Dame | PointStatus::SekiDame)
        };
        let is_connection =
            |point: &Point| matches!(statuses[usize::from(*point)], PointStatus::Connection(_));
        let neutral = || topology.points().filter(is_neutral);
        let open: Vec<Point> =
            neutral().filter(|&point| topology.neighbours(point).iter().all(is_neutral)).collect();
        Self {
            look_finished: open.is_empty() || neutral().count() as f64 <= MAX_NEUTRAL * topology.len() as f64,
            connections: topology.points().filter(is_connection).collect(),
            open,
        }
    }
}
