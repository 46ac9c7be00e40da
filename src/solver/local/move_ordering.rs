//! Move ordering without a network. Nothing here affects what is proved, only how soon.

use super::bitboard::{Set, bit, has_two, vertices};
use super::{Position, Region, Side};

/// Scores the mover's plays in one position. Weights are in arbitrary units, tuned on real endings.
pub struct MoveScorer<'a> {
    region: &'a Region,
    side: Side,
    stones: [Set; 2],
    empty: Set,
    /// Each set's vertices earn its weight.
    bonuses: [(Set, i32); 10],
    /// The mover's stones with at least three liberties, and with exactly two.
    strong: Set,
    weak: Set,
    /// Where the owner could still make an eye, and where the attacker can play in safety.
    room: Set,
    reach: Set,
}

impl<'a> MoveScorer<'a> {
    /// `wanted` holds the stones that the owner is trying to save, and `last` the last stone played.
    pub fn new(region: &'a Region, position: &Position, wanted: Set, last: Set) -> Self {
        let side = position.mover;
        let empty = region.empty(position.stones);
        let (owner, attacker) = (position.of(Side::Owner), position.of(Side::Attacker));
        let (group, border) = region.flood(wanted, owner);
        let (mut urgent, mut captures, mut ataris, mut chase) = (0, 0, 0, 0);
        let (mut strong, mut weak) = (0, 0);
        let mut reach = [region.exits(Side::Owner), region.exits(Side::Attacker)];
        for colour in [Side::Owner, Side::Attacker] {
            for (chain, around) in region.components(position.of(colour), position.of(colour)) {
                let liberties = around & empty;
                let near = chain & (group | border | last) != 0 || around & last != 0;
                let count = if chain & region.exits(colour) == 0 { liberties.count_ones() } else { u32::MAX };
                match count {
                    1 if near => urgent |= liberties,
                    1 => captures |= liberties,
                    2 if near => ataris |= liberties,
                    3 if chain & last != 0 => chase |= liberties,
                    u32::MAX => reach[colour as usize] |= around,
                    _ => {}
                }
                strong |= if colour == side && count > 2 { chain } else { 0 };
                weak |= if colour == side && count == 2 { chain } else { 0 };
            }
        }
        // Empty points by the number of plays that it takes to reach them from each end.
        let step = |from: Set| {
            let around = region.around(from);
            from | (around | region.flood(around, owner).1) & empty
        };
        let near = if group == 0 { region.aim_points & empty } else { border & empty };
        let (further, home) = (step(near), reach[0] & empty);
        let homeward = step(home);
        let liberty_weight = match (side, near.count_ones()) {
            (_, 1) if group != 0 => 60,
            (Side::Attacker, 2) => 22,
            (Side::Attacker, 3) => 12,
            (Side::Owner, 2) => 10,
            _ => 5,
        };
        let bonuses = [
            (urgent, 34),
            (captures, 14),
            (ataris, 12),
            (chase, 4),
            (near, liberty_weight),
            (further, 6),
            (near & home, 40),
            (near & homeward | further & home, 18),
            (further & homeward, 6),
            (region.around(last), 7),
        ];
        let area = region
            .flood(region.aim_points, region.all & !(attacker & reach[1]) & !region.exits(Side::Attacker));
        let room = (area.0 | region.flood(near, empty).0) & !reach[1] & !owner;
        Self { region, side, stones: position.stones, empty, bonuses, strong, weak, room, reach: reach[1] }
    }

    pub fn score(&self, vertex: usize) -> i32 {
        let (stone, next) = (bit(vertex), self.region.next(vertex));
        let mut score =
            self.bonuses.iter().map(|&(set, weight)| if set & stone == 0 { 0 } else { weight }).sum();
        let own = self.stones[self.side as usize];
        if next & !own == 0 && stone & self.region.exits(self.side.other()) == 0 {
            return score - 30;
        }
        let supported = next & self.strong != 0 || stone & self.region.exits(self.side) != 0;
        if !supported && stone & self.bonuses[0].0 == 0 {
            let liberties = (next & self.empty).count_ones() + (next & self.weak).count_ones();
            score -= [24, 16, 3, 0][liberties.min(3) as usize];
        }
        // The points at which one side makes an eye are those at which the other spoils it.
        for eye in vertices(next & self.room) {
            let gaps = self.region.next(eye) & !self.stones[0] & !stone;
            score += match gaps {
                0 => 13,
                _ if !has_two(gaps) => 7,
                _ => 3,
            };
            score += 3 * i32::from(stone & self.reach != 0);
        }
        score
    }
}
