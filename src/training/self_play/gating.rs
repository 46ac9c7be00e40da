//! Gating: short matches that say whether the student has improved.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::episode;
use super::play::{max_plies, random_step, result};
use crate::go::game::{Game, State, Step};
use crate::go::random::Random;
use crate::go::rules::Colour;
use crate::network::graph::GraphNetwork;
use crate::search::{GraphEvaluator, GumbelSearch, Limits, ParallelSearch, PlayoutEvaluator, Searcher};
use crate::solver::prover::Stop;
use crate::training::learner::locked;

/// The visits of a network, and of playouts. On most boards the playouts take several times longer.
pub const VISITS: u64 = 16;
pub const PLAYOUTS: u64 = 200;
/// A playout costs about as much as this many evaluations.
const PLAYOUT_COST: f64 = 0.7;
/// The fewest rounds against the saved network that can replace it.
pub const MIN_ROUNDS: u64 = 5;
/// However cheap the games, no more rounds than this are played.
const MAX_ROUNDS: u64 = 200;

/// The student's points, of which chance would give it one a round.
#[derive(Clone, Copy, Debug, Default)]
pub struct GatingScore {
    pub points: f32,
    pub games: u32,
    /// The rounds that were played to their end. No other game counts.
    pub rounds: u64,
}

impl GatingScore {
    pub fn is_decided(&self) -> bool {
        self.rounds >= MIN_ROUNDS
    }

    /// Whether the student replaces its rival. Until the rate has fallen at the end of a run, a student is often weaker
    /// than the network that it came from. With an even score as the bar, one of so many short matches would let it
    /// through by luck, so all but the last must be won by a standard error.
    pub fn passes(&self, is_last: bool) -> bool {
        let share = self.rounds as f32 / self.games.max(1) as f32;
        let margin = if is_last { -1e-3 } else { (self.games as f32 * share * (1.0 - share)).sqrt() };
        self.is_decided() && self.points >= self.rounds as f32 + margin
    }
}

/// One match. In each round the student takes each colour in turn, after the same random opening.
pub struct GatingMatch<'a> {
    pub games: &'a [Game],
    pub student: &'a Arc<GraphNetwork>,
    /// Playouts, if there is none.
    pub rival: Option<&'a Arc<GraphNetwork>>,
    /// It plays at least so many rounds, and then until it has evaluated so many points.
    pub rounds: u64,
    pub budget: f64,
    pub seed: u64,
}

/// About how many points two networks evaluate in a round of one of the games.
pub fn cost_of_round(games: &[Game]) -> f64 {
    let cost = |game: &Game| {
        (u64::from(game.rules().players) * VISITS) as f64 * (game.topology().len() as f64).powi(2)
    };
    games.iter().map(cost).sum::<f64>() / games.len() as f64
}

/// About how many points are evaluated in the shortest gating: its rounds against the saved network, and one against playouts.
pub fn least_cost(games: &[Game]) -> f64 {
    let against_playouts = (1.0 + PLAYOUTS as f64 * PLAYOUT_COST / VISITS as f64) / 2.0;
    (MIN_ROUNDS as f64 + against_playouts) * cost_of_round(games)
}

enum GatingPlayer {
    Network(Box<GraphEvaluator>),
    Playouts(ParallelSearch<PlayoutEvaluator>),
}

impl GatingPlayer {
    fn new(network: Option<&Arc<GraphNetwork>>) -> Self {
        let playouts = || Self::Playouts(ParallelSearch::new(vec![PlayoutEvaluator::default()], 16 << 20));
        network.map_or_else(playouts, |network| Self::Network(Box::new(GraphEvaluator::new(network))))
    }

    /// Takes a step, or a whole action. Returns what that cost, in evaluations.
    fn act(&mut self, line: &mut GumbelSearch, random: &mut Random, stop: Stop) -> f64 {
        match self {
            Self::Network(evaluator) => {
                let step = line.run(&mut **evaluator, VISITS, 0.0, random).step;
                line.take(step, false);
                VISITS as f64
            }
            Self::Playouts(team) => {
                let (limits, seed) =
                    (Limits { visits: Some(PLAYOUTS), ..Limits::default() }, random.below(1 << 30) as u64);
                let report = team.run(line.state().clone(), limits, &[], seed, &mut |_| stop());
                let best = report.candidates.first().map(|best| best.action);
                let best = best.or_else(|| line.state().legal_actions().next());
                while let Some(step) = best.and_then(|action| Step::leading_to(action, line.pending()).next())
                {
                    line.take(step, false);
                    if line.pending().is_none() {
                        break;
                    }
                }
                PLAYOUTS as f64 * PLAYOUT_COST
            }
        }
    }
}

/// The colour that the person who began with `seat` holds now.
fn colour_of(seat: Colour, state: &State) -> Colour {
    if state.turn().swapped { seat.opponent() } else { seat }
}

impl GatingMatch<'_> {
    pub fn play(&self, threads: usize, stop: &(dyn Fn() -> bool + Sync)) -> GatingScore {
        let (next, totals) = (AtomicU64::new(0), Mutex::new((GatingScore::default(), 0.0)));
        let play_rounds = || {
            let mut players = [Some(self.student), self.rival].map(GatingPlayer::new);
            loop {
                let round = next.fetch_add(1, Relaxed);
                let is_paid_for = round < MAX_ROUNDS && locked(&totals).1 < self.budget;
                if round >= self.rounds && !is_paid_for {
                    return;
                }
                let seed = self.seed.wrapping_add(round);
                let game = &self.games[(seed % self.games.len() as u64) as usize];
                let colours = game.rules().colours();
                let played =
                    colours.iter().map(|&seat| play(game, seat, &mut players, Random::new(seed), stop));
                let Some(played) = played.collect::<Option<Vec<_>>>() else { return };
                let (score, spent) = &mut *locked(&totals);
                for (points, cost) in played {
                    (score.points, score.games, *spent) =
                        (score.points + points, score.games + 1, *spent + cost);
                }
                score.rounds += 1;
            }
        };
        std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(play_rounds))));
        locked(&totals).0
    }
}

/// The first player's points, and the points evaluated.
fn play(
    game: &Game,
    seat: Colour,
    players: &mut [GatingPlayer; 2],
    mut random: Random,
    stop: Stop,
) -> Option<(f32, f64)> {
    let (mut line, mut cost) = (GumbelSearch::new(episode::opening(game)), 0.0);
    while line.state().ply() < game.rules().players as usize {
        let Some(step) = random_step(&line, &mut random) else { break };
        line.take(step, false);
    }
    while !line.state().is_over() && line.state().ply() < max_plies(line.state()) {
        if stop() {
            return None;
        }
        let is_rival = line.state().to_move() != colour_of(seat, line.state());
        cost += players[usize::from(is_rival)].act(&mut line, &mut random, stop);
    }
    Some((result(line.state()).win[colour_of(seat, line.state())], cost * game.topology().len() as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_even_score_passes_only_the_last_match() {
        let passes = |points: f32, games: u32, rounds: u64| {
            [false, true].map(|is_last| GatingScore { points, games, rounds }.passes(is_last))
        };
        let [never, at_last, always] = [[false, false], [false, true], [true, true]];
        let of_100 = [49.5, 50.0, 54.5, 55.0].map(|points| passes(points, 100, 50));
        assert_eq!(of_100, [never, at_last, at_last, always]);
        let with_three_players = [5.5, 6.0, 7.5, 8.5].map(|points| passes(points, 18, 6));
        assert_eq!(with_three_players, [never, at_last, at_last, always]);
        assert_eq!(passes(8.0, 8, 4), never);
    }
}
