//! Matrices as they are trained, and as they are packed for products.

use bytemuck::cast_slice_mut;

use crate::network::Backend;
use crate::network::kernels::multiply::{Product, multiply, multiply_bytes, quantise, quantise_to_bytes};
use crate::network::kernels::transposed::Factor;
use crate::network::kernels::{KernelSet, LANES, Lanes, dispatch, floats, floats_mut, room, transposed};
use crate::network::packing::{self, Packed};

/// Both its sides are multiples of sixteen.
#[derive(Clone, Debug)]
pub struct Matrix {
    /// In vectors.
    width: usize,
    lanes: Vec<Lanes>,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { width: columns / LANES, lanes: vec![Lanes::default(); rows * columns / LANES] }
    }

    pub fn identity(side: usize) -> Self {
        let mut matrix = Self::zeros(side, side);
        matrix.values_mut().iter_mut().step_by(side + 1).for_each(|value| *value = 1.0);
        matrix
    }

    pub fn zeros_like(&self) -> Self {
        Self::zeros(self.rows(), self.columns())
    }

    pub fn rows(&self) -> usize {
        self.lanes.len() / self.width
    }

    pub fn columns(&self) -> usize {
        self.width * LANES
    }

    /// Row by row.
    pub fn values(&self) -> &[f32] {
        floats(&self.lanes)
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        floats_mut(&mut self.lanes)
    }

    /// Replaces each value by a function of it and of the other matrix's.
    #[inline]
    pub fn combine(&mut self, other: &Self, function: impl Fn(f32, f32) -> f32) {
        self.values_mut().iter_mut().zip(other.values()).for_each(|(a, &b)| *a = function(*a, b));
    }

    pub fn transposed(&self) -> Self {
        let (rows, mut turned) = (self.rows(), Self::zeros(self.columns(), self.rows()));
        for (column, line) in turned.values_mut().chunks_exact_mut(rows).enumerate() {
            let source = self.values().chunks_exact(self.columns());
            line.iter_mut().zip(source).for_each(|(value, row)| *value = row[column]);
        }
        turned
    }

    /// Adds `transpose(left) * right`, whose rows are as long as this matrix's sides.
    pub(super) fn add_product(&mut self, kernels: KernelSet, left: &[Lanes], right: &[Lanes]) {
        let [left, right] = self.factors(left, right);
        dispatch!(kernels, |s| transposed::add_product(s, left, right, &mut self.lanes));
    }

    /// The same, in integers where that is faster.
    pub(super) fn add_long_product(
        &mut self,
        backend: Backend,
        left: &[Lanes],
        right: &[Lanes],
        spare: &mut Rounded,
    ) {
        let mut factors = self.factors(left, right);
        for (factor, room) in
            factors.iter_mut().zip([&mut spare.integers, &mut spare.more]).filter(|_| backend.integers)
        {
            *factor = dispatch!(backend.kernels, |s| factor.rounded(s, room));
        }
        dispatch!(backend.kernels, |s| transposed::add_product(s, factors[0], factors[1], &mut self.lanes));
    }

    fn factors<'a>(&self, left: &'a [Lanes], right: &'a [Lanes]) -> [Factor<'a>; 2] {
        [(left, self.rows() / LANES), (right, self.width)].map(|(rows, width)| Factor {
            rows,
            width,
            units: None,
        })
    }

    /// `transpose(self) * other`.
    pub fn transposed_times(&self, other: &Self, backend: Backend) -> Self {
        let mut product = Self::zeros(self.columns(), other.columns());
        product.add_product(backend.kernels, &self.lanes, &other.lanes);
        product
    }

    /// By Gram and Schmidt's method, from the first row.
    pub fn orthonormalise(&mut self, backend: Backend) {
        dispatch!(backend.kernels, |s| transposed::orthonormalise(s, &mut self.lanes, self.width));
    }
}

/// A matrix that is ready to multiply rows.
pub(super) struct Linear {
    backend: Backend,
    packed: Packed,
    /// In vectors.
    inputs: usize,
    outputs: usize,
}

/// Room for rows that have been rounded to integers.
#[derive(Default)]
pub(super) struct Rounded {
    integers: Vec<Lanes>,
    more: Vec<Lanes>,
    units: Vec<f32>,
}

impl Linear {
    /// Bytes are used only if the rows that it will be applied to `are_rectified`.
    pub fn new(matrix: &Matrix, backend: Backend, are_rectified: bool) -> Self {
        let (backend, panel) =
            (Backend { bytes: backend.bytes && are_rectified, ..backend }, backend.kernels.panel());
        let packed = if backend.bytes {
            packing::pack_bytes(&matrix.lanes, matrix.width, panel)
        } else {
            packing::pack(matrix.values(), [1, matrix.rows(), matrix.columns()], 1, panel, backend.integers)
        };
        Self { backend, packed, inputs: matrix.rows() / LANES, outputs: matrix.width }
    }

    /// Returns the products, which lie at the start of `output`.
    pub fn apply<'a>(
        &self,
        input: &[Lanes],
        output: &'a mut Vec<Lanes>,
        spare: &mut Rounded,
    ) -> &'a mut [Lanes] {
        let (rows, Backend { kernels, integers, bytes }) = (input.len() / self.inputs, self.backend);
        let (right, width) = (&self.packed.matrices, self.outputs);
        let (output, depth) = (room(output, rows * width), right.len() / width);
        let (mut left, mut units) = (floats(input), None);
        if integers {
            let (rounded, row_units) =
                (room(&mut spare.integers, input.len().div_ceil(2)), room(&mut spare.units, rows));
            if bytes {
                dispatch!(kernels, |s| quantise_to_bytes(
                    s,
                    input,
                    self.inputs,
                    cast_slice_mut(rounded),
                    row_units
                ));
            } else {
                dispatch!(kernels, |s| quantise(
                    s,
                    input,
                    self.inputs,
                    cast_slice_mut(rounded),
                    row_units,
                    1
                ));
            }
            (left, units) = (floats(rounded), Some((&*row_units, &self.packed.units[..])));
        }
        let mut product = Product {
            left,
            left_stride: depth,
            rows,
            depth,
            right,
            width,
            units,
            output,
            output_stride: width,
        };
        if bytes {
            dispatch!(kernels, |s| multiply_bytes(s, &mut product));
        } else {
            dispatch!(kernels, |s| multiply(s, &mut product));
        }
        output
    }
}
