//! Handicap stones in a match.

use serde::{Deserialize, Serialize};

use crate::go::game::{Game, fixed_handicap};
use crate::go::topology::Point;

/// Who chooses the points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    /// GTP's standard points
    Fixed,
    /// Black chooses, in each game
    Free,
}

/// The stones that Black has before White's first move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handicap {
    pub stones: usize,
    pub placement: Placement,
    /// The players take Black in turn. Otherwise the first always does.
    pub alternate: bool,
}

impl Handicap {
    /// Checks that the game allows this handicap, and puts down the stones if their points are fixed.
    pub fn prepare(&self, start: &mut Game) -> Result<(), String> {
        let (rules, stones) = (start.rules(), self.stones);
        if rules.colours().len() != 2 || rules.pie || !start.setup().stones.is_empty() {
            return Err("a handicap needs two colours, an empty board and no pie rule".to_owned());
        }
        if stones >= start.topology().len() {
            return Err(format!("a handicap of {stones} leaves no point of {} empty", rules.board));
        }
        if self.placement == Placement::Fixed {
            let points = fixed_handicap(start.topology(), stones).ok_or_else(|| {
                format!("{} has no fixed handicap of {stones}: try --handicap-style free", rules.board)
            })?;
            start.set_handicap(&points).map_err(|error| error.to_string())?;
        }
        Ok(())
    }
}

/// The handicap stones that a game starts with, if any.
pub fn stones_of(game: &Game) -> Vec<Point> {
    let setup = game.setup();
    setup.stones.iter().map(|&(point, _)| point).filter(|_| setup.handicap > 0).collect()
}
