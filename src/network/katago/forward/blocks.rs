//! One thread's part of a transformer's blocks. Each block takes a band of points through all its steps, so that what
//! they pass on stays in cache.

use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::attention::{AttentionBuffers, AttentionHead};
use super::team::Member;
use crate::network::katago::Lattice;
use crate::network::katago::model::{Attention, Convolution, FeedForward, Norm, RmsNorm, TrunkBlock};
use crate::network::kernels::linear::{Centre, RoundedRows};
use crate::network::kernels::multiply::{Left, MAX_ROWS};
use crate::network::kernels::packing::{BLOCK, Packed};
use crate::network::kernels::pointwise::{Activation, Affine, gate, mean, normalise, normalise_rows};
use crate::network::kernels::rope::Rope;
use crate::network::kernels::{Backend, Lanes, dispatch, scratch};

/// The most points in a band. It is at least twice a [`SAMPLE`], so that a first band holds one.
const BAND: usize = 96;
/// The mean of so many points stands for the board's. They are the first thread's first.
pub const SAMPLE: usize = 24;

/// One thread's working memory.
#[derive(Default)]
pub struct Worker {
    /// Its points of each board in turn.
    pub trunk: Vec<Lanes>,
    /// The same for nested blocks.
    trunks: Vec<Vec<Lanes>>,
    queries: Vec<Lanes>,
    normed: Vec<Lanes>,
    products: Vec<Lanes>,
    hidden: Vec<Lanes>,
    /// For a block's first matrix and its last.
    stages: [Stage; 2],
    attention: AttentionBuffers,
    /// [`Attention::ropes`], by a block's address.
    ropes: FxHashMap<usize, Arc<[Rope]>>,
}

/// Some of a thread's points on one board.
type Band = Range<usize>;

/// The vectors of a band, in rows of `width`.
fn part(band: &Band, width: usize) -> Range<usize> {
    band.start * width..band.end * width
}

/// The input of one matrix.
#[derive(Default)]
struct Stage {
    rounded: RoundedRows,
    centre: Centre,
}

impl Stage {
    /// Rounds a band's `rows` for `matrix`. The bands of a board must come in order.
    fn round<'a>(
        &'a mut self,
        (backend, member): (Backend, &mut Member),
        band: &Band,
        rows: &'a [Lanes],
        matrix: &Packed,
    ) -> (Left<'a>, &'a mut Centre) {
        let (kernels, width) = (backend.kernels, rows.len() / band.len());
        if matrix.format.is_signed_bytes() && band.start == 0 {
            let sample = &rows[..rows.len().min(SAMPLE * width)];
            let mean = member.broadcast(|| dispatch!(kernels, |simd| mean(simd, sample, width)));
            self.centre.set(kernels, matrix.format, &mean, &mut self.rounded);
        }
        (self.rounded.around(&self.centre, kernels, matrix.format, rows, width), &mut self.centre)
    }

    /// Fills `output` with the products of `rows`, or `adds` them to it.
    fn multiply(
        &mut self,
        (backend, member): (Backend, &mut Member),
        band: &Band,
        rows: &[Lanes],
        matrix: &Packed,
        (output, adds): (&mut [Lanes], bool),
    ) {
        let (left, centre) = self.round((backend, member), band, rows, matrix);
        left.times_columns(backend.kernels, (matrix, centre), 0..matrix.width, output, adds);
    }
}

/// A worker during one evaluation.
struct Pass<'a> {
    worker: &'a mut Worker,
    backend: Backend,
    lattice: Lattice,
    /// Its points.
    share: &'a [usize],
    boards: usize,
    member: Member<'a>,
    heads: &'a [AttentionHead],
}

impl Worker {
    /// Adds `blocks` to `trunk`, which has rows of `width` for a `share` of the points of so many `boards`.
    pub fn run(
        &mut self,
        backend: Backend,
        lattice: Lattice,
        (share, boards): (&[usize], usize),
        (member, heads): (Member, &[AttentionHead]),
        blocks: &[TrunkBlock],
        width: usize,
    ) {
        let mut trunk = take(&mut self.trunk);
        let mut pass = Pass { worker: self, backend, lattice, share, boards, member, heads };
        pass.stack(blocks, &mut trunk[..boards * share.len() * width]);
        self.trunk = trunk;
    }
}

/// A band of the trunk as a block's first matrix reads it.
fn normed<'a>(backend: Backend, entry: &RmsNorm, band: &[Lanes], buffer: &'a mut Vec<Lanes>) -> &'a [Lanes] {
    let (normed, RmsNorm { norm, channels, epsilon, .. }) = (scratch(buffer, band.len()), entry);
    dispatch!(backend.kernels, |simd| normalise_rows(simd, norm.affine(), *channels, *epsilon, band, normed));
    normed
}

impl Pass<'_> {
    fn stack(&mut self, blocks: &[TrunkBlock], trunk: &mut [Lanes]) {
        for block in blocks {
            match block {
                TrunkBlock::Attention(block) => self.attend(block, trunk),
                TrunkBlock::FeedForward(block) => self.feed_forward(block, trunk),
                TrunkBlock::Nested { entry, narrow, blocks, exit, widen } => {
                    let mut buffer = self.worker.trunks.pop().unwrap_or_default();
                    let inner = scratch(&mut buffer, trunk.len() / entry.scale.len() * exit.scale.len());
                    self.linear(entry, narrow, trunk, inner, false);
                    self.stack(blocks, inner);
                    self.linear(exit, widen, inner, trunk, true);
                    self.worker.trunks.push(buffer);
                }
                TrunkBlock::Residual { .. } => unreachable!("a transformer has no convolutions"),
            }
        }
    }

    /// Of like size.
    fn bands_of_board(&self) -> impl Iterator<Item = Band> + Clone + use<> {
        let count = self.share.len();
        let size = count.div_ceil(count.div_ceil(BAND)).next_multiple_of(MAX_ROWS);
        (0..count).step_by(size).map(move |start| start..count.min(start + size))
    }

    /// Those of every board, each with its rows in the trunk.
    fn bands(&self) -> impl Iterator<Item = (Band, Range<usize>)> + use<> {
        let (bands, count) = (self.bands_of_board(), self.share.len());
        let firsts = (0..self.boards).map(move |board| board * count);
        firsts.flat_map(move |first| {
            bands.clone().map(move |band| (band.clone(), first + band.start..first + band.end))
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
        let (backend, matrix) = (self.backend, matrix.packed(self.backend, 1));
        let is_coarse = backend.bytes && norm.activation == Activation::Silu;
        let affine = Affine {
            activation: if is_coarse { Activation::CoarseSilu } else { norm.activation },
            ..norm.affine()
        };
        for (band, rows) in self.bands() {
            let (input, output) =
                (&input[part(&rows, norm.scale.len())], &mut output[part(&rows, matrix.width)]);
            let normed = scratch(&mut self.worker.normed, input.len());
            dispatch!(backend.kernels, |simd| normalise(simd, affine, input, 1.0, None, normed));
            self.worker.stages[0].multiply(
                (backend, &mut self.member),
                &band,
                normed,
                matrix,
                (output, adds),
            );
        }
    }

    fn feed_forward(&mut self, block: &FeedForward, trunk: &mut [Lanes]) {
        let (backend, [first, last]) = (self.backend, block.packed(self.backend));
        let width = first.width / 2;
        for (band, rows) in self.bands() {
            let Worker { normed: buffer, products, hidden, stages, .. } = self.worker;
            let (trunk, count) = (&mut trunk[part(&rows, last.width)], band.len());
            let rows = normed(backend, &block.entry, trunk, buffer);
            let (left, centre) = stages[0].round((backend, &mut self.member), &band, rows, first);
            let hidden = scratch(hidden, count * width);
            for columns in (0..first.width).step_by(BLOCK).map(|start| start..first.width.min(start + BLOCK))
            {
                let products = scratch(products, count * columns.len());
                left.times_columns(backend.kernels, (first, centre), columns.clone(), products, false);
                let (pairs, output) =
                    ((products.as_chunks().0, columns.len() / 2), &mut hidden[columns.start / 2..]);
                dispatch!(backend.kernels, |simd| gate(simd, backend.bytes, pairs, (output, width)));
            }
            stages[1].multiply((backend, &mut self.member), &band, hidden, last, (trunk, true));
        }
    }

    fn attend(&mut self, block: &Attention, trunk: &mut [Lanes]) {
        let (backend, [first, last]) = (self.backend, block.packed(self.backend));
        let ropes = self.worker.ropes.entry(std::ptr::from_ref(block).addr());
        let ropes = ropes.or_insert_with(|| block.ropes(self.lattice).collect()).clone();
        let (mut stage, mut buffer) = (take(&mut self.worker.stages[0]), take(&mut self.worker.normed));
        for trunk in trunk.chunks_exact_mut(self.share.len() * last.width) {
            let rows = normed(backend, &block.entry, trunk, &mut buffer);
            let (left, centre) =
                stage.round((backend, &mut self.member), &(0..self.share.len()), rows, first);
            self.fill_heads(block, &ropes, left, centre);
            for band in self.bands_of_board() {
                self.mix(block, &ropes, &band, left, centre);
                let Worker { hidden, stages, .. } = self.worker;
                let mixed = &hidden[..band.len() * block.heads * block.value_width()];
                let output = (&mut trunk[part(&band, last.width)], true);
                stages[1].multiply((backend, &mut self.member), &band, mixed, last, output);
            }
        }
        (self.worker.stages[0], self.worker.normed) = (stage, buffer);
    }

    /// The keys and values of as many heads as there are threads are made at a time, so that a lone thread's stay in
    /// cache. Each thread then packs one.
    fn fill_heads(&mut self, block: &Attention, ropes: &[Rope], left: Left, centre: &mut Centre) {
        let (kernels, [matrix, _]) = (self.backend.kernels, block.packed(self.backend));
        let (width, widths) = (block.shared_width(), [block.key_width(), block.value_width()]);
        for start in (0..block.shared_heads).step_by(self.member.threads()) {
            let heads = start..block.shared_heads.min(start + self.member.threads());
            for (head, holder) in heads.clone().zip(self.heads) {
                dispatch!(kernels, |simd| ropes[head].prefetch(simd));
                for band in self.bands_of_board() {
                    let (rows, columns) = (
                        scratch(&mut self.worker.products, band.len() * width),
                        part(&(head..head + 1), width),
                    );
                    left.part(band.clone()).times_columns(kernels, (matrix, centre), columns, rows, false);
                    holder.take_in(
                        kernels,
                        &ropes[head],
                        (&self.share[band], self.lattice.points()),
                        rows,
                        widths,
                    );
                }
            }
            self.member.meet();
            if let Some(head) = self.heads[heads].get(self.member.index) {
                head.pack(self.backend, &self.heads[self.member.index], &mut self.worker.attention);
            }
            self.member.meet();
        }
    }

    /// Leaves in `hidden` what each head gives the points of a `band`.
    fn mix(&mut self, block: &Attention, ropes: &[Rope], band: &Band, left: Left, centre: &mut Centre) {
        let (kernels, [matrix, _]) = (self.backend.kernels, block.packed(self.backend));
        let Worker { products, queries, hidden, attention, .. } = self.worker;
        let (points, key_width, value_width) =
            (&self.share[band.clone()], block.key_width(), block.value_width());
        let [width, stride] = [key_width, value_width].map(|width| block.heads * width);
        let products = scratch(products, band.len() * width);
        left.part(band.clone()).times_columns(
            kernels,
            (matrix, centre),
            matrix.width - width..matrix.width,
            products,
            false,
        );
        let (mixed, queries) =
            (scratch(hidden, band.len() * stride), scratch(queries, band.len() * key_width));
        for head in 0..block.heads {
            let (shared, rows) =
                (head * block.shared_heads / block.heads, (&products[head * key_width..], width));
            dispatch!(kernels, |simd| ropes[shared].apply(simd, points, rows, key_width, (queries, 0..)));
            let output = (&mut mixed[head * value_width..], stride);
            self.heads[shared].attend(self.backend, (queries, points), attention, output);
        }
    }
}
