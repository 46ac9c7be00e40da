//! Matches and regression scripts.

mod engine_processes;
mod matches;
mod regress;
