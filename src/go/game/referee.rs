//! A game as its players see it: the setup and every event, including those that the rules only tolerate.

use std::sync::Arc;

use super::plan::{Actor, require};
use super::{Action, Illegal, Setup, State};
use crate::go::rules::{Colour, Rules, RulesError};
use crate::go::topology::{Point, Topology};

/// How a move came to be in the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Legality {
    Legal,
    /// It breaks the rules, but a record or a server says that it was played.
    Forced,
    /// A pass out of turn in a variant. It changes nothing, but the client has recorded it.
    Idle,
}

/// One entry in a game's record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Move {
        colour: Colour,
        action: Action,
        standing: Legality,
    },
    /// Stones set or removed in mid-game, as SGF allows.
    Edit {
        changes: Vec<(Point, Option<Colour>)>,
        to_move: Colour,
    },
}

/// Why a game cannot be started or changed as asked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum GameError {
    #[error(transparent)]
    Rules(#[from] RulesError),
    #[error("{0} is given twice")]
    RepeatedPoint(String),
    #[error("{0} does not play in this game")]
    NoSuchPlayer(Colour),
    #[error("turns are numbered from 1")]
    TurnZero,
    #[error("the board cannot change while it has stones or moves")]
    BoardInUse,
    #[error("move {number} would be illegal: {cause}")]
    MoveWouldBeIllegal { number: usize, cause: Illegal },
    #[error("board not empty")]
    BoardNotEmpty,
    #[error("a handicap has at least two stones, and leaves a point empty")]
    HandicapSize,
}

/// The referee. A refused change leaves it as it was.
#[derive(Clone, Debug)]
pub struct Game {
    state: State,
    setup: Setup,
    events: Vec<Event>,
    /// Either colour may move at any time, and opening black moves may be a handicap. It starts as [`Rules::is_ordinary`].
    ordinary: bool,
    /// See [`Game::count_handicap_from_stones`].
    handicap_from_stones: bool,
}

impl Game {
    /// A game at the preset's own start.
    pub fn new(rules: Rules) -> Result<Self, GameError> {
        rules.validate()?;
        let topology = Arc::new(Topology::new(&rules.board));
        let setup = Setup::standard(&rules, &topology);
        Self::start(rules, topology, setup)
    }

    fn start(rules: Rules, topology: Arc<Topology>, setup: Setup) -> Result<Self, GameError> {
        let mut seen = vec![false; topology.len()];
        for &(point, _) in &setup.stones {
            if std::mem::replace(&mut seen[usize::from(point)], true) {
                return Err(GameError::RepeatedPoint(topology.name(point).to_owned()));
            }
        }
        check_players(&rules, setup.stones.iter().map(|&(_, colour)| colour).chain([setup.to_move]))?;
        if setup.turn == 0 {
            return Err(GameError::TurnZero);
        }
        let ordinary = rules.is_ordinary();
        let mut game = Self {
            state: State::new(rules, topology, &setup),
            setup,
            events: Vec::new(),
            ordinary,
            handicap_from_stones: false,
        };
        game.state.handicap = game.find_handicap();
        Ok(game)
    }

    #[inline]
    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn rules(&self) -> &Rules {
        self.state.rules()
    }

    pub fn topology(&self) -> &Arc<Topology> {
        self.state.topology()
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Whether either colour may move at any time.
    pub fn is_ordinary(&self) -> bool {
        self.ordinary
    }

    /// Makes turn order hold even in ordinary Go, until the game is replaced, cleared or given other rules.
    pub fn enforce_turn_order(&mut self) {
        self.ordinary = false;
    }

    /// Makes the handicap in ordinary Go what KataGo takes it for, until the game is replaced, cleared or given other
    /// rules: all the black stones that come before the first white one, whether they are set up or played, and whatever
    /// number was stated. Passes between them do not matter.
    pub fn count_handicap_from_stones(&mut self) {
        self.handicap_from_stones = self.ordinary;
        self.state.handicap = self.find_handicap();
    }

    /// Replaces the position and its history.
    pub fn set_up(&mut self, setup: Setup) -> Result<(), GameError> {
        *self = Self::start(self.rules().clone(), self.topology().clone(), setup)?;
        Ok(())
    }

    /// Goes back to the preset's own start, under the same rules.
    pub fn clear(&mut self) {
        self.set_up(Setup::standard(self.rules(), self.topology()))
            .expect("a preset's own start fits its rules");
    }

    /// Starts from Black's handicap stones. They belong to no turn and cannot be undone.
    pub fn set_handicap(&mut self, points: &[Point]) -> Result<(), GameError> {
        if self.state.board().empties().len() < self.topology().len() {
            return Err(GameError::BoardNotEmpty);
        }
        if !(2..self.topology().len()).contains(&points.len()) {
            return Err(GameError::HandicapSize);
        }
        let stones = points.iter().map(|&point| (point, Colour::Black)).collect();
        self.set_up(Setup {
            stones,
            to_move: self.rules().first_after_handicap(),
            handicap: points.len() as u32,
            ..Setup::empty(self.rules())
        })
    }

    /// Changes the rules and keeps the game, unless a move that was legal no longer is.
    pub fn set_rules(&mut self, rules: Rules) -> Result<(), GameError> {
        let untouched =
            self.events.is_empty() && self.setup == Setup::standard(self.rules(), self.topology());
        if untouched {
            *self = Self::new(rules)?;
            return Ok(());
        }
        *self = self.replayed(rules, self.events.len(), false)?;
        Ok(())
    }

    /// The setup and the first `length` events again, under other rules for the same board. If `forced`, moves stand
    /// even where those forbid them.
    pub fn replayed(&self, rules: Rules, length: usize, forced: bool) -> Result<Self, GameError> {
        rules.validate()?;
        if rules.board != self.rules().board {
            return Err(GameError::BoardInUse);
        }
        let mut game = Self::start(rules, self.topology().clone(), self.setup.clone())?;
        self.events[..length].iter().try_for_each(|event| game.replay_event(event, forced))?;
        Ok(game)
    }

    /// Does what an event records. An illegal move is refused, unless `forced` is set or the event says it was forced.
    pub fn replay_event(&mut self, event: &Event, forced: bool) -> Result<(), GameError> {
        let played = match *event {
            Event::Edit { ref changes, to_move } => return self.edit(changes.clone(), to_move),
            Event::Move { colour, action, standing } if forced || standing == Legality::Forced => {
                self.force(colour, action).map(drop)
            }
            Event::Move { colour, action, .. } => self.play(colour, action),
        };
        played.map_err(|cause| {
            let moves = self.events.iter().filter(|event| matches!(event, Event::Move { .. }));
            GameError::MoveWouldBeIllegal { number: moves.count() + 1, cause }
        })
    }

    /// Sets the komi, which always succeeds.
    pub fn set_komi(&mut self, komi: f64) {
        self.state.rules.set_komi(komi);
        if self.state.traits.jumps {
            // In Medusa the komi is where the score marker starts, so the game is replayed from there.
            self.set_rules(self.rules().clone()).expect("the marker makes no move illegal");
        }
    }

    fn check_turn(&self, colour: Colour) -> Result<(), Illegal> {
        require(self.rules().colours().contains(&colour), Illegal::NoSuchPlayer(colour))?;
        if !self.ordinary {
            require(!self.state.is_over(), Illegal::GameOver)?;
            require(colour == self.state.to_move(), Illegal::OutOfTurn(self.state.to_move()))?;
        }
        Ok(())
    }

    /// Whether `colour` cannot move now: in a variant, it is another's turn or the game is over. Its pass is then ignored.
    pub fn is_idle(&self, colour: Colour) -> bool {
        matches!(self.check_turn(colour), Err(Illegal::GameOver | Illegal::OutOfTurn(_)))
    }

    /// Whether [`Game::play`] would succeed.
    pub fn check(&self, colour: Colour, action: Action) -> Result<(), Illegal> {
        if action == Action::Pass && self.is_idle(colour) {
            return Ok(());
        }
        self.check_turn(colour)?;
        self.state.plan(Actor { colour, forced: false }, action).map(drop)
    }

    /// Plays `action`. In ordinary Go either colour may move, even after the end.
    ///
    /// # Errors
    ///
    /// Names the rule that forbids it. The game is then unchanged.
    pub fn play(&mut self, colour: Colour, action: Action) -> Result<(), Illegal> {
        if action == Action::Pass && self.is_idle(colour) {
            self.push(Event::Move { colour, action, standing: Legality::Idle });
            return Ok(());
        }
        self.check_turn(colour)?;
        self.state.act(Actor { colour, forced: false }, action)?;
        self.push(Event::Move { colour, action, standing: Legality::Legal });
        Ok(())
    }

    /// Like [`Game::play`], but accepts repetition and suicide.
    pub fn play_leniently(&mut self, colour: Colour, action: Action) -> Result<(), Illegal> {
        match self.play(colour, action) {
            Err(cause) if cause.depends_on_rule_set() => self.force(colour, action).map(drop),
            other => other,
        }
    }

    /// Follows a record even where it breaks the rules, and returns the rule broken.
    ///
    /// # Errors
    ///
    /// Refuses only what has no meaning on the board, such as a stone on a stone.
    pub fn force(&mut self, colour: Colour, action: Action) -> Result<Option<Illegal>, Illegal> {
        match self.play(colour, action) {
            Ok(()) => Ok(None),
            Err(cause @ Illegal::NoSuchPlayer(_)) => Err(cause),
            Err(cause) => {
                self.state.act(Actor { colour, forced: true }, action)?;
                self.push(Event::Move { colour, action, standing: Legality::Forced });
                Ok(Some(cause))
            }
        }
    }

    /// Sets points and the side to move in mid-game, keeping the history. Nothing is captured. Changes to enclosed
    /// points (Dots) and to marked stones (Paper and Pencil Go) are ignored.
    pub fn edit(&mut self, changes: Vec<(Point, Option<Colour>)>, to_move: Colour) -> Result<(), GameError> {
        check_players(self.rules(), changes.iter().filter_map(|&(_, stone)| stone).chain([to_move]))?;
        let open: Vec<_> =
            changes.into_iter().filter(|&(point, _)| self.state.holder(point).is_none()).collect();
        self.state.edit(&open, to_move);
        self.push(Event::Edit { changes: open, to_move });
        Ok(())
    }

    fn push(&mut self, event: Event) {
        self.events.push(event);
        self.refresh_handicap();
    }

    /// Takes back the latest move and any edits after it. Says whether there was a move.
    pub fn undo(&mut self) -> bool {
        let Some(last) = self.events.iter().rposition(|event| matches!(event, Event::Move { .. })) else {
            return false;
        };
        for event in self.events.drain(last..) {
            if !is_ignored_pass(&event) {
                self.state.undo();
            }
        }
        self.refresh_handicap();
        true
    }

    /// `Ok` if the action is legal, and otherwise a sentence that names the rule and any move repeated.
    pub fn check_with_reason(&self, colour: Colour, action: Action) -> Result<(), String> {
        self.check(colour, action).map_err(|cause| self.explain(cause))
    }

    /// Says why a move was refused, and names any position that it would repeat. `cause` must come from this game.
    pub fn explain(&self, cause: Illegal) -> String {
        let Illegal::Repeats { ban, ply } = cause else { return cause.to_string() };
        format!("{ban} forbids repeating {}", self.position_at(ply))
    }

    /// `the position after move 5 (black E5)`.
    pub(super) fn position_at(&self, ply: usize) -> String {
        let numbered = self.events.iter().scan(0, |number, event| {
            *number += usize::from(matches!(event, Event::Move { .. }));
            Some((*number, event))
        });
        let event = ply
            .checked_sub(1)
            .and_then(|skipped| numbered.filter(|(_, event)| !is_ignored_pass(event)).nth(skipped));
        match event {
            Some((number, &Event::Move { colour, action, .. })) => {
                format!("the position after move {number} ({colour} {})", action.name(self.topology()))
            }
            Some((number, Event::Edit { .. })) => format!("the position set up after move {number}"),
            None => "the starting position".to_owned(),
        }
    }

    fn refresh_handicap(&mut self) {
        // Only the opening bears on it, and an opening run has at most a stone and a pass for each point.
        if self.events.len() <= 2 * self.topology().len() + 2 {
            self.state.handicap = self.find_handicap();
        }
    }

    /// The handicap given, or an opening run of black plays; but none if two white stones follow at once,
    /// which is a problem being set up.
    fn find_handicap(&self) -> u32 {
        let is_stone = |event: &Event, of| matches!(*event, Event::Move { colour, action: Action::Place(_), .. } if colour == of);
        let is_skipped = |event: &Event| {
            self.handicap_from_stones && matches!(event, Event::Move { action: Action::Pass, .. })
        };
        let run = self
            .events
            .iter()
            .take_while(|event| is_stone(event, Colour::Black) || is_skipped(event))
            .count();
        let two_white =
            self.events[run..].iter().take(2).filter(|event| is_stone(event, Colour::White)).count() == 2;
        match self.setup.handicap {
            _ if self.ordinary && two_white => 0,
            _ if self.handicap_from_stones => {
                let is_all_black = self.setup.stones.iter().all(|&(_, colour)| colour == Colour::Black);
                let played = self.events[..run].iter().filter(|event| !is_skipped(event)).count();
                let stones = self.setup.stones.len() + played;
                if is_all_black && stones >= 2 { stones as u32 } else { 0 }
            }
            0 if self.ordinary && run >= 2 && self.setup.stones.is_empty() => run as u32,
            given => given,
        }
    }
}

fn is_ignored_pass(event: &Event) -> bool {
    matches!(event, Event::Move { standing: Legality::Idle, .. })
}

fn check_players(rules: &Rules, mut colours: impl Iterator<Item = Colour>) -> Result<(), GameError> {
    colours
        .find(|colour| !rules.colours().contains(colour))
        .map_or(Ok(()), |colour| Err(GameError::NoSuchPlayer(colour)))
}
