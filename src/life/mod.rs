//! Life, seki and dead stones: what is proved, what is searched and what is estimated.

pub mod census;
mod hypothetical;
mod judgement;
pub mod nil;
pub mod pass_check;
#[cfg(test)]
mod samples;
pub mod seki;
mod settling;
mod shortlist;
pub mod status;
mod survey;

pub use judgement::{Judgement, judge};
pub use survey::Survey;

/// Asked often during slow work. Once it says yes it must keep to that, and the work ends with what it has.
pub type Stop<'a> = &'a dyn Fn() -> bool;
