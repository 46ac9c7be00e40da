//! Activations, and the other work that takes one pass over the channels.

use super::quantise::ROUNDER;
use super::{LANES, Lanes, Simd, unroll};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    Identity,
    Relu,
    Mish,
    Silu,
    /// Within a thousandth of that.
    CoarseSilu,
}

/// Within a few units of the last place, for `x` up to 88. Very small results stay normal numbers.
#[inline(always)]
pub fn exp<S: Simd>(s: S, x: S::Vector) -> S::Vector {
    // 127 is the exponent's bias.
    let rounder = s.splat(ROUNDER + 127.0);
    let x = s.max(x, s.splat(-40.0));
    let biased = s.mul_add(x, s.splat(std::f32::consts::LOG2_E), rounder);
    let rest = s.mul_add(s.sub(biased, rounder), s.splat(-std::f32::consts::LN_2), x);
    let mut series = s.splat(1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = s.mul_add(series, rest, s.splat(coefficient));
    }
    s.mul(series, s.to_exponent(biased))
}

#[inline(always)]
fn coarse_sigmoid<S: Simd>(s: S, x: S::Vector) -> S::Vector {
    let power = s.mul(x, s.splat(-std::f32::consts::LOG2_E));
    s.reciprocal(s.add(s.power_of_two(s.max(s.min(power, s.splat(60.0)), s.splat(-60.0))), s.splat(1.0)))
}

#[inline(always)]
fn activate<S: Simd>(s: S, activation: Activation, x: S::Vector) -> S::Vector {
    match activation {
        Activation::Identity => x,
        Activation::Relu => s.max(x, s.splat(0.0)),
        Activation::Mish => {
            // tanh(ln(1 + e)) = n / (n + 2), where n = e * (e + 2).
            let e = exp(s, s.min(x, s.splat(20.0)));
            let n = s.mul(e, s.add(e, s.splat(2.0)));
            s.div(s.mul(x, n), s.add(n, s.splat(2.0)))
        }
        Activation::Silu => {
            let e = exp(s, s.min(s.sub(s.splat(0.0), x), s.splat(40.0)));
            s.div(x, s.add(e, s.splat(1.0)))
        }
        Activation::CoarseSilu => s.mul(x, coarse_sigmoid(s, x)),
    }
}

/// `activation(x * scale + bias)` for some of a layer's channels.
#[derive(Clone, Copy)]
pub struct Affine<'a> {
    pub scale: &'a [Lanes],
    pub bias: &'a [Lanes],
    pub activation: Activation,
}

/// Compiles `$work` apart for each common activation, so that its loops do not ask which it is.
macro_rules! for_activation {
    ($affine:ident, $work:expr) => {
        for_activation!($affine, $work, Identity Relu CoarseSilu)
    };
    ($affine:ident, $work:expr, $($common:ident)*) => {
        match $affine.activation {
            $(Activation::$common => {
                let $affine = Affine { activation: Activation::$common, ..$affine };
                $work
            })*
            _ => $work,
        }
    };
}

impl Affine<'_> {
    #[inline(always)]
    pub fn apply<S: Simd>(&self, s: S, channel: usize, x: S::Vector) -> Lanes {
        let x = s.mul_add(x, s.load(&self.scale[channel]), s.load(&self.bias[channel]));
        s.store(activate(s, self.activation, x))
    }
}

/// Applies `affine` to `factor * x + shift` for each row `x` of `input`.
#[inline(always)]
pub fn normalise<S: Simd>(
    s: S,
    affine: Affine,
    input: &[Lanes],
    factor: f32,
    shift: Option<&[Lanes]>,
    output: &mut [Lanes],
) {
    let width = affine.scale.len();
    let affine = Affine { bias: &affine.bias[..width], ..affine };
    for_activation!(
        affine,
        for (input, output) in input.chunks_exact(width).zip(output.chunks_exact_mut(width)) {
            for channel in 0..width {
                let mut x = s.load(&input[channel]);
                if shift.is_some() || factor != 1.0 {
                    let shift = if let Some(shift) = shift { s.load(&shift[channel]) } else { s.splat(0.0) };
                    x = s.mul_add(x, s.splat(factor), shift);
                }
                output[channel] = affine.apply(s, channel, x);
            }
        }
    );
}

#[inline(always)]
pub fn sum_of_squares<S: Simd>(s: S, input: &[Lanes]) -> f32 {
    let mut sum = s.splat(0.0);
    for lanes in input {
        sum = s.mul_add(s.load(lanes), s.load(lanes), sum);
    }
    s.store(sum).0.iter().sum()
}

#[inline(always)]
pub fn add_to<S: Simd>(s: S, sums: &mut [Lanes], terms: &[Lanes]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum = s.store(s.add(s.load(sum), s.load(term)));
    }
}

/// The mean of rows of `width` vectors.
#[inline(always)]
pub fn mean<S: Simd>(s: S, rows: &[Lanes], width: usize) -> Vec<Lanes> {
    let (mut mean, share) = (vec![Lanes::default(); width], s.splat(width as f32 / rows.len() as f32));
    for (channel, mean) in mean.iter_mut().enumerate() {
        *mean = s.store(s.mul(s.load(&pool(s, rows, width, channel).0), share));
    }
    mean
}

/// The sum and the maximum of vector `channel` over rows of `width` vectors.
#[inline(always)]
pub fn pool<S: Simd>(s: S, rows: &[Lanes], width: usize, channel: usize) -> (Lanes, Lanes) {
    // KataGo's maximum starts from -1.
    let (mut sum, mut most) = (s.splat(0.0), s.splat(-1.0));
    for row in rows.chunks_exact(width) {
        let x = s.load(&row[channel]);
        (sum, most) = (s.add(sum, x), s.max(most, x));
    }
    (s.store(sum), s.store(most))
}

/// `output = silu(value) * gate`, for rows of `width` pairs of the two. The rows of `output` are `stride` apart.
#[inline(always)]
pub fn gate<S: Simd>(
    s: S,
    is_coarse: bool,
    (pairs, width): (&[[Lanes; 2]], usize),
    (output, stride): (&mut [Lanes], usize),
) {
    if is_coarse && width == 2 {
        for (pairs, output) in pairs.as_chunks::<2>().0.iter().zip(output.chunks_mut(stride)) {
            let output = &mut output[..2];
            unroll!(at < 2, {
                let (value, gate) = (s.load(&pairs[at][0]), s.load(&pairs[at][1]));
                output[at] = s.store(s.mul(s.mul(value, gate), coarse_sigmoid(s, value)));
            });
        }
        return;
    }
    for (pairs, output) in pairs.chunks_exact(width).zip(output.chunks_mut(stride)) {
        for ([value, gate], output) in pairs.iter().zip(output) {
            *output = s.store(s.mul(activate(s, Activation::Silu, s.load(value)), s.load(gate)));
        }
    }
}

/// Activates `values` in place.
#[inline(always)]
pub fn activate_all<S: Simd>(s: S, activation: Activation, values: &mut [Lanes]) {
    for lanes in values {
        *lanes = s.store(activate(s, activation, s.load(lanes)));
    }
}

/// Applies `affine` to each row, divided by the root mean square of its `channels`.
#[inline(always)]
pub fn normalise_rows<S: Simd>(
    s: S,
    affine: Affine,
    channels: usize,
    epsilon: f32,
    input: &[Lanes],
    output: &mut [Lanes],
) {
    let (width, mut squares) = (affine.scale.len(), [Lanes::default(); LANES]);
    for (input, output) in input.chunks(LANES * width).zip(output.chunks_mut(LANES * width)) {
        for (square, row) in squares.iter_mut().zip(input.chunks_exact(width)) {
            let mut sum = s.splat(0.0);
            for lanes in row {
                sum = s.mul_add(s.load(lanes), s.load(lanes), sum);
            }
            *square = s.store(sum);
        }
        let means = s.mul_add(s.totals(&squares), s.splat((channels as f32).recip()), s.splat(epsilon));
        let factors = s.store(s.div(s.splat(1.0), s.sqrt(means)));
        let rows = input.chunks_exact(width).zip(output.chunks_exact_mut(width)).zip(factors.0);
        let affine = Affine { bias: &affine.bias[..width], ..affine };
        for_activation!(
            affine,
            for ((row, output), factor) in rows {
                for channel in 0..width {
                    output[channel] = affine.apply(s, channel, s.mul(s.load(&row[channel]), s.splat(factor)));
                }
            },
            Identity
        );
    }
}
