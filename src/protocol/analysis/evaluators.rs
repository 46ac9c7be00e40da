//! The workers' evaluators for networks of KataGo's kind. Queries on different boards may need different networks.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::network::KataGoNetwork;
use crate::search::KataGoEvaluator;

/// Those of one network share a cache. They are made when a query first needs that network.
pub struct EvaluatorStore {
    workers: usize,
    cache_bytes: usize,
    /// Those that no worker has taken. One of each network always stays, to reach its cache.
    spare: Mutex<Vec<(Arc<KataGoNetwork>, Vec<KataGoEvaluator>)>>,
}

impl EvaluatorStore {
    pub fn new(workers: usize, cache_bytes: usize) -> Self {
        Self { workers, cache_bytes, spare: Mutex::default() }
    }

    fn lock(&self) -> MutexGuard<'_, Vec<(Arc<KataGoNetwork>, Vec<KataGoEvaluator>)>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A worker may take one for each network.
    pub fn take(&self, network: &Arc<KataGoNetwork>) -> KataGoEvaluator {
        let mut spare = self.lock();
        let at = spare.iter().position(|(known, _)| Arc::ptr_eq(known, network)).unwrap_or(spare.len());
        if at == spare.len() {
            // Each cache is half as large as the one before, so that together they stay within the limit.
            let evaluators =
                KataGoEvaluator::per_thread(network, self.workers + 1, self.cache_bytes >> (at + 1));
            spare.push((network.clone(), evaluators));
        }
        spare[at].1.pop().expect("there is one for each worker")
    }

    pub fn clear_caches(&self) {
        self.lock().iter().flat_map(|(_, spare)| spare.first()).for_each(KataGoEvaluator::clear_cache);
    }
}
