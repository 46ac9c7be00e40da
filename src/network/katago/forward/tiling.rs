//! Winograd's tiles for a batch of boards.
//!
//! A tile's last frequency each way serves only its last column or line. So tiles that the edge cuts short are
//! ordered together, and are left out of those products.

use std::ops::Range;

use crate::network::katago::Lattice;
use crate::network::kernels::winograd::best_side;

pub struct Tile {
    /// Whether the board has all its columns, and all its lines.
    is_whole: [bool; 2],
    /// The rows of its points, in lines of four. Those off the board are the second past the batch.
    pub writes: [u32; 16],
    /// The rows of its points and of the ring around them, in reading order. Those off the board are the first past
    /// the batch.
    pub reads: [u32; 36],
}

pub struct Tiling {
    /// Frequencies each way.
    pub side: usize,
    /// The narrow ones, the whole ones, the low ones, and those that are both.
    pub tiles: Vec<Tile>,
    /// Where each of the first three kinds ends.
    ends: [usize; 3],
}

impl Tiling {
    pub fn new(lattice: Lattice, boards: usize) -> Self {
        let Lattice { columns, lines, .. } = lattice;
        let (side, rows, mut tiles) = (best_side(columns, lines), boards * columns * lines, Vec::new());
        let whole = side - 2;
        for board in (0..rows).step_by(columns * lines) {
            for top in (0..lines).step_by(whole) {
                tiles.extend((0..columns).step_by(whole).map(|left| Tile {
                    is_whole: [left + whole <= columns, top + whole <= lines],
                    writes: std::array::from_fn(|at| {
                        let (x, y) = (left + at % 4, top + at / 4);
                        (if x < columns && y < lines { board + y * columns + x } else { rows + 1 }) as u32
                    }),
                    reads: std::array::from_fn(|at| {
                        let (x, y) = ((left + at % side) as isize - 1, (top + at / side) as isize - 1);
                        lattice.point(x, y).map_or(rows, |point| board + point) as u32
                    }),
                }));
            }
        }
        let kind = |tile: &Tile| match tile.is_whole.into() {
            (false, true) => 0,
            (true, true) => 1,
            (true, false) => 2,
            (false, false) => 3,
        };
        tiles.sort_by_key(kind);
        let ends = [0, 1, 2].map(|last| tiles.partition_point(|tile| kind(tile) <= last));
        Self { side, tiles, ends }
    }

    /// The tiles that need a frequency.
    pub fn users(&self, line: usize, column: usize) -> Range<usize> {
        let [narrow, whole, low] = self.ends;
        match (line + 1 == self.side, column + 1 == self.side) {
            (false, false) => 0..self.tiles.len(),
            (false, true) => narrow..low,
            (true, false) => 0..whole,
            (true, true) => narrow..whole,
        }
    }
}
