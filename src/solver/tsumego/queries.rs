//! The judge of given stones: can they be taken, saved or joined, and who wins a race.
//!
//! Every question goes through [`Problem::status`]. It proves what it can under the rules in force, estimates the rest with
//! both networks, and answers with a legal action.

use super::capture::forced_capture;
use super::comparison::{ASKED_SIZE, ComparedMove, Reading, compare};
pub use super::dragons::dragons;
use super::ownership_search::OwnershipSearch;
use super::{Problem, ProblemError, action_of};
use crate::go::game::{Action, State};
use crate::go::topology::Point;
use crate::solver::local::{
    Aim, Certainty, Fight, Grade, LocalSolver, Question, Side, SolverConfig, Verdict,
};
use crate::solver::prover::Effort;

/// In a race, a play must improve on a pass by this much of one dragon's value.
const PASS_MARGIN: f32 = 0.08;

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

    /// An ownership search near the stones in these `fights`. Unless those were asked about, it weighs all stones.
    pub(super) fn second_opinion(
        &self,
        state: &State,
        fights: &[&Fight],
        are_asked: bool,
        effort: &mut Effort,
    ) -> Option<OwnershipSearch> {
        let stones: Vec<Point> = fights.iter().flat_map(|fight| fight.question.points.clone()).collect();
        let is_near = |point| fights.iter().any(|fight| fight.region.vertex(point).is_some());
        let mut ownership =
            OwnershipSearch::new(self.network?, state, are_asked.then_some(&stones[..]), is_near)?;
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
        let failure = Verdict::of(solver.fight.start.at_best(first.other()), Certainty::Estimated);
        let action = action_of(play);
        Ok(found.map_or(GroupFate::new(failure, action), |found| GroupFate { action, play, ..found }))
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
        let share = if is_alone { 0.95 } else { 0.5 };
        let reading = effort.share(share, |effort| Reading::new(solver, line, None, effort))?;
        let Reading { best: own, position, .. } = reading;
        let is_sure = own.certainty > Certainty::Estimated;
        let has_choice =
            line.is_empty() && own.play.is_some() && own.grade != position.at_best(position.mover.other());
        if is_alone || is_sure && !has_choice {
            return Ok(conclude(&state, solver, own, effort));
        }
        // Of two moves that do the same, the one that keeps more is what a player would choose.
        let mut ownership =
            effort.share(0.5, |effort| self.second_opinion(&state, &[&reading.solver.fight], true, effort));
        let moves = effort.share(0.9, |effort| compare(&state, &mut [reading], &mut ownership, &[], effort));
        let is_sound =
            |found: &Verdict| !is_sure || found.grade == own.grade && found.certainty >= own.certainty;
        let best = moves.iter().map(|compared| compared.verdicts[0]).find(is_sound).unwrap_or(own);
        Ok(conclude(&state, solver, best, effort))
    }

    /// With the owner of `own` to move: the grades of both dragons after the move that is best for both, and that move.
    pub fn race(
        &self,
        config: &SolverConfig,
        own: Point,
        other: Point,
        effort: &mut Effort,
    ) -> Result<([Grade; 2], Action), ProblemError> {
        let mut ours = self.about(config, own, (Aim::Live, Side::Owner), &[other])?;
        let mut theirs = self.about(config, other, (Aim::Live, Side::Attacker), &[own])?;
        let state = self.state_after(&ours.fight.question, &[])?;
        let mut ownership = effort
            .share(0.25, |effort| self.second_opinion(&state, &[&ours.fight, &theirs.fight], true, effort));
        let mut readings = [
            effort.share(0.2, |effort| Reading::new(&mut theirs, &[], None, effort))?,
            effort.share(0.25, |effort| Reading::new(&mut ours, &[], None, effort))?,
        ];
        let moves =
            effort.share(0.65, |effort| compare(&state, &mut readings, &mut ownership, &[None], effort));
        let is_enough = |pass: &&ComparedMove| {
            pass.play.is_none() && pass.merit + PASS_MARGIN * ASKED_SIZE > moves[0].merit
        };
        let &ComparedMove { play, gain, .. } = moves.iter().find(is_enough).unwrap_or(&moves[0]);
        let [attack, defence] = [(0, 0.5), (1, 1.0)]
            .map(|(at, share)| effort.share(share, |effort| readings[at].after(play, gain, effort)).grade);
        // Stones that are captured have still won if that leaves their captor dead.
        let by_attack =
            [Grade::Alive, Grade::GoodKo, Grade::BadKo, Grade::Dead, Grade::Dead][attack as usize];
        let defence = defence.max(by_attack);
        Ok(([defence, attack], legal_action(&state, &ours, play.filter(|_| defence > Grade::Dead))))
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
        return GroupFate::new(Verdict::of(Grade::Dead, Certainty::Proved), action);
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
