//! Life-and-death problems to train on: a generated fight, moved from its game to the smallest board that holds it.

use rand::RngExt;

use super::rules::any_rules;
use super::{Rng, Size};
use crate::go::game::Game;
use crate::go::rules::Colour;
use crate::go::topology::{Point, Shape};
use crate::network::{flat_grid, graph};
use crate::training::fights::GeneratedProblem;

const WIDTHS: [usize; 3] = [9, 11, 13];
/// The lines that are kept between a fight and a side that the cropping has made.
const MARGIN: usize = 2;

/// A fight on a board of its own, whose points these are.
pub struct CroppedFight {
    pub size: Size,
    pub stones: Vec<(Point, Option<Colour>)>,
    pub to_move: Colour,
    pub region: Vec<Point>,
    pub stake: Vec<Point>,
}

impl CroppedFight {
    /// `None` if the group that is drawn makes no problem, or too large a one.
    pub fn from_record(record: &Game, random: &mut Rng) -> Option<Self> {
        let ((columns, lines), mut random) =
            (flat_grid(record.rules())?, crate::go::random::Random::new(random.random()));
        let mut problem = GeneratedProblem::from_game(record, &mut random)?;
        let (fight, _) = problem.unsettle(0, graph::built_in_reader()?, &mut random)?;
        let region: Vec<usize> = fight.region.points_of(fight.region.all).map(usize::from).collect();
        let (width, left, top) = WIDTHS.into_iter().find_map(|width| {
            let left = start(region.iter().map(|point| point % columns), width, columns)?;
            Some((width, left, start(region.iter().map(|point| point / columns), width, lines)?))
        })?;
        let old =
            |point: Point| (top + usize::from(point) / width) * columns + left + usize::from(point) % width;
        let points = 0..(width * width) as Point;
        Some(Self {
            size: (width, width),
            stones: points.clone().map(|point| (point, problem.board().stone(old(point) as Point))).collect(),
            to_move: fight.question.colour_of(fight.start.mover),
            stake: points
                .clone()
                .filter(|&point| fight.question.points.contains(&(old(point) as Point)))
                .collect(),
            region: points.filter(|&point| region.contains(&old(point))).collect(),
        })
    }

    /// Under any rules. `None` if a chain has been left with no liberty.
    pub fn game(&self, random: &mut Rng) -> Option<Game> {
        let board = Shape::Square { width: self.size.0 as _, height: self.size.1 as _ };
        let mut game = Game::new(any_rules(board, random)).ok()?;
        game.edit(self.stones.clone(), self.to_move).ok()?;
        let board = game.state().board();
        let breathes = board.chains().all(|head| !board.liberties(head).is_empty());
        breathes.then_some(game)
    }
}

/// Where a stretch of `width` starts that holds the `places` and their margins, out of `length`.
fn start(places: impl Iterator<Item = usize> + Clone, width: usize, length: usize) -> Option<usize> {
    let (first, end) = (places.clone().min()?.saturating_sub(MARGIN), length.min(places.max()? + 1 + MARGIN));
    let spare = width.checked_sub(end - first)?;
    Some(first.saturating_sub(spare / 2).min(length.checked_sub(width)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_keeps_the_sides_that_a_fight_touches() {
        let cut = |first, last| start([first, last].into_iter(), 9, 19);
        assert_eq!([cut(0, 4), cut(14, 18), cut(8, 10), cut(0, 6)], [Some(0), Some(10), Some(5), Some(0)]);
        assert_eq!([cut(0, 7), cut(6, 11), start([1, 2].into_iter(), 9, 7)], [None; 3]);
    }
}
