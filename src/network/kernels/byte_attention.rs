//! One head of attention in bytes.
//!
//! Each channel of the keys and of the values is scaled to its range over the board. The queries make up for the keys'
//! scales, and the softmax ignores what all keys share. A query's weights are scaled so that the largest nearly fills a
//! byte. Plain rounding would then lose the many small weights, and give like values like errors. So the weights are
//! dithered, and each value's error is carried to the next point.

use bytemuck::{cast, cast_slice_mut};

use super::multiply::{Left, MAX_ROWS, Product, Right, panel_index};
use super::quantise::{NumberFormat, ROUNDER, round_rows, start};
use super::{
    KernelSet, LANES, Lanes, Simd, dispatch, dispatch_products, floats, floats_mut, scratch, unroll, vectors,
};

/// The slots of two vectors of channels. A key has a whole number of such runs.
const RUN: usize = 8;
/// Queries whose scores are held at once.
const QUERIES: usize = 12;
/// The bits of a float are nearly its logarithm: within 3% either way. This is that logarithm for a query's largest
/// weight, which then errs as the others do on average.
const LARGEST_LOGARITHM: f32 = 127.8;
/// It makes that weight 252.
const GAIN: f32 = 140.0;
const MANTISSA: f32 = (1 << 23) as f32;
/// Points take their dither from so many places in one sequence. Over nine vectors a lane's makes one even round, so no
/// key is favoured over a board.
const DITHERS: usize = 9;

/// The scores of sixteen keys for the queries that are multiplied together.
type Strip = [Lanes; MAX_ROWS];

/// One head's keys and values for one board.
#[derive(Default)]
pub struct ByteHead {
    points: usize,
    /// For each vector of scores, the slots of its sixteen keys.
    keys: Vec<Lanes>,
    /// What each score starts from. The bits of [`ROUNDER`] let it be read as a float. Past the board it is very low.
    key_starts: Vec<Lanes>,
    key_units: Vec<Lanes>,
    values: Vec<Lanes>,
    value_starts: Vec<Lanes>,
    value_units: Vec<Lanes>,
    value_centres: Vec<Lanes>,
}

#[derive(Default)]
pub struct ByteBuffers {
    scaled: Vec<Lanes>,
    queries: Vec<Lanes>,
    units: Vec<f32>,
    scores: Vec<Strip>,
    weights: Vec<Lanes>,
    /// From -0.5 to 0.5, and evenly spread over any stretch.
    dither: Vec<Lanes>,
}

/// The middle of the range of vector `column` over `rows`, and the unit that keeps it within 126 of that.
#[inline(always)]
fn centre_and_unit<S: Simd>(s: S, rows: &[Lanes], width: usize, column: usize) -> (S::Vector, S::Vector) {
    let first = s.load(&rows[column]);
    let (mut least, mut most) = (first, first);
    for two in rows[column..].chunks(2 * width) {
        let (a, b) = (s.load(&two[0]), s.load(two.get(width).unwrap_or(&two[0])));
        (least, most) = (s.min(least, s.min(a, b)), s.max(most, s.max(a, b)));
    }
    // A range that is lost in the floats' own rounding must not be magnified.
    let noise = s.mul_add(s.abs(most), s.splat(1e-6), s.splat(1e-12));
    (s.mul(s.add(least, most), s.splat(0.5)), s.mul_add(s.sub(most, least), s.splat(1.0 / 252.0), noise))
}

impl ByteHead {
    /// Both have a row for each of the `points`.
    pub fn load(&mut self, kernels: KernelSet, points: usize, keys: &[Lanes], values: &[Lanes]) {
        self.points = points;
        dispatch_products!(kernels, |simd| self.load_keys(simd, keys));
        dispatch_products!(kernels, |simd| self.load_values(simd, values));
    }

    #[inline(always)]
    fn load_keys<S: Simd>(&mut self, s: S, rows: &[Lanes]) {
        assert!(S::BYTES);
        let (points, width) = (self.points, rows.len() / self.points);
        let (depth, columns) = (width / 2 * RUN, vectors(points).next_multiple_of(2));
        let keys = scratch(&mut self.keys, columns * depth);
        self.key_units.clear();
        for run in 0..width / 2 {
            let mut terms = [[s.splat(0.0); 2]; 2];
            unroll!(half < 2, {
                let (centre, unit) = centre_and_unit(s, rows, width, 2 * run + half);
                terms[half] = [s.div(s.splat(1.0), unit), s.sub(s.splat(128.0), s.div(centre, unit))];
                self.key_units.push(s.store(unit));
            });
            // Each row of the square has this run of a key, and then that of the key sixteen points on.
            for (pair, keys) in keys.chunks_exact_mut(2 * depth).enumerate() {
                let mut square = [Lanes::default(); LANES];
                for (point, lanes) in (2 * pair * LANES..).zip(&mut square) {
                    let mut four = [s.splat(128.0); 4];
                    unroll!(side < 2, {
                        if let Some([a, b, ..]) = rows.get((point + side * LANES) * width + 2 * run..) {
                            four[2 * side] = s.mul_add(s.load(a), terms[0][0], terms[0][1]);
                            four[2 * side + 1] = s.mul_add(s.load(b), terms[1][0], terms[1][1]);
                        }
                    });
                    let mut bytes: [u32; LANES] = cast(s.round_four_to_bytes(four));
                    bytes.iter_mut().for_each(|four| *four ^= u32::from_ne_bytes([128 - S::BYTE_OFFSET; 4]));
                    *lanes = cast(bytes);
                }
                let slots = s.transposed(&square);
                keys[run * RUN..][..RUN].copy_from_slice(&slots[..RUN]);
                keys[depth + run * RUN..][..RUN].copy_from_slice(&slots[RUN..]);
            }
        }
        self.key_starts.clear();
        for column in keys.chunks_exact(depth).take(vectors(points)) {
            let mut starts: [u32; LANES] = cast(start(s, NumberFormat::Signed.zero_point(), column.iter()));
            starts.iter_mut().for_each(|start| *start = start.wrapping_add(ROUNDER.to_bits()));
            self.key_starts.push(cast(starts));
        }
        floats_mut(&mut self.key_starts)[points..].fill(-1e30);
    }

    #[inline(always)]
    fn load_values<S: Simd>(&mut self, s: S, rows: &[Lanes]) {
        assert!(S::BYTES);
        let (width, depth) = (rows.len() / self.points, self.points.div_ceil(4));
        let values = scratch(&mut self.values, depth * width);
        for lanes in [&mut self.value_starts, &mut self.value_units, &mut self.value_centres] {
            lanes.clear();
        }
        for column in 0..width {
            let (centre, unit) = centre_and_unit(s, rows, width, column);
            let first = panel_index(S::PANEL, depth, width, 0, column);
            let step = panel_index(S::PANEL, depth, width, 1, column) - first;
            // The steps of the rounded running total are the values, each with the error of the one before undone.
            let (scale, mut total, mut before) =
                (s.div(s.splat(1.0), unit), s.splat(0.0), [ROUNDER.to_bits(); LANES]);
            for (slot, rows) in rows[column..].chunks(4 * width).enumerate() {
                let mut bytes = [0; LANES];
                unroll!(part < 4, {
                    if let Some(value) = rows.get(part * width) {
                        total = s.add(total, s.mul(s.sub(s.load(value), centre), scale));
                        let rounded: [u32; LANES] = cast(s.store(s.add(total, s.splat(ROUNDER))));
                        for lane in 0..LANES {
                            bytes[lane] |= (rounded[lane].wrapping_sub(before[lane]) & 0xff) << (8 * part);
                        }
                        before = rounded;
                    }
                });
                values[first + slot * step] = cast(bytes);
            }
            if S::BYTE_OFFSET != 0 {
                self.value_starts.push(start(s, 0, values[first..].iter().step_by(step).take(depth)));
            }
            self.value_units.push(s.store(unit));
            self.value_centres.push(s.store(centre));
        }
    }

    /// Mixes the values for the `queries` of some `points`. Their products with the keys are logits in base two. The
    /// rows of `output` are `output_stride` apart.
    pub fn attend(
        &self,
        kernels: KernelSet,
        (queries, points): (&[Lanes], &[usize]),
        buffers: &mut ByteBuffers,
        (output, output_stride): (&mut [Lanes], usize),
    ) {
        let (width, columns, count) = (self.key_units.len(), self.key_starts.len(), points.len());
        let (stride, depth) = (columns.next_multiple_of(4), width / 2 * RUN);
        if buffers.dither.len() < DITHERS + stride {
            let golden = |at: usize| f32::from((at as u16).wrapping_mul(40_503) as i16) / 65_600.0;
            let lanes = |at: usize| Lanes(std::array::from_fn(|lane| golden(at * LANES + lane)));
            buffers.dither = (0..DITHERS + stride).map(lanes).collect();
        }
        let rounded = floats_mut(scratch(&mut buffers.queries, vectors((count + MAX_ROWS) * depth)));
        let (scaled, units) =
            (scratch(&mut buffers.scaled, queries.len()), scratch(&mut buffers.units, count));
        dispatch!(kernels, |s| {
            for (scaled, query) in scaled.chunks_exact_mut(width).zip(queries.chunks_exact(width)) {
                for ((scaled, lanes), unit) in scaled.iter_mut().zip(query).zip(&self.key_units) {
                    *scaled = s.store(s.mul(s.load(lanes), s.load(unit)));
                }
            }
            round_rows(s, NumberFormat::Signed, (scaled, width), (rounded, units), 1);
        });
        let scores = scratch(&mut buffers.scores, QUERIES / MAX_ROWS * columns);
        let weights = scratch(&mut buffers.weights, QUERIES * stride / 4);
        for (first, points) in (0..).step_by(QUERIES).zip(points.chunks(QUERIES)) {
            let (mut folded, mut query_units) = ([Lanes([1.0; LANES]); LANES], Lanes::default());
            query_units.0[..points.len()].copy_from_slice(&units[first..][..points.len()]);
            dispatch_products!(kernels, |s| for row in (0..points.len()).step_by(MAX_ROWS) {
                let queries = rounded[(first + row) * depth..][..MAX_ROWS * depth].as_chunks().0;
                let (scores, maxima) =
                    (&mut scores[row / MAX_ROWS * columns..][..columns], &mut folded[row..]);
                // The usual length is worth compiling apart.
                if depth == RUN {
                    self.score(s, &queries[..MAX_ROWS], scores, maxima);
                } else {
                    self.score(s, queries, scores, maxima);
                }
            });
            let shares = dispatch_products!(kernels, |s| {
                let rows = (&*scores, columns, stride);
                softmax(s, rows, (&mut folded, &query_units), (&buffers.dither, points), weights)
            });
            kernels.multiply(Product {
                left: Left {
                    format: NumberFormat::Bytes,
                    values: floats(weights),
                    stride: stride * LANES / 4,
                    rows: points.len(),
                    units: &shares.0,
                },
                right: Right {
                    lanes: &self.values,
                    depth: self.points.div_ceil(4),
                    width: self.value_units.len(),
                    units: &self.value_units,
                    starts: &self.value_starts,
                    biases: &self.value_centres,
                    ahead: &[],
                },
                output: &mut output[first * output_stride..],
                output_stride,
                adds: false,
            });
        }
    }

    /// Fills the `scores` of a strip of `queries`, and gives each lanes whose maximum is its own.
    #[inline(always)]
    fn score<S: Simd>(&self, s: S, queries: &[[f32; RUN]], scores: &mut [Strip], maxima: &mut [Lanes]) {
        assert!(S::BYTES);
        let (runs, mut most) = (queries.len() / MAX_ROWS, [s.splat(f32::MIN); MAX_ROWS]);
        let paired = if S::PANEL > 1 { scores.len() / 2 * 2 } else { 0 };
        let ((pairs, singles), keys) = (scores.split_at_mut(paired), self.keys.as_chunks().0);
        let terms = keys.chunks_exact(2 * runs).zip(self.key_starts.as_chunks().0);
        for (scores, (keys, starts)) in pairs.as_chunks_mut().0.iter_mut().zip(terms) {
            score_tile::<S, 2>(s, queries, (keys, starts), scores, &mut most);
        }
        let terms = keys[paired * runs..].chunks_exact(runs).zip(self.key_starts[paired..].as_chunks().0);
        for (scores, (keys, starts)) in singles.as_chunks_mut().0.iter_mut().zip(terms) {
            score_tile::<S, 1>(s, queries, (keys, starts), scores, &mut most);
        }
        unroll!(row < MAX_ROWS, { maxima[row] = s.store(most[row]) });
    }
}

#[inline(always)]
fn score_tile<S: Simd, const WIDTH: usize>(
    s: S,
    queries: &[[f32; RUN]],
    (keys, starts): (&[[Lanes; RUN]], &[Lanes; WIDTH]),
    scores: &mut [Strip; WIDTH],
    most: &mut [S::Vector; MAX_ROWS],
) {
    let (runs, mut sums) = (queries.len() / MAX_ROWS, [[s.splat(0.0); 2]; MAX_ROWS]);
    // Otherwise the compiler spreads every query into a vector beforehand, and runs out of registers.
    let queries = &std::hint::black_box(queries)[..MAX_ROWS * runs];
    unroll!(row < MAX_ROWS, {
        unroll!(c < WIDTH, { sums[row][c] = s.load(&starts[c]) });
    });
    for run in 0..runs {
        for slot in 0..RUN {
            unroll!(row < MAX_ROWS, {
                let query = s.splat(queries[row * runs + run][slot]);
                unroll!(c < WIDTH, {
                    sums[row][c] = s.dot_quads(query, s.load(&keys[c * runs + run][slot]), sums[row][c]);
                });
            });
        }
    }
    unroll!(row < MAX_ROWS, {
        unroll!(c < WIDTH, {
            (scores[c][row], most[row]) = (s.store(sums[row][c]), s.max(most[row], sums[row][c]))
        });
    });
}

/// Turns a row of `columns` scores for each of the `points` into bytes, and returns the share of each row that one unit
/// stands for.
#[inline(always)]
fn softmax<S: Simd>(
    s: S,
    (scores, columns, stride): (&[Strip], usize, usize),
    (folded, units): (&mut [Lanes; LANES], &Lanes),
    (dither, points): (&[Lanes], &[usize]),
    weights: &mut [Lanes],
) -> Lanes {
    assert!(S::BYTES);
    let factors = s.mul(s.load(units), s.splat(MANTISSA));
    let shifts = s.sub(s.splat(LARGEST_LOGARITHM * MANTISSA), s.mul(s.maxima(folded), factors));
    let (factors, shifts, gain, ones) =
        (s.store(factors), s.store(shifts), s.splat(GAIN), s.splat(cast([1i8; 4])));
    let weights: &mut [[[u8; LANES]; 4]] = cast_slice_mut(weights);
    for (row, point) in points.iter().enumerate() {
        let (factor, shift) = (s.splat(factors.0[row]), s.splat(shifts.0[row]));
        let (fours, rest) = scores[row / MAX_ROWS * columns..][..columns].as_chunks::<4>();
        let dither = dither[point % DITHERS..][..stride].as_chunks::<4>().0;
        let weights = &mut weights[row * stride / 4..][..stride / 4];
        let mut total = s.splat(cast(i32::from(S::BYTE_OFFSET) * stride as i32));
        macro_rules! weigh {
            ($scores:expr, $dither:expr, $target:expr) => {
                let mut four = [s.splat(0.0); 4];
                unroll!(at < 4, {
                    if let Some(score) = $scores.get(at) {
                        // A logarithm below zero gives the bits of a negative number or a NaN, which both round to 0.
                        let weight = s.to_integer(s.mul_add(s.load(&score[row % MAX_ROWS]), factor, shift));
                        four[at] = s.mul_add(weight, gain, s.load(&$dither[at]));
                    }
                });
                $target = s.round_four_to_bytes(four);
                total = s.dot_quads(s.load(&cast($target)), ones, total);
            };
        }
        for ((scores, dither), target) in fours.iter().zip(dither).zip(&mut *weights) {
            weigh!(scores, dither, *target);
        }
        if !rest.is_empty() {
            weigh!(rest, dither[fours.len()], weights[fours.len()]);
        }
        folded[row] = s.store(s.to_float(total));
    }
    s.store(s.div(s.splat(1.0), s.totals(folded)))
}
