//! Measuring a game: its fair komi, who is favoured, and how much skill matters.
//!
//! `exact` asks the solver. Otherwise `trial` has each `player` meet itself under the matches' referee, at the komi that
//! `komi` asks for, and `report` sums the games up.

mod komi;
mod exact;
mod player;
mod report;
mod trial;

pub use exact::{is_within_reach, solve};
pub use player::affordable_visits;
pub use trial::Trial;
