//! The search of one position: its tree, its terms and its counts.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::guidance::Guidance;
use super::ownership::OwnershipSums;
use super::params::SearchParams;
use super::restriction::{ActionFilter, Restriction};
use super::selection::Selection;
use super::transpositions::Transpositions;
use super::tree::{MemoryBudget, Node};
use crate::go::game::{State, Step};
use crate::network::ValueOutputs;

/// Visit counts are 32 bits wide.
const MAX_VISITS: u64 = 4_000_000_000;

/// Any number of threads may work on one.
pub struct Search<S: Selection> {
    pub(super) state: State,
    /// The first half of an action, if the search is for the second.
    pub(super) pending: Option<Step>,
    pub(super) root: Arc<Node<S>>,
    /// The position's node in an earlier tree, if `root` is to take over its children.
    pub(super) earlier: Option<Arc<Node<S>>>,
    pub(super) selection: Arc<S>,
    pub(super) transpositions: Transpositions<S>,
    pub(super) memory: Arc<MemoryBudget>,
    pub(super) restrictions: Vec<Restriction>,
    pub(super) params: SearchParams,
    /// The value head's outputs for the root, if a network has evaluated it as a root.
    pub(super) raw_value: OnceLock<ValueOutputs>,
    pub(super) guidance: Option<Guidance>,
    pub(super) max_visits: u64,
    pub(super) started_visits: AtomicU64,
    pub(super) finished_visits: AtomicU64,
    pub(super) ownership: Mutex<OwnershipSums>,
    /// Of the visits that begin with a pass, under guidance.
    pub(super) ownership_after_pass: Mutex<OwnershipSums>,
}

impl<S: Selection> Search<S> {
    pub(super) fn new(
        state: State,
        root: Arc<Node<S>>,
        earlier: Option<Arc<Node<S>>>,
        memory: Arc<MemoryBudget>,
        restrictions: &[Restriction],
        visits: Option<u64>,
        resumed: Option<Arc<S>>,
    ) -> Self {
        let reused = earlier.as_ref().unwrap_or(&root);
        Self {
            selection: resumed.unwrap_or_else(|| Arc::new(S::new(&state, reused))),
            transpositions: Transpositions::of(reused),
            ownership: Mutex::new(OwnershipSums::new(state.topology().len())),
            ownership_after_pass: Mutex::new(OwnershipSums::new(state.topology().len())),
            guidance: None,
            max_visits: visits.unwrap_or(u64::MAX).min(MAX_VISITS.saturating_sub(root.totals.visits())),
            state,
            pending: None,
            root,
            earlier,
            memory,
            restrictions: restrictions.to_vec(),
            params: SearchParams::default(),
            raw_value: OnceLock::new(),
            started_visits: AtomicU64::new(0),
            finished_visits: AtomicU64::new(0),
        }
    }

    /// Becomes the search of the position after a legal step. Its root is evaluated afresh, even if the tree `is_kept`.
    pub(super) fn advance(&mut self, step: Step, is_kept: bool) {
        self.state.play_step(step, &mut self.pending).expect("a legal step");
        self.earlier =
            self.root.expansion().filter(|_| is_kept).and_then(|root| root.child_by(step)).cloned();
        self.root =
            self.earlier.as_ref().map_or_else(Arc::default, |earlier| Arc::new(earlier.without_edges()));
        let reused = self.earlier.as_ref().unwrap_or(&self.root);
        (self.selection, self.transpositions) =
            (Arc::new(S::new(&self.state, reused)), Transpositions::of(reused));
    }

    /// The restrictions on the mover, in the root position or one below it.
    #[inline]
    pub(super) fn filter(&self, state: &State) -> ActionFilter<'_> {
        ActionFilter::new(&self.restrictions, state.to_move(), state.ply() - self.state.ply())
    }

    /// For the evaluators. Going on with a tree must not repeat the random numbers that grew it.
    pub(super) fn seed(&self) -> u64 {
        self.params.seed ^ self.root.totals.visits() << 32
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.started_visits.load(Relaxed) >= self.max_visits
    }

    /// A playout tells something new even in a tree that cannot grow, but a network would only repeat itself.
    pub(super) fn needs_memory(&self) -> bool {
        !S::IS_SAMPLED && self.memory.is_full() && self.root.expansion().is_some()
    }

    /// Frees half of the memory, starting with the least visited subtrees.
    pub(super) fn prune(&mut self) {
        self.earlier = None;
        self.transpositions.clear();
        let Some(root) = Arc::get_mut(&mut self.root) else { return };
        let mut visits = 1;
        while self.memory.share_used() > 0.5 && visits < root.totals.visits() {
            Node::prune(vec![root], visits);
            visits *= 2;
        }
        self.transpositions = Transpositions::of(root);
    }
}
