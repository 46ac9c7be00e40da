//! What a fight is likely to come to: a best-first search on the guide's opinions.
//!
//! Fights transpose all the time, so each position has one node, however many ways lead there. Nothing here is proved.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::guide::FightEval;
use super::{Fight, FightEvaluator, Grade, Move, Position, Side};

const EXPLORATION: f32 = 1.1;
/// An untried move is taken to be this much worse than its position, once all the likely ones have been tried.
const FPU_REDUCTION: f32 = 0.15;
/// How strongly a position's worth leans to its best moves.
const SHARPNESS: f32 = 4.0;
/// A result that is a move further off is worth this much as much, so that a winner is quick and a loser stubborn.
const DISCOUNT: f32 = 0.997;
/// Below the root, a move with a smaller share is never tried.
const MIN_PRIOR: f32 = 1e-4;
/// A position with so many visits has a better opinion than the guide's.
const VISITS_TO_EXPORT: u32 = 6;
const LONGEST_LINE: usize = 60;
const UNTRIED: u32 = u32::MAX;

struct Node {
    position: Position,
    /// To the owner: the guide's opinion, and the search's.
    raw_value: f32,
    value: f32,
    visits: u32,
    edges: Range<u32>,
    /// Whether more visits could not change its worth.
    is_final: bool,
}

#[derive(Clone, Copy)]
struct Edge {
    choice: Move,
    prior: f32,
    visits: u32,
    child: u32,
}

/// What the search thinks of one move.
#[derive(Clone, Copy, Debug)]
pub struct RatedMove {
    pub choice: Move,
    pub prior: f32,
    /// To the owner. `None` if it is untried.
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

    /// Tells a guide what the search has found, so that a prover starts from that.
    pub fn export_to(&self, guide: &mut FightEvaluator) {
        for (number, node) in self
            .nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| node.visits >= VISITS_TO_EXPORT || node.is_final && node.visits > 1)
        {
            let (mover, worth) = (node.position.mover, node.value);
            let share = |edge: &Edge| {
                let lead = self
                    .nodes
                    .get(edge.child as usize)
                    .map_or(-FPU_REDUCTION, |child| mover.view(child.value) - mover.view(worth));
                (edge.choice, (edge.visits as f32 + 2.0 * edge.prior) * libm::expf(2.0 * SHARPNESS * lead))
            };
            guide.adopt(
                &node.position,
                FightEval { value: worth, moves: self.edges_of(number).iter().map(share).collect() },
            );
        }
    }

    /// Makes up to so many more `visits`, with the shares of the first moves as `adjust` has them. Returns the worth to
    /// the owner, and whether more visits could change it.
    pub fn search(
        &mut self,
        fight: &Fight,
        guide: &mut FightEvaluator,
        position: &Position,
        visits: u32,
        adjust: impl Fn(Move, f32) -> f32,
    ) -> (f32, bool) {
        let root = self.node(fight, guide, position, true).0 as usize;
        let edges = self.edges_of(root).iter();
        let mut shares: Vec<f32> = edges.map(|edge| adjust(edge.choice, edge.prior)).collect();
        let total: f32 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total.max(1e-20));
        let is_open = |this: &Self| !this.nodes[root].is_final && this.edges.len() < this.most_edges;
        let mut path = Vec::new();
        for _ in 0..visits {
            if !is_open(self) {
                break;
            }
            self.visit(fight, guide, root, &shares, &mut path);
        }
        (self.nodes[root].value, is_open(self))
    }

    fn find(&self, position: &Position) -> Option<&Node> {
        self.numbers.get(&position.key()).map(|&number| &self.nodes[number as usize])
    }

    /// The moves of a position that has been searched, the best first.
    pub fn moves(&self, position: &Position) -> Vec<RatedMove> {
        let Some(node) = self.find(position) else { return Vec::new() };
        let edges = &self.edges[node.edges.start as usize..node.edges.end as usize];
        // A move's worth counts for less the fewer visits it rests on.
        let merit = |edge: &Edge| {
            self.nodes.get(edge.child as usize).map_or(edge.prior - 2.0, |child| {
                let doubt = if child.is_final { 0.0 } else { 0.5 / (child.visits as f32).sqrt() };
                position.mover.view(child.value) - doubt + 0.01 * libm::logf(edge.visits as f32 + edge.prior)
            })
        };
        let mut edges = edges.to_vec();
        edges.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        let worth = |child: u32| self.nodes.get(child as usize).map(|child| child.value);
        edges
            .into_iter()
            .map(|Edge { choice, prior: share, child, .. }| RatedMove {
                choice,
                prior: share,
                value: worth(child),
            })
            .collect()
    }

    /// The grade that a `worth` stands for. One between life and death may mean a ko or a seki, or just doubt, and the
    /// likeliest line tells which. A ko on it counts only if somebody spends a threat.
    pub fn grade(&self, position: &Position, worth: f32) -> Grade {
        let next = |node: &&Node| {
            let best = self.edges[node.edges.start as usize..node.edges.end as usize]
                .iter()
                .max_by_key(|edge| edge.visits)?;
            self.nodes.get(best.child as usize)
        };
        let mut line = std::iter::successors(self.find(position), next).take(LONGEST_LINE);
        let (grade, is_sure) = (Grade::nearest(worth), self.find(position).is_some_and(|node| node.is_final));
        let is_borne_out = match grade {
            Grade::BadKo | Grade::GoodKo => line.any(|node| node.position.master.is_some()),
            Grade::Seki => line.any(|node| node.position.passes > 0 && node.position.mover == Side::Attacker),
            Grade::Dead | Grade::Alive => true,
        };
        if is_borne_out || is_sure {
            grade
        } else {
            position.at_best(if worth > 0.5 { Side::Owner } else { Side::Attacker })
        }
    }

    fn edges_of(&self, node: usize) -> &[Edge] {
        let Range { start, end } = self.nodes[node].edges;
        &self.edges[start as usize..end as usize]
    }

    fn add_final(&mut self, position: Position, worth: f32) -> u32 {
        self.nodes.push(Node {
            position,
            raw_value: worth,
            value: worth,
            visits: 1,
            edges: 0..0,
            is_final: true,
        });
        self.nodes.len() as u32 - 1
    }

    /// The position's node, and whether it is new.
    fn node(
        &mut self,
        fight: &Fight,
        guide: &mut FightEvaluator,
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
        let (opinion, start) = (guide.evaluate(fight, position).0, self.edges.len() as u32);
        let moves = opinion
            .moves
            .iter()
            .filter(|&&(choice, share)| is_root || share >= MIN_PRIOR || choice == Move::Pass);
        self.edges.extend(moves.map(|&(choice, share)| Edge {
            choice,
            prior: share,
            visits: 0,
            child: UNTRIED,
        }));
        let (edges, worth) = (start..self.edges.len() as u32, opinion.value);
        self.nodes.push(Node {
            position: *position,
            raw_value: worth,
            value: worth,
            visits: 1,
            edges,
            is_final: false,
        });
        (self.nodes.len() as u32 - 1, true)
    }

    fn visit(
        &mut self,
        fight: &Fight,
        guide: &mut FightEvaluator,
        root: usize,
        shares: &[f32],
        path: &mut Vec<(usize, Move)>,
    ) {
        path.clear();
        let mut node = root;
        while !self.nodes[node].is_final {
            let at =
                self.nodes[node].edges.start as usize + self.select(node, (node == root).then_some(shares));
            let Edge { choice, mut child, .. } = self.edges[at];
            let mut is_new = false;
            path.push((node, choice));
            if child == UNTRIED {
                let after =
                    fight.after(&self.nodes[node].position, choice).expect("the guide lists legal moves");
                (child, is_new) = self.node(fight, guide, &after, false);
            }
            // The move is taken to close this cycle on every way here.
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

    fn select(&self, number: usize, shares: Option<&[f32]>) -> usize {
        let (node, edges) = (&self.nodes[number], self.edges_of(number));
        let mover = node.position.mover;
        let tried: f32 = edges.iter().filter(|edge| edge.child != UNTRIED).map(|edge| edge.prior).sum();
        let (untried, scale) = (
            (mover.view(node.value) - FPU_REDUCTION * tried.sqrt()).max(0.0),
            EXPLORATION * (node.visits as f32).sqrt(),
        );
        let promise = |(at, edge): (usize, &Edge)| {
            let urge = scale * shares.map_or(edge.prior, |shares| shares[at]) / (1 + edge.visits) as f32;
            match self.nodes.get(edge.child as usize) {
                Some(child) if child.is_final => mover.view(child.value),
                child => child.map_or(untried, |child| mover.view(child.value)) + urge,
            }
        };
        edges
            .iter()
            .enumerate()
            .map(promise)
            .enumerate()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(0, |(at, _)| at)
    }

    fn update(&mut self, number: usize) {
        let Node { position, raw_value: first_sight, .. } = self.nodes[number];
        let (mover, mut is_final) = (position.mover, true);
        let (mut sum, mut weights, mut visits, mut sure) = (0.0, 0.0, 0, f32::MIN);
        for edge in self.edges_of(number) {
            let child = self.nodes.get(edge.child as usize);
            is_final &= child.is_some_and(|child| child.is_final);
            if let Some(child) = child {
                let worth = mover.view(child.value);
                let weight = edge.visits as f32 * libm::expf(SHARPNESS * worth);
                (sum, weights, visits) = (sum + weight * worth, weights + weight, visits + edge.visits);
                sure = if child.is_final { sure.max(worth) } else { sure };
            }
        }
        let mean = (mover.view(first_sight) + visits as f32 * sum / weights) / (1 + visits) as f32;
        is_final |= sure > mover.view(position.at_best(mover).value()) - 0.06;
        let worth = if is_final { sure } else { mean.max(sure) };
        let middle = (position.at_best(Side::Owner).value() + position.at_best(Side::Attacker).value()) / 2.0;
        let node = &mut self.nodes[number];
        (node.value, node.visits, node.is_final) =
            (middle + DISCOUNT * (mover.view(worth) - middle), 1 + visits, is_final);
    }
}
