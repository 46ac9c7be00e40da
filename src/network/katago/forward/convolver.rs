//! Convolutions over a batch of boards, by Winograd's method: transform, multiply, transform back and activate.

use std::ops::Range;

use super::tiling::{Tile, Tiling};
use crate::network::katago::Lattice;
use crate::network::katago::model::{Convolution, Norm};
use crate::network::kernels::multiply::{Left, Product};
use crate::network::kernels::packing::{BLOCK, Packed, pack};
use crate::network::kernels::pointwise::{Affine, normalise};
use crate::network::kernels::quantise::{NumberFormat, round_rows};
use crate::network::kernels::winograd::{to_frequencies, to_points};
use crate::network::kernels::{Backend, LANES, Lanes, Simd, dispatch, floats, floats_mut, scratch, vectors};

/// Rows of channels: one for each point of each board, or one for each board. Its storage never shrinks.
#[derive(Default)]
pub struct Tensor {
    /// The rows, then one of zeros that stands for every point off the board.
    storage: Vec<Lanes>,
    pub rows: usize,
    /// Vectors in a row.
    pub width: usize,
}

impl Tensor {
    /// Gives the tensor a new shape, and leaves its values to the caller.
    pub fn reshape(&mut self, rows: usize, width: usize) -> &mut [Lanes] {
        (self.rows, self.width) = (rows, width);
        let (values, zeros) = scratch(&mut self.storage, (rows + 1) * width).split_at_mut(rows * width);
        zeros.fill(Lanes::default());
        values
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

/// A [`Sink`] narrowed to one block of channels.
struct BlockSink<'a> {
    raw: Option<&'a mut [Lanes]>,
    residual: bool,
    activated: Option<(Affine<'a>, &'a mut [Lanes])>,
    stride: usize,
    width: usize,
}

impl BlockSink<'_> {
    /// Writes `N` vectors, from `channel` on, of a tile's points on a board of so many `columns`.
    #[inline(always)]
    fn put<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        (tile, columns): (&Tile, usize),
        channel: usize,
        points: &[[[Lanes; BLOCK]; 4]; 4],
    ) {
        for (y, line) in points[..tile.lines].iter().enumerate() {
            for (row, point) in (tile.row + y * columns..).zip(&line[..tile.columns]) {
                let (at, mut values) = (row * self.stride + channel, [simd.splat(0.0); N]);
                for (value, lanes) in values.iter_mut().zip(&point[channel..channel + N]) {
                    *value = simd.load(lanes);
                }
                if let Some(raw) = &mut self.raw {
                    for (value, raw) in values.iter_mut().zip(&mut raw[at..at + N]) {
                        *value = if self.residual { simd.add(*value, simd.load(raw)) } else { *value };
                        *raw = simd.store(*value);
                    }
                }
                if let Some((affine, output)) = &mut self.activated {
                    affine.apply_to_all(simd, channel, values, &mut output[at..at + N]);
                }
            }
        }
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
    backend: Backend,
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

    /// Takes in the input of `convolution`. The tensor is then free to receive the output.
    pub fn load(&mut self, input: &Tensor, convolution: &Convolution) {
        let (rows, width, kernels) = (input.rows, input.width, self.backend.kernels);
        let format = self.backend.format(convolution.inputs);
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
        let (integer, input) =
            (S::INTEGERS && format != NumberFormat::Floats, &input.storage[..(rows + 1) * width]);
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
        let InputShape { side, tiles, rows, format, .. } = self.loaded;
        let kernels = self.backend.kernels;
        let shape = [convolution.size, convolution.inputs, convolution.outputs];
        let packed = convolution.packed[usize::from(side == 5)]
            .get_or_init(|| pack(&convolution.weights, shape, side, kernels, format));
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
            let raw = sink.raw.as_mut().map(|raw| &mut raw.reshape(rows, stride)[start..]);
            let activated = sink.activated.as_mut().map(|(norm, output)| {
                let affine =
                    Affine { scale: &norm.scale[start..], bias: &norm.bias[start..], ..norm.affine() };
                (affine, &mut output.reshape(rows, stride)[start..])
            });
            let sink = BlockSink { raw, residual: sink.residual, activated, stride, width };
            match side {
                5 => dispatch!(kernels, |simd| self.finish_tiles::<_, 5>(simd, sink)),
                _ => dispatch!(kernels, |simd| self.finish_tiles::<_, 6>(simd, sink)),
            }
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
    fn finish_tiles<S: Simd, const SIDE: usize>(&self, simd: S, mut sink: BlockSink) {
        let mut points = [[[Lanes::default(); BLOCK]; 4]; 4];
        for (index, tile) in self.tilings[self.loaded.tiling].tiles.iter().enumerate() {
            to_points::<S, SIDE, BLOCK>(simd, &self.products[index * SIDE * SIDE..], sink.width, &mut points);
            if sink.width == BLOCK {
                sink.put::<S, BLOCK>(simd, (tile, self.lattice.columns), 0, &points);
            } else {
                for channel in 0..sink.width {
                    sink.put::<S, 1>(simd, (tile, self.lattice.columns), channel, &points);
                }
            }
        }
    }

    /// [`Self::load`], then [`Self::apply`].
    pub fn convolve(&mut self, input: &Tensor, convolution: &Convolution, sink: Sink) {
        self.load(input, convolution);
        self.apply(convolution, sink);
    }
}
