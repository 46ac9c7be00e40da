//! Estimates a fight's result by PUCT, with the [`FightEvaluator`]'s values and priors. Nothing here is proved.
//!
//! Fights transpose all the time, so there is one node for each position. Values are the owner's.

use rustc_hash::FxHashMap;

use super::evaluator::FightEval;
use super::{Fight, FightEvaluator, Grade, Move, Position, Side};
use crate::solver::puct::{PuctEdge, PuctGraph, PuctGraphNode, PuctParams};

const PARAMS: PuctParams =
    PuctParams { exploration: 1.1, fpu_reduction: 0.15, sharpness: 4.0, discount: 0.997 };
/// Below the root, a move with a smaller prior is never tried.
const MIN_PRIOR: f32 = 1e-4;
/// With so many visits, the search's opinion of a position is better than the network's.
const VISITS_TO_EXPORT: u32 = 6;
const LONGEST_LINE: usize = 60;

type FightGraph = PuctGraph<Position, Move, 1>;
type FightNode = PuctGraphNode<Position, 1>;

#[derive(Clone, Copy, Debug)]
pub struct RatedMove {
    pub choice: Move,
    pub prior: f32,
    /// For the owner. `None` if it is untried.
    pub value: Option<f32>,
}

/// Serves one fight, from any of its positions.
pub struct FightSearch {
    most_bytes: usize,
    graph: FightGraph,
    numbers: FxHashMap<u64, usize>,
}

impl FightSearch {
    /// It stops growing at about so many `bytes`.
    pub fn new(bytes: usize) -> Self {
        Self { most_bytes: bytes, graph: PuctGraph::new(PARAMS), numbers: FxHashMap::default() }
    }

    /// Puts what the search has found into an evaluator's cache, so that a prover starts from it.
    pub fn export_to(&self, evaluator: &mut FightEvaluator) {
        let is_known =
            |node: &&FightNode| node.visits >= VISITS_TO_EXPORT || node.is_final && node.visits > 1;
        for node in self.graph.nodes.iter().filter(is_known) {
            let prior = |edge: &PuctEdge<Move>| {
                let lead = |child: &FightNode| node.sign * (child.value[0] - node.value[0]);
                let lead = self.graph.child(edge).map_or(-PARAMS.fpu_reduction, lead);
                (
                    edge.choice,
                    (edge.visits as f32 + 2.0 * edge.prior) * libm::expf(2.0 * PARAMS.sharpness * lead),
                )
            };
            let moves = self.graph.edges(node).iter().map(prior).collect();
            evaluator.adopt(&node.data, FightEval { value: node.value[0], moves });
        }
    }

    /// Makes up to so many more `visits`, with the root's priors changed by `adjust`. Returns the value for the owner, and
    /// whether more visits could change it.
    pub fn search(
        &mut self,
        fight: &Fight,
        evaluator: &mut FightEvaluator,
        position: &Position,
        visits: u32,
        adjust: impl Fn(Move, f32) -> f32,
    ) -> (f32, bool) {
        let Self { most_bytes, graph, numbers } = self;
        // A position's node, and whether it is new.
        let mut node = |graph: &mut FightGraph, position: Position, least_prior: f32| {
            let count = graph.nodes.len();
            let add = || add_node(graph, fight, evaluator, position, least_prior);
            let number = *numbers.entry(position.key()).or_insert_with(add);
            (number, number == count)
        };
        let root = node(graph, *position, 0.0).0;
        let edges = graph.edges(&graph.nodes[root]).iter();
        let mut priors: Vec<f32> = edges.map(|edge| adjust(edge.choice, edge.prior)).collect();
        let total: f32 = priors.iter().sum();
        priors.iter_mut().for_each(|prior| *prior /= total.max(1e-20));
        let is_open =
            |graph: &FightGraph| !graph.nodes[root].is_final && graph.edge_bytes() < *most_bytes / 3;
        for _ in 0..visits {
            if !is_open(graph) {
                break;
            }
            graph.visit(root, Some(&priors), |graph, path, child| {
                let (parent, choice) = path[path.len() - 1];
                let (child, is_new) = child.map(|child| (child, false)).unwrap_or_else(|| {
                    let after = fight.after(&graph.nodes[parent].data, choice);
                    node(graph, after.expect("the evaluator lists legal moves"), MIN_PRIOR)
                });
                // The move is taken to close this cycle on every path here.
                let Some(start) = path.iter().position(|&(earlier, _)| earlier == child) else {
                    return (child, is_new);
                };
                let cycle = path[start..].iter().map(|&(node, choice)| (&graph.nodes[node].data, choice));
                let (grade, position) = (fight.grade_of_cycle(cycle), graph.nodes[child].data);
                (add_ending(graph, position, grade), true)
            });
        }
        (graph.nodes[root].value[0], is_open(graph))
    }

    fn find(&self, position: &Position) -> Option<&FightNode> {
        self.numbers.get(&position.key()).map(|&number| &self.graph.nodes[number])
    }

    /// The moves of a position that has been searched, the best first.
    pub fn moves(&self, position: &Position) -> Vec<RatedMove> {
        // A move's value counts for less the fewer visits it rests on.
        let merit = |edge: &PuctEdge<Move>| {
            self.graph.child(edge).map_or(edge.prior - 2.0, |child| {
                let doubt = if child.is_final { 0.0 } else { 0.5 / (child.visits as f32).sqrt() };
                position.mover.view(child.value[0]) - doubt
                    + 0.01 * libm::logf(edge.visits as f32 + edge.prior)
            })
        };
        let mut edges = self.find(position).map_or(Vec::new(), |node| self.graph.edges(node).to_vec());
        edges.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        let value = |edge| self.graph.child(edge).map(|child| child.value[0]);
        edges
            .iter()
            .map(|edge| RatedMove { choice: edge.choice, prior: edge.prior, value: value(edge) })
            .collect()
    }

    /// The grade that a `value` stands for. One between life and death may mean a ko or a seki, or just doubt, and the
    /// likeliest line tells which. A ko on it counts only if somebody spends a threat.
    pub fn grade(&self, position: &Position, value: f32) -> Grade {
        let next = |node: &&FightNode| {
            self.graph.child(self.graph.edges(node).iter().max_by_key(|edge| edge.visits)?)
        };
        let mut line = std::iter::successors(self.find(position), next).take(LONGEST_LINE);
        let (grade, is_sure) = (Grade::nearest(value), self.find(position).is_some_and(|node| node.is_final));
        let is_borne_out = match grade {
            Grade::BadKo | Grade::GoodKo => line.any(|node| node.data.master.is_some()),
            Grade::Seki => line.any(|node| node.data.passes > 0 && node.data.mover == Side::Attacker),
            Grade::Dead | Grade::Alive => true,
        };
        if is_borne_out || is_sure { grade } else { position.likelier_win(value) }
    }
}

fn add_ending(graph: &mut FightGraph, position: Position, grade: Grade) -> usize {
    graph.add(position, [grade.value()], (0.0, [grade.value(); 2]), [])
}

fn add_node(
    graph: &mut FightGraph,
    fight: &Fight,
    evaluator: &mut FightEvaluator,
    position: Position,
    least_prior: f32,
) -> usize {
    if let Some(grade) = fight.ending(&position) {
        return add_ending(graph, position, grade);
    }
    let eval = evaluator.evaluate(fight, &position).0;
    let moves = eval.moves.iter().filter(|&&(choice, prior)| prior >= least_prior || choice == Move::Pass);
    let sign = if position.mover == Side::Owner { 1.0 } else { -1.0 };
    graph.add(position, [eval.value], (sign, position.bounds().map(Grade::value)), moves.copied())
}
