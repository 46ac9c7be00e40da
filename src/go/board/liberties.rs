//! Pseudo-liberties: a chain's liberties, counted once for each stone that touches them.

use crate::go::topology::{MAX_DEGREE, Point};

/// The count, the sum and the sum of squares of a multiset of points, in 16, 18 and 30 bits.
///
/// Addition wraps, so the upper fields may overflow and come back. They are exact whenever the count is at most
/// `MAX_DEGREE`, which is the only time that a chain can be in atari.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Liberties(u64);

// `is_all` uses it as a mask.
const _: () = assert!((MAX_DEGREE + 1).is_power_of_two());

impl Liberties {
    pub const NONE: Self = Self(0);
    /// Adds one to the count and nothing to the sums.
    pub const SPARE: Self = Self(1);

    #[inline(always)]
    pub fn of(point: Point) -> Self {
        let point = u64::from(point);
        Self(1 | point << 16 | (point * point) << 34)
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }

    /// These or none, without a branch.
    #[inline(always)]
    pub fn when(self, condition: bool) -> Self {
        Self(self.0 & u64::from(condition).wrapping_neg())
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        u32::from(self.0 as u16)
    }

    #[inline(always)]
    fn sum(self) -> u64 {
        self.0 >> 16 & 0x3_ffff
    }

    /// Whether there is at most one distinct point: only then is the square of the sum this large.
    #[inline(always)]
    pub fn at_most_one(self) -> bool {
        let count = u64::from(self.count());
        (count <= MAX_DEGREE as u64) & (count * (self.0 >> 34) == self.sum() * self.sum())
    }

    /// Whether there is nothing but `point`. Quicker than [`Liberties::at_most_one`].
    #[inline(always)]
    pub fn is_all(self, point: Point) -> bool {
        self.0 == (self.0 & MAX_DEGREE as u64) * Self::of(point).0
    }

    /// The point, if there is exactly one distinct one.
    #[inline(always)]
    pub fn only(self) -> Option<Point> {
        (self.at_most_one() & (self.count() != 0)).then(|| (self.sum() as u32 / self.count()) as Point)
    }
}
