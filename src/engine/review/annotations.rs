//! Adding to a person's record, so that a later review can take out just what this one put in.

use crate::go::game::Action;
use crate::go::records::{self, NodeId, SgfNode, Tree};
use crate::go::rules::Colour;
use crate::go::topology::Topology;

/// Lists each property that a review has added to its node, as `NAME:VALUE VALUE`.
const ADDED: &str = "KADDED";
/// No other property is a review's, whatever a file says.
const OWN: [&str; 7] = ["B", "W", "BM", "C", "SBKS", "SBKV", "TR"];
/// Starts each line that a review adds to a comment.
pub(super) const SIGNATURE: &str = "kalpa: ";

fn entry(node: &SgfNode, name: &str) -> String {
    format!("{name}:{}", node.values(name).collect::<Vec<_>>().join(" "))
}

/// Notes that the property, as it now stands, is the review's.
pub(super) fn claim(node: &mut SgfNode, name: &str) {
    let entries: Vec<String> = node.values(ADDED).chain(node.has(name).then(|| entry(node, name))).collect();
    node.set_all(ADDED, entries);
}

/// Removes the claimed properties that nobody has changed since, and the moves on which nobody has built.
pub(super) fn erase_claimed(tree: &mut Tree) {
    let mut is_gone = vec![false; tree.nodes().len()];
    let mut is_main = is_gone.clone();
    tree.main_line().for_each(|node| is_main[node.number()] = true);
    // Children come after their parents.
    for id in tree.nodes().rev() {
        let kept: Vec<usize> =
            tree[id].children().iter().map(|child| child.number()).filter(|&at| !is_gone[at]).collect();
        if kept.len() < tree[id].children().len() {
            tree.arrange(id, &kept);
        }
        let node = &mut tree[id];
        let names = OWN.into_iter().filter(|name| node.values(ADDED).any(|text| text == entry(node, name)));
        let (moves, others): (Vec<&str>, Vec<&str>) = names.partition(|name| ["B", "W"].contains(name));
        others.into_iter().chain([ADDED]).for_each(|name| node.remove(name));
        let mut rest = node.clone();
        moves.iter().for_each(|name| rest.remove(name));
        is_gone[id.number()] =
            !moves.is_empty() && rest.is_empty() && kept.is_empty() && !is_main[id.number()];
    }
}

pub(super) fn comment_lines(node: &SgfNode) -> Vec<String> {
    node.values("C").flat_map(|text| text.split('\n').map(str::to_owned).collect::<Vec<_>>()).collect()
}

fn set_comment(node: &mut SgfNode, lines: &[String]) {
    node.set_all("C", (!lines.is_empty()).then(|| lines.join("\n")));
}

pub(super) fn add_remark(node: &mut SgfNode, remark: &str) {
    let (mut lines, signed) = (comment_lines(node), format!("{SIGNATURE}{remark}"));
    if !lines.contains(&signed) {
        lines.push(signed);
        set_comment(node, &lines);
    }
}

pub(super) fn erase_remarks(node: &mut SgfNode, is_ours: impl Fn(&str) -> bool) {
    let mut lines = comment_lines(node);
    let count = lines.len();
    lines.retain(|line| !line.strip_prefix(SIGNATURE).is_some_and(&is_ours));
    if lines.len() < count {
        set_comment(node, &lines);
    }
}

/// Adds a line as a last variation, following the record's own as far as they go along with it. It never makes the main
/// line longer. Gives the nodes that are new.
pub(super) fn add_line(
    tree: &mut Tree,
    mut node: NodeId,
    topology: &Topology,
    line: &[(Colour, Action)],
) -> Vec<NodeId> {
    let (end, mut added) = (tree.main_line().last(), Vec::new());
    for &(colour, action) in line {
        node = match records::find_move(tree, node, topology, colour, action) {
            Some(child) => child,
            None if Some(node) == end => break,
            None => {
                let child = records::add_move(tree, node, topology, colour, action);
                claim(&mut tree[child], &colour.initial().to_string());
                added.push(child);
                child
            }
        };
    }
    added
}
