//! Playing moves, taking them back, and asking which are legal.

use crate::go::game::{Action, Event};
use crate::protocol::gtp::args::{Args, integer};
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;

pub const COMMANDS: &[Command] = &[
    Command::new(
        "play COLOUR ACTION",
        |session, args| play(session, args[0], args[1]),
        "Plays one action. With `--lenient`, accepts repetition and suicide too.",
    )
    .standard()
    .quick(),
    Command::new("gogui-play_sequence [COLOUR ACTION...]", play_sequence, "Plays all of the moves, or none."),
    Command::new("undo", |session, _| undo(session, 1), "Takes back one action.").standard().quick(),
    Command::new("gg-undo [COUNT]", undo_several, "Takes back that many actions, or none.").quick(),
    Command::new("is_legal COLOUR ACTION", is_legal, "`1` or `0`.").quick(),
    Command::new(
        "kalpa-why COLOUR ACTION",
        why,
        "`legal`, or a sentence that names the rule and any move that would be repeated.",
    )
    .menu(&["string/Why Is It Illegal?/%m %p"]),
    Command::new(
        "kalpa-legal_moves",
        legal_moves,
        "Every legal action of the side to move, `pass` included. Empty once the game is over.",
    ),
    Command::new(
        "kalpa-forbidden [COLOUR]",
        forbidden,
        "The empty points on which a stone of that colour, or of the side to move, is illegal.",
    )
    .menu(&["plist/Forbidden Points/%m"]),
    Command::new(
        "kalpa-perft DEPTH",
        perft,
        "The number of legal sequences of each length from 1 to `DEPTH`.",
    ),
];

/// Far beyond what could be counted on any board with a choice of moves; it bounds the stack.
const MAX_PERFT_DEPTH: usize = 200;

/// Most clients never say which rules they play by, and some carry on with another board than ours after a refusal.
const LENIENT_ADVICE: &str = "; if the game's rules allow it, start kalpa with --lenient";

pub fn play(session: &mut Session, colour: &str, word: &str) -> Reply {
    let (colour, action) = (session.player(colour)?, session.action(word)?);
    let is_lenient = session.settings.lenient;
    let game = session.game_mut();
    let played = if is_lenient { game.play_leniently(colour, action) } else { game.play(colour, action) };
    played.map_err(|cause| {
        let advice = if cause.depends_on_rule_set() && game.is_ordinary() { LENIENT_ADVICE } else { "" };
        Failure::of_kind("illegal move", format!("{colour} {word}: {}{advice}", game.explain(cause)))
    })?;
    Ok(String::new())
}

fn play_sequence(session: &mut Session, args: &Args) -> Reply {
    for (played, (colour, action)) in args.pairs()?.enumerate() {
        if let Err(failure) = play(session, colour, action) {
            return undo(session, played).and(Err(failure));
        }
    }
    Ok(String::new())
}

fn undo(session: &mut Session, count: usize) -> Reply {
    let game = session.game_mut();
    let moves =
        game.events().iter().rev().filter(|event| matches!(event, Event::Move { .. })).take(count).count();
    if moves < count {
        return Err(Failure::of_kind("cannot undo", format!("the game has {moves} moves")));
    }
    for _ in 0..count {
        game.undo();
    }
    Ok(String::new())
}

fn undo_several(session: &mut Session, args: &Args) -> Reply {
    undo(session, args.first().map_or(Ok(1), |count| integer(count))?)
}

fn is_legal(session: &mut Session, args: &Args) -> Reply {
    let verdict = session.game().check(session.player(args[0])?, session.action(args[1])?);
    Ok(u8::from(verdict.is_ok()).to_string())
}

fn why(session: &mut Session, args: &Args) -> Reply {
    let verdict = session.game().check_with_reason(session.player(args[0])?, session.action(args[1])?);
    Ok(verdict.err().unwrap_or_else(|| "legal".into()))
}

fn legal_moves(session: &mut Session, _: &Args) -> Reply {
    Ok(session.names().action_list(session.game().state().legal_actions()))
}

fn forbidden(session: &mut Session, args: &Args) -> Reply {
    let (game, state) = (session.game(), session.game().state());
    let colour = args.first().map_or(Ok(state.to_move()), |word| session.player(word))?;
    let is_forbidden =
        |&point: &_| state.board().is_empty(point) && game.check(colour, Action::Place(point)).is_err();
    Ok(session.point_list(game.topology().points().filter(is_forbidden)))
}

fn perft(session: &mut Session, args: &Args) -> Reply {
    let depth = integer(args[0])?;
    if !(1..=MAX_PERFT_DEPTH).contains(&depth) {
        return Err(Failure::syntax(format!("the depth is from 1 to {MAX_PERFT_DEPTH}")));
    }
    let counts = session.game().state().clone().perft(depth, &mut session.input.interruption());
    let counts = counts.ok_or_else(|| Failure::new("interrupted"))?;
    Ok(counts.iter().map(u64::to_string).collect::<Vec<_>>().join(" "))
}
