//! What can be seen without search: stones that are safe, and areas in which nothing can live.
//!
//! Each finding holds with the other side to move, and comes with its *zone*: the points on which it
//! rests. It stays true whatever the other side does elsewhere.

use smallvec::SmallVec;

use super::set::{Set, bit, has_two, lowest, vertices};
use super::{Position, Region, Side};

/// An eye with more points than this away from its walls is left to the search.
const MAX_INNER_POINTS: u32 = 4;

/// A chain, or chains that cannot be cut apart.
#[derive(Clone, Copy)]
struct Cluster {
    stones: Set,
    around: Set,
    zone: Set,
}

type Clusters = SmallVec<[Cluster; 16]>;

/// One side's stones that cannot be captured.
pub struct SafeStones {
    clusters: Clusters,
    pub stones: Set,
    /// The vertices beside them.
    pub reach: Set,
    /// The points that are spoken for, as one of two ways to connect.
    reserved: Set,
}

impl SafeStones {
    /// Finds safe stones, and stops as soon as one of `wanted` is among them.
    pub fn find(arena: &Region, position: &Position, side: Side, wanted: Set) -> Self {
        let own = position.of(side);
        let empty = arena.empty(position.stones);
        let chains: Clusters = arena
            .components(own, own)
            .map(|(stones, around)| Cluster { stones, around, zone: stones })
            .collect();
        let connected = |blocks: &Clusters, alive: Set, reserved: Set| {
            let mut safe = Self { clusters: Clusters::new(), stones: 0, reach: arena.exits(side), reserved };
            blocks.iter().filter(|block| block.stones & alive != 0).for_each(|&block| safe.add(block));
            safe.connect(arena.exits(side), &chains, empty, wanted);
            safe
        };
        let safe = connected(&chains, arena.exits(side), 0);
        if safe.stones & wanted != 0 || safe.stones == own {
            return safe;
        }
        match two_eyed(arena, position, side, &chains) {
            Some((blocks, reserved)) => connected(&blocks, own, reserved),
            None => safe,
        }
    }

    fn add(&mut self, block: Cluster) {
        self.stones |= block.stones;
        self.reach |= block.around;
        self.clusters.push(block);
    }

    /// Adds the chains that have two ways to join safe stones.
    fn connect(&mut self, edge: Set, chains: &[Cluster], empty: Set, wanted: Set) {
        while self.stones & wanted == 0 {
            let free = empty & self.reach & !self.reserved;
            let mut joining =
                chains.iter().filter(|c| c.stones & self.stones == 0 && has_two(c.around & free));
            let Some(first) = joining.next() else { return };
            let mut chain = *joining.find(|chain| chain.stones & wanted != 0).unwrap_or(first);
            let pair = two_of(chain.around & free);
            self.reserved |= pair;
            chain.zone |= pair;
            for link in vertices(pair & !edge) {
                chain.zone |= self.clusters.iter().find(|b| b.around & bit(link) != 0).map_or(0, |b| b.zone);
            }
            self.add(chain);
        }
    }

    /// Whether the other side has no room for two eyes in an `area` that these stones enclose. They fill it in from their
    /// own side, so eyes can only arise on points that they cannot be sure to get beside, and that are not `kept`.
    fn denies_eyes(&self, arena: &Region, position: &Position, area: Set, kept: Set) -> bool {
        let inner = area & !self.reach & !kept;
        let mut approaches = area & self.reach & arena.empty(position.stones) & !self.reserved;
        if area & self.reach == 0 || inner.count_ones() > approaches.count_ones() / 2 + 2 {
            return false;
        }
        let (mut room, mut pending) = (0, inner);
        // The points with no ways to spare choose first, and take those that others need least.
        while let Some(point) = vertices(pending).min_by_key(|&at| (arena.next(at) & approaches).count_ones())
        {
            pending &= !bit(point);
            let ways = arena.next(point) & approaches;
            if has_two(ways) {
                let private = ways & !arena.around(pending);
                let first = lowest(if private == 0 { ways } else { private });
                approaches &= !first & !lowest(if has_two(private) { private } else { ways } & !first);
            } else if room & !arena.next(point) == 0 && !has_two(room) {
                room |= bit(point);
            } else {
                return false;
            }
        }
        true
    }

    /// What the safety of all of `stones` rests on.
    pub fn zone(&self, stones: Set) -> Set {
        self.clusters
            .iter()
            .filter(|block| block.stones & stones != 0)
            .fold(0, |zone, block| zone | block.zone)
    }
}

fn two_of(set: Set) -> Set {
    lowest(set) | lowest(set & !lowest(set))
}

/// Benson's algorithm, on blocks instead of chains and with a wider notion of an eye. Gives the
/// living blocks and the points reserved for holding them together, if eyes add anything.
fn two_eyed(arena: &Region, position: &Position, side: Side, chains: &Clusters) -> Option<(Clusters, Set)> {
    let empty = arena.empty(position.stones);
    let others = arena.all & !position.of(side);
    let beside = chains.iter().fold(0, |beside, chain| beside | chain.around);
    let open = arena.flood(arena.exits(side.other()), others).0;
    let mut regions: SmallVec<[(Set, Set); 8]> = arena
        .components(beside, others & !open)
        .filter(|&(region, _)| (region & empty & !beside).count_ones() <= MAX_INNER_POINTS)
        .collect();
    if regions.len() < 2 {
        return None;
    }
    let (inside, walls) = regions.iter().fold((0, 0), |all, region| (all.0 | region.0, all.1 | region.1));
    let anchored = |block: &Cluster| block.stones & arena.exits(side) != 0;
    let mut blocks: Clusters =
        chains.iter().filter(|c| c.stones & walls != 0 || anchored(c)).copied().collect();
    let mut reserved = 0;
    while let Some((a, b, links)) = (0..blocks.len())
        .flat_map(|b| (0..b).map(move |a| (a, b)))
        .map(|(a, b)| (a, b, blocks[a].around & blocks[b].around & empty & !inside & !reserved))
        .find(|&(.., links)| has_two(links))
    {
        let joined = blocks.swap_remove(b);
        reserved |= two_of(links);
        blocks[a].stones |= joined.stones;
        blocks[a].around |= joined.around;
        blocks[a].zone |= joined.zone | two_of(links);
    }
    loop {
        let (mut dropped, mut zone) = (0, 0);
        for block in blocks.iter().filter(|block| !anchored(block)) {
            let mut eyes = regions.iter().filter(|&&(region, _)| is_eye(arena, region, empty, block.around));
            match (eyes.next(), eyes.next()) {
                (Some(first), Some(second)) => zone |= block.zone | first.0 | second.0,
                _ => dropped |= block.stones,
            }
        }
        if zone == 0 {
            return None;
        }
        if dropped == 0 {
            let needed = arena.around(zone);
            let zone = blocks.iter().filter(|b| b.stones & needed != 0).fold(zone, |zone, b| zone | b.zone);
            blocks.iter_mut().filter(|block| !anchored(block)).for_each(|block| block.zone = zone);
            return Some((blocks, reserved | zone & empty));
        }
        blocks.retain(|block| block.stones & dropped == 0);
        regions.retain(|region| region.1 & dropped == 0);
    }
}

/// Whether the enemy can never fill all of a block's liberties in an enclosed region. Either every
/// empty point is a liberty, or each inner point has two liberties of its own to be reached by.
fn is_eye(arena: &Region, region: Set, empty: Set, beside: Set) -> bool {
    let mut liberties = region & empty & beside;
    if liberties == 0 || region & empty == liberties {
        return liberties != 0;
    }
    vertices(region & !beside).all(|inner| {
        let ways = arena.next(inner) & liberties;
        liberties &= !two_of(ways);
        has_two(ways)
    })
}

/// The zone of a proof that the attacker can capture every stone that the owner has, or ever
/// plays, on `points`. The points of `kept` are no room for eyes, as their capture would settle the question.
pub fn dead_zone(arena: &Region, position: &Position, points: Set, kept: Set) -> Option<Set> {
    let safe = SafeStones::find(arena, position, Side::Attacker, 0);
    let (mut zone, mut walls) = (points, points & safe.stones);
    for (area, around) in arena.components(points, arena.all & !safe.stones) {
        if area & arena.exits(Side::Owner) != 0 || !safe.denies_eyes(arena, position, area, kept) {
            return None;
        }
        zone |= area;
        walls |= around;
    }
    Some(zone | safe.zone(walls))
}

/// The vertices that `side` can end with: its safe stones, and the areas between them in which nothing else can live.
pub fn sure_points(arena: &Region, position: &Position, side: Side) -> Set {
    let safe = SafeStones::find(arena, position, side, 0);
    let areas = arena.components(safe.reach, arena.all & !safe.stones).map(|(area, _)| area);
    areas
        .filter(|&area| area & arena.exits(side.other()) == 0 && safe.denies_eyes(arena, position, area, 0))
        .fold(safe.stones, |sure, area| sure | area)
}
