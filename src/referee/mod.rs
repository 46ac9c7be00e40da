//! Judging engines and games: scripts and matches over the controller's side of GTP, and reviews of records.
//!
//! [`series`] hands out the games of a match, `contest` referees one of them between `player`s, [`results`]
//! keeps them on disk and [`report`] sums them up.

pub mod clock;
mod contest;
pub mod controller;
pub mod handicap;
pub mod junit;
pub mod openings;
mod player;
mod process;
mod random;
pub mod records;
pub mod regress;
pub mod report;
pub mod results;
pub mod review;
pub mod script;
pub mod selection;
pub mod series;
pub mod statistics;

pub use player::Entrant;

/// FNV-1a in hexadecimal. It goes into results files, so it must be the same on every machine and for ever.
fn fingerprint(bytes: &[u8]) -> String {
    let mix = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, mix))
}
