//! Life, seki and dead stones: what is proved, what is searched and what is estimated.

pub mod census;
mod hypothetical;
mod judgement;
pub mod life;
pub mod nil;
pub mod pass_check;
#[cfg(test)]
mod samples;
pub mod seki;
mod settling;
mod survey;

pub use judgement::{Judgement, has_ordinary_captures, judge, result};
pub use survey::Survey;
