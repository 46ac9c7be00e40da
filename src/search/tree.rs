//! Nodes and edges. Threads share them, and nothing is removed from a tree while they do.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};

use crate::go::game::{Payoff, Step};
use crate::go::rules::Colour;

/// What an allocation costs beyond its contents, reference counts included.
const OVERHEAD: usize = 32;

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
    pub edges: Box<[Edge<A>]>,
    pub is_complete: bool,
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

    /// The node at the end of one of its edges, made if need be.
    #[inline]
    pub fn child<'a>(&self, edge: &'a Edge<A>) -> &'a Node<A> {
        edge.child.get_or_init(|| {
            self.charge(size_of::<Node<A>>());
            let viewpoint = if edge.step == Step::Swap { self.mover.opponent() } else { self.mover };
            Arc::new(Node { viewpoint, ..Node::default() })
        })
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

/// A position. A node belongs to one path from the root, so what is legal in it never changes.
pub struct Node<A: TreeData> {
    pub totals: VisitTotals,
    pub data: A::NodeData,
    /// Visits that have ended here, finished or not.
    pub arrivals: AtomicU32,
    viewpoint: Colour,
    proof: OnceLock<ProvenWin>,
    expansion: OnceLock<Expansion<A>>,
}

impl<A: TreeData> Default for Node<A> {
    fn default() -> Self {
        let (totals, data, arrivals, proof, expansion) = Default::default();
        Self { totals, data, arrivals, viewpoint: Colour::Black, proof, expansion }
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
            let edge = |&(step, prior)| Edge {
                step,
                prior,
                visits: AtomicU32::new(0),
                utility: AtomicSum::default(),
                data: A::EdgeData::default(),
                child: OnceLock::new(),
            };
            let (edges, bytes) = (steps.iter().map(edge).collect(), AtomicUsize::new(0));
            let mut expansion =
                Expansion { mover, edges, is_complete, ownership, bytes, memory: memory.clone() };
            expansion.charge(steps.len() * size_of::<Edge<A>>() + expansion.ownership.len());
            for old in earlier.and_then(Self::expansion).iter().flat_map(|old| &old.edges) {
                if let Some(edge) = expansion.edges.iter_mut().find(|edge| edge.step == old.step) {
                    (edge.visits, edge.utility) = (old.visits().into(), old.utility.clone());
                    (edge.data, edge.child) = (old.data.clone(), old.child.clone());
                    expansion.charge(size_of::<Node<A>>());
                }
            }
            expansion
        });
    }

    /// Removes the edges of each node below that has had no more than `visits`. Such a node keeps its figures, and is
    /// expanded again if the search comes back to it.
    pub fn prune(&mut self, visits: u64) {
        let edges = self.expansion.get_mut().into_iter().flat_map(|expansion| &mut expansion.edges);
        for child in edges.filter_map(|edge| Arc::get_mut(edge.child.get_mut()?)) {
            if child.totals.visits() > visits {
                child.prune(visits);
            } else {
                (child.expansion, child.arrivals) = Default::default();
            }
        }
    }

    #[inline]
    pub fn proof(&self) -> Option<ProvenWin> {
        self.proof.get().copied()
    }

    pub fn prove(&self, proof: ProvenWin) {
        self.proof.get_or_init(|| proof);
    }

    /// Proves the node if its mover has a winning step, or only losing ones.
    pub fn update_proof(&self) {
        let Some(Expansion { mover, edges, is_complete, .. }) = self.expansion() else { return };
        let proofs = || edges.iter().filter_map(Edge::proof);
        let best = proofs().max_by(|a, b| {
            let rank = |proof: &ProvenWin| (proof.winner == *mover, proof.black_lead * mover.sign());
            rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal)
        });
        if let Some(best) =
            best.filter(|best| best.winner == *mover || (*is_complete && proofs().count() == edges.len()))
        {
            self.prove(best);
        }
    }
}
