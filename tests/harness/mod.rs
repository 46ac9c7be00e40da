//! Matches and regression scripts.

mod balance;
mod engine_processes;
mod matches;
mod regress;
