//! Monte Carlo tree search.
//!
//! An edge is one `Step`, credited to whoever takes it, which covers long turns and three colours. Walks are made
//! with a real `State`, so every rule holds inside the tree, superko included.
//!
//! A [`Search`] belongs to one position. It *gathers* a leaf, and *applies* the value that an [`Evaluator`] has given
//! it; a [`Selection`] steers the walk. It has no thread and no clock. Those come with a driver: a [`Team`] puts
//! several threads on one position, and [`advance`] puts one thread on many, whose leaves then share a batch.
//! A [`Shared`] search is taken up by whichever threads are free. A [`Line`] plays a game against itself, with few visits a step.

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

pub use evaluator::{Evaluator, Work};
pub use graph_evaluator::GraphEvaluator;
pub use halving::{Finding, Line};
pub use manner::Manner;
pub use network_evaluator::NetworkEvaluator;
pub use playout_evaluator::PlayoutEvaluator;
pub use puct::Puct;
pub use rave::Rave;
pub use report::{Candidate, LONGEST_VARIATION, Report};
pub use restriction::{Binding, Restriction};
pub use rounds::{Table, advance};
pub use selection::Particulars;
pub use shared::{Shared, visit_all};
pub use spread::Spread;
pub use symmetry::{Listed, Symmetries};
pub use team::{Limits, Observer, Progress, Searcher, Team};
