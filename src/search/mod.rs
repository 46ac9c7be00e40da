//! Monte Carlo tree search.
//!
//! Start at `visit`. A `Search` belongs to one `position`: it *gathers* a leaf of the `tree`, and *applies* the value
//! that one of the `evaluators` has given it. A `selection`, PUCT or RAVE, chooses the edges on the way down. A search
//! has no thread and no clock: those come with one of the `drivers`. What is known outside the tree comes as `guidance`.
//!
//! An edge is one `Step`, credited to whoever takes it, which covers long turns and three colours. Descents are made
//! with a real `State`, so every rule holds inside the tree, superko included. Under PUCT, `transpositions` share a
//! node where `repetition` allows it.

pub mod playout;
mod params;
mod restriction;
mod sharded;
mod repetition;
mod tree;
mod transpositions;
mod ownership;
mod selection;
mod report;
mod guidance;
mod symmetry;
mod evaluators;
mod position;
mod descent;
mod visit;
mod ranking;
mod reuse;
mod drivers;
#[cfg(test)]
mod tests;

pub use drivers::gumbel::{GumbelResult, GumbelSearch};
pub use drivers::parallel::{Observer, ParallelSearch, Progress, Searcher};
pub use drivers::shared::{SharedSearch, visit_batch};
pub use drivers::stopping::Limits;
pub use evaluators::{Evaluator, GraphEvaluator, KataGoEvaluator, NetworkWork, PlayoutEvaluator};
pub use guidance::RootRanker;
pub use ownership::TreeOwnership;
pub use params::SearchParams;
pub use ranking::MAX_PV_LENGTH;
pub use report::{Candidate, Report};
pub use restriction::{ActionFilter, Restriction};
pub use selection::{ExtraStats, puct::Puct, rave::Rave};
pub use symmetry::{ListedCandidate, Symmetries};
