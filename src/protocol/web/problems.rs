//! Posing the position as a problem, and answering each try: by the record's own solution if it has one, and otherwise
//! by the solver.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::CallError;
use super::connection::Caller;
use super::engine_pool::EnginePool;
use super::game_line::{GameLine, LineStep, check_length, check_points};
use super::game_tree::{self, Markup};
use crate::engine::Engine;
use crate::engine::review::{self, Lesson};
use crate::go::board::Board;
use crate::go::game::{Action, Event, Game, State};
use crate::go::records::Tree;
use crate::go::rules::{Colour, Rules};
use crate::go::topology::{Point, Topology};
use crate::solver::local::{Certainty, Grade};
use crate::solver::prover::Effort;
use crate::solver::tsumego::queries::dragons;
use crate::solver::tsumego::{
    AttemptResult, Book, BookAnswer, Problem, ProblemError, ProblemRecord, Solution,
};

/// The most moves of a wrong line that are spelled out.
const LINE_SHOWN: usize = 12;

/// Where a problem's own solution may be.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Source {
    /// After a node that no move leads to, in the record as it was read.
    Record { text: String, node: usize },
    /// In the lesson about this game's last move.
    Lesson { game: GameLine, lesson: Box<Lesson> },
}

/// The position, with the stones and the region that its markup names.
#[derive(Deserialize)]
pub struct PoseRequest {
    game: GameLine,
    source: Option<Source>,
    stake: Vec<Point>,
    region: Vec<Point>,
    /// A stone of the group that the user has chosen instead.
    chosen: Option<Point>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProblemTask {
    solver: Colour,
    stake: Vec<Point>,
    region: Vec<Point>,
    /// The best that the solver can do, as an index into [`Grade::ALL`]. `None` if the problem has its own solution, or
    /// nothing to solve.
    grade: Option<usize>,
    text: String,
    /// The headline, if there is nothing to solve.
    #[serde(skip_deserializing)]
    settled: Option<&'static str>,
}

#[derive(Deserialize)]
pub struct AnswerRequest {
    /// As it was posed.
    game: GameLine,
    source: Option<Source>,
    task: ProblemTask,
    /// The moves since. The last is the solver's.
    steps: Vec<LineStep>,
}

#[derive(Serialize)]
pub struct AnswerView {
    /// `right` so far, `solved`, `wrong`, or `unlisted` for a try that is only known not to be in the solution.
    kind: &'static str,
    text: String,
    replies: Vec<String>,
    marks: Vec<Markup>,
}

impl Source {
    fn book(&self, state: &State) -> Result<Option<Book>, CallError> {
        let (tree, start) = match self {
            Self::Record { text, node } => {
                let tree = game_tree::tree_of(text)?;
                let record = ProblemRecord::read(&tree, &Rules::default().into(), None, None);
                let start = tree.nodes().nth(*node).filter(|_| record.is_ok_and(|record| !record.is_game));
                (tree, start)
            }
            Self::Lesson { game, lesson } => {
                let game = game.replay()?;
                let lesson = Lesson { event: game.events().len().saturating_sub(1), ..(**lesson).clone() };
                let tree: Tree = review::problem(&game, &lesson)
                    .ok_or_else(|| CallError::new("the lesson does not fit the game"))?;
                let task = tree.main_line().find(|&node| tree[node].has("C"));
                (tree, task)
            }
        };
        Ok(start.and_then(|start| Book::read(tree, start, state.to_move(), state.topology())))
    }
}

fn book_in(source: Option<&Source>, state: &State) -> Result<Option<Book>, CallError> {
    source.map_or(Ok(None), |source| source.book(state))
}

/// The solver at one position. Each question gets the time and visits of one move.
struct Judge<'a> {
    engine: &'a Engine,
    state: &'a State,
    region: &'a [Point],
    caller: &'a Caller,
}

impl Judge<'_> {
    fn ask<T>(
        &self,
        stake: &[Point],
        question: impl FnOnce(Problem, &mut Effort) -> Result<T, ProblemError>,
    ) -> Result<T, ProblemError> {
        let (network, stop) = (self.engine.network_for(self.state.rules()), || self.caller.has_left());
        let problem = Problem { stake, region: self.region, network, ..Problem::new(self.state)? };
        question(problem, &mut self.engine.options.effort(Instant::now(), &stop))
    }

    fn solve(&self, stake: &[Point]) -> Result<Solution, ProblemError> {
        self.ask(stake, |problem, effort| problem.solve(&self.engine.reader(), effort))
    }

    fn attempt(
        &self,
        stake: &[Point],
        line: &[Option<Point>],
        wanted: Grade,
    ) -> Result<AttemptResult, ProblemError> {
        self.ask(stake, |problem, effort| problem.answer(&self.engine.reader(), line, wanted, effort))
    }

    /// The solver takes it that a problem has a solution unless it can prove otherwise. This gives how sure it is that
    /// playing elsewhere does as well all the same, if it seems to.
    fn doubt(&self, solution: &Solution) -> Option<Certainty> {
        let passed = self.attempt(&solution.stake, &[None], solution.grade).ok()?;
        passed.is_right.then_some(passed.certainty.min(solution.certainty))
    }

    /// Nobody has vouched that a move matters to this group, so an estimate may say that none does.
    fn examine(&self, group: &[Point]) -> Result<Solution, ProblemError> {
        let mut solution = self.solve(group)?;
        if let Some(certainty) = solution.is_urgent.then(|| self.doubt(&solution)).flatten() {
            (solution.is_urgent, solution.certainty) = (false, certainty);
        }
        Ok(solution)
    }

    /// About the stones whose fate depends on the move or, if none seem to, about those that are most shut in.
    fn guess(&self) -> Result<Solution, ProblemError> {
        let first = self.solve(&[])?;
        let enclosed = most_enclosed(self.state.board()).filter(|group| *group != first.stake);
        let Some(group) = enclosed.filter(|_| !first.is_urgent || self.doubt(&first).is_some()) else {
            return Ok(first);
        };
        let second = self.examine(&group)?;
        // It takes more than estimates to tell somebody that their problem is none.
        let is_mere_estimate = !second.is_urgent && second.certainty == Certainty::Estimated;
        Ok(if first.is_urgent && is_mere_estimate { first } else { second })
    }
}

/// The group that has the least room for its size, where its room is all that it can reach past no enemy stone.
fn most_enclosed(board: &Board) -> Option<Vec<Point>> {
    let room_per_stone = |group: &Vec<Point>| {
        let (mut reached, mut is_seen, mut at) = (vec![group[0]], vec![false; board.cells().len()], 0);
        is_seen[group[0] as usize] = true;
        while let Some(&point) = reached.get(at) {
            for &near in board.topology().neighbours(point) {
                let is_open = board.is_empty(near) || board.stone(near) == board.stone(group[0]);
                if is_open && !std::mem::replace(&mut is_seen[near as usize], true) {
                    reached.push(near);
                }
            }
            at += 1;
        }
        100 * reached.len() / group.len()
    };
    dragons(board).into_iter().min_by_key(room_per_stone)
}

/// The words that mark a result as only an estimate.
fn qualifier(certainty: Certainty) -> &'static str {
    if certainty == Certainty::Estimated { ", by kalpa's estimate" } else { "" }
}

pub fn pose(request: &PoseRequest, engines: &EnginePool, caller: &Caller) -> Result<ProblemTask, CallError> {
    let game = request.game.replay()?;
    let (state, region) = (game.state(), &request.region[..]);
    check_points(game.topology(), request.stake.iter().chain(region).chain(&request.chosen).copied())?;
    let stake = request.stake.iter().copied().filter(|&point| !state.board().is_empty(point)).collect();
    let (solver, text) = (state.to_move(), format!("{} to play.", state.to_move()));
    let plain = ProblemTask { solver, stake, region: region.to_vec(), grade: None, text, settled: None };
    match (book_in(request.source.as_ref(), state)?, &request.source) {
        (Some(book), Some(Source::Lesson { .. })) => {
            let (stake, text) = (book.start().points("MA", game.topology())?, book.start().get("C"));
            return Ok(ProblemTask { stake, text: text.unwrap_or_default(), ..plain });
        }
        (Some(_), _) => return Ok(plain),
        (None, _) => {}
    }
    let chosen = request.chosen.and_then(|at| dragons(state.board()).into_iter().find(|it| it.contains(&at)));
    let solution = engines.lend(&game, caller, |engine| {
        let judge = Judge { engine, state, region, caller };
        match &chosen {
            Some(group) => judge.examine(group),
            None if plain.stake.is_empty() => judge.guess(),
            None => judge.solve(&plain.stake),
        }
    })?;
    Ok(match solution {
        Ok(solution) => task_of(solution, plain),
        Err(cause) => ProblemTask { text: format!("{cause}."), settled: Some("No problem here"), ..plain },
    })
}

fn task_of(solution: Solution, plain: ProblemTask) -> ProblemTask {
    let (solver, qualifier) = (solution.mover, qualifier(solution.certainty));
    let (aim, headline, status) = match solution.grade {
        Grade::Dead => ("kill the marked stones", "Already dead", "already dead"),
        Grade::Alive => ("save the marked stones", "Already alive", "already alive"),
        Grade::Seki if solver == solution.owner => {
            ("save the marked stones", "Already alive", "already alive in seki")
        }
        Grade::Seki => {
            ("leave the marked stones no more than a seki", "Already alive", "already alive in seki")
        }
        Grade::BadKo | Grade::GoodKo => ("make a ko for the marked stones", "Already a ko", "already in ko"),
    };
    let (text, settled, grade) = match solution.caveat() {
        Some(caveat) => {
            (format!("the marked stones are {status}{qualifier}: {caveat}."), Some(headline), None)
        }
        None => (format!("{solver} to play and {aim}."), None, Some(solution.grade as usize)),
    };
    ProblemTask { stake: solution.stake, grade, text, settled, ..plain }
}

pub fn answer(
    request: &AnswerRequest,
    engines: &EnginePool,
    caller: &Caller,
) -> Result<AnswerView, CallError> {
    let (posed, ProblemTask { stake, region, grade, solver, .. }) = (request.game.replay()?, &request.task);
    let (state, topology) = (posed.state(), posed.topology());
    check_points(topology, stake.iter().chain(region).copied())?;
    check_length(request.steps.len())?;
    let line = moves_of(&request.steps, &posed, *solver)?;
    let stones: Result<Vec<Option<Point>>, ProblemError> = line
        .iter()
        .map(|&(_, action)| match action {
            Action::Place(point) => Ok(Some(point)),
            Action::Pass => Ok(None),
            _ => Err(ProblemError::Line),
        })
        .collect();
    if let Some(grade) = *grade {
        let (wanted, stones) =
            (*Grade::ALL.get(grade).ok_or_else(|| CallError::new("no such outcome"))?, stones?);
        let attempt =
            |engine: &mut Engine| Judge { engine, state, region, caller }.attempt(stake, &stones, wanted);
        return Ok(solvers_answer(engines.lend(&posed, caller, attempt)??, topology));
    }
    let book = book_in(request.source.as_ref(), state)?
        .ok_or_else(|| CallError::new("there is nothing to solve"))?;
    if let Some(answer) = book.answer(&line) {
        return Ok(books_answer(&answer, topology));
    }
    let is_lesson = matches!(request.source, Some(Source::Lesson { .. }));
    // The solver has a say only if it sees the same problem, which it shows by finding the same first move.
    let second_opinion = |engine: &mut Engine| {
        let (judge, stones) = (Judge { engine, state, region, caller }, stones.ok()?);
        let solution = (!is_lesson || !stake.is_empty()).then(|| judge.solve(stake))?.ok()?;
        let agrees = solution.is_urgent && book.first_moves().iter().any(|it| solution.moves.contains(it));
        let attempt = agrees.then(|| judge.attempt(&solution.stake, &stones, solution.grade))?.ok()?;
        // Only a proof about the problem's own stones adds to its solution.
        (!attempt.is_right || !stake.is_empty() && attempt.certainty > Certainty::Estimated)
            .then_some(attempt)
    };
    let unlisted =
        if is_lesson { "among the moves that the review found" } else { "in the record's solution" };
    Ok(match engines.lend(&posed, caller, second_opinion)? {
        Some(attempt) => solvers_answer(attempt, topology),
        None => {
            let text = format!("that move is not {unlisted}.");
            AnswerView { kind: "unlisted", text, replies: Vec::new(), marks: Vec::new() }
        }
    })
}

/// The steps as moves, if they can be played.
fn moves_of(steps: &[LineStep], posed: &Game, solver: Colour) -> Result<Vec<(Colour, Action)>, CallError> {
    let (mut game, mut line) = (posed.clone(), Vec::new());
    for step in steps {
        let Event::Move { colour, action, .. } = step.event(game.topology(), solver)? else {
            return Err(ProblemError::Line.into());
        };
        step.apply(&mut game)?;
        line.push((colour, action));
    }
    Ok(line)
}

fn solvers_answer(attempt: AttemptResult, topology: &Topology) -> AnswerView {
    let AttemptResult { outcome, certainty, is_right, reply } = attempt;
    let (reply, qualifier) = (reply.map(|point| topology.name(point).to_owned()), qualifier(certainty));
    let (kind, text) = match &reply {
        Some(_) if is_right => ("right", format!("right so far{qualifier}.")),
        None if is_right => ("solved", format!("solved{qualifier}: {outcome}.")),
        Some(reply) => ("wrong", format!("wrong{qualifier}. After {reply}, {outcome}.")),
        None => ("wrong", format!("wrong{qualifier}: {outcome}.")),
    };
    AnswerView { kind, text, replies: Vec::from_iter(reply), marks: Vec::new() }
}

fn books_answer(answer: &BookAnswer, topology: &Topology) -> AnswerView {
    let (kind, verdict) = match (answer.is_right, answer.is_solved) {
        (_, true) => ("solved", "that is the record's solution."),
        (true, false) => ("right", "right so far."),
        (false, false) => ("wrong", "the record has that as a wrong line."),
    };
    let name = |&(_, action): &(Colour, Action)| action.name(topology);
    let rest: Vec<String> = answer.rest.iter().take(LINE_SHOWN).map(name).collect();
    let mut lines: Vec<String> = answer.nodes.iter().flat_map(|node| node.values("C")).collect();
    lines.retain(|line| !line.trim().is_empty());
    if lines.is_empty() {
        lines.push(verdict.to_owned());
    }
    lines.extend((!rest.is_empty()).then(|| format!("The line goes on {}.", rest.join(" "))));
    // The marks are those of the position that stays on the board.
    let mut moves = answer.nodes.iter().filter(|node| node.moves().next().is_some());
    let marks = moves.nth(answer.replies.len()).map(|node| game_tree::marks_of(node, topology));
    let replies = answer.replies.iter().map(name).collect();
    AnswerView { kind, text: lines.join("\n"), replies, marks: marks.unwrap_or_default() }
}
