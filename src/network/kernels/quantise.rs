//! Quantises the inputs of a matrix multiplication.
//!
//! Each row and each column has its own scale, its *unit*: value = integer * unit. So no network needs calibrating.
//! The integers are packed into *slots* of four bytes, which are stored as `f32`. A *word* is an `i16`.

use bytemuck::{cast, cast_slice_mut};

use super::short_sums::{self, RUN};
use super::{LANES, Lanes, Simd, unroll};

/// A row of words is scaled to this L2 norm. Rounding n values adds at most sqrt(n) / 2 to a norm: 32 for 4,096.
const ROW_NORM: f32 = 32_700.0;
/// The largest norm of a column. By Cauchy-Schwarz no partial sum can then leave 32 bits.
pub const COLUMN_NORM: f32 = 65_400.0;
/// Just under 127 * 256 + 127, the most that a high and a low `i8` can hold.
pub const LARGEST_SPLIT: f32 = 32_600.0;
/// Adding 1.5 * 2^23 leaves the nearest integer in the lowest bits.
pub const ROUNDER: f32 = 12_582_912.0;
/// The rows that AMX reads at once.
pub const STRIP: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NumberFormat {
    #[default]
    Floats,
    /// `i16`, scaled to a fixed L2 norm.
    Words,
    /// `u8`, scaled so that a row's maximum is 255. Rows must have nothing negative in them.
    Bytes,
    /// Bytes for rows of either sign, scaled by the largest absolute value.
    Signed,
    /// The same, but small enough for the 16-bit sums of `short_sums`.
    Small,
    /// `i16`, scaled by the largest absolute value and stored as high and low bytes, for AMX, which multiplies only bytes. See [`split`].
    Split,
}

impl NumberFormat {
    const ALL: [Self; 6] = [Self::Floats, Self::Words, Self::Bytes, Self::Signed, Self::Small, Self::Split];

    /// How many numbers share a slot.
    pub fn packing(self) -> usize {
        match self {
            Self::Floats => 1,
            Self::Words | Self::Split => 2,
            Self::Bytes | Self::Signed | Self::Small => 4,
        }
    }

    pub fn is_signed_bytes(self) -> bool {
        matches!(self, Self::Signed | Self::Small)
    }

    /// What is added to a row's integers, since bytes on that side have no sign.
    #[inline]
    pub fn zero_point(self) -> u8 {
        match self {
            Self::Signed => 128,
            Self::Small => short_sums::ZERO_POINT,
            Self::Floats | Self::Words | Self::Bytes | Self::Split => 0,
        }
    }

    /// The norm that a row of words is scaled to, or else its largest integer.
    #[inline]
    fn magnitude(self) -> f32 {
        match self {
            Self::Floats | Self::Words => ROW_NORM,
            Self::Bytes => 255.0,
            Self::Signed => 127.0,
            Self::Small => short_sums::ZERO_POINT.into(),
            Self::Split => LARGEST_SPLIT,
        }
    }

    /// How many slots hold a row of `channels` values.
    #[inline]
    pub fn slots(self, channels: usize) -> usize {
        match self {
            Self::Floats => channels,
            Self::Words => channels.div_ceil(2),
            Self::Bytes => channels.div_ceil(4),
            Self::Signed => channels.next_multiple_of(LANES) / 4,
            Self::Small => channels.div_ceil(4).next_multiple_of(RUN),
            Self::Split => channels.div_ceil(2).next_multiple_of(2 * LANES),
        }
    }

    /// The vectors that `rows` of `width` vectors take, with those that a product may read beyond them.
    pub fn buffer_len(self, rows: usize, width: usize) -> usize {
        let rows = rows + if self == Self::Split { STRIP } else { 0 };
        (rows * self.slots(width * LANES)).div_ceil(LANES)
    }
}

/// Rounds four vectors to words, and returns their high bytes and their low ones, lane by lane.
#[inline(always)]
pub fn split<S: Simd>(simd: S, four: [S::Vector; 4], scale: S::Vector) -> [Lanes; 2] {
    // With 128 more, the high byte is rounded to the nearest, and the low one is 128 too large.
    let rounder = simd.splat(ROUNDER + 128.0);
    let words = [
        simd.store(simd.mul_add(four[0], scale, rounder)),
        simd.store(simd.mul_add(four[1], scale, rounder)),
        simd.store(simd.mul_add(four[2], scale, rounder)),
        simd.store(simd.mul_add(four[3], scale, rounder)),
    ];
    let mut halves = [Lanes::default(); 2];
    for lane in 0..LANES {
        let word = |at: usize| words[at].0[lane].to_bits();
        let (even, odd) = (word(0) & 0xffff | word(2) << 16, word(1) & 0xffff | word(3) << 16);
        halves[0].0[lane] = f32::from_bits(even >> 8 & 0x00ff_00ff | odd & 0xff00_ff00);
        halves[1].0[lane] = f32::from_bits((even & 0x00ff_00ff | odd << 8 & 0xff00_ff00) ^ 0x8080_8080);
    }
    halves
}

/// What takes the rows' zero point out of the sums with a packed `column` of bytes.
#[inline(always)]
pub fn start<'a, S: Simd>(s: S, zero_point: u8, column: impl Iterator<Item = &'a Lanes>) -> Lanes {
    let (zeros, mut sum) = (s.splat(cast([zero_point.wrapping_sub(S::BYTE_OFFSET); 4])), s.splat(0.0));
    for lanes in column {
        sum = s.dot_quads(zeros, s.load(lanes), sum);
    }
    cast(cast::<_, [i32; LANES]>(s.store(sum)).map(i32::wrapping_neg))
}

/// Rounds rows of `width` vectors. Row `r` becomes row `r * step` of `target` and `units`.
#[inline(always)]
pub fn round_rows<S: Simd>(
    simd: S,
    format: NumberFormat,
    (rows, width): (&[Lanes], usize),
    (target, units): (&mut [f32], &mut [f32]),
    step: usize,
) {
    RoundingJob { rows, width, target, units, step }.choose(simd, format);
}

struct RoundingJob<'a> {
    rows: &'a [Lanes],
    width: usize,
    target: &'a mut [f32],
    units: &'a mut [f32],
    step: usize,
}

impl RoundingJob<'_> {
    #[inline(never)]
    fn choose<S: Simd>(self, simd: S, format: NumberFormat) {
        use NumberFormat::*;
        // Short rows are worth unrolling.
        match (format, self.width) {
            (Words, 2) if const { S::INTEGERS } => self.run::<S, { Words as usize }, 2>(simd),
            (Words, 4) if const { S::INTEGERS } => self.run::<S, { Words as usize }, 4>(simd),
            (Words, 8) if const { S::INTEGERS } => self.run::<S, { Words as usize }, 8>(simd),
            (Words, _) if const { S::INTEGERS } => self.run::<S, { Words as usize }, 0>(simd),
            (Bytes, _) => self.run::<S, { Bytes as usize }, 0>(simd),
            (Signed, 2) => self.run::<S, { Signed as usize }, 2>(simd),
            (Signed, 4) => self.run::<S, { Signed as usize }, 4>(simd),
            (Signed, 8) => self.run::<S, { Signed as usize }, 8>(simd),
            (Signed, 12) => self.run::<S, { Signed as usize }, 12>(simd),
            (Signed, _) => self.run::<S, { Signed as usize }, 0>(simd),
            (Small, 4) if const { S::INTEGERS } => self.run::<S, { Small as usize }, 4>(simd),
            (Small, _) if const { S::INTEGERS } => self.run::<S, { Small as usize }, 0>(simd),
            (Split, _) if const { S::INTEGERS } => self.run::<S, { Split as usize }, 0>(simd),
            (_, width) => {
                for (target, row) in
                    self.target.chunks_mut(self.step * width * LANES).zip(self.rows.chunks(width))
                {
                    target[..width * LANES].copy_from_slice(super::floats(row));
                }
            }
        }
    }

    /// Sixteen rows at a time, so that their scales are worked out in one vector. A `WIDTH` of 0 stands for any.
    #[inline(always)]
    fn run<S: Simd, const FORMAT: usize, const WIDTH: usize>(self, simd: S) {
        let Self { rows, width, target, units, step } = self;
        simd.enable(
            #[inline(always)]
            move || {
                let (format, width) =
                    (const { NumberFormat::ALL[FORMAT] }, if WIDTH > 0 { WIDTH } else { width });
                let (stride, most) = (format.slots(width * LANES), format.magnitude());
                let (mut magnitudes, mut at, mut remaining) = ([Lanes::default(); LANES], 0, rows);
                while remaining.len() >= width {
                    let mut group = remaining;
                    for lanes in &mut magnitudes {
                        let Some((row, rest)) = remaining.split_at_checked(width) else { break };
                        (remaining, *lanes) = (rest, simd.store(magnitude(simd, format, row)));
                    }
                    let magnitude = if format == NumberFormat::Words {
                        simd.sqrt(simd.totals(&magnitudes))
                    } else {
                        simd.maxima(&magnitudes)
                    };
                    let unit = simd.store(simd.mul(magnitude, simd.splat(1.0 / most)));
                    let scale = simd.store(simd.div(simd.splat(most), magnitude));
                    for (&unit, &scale) in unit.0.iter().zip(&scale.0) {
                        let Some((row, rest)) = group.split_at_checked(width) else { break };
                        (group, units[at]) = (rest, unit);
                        write(simd, format, row, simd.splat(scale), &mut target[at * stride..][..stride]);
                        at += step;
                    }
                }
            },
        );
    }
}

/// For words, lanes whose sum is the row's squared norm. Otherwise, lanes whose maximum is what its largest integer must
/// stand for. Both are above 0, so that a row of zeros divides by no zero.
#[inline(always)]
fn magnitude<S: Simd>(s: S, format: NumberFormat, row: &[Lanes]) -> S::Vector {
    if format == NumberFormat::Words {
        let mut sum = s.splat(1e-24);
        for lanes in row {
            sum = s.mul_add(s.load(lanes), s.load(lanes), sum);
        }
        return sum;
    }
    let ((fours, rest), mut most) = (row.as_chunks(), [s.splat(1e-12); 2]);
    for [a, b, c, d] in fours {
        most[0] = s.max_abs(s.max_abs(most[0], s.load(a)), s.load(b));
        most[1] = s.max_abs(s.max_abs(most[1], s.load(c)), s.load(d));
    }
    for lanes in rest {
        most[0] = s.max_abs(most[0], s.load(lanes));
    }
    let most = s.max(most[0], most[1]);
    if format == NumberFormat::Small { s.max(most, short_sums::least_row_range(s, row)) } else { most }
}

#[inline(always)]
fn write<S: Simd>(s: S, format: NumberFormat, row: &[Lanes], scale: S::Vector, target: &mut [f32]) {
    let (fours, rest) = row.as_chunks();
    if format == NumberFormat::Words {
        round_row(s, row, scale, cast_slice_mut(target));
    } else if format == NumberFormat::Split {
        let target: &mut [[Lanes; 2]] = cast_slice_mut(target);
        for (halves, [a, b, c, d]) in target.iter_mut().zip(fours) {
            *halves = split(s, [s.load(a), s.load(b), s.load(c), s.load(d)], scale);
        }
        if let Some(halves) = target.get_mut(fours.len()) {
            let mut four = [s.splat(0.0); 4];
            for (vector, lanes) in four.iter_mut().zip(rest) {
                *vector = s.load(lanes);
            }
            *halves = split(s, four, scale);
        }
    } else {
        let zero = s.splat(format.zero_point().into());
        let (targets, last_targets) = target.as_chunks_mut::<4>().0[..row.len()].as_chunks_mut::<4>();
        for (target, lanes) in targets.iter_mut().zip(fours) {
            let mut four = [zero; 4];
            unroll!(at < 4, { four[at] = s.mul_add(s.load(&lanes[at]), scale, zero) });
            *target = cast(s.round_four_to_bytes(four));
        }
        for (target, lanes) in last_targets.iter_mut().zip(rest) {
            *target = cast(s.round_to_bytes(s.mul_add(s.load(lanes), scale, zero)));
        }
    }
}

/// Rounds `row * scale` to words.
#[inline(always)]
pub fn round_row<S: Simd>(simd: S, row: &[Lanes], scale: S::Vector, words: &mut [[i16; LANES]]) {
    let ((twos, last), (targets, last_target)) = (row.as_chunks(), words[..row.len()].as_chunks_mut());
    for (target, [a, b]) in targets.iter_mut().zip(twos) {
        *target = simd.round_two(simd.mul(simd.load(a), scale), simd.mul(simd.load(b), scale));
    }
    if let ([lanes], [target]) = (last, last_target) {
        *target = simd.round(simd.mul(simd.load(lanes), scale));
    }
}
