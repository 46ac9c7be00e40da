//! A solution as a record to study: the right moves with the main defences, and a refutation of each natural wrong one.

use rustc_hash::FxHashMap;

use super::{LINE_MOVES, LifeOutcome, Problem, ProblemRecord, Solution, Variation, action_of};
use crate::go::game::{Action, Game, Setup};
use crate::go::records::{Tree, add_move, to_tree};
use crate::go::topology::Point;
use crate::solver::local::{Certainty, Grade};
use crate::solver::prover::Effort;

/// The most wrong moves that are refuted, and the most defences to a right one. The reader's likeliest are taken for the
/// natural ones.
const WRONG_MOVES: usize = 6;
const DEFENCES: usize = 3;
/// The most plays that are looked at, besides, in the hope that they are defences.
const SPARE_TRIES: usize = 2;

impl Solution {
    /// The likeliest plays after a `line`.
    fn natural_plays(&mut self, line: &[Option<Point>], effort: &mut Effort) -> Vec<Point> {
        let Some(position) = self.solver.fight.after_line(line) else { return Vec::new() };
        self.solver.estimate(&position, 0, effort);
        let mut natural = self.solver.moves(&position);
        natural.sort_by(|a, b| b.prior.total_cmp(&a.prior));
        natural.iter().filter_map(|rated| self.solver.fight.point(rated.choice)).collect()
    }

    /// The continuations of a `line` whose last move secures `grade`, with up to `width` tries by the loser, and fewer later.
    /// A line is decided, and ends, when no likely try needs an answer.
    fn continuations(
        &mut self,
        problem: &Problem,
        line: Variation,
        (grade, width): (Grade, usize),
        effort: &mut Effort,
    ) -> Vec<Variation> {
        let first = self.solver.fight.question.first;
        let loser = if line.len().is_multiple_of(2) { first } else { first.other() };
        let (mut lines, mut left) = (Vec::new(), width);
        for play in self.natural_plays(&line, effort).into_iter().take(width + SPARE_TRIES) {
            if left == 0 || line.len() + 2 > LINE_MOVES || effort.is_spent() {
                break;
            }
            let mut after = |rest: &[Option<Point>], share: f32, effort: &mut Effort| {
                effort
                    .share(share, |effort| problem.status(&mut self.solver, &[&line, rest].concat(), effort))
            };
            if !after(&[Some(play), None], 0.08, effort)
                .is_ok_and(|ignored| loser.prefers(ignored.grade, grade))
            {
                continue;
            }
            let answer =
                after(&[Some(play)], 0.3 / left as f32, effort).ok().filter(|found| found.grade == grade);
            let Some(answer) = answer.and_then(|found| found.play) else { continue };
            let (longer, later) =
                ([&line[..], &[Some(play), Some(answer)]].concat(), (grade, (width - 1).max(1)));
            lines.extend(
                effort.share(1.0 / left as f32, |effort| self.continuations(problem, longer, later, effort)),
            );
            left -= 1;
        }
        if lines.is_empty() { vec![line] } else { lines }
    }

    /// The lines that start with `action`, whether it is right, and its outcome. `None` if it is neither among the
    /// solution's moves nor worse than they are.
    fn variations(
        &mut self,
        problem: &Problem,
        action: Action,
        effort: &mut Effort,
    ) -> Option<(Vec<Vec<Action>>, bool, Grade, Certainty)> {
        let is_given = self.is_urgent && self.moves.contains(&action);
        // What a fight cannot follow, such as a pair or a long turn, stands by itself.
        let alone = is_given.then(|| (vec![vec![action]], true, self.grade, self.certainty));
        let (first, play) = match action {
            Action::Place(play) if problem.state.stones_left() == 1 => {
                (self.solver.fight.question.first, Some(play))
            }
            _ => return alone,
        };
        let found = effort.share(0.4, |effort| problem.status(&mut self.solver, &[play], effort)).ok()?;
        let is_sure = is_given && self.certainty > found.certainty;
        let (grade, certainty) =
            if is_sure { (self.grade, self.certainty) } else { (found.grade, found.certainty) };
        let is_wrong =
            first.prefers(self.grade, grade) || grade == self.solver.fight.start.at_best(first.other());
        let lines = match found.play {
            None if is_wrong => vec![vec![play]],
            answer if is_wrong => self.continuations(problem, vec![play, answer], (grade, 1), effort),
            _ if is_given => self.continuations(problem, vec![play], (grade, DEFENCES), effort),
            _ => return None,
        };
        let lines = lines.into_iter().map(|line| line.into_iter().map(action_of).collect()).collect();
        Some((lines, !is_wrong, grade, certainty))
    }

    /// `RIGHT` and `WRONG` end the lines, as problem sites and their programs expect.
    pub fn solution_tree(&mut self, problem: &Problem, record: &ProblemRecord, effort: &mut Effort) -> Tree {
        let (mut game, topology): (Game, _) = (record.game.clone(), record.state.topology());
        let stones = topology.points().filter_map(|point| Some((point, record.state.board().stone(point)?)));
        let setup =
            Setup { stones: stones.collect(), to_move: self.mover, ..Setup::empty(record.game.rules()) };
        let mut tree = to_tree(if game.set_up(setup).is_ok() { &game } else { &record.game });
        let root = tree.main_line().last().unwrap_or(Tree::ROOT);
        let caveat = self.caveat().map_or(String::new(), |caveat| format!("{caveat}; "));
        tree[root].set("PL", self.mover.initial().to_string());
        tree[root].set_points("MA", topology, &self.stake);
        tree[root]
            .set("C", format!("{} to play: {caveat}{} ({})", self.mover, self.outcome(), self.certainty));

        let natural = self.natural_plays(&[], effort).into_iter().map(Action::Place);
        let others = natural.filter(|action| !self.moves.contains(action)).take(WRONG_MOVES);
        let (firsts, mut nodes) =
            (Vec::from_iter(self.moves.iter().copied().chain(others)), FxHashMap::default());
        for (at, &first) in firsts.iter().enumerate() {
            let share = if at == 0 { 0.4 } else { 1.0 / (firsts.len() - at) as f32 };
            let Some((lines, is_right, grade, certainty)) =
                effort.share(share, |effort| self.variations(problem, first, effort))
            else {
                continue;
            };
            // Where no move works, the best try may still be the answer, by threatening two things at once.
            let (mark, value, word) = match (is_right, at) {
                (true, _) => ("TE", "1", "RIGHT"),
                (false, 0) => ("IT", "", "Try"),
                (false, _) => ("BM", "1", "WRONG"),
            };
            for line in lines {
                let (mut node, mut colour) = (root, self.mover);
                for (at, &action) in line.iter().enumerate() {
                    let add = || add_move(&mut tree, node, topology, colour, action);
                    node = *nodes.entry(line[..=at].to_vec()).or_insert_with(add);
                    colour = colour.opponent();
                }
                tree[node].set("C", format!("{word}: {} ({certainty})", LifeOutcome(self.owner, grade)));
            }
            tree[nodes[&vec![first]]].set(mark, value);
        }
        tree
    }
}
