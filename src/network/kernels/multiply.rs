//! Matrix products, in floats, in 16-bit integers, or in bytes.
//!
//! For integers, each row on the left is scaled to a length of [`ROW_LENGTH`] and each column on the right to
//! at most [`COLUMN_LENGTH`]. By Cauchy-Schwarz no partial sum can then leave 32 bits, whatever the weights
//! and the position, so there is no calibration. Two integers share the place of one float.
//!
//! Bytes are for rows that have been rectified. Each row and each column is scaled by its largest value, and four
//! share a place.

use std::hint::black_box;

use super::{LANES, Lanes, Simd, extent};

/// The Euclidean length of a quantised row. Rounding adds at most 32 to it, and to a column's.
const ROW_LENGTH: f32 = 32_700.0;
/// The most that a quantised column's length may be.
pub const COLUMN_LENGTH: f32 = 65_400.0;
/// Rows of output kept in registers.
const MAX_ROWS: usize = 6;

/// Where vector `column` of row `row` lies in a right-hand matrix of `depth` rows and `width` vectors.
///
/// The matrix is cut into upright panels, `panel` vectors wide, so that a product reads it front to back.
pub fn panel_index(panel: usize, depth: usize, width: usize, row: usize, column: usize) -> usize {
    let start = column - column % panel;
    start * depth + row * panel.min(width - start) + (column - start)
}

/// `output = left * right`.
pub struct Product<'a> {
    pub left: &'a [f32],
    pub left_stride: usize,
    pub rows: usize,
    /// Floats, or pairs of integers, in a row of `left`.
    pub depth: usize,
    /// Laid out by [`panel_index`].
    pub right: &'a [Lanes],
    pub width: usize,
    /// For integers, what one unit is worth in each row and in each column.
    pub units: Option<(&'a [f32], &'a [Lanes])>,
    pub output: &'a mut [Lanes],
    pub output_stride: usize,
}

/// [`multiply`], with bytes.
#[inline(always)]
pub fn multiply_bytes<S: Simd>(simd: S, product: &mut Product) {
    assert!(S::BYTES);
    for column in (0..product.width).step_by(S::PANEL) {
        if const { S::BYTES } {
            any_panel::<S, 4>(simd, product, column, S::PANEL.min(product.width - column));
        }
    }
}

#[inline(always)]
pub fn multiply<S: Simd>(simd: S, product: &mut Product) {
    let mut column = 0;
    while column < product.width {
        let width = S::PANEL.min(product.width - column);
        if S::INTEGERS && product.units.is_some() {
            any_panel::<S, 2>(simd, product, column, width);
        } else {
            any_panel::<S, 1>(simd, product, column, width);
        }
        column += width;
    }
}

/// `PACKED` numbers share the place of a float.
#[inline(always)]
fn any_panel<S: Simd, const PACKED: usize>(simd: S, product: &mut Product, column: usize, width: usize) {
    // The constant condition keeps unused widths from being compiled.
    if const { S::PANEL == 1 } || width == 1 {
        panel::<S, PACKED, 1>(simd, product, column);
    } else if width == 2 {
        panel::<S, PACKED, 2>(simd, product, column);
    } else if width == 3 {
        panel::<S, PACKED, 3>(simd, product, column);
    } else {
        panel::<S, PACKED, 4>(simd, product, column);
    }
}

#[inline(always)]
fn panel<S: Simd, const PACKED: usize, const WIDTH: usize>(simd: S, product: &mut Product, column: usize) {
    simd.enable(
        #[inline(always)]
        || {
            let &mut Product { rows, depth, left_stride, output_stride, .. } = product;
            let (right, next) = product.right[column * depth..].split_at(WIDTH * depth);
            let (row_units, column_units) = product.units.unwrap_or_default();
            // Strips of nearly equal height: a thin last one would leave the multipliers idle.
            let strips = rows.div_ceil(MAX_ROWS);
            let (height, taller) = (rows / strips, rows % strips);
            let mut panel = Panel::<WIDTH> {
                left: &product.left[..extent(rows, left_stride, depth)],
                left_stride,
                right: right.as_chunks().0,
                row_units: if PACKED > 1 { &row_units[..rows] } else { &[] },
                column_units: if PACKED > 1 { &column_units[column..][..WIDTH] } else { &[] },
                output: &mut product.output[column..][..extent(rows, output_stride, WIDTH)],
                output_stride,
                ahead: next.as_ptr().cast(),
                step: size_of::<[Lanes; WIDTH]>().div_ceil(strips),
            };
            let mut row = 0;
            for index in 0..strips {
                let height = height + usize::from(index < taller);
                // SAFETY: the slices above hold `rows` rows, and the heights add up to `rows`.
                unsafe {
                    match height {
                        6 => panel.strip::<S, PACKED, 6>(simd, row),
                        5 => panel.strip::<S, PACKED, 5>(simd, row),
                        4 => panel.strip::<S, PACKED, 4>(simd, row),
                        // Only a product of under eight rows comes here.
                        _ => {
                            for row in row..row + height {
                                panel.strip::<S, PACKED, 1>(simd, row);
                            }
                        }
                    }
                }
                row += height;
            }
        },
    );
}

/// One panel's share of a product.
struct Panel<'a, const WIDTH: usize> {
    left: &'a [f32],
    left_stride: usize,
    right: &'a [[Lanes; WIDTH]],
    row_units: &'a [f32],
    column_units: &'a [Lanes],
    output: &'a mut [Lanes],
    output_stride: usize,
    /// Weights come from far caches, so each strip fetches its share of the next panel, `step` bytes at a time.
    ahead: *const u8,
    step: usize,
}

impl<const WIDTH: usize> Panel<'_, WIDTH> {
    /// Computes `HEIGHT` rows. Checking the bounds of each would slow a small network by a tenth.
    ///
    /// # Safety
    ///
    /// `left` and `output` must hold `row + HEIGHT` rows.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]
    unsafe fn strip<S: Simd, const PACKED: usize, const HEIGHT: usize>(&mut self, simd: S, row: usize) {
        let mut left = [self.left.as_ptr(); HEIGHT];
        for r in 0..HEIGHT {
            // Hiding the stride gives each row a register. Otherwise the inner loop keeps adding strides up.
            left[r] = black_box(left[r].wrapping_add((row + r) * self.left_stride));
        }
        let mut sums = [[simd.splat(0.0); WIDTH]; HEIGHT];
        for (k, right) in self.right.iter().enumerate() {
            simd.prefetch(self.ahead);
            self.ahead = self.ahead.wrapping_add(self.step);
            for r in 0..HEIGHT {
                // SAFETY: the row is in `left`, and has a value for each row of `right`.
                let a = simd.splat(unsafe { *left[r].add(k) });
                for c in 0..WIDTH {
                    let (b, sum) = (simd.load(&right[c]), sums[r][c]);
                    sums[r][c] = match PACKED {
                        4 => simd.dot_quads(a, b, sum),
                        2 => simd.dot_pairs(a, b, sum),
                        _ => simd.mul_add(a, b, sum),
                    };
                }
            }
        }
        if PACKED > 1 {
            let row_units = &self.row_units[row..row + HEIGHT];
            for r in 0..HEIGHT {
                for c in 0..WIDTH {
                    let unit = simd.mul(simd.splat(row_units[r]), simd.load(&self.column_units[c]));
                    sums[r][c] = simd.mul(simd.to_float(sums[r][c]), unit);
                }
            }
        }
        let output = self.output.as_mut_ptr();
        for r in 0..HEIGHT {
            for c in 0..WIDTH {
                // SAFETY: the row is in `output`, and is `WIDTH` long.
                unsafe { *output.add((row + r) * self.output_stride + c) = simd.store(sums[r][c]) };
            }
        }
    }
}

/// Rounds rows of `width` vectors to integers. Row `r` becomes row `r * stride` of `integers` and `units`.
#[inline(always)]
pub fn quantise<S: Simd>(
    simd: S,
    rows: &[Lanes],
    width: usize,
    integers: &mut [[i16; LANES]],
    units: &mut [f32],
    stride: usize,
) {
    let mut squares = [Lanes::default(); LANES];
    let mut target = 0;
    for group in rows.chunks(LANES * width) {
        let mut rest = group;
        for square in &mut squares {
            let Some((row, later)) = rest.split_at_checked(width) else { break };
            rest = later;
            // The start keeps the length of a row of zeros from being zero.
            let mut sum = simd.splat(1e-24);
            for lanes in row {
                sum = simd.mul_add(simd.load(lanes), simd.load(lanes), sum);
            }
            *square = simd.store(sum);
        }
        let length = simd.sqrt(simd.totals(&squares));
        let unit = simd.store(simd.mul(length, simd.splat(1.0 / ROW_LENGTH)));
        let scale = simd.store(simd.div(simd.splat(ROW_LENGTH), length));
        let mut rest = group;
        for (&unit, &scale) in unit.0.iter().zip(&scale.0) {
            let Some((row, later)) = rest.split_at_checked(width) else { break };
            rest = later;
            units[target] = unit;
            for (integers, lanes) in integers[target * width..][..width].iter_mut().zip(row) {
                *integers = simd.round(simd.mul(simd.load(lanes), simd.splat(scale)));
            }
            target += stride;
        }
    }
}

/// Rounds rows of `width` vectors, with nothing negative in them, to bytes.
#[inline(always)]
pub fn quantise_to_bytes<S: Simd>(
    simd: S,
    rows: &[Lanes],
    width: usize,
    bytes: &mut [[u8; LANES]],
    units: &mut [f32],
) {
    let mut largest = [Lanes::default(); LANES];
    for ((group, bytes), units) in
        rows.chunks(LANES * width).zip(bytes.chunks_mut(LANES * width)).zip(units.chunks_mut(LANES))
    {
        let mut start = 0;
        for most in &mut largest[..units.len()] {
            let mut vector = simd.splat(1e-12);
            for lanes in &group[start..start + width] {
                vector = simd.max(vector, simd.load(lanes));
            }
            (*most, start) = (simd.store(vector), start + width);
        }
        let most = simd.maxima(&largest);
        let (unit, scale) = (
            simd.store(simd.mul(most, simd.splat(1.0 / 255.0))),
            simd.store(simd.div(simd.splat(255.0), most)),
        );
        for (row, place) in units.iter_mut().enumerate() {
            *place = unit.0[row];
            for (bytes, lanes) in bytes[row * width..][..width].iter_mut().zip(&group[row * width..][..width])
            {
                *bytes = simd.round_to_bytes(simd.mul(simd.load(lanes), simd.splat(scale.0[row])));
            }
        }
    }
}
