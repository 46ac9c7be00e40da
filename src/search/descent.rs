//! The first half of a visit: from the root down to a leaf.

use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::evaluators::Leaf;
use super::position::Search;
use super::restriction::{ActionFilter, Restriction};
use super::selection::Selection;
use super::tree::{Edge, Expansion, Node, ProvenWin};
use crate::go::game::{Payoff, State, Step};
use crate::go::rules::Colour;

/// Descents are cut here, which bounds the recursion when a tree is dropped.
const MAX_DEPTH: usize = 500;

pub(super) enum DescentEnd {
    Leaf,
    Terminal(Payoff),
    Collision,
}

/// The nodes of a descent, each with the edge that left it.
pub(super) type NodePath<'a, S> = SmallVec<[(&'a Node<S>, Option<&'a Edge<S>>); 32]>;

impl<S: Selection> Search<S> {
    pub(super) fn path(&self, leaf: &Leaf<S>) -> NodePath<'_, S> {
        let (mut path, mut taken) = (NodePath::new(), leaf.descent.edges.iter());
        let mut next = Some(&self.root);
        while let Some(node) = next {
            let edge = taken.next().zip(node.expansion()).map(|(&at, edges)| edges.edge(at as usize));
            path.push((node, edge));
            next = edge.filter(|_| taken.len() > 0 || !leaf.descent.ends_on_edge).and_then(Edge::child);
        }
        path
    }

    pub(super) fn descend(&self, leaf: &mut Leaf<S>, focus: Option<&Restriction>) -> DescentEnd {
        leaf.restart(&self.state, self.pending, self.params);
        let mut node: &Node<S> = &self.root;
        loop {
            leaf.is_root = leaf.descent.edges.is_empty();
            if let Some(proof) = node.proof().filter(|_| !leaf.is_root) {
                return DescentEnd::Terminal(proof.payoff());
            }
            let Some(expansion) = node.expansion() else { return self.reach_leaf(leaf, node) };
            if !S::IS_SAMPLED && !leaf.is_root && expansion.claim_widening() {
                self.check_repetitions(leaf, node);
                (leaf.expand, leaf.widens) = (true, true);
                return self.note_restrictions(leaf);
            }
            let Some(edge) = self.take_step(leaf, node, expansion, focus) else { return judge(&leaf.state) };
            let has_room = || leaf.is_root || !self.memory.is_full();
            let child = edge.child().map(|child| &**child).or_else(|| {
                let origin = || node.origin.after(&leaf.state, leaf.pending);
                let origin = || if S::IS_SAMPLED { node.origin } else { origin() };
                has_room().then(|| expansion.child(edge, origin(), |new| self.transpositions.share(new)))
            });
            let Some(child) = child.filter(|child| child.origin.fits(&leaf.state)) else {
                leaf.descent.ends_on_edge = true;
                return judge(&leaf.state);
            };
            node = child;
        }
    }

    /// Takes the most urgent step that is legal on this path, if there is one.
    #[inline]
    fn take_step<'a>(
        &self,
        leaf: &mut Leaf<S>,
        node: &Node<S>,
        expansion: &'a Expansion<S>,
        focus: Option<&Restriction>,
    ) -> Option<&'a Edge<S>> {
        let (mut forced, mut banned) = (leaf.descent.forced_edge.filter(|_| leaf.is_root), Vec::new());
        loop {
            let at = forced.take().or_else(|| self.select(node, expansion, leaf, focus, &banned))?;
            let edge = expansion.edge(at);
            if leaf.state.play_step(edge.step, &mut leaf.pending).is_ok() {
                edge.visits.fetch_add(1, Relaxed);
                leaf.descent.edges.push(at as u32);
                return Some(edge);
            }
            assert!(node.origin.common_from > 0, "an evaluator lists only legal steps");
            self.check_repetitions(leaf, node);
            banned.push(edge.step);
        }
    }

    /// If a repetition bears on the last `node` of a descent, marks each node that another path could reach without it.
    fn check_repetitions(&self, leaf: &Leaf<S>, node: &Node<S>) {
        if let Some(ply) = node.origin.earliest_repeated(&leaf.state) {
            let shared =
                self.path(leaf).into_iter().skip(1).filter(|(node, _)| node.origin.common_from > ply);
            shared.for_each(|(node, _)| node.lean_on_repetition());
        }
    }

    fn reach_leaf(&self, leaf: &mut Leaf<S>, node: &Node<S>) -> DescentEnd {
        self.check_repetitions(leaf, node);
        let state = &leaf.state;
        if let DescentEnd::Terminal(payoff) = judge(state) {
            let winner = state.rules().colours().iter().find(|&&colour| payoff.win[colour] == 1.0);
            if let (Some(&winner), 2) = (winner, state.rules().players) {
                node.prove(ProvenWin { winner, black_lead: payoff.lead[Colour::Black] });
            }
            return DescentEnd::Terminal(payoff);
        }
        let has_room = leaf.descent.edges.len() < MAX_DEPTH && !self.memory.is_full();
        if !leaf.is_root && (state.turn().ending.is_some() || !has_room) {
            return DescentEnd::Leaf;
        }
        let earlier = node.arrivals.fetch_add(1, Relaxed);
        if !S::IS_SAMPLED && earlier > 0 {
            return DescentEnd::Collision;
        }
        leaf.expand = leaf.is_root || earlier >= self.selection.visits_to_expand();
        self.note_restrictions(leaf)
    }

    /// An evaluator may play on in the leaf, so what depends on the position is noted first.
    fn note_restrictions(&self, leaf: &mut Leaf<S>) -> DescentEnd {
        let (state, filter) = (&leaf.state, self.filter(&leaf.state));
        leaf.is_restricted = filter.is_active();
        (leaf.descent.mover, leaf.descent.plies) = (Some(state.to_move()), state.ply() - self.state.ply());
        let is_wanted = leaf.expand && leaf.is_restricted;
        leaf.descent.permitted = if is_wanted { filter.steps(state, leaf.pending) } else { Vec::new() };
        DescentEnd::Leaf
    }

    #[inline]
    fn select(
        &self,
        node: &Node<S>,
        expansion: &Expansion<S>,
        leaf: &Leaf<S>,
        focus: Option<&Restriction>,
        banned: &[Step],
    ) -> Option<usize> {
        let (filter, plies) = (self.filter(&leaf.state), leaf.state.ply() - self.state.ply());
        let focus = ActionFilter::new(focus.map_or(&[], std::slice::from_ref), expansion.mover, plies);
        let urgency = self.selection.urgencies(node, expansion, (plies == 0).then_some(&self.params));
        let (mut best, mut highest) = (None, f32::NEG_INFINITY);
        expansion.all_edges().enumerate().for_each(|(at, edge)| {
            let mut value = urgency(edge);
            // Few edges get this far, so the slower tests wait until here.
            if value > highest && filter.permits_step(edge.step, leaf.pending) && !banned.contains(&edge.step)
            {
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
        });
        best
    }
}

/// A position needs no evaluator if the game is over with no dead stones to agree on.
fn judge(state: &State) -> DescentEnd {
    if state.is_over() && !state.awaits_dead_stones() {
        DescentEnd::Terminal(state.payoff())
    } else {
        DescentEnd::Leaf
    }
}
