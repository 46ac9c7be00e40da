//! The commands, one topic a file.

mod about;
mod analysis;
pub mod genmove;
pub mod gogui;
mod life;
mod moves;
mod network;
mod position;
mod reading;
mod records;
pub mod referee;
mod rule_names;
mod rules;
mod servers;
mod settings;
mod setup;
mod time;

use super::table::CommandGroup;

/// In the order of `list_commands` and of the reference.
pub const GROUPS: &[CommandGroup] = &[
    CommandGroup { title: "The engine", commands: about::COMMANDS },
    CommandGroup { title: "Starting a game", commands: setup::COMMANDS },
    CommandGroup { title: "Rules", commands: rules::COMMANDS },
    CommandGroup { title: "Rules in other programs' words", commands: rule_names::COMMANDS },
    CommandGroup { title: "Moves", commands: moves::COMMANDS },
    CommandGroup { title: "The engine's moves", commands: genmove::COMMANDS },
    CommandGroup { title: "Clocks", commands: time::COMMANDS },
    CommandGroup { title: "The position", commands: position::COMMANDS },
    CommandGroup { title: "Records", commands: records::COMMANDS },
    CommandGroup { title: "Analysis", commands: analysis::COMMANDS },
    CommandGroup { title: "KataGo's settings", commands: settings::COMMANDS },
    CommandGroup { title: "Scoring, life and seki", commands: life::COMMANDS },
    CommandGroup { title: "Problems and reading", commands: reading::COMMANDS },
    CommandGroup { title: "Networks", commands: network::COMMANDS },
    CommandGroup { title: "Servers and tournaments", commands: servers::COMMANDS },
    CommandGroup { title: "GoGui", commands: gogui::COMMANDS },
    CommandGroup {
        title: "GoGui's referee, listed only for the variants that it can show",
        commands: referee::COMMANDS,
    },
];
