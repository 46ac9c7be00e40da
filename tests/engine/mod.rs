//! The engine as a player and a reviewer.

mod endings;
mod opponents;
mod pitfalls;
mod play;
mod properties;
mod review;
mod searching;
mod variant_play;
