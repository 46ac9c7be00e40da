//! What holds for every subcommand.

mod limits;
mod outputs;
mod sweep;
