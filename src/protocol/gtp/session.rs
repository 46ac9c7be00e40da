//! The state of one conversation with a client.

use std::path::PathBuf;

use super::args;
use super::game_log::GameLog;
use super::input::Input;
use super::names::Names;
use super::reply::{Failure, ResponseWriter};
use crate::engine::Engine;
use crate::go::game::{Action, Game};
use crate::go::rules::{Colour, Rules};
use crate::go::topology::Point;
use crate::scoring::Judgement;

/// How the engine presents itself over GTP.
#[derive(Clone, Debug, Default)]
pub struct GtpSettings {
    /// The reply to `version`, in place of the real one.
    pub version: Option<String>,
    /// `play` accepts repetition and suicide that the rules forbid.
    pub lenient: bool,
    /// Points have GoGui's names, and turn order holds on every board that GoGui cannot referee.
    pub gogui: bool,
    /// Each move's win rate and variation go to standard error, for gtp2ogs to post.
    pub ogs_chat: bool,
    /// The name is one that the Lizzies take for KataGo's, and analysis and handicaps are as KataGo has them.
    pub as_katago: bool,
    /// The komi of every game, whatever a command or a record says.
    pub forced_komi: Option<f64>,
    /// The folder that gets a record of each game.
    pub games_folder: Option<PathBuf>,
}

/// The reasons for one of the engine's moves.
pub struct Explanation {
    /// The win rate and the lead, which anybody may be told.
    pub opinion: String,
    /// The expected line, which tells an opponent the best reply and the engine's next move.
    pub line: String,
}

/// What commands act on.
pub struct Session<'a> {
    pub engine: Engine,
    pub settings: GtpSettings,
    pub input: Input,
    pub output: ResponseWriter<'a>,
    pub game_log: GameLog,
    pub has_quit: bool,
    /// The client chose both of the board's sides, so that `boardsize` asks for a square again.
    pub client_shaped_board: bool,
    /// Whether searches draw their best variation for GoGui on standard error.
    pub live_graphics: bool,
    /// The length of the game after the engine's last move, while it awaits the answer.
    pub ponders_at: Option<usize>,
    /// The win rate, lead and variation behind the engine's last move in this game.
    pub explanation: Option<Explanation>,
    /// KataGo's `friendlyPassOk` as the client last set it. Under territory scoring the rules do not hold it.
    pub friendly_pass: bool,
    /// Cached, since clients ask for the dead stones, the sekis and the score of one position in turn.
    pub last_judgement: Option<(GameKey, Judgement)>,
    /// The game's length after each `trymove` that `popgo` has not taken back.
    pub trymoves: Vec<usize>,
    /// Whether the client has asked for analysis in KataGo's format.
    pub reads_kata: bool,
}

/// Identifies a game so far: its rules, its handicap, who is to move, and the hash of its history.
type GameKey = (Rules, u32, Colour, Option<u64>);

impl Session<'_> {
    pub fn game(&self) -> &Game {
        &self.engine.game
    }

    pub fn game_mut(&mut self) -> &mut Game {
        &mut self.engine.game
    }

    /// Drops what belonged to the last game: the time used, pondering and the last explanation.
    pub fn forget_game(&mut self) {
        self.trymoves.clear();
        self.engine.clock.restart();
        self.ponders_at = None;
        self.explanation = None;
    }

    pub fn rules(&self) -> &Rules {
        self.game().rules()
    }

    pub fn names(&self) -> Names {
        Names::new(self.game().topology(), self.settings.gogui)
    }

    /// A colour that plays in this game.
    pub fn player(&self, word: &str) -> Result<Colour, Failure> {
        let colour = Some(args::colour(word)?).filter(|colour| self.rules().colours().contains(colour));
        colour.ok_or_else(|| Failure::syntax(format!("{word} does not play in this game")))
    }

    pub fn point(&self, word: &str) -> Result<Point, Failure> {
        self.names().point(word)
    }

    pub fn points(&self, words: &[&str]) -> Result<Vec<Point>, Failure> {
        words.iter().map(|word| self.point(word)).collect()
    }

    pub fn action(&self, word: &str) -> Result<Action, Failure> {
        self.names().action(word)
    }

    pub fn point_name(&self, point: Point) -> String {
        self.names().point_name(point)
    }

    pub fn point_list(&self, points: impl IntoIterator<Item = Point>) -> String {
        self.names().point_list(points)
    }
}
