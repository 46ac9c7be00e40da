//! How near a player is to joining sides of the board, in the games where that matters.

use std::collections::VecDeque;

use crate::go::game::State;
use crate::go::rules::Colour;
use crate::go::topology::Point;

const SIDES: usize = 6;

/// Buffers for the shortest-path searches, kept between calls.
#[derive(Default)]
pub struct ConnectionDistances {
    /// The stones needed to join each point to each side.
    distances: [Vec<u8>; SIDES],
    needs: Vec<u8>,
    queue: VecDeque<Point>,
}

impl ConnectionDistances {
    /// For each point, the fewest stones that would give `colour` a chain through it that wins or is anchored, if nothing
    /// is captured. It is `u8::MAX` where there is no path, and `None` if sides do not matter.
    pub fn of(&mut self, state: &State, colour: Colour) -> Option<&[u8]> {
        if !state.traits().wins_by_connection && !state.traits().needs_anchors {
            return None;
        }
        let (topology, board) = (state.topology(), state.board());
        let cost = |point: Point| board.stone(point).map_or(Some(1), |stone| (stone == colour).then_some(0));
        for (side, distances) in self.distances.iter_mut().enumerate() {
            distances.clear();
            distances.resize(topology.len(), u8::MAX);
            // Free steps go to the front of the queue, which keeps it in order.
            let reach = |point: Point, before: u8, distances: &mut [u8], queue: &mut VecDeque<Point>| {
                let known = &mut distances[usize::from(point)];
                if let Some(cost) = cost(point).filter(|&cost| before.saturating_add(cost) < *known) {
                    *known = before + cost;
                    if cost == 0 { queue.push_front(point) } else { queue.push_back(point) }
                }
            };
            for point in topology.points().filter(|&point| topology.sides(point) & 1 << side != 0) {
                reach(point, 0, distances, &mut self.queue);
            }
            while let Some(point) = self.queue.pop_front() {
                let before = distances[usize::from(point)];
                topology
                    .neighbours(point)
                    .iter()
                    .for_each(|&near| reach(near, before, distances, &mut self.queue));
            }
        }
        self.needs.clear();
        self.needs.resize(topology.len(), u8::MAX);
        let serves = |sides: u8| state.sides_win(sides) || state.sides_anchor(sides, colour);
        let members = |sides: u8| (0..SIDES).filter(move |side| sides & 1 << side != 0);
        let is_least = |&sides: &u8| serves(sides) && members(sides).all(|side| !serves(sides ^ 1 << side));
        for sides in (0..1 << SIDES).filter(is_least) {
            let paths: smallvec::SmallVec<[&[u8]; 3]> =
                members(sides).map(|side| &self.distances[side][..]).collect();
            for (point, need) in self.needs.iter_mut().enumerate() {
                // The point itself is part of every path, and is paid for once.
                let own = u8::from(board.is_empty(point as Point));
                let beyond = |path: &&[u8]| if path[point] == u8::MAX { u8::MAX } else { path[point] - own };
                *need = paths.iter().map(beyond).fold(own, u8::saturating_add).min(*need);
            }
        }
        Some(&self.needs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::go::game::{Action, Game};

    #[test]
    fn a_way_goes_round_the_other_player_s_stones() {
        let mut game = Game::new("gonnect board=3 pie=false".parse().unwrap()).unwrap();
        for name in ["B2", "B3", "B1"] {
            game.play(game.state().to_move(), Action::parse(name, game.topology()).unwrap()).unwrap();
        }
        let (mut needs, never) = (ConnectionDistances::default(), u8::MAX);
        assert_eq!(needs.of(game.state(), Colour::Black).unwrap(), [2, never, 2, 2, 2, 2, 2, 2, 2]);
        assert_eq!(needs.of(game.state(), Colour::White).unwrap(), [2, 2, 2, 3, never, 3, 3, never, 3]);
        assert_eq!(needs.of(Game::new("go".parse().unwrap()).unwrap().state(), Colour::Black), None);
    }
}
