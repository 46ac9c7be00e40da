//! Choosing and changing the rules.

use super::setup;
use crate::go::game::{Event, Game, GameError};
use crate::go::rules::PRESETS;
use crate::protocol::gtp::args::{Args, unquoted};
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;

pub const COMMANDS: &[Command] = &[
    Command::new("kalpa-variants", variants, "One preset a line: its name, then a description.")
        .menu(&["string/Variants/"]),
    Command::new(
        "kalpa-variant RULES...",
        variant,
        "Starts a game under a rules string, with the preset's own board, komi and setup.",
    ),
    Command::new(
        "kalpa-rule KEY VALUE...",
        rule,
        "Changes one rule and keeps the game. Fails if a move so far would be illegal.",
    ),
    Command::new("kalpa-rules", |session, _| Ok(session.rules().to_string()), "The rules string in force.")
        .menu(&["string/Rules String/"]),
];

fn variants(_: &mut Session, _: &Args) -> Reply {
    let lines = PRESETS.iter().map(|preset| format!("{:<18} {}", preset.name, preset.about));
    Ok(lines.collect::<Vec<_>>().join("\n"))
}

fn variant(session: &mut Session, args: &Args) -> Reply {
    let rules = args.text().parse().map_err(Failure::new)?;
    setup::start(session, Game::new(rules).map_err(Failure::new)?);
    Ok(String::new())
}

fn rule(session: &mut Session, args: &Args) -> Reply {
    change(session, args[0], &unquoted(args.text()[args[0].len()..].trim()))
}

/// Changes one rule and keeps the game.
pub fn change(session: &mut Session, key: &str, value: &str) -> Reply {
    let mut rules = session.rules().clone();
    rules.set(key, value).map_err(Failure::new)?;
    let is_same_board = rules.board == session.rules().board;
    session.game_mut().set_rules(rules).map_err(|error| refusal(session, &error))?;
    session.client_shaped_board &= is_same_board;
    Ok(String::new())
}

fn refusal(session: &Session, error: &GameError) -> Failure {
    let &GameError::MoveWouldBeIllegal { number, cause } = error else { return Failure::new(error) };
    let mut moves = session.game().events().iter().filter_map(|event| match *event {
        Event::Move { colour, action, .. } => {
            Some(format!("{colour} {}", session.names().action_name(action)))
        }
        Event::Edit { .. } => None,
    });
    let culprit = moves.nth(number - 1).unwrap_or_default();
    Failure::new(format!("move {number} ({culprit}) would be illegal: {}", session.game().explain(cause)))
}
