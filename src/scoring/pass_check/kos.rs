//! Kos that stand on the board, and those that a throw-in would start.

use rustc_hash::FxHashSet;

use super::{PassChecker, PendingKind};
use crate::go::board::Board;
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::solver::local::{Aim, Claim, Grade, Question, Side};

/// Where the stone can be taken as a ko, with no other stone.
fn ko_point(board: &Board, stone: Point) -> Option<Point> {
    board
        .ko_liberty(stone)
        .filter(|&point| board.neighbours_in_atari(board.topology(), point).all(|at| at == stone))
}

impl PassChecker<'_> {
    pub(super) fn kos(&mut self) {
        let board = self.board;
        let mut kos = Vec::new();
        for stone in board.chains() {
            let Some(point) = ko_point(board, stone) else { continue };
            let mut mouth = self.near(point).filter(|&at| at != stone);
            // A ko among dead stones changes nothing.
            if mouth.any(|at| self.is_alive(at)) && self.near(stone).any(|at| self.is_alive(at)) {
                kos.push((stone, point));
            }
        }
        for &(stone, point) in &kos {
            let touches = |at: Point, head: Point| self.near(at).any(|near| board.chain(near) == head);
            let is_balanced =
                kos.iter().filter(|other| board.cell(other.0) != board.cell(stone)).any(|other| {
                    let between = |at: Point, other: Point| {
                        self.near(at).any(|near| self.is_in_seki(near) && touches(other, board.chain(near)))
                    };
                    between(point, other.0) && between(stone, other.1)
                });
            if !is_balanced {
                let proved = self.near(point).chain(self.near(stone)).filter(|&at| self.survey.is_proved(at));
                self.report(PendingKind::Ko, vec![point, stone], None, Some(point), proved.count() >= 2);
            }
        }
    }

    /// Hypothetical play has no threats, so it gives nothing to the player who throws in. A game would.
    pub(super) fn possible_kos(&mut self) {
        let board = self.board;
        for (&point, colour) in
            board.empties().iter().flat_map(|at| [(at, Colour::Black), (at, Colour::White)])
        {
            let is_throw_in = board.self_atari(point, colour) == Some(1) && !board.is_suicide(point, colour);
            if !is_throw_in || self.is_reported(point) {
                continue;
            }
            let mut after = board.clone();
            after.play(point, colour);
            let Some(taken_at) = ko_point(&after, point) else { continue };
            let (mut chains, mut heads) =
                (Vec::from_iter(self.near(point).chain(self.near(taken_at))), FxHashSet::default());
            // The thrower gains by the death of the other's living stones, or the life of its own dead ones.
            chains.retain(|&at| {
                board.stone(at).is_some_and(|owner| (owner == colour) != self.is_alive(at))
                    && !self.survey.is_proved(at)
                    && !self.is_reported(at)
                    && heads.insert(after.chain(at))
            });
            if chains.into_iter().any(|stone| self.hangs_on_ko(&after, stone, colour)) {
                let play = (!self.loses(point, colour.opponent())).then_some(point);
                self.report(PendingKind::Ko, vec![point, taken_at], Some(colour.opponent()), play, false);
            }
        }
    }

    /// Whether the `thrower`, given ko threats, wins the fight over the chain on `stone`, with the other to move.
    fn hangs_on_ko(&mut self, board: &Board, stone: Point, thrower: Colour) -> bool {
        let question = Question::about(board, stone, Aim::Replace(Vec::new()));
        let side = question.side_of(thrower);
        let [ko, none] =
            if side == Side::Owner { [Grade::BadKo, Grade::Dead] } else { [Grade::GoodKo, Grade::Seki] };
        let claims = [Claim { side: side.other(), grade: none }, Claim { side, grade: ko }];
        let answer = self.weigh(
            board,
            &Question { first: side.other(), ..question },
            claims,
            self.survey.kos().with_threats(),
        );
        self.found.unfinished.extend(answer.is_none().then_some((PendingKind::Ko, stone)));
        answer.is_some_and(|answer| answer.winner == side)
    }
}
