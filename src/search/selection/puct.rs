//! PUCT: selection guided by a network's policy, with the methods and the constants that KataGo's authors published.
//!
//! A node's utility, win rate and lead are not the plain means of its visits. After each visit they are recomputed from
//! its children, so that exploring a bad move stops counting against it. Utilities in this file run from 1 for a win
//! to -1 for a loss, plus up to 0.4 for the score.

use std::f32::consts::{FRAC_2_PI, PI};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::{ExtraStats, NodeValue, Selection};
use crate::go::game::{Payoff, State, Step};
use crate::go::random::Random;
use crate::go::rules::{ByColour, Colour};
use crate::search::params::SearchParams;
use crate::search::tree::{self, AtomicSum, TreeData};

type Edge = tree::Edge<Puct>;
type Expansion = tree::Expansion<Puct>;
type Node = tree::Node<Puct>;
type Value = super::Value<PuctDetail>;

/// The weights of the score in the utility: measured from zero, and from the score that the root expects.
const STATIC_SCORE_UTILITY: f32 = 0.1;
const DYNAMIC_SCORE_UTILITY: f32 = 0.3;
const MIN_UTILITY: f32 = -1.0 - STATIC_SCORE_UTILITY - DYNAMIC_SCORE_UTILITY;
/// The exploration constant grows by this times `ln(1 + weight / 500)`.
const CPUCT_LOG: f32 = 0.45;
/// Exploration is scaled by a node's standard deviation of utility: the deviation at which the scale is 1, and how
/// closely it follows.
const USUAL_DEVIATION: f32 = 0.4;
const DEVIATION_SHARE: f32 = 0.85;
/// First-play urgency: how much worse than its parent an unvisited step is assumed to be. The root has its own.
const FPU_REDUCTION: f32 = 0.2;
/// Noise pruning: at this shortfall in utility, most of a child's visits beyond its prior's share are discounted.
const NOISE_PRUNING_SCALE: f32 = 0.15;
/// Subtree value bias: the share of a pattern's mean error that is corrected.
const BIAS_SHARE: f32 = 0.45;
const BIAS_SLOTS: usize = 1 << 14;
/// The move is chosen by its lower confidence bound, so many standard errors below its mean. To be considered, it needs
/// this share of the most visited move's weight.
const LCB_DEVIATIONS: f32 = 5.0;
const LCB_MIN_WEIGHT: f32 = 0.15;
/// About how many nodes of each level of a reused tree are valued again before a search.
const MAX_REVALUED: u64 = 1000;

/// A network's policy for one step.
#[derive(Clone, Copy, Debug)]
pub struct Prior {
    pub probability: f32,
    /// The prior that the search uses. Of several plays that mirror each other, one has the probability of them all.
    pub share: f32,
}

impl Prior {
    pub const fn new(probability: f32) -> Self {
        Self { probability, share: probability }
    }
}

/// What a network adds to a payoff.
#[derive(Clone, Copy, Debug, Default)]
pub struct PuctDetail {
    /// The expected final margin. Unlike the lead, it includes what a player ahead goes on to gain.
    pub score: ByColour<f32>,
    /// How many ordinary evaluations this one is worth.
    pub weight: f32,
    /// In a game for two, a hash of the last two moves and the stones round the latest. 0 is none.
    pub pattern: u64,
    pub no_result: f32,
}

impl Value {
    /// With the lead as the score, and no pattern.
    pub fn new(payoff: Payoff, variance: f32, weight: f32) -> Self {
        Self { payoff, variance, detail: PuctDetail { score: payoff.lead, weight, ..PuctDetail::default() } }
    }
}

/// A node's statistics: its own evaluation, and the means over its subtree.
#[derive(Default)]
pub struct PuctNode(Mutex<NodeStats>);

#[derive(Clone, Copy, Default)]
struct NodeStats {
    own: OwnValue,
    own_utility: ByColour<f32>,
    subtree: SubtreeStats,
    /// What the node has added to its pattern's error and weight, and in which search.
    reported: (f32, f32, u32),
}

#[derive(Clone, Copy, Default)]
struct OwnValue {
    payoff: Payoff,
    variance: f32,
    detail: PuctDetail,
}

impl OwnValue {
    fn of(value: &Value) -> Self {
        Self { payoff: value.payoff, variance: value.variance, detail: value.detail }
    }
}

/// The total weight of some evaluations, and their weighted means for each player.
#[derive(Clone, Copy, Default)]
struct SubtreeStats {
    weight: f32,
    utility: ByColour<f32>,
    utility_squared: ByColour<f32>,
    win: ByColour<f32>,
    lead: ByColour<f32>,
    lead_squared: ByColour<f32>,
    score: ByColour<f32>,
    no_result: ByColour<f32>,
}

impl SubtreeStats {
    fn constant(weight: f32, utility: ByColour<f32>, own: &OwnValue) -> Self {
        let OwnValue { payoff: Payoff { win, lead }, variance, detail } = *own;
        Self {
            weight,
            utility,
            utility_squared: ByColour(utility.0.map(|utility| utility * utility)),
            win,
            lead,
            lead_squared: ByColour(lead.0.map(|lead| lead * lead + variance)),
            score: detail.score,
            no_result: ByColour([detail.no_result; 3]),
        }
    }

    /// Makes each mean from its values in `self` and in `other`.
    #[inline(always)]
    fn zip(&self, other: &Self, weight: f32, mean: impl Fn(f32, f32) -> f32) -> Self {
        let zip = |a: ByColour<f32>, b: ByColour<f32>| ByColour::each(|colour| mean(a[colour], b[colour]));
        Self {
            weight,
            utility: zip(self.utility, other.utility),
            utility_squared: zip(self.utility_squared, other.utility_squared),
            win: zip(self.win, other.win),
            lead: zip(self.lead, other.lead),
            lead_squared: zip(self.lead_squared, other.lead_squared),
            score: zip(self.score, other.score),
            no_result: zip(self.no_result, other.no_result),
        }
    }

    fn swapped(mut self) -> Self {
        let Self { utility, utility_squared, win, lead, lead_squared, score, .. } = &mut self;
        for means in [utility, utility_squared, win, lead, lead_squared, score] {
            *means = means.swapped();
        }
        self
    }

    /// Of the finished visits through an edge that `mover` takes.
    #[inline(always)]
    fn of(edge: &Edge, mover: Colour) -> Self {
        let visits = edge.visits() as f32;
        match edge.child() {
            _ if visits == 0.0 => Self::default(),
            Some(child) if edge.step == Step::Swap => child.data.lock().subtree.swapped(),
            Some(child) => child.data.lock().subtree,
            // There was no memory for the node.
            None => {
                let own = 2.0 * edge.utility.get() / visits - 1.0;
                let utility = ByColour::each(|colour| if colour == mover { own } else { -own });
                let win = ByColour(utility.0.map(|utility| (0.5 + utility / 2.0).clamp(0.0, 1.0)));
                Self { win, ..Self::constant(visits, utility, &OwnValue::default()) }
            }
        }
    }

    fn variance(&self, colour: Colour) -> f32 {
        (self.utility_squared[colour] - self.utility[colour] * self.utility[colour]).max(0.0)
    }
}

impl PuctNode {
    fn lock(&self) -> MutexGuard<'_, NodeStats> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// KataGo's subtree value bias: how much searching has changed the network's value of positions with one pattern. A
/// network that misreads a local shape misreads it all over the tree, so what one subtree finds corrects the others.
#[derive(Default)]
struct SubtreeBias {
    pattern: AtomicU64,
    error: AtomicSum<16>,
    weight: AtomicSum<16>,
}

/// What the nodes of one search share.
pub struct Puct {
    serial: u32,
    is_for_two: bool,
    /// The square root of the number of points, which is the scale of scores.
    side: f32,
    /// The centre of the dynamic score utility, so that points matter however far ahead a player is. The first score
    /// that is evaluated decides it.
    centre: OnceLock<ByColour<f32>>,
    biases: OnceLock<Box<[SubtreeBias]>>,
}

impl Puct {
    fn centre(&self, score: ByColour<f32>) -> &ByColour<f32> {
        let reach = 0.75 * self.side;
        self.centre
            .get_or_init(|| ByColour(score.0.map(|score| (0.8 * score).clamp(score - reach, score + reach))))
    }

    fn utilities(
        &self,
        OwnValue { payoff: Payoff { win, .. }, variance, detail: PuctDetail { score, .. } }: OwnValue,
    ) -> ByColour<f32> {
        // An arctangent, widened to approximate its mean over the distribution of scores.
        let score_utility = |margin: f32, width: f32| {
            FRAC_2_PI * libm::atanf(margin / (0.64 * width + (0.13 * width * width + 0.64 * variance).sqrt()))
        };
        let utility = |colour: Colour| {
            2.0 * win[colour] - 1.0
                + STATIC_SCORE_UTILITY * score_utility(score[colour], 2.0 * self.side)
                + DYNAMIC_SCORE_UTILITY
                    * score_utility(score[colour] - self.centre(score)[colour], 0.75 * self.side)
        };
        if self.is_for_two { ByColour::opposed(utility(Colour::Black)) } else { ByColour::each(utility) }
    }

    /// `None` if another pattern has taken the slot.
    fn bias(&self, pattern: u64) -> Option<&SubtreeBias> {
        let all = || self.biases.get_or_init(|| (0..BIAS_SLOTS).map(|_| SubtreeBias::default()).collect());
        let slot = (pattern != 0).then(|| &all()[pattern as usize % BIAS_SLOTS])?;
        let holder = slot.pattern.compare_exchange(0, pattern, Relaxed, Relaxed).err().unwrap_or(pattern);
        (holder == pattern).then_some(slot)
    }

    fn revalue(&self, node: &Node, least_visits: u64) {
        let Some(expansion) = node.expansion().filter(|_| node.proof().is_none()) else {
            let mut stats = node.data.lock();
            stats.subtree =
                SubtreeStats::constant(stats.subtree.weight, self.utilities(stats.own), &stats.own);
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
        let children = node.expansion().map_or(SubtreeStats::default(), combine_children);
        let mut stats = node.data.lock();
        let mut own = self.utilities(stats.own);
        stats.own_utility = own;
        if let Some(bias) = self.bias(stats.own.detail.pattern) {
            let weight = libm::powf(children.weight, 0.85);
            let report =
                ((children.utility[Colour::Black] - own[Colour::Black]) * weight, weight, self.serial);
            let earlier =
                Some(std::mem::replace(&mut stats.reported, report)).filter(|old| old.2 == self.serial);
            bias.error.add(report.0 - earlier.map_or(0.0, |old| old.0));
            bias.weight.add(report.1 - earlier.map_or(0.0, |old| old.1));
            if bias.weight.get() > 0.01 {
                let error = (bias.error.get() / bias.weight.get()).clamp(MIN_UTILITY, -MIN_UTILITY);
                own = ByColour::opposed(own[Colour::Black] + BIAS_SHARE * error);
            }
        }
        let own = SubtreeStats::constant(stats.own.detail.weight, own, &stats.own);
        let weight = children.weight + own.weight;
        stats.subtree =
            children.zip(&own, weight, |theirs, its| (theirs * children.weight + its * own.weight) / weight);
    }
}

/// An edge's utility for the `mover` who takes it, if it has been visited.
pub fn utility(edge: &Edge, mover: Colour) -> Option<f32> {
    let SubtreeStats { weight, utility, .. } = SubtreeStats::of(edge, mover);
    (weight > 0.0).then(|| match edge.winner() {
        Some(winner) if winner == mover => utility[mover].max(1.0),
        Some(_) => utility[mover].min(-1.0),
        None => utility[mover],
    })
}

/// The utility of a node's own evaluation for `colour`.
pub fn own_utility(node: &Node, colour: Colour) -> f32 {
    node.data.lock().own_utility[colour]
}

fn combine_children(expansion: &Expansion) -> SubtreeStats {
    let (mut branches, mover) = (smallvec::SmallVec::<[SubtreeStats; 32]>::new(), expansion.mover);
    let (mut total, mut sum, mut priors) = (0.0, 0.0, 0.0);
    // Edges come in order of prior. One that is worse than those before it owes its extra visits to exploration.
    for edge in expansion.edges.iter().filter(|edge| edge.visits() > 0) {
        let mut branch = SubtreeStats::of(edge, mover);
        if branch.weight == 0.0 {
            continue;
        }
        let excess = branch.weight - 2.0 * total * edge.prior.share / priors;
        let shortfall = sum / total - branch.utility[mover];
        if priors > 0.0 && excess > 0.0 && shortfall > 0.0 {
            branch.weight -= excess * (1.0 - libm::expf(-shortfall / NOISE_PRUNING_SCALE));
        }
        (total, sum, priors) =
            (total + branch.weight, sum + branch.weight * branch.utility[mover], priors + edge.prior.share);
        branches.push(branch);
    }
    if branches.is_empty() {
        return SubtreeStats::default();
    }
    // Value weighting: better children count for a little more, by the chance that they really are above the mean.
    let mut sums = SubtreeStats::default();
    for branch in &branches {
        let x = (branch.utility[mover] - sum / total) * (0.5 * branch.weight.sqrt()).sqrt();
        let student_3 = 0.5 + (x / (1.0 + x * x) + libm::atanf(x)) / PI;
        let share = branch.weight * (student_3 + 1e-4).sqrt().sqrt();
        sums = sums.zip(branch, sums.weight + share, |sum, part| sum + share * part);
    }
    sums.zip(&sums, total, |sum, _| sum / sums.weight)
}

/// The root's noise and temperature for one descent. They spread visits over more steps than would be best for play.
struct RootNoise {
    noise: f32,
    /// A share is raised to the power, and multiplied by the scale.
    power: f32,
    scale: f32,
    seed: u64,
    /// Of the unvisited steps only the likeliest may get noise, or chance would pick from hundreds of bad ones.
    likeliest_unvisited: f32,
}

impl RootNoise {
    fn new(params: &SearchParams, root: &Expansion, visits: u64) -> Option<Self> {
        let (noise, exponent) = (params.root_noise, params.root_temperature.recip());
        (noise > 0.0 || exponent != 1.0).then(|| {
            let total: f32 = root.edges.iter().map(|edge| libm::powf(edge.prior.share, exponent)).sum();
            let flattening = (1.0 + 4.0 * noise).recip();
            let scale = libm::powf(total.max(f32::MIN_POSITIVE), -flattening);
            let unvisited = root.edges.iter().filter(|edge| edge.visits() == 0);
            let likeliest_unvisited =
                unvisited.map(|edge| edge.prior.share).fold(f32::MIN_POSITIVE, f32::max);
            Self { noise, power: exponent * flattening, scale, seed: visits << 16, likeliest_unvisited }
        })
    }

    /// An edge's flattened prior, and the noise for its utility. A play that mirrors another stays unsearched.
    fn of(&self, edge: &Edge) -> (f32, f32) {
        let mut random = Random::new(self.seed | edge.step.landing().map_or(0xffff, u64::from));
        // Nearly normal, with a deviation of 1.
        let size = 2.0 * (random.fraction() + random.fraction() + random.fraction() - 1.5).abs();
        let has_noise =
            (edge.visits() > 0 || edge.prior.share >= self.likeliest_unvisited) && random.percent(50);
        (
            self.scale * libm::powf(edge.prior.share, self.power),
            if has_noise { self.noise * size } else { 0.0 },
        )
    }
}

impl TreeData for Puct {
    type Prior = Prior;
    type EdgeData = ();
    type NodeData = PuctNode;
}

impl Selection for Puct {
    type Detail = PuctDetail;

    const IS_SAMPLED: bool = false;
    const FALLBACK_PRIOR: Prior = Prior::new(1e-3);

    /// Also recomputes the `reused` tree for the new centre of the score utility.
    fn new(state: &State, reused: &Node) -> Self {
        static SEARCHES: AtomicU32 = AtomicU32::new(1);
        let puct = Self {
            serial: SEARCHES.fetch_add(1, Relaxed),
            is_for_two: state.rules().players == 2,
            side: (state.topology().len() as f32).sqrt(),
            centre: OnceLock::new(),
            biases: OnceLock::new(),
        };
        if reused.expansion().is_some() {
            let found = ByColour::opposed(reused.totals.lead().0 * reused.viewpoint().sign());
            puct.centre(if puct.is_for_two { found } else { reused.data.lock().own.detail.score });
            puct.revalue(reused, reused.totals.visits() / MAX_REVALUED);
        }
        puct
    }

    fn suits_root(expansion: &Expansion, is_restricted: bool) -> bool {
        expansion.is_complete
            && !(is_restricted && expansion.edges.iter().any(|edge| edge.prior.share == 0.0))
    }

    #[inline]
    fn urgencies(
        &self,
        node: &Node,
        expansion: &Expansion,
        at_root: Option<&SearchParams>,
    ) -> impl Fn(&Edge) -> f32 {
        let (mut total, mut explored, mover) = (0.0, 0.0, expansion.mover);
        for edge in expansion.edges.iter().filter(|edge| edge.visits() > 0) {
            total += SubtreeStats::of(edge, mover).weight;
            explored += edge.prior.share;
        }
        let NodeStats { own_utility, subtree, .. } = *node.data.lock();
        let (own, utility, weight) = (own_utility[mover], subtree.utility[mover], subtree.weight);
        let spread = subtree.variance(mover) * weight + utility * utility;
        let variance = (2.0 * USUAL_DEVIATION * USUAL_DEVIATION + spread) / (weight + 1.0);
        let deviation = if weight > 1.0 { variance.sqrt() } else { USUAL_DEVIATION };
        let exploration = (1.0 + CPUCT_LOG * libm::log1pf(total / 500.0))
            * (1.0 + DEVIATION_SHARE * (deviation / USUAL_DEVIATION - 1.0))
            * f32::sqrt(total + 0.01);
        // While little of the policy has been tried, the node's own evaluation says more about the rest.
        let parent = own + (utility - own) * f32::min(explored * explored, 1.0);
        let first_play_urgency =
            parent - at_root.map_or(FPU_REDUCTION, |params| params.root_fpu_reduction) * f32::sqrt(explored);
        let root_noise = at_root.and_then(|params| RootNoise::new(params, expansion, node.totals.visits()));
        move |edge| {
            let (share, noise) =
                root_noise.as_ref().map_or((edge.prior.share, 0.0), |root_noise| root_noise.of(edge));
            if edge.visits() == 0 {
                return first_play_urgency + noise + exploration * share;
            }
            let SubtreeStats { weight, utility, .. } = SubtreeStats::of(edge, mover);
            let utility = if weight > 0.0 { utility[mover] } else { first_play_urgency };
            // Virtual loss: unfinished visits count as losses, which spreads a batch over different leaves.
            let finished = edge.child().map_or(u64::MAX, |child| child.totals.visits());
            let unfinished = u64::from(edge.visits()).saturating_sub(finished) as f32;
            let utility = utility + (MIN_UTILITY - utility) * unfinished / (unfinished + weight.max(0.25));
            utility + noise + exploration * share / (1.0 + weight + unfinished)
        }
    }

    fn on_expand(&self, node: &Node, value: &Value) {
        node.data.lock().own = OwnValue::of(value);
        self.recompute(node);
    }

    fn utility(&self, value: &Value) -> ByColour<f32> {
        ByColour(self.utilities(OwnValue::of(value)).0.map(|utility| 0.5 + utility / 2.0))
    }

    fn back_up(&self, node: &Node, _: Option<&Edge>, is_root: bool, value: &mut Value) {
        if node.expansion().is_some() && (is_root || node.proof().is_none()) {
            return self.recompute(node);
        }
        // Visits end here, so each one only adds weight.
        let mut stats = node.data.lock();
        stats.own = OwnValue::of(value);
        stats.own_utility = self.utilities(stats.own);
        stats.subtree =
            SubtreeStats::constant(stats.subtree.weight + value.detail.weight, stats.own_utility, &stats.own);
    }

    fn swap(detail: &mut PuctDetail) {
        detail.score = detail.score.swapped();
    }

    fn tie_break(edge: &Edge) -> f32 {
        edge.prior.share
    }

    fn best_edge(&Expansion { mover, .. }: &Expansion, ranked: &[&Edge]) -> usize {
        let lcb = |edge: &Edge| {
            let (stats, visits) = (SubtreeStats::of(edge, mover), edge.visits() as f32);
            // A few visits can agree by luck, so some variance is added, which soon fades.
            let added_variance = MIN_UTILITY * MIN_UTILITY / (1.0 + visits * visits * visits);
            stats.utility[mover] - LCB_DEVIATIONS * ((stats.variance(mover) + added_variance) / visits).sqrt()
        };
        let needed = LCB_MIN_WEIGHT * SubtreeStats::of(ranked[0], mover).weight;
        // A single visit says less than the prior does.
        let tried = ranked.iter().enumerate().take_while(|(_, edge)| edge.visits() > 1);
        let eligible = tried.filter(|(_, edge)| SubtreeStats::of(edge, mover).weight >= needed);
        eligible.map(|(at, edge)| (at, lcb(edge))).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at)
    }

    fn value(node: &Node, colour: Colour) -> NodeValue {
        let means = node.data.lock().subtree;
        let (weight, lead) = (means.weight, means.lead[colour]);
        if weight == 0.0 {
            return NodeValue::of_visits(node, colour);
        }
        NodeValue {
            win_rate: means.win[colour].clamp(0.0, 1.0),
            lead,
            lead_deviation: (means.lead_squared[colour] - lead * lead).max(0.0).sqrt(),
            utility: 0.5 + means.utility[colour] / 2.0,
            extra: ExtraStats { weight, score: means.score[colour], no_result: means.no_result[colour] },
        }
    }

    fn probabilities(edges: &[&Edge]) -> Vec<f32> {
        edges.iter().map(|edge| edge.prior.probability).collect()
    }
}
