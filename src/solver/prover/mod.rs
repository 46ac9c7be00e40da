//! Searches for forced wins. It knows nothing of Go: a local fight and a whole game are each a [`ProofGame`].
//!
//! One side, the *prover*, makes a claim. A proof is an AND/OR tree: one move at each of the prover's turns, and an answer
//! to each of the opponent's moves that could matter. [`Prover`] finds it by iterative deepening, with a transposition
//! table, and reduces the depth after the prover's less likely moves. Failing to find a proof shows nothing, so move
//! ordering can only change how soon one is found.

mod effort;
mod table;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use smallvec::SmallVec;

pub use effort::{Effort, Stop};
pub use table::ProofTable;
use table::{FailureEntry, ProofEntry};

/// The search gives up here, well before it could exhaust a thread's stack.
const MAX_DEPTH: i32 = 250;
/// Marks a proof that depends on no earlier position.
const NO_PLY: usize = usize::MAX;
/// Added to a key to reach the next of a position's slots in the table.
const SLOT_STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;
const NODES_BETWEEN_STOPS: i64 = 512;

/// A proof that the claim holds in some position.
#[derive(Clone, Copy, Debug)]
pub struct Proof<G> {
    pub grounds: G,
    /// The earliest ply of the path here without which it would not hold.
    depends_on: usize,
}

impl<G> Proof<G> {
    pub fn new(grounds: G) -> Self {
        Self { grounds, depends_on: NO_PLY }
    }

    /// A proof that holds only because the position at `ply` has occurred. It is not stored for other paths.
    pub fn path_dependent(grounds: G, ply: usize) -> Self {
        Self { grounds, depends_on: ply }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ProofResult<G> {
    Proved(Proof<G>),
    Failed,
    /// More depth might yet find a proof.
    CutShort,
}

/// The moves of a position, the likeliest first.
pub struct MoveList<M> {
    /// Each with the depth that it costs the prover. Where that is `None`, the cost grows with its place in the list.
    pub moves: SmallVec<[(M, Option<u8>); 48]>,
    /// A depth reduction for all the moves, because the claim looks doubtful here.
    pub penalty: i32,
    /// What ordering the moves cost, in nodes.
    pub work: i64,
}

/// A two-player game with a claim to prove. It holds the path from the root to the current position.
pub trait ProofGame {
    type Move: Copy + PartialEq;
    /// What a proof assumes, such as its relevance zone.
    type Grounds: Clone;
    /// The opponent's moves that have been dealt with so far.
    type Cover;

    /// How many proofs are stored for one position, since each may hold only on some paths there.
    const PROOF_SLOTS: u64 = 1;
    /// Whether to look for an immediate cutoff after each of the prover's moves, before searching any of them.
    const CUTOFFS_FIRST: bool = false;

    /// Up to this depth, moves are ordered by cheap heuristics. A deeper search tries that first, and then asks a network.
    fn shallow_depth(&self) -> i32;
    /// A hash of the claim and of all that bears on it, except the path here.
    fn key(&self) -> u64;
    /// The same for all the claims that one proof may serve.
    fn proof_key(&self) -> u64;
    fn ply(&self) -> usize;
    fn is_provers_turn(&self) -> bool;
    /// Whether a proof that was found on another path holds on this one.
    fn holds(&self, grounds: &Self::Grounds) -> bool;
    /// A result that comes before the table's, because it may depend on the path, as after a repetition.
    fn path_result(&self) -> Option<ProofResult<Self::Grounds>>;
    /// A result that can be seen without search.
    fn static_result(&mut self) -> Option<ProofResult<Self::Grounds>>;
    /// The grounds and the winning move of a proof that was found for another position, and holds in this one too.
    fn recall(&self) -> Option<(Self::Grounds, Option<Self::Move>)> {
        None
    }
    /// Offers a proof of this position for [`Self::recall`].
    fn remember(&mut self, _grounds: &Self::Grounds, _best: Option<Self::Move>) {}
    fn ordered_moves(&mut self, use_network: bool) -> MoveList<Self::Move>;
    /// If the move is illegal, the error is a proof that it needs no answer.
    fn make_move(&mut self, choice: Self::Move) -> Result<(), Proof<Self::Grounds>>;
    fn unmake_move(&mut self);
    /// The grounds of a proof for the latest position, as they look from the one before.
    fn back_up(&self, grounds: Self::Grounds, is_provers: bool) -> Self::Grounds;
    fn new_cover(&self) -> Self::Cover;
    fn is_covered(&self, cover: &Self::Cover, choice: Self::Move) -> bool;
    fn extend_cover(&self, cover: &mut Self::Cover, answered: Self::Move, grounds: Self::Grounds);
    /// `None` if the claim fails all the same, for want of any legal reply.
    fn close_cover(&self, cover: Self::Cover) -> Option<Self::Grounds>;
    /// Notes a move that worked for its player here, for move ordering.
    fn note_cutoff(&mut self, choice: Self::Move);
}

/// Searches from one position. Provers on several threads help each other through their table.
pub struct Prover<C: ProofGame> {
    pub game: C,
    table: Arc<ProofTable<C::Move, C::Grounds>>,
    depth: i32,
    nodes_left: i64,
    next_stop: i64,
    is_exhausted: bool,
    first: Option<C::Move>,
}

/// Runs each prover on a thread of its own, until one has a proof or the first has finished. Returns the proof's grounds
/// and first move. Only the first prover's `nodes` are counted.
pub fn run_parallel<C: ProofGame<Move: Send, Grounds: Send> + Send>(
    provers: &mut [Prover<C>],
    nodes: &mut i64,
    stop: Stop,
) -> Option<(C::Grounds, Option<C::Move>)> {
    let ((leader, helpers), is_over) = (provers.split_first_mut()?, AtomicBool::new(false));
    std::thread::scope(|scope| {
        let help = |helper: &mut Prover<C>| {
            let grounds = helper.run(&mut { i64::MAX }, &|| is_over.load(Relaxed))?;
            is_over.store(true, Relaxed);
            Some((grounds, helper.first))
        };
        let threads: Vec<_> = helpers.iter_mut().map(|helper| scope.spawn(move || help(helper))).collect();
        let before = *nodes;
        let found =
            leader.run(nodes, &|| stop() || is_over.load(Relaxed)).map(|grounds| (grounds, leader.first));
        // Being stopped uses up a prover's nodes, which is no loss if a helper has the proof.
        *nodes = if is_over.swap(true, Relaxed) { before / 2 } else { *nodes };
        threads.into_iter().fold(found, |found, thread| found.or(thread.join().ok().flatten()))
    })
}

type NodeResult<C> = (ProofResult<<C as ProofGame>::Grounds>, Option<<C as ProofGame>::Move>);

impl<C: ProofGame> Prover<C> {
    pub fn new(game: C, table: Arc<ProofTable<C::Move, C::Grounds>>) -> Self {
        Self { game, table, depth: 1, nodes_left: 0, next_stop: 0, is_exhausted: false, first: None }
    }

    /// Whether the latest iteration ended without needing more depth. Only repetition can then still hide a proof.
    pub fn is_exhausted(&self) -> bool {
        self.is_exhausted
    }

    pub fn depth(&self) -> i32 {
        self.depth
    }

    /// The prover's first move in the proof, if it moves first and needs one.
    pub fn first(&self) -> Option<C::Move> {
        self.first
    }

    /// Starts again from the least depth, as it must once the game's position or claim has changed.
    pub fn restart(&mut self) {
        (self.depth, self.is_exhausted, self.first) = (1, false, None);
    }

    /// Carries on until it has a proof, is exhausted, or has used up `nodes`.
    pub fn run(&mut self, nodes: &mut i64, stop: Stop) -> Option<C::Grounds> {
        loop {
            let grounds = self.iterate(nodes, stop);
            if grounds.is_some() || self.is_exhausted || *nodes <= 0 || stop() {
                return grounds;
            }
        }
    }

    /// Finishes one iteration of the deepening.
    fn iterate(&mut self, nodes: &mut i64, stop: Stop) -> Option<C::Grounds> {
        (self.nodes_left, self.next_stop) = (*nodes, *nodes);
        let (found, first) = self.search(self.depth, stop);
        *nodes = self.nodes_left.max(0);
        match found {
            ProofResult::Proved(proof) => {
                self.first = first.filter(|_| self.game.is_provers_turn());
                return Some(proof.grounds);
            }
            _ if self.nodes_left <= 0 => {}
            _ => {
                self.is_exhausted = matches!(found, ProofResult::Failed) || self.depth == MAX_DEPTH;
                self.depth = MAX_DEPTH.min(self.depth + 2 + self.depth / 12);
            }
        }
        None
    }

    fn search(&mut self, depth: i32, stop: Stop) -> NodeResult<C> {
        self.nodes_left -= 1;
        if self.nodes_left < self.next_stop {
            self.nodes_left *= i64::from(!stop());
            self.next_stop = self.nodes_left - NODES_BETWEEN_STOPS;
        }
        if let Some(found) = self.game.path_result() {
            return (found, None);
        }
        let (key, mut slot_key, mut tried) = (self.game.key(), self.game.proof_key(), None);
        for slot in 1..=C::PROOF_SLOTS {
            let Some(ProofEntry { grounds, best, .. }) = self.table.proofs.get(slot_key) else { break };
            if self.game.holds(&grounds) {
                return (ProofResult::Proved(Proof::new(grounds)), best);
            }
            (slot_key, tried) =
                (slot_key.wrapping_add(if slot < C::PROOF_SLOTS { SLOT_STRIDE } else { 0 }), tried.or(best));
        }
        let failure = self.table.failures.get(key);
        match failure {
            // Failures from earlier iterations are not reused, or those on a cycle would keep each other alive for ever.
            Some(old) if i32::from(old.depth) >= depth && i32::from(old.root_depth) >= self.depth => {
                return (if old.is_cut_short { ProofResult::CutShort } else { ProofResult::Failed }, None);
            }
            Some(_) => {}
            None => {
                if let Some(found) = self.game.static_result() {
                    return (found, None);
                }
            }
        }
        if let Some((grounds, best)) = self.game.recall() {
            return (ProofResult::Proved(Proof::new(grounds)), best);
        }
        if depth <= 0 || self.nodes_left <= 0 {
            return (ProofResult::CutShort, None);
        }
        let (shallow, searched) = (self.game.shallow_depth(), failure.map_or(0, |old| old.depth.into()));
        let (mut found, mut best) = (ProofResult::CutShort, None);
        if depth <= shallow || searched < shallow {
            (found, best) =
                self.expand(depth.min(shallow), false, failure.and_then(|old| old.best).or(tried), stop);
        }
        if depth > shallow && matches!(found, ProofResult::CutShort) && self.nodes_left > 0 {
            self.table.set_busy(key, true);
            let refutation = failure.filter(|_| searched > shallow).and_then(|old| old.best);
            (found, best) = self.expand(depth, true, refutation.or(tried), stop);
            self.table.set_busy(key, false);
        }
        let (depth, root_depth) = (depth as u8, self.depth as u8);
        match &mut found {
            ProofResult::Proved(proof) if proof.depends_on < self.game.ply() => {}
            ProofResult::Proved(proof) => {
                proof.depends_on = NO_PLY;
                self.game.remember(&proof.grounds, best);
                self.table.proofs.put(slot_key, ProofEntry { grounds: proof.grounds.clone(), depth, best });
            }
            _ if self.nodes_left <= 0 => return (ProofResult::CutShort, None),
            _ => self.table.failures.put(
                key,
                FailureEntry {
                    is_cut_short: matches!(found, ProofResult::CutShort),
                    depth,
                    root_depth,
                    best,
                },
            ),
        }
        (found, best)
    }

    /// Searches on from the move that has just been made, and unmakes it.
    fn search_child(&mut self, depth: i32, is_provers: bool, stop: Stop) -> ProofResult<C::Grounds> {
        let found = match self.search(depth, stop).0 {
            ProofResult::Proved(proof) => {
                ProofResult::Proved(Proof { grounds: self.game.back_up(proof.grounds, is_provers), ..proof })
            }
            failure => failure,
        };
        self.game.unmake_move();
        found
    }

    /// `tried` is the table's move, which goes first.
    fn expand(&mut self, depth: i32, use_network: bool, tried: Option<C::Move>, stop: Stop) -> NodeResult<C> {
        let mut list = self.game.ordered_moves(use_network);
        self.nodes_left -= list.work;
        if let Some(at) = list.moves.iter().position(|&(choice, _)| Some(choice) == tried) {
            list.moves[..=at].rotate_right(1);
            list.moves[0].1 = list.moves[0].1.and(Some(1));
        }
        let depth = depth - list.penalty;
        let searched = match self.game.is_provers_turn() {
            _ if depth <= 0 => (ProofResult::CutShort, None),
            true => self.or_node(&list, depth, stop),
            false => self.and_node(&mut list, depth, stop),
        };
        searched.1.inspect(|&choice| self.game.note_cutoff(choice));
        searched
    }

    /// The prover's turn: one winning move is enough.
    fn or_node(&mut self, list: &MoveList<C::Move>, depth: i32, stop: Stop) -> NodeResult<C> {
        for &(choice, _) in list.moves.iter().filter(|_| C::CUTOFFS_FIRST) {
            if self.game.make_move(choice).is_ok()
                && let found @ ProofResult::Proved(_) = self.search_child(0, true, stop)
            {
                return (found, Some(choice));
            }
        }
        let (mut failure, mut rank) = (ProofResult::Failed, 0_u32);
        for &(choice, price) in &list.moves {
            let cost = price.map_or(1 + 2 * (2 * rank + 1).ilog2() as i32, i32::from);
            if cost > depth {
                return (ProofResult::CutShort, None);
            }
            if self.game.make_move(choice).is_err() {
                continue;
            }
            rank += u32::from(price.is_none());
            let found = self.search_child(depth - cost, true, stop);
            match found {
                ProofResult::Proved(_) => return (found, Some(choice)),
                ProofResult::CutShort => failure = found,
                ProofResult::Failed => {}
            }
        }
        (failure, None)
    }

    /// The opponent's turn: every move that matters needs an answer. Each answer may make more of them matter.
    fn and_node(&mut self, list: &mut MoveList<C::Move>, depth: i32, stop: Stop) -> NodeResult<C> {
        let (mut cover, mut earliest, moves) = (self.game.new_cover(), NO_PLY, &mut list.moves);
        // The first reply may well end the matter, so threads share out only the later ones.
        let (mut is_first, mut deferrals) = (true, moves.len());
        while let Some(at) = moves.iter().position(|&(choice, _)| !self.game.is_covered(&cover, choice)) {
            let listed @ (choice, _) = moves.remove(at);
            let proof = match self.game.make_move(choice) {
                Err(proof) => proof,
                Ok(()) if !is_first && deferrals > 0 && self.table.is_busy(self.game.key()) => {
                    self.game.unmake_move();
                    moves.push(listed);
                    deferrals -= 1;
                    continue;
                }
                Ok(()) => {
                    let found = self.search_child(depth, false, stop);
                    let ProofResult::Proved(proof) = found else { return (found, Some(choice)) };
                    is_first = false;
                    proof
                }
            };
            self.game.extend_cover(&mut cover, choice, proof.grounds);
            earliest = earliest.min(proof.depends_on);
        }
        let proof = self.game.close_cover(cover).map(|grounds| Proof { grounds, depends_on: earliest });
        (proof.map_or(ProofResult::Failed, ProofResult::Proved), None)
    }
}
