//! The integration tests, as one binary with a folder for each module of the source. `data/` holds their files.

pub mod common;

mod cli;
mod engine;
mod go;
mod harness;
mod layers;
mod network;
mod protocol;
mod scoring;
mod signature;
mod solver;
mod training;
