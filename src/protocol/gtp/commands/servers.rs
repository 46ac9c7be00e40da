//! What servers and tournament managers ask and tell, beside moves, rules and clocks.

use super::about;
use crate::protocol::gtp::args::Args;
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::reply::Reply;
use crate::protocol::gtp::session::{Explanation, Session};

pub const COMMANDS: &[Command] = &[
    Command::new(
        "kgs-game_over",
        game_over,
        "Stops pondering. The position stays, as the game may be adjourned.",
    ),
    Command::new(
        "kgs-chat KIND NAME [TEXT...]",
        chat,
        "The engine's name and version or, if the text has `winrate`, its win rate and lead at its last move. Never a move or a line.",
    ),
    Command::new(
        "cgos-opponent_name [NAME...]",
        opponent,
        "Names the opponent in the log and in a saved game.",
    ),
    Command::new("cgos-opponent_rating [RATING...]", note, "Logs it."),
    Command::new(
        "cgos-gameover [RESULT...]",
        game_over,
        "Stops pondering, and gives the result to the log and to a saved game.",
    ),
    Command::new(
        "gomill-describe_engine",
        describe,
        "The name, version, evaluator, threads, and level or rank.",
    ),
    Command::new(
        "gomill-explain_last_move",
        explain,
        "The win rate, lead and expected line behind the engine's last move.",
    ),
    Command::new("gomill-cpu_time", about::cputime, "As `cputime`."),
];

fn game_over(session: &mut Session, args: &Args) -> Reply {
    log::info!("game over {}", args.text());
    if !args.is_empty() {
        session.game_log.end_with(&session.engine, args.text());
    }
    session.ponders_at = None;
    Ok(String::new())
}

fn opponent(session: &mut Session, args: &Args) -> Reply {
    session.game_log.opponent = Some(args.text().to_owned());
    note(session, args)
}

fn note(_: &mut Session, args: &Args) -> Reply {
    log::info!("opponent: {}", args.text());
    Ok(String::new())
}

fn explain(session: &mut Session, _: &Args) -> Reply {
    let text = |Explanation { opinion, line }: &Explanation| format!("{opinion}: {line}");
    Ok(session.explanation.as_ref().map(text).unwrap_or_default())
}

/// The reply is posted in public, so nothing of the visitor's text goes into it. Nor does any move: the visitor may be
/// the opponent, and a game that is over may only be adjourned.
fn chat(session: &mut Session, args: &Args) -> Reply {
    let asks_opinion = args[2..].concat().to_lowercase().contains("winrate");
    Ok(match &session.explanation {
        _ if !asks_opinion => {
            format!("I am {NAME_AND_VERSION}, a Go engine. Say winrate for my view of the game.")
        }
        None => "I have not moved in this game yet.".into(),
        Some(explanation) => explanation.opinion.clone(),
    })
}

const NAME_AND_VERSION: &str = concat!("kalpa ", env!("CARGO_PKG_VERSION"));

fn describe(session: &mut Session, _: &Args) -> Reply {
    let (evaluator, options) = (session.engine.evaluator_name(), &session.engine.options);
    let kind = if options.skill.rank().is_some() { "rank" } else { "level" };
    let (threads, skill) = (options.threads, options.skill);
    Ok(format!("{NAME_AND_VERSION}\nevaluator {evaluator}, threads {threads}, {kind} {skill}"))
}
