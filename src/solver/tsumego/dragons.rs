//! Grouping chains that are connected, or nearly so.

use crate::go::board::{Board, Points};
use crate::go::topology::Point;

/// Sorts `heads` into the sets that `are_joined` connects.
pub(super) fn clusters(mut heads: Vec<Point>, are_joined: impl Fn(Point, Point) -> bool) -> Vec<Vec<Point>> {
    let mut clusters = Vec::new();
    while let Some(head) = heads.pop() {
        let (mut cluster, mut at) = (vec![head], 0);
        while let Some(&member) = cluster.get(at) {
            cluster.extend(heads.extract_if(.., |&mut other| are_joined(member, other)));
            at += 1;
        }
        clusters.push(cluster);
    }
    clusters
}

pub(super) fn stones(board: &Board, heads: &[Point]) -> Vec<Point> {
    heads.iter().flat_map(|&head| board.stones(head)).collect()
}

/// The liberties that the chains with these heads share, if they are of one colour.
pub(super) fn links(board: &Board, a: Point, b: Point) -> Points {
    let mut shared = if board.cell(a) == board.cell(b) { board.liberties(a) } else { Points::new() };
    shared.retain(|&mut liberty| {
        board.topology().neighbours(liberty).iter().any(|&near| board.chain(near) == b)
    });
    shared
}

/// Each chain with those that cannot be cut from it, as they share two liberties or one that no enemy stone could stay on.
pub fn dragons(board: &Board) -> Vec<Vec<Point>> {
    let are_joined = |a: Point, b: Point| {
        let Some(enemy) = board.stone(a).map(|colour| colour.opponent()) else { return false };
        let shared = links(board, a, b);
        let is_guarded =
            |&link: &Point| board.is_suicide(link, enemy) || board.self_atari(link, enemy).is_some();
        shared.len() >= 2 || !board.in_atari(a) && !board.in_atari(b) && shared.iter().any(is_guarded)
    };
    let mut dragons: Vec<Vec<Point>> =
        clusters(board.chains().collect(), are_joined).iter().map(|heads| stones(board, heads)).collect();
    dragons.iter_mut().for_each(|dragon| dragon.sort_unstable());
    dragons.sort_unstable();
    dragons
}
