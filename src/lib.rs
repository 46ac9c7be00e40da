//! A Go engine that speaks the Go Text Protocol.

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
