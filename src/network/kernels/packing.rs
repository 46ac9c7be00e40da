//! Weights in the order and the number format that the matrix kernels read.

use super::hadamard::{self, rotate_weights};
use super::multiply::{Right, panel_index};
use super::quantise::{COLUMN_NORM, LARGEST_SPLIT, NumberFormat, ROUNDER, split};
use super::short_sums::{self, RUN};
use super::winograd::filter_transform;
use super::{KernelSet, LANES, Lanes, Simd, dispatch, floats, floats_mut, vectors};

/// Vectors of output channels that are finished together, so that their products stay in cache.
pub const BLOCK: usize = 4;

/// One matrix for each block of outputs and each frequency, in that order. A rotated format has two for each block:
/// the weights, and what their rounding has lost.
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
    let matrices = Vec::with_capacity(if format.is_rotated() { 2 } else { side * side } * width * depth);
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
            if format.is_rotated() {
                dispatch!(kernels, |simd| rotate_weights(
                    simd,
                    &mut taps[..vectors(inputs) * LANES * width],
                    width
                ));
                packed.push(&mut taps, width, kernels);
            }
            packed.push(&mut taps, width, kernels);
            continue;
        }
        let (mut line, mut matrix) = (vec![Lanes::default(); 3 * area], vec![Lanes::default(); area]);
        for y in 0..side {
            combine(filter_transform(side, y), &taps, &mut line);
            for x in 0..side {
                combine(filter_transform(side, x), &line, &mut matrix);
                packed.push(&mut matrix, width, kernels);
            }
        }
    }
    packed
}

/// The weighted sum of the three thirds of `parts`.
fn combine(factors: [f32; 3], parts: &[Lanes], sum: &mut [Lanes]) {
    let sum = floats_mut(sum);
    let (first, rest) = floats(parts).split_at(sum.len());
    let (second, third) = rest.split_at(sum.len());
    for (((sum, first), second), third) in sum.iter_mut().zip(first).zip(second).zip(third) {
        *sum = factors[0] * first + factors[1] * second + factors[2] * third;
    }
}

impl Packed {
    /// `width` vectors from `column` on, where the matrices stand side by side.
    pub fn columns(&self, column: usize, width: usize) -> Right<'_> {
        let (lanes, units) =
            (&self.matrices[column * self.depth..], self.units.get(column..).unwrap_or_default());
        let runs = if self.format == NumberFormat::RotatedSmall { self.depth / RUN } else { 1 };
        Right {
            lanes,
            depth: self.depth,
            width,
            units,
            starts: self.starts.get(column * runs..).unwrap_or_default(),
            ..Right::default()
        }
    }

    /// In a rotated format, `matrix` is left with what its rounding has lost.
    fn push(&mut self, matrix: &mut [Lanes], width: usize, kernels: KernelSet) {
        let (start, depth, format) = (self.matrices.len(), self.depth, self.format);
        let panel = if format == NumberFormat::Split { 1 } else { kernels.panel() };
        self.matrices.resize(start + depth * width, Lanes::default());
        for column in 0..width {
            let first = panel_index(panel, depth, width, 0, column);
            let step = panel_index(panel, depth, width, 1, column) - first;
            let (targets, source) = (&mut self.matrices[start + first..], |row: usize| row * width + column);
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
                            if format.is_rotated() {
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
                        NumberFormat::Rotated => self.starts.push(hadamard::start(column)),
                        NumberFormat::RotatedSmall => self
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
        NumberFormat::Bytes | NumberFormat::Rotated => s.div(most, s.splat(127.0)),
        NumberFormat::RotatedSmall => {
            s.max(s.div(most, s.splat(127.0)), short_sums::least_column_unit(s, rows))
        }
        NumberFormat::Split => s.div(most, s.splat(LARGEST_SPLIT)),
        _ => s.max(s.div(s.sqrt(sum), s.splat(COLUMN_NORM)), s.div(most, s.splat(32_760.0))),
    };
    (s.store(unit), s.div(s.splat(1.0), unit))
}
