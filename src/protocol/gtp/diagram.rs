//! Boards drawn in text, each in its own shape and with its coordinates.

use super::gogui_grid::GoGuiGrid;
use crate::go::topology::{Point, Shape, Topology, column_name};

/// The largest graph that is drawn as well as listed. Beyond this its edges are a tangle.
const LARGEST_DRAWN_GRAPH: usize = 40;

/// Draws `board` with `mark` on each point. `gogui_names` labels hexagonal boards as GoGui does.
pub fn draw(board: &Topology, gogui_names: bool, mark: &dyn Fn(Point) -> char) -> String {
    let shape = board.shape();
    let Some((grid, (width, height))) = GoGuiGrid::of(board).zip(shape.extent()) else {
        return graph(board, mark);
    };
    let (width, height) = (width as i32, height as i32);
    let canvas = match shape {
        &Shape::Cube { side } => {
            columns_and_rows(board, (width, height), mark, |x| 2 * (x + (x - 1) / i32::from(side)), 1)
        }
        _ if !grid.is_hexagonal() => columns_and_rows(board, (width, height), mark, |x| 2 * x, 1),
        _ if gogui_names => hexagon(grid, mark, GoGuiGrid::column_name, |row| grid.size - row),
        Shape::Honeycomb { .. } => honeycomb(board, (width, height), mark),
        _ => hexagon(grid, mark, |column| column_name(shape, column + 1), |row| row + 1),
    };
    canvas.text()
        + match shape {
            Shape::Torus { .. } => "\nleft joins right, and top joins bottom",
            Shape::Cylinder { .. } => "\nleft joins right",
            Shape::Cube { .. } => "\neach point also joins its like in the layers beside it",
            _ => "",
        }
}

/// A board whose columns are vertical: `left` places each, and rows are `pitch` lines apart.
fn columns_and_rows(
    board: &Topology,
    (width, height): (i32, i32),
    mark: &dyn Fn(Point) -> char,
    left: impl Fn(i32) -> i32,
    pitch: i32,
) -> Canvas {
    let mut canvas = Canvas::default();
    for x in 1..=width {
        // A name of two letters is written downwards, which keeps the board compact.
        let name = column_name(board.shape(), x);
        for (line, letter) in (0..).zip(name.chars()) {
            canvas.put(left(x), line - name.len() as i32 - pitch * height, letter);
            canvas.put(left(x), line + 1 - pitch, letter);
        }
    }
    for y in 1..=height {
        canvas.write(left(1) - 3, -pitch * y, &format!("{y:2}"));
        canvas.write(left(width) + 2, -pitch * y, &y.to_string());
        for x in 1..=width {
            if let Some(point) = board.at(x, y) {
                canvas.put(left(x), -pitch * y, mark(point));
            }
        }
    }
    canvas
}

fn honeycomb(board: &Topology, extent: (i32, i32), mark: &dyn Fn(Point) -> char) -> Canvas {
    let left = |x| x / 2 * 6 + x % 2 * 4;
    let mut canvas = columns_and_rows(board, extent, mark, left, 2);
    let place = |point| board.coordinates(point).map_or((0, 0), |(x, y)| (left(x), -2 * y));
    canvas.draw_edges(board, place);
    canvas
}

/// Columns slope, so each is labelled just past its ends; rows are labelled on the left.
fn hexagon(
    grid: GoGuiGrid,
    mark: &dyn Fn(Point) -> char,
    column_label: impl Fn(i32) -> String,
    row_label: impl Fn(i32) -> i32,
) -> Canvas {
    let half_cell = column_label(grid.size - 1).len() as i32;
    let left = |column, row| half_cell * (2 * column + row);
    let middle = grid.size / 2;
    let span = |line: i32| ((middle - line).max(0), (3 * middle - line).min(grid.size - 1));
    let mut canvas = Canvas::default();
    for line in 0..grid.size {
        let (first, last) = span(line);
        canvas.write(left(first, line) - 4, line, &format!("{:2}", row_label(line)));
        canvas.write(left(line, last + 1), last + 1, &column_label(line));
        if first == 0 {
            canvas.write(left(line, -1), -1, &column_label(line));
        }
        for column in first..=last {
            canvas.put(left(column, line), line, grid.at(column, line).map_or(' ', mark));
        }
    }
    canvas
}

/// A picture, where one would be legible, above a list of each point's neighbours.
fn graph(board: &Topology, mark: &dyn Fn(Point) -> char) -> String {
    let mut lines = Vec::new();
    let widest = board.points().map(|point| board.name(point).chars().count()).max().unwrap_or(0);
    if board.len() <= LARGEST_DRAWN_GRAPH {
        let place = |point: Point| {
            let (x, y) = board.drawing()[usize::from(point)];
            ((x * (widest + 8) as f64).round() as i32, (y * 4.0).round() as i32)
        };
        let mut canvas = Canvas::default();
        canvas.draw_edges(board, place);
        for point in board.points() {
            let (x, y) = place(point);
            canvas.write(x - 1, y, &format!("({}){}", mark(point), board.name(point)));
        }
        lines.push(canvas.text());
    }
    for point in board.points() {
        let neighbours: Vec<_> = board.neighbours(point).iter().map(|&near| board.name(near)).collect();
        let joins = if neighbours.is_empty() { "nothing".to_owned() } else { neighbours.join(" ") };
        lines.push(format!("{:>widest$} {}  joins {joins}", board.name(point), mark(point)));
    }
    lines.join("\n")
}

/// Characters at any coordinates, x to the right and y down. Later ones cover earlier ones.
#[derive(Default)]
struct Canvas {
    characters: std::collections::BTreeMap<(i32, i32), char>,
}

impl Canvas {
    fn put(&mut self, x: i32, y: i32, character: char) {
        self.characters.insert((y, x), character);
    }

    fn write(&mut self, x: i32, y: i32, text: &str) {
        (x..).zip(text.chars()).for_each(|(x, character)| self.put(x, y, character));
    }

    fn draw_edges(&mut self, board: &Topology, place: impl Fn(Point) -> (i32, i32)) {
        for point in board.points() {
            for &near in board.neighbours(point).iter().filter(|&&near| near > point) {
                self.draw_line(place(point), place(near));
            }
        }
    }

    /// Leaves both ends alone.
    fn draw_line(&mut self, (x, y): (i32, i32), end: (i32, i32)) {
        let (dx, dy) = (end.0 - x, end.1 - y);
        let (steps, stroke) = match () {
            () if dx.abs() > 3 * dy.abs() => (dx.abs(), '-'),
            () if 2 * dx.abs() < dy.abs() => (dy.abs(), '|'),
            () => (dy.abs(), if dx * dy > 0 { '\\' } else { '/' }),
        };
        let along = |span: i32, step: i32| (f64::from(span * step) / f64::from(steps)).round() as i32;
        (1..steps).for_each(|step| self.put(x + along(dx, step), y + along(dy, step), stroke));
    }

    fn text(&self) -> String {
        let left = self.characters.keys().map(|&(_, x)| x).min().unwrap_or(0);
        let mut text = String::new();
        let (mut line, mut next) = (None, left);
        for (&(y, x), &character) in &self.characters {
            if line.replace(y).is_some_and(|line| line != y) {
                text.truncate(text.trim_end().len());
                text.push('\n');
                next = left;
            }
            text.extend((next..x).map(|_| ' ').chain([character]));
            next = x + 1;
        }
        text
    }
}
