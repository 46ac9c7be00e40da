//! What a bot keeps of its games: a line in the log for each, and with `--save-games` a record.
//!
//! GTP does not say when a game begins or ends, and bridges kill their engine without warning. So a game begins with
//! the engine's first move in it, and its record is rewritten after every move. A position belongs to that game as
//! long as it has all the game's moves so far, even if the client has cleared the board and replayed them.

use std::path::{Path, PathBuf};

use crate::engine::{Choice, Engine};
use crate::files::{self, OutputFile};
use crate::go::clock::TimeControl;
use crate::go::game::Game;
use crate::go::records::{self, Tree};
use crate::go::rules::Colour;

/// How many names are tried for a record before its folder is taken to be unwritable.
const MAX_NAMES: usize = 1000;

#[derive(Default)]
pub struct GameLog {
    folder: Option<PathBuf>,
    /// The name that the server has given for the next game's opponent.
    pub opponent: Option<String>,
    current: Option<LoggedGame>,
}

struct LoggedGame {
    game: Game,
    began: jiff::Timestamp,
    clock: Option<TimeControl>,
    opponent: Option<String>,
    /// The colours that the engine has moved for.
    own: Vec<Colour>,
    /// For each of the engine's moves: the number of events up to it, and Black's win rate and lead.
    evaluations: Vec<(usize, f32, f32)>,
    result: Option<String>,
    /// Where the record is, and what it holds.
    saved: Option<(PathBuf, String)>,
    /// Whether anything has happened since [`GameLog::save`].
    has_changed: bool,
}

impl GameLog {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, ..Self::default() }
    }

    /// Takes in a choice for `colour` that the engine has just carried out.
    pub fn note_move(&mut self, engine: &Engine, colour: Colour, choice: Choice) {
        if self.folder.is_none() && !log::log_enabled!(log::Level::Info) {
            return;
        }
        if !self.follow(&engine.game) {
            self.finish(engine);
        }
        let logged = self.current.get_or_insert_with(|| LoggedGame {
            game: engine.game.clone(),
            began: jiff::Timestamp::now(),
            clock: None,
            opponent: self.opponent.take(),
            own: Vec::new(),
            evaluations: Vec::new(),
            result: None,
            saved: None,
            has_changed: true,
        });
        (logged.clock, logged.has_changed) = (engine.clock.control(), true);
        if !logged.own.contains(&colour) {
            logged.own.push(colour);
        }
        match (choice, engine.last_report()) {
            (Choice::Resign, _) if logged.game.state().is_over() => {}
            (Choice::Resign, _) => self.end_with(engine, &format!("{}+R", colour.opponent().initial())),
            (_, Some(report)) if engine.game.rules().players == 2 => {
                let (win_rate, lead) = (colour.view_of(report.win_rate), colour.sign() * report.lead);
                logged.evaluations.push((engine.game.events().len(), win_rate, lead));
            }
            _ => {}
        }
    }

    /// Takes in any new moves of `game`, if it is the one being logged. Says whether it is.
    pub fn follow(&mut self, game: &Game) -> bool {
        let Some(logged) = self.current.as_mut().filter(|logged| logged.leads_to(game)) else { return false };
        // gtp2ogs asks for a move even after the last pass. So play has resumed only once such a move is answered.
        if game.events().len() > logged.game.events().len() + usize::from(logged.game.state().is_over()) {
            (logged.game, logged.result, logged.has_changed) = (game.clone(), None, true);
        }
        true
    }

    /// Ends the game in hand with a result that its board does not show.
    pub fn end_with(&mut self, engine: &Engine, result: &str) {
        if let Some(logged) = &mut self.current {
            (logged.result, logged.has_changed) = (Some(result.to_owned()), true);
        }
        self.finish(engine);
    }

    /// Brings the record up to date. A game that has ended is counted, which can take a moment.
    pub fn save(&mut self, engine: &Engine) {
        let Some(logged) = self.current.as_mut().filter(|logged| logged.has_changed) else { return };
        logged.has_changed = false;
        logged.write(self.folder.as_deref());
        let state = logged.game.state();
        if logged.result.is_none() && state.is_over() {
            logged.result = state.result(&engine.judge(state).dead);
            logged.write(self.folder.as_deref());
        }
    }

    /// Ends the game in hand, however far it has come.
    pub fn finish(&mut self, engine: &Engine) {
        self.save(engine);
        let Some(LoggedGame { game, opponent, own, result, saved, .. }) = self.current.take() else { return };
        let own: Vec<_> = own.iter().map(|colour| colour.name()).collect();
        let against = opponent.map(|name| format!(" against {name}")).unwrap_or_default();
        let place = saved.map(|(path, _)| format!(", saved in {}", path.display())).unwrap_or_default();
        let (moves, result) = (game.events().len(), result.as_deref().unwrap_or("no result"));
        log::info!(
            "game of {} as {}{against}: {moves} moves, {result}{place}",
            game.rules(),
            own.join(" and ")
        );
    }
}

impl LoggedGame {
    fn leads_to(&self, game: &Game) -> bool {
        game.rules().board == self.game.rules().board
            && game.setup() == self.game.setup()
            && game.events().starts_with(self.game.events())
    }

    fn record(&self) -> Tree {
        let mut tree = records::to_tree(&self.game);
        let (nodes, is_counted): (Vec<_>, _) =
            (tree.main_line().collect(), self.game.state().traits().is_counted);
        for &(events, win_rate, lead) in self.evaluations.iter().filter(|&&(events, ..)| events < nodes.len())
        {
            records::write_evaluation(&mut tree[nodes[events]], win_rate, is_counted.then_some(lead));
        }
        let root = tree.root_mut();
        for &colour in self.game.rules().colours() {
            let name = if self.own.contains(&colour) { Some("kalpa") } else { self.opponent.as_deref() };
            root.set_all(records::name_property(colour), name.map(str::to_owned));
        }
        root.set("DT", self.began.strftime("%F").to_string());
        if let Some((main, overtime)) = self.clock.map(|control| control.sgf_values()) {
            root.set("TM", main);
            root.set_all("OT", overtime);
        }
        root.set_all("RE", self.result.clone());
        tree
    }

    /// A failure is only logged, since the game must go on.
    fn write(&mut self, folder: Option<&Path>) {
        let Some(folder) = folder else { return };
        let text = self.record().to_string();
        let first_name =
            || (folder.join(self.began.strftime("%Y%m%d-%H%M%S.sgf").to_string()), String::new());
        let (name, old) = self.saved.clone().unwrap_or_else(first_name);
        // Another engine may have begun a game in the same second, or a person may have edited the record.
        let is_ours = |path: &Path| {
            let is_same =
                files::read_limited(path, old.len() as u64).is_ok_and(|bytes| bytes == old.as_bytes());
            is_same.then_some(()).ok_or_else(String::new)
        };
        let claim = |name: PathBuf| OutputFile::claim(&name, &[], false, is_ours).ok();
        let Some((mut file, _)) = files::numbered(&name).take(MAX_NAMES).find_map(claim) else {
            return log::error!("cannot save the game in {}", folder.display());
        };
        match file.write(text.as_bytes()) {
            Ok(()) => self.saved = Some((file.name().to_owned(), text)),
            Err(error) => log::error!("{error}"),
        }
    }
}
