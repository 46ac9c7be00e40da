//! Chains in atari: how they can be saved, and whether running away only leads into a ladder.

use crate::go::board::{Board, Points};
use crate::go::rules::Colour;
use crate::go::topology::Point;

/// The points on which the chain's owner can capture one of its neighbours.
#[inline]
pub fn counter_captures(board: &Board, stone: Point, owner: Colour, found: &mut Points) {
    for stone in board.stones(stone) {
        for &near in board.topology().neighbours(stone) {
            if board.cell(near).is_enemy_of(owner) & board.in_atari(near)
                && let Some(liberty) = board.last_liberty(near).filter(|liberty| !found.contains(liberty))
            {
                found.push(liberty);
            }
        }
    }
}

/// Reads ladders on a board of its own. It follows one line only, so it serves as a hint and not as proof.
pub struct LadderReader {
    scratch: Board,
}

impl LadderReader {
    pub fn new(board: &Board) -> Self {
        Self { scratch: board.clone() }
    }

    /// Whether `attacker`'s atari on `point` catches the chain on `prey`, which has two liberties.
    pub fn catches(&mut self, board: &Board, prey: Point, point: Point, attacker: Colour) -> bool {
        self.is_caught(board, prey, Some(point), attacker, |_| ())
    }

    /// Whether the chain on `prey`, in atari, is caught even if it runs.
    pub fn escape_fails(&mut self, board: &Board, prey: Point, attacker: Colour) -> bool {
        self.is_caught(board, prey, None, attacker, |_| ())
    }

    /// The points that are played on in the shortest ladder that catches the chain on `prey`, in a game for two.
    pub fn sequence(&mut self, board: &Board, prey: Point) -> Vec<Point> {
        let Some(attacker) = board.stone(prey).map(Colour::opponent) else { return Vec::new() };
        let ataris = match board.two_liberties(prey) {
            Some(liberties) => liberties.map(Some).to_vec(),
            None if board.in_atari(prey) => vec![None],
            None => Vec::new(),
        };
        let chase = |atari: Option<Point>| {
            let mut played = Vec::from_iter(atari);
            self.is_caught(board, prey, atari, attacker, |point| played.push(point)).then_some(played)
        };
        ataris.into_iter().filter_map(chase).min_by_key(Vec::len).unwrap_or_default()
    }

    /// Starts with the `atari`, if any. Tells `note` of each later play, the capture included.
    fn is_caught(
        &mut self,
        start: &Board,
        prey: Point,
        atari: Option<Point>,
        attacker: Colour,
        mut note: impl FnMut(Point),
    ) -> bool {
        let board = &mut self.scratch;
        board.clone_from(start);
        if let Some(atari) = atari {
            board.play(atari, attacker);
        }
        let Some(owner) = board.stone(prey) else { return true };
        let mut ways_out = Points::new();
        counter_captures(board, prey, owner, &mut ways_out);
        for _ in 0..board.topology().len() {
            let Some(escape) = board.last_liberty(prey).filter(|_| ways_out.is_empty()) else { return false };
            board.play(escape, owner);
            note(escape);
            if board.is_empty(prey) {
                return true;
            }
            if let Some(last) = board.last_liberty(prey) {
                note(last);
                return true;
            }
            let Some([a, b]) = board.two_liberties(prey) else { return false };
            // Block the side on which the prey would gain more.
            let block = if board.empty_neighbours(a) >= board.empty_neighbours(b) { a } else { b };
            board.play(block, attacker);
            note(block);
            // Only the attacking stones beside the two new stones can have fallen into atari.
            for &near in board.topology().neighbours(escape) {
                if board.cell(near).is_enemy_of(owner) {
                    ways_out.extend(board.last_liberty(near));
                }
            }
        }
        false
    }
}
