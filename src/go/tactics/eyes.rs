//! Eyes, eye spaces, and the sacrifices that destroy them.

use smallvec::SmallVec;

use crate::go::board::{Board, Cell};
use crate::go::rules::Colour;
use crate::go::topology::Point;

/// The most points in a shape that makes only one eye.
const LARGEST_NAKADE: usize = 6;

type EyeShape = SmallVec<[Point; 8]>;

/// Whether this empty point has only `colour`'s stones round it, and no chain needs it filled to escape atari.
/// This holds on any graph, and unlike the diagonal test it spares a two-headed dragon's eyes.
#[inline(always)]
pub fn is_eye(board: &Board, point: Point, colour: Colour) -> bool {
    let safe = |&near: &Point| board.cell(near) == Cell::of(colour) && !board.in_atari(near);
    let near = || board.topology().neighbours(point);
    board.empty_neighbours(point) == 0 && !near().is_empty() && near().iter().all(safe)
}

/// Whose eye a point of a square grid is, in a game for two, by the classic test: friendly neighbours, and at
/// most one hostile diagonal, or none at an edge.
#[inline(always)]
pub fn owner_by_diagonals(board: &Board, surround: &[Point; 8]) -> Option<Colour> {
    let cell = |at: usize| board.cell(surround[at]);
    let owner = Cell::common_colour([cell(0), cell(1), cell(2), cell(3)])?;
    let diagonals = [cell(4), cell(5), cell(6), cell(7)];
    let hostile: u8 = diagonals.iter().map(|&cell| u8::from(cell == Cell::of(owner.opponent()))).sum();
    // At an edge, one of any two opposite diagonals is off the board.
    let at_edge = (diagonals[0] == Cell::WALL) | (diagonals[2] == Cell::WALL);
    (hostile + u8::from(at_edge) < 2).then_some(owner)
}

/// The point of a shape with the most neighbours in it, that number, and the shape's number of edges.
fn hub(board: &Board, shape: &[Point]) -> (Point, usize, usize) {
    let (mut best, mut most, mut ends) = (shape[0], 0, 0);
    for &point in shape {
        let degree = board.topology().neighbours(point).iter().filter(|near| shape.contains(near)).count();
        ends += degree;
        if degree > most {
            (best, most) = (point, degree);
        }
    }
    (best, most, ends / 2)
}

/// Whether one stone in the middle of this shape would leave it a single eye.
fn is_nakade(size: usize, degree: usize, edges: usize) -> bool {
    size <= LARGEST_NAKADE && (degree + 1 == size || (degree + 2 == size && edges >= size))
}

/// The point that decides whether the small empty region round `start`, walled in by `owner` alone, makes two eyes.
#[inline]
pub fn vital_point(board: &Board, start: Point, owner: Colour) -> Option<Point> {
    let mut space = EyeShape::new();
    space.push(start);
    let (mut done, mut ends) = (0, board.empty_neighbours(start));
    while let Some(&point) = space.get(done) {
        done += 1;
        for &near in board.topology().neighbours(point) {
            if board.is_empty(near) && space.iter().all(|&known| known != near) {
                space.push(near);
                ends += board.empty_neighbours(near);
            }
            // On a square grid no such shape has more edges than points. This gives up early in the open.
            if board.cell(near).is_enemy_of(owner)
                | (space.len() > LARGEST_NAKADE)
                | (ends > 2 * LARGEST_NAKADE as u32)
            {
                return None;
            }
        }
    }
    let (point, degree, edges) = hub(board, &space);
    // A square of four is dead as it stands.
    let settled = space.len() < 3 || (space.len() == 4 && degree == 2);
    (!settled && is_nakade(space.len(), degree, edges)).then_some(point)
}

/// Whether a self-atari of `size` stones on `point` is a sacrifice that can kill: it fills an eye space with a
/// one-eyed shape and gives atari. Any other self-atari of several stones only loses them, or a seki.
pub fn is_killing_sacrifice(board: &Board, point: Point, colour: Colour, size: usize) -> bool {
    let near = board.topology().neighbours(point);
    let is_pressed =
        |&stone: &Point| board.cell(stone).is_enemy_of(colour) && board.two_liberties(stone).is_some();
    if size > LARGEST_NAKADE || !near.iter().any(is_pressed) {
        return false;
    }
    let mut shape = EyeShape::new();
    shape.push(point);
    for &stone in near {
        if board.cell(stone) == Cell::of(colour) && !shape.contains(&stone) {
            shape.extend(board.stones(stone));
        }
    }
    let (_, degree, edges) = hub(board, &shape);
    let is_corner = |point: Point| board.topology().sides(point).count_ones() == 2;
    let touches_two =
        |&stone: &Point| board.topology().neighbours(stone).iter().all(|near| shape.contains(near));
    let bent_four = size == 4 && shape.iter().any(|stone| is_corner(*stone) && touches_two(stone));
    bent_four || is_nakade(size, degree, edges)
}
