//! The most multiply-adds that vector registers can make, against which a network's speed is judged.

use std::hint::black_box;

use super::multiply::dot;
use super::quantise::NumberFormat;
use super::{KernelSet, LANES, Simd, dispatch_products};

const ROUNDS: usize = 1 << 16;

impl KernelSet {
    /// Makes some multiply-adds that touch no memory, and returns their number.
    pub fn run_at_peak(self, format: NumberFormat) -> usize {
        dispatch_products!(self, |simd| run_at_peak(simd, format))
    }
}

fn run_at_peak<S: Simd>(simd: S, format: NumberFormat) -> usize {
    simd.enable(
        #[inline(always)]
        || match format {
            NumberFormat::Words if const { S::INTEGERS } => multiply_adds::<S, 2>(simd),
            NumberFormat::Bytes if const { S::BYTES } => multiply_adds::<S, 4>(simd),
            _ => multiply_adds::<S, 1>(simd),
        },
    )
}

/// Keeps as many sums as a product does. Each is a factor of its own next term, so that the compiler can hoist nothing.
#[inline(always)]
fn multiply_adds<S: Simd, const PACKED: usize>(simd: S) -> usize {
    let (factor, mut sums) = (simd.splat(black_box(0.0)), [[simd.splat(0.0); 6]; 4]);
    let sums = &mut sums.as_flattened_mut()[..6 * S::PANEL];
    for sum in &mut *sums {
        *sum = simd.splat(black_box(1.0));
    }
    for _ in 0..ROUNDS {
        for sum in &mut *sums {
            *sum = dot::<S, PACKED>(simd, *sum, factor, *sum);
        }
    }
    for sum in &*sums {
        black_box(simd.store(*sum));
    }
    ROUNDS * sums.len() * LANES * PACKED
}
