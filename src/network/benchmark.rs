//! The work that `kalpa bench network` times.

use std::sync::Arc;

use super::graph::{self, GraphNetwork, GraphPass};
use super::{AnyNetwork, InferenceSession, KataGoEncoder, KataGoNetwork, Prediction, SYMMETRIES};
use crate::go::game::{Action, State, Step};
use crate::go::random::Random;

/// Plays games by the network's raw policy, so that every position is new and looks like a real one.
pub enum Benchmark {
    KataGo(Box<KataGoGames>),
    Graph(Box<GraphGame>),
}

impl Benchmark {
    /// `None` if the network cannot be shown the game.
    pub fn new(network: &AnyNetwork, start: &State, seed: u64) -> Option<Self> {
        Some(match network {
            AnyNetwork::KataGo(network) => Self::KataGo(Box::new(KataGoGames::new(network, start, seed)?)),
            AnyNetwork::Graph(network) => {
                let (encoder, pass, policy, pending) = Default::default();
                let (network, state, random) = (network.clone(), start.clone(), Random::new(seed));
                Self::Graph(Box::new(GraphGame {
                    network,
                    start: start.clone(),
                    state,
                    pending,
                    encoder,
                    pass,
                    policy,
                    random,
                }))
            }
        })
    }

    /// Plays on a little, and returns the number of evaluations.
    pub fn advance(&mut self) -> usize {
        match self {
            Self::KataGo(games) => games.advance(),
            Self::Graph(game) => game.advance(),
        }
    }
}

pub struct GraphGame {
    network: Arc<GraphNetwork>,
    start: State,
    state: State,
    pending: Option<Step>,
    encoder: graph::GraphEncoder,
    pass: GraphPass,
    policy: Vec<f32>,
    random: Random,
}

impl GraphGame {
    fn advance(&mut self) -> usize {
        let (inputs, steps) = self.encoder.encode(&self.state, self.pending);
        self.pass.forward(self.network.prepared(), inputs).policy(steps, &mut self.policy);
        let merits = self.policy.iter().map(|share| share * self.random.fraction());
        let choice = merits.zip(steps).max_by(|a, b| a.0.total_cmp(&b.0));
        let has_room = self.state.ply() - self.start.ply() < self.state.topology().len() * 3 / 4;
        if !(has_room
            && choice.is_some_and(|(_, &step)| self.state.play_step(step, &mut self.pending).is_ok()))
            || self.state.is_over()
        {
            self.state.rewind(&self.start);
            self.pending = None;
        }
        1
    }
}

/// A batch of games.
pub struct KataGoGames {
    start: State,
    games: Vec<State>,
    encoder: KataGoEncoder,
    session: InferenceSession,
    prediction: Prediction,
    random: Random,
}

impl KataGoGames {
    fn new(network: &Arc<KataGoNetwork>, start: &State, seed: u64) -> Option<Self> {
        let lattice = super::Lattice::of(start.rules()).filter(|_| network.supports_board(start.rules()))?;
        Some(Self {
            start: start.clone(),
            games: vec![start.clone(); network.batch_size(lattice.points())],
            encoder: KataGoEncoder::new(network, start),
            session: InferenceSession::new(network.clone(), lattice),
            prediction: Prediction::default(),
            random: Random::new(seed),
        })
    }

    fn advance(&mut self) -> usize {
        self.session.clear();
        for game in &self.games {
            self.session.push(self.encoder.encode(game), self.random.below(SYMMETRIES));
        }
        self.session.run();
        for (index, game) in self.games.iter_mut().enumerate() {
            self.session.read(index, 0.0, &mut self.prediction);
            // Up to two nats of noise keep the games apart.
            let legal =
                game.board().empties().iter().filter(|&&point| game.check(Action::Place(point)).is_ok());
            let merit = |&point| {
                (self.prediction.policy[usize::from(point)] + self.random.below(200) as f32 / 100.0, point)
            };
            let choice = legal.map(merit).max_by(|a, b| a.0.total_cmp(&b.0));
            let has_room = game.ply() - self.start.ply() < game.topology().len() * 3 / 4;
            if !(has_room && choice.is_some_and(|(_, point)| game.play(Action::Place(point)).is_ok())) {
                game.rewind(&self.start);
            }
        }
        self.games.len()
    }
}
