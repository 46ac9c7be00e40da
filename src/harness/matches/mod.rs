//! Matches between engines.
//!
//! Start at [`series`], which hands the games of a match to threads. `match_game` referees one between `player`s, [`results`]
//! keeps them on disk and [`report`] sums them up.

pub mod handicap;
pub mod openings;
mod player;
mod random_player;
pub mod match_game;
pub mod report;
pub mod results;
pub mod series;
pub mod statistics;

pub use player::PlayerSpec;

/// FNV-1a in hexadecimal. It goes into results files, so it must be the same on every machine and for ever.
pub fn fingerprint(bytes: &[u8]) -> String {
    let mix = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, mix))
}
