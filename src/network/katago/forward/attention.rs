//! One head of attention on one board, which every thread fills and reads.

use std::sync::{Mutex, PoisonError, RwLock};

use crate::network::kernels::attention::{MAX_POINTS_IN_WORDS, ScoreBuffers, WideHead};
use crate::network::kernels::byte_attention::{ByteBuffers, ByteHead};
use crate::network::kernels::linear::RoundedRows;
use crate::network::kernels::quantise::NumberFormat;
use crate::network::kernels::rope::Rope;
use crate::network::kernels::{Backend, KernelSet, Lanes, dispatch, scratch};

#[derive(Default)]
pub struct AttentionHead {
    inputs: Mutex<HeadInputs>,
    /// Apart from `inputs`, which a fast thread fills for the next block while a slow one still reads this.
    packed: RwLock<(WideHead, ByteHead)>,
}

/// A row of keys and one of values for each point.
#[derive(Default)]
struct HeadInputs {
    lanes: Vec<Lanes>,
    points: usize,
    widths: [usize; 2],
}

impl HeadInputs {
    fn keys_and_values(&mut self) -> (&mut [Lanes], &mut [Lanes]) {
        let [keys, values] = self.widths.map(|width| self.points * width);
        scratch(&mut self.lanes, keys + values).split_at_mut(keys)
    }
}

#[derive(Default)]
pub struct AttentionBuffers {
    rounded: RoundedRows,
    scores: ScoreBuffers,
    bytes: ByteBuffers,
}

fn format(backend: Backend, points: usize) -> NumberFormat {
    if backend.bytes && backend.signed_bytes() == NumberFormat::Signed {
        NumberFormat::Signed
    } else if backend.integers && points <= MAX_POINTS_IN_WORDS {
        NumberFormat::Words
    } else {
        NumberFormat::Floats
    }
}

impl AttentionHead {
    /// Takes in the keys and values of some `points` of a board of `area`. Each of the `rows` starts with keys, and then
    /// values, of these `widths`.
    pub fn take_in(
        &self,
        kernels: KernelSet,
        rope: &Rope,
        (points, area): (&[usize], usize),
        rows: &[Lanes],
        widths: [usize; 2],
    ) {
        let mut inputs = self.inputs.lock().unwrap_or_else(PoisonError::into_inner);
        (inputs.points, inputs.widths) = (area, widths);
        let ((keys, values), [key_width, value_width]) = (inputs.keys_and_values(), widths);
        let stride = rows.len() / points.len();
        dispatch!(kernels, |simd| {
            rope.apply(simd, points, (rows, stride), key_width, (keys, points.iter().copied()));
            for at in 0..value_width {
                for (row, &point) in points.iter().enumerate() {
                    values[point * value_width + at] = rows[row * stride + key_width + at];
                }
            }
        });
    }

    /// Arranges the inputs that `source` holds, for [`Self::attend`].
    pub fn pack(&self, backend: Backend, source: &Self, buffers: &mut AttentionBuffers) {
        let mut inputs = source.inputs.lock().unwrap_or_else(PoisonError::into_inner);
        let (wide, bytes) = &mut *self.packed.write().unwrap_or_else(PoisonError::into_inner);
        let (kernels, points, [key_width, value_width]) = (backend.kernels, inputs.points, inputs.widths);
        let (keys, values) = inputs.keys_and_values();
        wide.points = points;
        match format(backend, points) {
            NumberFormat::Signed => bytes.load(kernels, points, keys, values),
            format => {
                let keys = buffers.rounded.of(kernels, format, keys, key_width);
                dispatch!(kernels, |simd| {
                    wide.load_keys(simd, keys);
                    wide.load_values(simd, format, values, value_width);
                });
            }
        }
    }

    /// Mixes the values for the `queries` of some `points`. The rows of `output` are `stride` apart.
    pub fn attend(
        &self,
        backend: Backend,
        (queries, points): (&[Lanes], &[usize]),
        buffers: &mut AttentionBuffers,
        output: (&mut [Lanes], usize),
    ) {
        let (wide, bytes) = &*self.packed.read().unwrap_or_else(PoisonError::into_inner);
        match format(backend, wide.points) {
            NumberFormat::Signed => {
                bytes.attend(backend.kernels, (queries, points), &mut buffers.bytes, output)
            }
            format => {
                let queries =
                    buffers.rounded.of(backend.kernels, format, queries, queries.len() / points.len());
                wide.attend(backend.kernels, queries, &mut buffers.scores, output);
            }
        }
    }
}
