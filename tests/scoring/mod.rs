//! Dead stones and the count.

mod dead_stones;
