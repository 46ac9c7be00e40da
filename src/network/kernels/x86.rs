//! AVX2 with FMA, and AVX-512, each with or without VNNI.
//!
//! Instructions beyond the build's baseline are unsafe to call. Each set here is a type that only `detect`
//! makes, so holding one proves that its instructions exist. No method touches memory through a pointer.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::simd::instructions;
use super::{LANES, Lanes, Simd};

/// Applies an instruction to both halves of its arguments.
macro_rules! halves {
    ($instruction:ident($($argument:ident),*)) => {
        [$instruction($($argument[0]),*), $instruction($($argument[1]),*)]
    };
}

#[derive(Clone, Copy, Debug)]
pub struct Avx2<const VNNI: bool = false>(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(Self(()))
    }

    pub fn with_vnni(self) -> Option<Avx2<true>> {
        is_x86_feature_detected!("avxvnni").then_some(Avx2(()))
    }
}

impl Avx2<true> {
    pub fn plain(self) -> Avx2 {
        Avx2(())
    }
}

type Pair = [__m256; 2];

/// Folds each of sixteen pairs into one lane.
macro_rules! across_pairs {
    ($instruction:ident, $rows:ident) => {{
        let rows = transmute::<[Lanes; LANES], [Pair; LANES]>(*$rows);
        let mut folded = [_mm256_setzero_ps(); LANES];
        for i in 0..LANES {
            folded[i] = $instruction(rows[i][0], rows[i][1]);
        }
        for count in [8, 4] {
            for i in 0..count {
                let (a, b) = (folded[2 * i], folded[2 * i + 1]);
                folded[i] = $instruction(_mm256_shuffle_ps::<0x88>(a, b), _mm256_shuffle_ps::<0xdd>(a, b));
            }
        }
        let [a, b, c, d, ..] = folded;
        [
            $instruction(_mm256_permute2f128_ps::<0x20>(a, b), _mm256_permute2f128_ps::<0x31>(a, b)),
            $instruction(_mm256_permute2f128_ps::<0x20>(c, d), _mm256_permute2f128_ps::<0x31>(c, d)),
        ]
    }};
}

impl<const VNNI: bool> Simd for Avx2<VNNI> {
    type Vector = Pair;
    const PANEL: usize = 1;
    const BYTES: bool = VNNI;
    const INTEGERS: bool = true;

    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx2,fma")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        #[inline(never)]
        #[target_feature(enable = "avx2,fma,avxvnni")]
        fn with_vnni<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` proves that the processor has these features.
        unsafe { if VNNI { with_vnni(work) } else { enabled(work) } }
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
        fn abs(a: Pair) -> Pair {
            let sign = [_mm256_set1_ps(-0.0); 2];
            halves!(_mm256_andnot_ps(sign, a))
        }
        fn sqrt(a: Pair) -> Pair { halves!(_mm256_sqrt_ps(a)) }
        fn mul_add(a: Pair, b: Pair, c: Pair) -> Pair { halves!(_mm256_fmadd_ps(a, b, c)) }
        fn to_exponent(a: Pair) -> Pair {
            let (bits, shift) = (halves!(_mm256_castps_si256(a)), [_mm_cvtsi32_si128(23); 2]);
            let shifted = halves!(_mm256_sll_epi32(bits, shift));
            halves!(_mm256_castsi256_ps(shifted))
        }
        fn totals(rows: &[Lanes; LANES]) -> Pair { across_pairs!(_mm256_add_ps, rows) }
        fn maxima(rows: &[Lanes; LANES]) -> Pair { across_pairs!(_mm256_max_ps, rows) }
        fn round(a: Pair) -> [i16; LANES] {
            let [low, high] = halves!(_mm256_cvtps_epi32(a));
            let ordered = _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packs_epi32(low, high));
            transmute::<__m256i, [i16; LANES]>(ordered)
        }
        fn round_four_to_bytes(four: [Pair; 4]) -> [[u8; LANES]; 4] {
            let mut bytes = [_mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7); 2];
            for (order, [a, b]) in bytes.iter_mut().zip(four.as_chunks().0) {
                let (a, b) = (halves!(_mm256_cvtps_epi32(a)), halves!(_mm256_cvtps_epi32(b)));
                let packed = _mm256_packus_epi16(_mm256_packs_epi32(a[0], a[1]), _mm256_packs_epi32(b[0], b[1]));
                *order = _mm256_permutevar8x32_epi32(packed, *order);
            }
            transmute::<[__m256i; 2], [[u8; LANES]; 4]>(bytes)
        }
        fn swap_lanes<MASK>(a: Pair) -> Pair {
            let mut halves = [a[MASK / 8], a[1 - MASK / 8]];
            for x in &mut halves {
                *x = match MASK % 8 {
                    1 => _mm256_permute_ps::<0xb1>(*x),
                    2 => _mm256_permute_ps::<0x4e>(*x),
                    3 => _mm256_permute_ps::<0x1b>(*x),
                    4 => _mm256_permute2f128_ps::<1>(*x, *x),
                    _ => *x,
                };
            }
            halves
        }
        // Four squares of eight. In each, two rounds work within halves of a register, and the third swaps halves.
        fn transposed(rows: &[Lanes; LANES]) -> [Lanes; LANES] {
            let rows = transmute::<[Lanes; LANES], [Pair; LANES]>(*rows);
            let mut columns = rows;
            for square in 0..4 {
                let (down, across, mut x) = (square / 2, square % 2, [_mm256_setzero_ps(); 8]);
                for i in 0..8 {
                    x[i] = rows[8 * down + i][across];
                }
                for _ in 0..2 {
                    let before = x;
                    for i in [0, 1, 4, 5] {
                        let (a, b) = (before[i + i % 2], before[i + i % 2 + 1]);
                        (x[i], x[i + 2]) = (_mm256_shuffle_ps::<0x88>(a, b), _mm256_shuffle_ps::<0xdd>(a, b));
                    }
                }
                for i in 0..4 {
                    columns[8 * across + i][down] = _mm256_permute2f128_ps::<0x20>(x[i], x[i + 4]);
                    columns[8 * across + i + 4][down] = _mm256_permute2f128_ps::<0x31>(x[i], x[i + 4]);
                }
            }
            transmute::<[Pair; LANES], [Lanes; LANES]>(columns)
        }
        fn dot_pairs(a: Pair, b: Pair, sum: Pair) -> Pair {
            let (a, b) = (halves!(_mm256_castps_si256(a)), halves!(_mm256_castps_si256(b)));
            let sum = halves!(_mm256_castps_si256(sum));
            let sum = if VNNI {
                halves!(_mm256_dpwssds_avx_epi32(sum, a, b))
            } else {
                let dot = halves!(_mm256_madd_epi16(a, b));
                halves!(_mm256_add_epi32(sum, dot))
            };
            halves!(_mm256_castsi256_ps(sum))
        }
        fn dot_quads(a: Pair, b: Pair, sum: Pair) -> Pair {
            assert!(VNNI);
            let (a, b) = (halves!(_mm256_castps_si256(a)), halves!(_mm256_castps_si256(b)));
            let sum = halves!(_mm256_castps_si256(sum));
            let sum = halves!(_mm256_dpbusd_avx_epi32(sum, a, b));
            halves!(_mm256_castsi256_ps(sum))
        }
        fn dot_quads_short(a: Pair, b: Pair, sum: Pair) -> Pair {
            let (a, b) = (halves!(_mm256_castps_si256(a)), halves!(_mm256_castps_si256(b)));
            let (sum, dot) = (halves!(_mm256_castps_si256(sum)), halves!(_mm256_maddubs_epi16(a, b)));
            let sum = halves!(_mm256_add_epi16(sum, dot));
            halves!(_mm256_castsi256_ps(sum))
        }
        fn to_float(a: Pair) -> Pair {
            let integers = halves!(_mm256_castps_si256(a));
            halves!(_mm256_cvtepi32_ps(integers))
        }
        fn reciprocal(a: Pair) -> Pair { halves!(_mm256_rcp_ps(a)) }
        fn to_integer(a: Pair) -> Pair {
            let integers = halves!(_mm256_cvtps_epi32(a));
            halves!(_mm256_castsi256_ps(integers))
        }
        fn prefetch(address: *const u8) -> () { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Avx512<const VNNI: bool = false>(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq");
        present.then_some(Self(()))
    }

    pub fn with_vnni(self) -> Option<Avx512<true>> {
        is_x86_feature_detected!("avx512vnni").then_some(Avx512(()))
    }
}

impl Avx512<true> {
    pub fn plain(self) -> Avx512 {
        Avx512(())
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

impl<const VNNI: bool> Simd for Avx512<VNNI> {
    type Vector = __m512;
    const PANEL: usize = 4;
    const BYTES: bool = VNNI;
    const INTEGERS: bool = true;

    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx512f,avx512bw,avx512dq")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        #[inline(never)]
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vnni")]
        fn with_vnni<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` proves that the processor has these features.
        unsafe { if VNNI { with_vnni(work) } else { enabled(work) } }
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
        fn abs(a: __m512) -> __m512 { _mm512_abs_ps(a) }
        fn max_abs(most: __m512, a: __m512) -> __m512 { _mm512_range_ps::<0b1011>(most, a) }
        fn reciprocal(a: __m512) -> __m512 { _mm512_rcp14_ps(a) }
        fn power_of_two(a: __m512) -> __m512 {
            let fraction = _mm512_reduce_ps::<{ _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC }>(a);
            let mut series = _mm512_set1_ps(0.078_024_5);
            for coefficient in [0.226_067_2, 0.695_833_5, 0.999_925_2] {
                series = _mm512_fmadd_ps(series, fraction, _mm512_set1_ps(coefficient));
            }
            _mm512_scalef_ps(series, a)
        }
        fn sqrt(a: __m512) -> __m512 { _mm512_sqrt_ps(a) }
        fn mul_add(a: __m512, b: __m512, c: __m512) -> __m512 { _mm512_fmadd_ps(a, b, c) }
        fn to_exponent(a: __m512) -> __m512 {
            _mm512_castsi512_ps(_mm512_slli_epi32::<23>(_mm512_castps_si512(a)))
        }
        fn totals(rows: &[Lanes; LANES]) -> __m512 { across!(_mm512_add_ps, rows) }
        fn maxima(rows: &[Lanes; LANES]) -> __m512 { across!(_mm512_max_ps, rows) }
        fn round_to_bytes(a: __m512) -> [u8; LANES] {
            let integers = _mm512_max_epi32(_mm512_cvtps_epi32(a), _mm512_setzero_si512());
            transmute::<__m128i, [u8; LANES]>(_mm512_cvtepi32_epi8(integers))
        }
        fn round_four_to_bytes(four: [__m512; 4]) -> [[u8; LANES]; 4] {
            let first = _mm512_packs_epi32(_mm512_cvtps_epi32(four[0]), _mm512_cvtps_epi32(four[1]));
            let second = _mm512_packs_epi32(_mm512_cvtps_epi32(four[2]), _mm512_cvtps_epi32(four[3]));
            let order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
            transmute::<__m512i, [[u8; LANES]; 4]>(_mm512_permutexvar_epi32(order, _mm512_packus_epi16(first, second)))
        }
        fn swap_lanes<MASK>(x: __m512) -> __m512 {
            match MASK {
                1 => _mm512_permute_ps::<0xb1>(x),
                2 => _mm512_permute_ps::<0x4e>(x),
                3 => _mm512_permute_ps::<0x1b>(x),
                4 => _mm512_shuffle_f32x4::<0xb1>(x, x),
                8 => _mm512_shuffle_f32x4::<0x4e>(x, x),
                _ => _mm512_shuffle_f32x4::<0x1b>(x, x),
            }
        }
        fn pair_up(a: __m512, b: __m512) -> Lanes {
            let (low, high) = (_mm512_cvtps_epi32(a), _mm512_slli_epi32::<16>(_mm512_cvtps_epi32(b)));
            transmute::<__m512i, Lanes>(_mm512_mask_blend_epi16(0xaaaa_aaaa, low, high))
        }
        fn dot_quads(a: __m512, b: __m512, sum: __m512) -> __m512 {
            assert!(VNNI);
            let (a, b) = (_mm512_castps_si512(a), _mm512_castps_si512(b));
            _mm512_castsi512_ps(_mm512_dpbusd_epi32(_mm512_castps_si512(sum), a, b))
        }
        fn dot_quads_short(a: __m512, b: __m512, sum: __m512) -> __m512 {
            let dot = _mm512_maddubs_epi16(_mm512_castps_si512(a), _mm512_castps_si512(b));
            _mm512_castsi512_ps(_mm512_add_epi16(_mm512_castps_si512(sum), dot))
        }
        fn round(a: __m512) -> [i16; LANES] {
            transmute::<__m256i, [i16; LANES]>(_mm512_cvtsepi32_epi16(_mm512_cvtps_epi32(a)))
        }
        fn round_two(a: __m512, b: __m512) -> [[i16; LANES]; 2] {
            let packed = _mm512_packs_epi32(_mm512_cvtps_epi32(a), _mm512_cvtps_epi32(b));
            let ordered = _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), packed);
            transmute::<__m512i, [[i16; LANES]; 2]>(ordered)
        }
        // Each round moves the lowest bit of a lane's number to the top of its vector's.
        fn transposed(rows: &[Lanes; LANES]) -> [Lanes; LANES] {
            let even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
            let odd = _mm512_add_epi32(even, _mm512_set1_epi32(1));
            let mut rows = transmute::<[Lanes; LANES], [__m512; LANES]>(*rows);
            for _ in 0..4 {
                let before = rows;
                for i in 0..8 {
                    rows[i] = _mm512_permutex2var_ps(before[2 * i], even, before[2 * i + 1]);
                    rows[8 + i] = _mm512_permutex2var_ps(before[2 * i], odd, before[2 * i + 1]);
                }
            }
            transmute::<[__m512; LANES], [Lanes; LANES]>(rows)
        }
        // Sums never saturate, but the compiler splits the plain instruction into two slower ones.
        fn dot_pairs(a: __m512, b: __m512, sum: __m512) -> __m512 {
            let (a, b, sum) = (_mm512_castps_si512(a), _mm512_castps_si512(b), _mm512_castps_si512(sum));
            _mm512_castsi512_ps(if VNNI {
                _mm512_dpwssds_epi32(sum, a, b)
            } else {
                _mm512_add_epi32(sum, _mm512_madd_epi16(a, b))
            })
        }
        fn to_integer(a: __m512) -> __m512 { _mm512_castsi512_ps(_mm512_cvtps_epi32(a)) }
        fn to_float(a: __m512) -> __m512 { _mm512_cvtepi32_ps(_mm512_castps_si512(a)) }
        fn prefetch(address: *const u8) -> () { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }
}
