//! GoGui's handshake, its Analyze menu and its dialogs.

use std::time::Duration;

use super::{gogui_rules, rules};
use crate::engine::{MAX_THREADS, Rank, STRONGEST_LEVEL, Skill};
use crate::go::rules::{Colour, KEYS, Key, Rules};
use crate::protocol::gtp::args::{Args, boolean, integer, seconds};
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::gogui_gfx;
use crate::protocol::gtp::names::Names;
use crate::protocol::gtp::observer::{Cancel, watch};
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;
use crate::search::Report;

pub const COMMANDS: &[Command] = &[
    Command::new("gogui-version [VERSION...]", greet, "Fails, giving the reason, if GoGui cannot show this game."),
    Command::new(
        "gogui-interrupt",
        interrupt,
        "Says that `# interrupt` is understood, and turns on live graphics on standard error.",
    ),
    Command::new("gogui-title", title, "A title for the window."),
    Command::new("gogui-analyze_commands", menu, "The Analyze menu."),
    Command::new(
        "kalpa-ownership",
        ownership,
        "Searches, then draws who will own each point, from -1 for White to 1 for Black.",
    )
    .menu(&["gfx/Ownership/"]),
    Command::new(
        "kalpa-candidates",
        |session, _| draw_search(session, gogui_gfx::candidates),
        "Searches, then labels the best moves with their win rates.",
    )
    .menu(&["gfx/Candidate Moves/"]),
    Command::new(
        "kalpa-variation",
        |session, _| draw_search(session, gogui_gfx::variation),
        "Searches, then draws the expected line.",
    )
    .menu(&["gfx/Best Variation/"]),
    Command::new("kalpa-param_rules [KEY VALUE]", rule_parameters, "Lists the rules for a dialog, or changes one.")
        .menu(&["param/Rules/"]),
    Command::new(
        "kalpa-param_search [KEY VALUE]",
        search_parameters,
        "Lists or changes `level`, `rank`, `seconds`, `visits`, `threads`, `memory`, `resign`, `ponder`, `cleanup` and \
         `live_graphics`. A limit of 0 is none.",
    )
    .menu(&["param/Search/"]),
];

/// GoGui shows a failure of this command in a dialog, and gives up attaching the engine.
fn greet(session: &mut Session, _: &Args) -> Reply {
    if let Some(reason) = gogui_rules::why_unsupported(session.rules(), session.settings.gogui) {
        return Err(Failure::new(reason));
    }
    drop_pie_rule(session);
    Ok(String::new())
}

/// GoGui can neither send nor read `swap`.
pub fn drop_pie_rule(session: &mut Session) {
    let rules = Rules { pie: false, ..session.rules().clone() };
    if session.rules().pie && session.game_mut().set_rules(rules).is_ok() {
        log::warn!("GoGui has no swap, so the pie rule is off");
    }
}

fn interrupt(session: &mut Session, _: &Args) -> Reply {
    session.live_graphics = true;
    Ok(String::new())
}

fn title(session: &mut Session, _: &Args) -> Reply {
    Ok(format!("kalpa: {}", session.rules().preset.name))
}

fn menu(session: &mut Session, _: &Args) -> Reply {
    let mut lines: Vec<String> = super::offered(session).flat_map(Command::menu_lines).collect();
    lines.sort_by(|a, b| a.split('/').nth(1).cmp(&b.split('/').nth(1)));
    Ok(lines.join("\n"))
}

fn ownership(session: &mut Session, _: &Args) -> Reply {
    let state = session.game().state();
    if !session.game().is_idle(state.to_move()) {
        return draw_search(session, gogui_gfx::ownership);
    }
    let owners = state.area(&[]);
    Ok(session.names().influence(|point| owners[usize::from(point)].map_or(0.0, Colour::sign)))
}

fn draw_search(session: &mut Session, draw: fn(&Report, &Names) -> String) -> Reply {
    let (colour, names) = (session.game().state().to_move(), session.names());
    let (engine, mut observer) = watch(session, Cancel::OnInterrupt, None);
    let report = engine.analyse(colour, engine.default_limits(), &[], &mut observer);
    Ok(report.map_or("TEXT The game is over".into(), |report| draw(report, &names)))
}

fn rule_parameters(session: &mut Session, args: &Args) -> Reply {
    let is_switch = |key: &Key| key.words == ["false", "true"];
    if let Some((name, value)) = args.pairs()?.next() {
        let key = Key::named(name).map_err(Failure::new)?;
        let value = if is_switch(key) { boolean(value)?.to_string() } else { value.to_owned() };
        return rules::change(session, key.name, &value);
    }
    let line = |key: &Key| match (key.name, key.value(session.rules())) {
        (name, value) if is_switch(key) => format!("[bool] {name} {}", u8::from(value == "true")),
        (name, value) if key.words.is_empty() => format!("[string] {name} {value}"),
        (name, value) => format!("[list/{}] {name} {value}", key.words.join("/")),
    };
    // GoGui would not redraw itself for another board.
    Ok(KEYS.iter().filter(|key| key.name != "board").map(line).collect::<Vec<_>>().join("\n"))
}

const NO_RANK: &str = "none";

fn search_parameters(session: &mut Session, args: &Args) -> Reply {
    if let Some((key, value)) = args.pairs()?.next() {
        return set_search_parameter(session, key, value).map(|()| String::new());
    }
    let options = &session.engine.options;
    let levels: Vec<String> = (1..=STRONGEST_LEVEL).map(|level| level.to_string()).collect();
    let ranks: Vec<String> = Rank::all().map(|rank| rank.to_string()).collect();
    let (level, rank) = match options.skill {
        Skill::Level(level) => (level, NO_RANK.to_owned()),
        Skill::Rank(rank) => (STRONGEST_LEVEL, rank.to_string()),
    };
    let mut lines = vec![
        format!("[list/{}] level {level}", levels.join("/")),
        format!("[list/{NO_RANK}/{}] rank {rank}", ranks.join("/")),
        format!("[string] seconds {}", options.seconds.as_ref().map_or(0.0, Duration::as_secs_f64)),
        format!("[string] visits {}", options.visits.unwrap_or(0)),
        format!("[string] threads {}", options.threads),
        format!("[string] memory {}", options.memory_mb),
    ];
    let switches = [
        ("resign", options.resign),
        ("ponder", options.ponder),
        ("cleanup", options.cleanup),
        ("live_graphics", session.live_graphics),
    ];
    lines.extend(switches.map(|(key, is_on)| format!("[bool] {key} {}", u8::from(is_on))));
    Ok(lines.join("\n"))
}

fn set_search_parameter(session: &mut Session, key: &str, value: &str) -> Result<(), Failure> {
    let within = |least: usize, most: usize| {
        let number = Some(integer(value)?).filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| Failure::new(format!("{key} is from {least} to {most}")))
    };
    let options = &mut session.engine.options;
    match key {
        "level" => options.skill = Skill::Level(within(1, STRONGEST_LEVEL.into())? as u8),
        "rank" if value != NO_RANK => {
            options.skill = Skill::Rank(value.parse().map_err(|why: String| Failure::new(why))?)
        }
        "rank" => options.skill = options.skill.rank().map_or(options.skill, |_| Skill::FULL),
        "seconds" => options.seconds = Some(seconds(value)?).filter(|time| !time.is_zero()),
        "visits" => options.visits = Some(integer(value)?).filter(|&visits| visits > 0),
        "threads" => options.threads = within(1, MAX_THREADS)?,
        "memory" => options.memory_mb = within(16, u32::MAX as usize)?,
        "resign" => options.resign = boolean(value)?,
        "ponder" => options.ponder = boolean(value)?,
        "cleanup" => options.cleanup = boolean(value)?,
        "live_graphics" => session.live_graphics = boolean(value)?,
        _ => return Err(Failure::new(format!("{key} is not a search parameter"))),
    }
    Ok(())
}
