//! The forward pass by its definitions: direct sums in `f64`, with no vectors, tiles or fused steps.

use crate::network::katago::KataGoInputs;
use crate::network::katago::model::*;
use crate::network::kernels::floats;
use crate::network::kernels::pointwise::Activation;

/// The channels of each point, or one row for the whole board.
pub type Rows = Vec<Vec<f64>>;

/// The policy, pass, outcome, score and ownership heads.
pub fn heads(model: &KataGoModel, inputs: &KataGoInputs, columns: usize) -> [Rows; 5] {
    let oracle = Oracle { columns };
    let bits = |bits: &u32| (0..model.planes.inputs).map(|plane| f64::from(bits >> plane & 1)).collect();
    let trunk = oracle.convolve(&model.planes, &inputs.planes.iter().map(bits).collect());
    let shift = oracle.convolve(&model.globals, &vec![inputs.globals.map(f64::from).to_vec()]);
    let trunk = oracle.stack(&model.blocks, add(&trunk, &shift));
    let tip = match &model.tip {
        TrunkTip::Fixed(tip) => norm(tip, &trunk),
        TrunkTip::Rms(tip) => rms_norm(tip, &trunk),
    };
    let (policy, value) = (&model.policy, &model.value);
    let (first, mut summary) = oracle.pooled_layer(&policy.first, &policy.pooling, &tip);
    if let Some(hidden) = &policy.pass_hidden {
        summary = oracle.layer(hidden, &summary);
    }
    let values = oracle.layer(&value.first, &tip);
    let hidden = oracle.layer(&value.hidden, &pool(&values, false));
    [
        oracle.convolve(&policy.points, &first),
        oracle.convolve(&policy.pass, &summary),
        oracle.layer(&value.outcome, &hidden),
        oracle.layer(&value.score, &hidden),
        oracle.convolve(&value.ownership, &values),
    ]
}

struct Oracle {
    columns: usize,
}

impl Oracle {
    fn convolve(&self, filter: &Convolution, input: &Rows) -> Rows {
        let mut output = vec![vec![0.0; filter.outputs]; input.len()];
        for (point, sums) in output.iter_mut().enumerate() {
            for (tap, weights) in filter.weights.chunks(filter.inputs * filter.outputs).enumerate() {
                let x = (point % self.columns + tap % filter.size).checked_sub(filter.size / 2);
                let y = (point / self.columns + tap / filter.size).checked_sub(filter.size / 2);
                let place = x.filter(|&x| x < self.columns).zip(y);
                let Some(source) = place.and_then(|(x, y)| input.get(y * self.columns + x)) else { continue };
                for (value, weights) in source.iter().zip(weights.chunks(filter.outputs)) {
                    sums.iter_mut().zip(weights).for_each(|(sum, &weight)| *sum += value * f64::from(weight));
                }
            }
        }
        output
    }

    fn layer(&self, layer: &ConvLayer, input: &Rows) -> Rows {
        norm(&layer.norm, &self.convolve(&layer.convolution, input))
    }

    fn pooled_layer(&self, layer: &ConvLayer, pooling: &Pooling, input: &Rows) -> (Rows, Rows) {
        let pooled = pool(&self.layer(&pooling.layer, input), true);
        let shift = self.convolve(&pooling.to_shift, &pooled);
        (norm(&layer.norm, &add(&self.convolve(&layer.convolution, input), &shift)), pooled)
    }

    fn stack(&self, blocks: &[TrunkBlock], trunk: Rows) -> Rows {
        blocks.iter().fold(trunk, |trunk, block| add(&trunk, &self.block(block, &trunk)))
    }

    fn block(&self, block: &TrunkBlock, trunk: &Rows) -> Rows {
        match block {
            TrunkBlock::Residual { entry, first, pooling: None, last } => {
                self.convolve(last, &self.layer(first, &norm(entry, trunk)))
            }
            TrunkBlock::Residual { entry, first, pooling: Some(pooling), last } => {
                self.convolve(last, &self.pooled_layer(first, pooling, &norm(entry, trunk)).0)
            }
            TrunkBlock::Nested { entry, narrow, blocks, exit, widen } => {
                let inner = self.stack(blocks, self.convolve(narrow, &norm(entry, trunk)));
                self.convolve(widen, &norm(exit, &inner))
            }
            TrunkBlock::Attention(block) => self.attention(block, &rms_norm(&block.entry, trunk)),
            TrunkBlock::FeedForward(FeedForward { entry, values, gates, last, .. }) => {
                let input = rms_norm(entry, trunk);
                let (values, gates) = (self.convolve(values, &input), self.convolve(gates, &input));
                let gated =
                    |point: usize, channel: usize, x| activate(Activation::Silu, x) * gates[point][channel];
                self.convolve(last, &map(&values, gated))
            }
        }
    }

    fn attention(&self, block: &Attention, input: &Rows) -> Rows {
        let [queries, keys, values] =
            [&block.queries, &block.keys, &block.values].map(|to| self.convolve(to, input));
        let (key_size, value_size) = (block.queries.outputs / block.heads, block.last.inputs / block.heads);
        let mut mixed = vec![Vec::new(); input.len()];
        for head in 0..block.heads {
            let shared = head * block.shared_heads / block.heads;
            let rotated = |rows: &Rows, head: usize, point: usize| {
                let mut channels = rows[point][head * key_size..][..key_size].to_vec();
                for (pair, speed) in
                    channels.chunks_mut(2).zip(block.rotations.iter().skip(shared * key_size / 2))
                {
                    let (x, y) = ((point % self.columns) as f64, (point / self.columns) as f64);
                    let (sine, cosine) = (x * f64::from(speed[0]) + y * f64::from(speed[1])).sin_cos();
                    (pair[0], pair[1]) =
                        (pair[0] * cosine - pair[1] * sine, pair[0] * sine + pair[1] * cosine);
                }
                channels
            };
            let keys: Rows = (0..input.len()).map(|point| rotated(&keys, shared, point)).collect();
            for (point, mixed) in mixed.iter_mut().enumerate() {
                let query = rotated(&queries, head, point);
                let score = |key: &Vec<f64>| key.iter().zip(&query).map(|(a, b)| a * b).sum::<f64>();
                let weights: Vec<_> =
                    keys.iter().map(|key| (score(key) / (key_size as f64).sqrt()).exp()).collect();
                for channel in shared * value_size..(shared + 1) * value_size {
                    let sum: f64 =
                        weights.iter().zip(&values).map(|(weight, row)| weight * row[channel]).sum();
                    mixed.push(sum / weights.iter().sum::<f64>());
                }
            }
        }
        self.convolve(&block.last, &mixed)
    }
}

fn map(rows: &Rows, value: impl Fn(usize, usize, f64) -> f64) -> Rows {
    let row = |(point, row): (usize, &Vec<f64>)| {
        row.iter().enumerate().map(|(at, &x)| value(point, at, x)).collect()
    };
    rows.iter().enumerate().map(row).collect()
}

/// A single row of `terms` is added to every point.
fn add(rows: &Rows, terms: &Rows) -> Rows {
    map(rows, |point, channel, x| x + terms[point % terms.len()][channel])
}

fn activate(activation: Activation, x: f64) -> f64 {
    match activation {
        Activation::Identity => x,
        Activation::Relu => x.max(0.0),
        Activation::Mish => x * x.exp().ln_1p().tanh(),
        Activation::Silu | Activation::CoarseSilu => x / (1.0 + (-x).exp()),
    }
}

fn norm(norm: &Norm, rows: &Rows) -> Rows {
    let (scale, bias) = (floats(&norm.scale), floats(&norm.bias));
    map(rows, |_, channel, x| {
        activate(norm.activation, x * f64::from(scale[channel]) + f64::from(bias[channel]))
    })
}

fn rms_norm(rms: &RmsNorm, rows: &Rows) -> Rows {
    let means: Vec<_> =
        rows.iter().map(|row| row.iter().map(|x| x * x).sum::<f64>() / row.len() as f64).collect();
    let overall = means.iter().sum::<f64>() / means.len() as f64;
    let mean = |point: usize| if rms.whole_board { overall } else { means[point] };
    norm(&rms.norm, &map(rows, |point, _, x| x / (mean(point) + f64::from(rms.epsilon)).sqrt()))
}

fn pool(rows: &Rows, maxima: bool) -> Rows {
    let size = ((rows.len() as f64).sqrt().min(25.0) - 14.0) / 10.0;
    let value = |(kind, channel): (usize, usize)| {
        let mean = rows.iter().map(|row| row[channel]).sum::<f64>() / rows.len() as f64;
        match kind {
            0 => mean,
            1 => mean * size,
            _ if maxima => rows.iter().map(|row| row[channel]).fold(-1.0, f64::max),
            _ => mean * (size * size - 0.1),
        }
    };
    vec![(0..3).flat_map(|kind| (0..rows[0].len()).map(move |channel| (kind, channel))).map(value).collect()]
}
