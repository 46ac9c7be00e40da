//! Rounding to [`NumberFormat::Rotated`] and [`NumberFormat::RotatedSmall`].
//!
//! A row's unit is set by its largest channel, and a few channels of a trained network are far larger than the rest.
//! The Walsh-Hadamard transform spreads each channel over a block of 64. It is orthogonal, so a product is unchanged
//! if both of its sides are transformed. Channels past the last whole block are transformed sixteen at a time.
//!
//! The points of a board also have much in common, so their mean is taken out first and is multiplied apart.

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::quantise::NumberFormat;
use super::{LANES, Lanes, Simd, floats_mut, short_sums};

/// The vectors of a block.
const BLOCK: usize = 4;
/// What is added to a row's integers, since the instructions take that side without a sign.
const ZERO_POINT: u8 = 128;

/// Transforms the inputs of a `matrix`, which has a row of `width` vectors for each. It is also divided by the size of
/// each block, which makes up for the growth of both sides.
#[inline(always)]
pub fn rotate_weights<S: Simd>(s: S, matrix: &mut [Lanes], width: usize) {
    let (whole, rest) = matrix.split_at_mut(matrix.len() - matrix.len() % (BLOCK * LANES * width));
    // A short block's rows are doubled, to be as large as the others.
    for (part, size, factor) in [(whole, BLOCK * LANES, 1.0 / 64.0), (rest, LANES, 1.0 / 32.0)] {
        floats_mut(part).iter_mut().for_each(|weight| *weight *= factor);
        for apart in (0..size.ilog2()).map(|stage| width << stage) {
            for both in part.chunks_exact_mut(2 * apart) {
                let (first, second) = both.split_at_mut(apart);
                for (first, second) in first.iter_mut().zip(second) {
                    let (a, b) = (s.load(first), s.load(second));
                    (*first, *second) = (s.store(s.add(a, b)), s.store(s.sub(a, b)));
                }
            }
        }
    }
}

/// What takes the rows' zero point out of the sums with a packed `column`.
#[inline(always)]
pub fn start<'a>(column: impl Iterator<Item = &'a Lanes>) -> Lanes {
    let mut starts = [0; LANES];
    for &lanes in column {
        for (start, four) in starts.iter_mut().zip(cast::<_, [[i8; 4]; LANES]>(lanes)) {
            *start -= i32::from(ZERO_POINT) * four.into_iter().map(i32::from).sum::<i32>();
        }
    }
    cast(starts)
}

/// Rounds rows of `width` vectors, less their mean, into `target` and `units`. The mean is one more row after them.
/// `buffer` holds seventeen rows.
#[inline(always)]
pub fn round_centred<S: Simd>(
    s: S,
    format: NumberFormat,
    (rows, width): (&[Lanes], usize),
    buffer: &mut [Lanes],
    (target, units): (&mut [f32], &mut [f32]),
) {
    if const { !S::INTEGERS } {
        return;
    }
    let (count, stride) = (rows.len() / width, format.slots(width * LANES));
    let ((mean, rotated), (target, mean_target)) =
        (buffer.split_at_mut(width), target.split_at_mut(count * stride));
    let (units, mean_unit) = units.split_at_mut(count);
    mean.fill(Lanes::default());
    let (share, eights) = (s.splat((count as f32).recip()), rows.chunks(8 * width));
    for rows in eights {
        for (column, mean) in mean.iter_mut().enumerate() {
            let mut sum = s.splat(0.0);
            if rows.len() == 8 * width {
                for row in 0..8 {
                    sum = s.add(sum, s.load(&rows[row * width + column]));
                }
            } else {
                for row in rows.chunks_exact(width) {
                    sum = s.add(sum, s.load(&row[column]));
                }
            }
            *mean = s.store(s.mul_add(sum, share, s.load(mean)));
        }
    }
    round_rotated::<S, false>(s, format, mean, mean, rotated, (mean_target, mean_unit));
    // The rows lose the mean as it was rounded, so that its rounding costs nothing.
    let zero = f32::from(zero_point(format));
    for (value, &byte) in floats_mut(mean).iter_mut().zip(cast_slice::<_, u8>(mean_target)) {
        *value = (f32::from(byte) - zero) * mean_unit[0];
    }
    round_rotated::<S, true>(s, format, rows, mean, rotated, (target, units));
}

fn zero_point(format: NumberFormat) -> u8 {
    if format == NumberFormat::RotatedSmall { short_sums::ZERO_POINT } else { ZERO_POINT }
}

/// Transforms rows as long as `mean`, takes that from them if they are to be `CENTRED`, and rounds them. Sixteen are
/// held in `rotated` at a time, so that their scales are worked out in one vector.
#[inline(always)]
fn round_rotated<S: Simd, const CENTRED: bool>(
    s: S,
    format: NumberFormat,
    rows: &[Lanes],
    mean: &[Lanes],
    rotated: &mut [Lanes],
    (target, units): (&mut [f32], &mut [f32]),
) {
    let (width, is_small) = (mean.len(), !S::BYTES && format == NumberFormat::RotatedSmall);
    let (most, zero) = (f32::from(zero_point(format).min(127)), s.splat(zero_point(format).into()));
    let stride = format.slots(width * LANES) / 4;
    let (target, mut largest): (&mut [[u8; LANES]], _) =
        (cast_slice_mut(target), [Lanes([1.0; LANES]); LANES]);
    let groups = rows.chunks(LANES * width).zip(target.chunks_mut(LANES * stride));
    for ((rows, target), units) in groups.zip(units.chunks_mut(LANES)) {
        for (row, largest) in largest[..units.len()].iter_mut().enumerate() {
            let rotated = &mut rotated[row * width..][..width];
            let most = rotate_row::<S, CENTRED>(s, &rows[row * width..][..width], mean, rotated);
            *largest =
                s.store(if is_small { s.max(most, short_sums::least_row_range(s, rotated)) } else { most });
        }
        let largest = s.maxima(&largest);
        let scales = s.store(s.div(s.splat(most), largest));
        units.copy_from_slice(&s.store(s.mul(largest, s.splat(1.0 / most))).0[..units.len()]);
        for (row, &scale) in scales.0[..units.len()].iter().enumerate() {
            let (scale, (blocks, rest)) =
                (s.splat(scale), rotated[row * width..][..width].as_chunks::<BLOCK>());
            let (targets, last_targets) = target[row * stride..][..width].as_chunks_mut();
            for (target, block) in targets.iter_mut().zip(blocks) {
                let mut four = [zero; BLOCK];
                for (vector, lanes) in four.iter_mut().zip(block) {
                    *vector = s.mul_add(s.load(lanes), scale, zero);
                }
                *target = s.round_four_to_bytes(four);
            }
            for (target, lanes) in last_targets.iter_mut().zip(rest) {
                *target = s.round_to_bytes(s.mul_add(s.load(lanes), scale, zero));
            }
        }
    }
}

/// Returns the largest absolute value in each lane, which is never zero.
#[inline(always)]
fn rotate_row<S: Simd, const CENTRED: bool>(
    s: S,
    row: &[Lanes],
    mean: &[Lanes],
    rotated: &mut [Lanes],
) -> S::Vector {
    let ((blocks, rest), (means, last_means)) = (row.as_chunks(), mean.as_chunks::<BLOCK>());
    let ((targets, last_targets), mut most) = (rotated.as_chunks_mut::<BLOCK>(), s.splat(1e-12));
    for ((target, [a, b, c, d]), mean) in targets.iter_mut().zip(blocks).zip(means) {
        let (a, b) = (s.hadamard(s.load(a)), s.hadamard(s.load(b)));
        let (c, d) = (s.hadamard(s.load(c)), s.hadamard(s.load(d)));
        let (a, b, c, d) = (s.add(a, b), s.sub(a, b), s.add(c, d), s.sub(c, d));
        let mut four = [s.add(a, c), s.add(b, d), s.sub(a, c), s.sub(b, d)];
        for at in 0..BLOCK {
            let x = if CENTRED { s.sub(four[at], s.load(&mean[at])) } else { four[at] };
            (target[at], four[at]) = (s.store(x), s.abs(x));
        }
        most = s.max(most, s.max(s.max(four[0], four[1]), s.max(four[2], four[3])));
    }
    for ((target, lanes), mean) in last_targets.iter_mut().zip(rest).zip(last_means) {
        let x = s.hadamard(s.add(s.load(lanes), s.load(lanes)));
        let x = if CENTRED { s.sub(x, s.load(mean)) } else { x };
        (*target, most) = (s.store(x), s.max(most, s.abs(x)));
    }
    most
}
