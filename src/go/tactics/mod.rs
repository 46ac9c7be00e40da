//! Facts that can be read off a board without a tree search. Each file stands alone.

pub mod benson;
pub mod connection;
pub mod eyes;
pub mod ladder;
pub mod patterns;
#[cfg(test)]
pub mod samples;
