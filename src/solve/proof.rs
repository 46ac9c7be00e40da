//! A search for proofs that one player can force a given margin, sound under every rule about repetition.
//!
//! A proof records what it assumes of the way to its position: that some positions have not stood yet, so that
//! its own plays are legal, and that others have, so that some replies are not. It is reused wherever both hold.
//! A failure to find a proof assumes nothing and proves nothing: it only saves looking twice at one depth.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::Graph;
use super::{Solution, Unsolved, final_margin, has_superko, hash, is_play, situation};
use crate::game::{Action, Ban, Ending, Illegal, Outcome, State};
use crate::rules::{ByColour, Colour};

/// The longest line searched, which keeps the recursion within a thread's stack.
const MAX_DEPTH: u16 = 600;
/// The table is emptied when it has grown to about this many bytes.
const MAX_TABLE_BYTES: usize = 300 << 20;
const PROOFS_PER_SITUATION: usize = 8;

/// That `winner` can force `margin`, or better.
#[derive(Clone)]
struct Proof {
    winner: Colour,
    margin: f64,
    /// Positions that must not be on the path, as sorted short hashes. A clash only loses a reuse.
    fresh: Option<Rc<[u32]>>,
    /// Stamps that must be on the path, each with its place there.
    seen: SmallVec<[(u64, u16); 2]>,
    /// False if it leans on history in a way that the two sets do not describe.
    reusable: bool,
}

#[derive(Default)]
struct Entry {
    proofs: Vec<Proof>,
    /// For each player, the action to try first.
    hints: ByColour<Option<Action>>,
    /// For each player, the latest round and depth that found no proof.
    failures: ByColour<(u32, u16)>,
}

/// One ply since the root. What came before the root is the same on every path, so no proof mentions it.
#[derive(Clone, Copy)]
struct Visit {
    position: u32,
    /// What superko compares.
    stamp: u64,
    situation: u64,
    /// Whether its position had not been on the path before.
    is_new: bool,
}

pub struct Prover<'a> {
    state: State,
    graph: Option<&'a Graph>,
    stop: &'a dyn Fn() -> bool,
    path: Vec<Visit>,
    table: FxHashMap<u64, Entry>,
    table_bytes: usize,
    /// Black wins with a margin of at least this, and White with less.
    threshold: f64,
    /// Counts the searches from the root.
    round: u32,
    /// Who a proof is being sought for.
    seeker: Colour,
    superko: bool,
    /// Whether a repetition can do more than take a choice away: draw the game, or force an early count.
    repeats_change_the_game: bool,
    nodes: u64,
}

impl<'a> Prover<'a> {
    pub fn new(state: &State, graph: Option<&'a Graph>, stop: &'a dyn Fn() -> bool) -> Self {
        let rules = state.rules();
        Prover {
            state: state.clone(),
            graph,
            stop,
            path: Vec::new(),
            table: FxHashMap::default(),
            table_bytes: 0,
            threshold: 0.0,
            round: 0,
            seeker: Colour::Black,
            superko: has_superko(state),
            repeats_change_the_game: (rules.cycle.ends_the_game() && !rules.ko.bans_every_repeat())
                || (has_superko(state) && !rules.pass && state.traits().is_counted),
            nodes: 0,
        }
    }

    /// Closes in on the margin from both sides, then asks of each action whether it keeps it.
    pub fn solve(mut self) -> Result<Solution, Unsolved> {
        let (mut least, mut most) = (f64::NEG_INFINITY, f64::INFINITY);
        let mut threshold = -self.state.compensation();
        while least < most {
            let proof = self.settle(threshold)?;
            if proof.winner == Colour::Black {
                (least, threshold) = (proof.margin, proof.margin.next_up());
            } else {
                (most, threshold) = (proof.margin, proof.margin);
            }
        }
        let mover = self.state.to_move();
        let threshold = if mover == Colour::Black { least } else { least.next_up() };
        let mut best = Vec::new();
        for action in self.actions().0 {
            self.enter(action);
            best.extend((self.settle(threshold)?.winner == mover).then_some(action));
            self.leave();
        }
        best.sort_unstable();
        Ok(Solution { margin: least + 0.0, best })
    }

    /// Looks ever deeper for a proof for either player.
    fn settle(&mut self, threshold: f64) -> Result<Proof, Unsolved> {
        self.threshold = threshold;
        for depth in 1..=MAX_DEPTH {
            // Round a cycle, old failures could vouch for each other for ever.
            self.round += 1;
            for seeker in [Colour::Black, Colour::White] {
                self.seeker = seeker;
                if let Some(proof) = self.search(depth)? {
                    log::debug!(
                        "{} forces {} at depth {depth}, after {} nodes",
                        proof.winner,
                        proof.margin,
                        self.nodes
                    );
                    return Ok(proof);
                }
            }
        }
        Err(Unsolved::Stopped)
    }

    fn enter(&mut self, action: Action) {
        let (mover, closes_turn) = (self.state.to_move(), self.state.turn().actions > 0);
        self.state.play(action).expect("a legal action");
        let stones = self.state.board().hash();
        let how =
            (!self.state.rules().ko.bans_every_repeat()).then_some((mover, is_play(action), closes_turn));
        let (position, stamp) = (stones as u32, stones ^ hash((how, self.state.turn().button_taker)));
        let is_new = self.path.iter().all(|visit| visit.position != position);
        self.path.push(Visit { position, stamp, situation: situation(&self.state), is_new });
    }

    fn leave(&mut self) {
        self.path.pop();
        self.state.undo();
    }

    /// The legal actions, and the stamps on the path by which superko forbids the others.
    fn actions(&self) -> (Vec<Action>, SmallVec<[(u64, u16); 2]>) {
        let (mut legal, mut bans) = (Vec::new(), SmallVec::new());
        let first_ply = self.state.ply() + 1 - self.path.len();
        // A swap changes no value.
        for action in self.state.candidates().filter(|&action| action != Action::Swap) {
            match self.state.check(action) {
                Ok(()) => legal.push(action),
                Err(Illegal::Repeats { ban: Ban::SimpleKo | Ban::StrictKo, .. }) => {}
                Err(Illegal::Repeats { ply, .. }) if ply >= first_ply => {
                    bans.push((self.path[ply - first_ply].stamp, (ply - first_ply) as u16));
                }
                Err(_) => {}
            }
        }
        (legal, bans)
    }

    fn fact(&self, margin: f64, reusable: bool) -> Proof {
        let winner = if margin >= self.threshold { Colour::Black } else { Colour::White };
        Proof { winner, margin, fresh: None, seen: SmallVec::new(), reusable }
    }

    /// What is known of the position without a search.
    fn known(&self, situation: u64) -> Option<Proof> {
        if let Some(ending) = self.state.turn().ending {
            let by_cycle = matches!(ending, Ending::Decided(Outcome::Draw | Outcome::NoResult));
            return Some(self.fact(final_margin(&self.state), !by_cycle));
        }
        if let Some((graph, value)) = self.graph.and_then(|graph| Some((graph, graph.value(situation)?))) {
            let (unbroken, drawn) = (self.fact(value.margin, true), self.fact(0.0, true));
            if graph.is_exact {
                return Some(unbroken);
            } else if unbroken.winner == drawn.winner {
                return Some(if prefers(drawn.winner, unbroken.margin, 0.0) { drawn } else { unbroken });
            }
        }
        if !self.superko && self.is_going_round(situation) {
            return Some(self.fact(0.0, false));
        }
        self.table.get(&situation)?.proofs.iter().rev().find_map(|proof| self.reuse(proof))
    }

    /// Whether play has come back to where it was, so that it could go on for ever.
    fn is_going_round(&self, situation: u64) -> bool {
        // Under the Geneva rule each new position changes the game.
        let geneva = self.state.rules().ko.removes_repeats();
        let mut steps = self.path.windows(2).rev().take_while(|step| !(geneva && step[1].is_new));
        steps.any(|step| step[0].situation == situation)
    }

    fn reuse(&self, proof: &Proof) -> Option<Proof> {
        if self.fact(proof.margin, true).winner != proof.winner {
            return None;
        }
        let place = |&(stamp, _): &(u64, u16)| {
            Some((stamp, self.path.iter().rposition(|visit| visit.stamp == stamp)? as u16))
        };
        let seen = proof.seen.iter().map(place).collect::<Option<_>>()?;
        let fresh = proof.fresh.as_deref().unwrap_or_default();
        let holds = self.path.iter().all(|visit| fresh.binary_search(&visit.position).is_err());
        holds.then(|| Proof { seen, fresh: proof.fresh.clone(), ..*proof })
    }

    /// A proof for either player, or `None` if the seeker has none within `depth` actions.
    fn search(&mut self, depth: u16) -> Result<Option<Proof>, Unsolved> {
        self.nodes += 1;
        let situation = self.path.last().map_or_else(|| situation(&self.state), |visit| visit.situation);
        if let Some(proof) = self.known(situation) {
            return Ok(Some(proof));
        }
        let (mover, entry) = (self.state.to_move(), self.table.get(&situation));
        let (round, searched) = entry.map_or((0, 0), |entry| entry.failures[self.seeker]);
        if depth == 0 || (round == self.round && searched >= depth) {
            return Ok(None);
        }
        if (self.stop)() {
            return Err(Unsolved::Stopped);
        }
        let hint = entry.and_then(|entry| entry.hints[self.seeker]);
        let (mut actions, bans) = self.actions();
        if actions.is_empty() {
            return Ok(Some(Proof { seen: bans, ..self.fact(final_margin(&self.state), true) }));
        }
        self.order(&mut actions, hint);

        let mut refutations = Vec::new();
        let mut open = None;
        for &action in &actions {
            self.enter(action);
            let (found, position) = (self.search(depth - 1)?, self.state.board().hash() as u32);
            self.leave();
            let play = is_play(action).then_some(position);
            match found {
                Some(proof) if proof.winner == mover => {
                    let proof = self.combine(vec![(proof, play)], SmallVec::new());
                    self.remember(situation, &proof, Some(action));
                    return Ok(Some(proof));
                }
                Some(proof) => refutations.push((proof, play)),
                None if mover == self.seeker => open = open.or(Some(action)),
                None => {
                    open = Some(action);
                    break;
                }
            }
        }
        if open.is_some() {
            let (seeker, failure) = (self.seeker, (self.round, depth));
            let entry = self.entry(situation);
            (entry.failures[seeker], entry.hints[seeker]) = (failure, open);
            return Ok(None);
        }
        let proof = self.combine(refutations, bans);
        self.remember(situation, &proof, None);
        Ok(Some(proof))
    }

    fn order(&mut self, actions: &mut [Action], hint: Option<Action>) {
        let mover = self.state.to_move();
        actions.sort_by_cached_key(|&action| {
            let mut promise = 0;
            if let Some(graph) = self.graph {
                self.state.play(action).expect("a legal action");
                let value = graph.value(situation(&self.state)).unwrap_or_default();
                self.state.undo();
                promise = ((value.margin * f64::from(mover.sign())).clamp(-1e4, 1e4) * 1e4) as i64
                    - i64::from(value.distance);
            } else if let Action::Place(point) = action {
                let board = self.state.board();
                promise = i64::from(board.empty_neighbours(point))
                    + 4 * i64::from(board.would_capture(point, mover))
                    - 8;
            }
            (Some(action) != hint, -promise)
        });
    }

    /// One proof from those of the positions that follow, each with its hash if a play leads there.
    fn combine(&self, branches: Vec<(Proof, Option<u32>)>, bans: SmallVec<[(u64, u16); 2]>) -> Proof {
        let (first, _) = &branches[0];
        let mut whole = Proof { fresh: None, seen: bans, ..*first };
        // A reply that turned out to be forbidden would only help the winner.
        let plays_matter =
            self.repeats_change_the_game || (self.superko && self.state.to_move() == whole.winner);
        let mut fresh = Vec::new();
        for (proof, play) in &branches {
            if prefers(whole.winner, whole.margin, proof.margin) {
                whole.margin = proof.margin;
            }
            whole.reusable &= proof.reusable;
            whole.seen.extend(
                proof.seen.iter().copied().filter(|&(_, place)| usize::from(place) < self.path.len()),
            );
            fresh.extend_from_slice(proof.fresh.as_deref().unwrap_or_default());
            fresh.extend(play.filter(|_| plays_matter));
        }
        whole.seen.sort_unstable();
        whole.seen.dedup();
        fresh.sort();
        fresh.dedup();
        whole.fresh = (!fresh.is_empty()).then(|| fresh.into());
        whole
    }

    fn entry(&mut self, situation: u64) -> &mut Entry {
        if self.table_bytes + 2 * size_of::<Entry>() * self.table.len() > MAX_TABLE_BYTES {
            self.table.clear();
            self.table_bytes = 0;
        }
        self.table.entry(situation).or_default()
    }

    fn remember(&mut self, situation: u64, proof: &Proof, action: Option<Action>) {
        let bytes =
            |proof: &Proof| 2 * size_of::<Proof>() + size_of_val(proof.fresh.as_deref().unwrap_or_default());
        let is_kept = proof.reusable && !self.state.rules().ko.removes_repeats();
        let entry = self.entry(situation);
        entry.hints[proof.winner] = action;
        if is_kept {
            entry.proofs.reserve_exact(1);
            entry.proofs.push(proof.clone());
            let freed =
                if entry.proofs.len() > PROOFS_PER_SITUATION { bytes(&entry.proofs.remove(0)) } else { 0 };
            self.table_bytes = self.table_bytes + bytes(proof) - freed;
        }
    }
}

/// Whether `player` likes margin `a` better than `b`.
fn prefers(player: Colour, a: f64, b: f64) -> bool {
    if player == Colour::Black { a > b } else { a < b }
}
