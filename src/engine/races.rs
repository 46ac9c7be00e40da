//! Reading the fights that networks and playouts both misjudge: large capturing races, and those that a pass would leave.

use std::cmp::Reverse;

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
/// A smaller chain may be a ko or a throw-in, whose worth reading cannot tell.
const SIZEABLE: usize = 3;
/// The most chains that are read before a pass.
const MAX_UNSETTLED: usize = 3;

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

/// The mover's side in a fight over this stone.
fn side_of(state: &State, stone: Point) -> Side {
    if state.board().stone(stone) == Some(state.to_move()) { Side::Owner } else { Side::Attacker }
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
            let side = side_of(state, head);
            let mut proof = |given: Option<Option<Point>>, winner: Side| {
                let found = effort.share(0.5, |effort| self.fate(state, head, given, effort))?;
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

    /// A play that does better than a pass for the largest of some `stones`. At least one of the two fates is proved.
    pub(super) fn vital_play(&self, state: &State, stones: &[Point], effort: &mut Effort) -> Option<Action> {
        let board = state.board();
        let is_sizeable = |head: &Point| stones.contains(head) && board.chain_size(*head) >= SIZEABLE;
        let mut chains: Vec<Point> = board.chains().filter(is_sizeable).collect();
        chains.sort_by_key(|&head| Reverse(board.chain_size(head)));
        chains.into_iter().take(MAX_UNSETTLED).find_map(|head| {
            let mut fate = |given| effort.share(0.4, |effort| self.fate(state, head, given, effort));
            let played = fate(None)?;
            let play = played.play.map(Action::Place).filter(|&play| state.check(play).is_ok())?;
            let passed = fate(Some(None))?;
            let gains = match side_of(state, head) {
                Side::Owner => played.grade > passed.grade,
                Side::Attacker => played.grade < passed.grade,
            };
            (gains && played.certainty.max(passed.certainty) > Certainty::Estimated).then_some(play)
        })
    }

    /// What becomes of a chain if the mover starts, with the `given` play or pass if there is one.
    fn fate(
        &self,
        state: &State,
        head: Point,
        given: Option<Option<Point>>,
        effort: &mut Effort,
    ) -> Option<GroupFate> {
        let question = (Aim::Live, side_of(state, head));
        Problem::new(state).ok()?.fate(&self.reader(), head, question, given, effort).ok()
    }
}
