//! Reading one fight: whether some stones live, and how.
//!
//! A [`Question`] is asked in an `arena`, the part of the board that `region` finds to matter. A [`Fight`] gives the
//! rules there. A [`Trial`] of a claim is what the prover searches, and `safety` is what it sees without search. An
//! [`Estimate`] says what is likely. The [`Guide`], a network, steers both, and never stands in for a proof. A
//! [`Study`] puts them together.

mod arena;
mod estimate;
pub mod exchange;
mod fight;
mod guide;
mod ordering;
mod question;
pub mod region;
mod safety;
mod set;
mod study;
#[cfg(test)]
mod tests;
mod trial;

pub use arena::Region;
pub use estimate::{FightSearch, RatedMove};
pub use fight::{Fight, KoRules, Move, Position};
pub use guide::{FightEvaluator, NODES_PER_EVAL};
pub use question::{Aim, Grade, Question, Side};
pub use safety::sure_points;
pub use set::{CAPACITY, Set, bit};
pub use study::{Certainty, LocalSolver, SolverConfig, Verdict};
pub use trial::{Claim, LifeGame};
