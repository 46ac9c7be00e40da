//! Teaching a graph network any rules, by self-play.
//!
//! The [`Syllabus`] chooses a game and a board. `self_play` makes an `episode` of it, whose positions join the `replay`,
//! and the `trainer` draws on that. Now and then an `exam` decides whether the student replaces the saved network. The
//! [`Course`] runs all that on every thread, and can hand episodes to other machines in `shard`s.
//!
//! A [`Drill`] teaches a network to read fights instead: `posing` makes them up, and `sparring` plays them.

mod course;
mod drill;
mod episode;
mod exam;
mod plan;
mod posing;
mod replay;
mod saves;
mod school;
mod self_play;
mod shard;
mod soap;
mod sparring;
mod syllabus;
mod trainer;
mod worker;

pub use course::{RunEnd, SelfPlayRun};
pub use drill::Drill;
pub use plan::{InitialWeights, SelfPlayConfig};
pub use posing::GeneratedProblem;
pub use school::TrainingStatus;
#[cfg(any(test, fuzzing))]
pub use shard::parse as parse_episodes;
pub use syllabus::WeightedRules;
