//! The work that `kalpa bench network` times.

use std::sync::Arc;

use super::{Encoder, Network, Prediction, SYMMETRIES, Session, batch_size};
use crate::game::{Action, State};
use crate::playout::Random;

/// Plays a batch of games by the network's raw policy, so that every position is new and looks like Go.
pub struct Benchmark {
    start: State,
    games: Vec<State>,
    encoder: Encoder,
    session: Session,
    prediction: Prediction,
    random: Random,
}

impl Benchmark {
    /// `None` unless the game is for two colours on a square or rectangular board.
    pub fn new(network: &Arc<Network>, start: &State, seed: u64) -> Option<Self> {
        let (columns, lines) = super::grid(start.rules())?;
        Some(Self {
            start: start.clone(),
            games: vec![start.clone(); batch_size(columns * lines)],
            encoder: Encoder::new(network, start),
            session: Session::new(network.clone(), columns, lines),
            prediction: Prediction::default(),
            random: Random::new(seed),
        })
    }

    /// Makes one move in each game, and returns the number of evaluations.
    pub fn advance(&mut self) -> usize {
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
