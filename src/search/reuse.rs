//! Finding a position in the trees of earlier searches.

use std::sync::Arc;
use std::thread::JoinHandle;

use super::Step;
use super::tree::{Expansion, Memory, Node};
use crate::game::{Action, State};

/// How many earlier roots are kept, so that a user can step back through a game.
const MAX_ROOTS: usize = 64;
/// Freeing more than this would delay a search, so another thread does it.
const QUICK_TO_FREE: usize = 4 << 20;

struct Root {
    /// As it was searched, which may be with the turn handed to another player.
    state: State,
    line: u64,
    node: Arc<Node>,
}

/// The roots of recent searches under one set of rules, the latest last.
#[derive(Default)]
pub(super) struct Roots {
    roots: Vec<Root>,
    freeing: Vec<JoinHandle<()>>,
}

impl Roots {
    /// Lets go of all but the latest `keep`.
    pub fn truncate(&mut self, keep: usize, memory: &Memory) {
        let old: Vec<Root> = self.roots.drain(..self.roots.len().saturating_sub(keep)).collect();
        self.freeing.retain(|thread| !thread.is_finished());
        if !old.is_empty() && memory.used() > QUICK_TO_FREE {
            self.freeing.extend(std::thread::Builder::new().spawn(move || drop(old)));
        }
    }

    /// Lets go of every tree, and returns when that is done.
    pub fn release(&mut self) {
        self.roots.clear();
        self.freeing.drain(..).for_each(|thread| _ = thread.join());
    }

    /// The node for `state`, which is new if no earlier search reached it.
    ///
    /// If its steps are not `fit` for a root, its successor is returned, and it beside.
    pub fn find(
        &mut self,
        state: &State,
        is_fit: impl Fn(&Expansion) -> bool,
        memory: &Memory,
    ) -> (Arc<Node>, Option<Arc<Node>>) {
        let is_same_game =
            |root: &Root| (root.state.rules(), root.state.handicap()) == (state.rules(), state.handicap());
        if !self.roots.last().is_none_or(is_same_game) {
            self.truncate(0, memory);
        }
        let lines: Vec<u64> = state.line_hashes().collect();
        let reached = self.roots.iter().filter(|root| lines.get(root.state.ply()) == Some(&root.line));
        let found = reached.filter_map(|root| follow(root, state)).max_by_key(|node| node.totals.visits());
        let node = found.cloned().unwrap_or_default();
        self.roots.retain(|root| !Arc::ptr_eq(&root.node, &node));
        // Old roots hold their whole trees, so they go as soon as room is short.
        self.truncate(if memory.share_used() > 0.25 { 0 } else { MAX_ROOTS }, memory);
        if node.expansion().is_none_or(is_fit) {
            (node, None)
        } else {
            (Arc::new(node.successor()), Some(node))
        }
    }

    pub fn keep(&mut self, state: &State, node: &Arc<Node>) {
        let line = state.line_hashes().last().unwrap_or_default();
        self.roots.push(Root { state: state.clone(), line, node: node.clone() });
    }
}

/// Walks from an earlier root along the actions played since.
fn follow<'a>(root: &'a Root, state: &State) -> Option<&'a Arc<Node>> {
    let plies = root.state.ply()..state.ply();
    let mut actions: Vec<_> = state.recent_actions().take(plies.len()).map(|(_, action)| action).collect();
    actions.reverse();
    let child =
        |node: &'a Arc<Node>, step| node.expansion()?.edges.iter().find(|edge| edge.step == step)?.child();
    let node = actions.iter().try_fold(&root.node, |node, &action| match action {
        Action::Pair(a, b) => [(a, b), (b, a)].into_iter().find_map(|(first, second)| {
            child(child(node, Step::FirstOfPair(first))?, Step::SecondOfPair(second))
        }),
        _ => child(node, Step::Whole(action)),
    })?;
    // The same actions make another game if a turn was handed over, then or now, or passes were forgotten. So the
    // walk is replayed, and must match the game in all that the rules read.
    let mut walked = root.state.clone();
    actions.iter().try_for_each(|&action| walked.play(action)).ok()?;
    let has_same_movers = |ply| walked.turn_at(ply).to_move == state.turn_at(ply).to_move;
    let is_same = walked.ply() == state.ply()
        && walked.turn() == state.turn()
        && walked.line_hashes().last() == state.line_hashes().last()
        && (0..state.ply()).all(has_same_movers);
    is_same.then_some(node)
}
