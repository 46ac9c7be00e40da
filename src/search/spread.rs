//! The owners of the points over a subtree, from those that its nodes have kept.

use super::evaluator::OwnershipSums;
use super::selection::Selection;
use super::tree::{Edge, Node};
use crate::go::rules::Colour;

/// A node with less than this share of the visits stands for all below it.
const MIN_SHARE: f32 = 1.0 / 128.0;

/// For each point, from 1 for Black to -1 for White.
#[derive(Clone, Debug, PartialEq)]
pub struct TreeOwnership {
    pub mean: Vec<f32>,
    pub deviation: Vec<f32>,
}

/// What a node keeps, in 127ths.
pub(super) fn compact(ownership: &OwnershipSums) -> Box<[i8]> {
    let scale = 127.0 / ownership.evaluations as f32;
    let owner = |sums: &[f32; 4]| {
        (scale * (sums[Colour::Black as usize] - sums[Colour::White as usize])).round() as i8
    };
    ownership.sums.iter().map(owner).collect()
}

/// `None` if the node has kept nothing, as at the end of a game.
pub(super) fn tree_ownership<S: Selection>(top: &Node<S>) -> Option<TreeOwnership> {
    let points = top.expansion()?.owners.len();
    let (mut total, mut sums, mut squares) = (0.0, vec![0.0; points], vec![0.0; points]);
    let mut waiting = vec![(top, 1.0)];
    while let Some((node, share)) = waiting.pop() {
        let (Some(expansion), mut own) = (node.expansion(), share) else { continue };
        let children =
            expansion.edges.iter().filter_map(Edge::child).filter(|child| child.expansion().is_some());
        for child in children.take_while(|_| share >= MIN_SHARE) {
            // Other threads may have counted a visit to the child and not yet to the node.
            let part = own.min(share * child.totals.visits() as f32 / node.totals.visits().max(1) as f32);
            waiting.push((child, part));
            own -= part;
        }
        total += own;
        for ((sum, square), &owner) in sums.iter_mut().zip(&mut squares).zip(&expansion.owners) {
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
