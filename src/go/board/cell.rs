//! What a point holds, and the Zobrist keys for it.

use super::{CAPACITY, Colour, Point};

/// Empty, a stone, or the wall that pads neighbour lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cell(u8);

impl Cell {
    pub const EMPTY: Self = Self(0);
    pub const WALL: Self = Self(7);

    #[inline(always)]
    pub fn of(colour: Colour) -> Self {
        Self(colour as u8)
    }

    #[inline(always)]
    pub fn stone(self) -> Option<Colour> {
        match self.0 {
            1 => Some(Colour::Black),
            2 => Some(Colour::White),
            3 => Some(Colour::Red),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn is_stone(self) -> bool {
        self.0.wrapping_sub(1) < 3
    }

    /// Whether this is a stone of any colour but `colour`.
    #[inline(always)]
    pub fn is_enemy_of(self, colour: Colour) -> bool {
        self.is_stone() & (self.0 != colour as u8)
    }

    /// In a game for two, the colour of all of these that are not walls.
    #[inline(always)]
    pub fn common_colour(cells: [Self; 4]) -> Option<Colour> {
        Self(cells.iter().fold(Self::WALL.0, |common, cell| common & cell.0)).stone()
    }

    /// 0 for empty, 1 for black, 2 for white and 3 for anything else.
    #[inline(always)]
    pub fn two_bits(self) -> usize {
        usize::from(self.0 & 3)
    }

    /// What this cell on that point adds to a position's hash. Empty points add nothing.
    #[inline(always)]
    pub fn key(self, point: Point) -> u64 {
        KEYS[usize::from(point) % CAPACITY][self.two_bits()]
    }
}

impl From<Option<Colour>> for Cell {
    #[inline(always)]
    fn from(stone: Option<Colour>) -> Self {
        stone.map_or(Self::EMPTY, Self::of)
    }
}

/// SplitMix64's output, worked out at build time so that start-up costs nothing.
static KEYS: [[u64; 4]; CAPACITY] = {
    let mut keys = [[0; 4]; CAPACITY];
    let mut at = 0;
    while at < 3 * CAPACITY {
        let mut key = (at as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        key = (key ^ key >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        key = (key ^ key >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        keys[at / 3][1 + at % 3] = key ^ key >> 31;
        at += 1;
    }
    keys
};
