//! A graph network's forward and backward passes, for one position.

use super::inputs::{GLOBALS, GraphInputs, PLANES};
use super::matrix::{Linear, RoundingBuffers};
use super::messages::{Aggregator, PARTS, ThirdMessage, add_where_active};
use super::outputs::GraphOutputs;
use super::weights::{BOARD_HEAD, HIDDEN, NetworkSize, POINT_HEAD, Weights};
use crate::network::kernels::{Backend, LANES, Lanes, floats_mut, scratch};

/// Where the global inputs end in a summary, in vectors.
const GLOBAL: usize = GLOBALS / LANES;

/// Weights as the kernels read them.
pub struct PreparedWeights {
    size: NetworkSize,
    backend: Backend,
    forward: Vec<Linear>,
    /// The transposes, if it is for training.
    backward: Vec<Linear>,
}

impl PreparedWeights {
    pub fn new(weights: &Weights, backend: Backend) -> Self {
        let makes_messages = |at| weights.size.layers().any(|layer| layer.matrices()[0] == at);
        let matrices = weights.matrices.iter().enumerate();
        let forward = matrices.map(|(at, matrix)| Linear::new(matrix, backend, makes_messages(at))).collect();
        Self { size: weights.size, backend, forward, backward: Vec::new() }
    }

    pub fn for_training(weights: &Weights, backend: Backend) -> Self {
        let backward =
            weights.matrices.iter().map(|matrix| Linear::new(&matrix.transposed(), backend, false)).collect();
        Self { backward, ..Self::new(weights, backend) }
    }

    fn aggregator<'a>(
        &self,
        inputs: &'a GraphInputs,
        third: ThirdMessage,
        groups: &'a mut Vec<Lanes>,
    ) -> Aggregator<'a> {
        Aggregator { kernels: self.backend.kernels, inputs, third, width: self.size.channels / LANES, groups }
    }
}

/// One thread's buffers, for any network and any board.
#[derive(Default)]
pub struct GraphPass {
    /// What each layer and then the heads read at each point. Only training keeps more than the latest.
    rows: Vec<Vec<Lanes>>,
    /// What each layer reads of the whole board: the global inputs, and then sums and maxima if it pools.
    summaries: Vec<Vec<Lanes>>,
    /// The global inputs, and then the hidden layer.
    hidden: Vec<Lanes>,
    trunk: Vec<Lanes>,
    inner: Vec<Lanes>,
    messages: Vec<Lanes>,
    product: Vec<Lanes>,
    bias: Vec<Lanes>,
    groups: Vec<Lanes>,
    rounded: RoundingBuffers,
    outputs: GraphOutputs,
}

/// The heads sum over the points in such a way that a lead, in their unit, is linear in what they see.
fn head_scale(inputs: &GraphInputs) -> f32 {
    0.1 / inputs.unit_of_lead()
}

/// Spreads bits out as floats.
fn unpack(planes: &[u64], rows: &mut [Lanes]) {
    static BYTES: [[f32; 8]; 256] = {
        let (mut table, mut at) = ([[0.0; 8]; 256], 0);
        while at < 256 * 8 {
            table[at / 8][at % 8] = ((at / 8) >> (at % 8) & 1) as f32;
            at += 1;
        }
        table
    };
    for (bits, row) in planes.iter().zip(floats_mut(rows).as_chunks_mut::<8>().0.as_chunks_mut::<8>().0) {
        *row = bits.to_le_bytes().map(|byte| BYTES[usize::from(byte)]);
    }
}

fn sized(buffer: &mut Vec<Lanes>, length: usize) -> &mut [Lanes] {
    buffer.resize(length, Lanes::default());
    buffer
}

fn zeroed(buffer: &mut Vec<Lanes>, length: usize) -> &mut [Lanes] {
    buffer.clear();
    sized(buffer, length)
}

/// A summary that starts with the global inputs, and has so many `more` vectors.
fn begin<'a>(summary: &'a mut Vec<Lanes>, inputs: &GraphInputs, more: usize) -> &'a mut [Lanes] {
    let summary = sized(summary, GLOBAL + more);
    floats_mut(summary)[..GLOBALS].copy_from_slice(&inputs.globals);
    summary
}

impl GraphPass {
    pub fn forward(&mut self, network: &PreparedWeights, inputs: &GraphInputs) -> &GraphOutputs {
        let (points, width) = (inputs.planes.len(), network.size.channels / LANES);
        let (heads, kept) = (network.size.layers().count(), usize::from(!network.backward.is_empty()));
        let Self { rows, summaries, hidden, trunk, messages, bias, groups, rounded, outputs, .. } = self;
        rows.resize_with(heads + 1, Vec::new);
        summaries.resize_with(heads + 1, Vec::new);
        unpack(&inputs.planes, sized(&mut rows[0], points * PLANES / LANES));
        zeroed(trunk, points * width);
        for layer in network.size.layers() {
            let [for_messages, for_bias] = layer.matrices().map(|matrix| &network.forward[matrix]);
            let (input, mut aggregator) =
                (&rows[layer.0 * kept], network.aggregator(inputs, layer.third(), groups));
            let summary = begin(&mut summaries[layer.0], inputs, if layer.pools() { 2 * width } else { 0 });
            if layer.pools() {
                aggregator.pool(input, 1.0 / points as f32, &mut summary[GLOBAL..]);
            }
            let (messages, bias) =
                (for_messages.apply(input, messages, rounded), for_bias.apply(summary, bias, rounded));
            let output = sized(&mut rows[(layer.0 + 1) * kept], points * width);
            aggregator.forward(messages, bias, layer.adds_to_trunk().then_some(&mut trunk[..]), output);
        }

        let (last, summary) = (&rows[heads * kept], begin(&mut summaries[heads], inputs, 2 * width));
        let aggregator = network.aggregator(inputs, ThirdMessage::Group, groups);
        aggregator.pool(last, head_scale(inputs), &mut summary[GLOBAL..]);
        let Lanes(shift) = network.forward[POINT_HEAD[1]].apply(&summary[..GLOBAL], bias, rounded)[0];
        let of_points = network.forward[POINT_HEAD[0]].apply(last, messages, rounded);
        outputs.points.clear();
        let shifted = |row: &Lanes| Lanes(std::array::from_fn(|at| row.0[at] + shift[at]));
        outputs.points.extend(of_points.iter().map(shifted));
        let (hidden, sums) =
            (begin(hidden, inputs, width), network.forward[HIDDEN].apply(summary, bias, rounded));
        for (value, sum) in hidden[GLOBAL..].iter_mut().zip(sums) {
            value.0 = sum.0.map(|sum| sum.max(0.0));
        }
        outputs.board = network.forward[BOARD_HEAD].apply(hidden, bias, rounded)[0];
        outputs
    }

    /// Backpropagates the gradient `of_outputs` of the latest forward pass, and adds to each weight's `gradient`. That
    /// pass must have had the same inputs and the same network, prepared for training.
    pub fn backward(
        &mut self,
        network: &PreparedWeights,
        inputs: &GraphInputs,
        of_outputs: &GraphOutputs,
        gradient: &mut Weights,
    ) {
        let (points, width) = (inputs.planes.len(), network.size.channels / LANES);
        let (heads, kernels) = (network.size.layers().count(), network.backend.kernels);
        let Self { rows, summaries, hidden, trunk, inner, messages, product, bias, groups, rounded, .. } =
            self;
        let (matrices, mut of_bias) = (&mut gradient.matrices, vec![Lanes::default(); width]);

        matrices[BOARD_HEAD].add_product(kernels, hidden, &[of_outputs.board]);
        let of_hidden = network.backward[BOARD_HEAD].apply(&[of_outputs.board], bias, rounded);
        add_where_active(kernels, &hidden[GLOBAL..], &of_hidden[GLOBAL..], &mut of_bias);
        let (last, summary) = (&rows[heads], &summaries[heads]);
        matrices[HIDDEN].add_product(kernels, summary, &of_bias);
        let of_summary = network.backward[HIDDEN].apply(&of_bias, bias, rounded);
        let total = |sum: [f32; LANES], row: &Lanes| std::array::from_fn(|at| sum[at] + row.0[at]);
        let of_shift = Lanes(of_outputs.points.iter().fold([0.0; LANES], total));
        matrices[POINT_HEAD[1]].add_product(kernels, &summary[..GLOBAL], &[of_shift]);
        matrices[POINT_HEAD[0]].add_product(kernels, last, &of_outputs.points);
        let of_last = network.backward[POINT_HEAD[0]].apply(&of_outputs.points, product, rounded);
        let aggregator = network.aggregator(inputs, ThirdMessage::Group, groups);
        aggregator.unpool(last, head_scale(inputs), &summary[GLOBAL..], &of_summary[GLOBAL..], of_last);
        add_where_active(kernels, last, of_last, zeroed(trunk, points * width));

        for layer in network.size.layers().rev() {
            let ([for_messages, for_bias], input, summary) =
                (layer.matrices(), &rows[layer.0], &summaries[layer.0]);
            let of_sums = if layer.adds_to_trunk() { &*trunk } else { &*inner };
            let mut aggregator = network.aggregator(inputs, layer.third(), groups);
            let of_messages = scratch(messages, points * PARTS * width);
            aggregator.backward(of_sums, of_messages);
            aggregator.pool(of_sums, 1.0, &mut of_bias);
            matrices[for_messages].add_long_product(network.backend, input, of_messages, rounded);
            matrices[for_bias].add_product(kernels, summary, &of_bias);
            if layer.0 == 0 {
                break;
            }
            let of_input = network.backward[for_messages].apply(of_messages, product, rounded);
            if layer.pools() {
                let of_summary = network.backward[for_bias].apply(&of_bias, bias, rounded);
                let scale = 1.0 / points as f32;
                aggregator.unpool(input, scale, &summary[GLOBAL..], &of_summary[GLOBAL..], of_input);
            }
            let sums = if layer.adds_to_trunk() { zeroed(inner, points * width) } else { &mut trunk[..] };
            add_where_active(kernels, input, of_input, sums);
        }
    }
}
