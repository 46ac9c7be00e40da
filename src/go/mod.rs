//! The game of Go and its variants, with no player: boards, rules, the referee, clocks, records and simple tactics.
//!
//! To follow a move, read `board/chains.rs`, `game/plan.rs` and `game/commit.rs`.

pub mod random;
pub mod topology;
pub mod rules;
pub mod board;
pub mod game;
pub mod clock;
pub mod records;
pub mod tactics;
