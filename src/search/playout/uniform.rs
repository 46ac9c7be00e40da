//! Light playouts, the usual benchmark for board code.

use super::game::{NO_KO, ko_point, read_owners};
use crate::go::board::Board;
use crate::go::random::Random;
use crate::go::rules::Colour;
use crate::go::tactics::eyes::{is_eye, owner_by_diagonals};
use crate::go::topology::{Point, Topology};

/// Plays plain Go to the end, each move drawn uniformly from the legal ones that fill no eye. Returns the number
/// of moves, passes included, and Black's area lead. `owners` receives each point's owner.
pub fn uniform_playout(
    board: &mut Board,
    owners: &mut [Option<Colour>],
    random: &mut Random,
) -> (usize, i32) {
    let topology = board.topology().clone();
    let mut sampler = UniformSampler { topology: &topology, parked: 0 };
    let (mut mover, mut ko, mut passes, mut moves) = (Colour::Black, NO_KO, 0, 0);
    while passes < 2 && moves < 3 * topology.len() {
        (ko, passes) = match sampler.draw(board, mover, ko, random) {
            Some(point) => {
                let captures = board.play(point, mover);
                sampler.update(board, point);
                (ko_point(board, point, captures), 0)
            }
            None => (NO_KO, passes + 1),
        };
        (mover, moves) = (mover.opponent(), moves + 1);
    }
    (moves, read_owners(board, owners))
}

/// Draws by rejection. Late in a game most empty points are eyes that neither player may fill, so those are
/// parked at the front of the board's list, and not drawn again until a move may have changed them.
struct UniformSampler<'a> {
    topology: &'a Topology,
    parked: usize,
}

impl UniformSampler<'_> {
    #[inline(always)]
    fn draw(&mut self, board: &mut Board, mover: Colour, ko: Point, random: &mut Random) -> Option<Point> {
        let mut end = board.empties().len();
        while end > self.parked {
            let slot = self.parked + random.below(end - self.parked);
            let point = board.empty_at(slot);
            if board.empty_neighbours(point) > 0 {
                return Some(point);
            }
            let owner = match self.topology.surrounds().get(usize::from(point)) {
                Some(surround) => owner_by_diagonals(board, surround),
                None => is_eye(board, point, mover).then_some(mover),
            };
            let is_suicide = board.is_suicide(point, owner.map_or(mover, Colour::opponent));
            if owner.is_some() & is_suicide {
                board.swap_empties(slot, self.parked);
                self.parked += 1;
            } else if (owner == Some(mover)) | is_suicide | (point == ko) {
                end -= 1;
                board.swap_empties(slot, end);
            } else {
                return Some(point);
            }
        }
        None
    }

    /// An eye changes only when it becomes a chain's last liberty, or a stone lands on one of its diagonals.
    #[inline(always)]
    fn update(&mut self, board: &mut Board, played: Point) {
        if self.parked == 0 {
            return;
        }
        let is_parked = |point: Point| board.is_empty(point) & (board.empty_slot(point) < self.parked);
        // Each diagonal touches the side of the same index, whose stone tells whose eye it is.
        let spoils = self.topology.surrounds().get(usize::from(played)).is_some_and(|surround| {
            let is_hostile = |side: usize| board.cell(surround[side]) != board.cell(played);
            (0..4).fold(false, |any, side| any | (is_parked(surround[side + 4]) & is_hostile(side)))
        });
        if spoils {
            self.topology.diagonals(played).iter().for_each(|&point| self.release(board, point));
        }
        for stone in board.neighbours_in_atari(self.topology, played) {
            board.last_liberty(stone).inspect(|&liberty| self.release(board, liberty));
        }
    }

    #[inline(always)]
    fn release(&mut self, board: &mut Board, point: Point) {
        if board.is_empty(point) & (board.empty_slot(point) < self.parked) {
            self.parked -= 1;
            board.swap_empties(board.empty_slot(point), self.parked);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::go::game::Game;

    #[test]
    fn a_parked_point_is_never_playable() {
        let mut random = Random::new(1);
        for rules in ["go board=7", "go board=torus:5", "go board=hex:4"] {
            let game = Game::new(rules.parse().unwrap()).unwrap();
            let (topology, mut checked) = (game.topology(), 0);
            for _ in 0..200 {
                let (mut board, mut sampler) =
                    (game.state().board().clone(), UniformSampler { topology, parked: 0 });
                for mover in [Colour::Black, Colour::White].into_iter().cycle().take(150) {
                    let Some(point) = sampler.draw(&mut board, mover, NO_KO, &mut random) else { continue };
                    board.play(point, mover);
                    sampler.update(&mut board, point);
                    for &eye in &board.empties()[..sampler.parked] {
                        let owner = board.stone(topology.neighbours(eye)[0]).unwrap();
                        assert!(is_eye(&board, eye, owner) && board.is_suicide(eye, owner.opponent()));
                        let surround = topology.surrounds().get(usize::from(eye));
                        assert!(
                            surround
                                .is_none_or(|surround| owner_by_diagonals(&board, surround) == Some(owner))
                        );
                        checked += 1;
                    }
                }
            }
            assert!(checked > 1000);
        }
    }
}
