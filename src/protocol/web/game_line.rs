//! A game as the page stores it, and replaying it into a [`Game`].

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::CallError;
use crate::go::game::{Action, Event, Game, GameError, Legality, Setup};
use crate::go::rules::{ByColour, Colour, Rules};
use crate::go::topology::{Point, Topology};

/// The longest game.
const MAX_STEPS: usize = 20_000;

impl Serialize for Colour {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Colour {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(input)?).ok_or_else(|| de::Error::custom("not a colour"))
    }
}

/// One line of play: rules, a starting position and steps. Nothing in it is trusted.
#[derive(Serialize, Deserialize)]
pub struct GameLine {
    rules: String,
    /// `None` is the preset's own start.
    setup: Option<LineSetup>,
    steps: Vec<LineStep>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct LineSetup {
    stones: Vec<(Point, Colour)>,
    to_move: Colour,
    turn: u32,
    prisoners: [u32; 3],
    handicap: u32,
}

/// `colour`'s action or, with none, an edit after which `colour` is to move.
#[derive(Clone, Serialize, Deserialize)]
pub struct LineStep {
    /// An edit without one leaves the turn as it is.
    colour: Option<Colour>,
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<String>,
    /// Whether a record holds the action against the rules.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    forced: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    edit: Vec<(Point, Option<Colour>)>,
}

pub fn check_points(topology: &Topology, mut points: impl Iterator<Item = Point>) -> Result<(), CallError> {
    match points.find(|point| !topology.points().contains(point)) {
        Some(point) => Err(CallError(format!("the board has no point number {point}"))),
        None => Ok(()),
    }
}

pub fn check_length(steps: usize) -> Result<(), CallError> {
    match steps {
        ..=MAX_STEPS => Ok(()),
        _ => Err(CallError(format!("the game is longer than the limit of {MAX_STEPS} moves"))),
    }
}

impl GameLine {
    /// The game's rules and starting position, without its moves.
    pub fn start_of(game: &Game) -> Self {
        let Setup { stones, to_move, turn, prisoners, handicap } = game.setup().clone();
        Self {
            rules: game.rules().self_contained().to_string(),
            setup: Some(LineSetup { stones, to_move, turn, prisoners: prisoners.0, handicap }),
            steps: Vec::new(),
        }
    }

    pub fn set_first_mover(&mut self, colour: Colour) {
        self.setup.iter_mut().for_each(|setup| setup.to_move = colour);
    }

    /// # Errors
    ///
    /// An illegal action is refused with the referee's own sentence.
    pub fn replay(&self) -> Result<Game, CallError> {
        check_length(self.steps.len())?;
        let mut game = Game::new(Rules::parse_without_files(&self.rules)?)?;
        if let Some(LineSetup { ref stones, to_move, turn, prisoners, handicap }) = self.setup {
            check_points(game.topology(), stones.iter().map(|&(point, _)| point))?;
            let (stones, prisoners) = (stones.clone(), ByColour(prisoners));
            game.set_up(Setup { stones, to_move, turn, prisoners, handicap })?;
        }
        self.steps.iter().try_for_each(|entry| entry.apply(&mut game))?;
        Ok(game)
    }
}

impl LineStep {
    pub fn forced(colour: Colour, action: String) -> Self {
        Self { colour: Some(colour), action: Some(action), forced: true, edit: Vec::new() }
    }

    pub fn edit(edit: Vec<(Point, Option<Colour>)>, to_move: Option<Colour>) -> Self {
        Self { colour: to_move, action: None, forced: false, edit }
    }

    /// Parses the step, without checking that it is legal. `to_move` serves where it names no colour.
    pub fn event(&self, topology: &Topology, to_move: Colour) -> Result<Event, CallError> {
        let colour = self.colour.unwrap_or(to_move);
        let Some(text) = &self.action else {
            check_points(topology, self.edit.iter().map(|&(point, _)| point))?;
            return Ok(Event::Edit { changes: self.edit.clone(), to_move: colour });
        };
        let action = Action::parse(text, topology)
            .ok_or_else(|| CallError(format!("“{text:.70}” is not a move on this board")))?;
        Ok(Event::Move { colour, action, standing: Legality::Legal })
    }

    pub fn apply(&self, game: &mut Game) -> Result<(), CallError> {
        let to_move = game.state().to_move();
        let event = self.event(game.topology(), to_move)?;
        if event == (Event::Edit { changes: Vec::new(), to_move }) {
            return Ok(());
        }
        game.replay_event(&event, self.forced).map_err(|error| match (error, &event) {
            (GameError::MoveWouldBeIllegal { cause, .. }, Event::Move { action, .. }) => {
                CallError(format!("{}: {}", action.name(game.topology()), game.explain(cause)))
            }
            (other, _) => other.into(),
        })
    }
}
