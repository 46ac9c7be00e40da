//! Monte Carlo tree search.
//!
//! An edge is one `Step`, credited to whoever takes it, which covers long turns and three colours. Walks are made
//! with a real `State`, so every rule holds inside the tree, superko included.
//!
//! A [`Search`] belongs to one position. It *gathers* a leaf, and *applies* the value that an [`Evaluator`] has given
//! it; a [`Selection`] steers the walk. It has no thread and no clock. Those come with a driver: a [`Team`] puts
//! several threads on one position, and [`advance`] puts one thread on many, whose leaves then share a batch.
//! A [`Shared`] search is taken up by whichever threads are free. A [`Line`] plays a game against itself, with few visits a step.

pub mod playout;
mod cache;
mod evaluator;
mod extras;
mod graph_evaluator;
mod halving;
mod manner;
mod network_evaluator;
mod playout_evaluator;
mod priors;
mod puct;
mod rave;
mod report;
mod restriction;
mod reuse;
mod rounds;
mod selection;
mod shared;
mod spread;
mod symmetry;
mod team;
#[cfg(test)]
mod tests;
mod tree;
mod walk;

pub use evaluator::{Evaluator, NetworkWork};
pub use graph_evaluator::GraphEvaluator;
pub use halving::{GumbelResult, GumbelSearch};
pub use manner::SearchParams;
pub use network_evaluator::KataGoEvaluator;
pub use playout_evaluator::PlayoutEvaluator;
pub use puct::Puct;
pub use rave::Rave;
pub use report::{Candidate, MAX_PV_LENGTH, Report};
pub use restriction::{ActionFilter, Restriction};
pub use rounds::{Table, advance};
pub use selection::ExtraStats;
pub use shared::{SharedSearch, visit_batch};
pub use spread::TreeOwnership;
pub use symmetry::{ListedCandidate, Symmetries};
pub use team::{Limits, Observer, ParallelSearch, Progress, Searcher};
