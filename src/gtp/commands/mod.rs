//! The commands, one topic a file.

mod about;
mod life;
mod network;

use super::table::Group;

/// In the order of `list_commands` and of the reference.
pub const GROUPS: &[Group] = &[
    Group { title: "The engine", commands: about::COMMANDS },
    Group { title: "Scoring, life and seki", commands: life::COMMANDS },
    Group { title: "Networks", commands: network::COMMANDS },
];
