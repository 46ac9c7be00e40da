//! The declaration of a command. Each is declared once, beside its handler; dispatch, arity errors,
//! `list_commands`, `help`, GoGui's menu and `docs/commands.md` all come from that declaration.

use std::ops::RangeInclusive;

use super::args::Args;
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
    pub menu: &'static [&'static str],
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

    pub fn arity(&self) -> RangeInclusive<usize> {
        let words = || self.usage.split(' ').skip(1);
        let least = words().take_while(|word| !word.starts_with('[')).count();
        let is_open_ended = self.usage.contains("...") || self.usage.contains("FILE");
        least..=if is_open_ended { usize::MAX } else { words().count() }
    }
}
