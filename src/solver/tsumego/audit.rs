//! Checking the solution that a record gives.

use super::book::{Branch, verdicts};
use super::{LifeOutcome, Problem, ProblemRecord, Solution, Variation};
use crate::go::game::Action;
use crate::go::records::{NodeId, Tree, read_action};
use crate::go::topology::Point;
use crate::solver::local::{Certainty, Position, Side};
use crate::solver::prover::Effort;

/// The most moves of a record that are looked at.
const MOST_MOVES: usize = 2000;

/// A move that the record misjudges.
pub struct RecordFault {
    /// It ends with that move.
    pub line: Variation,
    /// Whether the record calls it right.
    pub is_called_right: bool,
    pub outcome: LifeOutcome,
    /// The opponent's best answer.
    pub answer: Option<Point>,
    pub certainty: Certainty,
}

/// One of the first player's moves in the record.
struct RecordedMove {
    line: Variation,
    is_called_right: bool,
}

/// A node of the record's solution.
#[derive(Clone)]
struct SolutionNode {
    node: NodeId,
    /// Its parent's place among the nodes, which is before its own.
    parent: usize,
    line: Variation,
    position: Position,
    /// Whose move it holds, if any.
    mover: Option<Side>,
}

impl Solution {
    /// The problem's node and those after it that the solver can follow, the earliest first.
    fn nodes(&self, tree: &Tree, record: &ProblemRecord) -> Vec<SolutionNode> {
        let position = self.solver.fight.start;
        let mut nodes = vec![SolutionNode {
            node: record.node,
            parent: 0,
            line: Variation::new(),
            position,
            mover: None,
        }];
        let mut parent = 0;
        while let Some(SolutionNode { node, line, position, .. }) =
            nodes.get(parent).filter(|_| parent < MOST_MOVES).cloned()
        {
            // In a game, the first child is what was played.
            for &node in tree[node].children().iter().skip(usize::from(record.is_game && parent == 0)) {
                let Some((colour, value)) = tree[node].moves().next() else {
                    // A diagram of its own is no part of the solution.
                    let is_diagram = ["AB", "AW", "AE"].iter().any(|name| tree[node].has(name));
                    nodes.extend((!is_diagram).then(|| SolutionNode {
                        node,
                        parent,
                        line: line.clone(),
                        position,
                        mover: None,
                    }));
                    continue;
                };
                let point = if let Some(Action::Place(point)) = read_action(record.state.topology(), &value) {
                    Some(point)
                } else {
                    None
                };
                let is_in_turn = colour == self.solver.fight.question.colour_of(position.mover);
                let (line, mover) = ([&line[..], &[point]].concat(), Some(position.mover));
                let after = self.solver.fight.after_point(&position, point).filter(|_| is_in_turn);
                nodes.extend(after.map(|position| SolutionNode { node, parent, line, position, mover }));
            }
            parent += 1;
        }
        nodes
    }

    /// The first player's moves that the record judges, the earliest first.
    fn recorded_moves(&self, tree: &Tree, record: &ProblemRecord) -> Vec<RecordedMove> {
        let nodes = self.nodes(tree, record);
        let solver = nodes[0].position.mover;
        let branch = |it: &SolutionNode| Branch {
            node: &tree[it.node],
            parent: it.parent,
            is_opponents: it.mover == Some(solver.other()),
        };
        let verdicts = verdicts(&nodes.iter().map(branch).collect::<Vec<_>>(), record.is_game);
        let given = |(SolutionNode { line, mover, .. }, verdict): (SolutionNode, Option<bool>)| {
            // Later on, a move may be called wrong for being slow.
            let is_called_right =
                verdict.filter(|&is_right| mover == Some(solver) && (is_right || line.len() == 1))?;
            Some(RecordedMove { line, is_called_right })
        };
        nodes.into_iter().zip(verdicts).filter_map(given).collect()
    }

    /// The record's faults, and how many of its moves were checked.
    pub fn audit(
        &mut self,
        problem: &Problem,
        tree: &Tree,
        record: &ProblemRecord,
        effort: &mut Effort,
    ) -> (Vec<RecordFault>, usize) {
        let (given, mut faults) = (self.recorded_moves(tree, record), Vec::<RecordFault>::new());
        for (at, RecordedMove { line, is_called_right }) in given.iter().enumerate() {
            if faults.iter().any(|fault| line.starts_with(&fault.line)) {
                continue;
            }
            let share = (2.0 / (given.len() - at) as f32).min(1.0);
            let Ok(found) = effort.share(share, |effort| problem.status(&mut self.solver, line, effort))
            else {
                continue;
            };
            // An estimate between two grades is too weak to fault the record.
            let is_clear = (found.value - found.grade.value()).abs() < 0.05;
            if is_clear
                && self.solver.fight.question.first.prefers(self.grade, found.grade) == *is_called_right
            {
                faults.push(RecordFault {
                    line: line.clone(),
                    is_called_right: *is_called_right,
                    outcome: LifeOutcome(self.owner, found.grade),
                    answer: found.play,
                    certainty: found.certainty.min(self.certainty),
                });
            }
        }
        (faults, given.len())
    }
}
