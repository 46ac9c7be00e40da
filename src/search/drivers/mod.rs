//! Drivers give a search its threads and decide when it ends.
//!
//! `shared` has the loop of visits, which `kalpa analysis` calls from its own pool of threads. `parallel` runs that
//! loop on its `workers` until `stopping` says so, for the engine. `gumbel` makes the few visits of a move in self-play.

pub mod gumbel;
pub mod shared;
pub mod stopping;
mod workers;
pub mod parallel;
