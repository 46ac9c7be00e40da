//! Checking a move against the capturing races on the board, which networks and playouts both misjudge.

use super::Engine;
use crate::go::game::{Action, State};
use crate::go::topology::Point;
use crate::search::Report;
use crate::solver::local::region::EnclosedArea;
use crate::solver::local::{Aim, Certainty, Grade, Side};
use crate::solver::prover::Effort;
use crate::solver::tsumego::Problem;
use crate::solver::tsumego::queries::GroupFate;

/// A race is checked if a chain in it has so many stones, and neither has more liberties than this.
const LARGE: usize = 12;
const MAX_LIBERTIES: usize = 7;

/// The large chains that are shut in, short of liberties, and beside an enemy chain that is too.
pub(super) fn racing_chains(state: &State) -> Vec<Point> {
    let board = state.board();
    let is_short = |&head: &Point| {
        board.liberties_up_to(head, MAX_LIBERTIES + 1).len() <= MAX_LIBERTIES
            && EnclosedArea::of(board, head).is_some_and(|area| !area.has_room(board, |_| true))
    };
    let has_rival = |&head: &Point| {
        let near = board.stones(head).flat_map(|stone| state.topology().neighbours(stone));
        near.filter(|&&at| {
            !board.is_empty(at) && board.cell(at) != board.cell(head) && board.chain_size(at) >= 3
        })
        .any(is_short)
    };
    let is_plain = state.rules().allows_plain_playouts() && state.rules().has_ordinary_life();
    board
        .chains()
        .filter(|&head| is_plain && board.chain_size(head) >= LARGE)
        .filter(is_short)
        .filter(has_rival)
        .collect()
}

impl Engine {
    /// A play that is proved to win a race which `action` is proved to lose, unless the search knew of that loss and
    /// chose it.
    pub(super) fn win_race(
        &self,
        state: &State,
        chains: &[Point],
        report: &Report,
        action: Action,
        effort: &mut Effort,
    ) -> Option<Action> {
        let (problem, reader, mover) = (Problem::new(state).ok()?, self.reader(), state.to_move());
        let played = if let Action::Place(point) = action { Some(point) } else { None };
        chains
            .iter()
            .filter(|&&head| report.ownership_for(head, mover) > -0.8 || report.win_rate < 0.5)
            .find_map(|&head| {
                let side =
                    if state.board().stone(head) == Some(mover) { Side::Owner } else { Side::Attacker };
                let mut is_proved = |given: Option<Option<Point>>, winner: Side| {
                    let found = effort
                        .share(0.5, |effort| problem.fate(&reader, head, (Aim::Live, side), given, effort))
                        .ok()?;
                    let is_won = if winner == Side::Owner {
                        found.grade >= Grade::Seki
                    } else {
                        found.grade == Grade::Dead
                    };
                    (is_won && found.certainty > Certainty::Estimated).then_some(found)
                };
                let GroupFate { play, .. } = is_proved(None, side).filter(|found| found.play != played)?;
                is_proved(Some(played), side.other())?;
                play.map(Action::Place).filter(|&action| state.check(action).is_ok())
            })
    }
}
