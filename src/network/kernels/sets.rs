//! The instruction sets that a processor may have, and the way from one of them to the code compiled for it.

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
use super::amx::Amx;
#[cfg(target_arch = "aarch64")]
use super::arm::Neon;
use super::multiply::{Product, multiply};
use super::portable::Portable;
use super::quantise::NumberFormat;
#[cfg(target_arch = "x86_64")]
use super::x86::{Avx2, Avx512};
use super::{Simd, short_sums};

/// The instruction set that a network runs on. One whose parameter is `true` has dot products of bytes.
#[derive(Clone, Copy, Debug)]
pub enum KernelSet {
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    Amx(Avx512<true>, Amx),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512<true>),
    #[cfg(target_arch = "x86_64")]
    Avx512Bw(Avx512),
    #[cfg(target_arch = "x86_64")]
    AvxVnni(Avx2<true>),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "aarch64")]
    NeonDot(Neon<true>),
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
    Portable(Portable),
}

/// The sets that everything but products is compiled for.
pub enum Registers {
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
    Portable(Portable),
}

/// Evaluates `$work` with `$simd` bound to the [`Simd`] of a [`KernelSet`]'s [`Registers`].
macro_rules! dispatch {
    ($set:expr, |$simd:ident| $work:expr) => {{
        use $crate::network::kernels::{KernelSet, Registers};
        match KernelSet::registers($set) {
            #[cfg(target_arch = "x86_64")]
            Registers::Avx512($simd) => $crate::network::kernels::dispatch!(on $simd, $work),
            #[cfg(target_arch = "x86_64")]
            Registers::Avx2($simd) => $crate::network::kernels::dispatch!(on $simd, $work),
            #[cfg(target_arch = "aarch64")]
            Registers::Neon($simd) => $crate::network::kernels::dispatch!(on $simd, $work),
            Registers::Portable($simd) => $crate::network::kernels::dispatch!(on $simd, $work),
        }
    }};
    (on $simd:ident, $work:expr) => {
        $crate::network::kernels::Simd::enable(
            $simd,
            #[inline(always)]
            || $work,
        )
    };
}
pub(in crate::network) use dispatch;

/// The same with the set's dot products, for which `$work` is compiled twice as often.
macro_rules! dispatch_products {
    ($set:expr, |$simd:ident| $work:expr) => {{
        use $crate::network::kernels::KernelSet;
        match $set.without_amx() {
            #[cfg(target_arch = "x86_64")]
            KernelSet::Avx512($simd) => $crate::network::kernels::dispatch!(on $simd, $work),
            #[cfg(target_arch = "x86_64")]
            KernelSet::AvxVnni($simd) => $crate::network::kernels::dispatch!(on $simd, $work),
            #[cfg(target_arch = "aarch64")]
            KernelSet::NeonDot($simd) => $crate::network::kernels::dispatch!(on $simd, $work),
            set => $crate::network::kernels::dispatch!(set, |$simd| $work),
        }
    }};
}
pub(in crate::network) use dispatch_products;

impl KernelSet {
    /// The sets that this processor can run, fastest first. Never empty.
    pub fn available() -> Vec<Self> {
        let mut sets = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            let (wide, narrow) = (Avx512::detect(), Avx2::detect());
            let wide_vnni = wide.and_then(Avx512::with_vnni);
            #[cfg(target_os = "linux")]
            sets.extend(wide_vnni.and_then(|simd| Some(Self::Amx(simd, Amx::detect()?))));
            sets.extend(wide_vnni.map(Self::Avx512));
            sets.extend(wide.map(Self::Avx512Bw));
            sets.extend(narrow.and_then(Avx2::with_vnni).map(Self::AvxVnni));
            sets.extend(narrow.map(Self::Avx2));
        }
        #[cfg(target_arch = "aarch64")]
        {
            sets.extend(Neon::detect().and_then(Neon::with_dot).map(Self::NeonDot));
            sets.extend(Neon::detect().map(Self::Neon));
        }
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
            Self::Avx512Bw(_) => "avx512bw",
            #[cfg(target_arch = "x86_64")]
            Self::AvxVnni(_) => "avx-vnni",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Self::NeonDot(_) => "neon-dot",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
            Self::Portable(_) => "portable",
        }
    }

    #[inline(always)]
    pub fn without_amx(self) -> Self {
        match self {
            #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
            Self::Amx(simd, _) => Self::Avx512(simd),
            other => other,
        }
    }

    #[inline(always)]
    pub fn registers(self) -> Registers {
        match self {
            #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
            Self::Amx(simd, _) => Registers::Avx512(simd.plain()),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => Registers::Avx512(simd.plain()),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512Bw(simd) => Registers::Avx512(simd),
            #[cfg(target_arch = "x86_64")]
            Self::AvxVnni(simd) => Registers::Avx2(simd.plain()),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => Registers::Avx2(simd),
            #[cfg(target_arch = "aarch64")]
            Self::NeonDot(simd) => Registers::Neon(simd.plain()),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(simd) => Registers::Neon(simd),
            Self::Portable(simd) => Registers::Portable(simd),
        }
    }

    pub fn multiply(self, mut product: Product) {
        let product = &mut product;
        match (self, product.left.format) {
            #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
            (Self::Amx(simd, amx), NumberFormat::Split) => dispatch!(on simd, amx.multiply(simd, product)),
            (_, NumberFormat::Small) => dispatch!(self, |simd| short_sums::multiply(simd, product)),
            _ => dispatch_products!(self, |simd| multiply(simd, product)),
        }
    }

    /// Whether it multiplies in [`NumberFormat::Split`].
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

    /// Whether it has instructions for [`Simd::dot_quads`].
    pub fn has_bytes(self) -> bool {
        fn of<S: Simd>(_: S) -> bool {
            S::BYTES
        }
        !matches!(self, Self::Portable(_)) && dispatch_products!(self, |simd| of(simd))
    }

    /// See [`Simd::INTEGERS`].
    pub fn has_integers(self) -> bool {
        fn of<S: Simd>(_: S) -> bool {
            S::INTEGERS
        }
        dispatch!(self, |simd| of(simd))
    }
}
