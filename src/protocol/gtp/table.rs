//! The command table. A command is declared once, beside its handler; dispatch, arity errors,
//! `list_commands`, `help`, GoGui's menu and `docs/commands.md` all come from that declaration.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::args::Args;
use super::commands::GROUPS;
use super::reply::Reply;
use super::session::Session;

/// Runs a command. It checks all of its input before it changes anything.
pub type Handler = fn(&mut Session, &Args) -> Reply;

/// The commands of one topic: one section of the reference.
pub struct CommandGroup {
    pub title: &'static str,
    pub commands: &'static [Command],
}

pub struct Command {
    /// The name, then the arguments: `[...]` is optional, `...` repeats, and `FILE` may hold spaces.
    pub usage: &'static str,
    pub summary: &'static str,
    pub run: Handler,
    /// GoGui's Analyze entries, each as `type/label/arguments`.
    menu: &'static [&'static str],
    /// Where this is false, the command is neither listed nor known.
    pub is_offered: fn(&Session) -> bool,
    /// Part of GTP version 2, so that a failure is given in the specification's words alone.
    pub is_standard: bool,
    /// Answers at once, so that earlier responses need not be flushed before it runs.
    pub is_quick: bool,
}

impl Command {
    pub const fn new(usage: &'static str, run: Handler, summary: &'static str) -> Self {
        Self { usage, summary, run, menu: &[], is_offered: |_| true, is_standard: false, is_quick: false }
    }

    /// Adds entries to GoGui's Analyze menu, such as `"string/Life Status/%p"`.
    pub const fn menu(self, menu: &'static [&'static str]) -> Self {
        Self { menu, ..self }
    }

    pub const fn only_if(self, is_offered: fn(&Session) -> bool) -> Self {
        Self { is_offered, ..self }
    }

    pub const fn standard(self) -> Self {
        Self { is_standard: true, ..self }
    }

    pub const fn quick(self) -> Self {
        Self { is_quick: true, ..self }
    }

    pub fn name(&self) -> &'static str {
        self.usage.split_once(' ').map_or(self.usage, |(name, _)| name)
    }

    /// The command's lines in the reply to `gogui-analyze_commands`.
    pub fn menu_lines(&self) -> impl Iterator<Item = String> {
        self.menu
            .iter()
            .filter_map(|entry| entry.rsplit_once('/'))
            .map(|(head, arguments)| format!("{head}/{} {arguments}", self.name()).trim_end().to_owned())
    }

    fn arity(&self) -> RangeInclusive<usize> {
        let words = || self.usage.split(' ').skip(1);
        let least = words().take_while(|word| !word.starts_with('[')).count();
        let is_open_ended = self.usage.contains("...") || self.usage.contains("FILE");
        least..=if is_open_ended { usize::MAX } else { words().count() }
    }
}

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
