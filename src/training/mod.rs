//! Making networks.
//!
//! The `learner` trains a graph network on samples from `self_play` (`kalpa learn`) or from `fights` (`kalpa drill`).
//! The Go network is trained by the Python in `training/`, on the `positions` made here (`kalpa positions`).

pub mod learner;
pub mod self_play;
pub mod fights;
pub mod positions;
