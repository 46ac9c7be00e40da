//! A transformer's two kinds of block. Each takes a band of points through all its steps, so that what they pass on
//! stays in cache.

use std::ops::Range;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};

use rustc_hash::FxHashMap;

use super::attention::{AttentionHead, HeadIndex, MAX_POINTS_IN_WORDS, ScoreBuffers};
use super::convolver::Tensor;
use crate::network::katago::model::{Attention, FeedForward, RmsNorm};
use crate::network::kernels::linear::RoundedRows;
use crate::network::kernels::multiply::Left;
use crate::network::kernels::pointwise::{gate, normalise_rows, rotate};
use crate::network::kernels::quantise::NumberFormat;
use crate::network::kernels::{Backend, Lanes, dispatch, scratch};

/// Whole strips for every kernel.
const BAND: usize = 96;

pub struct Transformer {
    backend: Backend,
    columns: usize,
    lines: usize,
    /// Set while another thread has the rest of the board.
    pub link: Option<ThreadLink>,
    buffers: BandBuffers,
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
        let part = |rows: &Range<usize>, tensor: &Tensor| rows.start * tensor.width..rows.end * tensor.width;
        for tensor in &tensors {
            self.outgoing
                .send(tensor.values()[part(&self.own, tensor)].to_vec())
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
            let rows = part(&self.other, tensor);
            tensor.values_mut()[rows].copy_from_slice(&received);
        }
    }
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
        let (link, buffers, queries, keys, values, rounded_keys, heads, angles) = Default::default();
        Self {
            backend,
            columns,
            lines,
            link,
            buffers,
            queries,
            keys,
            values,
            rounded_keys,
            heads,
            rope_tables: angles,
        }
    }

    pub fn feed_forward(&mut self, block: &FeedForward, trunk: &mut Tensor) {
        let (backend, kernels, width) = (self.backend, self.backend.kernels, trunk.width);
        let [to_values, to_gates, last] = block.packed(backend);
        let buffers = &mut self.buffers;
        for band in trunk.values_mut().chunks_mut(BAND * width) {
            let input = normed_input(backend, &block.entry, band, &mut buffers.normed, &mut buffers.rounded);
            let length = input.rows * to_values.width;
            let (hidden, gates) = (scratch(&mut buffers.hidden, length), scratch(&mut buffers.gates, length));
            input.times(kernels, to_values, hidden, false);
            input.times(kernels, to_gates, gates, false);
            dispatch!(kernels, |simd| gate(simd, hidden, gates));
            buffers
                .rounded
                .of(kernels, last.format, hidden, to_values.width)
                .times(kernels, last, band, true);
        }
    }

    pub fn attend(&mut self, block: &Attention, trunk: &mut Tensor) {
        let (points, kernels) = (self.columns * self.lines, self.backend.kernels);
        let format = if self.backend.integers && points <= MAX_POINTS_IN_WORDS {
            NumberFormat::Words
        } else {
            NumberFormat::Floats
        };
        self.project(block, trunk);
        self.fill_heads(block, format);
        let (last, width) = (&block.packed(self.backend)[3], trunk.width);
        let (query_width, mixed_width) = (self.queries.width, block.heads * block.value_width());
        let buffers = &mut self.buffers;
        for (number, band) in trunk.values_mut().chunks_mut(BAND * width).enumerate() {
            let (start, end) = (number * BAND, number * BAND + band.len() / width);
            let mixed = scratch(&mut buffers.hidden, (end - start) * mixed_width);
            for board in start / points..end.div_ceil(points) {
                let (first, after) = (start.max(board * points), end.min((board + 1) * points));
                let queries = &self.queries.values()[first * query_width..after * query_width];
                let queries = buffers.rounded.of(kernels, format, queries, block.key_width());
                for head in 0..block.heads {
                    let shared = &self.heads[(board * block.heads + head) * block.shared_heads / block.heads];
                    let (index, output) =
                        (HeadIndex { head, heads: block.heads }, (first - start) * mixed_width);
                    shared.attend(kernels, queries, index, &mut buffers.scores, &mut mixed[output..]);
                }
            }
            buffers.rounded.of(kernels, last.format, mixed, mixed_width).times(kernels, last, band, true);
        }
    }

    /// Fills `queries`, `keys` and `values`, and applies the rotary position embedding to the first two.
    fn project(&mut self, block: &Attention, trunk: &Tensor) {
        let (backend, kernels, columns, lines) =
            (self.backend, self.backend.kernels, self.columns, self.lines);
        let [to_queries, to_keys, to_values, _] = block.packed(backend);
        let angles = &*self
            .rope_tables
            .entry(std::ptr::from_ref(block).addr())
            .or_insert_with(|| block.rope_table(columns, lines));
        let (start, others) = self.link.as_ref().map_or((0, 0), |link| (link.own.start, link.other.len()));
        let queries = self.queries.reshape(trunk.rows, to_queries.width).chunks_mut(BAND * to_queries.width);
        let [keys, values] =
            [(&mut self.keys, to_keys.width), (&mut self.values, to_values.width)].map(|(tensor, width)| {
                tensor.reshape(trunk.rows + others, width)[start * width..].chunks_mut(BAND * width)
            });
        let (bands, buffers) = (trunk.values().chunks(BAND * trunk.width).enumerate(), &mut self.buffers);
        for ((number, band), ((queries, keys), values)) in bands.zip(queries.zip(keys).zip(values)) {
            let input = normed_input(backend, &block.entry, band, &mut buffers.normed, &mut buffers.rounded);
            input.times(kernels, to_queries, queries, false);
            input.times(kernels, to_keys, keys, false);
            let (pairs, half) = (angles.len() / (columns + lines), block.key_width() / 2);
            let rows = queries.chunks_exact_mut(to_queries.width).zip(keys.chunks_exact_mut(to_keys.width));
            dispatch!(kernels, |simd| for (row, (queries, keys)) in (start + number * BAND..).zip(rows) {
                let along = |step: usize| &angles[step * pairs..][..pairs];
                let angles = [along(row % columns), along(columns + row / columns % lines)];
                rotate(simd, angles, half, block.heads / block.shared_heads, queries, keys);
            });
            input.times(kernels, to_values, values, false);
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
