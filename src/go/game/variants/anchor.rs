//! Anchor's own rules: which chains live, and the limit on mirror play.

use crate::go::game::{Action, State};
use crate::go::rules::Colour;
use crate::go::topology::Point;

impl State {
    /// The length that `mover`'s run of mirror moves would have after playing on `point`.
    #[inline]
    pub(in crate::go::game) fn mirror_run(&self, mover: Colour, point: Point) -> u8 {
        if !self.traits.needs_anchors {
            return 0;
        }
        // Hex cells are numbered row by row, so opposite cells have opposite indices.
        let opposite = Action::Place(self.topology().wall() - 1 - point);
        let last = self.recent_actions().find(|&(_, action)| action != Action::Swap);
        if last.is_some_and(|(_, action)| action == opposite) {
            self.turn().mirrored[mover].saturating_add(1)
        } else {
            0
        }
    }

    /// Whether the chain on `stone` touches two sides that do not just meet at an opponent's corner.
    pub fn is_anchor(&self, stone: Point) -> bool {
        self.board.stone(stone).is_some_and(|colour| self.sides_anchor(self.sides_touched(stone), colour))
    }

    /// Whether a chain of `colour` that touches these sides is an anchor.
    pub fn sides_anchor(&self, sides: u8, colour: Colour) -> bool {
        let away_corners = match colour {
            Colour::Black => [0b00_0011, 0b00_1100, 0b11_0000],
            _ => [0b10_0001, 0b00_0110, 0b01_1000],
        };
        self.traits.needs_anchors && sides.count_ones() >= 2 && !away_corners.contains(&sides)
    }

    /// The stones that Anchor's count removes.
    pub fn unanchored(&self) -> Vec<Point> {
        self.board
            .chains()
            .filter(|&head| !self.is_anchor(head))
            .flat_map(|head| self.board.stones(head))
            .collect()
    }
}
