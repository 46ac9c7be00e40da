//! The product that training needs beside those of a forward pass: a sum over rows, with neither side packed.

use super::{LANES, Lanes, Simd, floats};

/// Rows of output kept in registers.
const HEIGHT: usize = 4;

/// The Euclidean length of a column of integers. No sum of products can then leave 32 bits.
const COLUMN_NORM: f32 = 32_700.0;

/// One side of a product.
#[derive(Clone, Copy)]
pub struct Factor<'a> {
    pub rows: &'a [Lanes],
    /// In vectors.
    pub width: usize,
    /// If each row is two rows of integers, what one unit is worth in each column.
    pub units: Option<&'a [Lanes]>,
}

impl<'a> Factor<'a> {
    /// The same in integers, which are kept in `buffer`.
    #[inline(always)]
    pub fn rounded<S: Simd>(self, s: S, buffer: &'a mut Vec<Lanes>) -> Self {
        let (width, count) = (self.width, self.rows.len() / self.width);
        let (scales, rest) = super::scratch(buffer, (2 + count.div_ceil(2)) * width).split_at_mut(width);
        let (units, pairs) = rest.split_at_mut(width);
        scales.fill(Lanes([1e-24; LANES]));
        for row in self.rows.chunks_exact(width) {
            for (sum, lanes) in scales.iter_mut().zip(row) {
                *sum = s.store(s.mul_add(s.load(lanes), s.load(lanes), s.load(sum)));
            }
        }
        for (scale, unit) in scales.iter_mut().zip(&mut *units) {
            let length = s.sqrt(s.load(scale));
            (*scale, *unit) =
                (s.store(s.div(s.splat(COLUMN_NORM), length)), s.store(s.div(length, s.splat(COLUMN_NORM))));
        }
        for (two, pairs) in self.rows.chunks(2 * width).zip(pairs.chunks_exact_mut(width)) {
            for (column, (pair, scale)) in pairs.iter_mut().zip(&*scales).enumerate() {
                let second =
                    if let Some(lanes) = two.get(width + column) { s.load(lanes) } else { s.splat(0.0) };
                *pair = s.pair_up(s.mul(s.load(&two[column]), s.load(scale)), s.mul(second, s.load(scale)));
            }
        }
        Self { rows: pairs, width, units: Some(units) }
    }
}

/// `output += transpose(left) * right`. Both are in floats, or both in integers.
#[inline(always)]
pub fn add_product<S: Simd>(simd: S, left: Factor, right: Factor, output: &mut [Lanes]) {
    if S::INTEGERS && left.units.is_some() {
        panels::<S, true>(simd, left, right, output);
    } else {
        panels::<S, false>(simd, left, right, output);
    }
}

#[inline(always)]
fn panels<S: Simd, const INTEGER: bool>(simd: S, left: Factor, right: Factor, output: &mut [Lanes]) {
    let mut column = 0;
    while column < right.width {
        column += match right.width - column {
            4.. if const { S::PANEL >= 4 } => panel::<S, INTEGER, 4>(simd, left, right, output, column),
            3 if const { S::PANEL >= 4 } => panel::<S, INTEGER, 3>(simd, left, right, output, column),
            _ => panel::<S, INTEGER, 1>(simd, left, right, output, column),
        };
    }
}

/// Returns its width.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]
fn panel<S: Simd, const INTEGER: bool, const WIDTH: usize>(
    s: S,
    left: Factor,
    right: Factor,
    output: &mut [Lanes],
    column: usize,
) -> usize {
    let (pieces, strips, width) =
        (floats(left.rows).as_chunks::<HEIGHT>().0, left.width * LANES / HEIGHT, right.width);
    let (row_units, column_units) = (floats(left.units.unwrap_or_default()), right.units.unwrap_or_default());
    let rows = pieces.len() / strips;
    for (strip, output) in output.chunks_exact_mut(HEIGHT * width).enumerate() {
        let mut sums = [[s.splat(0.0); WIDTH]; HEIGHT];
        for row in 0..rows {
            let (a, b) = (&pieces[row * strips + strip], &right.rows[row * width + column..][..WIDTH]);
            for r in 0..HEIGHT {
                for c in 0..WIDTH {
                    let (a, b, sum) = (s.splat(a[r]), s.load(&b[c]), sums[r][c]);
                    sums[r][c] = if INTEGER { s.dot_pairs(a, b, sum) } else { s.mul_add(a, b, sum) };
                }
            }
        }
        for r in 0..HEIGHT {
            let output = &mut output[r * width + column..][..WIDTH];
            for c in 0..WIDTH {
                output[c] = s.store(if INTEGER {
                    let unit =
                        s.mul(s.splat(row_units[strip * HEIGHT + r]), s.load(&column_units[column + c]));
                    s.mul_add(s.to_float(sums[r][c]), unit, s.load(&output[c]))
                } else {
                    s.add(s.load(&output[c]), sums[r][c])
                });
            }
        }
    }
    WIDTH
}

/// Makes the rows orthonormal, each keeping its direction as far as those before it allow.
#[inline(always)]
pub fn orthonormalise<S: Simd>(s: S, rows: &mut [Lanes], width: usize) {
    #[inline(always)]
    fn dot<S: Simd>(s: S, a: &[Lanes], b: &[Lanes]) -> f32 {
        let mut sum = s.splat(0.0);
        for (a, b) in a.iter().zip(b) {
            sum = s.mul_add(s.load(a), s.load(b), sum);
        }
        let Lanes(mut lanes) = s.store(sum);
        for half in [8, 4, 2, 1] {
            (0..half).for_each(|at| lanes[at] += lanes[at + half]);
        }
        lanes[0]
    }
    for start in (0..rows.len()).step_by(width) {
        let (row, later) = rows[start..].split_at_mut(width);
        let scale = s.splat((dot(s, row, row) + 1e-30).sqrt().recip());
        for lanes in row.iter_mut() {
            *lanes = s.store(s.mul(s.load(lanes), scale));
        }
        for other in later.chunks_exact_mut(width) {
            let share = s.splat(-dot(s, row, other));
            for (lanes, along) in other.iter_mut().zip(&*row) {
                *lanes = s.store(s.mul_add(s.load(along), share, s.load(lanes)));
            }
        }
    }
}
