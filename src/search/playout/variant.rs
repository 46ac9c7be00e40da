//! Playing out any game through the referee's own move routine.

use super::game::PlayoutGame;
use crate::go::board::{Board, Cell};
use crate::go::game::{Action, State};
use crate::go::random::Random;
use crate::go::rules::Colour;
use crate::go::topology::Point;

pub(super) struct VariantGame<'a> {
    state: &'a mut State,
    /// The first stone of a pair, chosen but not yet down.
    pending: Option<Point>,
    is_stuck: bool,
}

impl<'a> VariantGame<'a> {
    pub fn new(state: &'a mut State, pending: Option<Point>) -> Self {
        Self { state, pending, is_stuck: false }
    }

    /// Captures a white chain of two liberties with a dagger.
    fn try_dagger_capture(&mut self, stone: Point, least_size: usize) -> bool {
        let board = self.state.board();
        if board.stone(stone) != Some(Colour::White) || board.chain_size(stone) < least_size {
            return false;
        }
        board.two_liberties(stone).is_some_and(|[a, b]| self.state.play(Action::pair(a, b)).is_ok())
    }

    fn holds_dagger(&self) -> bool {
        self.state.turn().daggers > 0 && self.mover() == Colour::Black && self.pending.is_none()
    }
}

impl PlayoutGame for VariantGame<'_> {
    #[inline]
    fn board(&self) -> &Board {
        self.state.board()
    }

    #[inline]
    fn mover(&self) -> Colour {
        self.state.to_move()
    }

    #[inline]
    fn is_over(&self) -> bool {
        self.is_stuck || self.state.turn().ending.is_some()
    }

    #[inline]
    fn swap_empties(&mut self, a: usize, b: usize) {
        self.state.swap_empties(a, b);
    }

    fn try_place(&mut self, point: Point) -> bool {
        let mover = self.mover();
        // Suicide is legal in several games, and useful in next to none.
        if self.state.traits().needs_liberty
            && self.board().is_suicide(point, mover)
            && !self.is_immune(point)
        {
            return false;
        }
        if self.pending.is_none() && self.state.must_pair() {
            self.pending = Some(point);
            return true;
        }
        let action = self.pending.map_or(Action::Place(point), |first| Action::pair(first, point));
        if self.state.play(action).is_err() {
            return false;
        }
        self.pending = None;
        if self.state.is_closing_turn() {
            self.is_stuck = self.state.play(Action::Pass).is_err();
        }
        true
    }

    fn pass_or_play(&mut self, random: &mut Random) {
        if self.holds_dagger() {
            let mut chains: Vec<Point> = self.board().chains().collect();
            chains.sort_by_key(|&head| std::cmp::Reverse(self.board().chain_size(head)));
            if chains.into_iter().any(|head| self.try_dagger_capture(head, 1)) {
                return;
            }
        }
        self.pending = None;
        if self.state.play(Action::Pass).is_err() {
            let actions: Vec<Action> =
                self.state.legal_actions().filter(|&action| action != Action::Swap).collect();
            let choice = actions.get(random.below(actions.len()));
            self.is_stuck = choice.is_none_or(|&action| self.state.play(action).is_err());
        }
    }

    #[inline]
    fn try_special(&mut self, last: Point, random: &mut Random) -> bool {
        if self.state.is_closing_turn() {
            return self.state.play(Action::Pass).is_ok();
        }
        if !self.holds_dagger() {
            return false;
        }
        if !self.state.rules().blunt {
            return self.try_dagger_capture(last, self.state.topology().len() / 8);
        }
        // A blunt dagger loses its worth as the board fills.
        let empties = self.board().empties();
        let mut pick = || empties.get(random.below(empties.len())).copied();
        matches!((pick(), pick()), (Some(a), Some(b)) if self.state.play(Action::pair(a, b)).is_ok())
    }

    fn is_immune(&self, point: Point) -> bool {
        self.state.rules().rosettes && joins_ring(self.board(), point, self.mover())
    }
}

/// Whether a stone on `point` would complete a ring, or join a chain that has one.
pub(super) fn joins_ring(board: &Board, point: Point, colour: Colour) -> bool {
    let topology = board.topology();
    let is_own = |at: Point| at == point || board.cell(at) == Cell::of(colour);
    let in_ring = |stone: Point| topology.is_in_ring(stone, is_own);
    let has_ring =
        |&near: &Point| is_own(near) && board.chain_size(near) >= 6 && board.stones(near).any(in_ring);
    in_ring(point) || topology.neighbours(point).iter().any(has_ring)
}
