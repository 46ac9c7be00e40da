//! Chains that need a move, now or once the dame are filled.

use super::{PassChecker, PendingKind, SMALL_BOARD_BUDGET};
use crate::go::board::Board;
use crate::go::game::territory::PointStatus;
use crate::go::rules::Colour;
use crate::go::topology::Point;

use crate::solver::local::{Aim, Question, Side};

/// Where a search fails, a chain counts as unsettled if its ownership is nearer to zero than this.
const UNSETTLED: f32 = 0.5;

impl PassChecker<'_> {
    /// Finds the chains whose status depends on who moves first.
    pub(super) fn chains(&mut self) {
        let board = self.board;
        let mut heads: Vec<Point> = board.chains().filter(|&head| !self.survey.is_proved(head)).collect();
        // The doubtful come first, in case the budget runs out.
        heads.sort_by(|&a, &b| {
            self.survey.stats(a).ownership().abs().total_cmp(&self.survey.stats(b).ownership().abs())
        });
        for head in heads {
            if self.is_reported(head) || self.is_in_seki(head) && board.in_atari(head) {
                continue;
            }
            let holder = if self.is_alive(head) { Side::Owner } else { Side::Attacker };
            let upset = self.fight(board, head, holder.other(), holder);
            let answer = match &upset {
                Some(upset) if upset.winner == holder => continue,
                Some(_) if holder == Side::Owner && self.search.is_capturable_2(head, SMALL_BOARD_BUDGET) => {
                    continue;
                }
                Some(_) => self.fight(board, head, holder, holder),
                None => None,
            };
            match (upset, answer) {
                (Some(upset), Some(answer)) if answer.winner == holder => {
                    let is_holder = (holder == Side::Owner) == (board.stone(head) == Some(self.colour));
                    let proved = !upset.is_local && !answer.is_local;
                    // A liberty that decides a race is no dame.
                    let is_vital = |&point: &Point| [upset.first, answer.first].contains(&Some(point));
                    let reasons = &mut self.found.reasons;
                    reasons.retain(|found| {
                        found.kind != PendingKind::Dame || !found.points.iter().all(is_vital)
                    });
                    let play = if is_holder { answer } else { upset }.first;
                    self.report(PendingKind::Unsettled, board.stones(head).collect(), None, play, proved);
                }
                (Some(_), Some(_)) => {}
                (upset, _) if upset.is_some() || self.survey.stats(head).ownership().abs() < UNSETTLED => {
                    let play = upset.and_then(|upset| upset.first).or(board.liberties(head).first().copied());
                    self.report(PendingKind::Unsettled, board.stones(head).collect(), None, play, false);
                }
                _ => self.found.unfinished.push((PendingKind::Unsettled, head)),
            }
        }
    }

    /// Lets the opponent fill the dame round each colour, and looks for chains that can then be taken.
    pub(super) fn teire(&mut self) {
        let board = self.board;
        let dame: Vec<Point> = (self.found.reasons.iter().filter(|reason| reason.kind == PendingKind::Dame))
            .flat_map(|reason| reason.points.clone())
            .collect();
        for owner in [Colour::Black, Colour::White] {
            let mut filled = board.clone();
            for &point in dame.iter().chain(&dame) {
                // The owner takes the dame that join its chains, and those that the opponent cannot.
                let mut chains =
                    self.near(point).filter(|&at| filled.stone(at) == Some(owner)).map(|at| filled.chain(at));
                let joins = chains.next().is_some_and(|first| chains.any(|other| other != first));
                let colour = if joins { owner } else { owner.opponent() };
                let is_quiet = |board: &Board| {
                    !board.would_capture(point, colour) && board.self_atari(point, colour).is_none()
                };
                if filled.is_empty(point) && is_quiet(&filled) {
                    filled.play(point, colour);
                }
            }
            for head in board.chains().filter(|&head| board.stone(head) == Some(owner)) {
                let liberties = filled.liberties(head).len();
                let is_cramped = || liberties <= 3 || !self.survey.stands_alone(&filled, head, None);
                let is_exposed =
                    liberties < board.liberties(head).len() && !self.survey.is_proved(head) && is_cramped();
                if !is_exposed || self.holding(head) != PointStatus::Stone(owner) || self.is_reported(head) {
                    continue;
                }
                let mut capture = |board: &Board, first| {
                    self.ask(
                        board,
                        &Question { first, ..Question::about(board, head, Aim::Survive) },
                        Side::Owner,
                    )
                };
                match capture(&filled, Side::Attacker) {
                    // A snapback's stone can be taken at any time, and needs no defence.
                    Some(threat)
                        if threat.winner == Side::Attacker
                            && capture(board, Side::Attacker).is_none_or(|now| now.winner == Side::Owner) =>
                    {
                        let defence = capture(&filled, Side::Owner);
                        let play =
                            defence.filter(|defence| defence.winner == Side::Owner).and_then(|d| d.first);
                        if let Some(play) = play.or(threat.first).filter(|&play| board.is_empty(play)) {
                            self.report(
                                PendingKind::Teire,
                                vec![play],
                                Some(owner),
                                Some(play),
                                !threat.is_local,
                            );
                            if filled.is_empty(play)
                                && !filled.is_suicide(play, owner)
                                && !filled.would_capture(play, owner)
                            {
                                filled.play(play, owner);
                            }
                        }
                    }
                    Some(_) => {}
                    None => self.found.unfinished.push((PendingKind::Teire, head)),
                }
            }
        }
        // One connection can force the next.
        for point in board.topology().points().filter(|&point| board.is_empty(point)) {
            if let PointStatus::Connection(owner) = self.holding(point)
                && !self.is_reported(point)
            {
                self.report(PendingKind::Teire, vec![point], Some(owner), Some(point), false);
            }
        }
    }
}
