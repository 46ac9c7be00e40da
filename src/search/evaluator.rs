//! What the tree asks of playouts or a network.

use super::puct::Detail;
use crate::game::{Action, State};
use crate::playout::Verdict;
use crate::rules::{ByColour, Colour};
use crate::topology::Point;

/// One edge of the tree. There are too many pairs to list, so their stones are chosen one after the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Whole(Action),
    FirstOfPair(Point),
    SecondOfPair(Point),
}

impl Step {
    /// Where it puts a stone.
    #[inline]
    pub fn point(self) -> Option<Point> {
        match self {
            Self::Whole(Action::Place(point) | Action::Jump(_, point))
            | Self::FirstOfPair(point)
            | Self::SecondOfPair(point) => Some(point),
            Self::Whole(_) => None,
        }
    }

    /// The steps that lead on to `action`, given the step before. A swap is never searched.
    pub fn towards(action: Action, pending: Option<Point>) -> impl Iterator<Item = Self> {
        let steps = match (action, pending) {
            (Action::Pair(a, b), None) => [Some(Self::FirstOfPair(a)), Some(Self::FirstOfPair(b))],
            (Action::Pair(a, b), Some(first)) => {
                [(a, b), (b, a)].map(|(one, other)| (one == first).then_some(Self::SecondOfPair(other)))
            }
            (Action::Swap, _) | (_, Some(_)) => [None, None],
            (_, None) => [Some(Self::Whole(action)), None],
        };
        steps.into_iter().flatten()
    }

    /// The action that this step completes, given the step before it.
    #[inline]
    pub fn action(self, pending: Option<Point>) -> Option<Action> {
        match self {
            Self::Whole(action) => Some(action),
            Self::FirstOfPair(_) => None,
            Self::SecondOfPair(point) => pending.map(|first| Action::pair(first, point)),
        }
    }
}

/// How the tree uses an evaluator's priors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Priors are imaginary playouts, and every play in a playout counts as a try of that point.
    Rave,
    /// Priors are probabilities.
    Puct,
}

/// What is known of a step before it is visited.
#[derive(Clone, Copy, Debug)]
pub struct Prior {
    /// The probability of the step, or under RAVE its imaginary wins.
    pub value: f32,
    /// Under RAVE, its imaginary playouts. Under PUCT, its own probability, before one of several plays that mirror
    /// each other is given the `value` of them all.
    pub weight: f32,
}

/// The worth of a position.
#[derive(Clone, Copy, Debug, Default)]
pub struct Value {
    pub verdict: Verdict,
    /// The variance of the lead, where one evaluation has any.
    pub variance: f32,
    /// What each player maximises: about 0 for a loss and 1 for a win, leaning a little on the score.
    pub utility: ByColour<f32>,
    /// Under PUCT, from which the tree works out the score's share of the utility itself.
    pub detail: Detail,
}

/// Black's lead as earlier visits to a position found it.
#[derive(Clone, Copy, Debug)]
pub struct Expectation {
    pub lead: f32,
    pub deviation: f32,
}

/// A position at the end of a walk down the tree.
pub struct Leaf {
    /// The evaluator may play on in it. If passes have ended the game, the dead stones are still to be judged.
    pub state: State,
    /// The first stone of a pair, chosen but not yet down.
    pub pending: Option<Point>,
    /// Whether the tree wants `steps`.
    pub expand: bool,
    /// Whether this is the position being searched.
    pub is_root: bool,
    /// Whether a restriction applies here, so that even an unlikely step may be the only one allowed. The tree adds
    /// those that are left out.
    pub is_restricted: bool,
    /// Out: the legal steps worth searching. It arrives empty, and may stay so only if there is no legal step.
    pub steps: Vec<(Step, Prior)>,
    /// Out: whether `steps` omits no legal step, so that losing them all proves a loss. It arrives false.
    pub is_complete: bool,
    /// Out.
    pub value: Value,
}

/// Who owned each point, summed over evaluations.
#[derive(Clone, Debug)]
pub struct Ownership {
    pub evaluations: f64,
    /// For each point: nobody's share, then each colour's, so that `colour as usize` is the index.
    pub sums: Vec<[f32; 4]>,
}

impl Ownership {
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

    pub(super) fn absorb(&mut self, other: &mut Self) {
        // Halving keeps the sums within what an f32 can still add to.
        let keep = if self.evaluations > 1e6 { 0.5 } else { 1.0 };
        self.evaluations = self.evaluations * f64::from(keep) + std::mem::take(&mut other.evaluations);
        for (sum, part) in self.sums.as_flattened_mut().iter_mut().zip(other.sums.as_flattened_mut()) {
            *sum = *sum * keep + std::mem::take(part);
        }
    }
}

/// Judges positions for one worker thread.
pub trait Evaluator: Send {
    fn style(&self) -> Style;

    /// Called before each search. `seed` is the same for all workers, and `worker` counts them from 0.
    fn prepare(&mut self, root: &State, expectation: Option<Expectation>, seed: u64, worker: u64);

    /// How many leaves it would like at once, when the root has this many visits.
    fn batch_size(&self, _root_visits: u64) -> usize {
        1
    }

    /// Fills in each leaf, and adds what it thinks of the points to `ownership`.
    fn evaluate(&mut self, leaves: &mut [Leaf], ownership: &mut Ownership);

    /// The value of a result that is certain.
    fn value_of(&self, verdict: Verdict) -> Value;

    /// Under RAVE, who first played each point in the latest evaluation. The tree adds its own steps.
    fn first_players(&mut self) -> &mut [Option<Colour>] {
        &mut []
    }
}
