//! Proofs stored by the contents of their relevance zones, so that each answers every position that agrees there.

use rustc_hash::FxHashMap;

use super::bitboard::{Set, bit, vertices};
use super::{Move, Position};

/// A leaf of the trie is split at this many proofs, and the table is emptied at that many.
const LEAF_PROOFS: usize = 24;
const MOST_PROOFS: usize = 1 << 17;

#[derive(Clone, Copy)]
pub(super) struct ZoneProof {
    pub zone: Set,
    pub position: Position,
    pub best: Option<Move>,
}

/// A trie that branches on what one vertex holds: nothing, a stone of either side, or, for proofs whose zone lacks it, anything.
enum Trie {
    Leaf(Vec<ZoneProof>),
    Fork(Set, Box<[Trie; 4]>),
}

const ANYTHING: usize = 3;

fn branch(position: &Position, zone: Set, vertex: Set) -> usize {
    let [owner, attacker] = position.stones.map(|stones| usize::from(stones & vertex != 0));
    if zone & vertex == 0 { ANYTHING } else { owner + 2 * attacker }
}

impl Trie {
    fn find(&self, position: &Position) -> Option<&ZoneProof> {
        match self {
            Self::Fork(vertex, next) => next[branch(position, *vertex, *vertex)]
                .find(position)
                .or_else(|| next[ANYTHING].find(position)),
            Self::Leaf(proofs) => proofs.iter().find(|ZoneProof { zone, position: old, .. }| {
                let stones = (old.stones[0] ^ position.stones[0]) | (old.stones[1] ^ position.stones[1]);
                (stones | (old.original ^ position.original)) & zone == 0 && old.threats <= position.threats
            }),
        }
    }

    fn insert(&mut self, proof: ZoneProof) {
        match self {
            Self::Fork(vertex, next) => next[branch(&proof.position, proof.zone, *vertex)].insert(proof),
            Self::Leaf(proofs) if proofs.len() != LEAF_PROOFS => proofs.push(proof),
            Self::Leaf(proofs) => {
                // The vertex that leaves the fewest proofs for a look-up to compare.
                let work = |&vertex: &Set| {
                    let mut counts = [0; 4];
                    proofs.iter().for_each(|old| counts[branch(&old.position, old.zone, vertex)] += 1);
                    counts[ANYTHING] + counts[0].max(counts[1]).max(counts[2])
                };
                let zones = proofs.iter().fold(0, |zones, old| zones | old.zone);
                let vertex = vertices(zones).map(bit).min_by_key(work).unwrap_or(0);
                proofs.push(proof);
                let part =
                    |at| proofs.iter().filter(move |old| branch(&old.position, old.zone, vertex) == at);
                *self = Self::Fork(
                    vertex,
                    Box::new(std::array::from_fn(|at| Self::Leaf(part(at).copied().collect()))),
                );
            }
        }
    }
}

/// Each `key` stands for all that a proof depends on besides the stones.
#[derive(Default)]
pub(super) struct ZoneTable {
    tries: FxHashMap<u64, Trie>,
    len: usize,
}

impl ZoneTable {
    pub fn find(&self, key: u64, position: &Position) -> Option<&ZoneProof> {
        self.tries.get(&key)?.find(position)
    }

    pub fn insert(&mut self, key: u64, proof: ZoneProof) {
        if self.len == MOST_PROOFS {
            *self = Self::default();
        }
        self.len += 1;
        self.tries.entry(key).or_insert(Trie::Leaf(Vec::new())).insert(proof);
    }
}
