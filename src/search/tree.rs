//! Nodes and edges. Threads share them, and nothing is removed from a tree while they do.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};

use super::puct::Estimate;
use super::{Expectation, Leaf, Prior, Step, Value};
use crate::playout::Verdict;
use crate::rules::Colour;

/// What an allocation costs beyond its contents, reference counts included.
const OVERHEAD: usize = 32;

/// The bytes that trees hold, and the most that they may.
pub(super) struct Memory {
    used: AtomicUsize,
    cap: usize,
}

impl Memory {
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
pub(super) struct Sum<const BITS: u32>(AtomicI64);

impl<const BITS: u32> Clone for Sum<BITS> {
    fn clone(&self) -> Self {
        Self(self.0.load(Relaxed).into())
    }
}

impl<const BITS: u32> Sum<BITS> {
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
pub(super) struct Totals {
    visits: AtomicU64,
    win: Sum<24>,
    utility: Sum<24>,

    lead: Sum<10>,
    lead_squared: Sum<4>,
}

impl Clone for Totals {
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

impl Totals {
    #[inline]
    pub fn add(&self, value: &Value, viewpoint: Colour) {
        let (utility, lead) = (value.utility[viewpoint], value.verdict.lead[viewpoint]);
        self.win.add(value.verdict.win[viewpoint]);
        self.utility.add(utility);

        self.lead.add(lead);
        self.lead_squared.add(lead * lead + value.variance);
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
        spread(self.lead.mean(self.visits()), self.lead_squared.mean(self.visits()))
    }

    pub fn expectation(&self, viewpoint: Colour) -> Option<Expectation> {
        let (lead, deviation) = self.lead();
        (self.visits() >= 16).then_some(Expectation { lead: lead * viewpoint.sign(), deviation })
    }
}

fn spread(mean: f64, mean_square: f64) -> (f32, f32) {
    (mean as f32, (mean_square - mean * mean).max(0.0).sqrt() as f32)
}

/// A step and its results, from the side of the player who makes it.
pub(super) struct Edge {
    pub step: Step,
    pub prior: Prior,
    /// Counted on the way down, so an unfinished visit looks like a loss and steers other threads away.
    pub visits: AtomicU32,
    pub utility: Sum<24>,
    /// Two `f32`s: the playouts in which this player took this point first, and their utility.
    pub rave: AtomicU64,
    child: OnceLock<Arc<Node>>,
}

impl Edge {
    #[inline]
    pub fn visits(&self) -> u32 {
        self.visits.load(Relaxed)
    }

    #[inline]
    pub fn child(&self) -> Option<&Arc<Node>> {
        self.child.get()
    }

    /// The winner, if the position after this step is proved.
    #[inline]
    pub fn winner(&self) -> Option<Colour> {
        self.child()?.proof().map(|proof| proof.winner)
    }
}

/// A node's edges.
pub(super) struct Expansion {
    pub mover: Colour,
    pub edges: Box<[Edge]>,
    pub is_complete: bool,

    /// The bytes charged for the edges and the child nodes, which are given back on drop.
    bytes: AtomicUsize,
    memory: Arc<Memory>,
}

impl Expansion {
    fn charge(&self, bytes: usize) {
        self.bytes.fetch_add(bytes + OVERHEAD, Relaxed);
        self.memory.used.fetch_add(bytes + OVERHEAD, Relaxed);
    }

    /// The node at the end of one of its edges, made if need be.
    #[inline]
    pub fn child<'a>(&self, edge: &'a Edge) -> &'a Node {
        edge.child.get_or_init(|| {
            self.charge(size_of::<Node>());
            Arc::new(Node { viewpoint: Some(self.mover), ..Node::default() })
        })
    }
}

impl Drop for Expansion {
    fn drop(&mut self) {
        self.memory.used.fetch_sub(self.bytes.load(Relaxed), Relaxed);
    }
}

/// A win that no play can avert, in a game for two.
#[derive(Clone, Copy, Debug)]
pub(super) struct Proof {
    pub winner: Colour,
    pub black_lead: f32,
}

impl Proof {
    pub fn verdict(self) -> Verdict {
        Verdict::for_black(f32::from(self.winner == Colour::Black), self.black_lead)
    }
}

/// A position. A node belongs to one path from the root, so what is legal in it never changes.
#[derive(Default)]
pub(super) struct Node {
    pub totals: Totals,
    pub estimate: Estimate,
    /// Visits that have ended here, finished or not.
    pub arrivals: AtomicU32,
    viewpoint: Option<Colour>,
    proof: OnceLock<Proof>,
    expansion: OnceLock<Expansion>,
}

impl Node {
    /// Whose side `totals` are from: the player who stepped here, or Black in a node that began as a root.
    #[inline]
    pub fn viewpoint(&self) -> Colour {
        self.viewpoint.unwrap_or(Colour::Black)
    }

    #[inline]
    pub fn expansion(&self) -> Option<&Expansion> {
        self.expansion.get()
    }

    /// A node for the same position with the same totals, to be expanded afresh.
    pub fn successor(&self) -> Self {
        Self {
            totals: self.totals.clone(),
            viewpoint: self.viewpoint,
            proof: self.proof.clone(),
            ..Self::default()
        }
    }

    /// Gives the node the steps of its `leaf`. Those that `earlier` has explored keep their subtrees.
    pub fn expand(&self, mover: Colour, leaf: &Leaf, earlier: Option<&Self>, memory: &Arc<Memory>) {
        let (steps, is_complete) = (&leaf.steps, leaf.is_complete);
        self.expansion.get_or_init(|| {
            let edge = |&(step, prior)| Edge {
                step,
                prior,
                visits: AtomicU32::new(0),
                utility: Sum::default(),
                rave: AtomicU64::new(0),
                child: OnceLock::new(),
            };
            let (edges, bytes) = (steps.iter().map(edge).collect(), AtomicUsize::new(0));
            let mut expansion = Expansion { mover, edges, is_complete, bytes, memory: memory.clone() };
            expansion.charge(steps.len() * size_of::<Edge>());
            for old in earlier.and_then(Self::expansion).iter().flat_map(|old| &old.edges) {
                if let Some(edge) = expansion.edges.iter_mut().find(|edge| edge.step == old.step) {
                    (edge.visits, edge.utility) = (old.visits().into(), old.utility.clone());
                    (edge.rave, edge.child) = (old.rave.load(Relaxed).into(), old.child.clone());
                    expansion.charge(size_of::<Node>());
                }
            }
            expansion
        });
    }

    /// Takes the steps from each node below that has had no more than `visits`. Such a node keeps its figures, and
    /// is expanded again if the search comes back to it.
    pub fn shed(&mut self, visits: u64) {
        let edges = self.expansion.get_mut().into_iter().flat_map(|expansion| &mut expansion.edges);
        for child in edges.filter_map(|edge| Arc::get_mut(edge.child.get_mut()?)) {
            if child.totals.visits() > visits {
                child.shed(visits);
            } else {
                (child.expansion, child.arrivals) = Default::default();
            }
        }
    }

    #[inline]
    pub fn proof(&self) -> Option<Proof> {
        self.proof.get().copied()
    }

    pub fn prove(&self, proof: Proof) {
        self.proof.get_or_init(|| proof);
    }

    /// Proves the node if its mover has a winning step, or only losing ones.
    pub fn update_proof(&self) {
        let Some(Expansion { mover, edges, is_complete, .. }) = self.expansion() else { return };
        let proofs = || edges.iter().filter_map(|edge| edge.child()?.proof());
        let best = proofs().max_by(|a, b| {
            let merit = |proof: &Proof| (proof.winner == *mover, proof.black_lead * mover.sign());
            merit(a).partial_cmp(&merit(b)).unwrap_or(std::cmp::Ordering::Equal)
        });
        if let Some(best) =
            best.filter(|best| best.winner == *mover || (*is_complete && proofs().count() == edges.len()))
        {
            self.prove(best);
        }
    }
}
