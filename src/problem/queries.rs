//! Questions about given stones: can they be taken, can they be saved, and who wins a race.

use super::stake::clusters;
use super::{Problem, ProblemError};
use crate::board::Board;
use crate::proof::Effort;
use crate::reading::{Aim, Grade, Move, Question, Reader, Side, Strength, Study, Verdict};
use crate::topology::Point;

/// The most moves that are compared in a race.
const RACE_MOVES: usize = 3;

/// How well the side that starts can do, and its move.
#[derive(Clone, Copy)]
pub struct Finding {
    pub grade: Grade,
    pub strength: Strength,
    pub play: Option<Point>,
}

/// A chain and those that cannot be cut from it, as they share two liberties or one that no enemy stone could stay on.
pub fn dragons(board: &Board) -> Vec<Vec<Point>> {
    let are_joined = |a: Point, b: Point| {
        let Some(enemy) =
            board.stone(a).filter(|_| board.cell(a) == board.cell(b)).map(|colour| colour.opponent())
        else {
            return false;
        };
        let mut shared = board.liberties(a);
        shared.retain(|&mut liberty| {
            board.topology().neighbours(liberty).iter().any(|&near| board.chain(near) == b)
        });
        let is_guarded = |&link: &Point| {
            !board.in_atari(a)
                && !board.in_atari(b)
                && (board.is_suicide(link, enemy) || board.self_atari(link, enemy).is_some())
        };
        shared.len() >= 2 || shared.iter().any(is_guarded)
    };
    let stones = |heads: Vec<Point>| heads.into_iter().flat_map(|head| board.stones(head)).collect();
    let mut dragons: Vec<Vec<Point>> =
        clusters(board.chains().collect(), are_joined).into_iter().map(stones).collect();
    dragons.iter_mut().for_each(|dragon| dragon.sort_unstable());
    dragons.sort_unstable();
    dragons
}

impl Problem<'_> {
    /// To breathe is asked of a chain, and to live of its dragon.
    fn about(
        &self,
        reader: &Reader,
        stone: Point,
        aim: Aim,
        first: Side,
        also: &[Point],
    ) -> Result<Study, ProblemError> {
        let board = self.state.board();
        let mut question = Question { first, ..Question::about(board, stone, aim) };
        if question.aim == Aim::Live {
            question.points =
                dragons(board).into_iter().find(|dragon| dragon.contains(&stone)).unwrap_or_default();
        }
        self.study(reader, &question, also)
    }

    /// The fate of the stones at `stone` if `first` starts, with the `given` play or pass if there is one.
    pub fn fate(
        &self,
        reader: &Reader,
        stone: Point,
        (aim, first): (Aim, Side),
        given: Option<Option<Point>>,
        effort: &mut Effort,
    ) -> Result<Finding, ProblemError> {
        let mut study = self.about(reader, stone, aim, first, &[])?;
        let start = study.fight.start;
        let Some(position) = given.map_or(Some(start), |play| study.fight.after_point(&start, play)) else {
            return Ok(Finding {
                grade: start.at_best(first.other()),
                strength: Strength::Estimated,
                play: None,
            });
        };
        let Verdict { grade, strength, best, .. } = study.decide(&position, effort);
        Ok(Finding { grade, strength, play: given.unwrap_or(study.fight.point(best)) })
    }

    /// With the owner of `own` to move: the grades of both dragons after the move that is best for both, and that move.
    pub fn race(
        &self,
        reader: &Reader,
        own: Point,
        other: Point,
        effort: &mut Effort,
    ) -> Result<([Grade; 2], Option<Point>), ProblemError> {
        let mut studies = [
            self.about(reader, own, Aim::Live, Side::Owner, &[other])?,
            self.about(reader, other, Aim::Live, Side::Attacker, &[own])?,
        ];
        let (mut plays, mut hopes) = (Vec::new(), Vec::new());
        for (study, share) in studies.iter_mut().zip([0.3, 0.45]) {
            let start = study.fight.start;
            let verdict = effort.share(share, |effort| study.decide(&start, effort));
            let moves =
                [verdict.best].into_iter().chain(study.moves(&start).into_iter().map(|rated| rated.choice));
            plays.push(
                moves.map(|choice: Move| study.fight.point(choice)).take(RACE_MOVES).collect::<Vec<_>>(),
            );
            hopes.push(verdict);
        }
        // A pass comes first, so that it is the answer where no play does better.
        let mut tried = vec![None];
        for play in (0..RACE_MOVES).flat_map(|rank| [1, 0].map(|at| plays[at].get(rank).copied().flatten())) {
            tried.extend(Some(play).filter(|play| !tried.contains(play)));
        }
        let mut best = (f32::MIN, [Grade::Dead, Grade::Alive], None);
        for play in tried {
            let [defence, attack] = [0, 1].map(|at| {
                let (study, start) = (&mut studies[at], plays[at][0]);
                let after = study.fight.after_point(&study.fight.start, play).filter(|_| play != start);
                after.map_or(hopes[at], |after| effort.share(0.2, |effort| study.decide(&after, effort)))
            });
            let gain = defence.worth - attack.worth;
            if gain > best.0 + 0.08 {
                best = (gain, [defence.grade, attack.grade], play);
            }
        }
        Ok((best.1, best.2))
    }
}
