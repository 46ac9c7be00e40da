//! The referee, with points and actions spelled as in GTP.

use super::{Colour, Error};
use crate::go::game::{self, Action, Event, Setup};
use crate::go::records;
use crate::go::rules::Rules;
use crate::go::topology::Point;

/// How a game came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// This colour has won. After a swap it is no longer the colour that its player began with.
    Win(Colour),
    /// The lead is shared, or the rules call a repetition a draw.
    Draw,
    /// The game is void, as after a triple ko under Japanese rules.
    NoResult,
}

/// A game under any of kalpa's rules. A refused call changes nothing.
///
/// Points and actions are spelled as in GTP, in any letter case: `C3`, `C3+E5` (two stones at once), `D1-F1` (a
/// jump), `swap` and `pass`.
///
/// ```
/// use kalpa::{Colour, Game};
///
/// let mut game = Game::new("chinese board=5 komi=0.5")?;
/// game.play(Colour::Black, "A2")?;
/// game.play(Colour::White, "A1")?;
/// game.play(Colour::Black, "B1")?;
/// assert_eq!(game.stone("A1")?, None);
///
/// let refusal = game.play(Colour::White, "A1").unwrap_err();
/// assert_eq!(refusal.to_string(), "suicide is forbidden");
/// assert_eq!(game.lead(Colour::Black, &[])?, 24.5);
/// # Ok::<(), kalpa::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Game(pub(super) game::Game);

impl Game {
    /// Starts a game under a rules string: a preset, then overrides, such as `japanese board=13 komi=7`.
    ///
    /// `board=graph:FILE` reads that file, so check a string that comes from a stranger.
    ///
    /// # Errors
    ///
    /// Names what is unknown, or the keys that conflict.
    pub fn new(rules: &str) -> Result<Self, Error> {
        game::Game::new(rules.parse().map_err(Error::new)?).map(Self).map_err(Error::new)
    }

    /// Replays the main line of the first game in an SGF file's bytes, even where it breaks the rules. A record that
    /// names no known rules gets `chinese`.
    ///
    /// GIB, NGF and UGF are read too. Whatever had to be assumed goes to the `log` crate as a warning.
    ///
    /// ```
    /// use kalpa::{Colour, Game};
    ///
    /// let game = Game::from_sgf(b"(;SZ[9]RU[Japanese]KM[6.5];B[ee])")?;
    /// assert_eq!(game.rules(), "japanese board=square:9");
    /// assert_eq!(game.to_move(), Colour::White);
    /// assert!(game.to_sgf().contains("B[ee]"));
    /// # Ok::<(), kalpa::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Names the damage, or the move that has no meaning on the board.
    pub fn from_sgf(bytes: &[u8]) -> Result<Self, Error> {
        let record = records::load(bytes, &Rules::default(), None).map_err(Error::new)?;
        record.log_warnings();
        Ok(Self(record.game))
    }

    /// The rules, setup and moves as SGF.
    pub fn to_sgf(&self) -> String {
        records::to_tree(&self.0).to_string()
    }

    /// The rules string in force.
    pub fn rules(&self) -> String {
        self.0.rules().to_string()
    }

    /// The names of the board's points.
    pub fn points(&self) -> Vec<String> {
        self.names(self.0.topology().points())
    }

    /// The points that `point` is joined to, in no promised order.
    ///
    /// ```
    /// assert_eq!(kalpa::Game::new("hexgo")?.neighbours("F6")?.len(), 6);
    /// # Ok::<(), kalpa::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The board has no such point.
    pub fn neighbours(&self, point: &str) -> Result<Vec<String>, Error> {
        Ok(self.names(self.0.topology().neighbours(self.point(point)?).iter().copied()))
    }

    /// Replaces the position and its history. The stones stand as given: nothing is captured, and they need no liberty.
    ///
    /// ```
    /// use kalpa::{Colour, Game};
    ///
    /// let mut game = Game::new("chinese board=9")?;
    /// game.set_up(&[(Colour::Black, "A1"), (Colour::White, "A2")], Colour::White)?;
    /// game.play(Colour::White, "b1")?;
    /// assert_eq!(game.stone("A1")?, None);
    /// assert_eq!(game.setup()[0], (Colour::Black, "A1".to_owned()));
    /// assert_eq!(game.history(), [(Colour::White, "B1".to_owned())]);
    /// assert!(game.set_up(&[(Colour::Red, "A1")], Colour::Black).is_err());
    /// # Ok::<(), kalpa::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The board has no such point, a point is given twice, or a colour does not play in this game.
    pub fn set_up(&mut self, stones: &[(Colour, &str)], to_move: Colour) -> Result<(), Error> {
        let stones = stones.iter().map(|&(colour, name)| Ok((self.point(name)?, colour.inner())));
        let stones = stones.collect::<Result<_, Error>>()?;
        self.0
            .set_up(Setup { stones, to_move: to_move.inner(), ..Setup::empty(self.0.rules()) })
            .map_err(Error::new)
    }

    /// The stones that stood before the first action: those of the rules, of a record or of [`Game::set_up`].
    pub fn setup(&self) -> Vec<(Colour, String)> {
        let stones = self.0.setup().stones.iter();
        stones
            .map(|&(point, colour)| (Colour::of(colour), self.0.topology().name(point).to_owned()))
            .collect()
    }

    /// Who has done what since the setup, earliest first. It has one entry for each [`Game::undo`]. Stones that a record
    /// adds or removes in mid-game are no actions, and only [`Game::to_sgf`] shows them.
    pub fn history(&self) -> Vec<(Colour, String)> {
        let entry = |event: &Event| match *event {
            Event::Move { colour, action, .. } => Some((Colour::of(colour), action.name(self.0.topology()))),
            Event::Edit { .. } => None,
        };
        self.0.events().iter().filter_map(entry).collect()
    }

    /// Whether the players have exchanged colours under the pie rule.
    pub fn has_swapped(&self) -> bool {
        self.0.state().turn().swapped
    }

    /// The stone at `point`, if there is one.
    ///
    /// # Errors
    ///
    /// The board has no such point.
    pub fn stone(&self, point: &str) -> Result<Option<Colour>, Error> {
        Ok(self.0.state().board().stone(self.point(point)?).map(Colour::of))
    }

    /// Whose turn it is.
    pub fn to_move(&self) -> Colour {
        Colour::of(self.0.state().to_move())
    }

    /// Whether passes or the game's goal have ended it.
    pub fn is_over(&self) -> bool {
        self.0.state().is_over()
    }

    /// Every legal action of the side to move, in no promised order. There is none once the game is over.
    ///
    /// ```
    /// let mut actions = kalpa::Game::new("go board=line:2")?.legal_actions();
    /// actions.sort();
    /// assert_eq!(actions, ["A1", "B1", "pass"]);
    /// # Ok::<(), kalpa::Error>(())
    /// ```
    pub fn legal_actions(&self) -> Vec<String> {
        self.0.state().legal_actions().map(|action| action.name(self.0.topology())).collect()
    }

    /// Plays one action. In ordinary Go either colour may move at any time, and in a variant turn order holds.
    ///
    /// # Errors
    ///
    /// Names the rule that forbids it, and any earlier move whose position it would repeat.
    pub fn play(&mut self, colour: Colour, action: &str) -> Result<(), Error> {
        let action = Action::parse(action, self.0.topology())
            .ok_or_else(|| Error(format!("`{action:.80}` is no action on this board")))?;
        self.0.play(colour.inner(), action).map_err(|cause| Error(self.0.explain(cause)))
    }

    /// Takes back the latest action, and says whether there was one.
    pub fn undo(&mut self) -> bool {
        self.0.undo()
    }

    /// Who has won, or `None` while the game goes on. A count lifts the `dead` stones first, which
    /// `Engine::dead_stones` can name.
    ///
    /// ```
    /// use kalpa::{Colour, Game, Outcome};
    ///
    /// let mut game = Game::new("gonnect board=3")?;
    /// for action in ["B2", "swap", "A1", "B1", "A3"] {
    ///     game.play(game.to_move(), action)?;
    /// }
    /// assert_eq!(game.result(&[])?, None);
    /// game.play(Colour::Black, "B3")?;
    /// assert_eq!(game.result(&[])?, Some(Outcome::Win(Colour::Black)));
    /// // So the player who began with White has won.
    /// assert!(game.has_swapped());
    /// # Ok::<(), kalpa::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// One of `dead` is no stone.
    pub fn result(&self, dead: &[String]) -> Result<Option<Outcome>, Error> {
        Ok(self.0.state().outcome(&self.dead_list(dead)?).map(|outcome| match outcome {
            game::Outcome::Win(colour) => Outcome::Win(Colour::of(colour)),
            game::Outcome::Draw => Outcome::Draw,
            game::Outcome::NoResult => Outcome::NoResult,
        }))
    }

    /// How far `colour` is ahead of the best other player, as the board stands without the `dead` stones. Komi and
    /// bonuses are included. A game such as Gonnect is not won on points: see [`Game::result`].
    ///
    /// # Errors
    ///
    /// `colour` does not play in this game, or one of `dead` is no stone.
    pub fn lead(&self, colour: Colour, dead: &[String]) -> Result<f64, Error> {
        let state = self.0.state();
        if !state.rules().colours().contains(&colour.inner()) {
            return Err(Error::new(game::Illegal::NoSuchPlayer(colour.inner())));
        }
        Ok(state.count(&self.dead_list(dead)?).lead(colour.inner()))
    }

    fn dead_list(&self, names: &[String]) -> Result<Vec<Point>, Error> {
        let dead =
            self.0.state().dead_list(names.iter().map(|name| self.point(name)).collect::<Result<_, _>>()?);
        dead.map_err(|point| Error(format!("there is no stone at {}", self.0.topology().name(point))))
    }

    fn point(&self, name: &str) -> Result<Point, Error> {
        self.0.topology().point(name).ok_or_else(|| Error(format!("`{name:.80}` is no point of this board")))
    }

    pub(super) fn names(&self, points: impl IntoIterator<Item = Point>) -> Vec<String> {
        points.into_iter().map(|point| self.0.topology().name(point).to_owned()).collect()
    }
}
