//! Weaker play: less reading, and now and then a move chosen without search.

use super::skill::STRONGEST_LEVEL;
use crate::go::game::{Action, State};
use crate::go::random::Random;
use crate::search::playout::RavePriors;
use crate::search::{Candidate, Report};

/// For levels 1 to 9: the most playouts, the most network evaluations, and the percentage of moves chosen without search.
const LEVELS: [(u64, u64, usize); STRONGEST_LEVEL as usize - 1] = [
    (60, 3, 85),
    (80, 3, 65),
    (120, 4, 48),
    (200, 5, 34),
    (300, 6, 22),
    (500, 8, 13),
    (800, 12, 6),
    (2000, 40, 2),
    (6000, 250, 0),
];

/// The temperature at which a policy is a beginner's.
const TEMPERATURE: f32 = 3.0;

fn settings(level: u8) -> Option<(u64, u64, usize)> {
    LEVELS.get(usize::from(level.max(1)) - 1).copied()
}

pub(super) fn max_visits(level: u8, uses_network: bool) -> Option<u64> {
    settings(level).map(|(playouts, evaluations, _)| if uses_network { evaluations } else { playouts })
}

/// What a player of this level might play instead of the best move, if this is one of the times. Where a
/// network has `learnt` the game its policy chooses, since the heuristics know only Go.
pub(super) fn weak_move(
    level: u8,
    state: &State,
    learnt: Option<&Report>,
    wanted: impl Fn(Action) -> bool,
    random: &mut Random,
) -> Option<Action> {
    settings(level).filter(|&(.., chance)| random.percent(chance))?;
    let Some(report) = learnt else { return heuristic_move(state, wanted, random) };
    let is_play = |play: &&Candidate| !play.action.landings().is_empty() && wanted(play.action);
    let plays: Vec<_> = report.candidates.iter().filter(is_play).collect();
    random.weighted(&plays, |play| play.prior.powf(TEMPERATURE.recip())).map(|play| play.action)
}

/// A legal play that looks natural but has not been read out: near the last move, a capture, a contact shape.
pub(super) fn heuristic_move(
    state: &State,
    wanted: impl Fn(Action) -> bool,
    random: &mut Random,
) -> Option<Action> {
    let mut points = Vec::new();
    RavePriors::new(state).list(state, &mut points);
    points.retain(|&(point, hint)| {
        let harmless =
            state.capture_counts(state.to_move(), Action::Place(point)).is_ok_and(|(_, lost)| lost == 0);
        hint.wins * 2.0 >= hint.playouts && wanted(Action::Place(point)) && harmless
    });
    // Steep enough that a few natural moves outweigh a board full of idle ones.
    let chosen = random.weighted(&points, |(_, hint)| (hint.wins / hint.playouts).powi(7));
    chosen.map(|&(point, _)| Action::Place(point))
}
