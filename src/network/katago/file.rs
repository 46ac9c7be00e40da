//! KataGo's model format: a header, then each layer's name, shape and weights in a fixed order.

use std::io::{BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

use super::file_reader::Tokens;
use super::model::*;
use super::{GLOBALS, PLANES, PROFILE_INPUTS};
use crate::network::error::LoadError;
use crate::network::kernels::pointwise::Activation;

/// Our own networks start with a line of this mark and their format's version. A model follows it.
const OWN_MARK: &str = "kalpa-network ";
const OWN_FORMAT: &str = "1";
const VERSIONS: std::ops::RangeInclusive<usize> = 8..=17;
const MAX_CHANNELS: usize = 4096;
const MAX_BLOCKS: usize = 2048;
const MAX_NESTING: usize = 4;
const WIDEST_FILTER: usize = 9;

type Result<T> = std::result::Result<T, LoadError>;

/// What a file says of itself, before any layer.
pub struct ModelHeader {
    name: String,
    pub version: usize,
    multipliers: Multipliers,
    pub is_human: bool,
    assumes_suicide: bool,
}

/// Reads a model, compressed or not, with text or binary weights.
pub fn read(reader: impl BufRead) -> Result<KataGoModel> {
    parser(reader)?.model()
}

/// Reads only the start of a model.
pub fn read_header(reader: impl BufRead) -> Result<ModelHeader> {
    parser(reader)?.header()
}

fn parser<'a>(mut reader: impl BufRead + 'a) -> Result<ModelParser<BufReader<Box<dyn Read + 'a>>>> {
    if reader.fill_buf()?.starts_with(OWN_MARK.as_bytes()) {
        let mut line = Vec::new();
        reader.by_ref().take(64).read_until(b'\n', &mut line)?;
        let format = String::from_utf8_lossy(&line[OWN_MARK.len()..]);
        if format.trim() != OWN_FORMAT {
            return unsupported(format!("version {:?} of kalpa's file format", format.trim()));
        }
    }
    let stream: Box<dyn Read> = if reader.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
        Box::new(GzDecoder::new(reader))
    } else {
        Box::new(reader)
    };
    let tokens = Tokens::new(BufReader::with_capacity(1 << 16, stream));
    Ok(ModelParser { tokens, version: 0, blocks: 0 })
}

struct ModelParser<R> {
    tokens: Tokens<R>,
    version: usize,
    blocks: usize,
}

fn unsupported<T>(feature: impl Into<String>) -> Result<T> {
    Err(LoadError::Unsupported(feature.into()))
}

impl<R: BufRead> ModelParser<R> {
    fn header(&mut self) -> Result<ModelHeader> {
        let header = self.tokens.word().map(str::to_owned).and_then(|name| Ok((name, self.tokens.number()?)));
        let (name, version) = header.map_err(|error| match error {
            LoadError::Damaged { cause, .. } => LoadError::NotANetwork(cause),
            other => other,
        })?;
        if !VERSIONS.contains(&version) {
            return Err(LoadError::Version(version));
        }
        self.version = version;
        self.expect("input planes", PLANES)?;
        self.expect("global inputs", GLOBALS)?;
        let mut multipliers = [20.0, 20.0, 20.0, 20.0, 40.0, 0.25, 30.0];
        if version >= 13 {
            for multiplier in &mut multipliers {
                *multiplier = self.tokens.positive()?;
            }
        }
        let [_, score, deviation, lead, time_left, value_error, score_error] = multipliers;
        let multipliers = Multipliers { score, deviation, lead, time_left, value_error, score_error };
        let (mut is_human, mut assumes_suicide) = (false, false);
        if version >= 15 {
            is_human = match self.tokens.number::<usize>()? {
                encoder @ 2.. => return unsupported(format!("version {encoder} of the players' profiles")),
                encoder => encoder == 1,
            };
            assumes_suicide = self.tokens.flag()?;
            self.reserved(6)?;
        }
        Ok(ModelHeader { name, version, multipliers, is_human, assumes_suicide })
    }

    fn model(mut self) -> Result<KataGoModel> {
        let ModelHeader { name, version, multipliers, is_human, assumes_suicide } = self.header()?;
        self.tokens.name()?;
        let depth = self.tokens.count("blocks", MAX_BLOCKS)?;
        let channels = self.channels()?;
        // The inner widths, which each layer repeats.
        for _ in 0..4 {
            self.tokens.number::<i64>()?;
        }
        let rms_tip = version >= 15 && self.tokens.flag()?;
        if version >= 15 {
            self.reserved(5)?;
        }
        let planes = self.filter(PLANES, Some(channels))?;
        let globals = self.matrix(GLOBALS, Some(channels))?;
        let profile_encoder = is_human.then(|| self.profile_encoder(channels)).transpose()?;
        let blocks = self.stack(depth, channels, 0)?;
        let tip = if rms_tip {
            TrunkTip::Rms(self.rms_tip(channels)?)
        } else {
            TrunkTip::Fixed(self.norm(channels)?)
        };
        let policy = self.policy_head(channels)?;
        let value = self.value_head(channels)?;
        self.tokens.end()?;
        Ok(KataGoModel {
            name,
            version,
            multipliers,
            assumes_suicide,
            planes,
            globals,
            profile_encoder,
            blocks,
            tip,
            policy,
            value,
            weights: self.tokens.weights,
        })
    }

    fn profile_encoder(&mut self, channels: usize) -> Result<ProfileEncoder> {
        self.tokens.name()?;
        self.expect("inputs", PROFILE_INPUTS)?;
        let first = self.dense(PROFILE_INPUTS, None, true)?;
        let second = self.dense(first.convolution.outputs, None, true)?;
        let last = self.matrix(second.convolution.outputs, Some(channels))?;
        Ok(ProfileEncoder { hidden: [first, second], last })
    }

    /// Fields kept for later versions of the format.
    fn reserved(&mut self, count: usize) -> Result<()> {
        for _ in 0..count {
            if self.tokens.number::<i64>()? != 0 {
                return unsupported("an option from a later version of the format");
            }
        }
        Ok(())
    }

    fn channels(&mut self) -> Result<usize> {
        self.tokens.count("channels in a layer", MAX_CHANNELS)
    }

    fn expect(&mut self, things: &str, expected: usize) -> Result<()> {
        match self.tokens.number::<usize>()? {
            found if found == expected => Ok(()),
            found => Err(self.tokens.damaged(format!("it has {found} {things} where {expected} are needed"))),
        }
    }

    /// Reads a layer's numbers of inputs and outputs, and returns the second.
    fn shape(&mut self, inputs: usize, outputs: Option<usize>) -> Result<usize> {
        self.expect("inputs", inputs)?;
        match outputs {
            Some(outputs) => self.expect("outputs", outputs).map(|()| outputs),
            None => self.channels(),
        }
    }

    fn weighted(&mut self, size: usize, inputs: usize, outputs: usize) -> Result<Convolution> {
        let weights = self.tokens.weights(size * size * inputs * outputs)?;
        Ok(Convolution { size, inputs, outputs, weights, packed: Default::default() })
    }

    fn matrix(&mut self, inputs: usize, outputs: Option<usize>) -> Result<Convolution> {
        self.tokens.name()?;
        let outputs = self.shape(inputs, outputs)?;
        self.weighted(1, inputs, outputs)
    }

    /// A convolution of any odd size, as the first layer may be.
    fn filter(&mut self, inputs: usize, outputs: Option<usize>) -> Result<Convolution> {
        self.tokens.name()?;
        let height = self.tokens.count("rows in a filter", WIDEST_FILTER)?;
        let width = self.tokens.count("columns in a filter", WIDEST_FILTER)?;
        let outputs = self.shape(inputs, outputs)?;
        if (self.tokens.number::<usize>()?, self.tokens.number::<usize>()?) != (1, 1) {
            return unsupported("a dilated convolution");
        }
        if height != width || width % 2 == 0 {
            return unsupported(format!("a {width}x{height} convolution"));
        }
        self.weighted(width, inputs, outputs)
    }

    fn convolution(&mut self, inputs: usize, outputs: Option<usize>) -> Result<Convolution> {
        match self.filter(inputs, outputs)? {
            Convolution { size: size @ 4.., .. } => {
                unsupported(format!("an inner {size}x{size} convolution"))
            }
            convolution => Ok(convolution),
        }
    }

    fn activation(&mut self) -> Result<Activation> {
        self.tokens.name()?;
        if self.version < 11 {
            return Ok(Activation::Relu);
        }
        match self.tokens.word()? {
            "ACTIVATION_IDENTITY" => Ok(Activation::Identity),
            "ACTIVATION_RELU" => Ok(Activation::Relu),
            "ACTIVATION_MISH" => Ok(Activation::Mish),
            "ACTIVATION_SILU" => Ok(Activation::Silu),
            other => unsupported(format!("the activation {other:.40}")),
        }
    }

    /// Reads the name and width of a layer that has a value for each channel.
    fn per_channel(&mut self, channels: usize) -> Result<()> {
        self.tokens.name()?;
        self.expect("channels", channels)
    }

    /// A batch norm and its activation.
    fn norm(&mut self, channels: usize) -> Result<Norm> {
        self.per_channel(channels)?;
        let epsilon = self.tokens.positive()?;
        let (has_scale, has_bias) = (self.tokens.flag()?, self.tokens.flag()?);
        let (mean, variance) = (self.tokens.weights(channels)?, self.tokens.weights(channels)?);
        let mut scale = if has_scale { self.tokens.weights(channels)? } else { vec![1.0; channels] };
        let mut bias = if has_bias { self.tokens.weights(channels)? } else { vec![0.0; channels] };
        for channel in 0..channels {
            if variance[channel] + epsilon <= 0.0 {
                return Err(self.tokens.damaged("a variance is negative"));
            }
            scale[channel] /= (variance[channel] + epsilon).sqrt();
            bias[channel] -= scale[channel] * mean[channel];
        }
        Ok(Norm::new(&scale, &bias, self.activation()?))
    }

    /// A matrix and its bias, and then an activation if `activated`.
    fn dense(&mut self, inputs: usize, outputs: Option<usize>, activated: bool) -> Result<ConvLayer> {
        let convolution = self.matrix(inputs, outputs)?;
        self.per_channel(convolution.outputs)?;
        let bias = self.tokens.weights(convolution.outputs)?;
        let activation = if activated { self.activation()? } else { Activation::Identity };
        Ok(ConvLayer { convolution, norm: Norm::new(&vec![1.0; bias.len()], &bias, activation) })
    }

    fn layer(&mut self, inputs: usize) -> Result<ConvLayer> {
        let convolution = self.convolution(inputs, None)?;
        Ok(ConvLayer { norm: self.norm(convolution.outputs)?, convolution })
    }

    /// A layer with a pooling branch between its convolution and its norm.
    fn pooled_layer(&mut self, inputs: usize) -> Result<(ConvLayer, Pooling)> {
        let convolution = self.convolution(inputs, None)?;
        let layer = self.layer(inputs)?;
        if layer.convolution.size != convolution.size {
            return unsupported("a pooling branch with a filter size of its own");
        }
        let to_shift = self.matrix(3 * layer.convolution.outputs, Some(convolution.outputs))?;
        Ok((ConvLayer { norm: self.norm(convolution.outputs)?, convolution }, Pooling { layer, to_shift }))
    }

    fn rms_norm(&mut self, channels: usize) -> Result<RmsNorm> {
        self.per_channel(channels)?;
        let epsilon = self.tokens.positive()?;
        let norm = Norm::new(&self.tokens.weights(channels)?, &vec![0.0; channels], Activation::Identity);
        Ok(RmsNorm { channels, epsilon, whole_board: false, norm })
    }

    fn rms_tip(&mut self, channels: usize) -> Result<RmsNorm> {
        self.per_channel(channels)?;
        let (epsilon, whole_board) = (self.tokens.positive()?, self.tokens.flag()?);
        if self.tokens.number::<usize>()? != 0 {
            return unsupported("a norm over groups of channels");
        }
        let (scale, bias) = (self.tokens.weights(channels)?, self.tokens.weights(channels)?);
        Ok(RmsNorm { channels, epsilon, whole_board, norm: Norm::new(&scale, &bias, self.activation()?) })
    }

    fn stack(&mut self, count: usize, channels: usize, nesting: usize) -> Result<Vec<TrunkBlock>> {
        self.blocks += count;
        if self.blocks > MAX_BLOCKS {
            return Err(LoadError::TooLarge { things: "blocks", limit: MAX_BLOCKS });
        }
        if nesting > MAX_NESTING {
            return Err(LoadError::TooLarge { things: "levels of nested blocks", limit: MAX_NESTING });
        }
        (0..count).map(|_| self.block(channels, nesting)).collect()
    }

    fn block(&mut self, channels: usize, nesting: usize) -> Result<TrunkBlock> {
        let kind = self.tokens.word()?.to_owned();
        self.tokens.name()?;
        match kind.as_str() {
            "ordinary_block" | "gpool_block" => {
                let entry = self.norm(channels)?;
                let (first, pooling) = if kind == "gpool_block" {
                    self.pooled_layer(channels).map(|(first, pooling)| (first, Some(pooling)))?
                } else {
                    (self.layer(channels)?, None)
                };
                let last = self.convolution(first.convolution.outputs, Some(channels))?;
                Ok(TrunkBlock::Residual { entry, first, pooling, last })
            }
            "nested_bottleneck_block" => {
                let count = self.tokens.count("blocks", MAX_BLOCKS)?;
                let entry = self.norm(channels)?;
                let narrow = self.convolution(channels, None)?;
                let blocks = self.stack(count, narrow.outputs, nesting + 1)?;
                let exit = self.norm(narrow.outputs)?;
                let widen = self.convolution(narrow.outputs, Some(channels))?;
                Ok(TrunkBlock::Nested { entry, narrow, blocks, exit, widen })
            }
            "transformer_attention_block" => {
                self.attention(channels).map(Box::new).map(TrunkBlock::Attention)
            }
            "transformer_ffn_block" => {
                let inner = self.shape(channels, None)?;
                if !self.tokens.flag()? {
                    return unsupported("a feed-forward block without a gate");
                }
                Ok(TrunkBlock::FeedForward(FeedForward {
                    entry: self.rms_norm(channels)?,
                    values: self.matrix(channels, Some(inner))?,
                    gates: self.matrix(channels, Some(inner))?,
                    last: self.matrix(inner, Some(channels))?,
                    packed: Default::default(),
                }))
            }
            _ => unsupported(format!("a block of kind {kind:.40}")),
        }
    }

    fn attention(&mut self, channels: usize) -> Result<Attention> {
        let (heads, shared_heads) = (self.channels()?, self.channels()?);
        let (key_size, value_size) = (self.channels()?, self.channels()?);
        let (rotated, learnt) = (self.tokens.flag()?, self.tokens.flag()?);
        if heads * key_size.max(value_size) > MAX_CHANNELS {
            return Err(LoadError::TooLarge { things: "channels in a layer", limit: MAX_CHANNELS });
        }
        // Heads are padded to whole vectors, which must not take more memory than Winograd's form does.
        if key_size < 8 || value_size < 4 {
            return unsupported("heads of fewer than 8 channels");
        }
        if heads % shared_heads != 0 || (rotated && key_size % 2 != 0) {
            return Err(self.tokens.damaged("its heads do not divide evenly"));
        }
        let entry = self.rms_norm(channels)?;
        let queries = self.matrix(channels, Some(heads * key_size))?;
        let keys = self.matrix(channels, Some(shared_heads * key_size))?;
        let values = self.matrix(channels, Some(shared_heads * value_size))?;
        let last = self.matrix(heads * value_size, Some(channels))?;
        let rotations =
            if rotated { self.rotations(shared_heads, key_size / 2, learnt)? } else { Vec::new() };
        Ok(Attention {
            entry,
            heads,
            shared_heads,
            queries,
            keys,
            values,
            last,
            rotations,
            packed: Default::default(),
        })
    }

    fn rotations(&mut self, heads: usize, pairs: usize, learnt: bool) -> Result<Vec<[f32; 2]>> {
        self.tokens.name()?;
        if learnt {
            self.expect("heads", heads)?;
            self.expect("pairs", pairs)?;
            self.expect("axes", 2)?;
            return Ok(self.tokens.weights(heads * pairs * 2)?.as_chunks().0.to_vec());
        }
        // Half of the pairs follow the row and half the column, ever more slowly.
        let base = self.tokens.positive()?;
        let speed = |index: usize| base.powf(-2.0 * index as f32 / pairs as f32);
        let rotation = |pair: usize| match pair.checked_sub(pairs / 2) {
            None => [0.0, speed(pair)],
            Some(index) => [speed(index), 0.0],
        };
        Ok((0..heads * pairs).map(|index| rotation(index % pairs)).collect())
    }

    fn policy_head(&mut self, channels: usize) -> Result<PolicyHead> {
        self.tokens.name()?;
        let outputs = match self.version {
            ..12 => 1,
            12..16 => 2,
            16 => 4,
            _ => {
                let outputs = self.tokens.count("policies", 4)?;
                self.reserved(3)?;
                outputs
            }
        };
        let (first, pooling) = self.pooled_layer(channels)?;
        let points = self.convolution(first.convolution.outputs, Some(outputs))?;
        let pooled = pooling.to_shift.inputs;
        let pass_hidden = if self.version >= 15 { Some(self.dense(pooled, None, true)?) } else { None };
        let pass_inputs = pass_hidden.as_ref().map_or(pooled, |layer| layer.convolution.outputs);
        let pass = self.matrix(pass_inputs, Some(outputs))?;
        Ok(PolicyHead { first, pooling, points, pass_hidden, pass })
    }

    fn value_head(&mut self, channels: usize) -> Result<ValueHead> {
        self.tokens.name()?;
        if self.version >= 17 {
            self.reserved(3)?;
        }
        let first = self.layer(channels)?;
        let hidden = self.dense(3 * first.convolution.outputs, None, true)?;
        let outcome = self.dense(hidden.convolution.outputs, Some(3), false)?;
        let score =
            self.dense(hidden.convolution.outputs, Some(if self.version >= 9 { 6 } else { 4 }), false)?;
        let ownership = self.convolution(first.convolution.outputs, Some(1))?;
        Ok(ValueHead { first, hidden, outcome, score, ownership })
    }
}
