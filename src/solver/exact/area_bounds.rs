//! The points that each player is sure of without a search, where the count is by area.

use crate::go::board::Board;
use crate::go::rules::Colour;
use crate::go::tactics::benson::{Benson, pass_alive};
use crate::go::topology::Point;
use crate::solver::local::{Aim, CAPACITY, Position, Question, Region, Set, Side, bit, region, sure_points};

const COLOURS: [Colour; 2] = [Colour::Black, Colour::White];

pub enum AreaBounds {
    /// What a player keeps by answering each threat. Black takes the owner's side in the region.
    Answering { region: Region, closed: Vec<Option<Colour>>, outside: [u32; 2] },
    /// What a player keeps by passing. It is less, but holds on any board and where suicide is allowed.
    Passing { benson: Benson, suicide: bool },
}

impl AreaBounds {
    /// For positions that follow from this one, with no play on the points that are `closed` to their owners.
    pub fn new(board: &Board, closed: &[Option<Colour>], suicide: bool) -> Self {
        let is_open = |&point: &Point| closed.get(usize::from(point)).is_none_or(Option::is_none);
        let open: Vec<Point> = board.topology().points().filter(is_open).collect();
        let question =
            Question { owner: Colour::Black, points: Vec::new(), aim: Aim::Live, first: Side::Owner };
        // With few points open, a suicide that would spoil an eye is too rare to give up closing the rest for.
        let fits = (!suicide || !closed.is_empty()) && open.len() <= CAPACITY;
        match fits.then(|| region::within(board, &question, &open)).flatten() {
            Some(region) => Self::Answering { region, closed: closed.to_vec(), outside: tally(closed) },
            None => Self::Passing { benson: Benson::default(), suicide },
        }
    }

    /// Black's, and White's. Both hold whoever is to move.
    pub fn points(&mut self, board: &Board) -> [u32; 2] {
        match self {
            Self::Answering { region, outside, .. } => {
                let sure = sure_in(region, board);
                [0, 1].map(|at| outside[at] + sure[at].count_ones())
            }
            Self::Passing { benson, suicide } => tally(benson.owners(board, *suicide)),
        }
    }

    /// The same point by point.
    pub fn owners(&self, board: &Board) -> Vec<Option<Colour>> {
        match self {
            Self::Answering { region, closed, .. } => {
                let mut owners = closed.clone();
                owners.resize(board.topology().len(), None);
                for (colour, sure) in COLOURS.into_iter().zip(sure_in(region, board)) {
                    region.points_of(sure).for_each(|point| owners[usize::from(point)] = Some(colour));
                }
                owners
            }
            Self::Passing { suicide, .. } => pass_alive(board, *suicide),
        }
    }
}

fn sure_in(region: &Region, board: &Board) -> [Set; 2] {
    let mut position = Position::default();
    for &(point, vertex) in &region.members {
        if let Some(colour) = board.stone(point) {
            position.stones[usize::from(colour == Colour::White)] |= bit(vertex.into());
        }
    }
    Side::BOTH.map(|side| sure_points(region, &position, side))
}

fn tally(owners: &[Option<Colour>]) -> [u32; 2] {
    COLOURS.map(|colour| owners.iter().filter(|&&owner| owner == Some(colour)).count() as u32)
}
