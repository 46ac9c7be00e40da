//! The board as a convolution sees it.
//!
//! A network knows an edge only by the zeros beyond it. Where it reads the opposite side in their place, it plays on a
//! torus or a cylinder as it would in the middle of a large board.

use crate::go::rules::Rules;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lattice {
    pub columns: usize,
    pub lines: usize,
    /// Whether left joins right, and whether top joins bottom.
    pub joins: [bool; 2],
}

impl Lattice {
    pub fn flat(columns: usize, lines: usize) -> Self {
        Self { columns, lines, joins: [false; 2] }
    }

    /// `None` if a network cannot be shown games under these rules.
    pub fn of(rules: &Rules) -> Option<Self> {
        let (columns, lines) = rules.board.grid().filter(|_| rules.players == 2)?;
        Some(Self { columns, lines, joins: rules.board.wraps() })
    }

    pub fn points(self) -> usize {
        self.columns * self.lines
    }

    pub fn is_flat(self) -> bool {
        self.joins == [false; 2]
    }

    /// Whether it is the same with columns for lines.
    pub(super) fn transposes(self) -> bool {
        self.columns == self.lines && self.joins[0] == self.joins[1]
    }

    /// The point at these coordinates, unless they are past an edge.
    pub(super) fn point(self, x: isize, y: isize) -> Option<usize> {
        let along = |at: isize, length: usize, is_joined: bool| match is_joined {
            true => Some(at.rem_euclid(length as isize) as usize),
            false => usize::try_from(at).ok().filter(|&at| at < length),
        };
        Some(along(y, self.lines, self.joins[1])? * self.columns + along(x, self.columns, self.joins[0])?)
    }
}
