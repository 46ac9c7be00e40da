//! The workers' evaluators. Queries on different boards, or of different games, may need different networks.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::network::AnyNetwork;
use crate::search::{GraphEvaluator, KataGoEvaluator};

pub enum NetworkEvaluator {
    KataGo(Box<KataGoEvaluator>),
    Graph(Box<GraphEvaluator>),
}

/// Those of one network share a cache, which is made when a query first needs that network.
pub struct EvaluatorStore {
    cache_bytes: usize,
    /// One for each network, by its identity, to reach its cache.
    originals: Mutex<FxHashMap<usize, NetworkEvaluator>>,
}

impl EvaluatorStore {
    pub fn new(cache_bytes: usize) -> Self {
        Self { cache_bytes, originals: Mutex::default() }
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<usize, NetworkEvaluator>> {
        self.originals.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn evaluator(&self, network: &AnyNetwork) -> NetworkEvaluator {
        use NetworkEvaluator::{Graph, KataGo};
        let mut originals = self.lock();
        // Each cache is half as large as the one before, so that together they stay within the limit.
        let bytes = self.cache_bytes.unbounded_shr(originals.len() as u32 + 1);
        let original = originals.entry(network.identity()).or_insert_with(|| match network {
            AnyNetwork::KataGo(network) => KataGo(KataGoEvaluator::with_cache(network, bytes).into()),
            AnyNetwork::Graph(network) => Graph(GraphEvaluator::with_cache(network, bytes).into()),
        });
        match original {
            KataGo(original) => KataGo(original.sibling().into()),
            Graph(original) => Graph(original.sibling().into()),
        }
    }

    pub fn clear_caches(&self) {
        self.lock().values().for_each(|original| match original {
            NetworkEvaluator::KataGo(original) => original.clear_cache(),
            NetworkEvaluator::Graph(original) => original.clear_cache(),
        });
    }
}
