//! The ways in which clients talk to the engine: GTP, KataGo's JSON `analysis` protocol, and the browser board.

pub mod katago_config;
pub mod gtp;
pub mod analysis;
pub mod web;
