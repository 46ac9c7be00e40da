//! The nodes of one search by their positions, so that moves in another order lead to the same node.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::repetition::PositionKey;
use super::sharded::Sharded;
use super::tree::{Node, TreeData};

pub struct Transpositions<A: TreeData>(Sharded<FxHashMap<PositionKey, Arc<Node<A>>>>);

impl<A: TreeData> Transpositions<A> {
    /// Of a `reused` tree it knows only the most visited nodes, since walking all of it would delay the search.
    pub fn of(reused: &Node<A>) -> Self {
        let table = Self(Sharded::default());
        for node in reused.most_visited() {
            node.origin.key.map(|key| table.0.lock(key.1).insert(key, node.clone()));
        }
        table
    }

    /// The node that is known for the position of a `new` one, or else that one.
    pub fn share(&self, new: Node<A>) -> Arc<Node<A>> {
        let Some(key) = new.origin.key else { return Arc::new(new) };
        let mut shard = self.0.lock(key.1);
        match shard.get(&key).filter(|known| !known.leans_on_repetition()) {
            Some(known) => known.clone(),
            None => shard.entry(key).insert_entry(Arc::new(new)).get().clone(),
        }
    }

    pub fn clear(&self) {
        self.0.clear();
    }
}
