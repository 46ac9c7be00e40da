//! Training networks.

mod learn;
mod positions;
