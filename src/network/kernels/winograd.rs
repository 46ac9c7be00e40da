//! Winograd's transforms for 3x3 convolutions.
//!
//! A tile of `SIDE - 2` points each way costs `SIDE * SIDE` multiplications for each pair of channels, where
//! the direct sum costs nine for each point. Each of those *frequencies* is a matrix product of its own.

use super::pointwise::{Activation, Affine};
use super::portable::Portable;
use super::{Lanes, Simd, extent, unroll};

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

/// Along one axis: the share of a filter's rounding error at frequency `i` that a later one, `j`, should take on, as
/// `[i][j]`.
///
/// Frequencies outnumber the points that they give, and neighbouring inputs are alike, so errors can largely cancel. The
/// cost of errors is a quadratic form, and this is its triangular factor.
pub fn error_feedback(side: usize) -> [[f32; 6]; 6] {
    // Inputs have a part that fades with distance, and one that all share.
    let moment = |apart: usize| (0..apart).map(|_| 0.2).product::<f32>() + 0.6;
    let s = Portable;
    let identity: [_; 6] = std::array::from_fn(|at| std::array::from_fn(|lane| f32::from(lane == at)));
    let (inputs, outputs) = match side {
        5 => (forward::<_, 5>(s, identity), backward::<_, 5>(s, identity)),
        _ => (forward::<_, 6>(s, identity), backward::<_, 6>(s, identity)),
    };
    let pairs = |count: usize| (0..count).flat_map(move |a| (0..count).map(move |b| (a, b)));
    let mut form = [[0.0; 6]; 6];
    for (i, j) in pairs(side) {
        let moments = pairs(side).map(|(a, b)| inputs[i][a] * inputs[j][b] * moment(a.abs_diff(b)));
        let overlaps = outputs[..side - 2].iter().map(|point| point[i] * point[j]);
        form[i][j] = moments.sum::<f32>() * overlaps.sum::<f32>();
    }
    let mut shares = [[0.0; 6]; 6];
    for last in (0..side).rev() {
        (0..=last).for_each(|i| shares[i][last] = form[i][last] / form[last][last]);
        pairs(last).for_each(|(i, j)| form[i][j] -= shares[i][last] * form[last][j]);
    }
    shares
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

/// Where each of `rows` starts in `length` vectors, with `stride` for each row. None is within `width` of the end.
#[inline(always)]
fn starts<const N: usize>(rows: &[u32; N], stride: usize, length: usize, width: usize) -> [u32; N] {
    let last = u32::try_from(length.checked_sub(width).expect("one row")).unwrap_or(u32::MAX);
    let mut starts = [0; N];
    for (start, row) in starts.iter_mut().zip(rows) {
        *start = row.wrapping_mul(stride as u32).min(last);
    }
    starts
}

/// Transforms one tile. `tile` has the row of `input` for each of its points. Frequency `f` starts at `f * stride`.
#[inline(always)]
pub fn to_frequencies<S: Simd, const SIDE: usize>(
    simd: S,
    input: &[Lanes],
    width: usize,
    tile: &[u32; 36],
    output: &mut [Lanes],
    stride: usize,
) {
    let starts = starts(tile, width, input.len(), width);
    let (input, output) = (input.as_ptr(), output[..extent(SIDE * SIDE, stride, width)].as_mut_ptr());
    for channel in 0..width {
        let mut half = [[simd.splat(0.0); 6]; 6];
        unroll!(y < SIDE, {
            unroll!(x < SIDE, {
                // SAFETY: every start leaves `width` vectors.
                half[y][x] = simd.load(unsafe { &*input.add(channel).add(starts[y * SIDE + x] as usize) });
            });
            half[y] = forward::<S, SIDE>(simd, half[y]);
        });
        unroll!(x < SIDE, {
            let line = [half[0][x], half[1][x], half[2][x], half[3][x], half[4][x], half[5][x]];
            let line = forward::<S, SIDE>(simd, line);
            unroll!(y < SIDE, {
                // SAFETY: `output` was cut to hold `width` vectors of every frequency.
                unsafe { *output.add((y * SIDE + x) * stride + channel) = simd.store(line[y]) };
            });
        });
    }
}

/// Where the points go, for `width` vectors of channels. Both targets have rows of `stride`.
pub struct Targets<'a> {
    pub raw: Option<&'a mut [Lanes]>,
    /// Whether the points are added to what `raw` holds.
    pub residual: bool,
    /// Receives the norm of what `raw` would. An activation other than ReLU is left to the caller.
    pub activated: Option<(Affine<'a>, &'a mut [Lanes])>,
    pub stride: usize,
    pub width: usize,
}

/// Transforms the frequencies of one tile back into its points. `tile` has the row of the targets for each, in lines of
/// four.
#[inline(always)]
pub fn to_points<S: Simd, const SIDE: usize, const BLOCK: usize>(
    s: S,
    frequencies: &[[Lanes; BLOCK]],
    tile: &[u32; 16],
    targets: &mut Targets,
) {
    let Targets { raw, residual, activated, stride, width } = targets;
    let lengths = [raw.as_ref().map(|raw| raw.len()), activated.as_ref().map(|(_, output)| output.len())];
    let starts = starts(tile, *stride, lengths.into_iter().flatten().min().unwrap_or(0), *width);
    let frequencies = &frequencies[..SIDE * SIDE];
    for channel in 0..BLOCK.min(*width) {
        let zero = s.splat(0.0);
        let (mut half, mut points) = ([[zero; 4]; 6], [[zero; 4]; 4]);
        unroll!(y < SIDE, {
            let mut line = [zero; 6];
            unroll!(x < SIDE, { line[x] = s.load(&frequencies[y * SIDE + x][channel]) });
            half[y] = backward::<S, SIDE>(s, line);
        });
        unroll!(x < SIDE - 2, {
            let line = [half[0][x], half[1][x], half[2][x], half[3][x], half[4][x], half[5][x]];
            points[x] = backward::<S, SIDE>(s, line);
        });
        macro_rules! for_each_point {
            ($rows:expr, |$point:ident, $target:ident| $body:expr) => {
                let rows = $rows.as_mut_ptr();
                unroll!(y < SIDE - 2, {
                    unroll!(x < SIDE - 2, {
                        // SAFETY: every start leaves `width` vectors in both targets.
                        let $target = unsafe { &mut *rows.add(channel).add(starts[4 * y + x] as usize) };
                        let $point = &mut points[x][y];
                        $body;
                    });
                });
            };
        }
        if let Some(raw) = raw {
            if *residual {
                for_each_point!(raw, |point, target| *point = s.add(*point, s.load(target)));
            }
            for_each_point!(raw, |point, target| *target = s.store(*point));
        }
        if let Some((Affine { scale, bias, activation }, output)) = activated {
            let (scale, bias) = (s.load(&scale[channel]), s.load(&bias[channel]));
            let least = s.splat(if *activation == Activation::Relu { 0.0 } else { f32::MIN });
            for_each_point!(output, |point, target| *target =
                s.store(s.max(s.mul_add(*point, scale, bias), least)));
        }
    }
}
