//! What the tree asks of playouts or a network.

use std::time::Duration;

use super::manner::SearchParams;
use super::selection::{Selection, Value};
use super::tree::ExpectedLead;
use crate::go::game::{Payoff, State, Step};
use crate::go::rules::Colour;
use crate::network::ValueOutputs;

/// The end of a walk down the tree. One leaf serves one search, walk after walk.
pub struct Leaf<S: Selection> {
    /// The evaluator may play on in it. If passes have ended the game, the dead stones are still to be judged.
    pub state: State,
    pub pending: Option<Step>,
    /// Whether the tree wants `steps`.
    pub expand: bool,
    /// Whether this is the position being searched.
    pub is_root: bool,
    /// Whether a restriction applies here, so that even an unlikely step may be the only one allowed. The tree adds
    /// those that are left out.
    pub is_restricted: bool,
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
    /// Out: all that a network of KataGo's kind said, for the side to move.
    pub raw_value: Option<ValueOutputs>,
    pub(super) descent: Descent,
}

/// What the tree remembers of a walk while its leaf is being evaluated.
#[derive(Default)]
pub(super) struct Descent {
    /// Which edge was taken from each node.
    pub edges: Vec<u32>,
    /// The edge to take from the root, if the driver and not the selection chooses it.
    pub forced_edge: Option<usize>,
    pub mover: Option<Colour>,
    pub plies: usize,
    /// Steps that a restriction permits at the leaf.
    pub permitted: Vec<Step>,
}

impl<S: Selection> Leaf<S> {
    pub(super) fn new(root: &State) -> Self {
        let (pending, expand, is_root, is_restricted, steps, is_complete, value, way) = Default::default();
        let (state, ownership) = (root.clone(), OwnershipSums::new(root.topology().len()));
        let (manner, root_ply, outlook) = (SearchParams::default(), root.ply(), None);
        Self {
            state,
            pending,
            expand,
            is_root,
            is_restricted,
            params: manner,
            root_ply,
            steps,
            is_complete,
            value,
            ownership,
            raw_value: outlook,
            descent: way,
        }
    }
}

/// Who owned each point, summed over evaluations.
#[derive(Clone, Debug)]
pub struct OwnershipSums {
    pub evaluations: f64,
    /// For each point: nobody's share, then each colour's, so that `colour as usize` is the index.
    pub sums: Vec<[f32; 4]>,
}

impl OwnershipSums {
    pub(super) fn new(points: usize) -> Self {
        Self { evaluations: 0.0, sums: vec![[0.0; 4]; points] }
    }

    /// Adds one evaluation that gives each point wholly to one colour or to nobody.
    #[inline]
    pub fn add(&mut self, owners: &[Option<Colour>]) {
        self.evaluations += 1.0;
        for (sums, owner) in self.sums.iter_mut().zip(owners) {
            sums[owner.map_or(0, |colour| colour as usize)] += 1.0;
        }
    }

    pub(super) fn take_from(&mut self, other: &mut Self) {
        // Halving keeps the sums within what an f32 can still add to.
        let keep = if self.evaluations > 1e6 { 0.5 } else { 1.0 };
        self.evaluations = self.evaluations * f64::from(keep) + std::mem::take(&mut other.evaluations);
        for (sum, part) in self.sums.as_flattened_mut().iter_mut().zip(other.sums.as_flattened_mut()) {
            *sum = *sum * keep + std::mem::take(part);
        }
    }
}

/// How often a network has been run. Answers from a cache are not counted.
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

/// Judges positions for one thread.
pub trait Evaluator: Send + 'static {
    type Selection: Selection;

    /// Even with no time at all, the root's own evaluation is given this long.
    const GRACE: Duration;

    /// Called before each search by a team. `seed` is the same for all workers, and `worker` counts them from 0.
    fn prepare(&mut self, root: &State, expectation: Option<ExpectedLead>, seed: u64, worker: u64);

    /// How many leaves of one tree it would like at once, when the root has this many visits.
    fn batch_size(&self, _root: &State, _root_visits: u64) -> usize {
        1
    }

    /// Fills in each leaf.
    fn evaluate<'a>(&mut self, leaves: impl Iterator<Item = &'a mut Leaf<Self::Selection>>);

    /// What its network, if it has one, has done so far.
    fn work(&self) -> NetworkWork {
        NetworkWork::default()
    }

    /// Fills in the value of a result that is certain.
    fn evaluate_terminal(&self, payoff: Payoff, leaf: &mut Leaf<Self::Selection>);
}
