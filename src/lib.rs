//! A Go engine that speaks the Go Text Protocol.
//!
//! The modules below are in reading order, and each imports only from those before it. To follow a move, read
//! `board/chains.rs`, `game/plan.rs` and `game/commit.rs`. To follow a `genmove`, read `engine/choice.rs`,
//! `search/worker.rs` and `playout/policy.rs`. `docs/architecture.md` gives the reasons for the design.

mod files;
mod topology;

mod rules;

mod board;

mod game;

mod sgf;

mod tactics;

mod playout;

mod network;

mod search;

mod analysis;

mod solver;

mod engine;

mod gtp;

mod referee;

mod web;

mod training;

mod cli;

pub use cli::run_command_line;
