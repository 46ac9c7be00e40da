//! Proofs and reading: one `prover`, which serves `local` fights, `tsumego` and the `exact` values of small games.
//! What cannot be proved is estimated by one `puct` search.

pub mod prover;
mod puct;
pub mod local;
pub mod unconditional;
pub mod tsumego;
pub mod exact;
