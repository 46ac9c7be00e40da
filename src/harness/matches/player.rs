//! One side of a match, spoken to in whichever dialect of GTP it knows.

use std::path::Path;
use std::str::FromStr;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::handicap::stones_of;
use super::match_game::{Forfeit, Player};
use super::random_player::RandomMover;
use super::results::ForfeitKind;
use crate::go::clock::{ClockDialect, TimeControl, Timekeeper};
use crate::go::game::{Action, Game, State};
use crate::go::rules::{Colour, Rules};
use crate::go::topology::Point;
use crate::harness::controller::{Controller, EngineFault, EngineReply, Program, excerpt};

/// How long an engine is still awaited after its time has run out, which spares restarting it.
const GRACE: Duration = Duration::from_secs(1);

/// A player as the command line names it: an engine's command, or the word `random`.
#[derive(Clone, Debug)]
pub struct PlayerSpec {
    pub text: String,
    program: Option<Program>,
}

impl FromStr for PlayerSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<PlayerSpec, String> {
        let program = (text != "random").then(|| Program::parse(text)).transpose()?;
        Ok(PlayerSpec { text: text.to_owned(), program })
    }
}

impl From<EngineFault> for Forfeit {
    fn from(fault: EngineFault) -> Forfeit {
        Forfeit::new(ForfeitKind::Crash, fault.to_string())
    }
}

/// A player that lasts for many games. An engine that dies is started again for the next one.
pub struct MatchPlayer<'a> {
    spec: &'a PlayerSpec,
    /// How long any command may take where no clock says otherwise.
    timeout: Duration,
    /// Cancels whatever the engine is doing.
    stop: &'a AtomicBool,
    engine: Option<Controller>,
    commands: Vec<String>,
    pub name: String,
    random: RandomMover,
}

impl<'a> MatchPlayer<'a> {
    pub fn new(spec: &'a PlayerSpec, timeout: Duration, stop: &'a AtomicBool) -> Self {
        let (name, random) = ("random".to_owned(), RandomMover::new(0, 0));
        MatchPlayer { spec, timeout, stop, engine: None, commands: Vec::new(), name, random }
    }

    fn knows(&self, command: &str) -> bool {
        self.commands.iter().any(|known| known == command)
    }

    fn dialect(&self) -> ClockDialect {
        let dialects = [("kata-time_settings", ClockDialect::Kata), ("kgs-time_settings", ClockDialect::Kgs)];
        let richest = dialects.into_iter().find(|(command, _)| self.knows(command));
        richest.map_or(ClockDialect::Plain, |(_, dialect)| dialect)
    }

    /// The random mover accepts every command.
    fn ask_within(&mut self, command: &str, timeout: Duration) -> Result<EngineReply, EngineFault> {
        let Some(engine) = &mut self.engine else { return Ok(Ok(String::new())) };
        engine.ask(command, timeout, self.stop).inspect_err(|_| self.engine = None)
    }

    fn ask(&mut self, command: &str) -> Result<EngineReply, EngineFault> {
        self.ask_within(command, self.timeout)
    }

    fn start(&mut self) -> Result<(), EngineFault> {
        let Some(program) = self.spec.program.as_ref().filter(|_| self.engine.is_none()) else {
            return Ok(());
        };
        self.engine = Some(Controller::start(program, Path::new("."))?);
        let (name, version) =
            (self.ask("name")?.unwrap_or_default(), self.ask("version")?.unwrap_or_default());
        // Pachi's version goes on to greet its opponent.
        self.name = excerpt(format!("{name} {}", version.split(':').next().unwrap_or_default()).trim());
        self.commands =
            self.ask("list_commands")?.unwrap_or_default().split_whitespace().map(str::to_owned).collect();
        Ok(())
    }

    /// Readies the player for a game.
    ///
    /// # Errors
    ///
    /// An engine that cannot start, or refuses the board, would lose every game and prove nothing.
    pub fn new_game(
        &mut self,
        rules: &Rules,
        time_control: Option<TimeControl>,
        random: RandomMover,
    ) -> Result<(), String> {
        self.random = random;
        // An engine may have died since its last game, which is no fault in this one.
        if self.ask("protocol_version").is_err_and(|fault| !matches!(fault, EngineFault::Interrupted)) {
            log::warn!("`{}` has stopped between games, and is started again", self.spec.text);
        }
        self.start().map_err(|fault| fault.to_string())?;
        if self.engine.is_none() {
            return Ok(());
        }
        let mut commands = self.game_commands(rules)?;
        commands.extend(time_control.map(|control| control.command(self.dialect())));
        for command in commands {
            match self.ask(&command).map_err(|fault| fault.to_string())? {
                Ok(_) => {}
                // The referee holds the engine to the rules and the clock whether or not it listens.
                Err(text) if command.contains("-rules ") || command.contains("time_settings ") => {
                    log::info!("`{}` answered `{command}` with: {text}", self.spec.text);
                }
                Err(text) => return Err(format!("it refused `{}`: {}", excerpt(&command), excerpt(&text))),
            }
        }
        Ok(())
    }

    fn game_commands(&self, rules: &Rules) -> Result<Vec<String>, String> {
        if self.knows("kalpa-variant") {
            return Ok(vec![format!("kalpa-variant {}", rules.self_contained())]);
        }
        let size = match rules.board.square() {
            Some((width, height)) if width == height => format!("boardsize {width}"),
            Some((width, height)) if self.knows("rectangular_boardsize") => {
                format!("rectangular_boardsize {width} {height}")
            }
            _ => {
                let board = excerpt(&rules.board.to_string());
                return Err(format!("it has no command to set up the board {board}"));
            }
        };
        let rules_command = match (self.knows("kata-set-rules"), self.knows("kgs-rules")) {
            (true, _) => Some(format!("kata-set-rules {}", rules.for_a_katago_player())),
            (_, true) => Some(format!("kgs-rules {}", rules.for_kgs())),
            _ => None,
        };
        let setup = [size, "clear_board".to_owned(), format!("komi {}", rules.komi)];
        Ok(rules_command.into_iter().chain(setup).collect())
    }

    /// Reports the game's handicap stones, if it has any, to a player whose board is empty.
    ///
    /// # Errors
    ///
    /// As for [`MatchPlayer::new_game`].
    pub fn tell_handicap(&mut self, game: &Game) -> Result<(), String> {
        let names: Vec<_> = stones_of(game).into_iter().map(|point| game.topology().name(point)).collect();
        // Engines differ over the points of `fixed_handicap`, so the referee names them.
        let commands = match self.knows("set_free_handicap") && !names.is_empty() {
            true => vec![format!("set_free_handicap {}", names.join(" "))],
            false => names.iter().map(|name| format!("play black {name}")).collect(),
        };
        for command in commands {
            let reply = self.ask(&command).map_err(|fault| fault.to_string())?;
            reply.map_err(|text| format!("it refused `{}`: {}", excerpt(&command), excerpt(&text)))?;
        }
        Ok(())
    }

    /// Has the player put up to `stones` handicap stones on its own board and on the empty one of `game`.
    pub fn place_handicap(&mut self, game: &mut Game, stones: usize) -> Result<(), Forfeit> {
        let names = if self.spec.program.is_none() {
            let points = self.random.handicap(game.topology(), stones);
            points.into_iter().map(|point| game.topology().name(point)).collect::<Vec<_>>().join(" ")
        } else if self.knows("place_free_handicap") {
            self.ask_or_forfeit(&format!("place_free_handicap {stones}"))?
        } else {
            // Every engine can make a run of moves, and a pass declines the rest.
            let mut moves = Vec::new();
            while moves.len() < stones {
                match self.ask_or_forfeit("genmove black")? {
                    word if word.eq_ignore_ascii_case("pass") => break,
                    word => moves.push(word),
                }
            }
            moves.join(" ")
        };
        let illegal = |cause: &str| {
            Forfeit::new(ForfeitKind::IllegalMove, format!("`{}` is no handicap: {cause}", excerpt(&names)))
        };
        let points: Option<Vec<_>> =
            names.split_whitespace().map(|name| game.topology().point(name)).collect();
        match points {
            None => Err(illegal("not all are points of this board")),
            Some(points) if points.len() > stones => Err(illegal(&format!("only {stones} stones are due"))),
            Some(points) => game.set_handicap(&points).map_err(|cause| illegal(&cause.to_string())),
        }
    }

    /// The reply to a command that the player forfeits by failing.
    fn ask_or_forfeit(&mut self, command: &str) -> Result<String, Forfeit> {
        choice(command, self.ask(command)?)
    }
}

impl Player for MatchPlayer<'_> {
    fn tell(&mut self, colour: Colour, action: &str) -> Result<(), Forfeit> {
        let command = format!("play {colour} {action}");
        let refused = |text: String| {
            Forfeit::new(ForfeitKind::RefusedMove, format!("it refused `{command}`: {}", excerpt(&text)))
        };
        self.ask(&command)?.map(drop).map_err(refused)
    }

    fn genmove(&mut self, game: &Game, clock: Option<&Timekeeper>) -> Result<(Action, Duration), Forfeit> {
        let state = game.state();
        if self.spec.program.is_none() {
            return Ok((self.random.choose(state), Duration::ZERO));
        }
        let colour = state.to_move();
        if let Some(clock) = clock.filter(|_| self.knows("time_left")) {
            let _ = self.ask(&format!("time_left {colour} {}", clock.time_left(self.dialect())))?;
        }
        // An engine that was not told that every stone counts would pass with dead ones on the board.
        let cleans_up = !state.rules().dead_stones.are_agreed()
            && self.knows("kgs-genmove_cleanup")
            && !self.knows("kalpa-variant");
        let command = format!("{} {colour}", if cleans_up { "kgs-genmove_cleanup" } else { "genmove" });
        let timeout = clock.map_or(self.timeout, |clock| clock.allowance() + GRACE);
        let started = Instant::now();
        let word = match self.ask_within(&command, timeout) {
            Err(fault @ EngineFault::Timeout { .. }) if clock.is_some() => {
                return Err(Forfeit::new(ForfeitKind::Time, fault.to_string()));
            }
            reply => choice(&command, reply?)?,
        };
        let elapsed = started.elapsed();
        let Some(action) = Action::parse(&word, state.topology()) else {
            let cause = format!("`{}` is not a move on this board", excerpt(&word));
            return Err(Forfeit::new(ForfeitKind::IllegalMove, cause));
        };
        Ok((action, elapsed))
    }

    fn dead_stones(&mut self, state: &State) -> Option<Vec<Point>> {
        self.engine.as_ref()?;
        let reply = self.ask("final_status_list dead").ok()?.ok()?;
        let points = reply.split_whitespace().map(|name| state.topology().point(name));
        state.dead_list(points.collect::<Option<_>>()?).ok()
    }
}

/// What an engine has chosen, without its comment, unless it failed or resigned.
fn choice(command: &str, reply: Result<String, String>) -> Result<String, Forfeit> {
    let text = reply.map_err(|text| {
        Forfeit::new(ForfeitKind::Crash, format!("`{command}` failed: {}", excerpt(&text)))
    })?;
    match text.split('#').next().unwrap_or_default().trim() {
        word if word.eq_ignore_ascii_case("resign") => {
            Err(Forfeit { kind: ForfeitKind::Resignation, cause: None })
        }
        words => Ok(words.to_owned()),
    }
}
