//! Life, seki and dead stones.
