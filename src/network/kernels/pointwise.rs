//! Activations, and the other work that takes one pass over the channels.

use super::{Lanes, Simd};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    Identity,
    Relu,
    Mish,
    Silu,
}

/// Adding 1.5 * 2^23 leaves the nearest integer in the lowest bits; 127 is the exponent's bias.
const ROUNDER: f32 = 12_582_912.0 + 127.0;

/// Within a few units of the last place, for `x` up to 88. Very small results stay normal numbers.
#[inline(always)]
fn exp<S: Simd>(s: S, x: S::Vector) -> S::Vector {
    let rounder = s.splat(ROUNDER);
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
    }
}

/// `activation(x * scale + bias)` for some of a layer's channels.
#[derive(Clone, Copy)]
pub struct Affine<'a> {
    pub scale: &'a [Lanes],
    pub bias: &'a [Lanes],
    pub activation: Activation,
}

impl Affine<'_> {
    #[inline(always)]
    pub fn apply<S: Simd>(&self, s: S, channel: usize, x: S::Vector) -> Lanes {
        let x = s.mul_add(x, s.load(&self.scale[channel]), s.load(&self.bias[channel]));
        // The commonest case is tested first, which is faster than a jump table.
        s.store(if self.activation == Activation::Relu {
            s.max(x, s.splat(0.0))
        } else {
            activate(s, self.activation, x)
        })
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
    for (input, output) in input.chunks_exact(width).zip(output.chunks_exact_mut(width)) {
        for (channel, (input, output)) in input.iter().zip(output).enumerate() {
            let shift = if let Some(shift) = shift { s.load(&shift[channel]) } else { s.splat(0.0) };
            *output = affine.apply(s, channel, s.mul_add(s.load(input), s.splat(factor), shift));
        }
    }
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

/// `values = silu(values) * gates`.
#[inline(always)]
pub fn gate<S: Simd>(s: S, values: &mut [Lanes], gates: &[Lanes]) {
    for (value, gate) in values.iter_mut().zip(gates) {
        *value = s.store(s.mul(activate(s, Activation::Silu, s.load(value)), s.load(gate)));
    }
}

/// Replaces scores by numbers in proportion to 2 to their power, and returns their total. They are within a few units
/// of the last place if `EXACT`, and otherwise within a ten-thousandth.
#[inline(always)]
pub fn exponentiate<S: Simd, const EXACT: bool>(s: S, scores: &mut [Lanes]) -> f32 {
    let mut most = s.splat(f32::MIN);
    for score in &*scores {
        most = s.max(most, s.load(score));
    }
    let mut most = s.store(most).0;
    for width in [8, 4, 2, 1] {
        (0..width)
            .for_each(|at| most[at] = if most[at] > most[at + width] { most[at] } else { most[at + width] });
    }
    let (most, rounder, mut sum) = (s.splat(most[0]), s.splat(ROUNDER), s.splat(0.0));
    for score in scores {
        let x = s.max(s.sub(s.load(score), most), s.splat(-60.0));
        let weight = if EXACT {
            exp(s, s.mul(x, s.splat(std::f32::consts::LN_2)))
        } else {
            let biased = s.add(x, rounder);
            let rest = s.sub(x, s.sub(biased, rounder));
            let mut series = s.splat(0.055_171_7);
            for coefficient in [0.242_611_1, 0.693_261, 0.999_928_1] {
                series = s.mul_add(series, rest, s.splat(coefficient));
            }
            s.mul(series, s.to_exponent(biased))
        };
        sum = s.add(sum, weight);
        *score = s.store(weight);
    }
    let mut sum = s.store(sum).0;
    for width in [8, 4, 2, 1] {
        (0..width).for_each(|at| sum[at] += sum[at + width]);
    }
    sum[0]
}
