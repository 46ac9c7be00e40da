//! One head of attention between the points of a board.
//!
//! In words, queries and keys are scaled by their lengths, as in any product. A point's weights are scaled to a
//! total of [`WHOLE`] and each channel of the values to a maximum of that, so no sum of their products overflows.

use bytemuck::cast_slice_mut;

use super::kernels::multiply::{Left, Product, Right, panel_index};
use super::kernels::pointwise::exp;
use super::kernels::rounding::{Format, round_row};
use super::kernels::{KernelSet, LANES, Lanes, Simd, dispatch, floats, floats_mut, room, vectors};

/// Points whose scores are held at once, so that they stay in cache on any board.
const QUERIES_AT_ONCE: usize = 12;
const WHOLE: f32 = 32_700.0;
/// Beyond this many points, the weights of evenly spread attention would be too coarse in words.
pub const MOST_POINTS_IN_WORDS: usize = 1024;

/// What one head knows of one board.
#[derive(Default)]
pub struct Head {
    points: usize,
    /// A column for each point.
    keys: Vec<Lanes>,
    key_depth: usize,
    /// For each vector of scores: what a unit is worth, and what keeps the lanes beyond the board from counting.
    key_terms: Vec<[Lanes; 2]>,
    values: Vec<Lanes>,
    value_units: Vec<Lanes>,
}

/// One thread's room for scores.
#[derive(Default)]
pub struct Scores {
    sums: Vec<Lanes>,
    words: Vec<Lanes>,
}

/// One head's share of rows that hold every head in turn.
#[derive(Clone, Copy)]
pub struct Share {
    pub head: usize,
    pub heads: usize,
}

impl Head {
    /// `keys` has a row for each head of each point.
    #[inline(always)]
    pub fn take_keys<S: Simd>(&mut self, simd: S, keys: Left, Share { head, heads }: Share) {
        let (points, depth) = (keys.rows / heads, keys.stride);
        let width = vectors(points);
        (self.points, self.key_depth) = (points, depth);
        let (columns, terms) = (room(&mut self.keys, depth * width), room(&mut self.key_terms, width));
        for (column, [units, biases]) in terms.iter_mut().enumerate() {
            let first = panel_index(S::PANEL, depth, width, 0, column);
            let step = panel_index(S::PANEL, depth, width, 1, column) - first;
            (*units, *biases) = (Lanes::default(), Lanes([-1e25; LANES]));
            let row = |lane: usize| (column * LANES + lane).min(points - 1) * heads + head;
            for lane in 0..LANES.min(points - column * LANES) {
                (units.0[lane], biases.0[lane]) = (keys.units.get(row(lane)).copied().unwrap_or(1.0), 0.0);
            }
            for start in (0..depth).step_by(LANES) {
                let mut square = [Lanes::default(); LANES];
                for (lane, lanes) in square.iter_mut().enumerate() {
                    lanes.0.copy_from_slice(&keys.values[row(lane) * depth + start..][..LANES]);
                }
                for (place, lanes) in (start..).zip(&simd.transposed(&square)) {
                    columns[first + place * step] = *lanes;
                }
            }
        }
    }

    /// `rows` has `width` vectors for each head of each point.
    #[inline(always)]
    pub fn take_values<S: Simd>(
        &mut self,
        simd: S,
        format: Format,
        rows: &[Lanes],
        width: usize,
        share: Share,
    ) {
        let (points, depth, stride) = (self.points, format.depth(self.points), share.heads * width);
        self.value_units.resize(width, Lanes::default());
        let values = room(&mut self.values, depth * width);
        for (column, unit) in self.value_units.iter_mut().enumerate() {
            // A point beyond the board has no weight, so any value will do for it.
            let at = |point: usize| &rows[point.min(points - 1) * stride + share.head * width + column];
            let first = panel_index(S::PANEL, depth, width, 0, column);
            let step = panel_index(S::PANEL, depth, width, 1, column) - first;
            if !S::INTEGERS || format == Format::Floats {
                (0..depth).for_each(|point| values[first + point * step] = *at(point));
                continue;
            }
            let mut most = simd.splat(1e-20);
            for point in 0..points {
                most = simd.max(most, simd.abs(simd.load(at(point))));
            }
            *unit = simd.store(simd.mul(most, simd.splat(1.0 / (WHOLE * WHOLE))));
            let scale = simd.div(simd.splat(WHOLE), most);
            for pair in 0..depth {
                let (even, odd) = (simd.load(at(2 * pair)), simd.load(at(2 * pair + 1)));
                values[first + pair * step] = simd.pair_up(simd.mul(even, scale), simd.mul(odd, scale));
            }
        }
    }

    /// Mixes the values for each point of `queries`, whose products with the keys are powers of two. Both they and
    /// `output` hold every head of each point.
    pub fn answer(
        &self,
        kernels: KernelSet,
        queries: Left,
        Share { head, heads }: Share,
        scores: &mut Scores,
        output: &mut [Lanes],
    ) {
        let (format, width, value_width) = (queries.format, vectors(self.points), self.value_units.len());
        let (count, output_stride) = (queries.rows / heads, heads * value_width);
        for first in (0..count).step_by(QUERIES_AT_ONCE) {
            let (rows, start) = (QUERIES_AT_ONCE.min(count - first), first * heads + head);
            let (sums, words) = (room(&mut scores.sums, rows * width), room(&mut scores.words, rows * width));
            let values = &queries.values[start * queries.stride..];
            kernels.multiply(Product {
                left: Left { values, stride: heads * queries.stride, rows, ..queries },
                right: Right { lanes: &self.keys, depth: self.key_depth, width, units: &[] },
                output: sums,
                output_stride: width,
                adds: false,
            });
            let (terms, mut units) = (&self.key_terms[..width], Lanes([1.0; LANES]));
            let weights = if format == Format::Floats {
                dispatch!(kernels, |simd| soften::<_, false>(simd, sums, terms, &units, words));
                sums
            } else {
                (0..rows).for_each(|row| units.0[row] = queries.units[start + row * heads]);
                dispatch!(kernels, |simd| soften::<_, true>(simd, sums, terms, &units, words));
                words
            };
            let (stride, depth) = (format.depth(width * LANES), format.depth(self.points));
            kernels.multiply(Product {
                left: Left { format, values: floats(weights), stride, rows, units: &[1.0; QUERIES_AT_ONCE] },
                right: Right { lanes: &self.values, depth, width: value_width, units: &self.value_units },
                output: &mut output[first * output_stride + head * value_width..],
                output_stride,
                adds: false,
            });
        }
    }
}

/// Turns up to sixteen rows of scores into weights: in place, or else in `words`. The rows go through each pass
/// together, so that their maxima and totals are found in one vector.
#[inline(always)]
fn soften<S: Simd, const WORDS: bool>(
    s: S,
    scores: &mut [Lanes],
    terms: &[[Lanes; 2]],
    units: &Lanes,
    words: &mut [Lanes],
) {
    if const { WORDS && !S::INTEGERS } {
        return;
    }
    let (width, mut folded) = (terms.len(), [Lanes([1.0; LANES]); LANES]);
    let rows = scores.len() / width;
    for (row, folded) in folded[..rows].iter_mut().enumerate() {
        let mut most = s.splat(f32::MIN);
        for (score, [unit, bias]) in scores[row * width..][..width].iter_mut().zip(terms) {
            let sum = if WORDS { s.to_float(s.load(score)) } else { s.load(score) };
            let x = s.mul_add(sum, s.load(unit), s.load(bias));
            (*score, most) = (s.store(x), s.max(most, x));
        }
        *folded = s.store(most);
    }
    let shifts = s.store(s.mul(s.maxima(&folded), s.sub(s.splat(0.0), s.load(units))));
    for (row, folded) in folded[..rows].iter_mut().enumerate() {
        let (unit, shift, mut sum) = (s.splat(units.0[row]), s.splat(shifts.0[row]), s.splat(0.0));
        for score in &mut scores[row * width..][..width] {
            let x = s.max(s.mul_add(s.load(score), unit, shift), s.splat(-60.0));
            let weight =
                if WORDS { s.power_of_two(x) } else { exp(s, s.mul(x, s.splat(std::f32::consts::LN_2))) };
            (*score, sum) = (s.store(weight), s.add(sum, weight));
        }
        *folded = s.store(sum);
    }
    let scales = s.store(s.div(s.splat(if WORDS { WHOLE } else { 1.0 }), s.totals(&folded)));
    let words: &mut [[i16; LANES]] = cast_slice_mut(floats_mut(words));
    for (row, &scale) in scales.0[..rows].iter().enumerate() {
        let scores = &mut scores[row * width..][..width];
        if WORDS {
            round_row(s, scores, s.splat(scale), &mut words[row * width..]);
            continue;
        }
        for score in scores {
            *score = s.store(s.mul(s.load(score), s.splat(scale)));
        }
    }
}
