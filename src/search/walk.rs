//! The search of one position, in its two halves: walking down to a leaf, and passing its value back up.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use smallvec::SmallVec;

use super::evaluator::{Evaluator, Leaf, Ownership};
use super::manner::Manner;
use super::restriction::{Binding, Restriction};
use super::selection::Selection;
use super::spread;
use super::tree::{Edge, Expansion, Memory, Node, Proof};
use crate::game::{Payoff, State, Step};
use crate::network::Outlook;
use crate::rules::Colour;

/// Walks are cut here, which bounds the recursion when a tree is dropped.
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
    memory: Arc<Memory>,
    pub(super) restrictions: Vec<Restriction>,
    pub(super) manner: Manner,
    /// What a network said of the root, if it has evaluated it as one.
    pub(super) outlook: OnceLock<Outlook>,
    most_visits: u64,
    started_visits: AtomicU64,
    pub(super) finished_visits: AtomicU64,
    pub(super) ownership: Mutex<Ownership>,
}

/// How a walk ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    /// The leaf is to be evaluated, and then applied.
    Fresh,
    /// Its value was certain, and has been applied.
    Settled,
    /// The same leaf is being evaluated already.
    Collision,
    /// The search has had all its visits.
    Spent,
}

enum End {
    Fresh,
    Certain(Payoff),
    Collision,
}

/// The nodes of a walk, each with the edge that left it. The last edge leads nowhere if the tree had no room.
type Path<'a, S> = SmallVec<[(&'a Node<S>, Option<&'a Edge<S>>); 32]>;

impl<S: Selection> Search<S> {
    pub(super) fn new(
        state: State,
        root: Arc<Node<S>>,
        earlier: Option<Arc<Node<S>>>,
        memory: Arc<Memory>,
        restrictions: &[Restriction],
        visits: Option<u64>,
        resumed: Option<Arc<S>>,
    ) -> Self {
        Self {
            selection: resumed.unwrap_or_else(|| Arc::new(S::new(&state, earlier.as_ref().unwrap_or(&root)))),
            ownership: Mutex::new(Ownership::new(state.topology().len())),
            most_visits: visits.unwrap_or(u64::MAX).min(MAX_VISITS.saturating_sub(root.totals.visits())),
            state,
            pending: None,
            root,
            earlier,
            memory,
            restrictions: restrictions.to_vec(),
            manner: Manner::default(),
            outlook: OnceLock::new(),
            started_visits: AtomicU64::new(0),
            finished_visits: AtomicU64::new(0),
        }
    }

    /// Becomes the search of the position after a legal step. Its root is evaluated afresh, even if the tree `is_kept`.
    pub(super) fn go_on(&mut self, step: Step, is_kept: bool) {
        self.state.take(step, &mut self.pending).expect("a legal step");
        let edges = self.root.expansion().filter(|_| is_kept).map_or(&[][..], |expansion| &expansion.edges);
        self.earlier = edges.iter().find(|edge| edge.step == step).and_then(Edge::child).cloned();
        self.root = self.earlier.as_ref().map_or_else(Arc::default, |earlier| Arc::new(earlier.successor()));
        self.selection = Arc::new(S::new(&self.state, self.earlier.as_ref().unwrap_or(&self.root)));
    }

    /// What binds the mover in a position below the root.
    #[inline]
    pub(super) fn binding(&self, state: &State) -> Binding<'_> {
        Binding::new(&self.restrictions, state.to_move(), state.ply() - self.state.ply())
    }

    pub(super) fn is_spent(&self) -> bool {
        self.started_visits.load(Relaxed) >= self.most_visits
    }

    /// A playout tells something new even in a tree that cannot grow, but a network would only repeat itself.
    pub(super) fn needs_room(&self) -> bool {
        !S::IS_SAMPLED && self.memory.is_full() && self.root.expansion().is_some()
    }

    /// Starts a visit by walking down to a leaf.
    pub(super) fn gather(&self, leaf: &mut Leaf<S>, evaluator: &impl Evaluator<Selection = S>) -> Arrival {
        if self.started_visits.fetch_add(1, Relaxed) >= self.most_visits {
            self.started_visits.fetch_sub(1, Relaxed);
            return Arrival::Spent;
        }
        match self.descend(leaf) {
            End::Fresh => Arrival::Fresh,
            End::Certain(payoff) => {
                evaluator.settle(payoff, leaf);
                self.apply(leaf);
                Arrival::Settled
            }
            End::Collision => {
                self.path(leaf)
                    .iter()
                    .flat_map(|&(_, edge)| edge)
                    .for_each(|edge| _ = edge.visits.fetch_sub(1, Relaxed));
                self.started_visits.fetch_sub(1, Relaxed);
                Arrival::Collision
            }
        }
    }

    /// Finishes the visit whose leaf has been evaluated.
    pub(super) fn apply(&self, leaf: &mut Leaf<S>) {
        let path = self.path(leaf);
        if let (Some(&(node, None)), Some(mover), true) = (path.last(), leaf.way.mover, leaf.expand) {
            add_permitted_steps(leaf, Binding::new(&self.restrictions, mover, leaf.way.plies));
            self.selection.welcome(node, &leaf.value);
            let earlier = self.earlier.as_deref().filter(|_| leaf.is_root);
            let owners =
                if self.manner.keeps_owners { spread::kept(&leaf.ownership) } else { Box::default() };
            node.expand(mover, &leaf.steps, leaf.is_complete, owners, earlier, &self.memory);
            leaf.outlook.filter(|_| leaf.is_root).map(|outlook| self.outlook.set(outlook));
        }
        if self.manner.keeps_owners {
            // So that the leaf holds one evaluation's owners at a time.
            self.hand_in(leaf);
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
            self.selection.learn(node, edge, depth == 0, value);
            let (Payoff { win, lead }, side) = (&value.payoff, node.viewpoint());
            node.totals.add(win[side], utility[side], lead[side], value.variance);
            if below_is_proved && node.proof().is_none() {
                node.update_proof();
            }
            below_is_proved = node.proof().is_some();
        }
        self.finished_visits.fetch_add(1, Relaxed);
    }

    /// Takes over what a leaf's evaluations have said of the points.
    pub(super) fn hand_in(&self, leaf: &mut Leaf<S>) {
        self.ownership.lock().unwrap_or_else(PoisonError::into_inner).absorb(&mut leaf.ownership);
    }

    fn path(&self, leaf: &Leaf<S>) -> Path<'_, S> {
        let (mut path, mut taken) = (Path::new(), leaf.way.edges.iter());
        let mut next = Some(&self.root);
        while let Some(node) = next {
            let edge =
                taken.next().zip(node.expansion()).map(|(&at, expansion)| &expansion.edges[at as usize]);
            path.push((node, edge));
            next = edge.and_then(Edge::child);
        }
        path
    }

    fn descend(&self, leaf: &mut Leaf<S>) -> End {
        leaf.state.rewind(&self.state);
        (leaf.manner, leaf.root_ply) = (self.manner, self.state.ply());
        leaf.steps.clear();
        leaf.way.edges.clear();
        (leaf.pending, leaf.expand, leaf.is_complete, leaf.is_restricted) =
            (self.pending, false, false, false);
        let mut node: &Node<S> = &self.root;
        loop {
            leaf.is_root = leaf.way.edges.is_empty();
            if let Some(proof) = node.proof().filter(|_| !leaf.is_root) {
                return End::Certain(proof.payoff());
            }
            let Some(expansion) = node.expansion() else { return self.arrive(leaf, node) };
            let first = leaf.way.first.filter(|_| leaf.is_root);
            let Some(at) = first.or_else(|| self.select(node, expansion, leaf)) else { return End::Fresh };
            let edge = &expansion.edges[at];
            edge.visits.fetch_add(1, Relaxed);
            leaf.way.edges.push(at as u32);
            leaf.state.take(edge.step, &mut leaf.pending).expect("an evaluator lists only legal steps");
            if edge.child().is_none() && self.memory.is_full() && !leaf.is_root {
                return certain_payoff(&leaf.state).map_or(End::Fresh, End::Certain);
            }
            node = expansion.child(edge);
        }
    }

    fn arrive(&self, leaf: &mut Leaf<S>, node: &Node<S>) -> End {
        let state = &leaf.state;
        if let Some(payoff) = certain_payoff(state) {
            let winner = state.rules().colours().iter().find(|&&colour| payoff.win[colour] == 1.0);
            if let (Some(&winner), 2) = (winner, state.rules().players) {
                node.prove(Proof { winner, black_lead: payoff.lead[Colour::Black] });
            }
            return End::Certain(payoff);
        }
        let has_room = leaf.way.edges.len() < MAX_DEPTH && !self.memory.is_full();
        if leaf.is_root || (state.turn().ending.is_none() && has_room) {
            let earlier = node.arrivals.fetch_add(1, Relaxed);
            if !S::IS_SAMPLED && earlier > 0 {
                return End::Collision;
            }
            leaf.expand = leaf.is_root || earlier >= self.selection.visits_to_expand();
            // An evaluator may play on in the leaf, so what depends on the position is noted now.
            let binding = self.binding(state);
            leaf.is_restricted = binding.binds();
            (leaf.way.mover, leaf.way.plies) = (Some(state.to_move()), state.ply() - self.state.ply());
            let is_wanted = leaf.expand && leaf.is_restricted;
            leaf.way.permitted = if is_wanted { binding.steps(state, leaf.pending) } else { Vec::new() };
        }
        End::Fresh
    }

    #[inline]
    fn select(&self, node: &Node<S>, expansion: &Expansion<S>, leaf: &Leaf<S>) -> Option<usize> {
        let binding = self.binding(&leaf.state);
        let urgency = self.selection.urgencies(
            node,
            expansion,
            (leaf.state.ply() == self.state.ply()).then_some(&self.manner),
        );
        let (mut best, mut most) = (None, f32::NEG_INFINITY);
        for (at, edge) in expansion.edges.iter().enumerate() {
            let mut value = urgency(edge);
            // Few edges get this far, so the dearer tests wait until here.
            if value > most && binding.permits_step(edge.step, leaf.pending) {
                if edge.winner().is_some_and(|winner| winner != expansion.mover) {
                    value -= 100.0;
                }
                if value > most {
                    (best, most) = (Some(at), value);
                }
            }
        }
        best
    }
}

/// The payoff, if the game is over with nothing left to judge.
fn certain_payoff(state: &State) -> Option<Payoff> {
    (state.is_over() && !state.awaits_dead_stones()).then(|| state.payoff())
}

/// Adds the permitted steps that the evaluator left out, if they were asked for or nothing else is left.
fn add_permitted_steps<S: Selection>(leaf: &mut Leaf<S>, binding: Binding) {
    let has_choice = || leaf.steps.iter().any(|&(step, _)| binding.permits_step(step, leaf.pending));
    if leaf.way.permitted.is_empty() || (binding.list().is_none() && has_choice()) {
        return;
    }
    for &step in &leaf.way.permitted {
        if leaf.steps.iter().all(|listed| listed.0 != step) {
            leaf.steps.push((step, S::UNLIKELY));
        }
    }
}
