//! What Tibetan Go's bonuses change, for a network that knows only ordinary Go.

use crate::go::game::{State, Step};
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::search::selection::puct::Prior;

/// The least prior of the open centre, as a fraction of that of the likeliest step.
const CENTRE_PRIOR: f32 = 0.3;
/// The logit of the win rate grows by this for each standard deviation of lead. A few very large wins inflate the
/// deviation, so this is steeper than for a normal distribution.
const LOGITS_PER_DEVIATION: f32 = 4.5;

/// Sees that the centre is tried while it earns a bonus. The likeliest of the `steps` has a share of 1.
pub fn favour_centre(state: &State, steps: &mut [(Step, Prior)]) {
    let Some(centre) = state.open_centre() else { return };
    if let Some((_, prior)) = steps.iter_mut().find(|(step, _)| *step == Step::Place(centre)) {
        prior.share = prior.share.max(CENTRE_PRIOR);
    }
}

/// The points that Black can expect on top of its lead in Go, from its `chance` of owning each point.
pub fn extra_lead(state: &State, chance: impl Fn(Point) -> f32) -> f32 {
    let owns =
        |point, colour| f64::from(if colour == Colour::Black { chance(point) } else { 1.0 - chance(point) });
    (state.tibetan_bonus(Colour::Black, owns) - state.tibetan_bonus(Colour::White, owns)) as f32
}

/// The win rate after a lead with this `variance` has grown by some `points`.
pub fn shift_win_rate(chance: f32, variance: f32, points: f32) -> f32 {
    let chance = chance.clamp(1e-4, 1.0 - 1e-4);
    let odds = chance / (1.0 - chance)
        * libm::expf((LOGITS_PER_DEVIATION * points / (variance + 1.0).sqrt()).clamp(-30.0, 30.0));
    odds / (1.0 + odds)
}
