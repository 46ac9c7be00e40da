//! Weights in the order and the number format that the matrix kernels read.

use super::kernels::multiply::{COLUMN_LENGTH, panel_index};
use super::kernels::winograd::filter_transform;
use super::kernels::{LANES, Lanes, floats, floats_mut, vectors};

/// Vectors of output channels that are finished together, so that their products stay in cache.
pub const BLOCK: usize = 4;

/// One matrix for each block of outputs and each frequency, in that order.
pub struct Packed {
    pub matrices: Vec<Lanes>,
    /// For integers, what one unit is worth in each column of each matrix.
    pub units: Vec<Lanes>,
}

/// Rows of a packed matrix for `inputs` channels.
pub fn depth(inputs: usize, integer: bool) -> usize {
    if integer { inputs.div_ceil(2) } else { inputs }
}

/// Packs for tiles of `side` frequencies each way, which is 1 for a 1x1 convolution. `weights` are
/// indexed by row, column, input and output.
pub fn pack(
    weights: &[f32],
    [size, inputs, outputs]: [usize; 3],
    side: usize,
    panel: usize,
    integer: bool,
) -> Packed {
    let (depth, columns) = (depth(inputs, integer), side * side * vectors(outputs));
    let mut packed = Packed { matrices: Vec::with_capacity(columns * depth), units: Vec::new() };
    let rows = inputs.next_multiple_of(2);
    for start in (0..outputs).step_by(BLOCK * LANES) {
        let count = (outputs - start).min(BLOCK * LANES);
        let (width, area) = (vectors(count), rows * vectors(count));
        let mut taps = vec![Lanes::default(); size * size * area];
        for (index, row) in weights.chunks_exact(outputs).enumerate() {
            let target = &mut taps[index / inputs * area + index % inputs * width..];
            floats_mut(target)[..count].copy_from_slice(&row[start..][..count]);
        }
        if size == 1 {
            packed.push(&taps, width, depth, panel, integer);
            continue;
        }
        let (mut line, mut matrix) = (vec![Lanes::default(); 3 * area], vec![Lanes::default(); area]);
        for y in 0..side {
            combine(filter_transform(side, y), &taps, &mut line);
            for x in 0..side {
                combine(filter_transform(side, x), &line, &mut matrix);
                packed.push(&matrix, width, depth, panel, integer);
            }
        }
    }
    packed
}

/// Packs a matrix of `width` vectors, whose rows come in fours, as bytes.
pub fn pack_bytes(matrix: &[Lanes], width: usize, panel: usize) -> Packed {
    let depth = matrix.len() / width / 4;
    let mut packed = Packed { matrices: vec![Lanes::default(); depth * width], units: Vec::new() };
    for column in 0..width {
        let larger = |most: [f32; LANES], row: &[Lanes]| {
            std::array::from_fn(|lane| {
                if row[column].0[lane].abs() > most[lane] { row[column].0[lane].abs() } else { most[lane] }
            })
        };
        let most = matrix.chunks_exact(width).fold([1e-24; LANES], larger);
        packed.units.push(Lanes(most.map(|most| most / 127.0)));
        let scale = most.map(|most| 127.0 / most);
        for (row, four) in matrix.chunks_exact(4 * width).enumerate() {
            let mut quads = [0; LANES];
            for (byte, row) in four.chunks_exact(width).enumerate() {
                (0..LANES).for_each(|lane| {
                    quads[lane] |= (round(row[column].0[lane] * scale[lane]) & 0xff) << (8 * byte)
                });
            }
            packed.matrices[panel_index(panel, depth, width, row, column)] = Lanes(quads.map(f32::from_bits));
        }
    }
    packed
}

/// The weighted sum of the three thirds of `parts`.
fn combine(factors: [f32; 3], parts: &[Lanes], sum: &mut [Lanes]) {
    let sum = floats_mut(sum);
    let (first, rest) = floats(parts).split_at(sum.len());
    let (second, third) = rest.split_at(sum.len());
    for (((sum, first), second), third) in sum.iter_mut().zip(first).zip(second).zip(third) {
        *sum = factors[0] * first + factors[1] * second + factors[2] * third;
    }
}

impl Packed {
    fn push(&mut self, matrix: &[Lanes], width: usize, depth: usize, panel: usize, integer: bool) {
        let start = self.matrices.len();
        self.matrices.resize(start + depth * width, Lanes::default());
        for column in 0..width {
            let first = start + panel_index(panel, depth, width, 0, column);
            let step = start + panel_index(panel, depth, width, 1, column) - first;
            let targets = self.matrices[first..].iter_mut().step_by(step).take(depth);
            if !integer {
                targets.zip(matrix.chunks_exact(width)).for_each(|(target, row)| *target = row[column]);
                continue;
            }
            let unit = column_unit(matrix, width, column);
            let scale = unit.0.map(f32::recip);
            self.units.push(unit);
            for (target, rows) in targets.zip(matrix.chunks_exact(2 * width)) {
                let (low, high) = (&rows[column].0, &rows[width + column].0);
                for lane in 0..LANES {
                    let pair = round(low[lane] * scale[lane]) | round(high[lane] * scale[lane]) << 16;
                    target.0[lane] = f32::from_bits(pair);
                }
            }
        }
    }
}

/// The smallest unit that keeps a column within its length, and each weight within 16 bits.
fn column_unit(matrix: &[Lanes], width: usize, column: usize) -> Lanes {
    let (mut sum, mut most) = ([0.0; LANES], [1e-24; LANES]);
    for row in matrix.chunks_exact(width) {
        for lane in 0..LANES {
            let square = row[column].0[lane] * row[column].0[lane];
            sum[lane] += square;
            most[lane] = if square > most[lane] { square } else { most[lane] };
        }
    }
    Lanes(std::array::from_fn(|lane| (sum[lane].sqrt() / COLUMN_LENGTH).max(most[lane].sqrt() / 32_760.0)))
}

/// The nearest integer's 16 bits. Unlike `f32::round`, this vectorises on every processor.
fn round(value: f32) -> u32 {
    (value + 12_582_912.0).to_bits() & 0xffff
}
