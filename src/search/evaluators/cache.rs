//! A network's recent evaluations, shared by the threads of a search.
//!
//! The tree keeps its own evaluations, so this only serves transpositions: positions reached by another order of moves.

use std::sync::Mutex;

pub const MAX_ENTRY_BYTES: usize = 4096;
const MAX_SLOTS: usize = 1 << 15;

type CacheSlot<T> = Mutex<Option<Box<(u64, T)>>>;

/// A new entry replaces whatever had its slot.
pub struct EvalCache<T>(Box<[CacheSlot<T>]>);

impl<T: Default> EvalCache<T> {
    pub fn new(memory_bytes: usize) -> Self {
        Self((0..(memory_bytes / MAX_ENTRY_BYTES).clamp(1, MAX_SLOTS)).map(|_| Mutex::default()).collect())
    }

    fn slot(&self, key: u64) -> &CacheSlot<T> {
        &self.0[key as usize % self.0.len()]
    }

    /// Calls `take` with the entry for this key, if there is one. Returns whether it was accepted.
    pub fn read(&self, key: u64, take: impl FnOnce(&T) -> bool) -> bool {
        let slot = self.slot(key).lock();
        slot.is_ok_and(|slot| slot.as_deref().is_some_and(|(kept, answer)| *kept == key && take(answer)))
    }

    /// Has `fill` overwrite the slot's old entry, so that its allocations are reused.
    pub fn write(&self, key: u64, fill: impl FnOnce(&mut T)) {
        if let Ok(mut slot) = self.slot(key).lock() {
            let (kept, answer) = &mut **slot.get_or_insert_default();
            *kept = key;
            fill(answer);
        }
    }

    pub fn clear(&self) {
        self.0.iter().flat_map(Mutex::lock).for_each(|mut slot| *slot = None);
    }
}
