//! Weights in the order and the number format that the matrix kernels read.

use super::hadamard::rotate_weights;
use super::multiply::{Right, panel_index};
use super::pointwise::add_to;
use super::quantise::{COLUMN_NORM, LARGEST_SPLIT, NumberFormat, ROUNDER, split, start};
use super::short_sums::{self, RUN};
use super::winograd::{error_feedback, filter_transform};
use super::{KernelSet, LANES, Lanes, Simd, dispatch, dispatch_products, floats_mut, vectors};

/// Vectors of output channels that are finished together, so that their products stay in cache.
pub const BLOCK: usize = 4;

/// One matrix for each block of outputs and each frequency, in that order. A plain matrix in signed bytes is
/// rotated, and has two for each block: the weights, and what their rounding has lost.
pub struct Packed {
    pub format: NumberFormat,
    /// Vectors of outputs.
    pub width: usize,
    depth: usize,
    matrices: Vec<Lanes>,
    /// For integers, what one unit is worth in each column of each matrix.
    units: Vec<Lanes>,
    /// What takes the rows' zero point out of each column's sums, if they have one.
    starts: Vec<Lanes>,
}

/// Packs for tiles of `side` frequencies each way, which is 1 for a 1x1 convolution. `weights` are
/// indexed by row, column, input and output.
pub fn pack(
    weights: &[f32],
    [size, inputs, outputs]: [usize; 3],
    side: usize,
    kernels: KernelSet,
    format: NumberFormat,
) -> Packed {
    let (depth, width) = (format.slots(inputs), vectors(outputs));
    let rows = depth * format.packing();
    let is_rotated = size == 1 && format.is_signed_bytes();
    let matrices = Vec::with_capacity(if is_rotated { 2 } else { side * side } * width * depth);
    let mut packed = Packed { format, width, depth, matrices, units: Vec::new(), starts: Vec::new() };
    for start in (0..outputs).step_by(BLOCK * LANES) {
        let count = (outputs - start).min(BLOCK * LANES);
        let (width, area) = (vectors(count), rows * vectors(count));
        let mut taps = vec![Lanes::default(); size * size * area];
        for (index, row) in weights.chunks_exact(outputs).enumerate() {
            let target = &mut taps[index / inputs * area + index % inputs * width..];
            floats_mut(target)[..count].copy_from_slice(&row[start..][..count]);
        }
        if size == 1 {
            if is_rotated {
                let matrix = &mut taps[..vectors(inputs) * LANES * width];
                dispatch!(kernels, |simd| rotate_weights(simd, matrix, width));
                packed.push(&mut taps, width, kernels);
            }
            packed.push(&mut taps, width, kernels);
            continue;
        }
        packed.push_frequencies(&taps, side, width, kernels);
    }
    packed
}

/// The sum of `parts`, each as long as `sum`, times their `factors`.
fn combine(kernels: KernelSet, factors: &[f32], parts: &[Lanes], sum: &mut [Lanes]) {
    sum.fill(Lanes::default());
    dispatch!(kernels, |s| for (&factor, part) in
        factors.iter().zip(parts.chunks_exact(sum.len())).filter(|(factor, _)| **factor != 0.0)
    {
        for (sum, part) in sum.iter_mut().zip(part) {
            *sum = s.store(s.add(s.load(sum), s.mul(s.splat(factor), s.load(part))));
        }
    });
}

impl Packed {
    /// `width` vectors from `column` on, where the matrices stand side by side.
    pub fn columns(&self, column: usize, width: usize) -> Right<'_> {
        let (lanes, units) =
            (&self.matrices[column * self.depth..], self.units.get(column..).unwrap_or_default());
        let runs = if self.format == NumberFormat::Small { self.depth / RUN } else { 1 };
        Right {
            lanes,
            depth: self.depth,
            width,
            units,
            starts: self.starts.get(column * runs..).unwrap_or_default(),
            ..Right::default()
        }
    }

    /// Transforms the nine `taps` of a filter. In bytes, each frequency makes up for the rounding of those before.
    fn push_frequencies(&mut self, taps: &[Lanes], side: usize, width: usize, kernels: KernelSet) {
        let (area, feedback) = (taps.len() / 9, error_feedback(side));
        let [mut line, mut matrix, mut taken_on] =
            [3 * area, area, area].map(|length| vec![Lanes::default(); length]);
        let has_feedback = self.format.is_signed_bytes();
        let mut errors = Vec::with_capacity(if has_feedback { side * side * area } else { 0 });
        for (y, x) in (0..side).flat_map(|y| (0..side).map(move |x| (y, x))) {
            if x == 0 {
                combine(kernels, &filter_transform(side, y), taps, &mut line);
            }
            combine(kernels, &filter_transform(side, x), &line, &mut matrix);
            if has_feedback {
                let share = |at: usize| feedback[at / side][y] * feedback[at % side][x];
                combine(kernels, &(0..y * side + x).map(share).collect::<Vec<_>>(), &errors, &mut taken_on);
                dispatch!(kernels, |s| add_to(s, &mut matrix, &taken_on));
            }
            self.push(&mut matrix, width, kernels);
            if has_feedback {
                // What is lost of the frequency itself, without what it took on.
                let lost = matrix.iter().zip(&taken_on);
                errors.extend(
                    lost.map(|(all, taken)| Lanes(std::array::from_fn(|at| all.0[at] - taken.0[at]))),
                );
            }
        }
    }

    /// In signed bytes, `matrix` is left with what its rounding has lost.
    fn push(&mut self, matrix: &mut [Lanes], width: usize, kernels: KernelSet) {
        let (offset, depth, format) = (self.matrices.len(), self.depth, self.format);
        let panel =
            if matches!(format, NumberFormat::Split | NumberFormat::Small) { 1 } else { kernels.panel() };
        self.matrices.resize(offset + depth * width, Lanes::default());
        for column in 0..width {
            let first = panel_index(panel, depth, width, 0, column);
            let step = panel_index(panel, depth, width, 1, column) - first;
            let (targets, source) = (&mut self.matrices[offset + first..], |row: usize| row * width + column);
            if format == NumberFormat::Floats {
                (0..depth).for_each(|row| targets[row * step] = matrix[source(row)]);
                continue;
            }
            dispatch!(kernels, |simd| {
                let (unit, scale) = column_unit(simd, format, matrix[column..].iter().step_by(width));
                self.units.push(unit);
                if format == NumberFormat::Split {
                    for row in (0..depth).filter(|row| row % (2 * LANES) < LANES) {
                        let mut four = [scale; 4];
                        for (at, vector) in four.iter_mut().enumerate() {
                            *vector = simd.load(&matrix[source(2 * row - row % LANES + at * LANES)]);
                        }
                        [targets[row], targets[row + LANES]] = split(simd, four, scale);
                    }
                } else {
                    let (packing, bits) = (format.packing(), 32 / format.packing());
                    for row in 0..depth {
                        let mut places = [0; LANES];
                        for part in 0..packing {
                            let weights = &mut matrix[source(row * packing + part)];
                            let rounded = simd.add(simd.mul(simd.load(weights), scale), simd.splat(ROUNDER));
                            if format.is_signed_bytes() {
                                let negated = simd.sub(simd.splat(ROUNDER), rounded);
                                *weights =
                                    simd.store(simd.mul_add(negated, simd.load(&unit), simd.load(weights)));
                            }
                            for (place, number) in places.iter_mut().zip(simd.store(rounded).0) {
                                *place |= (number.to_bits() & ((1 << bits) - 1)) << (bits * part);
                            }
                        }
                        targets[row * step] = bytemuck::cast(places);
                    }
                    let column = targets.iter().step_by(step).take(depth);
                    match format {
                        NumberFormat::Bytes | NumberFormat::Signed => self.starts.push(dispatch_products!(
                            kernels,
                            |simd| start(simd, format.zero_point(), column)
                        )),
                        NumberFormat::Small => self
                            .starts
                            .extend(targets[..depth].chunks(RUN).map(|run| short_sums::start(simd, run))),
                        _ => {}
                    }
                }
            });
        }
    }
}

/// The smallest unit that the format allows each column, and its reciprocal.
#[inline(always)]
fn column_unit<'a, S: Simd>(
    s: S,
    format: NumberFormat,
    rows: impl Iterator<Item = &'a Lanes> + Clone,
) -> (Lanes, S::Vector) {
    let (mut sum, mut most) = (s.splat(0.0), s.splat(1e-12));
    for row in rows.clone() {
        (sum, most) = (s.mul_add(s.load(row), s.load(row), sum), s.max(most, s.abs(s.load(row))));
    }
    let unit = match format {
        NumberFormat::Bytes | NumberFormat::Signed => s.div(most, s.splat(127.0)),
        NumberFormat::Small => s.max(s.div(most, s.splat(127.0)), short_sums::least_column_unit(s, rows)),
        NumberFormat::Split => s.div(most, s.splat(LARGEST_SPLIT)),
        _ => s.max(s.div(s.sqrt(sum), s.splat(COLUMN_NORM)), s.div(most, s.splat(32_760.0))),
    };
    (s.store(unit), s.div(s.splat(1.0), unit))
}
