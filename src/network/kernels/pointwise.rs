//! Activations, and the other work that takes one pass over the channels.

use super::quantise::ROUNDER;
use super::{LANES, Lanes, Simd};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    Identity,
    Relu,
    Mish,
    Silu,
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
    /// For `N` vectors, from `channel` on.
    #[inline(always)]
    pub fn apply_to_all<S: Simd, const N: usize>(
        &self,
        s: S,
        channel: usize,
        x: [S::Vector; N],
        output: &mut [Lanes],
    ) {
        let (scale, bias, output) =
            (&self.scale[channel..channel + N], &self.bias[channel..channel + N], &mut output[..N]);
        let least = s.splat(if self.activation == Activation::Relu { 0.0 } else { f32::MIN });
        for at in 0..N {
            output[at] = s.store(s.max(s.mul_add(x[at], s.load(&scale[at]), s.load(&bias[at])), least));
        }
        if self.activation != Activation::Relu {
            for lanes in output {
                *lanes = s.store(activate(s, self.activation, s.load(lanes)));
            }
        }
    }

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
        for ((row, output), factor) in
            input.chunks_exact(width).zip(output.chunks_exact_mut(width)).zip(factors.0)
        {
            for (channel, (lanes, output)) in row.iter().zip(output).enumerate() {
                *output = affine.apply(s, channel, s.mul(s.load(lanes), s.splat(factor)));
            }
        }
    }
}

/// Rotary position embedding: rotates one point's pairs of channels by the sum of two angles, each given as a cosine
/// and a sine. In every head `half` vectors are paired with the next `half`, and a `group` of heads of queries shares a
/// head of keys.
#[inline(always)]
pub fn rotate<S: Simd>(
    s: S,
    [across, down]: [&[[Lanes; 2]]; 2],
    half: usize,
    group: usize,
    queries: &mut [Lanes],
    keys: &mut [Lanes],
) {
    let (mut head, mut at) = (0, 0);
    for (across, down) in across.iter().zip(down) {
        let mut angle = *across;
        rotate_pair(s, &mut angle, 0, 1, down);
        rotate_pair(s, keys, 2 * half * head + at, half, &angle);
        for query_head in head * group..(head + 1) * group {
            rotate_pair(s, queries, 2 * half * query_head + at, half, &angle);
        }
        (head, at) = if at + 1 == half { (head + 1, 0) } else { (head, at + 1) };
    }
}

#[inline(always)]
fn rotate_pair<S: Simd>(s: S, row: &mut [Lanes], at: usize, apart: usize, [cosine, sine]: &[Lanes; 2]) {
    let (a, b, cosine, sine) = (s.load(&row[at]), s.load(&row[at + apart]), s.load(cosine), s.load(sine));
    row[at] = s.store(s.sub(s.mul(a, cosine), s.mul(b, sine)));
    row[at + apart] = s.store(s.mul_add(a, sine, s.mul(b, cosine)));
}
