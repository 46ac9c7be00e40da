//! What a finished board does not show about its result.

use super::{Action, Game, Reason};
use crate::go::rules::{Colour, Goal};
use crate::go::topology::Point;

/// The most points that a sentence names.
const MAX_NAMED: usize = 4;

impl Game {
    /// What a player might not see in the result with `dead` lifted. It adds to [`Game::reason`].
    pub fn result_reasons(&self, dead: &[Point]) -> Vec<Reason> {
        let mut reasons = self.forbidden_points();
        reasons.extend(self.survivors(dead));
        reasons.extend(self.bonuses(dead));
        reasons
    }

    fn named(&self, points: &[Point]) -> String {
        let names: Vec<&str> = points.iter().map(|&point| self.topology().name(point)).collect();
        match names[..] {
            [only] => only.to_owned(),
            [ref others @ .., last] if others.len() < MAX_NAMED => {
                format!("{} and {last}", others.join(", "))
            }
            _ => format!("{} points", names.len()),
        }
    }

    /// Why the player who is stuck may not play on the points that are still open.
    fn forbidden_points(&self) -> Vec<Reason> {
        let state = self.state();
        let is_stuck = state.is_over() && state.turn().ending.is_none() && !state.must_pair();
        let mut by_cause: Vec<(String, Vec<Point>)> = Vec::new();
        for point in self.topology().points().filter(|&point| is_stuck && state.is_open(point)) {
            let Err(cause) = state.check(Action::Place(point)) else { continue };
            let cause = cause.to_string();
            match by_cause.iter_mut().find(|(known, _)| *known == cause) {
                Some((_, points)) => points.push(point),
                None => by_cause.push((cause, vec![point])),
            }
        }
        let is_worthless = state.traits().is_counted && !state.traits().counts_regions;
        let reason = |(cause, points): (String, Vec<Point>)| {
            let (is, counts) = if points.len() == 1 { ("is", "counts") } else { ("are", "count") };
            let worth = if is_worthless { format!(" and {counts} for nobody") } else { String::new() };
            Reason { text: format!("{} {is} empty{worth}: {cause}.", self.named(&points)), points }
        };
        by_cause.into_iter().map(reason).collect()
    }

    fn survivors(&self, dead: &[Point]) -> Option<Reason> {
        let whites = self.state().board().stones_of(Colour::White);
        let points: Vec<Point> = whites.filter(|stone| !dead.contains(stone)).collect();
        let text = match points.len() {
            0 => "black had to kill every white stone, and none survives.".to_owned(),
            1 => "black had to kill every white stone, and 1 survives.".to_owned(),
            count => format!("black had to kill every white stone, and {count} survive."),
        };
        match self.rules().goal {
            Goal::KillAll => Some(Reason { text, points }),
            Goal::Count | Goal::Captures | Goal::OppositeSides | Goal::ThreeSides | Goal::LastPlay => None,
        }
    }

    /// Each amount is what the count's own function gives when only the points in question have owners.
    fn bonuses(&self, dead: &[Point]) -> Vec<Reason> {
        let state = self.state();
        let Some(centre) = state.bonus_centre() else { return Vec::new() };
        let owners = state.area(dead);
        let owns = |point: Point, colour| owners[usize::from(point)] == Some(colour);
        let bonus = |colour, counted: &[Point]| {
            state.tibetan_bonus(colour, |point, owner| {
                f64::from(counted.contains(&point) && owns(point, owner))
            })
        };
        let in_corners: Vec<_> = state.bonus_points().filter(|&(point, _)| point != centre).collect();
        let all: Vec<Point> = in_corners.iter().map(|&(point, _)| point).chain([centre]).collect();
        let mut reasons = Vec::new();
        for &colour in self.rules().colours() {
            let (opponent, for_centre) = (colour.opponent(), bonus(colour, &[]));
            if for_centre > 0.0 {
                let text = format!("{colour} gains {for_centre} for the first stone on the centre.");
                reasons.push(Reason { text, points: vec![centre] });
            }
            let for_corners = bonus(colour, &all) - for_centre;
            if for_corners < 0.0 {
                let lost =
                    in_corners.iter().filter(|&&(point, holder)| holder == colour && owns(point, opponent));
                let points: Vec<Point> = lost.map(|&(point, _)| point).collect();
                let (loss, names) = (-for_corners, self.named(&points));
                let text = format!("{colour} loses {loss} for its corners: {opponent} ends with {names}.");
                reasons.push(Reason { text, points });
            } else if for_corners > 0.0 {
                let text = format!("{colour} gains {for_corners} for owning all four corners.");
                reasons.push(Reason { text, points: Vec::new() });
            }
        }
        reasons
    }
}
