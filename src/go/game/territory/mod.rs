//! Territory, given the dead stones: which surrounded points count, and which lie in seki.
//!
//! With the dead lifted, the board falls into living chains, *eyes* (areas that one colour
//! surrounds) and *dame* (all other areas). The Japanese 2003 Rules put every group beside a dame in
//! seki, which presumes that ordinary dame are filled. Players seldom fill them, so by default a
//! group is in seki only if it also lacks two eyes, and the connections that filling the dame would
//! force are not territory. That much is an estimate, which `dame_filling` makes. The count is exact given its findings.

mod components;
mod dame_filling;
mod eye_space;

use super::{Count, State};
use crate::go::board::Board;
use crate::go::rules::{ByColour, Colour};
use crate::go::topology::Point;
use components::{ComponentKind, Components, GroupLife, strict_life};
use dame_filling::independently_alive;

const GROUP_TAX: i32 = 2;

/// How to read dame that are still open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DameRule {
    /// As if the players had filled the ordinary ones.
    Filled,
    /// As they stand: any dame puts its neighbours in seki.
    Strict,
}

/// What a point is at the count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointStatus {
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

pub struct TerritoryMap {
    pub points: Vec<PointStatus>,
    /// The number of independently living groups.
    groups: ByColour<i32>,
}

impl TerritoryMap {
    pub fn new(board: &Board, dead: &[Point], dame: DameRule) -> Self {
        let components = Components::new(board, dead);
        let connections = match dame {
            DameRule::Filled => components.forced_connections(),
            DameRule::Strict => vec![false; components.index.len()],
        };
        let mut groups = components.singletons();
        for area in components.all().filter(|&area| matches!(components[area].kind, ComponentKind::Eye(_))) {
            components[area].neighbours.iter().for_each(|&chain| groups.union(area, chain));
        }
        let alive = match dame {
            DameRule::Strict => strict_life(&components, &mut groups),
            DameRule::Filled => independently_alive(&components, &mut groups, &connections),
        };
        let mut counted = ByColour([0; 3]);
        let independent = components.all().filter(|&part| alive[part] == GroupLife::Independent);
        for part in independent.filter(|&part| groups.find(part) == part) {
            components[part].kind.colour().into_iter().for_each(|colour| counted[colour] += 1);
        }
        let in_seki: Vec<bool> =
            components.all().map(|part| alive[groups.find(part)] == GroupLife::Seki).collect();
        let status = |(point, &part): (usize, &usize)| match components[part].kind {
            ComponentKind::Chain(colour) if in_seki[part] => PointStatus::SekiStone(colour),
            ComponentKind::Chain(colour) => PointStatus::Stone(colour),
            ComponentKind::Eye(colour) if in_seki[part] => PointStatus::SekiEye(colour),
            ComponentKind::Eye(colour) if connections[point] => PointStatus::Connection(colour),
            ComponentKind::Eye(colour) => PointStatus::Territory(colour),
            ComponentKind::Dame if components[part].neighbours.iter().any(|&chain| in_seki[chain]) => {
                PointStatus::SekiDame
            }
            ComponentKind::Dame => PointStatus::Dame,
        };
        Self { points: components.index.iter().enumerate().map(status).collect(), groups: counted }
    }

    pub fn of(&self, status: PointStatus) -> impl Iterator<Item = Point> {
        (0..).zip(&self.points).filter(move |&(_, &found)| found == status).map(|(point, _)| point)
    }
}

/// Each player's points under `scoring=territory` or a `tax`, prisoners included, komi and button not.
pub(super) fn points(state: &State, dead: &[Point], dame: DameRule) -> ByColour<i32> {
    let (rules, board) = (state.rules(), state.board());
    let map = TerritoryMap::new(board, dead, dame);
    let by_territory = state.traits().scores_territory;
    let mut points =
        ByColour(state.turn().prisoners.0.map(|taken| if by_territory { taken as i32 } else { 0 }));
    for (point, &status) in (0..).zip(&map.points) {
        let prisoner = board.stone(point).filter(|_| by_territory);
        state.counts_for(status).inspect(|&owner| points[owner] += 1);
        let captor = match status {
            PointStatus::Connection(owner) => Some(owner),
            // It would be taken as the dame were filled.
            PointStatus::Dame if dame == DameRule::Filled && rules.players == 2 => {
                prisoner.map(Colour::opponent)
            }
            _ => state.counts_for(status),
        };
        captor.filter(|_| prisoner.is_some()).inspect(|&captor| points[captor] += 1);
    }
    if rules.tax.on_groups() {
        rules.colours().iter().for_each(|&colour| points[colour] -= GROUP_TAX * map.groups[colour]);
    }
    points
}

/// What `tax=all` takes from each player.
pub(super) fn group_tax(state: &State, dead: &[Point]) -> ByColour<i32> {
    ByColour(
        TerritoryMap::new(state.board(), dead, DameRule::Filled).groups.0.map(|groups| GROUP_TAX * groups),
    )
}

impl State {
    /// Who gets a point for such a status, prisoners apart.
    pub(super) fn counts_for(&self, status: PointStatus) -> Option<Colour> {
        match status {
            PointStatus::Territory(owner) => Some(owner),
            PointStatus::SekiEye(owner) => (!self.rules.tax.on_seki()).then_some(owner),
            PointStatus::Stone(owner) | PointStatus::SekiStone(owner) | PointStatus::Connection(owner) => {
                (!self.traits.scores_territory).then_some(owner)
            }
            PointStatus::Dame | PointStatus::SekiDame => None,
        }
    }

    /// [`State::count`] with the dame as they stand. It differs only where territory or a tax counts.
    pub fn strict_count(&self, dead: &[Point]) -> Count {
        let mut count = self.count(dead);
        if self.detects_seki() && !self.traits.scores_inside_walls {
            let [filled, strict] = [DameRule::Filled, DameRule::Strict].map(|dame| points(self, dead, dame));
            for &colour in self.rules().colours() {
                count.points[colour] += f64::from(strict[colour] - filled[colour]);
            }
        }
        count
    }
}
