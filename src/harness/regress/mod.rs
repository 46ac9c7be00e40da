//! Regression scripts in GNU Go's format: `script` parses one, `run` sends it to any engine and judges the replies, and
//! `junit` reports them. `seeds` repeats a script. Start at [`ScriptRunner`].

pub mod junit;
mod run;
pub mod script;
pub mod selection;
pub mod seeds;

pub use run::*;
