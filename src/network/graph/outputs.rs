//! What a graph network's outputs mean. Players are in *seats*: the mover's is 0, and the others follow in turn.

use super::inputs::GraphInputs;
use crate::go::game::{Payoff, State, Step};
use crate::go::rules::{ByColour, Colour};
use crate::network::kernels::{Lanes, bounded};

/// Where things lie in a point's outputs: a logit for each kind of step, and then for its owner being nobody or each seat.
const LANDING: usize = 0;
const FIRST: usize = 1;
const LIFT: usize = 2;
pub(super) const OWNERS: usize = 4;
/// And in the board's: two more steps, each seat's logit of winning, each seat's lead, and its expected error.
const PASS: usize = 0;
const SWAP: usize = 1;
pub(super) const WINS: usize = 2;
pub(super) const LEADS: usize = 5;
pub(super) const LEAD_ERROR: usize = 8;
/// Only training reads the rest: a second policy, this far along from the first in either kind of row, and in a point's,
/// a logit for each seat's coming plays.
pub(super) const FLAT_POLICY: usize = 9;
pub(super) const COMING: usize = 12;

/// The least error that a network may expect of its lead, in [`GraphInputs::unit_of_lead`].
pub(super) const MIN_ERROR: f32 = 0.15;

/// A network's outputs for one position, or a loss's gradient with respect to them.
#[derive(Clone, Default)]
pub struct GraphOutputs {
    pub(super) points: Vec<Lanes>,
    pub(super) board: Lanes,
}

/// The colour in each seat.
pub fn seats(state: &State) -> impl Iterator<Item = Colour> {
    let rules = state.rules();
    std::iter::successors(Some(state.to_move()), |&colour| Some(rules.after(colour)))
        .take(rules.players as usize)
}

#[inline]
pub(super) fn softmax(values: &mut [f32]) {
    let most = values.iter().map(|&value| bounded(value)).fold(f32::MIN, f32::max);
    values.iter_mut().for_each(|value| *value = libm::expf((bounded(*value) - most).max(-25.0)));
    let scale = values.iter().sum::<f32>().recip();
    values.iter_mut().for_each(|value| *value *= scale);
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
    pub(super) fn at(&self, (point, lane): (Option<usize>, usize)) -> f32 {
        point.map_or(&self.board, |point| &self.points[point]).0[lane]
    }

    /// Lists the probability of each of the legal `steps`.
    pub fn policy(&self, steps: &[Step], probabilities: &mut Vec<f32>) {
        probabilities.clear();
        probabilities.extend(steps.iter().map(|&step| self.at(Self::logit_index(step))));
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
    pub(super) fn expected_error(&self) -> (f32, f32) {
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
}
