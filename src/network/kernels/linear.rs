//! Rows of channels, multiplied by a packed matrix.

use std::ops::Range;

use super::hadamard::round_centred;
use super::multiply::{Left, Product, Right};
use super::packing::{BLOCK, Packed};
use super::quantise::{NumberFormat, round_rows};
use super::{KernelSet, LANES, Lanes, dispatch, floats, floats_mut, scratch};

#[derive(Default)]
pub struct RoundedRows {
    lanes: Vec<Lanes>,
    units: Vec<f32>,
    rotated: Vec<Lanes>,
}

impl RoundedRows {
    /// Rows of `width` vectors, as a product in `format` reads them.
    pub fn of<'a>(
        &'a mut self,
        kernels: KernelSet,
        format: NumberFormat,
        input: &'a [Lanes],
        width: usize,
    ) -> Left<'a> {
        let (rows, stride) = (input.len() / width, format.slots(width * LANES));
        if format == NumberFormat::Floats {
            return Left { format, values: floats(input), stride, rows, units: &[] };
        }
        let count = rows + usize::from(format.is_rotated());
        let values = floats_mut(scratch(&mut self.lanes, format.buffer_len(count, width)));
        let units = scratch(&mut self.units, count);
        if format.is_rotated() {
            let rotated = scratch(&mut self.rotated, (LANES + 1) * width);
            dispatch!(kernels, |simd| round_centred(simd, format, (input, width), rotated, (values, units)));
        } else {
            dispatch!(kernels, |simd| round_rows(simd, format, (input, width), (values, units), 1));
        }
        Left { format, values, stride, rows, units }
    }
}

impl Left<'_> {
    /// Fills `output` with the products, or `adds` them to it.
    pub fn times(self, kernels: KernelSet, matrix: &Packed, output: &mut [Lanes], adds: bool) {
        let width = if self.format.is_rotated() { BLOCK } else { matrix.width };
        for start in (0..matrix.width).step_by(width) {
            let columns = start..matrix.width.min(start + width);
            self.times_columns(kernels, matrix, columns, (&mut output[start..], matrix.width), adds);
        }
    }

    /// The same for one [`BLOCK`] of `columns`, or for all unless they are rotated.
    pub fn times_columns(
        self,
        kernels: KernelSet,
        matrix: &Packed,
        columns: Range<usize>,
        (output, output_stride): (&mut [Lanes], usize),
        adds: bool,
    ) {
        let (start, width) = (columns.start, columns.len());
        if !self.format.is_rotated() {
            let right = matrix.columns(start, width);
            return kernels.multiply(Product { left: self, right, output, output_stride, adds });
        }
        // Every row shares the mean, so the errors of its product would add up over a board. The remainders undo them.
        let (values, units) = (&self.values[self.rows * self.stride..], &self.units[self.rows..]);
        let (mean, mut biases) = (Left { values, rows: 1, units, ..self }, [Lanes::default(); BLOCK]);
        let (weights, remainders) =
            (matrix.columns(2 * start, width), matrix.columns(2 * start + width, width));
        for right in [remainders, weights] {
            kernels.multiply(Product { left: mean, right, output: &mut biases, output_stride, adds: true });
        }
        let later = &remainders.lanes[width * weights.depth..];
        let ahead = &later[..later.len().min(2 * BLOCK * weights.depth)];
        let right = Right { biases: &biases, ahead, ..weights };
        kernels.multiply(Product { left: self, right, output, output_stride, adds });
    }
}
