//! The command table. Each file declares and handles the commands of one topic.

mod about;
mod analysis;
mod foreign_rules;
pub mod genmove;
pub mod gogui;
pub mod gogui_rules;
mod katago_params;
mod moves;
mod network;
mod position;
mod problems;
mod records;
mod rules;
mod scoring;
mod servers;
mod setup;
mod time;

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::command::{Command, CommandGroup};
use super::session::Session;

/// In the order of `list_commands` and of the reference.
pub const GROUPS: &[CommandGroup] = &[
    CommandGroup { title: "The engine", commands: about::COMMANDS },
    CommandGroup { title: "Starting a game", commands: setup::COMMANDS },
    CommandGroup { title: "Rules", commands: rules::COMMANDS },
    CommandGroup { title: "Rules in other programs' words", commands: foreign_rules::COMMANDS },
    CommandGroup { title: "Moves", commands: moves::COMMANDS },
    CommandGroup { title: "The engine's moves", commands: genmove::COMMANDS },
    CommandGroup { title: "Clocks", commands: time::COMMANDS },
    CommandGroup { title: "The position", commands: position::COMMANDS },
    CommandGroup { title: "Records", commands: records::COMMANDS },
    CommandGroup { title: "Analysis", commands: analysis::COMMANDS },
    CommandGroup { title: "KataGo's settings", commands: katago_params::COMMANDS },
    CommandGroup { title: "Scoring, life and seki", commands: scoring::COMMANDS },
    CommandGroup { title: "Problems and reading", commands: problems::COMMANDS },
    CommandGroup { title: "Networks", commands: network::COMMANDS },
    CommandGroup { title: "Servers and tournaments", commands: servers::COMMANDS },
    CommandGroup { title: "GoGui", commands: gogui::COMMANDS },
    CommandGroup {
        title: "GoGui's referee, listed only for the variants that it can show",
        commands: gogui_rules::COMMANDS,
    },
];

/// A command, with the numbers of arguments that it takes.
pub type CommandEntry = (&'static Command, RangeInclusive<usize>);

fn all() -> impl Iterator<Item = &'static Command> {
    GROUPS.iter().flat_map(|group| group.commands)
}

pub fn offered(session: &Session) -> impl Iterator<Item = &'static Command> {
    all().filter(move |command| (command.is_offered)(session))
}

pub fn find(session: &Session, name: &str) -> Option<&'static CommandEntry> {
    static BY_NAME: LazyLock<FxHashMap<&str, CommandEntry>> =
        LazyLock::new(|| all().map(|command| (command.name(), (command, command.arity()))).collect());
    BY_NAME.get(name).filter(|(command, _)| (command.is_offered)(session))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::fmt::Write;

    use super::*;

    fn reference() -> String {
        let mut page = include_str!("reference_head.md").replace("\r\n", "\n");
        for group in GROUPS.iter().filter(|group| !group.commands.is_empty()) {
            write!(page, "\n## {}\n\n| Command | Effect or reply |\n|---|---|\n", group.title).unwrap();
            for Command { usage, summary, .. } in group.commands {
                writeln!(page, "| `{}` | {} |", usage.replace('|', "\\|"), summary.replace('|', "\\|"))
                    .unwrap();
            }
        }
        page
    }

    #[test]
    fn the_command_reference_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md");
        if std::env::var_os("KALPA_WRITE_DOCS").is_some() {
            std::fs::write(path, reference()).unwrap();
        }
        let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(page == reference(), "run `KALPA_WRITE_DOCS=1 cargo test --lib command_reference`");
    }

    #[test]
    fn no_name_or_menu_label_is_declared_twice() {
        let mut seen = HashSet::new();
        for command in all() {
            assert!(seen.insert(command.name()), "{}", command.name());
            for entry in command.menu {
                let parts: Vec<_> = entry.split('/').collect();
                assert!(parts.len() == 3 && seen.insert(parts[1]), "{entry}");
            }
        }
    }

    #[test]
    fn usage_gives_the_number_of_arguments() {
        let arity = |usage| Command::new(usage, |_, _| Ok(String::new()), "").arity();
        assert_eq!(arity("undo"), 0..=0);
        assert_eq!(arity("boardsize WIDTH [HEIGHT]"), 1..=2);
        assert_eq!(arity("parameters [KEY VALUE]"), 0..=2);
        assert_eq!(arity("territory COLOUR [DEAD...]"), 1..=usize::MAX);
    }
}
