//! Attention between the points of a board, with rotary position encoding.
//!
//! In integers, queries and keys are scaled by their lengths, as in any product. A point's weights are scaled to a
//! total of [`WHOLE`] and each channel of the values to a maximum of that, so no sum of their products overflows.

use bytemuck::cast_slice_mut;
use rustc_hash::FxHashMap;

use super::Backend;
use super::convolver::{Tensor, run};
use super::kernels::multiply::{Product, panel_index, quantise};
use super::kernels::pointwise::exponentiate;
use super::kernels::{LANES, Lanes, Simd, dispatch, floats, floats_mut, room, vectors};
use super::model::Attention;

/// Points whose scores are held at once, so that they stay in cache on any board.
const QUERIES_AT_ONCE: usize = 12;
const WHOLE: f32 = 32_700.0;
/// Beyond this many points, the weights of evenly spread attention would be too coarse in integers.
const MOST_POINTS_IN_INTEGERS: usize = 1024;

/// The cosine and sine of each pair of channels' angle.
type Turns = [[f32; 2]];

#[derive(Default)]
pub struct Attender {
    pub queries: Tensor,
    pub keys: Tensor,
    pub values: Tensor,
    /// By a block's address: for each column and then each line of the board.
    turns: FxHashMap<usize, Box<Turns>>,
    head: Head,
}

/// What one head of one board is worked out in. Integers take half of the room that floats do.
#[derive(Default)]
struct Head {
    /// A row for each point, in whole vectors.
    rows: Vec<Lanes>,
    rounded: Vec<Lanes>,
    row_units: Vec<f32>,
    /// A column for each point.
    keys: Vec<Lanes>,
    key_units: Vec<Lanes>,
    values: Vec<Lanes>,
    value_units: Vec<Lanes>,
    scores: Vec<Lanes>,
    weights: Vec<Lanes>,
    mixed: Vec<Lanes>,
}

/// The sizes of a head, in channels, and of its board.
#[derive(Clone, Copy)]
struct Size {
    key: usize,
    value: usize,
    points: usize,
    /// The numbers that share the place of a float.
    packing: usize,
    panel: usize,
}

impl Attender {
    /// Mixes `values` by the agreement of `queries` and `keys`, for boards of `columns` by `lines`.
    pub fn attend(
        &mut self,
        backend: Backend,
        block: &Attention,
        columns: usize,
        lines: usize,
        output: &mut Tensor,
    ) {
        if !block.rotations.is_empty() {
            dispatch!(backend.kernels, |_simd| self.rotate(block, columns, lines));
        }
        let (points, group) = (columns * lines, block.heads / block.shared_heads);
        let size = Size {
            key: block.queries.outputs / block.heads,
            value: block.last.inputs / block.heads,
            points,
            packing: if backend.integers && points <= MOST_POINTS_IN_INTEGERS { 2 } else { 1 },
            panel: backend.kernels.panel(),
        };
        let stride = vectors(block.last.inputs) * LANES;
        let output = floats_mut(output.reshape(self.queries.rows, stride / LANES));
        output.chunks_exact_mut(stride).for_each(|row| row[block.last.inputs..].fill(0.0));
        for board in (0..self.queries.rows).step_by(points) {
            for number in 0..block.heads {
                let head = &mut self.head;
                if number % group == 0 {
                    dispatch!(backend.kernels, |simd| {
                        head.gather(&self.keys, board, number / group * size.key, size.key, points);
                        head.take_keys(simd, size);
                        head.gather(&self.values, board, number / group * size.value, size.value, points);
                        head.take_values(simd, size);
                    });
                }
                dispatch!(backend.kernels, |simd| {
                    head.gather(&self.queries, board, number * size.key, size.key, points);
                    head.round_rows(simd, size);
                });
                for first in (0..points).step_by(QUERIES_AT_ONCE) {
                    let output = &mut output[(board + first) * stride + number * size.value..];
                    head.answer(backend, size, first, output, stride);
                }
            }
        }
    }

    /// Turns each pair of query and key channels by an angle that depends on the point.
    #[inline(always)]
    fn rotate(&mut self, block: &Attention, columns: usize, lines: usize) {
        let turns = self
            .turns
            .entry(std::ptr::from_ref(block).addr())
            .or_insert_with(|| turns(block, columns, lines));
        let (pairs, head_pairs) = (block.rotations.len(), block.rotations.len() / block.shared_heads);
        let here: &mut Turns = &mut cast_slice_mut(room(&mut self.head.mixed, vectors(2 * pairs)))[..pairs];
        let turned =
            |[a, b]: [f32; 2], [cosine, sine]: [f32; 2]| [a * cosine - b * sine, a * sine + b * cosine];
        for row in 0..self.queries.rows {
            let (across, down) =
                (&turns[row % columns * pairs..], &turns[(columns + row / columns % lines) * pairs..]);
            for ((here, &across), &down) in here.iter_mut().zip(across).zip(down) {
                *here = turned(across, down);
            }
            for (tensor, group) in
                [(&mut self.queries, block.heads / block.shared_heads), (&mut self.keys, 1)]
            {
                let width = tensor.width;
                let channels: &mut Turns = cast_slice_mut(&mut tensor.values_mut()[row * width..][..width]);
                for (head, channels) in channels[..group * pairs].chunks_exact_mut(head_pairs).enumerate() {
                    for (pair, &turn) in channels.iter_mut().zip(&here[head / group * head_pairs..]) {
                        *pair = turned(*pair, turn);
                    }
                }
            }
        }
    }
}

fn turns(block: &Attention, columns: usize, lines: usize) -> Box<Turns> {
    let steps = (0..columns).map(|step| (0, step)).chain((0..lines).map(|step| (1, step)));
    let angles =
        steps.flat_map(|(axis, step)| block.rotations.iter().map(move |speed| step as f32 * speed[axis]));
    angles.map(|angle| [angle.cos(), angle.sin()]).collect()
}

impl Head {
    /// Fills `rows` with some channels of one board, and then a row of zeros.
    #[inline(always)]
    fn gather(&mut self, tensor: &Tensor, board: usize, start: usize, channels: usize, points: usize) {
        let width = vectors(channels);
        let (rows, last) = room(&mut self.rows, (points + 1) * width).split_at_mut(points * width);
        last.fill(Lanes::default());
        for (point, row) in rows.chunks_exact_mut(width).enumerate() {
            let (whole, rest) = tensor.row(board + point)[start..][..channels].as_chunks();
            row.iter_mut().zip(whole).for_each(|(lanes, whole)| lanes.0 = *whole);
            if let Some(lanes) = row.get_mut(whole.len()) {
                *lanes = Lanes::default();
                lanes.0[..rest.len()].copy_from_slice(rest);
            }
        }
    }

    /// For rows of queries or keys.
    #[inline(always)]
    fn round_rows<S: Simd>(&mut self, simd: S, Size { key, points, packing, .. }: Size) {
        let length = points * vectors(key);
        let units = room(&mut self.row_units, points);
        if S::INTEGERS && packing == 2 {
            let rounded = cast_slice_mut(room(&mut self.rounded, length.div_ceil(2)));
            quantise(simd, &self.rows[..length], vectors(key), rounded, units, 1);
        }
    }

    #[inline(always)]
    fn take_keys<S: Simd>(&mut self, simd: S, size @ Size { key, points, packing, panel, .. }: Size) {
        self.round_rows(simd, size);
        let (width, depth, stride) = (vectors(points), key.div_ceil(packing), vectors(key) * LANES / packing);
        // The scores come out as powers of two.
        let scale = std::f32::consts::LOG2_E / (key as f32).sqrt();
        if packing == 1 {
            floats_mut(&mut self.rows)[..points * stride].iter_mut().for_each(|channel| *channel *= scale);
        }
        let units = floats_mut(room(&mut self.key_units, width));
        units.iter_mut().zip(&self.row_units[..points]).for_each(|(unit, row)| *unit = row * scale);
        let (rows, keys) = (
            floats(if packing == 2 { &self.rounded } else { &self.rows }),
            room(&mut self.keys, depth * width),
        );
        for (column, rows) in rows[..points * stride].chunks(LANES * stride).enumerate() {
            let first = panel_index(panel, depth, width, 0, column);
            let step = panel_index(panel, depth, width, 1, column) - first;
            for (lane, row) in rows.chunks_exact(stride).enumerate() {
                for (target, &channel) in keys[first..].iter_mut().step_by(step).zip(&row[..depth]) {
                    target.0[lane % LANES] = channel;
                }
            }
        }
    }

    #[inline(always)]
    fn take_values<S: Simd>(&mut self, simd: S, Size { value, points, packing, panel, .. }: Size) {
        let (width, depth) = (vectors(value), points.div_ceil(packing));
        let (values, units) = (room(&mut self.values, depth * width), room(&mut self.value_units, width));
        for (column, unit) in units.iter_mut().enumerate() {
            let (rows, place) = (&self.rows[column..], |row| panel_index(panel, depth, width, row, column));
            if !S::INTEGERS || packing == 1 {
                (0..points).for_each(|point| values[place(point)] = rows[point * width]);
                continue;
            }
            let mut most = simd.splat(1e-20);
            for point in 0..points {
                let value = simd.load(&rows[point * width]);
                most = simd.max(most, simd.max(value, simd.sub(simd.splat(0.0), value)));
            }
            *unit = simd.store(simd.mul(most, simd.splat(1.0 / (WHOLE * WHOLE))));
            let scale = simd.div(simd.splat(WHOLE), most);
            for pair in 0..depth {
                let (even, odd) =
                    (simd.load(&rows[2 * pair * width]), simd.load(&rows[(2 * pair + 1) * width]));
                values[place(pair)] = simd.pair_up(simd.mul(even, scale), simd.mul(odd, scale));
            }
        }
    }

    /// Writes the mixtures of the points from `first` on, to rows that are `stride` apart.
    fn answer(&mut self, backend: Backend, size: Size, first: usize, output: &mut [f32], stride: usize) {
        let Size { key, value, points, packing, .. } = size;
        let (rows, width, in_integers) = (QUERIES_AT_ONCE.min(points - first), vectors(points), packing == 2);
        let (scores, left_stride) = (room(&mut self.scores, rows * width), vectors(key) * LANES / packing);
        let product = Product {
            left: &floats(if in_integers { &self.rounded } else { &self.rows })[first * left_stride..],
            left_stride,
            rows,
            depth: key.div_ceil(packing),
            right: &self.keys,
            width,
            units: in_integers.then(|| (&self.row_units[first..], &self.key_units[..])),
            output: scores,
            output_stride: width,
        };
        run(backend, product);
        let (mut shares, weights) =
            ([1.0; QUERIES_AT_ONCE], room(&mut self.weights, (rows * width).div_ceil(2)));
        dispatch!(backend.kernels, |simd| for (row, scores) in scores.chunks_exact_mut(width).enumerate() {
            floats_mut(scores)[points..].fill(f32::MIN);
            if !in_integers {
                shares[row] = exponentiate::<_, true>(simd, scores).recip();
                continue;
            }
            let scale = simd.splat(WHOLE / exponentiate::<_, false>(simd, scores));
            for (weights, score) in cast_slice_mut(weights)[row * width..].iter_mut().zip(&*scores) {
                *weights = simd.round(simd.mul(simd.load(score), scale));
            }
        });
        let mixed = room(&mut self.mixed, rows * vectors(value));
        let product = Product {
            left: floats(if in_integers { weights } else { scores }),
            left_stride: width * LANES / packing,
            rows,
            depth: points.div_ceil(packing),
            right: &self.values,
            width: vectors(value),
            units: in_integers.then_some((&shares[..], &self.value_units[..])),
            output: mixed,
            output_stride: vectors(value),
        };
        run(backend, product);
        dispatch!(
            backend.kernels,
            |_simd| for (row, mixed) in mixed.chunks_exact(vectors(value)).enumerate() {
                let target = output[row * stride..][..value].iter_mut();
                target.zip(floats(mixed)).for_each(|(target, sum)| *target = sum * shares[row]);
            }
        );
    }
}
