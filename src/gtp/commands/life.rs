//! Scoring, life, seki and territory.

use crate::gtp::table::Command;

pub const COMMANDS: &[Command] = &[];
