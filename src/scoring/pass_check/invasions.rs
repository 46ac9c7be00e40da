//! Territories in which the opponent can still live.

use super::{PassChecker, PendingKind};
use crate::go::game::territory::PointStatus;
use crate::go::topology::Point;
use crate::solver::local::{Aim, Question, Side};

impl PassChecker<'_> {
    /// A point of `area` far from any stone, if an invader there survives most playouts.
    fn likely_invasion(&mut self, area: &[Point]) -> Option<Point> {
        let mut inner: Vec<Point> = area.iter().copied().filter(|&at| self.board.is_empty(at)).collect();
        let (mut deepest, mut is_inner) = (None, vec![false; self.holdings.len()]);
        loop {
            is_inner.fill(false);
            inner.iter().for_each(|&at| is_inner[usize::from(at)] = true);
            let is_inside = |&at: &Point| self.near(at).all(|near| is_inner[usize::from(near)]);
            let deeper: Vec<Point> = inner.iter().copied().filter(is_inside).collect();
            if deeper.is_empty() || deeper.len() == inner.len() {
                break;
            }
            // A stone on the first two lines has little hope.
            let is_high = |&at: &Point| self.near(at).all(|near| self.board.topology().sides(near) == 0);
            deepest = deeper.iter().copied().find(is_high).or(deepest);
            inner = deeper;
        }
        let (point, mut invaded) = (deepest?, self.board.clone());
        self.trials = self.trials.checked_sub(1)?;
        invaded.play(point, self.colour.opponent());
        (self.survey.of(&invaded).stats(point).ownership() > 0.0).then_some(point)
    }

    /// Looks for a permanent stone of the opponent in each of the passing side's territories.
    pub(super) fn invasions(&mut self) {
        let (board, colour) = (self.board, self.colour);
        let is_mine =
            |point| self.holding(point) == PointStatus::Territory(colour) && !self.survey.is_proved(point);
        let mut areas = self.areas(is_mine);
        // Where a wall is itself in doubt, that has been said.
        areas.retain(|area| {
            !area.iter().flat_map(|&at| self.near(at)).any(|at| self.is_alive(at) && self.is_reported(at))
        });
        areas.sort_by_key(Vec::len);
        for area in areas {
            let aim = Aim::Replace(area.clone());
            let mut question =
                Question { owner: colour.opponent(), points: Vec::new(), aim, first: Side::Owner };
            match self.ask(board, &question, Side::Attacker) {
                None => match self.likely_invasion(&area) {
                    Some(play) => self.report(PendingKind::Invasion, area, Some(colour), Some(play), false),
                    None => self.found.unfinished.push((PendingKind::Invasion, area[0])),
                },
                Some(answer) if answer.winner == Side::Attacker => {}
                Some(answer) => {
                    let from_outside = (answer.zone.iter().flat_map(|&at| self.near(at).chain([at])))
                        .any(|at| self.holding(at) == PointStatus::Stone(colour.opponent()));
                    question.first = Side::Attacker;
                    let defence =
                        self.ask(board, &question, Side::Attacker).filter(|d| d.winner == Side::Attacker);
                    let play = defence.and_then(|defence| defence.first).or(answer.first);
                    let kind = if from_outside { PendingKind::ScoreLoss } else { PendingKind::Invasion };
                    self.report(kind, area, Some(colour), play, !answer.is_local);
                }
            }
        }
    }
}
