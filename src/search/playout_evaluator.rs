//! Evaluation by playouts, which serves every game.

use std::time::Duration;

use super::evaluator::{Evaluator, Leaf};
use super::extras::stab;
use super::rave::Rave;
use super::tree::Expectation;
use crate::game::{Payoff, State, Step};
use crate::playout::{Hint, Hints, Playouts, Random};
use crate::rules::{ByColour, Colour};
use crate::topology::Point;

/// Playouts that measure the lead when no earlier search has.
const PROBES: usize = 8;
/// When a player is further ahead or behind than this many deviations, the rest is aimed at as if it were komi.
/// Otherwise all moves would win or lose alike, and play would turn slack or wild.
const COMFORT: f32 = 0.8;
/// The share of the utility that comes from the size of the lead.
const SCORE_WEIGHT: f32 = 0.06;

/// What is fitted to one search's position.
struct Kit {
    playouts: Playouts,
    hints: Hints,
    random: Random,
    /// For each player: the lead expected, and the lead aimed at.
    expected: ByColour<f32>,
    aim: ByColour<f32>,
    /// Zero in games that have no lead.
    deviation: f32,
}

/// It serves the one search that it was last prepared for.
#[derive(Default)]
pub struct PlayoutEvaluator {
    kit: Option<Kit>,
    points: Vec<(Point, Hint)>,
}

impl PlayoutEvaluator {
    /// The legal steps from a position that are worth a search's time. Says whether that is all of them.
    fn list_steps(&mut self, state: &State, pending: Option<Step>, steps: &mut Vec<(Step, Hint)>) -> bool {
        let Some(kit) = &mut self.kit else { return false };
        let mut offer =
            |step: Step, hint: Hint| steps.extend(state.allows(step, pending).then_some((step, hint)));
        let jump = |captures: bool| if captures { Hint::PROMISING } else { Hint::DOUBTFUL };
        let captures = |to: Point| state.board().would_capture(to, state.to_move());
        self.points.clear();
        kit.hints.list(state, &mut self.points);
        match pending {
            Some(Step::Lift(from)) => {
                state.jumps(from).for_each(|to| offer(Step::Land(to), jump(captures(to))))
            }
            Some(Step::First(first)) => {
                for &(point, hint) in &self.points {
                    offer(
                        Step::Second(point),
                        if stab(state, first) == Some(point) { Hint::URGENT } else { hint },
                    );
                }
            }
            _ => {
                self.points.iter().for_each(|&(point, hint)| offer(Step::Place(point), hint));
                for &(point, hint) in self.points.iter().filter(|_| state.may_pair(state.to_move())) {
                    // A sharp dagger is worth keeping for a kill. A blunt one only loses its worth.
                    let hint = match stab(state, point) {
                        Some(_) => Hint::PROMISING,
                        None if state.is_blunt() => hint.with(Hint::PROMISING),
                        None if state.must_pair() => hint,
                        None => hint.with(Hint::DOUBTFUL),
                    };
                    offer(Step::First(point), hint);
                }
                for step in state.openers() {
                    if let Step::Lift(from) = step {
                        offer(step, jump(state.jumps(from).any(captures)));
                    }
                }
                offer(Step::Pass, if state.is_closing_turn() { Hint::PROMISING } else { Hint::DOUBTFUL });
                offer(Step::Swap, Hint::PROMISING);
            }
        }
        if steps.is_empty() {
            steps.extend(state.steps(pending).next().map(|step| (step, Hint::NONE)));
        }
        self.points.len() == state.topology().points().filter(|&point| state.is_open(point)).count()
    }
}

impl Evaluator for PlayoutEvaluator {
    type Selection = Rave;

    const GRACE: Duration = Duration::from_millis(15);

    fn prepare(&mut self, root: &State, expectation: Option<Expectation>, seed: u64, worker: u64) {
        let (rules, mut playouts) = (root.rules(), Playouts::new(root));
        let (expected, deviation) = match expectation {
            _ if !root.traits().has_lead => (ByColour::default(), 0.0),
            Some(Expectation { lead, deviation }) if rules.players == 2 => {
                (ByColour::opposed(lead), deviation.max(1.0))
            }
            _ => probe(root, &mut playouts, seed),
        };
        let aim =
            ByColour(expected.0.map(|lead| lead - lead.clamp(-COMFORT * deviation, COMFORT * deviation)));
        let random = Random::new(seed.wrapping_add(worker + 1));
        self.kit = Some(Kit { playouts, hints: Hints::new(root), random, expected, aim, deviation });
    }

    fn evaluate<'a>(&mut self, leaves: impl Iterator<Item = &'a mut Leaf<Rave>>) {
        for leaf in leaves {
            if leaf.expand {
                leaf.is_complete = self.list_steps(&leaf.state, leaf.pending, &mut leaf.steps);
            }
            let Some(kit) = &mut self.kit else { return };
            let payoff = kit.playouts.run(&mut leaf.state, leaf.pending, &mut kit.random);
            leaf.ownership.add(kit.playouts.owners());
            kit.appraise(payoff, leaf);
            leaf.value.detail.first_players.extend_from_slice(kit.playouts.first_players());
        }
    }

    fn settle(&self, payoff: Payoff, leaf: &mut Leaf<Rave>) {
        self.kit.as_ref().inspect(|kit| kit.appraise(payoff, leaf));
    }
}

impl Kit {
    fn appraise(&self, payoff: Payoff, leaf: &mut Leaf<Rave>) {
        let utility = |colour: Colour| {
            let (win, lead, aim) = (payoff.win[colour], payoff.lead[colour], self.aim[colour]);
            let reached = if aim == 0.0 { win } else { f32::from(lead > aim) };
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
fn probe(root: &State, playouts: &mut Playouts, seed: u64) -> (ByColour<f32>, f32) {
    let (mut state, mut random) = (root.clone(), Random::new(seed));
    let (mut means, mut mean_square) = (ByColour([0.0; 3]), 0.0);
    for _ in 0..PROBES {
        state.rewind(root);
        let leads = playouts.run(&mut state, None, &mut random).lead;
        Colour::ALL.into_iter().for_each(|colour| means[colour] += leads[colour] / PROBES as f32);
        mean_square += leads[root.to_move()].powi(2) / PROBES as f32;
    }
    (means, (mean_square - means[root.to_move()].powi(2)).max(1.0).sqrt())
}
