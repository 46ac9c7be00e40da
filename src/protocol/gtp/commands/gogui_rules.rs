//! `gogui-rules_*`: GoGui starts a second copy of the engine, and has it referee and draw a variant.

use super::position;
use crate::go::game::{Action, Outcome};
use crate::go::rules::{Colour, Rules};
use crate::protocol::gtp::args::Args;
use crate::protocol::gtp::command::{Command, Handler};
use crate::protocol::gtp::gogui_gfx;
use crate::protocol::gtp::gogui_grid::GoGuiGrid;
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;

pub const COMMANDS: &[Command] = &[
    command("gogui-rules_game_id", game_id, "The preset's name as one capitalised word."),
    command("gogui-rules_board_size", board_size, "`N` or `N hex`. Other shapes are padded to a square."),
    command("gogui-rules_board", board, "Rows from the top: `X`, `O`, `.`, and `?` where there is no point."),
    command(
        "gogui-rules_board_gfx",
        board_gfx,
        "Shades padding, crosses out holes, marks enclosed points, and describes the turn.",
    ),
    command("gogui-rules_legal_moves", legal_moves, "Points and `pass`. Empty once the game is over."),
    command("gogui-rules_side_to_move", position::to_move, "`black` or `white`."),
    command("gogui-rules_captured_count", captured_count, "The stones taken by Black, then by White."),
    command("gogui-rules_final_result", final_result, "The result in words, with every stone counted alive."),
];

/// Listing these for ordinary Go would make GoGui override the user's choice of board size.
const fn command(usage: &'static str, run: Handler, summary: &'static str) -> Command {
    Command::new(usage, run, summary).only_if(|session| {
        !session.game().is_ordinary() && why_unsupported(session.rules(), session.settings.gogui).is_none()
    })
}

/// Whether GoGui knows this board without a referee.
pub fn is_gogui_board(rules: &Rules) -> bool {
    rules.board.square().is_some_and(|(width, height)| width == height)
}

/// Why GoGui cannot show this game, if it cannot. `gogui` says whether `--gogui` was given.
pub fn why_unsupported(rules: &Rules, gogui: bool) -> Option<String> {
    let is_known_without_flag =
        is_gogui_board(rules) || (rules.board.grid().is_some() && !rules.is_ordinary());
    let reason = match () {
        () if rules.players > 2 => "it has no third colour",
        () if rules.board.extent().is_none() => "it cannot draw a graph",
        () if rules.traits().jumps => "it has no move for a jump",
        () if rules.paired || rules.daggers > 0 => "it has no move for two stones at once",
        () if gogui || is_known_without_flag => return None,
        () => return Some(format!("GoGui can show {} only if kalpa is started with --gogui", rules.board)),
    };
    Some(format!("GoGui cannot show {}: {reason}. Use `kalpa web`.", rules.preset.name))
}

fn grid<'a>(session: &'a Session) -> Result<GoGuiGrid<'a>, Failure> {
    GoGuiGrid::of(session.game().topology()).ok_or_else(|| Failure::new("a graph has no grid"))
}

fn game_id(session: &mut Session, _: &Args) -> Reply {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    let id: String = session.rules().preset.name.split('_').map(capitalised).collect();
    // `Go` would tell GoGui to referee by itself.
    Ok(if id == "Go" { "GoVariant".into() } else { id })
}

fn board_size(session: &mut Session, _: &Args) -> Reply {
    let grid = grid(session)?;
    Ok(format!("{}{}", grid.size, if grid.is_hexagonal() { " hex" } else { "" }))
}

fn board(session: &mut Session, _: &Args) -> Reply {
    let (grid, board) = (grid(session)?, session.game().state().board());
    let mark = |point| board.stone(point).map_or('.', position::letter);
    let row = |row| (0..grid.size).map(|column| grid.at(column, row).map_or('?', mark)).collect::<String>();
    Ok((0..grid.size).map(row).collect::<Vec<_>>().join("\n"))
}

fn board_gfx(session: &mut Session, _: &Args) -> Reply {
    let (state, mut lines) = (session.game().state(), vec![gogui_gfx::missing_cells(grid(session)?)]);
    for (word, holder) in [("BLACK", Colour::Black), ("WHITE", Colour::White)] {
        let held = state.topology().points().filter(|&point| state.holder(point) == Some(holder));
        lines.push(format!("{word} {}", session.point_list(held)));
    }
    lines.push(format!("TEXT {}", position::status(state)));
    Ok(lines.join("\n"))
}

fn legal_moves(session: &mut Session, _: &Args) -> Reply {
    let actions = session.game().state().legal_actions();
    let drawable = actions.filter(|action| matches!(action, Action::Place(_) | Action::Pass));
    Ok(session.names().action_list(drawable))
}

fn captured_count(session: &mut Session, _: &Args) -> Reply {
    let taken = session.game().state().turn().prisoners;
    Ok(format!("{} {}", taken[Colour::Black], taken[Colour::White]))
}

fn final_result(session: &mut Session, _: &Args) -> Reply {
    let state = session.game().state();
    let verdict = match state.outcome(&[]) {
        None => "The game is not over".to_owned(),
        Some(Outcome::Win(colour)) => format!("The winner is {colour}"),
        Some(Outcome::Draw) => "The game is drawn".to_owned(),
        Some(Outcome::NoResult) => return Ok("The game has no result.".into()),
    };
    if !state.traits().is_counted {
        return Ok(format!("{verdict}."));
    }
    // GoGui never tells the referee its komi, so the one that was used is stated.
    Ok(format!("{verdict}. As the board stands, with komi {}: {}.", state.rules().komi, state.count(&[])))
}
