//! Rows of channels, multiplied by a packed matrix.

use super::multiply::{Left, Product};
use super::packing::Packed;
use super::quantise::{NumberFormat, round_rows};
use super::{KernelSet, LANES, Lanes, dispatch, floats, floats_mut, scratch};

#[derive(Default)]
pub struct RoundedRows {
    lanes: Vec<Lanes>,
    units: Vec<f32>,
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
        let values = floats_mut(scratch(&mut self.lanes, format.buffer_len(rows, width)));
        let units = scratch(&mut self.units, rows);
        dispatch!(kernels, |simd| round_rows(simd, format, (input, width), (values, units), 1));
        Left { format, values, stride, rows, units }
    }
}

impl Left<'_> {
    /// Fills `output` with the products, or `adds` them to it.
    pub fn times(self, kernels: KernelSet, matrix: &Packed, output: &mut [Lanes], adds: bool) {
        let right = matrix.columns(0, matrix.width);
        kernels.multiply(Product { left: self, right, output, output_stride: right.width, adds });
    }
}
