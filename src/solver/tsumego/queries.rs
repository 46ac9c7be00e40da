//! The judge of given stones: can they be taken, saved or joined, and who wins a race.
//!
//! Every question goes through [`Problem::status`]. It proves what it can under the rules in force, estimates the rest with
//! both networks, and answers with a legal action.

use super::capture::forced_capture;
pub use super::dragons::dragons;
use super::ownership_search::{MoveGain, OwnershipSearch};
use super::{Problem, ProblemError, action_of};
use crate::go::game::{Action, State};
use crate::go::topology::Point;
use crate::solver::local::{Aim, Certainty, Grade, LocalSolver, Question, Side, SolverConfig, Verdict};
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

/// How well the side to move can do, and how.
#[derive(Clone, Copy, Debug)]
pub struct GroupFate {
    pub grade: Grade,
    /// For the owner, from 0 to 1.
    pub value: f32,
    pub certainty: Certainty,
    /// It is legal. A pass also stands for a play elsewhere, such as a ko threat.
    pub action: Action,
    /// Its point, if it is one stone.
    pub play: Option<Point>,
}

impl GroupFate {
    fn new(Verdict { grade, value, certainty, .. }: Verdict, action: Action) -> Self {
        let play = if let Action::Place(point) = action { Some(point) } else { None };
        Self { grade, value, certainty, action, play }
    }
}

impl Problem<'_> {
    /// Even life is asked of one chain, which lives if its dragon does. So every command asks the same question.
    fn about(
        &self,
        config: &SolverConfig,
        stone: Point,
        (aim, first): (Aim, Side),
        also: &[Point],
    ) -> Result<LocalSolver, ProblemError> {
        let mut question = Question { first, ..Question::about(self.state.board(), stone, aim) };
        question.points.sort_unstable();
        self.solver(config, &question, also)
    }

    /// The game after a `line` of moves, which the question's starter begins.
    pub(super) fn state_after(
        &self,
        question: &Question,
        line: &[Option<Point>],
    ) -> Result<State, ProblemError> {
        let mut state = self.state.clone();
        state.set_to_move(question.colour_of(question.first));
        for &play in line {
            state.forget_passes();
            state.play(action_of(play)).map_err(|_| ProblemError::Line)?;
        }
        Ok(state)
    }

    /// An ownership search for these solvers' stones.
    fn second_opinion(
        &self,
        state: &State,
        solvers: &[&LocalSolver],
        effort: &mut Effort,
    ) -> Option<OwnershipSearch> {
        let stones: Vec<Point> =
            solvers.iter().flat_map(|solver| solver.fight.question.points.clone()).collect();
        let is_near = |point| solvers.iter().any(|solver| solver.fight.region.vertex(point).is_some());
        let mut ownership = OwnershipSearch::new(self.network?, state, (&stones, 0.0), is_near)?;
        ownership.search(effort);
        Some(ownership)
    }

    /// The fate of the stones at `stone` if one side starts, with the `given` play or pass if there is one.
    pub fn fate(
        &self,
        config: &SolverConfig,
        stone: Point,
        (aim, first): (Aim, Side),
        given: Option<Option<Point>>,
        effort: &mut Effort,
    ) -> Result<GroupFate, ProblemError> {
        let mut solver = self.about(config, stone, (aim, first), &[])?;
        let found = self.status(&mut solver, given.as_slice(), effort);
        let Some(play) = given else { return found };
        // An illegal move achieves nothing.
        let (grade, action) = (solver.fight.start.at_best(first.other()), action_of(play));
        let failure =
            GroupFate { grade, value: grade.value(), certainty: Certainty::Estimated, action, play };
        Ok(found.map_or(failure, |found| GroupFate { action, play, ..found }))
    }

    /// The fate of the solver's stones after a `line` of moves from its start.
    pub(super) fn status(
        &self,
        solver: &mut LocalSolver,
        line: &[Option<Point>],
        effort: &mut Effort,
    ) -> Result<GroupFate, ProblemError> {
        let state = self.state_after(&solver.fight.question, line)?;
        // A network says what will become of stones, and not how many liberties they could get.
        let is_alone = self.network.is_none() || solver.fight.question.aim != Aim::Live;
        let verdict = effort.share(if is_alone { 0.95 } else { 0.5 }, |effort| solver.judge(line, effort));
        let (verdict, position) = verdict.zip(solver.fight.after_line(line)).ok_or(ProblemError::Line)?;
        let (own, is_sure) = (verdict.play, verdict.certainty > Certainty::Estimated);
        let has_choice =
            line.is_empty() && own.is_some() && verdict.grade != position.at_best(position.mover.other());
        if is_alone || is_sure && !has_choice {
            return Ok(conclude(&state, solver, verdict, effort));
        }
        let mut ownership = effort.share(0.6, |effort| self.second_opinion(&state, &[solver], effort));
        let (mut best, mut plays) = ((f32::MIN, verdict), vec![own]);
        plays.extend(favourites(ownership.as_ref()).into_iter().filter(|&play| play != own));
        for (at, &play) in plays.iter().enumerate() {
            let (gain, after) = (
                ownership.as_mut().and_then(|ownership| ownership.gain(play, VISITS, effort)),
                [line, &[play]].concat(),
            );
            let found = if play == own {
                blend(solver, line, verdict, gain)
            } else {
                let share = 0.9 / (plays.len() - at) as f32;
                let Some(found) = effort.share(share, |effort| solver.judge(&after, effort)) else {
                    continue;
                };
                // That the mover can do no better is known only from the start.
                let is_best = found.grade == position.at_best(position.mover);
                let certainty =
                    if is_best { found.certainty } else { found.certainty.min(verdict.certainty) };
                Verdict { certainty, play, ..blend(solver, &after, found, gain) }
            };
            // Of two moves that do the same, the one that keeps more is what a player would choose.
            let merit = position.mover.view(found.value)
                + gain.map_or(0.0, |gain| TIE * (gain.points + libm::logf(gain.visits as f32)));
            let is_sound = !is_sure || found.grade == verdict.grade && found.certainty >= verdict.certainty;
            if is_sound && merit > best.0 {
                best = (merit, found);
            }
        }
        Ok(conclude(&state, solver, best.1, effort))
    }

    /// With the owner of `own` to move: the grades of both dragons after the move that is best for both, and that move.
    pub fn race(
        &self,
        config: &SolverConfig,
        own: Point,
        other: Point,
        effort: &mut Effort,
    ) -> Result<([Grade; 2], Action), ProblemError> {
        let mut solvers = [
            self.about(config, own, (Aim::Live, Side::Owner), &[other])?,
            self.about(config, other, (Aim::Live, Side::Attacker), &[own])?,
        ];
        let state = self.state_after(&solvers[0].fight.question, &[])?;
        let mut ownership =
            effort.share(0.25, |effort| self.second_opinion(&state, &solvers.each_ref(), effort));
        let (mut plays, mut hopes) = (Vec::new(), Vec::new());
        for (solver, share) in solvers.iter_mut().zip([0.2, 0.25]) {
            let verdict =
                effort.share(share, |effort| solver.judge(&[], effort)).ok_or(ProblemError::Line)?;
            let moves =
                solver.moves(&solver.fight.start).into_iter().map(|rated| solver.fight.point(rated.choice));
            plays.push([verdict.play].into_iter().chain(moves).take(RACE_MOVES).collect::<Vec<_>>());
            hopes.push(verdict);
        }
        plays.push(favourites(ownership.as_ref()));
        // A pass comes first, so that it is the answer where no play does better.
        let mut tried = vec![None];
        for play in
            (0..RACE_MOVES).flat_map(|rank| [2, 1, 0].map(|at| plays[at].get(rank).copied().flatten()))
        {
            tried.extend(
                Some(play).filter(|play| !tried.contains(play) && state.check(action_of(*play)).is_ok()),
            );
        }
        let mut after = |at: usize, play, gain, share: f32, effort: &mut Effort| {
            // Where the play is a solver's own choice, a small share would add little to what it has read.
            let is_known = play == hopes[at].play && share < 0.1;
            match (!is_known)
                .then(|| effort.share(share, |effort| solvers[at].judge(&[play], effort)))
                .flatten()
            {
                Some(found) => blend(&solvers[at], &[play], found, gain),
                None => blend(&solvers[at], &[], hopes[at], gain),
            }
        };
        let mut best = (f32::MIN, None, None);
        for play in tried {
            let gain = ownership.as_mut().and_then(|ownership| ownership.gain(play, VISITS, effort));
            let [defence, attack] = [0, 1].map(|at| after(at, play, gain, 0.08, effort).value);
            if defence - attack > best.0 + 0.08 {
                best = (defence - attack, gain, play);
            }
        }
        let (_, gain, play) = best;
        let [defence, attack] =
            [(0, 0.5), (1, 1.0)].map(|(at, share)| after(at, play, gain, share, effort).grade);
        // Stones that are captured have still won if that leaves their captor dead.
        let by_attack =
            [Grade::Alive, Grade::GoodKo, Grade::BadKo, Grade::Dead, Grade::Dead][attack as usize];
        let defence = defence.max(by_attack);
        Ok(([defence, attack], legal_action(&state, &solvers[0], play.filter(|_| defence > Grade::Dead))))
    }
}

/// Takes the solver's `verdict` on a `state` to the referee.
pub(super) fn conclude(
    state: &State,
    solver: &LocalSolver,
    verdict: Verdict,
    effort: &mut Effort,
) -> GroupFate {
    let question = &solver.fight.question;
    if Certainty::most_in(state) == Certainty::Estimated
        && matches!(question.aim, Aim::Live | Aim::FiveLiberties)
        && question.points.iter().all(|&stone| state.board().stone(stone) == Some(question.owner))
        && let Some(action) = forced_capture(state, question, effort)
    {
        let (grade, certainty) = (Grade::Dead, Certainty::Proved);
        return GroupFate::new(Verdict { grade, value: grade.value(), certainty, ..verdict }, action);
    }
    GroupFate::new(verdict, legal_action(state, solver, verdict.play))
}

/// A fight lets a ko be retaken for a threat, and either side pass. The referee may ask for a play elsewhere instead.
fn legal_action(state: &State, solver: &LocalSolver, play: Option<Point>) -> Action {
    let is_near =
        |action: &Action| action.landings().iter().any(|&at| solver.fight.region.vertex(at).is_some());
    let elsewhere = || state.legal_actions().min_by_key(|action| (*action == Action::Swap, is_near(action)));
    let wanted = [action_of(play), Action::Pass].into_iter().find(|&action| state.check(action).is_ok());
    wanted.or_else(elsewhere).unwrap_or(Action::Pass)
}

fn favourites(ownership: Option<&OwnershipSearch>) -> Vec<Option<Point>> {
    ownership.iter().flat_map(|ownership| ownership.gains()).take(FAVOURITES).map(|gain| gain.play).collect()
}

/// Moves an estimated verdict after a `line` towards the network's forecast, as far as proofs leave room.
fn blend(solver: &LocalSolver, line: &[Option<Point>], verdict: Verdict, gain: Option<MoveGain>) -> Verdict {
    let (Some(gain), Some(position)) = (gain, solver.fight.after_line(line)) else { return verdict };
    let (forecast, [least, most]) =
        ((0.5 + STRETCH * gain.ownership(solver.fight.question.owner)).clamp(0.0, 1.0), verdict.bounds);
    let value =
        (verdict.value + SECOND_OPINION * (forecast - verdict.value)).clamp(least.value(), most.value());
    let is_ko = |grade| matches!(grade, Grade::BadKo | Grade::GoodKo);
    let grade = match solver.grade(&position, value) {
        // Two opinions that differ do not make a ko.
        grade if is_ko(grade) && !is_ko(verdict.grade) => position.likelier_win(value),
        grade => grade,
    };
    Verdict { value, grade: grade.clamp(least, most), ..verdict }
}
