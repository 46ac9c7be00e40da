//! Dots as its servers and programs save it, under `GM[40]`.

use super::quoted;
use super::record::IllegalMove;
use crate::go::game::Illegal;
use crate::go::rules::{Preset, Rules};

pub const GAME_NUMBER: u32 = 40;

/// Starts the warning about settings that kalpa cannot follow.
pub const UNSUPPORTED: &str = "kalpa's Dots has no";

/// The settings in `RU` that agree with kalpa's Dots. `Stop` only says how a game may end.
const SUPPORTED: [&str; 13] = [
    "russian",
    "dots",
    "punish=0",
    "holes=1",
    "addturn=0",
    "mustsurr=1",
    "minarea=1",
    "pass=0",
    "stop=0",
    "stop=1",
    "lastsafe=0",
    "scoreterr=0",
    "instantwin=0",
];

/// `name` is empty, a word, or a list such as `Punish=0,Holes=1`.
pub fn rules(name: &str, warnings: &mut Vec<String>) -> Rules {
    let mut rules = Preset::named("dots").expect("a built-in preset").rules();
    let mut foreign = Vec::new();
    for setting in name.split(',').map(str::trim).filter(|setting| !setting.is_empty()) {
        let lower = setting.to_lowercase();
        // KataGo's fork for Dots runs its settings together.
        let is_agreed = SUPPORTED.contains(&&*lower) || lower.starts_with("dotscaptureemptybase0");
        if lower == "pass=1" {
            rules.pass = true;
        } else if !is_agreed {
            foreign.push(setting);
        }
    }
    if !foreign.is_empty() {
        let settings = quoted("RU", &foreign.join(","));
        warnings.push(format!("{UNSUPPORTED} {settings}, so enclosures and the count may differ"));
    }
    rules
}

/// Some programs write a resignation as a last move.
pub fn is_resignation(value: &str) -> bool {
    value.trim().eq_ignore_ascii_case("resign")
}

/// Servers write the opening cross as moves in any order. They end a game by *grounding*: an empty move, or a run of
/// dots that encloses all that the other player has not joined to an edge. None of that is a player's fault.
pub fn is_servers_move(illegal: &IllegalMove) -> bool {
    matches!(illegal.cause, Illegal::OutOfTurn(_) | Illegal::NoPass)
}
