//! Message passing: how a layer sums what points send each other, and pools the whole board.
//!
//! A matrix product gives each point three messages, a row each: one for itself, one for its neighbours, and one for
//! its diagonals or its group. Each point then sums the messages that are meant for it.
#![allow(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]

use super::adjacency::Relation;
use super::inputs::GraphInputs;
use crate::go::topology::Point;
use crate::network::kernels::{KernelSet, LANES, Lanes, Simd, dispatch, floats, floats_mut, scratch};

/// The messages that each point sends.
pub const PARTS: usize = 3;

/// Where each point sends its third message: to its diagonals, or to all of its chain or region.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ThirdMessage {
    Diagonals,
    Group,
}

/// Sums the messages of one layer in one position.
pub struct Aggregator<'a> {
    pub kernels: KernelSet,
    pub inputs: &'a GraphInputs,
    pub third: ThirdMessage,
    /// The channels, in vectors.
    pub width: usize,
    /// A buffer with a row for each group.
    pub groups: &'a mut Vec<Lanes>,
}

/// Calls a generic routine with the most vectors at a time that divide a row evenly.
macro_rules! by_width {
    ($aggregator:ident.$routine:ident($($argument:expr),*)) => {
        match $aggregator.width {
            width if width % 4 == 0 => dispatch!($aggregator.kernels, |s| $aggregator.$routine::<_, 4>(s, $($argument),*)),
            width if width % 3 == 0 => dispatch!($aggregator.kernels, |s| $aggregator.$routine::<_, 3>(s, $($argument),*)),
            _ => dispatch!($aggregator.kernels, |s| $aggregator.$routine::<_, 1>(s, $($argument),*)),
        }
    };
}

/// Some `W` vectors of each point's row.
#[derive(Clone, Copy)]
struct Column<'a, const W: usize> {
    pieces: &'a [[Lanes; W]],
    stride: usize,
}

impl<'a, const W: usize> Column<'a, W> {
    #[inline(always)]
    fn new(rows: &'a [Lanes], stride: usize, piece: usize) -> Self {
        Self { pieces: &rows.as_chunks().0[piece..], stride }
    }

    #[inline(always)]
    fn add<S: Simd>(self, s: S, row: usize, scale: f32, sums: &mut [S::Vector; W]) {
        let piece = &self.pieces[row * self.stride];
        for c in 0..W {
            sums[c] = s.mul_add(s.load(&piece[c]), s.splat(scale), sums[c]);
        }
    }

    #[inline(always)]
    fn add_related<S: Simd>(self, s: S, relation: &Relation, point: usize, sums: &mut [S::Vector; W]) {
        for &other in relation.lists.of(point as Point) {
            self.add(s, other.into(), relation.scale, sums);
        }
    }
}

#[inline(always)]
fn load<S: Simd, const W: usize>(s: S, piece: &[Lanes; W]) -> [S::Vector; W] {
    let mut vectors = [s.splat(0.0); W];
    for c in 0..W {
        vectors[c] = s.load(&piece[c]);
    }
    vectors
}

#[inline(always)]
fn store<S: Simd, const W: usize>(s: S, vectors: [S::Vector; W], piece: &mut [Lanes; W]) {
    for c in 0..W {
        piece[c] = s.store(vectors[c]);
    }
}

impl Aggregator<'_> {
    /// Sums each point's messages and the `bias`, adds that to the `trunk` if there is one, and rectifies the result.
    pub fn forward(
        &mut self,
        messages: &[Lanes],
        bias: &[Lanes],
        trunk: Option<&mut [Lanes]>,
        output: &mut [Lanes],
    ) {
        by_width!(self.forward_by(messages, bias, trunk, output));
    }

    /// Turns the gradient of the sums into that of the messages.
    pub fn backward(&mut self, gradient: &[Lanes], messages: &mut [Lanes]) {
        by_width!(self.backward_by(gradient, messages));
    }

    #[inline(always)]
    fn sum_groups<S: Simd, const W: usize>(&mut self, s: S, column: Column<W>) {
        if self.third == ThirdMessage::Group {
            let sums = scratch(self.groups, self.inputs.group_scales.len() * W);
            sums.fill(Lanes::default());
            let sums = sums.as_chunks_mut::<W>().0;
            for (point, &group) in self.inputs.groups.iter().enumerate() {
                let piece = &mut sums[usize::from(group)];
                let mut sum = load(s, piece);
                column.add(s, point, 1.0, &mut sum);
                store(s, sum, piece);
            }
        }
    }

    #[inline(always)]
    fn add_third<S: Simd, const W: usize>(
        &self,
        s: S,
        column: Column<W>,
        point: usize,
        sums: &mut [S::Vector; W],
    ) {
        match self.third {
            ThirdMessage::Diagonals => column.add_related(s, &self.inputs.adjacency.diagonals, point, sums),
            ThirdMessage::Group => {
                let group = usize::from(self.inputs.groups[point]);
                Column::new(self.groups, 1, 0).add(s, group, self.inputs.group_scales[group], sums);
            }
        }
    }

    #[inline(always)]
    fn forward_by<S: Simd, const W: usize>(
        &mut self,
        s: S,
        messages: &[Lanes],
        bias: &[Lanes],
        trunk: Option<&mut [Lanes]>,
        output: &mut [Lanes],
    ) {
        let (pieces, output) = (self.width / W, output.as_chunks_mut::<W>().0);
        let mut trunk = trunk.map(|trunk| trunk.as_chunks_mut::<W>().0);
        for (piece, bias) in bias.as_chunks::<W>().0.iter().enumerate() {
            let part = |part: usize| Column::new(messages, PARTS * pieces, part * pieces + piece);
            let (own, near, third) = (part(0), part(1), part(2));
            self.sum_groups(s, third);
            for point in 0..self.inputs.planes.len() {
                let mut sums = load(s, bias);
                own.add(s, point, 1.0, &mut sums);
                near.add_related(s, &self.inputs.adjacency.neighbours, point, &mut sums);
                self.add_third(s, third, point, &mut sums);
                if let Some(trunk) = &mut trunk {
                    let trunk = &mut trunk[point * pieces + piece];
                    for c in 0..W {
                        sums[c] = s.add(sums[c], s.load(&trunk[c]));
                    }
                    store(s, sums, trunk);
                }
                for c in 0..W {
                    sums[c] = s.max(sums[c], s.splat(0.0));
                }
                store(s, sums, &mut output[point * pieces + piece]);
            }
        }
    }

    #[inline(always)]
    fn backward_by<S: Simd, const W: usize>(&mut self, s: S, gradient: &[Lanes], messages: &mut [Lanes]) {
        let (pieces, messages) = (self.width / W, messages.as_chunks_mut::<W>().0);
        for piece in 0..pieces {
            let column = Column::new(gradient, pieces, piece);
            self.sum_groups(s, column);
            for (point, parts) in messages.chunks_exact_mut(PARTS * pieces).enumerate() {
                parts[piece] = column.pieces[point * pieces];
                let (mut near, mut third) = ([s.splat(0.0); W], [s.splat(0.0); W]);
                column.add_related(s, &self.inputs.adjacency.neighbours, point, &mut near);
                store(s, near, &mut parts[pieces + piece]);
                self.add_third(s, column, point, &mut third);
                store(s, third, &mut parts[2 * pieces + piece]);
            }
        }
    }

    /// Each channel's sum over the points times `scale`, and then its maximum if `pooled` is long enough.
    pub fn pool(&self, rows: &[Lanes], scale: f32, pooled: &mut [Lanes]) {
        by_width!(self.pool_by(rows, scale, pooled));
    }

    #[inline(always)]
    fn pool_by<S: Simd, const W: usize>(&self, s: S, rows: &[Lanes], scale: f32, pooled: &mut [Lanes]) {
        let (pieces, pooled) = (self.width / W, pooled.as_chunks_mut::<W>().0);
        for piece in 0..pieces {
            let (mut sums, mut most) = ([s.splat(0.0); W], [s.splat(0.0); W]);
            for row in rows.as_chunks::<W>().0.chunks_exact(pieces) {
                let row = load(s, &row[piece]);
                for c in 0..W {
                    (sums[c], most[c]) = (s.mul_add(row[c], s.splat(scale), sums[c]), s.max(most[c], row[c]));
                }
            }
            store(s, sums, &mut pooled[piece]);
            if let Some(place) = pooled.get_mut(pieces + piece) {
                store(s, most, place);
            }
        }
    }

    /// Adds to the `gradient` of rectified `rows` what comes by way of their sums and maxima, which were `pooled`.
    /// A maximum's goes to the first point that attains it.
    pub fn unpool(
        &self,
        rows: &[Lanes],
        scale: f32,
        pooled: &[Lanes],
        of_pooled: &[Lanes],
        gradient: &mut [Lanes],
    ) {
        let width = self.width;
        dispatch!(self.kernels, |_s| for c in 0..width {
            let (most, of_sum, mut of_most) = (pooled[width + c].0, of_pooled[c].0, of_pooled[width + c].0);
            for (row, gradient) in rows.chunks_exact(width).zip(gradient.chunks_exact_mut(width)) {
                let (row, mut sum) = (row[c].0, gradient[c].0);
                for lane in 0..LANES {
                    let share = if row[lane] == most[lane] { of_most[lane] } else { 0.0 };
                    sum[lane] += scale * of_sum[lane] + share;
                    of_most[lane] -= share;
                }
                gradient[c].0 = sum;
                // This keeps the compiler from vectorising across the points.
                std::hint::black_box(());
            }
        });
    }
}

/// Adds `gradient` to `sums` wherever the `rectified` value is not zero.
pub fn add_where_active(kernels: KernelSet, rectified: &[Lanes], gradient: &[Lanes], sums: &mut [Lanes]) {
    dispatch!(kernels, |_s| {
        let sums = floats_mut(sums).iter_mut();
        for ((sum, &value), &gradient) in sums.zip(floats(rectified)).zip(floats(gradient)) {
            *sum += if value > 0.0 { gradient } else { 0.0 };
        }
    });
}
