//! Posing the position as a problem, and answering each try.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::CallError;
use super::connection::Caller;
use super::engine_pool::EnginePool;
use super::game_line::{GameLine, LineStep, check_length, check_points};
use crate::engine::Engine;
use crate::go::game::{Action, Event, Game};
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::solver::local::{Certainty, Grade};
use crate::solver::prover::Effort;
use crate::solver::tsumego::{AttemptResult, Problem, ProblemError};

/// The position, with the stones and the region that its markup names.
#[derive(Deserialize)]
pub struct PoseRequest {
    game: GameLine,
    stake: Vec<Point>,
    region: Vec<Point>,
}

#[derive(Serialize, Deserialize)]
pub struct ProblemTask {
    solver: Colour,
    stake: Vec<Point>,
    region: Vec<Point>,
    /// The best that the solver can do, as an index into [`Grade::ALL`].
    grade: usize,
    text: String,
}

#[derive(Deserialize)]
pub struct AnswerRequest {
    /// As it was posed.
    game: GameLine,
    task: ProblemTask,
    /// The moves since. The last is the solver's.
    steps: Vec<LineStep>,
}

#[derive(Serialize)]
pub struct AnswerView {
    /// `right` so far, `solved` or `wrong`.
    kind: &'static str,
    text: String,
    reply: Option<String>,
}

/// Runs `work` within the time and visits of one move.
fn with_effort<T>(
    game: &Game,
    engines: &EnginePool,
    caller: &Caller,
    work: impl FnOnce(&Engine, &mut Effort) -> Result<T, ProblemError>,
) -> Result<T, CallError> {
    let stop = || caller.has_left();
    Ok(engines
        .lend(game, caller, |engine| work(engine, &mut engine.options.effort(Instant::now(), &stop)))??)
}

/// The words that mark a result as only an estimate.
fn qualifier(certainty: Certainty) -> &'static str {
    if certainty == Certainty::Estimated { ", by kalpa's estimate" } else { "" }
}

pub fn pose(request: &PoseRequest, engines: &EnginePool, caller: &Caller) -> Result<ProblemTask, CallError> {
    let game = request.game.replay()?;
    check_points(game.topology(), request.stake.iter().chain(&request.region).copied())?;
    let (state, region) = (game.state(), &request.region[..]);
    let stake: Vec<Point> =
        request.stake.iter().copied().filter(|&point| !state.board().is_empty(point)).collect();
    let solution = with_effort(&game, engines, caller, |engine, effort| {
        Problem { stake: &stake, region, network: engine.network_for(state.rules()), ..Problem::new(state)? }
            .solve(&engine.reader(), effort)
    })?;
    let (solver, owner, qualifier) = (solution.mover, solution.owner, qualifier(solution.certainty));
    let aim = match (solution.grade, solver == owner) {
        (Grade::Dead, false) => "and kill the marked stones".to_owned(),
        (Grade::Alive | Grade::Seki, true) => "and save the marked stones".to_owned(),
        (Grade::BadKo | Grade::GoodKo, _) => "and make a ko for the marked stones".to_owned(),
        (Grade::Seki, false) => "and leave the marked stones no more than a seki".to_owned(),
        (Grade::Dead, true) | (Grade::Alive, false) => {
            return Err(CallError(format!(
                "there is nothing to solve{qualifier}: whatever {solver} plays, {}",
                solution.outcome()
            )));
        }
    };
    let text = format!("{solver} to play {aim}.");
    Ok(ProblemTask {
        solver,
        stake: solution.stake,
        region: region.to_vec(),
        grade: solution.grade as usize,
        text,
    })
}

pub fn answer(
    request: &AnswerRequest,
    engines: &EnginePool,
    caller: &Caller,
) -> Result<AnswerView, CallError> {
    let (posed, ProblemTask { stake, region, grade, solver, .. }) = (request.game.replay()?, &request.task);
    check_points(posed.topology(), stake.iter().chain(region).copied())?;
    check_length(request.steps.len())?;
    let wanted = *Grade::ALL.get(*grade).ok_or_else(|| CallError::new("no such outcome"))?;
    let (mut game, mut line) = (posed.clone(), Vec::new());
    for step in &request.steps {
        line.push(match step.event(game.topology(), *solver)? {
            Event::Move { action: Action::Place(point), .. } => Some(point),
            Event::Move { action: Action::Pass, .. } => None,
            _ => return Err(ProblemError::Line.into()),
        });
        step.apply(&mut game)?;
    }
    let AttemptResult { outcome, certainty, is_right, reply } =
        with_effort(&posed, engines, caller, |engine, effort| {
            let (state, network) = (posed.state(), engine.network_for(posed.rules()));
            Problem { stake, region, network, ..Problem::new(state)? }.answer(
                &engine.reader(),
                &line,
                wanted,
                effort,
            )
        })?;
    let (reply, qualifier) =
        (reply.map(|point| game.topology().name(point).to_owned()), qualifier(certainty));
    let (kind, text) = match &reply {
        Some(_) if is_right => ("right", format!("right so far{qualifier}.")),
        None if is_right => ("solved", format!("solved{qualifier}: {outcome}.")),
        Some(reply) => ("wrong", format!("wrong{qualifier}. After {reply}, {outcome}.")),
        None => ("wrong", format!("wrong{qualifier}: {outcome}.")),
    };
    Ok(AnswerView { kind, text, reply })
}
