//! Making networks: `self_play` trains graph networks, and `positions` feeds the Go network's trainer in `training/`.

pub mod self_play;
pub mod positions;
