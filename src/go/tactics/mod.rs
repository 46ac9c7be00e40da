//! Facts that can be read off a board without a tree search.

pub mod benson;
pub mod connection;
pub mod dots_ladder;
pub mod eyes;
pub mod ladder;
pub mod patterns;
pub mod unconditional;
#[cfg(test)]
pub mod samples;
