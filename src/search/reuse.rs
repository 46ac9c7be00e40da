//! Tree reuse: starting a search from what earlier ones have found.

use std::sync::Arc;
use std::thread::JoinHandle;

use super::params::SearchParams;
use super::position::Search;
use super::restriction::{ActionFilter, Restriction};
use super::selection::Selection;
use super::tree::{Edge, Expansion, MemoryBudget, Node};
use crate::go::game::{State, Step};
use crate::network::ValueOutputs;

/// How many earlier roots are kept, so that a user can step back through a game.
const MAX_ROOTS: usize = 64;
/// Freeing more than this would delay a search, so another thread does it.
const QUICK_TO_FREE: usize = 4 << 20;

struct SavedRoot<S: Selection> {
    /// As it was searched, which may be with the turn handed to another player.
    state: State,
    /// The last of its history hashes.
    hash: u64,
    node: Arc<Node<S>>,
    raw_value: Option<ValueOutputs>,
}

/// The trees of one game's recent searches, and the memory that they may take.
pub struct TreeStore<S: Selection> {
    /// The latest last.
    roots: Vec<SavedRoot<S>>,
    /// What the latest root's search had learnt beside its tree, in case it is resumed.
    selection: Option<Arc<S>>,
    params: SearchParams,
    freeing: Vec<JoinHandle<()>>,
    pub(super) memory: Arc<MemoryBudget>,
}

impl<S: Selection> TreeStore<S> {
    pub fn new(memory_bytes: usize) -> Self {
        let (roots, selection, params, freeing) = Default::default();
        Self { roots, selection, params, freeing, memory: MemoryBudget::new(memory_bytes) }
    }

    /// For the searches to come. Trees that are not valid for them are dropped.
    pub fn set_params(&mut self, params: SearchParams) {
        if !params.can_reuse(&std::mem::replace(&mut self.params, params)) {
            self.clear();
        }
    }

    /// A search of `state`, in which the game must not have ended, for at most so many new `visits`.
    pub fn start(&mut self, state: State, visits: Option<u64>, restrictions: &[Restriction]) -> Search<S> {
        let is_restricted = ActionFilter::new(restrictions, state.to_move(), 0).is_active();
        let latest = self.roots.last().map(|root| Arc::downgrade(&root.node));
        let (node, same) = if is_reusable(restrictions) { self.find(&state) } else { Default::default() };
        let raw_value = same.as_ref().and_then(|same| same.raw_value);
        let lacks_raw_value = self.params.needs_raw_value && raw_value.is_none();
        // A network lists a root's steps in a way of its own, and any other node may have been reached by another path.
        let is_usable = (S::IS_SAMPLED || same.is_some())
            && node.expansion().is_none_or(|steps| S::suits_root(steps, is_restricted) && !lacks_raw_value);
        let (root, earlier) =
            if is_usable { (node, None) } else { (Arc::new(node.without_edges()), Some(node)) };
        let resumed = self
            .selection
            .take()
            .filter(|_| latest.is_some_and(|latest| latest.as_ptr() == Arc::as_ptr(&root)));
        let mut search =
            Search::new(state, root, earlier, self.memory.clone(), restrictions, visits, resumed);
        search.params = self.params;
        if let Some(raw_value) = raw_value.filter(|_| is_usable) {
            search.raw_value = raw_value.into();
        }
        search
    }

    /// Keeps a search's tree for later ones.
    pub fn keep(&mut self, search: &Search<S>) {
        if is_reusable(&search.restrictions) {
            let hash = search.state.history_hashes().last().unwrap_or_default();
            let (node, raw_value) = (search.root.clone(), search.raw_value.get().copied());
            self.roots.push(SavedRoot { state: search.state.clone(), hash, node, raw_value });
            self.selection = Some(search.selection.clone());
        }
    }

    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Unlike [`Self::clear`], it returns only when the memory is free.
    pub fn clear_now(&mut self) {
        self.roots.clear();
        self.freeing.drain(..).for_each(|thread| _ = thread.join());
    }

    /// Drops all roots but the latest `keep`.
    fn truncate(&mut self, keep: usize) {
        let old: Vec<SavedRoot<S>> = self.roots.drain(..self.roots.len().saturating_sub(keep)).collect();
        self.freeing.retain(|thread| !thread.is_finished());
        if !old.is_empty() && self.memory.used() > QUICK_TO_FREE {
            self.freeing.extend(std::thread::Builder::new().spawn(move || drop(old)));
        }
    }

    /// The node for `state`, which is new if no earlier search reached it, and what was saved if it has been a root.
    fn find(&mut self, state: &State) -> (Arc<Node<S>>, Option<SavedRoot<S>>) {
        let is_same_game = |root: &SavedRoot<S>| {
            (root.state.rules(), root.state.handicap()) == (state.rules(), state.handicap())
        };
        if !self.roots.last().is_none_or(is_same_game) {
            self.clear();
        }
        let hashes: Vec<u64> = state.history_hashes().collect();
        let reached = self.roots.iter().filter(|root| hashes.get(root.state.ply()) == Some(&root.hash));
        let found = reached.filter_map(|root| follow(root, state)).max_by_key(|node| node.totals.visits());
        let node = found.cloned().unwrap_or_default();
        let same = self.roots.extract_if(.., |root| Arc::ptr_eq(&root.node, &node)).last();
        // Old roots hold their whole trees, so they go as soon as memory is short.
        self.truncate(if self.memory.share_used() > 0.25 { 0 } else { MAX_ROOTS });
        (node, same)
    }
}

fn is_reusable(restrictions: &[Restriction]) -> bool {
    !restrictions.iter().any(Restriction::reaches_below_root)
}

/// Follows from an earlier root the actions played since.
fn follow<'a, S: Selection>(root: &'a SavedRoot<S>, state: &State) -> Option<&'a Arc<Node<S>>> {
    let plies = root.state.ply()..state.ply();
    let mut actions: Vec<_> = state.recent_actions().take(plies.len()).map(|(_, action)| action).collect();
    actions.reverse();
    let child = |node: &'a Arc<Node<S>>, step| node.expansion()?.child_by(step);
    let node = actions.iter().try_fold(&root.node, |node, &action| {
        Step::leading_to(action, None).find_map(|step| {
            let node = child(node, step)?;
            Step::leading_to(action, Some(step)).next().map_or(Some(node), |second| child(node, second))
        })
    })?;
    // The same actions make another game if a turn was handed over, then or now, or passes were forgotten. So the
    // walk is replayed, and must match the game in all that the rules read.
    let mut walked = root.state.clone();
    actions.iter().try_for_each(|&action| walked.play(action)).ok()?;
    let has_same_movers = |ply| walked.turn_at(ply).to_move == state.turn_at(ply).to_move;
    let is_same = walked.ply() == state.ply()
        && walked.turn() == state.turn()
        && walked.history_hashes().last() == state.history_hashes().last()
        && (0..state.ply()).all(has_same_movers);
    // The root's own edges decide the move, so they must mean on this path what they did on another.
    let fits = |edge: &Edge<S>| {
        edge.child().filter(|child| child.origin.may_repeat).is_none_or(|child| {
            let mut after = walked.clone();
            after.play_step(edge.step, &mut None).is_err() || child.origin.fits(&after)
        })
    };
    let mut edges = node.expansion().into_iter().flat_map(Expansion::all_edges);
    (is_same && node.origin.fits(&walked) && edges.all(fits)).then_some(node)
}
