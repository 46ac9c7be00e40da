//! The arithmetic of both kinds of network, written once over [`Simd`] and compiled for each instruction set. A
//! [`Backend`] chooses the set and the number format, and `multiply` is where the time goes.
//!
//! Channels are always the vector axis, sixteen at a time. Unsafe code calls instructions that were detected at run
//! time, and hoists bounds checks out of two loops. Tests compare all of it with a safe oracle.

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[allow(unsafe_code)]
mod amx;
mod backend;
mod hadamard;
pub mod linear;
#[allow(unsafe_code)]
pub mod multiply;
pub mod packing;
mod peak;
pub mod pointwise;
mod portable;
pub mod quantise;
mod short_sums;
pub mod transposed;
#[allow(unsafe_code)]
pub mod winograd;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86;

pub use backend::Backend;
use bytemuck::cast;
use multiply::{Product, multiply};
use portable::Portable;
use quantise::ROUNDER;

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

/// An instruction set. A value is the proof that the processor has it.
pub trait Simd: Copy {
    /// Sixteen floats in registers.
    type Vector: Copy;
    /// Vectors of output that a matrix product keeps in registers for each row.
    const PANEL: usize;
    /// Whether [`Simd::dot_pairs`] is faster than two multiply-adds.
    const INTEGERS: bool;
    /// Whether [`Simd::dot_quads`] is faster than two of those.
    const BYTES: bool = false;

    /// Runs `work` in a function of its own, compiled for this set. `work` must be inlined into it.
    fn enable<R>(self, work: impl FnOnce() -> R) -> R;
    fn splat(self, value: f32) -> Self::Vector;
    fn load(self, lanes: &Lanes) -> Self::Vector;
    fn store(self, vector: Self::Vector) -> Lanes;
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn mul(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn div(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn max(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn min(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn abs(self, a: Self::Vector) -> Self::Vector;
    fn sqrt(self, a: Self::Vector) -> Self::Vector;
    /// `a * b + c`.
    fn mul_add(self, a: Self::Vector, b: Self::Vector, c: Self::Vector) -> Self::Vector;
    /// Moves each lane's lowest bits into its exponent.
    fn to_exponent(self, a: Self::Vector) -> Self::Vector;
    /// Within a ten-thousandth, for numbers from -126 to 127.
    #[inline(always)]
    fn power_of_two(self, a: Self::Vector) -> Self::Vector {
        // 127 is the exponent's bias.
        let biased = self.add(a, self.splat(ROUNDER + 127.0));
        let rest = self.sub(a, self.sub(biased, self.splat(ROUNDER + 127.0)));
        let mut series = self.splat(0.055_171_7);
        for coefficient in [0.242_611_1, 0.693_261, 0.999_928_1] {
            series = self.mul_add(series, rest, self.splat(coefficient));
        }
        self.mul(series, self.to_exponent(biased))
    }
    /// The sum of each of sixteen vectors.
    fn totals(self, rows: &[Lanes; LANES]) -> Self::Vector;
    /// Rounds to the nearest integers.
    fn round(self, a: Self::Vector) -> [i16; LANES];
    #[inline(always)]
    fn round_two(self, a: Self::Vector, b: Self::Vector) -> [[i16; LANES]; 2] {
        [self.round(a), self.round(b)]
    }
    #[inline(always)]
    fn transposed(self, rows: &[Lanes; LANES]) -> [Lanes; LANES] {
        std::array::from_fn(|column| Lanes(rows.map(|row| row.0[column])))
    }
    /// Reads each lane of `a` and `b` as two `i16`, and adds their dot product to the `i32` in `sum`.
    fn dot_pairs(self, a: Self::Vector, b: Self::Vector, sum: Self::Vector) -> Self::Vector;
    /// Reads each lane of `a` as four `u8` and of `b` as four `i8`, and adds their dot product to the `i32` in `sum`.
    #[inline(always)]
    fn dot_quads(self, a: Self::Vector, b: Self::Vector, sum: Self::Vector) -> Self::Vector {
        let [a, b, sum] = [a, b, sum].map(|vector| self.store(vector).0.map(f32::to_le_bytes));
        let dot =
            |at: usize| (0..4).map(|byte| i32::from(a[at][byte]) * i32::from(b[at][byte] as i8)).sum::<i32>();
        self.load(&Lanes(std::array::from_fn(|at| {
            f32::from_bits((i32::from_le_bytes(sum[at]) + dot(at)) as u32)
        })))
    }
    /// As [`Simd::dot_quads`], but each half of a lane is an `i16` with a sum of its own, which wraps. The two products
    /// that it gains must add up to an `i16`.
    #[inline(always)]
    fn dot_quads_short(self, a: Self::Vector, b: Self::Vector, sum: Self::Vector) -> Self::Vector {
        let (a, b): ([[u8; 2]; 32], [[i8; 2]; 32]) = (cast(self.store(a)), cast(self.store(b)));
        let mut sums: [i16; 32] = cast(self.store(sum));
        for ((sum, a), b) in sums.iter_mut().zip(a).zip(b) {
            *sum = sum.wrapping_add(i16::from(a[0]) * i16::from(b[0]) + i16::from(a[1]) * i16::from(b[1]));
        }
        self.load(&cast(sums))
    }
    /// Gives each lane the total of those that [`Simd::dot_quads_short`] would add into one sum, were they bytes.
    #[inline(always)]
    fn short_totals(self, a: Self::Vector) -> Self::Vector {
        let a = self.store(a).0;
        self.load(&Lanes(std::array::from_fn(|i| (0..LANES).filter(|j| j & 2 == i & 2).map(|j| a[j]).sum())))
    }
    /// Rounds numbers from 0 to 255.
    #[inline(always)]
    fn round_to_bytes(self, a: Self::Vector) -> [u8; LANES] {
        self.round(a).map(|number| number as u8)
    }
    #[inline(always)]
    fn round_four_to_bytes(self, four: [Self::Vector; 4]) -> [[u8; LANES]; 4] {
        four.map(|vector| self.round_to_bytes(vector))
    }
    /// The Walsh-Hadamard transform of the lanes, in their natural order and not normalised.
    fn hadamard(self, a: Self::Vector) -> Self::Vector;
    /// The maximum of each of sixteen vectors.
    #[inline(always)]
    fn maxima(self, rows: &[Lanes; LANES]) -> Self::Vector {
        self.load(&Lanes(rows.map(|row| row.0.into_iter().fold(f32::MIN, f32::max))))
    }
    /// Rounds each lane of `a` and of `b` to an `i16`, and puts the two in one lane.
    #[inline(always)]
    fn pair_up(self, a: Self::Vector, b: Self::Vector) -> Lanes {
        let (a, b) =
            (self.store(self.add(a, self.splat(ROUNDER))), self.store(self.add(b, self.splat(ROUNDER))));
        let mut pairs = Lanes::default();
        for at in 0..LANES {
            pairs.0[at] = f32::from_bits(a.0[at].to_bits() & 0xffff | b.0[at].to_bits() << 16);
        }
        pairs
    }
    /// Converts the `i32` in each lane to a float.
    fn to_float(self, a: Self::Vector) -> Self::Vector;
    /// Hints that `address` will be read soon. It need not be valid.
    fn prefetch(self, address: *const u8);
}

/// The instruction set that a network runs on.
#[derive(Clone, Copy, Debug)]
pub enum KernelSet {
    /// It differs from the next only in its products, as does `AvxVnni`.
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    Amx(x86::Avx512, amx::Amx),
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
    #[cfg(target_arch = "x86_64")]
    AvxVnni(x86::Avx2, x86::Avx2<true>),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(Portable<true>),
    Portable(Portable<false>),
}

/// The sets that everything but products is compiled for.
pub enum Registers {
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(Portable<true>),
    Portable(Portable<false>),
}

/// Evaluates `$work` with `$simd` bound to the [`Simd`] of a [`KernelSet`].
macro_rules! dispatch {
    ($set:expr, |$simd:ident| $work:expr) => {{
        use $crate::network::kernels::{KernelSet, Registers, Simd};
        match KernelSet::registers($set) {
            #[cfg(target_arch = "x86_64")]
            Registers::Avx512($simd) => $simd.enable(
                #[inline(always)]
                || $work,
            ),
            #[cfg(target_arch = "x86_64")]
            Registers::Avx2($simd) => $simd.enable(
                #[inline(always)]
                || $work,
            ),
            #[cfg(target_arch = "aarch64")]
            Registers::Neon($simd) => $simd.enable(
                #[inline(always)]
                || $work,
            ),
            Registers::Portable($simd) => $simd.enable(
                #[inline(always)]
                || $work,
            ),
        }
    }};
}
pub(super) use dispatch;

impl KernelSet {
    /// The sets that this processor can run, fastest first. Never empty.
    pub fn available() -> Vec<Self> {
        let mut sets = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            let (wide, narrow) = (x86::Avx512::detect(), x86::Avx2::detect());
            #[cfg(target_os = "linux")]
            sets.extend(wide.and_then(|simd| Some(Self::Amx(simd, amx::Amx::detect()?))));
            sets.extend(wide.map(Self::Avx512));
            sets.extend(narrow.and_then(|simd| Some(Self::AvxVnni(simd, simd.with_vnni()?))));
            sets.extend(narrow.map(Self::Avx2));
        }
        #[cfg(target_arch = "aarch64")]
        sets.push(Self::Neon(Portable));
        sets.push(Self::Portable(Portable));
        sets
    }

    pub fn name(self) -> &'static str {
        match self {
            #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
            Self::Amx(..) => "amx",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Self::AvxVnni(..) => "avx-vnni",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
            Self::Portable(_) => "portable",
        }
    }

    #[inline(always)]
    pub fn registers(self) -> Registers {
        match self {
            #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
            Self::Amx(simd, _) => Registers::Avx512(simd),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => Registers::Avx512(simd),
            #[cfg(target_arch = "x86_64")]
            Self::AvxVnni(simd, _) | Self::Avx2(simd) => Registers::Avx2(simd),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(simd) => Registers::Neon(simd),
            Self::Portable(simd) => Registers::Portable(simd),
        }
    }

    pub fn multiply(self, mut product: Product) {
        let product = &mut product;
        match self {
            #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
            Self::Amx(simd, amx) if product.left.format == quantise::NumberFormat::Split => simd.enable(
                #[inline(always)]
                || amx.multiply(simd, product),
            ),
            #[cfg(target_arch = "x86_64")]
            Self::AvxVnni(_, simd) => multiply(simd, product),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) if product.left.format == quantise::NumberFormat::RotatedSmall => {
                short_sums::multiply(simd, product);
            }
            _ => dispatch!(self, |simd| multiply(simd, product)),
        }
    }

    /// Whether it multiplies in [`quantise::NumberFormat::Split`].
    pub fn has_split(self) -> bool {
        self.name() == "amx"
    }

    /// See [`Simd::PANEL`].
    pub fn panel(self) -> usize {
        fn of<S: Simd>(_: S) -> usize {
            S::PANEL
        }
        dispatch!(self, |simd| of(simd))
    }

    /// See [`Simd::BYTES`].
    pub fn has_bytes(self) -> bool {
        ["amx", "avx512", "avx-vnni"].contains(&self.name())
    }

    /// See [`Simd::INTEGERS`].
    pub fn has_integers(self) -> bool {
        fn of<S: Simd>(_: S) -> bool {
            S::INTEGERS
        }
        dispatch!(self, |simd| of(simd))
    }
}
