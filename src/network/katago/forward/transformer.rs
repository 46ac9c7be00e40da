//! A transformer's blocks. Each takes a band of points through all its steps, so that what they pass on
//! stays in cache.

use std::ops::Range;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};

use rustc_hash::FxHashMap;

use super::attention::{AttentionHead, HeadIndex, MAX_POINTS_IN_WORDS, ScoreBuffers};
use super::convolver::Tensor;
use crate::network::katago::model::{Attention, Convolution, FeedForward, Norm, RmsNorm, TrunkBlock};
use crate::network::kernels::linear::RoundedRows;
use crate::network::kernels::multiply::Left;
use crate::network::kernels::packing::BLOCK;
use crate::network::kernels::pointwise::{gate, normalise, normalise_rows, rotate};
use crate::network::kernels::quantise::NumberFormat;
use crate::network::kernels::{Backend, Lanes, dispatch, scratch};

/// The most points in a band.
const BAND: usize = 96;
/// Bytes take less room, and each band pays for the product of its mean.
const BAND_IN_BYTES: usize = 192;
/// So many rows make whole strips for the kernels that work in vector registers.
const WHOLE_STRIPS: usize = 12;

pub struct Transformer {
    pub backend: Backend,
    columns: usize,
    lines: usize,
    /// Set while another thread has the rest of the board.
    pub link: Option<ThreadLink>,
    buffers: BandBuffers,
    /// For nested blocks.
    trunks: Vec<Vec<Lanes>>,
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    rounded_keys: RoundedRows,
    /// By board, and then by shared head.
    heads: Vec<AttentionHead>,
    /// [`Attention::rope_table`], by a block's address.
    rope_tables: FxHashMap<usize, Vec<[Lanes; 2]>>,
}

#[derive(Default)]
struct BandBuffers {
    rounded: RoundedRows,
    normed: Vec<Lanes>,
    hidden: Vec<Lanes>,
    gates: Vec<Lanes>,
    scores: ScoreBuffers,
}

/// One end of two threads' work on one board. Points meet only in attention, so only keys and values cross.
pub struct ThreadLink {
    own: Range<usize>,
    other: Range<usize>,
    outgoing: Sender<Vec<Lanes>>,
    incoming: Receiver<Vec<Lanes>>,
}

impl ThreadLink {
    pub fn pair(middle: usize, points: usize) -> [Self; 2] {
        let ((there, from_here), (here, from_there)) = (mpsc::channel(), mpsc::channel());
        [
            Self { own: 0..middle, other: middle..points, outgoing: there, incoming: from_there },
            Self { own: middle..points, other: 0..middle, outgoing: here, incoming: from_here },
        ]
    }

    /// Completes tensors of which each thread has filled its own rows.
    fn exchange(&self, tensors: [&mut Tensor; 2]) {
        for tensor in &tensors {
            self.outgoing
                .send(tensor.values()[part(&self.own, tensor.width)].to_vec())
                .expect("the other thread lives");
        }
        for tensor in tensors {
            // Waking from sleep would take longer than the wait.
            let received = loop {
                match self.incoming.try_recv() {
                    Err(TryRecvError::Empty) => std::thread::yield_now(),
                    received => break received.expect("the other thread lives"),
                }
            };
            let rows = part(&self.other, tensor.width);
            tensor.values_mut()[rows].copy_from_slice(&received);
        }
    }
}

/// The vectors of `rows`, each of which has `width`.
fn part(rows: &Range<usize>, width: usize) -> Range<usize> {
    rows.start * width..rows.end * width
}

/// A band of the trunk as a block's first matrices read it.
fn normed_input<'a>(
    backend: Backend,
    entry: &RmsNorm,
    band: &[Lanes],
    normed: &'a mut Vec<Lanes>,
    rounded: &'a mut RoundedRows,
) -> Left<'a> {
    let (normed, RmsNorm { norm, channels, epsilon, .. }) = (scratch(normed, band.len()), entry);
    dispatch!(backend.kernels, |simd| normalise_rows(simd, norm.affine(), *channels, *epsilon, band, normed));
    rounded.of(backend.kernels, backend.format(*channels), normed, norm.scale.len())
}

impl Transformer {
    pub fn new(backend: Backend, columns: usize, lines: usize) -> Self {
        let (link, buffers, trunks, queries, keys, values, rounded_keys, heads, angles) = Default::default();
        Self {
            backend,
            columns,
            lines,
            link,
            buffers,
            trunks,
            queries,
            keys,
            values,
            rounded_keys,
            heads,
            rope_tables: angles,
        }
    }

    /// Adds `blocks`, whose points meet only in attention, to `trunk`.
    pub fn stack(&mut self, blocks: &[TrunkBlock], trunk: &mut [Lanes]) {
        for block in blocks {
            match block {
                TrunkBlock::Attention(block) => self.attend(block, trunk),
                TrunkBlock::FeedForward(block) => self.feed_forward(block, trunk),
                TrunkBlock::Nested { entry, narrow, blocks, exit, widen } => {
                    let mut buffer = self.trunks.pop().unwrap_or_default();
                    let inner = scratch(&mut buffer, trunk.len() / entry.scale.len() * exit.scale.len());
                    self.linear(entry, narrow, trunk, inner, false);
                    self.stack(blocks, inner);
                    self.linear(exit, widen, inner, trunk, true);
                    self.trunks.push(buffer);
                }
                TrunkBlock::Residual { .. } => unreachable!("a transformer has no convolutions"),
            }
        }
    }

    /// Cuts so many `rows` into bands of like size. None spans two boards, so no board's result depends on its batch.
    fn bands(&self, rows: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let board = rows.min(self.columns * self.lines);
        let most = if self.backend.bytes { BAND_IN_BYTES } else { BAND };
        let size = board.div_ceil(board.div_ceil(most)).next_multiple_of(WHOLE_STRIPS);
        (0..rows).step_by(board).flat_map(move |first| {
            (first..first + board).step_by(size).map(move |start| start..(start + size).min(first + board))
        })
    }

    /// Applies `norm` and then `matrix`.
    fn linear(
        &mut self,
        norm: &Norm,
        matrix: &Convolution,
        input: &[Lanes],
        output: &mut [Lanes],
        adds: bool,
    ) {
        let (kernels, width, matrix) =
            (self.backend.kernels, norm.scale.len(), matrix.as_matrix(self.backend));
        for band in self.bands(input.len() / width) {
            let (input, normed) =
                (&input[part(&band, width)], scratch(&mut self.buffers.normed, band.len() * width));
            dispatch!(kernels, |simd| normalise(simd, norm.affine(), input, 1.0, None, normed));
            let output = &mut output[part(&band, matrix.width)];
            self.buffers
                .rounded
                .of(kernels, matrix.format, normed, width)
                .times(kernels, matrix, output, adds);
        }
    }

    pub fn feed_forward(&mut self, block: &FeedForward, trunk: &mut [Lanes]) {
        let (backend, kernels) = (self.backend, self.backend.kernels);
        let [to_values, to_gates, last] = block.packed(backend);
        for band in self.bands(trunk.len() / last.width) {
            let (band, buffers) = (&mut trunk[part(&band, last.width)], &mut self.buffers);
            let input = normed_input(backend, &block.entry, band, &mut buffers.normed, &mut buffers.rounded);
            let (width, hidden) =
                (to_values.width, scratch(&mut buffers.hidden, input.rows * to_values.width));
            let block = if backend.bytes { BLOCK } else { width };
            for columns in (0..width).step_by(block).map(|start| start..width.min(start + block)) {
                let (count, values) = (columns.len(), &mut hidden[columns.start..]);
                let gates = scratch(&mut buffers.gates, input.rows * count);
                input.times_columns(kernels, to_values, columns.clone(), (values, width), false);
                input.times_columns(kernels, to_gates, columns, (gates, count), false);
                dispatch!(kernels, |simd| for (values, gates) in
                    values.chunks_mut(width).zip(gates.chunks_exact(count))
                {
                    gate(simd, values, gates);
                });
            }
            buffers
                .rounded
                .of(kernels, last.format, hidden, to_values.width)
                .times(kernels, last, band, true);
        }
    }

    pub fn attend(&mut self, block: &Attention, trunk: &mut [Lanes]) {
        let (points, kernels) = (self.columns * self.lines, self.backend.kernels);
        let format = if self.backend.integers && points <= MAX_POINTS_IN_WORDS {
            NumberFormat::Words
        } else {
            NumberFormat::Floats
        };
        self.project(block, trunk);
        self.fill_heads(block, format);
        let (last, mixed_width) = (&block.packed(self.backend)[3], block.heads * block.value_width());
        for band in self.bands(self.queries.rows) {
            let (board, buffers) = (band.start / points, &mut self.buffers);
            let mixed = scratch(&mut buffers.hidden, band.len() * mixed_width);
            let queries = &self.queries.values()[part(&band, self.queries.width)];
            let queries = buffers.rounded.of(kernels, format, queries, block.key_width());
            for head in 0..block.heads {
                let shared = &self.heads[(board * block.heads + head) * block.shared_heads / block.heads];
                shared.attend(
                    kernels,
                    queries,
                    HeadIndex { head, heads: block.heads },
                    &mut buffers.scores,
                    mixed,
                );
            }
            let band = &mut trunk[part(&band, last.width)];
            buffers.rounded.of(kernels, last.format, mixed, mixed_width).times(kernels, last, band, true);
        }
    }

    /// Fills `queries`, `keys` and `values`, and applies the rotary position embedding to the first two.
    fn project(&mut self, block: &Attention, trunk: &[Lanes]) {
        let (backend, kernels, columns, lines) =
            (self.backend, self.backend.kernels, self.columns, self.lines);
        let [to_queries, to_keys, to_values, last] = block.packed(backend);
        let rows = trunk.len() / last.width;
        let bands = self.bands(rows);
        let angles = &*self
            .rope_tables
            .entry(std::ptr::from_ref(block).addr())
            .or_insert_with(|| block.rope_table(columns, lines));
        let (start, others) = self.link.as_ref().map_or((0, 0), |link| (link.own.start, link.other.len()));
        let (queries, buffers) = (self.queries.reshape(rows, to_queries.width), &mut self.buffers);
        let [keys, values] = [(&mut self.keys, to_keys.width), (&mut self.values, to_values.width)]
            .map(|(tensor, width)| &mut tensor.reshape(rows + others, width)[start * width..]);
        for band in bands {
            let input = &trunk[part(&band, last.width)];
            let input = normed_input(backend, &block.entry, input, &mut buffers.normed, &mut buffers.rounded);
            let (queries, keys) =
                (&mut queries[part(&band, to_queries.width)], &mut keys[part(&band, to_keys.width)]);
            input.times(kernels, to_queries, queries, false);
            input.times(kernels, to_keys, keys, false);
            let (pairs, half) = (angles.len() / (columns + lines), block.key_width() / 2);
            let rows = queries.chunks_exact_mut(to_queries.width).zip(keys.chunks_exact_mut(to_keys.width));
            dispatch!(kernels, |simd| for (row, (queries, keys)) in (start + band.start..).zip(rows) {
                let along = |step: usize| &angles[step * pairs..][..pairs];
                let angles = [along(row % columns), along(columns + row / columns % lines)];
                rotate(simd, angles, half, block.heads / block.shared_heads, queries, keys);
            });
            input.times(kernels, to_values, &mut values[part(&band, to_values.width)], false);
        }
        self.link.as_ref().inspect(|link| link.exchange([&mut self.keys, &mut self.values]));
    }

    fn fill_heads(&mut self, block: &Attention, format: NumberFormat) {
        let (points, kernels, heads) = (self.columns * self.lines, self.backend.kernels, block.shared_heads);
        self.heads.resize_with(self.heads.len().max(self.keys.rows / points * heads), AttentionHead::default);
        let boards = self.keys.values().chunks(points * self.keys.width);
        let boards = boards.zip(self.values.values().chunks(points * self.values.width));
        for ((keys, values), board) in boards.zip(self.heads.chunks_mut(heads)) {
            let keys = self.rounded_keys.of(kernels, format, keys, block.key_width());
            for (head, target) in board.iter_mut().enumerate() {
                dispatch!(kernels, |simd| {
                    target.load_keys(simd, keys, HeadIndex { head, heads });
                    target.load_values(simd, format, values, block.value_width(), HeadIndex { head, heads });
                });
            }
        }
    }
}
