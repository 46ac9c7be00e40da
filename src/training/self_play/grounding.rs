//! The risk in Dots of not reaching the edge, which self-play does not find by itself.
//!
//! It takes hundreds of plays to enclose a large group, and none of them gains anything until the last. So neither side
//! tries, the network learns that large groups are safe, and it loses them to anybody who does try. Its targets therefore
//! allow for a small chance that the game ends by *grounding*, which costs a player all the dots that are not joined to
//! the edge.

use crate::go::game::{Payoff, State};
use crate::go::rules::{ByColour, Colour};
use crate::go::topology::Point;
use crate::search::GumbelResult;

/// The weight of grounding beside a search's own estimate.
const RISK: f32 = 0.08;

/// The points with a dot whose owner has not joined them to the edge, with that owner.
fn ungrounded(state: &State) -> impl Iterator<Item = (Point, Colour)> {
    let topology = state.topology();
    let owner = |point: Point| state.occupant(point);
    let mut is_grounded: Vec<bool> =
        topology.points().map(|point| topology.sides(point) != 0 && owner(point).is_some()).collect();
    let mut todo: Vec<Point> = topology.points().filter(|&point| is_grounded[usize::from(point)]).collect();
    while let Some(point) = todo.pop() {
        let (near, enemy) = (topology.neighbours(point), owner(point).map(Colour::opponent));
        // A loop may pass between two diagonal dots, but only if it has both of the points beside them.
        let is_linked = |other: &&Point| {
            topology
                .neighbours(**other)
                .iter()
                .any(|&beside| near.contains(&beside) && owner(beside) != enemy)
        };
        for &other in near.iter().chain(topology.diagonals(point).iter().filter(is_linked)) {
            if owner(other) == owner(point) && !std::mem::replace(&mut is_grounded[usize::from(other)], true)
            {
                todo.push(other);
            }
        }
    }
    let is_loose = move |&point: &Point| !is_grounded[usize::from(point)] && !state.board().is_empty(point);
    topology.points().filter(is_loose).filter_map(move |point| Some((point, owner(point)?)))
}

/// Moves what a search found in a game of Dots towards the result if both players had to ground.
pub fn add_risk(state: &State, GumbelResult { payoff, owners, .. }: &mut GumbelResult) {
    let (lead, mut gain) = (payoff.lead[Colour::Black], 0.0);
    for (point, owner) in ungrounded(state) {
        let shares = &mut owners[usize::from(point)];
        *shares = ByColour(shares.0.map(|share| (1.0 - RISK) * share));
        shares[owner.opponent()] += RISK;
        gain -= owner.sign();
    }
    let [before, after] = [lead, lead + gain].map(|lead| Payoff::by_lead(lead).win[Colour::Black]);
    let win = (payoff.win[Colour::Black] + RISK * (after - before)).clamp(0.0, 1.0);
    *payoff = Payoff::for_black(win, lead + RISK * gain);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::go::game::{Action, Game, Step};

    fn position(setup: &str) -> State {
        Game::new(format!("dots board=7 first=b setup={setup}").parse().unwrap()).unwrap().state().clone()
    }

    fn names(state: &State) -> Vec<String> {
        let name = |(point, owner): (Point, Colour)| format!("{owner} {}", state.topology().name(point));
        let mut names: Vec<String> = ungrounded(state).map(name).collect();
        names.sort();
        names
    }

    #[test]
    fn a_diagonal_joins_dots_to_the_edge_until_it_is_crossed() {
        assert_eq!(names(&position("black:A4,B4,C5,D5/white:C4")), ["white C4"]);
        let crossed = position("black:A4,B4,C5,D5/white:C4,B5");
        assert_eq!(names(&crossed), ["black C5", "black D5", "white B5", "white C4"]);
    }

    #[test]
    fn enclosed_dots_stand_or_fall_with_their_captor() {
        let after_enclosing = |more: &str| {
            let mut state = position(&format!("black:B4,C3,C5{more}/white:C4"));
            state.play(Action::Place(state.topology().point("D4").unwrap())).unwrap();
            names(&state)
        };
        assert_eq!(after_enclosing(""), ["black B4", "black C3", "black C4", "black C5", "black D4"]);
        assert!(after_enclosing(",A4").is_empty());
    }

    #[test]
    fn the_risk_moves_the_lead_the_win_and_the_owners_against_the_ungrounded() {
        let state = position("black:C3,C4,C5,A1/white:F4");
        let with_risk = |lead: f32| {
            let (payoff, owners) = (Payoff::for_black(0.5, lead), vec![ByColour([0.0; 3]); 49]);
            let mut finding = GumbelResult { step: Step::Place(0), policy: Vec::new(), payoff, owners };
            add_risk(&state, &mut finding);
            finding
        };
        assert_eq!(with_risk(1.0).payoff, Payoff::for_black(0.5 - RISK, 1.0 - 2.0 * RISK));
        assert_eq!(with_risk(3.0).payoff, Payoff::for_black(0.5, 3.0 - 2.0 * RISK));
        let points = ["C3", "F4", "A1"].map(|name| state.topology().point(name).unwrap());
        let owners = points.map(|point| with_risk(0.0).owners[usize::from(point)].0);
        assert_eq!(owners, [[0.0, RISK, 0.0], [RISK, 0.0, 0.0], [0.0; 3]]);
    }
}
