//! Generated positions for tests.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::go::board::{Board, Cell};
use crate::go::rules::Colour;
use crate::go::tactics::benson::pass_alive;
use crate::go::topology::{Point, Shape, Topology};

pub const TWO_COLOURS: [Colour; 2] = [Colour::Black, Colour::White];

/// The points that Benson's algorithm leaves open.
pub fn unsettled(board: &Board) -> Vec<Point> {
    (0..).zip(pass_alive(board, false)).filter(|(_, owner)| owner.is_none()).map(|(point, _)| point).collect()
}

/// Positions from random games, each taken when at most `most` points, with a stone among them,
/// are left unsettled.
pub fn endings(shape: &str, most: usize, seed: u64) -> impl Iterator<Item = Board> + use<> {
    let topology = Arc::new(Topology::new(&Shape::parse(shape, false).unwrap()));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let game = move || {
        let mut board = Board::new(topology.clone());
        for turn in 0..6 * topology.len() {
            let colour = TWO_COLOURS[random.random_range(0..2)];
            let point = board.empties()[random.random_range(0..board.empties().len())];
            let is_eye = topology.neighbours(point).iter().all(|&near| board.cell(near) == Cell::of(colour));
            if is_eye || board.is_suicide(point, colour) {
                continue;
            }
            board.play(point, colour);
            let open = unsettled(&board);
            if 2 * turn > topology.len() && open.len() <= most && open.iter().any(|&at| !board.is_empty(at)) {
                return Some(board);
            }
        }
        None
    };
    std::iter::repeat_with(game).flatten()
}
