//! The player.

use std::fmt;
use std::time::Duration;

use super::Game;
use crate::engine::{self, Choice, MoveRequest, Options};
use crate::go::game::Action;
use crate::go::rules::Rules;

/// Chooses actions and judges dead stones, as `kalpa --model embedded` does: it uses only the built-in networks,
/// whatever the user has installed. It never resigns.
///
/// It keeps its search tree, so one engine asked about each position of a game is stronger than a new one each time.
///
/// ```
/// use kalpa::{Colour, Engine, Game};
///
/// let mut game = Game::new("chinese board=5 komi=0.5")?;
/// let mut engine = Engine::new().threads(1).visits(200).seed(1);
/// while let Some(action) = engine.choose(&game) {
///     game.play(game.to_move(), &action)?;
/// }
/// let dead = engine.dead_stones(&game);
/// assert!(game.lead(Colour::Black, &dead)? > 0.0);
/// # Ok::<(), kalpa::Error>(())
/// ```
pub struct Engine(engine::Engine);

impl Engine {
    /// An engine that thinks for a few seconds a move on every core.
    pub fn new() -> Self {
        Self(engine::Engine::new(Rules::default(), Options::default()).expect("the defaults need no file"))
    }

    /// Searches on this many threads, brought into the range from 1 to 256.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.0.options.threads = threads;
        self
    }

    /// Thinks for this long at most.
    #[must_use]
    pub fn time(mut self, time: Duration) -> Self {
        self.0.options.seconds = Some(time);
        self
    }

    /// Makes this many visits at most, and at least one. Without [`Engine::time`], it is the only limit.
    #[must_use]
    pub fn visits(mut self, visits: u64) -> Self {
        self.0.options.visits = Some(visits.max(1));
        self
    }

    /// With one thread and [`Engine::visits`], the same calls then give the same answers.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.options.seed = Some(seed);
        self
    }

    /// A legal action for the side to move, or `None` if the game is over.
    pub fn choose(&mut self, game: &Game) -> Option<String> {
        if game.is_over() {
            return None;
        }
        self.0.game.clone_from(&game.0);
        let request = MoveRequest { never_resign: true, ..MoveRequest::default() };
        let action = match self.0.choose(game.0.state().to_move(), &request, &mut |_| false) {
            Choice::Play(action) => action,
            Choice::Resign => Action::Pass,
        };
        Some(action.name(game.0.topology()))
    }

    /// The stones that are dead if the game ends now.
    pub fn dead_stones(&mut self, game: &Game) -> Vec<String> {
        game.names(self.0.judge(game.0.state()).dead)
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Engine").finish_non_exhaustive()
    }
}
