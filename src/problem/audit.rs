//! Checking the solution that a record gives.

use super::{Line, Outcome, Posed, Solution};
use crate::game::Action;
use crate::proof::Effort;
use crate::reading::{Position, Strength};
use crate::records::{NodeId, Tree, read_action};
use crate::topology::Point;

/// The most moves of a record that are looked at.
const MOST_MOVES: usize = 2000;

/// A move that the record misjudges.
pub struct Fault {
    /// It ends with that move.
    pub line: Line,
    /// Whether the record calls it right.
    pub is_called_right: bool,
    pub outcome: Outcome,
    /// The opponent's best answer.
    pub answer: Option<Point>,
    pub strength: Strength,
}

/// One of the solver's moves in the record.
struct Given {
    line: Line,
    after: Position,
    is_called_right: bool,
}

/// What a node's own marks say of the line that leads to it.
fn mark(tree: &Tree, node: NodeId) -> Option<bool> {
    let node = &tree[node];
    let text = format!("{} {}", node.get("N").unwrap_or_default(), node.get("C").unwrap_or_default());
    let opening = text.trim_start().to_lowercase();
    let says = |capitals: &[&str], openings: &[&str]| {
        capitals.iter().any(|word| text.contains(word))
            || openings.iter().any(|word| opening.starts_with(word))
    };
    if node.has("BM")
        || node.has("WV")
        || says(&["WRONG", "INCORRECT", "失敗", "失败", "실패"], &["wrong", "incorrect", "fail"])
    {
        return Some(false);
    }
    (node.has("TE")
        || says(
            &["RIGHT", "CORRECT", "正解", "정해"],
            &["right", "correct", "also correct", "solution", "+"],
        ))
    .then_some(true)
}

impl Solution {
    /// The solver's moves in the record, the earliest first. Without any mark of right, the main line is the solution.
    fn given(&self, tree: &Tree, posed: &Posed) -> Vec<Given> {
        // Each node with its parent's place here, its line and its position.
        let mut nodes = vec![(posed.node, 0, Line::new(), self.study.fight.start)];
        let mut at = 0;
        while let Some((node, _, line, position)) = nodes.get(at).filter(|_| at < MOST_MOVES).cloned() {
            for &child in tree[node].children() {
                let Some((colour, value)) = tree[child].moves().next() else {
                    // A diagram of its own is no part of the solution.
                    let is_diagram = ["AB", "AW", "AE"].iter().any(|name| tree[child].has(name));
                    nodes.extend((!is_diagram).then(|| (child, at, line.clone(), position)));
                    continue;
                };
                let point = if let Some(Action::Place(point)) = read_action(posed.state.topology(), &value) {
                    Some(point)
                } else {
                    None
                };
                let is_in_turn = colour == self.study.fight.question.colour_of(position.mover);
                let after = self.after(&position, point).filter(|_| is_in_turn);
                nodes.extend(after.map(|after| (child, at, [&line[..], &[point]].concat(), after)));
            }
            at += 1;
        }
        let marks: Vec<Option<bool>> =
            nodes.iter().map(|&(node, ..)| mark(tree, node).filter(|_| node != posed.node)).collect();
        let (has_marks, main_line) =
            (marks.contains(&Some(true)), tree.main_line().take(MOST_MOVES).collect::<Vec<_>>());
        let mut is_right: Vec<bool> = (0..nodes.len())
            .map(|at| {
                if has_marks {
                    marks[at] == Some(true)
                } else {
                    main_line.contains(&nodes[at].0) && marks[at].is_none()
                }
            })
            .collect();
        for at in (1..nodes.len()).rev() {
            is_right[at] &= marks[at] != Some(false);
            is_right[nodes[at].1] |= is_right[at];
        }
        let is_judged = |at: usize| {
            let (_, parent, line, _) = &nodes[at];
            let is_solvers = line.len() % 2 == 1 && nodes[*parent].2.len() < line.len();
            // Later on, a move may be called wrong for being slow.
            is_solvers && (is_right[at] || line.len() == 1 && (has_marks || marks[at].is_some()))
        };
        let given = |at: usize| Given {
            line: nodes[at].2.clone(),
            after: nodes[at].3,
            is_called_right: is_right[at],
        };
        (1..nodes.len()).filter(|&at| is_judged(at)).map(given).collect()
    }

    /// The record's faults, and how many of its moves were checked.
    pub fn audit(&mut self, tree: &Tree, posed: &Posed, effort: &mut Effort) -> (Vec<Fault>, usize) {
        let (given, mut faults) = (self.given(tree, posed), Vec::<Fault>::new());
        for (at, Given { line, after, is_called_right }) in given.iter().enumerate() {
            if faults.iter().any(|fault| line.starts_with(&fault.line)) {
                continue;
            }
            let found = effort
                .share((2.0 / (given.len() - at) as f32).min(1.0), |effort| self.study.decide(after, effort));
            // A guess between two grades accuses nobody.
            let is_clear = (found.worth - found.grade.worth()).abs() < 0.05;
            if is_clear && self.is_worse(found.grade, self.grade) == *is_called_right {
                faults.push(Fault {
                    line: line.clone(),
                    is_called_right: *is_called_right,
                    outcome: Outcome(self.owner, found.grade),
                    answer: self.study.fight.point(found.best),
                    strength: found.strength.min(self.strength),
                });
            }
        }
        (faults, given.len())
    }
}
