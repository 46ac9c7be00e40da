//! The player.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use super::{Colour, Error, Game};
use crate::engine::{self, Choice, ModelOption, MoveRequest, Options};
use crate::go::game::Action;
use crate::go::rules::Rules;

/// An action that the engine has considered. The figures are from the side of the player to move.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// As [`Game::play`] takes it.
    pub action: String,
    /// The expected score, from 0 to 1. A draw counts as a share of a win.
    pub win_rate: f64,
    /// The expected lead in points, if the game is counted.
    pub lead: Option<f64>,
    /// How often the search went this way. With few visits, the figures are rough.
    pub visits: u64,
    /// The expected line of play, starting with this action.
    pub variation: Vec<(Colour, String)>,
}

/// Chooses actions and judges dead stones, as `kalpa --model embedded` does: unless it is given a network, it uses only
/// the built-in ones, whatever the user has installed. It never resigns.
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

    /// Plays with the network in a file, of KataGo's kind or from `kalpa learn`, in every game that it suits. In other
    /// games the built-in networks play: see [`Engine::evaluator`].
    ///
    /// ```
    /// # let file = "tests/data/stored-networks/graph-1.kalpa";
    /// let engine = kalpa::Engine::new().visits(20).network(file)?;
    /// assert!(engine.evaluator(&kalpa::Game::new("atari board=6")?).starts_with("kalpa-graph"));
    /// assert!(kalpa::Engine::new().network("no such file").is_err());
    /// # Ok::<(), kalpa::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The file cannot be read, or holds no network.
    pub fn network(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        let options = Options { model: ModelOption::File(path.as_ref().to_owned()), ..self.0.options };
        engine::Engine::new(Rules::default(), options).map(Self).map_err(Error::new)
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

    /// Searches as [`Engine::choose`] does, and gives the actions that it looked at, with its choice first. There is none
    /// once the game is over.
    ///
    /// ```
    /// use kalpa::{Colour, Engine, Game};
    ///
    /// let mut game = Game::new("atari")?;
    /// game.set_up(&[(Colour::Black, "A2"), (Colour::White, "A1")], Colour::Black)?;
    /// let candidates = Engine::new().threads(1).visits(200).seed(1).candidates(&game);
    /// assert_eq!(candidates[0].action, "B1");
    /// assert!(candidates[0].win_rate > 0.9);
    /// # Ok::<(), kalpa::Error>(())
    /// ```
    pub fn candidates(&mut self, game: &Game) -> Vec<Candidate> {
        let Some(report) = self.choose(game).and(self.0.last_report()) else { return Vec::new() };
        let (topology, is_counted) = (game.0.topology(), game.0.state().traits().is_counted);
        let seen =
            report.candidates.iter().enumerate().filter(|(rank, found)| *rank == 0 || found.visits > 0);
        seen.map(|(_, found)| Candidate {
            action: found.action.name(topology),
            win_rate: found.win_rate.into(),
            lead: is_counted.then_some(found.lead.into()),
            visits: found.visits,
            variation: (found.variation.iter())
                .map(|&(colour, action)| (Colour::of(colour), action.name(topology)))
                .collect(),
        })
        .collect()
    }

    /// The name of the network that would play this game, or `playouts` if none suits it.
    pub fn evaluator(&self, game: &Game) -> String {
        self.0.player_for(game.0.rules()).map_or_else(|| "playouts".to_owned(), |network| network.name())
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
