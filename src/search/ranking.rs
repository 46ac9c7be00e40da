//! Ranks the edges of a search's tree: for the report's candidates and principal variations.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use super::ownership::{OwnershipSums, tree_ownership};
use super::position::Search;
use super::report::{Candidate, Report};
use super::restriction::ActionFilter;
use super::selection::{NodeValue, Selection};
use super::tree::{Edge, Expansion};
use crate::go::game::Action;
use crate::go::rules::Colour;

pub const MAX_PV_LENGTH: usize = 20;
/// At this shortfall in utility, the visits to an action count for little in the position's value.
const SHORTFALL_SCALE: f32 = 0.075;

/// The edges that `wanted` accepts, best first: proved wins, then by visits, and proved losses last.
fn ranked<S: Selection>(expansion: &Expansion<S>, wanted: impl Fn(&Edge<S>) -> bool) -> Vec<&Edge<S>> {
    let standing =
        |edge: &Edge<S>| edge.winner().map_or(0, |winner| if winner == expansion.mover { 1 } else { -1 });
    // Other threads go on changing the figures, and a sort needs them to hold still.
    let edges = expansion.all_edges().filter(|edge| wanted(edge));
    let mut keyed: Vec<_> =
        edges.map(|edge| ((standing(edge), edge.visits()), S::tie_break(edge), edge)).collect();
    keyed.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    let open = keyed.iter().take_while(|((standing, _), ..)| *standing == 0).count();
    let mut edges: Vec<&Edge<S>> = keyed.into_iter().map(|(.., edge)| edge).collect();
    if open > 0 {
        let best = S::best_edge(expansion, &edges[..open]);
        edges[..=best].rotate_right(1);
    }
    edges
}

pub(super) fn root_edges<S: Selection>(search: &Search<S>) -> Vec<&Edge<S>> {
    let Some(root) = search.root.expansion() else { return Vec::new() };
    ranked(root, |edge| search.filter(&search.state).permits_step(edge.step, None))
}

/// The principal variation that starts with `first`, with visits. Empty if that is half an action whose rest is not yet
/// known.
fn variation<'a, S: Selection>(search: &Search<S>, first: &'a Edge<S>) -> Vec<((Colour, Action), u64)> {
    let (mut line, mut pending, mut may_repeat) = (Vec::new(), None, false);
    let mut next = Some((search.state.to_move(), first));
    while let Some((mover, edge)) = next.filter(|_| line.len() < MAX_PV_LENGTH) {
        let action = edge.step.action(pending);
        line.extend(action.map(|action| ((mover, action), edge.visits().into())));
        pending = action.is_none().then_some(edge.step);
        may_repeat |= edge.child().is_some_and(|child| child.origin.may_repeat);
        next = edge.child().and_then(|child| child.expansion()).and_then(|expansion: &'a Expansion<S>| {
            let filter = ActionFilter::new(&search.restrictions, expansion.mover, line.len());
            let is_wanted = |edge: &Edge<S>| {
                (pending.is_some() || edge.visits() > 0) && filter.permits_step(edge.step, pending)
            };
            let best = *ranked(expansion, is_wanted).first()?;
            Some((expansion.mover, best))
        });
    }
    if may_repeat {
        // Part of the line may have been found on another path, and be banned on this one.
        let mut state = search.state.clone();
        line.truncate(line.iter().take_while(|((_, action), _)| state.play(*action).is_ok()).count());
    }
    line
}

/// For the player who takes the edge, if it has been visited.
fn edge_value<S: Selection>(edge: &Edge<S>) -> Option<NodeValue> {
    let child = edge.child().filter(|child| child.totals.visits() > 0)?;
    let (side, mut value) = (child.viewpoint(), S::value(child, child.viewpoint()));
    if let Some(payoff) = child.proof().map(|proof| proof.payoff()) {
        (value.win_rate, value.lead, value.lead_deviation) = (payoff.win[side], payoff.lead[side], 0.0);
    }
    Some(value)
}

/// The position's value for its mover. Where the root does not recompute that from just these `edges`, it is their
/// mean, weighted towards the best and the most visited.
fn root_value<S: Selection>(search: &Search<S>, edges: &[&Edge<S>]) -> NodeValue {
    let mut root = S::value(&search.root, search.state.to_move());
    let is_proved = edges.first().is_some_and(|edge| edge.winner().is_some());
    let is_recomputed = !(S::IS_SAMPLED || is_proved || search.filter(&search.state).is_active());
    let Some(best) = edges.first().and_then(|edge| edge_value(edge)).filter(|_| !is_recomputed) else {
        return root;
    };
    let (mut total, mut sums) = (0.0, [0.0; 3]);
    for edge in if is_proved { &edges[..1] } else { edges } {
        let Some(NodeValue { win_rate, lead, lead_deviation, utility, .. }) = edge_value(edge) else {
            continue;
        };
        let shortfall = (best.utility - utility).max(0.0);
        let weight = libm::powf(edge.visits() as f32, 1.5) * libm::expf(-shortfall / SHORTFALL_SCALE);
        total += weight;
        sums.iter_mut().zip([win_rate, lead, lead_deviation]).for_each(|(sum, part)| *sum += weight * part);
    }
    [root.win_rate, root.lead, root.lead_deviation] = sums.map(|sum| sum / total);
    root
}

/// What the tree holds, before any [`RootRanker`](super::RootRanker) has ordered it.
pub(super) fn tree_report<S: Selection>(search: &Search<S>) -> Report {
    let (root, edges) = (&*search.root, root_edges(search));
    let position = root_value(search, &edges);
    let candidate = |(edge, prior): (&&Edge<S>, f32)| {
        let (variation, variation_visits): (Vec<_>, _) = variation(search, edge).into_iter().unzip();
        let value = edge_value(edge);
        let NodeValue { win_rate, lead, lead_deviation, utility, .. } = value.unwrap_or(position);
        Some(Candidate {
            action: variation.first()?.1,
            visits: value.map_or(0, |_| edge.visits().into()),
            win_rate,
            prior,
            lead,
            lead_deviation,
            utility,
            variation,
            variation_visits,
            extra: value.unwrap_or_default().extra,
            tree_ownership: edge
                .child()
                .filter(|_| search.params.keeps_ownership)
                .and_then(|child| tree_ownership(child)),
        })
    };
    let all: Vec<_> = root.expansion().iter().flat_map(|root| &root.edges).collect();
    let lock = |sums| Mutex::<OwnershipSums>::lock(sums).unwrap_or_else(PoisonError::into_inner);
    let ownership = lock(&search.ownership).means();
    let ownership_after_pass = Some(lock(&search.ownership_after_pass))
        .filter(|sums| sums.evaluations > 0.0)
        .map(|sums| sums.means());
    let NodeValue { win_rate, lead, lead_deviation, utility, extra } = position;
    Report {
        mover: search.state.to_move(),
        visits: root.totals.visits(),
        new_visits: search.finished_visits.load(Relaxed),
        win_rate,
        lead,
        lead_deviation,
        utility,
        extra,
        tree_ownership: search.params.keeps_ownership.then(|| tree_ownership(root)).flatten(),
        raw_value: search.raw_value.get().copied(),
        policy: all.iter().map(|edge| edge.step).zip(S::probabilities(&all)).collect(),
        ownership,
        ownership_after_pass,
        candidates: edges.iter().zip(S::probabilities(&edges)).filter_map(candidate).collect(),
    }
}

pub(super) fn report<S: Selection>(search: &Search<S>) -> Report {
    let mut report = tree_report(search);
    search.guidance.as_ref().inspect(|guidance| guidance.ranker.rank(&mut report));
    report
}
