//! Evaluation by playouts, which serves every game.

use std::time::Duration;

use super::{Evaluator, Leaf};
use crate::go::game::{Payoff, State, Step};
use crate::go::random::Random;
use crate::go::rules::{ByColour, Colour};
use crate::go::topology::Point;
use crate::search::playout::{Playouts, RavePrior, RavePriors};
use crate::search::selection::rave::Rave;
use crate::search::tree::ExpectedLead;

/// Playouts that measure the lead when no earlier search has.
const LEAD_PLAYOUTS: usize = 8;
/// Dynamic komi: the part of a lead beyond this many standard deviations is treated as komi. Otherwise all moves would
/// win or lose alike, and play would turn slack or wild.
const MAX_DEVIATIONS: f32 = 0.8;
/// The share of the utility that comes from the size of the lead.
const SCORE_WEIGHT: f32 = 0.06;

/// What is prepared for one search's root position.
struct PlayoutContext {
    playouts: Playouts,
    hints: RavePriors,
    random: Random,
    /// Each player's expected lead, and the part of it that is treated as komi.
    expected: ByColour<f32>,
    dynamic_komi: ByColour<f32>,
    /// Zero in games that have no lead.
    deviation: f32,
}

/// It serves the one search that it was last prepared for.
#[derive(Default)]
pub struct PlayoutEvaluator {
    context: Option<PlayoutContext>,
    points: Vec<(Point, RavePrior)>,
}

impl PlayoutEvaluator {
    /// The legal steps from a position that are worth a search's time. Says whether that is all of them.
    fn list_steps(
        &mut self,
        state: &State,
        pending: Option<Step>,
        steps: &mut Vec<(Step, RavePrior)>,
    ) -> bool {
        let Some(context) = &mut self.context else { return false };
        let mut offer =
            |step: Step, hint: RavePrior| steps.extend(state.allows(step, pending).then_some((step, hint)));
        let jump = |captures: bool| if captures { RavePrior::PROMISING } else { RavePrior::DOUBTFUL };
        let captures = |to: Point| state.board().would_capture(to, state.to_move());
        self.points.clear();
        context.hints.list(state, &mut self.points);
        match pending {
            Some(Step::Lift(from)) => {
                state.jumps(from).for_each(|to| offer(Step::Land(to), jump(captures(to))))
            }
            Some(Step::First(first)) => {
                for &(point, hint) in &self.points {
                    offer(
                        Step::Second(point),
                        if pair_capture(state, first) == Some(point) { RavePrior::URGENT } else { hint },
                    );
                }
            }
            _ => {
                self.points.iter().for_each(|&(point, hint)| offer(Step::Place(point), hint));
                for &(point, hint) in self.points.iter().filter(|_| state.may_pair(state.to_move())) {
                    // A sharp dagger is worth keeping for a kill. A blunt one only loses its worth.
                    let hint = match pair_capture(state, point) {
                        Some(_) => RavePrior::PROMISING,
                        None if state.is_blunt() => hint.plus(RavePrior::PROMISING),
                        None if state.must_pair() => hint,
                        None => hint.plus(RavePrior::DOUBTFUL),
                    };
                    offer(Step::First(point), hint);
                }
                for step in state.first_steps() {
                    if let Step::Lift(from) = step {
                        offer(step, jump(state.jumps(from).any(captures)));
                    }
                }
                offer(
                    Step::Pass,
                    if state.is_closing_turn() { RavePrior::PROMISING } else { RavePrior::DOUBTFUL },
                );
                offer(Step::Swap, RavePrior::PROMISING);
            }
        }
        if steps.is_empty() {
            steps.extend(state.steps(pending).next().map(|step| (step, RavePrior::NONE)));
        }
        self.points.len() == state.topology().points().filter(|&point| state.is_open(point)).count()
    }
}

impl Evaluator for PlayoutEvaluator {
    type Selection = Rave;

    const GRACE: Duration = Duration::from_millis(15);

    fn prepare(&mut self, root: &State, known: Option<ExpectedLead>, seed: u64, worker: u64) {
        let (rules, mut playouts) = (root.rules(), Playouts::new(root));
        let (expected, deviation) = match known {
            _ if !root.traits().has_lead => (ByColour::default(), 0.0),
            Some(ExpectedLead { lead, deviation }) if rules.players == 2 => {
                (ByColour::opposed(lead), deviation.max(1.0))
            }
            _ => estimate_lead(root, &mut playouts, seed),
        };
        let dynamic_komi = ByColour(
            expected.0.map(|lead| lead - lead.clamp(-MAX_DEVIATIONS * deviation, MAX_DEVIATIONS * deviation)),
        );
        let random = Random::new(seed.wrapping_add(worker + 1));
        self.context = Some(PlayoutContext {
            playouts,
            hints: RavePriors::new(root),
            random,
            expected,
            dynamic_komi,
            deviation,
        });
    }

    fn evaluate<'a>(&mut self, leaves: impl Iterator<Item = &'a mut Leaf<Rave>>) {
        for leaf in leaves {
            if leaf.expand {
                leaf.is_complete = self.list_steps(&leaf.state, leaf.pending, &mut leaf.steps);
            }
            let Some(context) = &mut self.context else { return };
            let payoff = context.playouts.run(&mut leaf.state, leaf.pending, &mut context.random);
            leaf.ownership.add(context.playouts.owners());
            context.set_value(payoff, leaf);
            leaf.value.detail.first_players.extend_from_slice(context.playouts.first_players());
        }
    }

    fn evaluate_terminal(&self, payoff: Payoff, leaf: &mut Leaf<Rave>) {
        self.context.as_ref().inspect(|context| context.set_value(payoff, leaf));
    }
}

impl PlayoutContext {
    fn set_value(&self, payoff: Payoff, leaf: &mut Leaf<Rave>) {
        let utility = |colour: Colour| {
            let (win, lead, dynamic_komi) =
                (payoff.win[colour], payoff.lead[colour], self.dynamic_komi[colour]);
            let reached = if dynamic_komi == 0.0 { win } else { f32::from(lead > dynamic_komi) };
            let surplus = (lead - self.expected[colour]) / self.deviation;
            let margin = 0.5 + 0.5 * surplus / (1.0 + surplus.abs());
            (1.0 - SCORE_WEIGHT) * (win + reached) / 2.0 + SCORE_WEIGHT * margin
        };
        leaf.value.payoff = payoff;
        leaf.value.detail.utility = if self.deviation > 0.0 { ByColour::each(utility) } else { payoff.win };
        leaf.value.detail.first_players.clear();
    }
}

/// Each player's mean lead over a few playouts, and the deviation of the mover's.
fn estimate_lead(root: &State, playouts: &mut Playouts, seed: u64) -> (ByColour<f32>, f32) {
    let (mut state, mut random) = (root.clone(), Random::new(seed));
    let (mut means, mut mean_square) = (ByColour([0.0; 3]), 0.0);
    for _ in 0..LEAD_PLAYOUTS {
        state.rewind(root);
        let leads = playouts.run(&mut state, None, &mut random).lead;
        Colour::ALL.into_iter().for_each(|colour| means[colour] += leads[colour] / LEAD_PLAYOUTS as f32);
        mean_square += leads[root.to_move()].powi(2) / LEAD_PLAYOUTS as f32;
    }
    (means, (mean_square - means[root.to_move()].powi(2)).max(1.0).sqrt())
}

/// The point that, played together with `first`, would capture a sizeable chain.
fn pair_capture(state: &State, first: Point) -> Option<Point> {
    let board = state.board();
    let is_target =
        |&&stone: &&Point| board.cell(stone).is_enemy_of(state.to_move()) && board.chain_size(stone) > 2;
    let liberties = state
        .topology()
        .neighbours(first)
        .iter()
        .filter(is_target)
        .find_map(|&stone| board.two_liberties(stone))?;
    liberties.into_iter().find(|&liberty| liberty != first)
}
