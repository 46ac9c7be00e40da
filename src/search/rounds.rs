//! Driving many searches with one thread. In each round, one leaf from each search joins a common batch, so that no
//! tree is walked while a value that it needs is still unknown.

use super::evaluator::{Evaluator, Leaf};
use super::report::{self, Report};
use super::restriction::Restriction;
use super::reuse::TreeStore;
use super::selection::Selection;
use super::walk::{Gathered, Search};
use crate::go::game::State;

/// One game's place in the rounds: its trees, and the search that it has under way.
pub struct Table<S: Selection> {
    trees: TreeStore<S>,
    work: Option<(Search<S>, Leaf<S>)>,
    /// Whether the leaf is waiting for its value.
    is_waiting: bool,
}

impl<S: Selection> Table<S> {
    pub fn new(memory_bytes: usize) -> Self {
        Self { trees: TreeStore::new(memory_bytes), work: None, is_waiting: false }
    }

    /// Begins a search of so many new `visits`, which goes on from the last one's tree if it can.
    pub fn start(&mut self, state: State, visits: u64, restrictions: &[Restriction]) {
        if let Some((search, _)) = self.work.take() {
            self.trees.keep(&search);
        }
        let leaf = Leaf::new(&state);
        self.work = Some((self.trees.start(state, Some(visits), restrictions), leaf));
    }

    /// Whether a round would do nothing here.
    pub fn is_idle(&self) -> bool {
        self.work.as_ref().is_none_or(|(search, _)| search.is_exhausted() || search.needs_memory())
    }

    /// The findings of the latest search, finished or not.
    pub fn report(&mut self) -> Option<Report> {
        let (search, leaf) = self.work.as_mut()?;
        search.merge_ownership(leaf);
        Some(report::report(search))
    }
}

/// Makes one visit at each table that is not idle.
pub fn advance<E: Evaluator>(tables: &mut [&mut Table<E::Selection>], evaluator: &mut E) {
    for table in tables.iter_mut() {
        let work = table.work.as_mut().filter(|(search, _)| !search.needs_memory());
        table.is_waiting =
            work.is_some_and(|(search, leaf)| search.gather(leaf, evaluator) == Gathered::Leaf);
    }
    let waiting = tables.iter_mut().filter(|table| table.is_waiting);
    evaluator.evaluate(waiting.filter_map(|table| Some(&mut table.work.as_mut()?.1)));
    for Table { trees, work, is_waiting } in tables.iter_mut().map(|table| &mut **table) {
        if let (Some((search, leaf)), true) = (work, *is_waiting) {
            search.apply(leaf);
            if search.needs_memory() {
                trees.free_memory(search);
            }
        }
    }
}
