//! Regression scripts in GNU Go's format: reading them, running them on any engine, and reporting.

pub mod junit;
mod run;
pub mod script;
pub mod selection;

pub use run::*;
