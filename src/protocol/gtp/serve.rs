//! The loop that reads each command, runs it and answers.

use std::io::{self, Read, Write};

use super::args::Args;
use super::commands::{self, genmove, gogui, gogui_rules};
use super::game_log::GameLog;
use super::input::{Input, InputLine, MAX_LINE_BYTES};
use super::ogs_chat;
use super::parse::{self, GtpRequest};
use super::reply::{Failure, ResponseWriter};
use super::session::{GtpSettings, Session};
use crate::engine::Engine;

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
        game_log: GameLog::new(settings.games_folder.clone()),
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
        match gogui_rules::why_unsupported(session.rules(), true) {
            Some(reason) => log::error!("{reason}"),
            None => gogui::drop_pie_rule(&mut session),
        }
    }
    if session.settings.ogs_chat {
        ogs_chat::announce();
    }
    while let Some(line) = session.next_line() {
        match line {
            InputLine::Text(line) => session.answer(&line),
            InputLine::TooLong(start) => session.refuse_long_line(&start),
            InputLine::Interrupt => {}
        }
    }
    session.game_log.finish(&session.engine);
    session.output.close()
}

impl Session<'_> {
    /// Responses are flushed only when no more input waits, which makes a piped script fast.
    fn next_line(&mut self) -> Option<InputLine> {
        self.impose_settings();
        self.game_log.follow(&self.engine.game);
        if !self.has_quit && !self.input.is_ready() {
            self.output.flush();
            self.game_log.save(&self.engine);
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
        let Some((command, arity)) = commands::find(self, &name) else {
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
        if self.settings.gogui && !gogui_rules::is_gogui_board(self.rules()) {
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
