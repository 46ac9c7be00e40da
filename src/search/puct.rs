//! Selection guided by a network's policy, with the methods and the constants that KataGo's authors published.
//!
//! A node's worth is not the plain mean of its visits. After each visit it is worked out afresh from its
//! children, so that exploring a bad move stops counting against it. Utilities in this file are Black's: 1 for
//! a win and -1 for a loss, plus up to 0.4 for the score.

use std::f32::consts::{FRAC_2_PI, PI};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::Value;
use super::tree::{Edge, Expansion, Node, Sum};
use crate::rules::{ByColour, Colour};

/// The utility of the score around zero, and around the score that the root expects.
const FIXED_SCORE_WEIGHT: f32 = 0.1;
const MOVING_SCORE_WEIGHT: f32 = 0.3;
const WORST: f32 = -1.0 - FIXED_SCORE_WEIGHT - MOVING_SCORE_WEIGHT;
/// Exploration grows by this for each e-fold of the weight beyond 500.
const EXPLORATION_GROWTH: f32 = 0.45;
/// The deviation of utility at which exploration is as usual, and how far it follows the deviation found.
const USUAL_DEVIATION: f32 = 0.4;
const DEVIATION_SHARE: f32 = 0.85;
/// How much worse than its parent an untried step is taken to be. Half of it at the root.
const FIRST_PLAY_REDUCTION: f32 = 0.2;
/// The shortfall in utility at which most of a child's visits beyond its prior's share are discounted.
const NOISE_SCALE: f32 = 0.15;
/// The share of a pattern's mean error that is corrected.
const BIAS_SHARE: f32 = 0.45;
const BIAS_SLOTS: usize = 1 << 14;
/// Standard errors below its mean at which a move is judged, and the share of the top weight that it needs.
const CONFIDENCE: f32 = 5.0;
const RIVAL_SHARE: f32 = 0.15;
/// About how many nodes of each level of a reused tree are valued again before a search.
const MAX_REVALUED: u64 = 1000;

/// What a network adds to a [`Value`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    /// Black's expected final margin. Unlike the lead, it includes what a player ahead goes on to gain.
    pub score: f32,
    /// How many ordinary evaluations this one is worth.
    pub weight: f32,
    /// A hash of the last two moves and the stones round the latest, or 0.
    pub pattern: u64,
}

/// A node's figures: its own evaluation, and what its subtree makes of it.
#[derive(Default)]
pub(super) struct Estimate(Mutex<Figures>);

#[derive(Clone, Copy, Default)]
struct Figures {
    own: Opinion,
    own_utility: f32,
    weight: f32,
    utility: f32,
    utility_squared: f32,
    /// What the node has added to its pattern's error and weight, and in which search.
    reported: (f32, f32, u32),
}

#[derive(Clone, Copy, Default)]
struct Opinion {
    win: f32,
    variance: f32,
    detail: Detail,
}

impl Opinion {
    fn of(value: &Value) -> Self {
        Self { win: value.verdict.win[Colour::Black], variance: value.variance, detail: value.detail }
    }
}

impl Estimate {
    fn lock(&self) -> MutexGuard<'_, Figures> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// How much searching has changed the network's opinion of positions with one pattern. A network that misreads
/// a local shape misreads it all over the tree, so one subtree's finding corrects the others.
#[derive(Default)]
struct Bias {
    pattern: AtomicU64,
    error: Sum<16>,
    weight: Sum<16>,
}

/// What the nodes of one search share.
pub(super) struct Context {
    serial: u32,
    /// The square root of the number of points, which is the scale of scores.
    side: f32,
    /// The score around which points matter most, so that they matter however far ahead a player is.
    centre: OnceLock<f32>,
    biases: Box<[Bias]>,
}

impl Context {
    /// Also fits the `reused` tree to the new centre.
    pub fn new(points: usize, reused: &Node) -> Self {
        static SEARCHES: AtomicU32 = AtomicU32::new(1);
        let context = Self {
            serial: SEARCHES.fetch_add(1, Relaxed),
            side: (points as f32).sqrt(),
            centre: OnceLock::new(),
            biases: (0..BIAS_SLOTS).map(|_| Bias::default()).collect(),
        };
        if reused.expansion().is_some() {
            context.centre(reused.totals.lead().0 * reused.viewpoint().sign());
            context.revalue(reused, reused.totals.visits() / MAX_REVALUED);
        }
        context
    }

    /// The first score that is asked about decides it.
    fn centre(&self, score: f32) -> f32 {
        let reach = 0.75 * self.side;
        *self.centre.get_or_init(|| (0.8 * score).clamp(score - reach, score + reach))
    }

    fn utility(&self, Opinion { win, variance, detail }: Opinion) -> f32 {
        // An arctangent, widened to stand for its mean over the spread of scores.
        let worth = |margin: f32, width: f32| {
            FRAC_2_PI * libm::atanf(margin / (0.64 * width + (0.13 * width * width + 0.64 * variance).sqrt()))
        };
        2.0 * win - 1.0
            + FIXED_SCORE_WEIGHT * worth(detail.score, 2.0 * self.side)
            + MOVING_SCORE_WEIGHT * worth(detail.score - self.centre(detail.score), 0.75 * self.side)
    }

    /// A pattern whose slot another has taken goes without.
    fn bias(&self, pattern: u64) -> Option<&Bias> {
        let slot = &self.biases[pattern as usize % BIAS_SLOTS];
        let holder = slot.pattern.compare_exchange(0, pattern, Relaxed, Relaxed).err().unwrap_or(pattern);
        (pattern != 0 && holder == pattern).then_some(slot)
    }

    /// Records the evaluation of a node that is about to be expanded.
    pub fn welcome(&self, node: &Node, value: &Value) {
        node.estimate.lock().own = Opinion::of(value);
        self.recompute(node);
    }

    /// Passes a visit's `value` up its `path`, and returns it with the utility of its score added.
    pub fn back_up(&self, path: &[&Node], value: &Value) -> Value {
        for node in path.iter().rev() {
            if node.expansion().is_none() || (node.proof().is_some() && !std::ptr::eq(*node, path[0])) {
                // Visits end here, and each one adds to the certainty.
                let mut figures = node.estimate.lock();
                let (own, weight) = (Opinion::of(value), figures.weight + value.detail.weight);
                let utility = self.utility(own);
                *figures = Figures {
                    own,
                    own_utility: utility,
                    weight,
                    utility,
                    utility_squared: utility * utility,
                    ..*figures
                };
            } else {
                self.recompute(node);
            }
        }
        let half = self.utility(Opinion::of(value)) / 2.0;
        Value { utility: ByColour([0.5 + half, 0.5 - half, 0.0]), ..*value }
    }

    fn revalue(&self, node: &Node, least_visits: u64) {
        let Some(expansion) = node.expansion().filter(|_| node.proof().is_none()) else {
            let mut figures = node.estimate.lock();
            figures.utility = self.utility(figures.own);
            figures.utility_squared = figures.utility * figures.utility;
            return;
        };
        for child in expansion.edges.iter().filter_map(Edge::child) {
            if child.totals.visits() > least_visits {
                self.revalue(child, least_visits);
            }
        }
        self.recompute(node);
    }

    fn recompute(&self, node: &Node) {
        let (total, mean, mean_square) = node.expansion().map_or((0.0, 0.0, 0.0), combine_children);
        let mut figures = node.estimate.lock();
        let mut own = self.utility(figures.own);
        figures.own_utility = own;
        if let Some(bias) = self.bias(figures.own.detail.pattern) {
            let weight = libm::powf(total, 0.85);
            let report = ((mean - own) * weight, weight, self.serial);
            let earlier =
                Some(std::mem::replace(&mut figures.reported, report)).filter(|old| old.2 == self.serial);
            bias.error.add(report.0 - earlier.map_or(0.0, |old| old.0));
            bias.weight.add(report.1 - earlier.map_or(0.0, |old| old.1));
            if bias.weight.get() > 0.01 {
                own += BIAS_SHARE * (bias.error.get() / bias.weight.get()).clamp(WORST, -WORST);
            }
        }
        let own_weight = figures.own.detail.weight;
        figures.weight = total + own_weight;
        figures.utility = (mean * total + own * own_weight) / figures.weight;
        figures.utility_squared = (mean_square * total + own * own * own_weight) / figures.weight;
    }
}

/// The finished visits through an edge, for the player who takes it.
#[derive(Clone, Copy, Default)]
struct Branch {
    weight: f32,
    utility: f32,
    utility_squared: f32,
}

impl Branch {
    #[inline]
    fn of(edge: &Edge) -> Self {
        let visits = edge.visits() as f32;
        match edge.child() {
            _ if visits == 0.0 => Self::default(),
            Some(child) => {
                let Figures { weight, utility, utility_squared, .. } = *child.estimate.lock();
                Self { weight, utility: utility * child.viewpoint().sign(), utility_squared }
            }
            // The tree had no room for the node.
            None => {
                let utility = 2.0 * edge.utility.get() / visits - 1.0;
                Self { weight: visits, utility, utility_squared: utility * utility }
            }
        }
    }
}

/// The children's total weight, and the mean and mean square of their utility.
fn combine_children(expansion: &Expansion) -> (f32, f32, f32) {
    let mut branches = smallvec::SmallVec::<[Branch; 32]>::new();
    let (mut total, mut sum, mut priors) = (0.0, 0.0, 0.0);
    // Edges come in order of prior. One that is worse than those before it owes its extra visits to exploration.
    for edge in &expansion.edges {
        let mut branch = Branch::of(edge);
        if branch.weight == 0.0 {
            continue;
        }
        if priors > 0.0 {
            let excess = (branch.weight - 2.0 * total * edge.prior.value / priors).max(0.0);
            let shortfall = (sum / total - branch.utility).max(0.0);
            branch.weight -= excess * (1.0 - libm::expf(-shortfall / NOISE_SCALE));
        }
        (total, sum, priors) =
            (total + branch.weight, sum + branch.weight * branch.utility, priors + edge.prior.value);
        branches.push(branch);
    }
    if branches.is_empty() {
        return (0.0, 0.0, 0.0);
    }
    // Better children count for a little more, by the chance that they really are above the mean.
    let (mut shares, mut utility, mut squared) = (0.0, 0.0, 0.0);
    for branch in &branches {
        let x = (branch.utility - sum / total) * (0.5 * branch.weight.sqrt()).sqrt();
        let student_3 = 0.5 + (x / (1.0 + x * x) + libm::atanf(x)) / PI;
        let share = branch.weight * (student_3 + 1e-4).sqrt().sqrt();
        (shares, utility, squared) =
            (shares + share, utility + share * branch.utility, squared + share * branch.utility_squared);
    }
    (total, expansion.mover.sign() * utility / shares, squared / shares)
}

/// How urgent each edge of a node is.
#[inline]
pub(super) fn urgencies(node: &Node, expansion: &Expansion, is_root: bool) -> impl Fn(&Edge) -> f32 {
    let (mut total, mut explored) = (0.0, 0.0);
    for edge in expansion.edges.iter().filter(|edge| edge.visits() > 0) {
        total += Branch::of(edge).weight;
        explored += edge.prior.value;
    }
    let Figures { own_utility, weight, utility, utility_squared, .. } = *node.estimate.lock();
    let spread = (utility_squared - utility * utility).max(0.0) * weight + utility * utility;
    let variance = (2.0 * USUAL_DEVIATION * USUAL_DEVIATION + spread) / (weight + 1.0);
    let deviation = if weight > 1.0 { variance.sqrt() } else { USUAL_DEVIATION };
    let exploration = (1.0 + EXPLORATION_GROWTH * libm::log1pf(total / 500.0))
        * (1.0 + DEVIATION_SHARE * (deviation / USUAL_DEVIATION - 1.0))
        * f32::sqrt(total + 0.01);
    // While little of the policy has been tried, the node's own evaluation says more about the rest.
    let parent = own_utility + (utility - own_utility) * f32::min(explored * explored, 1.0);
    let reduction = FIRST_PLAY_REDUCTION * if is_root { 0.5 } else { 1.0 } * f32::sqrt(explored);
    let first_play = parent * expansion.mover.sign() - reduction;
    move |edge| {
        let Branch { weight, utility, .. } = Branch::of(edge);
        let utility = if weight > 0.0 { utility } else { first_play };
        // Visits still under way count as losses, which spreads a batch over different leaves.
        let unfinished =
            edge.child().map_or(0, |child| u64::from(edge.visits()).saturating_sub(child.totals.visits()))
                as f32;
        let utility = utility + (WORST - utility) * unfinished / (unfinished + weight.max(0.25));
        utility + exploration * edge.prior.value / (1.0 + weight + unfinished)
    }
}

/// The edge to play out of `ranked`, which is sorted by visits and not empty.
pub(super) fn best(ranked: &[&Edge]) -> usize {
    let bound = |edge: &Edge| {
        let (Branch { utility, utility_squared, .. }, visits) = (Branch::of(edge), edge.visits() as f32);
        // A few visits can agree by luck, so some doubt is added that soon fades.
        let doubt = WORST * WORST / (1.0 + visits.powi(3));
        utility - CONFIDENCE * (((utility_squared - utility * utility).max(0.0) + doubt) / visits).sqrt()
    };
    let needed = RIVAL_SHARE * Branch::of(ranked[0]).weight;
    // A single visit says less than the prior does.
    let tried = ranked.iter().enumerate().take_while(|(_, edge)| edge.visits() > 1);
    let rivals =
        tried.filter(|(_, edge)| Branch::of(edge).weight >= needed).map(|(at, edge)| (at, bound(edge)));
    rivals.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at)
}
