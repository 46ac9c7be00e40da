//! Files of labelled positions of one size. `docs/training.md` gives the format, and `training/shards.py` reads it.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::Size;
use crate::network::{Inputs, Prediction};

const MAGIC: &[u8; 8] = b"KALPASHD";
const VERSION: u16 = 1;
/// Steps of a policy byte for each unit of logit.
const POLICY_STEPS: f32 = 16.0;

pub struct Sample<'a> {
    pub inputs: &'a Inputs,
    /// Illegal moves have a logit of minus infinity.
    pub prediction: &'a Prediction,
}

/// Samples have one length and are only appended, so a shard can be read while it grows or after a crash.
pub struct Shard {
    file: File,
    pending: Vec<u8>,
}

impl Shard {
    /// Never replaces a shard: it took long to make, and the same seed would only give it again.
    pub fn create(folder: &Path, (columns, lines): Size, seed: u64) -> io::Result<Self> {
        let path = folder.join(format!("{columns}x{lines}-{seed}.shard"));
        let file = File::create_new(&path)
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))?;
        let header = [VERSION, columns as u16, lines as u16, Inputs::default().globals.len() as u16];
        Ok(Self {
            file,
            pending: MAGIC.iter().copied().chain(header.into_iter().flat_map(u16::to_le_bytes)).collect(),
        })
    }

    pub fn push(&mut self, &Sample { inputs, prediction }: &Sample) {
        let (bytes, outlook) = (&mut self.pending, &prediction.outlook);
        let deviation = (outlook.score_squared - outlook.score * outlook.score).max(0.0).sqrt();
        let values = [outlook.win, outlook.loss, outlook.no_result, outlook.score, deviation, outlook.lead];
        bytes.extend(inputs.planes.iter().flat_map(|bits| bits.to_le_bytes()));
        bytes.extend(inputs.globals.iter().chain(&values).flat_map(|value| value.to_le_bytes()));
        let best = prediction.policy.iter().copied().fold(f32::MIN, f32::max);
        bytes.extend(prediction.policy.iter().map(|&logit| policy_byte(logit, best)));
        bytes.extend(prediction.ownership.iter().map(|owner| (owner.tanh() * 127.0).round() as i8 as u8));
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.file.write_all(&self.pending)?;
        self.pending.clear();
        Ok(())
    }
}

/// 255 for the best move, less for worse ones, and 0 for an illegal one.
fn policy_byte(logit: f32, best: f32) -> u8 {
    if logit.is_finite() { (255.0 - (best - logit) * POLICY_STEPS).round().max(1.0) as u8 } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_illegal_move_is_written_as_zero() {
        let bytes = [3.0, 2.0, -900.0, f32::NEG_INFINITY].map(|logit| policy_byte(logit, 3.0));
        assert_eq!(bytes, [255, 239, 1, 0]);
    }
}
