//! Rows of channels, multiplied by a packed matrix.

use super::kernels::multiply::{Left, Product};
use super::kernels::rounding::{Format, round_rows};
use super::kernels::{KernelSet, LANES, Lanes, dispatch, floats, floats_mut, room};
use super::packing::Packed;

/// Room for rows that have been rounded.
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
        format: Format,
        input: &'a [Lanes],
        width: usize,
    ) -> Left<'a> {
        let (rows, stride) = (input.len() / width, format.depth(width * LANES));
        if format == Format::Floats {
            return Left { format, values: floats(input), stride, rows, units: &[] };
        }
        let values = floats_mut(room(&mut self.lanes, format.room(rows, width)));
        let units = room(&mut self.units, rows);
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
