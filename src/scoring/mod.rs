//! Judges finished positions: dead stones, seki, and the status of a chain. Start at [`judge`], which gives the dead list.
//!
//! Everything begins with a [`Survey`], made of Benson's algorithm, playouts and a network. `hypothetical` play then proves what it
//! can, for the Japanese `status` of a chain and for the `pass_check`. `seki` finds the sekis on a board, `nil` solves a
//! seki's matrix, and `census` lists such matrices.

pub mod nil;
pub mod census;
mod survey;
mod hypothetical;
mod borders;
pub mod status;
pub mod seki;
mod dead_stones;
pub mod pass_check;

pub use crate::solver::prover::Stop;
pub use borders::Borders;
pub use dead_stones::{Judgement, is_finished, judge};
pub use survey::Survey;
