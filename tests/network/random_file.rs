//! Writes small random networks in KataGo's format, with every kind of block that their version allows.
//! The unit tests of `src/network` share this file.

use std::io::Write;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// An uncompressed network with a trunk of `channels`. `binary` changes how it is written, not its weights.
pub fn random_file(version: usize, channels: usize, binary: bool) -> Vec<u8> {
    write_file(version, channels, binary, false)
}

/// One that takes a profile of the players, as the human SL network does.
pub fn random_human_file(channels: usize) -> Vec<u8> {
    write_file(15, channels, true, true)
}

fn write_file(version: usize, channels: usize, binary: bool, is_human: bool) -> Vec<u8> {
    let random = Xoshiro256PlusPlus::seed_from_u64((version * channels) as u64);
    // KataGo 1.16, with which a human network is compared, has no SiLU.
    let activations = if is_human { 2 } else { 3 };
    let mut file = Writer { bytes: Vec::new(), random, version, binary, layers: 0, activations };
    file.line(format!("random {version} 22 19"));
    file.since(13, "20 20 20 20 40 0.25 150");
    file.since(15, if is_human { "1 0 0 0 0 0 0 0" } else { "0 0 0 0 0 0 0 0" });
    let blocks = if version >= 17 { 7 } else { 3 };
    file.line(format!("trunk {blocks} {channels} 1 1 1 1"));
    file.since(15, if version >= 17 { "1 0 0 0 0 0" } else { "0 0 0 0 0 0" });
    file.convolution(if version == 8 { 5 } else { 3 }, 22, channels);
    file.matrix(19, channels);
    if is_human {
        file.line("profile 192");
        for inputs in [192, 20] {
            file.dense(inputs, 20);
            file.activation();
        }
        file.matrix(20, channels);
    }
    file.residual(channels);
    if version >= 17 {
        file.attention(channels, "1 1");
        file.attention(channels, "1 0");
        file.attention(channels, "0 0");
        file.feed_forward(channels, 50);
    }
    file.line("gpool_block pooled");
    file.norm(channels);
    file.pooled_layer(3, channels, 35, 9);
    file.convolution(3, 35, channels);
    file.line("nested_bottleneck_block nested 2");
    file.norm(channels);
    file.convolution(1, channels, 20);
    file.residual(20);
    file.residual(20);
    file.norm(20);
    file.convolution(1, 20, channels);
    if version >= 17 {
        file.line(format!("tip {channels} 1e-5 {} 0", channels % 2));
        file.weights(channels, 0.5, 1.5);
        file.weights(channels, -0.3, 0.3);
        file.activation();
    } else {
        file.norm(channels);
    }
    file.heads(channels);
    file.bytes
}

/// A transformer of two nested blocks, whose inner trunks have half of the `channels`.
pub fn random_transformer(name: &str, channels: usize) -> Vec<u8> {
    let random = Xoshiro256PlusPlus::seed_from_u64(channels as u64);
    let (mut file, inner) = (
        Writer { bytes: Vec::new(), random, version: 15, binary: true, layers: 0, activations: 3 },
        channels / 2,
    );
    file.line(format!("{name} 15 22 19 20 20 20 20 40 0.25 150 0 0 0 0 0 0 0 0"));
    file.line(format!("trunk 2 {channels} 1 1 1 1 0 0 0 0 0 0"));
    file.convolution(3, 22, channels);
    file.matrix(19, channels);
    for _ in 0..2 {
        file.line("nested_bottleneck_block nested 2");
        file.norm(channels);
        file.convolution(1, channels, inner);
        file.attention(inner, "1 1");
        file.feed_forward(inner, 2 * inner);
        file.norm(inner);
        file.convolution(1, inner, channels);
    }
    file.norm(channels);
    file.heads(channels);
    file.bytes
}

struct Writer {
    bytes: Vec<u8>,
    random: Xoshiro256PlusPlus,
    version: usize,
    binary: bool,
    layers: usize,
    /// How many kinds the layers take in turn.
    activations: usize,
}

impl Writer {
    fn line(&mut self, text: impl AsRef<str>) {
        writeln!(self.bytes, "{}", text.as_ref()).unwrap();
    }

    fn since(&mut self, version: usize, text: &str) {
        if self.version >= version {
            self.line(text);
        }
    }

    fn weights(&mut self, count: usize, least: f32, most: f32) {
        self.bytes.extend(if self.binary { "@BIN@" } else { "" }.bytes());
        for _ in 0..count {
            let weight = self.random.random_range(least..most);
            if self.binary {
                self.bytes.extend(weight.to_le_bytes());
            } else {
                write!(self.bytes, "{weight} ").unwrap();
            }
        }
        self.line("");
    }

    /// Weights that keep the size of a signal about the same.
    fn balanced(&mut self, inputs: usize, outputs: usize) {
        let most = (3.0 / inputs as f32).sqrt();
        self.weights(inputs * outputs, -most, most);
    }

    fn convolution(&mut self, size: usize, inputs: usize, outputs: usize) {
        self.line(format!("convolution {size} {size} {inputs} {outputs} 1 1"));
        self.balanced(size * size * inputs, outputs);
    }

    fn matrix(&mut self, inputs: usize, outputs: usize) {
        self.line(format!("matrix {inputs} {outputs}"));
        self.balanced(inputs, outputs);
    }

    fn dense(&mut self, inputs: usize, outputs: usize) {
        self.matrix(inputs, outputs);
        self.line(format!("bias {outputs}"));
        self.weights(outputs, -0.3, 0.3);
    }

    fn activation(&mut self) {
        self.layers += 1;
        self.line("activation");
        self.since(
            11,
            ["ACTIVATION_MISH", "ACTIVATION_RELU", "ACTIVATION_SILU"][self.layers % self.activations],
        );
    }

    fn norm(&mut self, channels: usize) {
        let has_scale = self.layers % 2;
        self.line(format!("norm {channels} 0.001 {has_scale} 1"));
        self.weights(channels, -0.3, 0.3);
        for _ in 0..=has_scale {
            self.weights(channels, 0.5, 1.5);
        }
        self.weights(channels, -0.3, 0.3);
        self.activation();
    }

    fn rms_norm(&mut self, channels: usize) {
        self.line(format!("rms {channels} 1e-6"));
        self.weights(channels, 0.5, 1.5);
    }

    fn residual(&mut self, channels: usize) {
        self.line("ordinary_block residual");
        for _ in 0..2 {
            self.norm(channels);
            self.convolution(3, channels, channels);
        }
    }

    fn pooled_layer(&mut self, size: usize, inputs: usize, outputs: usize, pooled: usize) {
        self.convolution(size, inputs, outputs);
        self.convolution(size, inputs, pooled);
        self.norm(pooled);
        self.matrix(3 * pooled, outputs);
        self.norm(outputs);
    }

    /// `rotation` is two flags: whether there is any, and whether it is learnt.
    fn attention(&mut self, channels: usize, rotation: &str) {
        self.line(format!("transformer_attention_block attention 4 2 12 18 {rotation}"));
        self.rms_norm(channels);
        for outputs in [48, 24, 36] {
            self.matrix(channels, outputs);
        }
        self.matrix(72, channels);
        if rotation == "1 1" {
            self.line("speeds 2 6 2");
            self.weights(24, -1.0, 1.0);
        } else if rotation == "1 0" {
            self.line("base 100");
        }
    }

    fn feed_forward(&mut self, channels: usize, hidden: usize) {
        self.line(format!("transformer_ffn_block feed {channels} {hidden} 1"));
        self.rms_norm(channels);
        self.matrix(channels, hidden);
        self.matrix(channels, hidden);
        self.matrix(hidden, channels);
    }

    fn heads(&mut self, channels: usize) {
        let policies = match self.version {
            ..12 => 1,
            16 => 4,
            _ => 2,
        };
        self.line("policy");
        self.since(17, "2 0 0 0");
        self.pooled_layer(1, channels, 12, 18);
        self.convolution(1, 12, policies);
        if self.version >= 15 {
            self.dense(54, 12);
            self.activation();
        }
        self.matrix(if self.version >= 15 { 12 } else { 54 }, policies);
        self.line("value");
        self.since(17, "0 0 0");
        self.convolution(1, channels, 14);
        self.norm(14);
        self.dense(42, 24);
        self.activation();
        self.dense(24, 3);
        self.dense(24, if self.version >= 9 { 6 } else { 4 });
        self.convolution(1, 14, 1);
    }
}
