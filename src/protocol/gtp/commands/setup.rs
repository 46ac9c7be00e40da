//! Starting a game: the board, komi, handicap and setup stones.

use crate::go::game::{Game, GameError, Setup, fixed_handicap};
use crate::go::rules::{Colour, Rules};
use crate::go::topology::{MAX_SIDE, Point, Shape};
use crate::protocol::gtp::args::{Args, integer, number};
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::gogui_grid::GoGuiGrid;
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;

pub const COMMANDS: &[Command] = &[
    Command::new(
        "boardsize WIDTH [HEIGHT]",
        boardsize,
        "Starts a game on a square board of up to 52x52; `WIDTH:HEIGHT` also works. Other kinds of board \
         accept only their own width. Komi, rules and clock settings stay.",
    )
    .standard(),
    Command::new("rectangular_boardsize WIDTH HEIGHT", boardsize, "The same."),
    Command::new("clear_board", clear_board, "Starts a game from the rules' own setup, with full clocks.")
        .standard()
        .quick(),
    Command::new("komi POINTS", komi, "Takes any number. Medusa rounds it into its marker's range.")
        .standard(),
    Command::new("get_komi", |session, _| Ok(session.rules().komi.to_string()), "The komi."),
    Command::new(
        "fixed_handicap STONES",
        fixed,
        "Puts handicap stones on the standard points, and lists them.",
    )
    .standard(),
    Command::new(
        "place_free_handicap STONES",
        place_free,
        "Chooses points for the handicap, and lists them.",
    )
    .standard(),
    Command::new(
        "set_free_handicap [POINT...]",
        set_free,
        "Puts two or more handicap stones on an empty board.",
    )
    .standard(),
    Command::new(
        "kalpa-setup [black POINT...] [white POINT...] [red POINT...] [to_move COLOUR] [turn N] [captures B W]",
        setup,
        "Replaces the position and its history. Stones stand as given, even with no liberty.",
    ),
    Command::new(
        "set_position [COLOUR POINT...]",
        set_position,
        "Replaces the position and its history with pairs of a colour and a point. Every chain needs a liberty.",
    ),
    Command::new("gogui-setup [COLOUR POINT...]", gogui_setup, "The same, but no liberty is needed."),
    Command::new("gogui-setup_player COLOUR", setup_player, "Sets the side to move."),
];

/// Replaces the game with a new one.
pub fn start(session: &mut Session, game: Game) {
    *session.game_mut() = game;
    session.client_shaped_board = false;
    session.forget_game();
}

fn boardsize(session: &mut Session, args: &Args) -> Reply {
    let side = |word: &str| match word.parse::<usize>() {
        Ok(side) => Ok(side),
        Err(_) => number(word).and(Err(unacceptable(format!("{word} is no board's side")))),
    };
    let sides = args[0].split_once(':').filter(|_| args.len() == 1);
    let (width, height) =
        sides.map_or((args[0], args.get(1).copied()), |(width, height)| (width, Some(height)));
    let (width, height) = (side(width)?, height.map(side).transpose()?);
    let board = resized(session, width, height)?;
    start(session, Game::new(Rules { board, ..session.rules().clone() }).map_err(unacceptable)?);
    session.client_shaped_board = height.is_some();
    Ok(String::new())
}

fn unacceptable(cause: impl std::fmt::Display) -> Failure {
    Failure::of_kind("unacceptable size", cause)
}

fn resized(session: &Session, width: usize, height: Option<usize>) -> Result<Shape, Failure> {
    let board = &session.rules().board;
    let is_own_size = board.extent().is_some_and(|own| match height {
        Some(height) => own == (width, height),
        None => {
            own.0 == width
                || GoGuiGrid::of(session.game().topology()).is_some_and(|grid| grid.size as usize == width)
        }
    });
    // GoGui gives a single number even for a variant's rectangle or line, which must survive that.
    let keeps_shape = height.is_none() && !session.game().is_ordinary() && !session.client_shaped_board;
    let is_fixed = board.square().is_none_or(|(across, down)| keeps_shape && down == 1 && across > 1);
    if is_own_size && (is_fixed || keeps_shape) {
        return Ok(board.clone());
    }
    if is_fixed {
        return Err(unacceptable(format!("the board is {board}; `kalpa-rule board` changes it")));
    }
    let resized = board.resized(width, height.unwrap_or(width));
    resized.ok_or_else(|| unacceptable(format!("a side is from 1 to {MAX_SIDE}")))
}

fn clear_board(session: &mut Session, _: &Args) -> Reply {
    session.game_mut().clear();
    session.forget_game();
    Ok(String::new())
}

fn komi(session: &mut Session, args: &Args) -> Reply {
    session.game_mut().set_komi(number(args[0])?);
    Ok(String::new())
}

fn fixed(session: &mut Session, args: &Args) -> Reply {
    let points = fixed_handicap(session.game().topology(), handicap_size(session, args[0])?);
    place_handicap(session, &points.ok_or_else(|| bad_count("this board has no such fixed handicap"))?)
}

fn bad_count(cause: impl std::fmt::Display) -> Failure {
    Failure::of_kind("invalid number of stones", cause)
}

fn require_empty_board(session: &Session) -> Result<(), Failure> {
    let board = session.game().state().board();
    let is_empty = board.empties().len() == board.topology().len();
    is_empty.then_some(()).ok_or_else(|| Failure::of_kind("board not empty", "a handicap comes first"))
}

fn handicap_size(session: &Session, word: &str) -> Result<usize, Failure> {
    number(word)?;
    require_empty_board(session)?;
    let stones = word.parse().ok().filter(|stones| (2..session.game().topology().len()).contains(stones));
    stones.ok_or_else(|| bad_count(GameError::HandicapSize))
}

fn place_handicap(session: &mut Session, points: &[Point]) -> Reply {
    session.game_mut().set_handicap(points).map_err(|cause| Failure::of_kind("bad vertex list", cause))?;
    Ok(session.point_list(points.iter().copied()))
}

fn place_free(session: &mut Session, args: &Args) -> Reply {
    place_handicap(session, &session.engine.free_handicap(handicap_size(session, args[0])?))
}

fn set_free(session: &mut Session, args: &Args) -> Reply {
    require_empty_board(session)?;
    let points = session.points(args).map_err(|failure| failure.reworded("bad vertex list"))?;
    place_handicap(session, &points).and(Ok(String::new()))
}

fn setup(session: &mut Session, args: &Args) -> Reply {
    let mut setup = Setup::empty(session.rules());
    let (mut words, mut colour) = (args.iter().copied(), None);
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or_else(|| Failure::syntax(format!("{word} needs a value")));
        // A graph may have a point called B, so only here an initial is not a colour.
        match word.to_ascii_lowercase().as_str() {
            "black" | "white" | "red" => colour = Some(session.player(word)?),
            "to_move" => setup.to_move = session.player(value()?)?,
            "turn" => setup.turn = integer::<u16>(value()?)?.into(),
            "captures" => {
                for taker in [Colour::Black, Colour::White] {
                    setup.prisoners[taker] = integer::<u16>(value()?)?.into();
                }
            }
            _ => match (session.point(word), colour) {
                (Ok(point), Some(colour)) => setup.stones.push((point, colour)),
                (Ok(_), None) => return Err(Failure::syntax(format!("a colour must come before {word}"))),
                (Err(failure), _) => colour = Some(session.player(word).or(Err(failure))?),
            },
        }
    }
    session.game_mut().set_up(setup).map_err(Failure::new)?;
    Ok(String::new())
}

fn game_from_pairs(session: &Session, args: &Args) -> Result<Game, Failure> {
    let stones = args.pairs()?.map(|(colour, point)| Ok((session.point(point)?, session.player(colour)?)));
    let setup = Setup { stones: stones.collect::<Result<_, Failure>>()?, ..Setup::empty(session.rules()) };
    let mut game = Game::new(session.rules().clone()).map_err(Failure::new)?;
    game.set_up(setup).map_err(Failure::new)?;
    Ok(game)
}

fn set_position(session: &mut Session, args: &Args) -> Reply {
    let game = game_from_pairs(session, args)?;
    let board = game.state().board();
    if let Some(stone) = board.chains().find(|&stone| board.pseudo_liberties(stone) == 0) {
        return Err(Failure::new(format!("the chain at {} has no liberty", session.point_name(stone))));
    }
    *session.game_mut() = game;
    Ok(String::new())
}

fn gogui_setup(session: &mut Session, args: &Args) -> Reply {
    *session.game_mut() = game_from_pairs(session, args)?;
    Ok(String::new())
}

fn setup_player(session: &mut Session, args: &Args) -> Reply {
    let to_move = session.player(args[0])?;
    let game = session.game_mut();
    let changed = if game.events().is_empty() {
        game.set_up(Setup { to_move, ..game.setup().clone() })
    } else {
        game.edit(Vec::new(), to_move)
    };
    changed.map(|()| String::new()).map_err(Failure::new)
}
