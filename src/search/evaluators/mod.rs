//! Evaluators give a leaf its value and its steps' priors: by playouts, by a network of KataGo's kind, or by a graph
//! network. Start at [`Evaluator`] and [`Leaf`].

mod cache;
mod daggers;
mod graph;
mod katago;
mod playouts;
mod priors;
mod tibetan;

use std::time::Duration;

use super::ownership::OwnershipSums;
use super::params::SearchParams;
use super::selection::{Selection, Value};
use super::tree::ExpectedLead;
use crate::go::game::{Payoff, State, Step};
use crate::go::rules::Colour;
use crate::network::ValueOutputs;

pub use graph::GraphEvaluator;
pub use katago::KataGoEvaluator;
pub use playouts::PlayoutEvaluator;

/// The position at the end of a descent, and its evaluation. It is reused for many visits, but only to one search.
pub struct Leaf<S: Selection> {
    /// The evaluator may play on in it. If passes have ended the game, the dead stones are still to be judged.
    pub state: State,
    pub pending: Option<Step>,
    /// Whether the node is to be expanded, so that the evaluator must fill in `steps`.
    pub expand: bool,
    /// Whether this is the position being searched.
    pub is_root: bool,
    /// Whether a restriction applies here, so that even an unlikely step may be the only one allowed. The tree adds
    /// those that are left out.
    pub is_restricted: bool,
    /// Whether the node has tried all the steps that it was first given, and asks for the rest.
    pub widens: bool,
    /// How many threads may share its evaluation.
    pub threads: usize,
    pub params: SearchParams,
    /// The ply of the position being searched.
    pub root_ply: usize,
    /// Out: the legal steps worth searching. It arrives empty, and may stay so only if there is no legal step.
    pub steps: Vec<(Step, S::Prior)>,
    /// Out: whether `steps` omits no legal step, so that losing them all proves a loss. It arrives false.
    pub is_complete: bool,
    /// Out.
    pub value: Value<S::Detail>,
    /// Out: each evaluation adds to it.
    pub ownership: OwnershipSums,
    /// Out: the value head's outputs for the side to move, if the network is of KataGo's kind.
    pub raw_value: Option<ValueOutputs>,
    pub(super) descent: Descent,
}

/// What the search remembers of a descent while its leaf is being evaluated.
#[derive(Default)]
pub(super) struct Descent {
    /// Which edge was taken from each node.
    pub edges: Vec<u32>,
    /// The edge to take from the root, if the driver and not the selection chooses it.
    pub forced_edge: Option<usize>,
    /// Whether the last edge has no node for the leaf's position, as when the memory is full.
    pub ends_on_edge: bool,
    pub mover: Option<Colour>,
    pub plies: usize,
    /// Steps that a restriction permits at the leaf.
    pub permitted: Vec<Step>,
}

impl<S: Selection> Leaf<S> {
    pub(super) fn new(root: &State) -> Self {
        let (pending, expand, is_root, is_restricted, steps, is_complete, value, descent) =
            Default::default();
        let (state, ownership) = (root.clone(), OwnershipSums::new(root.topology().len()));
        let (params, root_ply, raw_value) = (SearchParams::default(), root.ply(), None);
        Self {
            state,
            pending,
            expand,
            is_root,
            is_restricted,
            widens: false,
            threads: 1,
            params,
            root_ply,
            steps,
            is_complete,
            value,
            ownership,
            raw_value,
            descent,
        }
    }

    /// Goes back to the `root` for another descent.
    #[inline]
    pub(super) fn restart(&mut self, root: &State, pending: Option<Step>, params: SearchParams) {
        self.state.rewind(root);
        (self.pending, self.params, self.root_ply) = (pending, params, root.ply());
        self.steps.clear();
        self.descent.edges.clear();
        (self.expand, self.is_complete, self.is_restricted, self.widens, self.descent.ends_on_edge) =
            Default::default();
    }

    /// Whether even the least likely step is wanted.
    fn needs_every_step(&self) -> bool {
        self.is_root || self.is_restricted || self.widens
    }
}

/// How often a network has been run. Cache hits are not counted.
#[derive(Clone, Copy, Debug, Default)]
pub struct NetworkWork {
    pub evaluations: u64,
    pub batches: u64,
}

impl std::ops::Add for NetworkWork {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self { evaluations: self.evaluations + more.evaluations, batches: self.batches + more.batches }
    }
}

/// Evaluates leaves for one thread.
pub trait Evaluator: Send + 'static {
    type Selection: Selection;

    /// Even with no time at all, the root's own evaluation is given this long.
    const GRACE: Duration;

    /// Called before a thread works on a search. `seed` is the same for all threads, and `worker` tells them apart.
    fn prepare(&mut self, root: &State, expected: Option<ExpectedLead>, seed: u64, worker: u64);

    /// How many leaves of one tree it would like at once, when the root has this many visits for each thread.
    fn batch_size(&self, _root: &State, _visits: u64) -> usize {
        1
    }

    /// The most threads that can share the evaluation of one leaf.
    fn max_threads(&self, _root: &State) -> usize {
        1
    }

    /// Fills in the fields of each leaf that are marked "Out".
    fn evaluate<'a>(&mut self, leaves: impl Iterator<Item = &'a mut Leaf<Self::Selection>>);

    /// What its network, if it has one, has done so far.
    fn work(&self) -> NetworkWork {
        NetworkWork::default()
    }

    /// Fills in the value of a finished game or a proved position.
    fn evaluate_terminal(&self, payoff: Payoff, leaf: &mut Leaf<Self::Selection>);
}
