//! Reading and writing records.

use std::path::{Path, PathBuf};

use super::setup;
use crate::files::OutputFile;
use crate::go::game::{Game, Setup};
use crate::go::records::{self, Collection};
use crate::go::rules::{Colour, Rules};
use crate::protocol::gtp::args::{Args, unquoted};
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;

pub const COMMANDS: &[Command] = &[
    Command::new(
        "loadsgf FILE [MOVE]",
        load,
        "Replays a record's main line to just before move `MOVE`, or to its end, under its rules if they are known.",
    )
    .standard(),
    Command::new("printsgf [FILE]", print, "The game as SGF, or writes it to `FILE`. To replace a file that `printsgf` did not write, put `--force` before its name.").menu(&["none/Save Game/%w"]),
];

fn load(session: &mut Session, args: &Args) -> Reply {
    check_name_is_whole(args)?;
    let (path, before_move) = file_and_move(args.text());
    let refusal = |cause| Failure::of_kind("cannot load file", format!("{}: {cause}", path.display()));
    let bytes = records::read_file(&path).map_err(refusal)?;
    let mut record = records::load(&bytes, session.rules(), before_move).map_err(refusal)?;
    record.log_warnings();
    if session.settings.as_katago && is_bare_handicap(&bytes, &record.game) {
        let setup = Setup { to_move: Colour::White, ..record.game.setup().clone() };
        record.game.set_up(setup).map_err(Failure::new)?;
    }
    setup::start(session, record.game);
    Ok(String::new())
}

/// Whether the record of `game` has black stones, and neither a move nor `PL`. KataGo then gives White the turn.
fn is_bare_handicap(bytes: &[u8], game: &Game) -> bool {
    let stones = &game.setup().stones;
    let has_no_move =
        || records::load(bytes, game.rules(), None).is_ok_and(|whole| whole.game.events().is_empty());
    game.is_ordinary()
        && !stones.is_empty()
        && stones.iter().all(|&(_, colour)| colour == Colour::Black)
        && Collection::first(bytes).is_ok_and(|tree| tree.root().get("PL").is_none())
        && has_no_move()
}

/// Refuses a name that a `#` has cut short, such as `game#1.sgf`: what is left would name another file.
fn check_name_is_whole(args: &Args) -> Result<(), Failure> {
    let has_ending =
        |text: &str| records::EXTENSIONS.iter().any(|ending| text.to_lowercase().contains(ending));
    let comment = String::from_utf8_lossy(args.comment());
    let holds_the_rest = !comment.starts_with("# ") && has_ending(&comment) && !has_ending(args.text());
    if holds_the_rest || args.text().matches('"').count() % 2 == 1 {
        let advice = "put the whole name in double quotes: outside a pair, # starts a comment";
        return Err(Failure::syntax(advice));
    }
    Ok(())
}

/// A last word of digits is the move's number, unless it is the end of a file's name.
fn file_and_move(text: &str) -> (PathBuf, Option<usize>) {
    let whole = PathBuf::from(unquoted(text));
    match text.rsplit_once([' ', '\t']) {
        Some((file, number)) if number.bytes().all(|byte| byte.is_ascii_digit()) && !whole.exists() => {
            (unquoted(file.trim_end()).into(), number.parse().ok())
        }
        _ => (whole, None),
    }
}

fn print(session: &mut Session, args: &Args) -> Reply {
    let record = records::to_tree(session.game()).to_string();
    // `-` is standard output to GNU Go and KataGo.
    if matches!(args.text(), "" | "-") {
        return Ok(record);
    }
    check_name_is_whole(args)?;
    let forced =
        args.text().strip_prefix("--force").filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t']));
    let path = PathBuf::from(unquoted(forced.unwrap_or(args.text()).trim_start()));
    if path.as_os_str().is_empty() {
        return Err(Failure::syntax("--force needs a file"));
    }
    let recognise = |path: &Path| {
        let is_own = is_as_printed(path, session.rules());
        is_own.then_some(()).ok_or_else(|| "`printsgf` did not write it".to_owned())
    };
    OutputFile::claim(&path, &[], forced.is_some(), recognise)
        .and_then(|(mut output, _)| output.write(record.as_bytes()))
        .map_err(|error| Failure::new(error.to_string()))?;
    Ok(String::new())
}

/// Whether a file is just what `printsgf` gives for its game, with no name, comment or variation added.
fn is_as_printed(path: &Path, rules: &Rules) -> bool {
    let compare = || {
        let bytes = records::read_file(path).ok()?;
        let version =
            Collection::first(&bytes).ok()?.root().get("AP").filter(|name| name.starts_with("kalpa:"))?;
        let mut printed = records::to_tree(&records::load(&bytes, rules, None).ok()?.game);
        printed.root_mut().set("AP", version);
        Some(printed.to_string().as_bytes() == bytes)
    };
    compare() == Some(true)
}
