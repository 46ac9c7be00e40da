//! Matrix products in vector registers.

use std::hint::black_box;

use super::quantise::NumberFormat;
use super::{LANES, Lanes, Simd, extent, unroll};

/// Rows of output kept in registers.
pub const MAX_ROWS: usize = 6;
const MAX_PANEL: usize = 4;

/// Where vector `column` of row `row` lies in a right-hand matrix of `depth` rows and `width` vectors.
///
/// The matrix is cut into upright panels, `panel` vectors wide, so that a product reads it front to back.
pub fn panel_index(panel: usize, depth: usize, width: usize, row: usize, column: usize) -> usize {
    let start = column - column % panel;
    start * depth + row * panel.min(width - start) + (column - start)
}

#[derive(Clone, Copy)]
pub struct Left<'a> {
    /// That of the right side too.
    pub format: NumberFormat,
    pub values: &'a [f32],
    pub stride: usize,
    pub rows: usize,
    /// For integers, what one unit is worth in each row.
    pub units: &'a [f32],
}

#[derive(Clone, Copy, Default)]
pub struct Right<'a> {
    /// Laid out by [`panel_index`].
    pub lanes: &'a [Lanes],
    /// Its rows, and the places that are read from each row on the left.
    pub depth: usize,
    pub width: usize,
    /// For integers, what one unit is worth in each column. With none, the sums stay integers.
    pub units: &'a [Lanes],
    /// For bytes, the integer that each column's sums start from, or each run's in `short_sums`. With none, zero.
    pub starts: &'a [Lanes],
    /// For integers, what is added to each column's results, if anything.
    pub biases: &'a [Lanes],
    /// Weights to fetch meanwhile, if not the next panel.
    pub ahead: &'a [Lanes],
}

impl Right<'_> {
    /// What to fetch while so many columns are multiplied: where it starts, and its bytes.
    #[inline(always)]
    pub(super) fn prefetch_span(&self, column: usize, columns: usize) -> (*const u8, usize) {
        let (start, share) = match self.ahead.len() {
            0 => (self.lanes.as_ptr().wrapping_add(columns * self.depth), self.depth),
            length => (self.ahead.as_ptr(), length / self.width),
        };
        (start.wrapping_add(column * share).cast(), columns * share * size_of::<Lanes>())
    }
}

/// `output = left * right`.
pub struct Product<'a> {
    pub left: Left<'a>,
    pub right: Right<'a>,
    pub output: &'a mut [Lanes],
    pub output_stride: usize,
    /// Whether it is `+=`.
    pub adds: bool,
}

#[inline(always)]
pub fn multiply<S: Simd>(simd: S, product: &mut Product) {
    for column in (0..product.right.width).step_by(S::PANEL) {
        let width = S::PANEL.min(product.right.width - column);
        match product.left.format {
            NumberFormat::Floats => any_panel::<S, 1>(simd, product, column, width),
            NumberFormat::Words if const { S::INTEGERS } => any_panel::<S, 2>(simd, product, column, width),
            NumberFormat::Bytes | NumberFormat::Signed if const { S::BYTES } => {
                any_panel::<S, 4>(simd, product, column, width)
            }
            format => unreachable!("these kernels have no {format:?}"),
        }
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
            let &mut Product {
                left,
                right: Right { lanes, depth, units, starts, biases, .. },
                output_stride,
                adds,
                ..
            } = product;
            let (rows, has_units) = (left.rows, PACKED > 1 && !units.is_empty());
            let (right, (ahead, bytes)) =
                (&lanes[column * depth..][..WIDTH * depth], product.right.prefetch_span(column, WIDTH));
            // Strips of nearly equal height: a thin last one would leave the multipliers idle.
            let strips = rows.div_ceil(MAX_ROWS);
            let (height, taller) = (rows / strips, rows % strips);
            let mut panel = Panel::<WIDTH> {
                left: &left.values[..extent(rows, left.stride, depth)],
                left_stride: left.stride,
                right: right.as_chunks().0,
                units: if has_units { units[column..].first_chunk().zip(Some(left.units)) } else { None },
                starts: or_zeros(starts, column),
                biases: or_zeros(biases, column),
                adds,
                output: &mut product.output[column..][..extent(rows, output_stride, WIDTH)],
                output_stride,
                ahead,
                step: bytes.div_ceil(depth * strips),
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

#[inline(always)]
fn or_zeros<const WIDTH: usize>(lanes: &[Lanes], column: usize) -> &[Lanes; WIDTH] {
    lanes.get(column..).and_then(<[_]>::first_chunk).unwrap_or(&const { [Lanes([0.0; LANES]); WIDTH] })
}

/// One panel's share of a product.
struct Panel<'a, const WIDTH: usize> {
    left: &'a [f32],
    left_stride: usize,
    right: &'a [[Lanes; WIDTH]],
    /// Of the columns and of the rows.
    units: Option<(&'a [Lanes; WIDTH], &'a [f32])>,
    starts: &'a [Lanes; WIDTH],
    biases: &'a [Lanes; WIDTH],
    adds: bool,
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
    unsafe fn strip<S: Simd, const PACKED: usize, const HEIGHT: usize>(&mut self, simd: S, row: usize) {
        let (mut left, mut sums) = ([self.left.as_ptr(); MAX_ROWS], [[simd.splat(0.0); MAX_PANEL]; MAX_ROWS]);
        // Hiding the stride gives each row a register. Otherwise the inner loop keeps adding strides up.
        unroll!(r < HEIGHT, { left[r] = black_box(left[r].wrapping_add((row + r) * self.left_stride)) });
        if PACKED == 4 {
            unroll!(r < HEIGHT, {
                unroll!(c < WIDTH, { sums[r][c] = simd.load(&self.starts[c]) });
            });
        }
        for (k, right) in self.right.iter().enumerate() {
            simd.prefetch(self.ahead);
            self.ahead = self.ahead.wrapping_add(self.step);
            unroll!(r < HEIGHT, {
                // SAFETY: the row is in `left`, and has a value for each row of `right`.
                let a = simd.splat(unsafe { *left[r].add(k) });
                unroll!(c < WIDTH, {
                    sums[r][c] = dot::<S, PACKED>(simd, a, simd.load(&right[c]), sums[r][c])
                });
            });
        }
        let (output, stride) = (self.output.as_mut_ptr(), self.output_stride);
        // Each sum is stored as soon as it is ready, since the stores take longest.
        macro_rules! finish {
            (|$r:ident, $c:ident, $target:ident| $result:expr) => {
                unroll!($r < HEIGHT, {
                    let start = output.wrapping_add((row + $r) * stride).cast::<[Lanes; WIDTH]>();
                    // SAFETY: the row is in `output`, and is `WIDTH` long.
                    let targets = unsafe { &mut *start };
                    unroll!($c < WIDTH, {
                        let $target = simd.load(&targets[$c]);
                        targets[$c] = simd.store($result);
                    });
                });
            };
        }
        let Some((column_units, row_units)) = self.units.filter(|_| PACKED > 1) else {
            if self.adds {
                finish!(|r, c, before| simd.add(sums[r][c], before));
            } else {
                finish!(|r, c, _before| sums[r][c]);
            }
            return;
        };
        let (row_units, biases) = (&row_units[row..row + HEIGHT], self.biases);
        macro_rules! scaled {
            ($r:ident, $c:ident, $addend:expr) => {{
                let sum = simd.mul(simd.to_float(sums[$r][$c]), simd.splat(row_units[$r]));
                simd.mul_add(sum, simd.load(&column_units[$c]), $addend)
            }};
        }
        if self.adds {
            finish!(|r, c, before| scaled!(r, c, simd.add(before, simd.load(&biases[c]))));
        } else {
            finish!(|r, c, _before| scaled!(r, c, simd.load(&biases[c])));
        }
    }
}

/// Adds the dot product of the `PACKED` numbers in each lane.
#[inline(always)]
pub(super) fn dot<S: Simd, const PACKED: usize>(
    simd: S,
    a: S::Vector,
    b: S::Vector,
    sum: S::Vector,
) -> S::Vector {
    match const { PACKED } {
        4 => simd.dot_quads(a, b, sum),
        2 => simd.dot_pairs(a, b, sum),
        _ => simd.mul_add(a, b, sum),
    }
}
