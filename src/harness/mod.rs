//! Running other GTP engines, to referee `matches` between them or to `regress` them against scripts.

pub mod controller;
pub mod matches;
pub mod regress;
