//! A lesson as a problem, in the form that problem sites and the web board read.

use super::budget::Share;
use super::lesson::{Kind, Lesson, LifeStatus, game_before, moves, parsed};
use super::sentence::player;
use crate::engine::Engine;
use crate::go::game::{Action, Game, Setup, State};
use crate::go::records::{self, NodeId, Tree};
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::solver::local::Certainty;
use crate::solver::prover::Stop;
use crate::solver::tsumego::{Problem, ProblemRecord};

/// The shares for solving a problem, and again for writing out its variations.
const SOLVING: f32 = 4.0;

/// The position before the lesson's move, with a `RIGHT` line for each answer and a `WRONG` one for the move played. `None`
/// if the lesson does not fit the game.
pub fn problem(game: &Game, lesson: &Lesson) -> Option<Tree> {
    let posed = Posed::new(game, lesson)?;
    Some(posed.complete(records::to_tree(&posed.game)))
}

/// [`problem`], and where the lesson is proved, also the solver's defences and its refutations of other natural moves.
pub fn problem_with_defences(game: &Game, lesson: &Lesson, engine: &Engine, stop: Stop) -> Option<Tree> {
    let posed = Posed::new(game, lesson)?;
    let solved = posed.solution_tree(engine, stop);
    Some(posed.complete(solved.unwrap_or_else(|| records::to_tree(&posed.game))))
}

struct Posed<'a> {
    lesson: &'a Lesson,
    played: Action,
    /// At the problem's position.
    game: Game,
    /// The stones whose fate the problem is about.
    stake: Vec<Point>,
    latest: Vec<Point>,
}

impl<'a> Posed<'a> {
    fn new(game: &Game, lesson: &'a Lesson) -> Option<Self> {
        let played = moves(game).find(|played| played.event == lesson.event).filter(|_| lesson.fits(game))?;
        let state = played.position(game);
        let is_fight = lesson.fate.is_some_and(|fate| fate.better != fate.played);
        let stake = lesson.stones.iter().filter_map(|name| game.topology().point(name)).filter(|_| is_fight);
        Some(Self {
            lesson,
            played: played.action,
            game: diagram(game, &state).unwrap_or_else(|| game_before(game, lesson.event)),
            stake: stake.collect(),
            latest: state.recent_actions().take(1).flat_map(|(_, action)| action.landings()).collect(),
        })
    }

    /// `None` unless the solver proves a solution that agrees with the lesson.
    fn solution_tree(&self, engine: &Engine, stop: Stop) -> Option<Tree> {
        let is_read = self.lesson.certainty > Certainty::Estimated && !self.stake.is_empty();
        let state = Some(self.game.state()).filter(|_| is_read && self.game.events().is_empty())?;
        let (problem, share) =
            (Problem { stake: &self.stake, ..Problem::new(state).ok()? }, Share::of(&engine.options));
        let mut solution = problem.solve(&engine.reader(), &mut share.effort(SOLVING, stop)).ok()?;
        let answers = self.answers();
        if !solution.is_urgent
            || solution.certainty == Certainty::Estimated
            || solution.moves.contains(&self.played)
            || !solution.moves.iter().any(|action| answers.contains(action))
        {
            return None;
        }
        let others: Vec<Action> = solution.moves.iter().copied().filter(|it| !answers.contains(it)).collect();
        solution.moves = [answers, others].concat();
        let record =
            ProblemRecord::read(&records::to_tree(&self.game), &self.game.rules().clone().into(), None, None);
        Some(solution.solution_tree(&problem, &record.ok()?, &mut share.effort(SOLVING, stop)))
    }

    fn answers(&self) -> Vec<Action> {
        self.lesson.answers.iter().filter_map(|name| Action::parse(name, self.game.topology())).collect()
    }

    /// Adds the task, and each of the lesson's lines whose first move the tree lacks.
    fn complete(&self, mut tree: Tree) -> Tree {
        let (lesson, topology) = (self.lesson, self.game.topology());
        let start = if self.game.events().is_empty() {
            Tree::ROOT
        } else {
            tree.main_line().last().unwrap_or(Tree::ROOT)
        };
        tree.root_mut().set("GN", format!("Move {}", lesson.number));
        if start == Tree::ROOT {
            tree[start].set("PL", lesson.colour.initial().to_string());
        }
        tree[start].set("C", self.task());
        tree[start].set_points("MA", topology, &self.stake);
        let latest: Vec<Point> = self.latest.iter().copied().filter(|at| !self.stake.contains(at)).collect();
        tree[start].set_points("CR", topology, &latest);

        let better = parsed(&lesson.better, topology).unwrap_or_default();
        let others = self.answers().into_iter().map(|action| vec![(lesson.colour, action)]);
        for line in [better].into_iter().chain(others) {
            self.add_line(&mut tree, start, &line, ("TE", "RIGHT"));
        }
        let punishment = parsed(&lesson.punishment, topology).unwrap_or_default();
        let line = [&[(lesson.colour, self.played)], &punishment[..]].concat();
        self.add_line(&mut tree, start, &line, ("BM", "WRONG"));
        tree
    }

    fn add_line(
        &self,
        tree: &mut Tree,
        start: NodeId,
        line: &[(Colour, Action)],
        (mark, word): (&str, &str),
    ) {
        let (topology, (mover, first)) = (self.game.topology(), line[0]);
        if records::find_move(tree, start, topology, mover, first).is_some() {
            return;
        }
        // A search's line is only one way to go on, so nobody is asked to guess the rest of it.
        let first = records::add_move(tree, start, topology, mover, first);
        tree[first].set(mark, "1");
        let is_right = mark == "TE";
        let rest = line[1..].iter().filter(|_| !is_right);
        let last = rest
            .fold(first, |node, &(colour, action)| records::add_move(tree, node, topology, colour, action));
        let lines = self.lesson.lines().into_iter().take(usize::from(is_right && line.len() > 1));
        // The rest of the sentence is about the game.
        let reason = self.lesson.sentence.split_inclusive(". ").next().unwrap_or_default();
        let text = [format!("{word}. {}", reason.trim_end())].into_iter().chain(lines);
        tree[last].set("C", text.collect::<Vec<_>>().join("\n"));
    }

    fn task(&self) -> String {
        let Lesson { colour, kind, fate, .. } = *self.lesson;
        let aim = match (fate.filter(|_| !self.stake.is_empty()).map(|fate| fate.better), kind) {
            (Some(LifeStatus::Unsettled), _) => " and give the marked stones a chance.",
            (Some(LifeStatus::Ko), _) => " and make a ko for the marked stones.",
            (Some(LifeStatus::Dead), Kind::MissedKill) => " and kill the marked stones.",
            (Some(LifeStatus::Dead), _) => " and capture the marked stones.",
            (Some(_), _) => " and save the marked stones.",
            (None, Kind::MissedWin) => " and win.",
            (None, _) => ". Find the best move.",
        };
        format!("{} to play{aim}", player(colour))
    }
}

/// The position as stones that are set up. `None` if a variant has more to it than that, such as half a turn.
fn diagram(game: &Game, state: &State) -> Option<Game> {
    let (topology, turn) = (state.topology(), state.turn());
    let stones = topology.points().filter_map(|point| Some((point, state.board().stone(point)?))).collect();
    let (mut diagram, to_move) = (Game::new(game.rules().clone()).ok()?, state.to_move());
    let number = if game.is_ordinary() { 1 } else { turn.number };
    diagram.set_up(Setup { stones, to_move, turn: number, prisoners: turn.prisoners, handicap: 0 }).ok()?;
    let is_whole = diagram.state().legal_actions().count() == state.legal_actions().count()
        && diagram.state().stones_left() == state.stones_left()
        && topology.points().all(|point| diagram.state().holder(point) == state.holder(point));
    (game.is_ordinary() || is_whole).then_some(diagram)
}
