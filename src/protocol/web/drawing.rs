//! An empty board, described for the page to draw.

use serde::Serialize;

use crate::go::game::{Game, fixed_handicap};
use crate::go::rules::{Colour, Family};
use crate::go::topology::{Point, Shape, Topology, column_name};

type Vec2 = (f64, f64);

/// How far a coordinate stands from the last point of its row or column.
const LABEL_GAP: f64 = 0.92;
/// A graph's points stand further apart than a grid's, so that an edge always fits between two stones.
const GRAPH_SPACING: f64 = 1.25;

#[derive(Serialize)]
pub struct Drawing {
    surface: &'static str,
    style: &'static str,
    radius: f64,
    points: Vec<Vec2>,
    names: Vec<String>,
    lines: Vec<(Vec2, Vec2)>,
    borders: Vec<(Vec2, Vec2)>,
    /// Each point's, on a board where they are not simply the points beside it.
    neighbours: Vec<Vec<Point>>,
    stars: Vec<Point>,
    holes: Vec<Vec2>,
    /// Each with its place in its row of letters or column of numbers, so that a small screen can leave some out.
    labels: Vec<(Vec2, String, i32)>,
    /// Whether each point carries its name instead.
    named: bool,
    wrapped: Vec<(Vec2, Point)>,
    sides: Vec<((Point, Point), u32)>,
    homes: Vec<(Point, Colour)>,
}

fn place(topology: &Topology, point: Point) -> Vec2 {
    let (x, y) = topology.drawing()[usize::from(point)];
    let spacing = if matches!(topology.shape(), Shape::Graph(_)) { GRAPH_SPACING } else { 1.0 };
    // Short numbers halve the size of a message.
    ((x * spacing * 1e3).round() / 1e3, (y * spacing * 1e3).round() / 1e3)
}

impl Drawing {
    pub fn of(game: &Game) -> Self {
        let (rules, topology) = (game.rules(), game.topology());
        let connects = rules.traits().wins_by_connection;
        let style = match rules.board {
            Shape::Graph(_) => "nodes",
            Shape::Medusa { .. } => "cells",
            Shape::Hex { .. } if connects || rules.traits().needs_anchors => "cells",
            _ => "lines",
        };
        let (surface, radius) = match rules.family() {
            Family::Dots => ("paper", 0.29),
            Family::Paper => ("paper", 0.4),
            Family::Go | Family::Anchor | Family::Medusa => {
                ("wood", if style == "lines" { 0.478 } else { 0.44 })
            }
        };
        let mut drawing = Self {
            surface,
            style,
            radius,
            points: topology.points().map(|point| place(topology, point)).collect(),
            names: topology.points().map(|point| topology.name(point).to_owned()).collect(),
            lines: Vec::new(),
            borders: Vec::new(),
            neighbours: distant_neighbours(topology),
            stars: stars(game),
            holes: holes(topology),
            labels: labels(topology),
            named: matches!(rules.board, Shape::Graph(_) | Shape::Honeycomb { .. }),
            wrapped: Vec::new(),
            sides: if connects { sides(game) } else { Vec::new() },
            homes: if rules.traits().needs_anchors { homes(game) } else { Vec::new() },
        };
        drawing.add_lines(topology);
        drawing.add_wrapped(topology);
        drawing
    }

    fn add_lines(&mut self, topology: &Topology) {
        let is_grid = topology.shape().extent().is_some() && !topology.shape().is_hexagonal();
        for a in topology.points() {
            for &b in topology.neighbours(a).iter().filter(|&&b| a < b) {
                let (from, to) = (place(topology, a), place(topology, b));
                // An edge that goes round the board, or to another layer, is not drawn.
                if !(is_grid && (from.0 - to.0).hypot(from.1 - to.1) > 1.4) {
                    let is_border = topology.sides(a) & topology.sides(b) != 0;
                    if is_border { &mut self.borders } else { &mut self.lines }.push((from, to));
                }
            }
        }
    }

    /// Runs the lines out over each joined edge, to a copy of the row that they meet.
    fn add_wrapped(&mut self, topology: &Topology) {
        let Some((width, height)) = topology.shape().grid() else { return };
        let (width, height) = (width as f64, height as f64);
        let [across, down] = topology.shape().wraps();
        for point in topology.points() {
            let (x, y) = place(topology, point);
            let beyond = [
                (across && x == 0.0, (width, y), (width - 1.0, y)),
                (across && x == width - 1.0, (-1.0, y), (0.0, y)),
                (down && y == 0.0, (x, height), (x, height - 1.0)),
                (down && y == height - 1.0, (x, -1.0), (x, 0.0)),
            ];
            for (_, copy, neighbour) in beyond.into_iter().filter(|&(is_seen, ..)| is_seen) {
                self.wrapped.push((copy, point));
                self.lines.push((neighbour, copy));
            }
        }
    }
}

fn distant_neighbours(topology: &Topology) -> Vec<Vec<Point>> {
    let shape = topology.shape();
    let has_distant = matches!(shape, Shape::Graph(_) | Shape::Cube { .. }) || shape.wraps().contains(&true);
    topology.points().filter(|_| has_distant).map(|point| topology.neighbours(point).to_vec()).collect()
}

fn stars(game: &Game) -> Vec<Point> {
    let (rules, topology) = (game.rules(), game.topology());
    match rules.board {
        _ if rules.traits().encloses => Vec::new(),
        _ if rules.bonus.applies() => Vec::from_iter(game.state().bonus_centre()),
        Shape::Hex { .. } => vec![(topology.len() / 2) as Point],
        // A single line has no crossings to show its points.
        Shape::Square { width: 1, .. } | Shape::Square { height: 1, .. } => topology.points().collect(),
        Shape::Square { width, height } => {
            let most = if width.min(height) >= 15 { 9 } else { 5 };
            fixed_handicap(topology, most).or_else(|| fixed_handicap(topology, 4)).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

fn holes(topology: &Topology) -> Vec<Vec2> {
    let rings = if matches!(topology.shape(), Shape::Medusa { .. }) { topology.rings() } else { &[] };
    let centre = |ring: &[Point; 6]| {
        let (a, opposite) = (place(topology, ring[0]), place(topology, ring[3]));
        (f64::midpoint(a.0, opposite.0), f64::midpoint(a.1, opposite.1))
    };
    rings.iter().map(centre).collect()
}

/// Numbers to the left of the rows, and letters under the columns. A honeycomb's rows are not lines to label.
fn labels(topology: &Topology) -> Vec<(Vec2, String, i32)> {
    let shape = topology.shape();
    let Some((columns, rows)) = shape.extent().filter(|_| !matches!(shape, Shape::Honeycomb { .. })) else {
        return Vec::new();
    };
    let (columns, rows) = (1..=columns as i32, 1..=rows as i32);
    let [across, down] = shape.wraps();
    let gap = |is_joined: bool| LABEL_GAP + f64::from(is_joined);
    let downwards = if shape.is_hexagonal() { (0.5, 0.75f64.sqrt()) } else { (0.0, gap(down)) };
    let letters = columns.clone().filter_map(|column| {
        let places = rows.clone().filter_map(|row| Some(place(topology, topology.at(column, row)?)));
        let (x, y) = places.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(((x + downwards.0, y + downwards.1), column_name(shape, column), column))
    });
    let numbers = rows.clone().filter(|_| *rows.end() > 1).filter_map(|row| {
        let (x, y) = place(topology, columns.clone().find_map(|column| topology.at(column, row))?);
        Some(((x - gap(across) - downwards.0 / 3.0, y), row.to_string(), row))
    });
    letters.chain(numbers).collect()
}

/// The two corners of each side, and the lowest-numbered side that it wins with.
fn sides(game: &Game) -> Vec<((Point, Point), u32)> {
    let topology = game.topology();
    let side = |number: u32| {
        let mut points = topology.points().filter(|&point| topology.sides(point) & 1 << number != 0);
        let ends = points.next().zip(points.next_back())?;
        let winning = (0..64u8).filter(|&sides| sides & 1 << number != 0 && game.state().sides_win(sides));
        Some((ends, winning.min_by_key(|sides| sides.count_ones())?.trailing_zeros()))
    };
    (0..6).filter_map(side).collect()
}

/// The corners where a lone stone of one colour is an anchor.
fn homes(game: &Game) -> Vec<(Point, Colour)> {
    let topology = game.topology();
    let corners = topology.points().filter(|&point| topology.sides(point).count_ones() == 2);
    let home = |corner: Point| {
        let mut trial = game.clone();
        trial.clear();
        trial.edit(vec![(corner, Some(Colour::Black))], Colour::White).ok()?;
        Some((corner, if trial.state().is_anchor(corner) { Colour::Black } else { Colour::White }))
    };
    corners.filter_map(home).collect()
}
