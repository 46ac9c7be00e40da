//! Stones without the game that they came from.

use super::{Setup, State};
use crate::go::board::Board;
use crate::go::rules::Rules;

impl State {
    /// The stones of `board` as the start of a game of plain Go, for so many `players`.
    pub fn of_stones(board: &Board, players: u32) -> Self {
        let topology = board.topology();
        let rules = Rules { board: topology.shape().clone(), players, ..Rules::default() };
        let stones = topology.points().filter_map(|point| Some((point, board.stone(point)?))).collect();
        let setup = Setup { stones, ..Setup::empty(&rules) };
        Self::new(rules, topology.clone(), &setup)
    }
}
