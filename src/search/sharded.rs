//! A table in many parts, each with its own lock, so that threads seldom wait for each other.

use std::sync::{Mutex, MutexGuard, PoisonError};

pub const SHARDS: usize = 64;

pub struct Sharded<T>(Box<[Mutex<T>]>);

impl<T: Default> Default for Sharded<T> {
    fn default() -> Self {
        Self((0..SHARDS).map(|_| Mutex::default()).collect())
    }
}

impl<T: Default> Sharded<T> {
    /// The part that holds this hash.
    pub fn lock(&self, hash: u64) -> MutexGuard<'_, T> {
        self.0[(hash >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn clear(&self) {
        self.0.iter().flat_map(Mutex::lock).for_each(|mut shard| *shard = T::default());
    }
}
