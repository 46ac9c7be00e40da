//! A solution as a record to study: the right moves, and a refutation of each natural wrong one.

use super::{LifeOutcome, ProblemRecord, Solution, Variation};
use crate::go::game::{Action, Game, Setup};
use crate::go::records::{Tree, add_move, to_tree};
use crate::solver::prover::Effort;

/// The most wrong moves that are refuted. The reader's likeliest are taken for the natural ones.
const WRONG_MOVES: usize = 6;

impl Solution {
    /// `RIGHT` and `WRONG` end the lines, as problem sites and their programs expect.
    pub fn solution_tree(&mut self, record: &ProblemRecord, effort: &mut Effort) -> Tree {
        let (start, topology) = (self.solver.fight.start, record.state.topology().clone());
        let mut game: Game = record.game.clone();
        let stones = topology.points().filter_map(|point| Some((point, record.state.board().stone(point)?)));
        let mut tree = match game.set_up(Setup {
            stones: stones.collect(),
            to_move: self.mover,
            ..Setup::empty(record.game.rules())
        }) {
            Ok(()) => to_tree(&game),
            Err(_) => to_tree(&record.game),
        };
        let problem = tree.main_line().last().unwrap_or(Tree::ROOT);
        tree[problem].set("PL", self.mover.initial().to_string());
        tree[problem].set_points("MA", &topology, &self.stake);
        tree[problem].set("C", format!("{} to play: {} ({})", self.mover, self.outcome(), self.certainty));

        let mut natural = self.solver.moves(&start);
        natural.sort_by(|a, b| b.prior.total_cmp(&a.prior));
        let natural = natural.iter().filter_map(|rated| self.solver.fight.point(rated.choice));
        let others: Variation =
            natural.map(Some).filter(|point| !self.moves.contains(point)).take(WRONG_MOVES).collect();
        let firsts = [self.moves.clone(), others].concat();
        for (at, &first) in firsts.iter().enumerate() {
            let Some(after) = self.solver.fight.after_point(&start, first) else { continue };
            let (line, grade, certainty) = effort.share(1.0 / (firsts.len() - at) as f32, |effort| {
                let found = (at >= self.moves.len())
                    .then(|| effort.share(0.8, |effort| self.solver.decide(&after, effort)));
                let (grade, certainty) =
                    found.map_or((self.grade, self.certainty), |found| (found.grade, found.certainty));
                (
                    if at == 0 { self.line.clone() } else { self.line_after(&start, first, grade, effort) },
                    grade,
                    certainty,
                )
            });
            let (mut node, mut colour, is_wrong) = (problem, self.mover, self.is_worse(grade, self.grade));
            for (ply, point) in line.into_iter().enumerate() {
                node =
                    add_move(&mut tree, node, &topology, colour, point.map_or(Action::Pass, Action::Place));
                colour = colour.opponent();
                if ply == 0 {
                    tree[node].set(if is_wrong { "BM" } else { "TE" }, "1");
                }
            }
            tree[node].set(
                "C",
                format!(
                    "{}: {} ({certainty})",
                    if is_wrong { "WRONG" } else { "RIGHT" },
                    LifeOutcome(self.owner, grade)
                ),
            );
        }
        tree
    }
}
