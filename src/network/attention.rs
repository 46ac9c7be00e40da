//! Attention between the points of a board, with rotary position encoding.

use super::Backend;
use super::convolver::{Tensor, run};
use super::kernels::multiply::{Product, panel_index};
use super::kernels::pointwise::exponentiate;
use super::kernels::{LANES, Lanes, dispatch, floats, floats_mut, room, vectors};
use super::model::Attention;

/// Points whose scores are held at once, so that they stay in cache on any board.
const QUERIES_AT_ONCE: usize = 24;

#[derive(Default)]
pub struct Attender {
    pub queries: Tensor,
    pub keys: Tensor,
    pub values: Tensor,
    /// The sine and cosine of each pair of channels, for each column and then each line of the board.
    turns: Vec<(f32, f32)>,
    head_keys: Vec<Lanes>,
    head_values: Vec<Lanes>,
    scores: Vec<Lanes>,
    mixed: Vec<Lanes>,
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
        self.rotate(block, columns, lines);
        let (points, panel) = (columns * lines, backend.kernels.panel());
        let (key_size, value_size) = (block.queries.outputs / block.heads, block.last.inputs / block.heads);
        let (score_width, value_width) = (vectors(points), vectors(value_size));
        let (group, scale) = (block.heads / block.shared_heads, (key_size as f32).sqrt().recip());
        let (query_stride, output_stride) = (self.queries.width * LANES, vectors(block.last.inputs) * LANES);
        let output = floats_mut(output.reshape(self.queries.rows, output_stride / LANES));
        output.fill(0.0);
        let keys = room(&mut self.head_keys, key_size * score_width);
        let values = room(&mut self.head_values, points * value_width);
        let scores = room(&mut self.scores, QUERIES_AT_ONCE * score_width);
        let mixed = room(&mut self.mixed, QUERIES_AT_ONCE * value_width);
        for board in (0..self.queries.rows).step_by(points) {
            for head in 0..block.heads {
                for point in if head % group == 0 { 0..points } else { 0..0 } {
                    let key = &self.keys.row(board + point)[head / group * key_size..][..key_size];
                    let first = panel_index(panel, key_size, score_width, 0, point / LANES);
                    let step = panel_index(panel, key_size, score_width, 1, point / LANES) - first;
                    for (channel, key) in key.iter().enumerate() {
                        keys[first + channel * step].0[point % LANES] = key * scale;
                    }
                    let value = &self.values.row(board + point)[head / group * value_size..][..value_size];
                    for (column, part) in value.chunks(LANES).enumerate() {
                        let target = &mut values[panel_index(panel, points, value_width, point, column)];
                        target.0[..part.len()].copy_from_slice(part);
                    }
                }
                for first in (board..board + points).step_by(QUERIES_AT_ONCE) {
                    let rows = QUERIES_AT_ONCE.min(board + points - first);
                    run(
                        backend,
                        Product {
                            left: &floats(self.queries.values())[first * query_stride + head * key_size..],
                            left_stride: query_stride,
                            rows,
                            depth: key_size,
                            right: keys,
                            width: score_width,
                            units: None,
                            output: scores,
                            output_stride: score_width,
                        },
                    );
                    let mut totals = [0.0; QUERIES_AT_ONCE];
                    for (total, scores) in totals[..rows].iter_mut().zip(scores.chunks_exact_mut(score_width))
                    {
                        floats_mut(scores)[points..].fill(f32::MIN);
                        *total = dispatch!(backend.kernels, |simd| exponentiate(simd, scores));
                    }
                    run(
                        backend,
                        Product {
                            left: floats(scores),
                            left_stride: score_width * LANES,
                            rows,
                            depth: points,
                            right: values,
                            width: value_width,
                            units: None,
                            output: mixed,
                            output_stride: value_width,
                        },
                    );
                    for (row, mixed) in mixed.chunks_exact(value_width).take(rows).enumerate() {
                        let target =
                            &mut output[(first + row) * output_stride + head * value_size..][..value_size];
                        let share = totals[row].recip();
                        target.iter_mut().zip(floats(mixed)).for_each(|(target, sum)| *target = sum * share);
                    }
                }
            }
        }
    }

    /// Turns each pair of query and key channels by an angle that depends on the point.
    fn rotate(&mut self, block: &Attention, columns: usize, lines: usize) {
        let pairs = block.rotations.len();
        if pairs == 0 {
            return;
        }
        self.turns.clear();
        for (axis, steps) in [columns, lines].into_iter().enumerate() {
            for step in 0..steps {
                self.turns.extend(block.rotations.iter().map(|speed| (step as f32 * speed[axis]).sin_cos()));
            }
        }
        let head_pairs = pairs / block.shared_heads;
        for (tensor, heads) in [(&mut self.queries, block.heads), (&mut self.keys, block.shared_heads)] {
            let (width, group) = (tensor.width, heads / block.shared_heads);
            for (row, channels) in tensor.values_mut().chunks_exact_mut(width).enumerate() {
                let across = &self.turns[row % columns * pairs..];
                let down = &self.turns[(columns + row / columns % lines) * pairs..];
                let channels = floats_mut(channels).as_chunks_mut::<2>().0;
                for (head, channels) in channels.chunks_exact_mut(head_pairs).take(heads).enumerate() {
                    let start = head / group * head_pairs;
                    for (([a, b], across), down) in
                        channels.iter_mut().zip(&across[start..]).zip(&down[start..])
                    {
                        let sine = across.0 * down.1 + across.1 * down.0;
                        let cosine = across.1 * down.1 - across.0 * down.0;
                        (*a, *b) = (*a * cosine - *b * sine, *a * sine + *b * cosine);
                    }
                }
            }
        }
    }
}
