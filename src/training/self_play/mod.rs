//! `kalpa learn`: teaching a graph network any rules, by self-play.
//!
//! The `curriculum` chooses a game and a board, and `play` makes an `episode` of it. The `source` hands that to the
//! learner, or to other machines in a `shard`. Now and then a `gating` match decides whether the student replaces the
//! saved network. `run` ties these together.

mod curriculum;
mod episode;
mod grounding;
mod play;
mod shard;
mod gating;
mod source;
mod run;

pub use curriculum::WeightedRules;
pub use run::{RunEnd, TrainingStatus, learn};
#[cfg(any(test, fuzzing))]
pub use shard::parse as parse_episodes;
pub use source::SelfPlayConfig;
