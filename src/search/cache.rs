//! A network's recent answers, shared by the workers of a search.
//!
//! The tree keeps its own evaluations, so this is only for positions that are reached in another order.

use std::sync::Mutex;

/// The most that an answer may take.
pub const MAX_ENTRY_BYTES: usize = 4096;
const MAX_SLOTS: usize = 1 << 15;

type CacheSlot<T> = Mutex<Option<Box<(u64, T)>>>;

/// A new answer replaces whatever had its slot.
pub struct EvalCache<T>(Box<[CacheSlot<T>]>);

impl<T: Default> EvalCache<T> {
    pub fn new(memory_bytes: usize) -> Self {
        Self((0..(memory_bytes / MAX_ENTRY_BYTES).clamp(1, MAX_SLOTS)).map(|_| Mutex::default()).collect())
    }

    fn slot(&self, key: u64) -> &CacheSlot<T> {
        &self.0[key as usize % self.0.len()]
    }

    /// Shows `take` the answer with this key, if there is one. Says whether it was taken.
    pub fn read(&self, key: u64, take: impl FnOnce(&T) -> bool) -> bool {
        let slot = self.slot(key).lock();
        slot.is_ok_and(|slot| slot.as_deref().is_some_and(|(kept, answer)| *kept == key && take(answer)))
    }

    /// Has `fill` overwrite an old answer, whose allocations can then serve again.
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
