//! Life-and-death problems.

mod presets;
mod tsumego;
