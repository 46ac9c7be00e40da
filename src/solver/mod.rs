//! Proofs and reading: one `prover`, which serves `local` fights, `tsumego` and the `exact` values of small games.

pub mod prover;
pub mod local;
pub mod tsumego;
pub mod exact;
