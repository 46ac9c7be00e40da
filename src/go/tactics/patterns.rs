//! 3x3 patterns: the points where a fight between touching stones is usually continued.

use std::sync::LazyLock;

use crate::go::board::{Board, Cell};
use crate::go::rules::Colour;
use crate::go::topology::Point;

const EMPTY: usize = 0;
const WALL: usize = 3;

/// One bit for each arrangement of a point's eight surrounding cells, two bits a cell.
pub struct PatternTable([u64; 1024]);

/// The table for square grids. A point that is good for one player is taken to be good for the other.
pub static PATTERNS: LazyLock<PatternTable> = LazyLock::new(|| {
    let mut bits = [0; 1024];
    for code in 0..1usize << 16 {
        let cell = |at: usize| code >> (2 * at) & 3;
        // The eight symmetries: four rotations, each with its mirror image.
        let urgent = (0..8).any(|view| {
            let (turn, mirrored) = (view % 4, view >= 4);
            let side = |step: usize| cell((turn + if mirrored { 4 - step } else { step }) % 4);
            let corner = |step: usize| cell(4 + (turn + if mirrored { 3 - step } else { step }) % 4);
            is_urgent([0, 1, 2, 3].map(side), [0, 1, 2, 3].map(corner))
        });
        bits[code / 64] |= u64::from(urgent) << (code % 64);
    }
    PatternTable(bits)
});

/// Judges a point that touches the stone ahead of it. Each corner follows the side of the same index.
fn is_urgent(
    [ahead, right, behind, left]: [usize; 4],
    [ahead_right, behind_right, behind_left, ahead_left]: [usize; 4],
) -> bool {
    if ahead == EMPTY || ahead == WALL {
        return false;
    }
    let (same, other) = (ahead, 3 - ahead);
    if behind == WALL {
        // Under a stone on the second line: a hane or a block, with the other colour close by.
        return (ahead_right == other && left != same) || (right == other && left != other);
    }
    if right == WALL {
        // Along the first line: stopping a stone that has crawled under the other colour.
        return ahead_left == other && left == EMPTY;
    }
    let guarded = (left == same && behind == EMPTY) || (behind == same && left == EMPTY);
    let cut = right == same && ahead_right == other && !guarded;
    let push_through =
        right == other && left == other && ![behind_left, behind, behind_right].contains(&other);
    let supported = ahead_right == other && left == EMPTY;
    let hane =
        supported && right == EMPTY && (ahead_left == other || (ahead_left == EMPTY && behind == EMPTY));
    let bend = supported && right == other && behind == EMPTY;
    let open = [left, behind, ahead_left, ahead_right, behind_right, behind_left] == [EMPTY; 6];
    cut || push_through || hane || bend || (right == other && open)
}

impl PatternTable {
    #[inline(always)]
    pub fn matches(&self, board: &Board, surround: &[Point; 8]) -> bool {
        let code = surround.iter().rev().fold(0, |code, &near| code << 2 | board.cell(near).two_bits());
        self.0[code / 64 % 1024] >> (code % 64) & 1 == 1
    }
}

/// Whether `point` mends a link that the stone on `intruder` has just entered: on boards made of triangles, the
/// two share a pair of neighbours that belong to different chains of `colour`.
#[inline]
pub fn saves_bridge(board: &Board, intruder: Point, point: Point, colour: Colour) -> bool {
    let topology = board.topology();
    let shared = |near: &&Point| {
        board.cell(**near) == Cell::of(colour) && topology.neighbours(intruder).contains(near)
    };
    let mut ends = topology.neighbours(point).iter().filter(shared).map(|&end| board.chain(end));
    ends.next().is_some_and(|first| ends.any(|end| end != first))
}
