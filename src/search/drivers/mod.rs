//! Drivers give a search its threads and decide when it ends.
//!
//! `shared` has the loop of visits, which `kalpa analysis` calls from its own pool of threads. `parallel` runs that
//! loop on several threads against the clock, for the engine. `gumbel` makes the few visits of a move in self-play.

pub mod gumbel;
pub mod parallel;
pub mod shared;
