//! What PUCT keeps in a node and an edge. A descent reads it without a lock.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Edge, PuctDetail, Value};
use crate::go::game::{Payoff, Step};
use crate::go::rules::{ByColour, Colour};

#[derive(Default)]
struct AtomicF32(AtomicU32);

impl AtomicF32 {
    #[inline]
    fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }

    #[inline]
    fn set(&self, value: f32) {
        self.0.store(value.to_bits(), Relaxed);
    }
}

/// The visits through an edge that have been backed up.
#[derive(Default)]
pub struct FinishedVisits(AtomicU32);

impl Clone for FinishedVisits {
    fn clone(&self) -> Self {
        Self(self.get().into())
    }
}

impl FinishedVisits {
    #[inline]
    pub fn get(&self) -> u32 {
        self.0.load(Relaxed)
    }

    pub fn add_one(&self) {
        self.0.fetch_add(1, Relaxed);
    }
}

/// What is averaged over a subtree.
#[derive(Clone, Copy)]
pub enum Figure {
    Utility,
    UtilitySquared,
    Win,
    Lead,
    LeadSquared,
    Score,
    NoResult,
}

const FIGURES: usize = Figure::NoResult as usize + 1;

/// The total weight of some evaluations, and their weighted means for each player.
#[derive(Clone, Copy, Default)]
pub struct SubtreeStats {
    pub weight: f32,
    means: [ByColour<f32>; FIGURES],
}

impl SubtreeStats {
    pub fn constant(weight: f32, utility: ByColour<f32>, value: &Value) -> Self {
        let Value { payoff: Payoff { win, lead }, variance, detail: PuctDetail { score, no_result, .. } } =
            *value;
        let squared = |means: ByColour<f32>, variance| ByColour(means.0.map(|mean| mean * mean + variance));
        let means = [
            utility,
            squared(utility, 0.0),
            win,
            lead,
            squared(lead, variance),
            score,
            ByColour([no_result; 3]),
        ];
        Self { weight, means }
    }

    #[inline]
    pub fn mean(&self, figure: Figure, colour: Colour) -> f32 {
        self.means[figure as usize][colour]
    }

    /// Of the utility.
    pub fn variance(&self, colour: Colour) -> f32 {
        (self.mean(Figure::UtilitySquared, colour) - self.mean(Figure::Utility, colour).powi(2)).max(0.0)
    }

    /// Makes each mean from its values in `self` and in `other`.
    #[inline(always)]
    pub fn zip(&self, other: &Self, weight: f32, mean: impl Fn(f32, f32) -> f32) -> Self {
        let zip = |at: usize| ByColour::each(|colour| mean(self.means[at][colour], other.means[at][colour]));
        Self { weight, means: std::array::from_fn(zip) }
    }

    /// Of the finished visits through an edge that `mover` takes.
    #[inline(always)]
    pub fn of(edge: &Edge, mover: Colour) -> Self {
        let (weight, own) = weight_and_utility(edge, mover);
        let means = match edge.child().map(|child| child.data.subtree().means) {
            Some(means) if edge.step == Step::Swap => means.map(ByColour::swapped),
            Some(means) => means,
            None => {
                let utility = ByColour::each(|colour| if colour == mover { own } else { -own });
                let win = ByColour(utility.0.map(|utility| (0.5 + utility / 2.0).clamp(0.0, 1.0)));
                Self::constant(weight, utility, &Value::new(Payoff { win, ..Payoff::default() }, 0.0, weight))
                    .means
            }
        };
        Self { weight, means }
    }
}

/// The part of [`SubtreeStats::of`] that a descent needs. Where other edges lead to the same node, their visits improve
/// its value, but only this edge's own give it weight.
#[inline(always)]
pub fn weight_and_utility(edge: &Edge, mover: Colour) -> (f32, f32) {
    let visits = edge.data.get() as f32;
    match edge.child() {
        _ if visits == 0.0 => (0.0, 0.0),
        Some(child) => {
            let colour = if edge.step == Step::Swap { mover.opponent() } else { mover };
            let share = visits / visits.max(child.totals.visits() as f32);
            (child.data.weight.get() * share, child.data.means[Figure::Utility as usize][colour].get())
        }
        // There was no memory for the node.
        None => (visits, 2.0 * edge.utility.get() / visits - 1.0),
    }
}

/// A node's own evaluation, and the means over its subtree. A reader may see parts of two updates, which differ little.
#[derive(Default)]
pub struct PuctNode {
    /// Held throughout an update.
    own: Mutex<OwnValue>,
    own_utility: ByColour<AtomicF32>,
    weight: AtomicF32,
    means: [ByColour<AtomicF32>; FIGURES],
}

#[derive(Default)]
pub struct OwnValue {
    pub value: Value,
    /// What the node has added to its pattern's error and weight, and in which search.
    pub reported: (f32, f32, u32),
}

impl PuctNode {
    pub fn lock(&self) -> MutexGuard<'_, OwnValue> {
        self.own.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub fn own_utility(&self, colour: Colour) -> f32 {
        self.own_utility[colour].get()
    }

    #[inline(always)]
    pub fn subtree(&self) -> SubtreeStats {
        let means = self.means.each_ref().map(|means| ByColour::each(|colour| means[colour].get()));
        SubtreeStats { weight: self.weight.get(), means }
    }

    /// The caller holds the lock.
    pub fn update(&self, own_utility: ByColour<f32>, subtree: &SubtreeStats) {
        for (kept, means) in self.means.iter().zip(subtree.means).chain([(&self.own_utility, own_utility)]) {
            Colour::ALL.into_iter().for_each(|colour| kept[colour].set(means[colour]));
        }
        self.weight.set(subtree.weight);
    }
}
