//! SOAP (Vyas and others, 2024): Adam, in the eigenbasis of the gradient's covariance along each side of a matrix.

use crate::network::Backend;
use crate::network::graph::Matrix;

const BETA_1: f32 = 0.93;
const BETA_2: f32 = 0.99;
const STEPS_PER_BASIS: u32 = 20;
const WEIGHT_DECAY: f32 = 0.05;
/// Directions whose gradient is under this share of the usual move less. Inputs that a game never uses have none, and
/// rounding errors would otherwise be blown up to full steps.
const DAMPING: f32 = 0.01;

/// The gradient's covariance along the rows of a matrix, or along its columns.
struct Preconditioner {
    covariance: Matrix,
    /// Its eigenvectors as columns, and as rows.
    basis: Matrix,
    inverse: Matrix,
}

impl Preconditioner {
    fn new(length: usize) -> Self {
        let basis = Matrix::identity(length);
        Self { covariance: Matrix::zeros(length, length), inverse: basis.clone(), basis }
    }

    /// One round of orthogonal iteration. Returns the change of basis.
    fn renew(&mut self, backend: Backend) -> Matrix {
        let side = self.basis.rows();
        let trace: f32 = self.covariance.values().iter().step_by(side + 1).sum::<f32>() + 1e-30;
        let mut vectors = self.basis.transposed_times(&self.covariance, backend);
        // The shift keeps the vectors apart where the covariance has no rank.
        vectors.combine(&self.inverse, |product, old| product / trace + 3e-5 * old);
        (0..2).for_each(|_| vectors.orthonormalise(backend));
        let old = std::mem::replace(&mut self.basis, vectors.transposed());
        self.inverse = vectors;
        old.transposed_times(&self.basis, backend)
    }
}

/// The optimiser of one matrix.
pub struct Soap {
    backend: Backend,
    steps: u32,
    sides: [Preconditioner; 2],
    /// Both moments are kept in the eigenbasis.
    mean: Matrix,
    square: Matrix,
}

impl Soap {
    pub fn new(weights: &Matrix, backend: Backend) -> Self {
        let sides = [weights.rows(), weights.columns()].map(Preconditioner::new);
        Self { backend, steps: 0, sides, mean: weights.zeros_like(), square: weights.zeros_like() }
    }

    pub fn step(&mut self, weights: &mut Matrix, gradient: &Matrix, rate: f32) {
        let backend = self.backend;
        // Each product turns the matrix over, so after two it is the right way up.
        let rotate = |matrix: &Matrix, [left, right]: [&Matrix; 2]| {
            matrix.transposed_times(left, backend).transposed_times(right, backend)
        };
        // Covariances change slowly, so once they are known they need not see every gradient.
        if self.steps < STEPS_PER_BASIS || self.steps.is_multiple_of(2) {
            for (side, rows) in self.sides.iter_mut().zip([&gradient.transposed(), gradient]) {
                let covariance = rows.transposed_times(rows, backend);
                side.covariance.combine(&covariance, |old, new| old + (1.0 - BETA_2) * (new - old));
            }
        }
        if self.steps.is_multiple_of(STEPS_PER_BASIS) || self.steps < 8 {
            let mut changes = self.sides.each_mut().map(|side| side.renew(backend));
            self.mean = rotate(&self.mean, changes.each_ref());
            // Variances mix by the squares of the coefficients.
            for value in changes.iter_mut().flat_map(Matrix::values_mut) {
                *value = (*value * *value).max(1e-12);
            }
            self.square = rotate(&self.square, changes.each_ref());
        }
        self.steps += 1;
        let mut update = rotate(gradient, self.sides.each_ref().map(|side| &side.basis));
        self.mean.combine(&update, |mean, new| mean + (1.0 - BETA_1) * (new - mean));
        self.square.combine(&update, |square, new| square + (1.0 - BETA_2) * (new * new - square));
        update.combine(&self.square, |_, square| square.sqrt());
        let floor = DAMPING * update.values().iter().step_by(7).sum::<f32>() * 7.0
            / update.values().len() as f32
            + 1e-12;
        update.combine(&self.mean, |spread, mean| mean / (spread + floor));
        let update = rotate(&update, self.sides.each_ref().map(|side| &side.inverse));
        let age = |memory: f32| 1.0 - libm::powf(memory, self.steps as f32);
        let (kept, stride) = (1.0 - rate * WEIGHT_DECAY, rate * age(BETA_2).sqrt() / age(BETA_1));
        weights.combine(&update, |weight, update| kept * weight - stride * update);
    }
}
