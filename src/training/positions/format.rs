//! The blocks in which positions are written. `docs/training.md` gives the format, and `training/positions.py` reads it.

use super::Size;
use super::proved_line::ProvedLine;
use crate::go::game::{Action, State};
use crate::network::KataGoInputs;

const MAGIC: &[u8; 8] = b"KALPAPOS";
const VERSION: u16 = 1;
/// Bits of a point's word, above those of the input planes.
const LEGAL: u32 = 1 << 24;
const STAKE: u32 = 1 << 25;
const WINNING_PLAY: u32 = 1 << 26;

/// Positions of one size. A proved line is never split between two blocks.
#[derive(Default)]
pub struct PositionBlock {
    pub positions: usize,
    bytes: Vec<u8>,
}

impl PositionBlock {
    /// Adds the position that `inputs` describe. If it is on a proved line, `proof` has the line and its index there.
    pub fn push(&mut self, state: &State, inputs: &KataGoInputs, proof: Option<(&ProvedLine, usize)>) {
        let mut words = inputs.planes.clone();
        for &point in state.board().empties() {
            if state.check(Action::Place(point)).is_ok() {
                words[usize::from(point)] |= LEGAL;
            }
        }
        let (mut winner, mut following) = (0, 0);
        if let Some((line, index)) = proof {
            winner = if line.winner == state.to_move() { 1 } else { -1 };
            following = (line.plays.len() - index) as i16;
            line.stake.iter().for_each(|&point| words[usize::from(point)] |= STAKE);
            if let Some(&play) = line.plays.get(index).filter(|_| winner == 1) {
                words[usize::from(play)] |= WINNING_PLAY;
            }
        }
        self.bytes.extend(words.into_iter().flat_map(u32::to_le_bytes));
        self.bytes.extend(inputs.globals.into_iter().flat_map(f32::to_le_bytes));
        self.bytes.extend([winner, following].into_iter().flat_map(i16::to_le_bytes));
        self.positions += 1;
    }

    pub fn to_bytes(&self, (columns, lines): Size) -> Vec<u8> {
        let header = [VERSION, columns as u16, lines as u16, self.positions as u16].map(u16::to_le_bytes);
        [MAGIC, header.as_flattened(), &self.bytes].concat()
    }
}
