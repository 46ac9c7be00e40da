//! The most multiply-adds that vector registers can make, against which a network's speed is judged.

use std::hint::black_box;

use super::rounding::Format;
use super::{KernelSet, LANES, Simd, dispatch};

const TURNS: usize = 1 << 16;

impl KernelSet {
    /// Makes some multiply-adds that touch no memory, and returns their number.
    pub fn spin(self, format: Format) -> usize {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::AvxVnni(_, simd) => spin(simd, format),
            _ => dispatch!(self, |simd| spin(simd, format)),
        }
    }
}

fn spin<S: Simd>(simd: S, format: Format) -> usize {
    simd.enable(
        #[inline(always)]
        || match format {
            Format::Words if const { S::INTEGERS } => turns::<S, 2>(simd),
            Format::Bytes if const { S::BYTES } => turns::<S, 4>(simd),
            _ => turns::<S, 1>(simd),
        },
    )
}

/// As many sums as a product keeps, each a factor of its own next term, so that nothing can be worked out once for all.
#[inline(always)]
fn turns<S: Simd, const PACKED: usize>(simd: S) -> usize {
    let (factor, mut sums) = (simd.splat(black_box(0.0)), [[simd.splat(0.0); 6]; 4]);
    let sums = &mut sums.as_flattened_mut()[..6 * S::PANEL];
    for sum in &mut *sums {
        *sum = simd.splat(black_box(1.0));
    }
    for _ in 0..TURNS {
        for sum in &mut *sums {
            *sum = match PACKED {
                4 => simd.dot_quads(*sum, factor, *sum),
                2 => simd.dot_pairs(*sum, factor, *sum),
                _ => simd.mul_add(*sum, factor, *sum),
            };
        }
    }
    for sum in &*sums {
        black_box(simd.store(*sum));
    }
    TURNS * sums.len() * LANES * PACKED
}
