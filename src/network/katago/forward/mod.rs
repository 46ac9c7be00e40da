//! The forward pass over a batch of boards of one size. [`ForwardPass::run`] goes through the layers: `stem` runs the
//! first, `convolver` the other convolutions, and `transformer` the attention and feed-forward blocks,
//! or the whole trunk if it has no 3x3 convolution. It divides the points among a `team` of threads, each of which
//! runs the `blocks` on its own.

mod attention;
mod blocks;
pub mod convolver;
mod stem;
mod team;
mod tiling;
mod transformer;
mod transformer_weights;

use super::model::{ConvLayer, Convolution, KataGoModel, Norm, Pooling, RmsNorm, TrunkBlock, TrunkTip};
use super::{GLOBALS, Lattice};
use crate::network::kernels::pointwise::{normalise, normalise_rows, pool, sum_of_squares};
use crate::network::kernels::{Backend, LANES, Lanes, dispatch, floats_mut, vectors};
use convolver::{Convolver, Sink, Tensor};
use stem::Stem;
use transformer::Transformer;
pub use transformer::max_threads;

/// What the heads give, before any softmax: rows for each point of each board, or for each board.
#[derive(Default)]
pub struct HeadOutputs {
    pub policy: Tensor,
    pub pass: Tensor,
    pub outcome: Tensor,
    pub score: Tensor,
    pub ownership: Tensor,
}

/// One thread's working memory. It grows to fit the largest batch, and allocates nothing after that.
pub struct ForwardPass {
    backend: Backend,
    lattice: Lattice,
    pub stem: Stem,
    convolver: Convolver,
    transformer: Transformer,
    /// How many threads may share a transformer's trunk. The results are the same for any number.
    pub threads: usize,
    /// Whether the trunk may be multiplied in bytes, which the backend must allow.
    pub uses_bytes: bool,
    /// The trunk at each level of nesting.
    trunks: Vec<Tensor>,
    /// The input of the next convolution.
    active: Tensor,
    spare: Tensor,
    pooled: Tensor,
    /// A row for each board.
    dense: Tensor,
    pub heads: HeadOutputs,
}

/// The norm that starts `blocks`, if the layer before can apply it on the way out.
fn entry_norm<'a>(blocks: &'a [TrunkBlock], after: Option<&'a Norm>) -> Option<&'a Norm> {
    match blocks.first() {
        Some(TrunkBlock::Residual { entry, .. } | TrunkBlock::Nested { entry, .. }) => Some(entry),
        Some(TrunkBlock::Attention(_) | TrunkBlock::FeedForward(_)) => None,
        None => after,
    }
}

impl ForwardPass {
    pub fn new(model: &KataGoModel, backend: Backend, lattice: Lattice) -> Self {
        let backend = Backend { bytes: false, ..backend };
        Self {
            backend,
            lattice,
            stem: Stem::new(model, backend.kernels, lattice),
            convolver: Convolver::new(backend, lattice),
            transformer: Transformer::new(lattice),
            threads: 1,
            uses_bytes: false,
            trunks: Vec::new(),
            active: Tensor::default(),
            spare: Tensor::default(),
            pooled: Tensor::default(),
            dense: Tensor::default(),
            heads: HeadOutputs::default(),
        }
    }

    /// Fills `heads` for one or more boards, whose `planes` follow each other.
    pub fn run(&mut self, model: &KataGoModel, planes: &[u32], globals: &[[f32; GLOBALS]]) {
        let (points, width) = (self.lattice.points(), vectors(model.planes.outputs));
        let mut trunk = self.trunks.pop().unwrap_or_default();
        let boards = trunk.reshape(planes.len(), width).chunks_exact_mut(points * width);
        for ((board, planes), globals) in boards.zip(planes.chunks_exact(points)).zip(globals) {
            self.stem.apply(model, planes, globals, board);
        }
        let tip = if let TrunkTip::Fixed(norm) = &model.tip { Some(norm) } else { None };
        self.convolver.backend.bytes = self.uses_bytes;
        if model.is_transformer() {
            self.transformer.run(self.convolver.backend, self.threads, &model.blocks, &mut trunk);
            self.apply_entry_norm(tip, &trunk);
        } else {
            self.apply_entry_norm(entry_norm(&model.blocks, tip), &trunk);
            self.stack(&model.blocks, &mut trunk, tip);
        }
        self.convolver.backend.bytes = false;
        if let TrunkTip::Rms(norm) = &model.tip {
            self.rms_norm(norm, &trunk);
        }
        // The trunk is no longer needed, and holds the value head's first layer from here on.
        let value = &model.value;
        let sink = Sink::activated(&value.first.norm, &mut trunk);
        self.convolver.convolve(&self.active, &value.first.convolution, sink);
        self.policy_head(model);
        self.value_head(model, &trunk);
        self.trunks.push(trunk);
    }

    /// From `trunk` to `active`.
    fn apply_entry_norm(&mut self, norm: Option<&Norm>, trunk: &Tensor) {
        if let Some(norm) = norm {
            apply_norm(
                self.backend,
                norm,
                trunk.values(),
                1.0,
                None,
                self.active.reshape(trunk.rows, trunk.width),
            );
        }
    }

    /// Adds `blocks` to `trunk`. `active` holds their [`entry_norm`] before, and the norm `after` afterwards.
    fn stack(&mut self, blocks: &[TrunkBlock], trunk: &mut Tensor, after: Option<&Norm>) {
        for (index, block) in blocks.iter().enumerate() {
            let next = entry_norm(&blocks[index + 1..], after);
            if let Some(last) = self.up_to_last(block, trunk) {
                self.convolver.load(&self.active, last);
                let activated = next.map(|norm| (norm, &mut self.active));
                self.convolver.apply(last, Sink { raw: Some(trunk), residual: true, activated });
            } else {
                self.apply_entry_norm(next, trunk);
            }
        }
    }

    /// Returns a block's last convolution, and leaves its input in `active`. A transformer's block is added whole.
    fn up_to_last<'a>(&mut self, block: &'a TrunkBlock, trunk: &mut Tensor) -> Option<&'a Convolution> {
        match block {
            TrunkBlock::Residual { first, pooling: None, last, .. } => {
                self.convolver.load(&self.active, &first.convolution);
                self.convolver.apply(&first.convolution, Sink::activated(&first.norm, &mut self.active));
                Some(last)
            }
            TrunkBlock::Residual { first, pooling: Some(pooling), last, .. } => {
                self.pooled_layer(first, pooling);
                Some(last)
            }
            TrunkBlock::Nested { narrow, blocks, exit, widen, .. } => {
                let mut inner = self.trunks.pop().unwrap_or_default();
                self.convolver.load(&self.active, narrow);
                let activated = entry_norm(blocks, Some(exit)).map(|norm| (norm, &mut self.active));
                self.convolver.apply(narrow, Sink { raw: Some(&mut inner), residual: false, activated });
                self.stack(blocks, &mut inner, Some(exit));
                self.trunks.push(inner);
                Some(widen)
            }
            TrunkBlock::Attention(_) | TrunkBlock::FeedForward(_) => {
                self.transformer.run(self.backend, 1, std::slice::from_ref(block), trunk);
                None
            }
        }
    }

    /// From `active` to `active`. The pooled values stay in `pooled`.
    fn pooled_layer(&mut self, layer: &ConvLayer, pooling: &Pooling) {
        let (branch, points) = (&pooling.layer, self.lattice.points());
        self.convolver.convolve(&self.active, &layer.convolution, Sink::raw(&mut self.spare));
        self.convolver.apply(&branch.convolution, Sink::activated(&branch.norm, &mut self.active));
        pool_boards(self.backend, &self.active, points, branch.convolution.outputs, true, &mut self.pooled);
        self.convolver.convolve(&self.pooled, &pooling.to_shift, Sink::raw(&mut self.dense));
        let width = self.spare.width;
        let outputs = self.active.reshape(self.spare.rows, width).chunks_exact_mut(points * width);
        let inputs = self.spare.values().chunks_exact(points * width);
        for ((input, output), shift) in inputs.zip(outputs).zip(self.dense.values().chunks_exact(width)) {
            apply_norm(self.backend, &layer.norm, input, 1.0, Some(shift), output);
        }
    }

    /// From `trunk` to `active`.
    fn rms_norm(&mut self, rms: &RmsNorm, trunk: &Tensor) {
        let (rows, active) = (self.lattice.points(), self.active.reshape(trunk.rows, trunk.width));
        if !rms.whole_board {
            let (affine, input) = (rms.norm.affine(), trunk.values());
            return dispatch!(self.backend.kernels, |s| normalise_rows(
                s,
                affine,
                rms.channels,
                rms.epsilon,
                input,
                active
            ));
        }
        let outputs = active.chunks_exact_mut(rows * trunk.width);
        for (input, output) in trunk.values().chunks_exact(rows * trunk.width).zip(outputs) {
            let squares = dispatch!(self.backend.kernels, |simd| sum_of_squares(simd, input));
            let factor = (squares / (rows * rms.channels) as f32 + rms.epsilon).sqrt().recip();
            apply_norm(self.backend, &rms.norm, input, factor, None, output);
        }
    }

    fn policy_head(&mut self, model: &KataGoModel) {
        let head = &model.policy;
        self.pooled_layer(&head.first, &head.pooling);
        self.convolver.convolve(&self.active, &head.points, Sink::raw(&mut self.heads.policy));
        let mut summary = &self.pooled;
        if let Some(hidden) = &head.pass_hidden {
            self.convolver.convolve(
                summary,
                &hidden.convolution,
                Sink::activated(&hidden.norm, &mut self.dense),
            );
            summary = &self.dense;
        }
        self.convolver.convolve(summary, &head.pass, Sink::raw(&mut self.heads.pass));
    }

    fn value_head(&mut self, model: &KataGoModel, first: &Tensor) {
        let (head, points) = (&model.value, self.lattice.points());
        self.convolver.convolve(first, &head.ownership, Sink::raw(&mut self.heads.ownership));
        pool_boards(self.backend, first, points, head.first.convolution.outputs, false, &mut self.pooled);
        let hidden = Sink::activated(&head.hidden.norm, &mut self.dense);
        self.convolver.convolve(&self.pooled, &head.hidden.convolution, hidden);
        for (layer, output) in
            [(&head.outcome, &mut self.heads.outcome), (&head.score, &mut self.heads.score)]
        {
            self.convolver.convolve(&self.dense, &layer.convolution, Sink::activated(&layer.norm, output));
        }
    }
}

fn apply_norm(
    backend: Backend,
    norm: &Norm,
    input: &[Lanes],
    factor: f32,
    shift: Option<&[Lanes]>,
    output: &mut [Lanes],
) {
    dispatch!(backend.kernels, |simd| normalise(simd, norm.affine(), input, factor, shift, output));
}

/// No network has learnt a larger board. Told its true size, one extrapolates to leads of hundreds of points, and passes.
const LARGEST_SIDE: f32 = 25.0;

/// Gives each board its channels' means, the means scaled by its size, and maxima or another such scaling.
fn pool_boards(
    backend: Backend,
    input: &Tensor,
    points: usize,
    channels: usize,
    maxima: bool,
    pooled: &mut Tensor,
) {
    let width = vectors(3 * channels);
    let size = ((points as f32).sqrt().min(LARGEST_SIDE) - 14.0) * 0.1;
    let outputs = pooled.reshape(input.rows / points, width).chunks_exact_mut(width);
    for (board, output) in input.values().chunks_exact(points * input.width).zip(outputs) {
        let output = floats_mut(output);
        output[3 * channels..].fill(0.0);
        for vector in 0..input.width {
            let (sum, most) = dispatch!(backend.kernels, |simd| pool(simd, board, input.width, vector));
            for (lane, channel) in (vector * LANES..channels).take(LANES).enumerate() {
                let mean = sum.0[lane] / points as f32;
                output[channel] = mean;
                output[channels + channel] = mean * size;
                output[2 * channels + channel] =
                    if maxima { most.0[lane] } else { mean * (size * size - 0.1) };
            }
        }
    }
}
