//! Convolutions over a batch of boards, by Winograd's method: transform, multiply, transform back and activate.

use std::ops::Range;

use super::tiling::Tiling;
use crate::network::katago::Lattice;
use crate::network::katago::model::{Convolution, Norm};
use crate::network::kernels::multiply::{Left, Product};
use crate::network::kernels::packing::{BLOCK, Packed};
use crate::network::kernels::pointwise::{Activation, Affine, activate_all, normalise};
use crate::network::kernels::quantise::{NumberFormat, round_rows};
use crate::network::kernels::winograd::{Targets, to_frequencies, to_points};
use crate::network::kernels::{Backend, LANES, Lanes, Simd, dispatch, floats, floats_mut, scratch, vectors};

/// Rows of channels: one for each point of each board, or one for each board. Its storage never shrinks.
#[derive(Default)]
pub struct Tensor {
    /// The rows, then one of zeros that is read for every point off the board, and one that is written for them.
    storage: Vec<Lanes>,
    pub rows: usize,
    /// Vectors in a row.
    pub width: usize,
}

impl Tensor {
    /// Gives the tensor a new shape, and leaves its values to the caller.
    pub fn reshape(&mut self, rows: usize, width: usize) -> &mut [Lanes] {
        &mut self.reshape_with_spare(rows, width)[..rows * width]
    }

    fn reshape_with_spare(&mut self, rows: usize, width: usize) -> &mut [Lanes] {
        (self.rows, self.width) = (rows, width);
        let storage = scratch(&mut self.storage, (rows + 2) * width);
        storage[rows * width..].fill(Lanes::default());
        storage
    }

    pub fn values(&self) -> &[Lanes] {
        &self.storage[..self.rows * self.width]
    }

    pub fn values_mut(&mut self) -> &mut [Lanes] {
        &mut self.storage[..self.rows * self.width]
    }

    pub fn row(&self, row: usize) -> &[f32] {
        floats(&self.storage[row * self.width..][..self.width])
    }
}

/// Where a convolution's output goes.
#[derive(Default)]
pub struct Sink<'a> {
    pub raw: Option<&'a mut Tensor>,
    /// Whether the output is added to what `raw` holds.
    pub residual: bool,
    /// Receives the norm of the output, or of the sum.
    pub activated: Option<(&'a Norm, &'a mut Tensor)>,
}

impl<'a> Sink<'a> {
    pub fn raw(tensor: &'a mut Tensor) -> Self {
        Self { raw: Some(tensor), ..Self::default() }
    }

    pub fn activated(norm: &'a Norm, tensor: &'a mut Tensor) -> Self {
        Self { activated: Some((norm, tensor)), ..Self::default() }
    }
}

/// The shape of the input that a [`Convolver`] holds.
#[derive(Clone, Copy, Default)]
struct InputShape {
    /// Frequencies each way: 1 for a 1x1 convolution, whose tiles are single rows.
    side: usize,
    tiles: usize,
    tiling: usize,
    rows: usize,
    width: usize,
    format: NumberFormat,
}

impl InputShape {
    fn left<'a>(
        self,
        input: &'a [Lanes],
        units: &'a [f32],
        frequency: usize,
        tiles: Range<usize>,
    ) -> Left<'a> {
        let (first, stride) = (frequency * self.tiles + tiles.start, self.format.slots(self.width * LANES));
        let values = &floats(input)[first * stride..];
        Left { format: self.format, values, stride, rows: tiles.len(), units: &units[first..] }
    }
}

/// Holds one transformed input, which several convolutions of one size may then share.
pub struct Convolver {
    pub backend: Backend,
    lattice: Lattice,
    loaded: InputShape,
    /// Indexed by frequency, tile and channel.
    input: Vec<Lanes>,
    units: Vec<f32>,
    /// Indexed by tile and frequency.
    products: Vec<[Lanes; BLOCK]>,
    /// One tile's frequencies before they are rounded, or rows before they are activated.
    tile: Vec<Lanes>,
    /// For batches of one board, two, and so on.
    tilings: Vec<Tiling>,
}

impl Convolver {
    pub fn new(backend: Backend, lattice: Lattice) -> Self {
        let (loaded, input, units, products, tile, tilings) = Default::default();
        Self { backend, lattice, loaded, input, units, products, tile, tilings }
    }

    /// A 1x1 convolution is a small share of the work, so it is spared bytes and their rotation.
    fn backend_for(&self, convolution: &Convolution) -> Backend {
        Backend { bytes: self.backend.bytes && convolution.size > 1, ..self.backend }
    }

    /// Takes in the input of `convolution`. The tensor is then free to receive the output.
    pub fn load(&mut self, input: &Tensor, convolution: &Convolution) {
        let (rows, width, kernels) = (input.rows, input.width, self.backend.kernels);
        let format = self.backend_for(convolution).format(convolution.inputs);
        let (side, tiles, tiling) = if convolution.size == 1 {
            (1, rows, 0)
        } else {
            let (known, boards) = (self.tilings.len(), rows / self.lattice.points());
            self.tilings.extend((known + 1..=boards).map(|boards| Tiling::new(self.lattice, boards)));
            (self.tilings[boards - 1].side, self.tilings[boards - 1].tiles.len(), boards - 1)
        };
        self.loaded = InputShape { side, tiles, tiling, rows, width, format };
        let target = floats_mut(scratch(&mut self.input, format.buffer_len(side * side * tiles, width)));
        let units = scratch(&mut self.units, side * side * tiles);
        match side {
            1 => dispatch!(kernels, |simd| round_rows(
                simd,
                format,
                (input.values(), width),
                (target, units),
                1
            )),
            5 => dispatch!(kernels, |simd| self.load_tiles::<_, 5>(simd, input)),
            _ => dispatch!(kernels, |simd| self.load_tiles::<_, 6>(simd, input)),
        }
    }

    #[inline(always)]
    fn load_tiles<S: Simd, const SIDE: usize>(&mut self, simd: S, input: &Tensor) {
        let InputShape { tiles, rows, width, format, .. } = self.loaded;
        let (integer, input) = (format != NumberFormat::Floats, &input.storage[..(rows + 1) * width]);
        let unrounded = scratch(&mut self.tile, SIDE * SIDE * width);
        for (index, tile) in self.tilings[self.loaded.tiling].tiles.iter().enumerate() {
            let (target, stride) = if integer {
                (&mut *unrounded, width)
            } else {
                (&mut self.input[index * width..], tiles * width)
            };
            to_frequencies::<S, SIDE>(simd, input, width, &tile.reads, target, stride);
            if integer {
                let target = &mut floats_mut(&mut self.input)[index * format.slots(width * LANES)..];
                round_rows(simd, format, (unrounded, width), (target, &mut self.units[index..]), tiles);
            }
        }
    }

    /// Applies `convolution`, which has the size and inputs of the one given to [`Self::load`].
    pub fn apply(&mut self, convolution: &Convolution, mut sink: Sink) {
        let InputShape { side, tiles, rows, .. } = self.loaded;
        let kernels = self.backend.kernels;
        let packed = convolution.packed(self.backend_for(convolution), side);
        if side == 1 {
            return self.apply_to_rows(packed, sink);
        }
        let (frequencies, stride) = (side * side, vectors(convolution.outputs));
        for start in (0..stride).step_by(BLOCK) {
            let width = BLOCK.min(stride - start);
            let products = scratch(&mut self.products, tiles * frequencies).as_flattened_mut();
            for (frequency, (y, x)) in (0..side).flat_map(|y| (0..side).map(move |x| (y, x))).enumerate() {
                let users = self.tilings[self.loaded.tiling].users(y, x);
                if users.is_empty() {
                    continue;
                }
                kernels.multiply(Product {
                    left: self.loaded.left(&self.input, &self.units, frequency, users.clone()),
                    right: packed.columns(start * frequencies + frequency * width, width),
                    output: &mut products[(users.start * frequencies + frequency) * BLOCK..],
                    output_stride: frequencies * BLOCK,
                    adds: false,
                });
            }
            let raw = sink.raw.as_mut().map(|raw| &mut raw.reshape_with_spare(rows, stride)[start..]);
            let activated = sink.activated.as_mut().map(|(norm, output)| {
                let affine =
                    Affine { scale: &norm.scale[start..], bias: &norm.bias[start..], ..norm.affine() };
                (affine, &mut output.reshape_with_spare(rows, stride)[start..])
            });
            let targets = &mut Targets { raw, residual: sink.residual, activated, stride, width };
            match side {
                5 => dispatch!(kernels, |simd| self.finish_tiles::<_, 5>(simd, targets)),
                _ => dispatch!(kernels, |simd| self.finish_tiles::<_, 6>(simd, targets)),
            }
        }
        if let Some((norm, output)) = sink.activated.filter(|(norm, _)| norm.activation != Activation::Relu) {
            dispatch!(kernels, |simd| activate_all(simd, norm.activation, output.values_mut()));
        }
    }

    fn apply_to_rows(&mut self, packed: &Packed, sink: Sink) {
        let (rows, width, kernels) = (self.loaded.rows, packed.width, self.backend.kernels);
        let raw = match sink.raw {
            Some(raw) => raw.reshape(rows, width),
            None => scratch(&mut self.tile, rows * width),
        };
        self.loaded.left(&self.input, &self.units, 0, 0..rows).times(kernels, packed, raw, sink.residual);
        if let Some((norm, output)) = sink.activated {
            dispatch!(kernels, |simd| normalise(
                simd,
                norm.affine(),
                raw,
                1.0,
                None,
                output.reshape(rows, width)
            ));
        }
    }

    #[inline(always)]
    fn finish_tiles<S: Simd, const SIDE: usize>(&self, simd: S, targets: &mut Targets) {
        for (index, tile) in self.tilings[self.loaded.tiling].tiles.iter().enumerate() {
            to_points::<S, SIDE, BLOCK>(simd, &self.products[index * SIDE * SIDE..], &tile.writes, targets);
        }
    }

    /// [`Self::load`], then [`Self::apply`].
    pub fn convolve(&mut self, input: &Tensor, convolution: &Convolution, sink: Sink) {
        self.load(input, convolution);
        self.apply(convolution, sink);
    }
}
