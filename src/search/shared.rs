//! Driving searches that threads take up and put down as they like. The leaves of several share a batch, and several
//! threads may be on one.

use std::sync::{Mutex, PoisonError, RwLock};

use super::evaluator::{Evaluator, Leaf};
use super::manner::SearchParams;
use super::report::{self, Report};
use super::restriction::Restriction;
use super::reuse::TreeStore;
use super::selection::Selection;
use super::walk::{Gathered, Search};
use crate::go::game::State;

pub struct SharedSearch<S: Selection> {
    /// Only making room needs it alone.
    search: RwLock<(TreeStore<S>, Search<S>)>,
    spare_leaves: Mutex<Vec<Leaf<S>>>,
}

impl<S: Selection> SharedSearch<S> {
    /// A search of `state`, in which the game must not have ended.
    pub fn new(
        state: State,
        visits: u64,
        restrictions: &[Restriction],
        manner: SearchParams,
        memory_bytes: usize,
    ) -> Self {
        let mut trees = TreeStore::new(memory_bytes);
        trees.set_params(manner);
        let search = trees.start(state, Some(visits), restrictions);
        Self { search: RwLock::new((trees, search)), spare_leaves: Mutex::default() }
    }

    fn with<T>(&self, work: impl FnOnce(&Search<S>) -> T) -> T {
        work(&self.search.read().unwrap_or_else(PoisonError::into_inner).1)
    }

    /// The visits that are finished.
    pub fn visits(&self) -> u64 {
        self.with(|search| search.root.totals.visits())
    }

    /// Whether no further visit can be begun.
    pub fn is_exhausted(&self) -> bool {
        self.with(Search::is_exhausted)
    }

    pub fn report(&self) -> Report {
        self.with(report::report)
    }

    /// Fits an evaluator that serves one search at a time to this one.
    pub fn prepare(&self, evaluator: &mut impl Evaluator<Selection = S>, seed: u64) {
        self.with(|Search { state, root, .. }| {
            evaluator.prepare(state, root.totals.expected_lead(root.viewpoint()), seed, root.totals.visits());
        });
    }
}

/// Makes a batch of visits, with some to each search. Says whether any could be made.
///
/// Every caller must list the searches in the same order, since it holds them all at once.
pub fn visit_batch<E: Evaluator>(searches: &[&SharedSearch<E::Selection>], evaluator: &mut E) -> bool {
    let held: Vec<_> =
        searches.iter().map(|shared| shared.search.read().unwrap_or_else(PoisonError::into_inner)).collect();
    let (mut leaves, mut has_visited) = (Vec::new(), false);
    for (at, (shared, held)) in searches.iter().zip(&held).enumerate() {
        let (search, mut spare) =
            (&held.1, shared.spare_leaves.lock().unwrap_or_else(PoisonError::into_inner));
        let wanted =
            evaluator.batch_size(&search.state, search.root.totals.visits()).div_ceil(searches.len());
        for _ in 0..wanted {
            let mut leaf = spare.pop().unwrap_or_else(|| Leaf::new(&search.state));
            let arrival = search.gather(&mut leaf, evaluator);
            has_visited |= matches!(arrival, Gathered::Leaf | Gathered::Terminal);
            match arrival {
                Gathered::Leaf => leaves.push((at, leaf)),
                Gathered::Terminal | Gathered::Collision | Gathered::Exhausted => spare.push(leaf),
            }
        }
    }
    evaluator.evaluate(leaves.iter_mut().map(|(_, leaf)| leaf));
    for (at, mut leaf) in leaves {
        held[at].1.apply(&mut leaf);
        held[at].1.merge_ownership(&mut leaf);
        searches[at].spare_leaves.lock().unwrap_or_else(PoisonError::into_inner).push(leaf);
    }
    drop(held);
    for shared in searches.iter().filter(|shared| shared.with(Search::needs_memory)) {
        let (trees, search) = &mut *shared.search.write().unwrap_or_else(PoisonError::into_inner);
        trees.free_memory(search);
    }
    has_visited
}
