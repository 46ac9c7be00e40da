//! Evaluation by playouts, which serves every game.

use super::{Evaluator, Expectation, Leaf, Ownership, Prior, Step, Style, Value};
use crate::game::{Action, State};
use crate::playout::{Hint, Hints, Playouts, Random, Verdict};
use crate::rules::{ByColour, Colour, Family, Goal};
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

#[derive(Default)]
pub struct PlayoutEvaluator {
    kit: Option<Kit>,
    points: Vec<(Point, Hint)>,
}

impl PlayoutEvaluator {
    /// The legal steps from a position that are worth a search's time. Says whether that is all of them.
    fn list_steps(&mut self, state: &State, pending: Option<Point>, steps: &mut Vec<(Step, Prior)>) -> bool {
        let Some(kit) = &mut self.kit else { return false };
        let (rules, mover, topology) = (state.rules(), state.to_move(), state.topology());
        let mut offer = |step: Step, hint: Hint| {
            if step.action(pending).is_none_or(|action| state.check(action).is_ok()) {
                steps.push((step, Prior { value: hint.wins, weight: hint.playouts }));
            }
        };
        self.points.clear();
        kit.hints.list(state, &mut self.points);
        let is_open = |&point: &Point| state.is_open(point);
        let lists_every_point = self.points.len() == topology.points().filter(is_open).count();
        if let Some(first) = pending {
            for &(point, hint) in &self.points {
                offer(
                    Step::SecondOfPair(point),
                    if stab(state, first) == Some(point) { Hint::URGENT } else { hint },
                );
            }
            return false;
        }
        self.points.iter().for_each(|&(point, hint)| offer(Step::Whole(Action::Place(point)), hint));
        if state.may_pair(mover) {
            let is_blunt = rules.blunt && !rules.paired;
            let is_clear = |point: Point| {
                state.board().empty_neighbours(point) as usize == topology.neighbours(point).len()
            };
            self.points.retain(|&(point, _)| !is_blunt || is_clear(point));
            // A first stone is offered only if a second can follow it, so that every step leads to an action.
            for &(point, hint) in &self.points {
                if self.points.iter().any(|&(second, _)| state.check(Action::pair(point, second)).is_ok()) {
                    // A sharp dagger is worth keeping for a kill. A blunt one only loses its worth.
                    let hint = match stab(state, point) {
                        Some(_) => Hint::PROMISING,
                        None if is_blunt => hint.with(Hint::PROMISING),
                        None if rules.paired => hint,
                        None => hint.with(Hint::DOUBTFUL),
                    };
                    offer(Step::FirstOfPair(point), hint);
                }
            }
        }
        if rules.family() == Family::Medusa {
            for from in state.board().stones_of(mover) {
                for to in state.jumps(from) {
                    let captures = state.board().would_capture(to, mover);
                    offer(
                        Step::Whole(Action::Jump(from, to)),
                        if captures { Hint::PROMISING } else { Hint::DOUBTFUL },
                    );
                }
            }
        }
        let closes_turn = rules.family() == Family::Medusa && state.turn().actions > 0;
        offer(Step::Whole(Action::Pass), if closes_turn { Hint::PROMISING } else { Hint::DOUBTFUL });
        if steps.is_empty() {
            let forced = state.legal_actions().find(|&action| action != Action::Swap);
            steps.extend(forced.map(|action| (Step::Whole(action), Prior { value: 1.0, weight: 2.0 })));
        }
        lists_every_point && !state.may_pair(mover)
    }
}

impl Evaluator for PlayoutEvaluator {
    fn style(&self) -> Style {
        Style::Rave
    }

    fn prepare(&mut self, root: &State, expectation: Option<Expectation>, seed: u64, worker: u64) {
        let (rules, mut playouts) = (root.rules(), Playouts::new(root));
        let (expected, deviation) = match expectation {
            _ if !rules.is_counted() && rules.goal != Goal::KillAll => (ByColour::default(), 0.0),
            Some(Expectation { lead, deviation }) if rules.players == 2 => {
                (ByColour([lead, -lead, 0.0]), deviation.max(1.0))
            }
            _ => probe(root, &mut playouts, seed),
        };
        let aim =
            ByColour(expected.0.map(|lead| lead - lead.clamp(-COMFORT * deviation, COMFORT * deviation)));
        let random = Random::new(seed.wrapping_add(worker + 1));
        self.kit = Some(Kit { playouts, hints: Hints::new(root), random, expected, aim, deviation });
    }

    fn evaluate(&mut self, leaves: &mut [Leaf], ownership: &mut Ownership) {
        for leaf in leaves {
            if leaf.expand {
                leaf.is_complete = self.list_steps(&leaf.state, leaf.pending, &mut leaf.steps);
            }
            let Some(kit) = &mut self.kit else { return };
            let verdict = kit.playouts.run(&mut leaf.state, leaf.pending, &mut kit.random);
            ownership.add(kit.playouts.owners());
            leaf.value = self.value_of(verdict);
        }
    }

    fn value_of(&self, verdict: Verdict) -> Value {
        let mut utility = verdict.win;
        if let Some(kit) = self.kit.as_ref().filter(|kit| kit.deviation > 0.0) {
            for colour in Colour::ALL {
                let (win, lead, aim) = (verdict.win[colour], verdict.lead[colour], kit.aim[colour]);
                let reached = if aim == 0.0 { win } else { f32::from(lead > aim) };
                let surplus = (lead - kit.expected[colour]) / kit.deviation;
                let margin = 0.5 + 0.5 * surplus / (1.0 + surplus.abs());
                utility[colour] = (1.0 - SCORE_WEIGHT) * (win + reached) / 2.0 + SCORE_WEIGHT * margin;
            }
        }
        Value { verdict, utility, ..Value::default() }
    }

    fn first_players(&mut self) -> &mut [Option<Colour>] {
        self.kit.as_mut().map_or(&mut [], |kit| kit.playouts.first_players())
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

/// The point that, played together with `first`, would capture a sizeable chain.
fn stab(state: &State, first: Point) -> Option<Point> {
    let board = state.board();
    let is_prey =
        |&&stone: &&Point| board.cell(stone).is_enemy_of(state.to_move()) && board.chain_size(stone) > 2;
    let liberties = state
        .topology()
        .neighbours(first)
        .iter()
        .filter(is_prey)
        .find_map(|&stone| board.two_liberties(stone))?;
    liberties.into_iter().find(|&liberty| liberty != first)
}
