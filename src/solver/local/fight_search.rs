//! Estimates a fight's result by PUCT, with the [`FightEvaluator`]'s values and priors. Nothing here is proved.
//!
//! Fights transpose all the time, so the search is on a graph, with one node for each position.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::evaluator::FightEval;
use super::{Fight, FightEvaluator, Grade, Move, Position, Side};

const EXPLORATION: f32 = 1.1;
/// First-play urgency: an untried move counts as this much worse than its parent, once the likely ones are all tried.
const FPU_REDUCTION: f32 = 0.15;
/// A node's value is a softmax-weighted mean of its children's, with this inverse temperature.
const SHARPNESS: f32 = 4.0;
/// Each move draws a result towards even by this factor, so that a winner is quick and a loser stubborn.
const DISCOUNT: f32 = 0.997;
/// Below the root, a move with a smaller prior is never tried.
const MIN_PRIOR: f32 = 1e-4;
/// With so many visits, the search's opinion of a position is better than the network's.
const VISITS_TO_EXPORT: u32 = 6;
const LONGEST_LINE: usize = 60;
const UNTRIED: u32 = u32::MAX;

struct Node {
    position: Position,
    /// For the owner: the network's value, and the search's.
    raw_value: f32,
    value: f32,
    visits: u32,
    edges: Range<u32>,
    /// Whether more visits could not change its value.
    is_final: bool,
}

#[derive(Clone, Copy)]
struct Edge {
    choice: Move,
    prior: f32,
    visits: u32,
    child: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct RatedMove {
    pub choice: Move,
    pub prior: f32,
    /// For the owner. `None` if it is untried.
    pub value: Option<f32>,
}

/// Serves one fight, from any of its positions.
pub struct FightSearch {
    most_edges: usize,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    numbers: FxHashMap<u64, u32>,
}

impl FightSearch {
    /// It stops growing at about so many `bytes`.
    pub fn new(bytes: usize) -> Self {
        Self {
            most_edges: bytes / 3 / size_of::<Edge>(),
            nodes: Vec::new(),
            edges: Vec::new(),
            numbers: FxHashMap::default(),
        }
    }

    /// Puts what the search has found into an evaluator's cache, so that a prover starts from it.
    pub fn export_to(&self, evaluator: &mut FightEvaluator) {
        for node in self
            .nodes
            .iter()
            .filter(|node| node.visits >= VISITS_TO_EXPORT || node.is_final && node.visits > 1)
        {
            let (mover, value) = (node.position.mover, node.value);
            let prior = |edge: &Edge| {
                let lead = self
                    .nodes
                    .get(edge.child as usize)
                    .map_or(-FPU_REDUCTION, |child| mover.view(child.value) - mover.view(value));
                (edge.choice, (edge.visits as f32 + 2.0 * edge.prior) * libm::expf(2.0 * SHARPNESS * lead))
            };
            evaluator.adopt(
                &node.position,
                FightEval { value, moves: self.edges_of(node).iter().map(prior).collect() },
            );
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
        let root = self.node(fight, evaluator, position, true).0 as usize;
        let edges = self.edges_of(&self.nodes[root]).iter();
        let mut priors: Vec<f32> = edges.map(|edge| adjust(edge.choice, edge.prior)).collect();
        let total: f32 = priors.iter().sum();
        priors.iter_mut().for_each(|prior| *prior /= total.max(1e-20));
        let is_open = |this: &Self| !this.nodes[root].is_final && this.edges.len() < this.most_edges;
        let mut path = Vec::new();
        for _ in 0..visits {
            if !is_open(self) {
                break;
            }
            self.visit(fight, evaluator, root, &priors, &mut path);
        }
        (self.nodes[root].value, is_open(self))
    }

    fn find(&self, position: &Position) -> Option<&Node> {
        self.numbers.get(&position.key()).map(|&number| &self.nodes[number as usize])
    }

    /// The moves of a position that has been searched, the best first.
    pub fn moves(&self, position: &Position) -> Vec<RatedMove> {
        let Some(node) = self.find(position) else { return Vec::new() };
        // A move's value counts for less the fewer visits it rests on.
        let merit = |edge: &Edge| {
            self.nodes.get(edge.child as usize).map_or(edge.prior - 2.0, |child| {
                let doubt = if child.is_final { 0.0 } else { 0.5 / (child.visits as f32).sqrt() };
                position.mover.view(child.value) - doubt + 0.01 * libm::logf(edge.visits as f32 + edge.prior)
            })
        };
        let mut edges = self.edges_of(node).to_vec();
        edges.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        let value = |child: u32| self.nodes.get(child as usize).map(|child| child.value);
        edges
            .into_iter()
            .map(|Edge { choice, prior, child, .. }| RatedMove { choice, prior, value: value(child) })
            .collect()
    }

    /// The grade that a `value` stands for. One between life and death may mean a ko or a seki, or just doubt, and the
    /// likeliest line tells which. A ko on it counts only if somebody spends a threat.
    pub fn grade(&self, position: &Position, value: f32) -> Grade {
        let next = |node: &&Node| {
            let best = self.edges_of(node).iter().max_by_key(|edge| edge.visits)?;
            self.nodes.get(best.child as usize)
        };
        let mut line = std::iter::successors(self.find(position), next).take(LONGEST_LINE);
        let (grade, is_sure) = (Grade::nearest(value), self.find(position).is_some_and(|node| node.is_final));
        let is_borne_out = match grade {
            Grade::BadKo | Grade::GoodKo => line.any(|node| node.position.master.is_some()),
            Grade::Seki => line.any(|node| node.position.passes > 0 && node.position.mover == Side::Attacker),
            Grade::Dead | Grade::Alive => true,
        };
        if is_borne_out || is_sure { grade } else { position.likelier_win(value) }
    }

    fn edges_of(&self, node: &Node) -> &[Edge] {
        &self.edges[node.edges.start as usize..node.edges.end as usize]
    }

    fn add_final(&mut self, position: Position, value: f32) -> u32 {
        self.nodes.push(Node { position, raw_value: value, value, visits: 1, edges: 0..0, is_final: true });
        self.nodes.len() as u32 - 1
    }

    /// The position's node, and whether it is new.
    fn node(
        &mut self,
        fight: &Fight,
        evaluator: &mut FightEvaluator,
        position: &Position,
        is_root: bool,
    ) -> (u32, bool) {
        let key = position.key();
        if let Some(&number) = self.numbers.get(&key) {
            return (number, false);
        }
        self.numbers.insert(key, self.nodes.len() as u32);
        if let Some(grade) = fight.ending(position) {
            return (self.add_final(*position, grade.value()), true);
        }
        let (eval, start) = (evaluator.evaluate(fight, position).0, self.edges.len() as u32);
        let moves = eval
            .moves
            .iter()
            .filter(|&&(choice, prior)| is_root || prior >= MIN_PRIOR || choice == Move::Pass);
        self.edges.extend(moves.map(|&(choice, prior)| Edge { choice, prior, visits: 0, child: UNTRIED }));
        let (edges, value) = (start..self.edges.len() as u32, eval.value);
        self.nodes.push(Node {
            position: *position,
            raw_value: value,
            value,
            visits: 1,
            edges,
            is_final: false,
        });
        (self.nodes.len() as u32 - 1, true)
    }

    fn visit(
        &mut self,
        fight: &Fight,
        evaluator: &mut FightEvaluator,
        root: usize,
        priors: &[f32],
        path: &mut Vec<(usize, Move)>,
    ) {
        path.clear();
        let mut node = root;
        while !self.nodes[node].is_final {
            let at = self.nodes[node].edges.start as usize
                + self.select(&self.nodes[node], (node == root).then_some(priors));
            let Edge { choice, mut child, .. } = self.edges[at];
            let mut is_new = false;
            path.push((node, choice));
            if child == UNTRIED {
                let after =
                    fight.after(&self.nodes[node].position, choice).expect("the evaluator lists legal moves");
                (child, is_new) = self.node(fight, evaluator, &after, false);
            }
            // The move is taken to close this cycle on every path here.
            if let Some(start) = path.iter().position(|&(earlier, _)| earlier == child as usize) {
                let grade = fight.grade_of_cycle(
                    path[start..].iter().map(|&(node, choice)| (&self.nodes[node].position, choice)),
                );
                child = self.add_final(self.nodes[child as usize].position, grade.value());
            }
            (self.edges[at].child, node) = (child, child as usize);
            self.edges[at].visits += 1;
            if is_new {
                break;
            }
        }
        path.iter().rev().for_each(|&(node, _)| self.update(node));
    }

    fn select(&self, node: &Node, priors: Option<&[f32]>) -> usize {
        let (mover, edges) = (node.position.mover, self.edges_of(node));
        let tried: f32 = edges.iter().filter(|edge| edge.child != UNTRIED).map(|edge| edge.prior).sum();
        let (untried, scale) = (
            (mover.view(node.value) - FPU_REDUCTION * tried.sqrt()).max(0.0),
            EXPLORATION * (node.visits as f32).sqrt(),
        );
        let score = |(at, edge): (usize, &Edge)| {
            let exploration =
                scale * priors.map_or(edge.prior, |priors| priors[at]) / (1 + edge.visits) as f32;
            match self.nodes.get(edge.child as usize) {
                Some(child) if child.is_final => mover.view(child.value),
                child => child.map_or(untried, |child| mover.view(child.value)) + exploration,
            }
        };
        edges
            .iter()
            .enumerate()
            .map(score)
            .enumerate()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(0, |(at, _)| at)
    }

    fn update(&mut self, number: usize) {
        let Node { position, raw_value, .. } = self.nodes[number];
        let (mover, mut is_final) = (position.mover, true);
        let (mut sum, mut weights, mut visits, mut sure) = (0.0, 0.0, 0, f32::MIN);
        for edge in self.edges_of(&self.nodes[number]) {
            let child = self.nodes.get(edge.child as usize);
            is_final &= child.is_some_and(|child| child.is_final);
            if let Some(child) = child {
                let value = mover.view(child.value);
                let weight = edge.visits as f32 * libm::expf(SHARPNESS * value);
                (sum, weights, visits) = (sum + weight * value, weights + weight, visits + edge.visits);
                sure = if child.is_final { sure.max(value) } else { sure };
            }
        }
        let mean = (mover.view(raw_value) + visits as f32 * sum / weights) / (1 + visits) as f32;
        is_final |= sure > mover.view(position.at_best(mover).value()) - 0.06;
        let value = if is_final { sure } else { mean.max(sure) };
        let middle = (position.at_best(Side::Owner).value() + position.at_best(Side::Attacker).value()) / 2.0;
        let node = &mut self.nodes[number];
        (node.value, node.visits, node.is_final) =
            (middle + DISCOUNT * (mover.view(value) - middle), 1 + visits, is_final);
    }
}
