//! The search of one position, and the two halves of a visit: descending to a leaf, and backing its value up.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use smallvec::SmallVec;

use super::evaluators::{Evaluator, Leaf};
use super::guidance::Guidance;
use super::ownership::OwnershipSums;
use super::params::SearchParams;
use super::restriction::{ActionFilter, Restriction};
use super::selection::Selection;
use super::tree::{Edge, Expansion, MemoryBudget, Node, ProvenWin};
use crate::go::game::{Payoff, State, Step};
use crate::go::rules::Colour;
use crate::network::ValueOutputs;

/// Descents are cut here, which bounds the recursion when a tree is dropped.
const MAX_DEPTH: usize = 500;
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
    memory: Arc<MemoryBudget>,
    pub(super) restrictions: Vec<Restriction>,
    pub(super) params: SearchParams,
    /// The value head's outputs for the root, if a network has evaluated it as a root.
    pub(super) raw_value: OnceLock<ValueOutputs>,
    pub(super) guidance: Option<Guidance>,
    pub(super) max_visits: u64,
    started_visits: AtomicU64,
    pub(super) finished_visits: AtomicU64,
    pub(super) ownership: Mutex<OwnershipSums>,
    /// Of the visits that begin with a pass, under guidance.
    pub(super) ownership_after_pass: Mutex<OwnershipSums>,
}

#[derive(PartialEq, Eq)]
pub enum Gathered {
    /// The leaf is to be evaluated, and then applied.
    Leaf,
    /// Its value was certain, and has been applied.
    Terminal,
    /// The same leaf is being evaluated already.
    Collision,
    /// The search has had all its visits.
    Exhausted,
}

enum DescentEnd {
    Leaf,
    Terminal(Payoff),
    Collision,
}

/// The nodes of a descent, each with the edge that left it. The last edge leads nowhere if the memory was full.
type NodePath<'a, S> = SmallVec<[(&'a Node<S>, Option<&'a Edge<S>>); 32]>;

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
        Self {
            selection: resumed.unwrap_or_else(|| Arc::new(S::new(&state, earlier.as_ref().unwrap_or(&root)))),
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
        let edges = self.root.expansion().filter(|_| is_kept).map_or(&[][..], |expansion| &expansion.edges);
        self.earlier = edges.iter().find(|edge| edge.step == step).and_then(Edge::child).cloned();
        self.root =
            self.earlier.as_ref().map_or_else(Arc::default, |earlier| Arc::new(earlier.without_edges()));
        self.selection = Arc::new(S::new(&self.state, self.earlier.as_ref().unwrap_or(&self.root)));
    }

    /// The restrictions on the mover, in the root position or one below it.
    #[inline]
    pub(super) fn filter(&self, state: &State) -> ActionFilter<'_> {
        ActionFilter::new(&self.restrictions, state.to_move(), state.ply() - self.state.ply())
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
        let Some(root) = Arc::get_mut(&mut self.root) else { return };
        let mut visits = 1;
        while self.memory.share_used() > 0.5 && visits < root.totals.visits() {
            root.prune(visits);
            visits *= 2;
        }
    }

    /// Starts a visit by descending to a leaf.
    pub(super) fn gather(&self, leaf: &mut Leaf<S>, evaluator: &impl Evaluator<Selection = S>) -> Gathered {
        let number = self.started_visits.fetch_add(1, Relaxed);
        if number >= self.max_visits {
            self.started_visits.fetch_sub(1, Relaxed);
            return Gathered::Exhausted;
        }
        let focus = self.guidance.as_ref().and_then(|guidance| guidance.focus(number));
        let end = self.descend(leaf, focus.as_deref());
        if self.follows_pass(leaf) {
            self.merge_ownership(leaf);
        }
        match end {
            DescentEnd::Leaf => Gathered::Leaf,
            DescentEnd::Terminal(payoff) => {
                evaluator.evaluate_terminal(payoff, leaf);
                self.apply(leaf);
                Gathered::Terminal
            }
            DescentEnd::Collision => {
                self.path(leaf)
                    .iter()
                    .flat_map(|&(_, edge)| edge)
                    .for_each(|edge| _ = edge.visits.fetch_sub(1, Relaxed));
                self.started_visits.fetch_sub(1, Relaxed);
                Gathered::Collision
            }
        }
    }

    /// Finishes a visit: expands the evaluated leaf, and backs its value up to the root.
    pub(super) fn apply(&self, leaf: &mut Leaf<S>) {
        let path = self.path(leaf);
        if let (Some(&(node, None)), Some(mover), true) = (path.last(), leaf.descent.mover, leaf.expand) {
            add_permitted_steps(leaf, ActionFilter::new(&self.restrictions, mover, leaf.descent.plies));
            self.selection.on_expand(node, &leaf.value);
            let earlier = self.earlier.as_deref().filter(|_| leaf.is_root);
            let ownership =
                if self.params.keeps_ownership { leaf.ownership.compact() } else { Box::default() };
            node.expand(mover, &leaf.steps, leaf.is_complete, ownership, earlier, &self.memory);
            leaf.raw_value.filter(|_| leaf.is_root).map(|value| self.raw_value.set(value));
        }
        if self.follows_pass(leaf) {
            let mut sums = self.ownership_after_pass.lock().unwrap_or_else(PoisonError::into_inner);
            sums.take_from(&mut leaf.ownership.clone());
        }
        if self.params.keeps_ownership {
            // So that the leaf holds one evaluation's ownership at a time.
            self.merge_ownership(leaf);
        }
        let value = &mut leaf.value;
        let (mut utility, mut below_is_proved) = (self.selection.utility(value), false);
        for (depth, &(node, edge)) in path.iter().enumerate().rev() {
            if edge.is_some_and(|edge| edge.step == Step::Swap) {
                // Above a swap, each colour is held by the other person.
                (value.payoff, utility) = (value.payoff.swapped(), utility.swapped());
                S::swap(&mut value.detail);
            }
            if let (Some(edge), Some(expansion)) = (edge, node.expansion()) {
                edge.utility.add(utility[expansion.mover]);
            }
            self.selection.back_up(node, edge, depth == 0, value);
            let (Payoff { win, lead }, side) = (&value.payoff, node.viewpoint());
            node.totals.add(win[side], utility[side], lead[side], value.variance);
            if below_is_proved && node.proof().is_none() {
                node.update_proof();
            }
            below_is_proved = node.proof().is_some();
        }
        self.finished_visits.fetch_add(1, Relaxed);
    }

    /// Moves the ownership that a leaf has summed into the search's total.
    pub(super) fn merge_ownership(&self, leaf: &mut Leaf<S>) {
        if leaf.ownership.evaluations > 0.0 {
            self.ownership.lock().unwrap_or_else(PoisonError::into_inner).take_from(&mut leaf.ownership);
        }
    }

    /// Whether the leaf's ownership is also to be summed apart, so that it must hold no other visit's.
    #[inline]
    fn follows_pass(&self, leaf: &Leaf<S>) -> bool {
        let first = leaf.descent.edges.first().zip(self.root.expansion());
        self.guidance.is_some() && first.is_some_and(|(&at, root)| root.edges[at as usize].step == Step::Pass)
    }

    fn path(&self, leaf: &Leaf<S>) -> NodePath<'_, S> {
        let (mut path, mut taken) = (NodePath::new(), leaf.descent.edges.iter());
        let mut next = Some(&self.root);
        while let Some(node) = next {
            let edge =
                taken.next().zip(node.expansion()).map(|(&at, expansion)| &expansion.edges[at as usize]);
            path.push((node, edge));
            next = edge.and_then(Edge::child);
        }
        path
    }

    fn descend(&self, leaf: &mut Leaf<S>, focus: Option<&Restriction>) -> DescentEnd {
        leaf.state.rewind(&self.state);
        (leaf.params, leaf.root_ply) = (self.params, self.state.ply());
        leaf.steps.clear();
        leaf.descent.edges.clear();
        (leaf.pending, leaf.expand, leaf.is_complete, leaf.is_restricted) =
            (self.pending, false, false, false);
        let mut node: &Node<S> = &self.root;
        loop {
            leaf.is_root = leaf.descent.edges.is_empty();
            if let Some(proof) = node.proof().filter(|_| !leaf.is_root) {
                return DescentEnd::Terminal(proof.payoff());
            }
            let Some(expansion) = node.expansion() else { return self.reach_leaf(leaf, node) };
            let first = leaf.descent.forced_edge.filter(|_| leaf.is_root);
            let Some(at) = first.or_else(|| self.select(node, expansion, leaf, focus)) else {
                return DescentEnd::Leaf;
            };
            let edge = &expansion.edges[at];
            edge.visits.fetch_add(1, Relaxed);
            leaf.descent.edges.push(at as u32);
            leaf.state.play_step(edge.step, &mut leaf.pending).expect("an evaluator lists only legal steps");
            if edge.child().is_none() && self.memory.is_full() && !leaf.is_root {
                return terminal_payoff(&leaf.state).map_or(DescentEnd::Leaf, DescentEnd::Terminal);
            }
            node = expansion.child(edge);
        }
    }

    fn reach_leaf(&self, leaf: &mut Leaf<S>, node: &Node<S>) -> DescentEnd {
        let state = &leaf.state;
        if let Some(payoff) = terminal_payoff(state) {
            let winner = state.rules().colours().iter().find(|&&colour| payoff.win[colour] == 1.0);
            if let (Some(&winner), 2) = (winner, state.rules().players) {
                node.prove(ProvenWin { winner, black_lead: payoff.lead[Colour::Black] });
            }
            return DescentEnd::Terminal(payoff);
        }
        let has_room = leaf.descent.edges.len() < MAX_DEPTH && !self.memory.is_full();
        if leaf.is_root || (state.turn().ending.is_none() && has_room) {
            let earlier = node.arrivals.fetch_add(1, Relaxed);
            if !S::IS_SAMPLED && earlier > 0 {
                return DescentEnd::Collision;
            }
            leaf.expand = leaf.is_root || earlier >= self.selection.visits_to_expand();
            // An evaluator may play on in the leaf, so what depends on the position is noted now.
            let filter = self.filter(state);
            leaf.is_restricted = filter.is_active();
            (leaf.descent.mover, leaf.descent.plies) =
                (Some(state.to_move()), state.ply() - self.state.ply());
            let is_wanted = leaf.expand && leaf.is_restricted;
            leaf.descent.permitted = if is_wanted { filter.steps(state, leaf.pending) } else { Vec::new() };
        }
        DescentEnd::Leaf
    }

    #[inline]
    fn select(
        &self,
        node: &Node<S>,
        expansion: &Expansion<S>,
        leaf: &Leaf<S>,
        focus: Option<&Restriction>,
    ) -> Option<usize> {
        let (filter, plies) = (self.filter(&leaf.state), leaf.state.ply() - self.state.ply());
        let focus = ActionFilter::new(focus.map_or(&[], std::slice::from_ref), expansion.mover, plies);
        let urgency = self.selection.urgencies(node, expansion, (plies == 0).then_some(&self.params));
        let (mut best, mut highest) = (None, f32::NEG_INFINITY);
        for (at, edge) in expansion.edges.iter().enumerate() {
            let mut value = urgency(edge);
            // Few edges get this far, so the slower tests wait until here.
            if value > highest && filter.permits_step(edge.step, leaf.pending) {
                if edge.winner().is_some_and(|winner| winner != expansion.mover) {
                    value -= 100.0;
                }
                if !focus.permits_step(edge.step, leaf.pending) {
                    value -= 200.0;
                }
                if value > highest {
                    (best, highest) = (Some(at), value);
                }
            }
        }
        best
    }
}

/// The payoff, if the game is over with nothing left to judge.
fn terminal_payoff(state: &State) -> Option<Payoff> {
    (state.is_over() && !state.awaits_dead_stones()).then(|| state.payoff())
}

/// Adds the permitted steps that the evaluator left out, if they were asked for or nothing else is left.
fn add_permitted_steps<S: Selection>(leaf: &mut Leaf<S>, filter: ActionFilter) {
    let has_choice = || leaf.steps.iter().any(|&(step, _)| filter.permits_step(step, leaf.pending));
    if leaf.descent.permitted.is_empty() || (filter.allowed().is_none() && has_choice()) {
        return;
    }
    for &step in &leaf.descent.permitted {
        if leaf.steps.iter().all(|listed| listed.0 != step) {
            leaf.steps.push((step, S::FALLBACK_PRIOR));
        }
    }
}
