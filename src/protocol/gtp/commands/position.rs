//! The board and the game as they stand. Nothing here searches.

use crate::go::game::{Outcome, State};
use crate::go::rules::{ByColour, Colour};
use crate::go::topology::Point;
use crate::protocol::gtp::args::{Args, colour};
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::diagram;
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;

pub const COMMANDS: &[Command] = &[
    Command::new(
        "showboard",
        showboard,
        "The board in its own shape. `X` is black, `O` white and `R` red; `x` and `o` are marked or captured in \
         place, and `b` and `w` are empty points that Black or White has enclosed.",
    )
    .standard()
    .menu(&["string/Show Board/"]),
    Command::new("kalpa-points", points, "The board's points."),
    Command::new("kalpa-neighbours POINT", neighbours, "One point's neighbours.").menu(&["plist/Neighbours/%p"]),
    Command::new("kalpa-to_move", to_move, "`black`, `white` or `red`.").quick(),
    Command::new("list_stones COLOUR", list_stones, "Its stones. Captured dots are listed; marked stones are not."),
    Command::new("captures COLOUR", captures, "The number of stones that it has taken.").quick(),
    Command::new("kalpa-captured", captured, "The stones lost through the last action.").quick(),
    Command::new(
        "kalpa-count [DEAD...]",
        count,
        "The exact count as the board stands, with komi and bonuses: `black 84 white 85`.",
    )
    .menu(&["string/Count As It Stands/"]),
    Command::new("kalpa-result [DEAD...]", result, "`ongoing`, `black`, `white`, `red`, `draw` or `no_result`."),
];

fn showboard(session: &mut Session, _: &Args) -> Reply {
    let state = session.game().state();
    let board = diagram::draw(state.topology(), session.settings.gogui, &|point| mark(state, point));
    let last = state.recent_actions().next();
    let last =
        last.map(|(colour, action)| format!("; last move: {colour} {}", session.names().action_name(action)));
    let taken =
        state.rules().colours().iter().map(|&colour| format!(" {colour} {}", state.turn().prisoners[colour]));
    let (last, taken) = (last.unwrap_or_default(), taken.collect::<String>());
    Ok(format!("\n{board}\n{}{last}\ncaptures:{taken}", status(state)))
}

/// The letter of a stone in a diagram.
pub fn letter(colour: Colour) -> char {
    ByColour(['X', 'O', 'R'])[colour]
}

fn mark(state: &State, point: Point) -> char {
    match (state.board().stone(point), state.holder(point)) {
        (Some(stone), Some(holder)) if stone != holder => letter(stone).to_ascii_lowercase(),
        (Some(stone), _) => letter(stone),
        (None, Some(holder)) if state.traits().marks_stones => letter(holder.opponent()).to_ascii_lowercase(),
        (None, Some(holder)) => holder.initial().to_ascii_lowercase(),
        (None, None) => '.',
    }
}

/// Whose turn it is, and what a variant keeps beside the board.
pub fn status(state: &State) -> String {
    let (rules, turn) = (state.rules(), state.turn());
    if state.is_over() {
        return "the game is over".into();
    }
    let detail = match () {
        () if state.traits().jumps => {
            let side = if turn.marker < 0 { Colour::Black } else { Colour::White };
            format!(", marker {} towards {side}", turn.marker.abs())
        }
        () if rules.has_long_turns() => {
            format!(", turn {}, stones left: {}", turn.number, state.stones_left())
        }
        () if rules.daggers > 0 => format!(", daggers left: {}", turn.daggers),
        () => String::new(),
    };
    format!("{} to move{detail}", state.to_move())
}

fn points(session: &mut Session, _: &Args) -> Reply {
    Ok(session.point_list(session.game().topology().points()))
}

fn neighbours(session: &mut Session, args: &Args) -> Reply {
    Ok(session.point_list(session.game().topology().neighbours(session.point(args[0])?).iter().copied()))
}

pub fn to_move(session: &mut Session, _: &Args) -> Reply {
    Ok(session.game().state().to_move().to_string())
}

fn list_stones(session: &mut Session, args: &Args) -> Reply {
    Ok(session.point_list(session.game().state().board().stones_of(colour(args[0])?)))
}

fn captures(session: &mut Session, args: &Args) -> Reply {
    Ok(session.game().state().turn().prisoners[session.player(args[0])?].to_string())
}

fn captured(session: &mut Session, _: &Args) -> Reply {
    Ok(session.point_list(session.game().state().just_lost().iter().copied()))
}

fn count(session: &mut Session, args: &Args) -> Reply {
    Ok(session.game().state().count(&dead_stones(session, args)?).to_string())
}

fn result(session: &mut Session, args: &Args) -> Reply {
    let word = match session.game().state().outcome(&dead_stones(session, args)?) {
        None => "ongoing",
        Some(Outcome::Win(colour)) => colour.name(),
        Some(Outcome::Draw) => "draw",
        Some(Outcome::NoResult) => "no_result",
    };
    Ok(word.into())
}

/// The stones named, each once.
pub fn dead_stones(session: &Session, words: &[&str]) -> Result<Vec<Point>, Failure> {
    let dead = session.game().state().dead_list(session.points(words)?);
    dead.map_err(|point| Failure::new(format!("there is no stone at {}", session.point_name(point))))
}
