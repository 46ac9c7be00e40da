//! The search that proves a win for one side in one arena.
//!
//! It deepens step by step, and spends more depth on the prover's less likely moves. Each proof
//! yields a *zone*, outside which the opponent's plays make no difference, so that only the plays
//! inside it need an answer. Failing to find a proof shows nothing.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::arena::{Arena, CAPACITY, Position, Set, bit, lowest, vertices};
use super::ordering::Hints;
use super::safety::{Safe, doomed};
use super::{Aim, Side};
use crate::topology::Point;

/// The move that stands for a pass or, where one is allowed, a ko-pass.
const PASS: usize = CAPACITY;
/// The score of the prover's pass among its plays.
const PASS_SCORE: i32 = 14;
/// The search gives up here, well before it could exhaust a thread's stack.
const MAX_DEPTH: i32 = 160;
/// Marks a proof that leans on no earlier position.
const NO_PLY: usize = usize::MAX;

#[derive(Clone, Copy)]
enum Found {
    /// `leans_on` is the earliest ply whose repetition the proof needs.
    Proof { zone: Set, leans_on: usize },
    /// `cut_short` if more depth might yet find one.
    Nothing { cut_short: bool },
}

const FAILED: Found = Found::Nothing { cut_short: false };
const CUT_SHORT: Found = Found::Nothing { cut_short: true };

fn proof(zone: Set) -> Found {
    Found::Proof { zone, leans_on: NO_PLY }
}

#[derive(Clone, Copy)]
struct Entry {
    found: Found,
    depth: i32,
    /// The winning move, or the opponent's move that was not answered.
    best: u8,
}

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Prover,
    /// After the opponent's pass, which the prover's own pass would only repeat.
    ProverMustPlay,
    Opponent,
}

/// A finished proof.
pub struct Proof {
    /// The prover's first play, if it moves first and needs one.
    pub first: Option<Point>,
    /// The points at which the opponent could matter.
    pub zone: Vec<Point>,
}

pub struct Prover {
    arena: Arena,
    side: Side,
    first: Side,
    /// Whether the owner needs more than the survival of the target.
    two_eyes: bool,
    /// Whether a new stone on the aim's points will do for the owner.
    replace: bool,
    table: FxHashMap<u64, Entry>,
    /// Each position on the way here, with the owner's new stones on the aim's points.
    path: Vec<(u64, Set)>,
    /// For each side, how often each move has worked, and what last answered each move.
    history: [[u16; PASS + 1]; 2],
    replies: [[u8; PASS + 1]; 2],
    depth: i32,
    nodes_left: i64,
    /// Set once more search cannot help.
    pub exhausted: bool,
}

impl Prover {
    pub fn new(arena: Arena, aim: &Aim, side: Side, first: Side) -> Self {
        Self {
            arena,
            side,
            first,
            two_eyes: matches!(aim, Aim::TwoEyes),
            replace: !matches!(aim, Aim::Survive),
            table: FxHashMap::default(),
            path: Vec::new(),
            history: [[0; PASS + 1]; 2],
            replies: [[u8::MAX; PASS + 1]; 2],
            depth: 1,
            nodes_left: 0,
            exhausted: false,
        }
    }

    /// Carries on searching for at most `nodes` nodes. Gives the number used, and the proof if any.
    pub fn run(&mut self, nodes: i64) -> (i64, Option<Proof>) {
        self.nodes_left = nodes;
        let start = self.arena.start;
        let turn = if self.first == self.side { Turn::Prover } else { Turn::Opponent };
        let mut zone = self.settled(&start, self.side);
        while zone.is_none() && !self.exhausted && self.nodes_left > 0 {
            match self.search(&start, turn, self.depth, PASS) {
                Found::Proof { zone: found, .. } => zone = Some(found),
                Found::Nothing { .. } if self.nodes_left <= 0 => {}
                Found::Nothing { cut_short } => {
                    self.depth += 2 + self.depth / 12;
                    self.exhausted = !cut_short || self.depth > MAX_DEPTH;
                }
            }
        }
        let points = &self.arena.points;
        let root = self.table.get(&key(&start, Turn::Prover)).filter(|_| turn == Turn::Prover);
        let first = root.and_then(|entry| points.get(usize::from(entry.best)).copied());
        let zone = zone.map(|zone| vertices(zone & self.arena.all).map(|vertex| points[vertex]).collect());
        (nodes - self.nodes_left.max(0), zone.map(|zone| Proof { first, zone }))
    }

    /// The owner's new stones on the aim's points.
    fn new_stones(&self, position: &Position) -> Set {
        if self.replace { position.of(Side::Owner) & self.arena.local & !position.original } else { 0 }
    }

    /// The stones of which the owner has to keep one.
    fn wanted(&self, position: &Position) -> Set {
        position.original & self.arena.target | self.new_stones(position)
    }

    /// Who wins if both pass.
    fn favoured(&self, position: &Position) -> Side {
        if self.two_eyes || self.wanted(position) == 0 { Side::Attacker } else { Side::Owner }
    }

    /// The zone of a win for `side` that needs no search, even with the other side to move.
    fn settled(&self, position: &Position, side: Side) -> Option<Set> {
        let arena = &self.arena;
        let wanted = self.wanted(position);
        if side == Side::Attacker {
            return match wanted {
                0 if !self.replace => Some(arena.target),
                _ => doomed(arena, position, arena.local, if self.replace { 0 } else { wanted }),
            };
        }
        if wanted == 0 && !self.two_eyes {
            return None;
        }
        let safe = Safe::find(arena, position, side, wanted);
        if safe.stones & wanted != 0 {
            return Some(safe.zone(lowest(safe.stones & wanted)));
        }
        let eyes =
            if self.two_eyes { arena.local & arena.empty(position) & !arena.edge(side.other()) } else { 0 };
        let eye = vertices(eyes & safe.reach).find(|&eye| arena.next(eye) & !safe.stones == 0)?;
        Some(bit(eye) | safe.zone(arena.next(eye)))
    }

    fn search(&mut self, position: &Position, turn: Turn, depth: i32, last: usize) -> Found {
        self.nodes_left -= 1;
        let key = key(position, turn);
        let entry = self.table.get(&key).copied();
        match entry {
            Some(Entry { found: found @ Found::Proof { .. }, .. }) => return found,
            _ if self.nodes_left <= 0 => return CUT_SHORT,
            _ => {}
        }
        if let Some(ply) = self.path.iter().rposition(|&(earlier, _)| earlier == key) {
            return self.endless(position, ply);
        }
        match entry {
            Some(entry) if entry.depth >= depth => return entry.found,
            Some(_) => {}
            None if turn == Turn::Opponent => {
                if let Some(zone) = self.settled(position, self.side) {
                    return proof(self.close(position, zone));
                }
            }
            None if last != PASS && self.settled(position, self.side.other()).is_some() => return FAILED,
            None => {}
        }
        if depth <= 0 {
            return CUT_SHORT;
        }
        let ply = self.path.len();
        self.path.push((key, self.new_stones(position)));
        let (mut found, best) = match turn {
            Turn::Opponent => self.answer_all(position, depth, last, entry.map(|entry| entry.best.into())),
            _ => self.find_one(position, turn == Turn::Prover, depth, last),
        };
        self.path.pop();
        match &mut found {
            // Such a proof holds on this path only.
            Found::Proof { leans_on, .. } if *leans_on < ply => return found,
            Found::Proof { leans_on, .. } => *leans_on = NO_PLY,
            Found::Nothing { .. } if self.nodes_left <= 0 => return CUT_SHORT,
            Found::Nothing { .. } => {}
        }
        self.table.insert(key, Entry { found, depth, best: best as u8 });
        found
    }

    /// Judges the sequence that repeats for ever from `ply`.
    fn endless(&self, position: &Position, ply: usize) -> Found {
        let permanent = self.path[ply..].iter().fold(Set::MAX, |kept, &(_, new)| kept & new);
        let owner_wins = !self.two_eyes && position.original & self.arena.target | permanent != 0;
        if owner_wins == (self.side == Side::Owner) {
            Found::Proof { zone: self.arena.all, leans_on: ply }
        } else {
            FAILED
        }
    }

    fn hints(&self, position: &Position, side: Side, last: usize) -> Hints<'_> {
        Hints::new(
            &self.arena,
            position,
            side,
            self.wanted(position),
            if last == PASS { 0 } else { bit(last) },
        )
    }

    /// What the search has learnt of a move so far.
    fn experience(&self, side: Side, last: usize, choice: usize) -> i32 {
        let is_reply = usize::from(self.replies[side as usize][last]) == choice;
        let successes = self.history[side as usize][choice];
        16 * i32::from(is_reply) + 2 * (successes + 1).ilog2() as i32
    }

    fn learn(&mut self, side: Side, last: usize, choice: usize) {
        self.replies[side as usize][last] = choice as u8;
        let history = &mut self.history[side as usize];
        history[choice] += 1;
        if history[choice] > 500 {
            history.iter_mut().for_each(|successes| *successes /= 2);
        }
    }

    /// The prover's turn: one winning move is enough.
    fn find_one(&mut self, position: &Position, may_pass: bool, depth: i32, last: usize) -> (Found, usize) {
        let side = self.side;
        let hints = self.hints(position, side, last);
        let mut choices: SmallVec<[(i32, usize); 64]> =
            vertices(self.arena.empty(position)).map(|vertex| (hints.score(vertex), vertex)).collect();
        let denied = self.arena.denied(position, side);
        if denied.is_some() || may_pass && self.favoured(position) == side {
            choices.push((PASS_SCORE, PASS));
        }
        choices.iter_mut().for_each(|(score, choice)| *score += self.experience(side, last, *choice));
        choices.sort_unstable_by_key(|&(score, choice)| (-score, choice));

        let (mut cut_short, mut rank) = (false, 0_u32);
        for (_, choice) in choices {
            // Each option is a position, with the points that the way to it rests on.
            let mut options = [None; 2];
            if choice != PASS {
                let Ok((after, captured)) = self.arena.play(position, side, choice) else { continue };
                options[0] = Some((after, bit(choice) | captured | self.arena.around(captured)));
            } else {
                let lifted = Position { banned: 0, ..*position };
                options[0] = denied.map(|ko| (lifted, self.surroundings(position, ko)));
                options[1] = (may_pass && self.favoured(position) == side).then_some((*position, 0));
            }
            let cost = 1 + 2 * (2 * rank + 1).ilog2() as i32;
            if cost > depth {
                return (CUT_SHORT, PASS);
            }
            rank += 1;
            for (after, basis) in options.into_iter().flatten() {
                match self.search(&after, Turn::Opponent, depth - cost, choice) {
                    Found::Proof { zone, leans_on } => {
                        self.learn(side, last, choice);
                        let zone = self.close(position, self.close(&after, zone | basis));
                        return (Found::Proof { zone, leans_on }, choice);
                    }
                    Found::Nothing { cut_short: short } => cut_short |= short,
                }
            }
        }
        (Found::Nothing { cut_short }, PASS)
    }

    /// The opponent's turn: every move that matters needs an answer.
    fn answer_all(
        &mut self,
        position: &Position,
        depth: i32,
        last: usize,
        tried: Option<usize>,
    ) -> (Found, usize) {
        let side = self.side.other();
        if let Some(vertex) = tried.filter(|&vertex| vertex != PASS)
            && let (failure @ Found::Nothing { .. }, _) = self.answer(position, vertex, depth)
        {
            return (failure, vertex);
        }
        let empty = self.arena.empty(position);
        // `open` holds the plays that no proof so far covers.
        let (mut zone, mut open, mut earliest) = (0, empty, NO_PLY);
        match self.search(position, Turn::ProverMustPlay, depth, PASS) {
            Found::Proof { zone: needed, leans_on } => {
                (zone, open, earliest) = (needed, empty & needed, leans_on)
            }
            failure if self.favoured(position) == side => return (failure, PASS),
            // The prover can stand still, so the zone grows from what standing still rests on.
            _ if side == Side::Attacker => zone |= lowest(self.wanted(position)),
            _ => zone |= if self.two_eyes { self.arena.all } else { self.arena.local },
        }
        if self.arena.denied(position, side).is_some() {
            match self.search(&Position { banned: 0, ..*position }, Turn::Prover, depth, PASS) {
                Found::Proof { zone: needed, leans_on } => {
                    zone |= needed;
                    earliest = earliest.min(leans_on);
                }
                failure => return (failure, PASS),
            }
        }
        let hints = self.hints(position, side, last);
        let mut choices: SmallVec<[(i32, usize); 64]> =
            vertices(open).map(|v| (hints.score(v) + self.experience(side, last, v), v)).collect();
        choices.sort_unstable_by_key(|&(score, choice)| (-score, choice));
        loop {
            zone = self.close(position, zone);
            let Some(&(_, vertex)) = choices.iter().find(|&&(_, vertex)| bit(vertex) & zone & open != 0)
            else {
                return (Found::Proof { zone, leans_on: earliest }, PASS);
            };
            match self.answer(position, vertex, depth) {
                (Found::Proof { zone: needed, leans_on }, changed) => {
                    // A play that the proof does not notice is as good as a pass.
                    open &= !bit(vertex) & if needed & changed == 0 { needed } else { Set::MAX };
                    zone |= needed;
                    earliest = earliest.min(leans_on);
                }
                (failure, _) => {
                    self.learn(side, last, vertex);
                    return (failure, vertex);
                }
            }
        }
    }

    /// Answers one play of the opponent. Also gives the points that the play changes.
    fn answer(&mut self, position: &Position, vertex: usize, depth: i32) -> (Found, Set) {
        match self.arena.play(position, self.side.other(), vertex) {
            Ok((_, captured)) if captured & self.arena.heavy != 0 => (FAILED, 0),
            Ok((after, captured)) => {
                (self.search(&after, Turn::Prover, depth, vertex), bit(vertex) | captured)
            }
            Err(_) => (proof(self.surroundings(position, vertex)), bit(vertex)),
        }
    }

    /// The points that keep a play at `vertex` illegal.
    fn surroundings(&self, position: &Position, vertex: usize) -> Set {
        let arena = &self.arena;
        let (chain, around) = arena.flood(bit(vertex), position.of(self.side.other()) | bit(vertex));
        let spare = arena.empty(position) & !bit(vertex);
        arena.parts(around, position.of(self.side)).fold(chain | around, |zone, (stones, beside)| {
            zone | stones | if beside & spare == 0 { beside } else { lowest(beside & spare) }
        })
    }

    /// Widens a zone until no play outside it can capture one of the prover's stones inside it.
    fn close(&self, position: &Position, mut zone: Set) -> Set {
        let empty = self.arena.empty(position);
        for (chain, around) in self.arena.parts(zone, position.of(self.side)) {
            zone |= chain;
            if chain & self.arena.edge(self.side) == 0 && around & empty & zone == 0 {
                zone |= lowest(around & empty);
            }
        }
        zone
    }
}

fn key(position: &Position, turn: Turn) -> u64 {
    position.key() ^ turn as u64
}
