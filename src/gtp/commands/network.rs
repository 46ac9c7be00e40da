//! The network's own opinion, without a search.

use crate::gtp::table::Command;

pub const COMMANDS: &[Command] = &[];
