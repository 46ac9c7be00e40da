//! Ranks the edges of a search's tree: for the report's candidates and principal variations, and to stop early.

use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;

use super::ownership::tree_ownership;
use super::report::{Candidate, Report};
use super::restriction::ActionFilter;
use super::selection::{ExtraStats, Selection};
use super::tree::{Edge, Expansion, Node};
use super::visit::Search;
use crate::go::game::Action;
use crate::go::rules::Colour;

pub const MAX_PV_LENGTH: usize = 20;
/// How many standard errors the reported lower confidence bound lies below the win rate.
const LCB_DEVIATIONS: f32 = 1.96;

/// The edges that `wanted` accepts, best first: proved wins, then by visits, and proved losses last.
fn ranked<S: Selection>(expansion: &Expansion<S>, wanted: impl Fn(&Edge<S>) -> bool) -> Vec<&Edge<S>> {
    let standing =
        |edge: &Edge<S>| edge.winner().map_or(0, |winner| if winner == expansion.mover { 1 } else { -1 });
    // Other threads go on changing the figures, and a sort needs them to hold still.
    let edges = expansion.edges.iter().filter(|edge| wanted(edge));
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

fn root_edges<S: Selection>(search: &Search<S>) -> Vec<&Edge<S>> {
    let Some(root) = search.root.expansion() else { return Vec::new() };
    ranked(root, |edge| search.filter(&search.state).permits_step(edge.step, None))
}

/// Whether more visits are pointless or, once `past_target`, unlikely to change the choice.
pub(super) fn is_decided<S: Selection>(search: &Search<S>, past_target: bool) -> bool {
    // Even a forced move needs enough visits for the figures that decide about passing and resigning.
    let enough = if S::IS_SAMPLED { 200 } else { 12 };
    let Some(root) = search.root.expansion() else { return false };
    let is_forced = root.edges.len() == 1 || search.root.proof().is_some();
    if is_forced && search.finished_visits.load(Relaxed) >= enough {
        return true;
    }
    let mean = |edge: &Edge<S>| edge.utility.get() / edge.visits().max(1) as f32;
    past_target
        && match root_edges(search)[..] {
            [best, second, ..] => best.visits() >= 2 * second.visits() || mean(best) >= mean(second),
            _ => true,
        }
}

/// The principal variation that starts with `first`, with visits. Empty if that is half an action whose rest is not yet
/// known.
fn variation<'a, S: Selection>(search: &Search<S>, first: &'a Edge<S>) -> Vec<((Colour, Action), u64)> {
    let (mut line, mut pending) = (Vec::new(), None);
    let mut next = Some((search.state.to_move(), first));
    while let Some((mover, edge)) = next.filter(|_| line.len() < MAX_PV_LENGTH) {
        let action = edge.step.action(pending);
        line.extend(action.map(|action| ((mover, action), edge.visits().into())));
        pending = action.is_none().then_some(edge.step);
        next = edge.child().and_then(|child| child.expansion()).and_then(|expansion: &'a Expansion<S>| {
            let filter = ActionFilter::new(&search.restrictions, expansion.mover, line.len());
            let is_wanted = |edge: &Edge<S>| {
                (pending.is_some() || edge.visits() > 0) && filter.permits_step(edge.step, pending)
            };
            let best = *ranked(expansion, is_wanted).first()?;
            Some((expansion.mover, best))
        });
    }
    line
}

/// The win rate, the lead and its deviation, for the player who stepped to this node.
fn figures<S: Selection>(node: &Node<S>) -> (f32, f32, f32) {
    let (lead, deviation) = node.totals.lead();
    (
        node.proof().map_or(node.totals.win_rate(), |proof| f32::from(proof.winner == node.viewpoint())),
        lead,
        deviation,
    )
}

pub(super) fn report<S: Selection>(search: &Search<S>) -> Report {
    let (mover, edges) = (search.state.to_move(), root_edges(search));
    let visited =
        |edge: &Edge<S>| edge.child().filter(|child| child.totals.visits() > 0).map(|child| figures(child));
    let (win_rate, lead, lead_deviation) = root_figures(search, &edges, visited);
    let candidate = |(edge, prior): (&&Edge<S>, f32)| {
        let (variation, variation_visits): (Vec<_>, _) = variation(search, edge).into_iter().unzip();
        let visits = visited(edge).map_or(0, |_| edge.visits().into());
        let (win_rate, lead, lead_deviation) = visited(edge).unwrap_or((win_rate, lead, lead_deviation));
        let error = ((win_rate * (1.0 - win_rate) + 1.0 / (visits + 1) as f32) / (visits + 1) as f32).sqrt();
        Some(Candidate {
            action: variation.first()?.1,
            visits,
            win_rate,
            lcb: (win_rate - LCB_DEVIATIONS * error).max(0.0),
            prior,
            lead,
            lead_deviation,
            utility: edge.child().map_or(0.0, |child| child.totals.utility()),
            variation,
            variation_visits,
            extra: edge.child().map(|child| S::extra_stats(child)).unwrap_or_default(),
            tree_ownership: edge
                .child()
                .filter(|_| search.params.keeps_ownership)
                .and_then(|child| tree_ownership(child)),
        })
    };

    let (root, all) =
        (&*search.root, search.root.expansion().iter().flat_map(|root| &root.edges).collect::<Vec<_>>());
    let is_own = root.viewpoint() == mover;
    let extra = S::extra_stats(root);
    let ownership = search.ownership.lock().unwrap_or_else(PoisonError::into_inner).means();
    Report {
        mover,
        visits: search.root.totals.visits(),
        new_visits: search.finished_visits.load(Relaxed),
        win_rate,
        lead,
        lead_deviation,
        utility: if is_own { root.totals.utility() } else { 1.0 - root.totals.utility() },
        extra: ExtraStats { score: if is_own { extra.score } else { -extra.score }, ..extra },
        tree_ownership: search.params.keeps_ownership.then(|| tree_ownership(root)).flatten(),
        raw_value: search.raw_value.get().copied(),
        policy: all.iter().map(|edge| edge.step).zip(S::probabilities(&all)).collect(),
        ownership,
        candidates: edges.iter().zip(S::probabilities(&edges)).filter_map(candidate).collect(),
    }
}

/// The position's figures for its mover: its steps' figures, weighted towards the most visited.
fn root_figures<S: Selection>(
    search: &Search<S>,
    edges: &[&Edge<S>],
    visited: impl Fn(&Edge<S>) -> Option<(f32, f32, f32)>,
) -> (f32, f32, f32) {
    let mover = search.state.to_move();
    if let Some(proved) = edges.first().filter(|edge| edge.winner().is_some()).and_then(|edge| visited(edge))
    {
        return proved;
    }
    let (mut total, mut sums) = (0.0, (0.0, 0.0, 0.0));
    for (edge, (win_rate, lead, deviation)) in edges.iter().filter_map(|edge| Some((edge, visited(edge)?))) {
        let weight = (edge.visits() as f32).powf(1.5);
        total += weight;
        sums = (sums.0 + weight * win_rate, sums.1 + weight * lead, sums.2 + weight * deviation);
    }
    match figures(&search.root) {
        _ if total > 0.0 => (sums.0 / total, sums.1 / total, sums.2 / total),
        _ if search.root.totals.visits() == 0 => (0.5, 0.0, 0.0),
        own if search.root.viewpoint() == mover => own,
        (win_rate, lead, deviation) => (1.0 - win_rate, -lead, deviation),
    }
}
