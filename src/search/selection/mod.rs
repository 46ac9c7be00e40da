//! A selection chooses the edge that a descent takes, and keeps the statistics for that. `puct` serves networks, and
//! `rave` serves playouts. Start at [`Selection`].

pub mod puct;
pub mod rave;

use super::params::SearchParams;
use super::tree::{Edge, Expansion, Node, TreeData};
use crate::go::game::{Payoff, State};
use crate::go::rules::{ByColour, Colour};

/// The evaluation of a position.
#[derive(Clone, Debug, Default)]
pub struct Value<Detail> {
    pub payoff: Payoff,
    /// The variance of the lead, where one evaluation has any.
    pub variance: f32,
    /// What only one kind of selection needs.
    pub detail: Detail,
}

/// Figures that only some clients ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ExtraStats {
    /// How many ordinary evaluations the visits are worth.
    pub weight: f32,
    /// The expected final margin. Unlike the lead, it includes what a player ahead goes on to gain.
    pub score: f32,
    pub no_result: f32,
}

/// What a search makes of a node, for one colour.
#[derive(Clone, Copy, Default)]
pub struct NodeValue {
    pub win_rate: f32,
    pub lead: f32,
    pub lead_deviation: f32,
    pub utility: f32,
    pub extra: ExtraStats,
}

impl NodeValue {
    /// The plain means over a node's visits. A `colour` other than the node's viewpoint is taken to be its opponent.
    fn of_visits(node: &Node<impl TreeData>, colour: Colour) -> Self {
        let (totals, sign) = (&node.totals, if colour == node.viewpoint() { 1.0 } else { -1.0 });
        let rate = |rate: f32| if totals.visits() == 0 { 0.5 } else { 0.5 + sign * (rate - 0.5) };
        let (lead, lead_deviation) = (sign * totals.lead().0 + 0.0, totals.lead().1);
        let extra = ExtraStats { weight: totals.visits() as f32, score: lead, no_result: 0.0 };
        Self {
            win_rate: rate(totals.win_rate()),
            lead,
            lead_deviation,
            utility: rate(totals.utility()),
            extra,
        }
    }
}

/// One value of it serves one search.
pub trait Selection: TreeData {
    type Detail: Default + Send;

    /// Whether evaluating a position again tells something new, as a playout does and a network does not.
    const IS_SAMPLED: bool;
    /// The prior of a step that only a restriction has asked for.
    const FALLBACK_PRIOR: Self::Prior;

    /// For a search of `state` that goes on from the `reused` node, which may be new.
    fn new(state: &State, reused: &Node<Self>) -> Self;

    /// Whether a node's edges will do for a root. A root that `is_restricted` may need any step.
    fn suits_root(expansion: &Expansion<Self>, is_restricted: bool) -> bool;

    /// The visits that a leaf needs before it gets edges.
    fn visits_to_expand(&self) -> u32 {
        0
    }

    /// The urgency of each edge of a node. A descent takes the most urgent. The parameters are given only `at_root`.
    fn urgencies(
        &self,
        node: &Node<Self>,
        expansion: &Expansion<Self>,
        at_root: Option<&SearchParams>,
    ) -> impl Fn(&Edge<Self>) -> f32;

    /// Called with the value of a node that is about to get its edges.
    fn on_expand(&self, _node: &Node<Self>, _value: &Value<Self::Detail>) {}

    /// What each player maximises: about 0 for a loss and 1 for a win, leaning a little on the lead.
    fn utility(&self, value: &Value<Self::Detail>) -> ByColour<f32>;

    /// Records a visit that left `node` by `edge`, or ended there. The nodes below have been updated already.
    fn back_up(
        &self,
        node: &Node<Self>,
        edge: Option<&Edge<Self>>,
        is_root: bool,
        value: &mut Value<Self::Detail>,
    );

    /// Turns a detail from below a swap into what it means above.
    fn swap(detail: &mut Self::Detail);

    /// Ranks edges that have had equal visits.
    fn tie_break(edge: &Edge<Self>) -> f32;

    /// Which of the edges to play. They are `ranked` by visits, and there is one at least.
    fn best_edge(_expansion: &Expansion<Self>, _ranked: &[&Edge<Self>]) -> usize {
        0
    }

    fn value(node: &Node<Self>, colour: Colour) -> NodeValue {
        NodeValue::of_visits(node, colour)
    }

    /// Each of the root's edges' priors, as a probability.
    fn probabilities(edges: &[&Edge<Self>]) -> Vec<f32>;
}
