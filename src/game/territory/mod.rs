//! Territory, given the dead stones: which surrounded points count, and which lie in seki.
//!
//! With the dead lifted, the board falls into living chains, *eyes* (areas that one colour
//! surrounds) and *dame* (all other areas). The Japanese 2003 Rules put every group beside a dame in
//! seki, which presumes that ordinary dame are filled. Players seldom fill them, so by default a
//! group is in seki only if it also lacks two eyes, and the connections that filling the dame would
//! force are not territory. That much is an estimate, which `filling` makes. The count is exact given its findings.

mod eye_space;
mod filling;
mod pieces;

use super::{Count, State};
use crate::board::Board;
use crate::rules::{ByColour, Colour};
use crate::topology::Point;
use filling::independently_alive;
use pieces::{Kind, Life, Pieces, without_dame};

/// How to read dame that are still open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dame {
    /// As if the players had filled the ordinary ones.
    Filled,
    /// As they stand: any dame puts its neighbours in seki.
    Strict,
}

/// What a point is at the count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holding {
    Stone(Colour),
    SekiStone(Colour),
    Territory(Colour),
    /// Surrounded, but its owner has to play there once the dame are filled.
    Connection(Colour),
    SekiEye(Colour),
    Dame,
    /// A dame beside a group in seki.
    SekiDame,
}

pub struct Holdings {
    pub points: Vec<Holding>,
    /// The number of independently living groups.
    groups: ByColour<i32>,
}

impl Holdings {
    pub fn new(board: &Board, dead: &[Point], dame: Dame) -> Self {
        let pieces = Pieces::new(board, dead);
        let connections =
            if dame == Dame::Filled { pieces.forced_connections() } else { vec![false; pieces.index.len()] };
        let mut groups = pieces.links();
        for area in pieces.all().filter(|&area| matches!(pieces[area].kind, Kind::Eye(_))) {
            pieces[area].neighbours.iter().for_each(|&chain| groups.join(area, chain));
        }
        let alive = match dame {
            Dame::Strict => without_dame(&pieces, &mut groups),
            Dame::Filled => independently_alive(&pieces, &mut groups, &connections),
        };
        let mut counted = ByColour([0; 3]);
        for piece in pieces.all().filter(|&piece| groups.root(piece) == piece && alive[piece] == Life::Own) {
            pieces[piece].kind.colour().into_iter().for_each(|colour| counted[colour] += 1);
        }
        let in_seki: Vec<bool> = pieces.all().map(|piece| alive[groups.root(piece)] == Life::Seki).collect();
        let holding = |(point, &piece): (usize, &usize)| match pieces[piece].kind {
            Kind::Chain(colour) if in_seki[piece] => Holding::SekiStone(colour),
            Kind::Chain(colour) => Holding::Stone(colour),
            Kind::Eye(colour) if in_seki[piece] => Holding::SekiEye(colour),
            Kind::Eye(colour) if connections[point] => Holding::Connection(colour),
            Kind::Eye(colour) => Holding::Territory(colour),
            Kind::Dame if pieces[piece].neighbours.iter().any(|&chain| in_seki[chain]) => Holding::SekiDame,
            Kind::Dame => Holding::Dame,
        };
        Self { points: pieces.index.iter().enumerate().map(holding).collect(), groups: counted }
    }

    /// The points that are `holding`.
    pub fn of(&self, holding: Holding) -> impl Iterator<Item = Point> {
        (0..).zip(&self.points).filter(move |&(_, &held)| held == holding).map(|(point, _)| point)
    }
}

/// Each player's points under `scoring=territory` or a `tax`, prisoners included, komi and button not.
pub(super) fn taxed_points(state: &State, dead: &[Point]) -> ByColour<i32> {
    points(state, dead, Dame::Filled)
}

fn points(state: &State, dead: &[Point], dame: Dame) -> ByColour<i32> {
    let (rules, board) = (state.rules(), state.board());
    let holdings = Holdings::new(board, dead, dame);
    let by_territory = state.traits().scores_territory;
    let mut points =
        ByColour(state.turn().prisoners.0.map(|taken| if by_territory { taken as i32 } else { 0 }));
    for (point, &holding) in (0..).zip(&holdings.points) {
        let prisoner = board.stone(point).filter(|_| by_territory);
        state.counts_for(holding).inspect(|&owner| points[owner] += 1);
        let captor = match holding {
            Holding::Connection(owner) => Some(owner),
            // It would be taken as the dame were filled.
            Holding::Dame if dame == Dame::Filled && rules.players == 2 => prisoner.map(Colour::opponent),
            _ => state.counts_for(holding),
        };
        captor.filter(|_| prisoner.is_some()).inspect(|&captor| points[captor] += 1);
    }
    if rules.tax.on_groups() {
        rules.colours().iter().for_each(|&colour| points[colour] -= 2 * holdings.groups[colour]);
    }
    points
}

impl State {
    /// Who gets a point for such a holding, prisoners apart.
    pub(super) fn counts_for(&self, holding: Holding) -> Option<Colour> {
        match holding {
            Holding::Territory(owner) => Some(owner),
            Holding::SekiEye(owner) => (!self.rules.tax.on_seki()).then_some(owner),
            Holding::Stone(owner) | Holding::SekiStone(owner) | Holding::Connection(owner) => {
                (!self.traits.scores_territory).then_some(owner)
            }
            Holding::Dame | Holding::SekiDame => None,
        }
    }

    /// [`State::count`] with the dame as they stand. It differs only where territory or a tax counts.
    pub fn strict_count(&self, dead: &[Point]) -> Count {
        let mut count = self.count(dead);
        if self.counts_holdings() {
            let [filled, strict] = [Dame::Filled, Dame::Strict].map(|dame| points(self, dead, dame));
            for &colour in self.rules().colours() {
                count.points[colour] += f64::from(strict[colour] - filled[colour]);
            }
        }
        count
    }
}
