//! The edge of a region. A fight takes any chain there to be safe, and this tells where that cannot be believed.

use super::bitboard::{CAPACITY, Set, bit, vertices};
use super::region::EnclosedArea;
use super::{Aim, Fight, FightSetting, Position, Region, Side};
use crate::go::topology::Point;

/// A chain on the rim with no more liberties than this, inside and outside, is still being chased.
const CHASED: u32 = 2;
/// A chain outside that can spread to so many points is safe. A straggling one reaches half as many and has no eye.
const SURELY_OPEN: usize = 80;

pub(super) struct Rim {
    /// For each side and vertex, the liberties outside that a stone there would have, hashed into bits.
    liberties: [[Set; CAPACITY]; 2],
    /// And those inside, of the chains outside that it would join.
    shared: [[Set; CAPACITY]; 2],
    /// Where the owner would only come up against the attacker's stones, or join its own that are shut in, with no room to live outside.
    hemmed: Set,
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
        // Room that the attacker can get beside in one step is too open to count on.
        let is_watched = |point: Point| board.is_empty(point) && near(point).any(is_attackers);
        let is_shut_in = |stone: Point| {
            !setting.is_pass_alive(stone)
                && EnclosedArea::up_to(board, stone, SURELY_OPEN).is_some_and(|mut area| {
                    area.empties.retain(|point| is_outside(point) && !near(*point).any(is_watched));
                    !area.has_room(board, |_| true)
                })
        };
        let ([mut liberties, mut shared], mut free, mut high) = ([[[0; CAPACITY]; 2]; 2], 0, 0);
        for &(member, vertex) in &region.members {
            for point in near(member).filter(is_outside) {
                let all = if board.is_empty(point) {
                    [point].into_iter().collect()
                } else {
                    board.liberties(point)
                };
                let outside =
                    all.iter().filter(|&at| is_outside(at)).fold(0, |set, &at| set | bit(at.into()));
                let inside = all.iter().filter_map(|&at| region.vertex(at)).fold(0, |set, at| set | bit(at));
                for side in Side::BOTH
                    .into_iter()
                    .filter(|&side| !board.cell(point).is_enemy_of(fight.question.colour_of(side)))
                {
                    liberties[side as usize][usize::from(vertex)] |=
                        if setting.is_pass_alive(point) { Set::MAX } else { outside };
                    shared[side as usize][usize::from(vertex)] |= inside;
                }
                let is_friend = board.stone(point) == Some(owner) && !is_shut_in(point);
                let is_free = board.is_empty(point) && is_free(point);
                free |= Set::from(is_friend || is_free) << vertex;
                high |= Set::from(is_friend || is_free && is_high(point)) << vertex;
            }
        }
        // A connection needs no way out.
        let exits = if let Aim::Connect(_) = fight.question.aim { 0 } else { region.exits(Side::Owner) };
        Self { liberties, shared, hemmed: exits & !free, low: exits & free & !high }
    }

    /// The exits in the `zone` of a static win for `side` that it would not be safe on. A chased chain would run to them, or
    /// the owner would be hemmed in there, or crawl to them with the attacker's stones close behind.
    pub fn unsafe_exits(&self, region: &Region, position: &Position, side: Side, zone: Set) -> Set {
        let (empty, exits) = (region.empty(position.stones), region.exits(side));
        let chains = region.components(zone, position.of(side)).filter(|(chain, _)| chain & exits == 0);
        let liberties = chains.map(|(_, around)| around & empty);
        let escapes =
            liberties.filter(|liberties| liberties.count_ones() <= CHASED).fold(0, |all, set| all | set);
        let is_out = region.flood(exits & !self.hemmed & !self.low, position.of(side)).0;
        let is_unsafe = |&vertex: &usize| {
            let near = region.next(vertex);
            let is_followed = || (near | region.around(near)) & position.of(Side::Attacker) != 0;
            let is_trapped =
                || self.hemmed & bit(vertex) != 0 || self.low & bit(vertex) != 0 && is_followed();
            escapes & bit(vertex) != 0 && self.is_chased(side, bit(vertex), 0, empty)
                || side == Side::Owner && is_trapped()
        };
        vertices(zone & exits & !is_out).filter(is_unsafe).fold(0, |set, vertex| set | bit(vertex))
    }

    /// For a chain of `side` that stands on these `exits`, and has these liberties `inside`.
    pub fn is_chased(&self, side: Side, exits: Set, inside: Set, empty: Set) -> bool {
        let all = |sets: &[[Set; CAPACITY]; 2]| {
            vertices(exits).fold(0, |set, vertex| set | sets[side as usize][vertex])
        };
        inside.count_ones() <= CHASED
            && (inside | all(&self.shared) & empty & !exits).count_ones() + all(&self.liberties).count_ones()
                <= CHASED
    }
}
