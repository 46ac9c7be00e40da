//! A graph network's matrices, and what each is for.

use super::inputs::{GLOBALS, PLANES};
use super::matrix::Matrix;
use super::messages::{PARTS, ThirdMessage};
use crate::go::random::Random;
use crate::network::kernels::LANES;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct NetworkSize {
    pub blocks: usize,
    /// A multiple of sixteen.
    pub channels: usize,
}

/// A layer of the trunk. The first reads the planes. Then come blocks of two, whose second adds to the trunk.
#[derive(Clone, Copy)]
pub(super) struct TrunkLayer(pub usize);

impl TrunkLayer {
    pub fn adds_to_trunk(self) -> bool {
        self.0.is_multiple_of(2)
    }

    /// Whether its bias comes from the whole board, and not just from the global inputs.
    pub fn pools(self) -> bool {
        self.0 > 0 && self.adds_to_trunk()
    }

    pub fn third(self) -> ThirdMessage {
        if self.pools() { ThirdMessage::Group } else { ThirdMessage::Diagonals }
    }

    /// The matrix for each point's messages, and the one for the bias.
    pub fn matrices(self) -> [usize; 2] {
        [HEADS + 2 * self.0, HEADS + 2 * self.0 + 1]
    }
}

/// The matrices of the heads: for each point's outputs and their bias, then for the board's, through a hidden layer.
pub(super) const POINT_HEAD: [usize; 2] = [0, 1];
pub(super) const HIDDEN: usize = 2;
pub(super) const BOARD_HEAD: usize = 3;
const HEADS: usize = 4;

impl NetworkSize {
    pub const DEFAULT: Self = Self { blocks: 5, channels: 64 };
    pub const MAX_BLOCKS: usize = 40;
    pub const MAX_CHANNELS: usize = 256;

    pub fn is_valid(self) -> bool {
        (1..=Self::MAX_BLOCKS).contains(&self.blocks)
            && (1..=Self::MAX_CHANNELS).contains(&self.channels)
            && self.channels.is_multiple_of(LANES)
    }

    pub(super) fn layers(self) -> impl DoubleEndedIterator<Item = TrunkLayer> {
        (0..=2 * self.blocks).map(TrunkLayer)
    }

    /// Each matrix's rows and columns, and the standard deviation of its initial weights, for inputs of unit length.
    pub(super) fn matrices(self) -> impl Iterator<Item = (usize, usize, f32)> {
        let (channels, summary) = (self.channels, GLOBALS + 2 * self.channels);
        let heads = [
            (channels, LANES, 0.2),
            (GLOBALS, LANES, 0.0),
            (summary, channels, 1.0),
            (GLOBALS + channels, LANES, 0.1),
        ];
        heads.into_iter().chain(self.layers().flat_map(move |layer| {
            // Each block starts close to doing nothing, so that no normalisation is needed.
            let (inputs, spread) =
                if layer.0 == 0 { (PLANES, 0.8) } else { (channels, if layer.pools() { 0.1 } else { 0.6 }) };
            let bias_inputs = if layer.pools() { summary } else { GLOBALS };
            [(inputs, PARTS * channels, spread), (bias_inputs, channels, 0.1)]
        }))
    }

    /// The multiply-adds of a forward pass, for each point.
    pub fn multiply_adds(self) -> usize {
        PARTS * self.channels * (PLANES + 2 * self.blocks * self.channels) + self.channels * LANES
    }
}

/// Weights, or anything that has a number for each.
#[derive(Clone, Debug)]
pub struct Weights {
    pub size: NetworkSize,
    pub matrices: Vec<Matrix>,
}

impl Weights {
    pub fn zeros(size: NetworkSize) -> Self {
        let matrices = size.matrices().map(|(rows, columns, _)| Matrix::zeros(rows, columns)).collect();
        Self { size, matrices }
    }

    pub fn random(size: NetworkSize, random: &mut Random) -> Self {
        let mut weights = Self::zeros(size);
        for (matrix, (rows, _, spread)) in weights.matrices.iter_mut().zip(size.matrices()) {
            let reach = spread * (3.0 / rows as f32).sqrt();
            matrix.values_mut().fill_with(|| reach * (2.0 * random.fraction() - 1.0));
        }
        weights
    }

    /// Larger weights that give the same outputs, or `None` if the `size` is smaller in either way. The new channels and
    /// blocks start at random, and nothing that is old reads them yet.
    pub fn grown(&self, size: NetworkSize, random: &mut Random) -> Option<Self> {
        let (channels, more) = (self.size.channels, size.channels.checked_sub(self.size.channels)?);
        size.blocks.checked_sub(self.size.blocks)?;
        // A side of a matrix is a fixed part, and then some runs of all the channels.
        let place = |at: usize, old: usize, new: usize| {
            let fixed = old - (new - old) / more.max(1) * channels;
            at + at.saturating_sub(fixed) / channels * more
        };
        let mut grown = Self::random(size, random);
        for (new, old) in grown.matrices.iter_mut().zip(&self.matrices) {
            let (rows, columns) = (new.rows(), new.columns());
            for column in 0..old.columns() {
                let values = &mut new.values_mut()[place(column, old.columns(), columns)..];
                values.iter_mut().step_by(columns).for_each(|value| *value = 0.0);
                for (row, &value) in old.values()[column..].iter().step_by(old.columns()).enumerate() {
                    values[place(row, old.rows(), rows) * columns] = value;
                }
            }
        }
        let new_layers = size.layers().skip(self.size.layers().count());
        for matrix in new_layers.filter(|layer| layer.adds_to_trunk()).flat_map(TrunkLayer::matrices) {
            grown.matrices[matrix].values_mut().fill(0.0);
        }
        Some(grown)
    }

    /// Replaces each value by a function of it and of the other's.
    pub fn combine(&mut self, other: &Self, function: impl Fn(f32, f32) -> f32 + Copy) {
        self.matrices.iter_mut().zip(&other.matrices).for_each(|(own, other)| own.combine(other, function));
    }

    pub fn scale(&mut self, factor: f32) {
        // Zero must also clear what is not a number.
        let scale = |value: &mut f32| *value = if factor == 0.0 { 0.0 } else { *value * factor };
        self.matrices.iter_mut().for_each(|matrix| matrix.values_mut().iter_mut().for_each(scale));
    }

    /// The Euclidean length of all the values together.
    pub fn norm(&self) -> f32 {
        let rows = self.matrices.iter().flat_map(|matrix| matrix.values().as_chunks::<LANES>().0);
        let sums =
            rows.fold([0.0; LANES], |sums, row| std::array::from_fn(|at| sums[at] + row[at] * row[at]));
        sums.iter().sum::<f32>().sqrt()
    }

    pub fn values(&self) -> impl Iterator<Item = f32> {
        self.matrices.iter().flat_map(Matrix::values).copied()
    }
}
