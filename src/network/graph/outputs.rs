//! What a graph network's outputs mean. Players are in *seats*: the mover's is 0, and the others follow in turn.

use super::inputs::GraphInputs;
use crate::go::game::{Payoff, State, Step};
use crate::go::rules::{ByColour, Colour};
use crate::network::kernels::{Lanes, bounded};

/// Where things lie in a point's outputs: a logit for each kind of step, and then for its owner being nobody or each seat.
const LANDING: usize = 0;
const FIRST: usize = 1;
const LIFT: usize = 2;
const OWNERS: usize = 4;
/// And in the board's: two more steps, each seat's logit of winning, each seat's lead, and its expected error.
const PASS: usize = 0;
const SWAP: usize = 1;
const WINS: usize = 2;
const LEADS: usize = 5;
const LEAD_ERROR: usize = 8;

/// The least error that a network may expect of its lead, in [`GraphInputs::unit_of_lead`].
const MIN_ERROR: f32 = 0.15;
/// The weight of the lead's loss beside the policy's.
const LEAD_WEIGHT: f32 = 0.25;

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

/// A network's outputs for one position, or a loss's gradient with respect to them.
#[derive(Clone, Default)]
pub struct GraphOutputs {
    pub(super) points: Vec<Lanes>,
    pub(super) board: Lanes,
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

/// The colour in each seat.
pub fn seats(state: &State) -> impl Iterator<Item = Colour> {
    let rules = state.rules();
    std::iter::successors(Some(state.to_move()), |&colour| Some(rules.after(colour)))
        .take(rules.players as usize)
}

#[inline]
fn softmax(values: &mut [f32]) {
    let most = values.iter().map(|&value| bounded(value)).fold(f32::MIN, f32::max);
    values.iter_mut().for_each(|value| *value = libm::expf((bounded(*value) - most).max(-25.0)));
    let scale = values.iter().sum::<f32>().recip();
    values.iter_mut().for_each(|value| *value *= scale);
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
    /// The point whose row has a step's logit, if any, and the place in that row or in the board's.
    #[inline]
    pub fn logit_index(step: Step) -> (Option<usize>, usize) {
        match step {
            Step::Place(point) | Step::Second(point) | Step::Land(point) => (Some(point.into()), LANDING),
            Step::First(point) => (Some(point.into()), FIRST),
            Step::Lift(point) => (Some(point.into()), LIFT),
            Step::Pass => (None, PASS),
            Step::Swap => (None, SWAP),
        }
    }

    #[inline]
    fn logit(&self, step: Step) -> f32 {
        let (point, lane) = Self::logit_index(step);
        point.map_or(&self.board, |point| &self.points[point]).0[lane]
    }

    /// Lists the probability of each of the legal `steps`.
    pub fn policy(&self, steps: &[Step], probabilities: &mut Vec<f32>) {
        probabilities.clear();
        probabilities.extend(steps.iter().map(|&step| self.logit(step)));
        softmax(probabilities);
    }

    /// The mover's chance of winning a game for two.
    pub fn win_rate(&self) -> f32 {
        let mut chances = [self.board.0[WINS], self.board.0[WINS + 1]];
        softmax(&mut chances);
        chances[0]
    }

    /// The expected payoff, and the variance of the lead.
    pub fn payoff(&self, state: &State, inputs: &GraphInputs) -> (Payoff, f32) {
        let (Lanes(mut board), players) = (self.board, state.rules().players as usize);
        let unit = if state.traits().has_lead { inputs.unit_of_lead() } else { 0.0 };
        softmax(&mut board[WINS..][..players]);
        if players == 2 {
            board[LEADS + 1] = -board[LEADS];
        }
        let mut payoff = Payoff::default();
        for (seat, colour) in seats(state).enumerate() {
            (payoff.win[colour], payoff.lead[colour]) =
                (board[WINS + seat], unit * bounded(board[LEADS + seat]));
        }
        // Errors are taken to follow Laplace's distribution.
        (payoff, 2.0 * (unit * self.expected_error().0).powi(2))
    }

    /// In the unit of the lead, with its slope.
    fn expected_error(&self) -> (f32, f32) {
        let raw = bounded(self.board.0[LEAD_ERROR]);
        let root = (raw * raw + 1.0).sqrt();
        (MIN_ERROR + (root + raw) / 2.0, (raw / root + 1.0) / 2.0)
    }

    /// Each colour's chance of owning each point in the end.
    pub fn owners(&self, state: &State) -> impl Iterator<Item = ByColour<f32>> {
        let (mut lanes, players) = (ByColour([3; 3]), state.rules().players as usize);
        seats(state).enumerate().for_each(|(seat, colour)| lanes[colour] = 1 + seat);
        self.points.iter().map(move |row| {
            let mut shares = [0.0; 4];
            shares[..=players].copy_from_slice(&row.0[OWNERS..][..=players]);
            softmax(&mut shares[..=players]);
            ByColour(lanes.0.map(|lane| shares[lane]))
        })
    }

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
        let mut logits: Vec<f32> = target.policy.iter().map(|&(step, _)| self.logit(step)).collect();
        let policy = kl_divergence(&mut logits, target.policy.iter().map(|&(_, share)| share), 1.0);
        for (&(step, _), slope) in target.policy.iter().zip(logits) {
            let (point, lane) = Self::logit_index(step);
            point.map_or(&mut gradient.board, |point| &mut gradient.points[point]).0[lane] = slope;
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
        losses.total +=
            f64::from(policy + target.loss_weights.win * win + LEAD_WEIGHT * lead + weight * owners);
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
