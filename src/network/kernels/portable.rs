//! Plain loops over sixteen lanes, which the compiler vectorises as it can. The safe twin of `x86.rs` and `arm.rs`.

use super::{LANES, Lanes, Simd};

/// It gives the same bits on every processor. Its integers are slow, and serve only for comparison.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

type Vector = [f32; LANES];

/// A vector whose lane `$lane` is `$value`. Written out, so that no optimisation level leaves a loop.
macro_rules! lanes {
    (|$lane:ident| $value:expr) => {
        lanes!($lane, $value, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($lane:ident, $value:expr, $($index:literal)*) => {
        [$({
            let $lane = $index;
            $value
        }),*]
    };
}

impl Simd for Portable {
    type Vector = Vector;
    const PANEL: usize = 1;
    const INTEGERS: bool = false;
    const BYTES: bool = true;

    #[inline(never)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn splat(self, value: f32) -> Vector {
        [value; LANES]
    }

    #[inline(always)]
    fn load(self, lanes: &Lanes) -> Vector {
        lanes.0
    }

    #[inline(always)]
    fn store(self, vector: Vector) -> Lanes {
        // This keeps the compiler from vectorising across the caller's loop, which needs slow shuffles.
        std::hint::black_box(());
        Lanes(vector)
    }

    #[inline(always)]
    fn add(self, a: Vector, b: Vector) -> Vector {
        lanes!(|i| a[i] + b[i])
    }

    #[inline(always)]
    fn sub(self, a: Vector, b: Vector) -> Vector {
        lanes!(|i| a[i] - b[i])
    }

    #[inline(always)]
    fn mul(self, a: Vector, b: Vector) -> Vector {
        lanes!(|i| a[i] * b[i])
    }

    #[inline(always)]
    fn div(self, a: Vector, b: Vector) -> Vector {
        lanes!(|i| a[i] / b[i])
    }

    #[inline(always)]
    fn max(self, a: Vector, b: Vector) -> Vector {
        lanes!(|i| if a[i] > b[i] { a[i] } else { b[i] })
    }

    #[inline(always)]
    fn min(self, a: Vector, b: Vector) -> Vector {
        lanes!(|i| if a[i] < b[i] { a[i] } else { b[i] })
    }

    #[inline(always)]
    fn abs(self, a: Vector) -> Vector {
        lanes!(|i| a[i].abs())
    }

    #[inline(always)]
    fn sqrt(self, a: Vector) -> Vector {
        lanes!(|i| a[i].sqrt())
    }

    #[inline(always)]
    fn mul_add(self, a: Vector, b: Vector, c: Vector) -> Vector {
        lanes!(|i| a[i] * b[i] + c[i])
    }

    #[inline(always)]
    fn to_exponent(self, a: Vector) -> Vector {
        lanes!(|i| f32::from_bits(a[i].to_bits() << 23))
    }

    fn totals(self, rows: &[Lanes; LANES]) -> Vector {
        rows.map(|row| row.0.iter().sum())
    }

    #[inline(always)]
    fn swap_lanes<const MASK: usize>(self, a: Vector) -> Vector {
        lanes!(|i| a[i ^ MASK])
    }

    fn round(self, a: Vector) -> [i16; LANES] {
        a.map(|value| value.round_ties_even() as i16)
    }

    fn dot_pairs(self, a: Vector, b: Vector, sum: Vector) -> Vector {
        let pair = |value: f32| bytemuck::cast::<f32, [i16; 2]>(value).map(i32::from);
        std::array::from_fn(|i| {
            let (a, b) = (pair(a[i]), pair(b[i]));
            let dot = (a[0] * b[0]).wrapping_add(a[1] * b[1]);
            f32::from_bits(sum[i].to_bits().wrapping_add_signed(dot))
        })
    }

    #[inline(never)]
    fn dot_quads(self, a: Vector, b: Vector, sum: Vector) -> Vector {
        std::array::from_fn(|i| {
            let pairs = a[i].to_le_bytes().into_iter().zip(b[i].to_le_bytes());
            let dot = pairs.map(|(a, b)| i32::from(a) * i32::from(b as i8)).sum();
            f32::from_bits(sum[i].to_bits().wrapping_add_signed(dot))
        })
    }

    #[inline(never)]
    fn round_four_to_bytes(self, four: [Vector; 4]) -> [[u8; LANES]; 4] {
        four.map(|vector| vector.map(|value| value.round_ties_even() as u8))
    }

    #[inline(never)]
    fn to_integer(self, a: Vector) -> Vector {
        a.map(|value| f32::from_bits(value.round_ties_even() as i32 as u32))
    }

    fn to_float(self, a: Vector) -> Vector {
        a.map(|value| value.to_bits() as i32 as f32)
    }

    #[inline(always)]
    fn prefetch(self, _: *const u8) {}
}
