//! Corrections for a network that knows only ordinary Go, when it plays Dagger Go or Tibetan Go: steps that its policy
//! overlooks, and points that its lead leaves out.

use crate::go::game::{State, Step};
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::search::selection::puct::Prior;

/// How many of the likeliest plays are offered as the start of a pair.
const PAIR_STARTS: usize = 4;
/// An added step's prior, as a fraction of that of the play that it stands for, or else of the likeliest play.
const EXTRA_PRIOR: f32 = 0.3;
/// A sharp dagger is at least a spare move, which is 14 points on an empty board, and may later kill a group. Its worth
/// runs out when this share of the board is still empty, as at the end of a game.
const DAGGER_POINTS: f32 = 24.0;
const EMPTY_AT_THE_END: f32 = 0.35;
/// The logit of the win rate grows by this for each standard deviation of lead. A few very large wins inflate the
/// deviation, so this is steeper than for a normal distribution.
const LOGITS_PER_DEVIATION: f32 = 4.5;

/// The point that, played together with `first`, would capture a sizeable chain.
pub fn pair_capture(state: &State, first: Point) -> Option<Point> {
    let board = state.board();
    let is_target =
        |&&stone: &&Point| board.cell(stone).is_enemy_of(state.to_move()) && board.chain_size(stone) > 2;
    let liberties = state
        .topology()
        .neighbours(first)
        .iter()
        .filter(is_target)
        .find_map(|&stone| board.two_liberties(stone))?;
    liberties.into_iter().find(|&liberty| liberty != first)
}

/// Whether the first stone of a pair is on the board. One that could not stand alone is not shown to the network.
fn is_half_spent(state: &State, pending: Option<Step>) -> bool {
    pending.and_then(Step::landing).is_some_and(|first| !state.board().is_empty(first))
}

/// Adds the variant's steps to `steps`, which are the likeliest of the `legal` ones, in order. Returns whether there
/// were any. A network knows nothing of pairs, so it is asked for one stone and then for another.
pub fn add_steps(
    state: &State,
    pending: Option<Step>,
    legal: &[(Step, Prior)],
    steps: &mut Vec<(Step, Prior)>,
) -> bool {
    let Some(likeliest) = steps.first().map(|(_, prior)| prior.share) else { return false };
    let mut added = Vec::new();
    let second = pending
        .and_then(Step::landing)
        .filter(|_| !is_half_spent(state, pending))
        .and_then(|first| pair_capture(state, first));
    for point in second.into_iter().chain(state.open_centre()) {
        let step = legal.iter().find(|(step, _)| step.landing() == Some(point));
        added.extend(step.map(|&(step, _)| (step, likeliest)));
    }
    if pending.is_none() && state.may_pair(state.to_move()) {
        let plays =
            steps.iter().take(PAIR_STARTS).filter_map(|(step, prior)| Some((step.landing()?, prior.share)));
        let empty = state.board().empties().iter().copied();
        let captures = empty.filter(|&point| pair_capture(state, point).is_some_and(|other| point < other));
        let firsts = plays.chain(captures.map(|point| (point, likeliest)));
        added.extend(
            firsts
                .map(|(point, share)| (Step::First(point), share))
                .filter(|&(step, _)| state.allows(step, None)),
        );
    }
    for &(step, share) in &added {
        match steps.iter_mut().find(|(known, _)| *known == step) {
            Some((_, prior)) => prior.share = prior.share.max(EXTRA_PRIOR * share),
            None => steps.push((step, Prior::new(EXTRA_PRIOR * share))),
        }
    }
    !added.is_empty()
}

/// The points that Black can expect on top of its lead in Go, from its `chance` of owning each point.
pub fn extra_lead(state: &State, pending: Option<Step>, chance: impl Fn(Point) -> f32) -> f32 {
    let owns =
        |point, colour| f64::from(if colour == Colour::Black { chance(point) } else { 1.0 - chance(point) });
    let bonus = (state.tibetan_bonus(Colour::Black, owns) - state.tibetan_bonus(Colour::White, owns)) as f32;
    let daggers = state.turn().daggers.saturating_sub(is_half_spent(state, pending).into());
    if daggers == 0 || state.is_blunt() {
        return bonus;
    }
    let points = state.topology().len() as f32;
    let empty = state.board().empties().len() as f32;
    let left = ((empty / points - EMPTY_AT_THE_END) / (1.0 - EMPTY_AT_THE_END)).max(0.0);
    // With more daggers than there are uses for, spending one costs nothing.
    bonus + left * (daggers as f32 * DAGGER_POINTS).min(points / 2.0)
}

/// The win rate after a lead with this `variance` has grown by some `points`.
pub fn shift_win_rate(chance: f32, variance: f32, points: f32) -> f32 {
    let chance = chance.clamp(1e-4, 1.0 - 1e-4);
    let odds = chance / (1.0 - chance)
        * libm::expf((LOGITS_PER_DEVIATION * points / (variance + 1.0).sqrt()).clamp(-30.0, 30.0));
    odds / (1.0 + odds)
}
