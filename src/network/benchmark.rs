//! The work that `kalpa bench network` times.

use std::sync::Arc;

use super::AnyNetwork;
use super::graph::{GraphEncoder, GraphNetwork, GraphPass};
use super::katago::{InferenceSession, KataGoEncoder, KataGoNetwork, Lattice, Prediction, SYMMETRIES};
use crate::go::game::{Action, State};
use crate::go::random::Random;

/// Plays games by the network's raw policy, so that every position is new and looks like a real one.
pub struct Benchmark(Box<dyn FnMut() -> usize>);

impl Benchmark {
    /// `None` if the network cannot be shown the game.
    pub fn new(network: &AnyNetwork, start: &State, seed: u64) -> Option<Self> {
        let (start, random) = (start.clone(), Random::new(seed));
        Some(Self(match network {
            AnyNetwork::KataGo(network) => Box::new(batch_of_games(network, start, random)?),
            AnyNetwork::Graph(network) => Box::new(one_game(network.clone(), start, random)),
        }))
    }

    /// Plays on a little, and returns the number of evaluations.
    pub fn advance(&mut self) -> usize {
        self.0()
    }
}

/// A game starts again when three quarters of the board have been played.
fn is_early(game: &State, start: &State) -> bool {
    game.ply() - start.ply() < game.topology().len() * 3 / 4
}

fn one_game(network: Arc<GraphNetwork>, start: State, mut random: Random) -> impl FnMut() -> usize {
    let (mut encoder, mut pass, mut policy) = (GraphEncoder::default(), GraphPass::default(), Vec::new());
    let (mut game, mut pending) = (start.clone(), None);
    move || {
        let (inputs, steps) = encoder.encode(&game, pending);
        pass.forward(network.prepared(), inputs).policy(steps, &mut policy);
        let scores = policy.iter().map(|share| share * random.fraction());
        let choice = scores.zip(steps).max_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| is_early(&game, &start));
        if choice.is_none_or(|(_, &step)| game.play_step(step, &mut pending).is_err()) || game.is_over() {
            game.rewind(&start);
            pending = None;
        }
        1
    }
}

fn batch_of_games(
    network: &Arc<KataGoNetwork>,
    start: State,
    mut random: Random,
) -> Option<impl FnMut() -> usize + use<>> {
    let lattice = Lattice::of(start.rules()).filter(|_| network.supports_board(start.rules()))?;
    let mut games = vec![start.clone(); network.batch_size(lattice.points())];
    let (mut encoder, mut prediction) = (KataGoEncoder::new(network, &start), Prediction::default());
    let mut session = InferenceSession::new(network.clone(), lattice);
    // As a search does below its root.
    session.allow_bytes(true);
    Some(move || {
        session.clear();
        for game in &games {
            session.push(encoder.encode(game), random.below(SYMMETRIES));
        }
        session.run();
        for (index, game) in games.iter_mut().enumerate() {
            session.read(index, 0.0, &mut prediction);
            let legal =
                game.board().empties().iter().filter(|&&point| game.check(Action::Place(point)).is_ok());
            // Up to two nats of noise keep the games apart.
            let score =
                |&point| (prediction.policy[usize::from(point)] + random.below(200) as f32 / 100.0, point);
            let choice =
                legal.map(score).max_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| is_early(game, &start));
            if choice.is_none_or(|(_, point)| game.play(Action::Place(point)).is_err()) {
                game.rewind(&start);
            }
        }
        games.len()
    })
}
