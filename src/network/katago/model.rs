//! A network's layers, as its file describes them. Their shapes have been checked against each other.

use std::sync::OnceLock;

use crate::network::kernels::packing::{Packed, pack};
use crate::network::kernels::pointwise::{Activation, Affine};
use crate::network::kernels::{Backend, Lanes, floats_mut, vectors};

/// A convolution without bias. With a size of 1, also a plain matrix.
pub struct Convolution {
    pub size: usize,
    pub inputs: usize,
    pub outputs: usize,
    /// Indexed by row, column, input and output.
    pub weights: Vec<f32>,
    /// See [`Self::packed`].
    pub packed: [[OnceLock<Packed>; 2]; 2],
}

impl Convolution {
    /// The weights as the kernels read them, for tiles of `side` frequencies each way. They are made when first needed.
    pub fn packed(&self, backend: Backend, side: usize) -> &Packed {
        let (shape, format) = ([self.size, self.inputs, self.outputs], backend.format(self.inputs));
        self.packed[usize::from(format.is_signed_bytes())][usize::from(side == 5)]
            .get_or_init(|| pack(&self.weights, shape, side, backend.kernels, format))
    }
}

/// A scale and a bias for each channel, then an activation.
pub struct Norm {
    pub scale: Vec<Lanes>,
    pub bias: Vec<Lanes>,
    pub activation: Activation,
}

impl Norm {
    pub fn new(scale: &[f32], bias: &[f32], activation: Activation) -> Self {
        let padded = |values: &[f32]| {
            let mut lanes = vec![Lanes::default(); vectors(values.len())];
            floats_mut(&mut lanes)[..values.len()].copy_from_slice(values);
            lanes
        };
        Self { scale: padded(scale), bias: padded(bias), activation }
    }

    pub fn affine(&self) -> Affine<'_> {
        Affine { scale: &self.scale, bias: &self.bias, activation: self.activation }
    }
}

/// Division by the root mean square, then a [`Norm`].
pub struct RmsNorm {
    pub channels: usize,
    pub epsilon: f32,
    /// Whether the mean is over the whole board, and not over one point's channels.
    pub whole_board: bool,
    pub norm: Norm,
}

/// A convolution followed by its norm.
pub struct ConvLayer {
    pub convolution: Convolution,
    pub norm: Norm,
}

/// A side branch whose averages and maxima over the board shift the channels of a [`ConvLayer`].
pub struct Pooling {
    pub layer: ConvLayer,
    pub to_shift: Convolution,
}

/// What is added to the trunk at one step.
#[allow(clippy::large_enum_variant, reason = "a block is tiny beside its weights")]
pub enum TrunkBlock {
    Residual { entry: Norm, first: ConvLayer, pooling: Option<Pooling>, last: Convolution },
    Nested { entry: Norm, narrow: Convolution, blocks: Vec<TrunkBlock>, exit: Norm, widen: Convolution },
    Attention(Box<Attention>),
    FeedForward(FeedForward),
}

pub struct FeedForward {
    pub entry: RmsNorm,
    pub values: Convolution,
    pub gates: Convolution,
    pub last: Convolution,
    /// The second is in bytes.
    pub packed: [OnceLock<[Packed; 2]>; 2],
}

pub struct Attention {
    pub entry: RmsNorm,
    pub heads: usize,
    /// Heads of keys and values, each shared by a run of query heads.
    pub shared_heads: usize,
    pub queries: Convolution,
    pub keys: Convolution,
    pub values: Convolution,
    pub last: Convolution,
    /// Rotary position embedding: each pair of key channels' angle for each column and each row, in radians. May be
    /// empty.
    pub rotations: Vec<[f32; 2]>,
    /// The second is in bytes.
    pub packed: [OnceLock<[Packed; 2]>; 2],
}

/// The norm between the trunk and the heads.
pub enum TrunkTip {
    Fixed(Norm),
    Rms(RmsNorm),
}

pub struct PolicyHead {
    pub first: ConvLayer,
    pub pooling: Pooling,
    /// Output 0 is the policy, and output 1, if there is one, the optimistic policy.
    pub points: Convolution,
    /// From version 15, a layer between the pooled values and `pass`.
    pub pass_hidden: Option<ConvLayer>,
    pub pass: Convolution,
}

pub struct ValueHead {
    pub first: ConvLayer,
    pub hidden: ConvLayer,
    pub outcome: ConvLayer,
    pub score: ConvLayer,
    pub ownership: Convolution,
}

/// What turns the score head's outputs into points, moves and probabilities.
pub struct Multipliers {
    pub score: f32,
    pub deviation: f32,
    pub lead: f32,
    pub time_left: f32,
    pub value_error: f32,
    pub score_error: f32,
}

/// Turns the inputs of a players' profile into a value for each of the trunk's channels.
pub struct ProfileEncoder {
    pub hidden: [ConvLayer; 2],
    pub last: Convolution,
}

pub struct KataGoModel {
    pub name: String,
    pub version: usize,
    pub multipliers: Multipliers,
    /// Whether pass-alive areas are to be found as if suicide were legal.
    pub assumes_suicide: bool,
    pub planes: Convolution,
    pub globals: Convolution,
    /// Only a network that imitates people has one.
    pub profile_encoder: Option<ProfileEncoder>,
    pub blocks: Vec<TrunkBlock>,
    pub tip: TrunkTip,
    pub policy: PolicyHead,
    pub value: ValueHead,
    /// The number of weights in all.
    pub weights: usize,
}

impl KataGoModel {
    /// Whether the trunk's points meet only in attention.
    pub fn is_transformer(&self) -> bool {
        fn holds_for(blocks: &[TrunkBlock]) -> bool {
            blocks.iter().all(|block| match block {
                TrunkBlock::Residual { .. } => false,
                TrunkBlock::Nested { narrow, blocks, widen, .. } => {
                    narrow.size == 1 && widen.size == 1 && holds_for(blocks)
                }
                TrunkBlock::Attention(_) | TrunkBlock::FeedForward(_) => true,
            })
        }
        holds_for(&self.blocks)
    }
}
