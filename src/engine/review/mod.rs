//! Going over a game: a figure for every position, and the few lessons that decided it. Start at [`Reviewer`].
//!
//! It makes a quick `appraisal` of each position, and groups the moves that seem to lose into `places`. Most of its
//! `budget` then goes on the dearest move at each place: a `comparison` with the best other move, a `reading` of the stones
//! at `stake`, and a `diagnosis`, which a `sentence` puts into words. `record` keeps a [`Review`] in SGF, and `problems`
//! poses its lessons.

mod lesson;
mod budget;
mod appraisal;
mod stake;
mod comparison;
mod reading;
mod diagnosis;
mod sentence;
mod places;
mod totals;
mod reviewer;
mod annotations;
mod record;
mod problems;
#[cfg(test)]
mod tests;

pub use lesson::{Evaluation, Lesson, Review, Unit};
pub use problems::{problem, problem_with_defences};
pub use reviewer::{ReviewRequest, Reviewer, Stage};
pub use totals::{Phase, Totals};
