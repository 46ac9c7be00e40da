//! RAVE, rapid action value estimation: a point's results anywhere later in a playout stand in for its results as the
//! next move, until it has enough of those.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Selection, Value};
use crate::go::game::{State, Step};
use crate::go::rules::{ByColour, Colour};
use crate::search::params::SearchParams;
use crate::search::playout::RavePrior;
use crate::search::tree::{Edge, Expansion, Node, TreeData};

/// The visits at which a step's own results and its RAVE results would weigh the same.
const EQUIVALENCE: f32 = 3000.0;
/// Playouts only place stones, so other steps need exploring in the ordinary way.
const EXPLORATION: f32 = 0.3;

pub struct Rave {
    points: usize,
}

/// What a playout adds to its payoff.
#[derive(Default)]
pub struct RaveDetail {
    pub utility: ByColour<f32>,
    /// Who first played each point. Empty if that tells nothing.
    pub first_players: Vec<Option<Colour>>,
}

/// All-moves-as-first statistics, as two `f32`s: the playouts in which an edge's player took its point first, and their
/// total utility.
#[derive(Default)]
pub struct Amaf(AtomicU64);

impl Clone for Amaf {
    fn clone(&self) -> Self {
        Self(self.0.load(Relaxed).into())
    }
}

impl Amaf {
    #[inline]
    fn get(&self) -> (f32, f32) {
        let bits = self.0.load(Relaxed);
        (f32::from_bits(bits as u32), f32::from_bits((bits >> 32) as u32))
    }

    #[inline]
    fn add(&self, weight: f32, utility: f32) {
        let (tries, wins) = self.get();
        // An f32 cannot count much further, and by then the mean is all that matters.
        let keep = if tries > 4e6 { 0.5 } else { 1.0 };
        let (tries, wins) = (tries * keep + weight, wins * keep + weight * utility);
        // Two threads may lose one of their updates here, which costs less than a locked addition would.
        self.0.store(u64::from(tries.to_bits()) | u64::from(wins.to_bits()) << 32, Relaxed);
    }
}

#[inline]
fn urgency(edge: &Edge<Rave>, parent_visits: u64) -> f32 {
    let (visits, wins) = (edge.visits() as f32 + edge.prior.playouts, edge.utility.get() + edge.prior.wins);
    if !matches!(edge.step, Step::Place(_) | Step::First(_) | Step::Second(_)) {
        return wins / visits + EXPLORATION * (libm::logf((parent_visits + 1) as f32) / visits).sqrt();
    }
    // The usual blend with weight rave / (rave + visits + rave * visits / EQUIVALENCE), over one denominator.
    let (tries, rave_wins) = edge.data.get();
    let direct_weight = 1.0 + tries * (1.0 / EQUIVALENCE);
    (rave_wins + wins * direct_weight) / (tries + visits * direct_weight)
}

impl TreeData for Rave {
    type Prior = RavePrior;
    type EdgeData = Amaf;
    type NodeData = ();
}

impl Selection for Rave {
    type Detail = RaveDetail;

    const IS_SAMPLED: bool = true;
    const FALLBACK_PRIOR: RavePrior = RavePrior { wins: 1.0, playouts: 2.0 };

    fn new(state: &State, _: &Node<Self>) -> Self {
        Self { points: state.topology().len() }
    }

    fn suits_root(expansion: &Expansion<Self>, is_restricted: bool) -> bool {
        expansion.is_complete || !is_restricted
    }

    /// Expanding costs more on a large board.
    fn visits_to_expand(&self) -> u32 {
        if self.points > 200 { 6 } else { 2 }
    }

    #[inline]
    fn urgencies(
        &self,
        node: &Node<Self>,
        _: &Expansion<Self>,
        _: Option<&SearchParams>,
    ) -> impl Fn(&Edge<Self>) -> f32 {
        let visits = node.totals.visits();
        move |edge| urgency(edge, visits)
    }

    fn utility(&self, value: &Value<RaveDetail>) -> ByColour<f32> {
        value.detail.utility
    }

    /// Credits every point that the node's mover went on to play first.
    #[inline]
    fn back_up(&self, node: &Node<Self>, edge: Option<&Edge<Self>>, _: bool, value: &mut Value<RaveDetail>) {
        let RaveDetail { utility, first_players } = &mut value.detail;
        let (Some(edge), Some(&Expansion { mover, ref edges, .. })) = (edge, node.expansion()) else {
            return;
        };
        if first_players.is_empty() {
            return;
        }
        edge.step.landing().inspect(|&point| first_players[usize::from(point)] = Some(mover));
        let (first_players, utility) = (&first_players[..], utility[mover]);
        for edge in edges {
            if let Some(point) = edge.step.landing() {
                edge.data.add(f32::from(first_players[usize::from(point)] == Some(mover)), utility);
            }
        }
    }

    /// What a colour went on to play says nothing for the person who held it before.
    fn swap(detail: &mut RaveDetail) {
        detail.utility = detail.utility.swapped();
        detail.first_players.clear();
    }

    fn tie_break(edge: &Edge<Self>) -> f32 {
        urgency(edge, 0)
    }

    fn probabilities(edges: &[&Edge<Self>]) -> Vec<f32> {
        let weight = |edge: &&Edge<Self>| (edge.prior.wins / edge.prior.playouts).powi(8);
        let total: f32 = edges.iter().map(weight).sum();
        edges.iter().map(|edge| weight(edge) / total).collect()
    }
}
