//! The controller's side of GTP: running other engines through scripts and matches.

pub mod controller;
pub mod regress;
mod script;
