//! Territory scoring and the taxes on surrounded points.

use super::State;
use crate::rules::{ByColour, Scoring};
use crate::topology::Point;

/// Each player's points under `scoring=territory` or a `tax`, prisoners included, komi and button not.
pub(super) fn taxed_points(state: &State, dead: &[Point]) -> ByColour<i32> {
    let by_territory = state.rules().scoring == Scoring::Territory;
    let mut points =
        ByColour(state.turn().prisoners.0.map(|taken| if by_territory { taken as i32 } else { 0 }));
    for (point, owner) in state.topology().points().zip(state.area(dead)) {
        if let Some(owner) = owner {
            let stone = state.board().stone(point).filter(|_| by_territory);
            points[owner] += stone.map_or(1, |colour| if colour == owner { 0 } else { 2 });
        }
    }
    points
}
