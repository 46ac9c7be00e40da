//! The two halves of a visit: gathering a leaf, and applying its value to the nodes above.

use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;

use super::descent::DescentEnd;
use super::evaluators::{Evaluator, Leaf};
use super::position::Search;
use super::restriction::ActionFilter;
use super::selection::Selection;
use crate::go::game::{Payoff, Step};

#[derive(PartialEq, Eq)]
pub enum Gathered {
    /// The leaf is to be evaluated, and then applied.
    Leaf,
    /// Its value was certain, and has been applied.
    Terminal,
    /// The search has had all its visits, or enough are under way, or the leaf is being evaluated already.
    Nothing,
}

impl<S: Selection> Search<S> {
    /// Starts a visit by descending to a leaf, unless `max_unfinished` visits are under way.
    pub(super) fn gather(
        &self,
        leaf: &mut Leaf<S>,
        evaluator: &impl Evaluator<Selection = S>,
        max_unfinished: u64,
    ) -> Gathered {
        let end = || self.max_visits.min(self.finished_visits.load(Relaxed).saturating_add(max_unfinished));
        let start = |started| (started < end()).then_some(started + 1);
        let Ok(number) = self.started_visits.try_update(Relaxed, Relaxed, start) else {
            return Gathered::Nothing;
        };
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
                Gathered::Nothing
            }
        }
    }

    /// Finishes a visit: expands the evaluated leaf, and backs its value up to the root.
    pub(super) fn apply(&self, leaf: &mut Leaf<S>) {
        let path = self.path(leaf);
        if let (Some(&(node, None)), Some(mover), true) = (path.last(), leaf.descent.mover, leaf.expand) {
            add_permitted_steps(leaf, ActionFilter::new(&self.restrictions, mover, leaf.descent.plies));
            match node.expansion().filter(|_| leaf.widens) {
                Some(expansion) => expansion.widen(&leaf.steps, leaf.is_complete),
                None => {
                    self.selection.on_expand(node, &leaf.value);
                    let earlier = self.earlier.as_deref().filter(|_| leaf.is_root);
                    let ownership =
                        if self.params.keeps_ownership { leaf.ownership.compact() } else { Box::default() };
                    node.expand(mover, &leaf.steps, leaf.is_complete, ownership, earlier, &self.memory);
                    leaf.raw_value.filter(|_| leaf.is_root).map(|value| self.raw_value.set(value));
                }
            }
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
