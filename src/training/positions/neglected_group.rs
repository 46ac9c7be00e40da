//! Steers a rollout so that both players overlook a large group, to make positions that professional games lack.
//!
//! First one player attacks the group while its owner plays elsewhere, until its life is in doubt. Then both play elsewhere
//! for a while, so that the last moves give no hint of it. Last, they may fight it out.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Rng;
use crate::go::game::State;
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::network::Prediction;

/// A group is large if it has `max(MIN_STONES, points / POINTS_PER_STONE)` stones: 10 on 19x19.
const POINTS_PER_STONE: usize = 36;
const MIN_STONES: usize = 6;
/// A group whose ownership is below this is dead already.
const DEAD: f32 = -0.6;
/// What an attacker adds to the logit of a liberty, since its policy would rather take profit nearby.
const LIBERTY_BIAS: f32 = 1.5;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Attacked,
    Overlooked,
    Fought,
}

pub struct Neglect {
    owner: Colour,
    stones: Vec<Point>,
    /// Each point's distance from the group, if that is at most two.
    distances: Vec<Option<u8>>,
    phase: Phase,
    /// Moves left in this phase.
    moves: usize,
    /// The attack stops once the group's ownership is this low with the attacker to move.
    attack_until: f32,
}

impl Neglect {
    /// Picks a large, living group at random, favouring big ones and those that the network rates unsafe.
    pub fn choose(state: &State, prediction: &Prediction, random: &mut Rng) -> Option<Self> {
        let weight =
            |(owner, stones): &(Colour, Vec<Point>)| match ownership(state, prediction, *owner, stones) {
                ..DEAD => 0.0,
                mean => (1.0 - mean).clamp(0.005, 0.5) * stones.len() as f32,
            };
        let (owner, stones) = large_groups(state).choose_weighted(random, weight).ok()?.clone();
        let topology = state.topology();
        let mut distances = vec![None; topology.len()];
        let mut frontier = stones.clone();
        for distance in 0..=2 {
            frontier.retain(|&point| point != topology.wall() && distances[usize::from(point)].is_none());
            frontier.iter().for_each(|&point| distances[usize::from(point)] = Some(distance));
            frontier = frontier.iter().flat_map(|&point| topology.neighbours(point)).copied().collect();
        }
        let (moves, attack_until) = (random.random_range(4..18), random.random_range(-0.4..0.5));
        Some(Self { owner, stones, distances, phase: Phase::Attacked, moves, attack_until })
    }

    /// Takes in the position from which the next move is made. `None` once the neglect is over.
    pub fn advance(mut self, state: &State, prediction: &Prediction, random: &mut Rng) -> Option<Self> {
        let is_in_doubt = state.to_move() != self.owner
            && ownership(state, prediction, self.owner, &self.stones) < self.attack_until;
        (self.phase, self.moves) = match self.phase {
            Phase::Attacked if self.moves == 0 || is_in_doubt => {
                (Phase::Overlooked, random.random_range(3..16))
            }
            Phase::Overlooked if self.moves == 0 => (Phase::Fought, random.random_range(0..10)),
            Phase::Fought if self.moves == 0 => return None,
            phase => (phase, self.moves - 1),
        };
        Some(self)
    }

    /// The bonus to the policy logit of a play on `point`, or `None` if this phase forbids the play.
    pub fn bias(&self, state: &State, point: Point) -> Option<f32> {
        let distance = self.distances[usize::from(point)];
        match self.phase {
            Phase::Attacked if state.to_move() != self.owner => {
                distance.map(|distance| if distance == 1 { LIBERTY_BIAS } else { 0.0 })
            }
            Phase::Attacked | Phase::Overlooked => distance.is_none().then_some(0.0),
            Phase::Fought => distance.map(|_| 0.0),
        }
    }
}

/// The mean ownership of the `stones`, for their `owner`. The network gives it before tanh, for the side to move.
fn ownership(state: &State, prediction: &Prediction, owner: Colour, stones: &[Point]) -> f32 {
    let sum: f32 = stones.iter().map(|&stone| prediction.ownership[usize::from(stone)].tanh()).sum();
    sum / stones.len() as f32 * owner.sign() * state.to_move().sign()
}

/// Stones of one colour are of one group if they touch or share a liberty.
fn large_groups(state: &State) -> Vec<(Colour, Vec<Point>)> {
    let (board, topology) = (state.board(), state.topology());
    let (mut seen, mut groups) = (vec![false; topology.len()], Vec::new());
    for start in topology.points() {
        let Some(owner) = board.stone(start) else { continue };
        let (mut stones, mut pending) = (Vec::new(), vec![start]);
        while let Some(point) = pending.pop() {
            if board.stone(point) != Some(owner) || std::mem::replace(&mut seen[usize::from(point)], true) {
                continue;
            }
            stones.push(point);
            for near in topology.neighbours(point) {
                pending.extend(if board.is_empty(*near) {
                    topology.neighbours(*near)
                } else {
                    std::slice::from_ref(near)
                });
            }
        }
        if stones.len() >= MIN_STONES.max(topology.len() / POINTS_PER_STONE) {
            groups.push((owner, stones));
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::super::{PositionGenerator, Rollout};
    use super::*;
    use crate::go::game::{Action, Game};
    use crate::go::records::Library;
    use crate::network::KataGoNetwork;

    /// For each move, whether a large group's fate was seen to change although the move did not touch it.
    fn swings(mut rollout: Rollout, generator: &mut PositionGenerator) -> Vec<bool> {
        let (mut before, mut swings): (Vec<(Colour, Vec<Point>, f32)>, _) = (Vec::new(), Vec::new());
        while !rollout.is_over() {
            let state = rollout.state();
            let (workspace, random) = generator.workspace((11, 11), state);
            let prediction = workspace.predict([state].into_iter(), random).remove(0);
            if let Some((_, Action::Place(last))) = state.recent_actions().next() {
                let is_far = |stone: &Point| !state.topology().neighbours(last).contains(stone);
                swings.push(before.iter().any(|(owner, stones, mean)| {
                    stones.iter().all(is_far)
                        && (ownership(state, &prediction, *owner, stones) - mean).abs() > 0.5
                }));
            }
            let judged = |(owner, stones): (Colour, Vec<Point>)| {
                let mean = ownership(state, &prediction, owner, &stones);
                (owner, stones, mean)
            };
            before = large_groups(state).into_iter().map(judged).collect();
            rollout.advance(&prediction, random);
        }
        swings
    }

    #[test]
    fn large_groups_are_left_hanging_far_oftener_than_in_ordinary_play() {
        let mut generator =
            PositionGenerator::new(KataGoNetwork::embedded().unwrap().clone(), Library::default(), 1);
        let (mut random, mut neglected, mut ordinary) = (Rng::seed_from_u64(1), Vec::new(), Vec::new());
        for _ in 0..4 {
            let mut record = Game::new("chinese board=11".parse().unwrap()).unwrap();
            while record.events().len() < 70 {
                let (workspace, random) = generator.workspace((11, 11), record.state());
                let policy = workspace.predict([record.state()].into_iter(), random).remove(0).policy;
                let legal = record
                    .topology()
                    .points()
                    .filter(|&point| record.state().check(Action::Place(point)).is_ok());
                let best = legal.max_by(|&a, &b| policy[usize::from(a)].total_cmp(&policy[usize::from(b)]));
                record.play(record.state().to_move(), Action::Place(best.unwrap())).unwrap();
            }
            for length in (30..70).step_by(7) {
                neglected
                    .extend(swings(Rollout::with_neglect(&record, &mut random).unwrap(), &mut generator));
                let game = record.replayed(record.rules().clone(), length, false).unwrap();
                ordinary.extend(swings(Rollout::from_problem(game, Vec::new(), &mut random), &mut generator));
            }
        }
        let [neglected, ordinary] = [neglected, ordinary]
            .map(|swings| swings.iter().filter(|&&swing| swing).count() as f32 / swings.len() as f32);
        assert!(neglected > 0.08 && neglected > 3.0 * ordinary, "{neglected} against {ordinary}");
    }
}
