//! A transformer's matrices, with their channels chosen and ordered for the kernels.

use crate::network::katago::Lattice;
use crate::network::katago::model::{Attention, Convolution, FeedForward};
use crate::network::kernels::packing::{BLOCK, Packed, pack};
use crate::network::kernels::rope::Rope;
use crate::network::kernels::{Backend, LANES, vectors};

/// A hidden channel is left out if its weights can add no more than this share of what the strongest can.
const DEAD: f32 = 1e-9;

/// The matrix and the output that a new output is, with a factor. `None` is padding.
type Output<'a> = Option<(&'a Convolution, usize, f32)>;

fn every_output(matrix: &Convolution) -> Vec<Output<'_>> {
    (0..matrix.outputs).map(|output| Some((matrix, output, 1.0))).collect()
}

fn every_input(matrix: &Convolution) -> Vec<Option<usize>> {
    (0..matrix.inputs).map(Some).collect()
}

fn arranged(backend: Backend, inputs: &[Option<usize>], outputs: &[Output]) -> Packed {
    let mut weights = vec![0.0; inputs.len() * outputs.len()];
    for (row, input) in weights.chunks_exact_mut(outputs.len()).zip(inputs) {
        let Some(input) = input else { continue };
        for (new, old) in row.iter_mut().zip(outputs) {
            *new =
                old.map_or(0.0, |(matrix, at, factor)| factor * matrix.weights[input * matrix.outputs + at]);
        }
    }
    pack(&weights, [1, inputs.len(), outputs.len()], 1, backend.kernels, backend.format(inputs.len()))
}

impl FeedForward {
    /// The first gives a vector of values and then one of their gates, and so on. The second gives the output. Hidden
    /// channels that training has left dead are left out.
    pub fn packed(&self, backend: Backend) -> &[Packed; 2] {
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
            let alive: Vec<_> =
                (0..reach.len()).filter(|&channel| reach[channel] >= least).map(Some).collect();
            let mut outputs = Vec::new();
            for (channels, matrix) in
                alive.chunks(LANES).flat_map(|channels| [(channels, values), (channels, gates)])
            {
                outputs.extend((0..LANES).map(|lane| Some((matrix, (*channels.get(lane)?)?, 1.0))));
            }
            [
                arranged(backend, &every_input(values), &outputs),
                arranged(backend, &alive, &every_output(last)),
            ]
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

    /// The vectors of a shared head's keys and values, in whole blocks.
    pub fn shared_width(&self) -> usize {
        (self.key_width() + self.value_width()).next_multiple_of(BLOCK)
    }

    /// The first gives, for each shared head in turn, its keys and its values, and then each head's queries. Each is in
    /// whole vectors. The second gives the output.
    pub fn packed(&self, backend: Backend) -> &[Packed; 2] {
        self.packed[usize::from(backend.bytes)].get_or_init(|| {
            let (half, key_size, value_size) =
                (self.key_width() / 2 * LANES, self.key_size(), self.last.inputs / self.heads);
            let channel = |head: usize, size: usize, at: usize| (at < size).then_some(head * size + at);
            let key =
                |head| (0..2 * half).map(move |at| channel(head, key_size, 2 * (at % half) + at / half));
            let value = |head| (0..self.value_width() * LANES).map(move |at| channel(head, value_size, at));
            // The softmax uses powers of two, so the scores are scaled to that base.
            let scale = std::f32::consts::LOG2_E / (key_size as f32).sqrt();
            let mut outputs = Vec::new();
            for shared in 0..self.shared_heads {
                outputs.extend(key(shared).map(|at| Some((&self.keys, at?, 1.0))));
                outputs.extend(value(shared).map(|at| Some((&self.values, at?, 1.0))));
                outputs.resize((shared + 1) * self.shared_width() * LANES, None);
            }
            outputs.extend((0..self.heads).flat_map(key).map(|at| Some((&self.queries, at?, scale))));
            let mixed: Vec<_> = (0..self.heads).flat_map(value).collect();
            [
                arranged(backend, &every_input(&self.queries), &outputs),
                arranged(backend, &mixed, &every_output(&self.last)),
            ]
        })
    }

    /// For each shared head.
    pub fn ropes(&self, lattice: Lattice) -> impl Iterator<Item = Rope> {
        let pairs = self.rotations.len() / self.shared_heads;
        let speeds = (0..self.shared_heads).map(move |head| &self.rotations[head * pairs..][..pairs]);
        speeds.map(move |speeds| Rope::new(speeds, lattice.columns, lattice.lines))
    }
}
