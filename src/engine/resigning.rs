//! When to resign.
//!
//! A search's win rate assumes an opponent who plays as well as it does, and one who was given stones or komi does
//! not. So a counted game is given up only when the position itself leaves no room for that opponent's mistakes,
//! however the deficit came about.

use crate::game::State;
use crate::search::Report;

/// Below this win rate, a game is lost against an equal.
const HOPELESS: f32 = 0.03;
/// Until stones cover this share of the board, even what looks settled can be lost by a weak player.
const YOUNG: f32 = 1.0 / 3.0;
/// On a larger board a network's idea of who is winning is too far out to resign by.
const MAX_TRUSTED_POINTS: usize = 29 * 29;

pub(super) fn is_hopeless(state: &State, report: &Report, by_network: bool) -> bool {
    let (rules, topology) = (state.rules(), state.topology());
    let is_trusted = if by_network {
        report.visits >= 3 && topology.len() <= MAX_TRUSTED_POINTS
    } else {
        report.visits >= 50
    };
    let is_out_of_reach = || {
        let filled = topology.points().filter(|&point| !state.is_open(point)).count();
        // What the engine would gain if every doubt went its way.
        let at_stake: f32 =
            topology.points().map(|point| 1.0 - report.hold_on(point, report.mover).abs()).sum();
        filled as f32 >= YOUNG * topology.len() as f32 && -report.lead > 1.0 + at_stake
    };
    rules.players == 2
        && is_trusted
        && report.win_rate < HOPELESS
        && (!state.traits().is_counted || is_out_of_reach())
}
