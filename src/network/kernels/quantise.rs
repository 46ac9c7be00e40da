//! Quantises the inputs of a matrix multiplication.
//!
//! Each row and each column has its own scale, its *unit*: value = integer * unit. So no network needs calibrating.
//! The integers are packed into *slots* of four bytes, which are stored as `f32`. A *word* is an `i16`.

use bytemuck::cast_slice_mut;

use super::short_sums::RUN;
use super::{LANES, Lanes, Simd};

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
    /// Bytes for rows of either sign, after the transform in `hadamard`.
    Rotated,
    /// The same, but small enough for the 16-bit sums of `short_sums`.
    RotatedSmall,
    /// `i16`, scaled by the largest absolute value and stored as high and low bytes, for AMX, which multiplies only bytes. See [`split`].
    Split,
}

impl NumberFormat {
    /// How many numbers share a slot.
    pub fn packing(self) -> usize {
        match self {
            Self::Floats => 1,
            Self::Words | Self::Split => 2,
            Self::Bytes | Self::Rotated | Self::RotatedSmall => 4,
        }
    }

    pub fn is_rotated(self) -> bool {
        matches!(self, Self::Rotated | Self::RotatedSmall)
    }

    /// How many slots hold a row of `channels` values.
    #[inline]
    pub fn slots(self, channels: usize) -> usize {
        match self {
            Self::Floats => channels,
            Self::Words => channels.div_ceil(2),
            Self::Bytes => channels.div_ceil(4),
            Self::Rotated => channels.next_multiple_of(LANES) / 4,
            Self::RotatedSmall => channels.div_ceil(4).next_multiple_of(RUN),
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

/// Rounds rows of `width` vectors, in any format but the rotated ones. Row `r` becomes row `r * step` of `target` and `units`.
pub fn round_rows<S: Simd>(
    simd: S,
    format: NumberFormat,
    (rows, width): (&[Lanes], usize),
    (target, units): (&mut [f32], &mut [f32]),
    step: usize,
) {
    let stride = format.slots(width * LANES);
    let job = RoundingJob { rows, width, target, stride, units, step };
    match format {
        // Short rows are worth unrolling.
        NumberFormat::Words if S::INTEGERS && width == 2 => {
            job.run::<S, { NumberFormat::Words as u8 }, 2>(simd)
        }
        NumberFormat::Words if S::INTEGERS && width == 4 => {
            job.run::<S, { NumberFormat::Words as u8 }, 4>(simd)
        }
        NumberFormat::Words if S::INTEGERS && width == 8 => {
            job.run::<S, { NumberFormat::Words as u8 }, 8>(simd)
        }
        NumberFormat::Words if S::INTEGERS => job.run::<S, { NumberFormat::Words as u8 }, 0>(simd),
        NumberFormat::Bytes if S::INTEGERS => job.run::<S, { NumberFormat::Bytes as u8 }, 0>(simd),
        NumberFormat::Split if S::INTEGERS => job.run::<S, { NumberFormat::Split as u8 }, 0>(simd),
        _ => {
            for (target, row) in job.target.chunks_mut(step * stride).zip(rows.chunks_exact(width)) {
                target[..stride].copy_from_slice(super::floats(row));
            }
        }
    }
}

struct RoundingJob<'a> {
    rows: &'a [Lanes],
    width: usize,
    target: &'a mut [f32],
    stride: usize,
    units: &'a mut [f32],
    step: usize,
}

impl RoundingJob<'_> {
    /// Sixteen rows at a time, so that their scales are worked out in one vector. A `WIDTH` of 0 stands for any.
    #[inline(always)]
    fn run<S: Simd, const FORMAT: u8, const WIDTH: usize>(self, simd: S) {
        let Self { rows, width, target, stride, units, step } = self;
        simd.enable(
            #[inline(always)]
            move || {
                let (width, stride) = if WIDTH > 0 { (WIDTH, WIDTH * LANES / 2) } else { (width, stride) };
                let (is_words, is_bytes) =
                    (FORMAT == NumberFormat::Words as u8, FORMAT == NumberFormat::Bytes as u8);
                let (mut magnitudes, mut at, mut remaining) = ([Lanes::default(); LANES], 0, rows);
                while remaining.len() >= width {
                    let mut group = remaining;
                    for magnitude in &mut magnitudes {
                        let Some((row, rest)) = remaining.split_at_checked(width) else { break };
                        remaining = rest;
                        // A sum of squares, or a maximum. It starts above 0, so that a row of zeros divides by no zero.
                        let mut sum = simd.splat(if is_words { 1e-24 } else { 1e-12 });
                        for lanes in row {
                            let x = simd.load(lanes);
                            sum = if is_words {
                                simd.mul_add(x, x, sum)
                            } else {
                                simd.max(sum, if is_bytes { x } else { simd.abs(x) })
                            };
                        }
                        *magnitude = simd.store(sum);
                    }
                    let (magnitude, most) = if is_words {
                        (simd.sqrt(simd.totals(&magnitudes)), ROW_NORM)
                    } else {
                        (simd.maxima(&magnitudes), if is_bytes { 255.0 } else { LARGEST_SPLIT })
                    };
                    let unit = simd.store(simd.mul(magnitude, simd.splat(1.0 / most)));
                    let scale = simd.store(simd.div(simd.splat(most), magnitude));
                    for (&unit, &scale) in unit.0.iter().zip(&scale.0) {
                        let Some((row, rest)) = group.split_at_checked(width) else { break };
                        (group, units[at]) = (rest, unit);
                        write::<S, FORMAT>(
                            simd,
                            row,
                            simd.splat(scale),
                            &mut target[at * stride..][..stride],
                        );
                        at += step;
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn write<S: Simd, const FORMAT: u8>(simd: S, row: &[Lanes], scale: S::Vector, target: &mut [f32]) {
    if FORMAT == NumberFormat::Words as u8 {
        round_row(simd, row, scale, cast_slice_mut(target));
    } else if FORMAT == NumberFormat::Bytes as u8 {
        for (bytes, lanes) in target.as_chunks_mut::<4>().0.iter_mut().zip(row) {
            *bytes = bytemuck::cast(simd.round_to_bytes(simd.mul(simd.load(lanes), scale)));
        }
    } else {
        let (target, (fours, rest)): (&mut [[Lanes; 2]], _) = (cast_slice_mut(target), row.as_chunks());
        for (halves, [a, b, c, d]) in target.iter_mut().zip(fours) {
            *halves = split(simd, [simd.load(a), simd.load(b), simd.load(c), simd.load(d)], scale);
        }
        if let Some(halves) = target.get_mut(fours.len()) {
            let mut four = [simd.splat(0.0); 4];
            for (vector, lanes) in four.iter_mut().zip(rest) {
                *vector = simd.load(lanes);
            }
            *halves = split(simd, four, scale);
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
