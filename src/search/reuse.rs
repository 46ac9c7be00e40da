//! Finding a position in the trees of earlier searches.

use std::sync::Arc;

use super::tree::{Memory, Node};
use super::{Step, Style};
use crate::game::{Action, State};
use crate::rules::{Colour, Rules};

/// How many earlier roots are kept, so that a user can step back through a game.
const MAX_ROOTS: usize = 64;
/// Freeing more than this would delay a search, so another thread does it.
const QUICK_TO_FREE: usize = 4 << 20;

struct Root {
    ply: usize,
    line: u64,
    to_move: Colour,
    passes: u32,
    node: Arc<Node>,
}

/// The roots of recent searches under one set of rules, the latest last.
#[derive(Default)]
pub(super) struct Roots {
    rules: Option<(Rules, u32)>,
    roots: Vec<Root>,
}

fn free(roots: Vec<Root>, memory: &Memory) {
    if !roots.is_empty() && memory.used() > QUICK_TO_FREE {
        std::thread::spawn(move || drop(roots));
    }
}

impl Roots {
    pub fn clear(&mut self, memory: &Memory) {
        free(std::mem::take(&mut self.roots), memory);
    }

    /// The node for `state`, which is new if no earlier search reached it. It becomes the latest root.
    ///
    /// Under PUCT an inner node may lack steps that a root needs. Its successor is returned then, and it beside.
    pub fn find(&mut self, state: &State, style: Style, memory: &Memory) -> (Arc<Node>, Option<Arc<Node>>) {
        let rules = Some((state.rules().clone(), state.handicap()));
        if self.rules != rules {
            self.rules = rules;
            self.clear(memory);
        }
        let lines: Vec<u64> = state.line_hashes().collect();
        let reached = self.roots.iter().filter(|root| lines.get(root.ply) == Some(&root.line));
        let found = reached.filter_map(|root| follow(root, state)).max_by_key(|node| node.totals.visits());
        let node = found.cloned().unwrap_or_default();
        self.roots.retain(|root| !Arc::ptr_eq(&root.node, &node));
        let lacks_steps =
            style == Style::Puct && node.expansion().is_some_and(|expansion| !expansion.is_complete);
        let (node, earlier) =
            if lacks_steps { (Arc::new(node.successor()), Some(node)) } else { (node, None) };
        // Old roots hold their whole trees, so they go as soon as room is short.
        let keep = if memory.share_used() > 0.25 { 0 } else { MAX_ROOTS };
        free(self.roots.drain(..self.roots.len().saturating_sub(keep)).collect(), memory);
        let (ply, turn) = (state.ply(), state.turn());
        self.roots.push(Root {
            ply,
            line: lines[ply],
            to_move: turn.to_move,
            passes: turn.passes,
            node: node.clone(),
        });
        (node, earlier)
    }
}

/// Walks from an earlier root along the actions played since.
fn follow<'a>(root: &'a Root, state: &State) -> Option<&'a Arc<Node>> {
    let actions: Vec<_> = state.recent_actions().take(state.ply() - root.ply).collect();
    if root.ply + actions.len() < state.ply() {
        return None;
    }
    let (mut node, mut passes) = (&root.node, root.passes);
    for &(mover, action) in actions.iter().rev() {
        let child = |node: &'a Arc<Node>, step| {
            let expansion = node.expansion().filter(|expansion| expansion.mover == mover)?;
            expansion.edges.iter().find(|edge| edge.step == step)?.child()
        };
        node = match action {
            Action::Pair(a, b) => [(a, b), (b, a)].into_iter().find_map(|(first, second)| {
                child(child(node, Step::FirstOfPair(first))?, Step::SecondOfPair(second))
            })?,
            _ => child(node, Step::Whole(action))?,
        };
        passes = if action == Action::Pass { passes + 1 } else { 0 };
    }
    // The turn may have been handed to another player, or its passes forgotten, since the tree was grown.
    let mover = if actions.is_empty() { root.to_move } else { node.expansion()?.mover };
    (mover == state.to_move() && passes == state.turn().passes).then_some(node)
}
