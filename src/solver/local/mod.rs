//! Reads one local fight: whether some stones live, and how. Start at [`LocalSolver`], which puts the rest together.
//!
//! A [`Question`] is asked in a [`Region`] of the board, and a [`Fight`] gives the rules there. The prover searches a
//! [`LifeGame`], and `static_life` tells it what needs no search. A [`FightSearch`] estimates what cannot be proved. A
//! network, the [`FightEvaluator`], orders the moves for both, but no proof rests on it. The [`FightSetting`] says what a
//! proof is worth in the real game, and the `rim` whether the region was large enough for it.

mod bitboard;
mod question;
pub mod region;
mod static_life;
mod fight;
mod setting;
mod rim;
mod move_ordering;
mod evaluator;
mod zone_table;
mod life_game;
mod fight_search;
mod local_solver;
pub mod seki_exchange;
#[cfg(test)]
mod tests;

pub use bitboard::{CAPACITY, Set, bit};
pub use evaluator::{FightEvaluator, NODES_PER_EVAL};
pub use fight::{Fight, KoRules, Move, Position};
pub use fight_search::{FightSearch, RatedMove};
pub use life_game::{Claim, LifeGame};
pub use local_solver::{LocalSolver, SolverConfig, Verdict};
pub use question::{Aim, Certainty, Grade, Question, Side};
pub use region::Region;
pub use setting::FightSetting;
pub use static_life::sure_points;
