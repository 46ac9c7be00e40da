//! The engine as a player and a reviewer.

mod endings;
mod opponents;
mod pitfalls;
mod play;
mod properties;
mod ranks;
mod review;
mod searching;
mod variant_play;
