//! AVX2 with FMA, and AVX-512 with VNNI.
//!
//! Instructions beyond the build's baseline are unsafe to call. Each set here is a type that only `detect`
//! makes, so holding one proves that its instructions exist. No method touches memory through a pointer.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{LANES, Lanes, Simd};

/// Defines methods of [`Simd`] whose bodies use the set's instructions.
macro_rules! instructions {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) -> $result:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $kind),*) -> $result {
            // SAFETY: `self` proves that the processor has these instructions. Transmutes are between plain
            // numbers of one size.
            unsafe { $body }
        }
    )*};
}

/// Applies an instruction to both halves of its arguments.
macro_rules! halves {
    ($instruction:ident($($argument:ident),*)) => {
        [$instruction($($argument[0]),*), $instruction($($argument[1]),*)]
    };
}

#[derive(Clone, Copy, Debug)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(Self(()))
    }
}

type Pair = [__m256; 2];

impl Simd for Avx2 {
    type Vector = Pair;
    const PANEL: usize = 1;
    const INTEGERS: bool = true;

    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx2,fma")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` proves that the processor has these features.
        unsafe { enabled(work) }
    }

    instructions! {
        fn splat(value: f32) -> Pair { [_mm256_set1_ps(value); 2] }
        fn load(lanes: &Lanes) -> Pair { transmute::<Lanes, Pair>(*lanes) }
        fn store(vector: Pair) -> Lanes { transmute::<Pair, Lanes>(vector) }
        fn add(a: Pair, b: Pair) -> Pair { halves!(_mm256_add_ps(a, b)) }
        fn sub(a: Pair, b: Pair) -> Pair { halves!(_mm256_sub_ps(a, b)) }
        fn mul(a: Pair, b: Pair) -> Pair { halves!(_mm256_mul_ps(a, b)) }
        fn div(a: Pair, b: Pair) -> Pair { halves!(_mm256_div_ps(a, b)) }
        fn max(a: Pair, b: Pair) -> Pair { halves!(_mm256_max_ps(a, b)) }
        fn min(a: Pair, b: Pair) -> Pair { halves!(_mm256_min_ps(a, b)) }
        fn sqrt(a: Pair) -> Pair { halves!(_mm256_sqrt_ps(a)) }
        fn mul_add(a: Pair, b: Pair, c: Pair) -> Pair { halves!(_mm256_fmadd_ps(a, b, c)) }
        fn to_exponent(a: Pair) -> Pair {
            let (bits, shift) = (halves!(_mm256_castps_si256(a)), [_mm_cvtsi32_si128(23); 2]);
            let shifted = halves!(_mm256_sll_epi32(bits, shift));
            halves!(_mm256_castsi256_ps(shifted))
        }
        fn totals(rows: &[Lanes; LANES]) -> Pair {
            let rows = transmute::<[Lanes; LANES], [Pair; LANES]>(*rows);
            let mut quarters = [_mm256_setzero_ps(); 4];
            for (quarter, [a, b, c, d]) in quarters.iter_mut().zip(rows.as_chunks().0) {
                let first = _mm256_hadd_ps(_mm256_add_ps(a[0], a[1]), _mm256_add_ps(b[0], b[1]));
                let second = _mm256_hadd_ps(_mm256_add_ps(c[0], c[1]), _mm256_add_ps(d[0], d[1]));
                *quarter = _mm256_hadd_ps(first, second);
            }
            let [a, b, c, d] = quarters;
            [
                _mm256_add_ps(_mm256_permute2f128_ps::<0x20>(a, b), _mm256_permute2f128_ps::<0x31>(a, b)),
                _mm256_add_ps(_mm256_permute2f128_ps::<0x20>(c, d), _mm256_permute2f128_ps::<0x31>(c, d)),
            ]
        }
        fn round(a: Pair) -> [i16; LANES] {
            let [low, high] = halves!(_mm256_cvtps_epi32(a));
            let ordered = _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packs_epi32(low, high));
            transmute::<__m256i, [i16; LANES]>(ordered)
        }
        fn dot_pairs(a: Pair, b: Pair, sum: Pair) -> Pair {
            let (a, b) = (halves!(_mm256_castps_si256(a)), halves!(_mm256_castps_si256(b)));
            let (sum, dot) = (halves!(_mm256_castps_si256(sum)), halves!(_mm256_madd_epi16(a, b)));
            let sum = halves!(_mm256_add_epi32(sum, dot));
            halves!(_mm256_castsi256_ps(sum))
        }
        fn to_float(a: Pair) -> Pair {
            let integers = halves!(_mm256_castps_si256(a));
            halves!(_mm256_cvtepi32_ps(integers))
        }
        fn prefetch(address: *const u8) -> () { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vnni");
        present.then_some(Self(()))
    }
}

/// Folds each of sixteen vectors into one lane. Each round joins neighbouring lanes, and so halves the vectors.
macro_rules! across {
    ($instruction:ident, $rows:ident) => {
        across!($instruction, $rows, 8 4 2 1)
    };
    ($instruction:ident, $rows:ident, $($count:literal)*) => {{
        let even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
        let odd = _mm512_add_epi32(even, _mm512_set1_epi32(1));
        let mut rows = transmute::<[Lanes; LANES], [__m512; LANES]>(*$rows);
        $(for i in 0..$count {
            let (a, b) = (rows[2 * i], rows[2 * i + 1]);
            rows[i] = $instruction(_mm512_permutex2var_ps(a, even, b), _mm512_permutex2var_ps(a, odd, b));
        })*
        rows[0]
    }};
}

impl Simd for Avx512 {
    type Vector = __m512;
    const PANEL: usize = 4;
    const BYTES: bool = true;
    const INTEGERS: bool = true;

    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` proves that the processor has these features.
        unsafe { enabled(work) }
    }

    instructions! {
        fn splat(value: f32) -> __m512 { _mm512_set1_ps(value) }
        fn load(lanes: &Lanes) -> __m512 { transmute::<Lanes, __m512>(*lanes) }
        fn store(vector: __m512) -> Lanes { transmute::<__m512, Lanes>(vector) }
        fn add(a: __m512, b: __m512) -> __m512 { _mm512_add_ps(a, b) }
        fn sub(a: __m512, b: __m512) -> __m512 { _mm512_sub_ps(a, b) }
        fn mul(a: __m512, b: __m512) -> __m512 { _mm512_mul_ps(a, b) }
        fn div(a: __m512, b: __m512) -> __m512 { _mm512_div_ps(a, b) }
        fn max(a: __m512, b: __m512) -> __m512 { _mm512_max_ps(a, b) }
        fn min(a: __m512, b: __m512) -> __m512 { _mm512_min_ps(a, b) }
        fn sqrt(a: __m512) -> __m512 { _mm512_sqrt_ps(a) }
        fn mul_add(a: __m512, b: __m512, c: __m512) -> __m512 { _mm512_fmadd_ps(a, b, c) }
        fn to_exponent(a: __m512) -> __m512 {
            _mm512_castsi512_ps(_mm512_slli_epi32::<23>(_mm512_castps_si512(a)))
        }
        fn totals(rows: &[Lanes; LANES]) -> __m512 { across!(_mm512_add_ps, rows) }
        fn maxima(rows: &[Lanes; LANES]) -> __m512 { across!(_mm512_max_ps, rows) }
        fn round_to_bytes(a: __m512) -> [u8; LANES] {
            transmute::<__m128i, [u8; LANES]>(_mm512_cvtepi32_epi8(_mm512_cvtps_epi32(a)))
        }
        fn pair_up(a: __m512, b: __m512) -> Lanes {
            let (low, high) = (_mm512_cvtps_epi32(a), _mm512_slli_epi32::<16>(_mm512_cvtps_epi32(b)));
            transmute::<__m512i, Lanes>(_mm512_mask_blend_epi16(0xaaaa_aaaa, low, high))
        }
        fn dot_quads(a: __m512, b: __m512, sum: __m512) -> __m512 {
            let (a, b) = (_mm512_castps_si512(a), _mm512_castps_si512(b));
            _mm512_castsi512_ps(_mm512_dpbusd_epi32(_mm512_castps_si512(sum), a, b))
        }
        fn round(a: __m512) -> [i16; LANES] {
            transmute::<__m256i, [i16; LANES]>(_mm512_cvtsepi32_epi16(_mm512_cvtps_epi32(a)))
        }
        // Sums never saturate, but the compiler splits the plain instruction into two slower ones.
        fn dot_pairs(a: __m512, b: __m512, sum: __m512) -> __m512 {
            let (a, b) = (_mm512_castps_si512(a), _mm512_castps_si512(b));
            _mm512_castsi512_ps(_mm512_dpwssds_epi32(_mm512_castps_si512(sum), a, b))
        }
        fn to_float(a: __m512) -> __m512 { _mm512_cvtepi32_ps(_mm512_castps_si512(a)) }
        fn prefetch(address: *const u8) -> () { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }
}
