//! The transposition table: proofs and failures, within a limit on memory.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

/// For a table that threads share: its separately locked parts, and its slots for positions that are being searched.
const SHARDS: usize = 64;
const BUSY_SLOTS: usize = 4096;

#[derive(Clone)]
pub(super) struct ProofEntry<M, G> {
    pub grounds: G,
    /// The depth that was left.
    pub depth: u8,
    /// The winning move, at the prover's turn.
    pub best: Option<M>,
}

#[derive(Clone, Copy)]
pub(super) struct FailureEntry<M> {
    pub is_cut_short: bool,
    /// The depth that was left here, and at the root.
    pub depth: u8,
    pub root_depth: u8,
    /// The opponent's move that was not answered.
    pub best: Option<M>,
}

pub(super) struct ShardedMap<T> {
    shards: Vec<Mutex<FxHashMap<u64, T>>>,
    most_in_shard: usize,
    depth_of: fn(&T) -> u8,
}

impl<T: Clone> ShardedMap<T> {
    fn new(shards: usize, bytes: usize, depth_of: fn(&T) -> u8) -> Self {
        // A map may have twice the room that it needs.
        let most_in_shard = (bytes / shards / size_of::<(u64, T)>() / 2).max(64);
        Self { shards: (0..shards).map(|_| Mutex::default()).collect(), most_in_shard, depth_of }
    }

    fn shard(&self, key: u64) -> MutexGuard<'_, FxHashMap<u64, T>> {
        self.shards[(key >> 20) as usize & (self.shards.len() - 1)]
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, key: u64) -> Option<T> {
        self.shard(key).get(&key).cloned()
    }

    pub fn put(&self, key: u64, entry: T) {
        let mut shard = self.shard(key);
        if shard.len() >= self.most_in_shard {
            // The half that was cheapest to find goes.
            let mut depths: Vec<u8> = shard.values().map(self.depth_of).collect();
            let median = *depths.select_nth_unstable(shard.len() / 2).1;
            shard.retain(|_, entry| (self.depth_of)(entry) > median);
        }
        shard.insert(key, entry);
    }
}

pub struct ProofTable<M, G> {
    pub(super) proofs: ShardedMap<ProofEntry<M, G>>,
    pub(super) failures: ShardedMap<FailureEntry<M>>,
    busy: Vec<AtomicU64>,
}

impl<M: Copy, G: Clone> ProofTable<M, G> {
    /// It starts empty, and grows to about so many `bytes`.
    pub fn new(threads: usize, bytes: usize) -> Arc<Self> {
        let (shards, slots) = if threads > 1 { (SHARDS, BUSY_SLOTS) } else { (1, 0) };
        Arc::new(Self {
            proofs: ShardedMap::new(shards, bytes / 4 * 3, |proved| proved.depth),
            failures: ShardedMap::new(shards, bytes / 4, |failure| failure.depth),
            busy: (0..slots).map(|_| AtomicU64::new(0)).collect(),
        })
    }

    pub(super) fn set_busy(&self, key: u64, is_busy: bool) {
        if let Some(slot) = self.busy.get(key as usize % BUSY_SLOTS) {
            slot.store(if is_busy { key } else { 0 }, Relaxed);
        }
    }

    pub(super) fn is_busy(&self, key: u64) -> bool {
        self.busy.get(key as usize % BUSY_SLOTS).is_some_and(|slot| slot.load(Relaxed) == key)
    }
}
