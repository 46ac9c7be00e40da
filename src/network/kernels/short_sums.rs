//! Products of bytes without VNNI, where they can be added up quickly only in 16 bits.
//!
//! A run of 32 channels is added into two such sums for each column, which are then widened. Rows and columns are scaled
//! so that no sum can overflow: by Cauchy-Schwarz, it is at most the product of the norms of its sixteen factors a side.

use bytemuck::cast;

use super::multiply::Product;
use super::{LANES, Lanes, Simd};

/// The slots of a run.
pub const RUN: usize = 8;
/// What is added to a row's integers, and the largest that they may be before that.
pub const ZERO_POINT: u8 = 100;
/// Rounding adds at most 2 to each norm, and 165 * 198 is an `i16`.
const ROW_NORM: f32 = 163.0;
const COLUMN_NORM: f32 = 196.0;
/// The instruction saturates the sum of two neighbouring products. Rounding adds at most 1, and 200 * 163 is an `i16`.
const LARGEST_PAIR: f32 = 162.0;
/// Rows of output kept in registers.
const HEIGHT: usize = 6;

/// Gives each lane the total of those that would be added into one sum, were they bytes.
#[inline(always)]
fn totals<S: Simd>(s: S, a: S::Vector) -> S::Vector {
    let a = s.add(a, s.swap_lanes::<8>(a));
    let a = s.add(a, s.swap_lanes::<1>(a));
    s.add(a, s.swap_lanes::<4>(a))
}

/// The least that a row's largest integer must stand for, to keep its norms in bounds. It is the maximum of the lanes.
#[inline(always)]
pub fn least_row_range<S: Simd>(s: S, row: &[Lanes]) -> S::Vector {
    let (runs, rest) = row.as_chunks();
    let mut most = s.splat(0.0);
    for [a, b] in runs {
        most = s.max(most, totals(s, s.mul_add(s.load(a), s.load(a), s.mul(s.load(b), s.load(b)))));
    }
    if let [a] = rest {
        most = s.max(most, totals(s, s.mul(s.load(a), s.load(a))));
    }
    s.mul(s.sqrt(most), s.splat(f32::from(ZERO_POINT) / ROW_NORM))
}

/// The least unit that keeps each column's norms and pairs in bounds.
#[inline(always)]
pub fn least_column_unit<'a, S: Simd>(s: S, rows: impl Iterator<Item = &'a Lanes>) -> S::Vector {
    let zero = s.splat(0.0);
    let (mut squares, mut before, mut most_squares, mut most_pair) = ([zero; 2], zero, zero, zero);
    for (channel, lanes) in rows.enumerate() {
        if channel % (4 * RUN) == 0 {
            squares = [zero; 2];
        }
        let (weight, squares) = (s.load(lanes), &mut squares[channel / 2 % 2]);
        *squares = s.mul_add(weight, weight, *squares);
        most_squares = s.max(most_squares, *squares);
        if channel % 2 == 1 {
            most_pair = s.max(most_pair, s.abs(s.add(before, weight)));
        }
        before = weight;
    }
    s.max(s.div(s.sqrt(most_squares), s.splat(COLUMN_NORM)), s.div(most_pair, s.splat(LARGEST_PAIR)))
}

/// What takes the rows' zero point out of the sums with a packed `run`.
#[inline(always)]
pub fn start<S: Simd>(s: S, run: &[Lanes]) -> Lanes {
    let mut sums = s.splat(0.0);
    for lanes in run {
        sums = s.dot_quads_short(s.splat(cast([ZERO_POINT; 4])), s.load(lanes), sums);
    }
    cast(cast::<_, [i16; 2 * LANES]>(s.store(sums)).map(i16::wrapping_neg))
}

pub fn multiply<S: Simd>(s: S, product: &mut Product) {
    if const { !S::INTEGERS } {
        unreachable!("these kernels have no short sums");
    }
    s.enable(
        #[inline(always)]
        || {
            let (rows, depth) = (product.left.rows, product.right.depth);
            for column in 0..product.right.width {
                let (start, bytes) = product.right.prefetch_span(column, 1);
                let mut ahead = (start, bytes.div_ceil(rows.div_ceil(HEIGHT) * depth / RUN * 2));
                let mut row = 0;
                while row + HEIGHT <= rows {
                    strip::<S, HEIGHT>(s, product, row, column, &mut ahead);
                    row += HEIGHT;
                }
                for row in row..rows {
                    strip::<S, 1>(s, product, row, column, &mut ahead);
                }
            }
        },
    );
}

/// Weights come from far caches, so each run fetches a vector of those `ahead`.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]
fn strip<S: Simd, const ROWS: usize>(
    s: S,
    product: &mut Product,
    row: usize,
    column: usize,
    ahead: &mut (*const u8, usize),
) {
    let &mut Product { left, right, output_stride, adds, .. } = product;
    let runs = right.depth / RUN;
    let weights = &right.lanes.as_chunks::<RUN>().0[column * runs..][..runs];
    let starts = &right.starts[column * runs..][..runs];
    let mut rows: [&[[f32; RUN]]; ROWS] = [&[]; ROWS];
    for r in 0..ROWS {
        rows[r] = &left.values[(row + r) * left.stride..].as_chunks().0[..runs];
    }
    let (ones, mut sums) = (s.splat(cast([1i16; 2])), [s.splat(0.0); ROWS]);
    for run in 0..runs {
        for _ in 0..2 {
            s.prefetch(ahead.0);
            ahead.0 = ahead.0.wrapping_add(ahead.1);
        }
        let mut short = [s.load(&starts[run]); ROWS];
        for k in 0..RUN {
            let weights = s.load(&weights[run][k]);
            for r in 0..ROWS {
                short[r] = s.dot_quads_short(s.splat(rows[r][run][k]), weights, short[r]);
            }
        }
        for r in 0..ROWS {
            sums[r] = s.dot_pairs(short[r], ones, sums[r]);
        }
    }
    let (units, column_unit) = (&left.units[row..][..ROWS], s.load(&right.units[column]));
    let bias = s.load(right.biases.get(column).unwrap_or(&Lanes([0.0; LANES])));
    for r in 0..ROWS {
        let output = &mut product.output[(row + r) * output_stride + column];
        let before = if adds { s.add(s.load(output), bias) } else { bias };
        *output = s.store(s.mul_add(s.to_float(sums[r]), s.mul(s.splat(units[r]), column_unit), before));
    }
}
