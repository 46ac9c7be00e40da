//! PUCT on a graph of positions, with a softmax backup. It knows nothing of Go, and proves nothing.
//!
//! A value has `N` parts. One player maximises the first and the other minimises it. The rest are only backed up with it.

use std::ops::Range;

const UNTRIED: u32 = u32::MAX;
/// A final value this near the mover's best makes its parent final.
const NEARLY_BEST: f32 = 0.06;

pub struct PuctParams {
    pub exploration: f32,
    /// First-play urgency: an untried move counts as this much worse than its parent, once the likely ones are all tried.
    pub fpu_reduction: f32,
    /// A node's value is a softmax-weighted mean of its children's, with this inverse temperature.
    pub sharpness: f32,
    /// Each move draws a value towards even by this factor, so that a winner is quick and a loser stubborn.
    pub discount: f32,
}

pub struct PuctGraphNode<T, const N: usize> {
    pub data: T,
    /// The evaluator's value, and the search's.
    pub raw: [f32; N],
    pub value: [f32; N],
    pub visits: u32,
    /// 1 if the maximiser chooses, -1 if the minimiser does, and 0 if the priors alone do.
    pub sign: f32,
    /// The least and the most that the value can be.
    bounds: [f32; 2],
    /// Whether more visits could not change its value.
    pub is_final: bool,
    edges: Range<usize>,
}

impl<T, const N: usize> PuctGraphNode<T, N> {
    /// The mover's worst and best.
    fn range(&self) -> (f32, f32) {
        let [a, b] = self.bounds.map(|bound| self.sign * bound);
        (a.min(b), a.max(b))
    }
}

#[derive(Clone, Copy)]
pub struct PuctEdge<M> {
    pub choice: M,
    pub prior: f32,
    pub visits: u32,
    child: u32,
}

pub struct PuctGraph<T, M, const N: usize> {
    params: PuctParams,
    pub nodes: Vec<PuctGraphNode<T, N>>,
    edges: Vec<PuctEdge<M>>,
}

impl<T, M: Copy, const N: usize> PuctGraph<T, M, N> {
    pub fn new(params: PuctParams) -> Self {
        Self { params, nodes: Vec::new(), edges: Vec::new() }
    }

    pub fn edge_bytes(&self) -> usize {
        size_of_val(&self.edges[..])
    }

    /// Adds a node with its moves and their priors, and gives its number. It is final if its `bounds` meet.
    pub fn add(
        &mut self,
        data: T,
        raw: [f32; N],
        (sign, bounds): (f32, [f32; 2]),
        moves: impl IntoIterator<Item = (M, f32)>,
    ) -> usize {
        let (start, is_final) = (self.edges.len(), bounds[0] == bounds[1]);
        self.edges.extend(moves.into_iter().map(|(choice, prior)| PuctEdge {
            choice,
            prior,
            visits: 0,
            child: UNTRIED,
        }));
        let edges = start..self.edges.len();
        self.nodes.push(PuctGraphNode { data, raw, value: raw, visits: 1, sign, bounds, is_final, edges });
        self.nodes.len() - 1
    }

    pub fn edges(&self, node: &PuctGraphNode<T, N>) -> &[PuctEdge<M>] {
        &self.edges[node.edges.clone()]
    }

    pub fn child(&self, edge: &PuctEdge<M>) -> Option<&PuctGraphNode<T, N>> {
        self.nodes.get(edge.child as usize)
    }

    /// Descends from `root`, which uses these `priors` if there are any, and backs the values up.
    ///
    /// `step` is given the nodes and moves so far, and the last move's child if it has one. It gives the child, which it may
    /// have added, and whether the descent ends there.
    pub fn visit(
        &mut self,
        root: usize,
        mut priors: Option<&[f32]>,
        mut step: impl FnMut(&mut Self, &[(usize, M)], Option<usize>) -> (usize, bool),
    ) {
        let (mut path, mut node, mut is_leaf) = (Vec::new(), root, false);
        while !is_leaf && let Some(at) = self.select(&self.nodes[node], priors.take()) {
            let PuctEdge { choice, child, .. } = self.edges[at];
            path.push((node, choice));
            (node, is_leaf) = step(self, &path, (child != UNTRIED).then_some(child as usize));
            self.edges[at].child = node as u32;
            self.edges[at].visits += 1;
        }
        path.iter().rev().for_each(|&(node, _)| self.update(node));
    }

    fn select(&self, node: &PuctGraphNode<T, N>, priors: Option<&[f32]>) -> Option<usize> {
        let edges = self.edges(node);
        let tried: f32 = edges.iter().filter(|edge| edge.child != UNTRIED).map(|edge| edge.prior).sum();
        let untried =
            (node.sign * node.value[0] - self.params.fpu_reduction * tried.sqrt()).max(node.range().0);
        let scale = self.params.exploration * (node.visits as f32).sqrt();
        let score = |(at, edge): (usize, &PuctEdge<M>)| {
            let exploration =
                scale * priors.map_or(edge.prior, |priors| priors[at]) / (1 + edge.visits) as f32;
            let score = match self.child(edge) {
                Some(child) if child.is_final => node.sign * child.value[0],
                child => child.map_or(untried, |child| node.sign * child.value[0]) + exploration,
            };
            (score, node.edges.start + at)
        };
        let best = edges.iter().enumerate().map(score).max_by(|a, b| a.0.total_cmp(&b.0));
        best.filter(|_| !node.is_final).map(|(_, at)| at)
    }

    fn update(&mut self, number: usize) {
        let (node, mut is_final) = (&self.nodes[number], true);
        let (mut sums, mut weights, mut visits, mut sure) = ([0.0; N], 0.0, 0, f32::MIN);
        for edge in self.edges(node) {
            is_final &= self.child(edge).is_some_and(|child| child.is_final);
            let Some(child) = self.child(edge) else { continue };
            let lead = self.params.sharpness * node.sign * (child.value[0] - node.value[0]);
            let weight = edge.visits as f32 * libm::expf(lead.clamp(-30.0, 30.0));
            sums.iter_mut().zip(child.value).for_each(|(sum, part)| *sum += weight * part);
            (weights, visits) = (weights + weight, visits + edge.visits);
            sure = if child.is_final { sure.max(node.sign * child.value[0]) } else { sure };
        }
        let mut value: [f32; N] = std::array::from_fn(|at| {
            (node.raw[at] + visits as f32 * sums[at] / weights) / (1 + visits) as f32
        });
        is_final |= sure > node.range().1 - NEARLY_BEST;
        if is_final || sure > node.sign * value[0] {
            value[0] = node.sign * sure;
        }
        let middle = (node.bounds[0] + node.bounds[1]) / 2.0;
        value[0] = middle + self.params.discount * (value[0] - middle);
        let node = &mut self.nodes[number];
        (node.value, node.visits, node.is_final) = (value, 1 + visits, is_final);
    }
}
