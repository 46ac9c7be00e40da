//! The arithmetic of both kinds of network, written once over [`Simd`] and compiled for each instruction set. A
//! [`Backend`] chooses the set and the number format, and `multiply` is where the time goes.
//!
//! Channels are always the vector axis, sixteen at a time. Unsafe code calls instructions that were detected at run
//! time, and hoists bounds checks out of the products and Winograd's transforms. Tests compare all of it with the
//! portable kernels and with a safe oracle.

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[allow(unsafe_code)]
mod amx;
#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
mod arm;
pub mod attention;
mod backend;
pub mod byte_attention;
mod hadamard;
pub mod linear;
#[allow(unsafe_code)]
pub mod multiply;
pub mod packing;
mod peak;
pub mod pointwise;
mod portable;
pub mod quantise;
pub mod rope;
mod sets;
mod short_sums;
mod simd;
#[cfg(test)]
mod tests;
pub mod transposed;
#[allow(unsafe_code)]
pub mod winograd;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86;

pub use backend::Backend;
pub use sets::{KernelSet, Registers};
pub(super) use sets::{dispatch, dispatch_products};
pub use simd::Simd;

/// Channels in one vector.
pub const LANES: usize = 16;

/// Sixteen channels on one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; LANES]);

#[allow(unsafe_code)]
// SAFETY: sixteen floats fill the 64 bytes, and zero bits are a float.
unsafe impl bytemuck::Zeroable for Lanes {}
#[allow(unsafe_code)]
// SAFETY: there is no padding, and any bits are a float.
unsafe impl bytemuck::Pod for Lanes {}

/// The vectors that hold `channels` channels. Spare lanes are zero throughout the network.
pub fn vectors(channels: usize) -> usize {
    channels.div_ceil(LANES)
}

pub fn floats(lanes: &[Lanes]) -> &[f32] {
    bytemuck::cast_slice(lanes)
}

pub fn floats_mut(lanes: &mut [Lanes]) -> &mut [f32] {
    bytemuck::cast_slice_mut(lanes)
}

/// The first `length` items of a buffer that only ever grows, so that it soon stops allocating.
pub fn scratch<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, T::default());
    }
    &mut buffer[..length]
}

/// Zero for an output that has overflowed, as a damaged network's may. It is worthless, but must not poison a search.
#[inline]
pub fn bounded(value: f32) -> f32 {
    if value.abs() < 1e4 { value } else { 0.0 }
}

/// The items that one or more rows of `length` span, `stride` apart. Too many for any slice if that overflows.
#[inline(always)]
fn extent(rows: usize, stride: usize, length: usize) -> usize {
    rows.wrapping_sub(1).saturating_mul(stride).saturating_add(length)
}

/// A loop of up to six rounds, written out. An array stays in registers only if every loop over it is unrolled, and the
/// compiler's own choice of those changes with the optimisation level.
macro_rules! unroll {
    ($index:ident < $count:expr, $body:block) => {
        const { assert!($count <= 6) };
        unroll!($index, $count, $body, 0 1 2 3 4 5)
    };
    ($index:ident, $count:expr, $body:block, $($round:literal)*) => {$(
        if const { $round < $count } {
            let $index: usize = $round % $count;
            $body
        }
    )*};
}
pub(super) use unroll;
