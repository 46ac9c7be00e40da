//! What a playout needs of a game, and the quick version of that for plain Go.

use std::hint::select_unpredictable;

use crate::go::board::{Board, Captures, Cell};
use crate::go::game::{Action, State};
use crate::go::random::Random;
use crate::go::rules::Colour;
use crate::go::topology::Point;

/// Stands for no point where ko might forbid one.
pub(super) const NO_KO: Point = Point::MAX;

/// A game being played out.
pub(super) trait PlayoutGame {
    fn board(&self) -> &Board;
    fn mover(&self) -> Colour;
    fn is_over(&self) -> bool;
    fn swap_empties(&mut self, a: usize, b: usize);
    /// Plays on an empty point if that is legal.
    fn try_place(&mut self, point: Point) -> bool;
    /// Passes, or where that is forbidden, makes any legal play.
    fn pass_or_play(&mut self, random: &mut Random);

    /// Makes a move that only this game has, if one is called for.
    fn try_special(&mut self, _last: Point, _random: &mut Random) -> bool {
        false
    }

    /// Whether a stone here is safe from capture whatever its liberties.
    fn is_immune(&self, _point: Point) -> bool {
        false
    }
}

/// Plain Go with the basic ko rule, played straight on a board.
pub(super) struct PlainGame<'a> {
    board: &'a mut Board,
    mover: Colour,
    ko: Point,
    passes: u32,
}

impl<'a> PlainGame<'a> {
    /// `board` must hold the stones of `state`.
    pub fn new(board: &'a mut Board, state: &State) -> Self {
        let ko = match *state.just_lost() {
            [point] if state.check(Action::Place(point)).is_err() && !state.has_passed_out() => point,
            _ => NO_KO,
        };
        Self { board, mover: state.to_move(), ko, passes: 0 }
    }
}

/// The point on which the stone just played may not be retaken at once.
#[inline(always)]
pub(super) fn ko_point(board: &Board, played: Point, captures: Captures) -> Point {
    let is_alone =
        || (captures.stones == 1) & (board.chain_size(played) == 1) & (board.pseudo_liberties(played) == 1);
    if captures.stones > 0 { select_unpredictable(is_alone(), captures.last, NO_KO) } else { NO_KO }
}

impl PlayoutGame for PlainGame<'_> {
    #[inline(always)]
    fn board(&self) -> &Board {
        self.board
    }

    #[inline(always)]
    fn mover(&self) -> Colour {
        self.mover
    }

    #[inline(always)]
    fn is_over(&self) -> bool {
        self.passes >= 2
    }

    #[inline(always)]
    fn swap_empties(&mut self, a: usize, b: usize) {
        self.board.swap_empties(a, b);
    }

    #[inline]
    fn try_place(&mut self, point: Point) -> bool {
        if point == self.ko || self.board.is_suicide(point, self.mover) {
            return false;
        }
        let captures = self.board.play(point, self.mover);
        (self.ko, self.mover, self.passes) =
            (ko_point(self.board, point, captures), self.mover.opponent(), 0);
        true
    }

    fn pass_or_play(&mut self, _: &mut Random) {
        (self.ko, self.mover, self.passes) = (NO_KO, self.mover.opponent(), self.passes + 1);
    }
}

/// Reads off a board whose empty regions are all tiny: an empty point belongs to the one colour beside it.
/// Returns Black's points less White's.
#[inline]
pub(super) fn read_owners(board: &Board, owners: &mut [Option<Colour>]) -> i32 {
    let mut lead = 0;
    for (owner, &cell) in owners.iter_mut().zip(board.cells()) {
        *owner = cell.stone();
        lead += i32::from(cell == Cell::of(Colour::Black)) - i32::from(cell == Cell::of(Colour::White));
    }
    // Indexed by the set of colours beside a point: bit 0 is for empty neighbours.
    const BY_NEIGHBOURS: [(Option<Colour>, i32); 8] = {
        let (black, white, red, nobody) =
            ((Some(Colour::Black), 1), (Some(Colour::White), -1), (Some(Colour::Red), 0), (None, 0));
        [nobody, black, white, nobody, red, nobody, nobody, nobody]
    };
    for &point in board.empties() {
        let near = board.topology().neighbours(point).iter();
        let colours = near.fold(0, |colours, &near| colours | 1 << board.cell(near).two_bits());
        let (owner, gain) = BY_NEIGHBOURS[colours >> 1 & 7];
        owners[usize::from(point)] = owner;
        lead += gain;
    }
    lead
}
