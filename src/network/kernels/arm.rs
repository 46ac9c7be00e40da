//! NEON, with or without its dot products of bytes.
//!
//! As in `x86.rs`, each set is a type that only `detect` makes. It multiplies words no faster than floats, so it has no
//! int16.

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};
use std::mem::transmute;

use super::simd::instructions;
use super::{LANES, Lanes, Simd};

#[derive(Clone, Copy, Debug)]
pub struct Neon<const DOT: bool = false>(());

impl Neon {
    pub fn detect() -> Option<Self> {
        is_aarch64_feature_detected!("neon").then_some(Self(()))
    }

    pub fn with_dot(self) -> Option<Neon<true>> {
        is_aarch64_feature_detected!("dotprod").then_some(Neon(()))
    }
}

impl Neon<true> {
    pub fn plain(self) -> Neon {
        Neon(())
    }
}

type Quarters = [float32x4_t; 4];

/// Four registers, each of which is `$value` for one quarter of the `$vector`s.
macro_rules! quarters {
    (|$($vector:ident),*| $value:expr) => {
        [
            { $(let $vector = $vector[0];)* $value },
            { $(let $vector = $vector[1];)* $value },
            { $(let $vector = $vector[2];)* $value },
            { $(let $vector = $vector[3];)* $value },
        ]
    };
}

/// Folds each of sixteen vectors into one lane, by an instruction and the form of it that joins neighbouring lanes.
macro_rules! across {
    ($instruction:ident, $pairwise:ident, $rows:ident) => {{
        let fours = transmute::<[Lanes; LANES], [[Quarters; 4]; 4]>(*$rows);
        quarters!(|fours| {
            let [a, b, c, d] = quarters!(|fours| $instruction(
                $instruction(fours[0], fours[1]),
                $instruction(fours[2], fours[3])
            ));
            $pairwise($pairwise(a, b), $pairwise(c, d))
        })
    }};
}

/// Rust has no stable intrinsic for this instruction.
#[inline]
#[target_feature(enable = "dotprod")]
fn sdot(a: float32x4_t, b: float32x4_t, mut sum: float32x4_t) -> float32x4_t {
    // SAFETY: the function's feature has the instruction, which touches only these registers.
    unsafe {
        asm!(
            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
            inout(vreg) sum, in(vreg) a, in(vreg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sum
}

impl<const DOT: bool> Simd for Neon<DOT> {
    type Vector = Quarters;
    const PANEL: usize = 1;
    const INTEGERS: bool = false;
    const BYTES: bool = DOT;
    const BYTE_OFFSET: u8 = 128;

    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        #[inline(never)]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        #[inline(never)]
        #[target_feature(enable = "dotprod")]
        fn with_dot<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` proves that the processor has this feature.
        if DOT { unsafe { with_dot(work) } } else { enabled(work) }
    }

    instructions! {
        fn splat(value: f32) -> Quarters { [vdupq_n_f32(value); 4] }
        fn load(lanes: &Lanes) -> Quarters { transmute::<Lanes, Quarters>(*lanes) }
        fn store(vector: Quarters) -> Lanes { transmute::<Quarters, Lanes>(vector) }
        fn add(a: Quarters, b: Quarters) -> Quarters { quarters!(|a, b| vaddq_f32(a, b)) }
        fn sub(a: Quarters, b: Quarters) -> Quarters { quarters!(|a, b| vsubq_f32(a, b)) }
        fn mul(a: Quarters, b: Quarters) -> Quarters { quarters!(|a, b| vmulq_f32(a, b)) }
        fn div(a: Quarters, b: Quarters) -> Quarters { quarters!(|a, b| vdivq_f32(a, b)) }
        fn max(a: Quarters, b: Quarters) -> Quarters { quarters!(|a, b| vmaxnmq_f32(a, b)) }
        fn min(a: Quarters, b: Quarters) -> Quarters { quarters!(|a, b| vminnmq_f32(a, b)) }
        fn abs(a: Quarters) -> Quarters { quarters!(|a| vabsq_f32(a)) }
        fn sqrt(a: Quarters) -> Quarters { quarters!(|a| vsqrtq_f32(a)) }
        fn mul_add(a: Quarters, b: Quarters, c: Quarters) -> Quarters { quarters!(|a, b, c| vfmaq_f32(c, a, b)) }
        fn to_exponent(a: Quarters) -> Quarters {
            quarters!(|a| vreinterpretq_f32_s32(vshlq_n_s32::<23>(vreinterpretq_s32_f32(a))))
        }
        fn totals(rows: &[Lanes; LANES]) -> Quarters { across!(vaddq_f32, vpaddq_f32, rows) }
        fn maxima(rows: &[Lanes; LANES]) -> Quarters { across!(vmaxnmq_f32, vpmaxnmq_f32, rows) }
        fn swap_lanes<MASK>(a: Quarters) -> Quarters {
            let a = [a[MASK / 4], a[(MASK / 4) ^ 1], a[(MASK / 4) ^ 2], a[(MASK / 4) ^ 3]];
            let a = if MASK & 1 == 0 { a } else { quarters!(|a| vrev64q_f32(a)) };
            if MASK & 2 == 0 { a } else { quarters!(|a| vextq_f32::<2>(a, a)) }
        }
        fn round(a: Quarters) -> [i16; LANES] {
            transmute::<[int16x4_t; 4], [i16; LANES]>(quarters!(|a| vqmovn_s32(vcvtnq_s32_f32(a))))
        }
        fn round_four_to_bytes(four: [Quarters; 4]) -> [[u8; LANES]; 4] {
            transmute::<[uint8x16_t; 4], [[u8; LANES]; 4]>(quarters!(|four| {
                let [a, b, c, d] = quarters!(|four| vqmovun_s32(vcvtnq_s32_f32(four)));
                let bytes = vqmovn_high_u16(vqmovn_u16(vcombine_u16(a, b)), vcombine_u16(c, d));
                veorq_u8(bytes, vdupq_n_u8(Self::BYTE_OFFSET))
            }))
        }
        fn dot_pairs(a: Quarters, b: Quarters, sum: Quarters) -> Quarters {
            quarters!(|a, b, sum| {
                let (a, b) = (vreinterpretq_s16_f32(a), vreinterpretq_s16_f32(b));
                let dot = vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
                vreinterpretq_f32_s32(vaddq_s32(vreinterpretq_s32_f32(sum), dot))
            })
        }
        fn dot_quads(a: Quarters, b: Quarters, sum: Quarters) -> Quarters {
            assert!(DOT);
            quarters!(|a, b, sum| sdot(a, b, sum))
        }
        fn to_float(a: Quarters) -> Quarters { quarters!(|a| vcvtq_f32_s32(vreinterpretq_s32_f32(a))) }
        fn to_integer(a: Quarters) -> Quarters { quarters!(|a| vreinterpretq_f32_s32(vcvtnq_s32_f32(a))) }
        fn prefetch(address: *const u8) -> () {
            asm!("prfm pldl2keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags))
        }
    }
}
