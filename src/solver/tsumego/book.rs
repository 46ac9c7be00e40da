//! A record's own solution: which of its lines are right, and what it answers to a try.

use super::marks::{has_triangle, mark};
use crate::go::game::Action;
use crate::go::records::{NodeId, SgfNode, Tree, read_action};
use crate::go::rules::Colour;
use crate::go::topology::Topology;

type Play = (Colour, Action);

/// A node of a solution. The first is the problem's own.
pub(super) struct Branch<'a> {
    pub node: &'a SgfNode,
    /// Its parent's place among the nodes, which is before its own.
    pub parent: usize,
    /// Whether it holds a move of the solver's opponent.
    pub is_opponents: bool,
}

/// For each node, whether it lies on a line that the record calls right, or only on lines that it calls wrong.
///
/// Where some line is marked right, every other is wrong. Otherwise the first line that is not marked wrong is the
/// solution, unless the nodes are variations on a game.
pub(super) fn verdicts(nodes: &[Branch], is_game: bool) -> Vec<Option<bool>> {
    let mut marks: Vec<Option<bool>> = nodes.iter().map(|it| mark(it.node, it.is_opponents)).collect();
    marks[0] = None;
    let mut children = vec![Vec::new(); nodes.len()];
    (1..nodes.len()).for_each(|at| children[nodes[at].parent].push(at));
    // Whether some line through each node ends without a mark of wrong from there on.
    let sound = |marks: &[Option<bool>]| {
        let mut is_sound = vec![false; nodes.len()];
        for at in (0..nodes.len()).rev() {
            is_sound[at] = marks[at].unwrap_or_else(|| {
                children[at].is_empty() || children[at].iter().any(|&child| is_sound[child])
            });
        }
        is_sound
    };
    let has_right = marks.contains(&Some(true));
    if !has_right && !is_game {
        let triangle = |at: usize| (at > 0 && has_triangle(nodes[at].node)).then_some(false);
        let with_triangles: Vec<_> = (0..nodes.len()).map(|at| marks[at].or(triangle(at))).collect();
        // Triangles on every line only show the latest move.
        if sound(&with_triangles)[0] {
            marks = with_triangles;
        }
    }
    let is_sound = sound(&marks);
    let mut is_right: Vec<bool> = marks.iter().map(|&mark| mark == Some(true)).collect();
    if !has_right && !is_game {
        let next = |&at: &usize| children[at].iter().copied().find(|&child| is_sound[child]);
        std::iter::successors(Some(0), next).for_each(|at| is_right[at] = true);
    }
    for at in (1..nodes.len()).rev() {
        is_right[at] &= marks[at] != Some(false);
        is_right[nodes[at].parent] |= is_right[at];
    }
    let is_wrong = |at: usize| !is_sound[at] || has_right && !is_game;
    (0..nodes.len()).map(|at| if is_right[at] { Some(true) } else { is_wrong(at).then_some(false) }).collect()
}

/// The lines that follow a problem's node.
pub struct Book {
    tree: Tree,
    solver: Colour,
    /// The problem's own node is the first.
    nodes: Vec<BookNode>,
}

struct BookNode {
    id: NodeId,
    parent: usize,
    children: Vec<usize>,
    play: Option<Play>,
    is_right: bool,
}

/// What the record says to a try that it lists.
pub struct BookAnswer<'a> {
    pub is_right: bool,
    /// Whether a right line has been played to its end.
    pub is_solved: bool,
    /// The opponent's next turn.
    pub replies: Vec<Play>,
    /// How a wrong line goes on after that.
    pub rest: Vec<Play>,
    /// The nodes from the try to the last of those moves.
    pub nodes: Vec<&'a SgfNode>,
}

impl Book {
    /// `None` unless some first move of `solver` is right.
    pub fn read(tree: Tree, start: NodeId, solver: Colour, topology: &Topology) -> Option<Self> {
        let unjudged =
            |id, parent, play| BookNode { id, parent, children: Vec::new(), play, is_right: false };
        let (mut nodes, mut parent) = (vec![unjudged(start, 0, None)], 0);
        while parent < nodes.len() {
            for &id in tree[nodes[parent].id].children() {
                let written = tree[id].moves().next();
                let play =
                    written.as_ref().and_then(|(colour, it)| Some((*colour, read_action(topology, it)?)));
                // A diagram of its own is no part of the solution.
                let is_diagram = ["AB", "AW", "AE"].iter().any(|name| tree[id].has(name));
                if !is_diagram && written.is_some() == play.is_some() {
                    let place = nodes.len();
                    nodes[parent].children.push(place);
                    nodes.push(unjudged(id, parent, play));
                }
            }
            parent += 1;
        }
        let branch = |it: &BookNode| Branch {
            node: &tree[it.id],
            parent: it.parent,
            is_opponents: it.play.is_some_and(|(colour, _)| colour != solver),
        };
        let branches: Vec<Branch> = nodes.iter().map(branch).collect();
        let mut is_right: Vec<bool> = verdicts(&branches, false).iter().map(|&it| it == Some(true)).collect();
        // A comment on a move ends a right line. Any other mark is a heading, and the line below it is to be played.
        let mut is_headed = vec![false; nodes.len()];
        for (at, node) in nodes.iter().enumerate() {
            let is_heading = is_headed[at] || node.play.is_none() || !branches[at].node.has("C");
            if is_right[at] && is_heading && !node.children.iter().any(|&child| is_right[child]) {
                let is_sound =
                    |&&it: &&usize| mark(branches[it].node, branches[it].is_opponents) != Some(false);
                if let Some(&child) = node.children.iter().find(is_sound) {
                    (is_right[child], is_headed[child]) = (true, true);
                }
            }
        }
        nodes.iter_mut().zip(is_right).for_each(|(node, is_right)| node.is_right = is_right);
        Some(Self { tree, solver, nodes }).filter(|book| !book.first_moves().is_empty())
    }

    /// The problem's own node.
    pub fn start(&self) -> &SgfNode {
        &self.tree[self.nodes[0].id]
    }

    /// The first moves that are right.
    pub fn first_moves(&self) -> Vec<Action> {
        let right = self.moves_after(&[0]).into_iter().filter(|&at| self.nodes[at].is_right);
        right.filter_map(|at| self.nodes[at].play).filter(|it| it.0 == self.solver).map(|it| it.1).collect()
    }

    /// The nodes of the next moves, past any that hold only words, with those of right lines first.
    fn moves_after(&self, from: &[usize]) -> Vec<usize> {
        let children = |&at: &usize| self.nodes[at].children.iter().rev().copied();
        let (mut waiting, mut found) = (Vec::from_iter(from.iter().rev().flat_map(children)), Vec::new());
        while let Some(at) = waiting.pop() {
            match self.nodes[at].play {
                Some(_) => found.push(at),
                None => waiting.extend(children(&at)),
            }
        }
        found.sort_by_key(|&at| !self.nodes[at].is_right);
        found
    }

    /// Answers the last move of `line`. `None` if the record does not have that line.
    pub fn answer(&self, line: &[Play]) -> Option<BookAnswer<'_>> {
        // Books repeat a move at the head of each of its variations, so a line may be in several places.
        let mut reached = vec![0];
        let goes_on =
            |from: &[usize]| self.moves_after(from).first().is_some_and(|&at| self.nodes[at].is_right);
        for &play in line {
            if self.nodes[reached[0]].is_right && !goes_on(&reached) {
                break;
            }
            reached = self.moves_after(&reached);
            reached.retain(|&at| self.nodes[at].play == Some(play));
            reached.first()?;
        }
        let (first, is_right) = (reached[0], self.nodes[reached[0]].is_right);
        let next = |&at: &usize| {
            self.nodes[at].children.iter().copied().find(|&child| self.nodes[child].is_right == is_right)
        };
        let ahead: Vec<&BookNode> =
            std::iter::successors(Some(first), next).map(|at| &self.nodes[at]).collect();
        let is_solvers = |node: &&BookNode| node.play.is_some_and(|(colour, _)| colour == self.solver);
        let turn_end = ahead.iter().skip(1).position(is_solvers).map_or(ahead.len(), |place| place + 1);
        let plays = |nodes: &[&BookNode]| nodes.iter().filter_map(|node| node.play).collect();
        // What a right line goes on with is for the solver to find.
        let told = if is_right { turn_end } else { ahead.len() };
        Some(BookAnswer {
            is_right,
            is_solved: is_right && turn_end == ahead.len(),
            replies: plays(&ahead[1..turn_end]),
            rest: plays(&ahead[turn_end..told]),
            nodes: ahead[..told].iter().map(|node| &self.tree[node.id]).collect(),
        })
    }
}
