//! Who owns each point: summed over a search's evaluations, and averaged over a subtree.

use super::tree::{Node, TreeData};
use crate::go::rules::{ByColour, Colour};

/// A node with less than this share of the visits stands for all below it.
const MIN_SHARE: f32 = 1.0 / 128.0;

/// The ownership over a subtree, weighted by visits. For each point, from 1 for Black to -1 for White.
#[derive(Clone, Debug, PartialEq)]
pub struct TreeOwnership {
    pub mean: Vec<f32>,
    pub deviation: Vec<f32>,
}

/// Who owned each point, summed over evaluations.
#[derive(Clone, Debug)]
pub struct OwnershipSums {
    pub evaluations: f64,
    /// For each point: nobody's share, then each colour's, so that `colour as usize` is the index.
    pub sums: Vec<[f32; 4]>,
}

impl OwnershipSums {
    pub fn new(points: usize) -> Self {
        Self { evaluations: 0.0, sums: vec![[0.0; 4]; points] }
    }

    /// Adds one evaluation that gives each point wholly to one colour or to nobody.
    #[inline]
    pub fn add(&mut self, ownership: &[Option<Colour>]) {
        self.evaluations += 1.0;
        for (sums, owner) in self.sums.iter_mut().zip(ownership) {
            sums[owner.map_or(0, |colour| colour as usize)] += 1.0;
        }
    }

    pub fn take_from(&mut self, other: &mut Self) {
        // Halving keeps the sums within what an f32 can still add to.
        let keep = if self.evaluations > 1e6 { 0.5 } else { 1.0 };
        self.evaluations = self.evaluations * f64::from(keep) + std::mem::take(&mut other.evaluations);
        for (sum, part) in self.sums.as_flattened_mut().iter_mut().zip(other.sums.as_flattened_mut()) {
            *sum = *sum * keep + std::mem::take(part);
        }
    }

    /// For each point, each colour's chance of owning it.
    pub fn means(&self) -> Vec<ByColour<f32>> {
        let total = self.evaluations.max(1e-9) as f32;
        self.sums.iter().map(|sums| ByColour::each(|colour| sums[colour as usize] / total)).collect()
    }

    /// What a node keeps: Black's ownership less White's, in 127ths.
    pub fn compact(&self) -> Box<[i8]> {
        let scale = 127.0 / self.evaluations as f32;
        let lead = |sums: &[f32; 4]| sums[Colour::Black as usize] - sums[Colour::White as usize];
        self.sums.iter().map(|sums| (scale * lead(sums)).round() as i8).collect()
    }
}

/// `None` if the node has kept nothing, as at the end of a game.
pub(super) fn tree_ownership(top: &Node<impl TreeData>) -> Option<TreeOwnership> {
    let points = top.expansion()?.ownership.len();
    let (mut total, mut sums, mut squares) = (0.0, vec![0.0; points], vec![0.0; points]);
    let mut waiting = vec![(top, 1.0)];
    while let Some((node, share)) = waiting.pop() {
        let (Some(expansion), mut own) = (node.expansion(), share) else { continue };
        for edge in expansion.all_edges().take_while(|_| share >= MIN_SHARE) {
            let Some(child) = edge.child().filter(|child| child.expansion().is_some()) else { continue };
            // An edge counts a visit before its node does.
            let part = own.min(share * edge.visits() as f32 / node.totals.visits().max(1) as f32);
            waiting.push((child, part));
            own -= part;
        }
        total += own;
        for ((sum, square), &owner) in sums.iter_mut().zip(&mut squares).zip(&expansion.ownership) {
            let owner = f32::from(owner) / 127.0;
            (*sum, *square) = (*sum + own * owner, *square + own * owner * owner);
        }
    }
    let mean: Vec<f32> = sums.iter().map(|sum| (sum / total).clamp(-1.0, 1.0)).collect();
    let deviation = squares
        .iter()
        .zip(&mean)
        .map(|(square, mean)| (square / total - mean * mean).max(0.0).sqrt())
        .collect();
    (points > 0).then_some(TreeOwnership { mean, deviation })
}
