//! Rows of channels, multiplied by a packed matrix.

use std::ops::Range;

use bytemuck::cast_slice;

use super::hadamard::rotate_row;
use super::multiply::{Left, Product, Right};
use super::packing::{BLOCK, Packed};
use super::quantise::{NumberFormat, round_rows};
use super::{KernelSet, LANES, Lanes, Simd, dispatch, floats, floats_mut, scratch};

#[derive(Default)]
pub struct RoundedRows {
    lanes: Vec<Lanes>,
    units: Vec<f32>,
    rotated: Vec<Lanes>,
}

/// What the rows of a board have in common. In signed bytes it is taken out of them and multiplied apart, to 16 bits,
/// because its error would be the same all over the board. Any row near their mean will do.
#[derive(Default)]
pub struct Centre {
    rotated: Vec<Lanes>,
    rounded: Vec<f32>,
    unit: f32,
    /// Its product with the matrix, as far as that has been needed. The weights are then in cache anyway.
    biases: Vec<Lanes>,
}

impl RoundedRows {
    /// Rows of `width` vectors, as a product in `format` reads them, unless that is signed bytes.
    pub fn of<'a>(
        &'a mut self,
        kernels: KernelSet,
        format: NumberFormat,
        input: &'a [Lanes],
        width: usize,
    ) -> Left<'a> {
        self.around(&Centre::default(), kernels, format, input, width)
    }

    /// The same in any format. Only signed bytes use the `centre`.
    pub fn around<'a>(
        &'a mut self,
        centre: &Centre,
        kernels: KernelSet,
        format: NumberFormat,
        input: &'a [Lanes],
        width: usize,
    ) -> Left<'a> {
        let (rows, stride) = (input.len() / width, format.slots(width * LANES));
        if format == NumberFormat::Floats {
            return Left { format, values: floats(input), stride, rows, units: &[] };
        }
        let values = floats_mut(scratch(&mut self.lanes, format.buffer_len(rows, width)));
        let units = scratch(&mut self.units, rows);
        if format.is_signed_bytes() {
            // So many rows stay in the nearest cache.
            let group = (256 / width).clamp(1, LANES);
            let (centre, rotated) = (&centre.rotated[..width], scratch(&mut self.rotated, group * width));
            dispatch!(kernels, |simd| for (first, rows) in
                (0..).step_by(group).zip(input.chunks(group * width))
            {
                for (row, rotated) in rows.chunks_exact(width).zip(rotated.chunks_exact_mut(width)) {
                    rotate_row(simd, row, centre, rotated);
                }
                let target = (&mut values[first * stride..], &mut units[first..]);
                round_rows(simd, format, (&rotated[..rows.len()], width), target, 1);
            });
        } else {
            dispatch!(kernels, |simd| round_rows(simd, format, (input, width), (values, units), 1));
        }
        Left { format, values, stride, rows, units }
    }
}

impl Centre {
    /// Makes it `mean`, for a matrix in signed bytes of this `format`.
    pub fn set(
        &mut self,
        kernels: KernelSet,
        format: NumberFormat,
        mean: &[Lanes],
        buffer: &mut RoundedRows,
    ) {
        fn value<S: Simd>(_: S, format: NumberFormat, byte: u8) -> f32 {
            f32::from(byte.wrapping_add(S::BYTE_OFFSET)) - f32::from(format.zero_point())
        }
        self.biases.clear();
        self.rotated.clear();
        self.rotated.resize(mean.len(), Lanes::default());
        let left = buffer.around(self, kernels, format, mean, mean.len());
        left.values.clone_into(&mut self.rounded);
        self.unit = left.units[0];
        // The rows lose the mean as it was rounded, so that its rounding costs nothing.
        let (values, bytes) = (floats_mut(&mut self.rotated), cast_slice(left.values));
        dispatch!(kernels, |simd| for (target, &byte) in values.iter_mut().zip(bytes) {
            *target = value(simd, format, byte) * left.units[0];
        });
    }

    /// One [`BLOCK`] of the `matrix`, for rows that have lost the centre.
    fn block<'a>(&'a mut self, kernels: KernelSet, matrix: &'a Packed, start: usize) -> Right<'a> {
        let left =
            Left { format: matrix.format, values: &self.rounded, stride: 0, rows: 1, units: &[self.unit] };
        let width = |start: usize| BLOCK.min(matrix.width - start);
        for start in (self.biases.len()..=start).step_by(BLOCK) {
            self.biases.resize(start + width(start), Lanes::default());
            for column in [2 * start, 2 * start + width(start)] {
                let (right, output) = (matrix.columns(column, width(start)), &mut self.biases[start..]);
                kernels.multiply(Product { left, right, output, output_stride: BLOCK, adds: true });
            }
        }
        let (weights, end) = (matrix.columns(2 * start, width(start)), start + width(start));
        let later = &weights.lanes[2 * weights.width * weights.depth..];
        let needed = if end == self.biases.len() { 2 * BLOCK } else { BLOCK };
        Right {
            biases: &self.biases[start..],
            ahead: &later[..later.len().min(needed * weights.depth)],
            ..weights
        }
    }
}

impl Left<'_> {
    /// Fills `output` with the products, or `adds` them to it.
    pub fn times(self, kernels: KernelSet, matrix: &Packed, output: &mut [Lanes], adds: bool) {
        self.times_columns(kernels, (matrix, &mut Centre::default()), 0..matrix.width, output, adds);
    }

    /// The same for whole [`BLOCK`]s of `columns`, and rows that were rounded [around](RoundedRows::around) a centre.
    pub fn times_columns(
        self,
        kernels: KernelSet,
        (matrix, centre): (&Packed, &mut Centre),
        columns: Range<usize>,
        output: &mut [Lanes],
        adds: bool,
    ) {
        let output_stride = columns.len();
        if !self.format.is_signed_bytes() {
            let right = matrix.columns(columns.start, columns.len());
            return kernels.multiply(Product { left: self, right, output, output_stride, adds });
        }
        for start in columns.clone().step_by(BLOCK) {
            let (right, output) =
                (centre.block(kernels, matrix, start), &mut output[start - columns.start..]);
            kernels.multiply(Product { left: self, right, output, output_stride, adds });
        }
    }

    /// Some of its rows.
    pub fn part(self, rows: Range<usize>) -> Self {
        let units = self.units.get(rows.start..).unwrap_or_default();
        Self { values: &self.values[rows.start * self.stride..], rows: rows.len(), units, ..self }
    }
}
