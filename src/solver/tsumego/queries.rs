//! Questions about given stones: can they be taken, can they be saved, and who wins a race.

pub use super::dragons::dragons;
use super::ownership_search::{MoveGain, OwnershipSearch};
use super::{Problem, ProblemError};

use crate::go::topology::Point;
use crate::solver::local::{
    Aim, Certainty, Grade, LocalSolver, Move, Position, Question, Side, SolverConfig, Verdict,
};
use crate::solver::prover::Effort;

/// The most moves that are compared in a race.
const RACE_MOVES: usize = 3;
/// How many moves the ownership search suggests, and the visits that it gives to any move that is compared.
const FAVOURITES: usize = 2;
const VISITS: u32 = 24;
/// What a point of gain adds to a move's value. It only breaks ties.
const TIE: f32 = 0.005;
/// The weight of ownership in an estimate. A network is seldom quite sure who will own a stone, so its forecast is
/// stretched.
const SECOND_OPINION: f32 = 0.45;
const STRETCH: f32 = 0.9;

/// How well the side that starts can do, and its move.
#[derive(Clone, Copy)]
pub struct GroupFate {
    pub grade: Grade,
    pub certainty: Certainty,
    pub play: Option<Point>,
}

impl Problem<'_> {
    /// Liberties are asked of a chain, and life of its dragon.
    fn about(
        &self,
        config: &SolverConfig,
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
        self.solver(config, &question, also)
    }

    /// An ownership search for these solvers' stones, from the first one's starting turn.
    fn second_opinion(&self, solvers: &[&LocalSolver], effort: &mut Effort) -> Option<OwnershipSearch> {
        let (question, mut state) = (&solvers[0].fight.question, self.state.clone());
        // A network says what will become of stones, and not how many liberties they could get.
        let network = self.network.filter(|_| question.aim == Aim::Live)?;
        state.set_to_move(question.colour_of(question.first));
        let stones: Vec<Point> =
            solvers.iter().flat_map(|solver| solver.fight.question.points.clone()).collect();
        let is_near = |point| solvers.iter().any(|solver| solver.fight.region.vertex(point).is_some());
        let mut ownership = OwnershipSearch::new(network, &state, (&stones, 0.0), is_near)?;
        ownership.search(effort);
        Some(ownership)
    }

    /// The fate of the stones at `stone` if `first` starts, with the `given` play or pass if there is one.
    pub fn fate(
        &self,
        config: &SolverConfig,
        stone: Point,
        (aim, first): (Aim, Side),
        given: Option<Option<Point>>,
        effort: &mut Effort,
    ) -> Result<GroupFate, ProblemError> {
        let is_alone = self.network.is_none() || aim != Aim::Live || given.is_some();
        let mut solver = self.about(config, stone, aim, first, &[])?;
        let (start, finding) = (solver.fight.start, |Verdict { grade, certainty, .. }, play| GroupFate {
            grade,
            certainty,
            play,
        });
        let Some(position) = given.map_or(Some(start), |play| solver.fight.after_point(&start, play)) else {
            return Ok(GroupFate {
                grade: start.at_best(first.other()),
                certainty: Certainty::Estimated,
                play: None,
            });
        };
        let verdict =
            effort.share(if is_alone { 1.0 } else { 0.5 }, |effort| solver.decide(&position, effort));
        let (own, is_sure) = (solver.fight.point(verdict.best), verdict.certainty > Certainty::Estimated);
        if is_alone || is_sure && verdict.grade == start.at_best(first.other()) {
            return Ok(finding(verdict, given.unwrap_or(own)));
        }
        let mut ownership = effort.share(0.6, |effort| self.second_opinion(&[&solver], effort));
        let (mut best, mut plays) = ((f32::MIN, finding(verdict, own)), vec![own]);
        plays.extend(favourites(ownership.as_ref()).into_iter().filter(|&play| play != own));
        for (at, &play) in plays.iter().enumerate() {
            let gain = ownership.as_mut().and_then(|ownership| ownership.gain(play, VISITS, effort));
            let found = match solver.fight.after_point(&start, play).filter(|_| play != own) {
                Some(after) => {
                    let found =
                        effort.share(1.0 / (plays.len() - at) as f32, |effort| solver.decide(&after, effort));
                    // That the mover can do no better is known only from the start.
                    Verdict {
                        certainty: found.certainty.min(verdict.certainty),
                        ..blend(&solver, &after, found, gain)
                    }
                }
                None => blend(&solver, &start, verdict, gain),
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
        config: &SolverConfig,
        own: Point,
        other: Point,
        effort: &mut Effort,
    ) -> Result<([Grade; 2], Option<Point>), ProblemError> {
        let mut solvers = [
            self.about(config, own, Aim::Live, Side::Owner, &[other])?,
            self.about(config, other, Aim::Live, Side::Attacker, &[own])?,
        ];
        let mut ownership = effort.share(0.25, |effort| self.second_opinion(&solvers.each_ref(), effort));
        let (mut plays, mut hopes) = (Vec::new(), Vec::new());
        for (solver, share) in solvers.iter_mut().zip([0.2, 0.25]) {
            let start = solver.fight.start;
            let verdict = effort.share(share, |effort| solver.decide(&start, effort));
            let moves =
                [verdict.best].into_iter().chain(solver.moves(&start).into_iter().map(|rated| rated.choice));
            plays.push(
                moves.map(|choice: Move| solver.fight.point(choice)).take(RACE_MOVES).collect::<Vec<_>>(),
            );
            hopes.push(verdict);
        }
        plays.push(favourites(ownership.as_ref()));
        // A pass comes first, so that it is the answer where no play does better.
        let mut tried = vec![None];
        for play in
            (0..RACE_MOVES).flat_map(|rank| [2, 1, 0].map(|at| plays[at].get(rank).copied().flatten()))
        {
            tried.extend(Some(play).filter(|play| !tried.contains(play)));
        }
        let mut best = (f32::MIN, None, None);
        for play in tried {
            let gain = ownership.as_mut().and_then(|ownership| ownership.gain(play, VISITS, effort));
            let [defence, attack] = [0, 1].map(|at| {
                let (solver, own) = (&mut solvers[at], plays[at][0]);
                let (start, after) = (
                    solver.fight.start,
                    solver.fight.after_point(&solver.fight.start, play).filter(|_| play != own),
                );
                let found = after
                    .map_or(hopes[at], |after| effort.share(0.08, |effort| solver.decide(&after, effort)));
                blend(solver, &after.unwrap_or(start), found, gain)
            });
            let lead = defence.value - attack.value;
            if lead > best.0 + 0.08 {
                best = (lead, gain, play);
            }
        }
        let (_, gain, play) = best;
        let [defence, attack] = [(0, 0.5), (1, 1.0)].map(|(at, share)| {
            let (start, solver) = (solvers[at].fight.start, &mut solvers[at]);
            let after = solver.fight.after_point(&start, play).unwrap_or(start);
            let found = effort.share(share, |effort| solver.decide(&after, effort));
            blend(solver, &after, found, gain).grade
        });
        // Stones that are captured have still won if that leaves their captor dead.
        let by_attack =
            [Grade::Alive, Grade::GoodKo, Grade::BadKo, Grade::Dead, Grade::Dead][attack as usize];
        let defence = defence.max(by_attack);
        Ok(([defence, attack], play.filter(|_| defence > Grade::Dead)))
    }
}

fn favourites(ownership: Option<&OwnershipSearch>) -> Vec<Option<Point>> {
    ownership.iter().flat_map(|ownership| ownership.gains()).take(FAVOURITES).map(|gain| gain.play).collect()
}

/// Moves an estimated verdict on a `position` towards the network's forecast for it, as far as proofs leave room.
fn blend(solver: &LocalSolver, position: &Position, verdict: Verdict, gain: Option<MoveGain>) -> Verdict {
    let Some(gain) = gain.filter(|_| verdict.certainty == Certainty::Estimated) else { return verdict };
    let (forecast, [least, most]) =
        ((0.5 + STRETCH * gain.ownership(solver.fight.question.owner)).clamp(0.0, 1.0), verdict.bounds);
    let value =
        (verdict.value + SECOND_OPINION * (forecast - verdict.value)).clamp(least.value(), most.value());
    let is_ko = |grade| matches!(grade, Grade::BadKo | Grade::GoodKo);
    let grade = match solver.grade(position, value) {
        // Two opinions that differ do not make a ko.
        grade if is_ko(grade) && !is_ko(verdict.grade) => position.likelier_win(value),
        grade => grade,
    };
    Verdict { value, grade: grade.clamp(least, most), ..verdict }
}
