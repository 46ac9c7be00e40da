//! What a graph network should have said of a position, and how far its outputs are from that.

use super::inputs::GraphInputs;
use super::outputs::{
    COMING, FLAT_POLICY, GraphOutputs, LEAD_ERROR, LEADS, MIN_ERROR, OWNERS, WINS, softmax,
};
use crate::go::game::Step;
use crate::network::kernels::Lanes;

/// The weight of the lead's loss beside the policy's.
const LEAD_WEIGHT: f32 = 0.25;
/// And those of two outputs that no search reads, but that make each position teach more. The flat policy is the fourth root
/// of the policy, and so tells the second-best steps from the bad ones.
const FLAT_POLICY_WEIGHT: f32 = 2.0;
const COMING_WEIGHT: f32 = 0.5;

/// The weights of the win and ownership losses beside the policy's.
#[derive(Clone, Copy, Debug)]
pub struct LossWeights {
    pub win: f32,
    pub owners: f32,
}

impl LossWeights {
    /// Owners are many numbers from one game, and so teach the most.
    pub const IN_GAMES: Self = Self { win: 1.0, owners: 4.0 };
}

/// What a network should have said of a position, by seat.
#[derive(Clone, Debug)]
pub struct TrainingTarget {
    /// Every legal step.
    pub policy: Box<[(Step, f32)]>,
    pub players: usize,
    pub win: [f32; 3],
    /// In points, if the game has any.
    pub lead: Option<[f32; 3]>,
    /// Each seat's share of each point, in 255ths.
    pub owners: Box<[[u8; 3]]>,
    /// How much each seat will play on each point soon after this step, in any unit. It may be empty.
    pub coming: Box<[[u8; 3]]>,
    pub loss_weights: LossWeights,
}

/// Sums of losses. The three that are cross-entropies have their least possible value taken off.
#[derive(Clone, Copy, Debug, Default)]
pub struct Losses {
    pub samples: f32,
    pub policy: f32,
    pub win: f32,
    /// The error in points.
    pub lead: f32,
    pub owners: f32,
    /// What training minimises.
    pub total: f64,
}

/// Replaces logits by the gradient of `weight` times the Kullback-Leibler divergence of `targets` from them. Returns
/// the unweighted divergence.
#[inline]
fn kl_divergence(values: &mut [f32], targets: impl Iterator<Item = f32>, weight: f32) -> f32 {
    softmax(values);
    let mut divergence = 0.0;
    for (value, target) in values.iter_mut().zip(targets) {
        divergence += if target > 1e-6 { target * libm::logf(target / *value) } else { 0.0 };
        *value = weight * (*value - target);
    }
    divergence
}

impl GraphOutputs {
    /// Adds this position's loss to the `losses`, and fills in its `gradient`.
    pub fn add_loss(
        &self,
        target: &TrainingTarget,
        inputs: &GraphInputs,
        losses: &mut Losses,
        gradient: &mut Self,
    ) {
        let (players, unit) = (target.players, inputs.unit_of_lead());
        gradient.points.clear();
        let (weight, mut owners) = (target.loss_weights.owners / self.points.len() as f32, 0.0);
        gradient.points.extend(self.points.iter().zip(&target.owners).map(|(row, shares)| {
            let ([a, b, c], mut of_row) = (shares.map(|share| f32::from(share) / 255.0), Lanes::default());
            let logits = &mut of_row.0[OWNERS..][..=players];
            logits.copy_from_slice(&row.0[OWNERS..][..=players]);
            owners += kl_divergence(logits, [1.0 - a - b - c, a, b, c].into_iter(), weight);
            of_row
        }));

        gradient.board = Lanes::default();
        let shares = || target.policy.iter().map(|&(step, share)| (GraphOutputs::logit_index(step), share));
        let policy = self.choice_loss(shares(), 1.0, gradient);
        let flatter =
            shares().map(|((point, lane), share)| ((point, FLAT_POLICY + lane), share.sqrt().sqrt()));
        let mut auxiliary = FLAT_POLICY_WEIGHT * self.choice_loss(flatter, FLAT_POLICY_WEIGHT, gradient);
        for seat in 0..players {
            let coming = target.coming.iter().enumerate();
            let coming =
                coming.map(|(point, shares)| ((Some(point), COMING + seat), f32::from(shares[seat])));
            auxiliary += COMING_WEIGHT * self.choice_loss(coming, COMING_WEIGHT, gradient);
        }

        let of_board = &mut gradient.board.0;
        of_board[WINS..][..players].copy_from_slice(&self.board.0[WINS..][..players]);
        let win =
            kl_divergence(&mut of_board[WINS..][..players], target.win.into_iter(), target.loss_weights.win);

        // An error counts by how sure the network was, so that a point matters more at the end of a game.
        let ((expected, slope), mut lead) = (self.expected_error(), 0.0);
        for (seat, wanted) in target.lead.iter().flatten().take(if players == 2 { 1 } else { 3 }).enumerate()
        {
            let error = self.board.0[LEADS + seat] - wanted / unit;
            let size = (error * error + MIN_ERROR * MIN_ERROR).sqrt();
            lead += size / expected + libm::logf(expected);
            of_board[LEADS + seat] = LEAD_WEIGHT * error / size / expected;
            of_board[LEAD_ERROR] += LEAD_WEIGHT * slope * (1.0 - size / expected) / expected;
            losses.lead += if seat == 0 { unit * error.abs() } else { 0.0 };
        }
        losses.samples += 1.0;
        losses.policy += policy;
        losses.win += win;
        losses.owners += owners / self.points.len() as f32;
        let values = target.loss_weights.win * win + LEAD_WEIGHT * lead + weight * owners;
        losses.total += f64::from(policy + auxiliary + values);
    }

    /// The divergence of some logits from their `shares`, which may have any sum. Each is given by its point, if any, and
    /// its lane. It fills in their `gradient`, times `weight`.
    fn choice_loss(
        &self,
        shares: impl Iterator<Item = ((Option<usize>, usize), f32)> + Clone,
        weight: f32,
        gradient: &mut Self,
    ) -> f32 {
        let total: f32 = shares.clone().map(|(_, share)| share).sum();
        if total == 0.0 {
            return 0.0;
        }
        let mut logits: Vec<f32> = shares.clone().map(|(index, _)| self.at(index)).collect();
        let divergence = kl_divergence(&mut logits, shares.clone().map(|(_, share)| share / total), weight);
        for (((point, lane), _), slope) in shares.zip(logits) {
            point.map_or(&mut gradient.board, |point| &mut gradient.points[point]).0[lane] = slope;
        }
        divergence
    }
}

impl Losses {
    pub fn add(&mut self, other: &Self) {
        self.samples += other.samples;
        self.policy += other.policy;
        self.win += other.win;
        self.lead += other.lead;
        self.owners += other.owners;
        self.total += other.total;
    }
}
