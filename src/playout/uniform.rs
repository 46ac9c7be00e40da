//! The lightest playout, which is the usual yardstick for board code.

use super::Random;
use super::field::{ko_point, read_owners};
use crate::board::{Board, Colour};
use crate::tactics::eyes::{is_eye, is_eye_by_diagonals};

/// Plays plain Go to the end, each move drawn uniformly from the legal ones that fill no eye. Returns the number
/// of moves, passes included, and Black's area lead. `owners` receives each point's owner.
pub fn uniform_playout(
    board: &mut Board,
    owners: &mut [Option<Colour>],
    random: &mut Random,
) -> (usize, i32) {
    let topology = board.topology().clone();
    let (mut mover, mut ko, mut passes, mut moves) = (Colour::Black, topology.wall(), 0, 0);
    while passes < 2 && moves < 3 * topology.len() {
        let mut untried = board.empties().len();
        passes += 1;
        let banned = std::mem::replace(&mut ko, topology.wall());
        while untried > 0 {
            let slot = random.below(untried);
            let point = board.empty_at(slot);
            let fills_eye = || match topology.surrounds().get(usize::from(point)) {
                Some(surround) => is_eye_by_diagonals(board, surround, mover),
                None => is_eye(board, point, mover),
            };
            if board.empty_neighbours(point) > 0
                || !(fills_eye() | board.is_suicide(point, mover) | (point == banned))
            {
                let captures = board.play(point, mover);
                (ko, passes) = (ko_point(board, point, captures), 0);
                break;
            }
            untried -= 1;
            board.swap_empties(slot, untried);
        }
        (mover, moves) = (mover.opponent(), moves + 1);
    }
    (moves, read_owners(board, owners))
}
