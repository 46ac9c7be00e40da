//! The lines on standard error that gtp2ogs posts to a game's chat.

use std::io::Write;

use super::info;
use super::names::Names;
use crate::go::game::Action;
use crate::go::rules::Colour;
use crate::search::Report;

/// gtp2ogs reads a variation only after a line that names the engine whose form it has.
pub fn announce() {
    say("kalpa reports each move in KataGo's form");
}

/// Reports the search that chose `action`, in the log that spectators see and the opponent does not.
pub fn post(report: &Report, action: Action, side: Option<Colour>, names: &Names) {
    let candidate = report.candidates.iter().find(|candidate| candidate.action == action);
    let line = candidate.map(|candidate| names.action_list(info::variation(candidate)));
    let line = line.filter(|line| !line.is_empty()).unwrap_or_else(|| names.action_name(action));
    let &Report { visits, win_rate, lead, lead_deviation, mover, .. } = report;
    let (win_rate, lead) =
        if side.is_none_or(|side| side == mover) { (win_rate, lead) } else { (1.0 - win_rate, -lead) };
    let percent = 100.0 * win_rate.clamp(0.0, 1.0);
    say(&format!(
        "MALKOVICH:Visits {visits} Winrate {percent:.2}% ScoreLead {lead:.1} ScoreStdev {lead_deviation:.1} PV {line}"
    ));
}

fn say(line: &str) {
    // Chat is optional, so a closed standard error must not end the game.
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}
