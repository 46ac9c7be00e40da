//! Reading the large capturing races on the board, which networks and playouts both misjudge.

use super::Engine;
use crate::go::game::{Action, State};
use crate::go::topology::Point;
use crate::search::Report;
use crate::solver::local::region::EnclosedArea;
use crate::solver::local::{Aim, Certainty, Grade, Side};
use crate::solver::prover::Effort;
use crate::solver::tsumego::Problem;

/// A race is checked if a chain in it has so many stones, and neither has more liberties than this.
const LARGE: usize = 12;
const MAX_LIBERTIES: usize = 7;

/// The large chains that are shut in, short of liberties, and beside an enemy chain that is too.
fn racing_chains(state: &State) -> Vec<Point> {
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
    /// A play that is proved to win a race which a pass is proved to lose, and the points that may hang on it. A search
    /// that knows of that loss, and still expects to win, is left to choose.
    pub(super) fn race_to_win(
        &self,
        state: &State,
        report: &Report,
        effort: &mut Effort,
    ) -> Option<(Action, f32)> {
        let mover = state.to_move();
        let mut chains = racing_chains(state);
        chains.retain(|&head| report.ownership_for(head, mover) > -0.8 || report.win_rate < 0.5);
        chains.into_iter().find_map(|head| {
            let (problem, reader) = (Problem::new(state).ok()?, self.reader());
            let side = if state.board().stone(head) == Some(mover) { Side::Owner } else { Side::Attacker };
            let mut proof = |given: Option<Option<Point>>, winner: Side| {
                let fate =
                    |effort: &mut Effort| problem.fate(&reader, head, (Aim::Live, side), given, effort);
                let found = effort.share(0.5, fate).ok()?;
                let is_won = if winner == Side::Owner {
                    found.grade >= Grade::Seki
                } else {
                    found.grade == Grade::Dead
                };
                (is_won && found.certainty > Certainty::Estimated).then_some(found)
            };
            let play = Action::Place(proof(None, side)?.play?);
            proof(Some(None), side.other())?;
            // The chain and a rival as large change hands, and each point then counts twice.
            state.check(play).is_ok().then(|| (play, 4.0 * state.board().chain_size(head) as f32))
        })
    }
}
