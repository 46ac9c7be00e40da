//! The first layer. Its inputs are bits, nearly all zero, so it adds a filter for each bit that is set.

use crate::network::katago::model::{Convolution, KataGoModel, ProfileEncoder};
use crate::network::katago::{GLOBALS, Lattice, PLANES};
use crate::network::kernels::pointwise::add_to;
use crate::network::kernels::{KernelSet, Lanes, Simd, dispatch, floats_mut, vectors};

pub struct Stem {
    kernels: KernelSet,
    size: usize,
    /// Vectors for each point.
    width: usize,
    lattice: Lattice,
    /// What each plane adds to the square of points around a set bit.
    patches: Vec<Lanes>,
    /// The sum for plane 0, which is set at every point.
    empty_board: Vec<Lanes>,
    /// What the players' profile adds at every point.
    profile: Vec<Lanes>,
    shift: Vec<Lanes>,
}

fn add_product(matrix: &Convolution, inputs: &[f32], sums: &mut [Lanes]) {
    for (weights, value) in matrix.weights.chunks_exact(matrix.outputs).zip(inputs) {
        floats_mut(sums).iter_mut().zip(weights).for_each(|(sum, weight)| *sum += value * weight);
    }
}

impl Stem {
    pub fn new(model: &KataGoModel, kernels: KernelSet, lattice: Lattice) -> Self {
        let (size, channels) = (model.planes.size, model.planes.outputs);
        let (width, taps) = (vectors(channels), size * size);
        let mut patches = vec![Lanes::default(); PLANES * taps * width];
        for (index, weights) in model.planes.weights.chunks_exact(channels).enumerate() {
            // Seen from the input, the filter is turned half way round.
            let (tap, plane) = (taps - 1 - index / PLANES, index % PLANES);
            floats_mut(&mut patches[(plane * taps + tap) * width..])[..channels].copy_from_slice(weights);
        }
        let (profile, shift) = (vec![Lanes::default(); width], vec![Lanes::default(); width]);
        let mut stem =
            Self { kernels, size, width, lattice, patches, empty_board: Vec::new(), profile, shift };
        let mut empty_board = vec![Lanes::default(); lattice.points() * width];
        stem.add_planes(&vec![1; lattice.points()], !0, &mut empty_board);
        stem.empty_board = empty_board;
        stem
    }

    /// Holds for every board from now on.
    pub fn set_profile(&mut self, encoder: &ProfileEncoder, inputs: &[f32]) {
        let mut values = inputs.to_vec();
        for layer in &encoder.hidden {
            let mut sums = vec![Lanes::default(); vectors(layer.convolution.outputs)];
            add_product(&layer.convolution, &values, &mut sums);
            dispatch!(self.kernels, |simd| for (channel, sum) in sums.iter_mut().enumerate() {
                *sum = layer.norm.affine().apply(simd, channel, simd.load(sum));
            });
            values = floats_mut(&mut sums).to_vec();
        }
        self.profile.fill(Lanes::default());
        add_product(&encoder.last, &values, &mut self.profile);
    }

    /// Fills one board of the trunk.
    pub fn apply(
        &mut self,
        model: &KataGoModel,
        planes: &[u32],
        globals: &[f32; GLOBALS],
        trunk: &mut [Lanes],
    ) {
        self.shift.copy_from_slice(&self.profile);
        add_product(&model.globals, globals, &mut self.shift);
        trunk.copy_from_slice(&self.empty_board);
        dispatch!(self.kernels, |simd| for point in trunk.chunks_exact_mut(self.width) {
            add_to(simd, point, &self.shift);
        });
        self.add_planes(planes, !1, trunk);
    }

    fn add_planes(&self, planes: &[u32], mask: u32, trunk: &mut [Lanes]) {
        if self.lattice.is_flat() {
            dispatch!(self.kernels, |simd| self.scatter(simd, planes, mask, trunk));
        } else {
            dispatch!(self.kernels, |simd| self.scatter_across_seams(simd, planes, mask, trunk));
        }
    }

    /// Tap by tap, since a patch's line need not be one run of points.
    #[inline(always)]
    fn scatter_across_seams<S: Simd>(&self, simd: S, planes: &[u32], mask: u32, trunk: &mut [Lanes]) {
        let (size, width, columns) = (self.size, self.width, self.lattice.columns);
        for (point, bits) in planes.iter().enumerate().filter(|(_, bits)| **bits & mask != 0) {
            let [left, top] = [point % columns, point / columns].map(|at| at as isize - (size / 2) as isize);
            for (down, across) in (0..size).flat_map(|down| (0..size).map(move |across| (down, across))) {
                let Some(target) = self.lattice.point(left + across as isize, top + down as isize) else {
                    continue;
                };
                let mut bits = bits & mask;
                while bits != 0 {
                    let tap = (bits.trailing_zeros() as usize * size + down) * size + across;
                    add_to(simd, &mut trunk[target * width..][..width], &self.patches[tap * width..]);
                    bits &= bits - 1;
                }
            }
        }
    }

    #[inline(always)]
    fn scatter<S: Simd>(&self, simd: S, planes: &[u32], mask: u32, trunk: &mut [Lanes]) {
        let (size, reach, width) = (self.size, self.size / 2, self.width);
        let Lattice { columns, lines, .. } = self.lattice;
        for (y, line) in planes.chunks_exact(columns).enumerate() {
            for (x, bits) in line.iter().enumerate() {
                let (left, right) = (x.saturating_sub(reach), columns.min(x + reach + 1));
                let mut bits = bits & mask;
                while bits != 0 {
                    let patch = &self.patches[bits.trailing_zeros() as usize * size * size * width..];
                    bits &= bits - 1;
                    for target in y.saturating_sub(reach)..lines.min(y + reach + 1) {
                        let sums = &mut trunk[(target * columns + left) * width..][..(right - left) * width];
                        add_to(
                            simd,
                            sums,
                            &patch[((target + reach - y) * size + left + reach - x) * width..],
                        );
                    }
                }
            }
        }
    }
}
