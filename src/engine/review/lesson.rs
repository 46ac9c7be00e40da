//! What a review finds. These types are also its JSON, in `--json` and in a record, so points and actions go by name.

use serde::{Deserialize, Serialize};

use crate::go::game::{Action, Event, Game, Legality, State};
use crate::go::rules::{Colour, Rules};
use crate::go::topology::Topology;
use crate::solver::local::Certainty;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// One for the start and one after each event of the game. `None` where nothing was evaluated.
    pub evaluations: Vec<Option<Evaluation>>,
    /// The dearest first.
    pub lessons: Vec<Lesson>,
    /// Whether the checking has ended, so that a lack of lessons means something.
    pub is_complete: bool,
}

/// Black's win rate, from 0 to 1, and Black's lead in a game that is counted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    pub win_rate: f32,
    pub lead: Option<f32>,
}

impl Evaluation {
    /// How good it is for `colour`. Only differences mean anything.
    pub(super) fn worth(self, colour: Colour, unit: Unit) -> f32 {
        let lead = self.lead.filter(|_| unit == Unit::Points);
        colour.sign() * lead.unwrap_or(100.0 * self.win_rate)
    }
}

/// What a game's costs are measured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Points,
    /// Of win rate, in a game that is not won on points.
    Percent,
}

impl Unit {
    pub fn of(rules: &Rules) -> Self {
        if rules.traits().is_won_on_points() { Self::Points } else { Self::Percent }
    }

    /// Smaller costs are within the noise of a short search.
    pub(super) fn least_lesson(self) -> f32 {
        if self == Self::Points { 3.0 } else { 10.0 }
    }
}

/// What happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    GroupDied,
    MissedKill,
    StonesCaptured,
    MissedCapture,
    CutOff,
    MissedCut,
    /// The player's stones are in more danger, but their fate is open.
    GroupWeakened,
    /// The opponent's are in less.
    MissedAttack,
    Ladder,
    NotNeeded,
    BiggerElsewhere,
    BetterNearby,
    /// The opponent can end the game with a win.
    LostGame,
    MissedWin,
    /// A mark of the first release, which gave no reason.
    Unexplained,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::GroupDied => "a group died",
            Self::MissedKill => "missed a kill",
            Self::StonesCaptured => "stones were captured",
            Self::MissedCapture => "missed a capture",
            Self::CutOff => "stones were cut off",
            Self::MissedCut => "missed a cut",
            Self::GroupWeakened => "left stones in danger",
            Self::MissedAttack => "missed an attack",
            Self::Ladder => "misread a ladder",
            Self::NotNeeded => "a move was not needed",
            Self::BiggerElsewhere => "a bigger point elsewhere",
            Self::BetterNearby => "a better move nearby",
            Self::LostGame => "lost the game",
            Self::MissedWin => "missed a win",
            Self::Unexplained => "a mistake",
        }
    }
}

/// From the worst for the stones' owner to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LifeStatus {
    Dead,
    /// The search cannot tell.
    Unsettled,
    Ko,
    Seki,
    Alive,
}

/// What becomes of a lesson's stones after the better move, and after the move played.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fate {
    pub owner: Colour,
    pub better: LifeStatus,
    pub played: LifeStatus,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineMove {
    pub colour: Colour,
    pub action: String,
}

pub(super) type Line = Vec<(Colour, Action)>;

pub(super) fn named(line: &[(Colour, Action)], topology: &Topology) -> Vec<LineMove> {
    line.iter().map(|&(colour, action)| LineMove { colour, action: action.name(topology) }).collect()
}

pub(super) fn parsed(line: &[LineMove], topology: &Topology) -> Option<Line> {
    line.iter().map(|step| Some((step.colour, Action::parse(&step.action, topology)?))).collect()
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Certainty", rename_all = "lowercase")]
enum CertaintyName {
    Estimated,
    Local,
    Proved,
}

/// One thing to learn, at the move where it cost most.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    /// From 1, passes included.
    #[serde(rename = "move")]
    pub number: usize,
    /// The move's place among the game's events.
    pub event: usize,
    pub colour: Colour,
    pub played: String,
    pub kind: Kind,
    /// What happened, how sure that is, and what it cost.
    pub sentence: String,
    /// Always an estimate.
    pub cost: f32,
    pub unit: Unit,
    /// Of what the sentence says happened.
    #[serde(with = "CertaintyName")]
    pub certainty: Certainty,
    /// The stones that the sentence is about, in the position before the move.
    pub stones: Vec<String>,
    /// If the sentence says what becomes of them.
    pub fate: Option<Fate>,
    /// From the position before the move. It starts with the better move.
    pub better: Vec<LineMove>,
    /// From the position after the move.
    pub punishment: Vec<LineMove>,
    /// Every first move that is known to be right, starting with the better move.
    pub answers: Vec<String>,
    /// The numbers of the other moves that lost at the same place. They are not charged.
    pub repeats: Vec<usize>,
    /// After the better move, and after the move played.
    pub before: Evaluation,
    pub after: Evaluation,
}

impl Lesson {
    pub fn is_very_bad(&self) -> bool {
        self.cost >= if self.unit == Unit::Points { 10.0 } else { 25.0 }
    }

    /// `move 7, black C3`.
    pub fn heading(&self) -> String {
        format!("move {}, {} {}", self.number, self.colour, self.played)
    }

    /// The better line and the punishment, as text.
    pub fn lines(&self) -> Vec<String> {
        let spell = |step: &LineMove| format!("{} {}", step.colour.initial(), step.action);
        let lines = [("Better", &self.better), ("Punishment", &self.punishment)].into_iter();
        lines
            .filter(|(_, line)| !line.is_empty())
            .map(|(name, line)| format!("{name}: {}", line.iter().map(spell).collect::<Vec<_>>().join(", ")))
            .collect()
    }

    /// Whether it can be about this game. One from a file or a page need not be: the game may have been edited since.
    pub fn fits(&self, game: &Game) -> bool {
        let Some(played) = moves(game).find(|played| played.event == self.event) else { return false };
        let (topology, state) = (game.topology(), played.position(game));
        let is_legal = |line: &[LineMove], first: Option<Action>| {
            let mut state = state.clone();
            let line = parsed(line, topology);
            first.is_none_or(|action| state.play(action).is_ok())
                && line.is_some_and(|line| play_line(&mut state, &line) == line.len())
        };
        let is_stone = |name: &String| topology.point(name).is_some_and(|at| !state.board().is_empty(at));
        let is_answer =
            |name: &String| Action::parse(name, topology).is_some_and(|it| state.check(it).is_ok());
        (played.number, played.colour) == (self.number, self.colour)
            && played.action.name(topology) == self.played
            && self.cost.is_finite()
            && self.better.first().is_some_and(|first| self.answers.first() == Some(&first.action))
            && self.stones.iter().all(is_stone)
            && self.answers.iter().all(is_answer)
            && is_legal(&self.better, None)
            && is_legal(&self.punishment, Some(played.action))
    }
}

/// Plays as much of a line as the rules allow, and says how many moves that was.
pub(super) fn play_line(state: &mut State, line: &[(Colour, Action)]) -> usize {
    line.iter()
        .take_while(|&&(colour, action)| {
            !state.is_over() && state.to_move() == colour && state.play(action).is_ok()
        })
        .count()
}

/// One move of a game.
#[derive(Clone, Copy)]
pub(super) struct GameMove {
    pub number: usize,
    pub event: usize,
    pub colour: Colour,
    pub action: Action,
    pub standing: Legality,
}

impl GameMove {
    /// The position in which it was made.
    pub fn position(&self, game: &Game) -> State {
        let mut state = game_before(game, self.event).state().clone();
        if state.to_move() != self.colour || state.is_over() {
            state.set_to_move(self.colour);
        }
        state
    }
}

pub(super) fn moves(game: &Game) -> impl Iterator<Item = GameMove> {
    let moves = game.events().iter().enumerate().filter_map(|(event, what)| match *what {
        Event::Move { colour, action, standing } => Some((event, colour, action, standing)),
        Event::Edit { .. } => None,
    });
    (1..).zip(moves).map(|(number, (event, colour, action, standing))| GameMove {
        number,
        event,
        colour,
        action,
        standing,
    })
}

pub(super) const REPLAYS: &str = "a game can be played again";

pub(super) fn game_before(game: &Game, event: usize) -> Game {
    game.replayed(game.rules().clone(), event, true).expect(REPLAYS)
}
