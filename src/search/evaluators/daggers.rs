//! What daggers change, for a network that knows only ordinary Go.
//!
//! A graph network that has learnt both games evaluates the position with the daggers and without. It is the weaker
//! player, but its errors are much the same both times, so the difference is what the daggers are worth.

use super::graph::TEMPERATURE;
use super::priors;
use crate::go::game::{State, Step};
use crate::go::rules::Colour;
use crate::network::graph::{self, GraphEncoder, GraphPass};
use crate::search::selection::puct::Prior;

/// How the Go network's evaluation of one position is to be corrected.
pub struct Correction {
    /// The position to show it, in which the daggers have been traded for komi.
    pub as_go: State,
    /// The probability that the daggers add to each legal step but a swap, in the referee's order.
    policy: Vec<f32>,
    /// What they add to the mover's ownership of each point.
    ownership: Vec<f32>,
}

impl Correction {
    /// Corrects the Go network's priors of the same steps, and its `ownership` in 127ths.
    pub fn apply(&self, steps: &mut [(Step, Prior)], ownership: &mut [i8]) {
        let total: f32 = steps.iter().map(|(_, prior)| prior.share).sum();
        let kept = (1.0 - self.policy.iter().sum::<f32>()).max(1e-3) / total;
        for ((_, prior), added) in steps.iter_mut().zip(&self.policy) {
            *prior = Prior::new(kept * prior.share + added);
        }
        for (owner, added) in ownership.iter_mut().zip(&self.ownership) {
            *owner = (f32::from(*owner) + 127.0 * added).clamp(-127.0, 127.0) as i8;
        }
    }
}

/// What the graph network makes of a position.
struct Opinion {
    /// Black's.
    lead: f32,
    policy: Vec<(Step, Prior)>,
    ownership: Vec<f32>,
}

#[derive(Default)]
pub struct DaggerCorrector {
    encoder: GraphEncoder,
    pass: GraphPass,
}

impl DaggerCorrector {
    /// `None` if no dagger can be played any more.
    pub fn correction(&mut self, state: &State, pending: Option<Step>) -> Option<Correction> {
        if state.turn().daggers == 0 || state.has_passed_out() {
            return None;
        }
        let mut as_go = state.without_daggers();
        let (with, without) = (self.opinion(state, pending)?, self.opinion(&as_go, None)?);
        // A whole number keeps the parity of the komi.
        as_go.set_komi(state.rules().komi - f64::from((with.lead - without.lead).round()));

        // A pair's second stone stands for a play on its point, and a pass comes after the points.
        let (points, mut usual) = (state.topology().len(), vec![0.0; state.topology().len() + 1]);
        let place = |step: Step| step.landing().map_or(points, usize::from);
        without.policy.iter().for_each(|&(step, prior)| usual[place(step)] = prior.share);
        let gain = |&(step, Prior { share, .. }): &(Step, Prior)| match step {
            Step::First(_) => share,
            _ => (share - usual[place(step)]).max(0.0),
        };
        let ownership = with.ownership.iter().zip(&without.ownership).map(|(with, without)| with - without);
        Some(Correction {
            as_go,
            policy: with.policy.iter().map(gain).collect(),
            ownership: ownership.collect(),
        })
    }

    fn opinion(&mut self, state: &State, pending: Option<Step>) -> Option<Opinion> {
        let ((inputs, legal), mover) = (self.encoder.encode(state, pending), state.to_move());
        let (outputs, mut shares) =
            (self.pass.forward(graph::built_in_for_daggers()?.prepared(), inputs), Vec::new());
        let steps = legal.strip_suffix(&[Step::Swap]).unwrap_or(legal);
        outputs.policy(steps, &mut shares);
        let mut policy: Vec<_> = steps.iter().copied().zip(shares.into_iter().map(Prior::new)).collect();
        priors::apply_temperature(&mut policy, TEMPERATURE);
        Some(Opinion {
            lead: outputs.payoff(state, inputs).0.lead[Colour::Black],
            policy,
            ownership: outputs.owners(state).map(|owners| owners[mover] - owners[mover.opponent()]).collect(),
        })
    }
}
