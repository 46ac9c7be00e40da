//! Dame, and the other plays that either side may make.

use super::{PassChecker, PendingKind};
use crate::go::game::territory::PointStatus;
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::solver::local::Side;

impl PassChecker<'_> {
    pub(super) fn dame(&mut self) {
        let board = self.board;
        for mut area in self.areas(|point| self.is_neutral(point) && !self.is_reported(point)) {
            let walls: Vec<Point> =
                area.iter().flat_map(|&at| self.near(at)).filter(|&at| self.is_alive(at)).collect();
            // A neutral area with an inside is no dame: someone has yet to close it.
            let is_inner = |at: Point| board.is_empty(at) && !self.near(at).any(|near| self.is_alive(near));
            let is_open = area.iter().any(|&at| is_inner(at));
            area.retain(|&at| board.is_empty(at) && !self.near(at).any(|near| self.is_in_seki(near)));
            let contact = |&at: &Point| {
                let touches =
                    |colour| self.near(at).any(|near| self.holding(near) == PointStatus::Stone(colour));
                let is_safe =
                    !board.is_suicide(at, self.colour) && board.self_atari(at, self.colour).is_none();
                (is_safe, touches(self.colour), touches(self.colour.opponent()))
            };
            let Some(play) = area.iter().rev().copied().max_by_key(contact) else { continue };
            let proved = !is_open && walls.iter().all(|&stone| self.survey.is_proved(stone));
            self.report(
                if is_open { PendingKind::Unsettled } else { PendingKind::Dame },
                area,
                None,
                Some(play),
                proved,
            );
        }
    }

    /// Whether a play is illegal, or can be shown to cost `colour` stones that are now alive.
    pub(super) fn loses(&mut self, play: Point, colour: Colour) -> bool {
        let mut after = self.board.clone();
        if after.is_suicide(play, colour) {
            return true;
        }
        after.play(play, colour);
        let joins = self.near(play).any(|near| self.is_alive(near) && self.board.stone(near) == Some(colour));
        let is_exposed = joins && (after.in_atari(play) || !self.survey.stands_alone(&after, play, None));
        is_exposed
            && self
                .fight(&after, play, Side::Attacker, Side::Owner)
                .is_some_and(|answer| answer.winner == Side::Attacker)
    }

    /// Leaves a neutral play only to those who can afford it.
    pub(super) fn drop_losing_advice(&mut self) {
        for mut reason in std::mem::take(&mut self.found.reasons) {
            let is_neutral =
                reason.actor.is_none() && reason.points.iter().any(|&point| self.board.is_empty(point));
            if let Some(play) = reason.play.filter(|_| is_neutral) {
                match [Colour::Black, Colour::White]
                    .map(|colour| (!self.loses(play, colour)).then_some(colour))
                {
                    [None, None] => reason.play = None,
                    [Some(_), Some(_)] => {}
                    [black, white] => reason.actor = black.or(white),
                }
            }
            self.found.reasons.push(reason);
        }
    }
}
