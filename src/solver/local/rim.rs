//! The edge of a region. A fight takes any chain there to be safe, and this tells where that cannot be believed.

use super::bitboard::{CAPACITY, Set, bit, vertices};
use super::{Aim, Fight, FightSetting, Position, Region, Side};
use crate::go::topology::Point;

/// A chain on the rim with no more liberties than this, inside and outside, is still being chased.
const CHASED: u32 = 2;

pub(super) struct Rim {
    /// For each side and vertex, the liberties outside that a stone there would have, hashed into bits.
    liberties: [[Set; CAPACITY]; 2],
    /// Where the owner would reach no stones of its own, but only come up against the attacker's.
    pub hemmed: Set,
    /// Where it would reach only the first two lines, along which it can be made to crawl.
    low: Set,
}

impl Rim {
    pub fn new(setting: &FightSetting, fight: &Fight) -> Self {
        let (board, region, owner) = (&setting.board, &fight.region, fight.question.owner);
        let near = |point: Point| board.topology().neighbours(point).iter().copied();
        let mut is_outside = vec![true; board.topology().len()];
        region.members.iter().for_each(|&(point, _)| is_outside[usize::from(point)] = false);
        let is_outside = |point: &Point| is_outside[usize::from(*point)];
        let is_attackers = |point: Point| board.cell(point).is_enemy_of(owner);
        let is_free = |point: Point| !near(point).any(|at| is_attackers(at) || near(at).any(is_attackers));
        let is_high = |point: Point| near(point).all(|at| board.topology().sides(at) == 0);
        let (mut liberties, mut free, mut high) = ([[0; CAPACITY]; 2], 0, 0);
        for &(member, vertex) in &region.members {
            for point in near(member).filter(is_outside) {
                let beyond = match board.stone(point) {
                    None => bit(point.into()),
                    Some(_) if setting.is_pass_alive(point) => Set::MAX,
                    Some(_) => board
                        .liberties(point)
                        .into_iter()
                        .filter(is_outside)
                        .fold(0, |set, at| set | bit(at.into())),
                };
                for side in Side::BOTH {
                    let is_own =
                        board.stone(point).is_none_or(|colour| fight.question.side_of(colour) == side);
                    liberties[side as usize][usize::from(vertex)] |= if is_own { beyond } else { 0 };
                }
                let (is_friend, is_free) =
                    (board.stone(point) == Some(owner), board.is_empty(point) && is_free(point));
                free |= Set::from(is_friend || is_free) << vertex;
                high |= Set::from(is_friend || is_free && is_high(point)) << vertex;
            }
        }
        // A connection needs no way out.
        let exits = if let Aim::Connect(_) = fight.question.aim { 0 } else { region.exits(Side::Owner) };
        Self { liberties, hemmed: exits & !free, low: exits & free & !high }
    }

    /// The exits in the `zone` of a static win for `side` that it has yet to reach, and would not be safe on. A chased chain
    /// would run to them, or the owner would crawl to them with the attacker's stones close behind.
    pub fn unsafe_exits(&self, region: &Region, position: &Position, side: Side, zone: Set) -> Set {
        let chains =
            region.components(zone, position.of(side)).filter(|(chain, _)| chain & region.exits(side) == 0);
        let liberties = chains.map(|(_, around)| around & region.empty(position.stones));
        let escapes =
            liberties.filter(|liberties| liberties.count_ones() <= CHASED).fold(0, |all, set| all | set);
        let is_unsafe = |&vertex: &usize| {
            let near = region.next(vertex);
            let is_followed = || (near | region.around(near)) & position.of(Side::Attacker) != 0;
            escapes & bit(vertex) != 0 && self.is_chased(side, bit(vertex), 0)
                || side == Side::Owner && self.low & bit(vertex) != 0 && is_followed()
        };
        vertices(zone & region.exits(side)).filter(is_unsafe).fold(0, |set, vertex| set | bit(vertex))
    }

    /// For a chain of `side` that stands on these `exits`, and has these liberties `inside`.
    pub fn is_chased(&self, side: Side, exits: Set, inside: Set) -> bool {
        let outside = || vertices(exits).fold(0, |set, vertex| set | self.liberties[side as usize][vertex]);
        inside.count_ones() <= CHASED && inside.count_ones() + outside().count_ones() <= CHASED
    }
}
