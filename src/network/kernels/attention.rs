//! One head of attention between the points of a board, in floats or words.
//!
//! In 16-bit integers (words), queries and keys are scaled by their lengths, as in any product. A point's weights are
//! scaled to a total of [`WORD_SCALE`] and each channel of the values to a maximum of that, so no sum of their products
//! overflows.

use bytemuck::cast_slice_mut;

use super::multiply::{Left, Product, Right, panel_index};
use super::pointwise::exp;
use super::quantise::{NumberFormat, round_row};
use super::{KernelSet, LANES, Lanes, Simd, dispatch, floats, floats_mut, scratch, vectors};

/// Points whose scores are held at once, so that they stay in cache on any board.
const QUERIES_AT_ONCE: usize = 12;
const WORD_SCALE: f32 = 32_700.0;
/// Beyond this many points, the weights of evenly spread attention would be too coarse in words.
pub const MAX_POINTS_IN_WORDS: usize = 1024;

/// One head's keys and values for one board.
#[derive(Default)]
pub struct WideHead {
    pub points: usize,
    /// A column for each point.
    keys: Vec<Lanes>,
    key_depth: usize,
    /// For each vector of scores: the scale of each key, and a bias that masks the lanes beyond the board.
    key_terms: Vec<[Lanes; 2]>,
    values: Vec<Lanes>,
    value_units: Vec<Lanes>,
}

#[derive(Default)]
pub struct ScoreBuffers {
    sums: Vec<Lanes>,
    words: Vec<Lanes>,
}

impl WideHead {
    /// `keys` has a row for each point.
    #[inline(always)]
    pub fn load_keys<S: Simd>(&mut self, simd: S, keys: Left) {
        let (points, depth) = (keys.rows, keys.stride);
        let width = vectors(points);
        (self.points, self.key_depth) = (points, depth);
        let (columns, terms) = (scratch(&mut self.keys, depth * width), scratch(&mut self.key_terms, width));
        for (column, [units, biases]) in terms.iter_mut().enumerate() {
            let first = panel_index(S::PANEL, depth, width, 0, column);
            let step = panel_index(S::PANEL, depth, width, 1, column) - first;
            (*units, *biases) = (Lanes::default(), Lanes([-1e25; LANES]));
            let row = |lane: usize| (column * LANES + lane).min(points - 1);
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

    /// `rows` has `width` vectors for each point.
    #[inline(always)]
    pub fn load_values<S: Simd>(&mut self, simd: S, format: NumberFormat, rows: &[Lanes], width: usize) {
        let (points, depth) = (self.points, format.slots(self.points));
        self.value_units.resize(width, Lanes::default());
        let values = scratch(&mut self.values, depth * width);
        for (column, unit) in self.value_units.iter_mut().enumerate() {
            // A point beyond the board has no weight, so any value will do for it.
            let at = |point: usize| &rows[point.min(points - 1) * width + column];
            let first = panel_index(S::PANEL, depth, width, 0, column);
            let step = panel_index(S::PANEL, depth, width, 1, column) - first;
            if !S::INTEGERS || format == NumberFormat::Floats {
                (0..depth).for_each(|point| values[first + point * step] = *at(point));
                continue;
            }
            let mut most = simd.splat(1e-20);
            for point in 0..points {
                most = simd.max(most, simd.abs(simd.load(at(point))));
            }
            *unit = simd.store(simd.mul(most, simd.splat(1.0 / (WORD_SCALE * WORD_SCALE))));
            let scale = simd.div(simd.splat(WORD_SCALE), most);
            for pair in 0..depth {
                let (even, odd) = (simd.load(at(2 * pair)), simd.load(at(2 * pair + 1)));
                values[first + pair * step] = simd.pair_up(simd.mul(even, scale), simd.mul(odd, scale));
            }
        }
    }

    /// Mixes the values for each point of `queries`, whose products with the keys are logits in base two. The rows
    /// of `output` are `output_stride` apart.
    pub fn attend(
        &self,
        kernels: KernelSet,
        queries: Left,
        scores: &mut ScoreBuffers,
        (output, output_stride): (&mut [Lanes], usize),
    ) {
        let (format, width, value_width) = (queries.format, vectors(self.points), self.value_units.len());
        for first in (0..queries.rows).step_by(QUERIES_AT_ONCE) {
            let rows = QUERIES_AT_ONCE.min(queries.rows - first);
            let (sums, words) =
                (scratch(&mut scores.sums, rows * width), scratch(&mut scores.words, rows * width));
            let values = &queries.values[first * queries.stride..];
            kernels.multiply(Product {
                left: Left { values, rows, ..queries },
                right: Right {
                    lanes: &self.keys,
                    depth: self.key_depth,
                    width,
                    units: &[],
                    ..Right::default()
                },
                output: sums,
                output_stride: width,
                adds: false,
            });
            let (terms, mut units) = (&self.key_terms[..width], Lanes([1.0; LANES]));
            let weights = if format == NumberFormat::Floats {
                dispatch!(kernels, |simd| softmax::<_, false>(simd, sums, terms, &units, words));
                sums
            } else {
                units.0[..rows].copy_from_slice(&queries.units[first..][..rows]);
                dispatch!(kernels, |simd| softmax::<_, true>(simd, sums, terms, &units, words));
                words
            };
            let (stride, depth) = (format.slots(width * LANES), format.slots(self.points));
            kernels.multiply(Product {
                left: Left { format, values: floats(weights), stride, rows, units: &[1.0; QUERIES_AT_ONCE] },
                right: Right {
                    lanes: &self.values,
                    depth,
                    width: value_width,
                    units: &self.value_units,
                    ..Right::default()
                },
                output: &mut output[first * output_stride..],
                output_stride,
                adds: false,
            });
        }
    }
}

/// Turns up to sixteen rows of scores into weights: in place, or else in `words`. The rows go through each pass
/// together, so that their maxima and totals are found in one vector.
#[inline(always)]
fn softmax<S: Simd, const WORDS: bool>(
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
    let scales = s.store(s.div(s.splat(if WORDS { WORD_SCALE } else { 1.0 }), s.totals(&folded)));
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
