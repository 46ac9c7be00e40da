//! The rules, counting and records.

mod counting;
mod naive;
mod records;
mod rules;
mod sgf;
