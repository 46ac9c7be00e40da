//! Life, seki and dead stones: what is proved, what is searched and what is estimated.

pub mod census;
mod hypothetical;
mod judgement;
pub mod nil;
pub mod pass_check;
pub mod seki;
mod settling;
mod shortlist;
pub mod status;
mod survey;

pub use crate::solver::prover::Stop;
pub use judgement::{Judgement, judge};
pub use survey::Survey;
