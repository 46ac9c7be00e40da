//! Matrices as they are trained, and as they are packed for products.

use crate::network::kernels::linear::RoundedRows;
use crate::network::kernels::packing::{Packed, pack};
use crate::network::kernels::transposed::Factor;
use crate::network::kernels::{
    Backend, KernelSet, LANES, Lanes, dispatch, floats, floats_mut, scratch, transposed,
};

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
        buffers: &mut RoundingBuffers,
    ) {
        let mut factors = self.factors(left, right);
        for (factor, buffer) in factors.iter_mut().zip(&mut buffers.factors).filter(|_| backend.integers) {
            *factor = dispatch!(backend.kernels, |s| factor.rounded(s, buffer));
        }
        dispatch!(backend.kernels, |s| transposed::add_product(s, factors[0], factors[1], &mut self.lanes));
    }

    fn factors<'a>(&self, left: &'a [Lanes], right: &'a [Lanes]) -> [Factor<'a>; 2] {
        let factor = |rows, width| Factor { rows, width, units: None };
        [factor(left, self.rows() / LANES), factor(right, self.width)]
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
    kernels: KernelSet,
    packed: Packed,
    /// In vectors.
    inputs: usize,
}

#[derive(Default)]
pub(super) struct RoundingBuffers {
    rows: RoundedRows,
    factors: [Vec<Lanes>; 2],
}

impl Linear {
    /// Bytes are used only if the rows that it will be applied to `are_rectified`.
    pub fn new(matrix: &Matrix, backend: Backend, are_rectified: bool) -> Self {
        let (kernels, format) =
            (backend.kernels, Backend { bytes: backend.bytes && are_rectified, ..backend }.narrowest());
        let packed = pack(matrix.values(), [1, matrix.rows(), matrix.columns()], 1, kernels, format);
        Self { kernels, packed, inputs: matrix.rows() / LANES }
    }

    /// Returns the products, which lie at the start of `output`.
    pub fn apply<'a>(
        &self,
        input: &[Lanes],
        output: &'a mut Vec<Lanes>,
        buffers: &mut RoundingBuffers,
    ) -> &'a mut [Lanes] {
        let rows = buffers.rows.of(self.kernels, self.packed.format, input, self.inputs);
        let output = scratch(output, rows.rows * self.packed.width);
        rows.times(self.kernels, &self.packed, output, false);
        output
    }
}
