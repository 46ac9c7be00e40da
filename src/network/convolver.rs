//! Runs convolutions over a batch of boards: transform, multiply, transform back and activate.

use super::Backend;
use super::kernels::multiply::{Product, multiply, quantise};
use super::kernels::pointwise::Affine;
use super::kernels::winograd::{best_side, to_frequencies, to_points};
use super::kernels::{LANES, Lanes, Simd, dispatch, floats, room, vectors};
use super::model::{Convolution, Norm};
use super::packing::{BLOCK, depth, pack};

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
        let (values, zeros) = room(&mut self.storage, (rows + 1) * width).split_at_mut(rows * width);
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
    #[inline(always)]
    fn put<S: Simd>(&mut self, simd: S, first_row: usize, rows: &[[Lanes; BLOCK]]) {
        let (stride, width) = (self.stride, self.width.min(BLOCK));
        for (row, values) in (first_row..).zip(rows) {
            let mut values = &values[..width];
            if let Some(raw) = &mut self.raw {
                let raw = &mut raw[row * stride..][..width];
                for (raw, value) in raw.iter_mut().zip(values) {
                    let before = if self.residual { simd.load(raw) } else { simd.splat(0.0) };
                    *raw = simd.store(simd.add(before, simd.load(value)));
                }
                values = raw;
            }
            if let Some((affine, output)) = &mut self.activated {
                for (channel, (output, value)) in
                    output[row * stride..][..width].iter_mut().zip(values).enumerate()
                {
                    *output = affine.apply(simd, channel, simd.load(value));
                }
            }
        }
    }
}

/// The shape of the input that a [`Convolver`] holds.
#[derive(Clone, Copy, Default)]
struct Loaded {
    /// Frequencies each way: 1 for a 1x1 convolution, whose tiles are single rows.
    side: usize,
    tiles: usize,
    rows: usize,
    width: usize,
    integer: bool,
}

/// Holds one transformed input, which several convolutions of one size may then share.
pub struct Convolver {
    backend: Backend,
    board_width: usize,
    board_height: usize,
    loaded: Loaded,
    /// Indexed by frequency, tile and channel.
    input: Vec<Lanes>,
    units: Vec<f32>,
    /// Indexed by tile and frequency.
    products: Vec<[Lanes; BLOCK]>,
    /// One tile's frequencies, before they are rounded.
    tile: Vec<Lanes>,
    /// The points that each tile of a board reads.
    tiling: Vec<u32>,
}

impl Convolver {
    pub fn new(backend: Backend, board_width: usize, board_height: usize) -> Self {
        Self {
            backend,
            board_width,
            board_height,
            loaded: Loaded::default(),
            input: Vec::new(),
            units: Vec::new(),
            products: Vec::new(),
            tile: Vec::new(),
            tiling: tiling(board_width, board_height),
        }
    }

    /// Takes in the input of `convolution`. The tensor is then free to receive the output.
    pub fn load(&mut self, input: &Tensor, convolution: &Convolution) {
        let (rows, width, kernels) = (input.rows, input.width, self.backend.kernels);
        // Rounding costs more than it saves on short rows.
        let integer = self.backend.integers && convolution.inputs > 32;
        let (side, tiles) = if convolution.size == 1 {
            (1, rows)
        } else {
            let side = best_side(self.board_width, self.board_height);
            let boards = rows / (self.board_width * self.board_height);
            (side, boards * self.board_width.div_ceil(side - 2) * self.board_height.div_ceil(side - 2))
        };
        self.loaded = Loaded { side, tiles, rows, width, integer };
        let length = side * side * tiles * width;
        let target = room(&mut self.input, if integer { length.div_ceil(2) } else { length });
        let units = room(&mut self.units, side * side * tiles);
        match side {
            1 if integer => {
                let target = bytemuck::cast_slice_mut(target);
                dispatch!(kernels, |simd| quantise(simd, input.values(), width, target, units, 1));
            }
            1 => target.copy_from_slice(input.values()),
            5 => dispatch!(kernels, |simd| self.load_tiles::<_, 5>(simd, input)),
            _ => dispatch!(kernels, |simd| self.load_tiles::<_, 6>(simd, input)),
        }
    }

    #[inline(always)]
    fn load_tiles<S: Simd, const SIDE: usize>(&mut self, simd: S, input: &Tensor) {
        let Loaded { tiles, rows, width, integer, .. } = self.loaded;
        let (integer, input) = (S::INTEGERS && integer, &input.storage[..(rows + 1) * width]);
        let unrounded = room(&mut self.tile, SIDE * SIDE * width);
        let (mut index, mut tile) = (0, [0; 36]);
        for board in (0..rows as u32).step_by(self.board_width * self.board_height) {
            for points in self.tiling.chunks_exact(SIDE * SIDE) {
                for (row, point) in tile.iter_mut().zip(points) {
                    *row = (board + point).min(rows as u32);
                }
                let (target, stride) = if integer {
                    (&mut *unrounded, width)
                } else {
                    (&mut self.input[index * width..], tiles * width)
                };
                to_frequencies::<S, SIDE>(simd, input, width, &tile, target, stride);
                if integer {
                    let target = &mut bytemuck::cast_slice_mut(&mut self.input)[index * width..];
                    quantise(simd, unrounded, width, target, &mut self.units[index..], tiles);
                }
                index += 1;
            }
        }
    }

    /// Applies `convolution`, which has the size and inputs of the one given to [`Self::load`].
    pub fn apply(&mut self, convolution: &Convolution, mut sink: Sink) {
        let Loaded { side, tiles, rows, width: input_width, integer } = self.loaded;
        let kernels = self.backend.kernels;
        let shape = [convolution.size, convolution.inputs, convolution.outputs];
        let packed = convolution.packed[usize::from(side == 5)]
            .get_or_init(|| pack(&convolution.weights, shape, side, kernels.panel(), integer));
        let (frequencies, stride) = (side * side, vectors(convolution.outputs));
        let (depth, left_stride) = (depth(convolution.inputs, integer), depth(input_width * LANES, integer));
        for start in (0..stride).step_by(BLOCK) {
            let width = BLOCK.min(stride - start);
            let products = room(&mut self.products, tiles * frequencies).as_flattened_mut();
            for frequency in 0..frequencies {
                let column = start * frequencies + frequency * width;
                run(
                    self.backend,
                    Product {
                        left: &floats(&self.input)[frequency * tiles * left_stride..],
                        left_stride,
                        rows: tiles,
                        depth,
                        right: &packed.matrices[column * depth..],
                        width,
                        units: integer.then(|| (&self.units[frequency * tiles..], &packed.units[column..])),
                        output: &mut products[frequency * BLOCK..],
                        output_stride: frequencies * BLOCK,
                    },
                );
            }
            let raw = sink.raw.as_mut().map(|raw| &mut raw.reshape(rows, stride)[start..]);
            let activated = sink.activated.as_mut().map(|(norm, output)| {
                let affine =
                    Affine { scale: &norm.scale[start..], bias: &norm.bias[start..], ..norm.affine() };
                (affine, &mut output.reshape(rows, stride)[start..])
            });
            let mut sink = BlockSink { raw, residual: sink.residual, activated, stride, width };
            match side {
                1 => dispatch!(kernels, |simd| sink.put(simd, 0, &self.products[..rows])),
                5 => dispatch!(kernels, |simd| self.finish_tiles::<_, 5>(simd, sink)),
                _ => dispatch!(kernels, |simd| self.finish_tiles::<_, 6>(simd, sink)),
            }
        }
    }

    #[inline(always)]
    fn finish_tiles<S: Simd, const SIDE: usize>(&self, simd: S, mut sink: BlockSink) {
        let (columns, lines) = (self.board_width, self.board_height);
        let mut points = [[[Lanes::default(); BLOCK]; 4]; 4];
        let mut index = 0;
        for board in (0..self.loaded.rows).step_by(columns * lines) {
            for top in (0..lines).step_by(SIDE - 2) {
                for left in (0..columns).step_by(SIDE - 2) {
                    to_points::<S, SIDE, BLOCK>(simd, &self.products[index..], sink.width, &mut points);
                    for (y, line) in (top..lines).zip(&points[..SIDE - 2]) {
                        sink.put(simd, board + y * columns + left, &line[..(SIDE - 2).min(columns - left)]);
                    }
                    index += SIDE * SIDE;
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

/// Each tile's points and the ring around them, in reading order. Those off the board are far beyond any batch.
fn tiling(columns: usize, lines: usize) -> Vec<u32> {
    let (side, mut points) = (best_side(columns, lines), Vec::new());
    for top in (0..lines).step_by(side - 2) {
        for left in (0..columns).step_by(side - 2) {
            points.extend((0..side * side).map(|at| {
                let (x, y) = ((left + at % side).wrapping_sub(1), (top + at / side).wrapping_sub(1));
                if x < columns && y < lines { (y * columns + x) as u32 } else { u32::MAX / 2 }
            }));
        }
    }
    points
}

/// Computes a matrix product.
pub fn run(backend: Backend, mut product: Product) {
    dispatch!(backend.kernels, |simd| multiply(simd, &mut product));
}
