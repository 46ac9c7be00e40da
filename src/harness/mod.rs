//! Running engines: to referee `matches` between them, to `regress` them against scripts, or to measure the `balance` of
//! a game.

pub mod controller;
pub mod matches;
pub mod regress;
pub mod balance;
