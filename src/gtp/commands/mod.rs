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

use super::table::Group;

/// In the order of `list_commands` and of the reference.
pub const GROUPS: &[Group] = &[
    Group { title: "The engine", commands: about::COMMANDS },
    Group { title: "Starting a game", commands: setup::COMMANDS },
    Group { title: "Rules", commands: rules::COMMANDS },
    Group { title: "Rules in other programs' words", commands: rule_names::COMMANDS },
    Group { title: "Moves", commands: moves::COMMANDS },
    Group { title: "The engine's moves", commands: genmove::COMMANDS },
    Group { title: "Clocks", commands: time::COMMANDS },
    Group { title: "The position", commands: position::COMMANDS },
    Group { title: "Records", commands: records::COMMANDS },
    Group { title: "Analysis", commands: analysis::COMMANDS },
    Group { title: "KataGo's settings", commands: settings::COMMANDS },
    Group { title: "Scoring, life and seki", commands: life::COMMANDS },
    Group { title: "Problems and reading", commands: reading::COMMANDS },
    Group { title: "Networks", commands: network::COMMANDS },
    Group { title: "Servers and tournaments", commands: servers::COMMANDS },
    Group { title: "GoGui", commands: gogui::COMMANDS },
    Group {
        title: "GoGui's referee, listed only for the variants that it can show",
        commands: referee::COMMANDS,
    },
];
