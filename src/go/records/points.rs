//! How a record spells points and actions.
//!
//! Square grids use SGF's two letters. Other boards use the names of their points, as GTP does.

use super::tree::SgfNode;
use super::{SgfError, quoted};
use crate::go::game::Action;
use crate::go::rules::Colour;
use crate::go::topology::{Point, Topology};

const LETTERS: &[u8; 52] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// The properties that hold each colour's moves.
pub const MOVES: [(&str, Colour); 3] = [("B", Colour::Black), ("W", Colour::White), ("R", Colour::Red)];

/// The properties that set points, in the order in which they apply. `AR` was taken: it draws an arrow.
pub const SETUPS: [(&str, Option<Colour>); 4] =
    [("AE", None), ("AB", Some(Colour::Black)), ("AW", Some(Colour::White)), ("KRED", Some(Colour::Red))];

pub fn write_point(topology: &Topology, point: Point) -> String {
    let Some((width, _)) = topology.shape().grid() else { return topology.name(point).to_owned() };
    let (column, row) = (usize::from(point) % width, usize::from(point) / width);
    String::from_iter([column, row].map(|at| char::from(LETTERS[at])))
}

pub fn write_action(topology: &Topology, action: Action) -> String {
    let name = |point| write_point(topology, point);
    match action {
        Action::Pass => String::new(),
        Action::Place(point) => name(point),
        Action::Pair(a, b) => format!("{}+{}", name(a), name(b)),
        Action::Jump(..) | Action::Swap => action.name(topology),
    }
}

/// The column and row from the top left, which may lie off the board.
fn letters(text: &str, (width, height): (usize, usize)) -> Option<(usize, usize)> {
    // Capitals are coordinates of their own only on boards that need them.
    let fold = |letter: u8| if width.max(height) <= 26 { letter.to_ascii_lowercase() } else { letter };
    let index = |letter| LETTERS.iter().position(|&known| known == fold(letter));
    let &[column, row] = text.as_bytes() else { return None };
    index(column).zip(index(row))
}

fn read_point(topology: &Topology, text: &str) -> Option<Point> {
    let Some((width, height)) = topology.shape().grid() else { return topology.point(text) };
    let (x, y) = letters(text, (width, height))?;
    (x < width && y < height).then_some((y * width + x) as Point)
}

/// One value of a list: nothing, a point, or a rectangle such as `aa:cc`.
pub fn read_points(topology: &Topology, text: &str) -> Option<Vec<Point>> {
    let text: String = text.split_whitespace().collect();
    match (text.split_once(':'), topology.shape().grid()) {
        _ if text.is_empty() => Some(Vec::new()),
        (Some((a, b)), Some((width, _))) => {
            let (a, b, width) = (read_point(topology, a)?, read_point(topology, b)?, width as Point);
            let span = |a: Point, b: Point| a.min(b)..=a.max(b);
            let rows = span(a / width, b / width);
            Some(rows.flat_map(|y| span(a % width, b % width).map(move |x| y * width + x)).collect())
        }
        _ => Some(vec![read_point(topology, &text)?]),
    }
}

pub fn read_action(topology: &Topology, text: &str) -> Option<Action> {
    let text: String = text.split_whitespace().collect();
    let grid = match topology.shape().grid() {
        _ if text.is_empty() => return Some(Action::Pass),
        None => return Action::parse(&text, topology),
        Some(grid) => grid,
    };
    if let Some((a, b)) = text.split_once('+') {
        return Some(Action::pair(read_point(topology, a)?, read_point(topology, b)?));
    }
    // A Dots record may follow a point with the loops that it closes, which the rules find for themselves.
    if let Some((point, _)) = text.split_once('.') {
        return read_point(topology, point).map(Action::Place);
    }
    read_point(topology, &text).map(Action::Place).or_else(|| match letters(&text, grid) {
        // Old programs pass at `tt`, or just beyond the far corner.
        Some(beyond) => (beyond == (19, 19) || beyond == grid).then_some(Action::Pass),
        None => Action::parse(&text, topology).filter(|action| action.landings().is_empty()),
    })
}

impl SgfNode {
    /// The points of a property that lists some.
    pub fn points(&self, name: &str, topology: &Topology) -> Result<Vec<Point>, SgfError> {
        let mut is_listed = vec![false; topology.len()];
        for value in self.values(name).filter(|value| !value.trim().is_empty()) {
            let points =
                read_points(topology, &value).ok_or_else(|| SgfError::Value(quoted(name, &value)))?;
            points.into_iter().for_each(|point| is_listed[usize::from(point)] = true);
        }
        Ok(topology.points().filter(|&point| is_listed[usize::from(point)]).collect())
    }

    pub fn set_points(&mut self, name: &str, topology: &Topology, points: &[Point]) {
        self.set_all(name, points.iter().map(|&point| write_point(topology, point)));
    }
}
