//! Asking the engine for a move, and what it does between moves.

use std::time::{Duration, Instant};

use crate::engine::{Choice, MoveRequest, Skill};
use crate::go::rules::Colour;
use crate::protocol::gtp::args::Args;
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::info::{self, InfoFormat};
use crate::protocol::gtp::observer::{Cancel, watch};
use crate::protocol::gtp::ogs_chat;
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::{Explanation, Session};
use crate::search::Restriction;

/// How often a move that is held back looks for an interrupt.
const TICK: Duration = Duration::from_millis(20);

pub const COMMANDS: &[Command] = &[
    Command::new("genmove COLOUR", genmove, "Chooses an action and plays it, or answers `resign`.")
        .standard(),
    Command::new(
        "reg_genmove COLOUR",
        reg_genmove,
        "Chooses an action from a fresh search, without playing it. Never resigns.",
    )
    .standard()
    .menu(&["varc/Suggest a Move/%c"]),
    Command::new(
        "kgs-genmove_cleanup COLOUR",
        cleanup,
        "As `genmove`, but passes only when no dead stone of the opponent is left.",
    ),
    Command::new(
        "gomill-genmove_ex [COLOUR] [KEYWORD...]",
        genmove_ex,
        "As `genmove`. With no argument it lists the keywords that it heeds, which are none.",
    ),
    Command::new(
        "kata-search COLOUR",
        |session, args| {
            Ok(search(session, session.player(args[0])?, &MoveRequest::default(), Cancel::OnInterrupt, None))
        },
        "As `genmove`, without playing the action.",
    ),
    Command::new(
        "kata-search_cancellable COLOUR",
        |session, args| {
            Ok(search(session, session.player(args[0])?, &MoveRequest::default(), Cancel::OnAnyLine, None))
        },
        "The same, but any line cuts it short, and the answer is then `cancelled`.",
    ),
    Command::new("clear_cache", clear_cache, "Forgets every earlier search.")
        .menu(&["none/Forget Searches/"]),
];

fn genmove(session: &mut Session, args: &Args) -> Reply {
    generate(session, session.player(args[0])?, &MoveRequest::default(), None)
}

fn cleanup(session: &mut Session, args: &Args) -> Reply {
    generate(
        session,
        session.player(args[0])?,
        &MoveRequest { cleanup: true, ..MoveRequest::default() },
        None,
    )
}

fn genmove_ex(session: &mut Session, args: &Args) -> Reply {
    if args.is_empty() { Ok(String::new()) } else { genmove(session, args) }
}

fn reg_genmove(session: &mut Session, args: &Args) -> Reply {
    Ok(advise(session, session.player(args[0])?, Vec::new()))
}

/// Chooses an action with a fresh search, and returns its name.
pub fn advise(session: &mut Session, colour: Colour, restrictions: Vec<Restriction>) -> String {
    session.engine.clear_tree();
    let request = MoveRequest { never_resign: true, is_advice: true, restrictions, ..MoveRequest::default() };
    let choice = choose(session, colour, &request, None);
    name(session, choice)
}

/// Chooses an action without playing it, and charges the time to the clock.
pub fn search(
    session: &mut Session,
    colour: Colour,
    request: &MoveRequest,
    stop: Cancel,
    stream: Option<(&InfoFormat, Duration)>,
) -> String {
    let (start, mut is_cut_short) = (Instant::now(), false);
    let choice = {
        let (engine, mut observer) = watch(session, stop, stream);
        engine.choose(colour, &MoveRequest { is_advice: true, ..request.clone() }, &mut |progress| {
            is_cut_short |= observer(progress);
            is_cut_short
        })
    };
    if is_cut_short && stop == Cancel::OnAnyLine {
        return "cancelled".into();
    }
    session.engine.clock.spend(colour as usize - 1, start.elapsed());
    session.ponders_at = Some(session.game().events().len() + 1);
    name(session, choice)
}

fn clear_cache(session: &mut Session, _: &Args) -> Reply {
    session.engine.clear_tree();
    Ok(String::new())
}

fn choose(
    session: &mut Session,
    colour: Colour,
    request: &MoveRequest,
    stream: Option<(&InfoFormat, Duration)>,
) -> Choice {
    let (engine, mut observer) = watch(session, Cancel::OnInterrupt, stream);
    engine.choose(colour, request, &mut observer)
}

fn name(session: &Session, choice: Choice) -> String {
    match choice {
        Choice::Play(action) => session.names().action_name(action),
        Choice::Resign => "resign".into(),
    }
}

/// Chooses and plays one action, charges the time to the clock, and returns the action's name.
pub fn generate(
    session: &mut Session,
    colour: Colour,
    request: &MoveRequest,
    stream: Option<(&InfoFormat, Duration)>,
) -> Reply {
    let (start, is_idle) = (Instant::now(), session.game().is_idle(colour));
    let due = start + session.engine.human_delay(colour);
    let choice = choose(session, colour, request, stream);
    while Instant::now() < due && !session.input.is_interrupted() {
        std::thread::sleep(TICK.min(due - Instant::now()));
    }
    let chosen = name(session, choice);
    if let Choice::Play(action) = choice {
        session
            .game_mut()
            .play(colour, action)
            .map_err(|cause| Failure::new(format!("{chosen}: {cause}")))?;
        session.ponders_at = Some(session.game().events().len());
    }
    if !is_idle {
        session.engine.clock.spend(colour as usize - 1, start.elapsed());
        session.game_log.note_move(&session.engine, colour, choice);
        session.explanation = explanation(session, &chosen, choice);
        if let (true, Choice::Play(action), Some(report)) =
            (session.settings.ogs_chat, choice, session.engine.last_report())
        {
            ogs_chat::post(report, action, session.engine.options.params.side, &session.names());
        }
    }
    Ok(chosen)
}

fn explanation(session: &Session, chosen: &str, choice: Choice) -> Option<Explanation> {
    let report = session.engine.last_report()?;
    let candidate = report.candidates.iter().find(|candidate| Choice::Play(candidate.action) == choice);
    let line = candidate.map(|candidate| session.names().action_list(info::variation(candidate)));
    Some(Explanation { opinion: info::summary(report), line: line.unwrap_or_else(|| chosen.to_owned()) })
}

/// Ponders until a line arrives, if the engine's move is still the last one.
pub fn ponder(session: &mut Session) {
    let (game, options) = (session.game(), &session.engine.options);
    // A weak level or a rank would play above itself on a pondered tree.
    let is_wanted = options.ponder && options.skill == Skill::FULL;
    if !is_wanted || session.ponders_at != Some(game.events().len()) || game.state().is_over() {
        return;
    }
    let (engine, mut observer) = watch(session, Cancel::OnAnyLine, None);
    let visits = engine.ponder(&mut observer);
    log::info!("pondered for {visits} visits");
}
