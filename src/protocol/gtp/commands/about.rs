//! What the engine is and what it understands.

use super::GROUPS;
use crate::protocol::gtp::args::Args;
use crate::protocol::gtp::command::{Command, CommandGroup};
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;

pub const COMMANDS: &[Command] = &[
    Command::new("protocol_version", |_, _| Ok("2".into()), "`2`.").standard().quick(),
    Command::new("name", name, "`kalpa`, or under `kalpa gtp`, `KataGo-kalpa`.").standard().quick(),
    Command::new("version", version, "The version, or the text given to `--gtp-version`.").standard().quick(),
    Command::new("known_command NAME", known_command, "`true` or `false`.").standard().quick(),
    Command::new("list_commands", list_commands, "One name a line.").standard(),
    Command::new("help [COMMAND]", help, "Every command's usage, or what one command does."),
    Command::new("cputime", cputime, "The processor time used so far, in seconds, over all threads."),
    Command::new("quit", quit, "Ends the session.").standard(),
];

fn name(session: &mut Session, _: &Args) -> Reply {
    Ok(if session.settings.as_katago { "KataGo-kalpa" } else { "kalpa" }.into())
}

fn version(session: &mut Session, _: &Args) -> Reply {
    Ok(session.settings.version.as_deref().unwrap_or(env!("CARGO_PKG_VERSION")).into())
}

fn known_command(session: &mut Session, args: &Args) -> Reply {
    Ok(super::find(session, args[0]).is_some().to_string())
}

fn list_commands(session: &mut Session, _: &Args) -> Reply {
    Ok(super::offered(session).map(Command::name).collect::<Vec<_>>().join("\n"))
}

fn help(session: &mut Session, args: &Args) -> Reply {
    let Some(name) = args.first() else {
        let section = |group: &CommandGroup| {
            let offered = group.commands.iter().filter(|command| (command.is_offered)(session));
            let usages: String = offered.map(|command| format!("\n  {}", command.usage)).collect();
            (!usages.is_empty()).then(|| format!("\n{}{usages}", group.title))
        };
        return Ok(GROUPS.iter().filter_map(section).collect());
    };
    let (command, _) = super::find(session, name).ok_or_else(|| Failure::of_kind("unknown command", name))?;
    Ok(format!("{}\n{}", command.usage, command.summary))
}

pub fn cputime(_: &mut Session, _: &Args) -> Reply {
    let used = cpu_time::ProcessTime::try_now().map_err(Failure::new)?;
    Ok(format!("{:.3}", used.as_duration().as_secs_f64()))
}

fn quit(session: &mut Session, _: &Args) -> Reply {
    session.has_quit = true;
    Ok(String::new())
}
