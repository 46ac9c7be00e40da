//! Life, seki and dead stones: what is proved, what is searched and what is estimated.

pub mod census;
pub mod nil;
