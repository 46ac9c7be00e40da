//! A transformer's matrices, with their channels chosen and ordered for the kernels.

use crate::network::katago::model::{Attention, Convolution, FeedForward};
use crate::network::kernels::packing::{Packed, pack};
use crate::network::kernels::{Backend, LANES, Lanes, vectors};

/// A hidden channel is left out if its weights can add no more than this share of what the strongest can.
const DEAD: f32 = 1e-9;

/// The old channel that each new one is, if any.
type ChannelOrder = Vec<Option<usize>>;

fn unchanged(channels: usize) -> ChannelOrder {
    (0..channels).map(Some).collect()
}

fn arranged(
    backend: Backend,
    matrix: &Convolution,
    inputs: &ChannelOrder,
    outputs: &ChannelOrder,
    factor: f32,
) -> Packed {
    let mut weights = vec![0.0; inputs.len() * outputs.len()];
    for (row, input) in weights.chunks_exact_mut(outputs.len()).zip(inputs) {
        let Some(old) = input.map(|input| &matrix.weights[input * matrix.outputs..]) else { continue };
        row.iter_mut().zip(outputs).for_each(|(new, at)| *new = at.map_or(0.0, |at| factor * old[at]));
    }
    pack(&weights, [1, inputs.len(), outputs.len()], 1, backend.kernels, backend.format(inputs.len()))
}

impl Convolution {
    /// For a size of 1.
    pub fn as_matrix(&self, backend: Backend) -> &Packed {
        let (shape, format) = ([1, self.inputs, self.outputs], backend.format(self.inputs));
        self.packed[usize::from(backend.bytes)]
            .get_or_init(|| pack(&self.weights, shape, 1, backend.kernels, format))
    }
}

impl FeedForward {
    /// For values, gates and the output, without the hidden channels that training has left dead.
    pub fn packed(&self, backend: Backend) -> &[Packed; 3] {
        self.packed[usize::from(backend.bytes)].get_or_init(|| {
            let Self { values, gates, last, .. } = self;
            let larger = |most: f32, weight: &f32| if weight.abs() > most { weight.abs() } else { most };
            let mut reach: Vec<_> =
                last.weights.chunks_exact(last.outputs).map(|row| row.iter().fold(0.0, larger)).collect();
            for matrix in [values, gates] {
                let mut most = vec![0.0; reach.len()];
                for row in matrix.weights.chunks_exact(reach.len()) {
                    most.iter_mut().zip(row).for_each(|(most, weight)| *most = larger(*most, weight));
                }
                reach.iter_mut().zip(most).for_each(|(reach, most)| *reach *= most);
            }
            let least = DEAD * reach.iter().fold(0.0, larger);
            let alive = (0..reach.len()).filter(|&channel| reach[channel] >= least).map(Some).collect();
            let trunk = unchanged(last.outputs);
            [(values, &trunk, &alive), (gates, &trunk, &alive), (last, &alive, &trunk)]
                .map(|(matrix, inputs, outputs)| arranged(backend, matrix, inputs, outputs, 1.0))
        })
    }
}

impl Attention {
    fn key_size(&self) -> usize {
        self.queries.outputs / self.heads
    }

    /// The vectors of a head's queries or keys: those of its even channels, and then as many of its odd ones.
    pub fn key_width(&self) -> usize {
        2 * vectors(self.key_size().div_ceil(2))
    }

    pub fn value_width(&self) -> usize {
        vectors(self.last.inputs / self.heads)
    }

    /// For queries, keys, values and the output, with each head in whole vectors.
    pub fn packed(&self, backend: Backend) -> &[Packed; 4] {
        self.packed[usize::from(backend.bytes)].get_or_init(|| {
            let in_heads = |heads: usize, size: usize, head: &[usize]| -> ChannelOrder {
                let place = |start| head.iter().map(move |&at| (at < size).then_some(start + at));
                (0..heads * size).step_by(size).flat_map(place).collect()
            };
            let (half, key_size) = (self.key_width() / 2 * LANES, self.key_size());
            let key: Vec<_> = (0..2 * half).map(|at| 2 * (at % half) + at / half).collect();
            let value: Vec<_> = (0..self.value_width() * LANES).collect();
            let keys = |heads| in_heads(heads, key_size, &key);
            let values = |heads| in_heads(heads, self.last.inputs / self.heads, &value);
            let trunk = unchanged(self.last.outputs);
            // The softmax uses powers of two, so the scores are scaled to that base.
            let scale = std::f32::consts::LOG2_E / (key_size as f32).sqrt();
            [
                arranged(backend, &self.queries, &trunk, &keys(self.heads), scale),
                arranged(backend, &self.keys, &trunk, &keys(self.shared_heads), 1.0),
                arranged(backend, &self.values, &trunk, &values(self.shared_heads), 1.0),
                arranged(backend, &self.last, &values(self.heads), &trunk, 1.0),
            ]
        })
    }

    /// Rotary position embedding: the cosine and sine of the angle for each pair of key channels, for each column and
    /// then each line.
    pub fn rope_table(&self, columns: usize, lines: usize) -> Vec<[Lanes; 2]> {
        let mut table = Vec::new();
        for (axis, step) in (0..columns).map(|step| (0, step)).chain((0..lines).map(|step| (1, step))) {
            for speeds in
                self.rotations.chunks(self.key_size().div_ceil(2)).flat_map(|head| head.chunks(LANES))
            {
                let angle = |lane: usize| speeds.get(lane).map_or(0.0, |speed| step as f32 * speed[axis]);
                table.push(
                    [libm::cosf, libm::sinf].map(|part| Lanes(std::array::from_fn(|lane| part(angle(lane))))),
                );
            }
        }
        table
    }
}
