//! Products in [`NumberFormat::Split`](super::quantise::NumberFormat), on Intel's matrix unit.
//!
//! Of the four products of high and low bytes, that of the low ones is left out: it is below the rounding of words that
//! are scaled by length. Rust has no stable intrinsics for the unit. The tests' oracle is the safe twin.

use std::arch::asm;
use std::sync::OnceLock;

use super::multiply::Product;
use super::quantise::STRIP;
use super::x86::Avx512;
use super::{LANES, Lanes, Simd, extent};

/// The places of a row, and the vectors of a column, that hold 64 channels.
const GROUP: usize = 2 * LANES;

/// The proof that this process may use the unit.
#[derive(Clone, Copy, Debug)]
pub struct Amx(());

/// For two columns: the sums of high by high, and then those of high by low.
type Sums = [[Lanes; STRIP]; 4];

/// Palette 1, with eight registers of sixteen rows of 64 bytes.
const SHAPES: [u8; 64] = {
    let (mut shapes, mut register) = ([0; 64], 0);
    shapes[0] = 1;
    while register < 8 {
        (shapes[16 + 2 * register], shapes[48 + register]) = (64, STRIP as u8);
        register += 1;
    }
    shapes
};

impl Amx {
    pub fn detect() -> Option<Self> {
        static IS_GRANTED: OnceLock<bool> = OnceLock::new();
        let ask = || {
            const REQUEST_PERMISSION: libc::c_long = 0x1023;
            const TILE_DATA: libc::c_long = 18;
            let has_bytes = std::arch::x86_64::__cpuid_count(7, 0).edx >> 25 & 1 == 1;
            // SAFETY: the call takes no pointer. It only lets Linux save the unit's registers for this process.
            has_bytes && unsafe { libc::syscall(libc::SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA) } == 0
        };
        IS_GRANTED.get_or_init(ask).then_some(Self(()))
    }

    #[inline(always)]
    pub fn multiply(self, simd: Avx512<true>, product: &mut Product) {
        let (left, right) = (product.left, product.right);
        let (rows, depth, strips) = (left.rows, right.depth, left.rows.div_ceil(STRIP));
        assert!(depth > 0 && depth % GROUP == 0);
        let values = &left.values[..extent(strips * STRIP, left.stride, depth)];
        // SAFETY: `self` proves that the unit may be used, and the 64 bytes are a valid layout.
        unsafe { asm!("ldtilecfg [{}]", in(reg) &SHAPES, options(nostack, readonly, preserves_flags)) };
        let mut sums = [[[Lanes::default(); STRIP]; 4]; 2];
        // The unit works on one strip while the sums of the one before are scaled.
        let (mut waiting, mut turn) = (None, 0);
        for column in (0..right.width).step_by(2) {
            let columns =
                [column, (column + 1).min(right.width - 1)].map(|at| &right.lanes[at * depth..][..depth]);
            let (mut ahead, share) = (columns[1].as_ptr_range().end, (2 * depth).div_ceil(strips));
            for first in (0..rows).step_by(STRIP) {
                // SAFETY: `values` holds every row of the strip, and the columns are `depth` long.
                unsafe { strip(&values[first * left.stride..], left.stride, columns, &mut sums[turn]) };
                for _ in 0..share {
                    simd.prefetch(ahead.cast());
                    ahead = ahead.wrapping_add(1);
                }
                turn ^= 1;
                if let Some((first, column)) = waiting.replace((first, column)) {
                    finish(simd, product, &sums[turn], first, column);
                }
            }
        }
        if let Some((first, column)) = waiting {
            finish(simd, product, &sums[turn ^ 1], first, column);
        }
    }
}

/// Scales the sums of the strip at row `first`, and writes them out.
#[inline(always)]
fn finish(simd: Avx512<true>, product: &mut Product, sums: &Sums, first: usize, column: usize) {
    let &mut Product { left, right, output_stride, adds, .. } = product;
    let row_units = &left.units[first..left.rows.min(first + STRIP)];
    for side in 0..2.min(right.width - column) {
        let unit = simd.mul(simd.load(&right.units[column + side]), simd.splat(256.0));
        let output = &mut product.output[first * output_stride + column + side..];
        for (row, ((&row_unit, high), cross)) in
            row_units.iter().zip(&sums[side]).zip(&sums[2 + side]).enumerate()
        {
            let (high, cross) = (simd.to_float(simd.load(high)), simd.to_float(simd.load(cross)));
            let sum = simd.mul(simd.mul_add(high, simd.splat(256.0), cross), unit);
            let target = &mut output[row * output_stride];
            let before = if adds { simd.load(target) } else { simd.splat(0.0) };
            *target = simd.store(simd.mul_add(sum, simd.splat(row_unit), before));
        }
    }
}

/// # Safety
///
/// The unit must have [`SHAPES`]. The columns must be equal in length, one or more whole groups, and `rows` must hold
/// sixteen rows of as many places, `stride` apart.
#[inline(always)]
unsafe fn strip(rows: &[f32], stride: usize, columns: [&[Lanes]; 2], sums: &mut Sums) {
    // SAFETY: the loads stay within what the caller promises, and the stores fill `sums`.
    unsafe {
        asm!(
            "tilezero tmm0", "tilezero tmm1", "tilezero tmm2", "tilezero tmm3",
            "2:",
            "tileloaddt1 tmm4, [{rows} + {stride}]",
            "tileloadd tmm6, [{first} + {line}]",
            "tdpbssd tmm0, tmm4, tmm6",
            "tileloaddt1 tmm5, [{rows} + {stride} + 64]",
            "tdpbssd tmm2, tmm5, tmm6",
            "tileloadd tmm7, [{second} + {line}]",
            "tdpbssd tmm1, tmm4, tmm7",
            "tileloadd tmm6, [{first} + {line} + 1024]",
            "tdpbssd tmm3, tmm5, tmm7",
            "tdpbssd tmm2, tmm4, tmm6",
            "tileloadd tmm7, [{second} + {line} + 1024]",
            "tdpbssd tmm3, tmm4, tmm7",
            "add {rows}, 128", "add {first}, 2048", "add {second}, 2048",
            "dec {groups}",
            "jnz 2b",
            "tilestored [{sums} + {line}], tmm0",
            "tilestored [{sums} + {line} + 1024], tmm1",
            "tilestored [{sums} + {line} + 2048], tmm2",
            "tilestored [{sums} + {line} + 3072], tmm3",
            rows = inout(reg) rows.as_ptr() => _,
            first = inout(reg) columns[0].as_ptr() => _,
            second = inout(reg) columns[1].as_ptr() => _,
            groups = inout(reg) columns[0].len() / GROUP => _,
            stride = in(reg) stride * size_of::<f32>(),
            line = in(reg) size_of::<Lanes>(),
            sums = in(reg) sums,
            out("tmm0") _, out("tmm1") _, out("tmm2") _, out("tmm3") _,
            out("tmm4") _, out("tmm5") _, out("tmm6") _, out("tmm7") _,
            options(nostack),
        );
    }
}
