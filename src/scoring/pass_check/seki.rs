//! What is left to play inside a seki.

use super::{PassChecker, PendingKind};
use crate::go::board::Board;
use crate::go::game::territory::PointStatus;
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::scoring::hypothetical::ForcedWin;
use crate::solver::local::{Aim, Question, Side};

impl PassChecker<'_> {
    fn seki_round(&self, point: Point) -> Vec<Point> {
        let topology = self.board.topology();
        let inside = |at: Point| !matches!(self.holding(at), PointStatus::Stone(_));
        topology.flood(point, &mut vec![false; topology.len()], inside)
    }

    /// Whether one colour's chains in the seki round `point` all survive on the board `after`.
    fn seki_holds(&mut self, after: &Board, point: Point, of: Colour, first: Side) -> Option<ForcedWin> {
        let area = self.seki_round(point);
        let is_stake = |at: Point| self.holding(at) == PointStatus::SekiStone(of) && !self.board.in_atari(at);
        let mut stakes: Vec<Point> =
            area.into_iter().filter(|&at| is_stake(at) && !after.is_empty(at)).collect();
        stakes.extend(Some(point).filter(|&at| stakes.is_empty() && after.stone(at) == Some(of)));
        stakes.iter_mut().for_each(|stone| *stone = after.chain(*stone));
        stakes.sort_unstable();
        stakes.dedup();
        let mut result: Option<ForcedWin> = None;
        for head in stakes {
            let question = Question { first, ..Question::about(after, head, Aim::Survive) };
            let mut answer = self.ask(after, &question, Side::Owner)?;
            answer.is_local |= result.is_some_and(|earlier| earlier.is_local);
            if answer.winner == Side::Attacker {
                return Some(answer);
            }
            result = Some(answer);
        }
        result
    }

    /// Whether `colour`, by filling `point`, has won a race that only looked like a seki. If so, that is reported.
    fn breaks_seki(&mut self, after: &Board, point: Point, colour: Colour) -> bool {
        let board = self.board;
        let mut beside =
            self.near(point).filter(|&at| self.holding(at) == PointStatus::SekiStone(colour.opponent()));
        let Some(stone) = beside.find(|&at| !board.in_atari(at)) else { return false };
        let kill = self.fight(after, stone, Side::Owner, Side::Owner);
        let Some(kill) = kill.filter(|kill| kill.winner == Side::Attacker) else { return false };
        let defence = self
            .fight(board, stone, Side::Owner, Side::Owner)
            .filter(|defence| defence.winner == Side::Owner);
        let proved = !kill.is_local && defence.as_ref().is_some_and(|defence| !defence.is_local);
        let play =
            if colour == self.colour { Some(point) } else { defence.and_then(|defence| defence.first) };
        self.report(PendingKind::Unsettled, board.stones(stone).collect(), None, play, proved);
        // Every liberty in a race counts, so none is a dame.
        let race = self.seki_round(point);
        self.found
            .reasons
            .retain(|reason| reason.kind != PendingKind::SekiDame || !race.contains(&reason.points[0]));
        race.into_iter().for_each(|at| self.reported[usize::from(at)] = true);
        true
    }

    pub(super) fn seki_plays(&mut self) {
        let board = self.board;
        for point in board.topology().points().filter(|&point| board.is_empty(point)) {
            if self.is_reported(point) || !self.near(point).any(|near| self.is_in_seki(near)) {
                continue;
            }
            let mut fillers = Vec::new();
            for colour in
                [Colour::Black, Colour::White].into_iter().filter(|&colour| !board.is_suicide(point, colour))
            {
                let mut after = board.clone();
                let taken = after.play(point, colour).stones;
                let is_ko = taken == 1 && after.chain_size(point) == 1 && after.in_atari(point);
                if is_ko || after.in_atari(point) || taken == 0 && !self.is_neutral(point) {
                    continue;
                }
                let kind = if taken == 0 { PendingKind::SekiDame } else { PendingKind::SekiCapture };
                let Some(own) = self.seki_holds(&after, point, colour, Side::Attacker) else {
                    self.found.unfinished.push((kind, point));
                    continue;
                };
                if own.winner == Side::Attacker {
                    continue;
                }
                if taken == 0 {
                    if self.breaks_seki(&after, point, colour) {
                        fillers.clear();
                        break;
                    }
                    fillers.push((colour, !own.is_local));
                    continue;
                }
                let stones =
                    board.topology().points().filter(|&at| !board.is_empty(at) && after.is_empty(at));
                self.report(kind, stones.collect(), Some(colour), Some(point), !own.is_local);
                let other = colour.opponent();
                if let Some(threat) = self.seki_holds(&after, point, other, Side::Attacker)
                    && threat.winner == Side::Attacker
                    && let Some(reply) = self.seki_holds(&after, point, other, Side::Owner)
                    && let (Side::Owner, Some(play)) = (reply.winner, reply.first)
                {
                    self.report(
                        PendingKind::SekiAnswer,
                        vec![play],
                        Some(other),
                        Some(play),
                        !threat.is_local,
                    );
                }
            }
            if let [(colour, _), rest @ ..] = fillers.as_slice() {
                let proved = fillers.iter().all(|&(_, proved)| proved);
                self.report(
                    PendingKind::SekiDame,
                    vec![point],
                    rest.is_empty().then_some(*colour),
                    Some(point),
                    proved,
                );
            }
        }
    }
}
