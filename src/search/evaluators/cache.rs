//! A network's recent evaluations, shared by the threads of a search.
//!
//! The tree keeps its own evaluations and shares most transpositions. This serves the rest, and other searches of the
//! same game.

use rustc_hash::FxHashMap;

use crate::search::sharded::{SHARDS, Sharded};

/// What an entry's two allocations cost beyond their contents.
const OVERHEAD: usize = 32;

/// It takes memory only as it fills. When the recent entries have taken half, the older ones are dropped.
pub struct EvalCache<T> {
    shards: Sharded<Generations<T>>,
    generation_bytes: usize,
}

#[derive(Default)]
struct Generations<T> {
    recent: FxHashMap<u64, T>,
    recent_bytes: usize,
    older: FxHashMap<u64, T>,
}

impl<T: Default> EvalCache<T> {
    pub fn new(memory_bytes: usize) -> Self {
        Self { shards: Sharded::default(), generation_bytes: memory_bytes / SHARDS / 2 }
    }

    /// Calls `take` with the entry for this key, if there is one. Returns whether it was accepted.
    pub fn read(&self, key: u64, take: impl FnOnce(&T) -> bool) -> bool {
        let shard = self.shards.lock(key);
        shard.recent.get(&key).or_else(|| shard.older.get(&key)).is_some_and(take)
    }

    /// Keeps an entry that holds so many `heap_bytes`.
    pub fn write(&self, key: u64, entry: T, heap_bytes: usize) {
        // A hash map may be half empty.
        let (shard, bytes) = (&mut *self.shards.lock(key), 2 * size_of::<(u64, T)>() + heap_bytes + OVERHEAD);
        if bytes > self.generation_bytes {
            return;
        }
        if shard.recent_bytes + bytes > self.generation_bytes {
            (shard.older, shard.recent_bytes) = (std::mem::take(&mut shard.recent), 0);
        }
        shard.recent.insert(key, entry);
        shard.recent_bytes += bytes;
    }

    pub fn clear(&self) {
        self.shards.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_latest_entries_and_as_many_as_its_memory_holds() {
        let key = |number: u64| number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        for megabytes in [0, 1, 100] {
            let (cache, fit) = (EvalCache::new(megabytes << 20), (megabytes << 20) / 1000);
            (0..200_000).for_each(|number| cache.write(key(number), number, 1000 - 64));
            let is_kept = |&number: &u64| cache.read(key(number), |&entry| entry == number);
            let kept = (0..200_000).filter(is_kept).count();
            assert!(kept >= fit / 2 && kept <= fit, "{kept} of {fit}");
            assert!((0..200_000).rev().take(fit / 4).all(|number| is_kept(&number)));
        }
    }
}
