//! Nodes and edges. Threads share them, and nothing is removed from a tree while they do.
//!
//! Under PUCT several edges may lead to one node, so the "tree" is a graph. It has no cycle: see `repetition`.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::repetition::Origin;
use crate::go::game::{Payoff, Step};
use crate::go::rules::Colour;

/// What an allocation costs beyond its contents, reference counts included.
const OVERHEAD: usize = 32;
/// What a node costs, with its entry among the transpositions.
const fn node_bytes<A: TreeData>() -> usize {
    size_of::<Node<A>>() + 48
}
/// A node is among the most visited if it has more than one in so many of the visits.
const MOST_VISITED: u64 = 1000;

/// What a selection keeps in the tree.
pub trait TreeData: Sized + Send + Sync + 'static {
    /// What an evaluator says of a step before it is tried.
    type Prior: Copy + Send + Sync;
    type EdgeData: Clone + Default + Send + Sync;
    type NodeData: Default + Send + Sync;
}

/// Black's lead as earlier visits to a position found it.
#[derive(Clone, Copy, Debug)]
pub struct ExpectedLead {
    pub lead: f32,
    pub deviation: f32,
}

/// The bytes that trees hold, and the most that they may.
pub struct MemoryBudget {
    used: AtomicUsize,
    cap: usize,
}

impl MemoryBudget {
    pub fn new(cap: usize) -> Arc<Self> {
        Arc::new(Self { used: AtomicUsize::new(0), cap })
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    pub fn share_used(&self) -> f32 {
        self.used() as f32 / self.cap as f32
    }

    pub fn is_full(&self) -> bool {
        self.used() >= self.cap
    }
}

/// A sum in fixed point, so that threads can add to it without a lock.
#[derive(Default)]
pub struct AtomicSum<const BITS: u32>(AtomicI64);

impl<const BITS: u32> Clone for AtomicSum<BITS> {
    fn clone(&self) -> Self {
        Self(self.0.load(Relaxed).into())
    }
}

impl<const BITS: u32> AtomicSum<BITS> {
    const ONE: f32 = (1u64 << BITS) as f32;

    #[inline]
    pub fn add(&self, value: f32) {
        self.0.fetch_add((value * Self::ONE) as i64, Relaxed);
    }

    #[inline]
    pub fn get(&self) -> f32 {
        self.0.load(Relaxed) as f32 / Self::ONE
    }

    fn mean(&self, count: u64) -> f64 {
        self.0.load(Relaxed) as f64 / f64::from(Self::ONE) / count.max(1) as f64
    }
}

/// The finished visits to a node, from its viewpoint.
#[derive(Default)]
pub struct VisitTotals {
    visits: AtomicU64,
    win: AtomicSum<24>,
    utility: AtomicSum<24>,
    lead: AtomicSum<10>,
    lead_squared: AtomicSum<4>,
}

impl Clone for VisitTotals {
    fn clone(&self) -> Self {
        Self {
            visits: self.visits().into(),
            win: self.win.clone(),
            utility: self.utility.clone(),
            lead: self.lead.clone(),
            lead_squared: self.lead_squared.clone(),
        }
    }
}

impl VisitTotals {
    #[inline]
    pub fn add(&self, win: f32, utility: f32, lead: f32, variance: f32) {
        self.win.add(win);
        self.utility.add(utility);
        self.lead.add(lead);
        self.lead_squared.add(lead * lead + variance);
        self.visits.fetch_add(1, Relaxed);
    }

    #[inline]
    pub fn visits(&self) -> u64 {
        self.visits.load(Relaxed)
    }

    pub fn win_rate(&self) -> f32 {
        (self.win.mean(self.visits()) as f32).clamp(0.0, 1.0)
    }

    pub fn utility(&self) -> f32 {
        self.utility.mean(self.visits()) as f32
    }

    /// The mean and the standard deviation.
    pub fn lead(&self) -> (f32, f32) {
        let (mean, mean_square) = (self.lead.mean(self.visits()), self.lead_squared.mean(self.visits()));
        (mean as f32, (mean_square - mean * mean).max(0.0).sqrt() as f32)
    }
}

/// A step and its results, from the side of the player who makes it.
pub struct Edge<A: TreeData> {
    pub step: Step,
    pub prior: A::Prior,
    /// Counted on the way down, as a virtual loss: an unfinished visit looks lost, which steers other threads away.
    pub visits: AtomicU32,
    pub utility: AtomicSum<24>,
    pub data: A::EdgeData,
    child: OnceLock<Arc<Node<A>>>,
}

impl<A: TreeData> Edge<A> {
    fn new(&(step, prior): &(Step, A::Prior)) -> Self {
        let (visits, utility, data, child) = Default::default();
        Self { step, prior, visits, utility, data, child }
    }

    #[inline]
    pub fn visits(&self) -> u32 {
        self.visits.load(Relaxed)
    }

    #[inline]
    pub fn child(&self) -> Option<&Arc<Node<A>>> {
        self.child.get()
    }

    /// The proof of the position after this step, by the colours that the people hold before it.
    #[inline]
    pub fn proof(&self) -> Option<ProvenWin> {
        let proof = self.child()?.proof()?;
        let swapped = ProvenWin { winner: proof.winner.opponent(), black_lead: -proof.black_lead };
        Some(if self.step == Step::Swap { swapped } else { proof })
    }

    #[inline]
    pub fn winner(&self) -> Option<Colour> {
        self.proof().map(|proof| proof.winner)
    }
}

/// A node's edges.
pub struct Expansion<A: TreeData> {
    pub mover: Colour,
    /// Those that it was expanded with. A root has no others.
    pub edges: Box<[Edge<A>]>,
    /// Whether `edges` has every legal step.
    pub is_complete: bool,
    /// The edges that widening has added, and whether every legal step has one now.
    added: OnceLock<(Box<[Edge<A>]>, bool)>,
    is_widening: AtomicBool,
    /// Each point's owner by the node's own evaluation, if the search keeps that.
    pub ownership: Box<[i8]>,
    /// The bytes charged for the edges and the child nodes, which are given back on drop.
    bytes: AtomicUsize,
    memory: Arc<MemoryBudget>,
}

impl<A: TreeData> Expansion<A> {
    fn charge(&self, bytes: usize) {
        self.bytes.fetch_add(bytes + OVERHEAD, Relaxed);
        self.memory.used.fetch_add(bytes + OVERHEAD, Relaxed);
    }

    #[inline]
    pub fn all_edges(&self) -> impl Iterator<Item = &Edge<A>> {
        self.edges.iter().chain(self.added())
    }

    #[inline]
    fn added(&self) -> &[Edge<A>] {
        self.added.get().map_or(&[], |(added, _)| added)
    }

    /// By its place among [`Self::all_edges`].
    #[inline]
    pub fn edge(&self, at: usize) -> &Edge<A> {
        self.edges.get(at).unwrap_or_else(|| &self.added()[at - self.edges.len()])
    }

    pub fn child_by(&self, step: Step) -> Option<&Arc<Node<A>>> {
        self.all_edges().find(|edge| edge.step == step)?.child()
    }

    /// The node at the end of one of its edges. If there is none yet, `share` is given a new one, and may give another.
    #[inline]
    pub fn child<'a>(
        &self,
        edge: &'a Edge<A>,
        origin: Origin,
        share: impl FnOnce(Node<A>) -> Arc<Node<A>>,
    ) -> &'a Node<A> {
        edge.child.get_or_init(|| {
            self.charge(node_bytes::<A>());
            let viewpoint = if edge.step == Step::Swap { self.mover.opponent() } else { self.mover };
            share(Node { viewpoint, origin, ..Node::default() })
        })
    }

    /// Whether the caller is to [`Self::widen`] it. That is true once, when steps were left out and all the others have
    /// been tried: until then a search would prefer one of those.
    #[inline]
    pub fn claim_widening(&self) -> bool {
        !self.is_complete
            && !self.is_widening.load(Relaxed)
            && self.edges.iter().rev().all(|edge| edge.visits() > 0)
            && !self.is_widening.swap(true, Relaxed)
    }

    /// Adds those of the `steps` that have no edge.
    pub fn widen(&self, steps: &[(Step, A::Prior)], is_complete: bool) {
        let is_new = |(step, _): &&(Step, A::Prior)| self.edges.iter().all(|edge| edge.step != *step);
        let added = || (steps.iter().filter(is_new).map(Edge::new).collect(), is_complete);
        self.charge(size_of_val(&*self.added.get_or_init(added).0));
    }
}

impl<A: TreeData> Drop for Expansion<A> {
    fn drop(&mut self) {
        self.memory.used.fetch_sub(self.bytes.load(Relaxed), Relaxed);
    }
}

/// A win that no play can avert, in a game for two.
#[derive(Clone, Copy, Debug)]
pub struct ProvenWin {
    pub winner: Colour,
    pub black_lead: f32,
}

impl ProvenWin {
    pub fn payoff(self) -> Payoff {
        Payoff::for_black(f32::from(self.winner == Colour::Black), self.black_lead)
    }
}

/// A position. Its figures cover the visits by every path to it.
pub struct Node<A: TreeData> {
    pub totals: VisitTotals,
    pub data: A::NodeData,
    /// Visits that have ended here, finished or not.
    pub arrivals: AtomicU32,
    pub origin: Origin,
    leans_on_repetition: AtomicBool,
    viewpoint: Colour,
    proof: OnceLock<ProvenWin>,
    expansion: OnceLock<Expansion<A>>,
}

impl<A: TreeData> Default for Node<A> {
    fn default() -> Self {
        let (totals, data, arrivals, origin, leans_on_repetition, proof, expansion) = Default::default();
        Self {
            totals,
            data,
            arrivals,
            origin,
            leans_on_repetition,
            viewpoint: Colour::Black,
            proof,
            expansion,
        }
    }
}

impl<A: TreeData> Node<A> {
    /// Whose side `totals` are from: the colour of the player who stepped here, or Black in a node that began as a root.
    #[inline]
    pub fn viewpoint(&self) -> Colour {
        self.viewpoint
    }

    /// `None` until there have been enough visits to tell.
    pub fn expected_lead(&self) -> Option<ExpectedLead> {
        let (lead, deviation) = self.totals.lead();
        (self.totals.visits() >= 16).then_some(ExpectedLead { lead: lead * self.viewpoint.sign(), deviation })
    }

    #[inline]
    pub fn expansion(&self) -> Option<&Expansion<A>> {
        self.expansion.get()
    }

    /// A node for the same position with the same totals, to be expanded afresh.
    pub fn without_edges(&self) -> Self {
        Self {
            totals: self.totals.clone(),
            origin: self.origin,
            viewpoint: self.viewpoint,
            proof: self.proof.clone(),
            ..Self::default()
        }
    }

    /// Gives the node its edges. Those that `earlier` has explored keep their subtrees.
    pub fn expand(
        &self,
        mover: Colour,
        steps: &[(Step, A::Prior)],
        is_complete: bool,
        ownership: Box<[i8]>,
        earlier: Option<&Self>,
        memory: &Arc<MemoryBudget>,
    ) {
        self.expansion.get_or_init(|| {
            let (edges, (bytes, added, is_widening)) =
                (steps.iter().map(Edge::new).collect(), Default::default());
            let mut expansion = Expansion {
                mover,
                edges,
                is_complete,
                added,
                is_widening,
                ownership,
                bytes,
                memory: memory.clone(),
            };
            expansion.charge(steps.len() * size_of::<Edge<A>>() + expansion.ownership.len());
            for old in earlier.and_then(Self::expansion).into_iter().flat_map(Expansion::all_edges) {
                if let Some(edge) = expansion.edges.iter_mut().find(|edge| edge.step == old.step) {
                    (edge.visits, edge.utility) = (old.visits().into(), old.utility.clone());
                    (edge.data, edge.child) = (old.data.clone(), old.child.clone());
                    expansion.charge(node_bytes::<A>());
                }
            }
            expansion
        });
    }

    /// The nodes below that have had a fair part of its visits: each once, and after all those below it.
    pub fn most_visited(&self) -> Vec<&Arc<Self>> {
        let mut found = Vec::new();
        self.list_below(self.totals.visits() / MOST_VISITED, &mut FxHashSet::default(), &mut found);
        found
    }

    fn list_below<'a>(
        &'a self,
        visits: u64,
        seen: &mut FxHashSet<*const Self>,
        found: &mut Vec<&'a Arc<Self>>,
    ) {
        let edges =
            self.expansion().filter(|_| self.proof().is_none()).into_iter().flat_map(Expansion::all_edges);
        for child in edges.filter_map(Edge::child) {
            if child.totals.visits() > visits && seen.insert(Arc::as_ptr(child)) {
                child.list_below(visits, seen, found);
                found.push(child);
            }
        }
    }

    /// Removes the edges of each node below the `parents` that has had no more than `visits`. Such a node keeps its
    /// figures, and is expanded again if the search comes back to it.
    ///
    /// A node can be changed only through its last reference. So each level is taken out of its edges, and put back.
    pub fn prune(parents: Vec<&mut Self>, visits: u64) {
        let (mut level, mut links) = (FxHashMap::default(), Vec::new());
        for expansion in parents.into_iter().filter_map(|parent| parent.expansion.get_mut()) {
            let added = expansion.added.get_mut().into_iter().flat_map(|(added, _)| added);
            for edge in expansion.edges.iter_mut().chain(added) {
                if let Some(child) = edge.child.take() {
                    links.push((edge, Arc::as_ptr(&child)));
                    level.insert(Arc::as_ptr(&child), child);
                }
            }
        }
        let (kept, cut): (Vec<_>, Vec<_>) =
            level.values_mut().filter_map(Arc::get_mut).partition(|child| child.totals.visits() > visits);
        cut.into_iter().for_each(|child| (child.expansion, child.arrivals) = Default::default());
        if !kept.is_empty() {
            Self::prune(kept, visits);
        }
        links.into_iter().for_each(|(edge, child)| edge.child = level[&child].clone().into());
    }

    /// Whether its figures owe something to a repetition that not every path to it has. It is then never proved, and
    /// no further path joins it.
    #[inline]
    pub fn leans_on_repetition(&self) -> bool {
        self.leans_on_repetition.load(Relaxed)
    }

    pub fn lean_on_repetition(&self) {
        self.leans_on_repetition.store(true, Relaxed);
    }

    #[inline]
    pub fn proof(&self) -> Option<ProvenWin> {
        self.proof.get().copied()
    }

    pub fn prove(&self, proof: ProvenWin) {
        if !self.leans_on_repetition() {
            self.proof.get_or_init(|| proof);
        }
    }

    /// Proves the node if its mover has a winning step, or only losing ones.
    pub fn update_proof(&self) {
        let Some(expansion @ Expansion { mover, .. }) = self.expansion() else { return };
        let is_complete =
            expansion.added.get().map_or(expansion.is_complete, |&(_, is_complete)| is_complete);
        let holds_on_every_path =
            |edge: &&Edge<A>| edge.child().is_some_and(|child| !child.origin.may_repeat);
        let proofs = || expansion.all_edges().filter(holds_on_every_path).filter_map(Edge::proof);
        let best = proofs().max_by(|a, b| {
            let rank = |proof: &ProvenWin| (proof.winner == *mover, proof.black_lead * mover.sign());
            rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal)
        });
        if let Some(best) = best.filter(|best| {
            best.winner == *mover || (is_complete && proofs().count() == expansion.all_edges().count())
        }) {
            self.prove(best);
        }
    }
}
