//! Selection by rapid action value estimation: a point's results anywhere later in a playout stand in for its
//! results as the next move, until it has enough of those.

use std::sync::atomic::Ordering::Relaxed;

use super::Step;
use super::tree::{Edge, Expansion};
use crate::game::Action;
use crate::rules::Colour;

/// Visits that a leaf needs before it gets edges. Expanding costs more on a large board.
pub(super) fn visits_to_expand(points: usize) -> u32 {
    if points > 200 { 6 } else { 2 }
}

/// The visits at which a step's own results and its RAVE results would weigh the same.
const EQUIVALENCE: f32 = 3000.0;
/// Passes and jumps are not made in playouts, so they need exploring in the ordinary way.
const EXPLORATION: f32 = 0.3;

#[inline]
fn rave_of(edge: &Edge) -> (f32, f32) {
    let bits = edge.rave.load(Relaxed);
    (f32::from_bits(bits as u32), f32::from_bits((bits >> 32) as u32))
}

#[inline]
pub(super) fn urgency(edge: &Edge, parent_visits: u64) -> f32 {
    let (visits, wins) = (edge.visits() as f32 + edge.prior.weight, edge.utility.get() + edge.prior.value);
    if matches!(edge.step, Step::Whole(Action::Pass | Action::Jump(..))) {
        return wins / visits + EXPLORATION * (libm::logf((parent_visits + 1) as f32) / visits).sqrt();
    }
    // The usual blend with weight rave / (rave + visits + rave * visits / EQUIVALENCE), over one denominator.
    let (tries, rave_wins) = rave_of(edge);
    let trust = 1.0 + tries * (1.0 / EQUIVALENCE);
    (rave_wins + wins * trust) / (tries + visits * trust)
}

/// Credits every point that the node's mover went on to play first.
#[inline]
pub(super) fn update(expansion: &Expansion, first_players: &[Option<Colour>], utility: f32) {
    for edge in &expansion.edges {
        let Some(point) = edge.step.point() else { continue };
        let weight = f32::from(first_players[usize::from(point)] == Some(expansion.mover));
        let (tries, wins) = rave_of(edge);
        // An f32 cannot count much further, and by then the mean is all that matters.
        let keep = if tries > 4e6 { 0.5 } else { 1.0 };
        let (tries, wins) = (tries * keep + weight, wins * keep + weight * utility);
        // Two threads may lose one of their updates here, which costs less than a locked addition would.
        edge.rave.store(u64::from(tries.to_bits()) | u64::from(wins.to_bits()) << 32, Relaxed);
    }
}
