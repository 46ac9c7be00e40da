//! One conversation with a client: its state, and the loop that answers it.

use std::io::{self, Read, Write};

use super::args::{self, Args};
use super::chat;
use super::commands::{genmove, gogui, referee};
use super::input::{Input, InputLine, MAX_LINE_BYTES};
use super::names::Names;
use super::parse::{self, GtpRequest};
use super::reply::{Failure, ResponseWriter};
use super::table;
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
}

/// What the engine thought of a move of its own.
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
    pub has_quit: bool,
    /// The client chose both of the board's sides, so that `boardsize` asks for a square again.
    pub client_shaped_board: bool,
    /// Whether searches draw their thoughts for GoGui on standard error.
    pub live_graphics: bool,
    /// The length of the game after the engine's last move, while it awaits the answer.
    pub ponders_at: Option<usize>,
    /// What the engine thought of its last move in this game.
    pub explanation: Option<Explanation>,
    /// The client's last word on KataGo's `friendlyPassOk`, which under territory scoring is no rule.
    pub friendly_pass: bool,
    /// Clients ask for the dead stones, the sekis and the score of one position in turn.
    pub last_judgement: Option<(GameKey, Judgement)>,
    /// The game's length after each `trymove` that stands.
    pub trymoves: Vec<usize>,
    /// Whether the client has asked for analysis in KataGo's format.
    pub reads_kata: bool,
}

/// What tells one game so far from another: its rules, its handicap, who is to move, and its line's hash.
type GameKey = (Rules, u32, Colour, Option<u64>);

/// Answers the commands on `reader` until `quit`, the end of input, or the closing of `writer`.
///
/// # Errors
///
/// Fails if `writer` does, for any reason but a closed pipe.
pub fn serve(
    engine: Engine,
    settings: GtpSettings,
    reader: impl Read + Send + 'static,
    writer: impl Write,
) -> io::Result<()> {
    let mut session = Session {
        engine,
        input: Input::spawn(reader)?,
        output: ResponseWriter::new(writer),
        has_quit: false,
        client_shaped_board: false,
        live_graphics: settings.gogui,
        ponders_at: None,
        explanation: None,
        friendly_pass: false,
        last_judgement: None,
        trymoves: Vec::new(),
        reads_kata: false,
        settings,
    };
    if session.settings.gogui {
        match referee::why_unsupported(session.rules(), true) {
            Some(obstacle) => log::error!("{obstacle}"),
            None => gogui::drop_pie_rule(&mut session),
        }
    }
    if session.settings.ogs_chat {
        chat::announce();
    }
    while let Some(line) = session.next_line() {
        match line {
            InputLine::Text(line) => session.answer(&line),
            InputLine::TooLong(start) => session.refuse_long_line(&start),
            InputLine::Interrupt => {}
        }
    }
    session.output.close()
}

impl Session<'_> {
    pub fn game(&self) -> &Game {
        &self.engine.game
    }

    pub fn game_mut(&mut self) -> &mut Game {
        &mut self.engine.game
    }

    /// Drops what belonged to the last game: the time used, and the engine's thoughts.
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

    pub fn influence(&self, value: impl Fn(Point) -> f32) -> String {
        self.names().influence(value)
    }

    /// Responses are flushed only when no more input waits, which makes a piped script fast.
    fn next_line(&mut self) -> Option<InputLine> {
        self.impose_settings();
        if !self.has_quit && !self.input.is_ready() {
            self.output.flush();
            genmove::ponder(self);
        }
        if self.has_quit || self.output.is_broken() { None } else { self.input.next_line() }
    }

    fn answer(&mut self, line: &[u8]) {
        let line = parse::without_controls(line);
        let Some(GtpRequest { id, name, arguments, comment }) = parse::request(&line) else { return };
        log::debug!("command: {}", String::from_utf8_lossy(&line));
        self.output.set_id(id);
        let name = String::from_utf8_lossy(name);
        let Some((command, arity)) = table::find(self, &name) else {
            return self.refuse("input", &Failure::of_kind("unknown command", &name), true);
        };
        let reply = match std::str::from_utf8(arguments).map(|text| Args::new(text).followed_by(comment)) {
            Err(_) => Err(Failure::syntax("the arguments are not UTF-8")),
            Ok(args) if !arity.contains(&args.len()) => {
                Err(Failure::syntax(format!("use {}", command.usage)))
            }
            Ok(args) => {
                if !command.is_quick {
                    self.output.flush();
                }
                (command.run)(self, &args)
            }
        };
        match reply {
            Ok(text) => self.output.succeed(&text),
            Err(failure) => self.refuse(&name, &failure, command.is_standard),
        }
    }

    /// Many commands replace the game, so this comes between all of them, and none of them has to remember it.
    fn impose_settings(&mut self) {
        if let Some(komi) = self.settings.forced_komi {
            self.game_mut().set_komi(komi);
        }
        if self.settings.gogui && !referee::is_gogui_board(self.rules()) {
            self.game_mut().enforce_turn_order();
        }
        if self.settings.as_katago {
            self.game_mut().count_handicap_from_stones();
        }
    }

    fn refuse_long_line(&mut self, start: &[u8]) {
        let start = parse::without_controls(start);
        let named = parse::request(&start).filter(|request| !request.name.is_empty());
        self.output.set_id(named.map_or(&[], |request| request.id));
        self.refuse("input", &Failure::new(format!("the line is longer than {MAX_LINE_BYTES} bytes")), false);
    }

    fn refuse(&mut self, subject: &str, failure: &Failure, in_standard_words: bool) {
        let full_text = failure.full_text();
        // Lizzie reads the log as if it were replies, so an entry stays on its one line.
        log::warn!("{subject}: {}", full_text.replace('\n', " "));
        self.output.fail(if in_standard_words { failure.standard_text() } else { &full_text });
    }
}
