//! Winograd's transforms for 3x3 convolutions.
//!
//! A tile of `SIDE - 2` points each way costs `SIDE * SIDE` multiplications for each pair of channels, where
//! the direct sum costs nine for each point. Each of those *frequencies* is a matrix product of its own.

use super::{Lanes, Simd, extent};

/// F(4x4, 3x3) evaluates at 0, ±A, ±B and infinity. These amplify rounding far less than the usual 1 and 2.
/// The formulas rely on `A * B = 1`.
const A: f32 = 2.0 / 3.0;
const B: f32 = 1.5;

/// The side of the transformed tile that covers a board with the fewest multiplications.
pub fn best_side(width: usize, height: usize) -> usize {
    let cost = |side: usize| width.div_ceil(side - 2) * height.div_ceil(side - 2) * side * side;
    if cost(5) <= cost(6) { 5 } else { 6 }
}

/// What each of a filter's three taps contributes to `frequency`, along one axis.
pub fn filter_transform(side: usize, frequency: usize) -> [f32; 3] {
    let points: &[f32] = if side == 5 { &[0.0, 1.0, -1.0, 2.0] } else { &[0.0, A, -A, B, -B] };
    let Some(&point) = points.get(frequency) else { return [0.0, 0.0, 1.0] };
    let divisor: f32 = points.iter().filter(|&&other| other != point).map(|other| point - other).product();
    [1.0 / divisor, point / divisor, point * point / divisor]
}

/// `factor * a + b`.
#[inline(always)]
fn scaled<S: Simd>(simd: S, factor: f32, a: S::Vector, b: S::Vector) -> S::Vector {
    simd.mul_add(simd.splat(factor), a, b)
}

#[inline(always)]
fn forward<S: Simd, const SIDE: usize>(s: S, d: [S::Vector; 6]) -> [S::Vector; 6] {
    if SIDE == 5 {
        let odd = s.sub(d[3], d[1]);
        [
            scaled(s, 2.0, s.sub(d[0], d[2]), odd),
            scaled(s, -2.0, d[1], s.sub(d[3], d[2])),
            scaled(s, 3.0, s.sub(d[1], d[2]), odd),
            odd,
            scaled(s, -2.0, odd, s.sub(d[4], d[2])),
            d[5],
        ]
    } else {
        let (even_a, odd_a) = (scaled(s, -B * B, d[2], d[4]), scaled(s, -B * B, d[1], d[3]));
        let (even_b, odd_b) = (scaled(s, -A * A, d[2], d[4]), scaled(s, -A * A, d[1], d[3]));
        [
            scaled(s, -A * A - B * B, d[2], s.add(d[0], d[4])),
            scaled(s, A, odd_a, even_a),
            scaled(s, -A, odd_a, even_a),
            scaled(s, B, odd_b, even_b),
            scaled(s, -B, odd_b, even_b),
            scaled(s, -A * A - B * B, d[3], s.add(d[1], d[5])),
        ]
    }
}

#[inline(always)]
fn backward<S: Simd, const SIDE: usize>(s: S, m: [S::Vector; 6]) -> [S::Vector; 4] {
    let (even_a, odd_a) = (s.add(m[1], m[2]), s.sub(m[1], m[2]));
    if SIDE == 5 {
        [
            s.add(s.add(m[0], m[3]), even_a),
            scaled(s, 2.0, m[3], odd_a),
            scaled(s, 4.0, m[3], s.add(even_a, m[4])),
            m[5],
        ]
    } else {
        let (even_b, odd_b) = (s.add(m[3], m[4]), s.sub(m[3], m[4]));
        [
            s.add(s.add(m[0], even_a), even_b),
            scaled(s, A, odd_a, s.mul(s.splat(B), odd_b)),
            scaled(s, A * A, even_a, s.mul(s.splat(B * B), even_b)),
            scaled(s, A * A * A, odd_a, scaled(s, B * B * B, odd_b, m[5])),
        ]
    }
}

/// Transforms one tile. `tile` has the row of `input` for each of its points, and any beyond the last stand for
/// that one. Frequency `f` starts at `f * stride`.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]
pub fn to_frequencies<S: Simd, const SIDE: usize>(
    simd: S,
    input: &[Lanes],
    width: usize,
    tile: &[u32],
    output: &mut [Lanes],
    stride: usize,
) {
    let last = u32::try_from(input[width..].len()).unwrap_or(u32::MAX);
    let mut starts = [[0; SIDE]; SIDE];
    for (start, row) in starts.as_flattened_mut().iter_mut().zip(&tile[..SIDE * SIDE]) {
        *start = row.wrapping_mul(width as u32).min(last);
    }
    let (input, output) = (input.as_ptr(), output[..extent(SIDE * SIDE, stride, width)].as_mut_ptr());
    let zero = [simd.splat(0.0); 6];
    let mut half = [zero; SIDE];
    for channel in 0..width {
        for y in 0..SIDE {
            let mut line = zero;
            for x in 0..SIDE {
                // SAFETY: no start is past `last`, which leaves `width` vectors.
                line[x] = simd.load(unsafe { &*input.add(starts[y][x] as usize + channel) });
            }
            half[y] = forward::<S, SIDE>(simd, line);
        }
        for x in 0..SIDE {
            let mut line = zero;
            for y in 0..SIDE {
                line[y] = half[y][x];
            }
            let line = forward::<S, SIDE>(simd, line);
            for y in 0..SIDE {
                // SAFETY: `output` was cut to hold `width` vectors of every frequency.
                unsafe { *output.add((y * SIDE + x) * stride + channel) = simd.store(line[y]) };
            }
        }
    }
}

/// Transforms the first `width` vectors of each frequency of one tile back into its points.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]
pub fn to_points<S: Simd, const SIDE: usize, const BLOCK: usize>(
    simd: S,
    frequencies: &[[Lanes; BLOCK]],
    width: usize,
    points: &mut [[[Lanes; BLOCK]; 4]; 4],
) {
    let frequencies = &frequencies[..SIDE * SIDE];
    let zero = [simd.splat(0.0); 6];
    let mut half = [[zero[0]; 4]; SIDE];
    for channel in 0..width.min(BLOCK) {
        for y in 0..SIDE {
            let mut line = zero;
            for x in 0..SIDE {
                line[x] = simd.load(&frequencies[y * SIDE + x][channel]);
            }
            half[y] = backward::<S, SIDE>(simd, line);
        }
        for x in 0..SIDE - 2 {
            let mut line = zero;
            for y in 0..SIDE {
                line[y] = half[y][x];
            }
            let line = backward::<S, SIDE>(simd, line);
            for y in 0..SIDE - 2 {
                points[y][x][channel] = simd.store(line[y]);
            }
        }
    }
}
