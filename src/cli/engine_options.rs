//! The options that every subcommand with an engine shares.
