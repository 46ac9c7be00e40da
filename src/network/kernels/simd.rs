//! What the kernels need of an instruction set.

use bytemuck::cast;

use super::quantise::ROUNDER;
use super::{LANES, Lanes};

/// An instruction set. A value is the proof that the processor has it.
pub trait Simd: Copy {
    /// Sixteen floats in registers.
    type Vector: Copy;
    /// Vectors of output that a matrix product keeps in registers for each row.
    const PANEL: usize;
    /// Whether [`Simd::dot_pairs`] is faster than two multiply-adds.
    const INTEGERS: bool;
    /// Whether [`Simd::dot_quads`] may be called.
    const BYTES: bool;
    /// What rounding to a byte takes from a number: 128 where [`Simd::dot_quads`] needs a sign on both sides.
    const BYTE_OFFSET: u8 = 0;

    /// Runs `work` in a function of its own, compiled for this set. `work` must be inlined into it.
    fn enable<R>(self, work: impl FnOnce() -> R) -> R;
    fn splat(self, value: f32) -> Self::Vector;
    fn load(self, lanes: &Lanes) -> Self::Vector;
    fn store(self, vector: Self::Vector) -> Lanes;
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn mul(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn div(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn max(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn min(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn abs(self, a: Self::Vector) -> Self::Vector;
    /// The larger of `most`, which is not negative, and the absolute value of `a`.
    #[inline(always)]
    fn max_abs(self, most: Self::Vector, a: Self::Vector) -> Self::Vector {
        self.max(most, self.abs(a))
    }
    fn sqrt(self, a: Self::Vector) -> Self::Vector;
    /// `a * b + c`.
    fn mul_add(self, a: Self::Vector, b: Self::Vector, c: Self::Vector) -> Self::Vector;
    /// Moves each lane's lowest bits into its exponent.
    fn to_exponent(self, a: Self::Vector) -> Self::Vector;
    /// Within a ten-thousandth, for numbers from -126 to 127.
    #[inline(always)]
    fn power_of_two(self, a: Self::Vector) -> Self::Vector {
        // 127 is the exponent's bias.
        let biased = self.add(a, self.splat(ROUNDER + 127.0));
        let rest = self.sub(a, self.sub(biased, self.splat(ROUNDER + 127.0)));
        let mut series = self.splat(0.055_171_7);
        for coefficient in [0.242_611_1, 0.693_261, 0.999_928_1] {
            series = self.mul_add(series, rest, self.splat(coefficient));
        }
        self.mul(series, self.to_exponent(biased))
    }
    /// Within a thousandth.
    #[inline(always)]
    fn reciprocal(self, a: Self::Vector) -> Self::Vector {
        self.div(self.splat(1.0), a)
    }
    /// The sum of each of sixteen vectors.
    fn totals(self, rows: &[Lanes; LANES]) -> Self::Vector;
    /// Rounds to the nearest integers.
    fn round(self, a: Self::Vector) -> [i16; LANES];
    #[inline(always)]
    fn round_two(self, a: Self::Vector, b: Self::Vector) -> [[i16; LANES]; 2] {
        [self.round(a), self.round(b)]
    }
    #[inline(always)]
    fn transposed(self, rows: &[Lanes; LANES]) -> [Lanes; LANES] {
        std::array::from_fn(|column| Lanes(rows.map(|row| row.0[column])))
    }
    /// Reads each lane of `a` and `b` as two `i16`, and adds their dot product to the `i32` in `sum`.
    fn dot_pairs(self, a: Self::Vector, b: Self::Vector, sum: Self::Vector) -> Self::Vector;
    /// Reads each lane of `a` as four rounded bytes and of `b` as four `i8`, and adds their dot product to the `i32` in
    /// `sum`.
    fn dot_quads(self, a: Self::Vector, b: Self::Vector, sum: Self::Vector) -> Self::Vector;
    /// As [`Simd::dot_quads`], but each half of a lane is an `i16` with a sum of its own, which wraps. The two products
    /// that it gains must add up to an `i16`.
    fn dot_quads_short(self, a: Self::Vector, b: Self::Vector, sum: Self::Vector) -> Self::Vector {
        let (a, b): ([[u8; 2]; 32], [[i8; 2]; 32]) = (cast(self.store(a)), cast(self.store(b)));
        let mut sums: [i16; 32] = cast(self.store(sum));
        for ((sum, a), b) in sums.iter_mut().zip(a).zip(b) {
            *sum = sum.wrapping_add(i16::from(a[0]) * i16::from(b[0]) + i16::from(a[1]) * i16::from(b[1]));
        }
        self.load(&cast(sums))
    }
    /// Rounds numbers of up to 255, less [`Simd::BYTE_OFFSET`]. A negative one, or a NaN, counts as 0.
    fn round_four_to_bytes(self, four: [Self::Vector; 4]) -> [[u8; LANES]; 4];
    #[inline(always)]
    fn round_to_bytes(self, a: Self::Vector) -> [u8; LANES] {
        self.round_four_to_bytes([a; 4])[0]
    }
    /// Lane `i` becomes lane `i ^ MASK`, which is 1, 2, 3, 4, 8 or 12.
    fn swap_lanes<const MASK: usize>(self, a: Self::Vector) -> Self::Vector;
    /// The maximum of each of sixteen vectors.
    #[inline(always)]
    fn maxima(self, rows: &[Lanes; LANES]) -> Self::Vector {
        self.load(&Lanes(rows.map(|row| row.0.into_iter().fold(f32::MIN, f32::max))))
    }
    /// Rounds each lane of `a` and of `b` to an `i16`, and puts the two in one lane.
    #[inline(always)]
    fn pair_up(self, a: Self::Vector, b: Self::Vector) -> Lanes {
        let (a, b) =
            (self.store(self.add(a, self.splat(ROUNDER))), self.store(self.add(b, self.splat(ROUNDER))));
        let mut pairs = Lanes::default();
        for at in 0..LANES {
            pairs.0[at] = f32::from_bits(a.0[at].to_bits() & 0xffff | b.0[at].to_bits() << 16);
        }
        pairs
    }
    /// Converts the `i32` in each lane to a float.
    fn to_float(self, a: Self::Vector) -> Self::Vector;
    /// Rounds each lane to an `i32`. One that is too low for that gives the lowest.
    fn to_integer(self, a: Self::Vector) -> Self::Vector;
    /// Hints that `address` will be read soon. It need not be valid.
    fn prefetch(self, address: *const u8);
}

/// Defines methods of [`Simd`] whose bodies use a set's instructions. Only modules that allow unsafe code can.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! instructions {
    ($(fn $name:ident$(<$constant:ident>)?($($argument:ident: $kind:ty),*) -> $result:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name$(<const $constant: usize>)?(self, $($argument: $kind),*) -> $result {
            // SAFETY: `self` proves that the processor has these instructions. Transmutes are between plain
            // numbers of one size.
            unsafe { $body }
        }
    )*};
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(super) use instructions;
