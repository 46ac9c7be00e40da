//! Points and actions as the client spells them.

use std::sync::Arc;

use super::gogui_grid::GoGuiGrid;
use super::reply::Failure;
use crate::go::game::Action;
use crate::go::topology::{Point, Topology};

/// The board's own names, or GoGui's for a hexagonal board under `--gogui`.
pub struct Names {
    topology: Arc<Topology>,
    for_gogui: bool,
}

impl Names {
    pub fn new(topology: &Arc<Topology>, for_gogui: bool) -> Self {
        Self { topology: Arc::clone(topology), for_gogui }
    }

    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    fn renaming(&self) -> Option<GoGuiGrid<'_>> {
        GoGuiGrid::of(&self.topology).filter(|grid| self.for_gogui && grid.is_hexagonal())
    }

    pub fn point(&self, word: &str) -> Result<Point, Failure> {
        let point = self.renaming().map_or_else(|| self.topology.point(word), |grid| grid.point(word));
        point.ok_or_else(|| Failure::syntax(format!("{word} is not a point of this board")))
    }

    /// A well-formed vertex off the board is an illegal move, and anything else a syntax error.
    pub fn action(&self, word: &str) -> Result<Action, Failure> {
        let renamed = self.renaming().map(|grid| {
            let own_name = |piece: &str| {
                let name = piece.trim_end_matches(['+', '-']);
                match grid.point(name) {
                    Some(point) => [self.topology.name(point), &piece[name.len()..]].concat(),
                    // Only `pass` and `swap` mean the same to both.
                    None => piece.replace(|c: char| c.is_ascii_digit(), "?"),
                }
            };
            word.split_inclusive(['+', '-']).map(own_name).collect::<String>()
        });
        Action::parse(renamed.as_deref().unwrap_or(word), &self.topology).ok_or_else(|| {
            let is_vertex = |name: &str| {
                let row = name.trim_start_matches(|c: char| c.is_ascii_alphabetic());
                row.len() < name.len() && row.parse::<u32>().is_ok()
            };
            if word.split(['+', '-']).all(is_vertex) {
                Failure::of_kind("illegal move", format!("{word} is not on the board"))
            } else {
                Failure::syntax(format!("{word} is not a move on this board"))
            }
        })
    }

    pub fn point_name(&self, point: Point) -> String {
        self.renaming().map_or_else(|| self.topology.name(point).to_owned(), |grid| grid.name(point))
    }

    pub fn action_name(&self, action: Action) -> String {
        match action {
            Action::Place(point) => self.point_name(point),
            Action::Pair(a, b) => format!("{}+{}", self.point_name(a), self.point_name(b)),
            Action::Jump(from, to) => format!("{}-{}", self.point_name(from), self.point_name(to)),
            Action::Swap | Action::Pass => action.name(&self.topology),
        }
    }

    pub fn point_list(&self, points: impl IntoIterator<Item = Point>) -> String {
        self.action_list(points.into_iter().map(Action::Place))
    }

    pub fn action_list(&self, actions: impl IntoIterator<Item = Action>) -> String {
        actions.into_iter().map(|action| self.action_name(action)).collect::<Vec<_>>().join(" ")
    }

    /// GoGui's overlay of a value from -1 to 1 on every point, positive for Black.
    pub fn influence(&self, value: impl Fn(Point) -> f32) -> String {
        let pairs =
            self.topology.points().map(|point| format!(" {} {:.2}", self.point_name(point), value(point)));
        format!("INFLUENCE{}", pairs.collect::<String>())
    }
}
