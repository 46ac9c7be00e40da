//! A transformer's blocks, on any number of threads.
//!
//! Points meet only in attention, so each thread takes its share of every board's points through all the blocks, and only
//! keys and values cross. Nothing that is computed for a point depends on which thread has it.

use std::ops::Range;

use super::attention::AttentionHead;
use super::blocks::{SAMPLE, Worker};
use super::convolver::Tensor;
use super::team::run_as_team;
use crate::network::katago::Lattice;
use crate::network::katago::model::TrunkBlock;
use crate::network::kernels::multiply::MAX_ROWS;
use crate::network::kernels::{Backend, scratch};

pub struct Transformer {
    lattice: Lattice,
    /// The points, ordered so that the first few are spread all over the board.
    order: Vec<usize>,
    workers: Vec<Worker>,
    /// By shared head.
    heads: Vec<AttentionHead>,
}

/// Each thread fetches all the weights, which fewer points than a [`SAMPLE`] would not pay for.
pub fn max_threads(points: usize) -> usize {
    points.div_ceil(SAMPLE)
}

/// The most heads of keys in any of `blocks`.
fn most_heads(blocks: &[TrunkBlock]) -> usize {
    let heads = |block: &TrunkBlock| match block {
        TrunkBlock::Attention(block) => block.shared_heads,
        TrunkBlock::Nested { blocks, .. } => most_heads(blocks),
        TrunkBlock::Residual { .. } | TrunkBlock::FeedForward(_) => 0,
    };
    blocks.iter().map(heads).max().unwrap_or(0)
}

impl Transformer {
    pub fn new(lattice: Lattice) -> Self {
        // Steps of an irrational share each way leave no gaps and no lines.
        let place = |point: usize| (point % lattice.columns * 7549 + point / lattice.columns * 5698) % 10_000;
        let mut order: Vec<_> = (0..lattice.points()).collect();
        order.sort_by_key(|&point| place(point));
        Self { lattice, order, workers: Vec::new(), heads: Vec::new() }
    }

    /// Adds `blocks`, which have no 3x3 convolution, to `trunk`. It uses up to so many `threads`.
    pub fn run(&mut self, backend: Backend, threads: usize, blocks: &[TrunkBlock], trunk: &mut Tensor) {
        let (points, width) = (self.order.len(), trunk.width);
        let (boards, share) = (trunk.rows / points, points.div_ceil(threads.max(1)));
        let shares = self.order.chunks(share.next_multiple_of(MAX_ROWS).max(SAMPLE));
        self.workers.resize_with(self.workers.len().max(shares.len()), Worker::default);
        self.heads.resize_with(self.heads.len().max(most_heads(blocks)), AttentionHead::default);
        let mut workers: Vec<_> = self.workers.iter_mut().zip(shares).collect();
        run_as_team(&mut workers, |(worker, share), member| {
            let own = scratch(&mut worker.trunk, boards * share.len() * width).chunks_exact_mut(width);
            for (own, row) in own.zip(rows(share, boards, points, width)) {
                own.copy_from_slice(&trunk.values()[row]);
            }
            worker.run(backend, self.lattice, (share, boards), (member, &self.heads), blocks, width);
        });
        for (worker, share) in workers {
            for (own, row) in worker.trunk.chunks_exact(width).zip(rows(share, boards, points, width)) {
                trunk.values_mut()[row].copy_from_slice(own);
            }
        }
    }
}

/// The vectors of each point of `share`, on each board in turn.
fn rows(share: &[usize], boards: usize, points: usize, width: usize) -> impl Iterator<Item = Range<usize>> {
    let rows = (0..boards).flat_map(move |board| share.iter().map(move |point| board * points + point));
    rows.map(move |row| row * width..(row + 1) * width)
}
