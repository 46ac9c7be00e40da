//! The result of a game, given its dead stones. Every front end gets it here.

use super::territory::{DameRule, PointStatus, TerritoryMap};
use super::{Ending, Outcome, State};
use crate::go::rules::{Colour, Goal};
use crate::go::topology::Point;

impl State {
    /// A list of dead stones as a count takes it: each once, in order.
    ///
    /// # Errors
    ///
    /// Gives a point that holds no stone.
    pub fn dead_list(&self, mut points: Vec<Point>) -> Result<Vec<Point>, Point> {
        points.sort_unstable();
        points.dedup();
        points.iter().find(|&&point| self.board.is_empty(point)).copied().map_or(Ok(points), Err)
    }

    /// Whether the rules themselves keep the chain on `stone` from ever being taken: it holds a ring, or touches a
    /// marked stone.
    pub fn is_immortal(&self, stone: Point) -> bool {
        let (board, topology) = (&self.board, self.topology());
        let is_own = |point| board.cell(point) == board.cell(stone);
        let is_marked = |&point: &Point| self.traits.marks_stones && self.holder(point).is_some();
        board.stones(stone).any(|stone| {
            self.rules.rosettes && topology.is_in_ring(stone, is_own)
                || topology.neighbours(stone).iter().any(is_marked)
        })
    }

    /// The result with `dead` lifted, or `None` while the game goes on.
    pub fn outcome(&self, dead: &[Point]) -> Option<Outcome> {
        self.is_over().then(|| self.outcome_if_ended(dead))
    }

    /// The result if the game stopped here. Where there is no count, the side to move is taken to be stuck.
    pub fn outcome_if_ended(&self, dead: &[Point]) -> Outcome {
        if let Some(Ending::Decided(outcome)) = self.turn().ending {
            return outcome;
        }
        match self.rules.goal {
            Goal::Count => self.count(dead).outcome(),
            Goal::Captures if self.traits.is_counted => self.count(dead).outcome(),
            Goal::KillAll => {
                let survives = self.board.stones_of(Colour::White).any(|stone| !dead.contains(&stone));
                Outcome::Win(if survives { Colour::White } else { Colour::Black })
            }
            Goal::Captures | Goal::OppositeSides | Goal::ThreeSides | Goal::LastPlay => {
                Outcome::Win(self.to_move().opponent())
            }
        }
    }

    /// The result with `dead` lifted, as `B+2.5` or `0`. A game that is not won on points gives `B+` or `Void` once it
    /// is over, and nothing before.
    pub fn result(&self, dead: &[Point]) -> Option<String> {
        let (count, outcome) = (self.traits.is_counted.then(|| self.count(dead)), self.outcome(dead));
        match count {
            Some(count) if self.is_decided_by_count() || Some(count.outcome()) == outcome => {
                Some(count.result())
            }
            _ => outcome.map(|outcome| match outcome {
                Outcome::Win(colour) => format!("{}+", colour.initial()),
                Outcome::Draw => "0".to_owned(),
                Outcome::NoResult => "Void".to_owned(),
            }),
        }
    }

    /// The points that the count gives to a colour without a living stone of its own on them, or with one that it lifts.
    pub fn territory(&self, dead: &[Point]) -> Vec<(Point, Colour)> {
        if self.traits.scores_inside_walls {
            return (0..)
                .zip(self.walled_in(dead))
                .filter_map(|(point, owner)| Some((point, owner?)))
                .collect();
        }
        let owners: Vec<Option<Colour>> = if self.detects_seki() {
            let statuses = TerritoryMap::new(&self.board, dead, DameRule::Filled).points;
            let counted = |status| match status {
                PointStatus::Stone(_) | PointStatus::SekiStone(_) => None,
                empty => self.counts_for(empty),
            };
            statuses.into_iter().map(counted).collect()
        } else if self.traits.counts_regions {
            self.area(dead)
        } else {
            Vec::new()
        };
        let owned = (0..).zip(owners).filter_map(|(point, owner)| Some((point, owner?)));
        owned
            .filter(|&(point, owner)| self.board.stone(point) != Some(owner) || dead.contains(&point))
            .collect()
    }
}
