//! Questions about given stones: can they be taken, can they be saved, and who wins a race.

use super::profit::{MoveGain, OwnershipSearch};
use super::stake::clusters;
use super::{Problem, ProblemError};
use crate::go::board::Board;
use crate::go::topology::Point;
use crate::solver::local::{
    Aim, Certainty, Grade, LocalSolver, Move, Position, Question, Side, SolverConfig, Verdict,
};
use crate::solver::prover::Effort;

/// The most moves that are compared in a race.
const RACE_MOVES: usize = 3;
/// The moves that a second opinion suggests, and the visits that it gives to any move that is compared.
const FAVOURITES: usize = 2;
const VISITS: u32 = 24;
/// What a point of profit adds to a move's worth.
const TIE: f32 = 0.005;
/// Its share in an estimate. A network is seldom quite sure who will own a stone, so its forecast is stretched.
const SECOND_OPINION: f32 = 0.45;
const STRETCH: f32 = 0.9;

/// How well the side that starts can do, and its move.
#[derive(Clone, Copy)]
pub struct GroupFate {
    pub grade: Grade,
    pub certainty: Certainty,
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
        reader: &SolverConfig,
        stone: Point,
        aim: Aim,
        first: Side,
        also: &[Point],
    ) -> Result<LocalSolver, ProblemError> {
        let board = self.state.board();
        let mut question = Question { first, ..Question::about(board, stone, aim) };
        if question.aim == Aim::Live {
            question.points =
                dragons(board).into_iter().find(|dragon| dragon.contains(&stone)).unwrap_or_default();
        }
        self.solver(reader, &question, also)
    }

    /// The search for the profit in the stones of these studies, with the first one's first player to move.
    fn second_opinion(&self, studies: &[&LocalSolver], effort: &mut Effort) -> Option<OwnershipSearch> {
        let (question, mut state) = (&studies[0].fight.question, self.state.clone());
        // A network says what will become of stones, and not how many liberties they could get.
        let network = self.network.filter(|_| question.aim == Aim::Live)?;
        state.set_to_move(question.colour_of(question.first));
        let stones: Vec<Point> =
            studies.iter().flat_map(|study| study.fight.question.points.clone()).collect();
        let is_near = |point| studies.iter().any(|study| study.fight.region.vertex(point).is_some());
        let mut profit = OwnershipSearch::new(network, &state, (&stones, 0.0), is_near)?;
        profit.search(effort);
        Some(profit)
    }

    /// The fate of the stones at `stone` if `first` starts, with the `given` play or pass if there is one.
    pub fn fate(
        &self,
        reader: &SolverConfig,
        stone: Point,
        (aim, first): (Aim, Side),
        given: Option<Option<Point>>,
        effort: &mut Effort,
    ) -> Result<GroupFate, ProblemError> {
        let is_alone = self.network.is_none() || aim != Aim::Live || given.is_some();
        let mut study = self.about(reader, stone, aim, first, &[])?;
        let (start, finding) = (study.fight.start, |Verdict { grade, certainty: strength, .. }, play| {
            GroupFate { grade, certainty: strength, play }
        });
        let Some(position) = given.map_or(Some(start), |play| study.fight.after_point(&start, play)) else {
            return Ok(GroupFate {
                grade: start.at_best(first.other()),
                certainty: Certainty::Estimated,
                play: None,
            });
        };
        let verdict =
            effort.share(if is_alone { 1.0 } else { 0.5 }, |effort| study.decide(&position, effort));
        let (own, is_sure) = (study.fight.point(verdict.best), verdict.certainty > Certainty::Estimated);
        if is_alone || is_sure && verdict.grade == start.at_best(first.other()) {
            return Ok(finding(verdict, given.unwrap_or(own)));
        }
        let mut profit = effort.share(0.6, |effort| self.second_opinion(&[&study], effort));
        let (mut best, mut plays) = ((f32::MIN, finding(verdict, own)), vec![own]);
        plays.extend(favourites(profit.as_ref()).into_iter().filter(|&play| play != own));
        for (at, &play) in plays.iter().enumerate() {
            let gain = profit.as_mut().and_then(|profit| profit.gain(play, VISITS, effort));
            let found = match study.fight.after_point(&start, play).filter(|_| play != own) {
                Some(after) => {
                    let found =
                        effort.share(1.0 / (plays.len() - at) as f32, |effort| study.decide(&after, effort));
                    // That the mover can do no better is known only from the start.
                    Verdict {
                        certainty: found.certainty.min(verdict.certainty),
                        ..blend(&study, &after, found, gain)
                    }
                }
                None => blend(&study, &start, verdict, gain),
            };
            // Of two moves that do the same, the one that keeps more is what a player would choose.
            let merit = first.view(found.value)
                + gain.map_or(0.0, |gain| TIE * (gain.points + libm::logf(gain.visits as f32)));
            let is_sound = !is_sure || found.grade == verdict.grade && found.certainty > Certainty::Estimated;
            if is_sound && merit > best.0 {
                best = (merit, finding(found, play));
            }
        }
        Ok(best.1)
    }

    /// With the owner of `own` to move: the grades of both dragons after the move that is best for both, and that move.
    pub fn race(
        &self,
        reader: &SolverConfig,
        own: Point,
        other: Point,
        effort: &mut Effort,
    ) -> Result<([Grade; 2], Option<Point>), ProblemError> {
        let mut studies = [
            self.about(reader, own, Aim::Live, Side::Owner, &[other])?,
            self.about(reader, other, Aim::Live, Side::Attacker, &[own])?,
        ];
        let mut profit = effort.share(0.25, |effort| self.second_opinion(&studies.each_ref(), effort));
        let (mut plays, mut hopes) = (Vec::new(), Vec::new());
        for (study, share) in studies.iter_mut().zip([0.2, 0.25]) {
            let start = study.fight.start;
            let verdict = effort.share(share, |effort| study.decide(&start, effort));
            let moves =
                [verdict.best].into_iter().chain(study.moves(&start).into_iter().map(|rated| rated.choice));
            plays.push(
                moves.map(|choice: Move| study.fight.point(choice)).take(RACE_MOVES).collect::<Vec<_>>(),
            );
            hopes.push(verdict);
        }
        plays.push(favourites(profit.as_ref()));
        // A pass comes first, so that it is the answer where no play does better.
        let mut tried = vec![None];
        for play in
            (0..RACE_MOVES).flat_map(|rank| [2, 1, 0].map(|at| plays[at].get(rank).copied().flatten()))
        {
            tried.extend(Some(play).filter(|play| !tried.contains(play)));
        }
        let mut best = (f32::MIN, None, None);
        for play in tried {
            let gain = profit.as_mut().and_then(|profit| profit.gain(play, VISITS, effort));
            let [defence, attack] = [0, 1].map(|at| {
                let (study, own) = (&mut studies[at], plays[at][0]);
                let (start, after) = (
                    study.fight.start,
                    study.fight.after_point(&study.fight.start, play).filter(|_| play != own),
                );
                let found = after
                    .map_or(hopes[at], |after| effort.share(0.08, |effort| study.decide(&after, effort)));
                blend(study, &after.unwrap_or(start), found, gain)
            });
            let lead = defence.value - attack.value;
            if lead > best.0 + 0.08 {
                best = (lead, gain, play);
            }
        }
        let (_, gain, play) = best;
        let [defence, attack] = [(0, 0.5), (1, 1.0)].map(|(at, share)| {
            let (start, study) = (studies[at].fight.start, &mut studies[at]);
            let after = study.fight.after_point(&start, play).unwrap_or(start);
            let found = effort.share(share, |effort| study.decide(&after, effort));
            blend(study, &after, found, gain).grade
        });
        // Stones that are captured have still won if that leaves their captor dead.
        let by_attack =
            [Grade::Alive, Grade::GoodKo, Grade::BadKo, Grade::Dead, Grade::Dead][attack as usize];
        let defence = defence.max(by_attack);
        Ok(([defence, attack], play.filter(|_| defence > Grade::Dead)))
    }
}

fn favourites(profit: Option<&OwnershipSearch>) -> Vec<Option<Point>> {
    profit.iter().flat_map(|profit| profit.gains()).take(FAVOURITES).map(|gain| gain.play).collect()
}

/// Moves an estimated verdict on a `position` towards the network's forecast for it, as far as proofs leave room.
fn blend(study: &LocalSolver, position: &Position, verdict: Verdict, gain: Option<MoveGain>) -> Verdict {
    let Some(gain) = gain.filter(|_| verdict.certainty == Certainty::Estimated) else { return verdict };
    let (forecast, [least, most]) =
        ((0.5 + STRETCH * gain.ownership(study.fight.question.owner)).clamp(0.0, 1.0), verdict.bounds);
    let worth =
        (verdict.value + SECOND_OPINION * (forecast - verdict.value)).clamp(least.value(), most.value());
    let is_ko = |grade| matches!(grade, Grade::BadKo | Grade::GoodKo);
    let grade = match study.grade(position, worth) {
        // Two opinions that differ do not make a ko.
        grade if is_ko(grade) && !is_ko(verdict.grade) => {
            position.at_best(if worth > 0.5 { Side::Owner } else { Side::Attacker })
        }
        grade => grade,
    };
    Verdict { value: worth, grade: grade.clamp(least, most), ..verdict }
}
