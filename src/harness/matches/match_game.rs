//! Refereeing one game of a match.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::handicap::{Handicap, Placement, stones_of};
use super::player::MatchPlayer;
use super::random_player::RandomMover;
use super::report::SEATS;
use super::results::{ForfeitKind, GameResult, MatchEnding, PlayerResult, seatings};
use crate::engine;
use crate::go::clock::{TimeControl, Timekeeper};
use crate::go::game::{self, Action, Game, Outcome, State};
use crate::go::records::{self, Tree};
use crate::go::rules::{ByColour, Colour};
use crate::go::topology::Point;

/// What is the same in every game.
pub struct MatchFormat {
    /// The game before its first move, with the stones of a fixed handicap.
    pub start: Game,
    pub handicap: Option<Handicap>,
    pub time_control: Option<TimeControl>,
    /// Charged to the mover on top of its thinking time.
    pub lag: Duration,
    pub move_limit: usize,
    pub seed: u64,
}

/// The moves after which a game is taken to be endless.
pub fn usual_move_limit(start: &Game) -> usize {
    // Every jump and the pass that closes a turn are moves too.
    100 + start.topology().len() * if start.state().traits().jumps { 20 } else { 6 }
}

/// Why a player is out of the game.
#[derive(Clone, Debug)]
pub struct Forfeit {
    pub kind: ForfeitKind,
    pub cause: Option<String>,
}

impl Forfeit {
    pub fn new(kind: ForfeitKind, cause: String) -> Forfeit {
        Forfeit { kind, cause: Some(cause) }
    }
}

/// What the referee asks of a player.
pub trait Player {
    /// The player's next action, not yet checked against the rules, and how long it thought.
    fn genmove(&mut self, game: &Game, clock: Option<&Timekeeper>) -> Result<(Action, Duration), Forfeit>;

    /// Reports a move that the player did not make itself, in case it keeps a board of its own.
    fn tell(&mut self, _colour: Colour, _action: &str) -> Result<(), Forfeit> {
        Ok(())
    }

    /// The stones that the player takes to be dead, in order, if it has a view that makes sense.
    fn dead_stones(&mut self, _state: &State) -> Option<Vec<Point>> {
        None
    }
}

/// One player's clock and totals in a game.
#[derive(Clone, Default)]
struct SeatState {
    clock: Option<Timekeeper>,
    moves: usize,
    time_used: Duration,
    /// Why the player left the game, resignation included.
    forfeit: Option<Forfeit>,
}

/// A game in progress.
pub struct MatchGame<'a, P> {
    format: &'a MatchFormat,
    number: usize,
    players: &'a mut [P],
    seats: Vec<SeatState>,
    /// Which player has each colour.
    seat_of: ByColour<usize>,
    game: Game,
    /// The mover's clock after each event.
    times_left: Vec<Option<(Colour, f64)>>,
}

/// How the game came out.
pub struct GameVerdict {
    pub ending: MatchEnding,
    /// One colour, those that share a draw, or none in an unfinished game.
    winners: Vec<Colour>,
    result: String,
    pub dead: Vec<Point>,
}

impl<'a, P: Player> MatchGame<'a, P> {
    /// Seats players who are ready for game `number`, counted from 1.
    pub fn new(format: &'a MatchFormat, number: usize, players: &'a mut [P]) -> Self {
        let clock = format.time_control.map(Timekeeper::new);
        let seats = vec![SeatState { clock, ..SeatState::default() }; players.len()];
        let seatings = seatings(players.len(), format.handicap);
        let seat_of = ByColour(seatings[(number - 1) % seatings.len()]);
        MatchGame {
            format,
            number,
            players,
            seats,
            seat_of,
            game: format.start.clone(),
            times_left: Vec::new(),
        }
    }

    /// The game so far: before it is played, only its handicap.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Plays the game to its end, unless `stop` comes first.
    pub fn play_out(&mut self, opening: &[Action], stop: &dyn Fn() -> bool) -> Option<GameVerdict> {
        let mut opening = opening.iter().copied();
        while self.in_play().len() > 1
            && !self.game.state().is_over()
            && self.game.events().len() < self.format.move_limit
        {
            if stop() {
                return None;
            }
            let seat = self.seat_of[self.game.state().to_move()];
            let forfeit = match opening.next() {
                Some(action) => self.apply(action, None),
                // With three colours the other two play on, and the one that is out passes where it may: a pass sorts last.
                None if self.seats[seat].forfeit.is_some() => {
                    let action = self.game.state().legal_actions().max().unwrap_or(Action::Pass);
                    self.apply(action, None)
                }
                None => self.genmove(seat).and_then(|action| self.apply(action, Some(seat))),
            };
            if let Err(forfeit) = forfeit {
                self.seats[seat].forfeit = Some(forfeit);
            }
        }
        let verdict = self.verdict();
        if self.forfeits().any(|kind| kind == ForfeitKind::Crash) {
            // A shutdown, or Ctrl-C on Windows, may kill an engine just before we hear of it. That is no loss.
            std::thread::sleep(Duration::from_millis(100));
        }
        (!stop()).then_some(verdict)
    }

    /// The colour that each player has now.
    fn colours(&self) -> Vec<Colour> {
        let mut colours = self.game.rules().colours().to_vec();
        colours.sort_by_key(|&colour| self.seat_of[colour]);
        colours
    }

    /// Each player's share of the win.
    pub fn points(&self, verdict: &GameVerdict) -> Vec<f64> {
        let share =
            |colour| if verdict.winners.contains(&colour) { 1.0 / verdict.winners.len() as f64 } else { 0.0 };
        self.colours().into_iter().map(share).collect()
    }

    fn forfeits(&self) -> impl Iterator<Item = ForfeitKind> {
        self.seats.iter().filter_map(|seat| Some(seat.forfeit.as_ref()?.kind))
    }

    fn in_play(&self) -> Vec<Colour> {
        let colours = self.game.rules().colours().iter().copied();
        colours.filter(|&colour| self.seats[self.seat_of[colour]].forfeit.is_none()).collect()
    }

    fn genmove(&mut self, seat: usize) -> Result<Action, Forfeit> {
        let totals = &mut self.seats[seat];
        let (action, elapsed) = self.players[seat].genmove(&self.game, totals.clock.as_ref())?;
        totals.moves += 1;
        totals.time_used += elapsed;
        let charge = elapsed + self.format.lag;
        if let Some(clock) = &mut totals.clock
            && !clock.charge(charge)
        {
            let (charge, left) = (charge.as_secs_f64(), clock.allowance().as_secs_f64());
            let cause = format!("the move took {charge:.3} s, with {left:.3} s left");
            return Err(Forfeit::new(ForfeitKind::Time, cause));
        }
        Ok(action)
    }

    /// Plays an action for the side to move, and tells every player but its `author`.
    fn apply(&mut self, action: Action, author: Option<usize>) -> Result<(), Forfeit> {
        let (colour, name) = (self.game.state().to_move(), action.name(self.game.topology()));
        if let Err(cause) = self.game.play(colour, action) {
            let cause = format!("{colour} {name}: {}", self.game.explain(cause));
            return Err(Forfeit::new(ForfeitKind::IllegalMove, cause));
        }
        self.times_left.push(author.and_then(|seat| Some((colour, self.seats[seat].clock?.seconds_left()))));
        for seat in (0..self.seats.len()).filter(|&seat| Some(seat) != author) {
            // An engine that rejects `play` forfeits. The last one never does, so that there is a winner.
            if self.seats[seat].forfeit.is_none() && self.in_play().len() > 1 {
                self.seats[seat].forfeit = self.players[seat].tell(colour, &name).err();
            }
        }
        if action == Action::Swap {
            self.seat_of.0.swap(0, 1);
        }
        Ok(())
    }

    fn verdict(&mut self) -> GameVerdict {
        let in_play = self.in_play();
        if let [winner] = in_play[..] {
            let letter = match self.forfeits().next() {
                Some(ForfeitKind::Resignation) => 'R',
                Some(ForfeitKind::Time) => 'T',
                _ => 'F',
            };
            let result = format!("{}+{letter}", winner.initial());
            return GameVerdict { ending: MatchEnding::Forfeit, winners: in_play, result, dead: Vec::new() };
        }
        if !self.game.state().is_over() {
            let (ending, result) = (MatchEnding::MoveLimit, "Void".to_owned());
            return GameVerdict { ending, winners: Vec::new(), result, dead: Vec::new() };
        }
        let (dead, disputed) = self.settle_dead_stones();
        let state = self.game.state();
        let ending = match state.outcome(&dead) {
            Some(Outcome::NoResult) => MatchEnding::NoResult,
            _ if disputed => MatchEnding::Arbitrated,
            _ => MatchEnding::Played,
        };
        let count = state.count(&dead);
        let mut winners = in_play;
        match state.outcome(&dead) {
            _ if state.is_decided_by_count() => {
                let best = winners.iter().map(|&colour| count.points[colour]).fold(f64::MIN, f64::max);
                winners.retain(|&colour| count.points[colour] == best);
            }
            Some(Outcome::Win(winner)) => winners = vec![winner],
            _ => {}
        }
        let result = match winners[..] {
            // With three colours the top scorer may have forfeited. The best of the others then wins by forfeit.
            [winner] if state.is_decided_by_count() && count.outcome() != Outcome::Win(winner) => {
                format!("{}+F", winner.initial())
            }
            [_, _, ..] if ending != MatchEnding::NoResult => "0".to_owned(),
            _ => state.result(&dead).unwrap_or_default(),
        };
        GameVerdict { ending, winners, result, dead }
    }

    /// The dead stones, and whether the players disagreed. Unless all give the same list, kalpa judges.
    fn settle_dead_stones(&mut self) -> (Vec<Point>, bool) {
        let state = self.game.state();
        if !state.traits().lifts_dead_stones || matches!(state.turn().ending, Some(game::Ending::Decided(_)))
        {
            return (Vec::new(), false);
        }
        let asked = self.in_play().into_iter();
        let views: Vec<_> =
            asked.map(|colour| self.players[self.seat_of[colour]].dead_stones(state)).collect();
        let given: Vec<_> = views.iter().flatten().collect();
        let disputed = given.iter().any(|view| view != &given[0]);
        match views.first() {
            Some(Some(agreed)) if !disputed && given.len() == views.len() => (agreed.clone(), false),
            _ => (engine::judge_by_default(state).dead, disputed),
        }
    }
}

impl<'a, 'b> MatchGame<'a, MatchPlayer<'b>> {
    /// Readies the players for game `number`, counted from 1.
    pub fn ready(
        format: &'a MatchFormat,
        number: usize,
        players: &'a mut [MatchPlayer<'b>],
    ) -> Result<Self, String> {
        let unready = |seat: usize, reason| format!("the {} player cannot play: {reason}", SEATS[seat]);
        for (seat, player) in players.iter_mut().enumerate() {
            // Each game and player has a random stream of its own.
            let random = RandomMover::new(format.seed, (SEATS.len() * number + seat) as u64);
            let ready = player.new_game(format.start.rules(), format.time_control, random);
            ready.and_then(|()| player.tell_handicap(&format.start)).map_err(|cause| unready(seat, cause))?;
        }
        let mut this = Self::new(format, number, players);
        if let Some(Handicap { stones, placement: Placement::Free, .. }) = format.handicap {
            let (black, white) = (this.seat_of[Colour::Black], this.seat_of[Colour::White]);
            this.seats[black].forfeit = this.players[black].place_handicap(&mut this.game, stones).err();
            this.players[white].tell_handicap(&this.game).map_err(|reason| unready(white, reason))?;
        }
        Ok(this)
    }

    /// [`MatchGame::play_out`], with the game's line in the results and its record.
    pub fn play(mut self, opening: &[Action], stop: &AtomicBool) -> Option<(GameResult, Tree)> {
        let verdict = self.play_out(opening, &|| stop.load(Ordering::Relaxed))?;
        let tree = self.record(&verdict);
        Some((self.result(verdict), tree))
    }

    fn record(&self, verdict: &GameVerdict) -> Tree {
        let mut tree = records::to_tree(&self.game);
        let root = tree.root_mut();
        root.set("GN", format!("game {}", self.number));
        let mut remarks = Vec::new();
        for &colour in self.game.rules().colours() {
            let seat = self.seat_of[colour];
            let name = format!("{} ({})", self.players[seat].name, SEATS[seat]);
            root.set(records::name_property(colour), name);
            let cause = self.seats[seat].forfeit.as_ref().and_then(|forfeit| forfeit.cause.as_ref());
            remarks.extend(cause.map(|cause| format!("Forfeited by {colour}: {cause}")));
        }
        if let Some((main, overtime)) = self.format.time_control.map(|control| control.sgf_values()) {
            root.set("TM", main);
            root.set_all("OT", overtime);
        }
        root.set("RE", &verdict.result);

        if verdict.ending == MatchEnding::MoveLimit {
            remarks.push("Stopped at the move limit.".to_owned());
        }
        if !verdict.dead.is_empty() {
            let names: Vec<_> = verdict.dead.iter().map(|&stone| self.game.topology().name(stone)).collect();
            remarks.push(format!("Dead stones: {}", names.join(" ")));
        }
        let line: Vec<_> = tree.main_line().collect();
        for (&node, time_left) in line[1..].iter().zip(&self.times_left) {
            if let Some((colour, seconds)) = time_left {
                tree[node].set(&format!("{}L", colour.initial()), seconds.to_string());
            }
        }
        tree[line[line.len() - 1]].set_all("C", (!remarks.is_empty()).then(|| remarks.join("\n")));
        tree
    }

    fn result(&self, verdict: GameVerdict) -> GameResult {
        let player = |((seat, colour), points): ((&SeatState, Colour), f64)| PlayerResult {
            colour: colour.to_string(),
            points,
            moves: seat.moves,
            seconds: seat.time_used.as_micros() as f64 / 1e6,
            exit: seat.forfeit.as_ref().map(|forfeit| forfeit.kind),
            cause: seat.forfeit.as_ref().and_then(|forfeit| forfeit.cause.clone()),
        };
        let players = self.seats.iter().zip(self.colours()).zip(self.points(&verdict)).map(player).collect();
        let topology = self.game.topology();
        let mut handicap = stones_of(&self.game);
        handicap.sort_unstable();
        let moves = self.game.state().recent_actions().map(|(_, action)| action);
        let names =
            moves.chain(handicap.into_iter().map(Action::Place)).map(|action| action.name(topology) + " ");
        let fingerprint = super::fingerprint(names.collect::<String>().as_bytes());
        let GameVerdict { result, ending, .. } = verdict;
        GameResult { game: self.number, result, ending, fingerprint, record: None, players }
    }
}
