//! Static life and death: stones that are safe, and areas in which nothing can live.
//!
//! Each result holds with the other side to move, and comes with its *relevance zone*: the points on which it rests. It
//! stays true whatever the other side does elsewhere.

use smallvec::SmallVec;

use super::bitboard::{Set, bit, has_two, lowest, two_of, vertices};
use super::{Position, Region, Side};

/// An eye with more points than this away from its walls is left to the search.
const MAX_INNER_POINTS: u32 = 4;
/// So is a group with more room than this for eyes, real or false.
const MAX_EYE_SPACE: u32 = 7;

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
    /// The points that are already used as miai for a connection.
    reserved: Set,
}

impl SafeStones {
    /// Finds safe stones, and stops as soon as one of `wanted` is among them.
    pub fn find(region: &Region, position: &Position, side: Side, wanted: Set) -> Self {
        let own = position.of(side);
        let empty = region.empty(position.stones);
        let chains: Clusters = region
            .components(own, own)
            .map(|(stones, around)| Cluster { stones, around, zone: stones })
            .collect();
        let connected = |clusters: &Clusters, alive: Set, reserved: Set| {
            let mut safe = Self { clusters: Clusters::new(), stones: 0, reach: region.exits(side), reserved };
            clusters
                .iter()
                .filter(|cluster| cluster.stones & alive != 0)
                .for_each(|&cluster| safe.add(cluster));
            safe.connect(region.exits(side), &chains, empty, wanted);
            safe
        };
        let safe = connected(&chains, region.exits(side), 0);
        if safe.stones & wanted != 0 || safe.stones == own {
            return safe;
        }
        match two_eyed(region, position, side, &chains) {
            Some((clusters, reserved)) => connected(&clusters, own, reserved),
            None => safe,
        }
    }

    fn add(&mut self, cluster: Cluster) {
        self.stones |= cluster.stones;
        self.reach |= cluster.around;
        self.clusters.push(cluster);
    }

    /// Adds the chains that can connect to safe stones by miai.
    fn connect(&mut self, exits: Set, chains: &[Cluster], empty: Set, wanted: Set) {
        while self.stones & wanted == 0 {
            let free = empty & self.reach & !self.reserved;
            let mut joining =
                chains.iter().filter(|c| c.stones & self.stones == 0 && has_two(c.around & free));
            let Some(first) = joining.next() else { return };
            let mut chain = *joining.find(|chain| chain.stones & wanted != 0).unwrap_or(first);
            let pair = two_of(chain.around & free);
            self.reserved |= pair;
            chain.zone |= pair;
            for link in vertices(pair & !exits) {
                chain.zone |= self.clusters.iter().find(|b| b.around & bit(link) != 0).map_or(0, |b| b.zone);
            }
            self.add(chain);
        }
    }

    /// The points of an `area` that these stones enclose on which the other side could get eyes. They fill it in from their
    /// own side, so those are the points that they cannot be sure to get beside.
    fn eye_space(&self, region: &Region, position: &Position, area: Set) -> Set {
        let mut approaches = area & self.reach & region.empty(position.stones) & !self.reserved;
        let mut space = area & !self.reach;
        let mut pending = space & region.around(approaches);
        // The owner's stones choose last. Otherwise the points with the fewest approaches choose first, and take those that
        // the others need least.
        let turn = |at: usize, approaches: Set| {
            (position.of(Side::Owner) & bit(at) != 0, vertices(region.next(at) & approaches).count())
        };
        while let Some(point) = vertices(pending).min_by_key(|&at| turn(at, approaches)) {
            pending &= !bit(point);
            let ways = region.next(point) & approaches;
            if has_two(ways) {
                let private = ways & !region.around(pending);
                let first = lowest(if private == 0 { ways } else { private });
                approaches &= !first & !lowest(if has_two(private) { private } else { ways } & !first);
                space &= !bit(point);
            }
        }
        space
    }

    /// Whether the other side has no room for two eyes in such an `area`, apart from the points of `kept`.
    fn denies_eyes(&self, region: &Region, position: &Position, area: Set, kept: Set) -> bool {
        area & self.reach != 0
            && is_one_eye(region, self.eye_space(region, position, area & !(kept & !self.reach)))
    }

    /// Whether these stones of the attacker's can capture all that the owner has in such an `area`. Unlike
    /// [`Self::denies_eyes`], it knows false eyes and killing shapes, and allows for the eyes that the owner might make under
    /// its own stones only if some could be captured before the rest.
    fn kills(&self, region: &Region, position: &Position, area: Set) -> bool {
        let ([owner, attacker], empty) = (position.stones, region.empty(position.stones));
        let space = self.eye_space(region, position, area);
        if area & self.reach == 0 || (space & !owner).count_ones() > MAX_EYE_SPACE {
            return false;
        }
        // An eye is false if it parts the area, since life needs a real eye at both ends of such a row.
        let parts = |at: usize| {
            region.components(region.next(at), area & !bit(at)).filter(|(part, _)| part & self.reach != 0)
        };
        let real = |set: Set| {
            vertices(set).filter(|&at| parts(at).nth(1).is_none()).fold(0, |set, at| set | bit(at))
        };
        let room = real(space & !owner);
        let (inside, around) = region.flood(lowest(room & attacker), attacker);
        let centre = vertices(inside).map(bit).find(|&centre| room & !centre & !region.around(centre) == 0);
        // The owner has to capture the chain inside, which the attacker keeps to a shape with one vital point.
        let is_killing = room == inside | around & empty && (centre.is_some() || room.count_ones() == 4);
        if !is_one_eye(region, room) && !is_killing {
            return false;
        }
        // The chains with eye space under them must all be captured at once, on the last point of the room.
        let under = real(space & owner);
        let chains = || region.components(under, owner);
        let shared = chains().fold(room, |shared, (_, around)| shared & around);
        let is_walled =
            || vertices(room & !shared & !centre.unwrap_or(0)).all(|at| region.next(at) & !room == 0);
        is_one_eye(region, room | under)
            || room == 0 && chains().count() == 1
            || shared & empty != 0 && (is_one_eye(region, room) || is_walled())
    }

    /// The relevance zone for the safety of all of `stones`.
    pub fn zone(&self, stones: Set) -> Set {
        self.clusters
            .iter()
            .filter(|cluster| cluster.stones & stones != 0)
            .fold(0, |zone, cluster| zone | cluster.zone)
    }
}

/// Whether these are at most two points, side by side.
fn is_one_eye(region: &Region, space: Set) -> bool {
    let rest = space & !lowest(space);
    !has_two(rest) && rest & !region.around(lowest(space)) == 0
}

/// Benson's algorithm, on clusters instead of chains and with a wider notion of an eye. Gives the
/// living clusters and the points reserved for holding them together, if eyes add anything.
fn two_eyed(region: &Region, position: &Position, side: Side, chains: &Clusters) -> Option<(Clusters, Set)> {
    let empty = region.empty(position.stones);
    let others = region.all & !position.of(side);
    let beside = chains.iter().fold(0, |beside, chain| beside | chain.around);
    let open = region.flood(region.exits(side.other()), others).0;
    let mut areas: SmallVec<[(Set, Set); 8]> = region
        .components(beside, others & !open)
        .filter(|&(area, _)| (area & empty & !beside).count_ones() <= MAX_INNER_POINTS)
        .collect();
    if areas.len() < 2 {
        return None;
    }
    let (inside, walls) = areas.iter().fold((0, 0), |all, area| (all.0 | area.0, all.1 | area.1));
    let anchored = |cluster: &Cluster| cluster.stones & region.exits(side) != 0;
    let mut clusters: Clusters =
        chains.iter().filter(|c| c.stones & walls != 0 || anchored(c)).copied().collect();
    let mut reserved = 0;
    while let Some((a, b, links)) = (0..clusters.len())
        .flat_map(|b| (0..b).map(move |a| (a, b)))
        .map(|(a, b)| (a, b, clusters[a].around & clusters[b].around & empty & !inside & !reserved))
        .find(|&(.., links)| has_two(links))
    {
        let joined = clusters.swap_remove(b);
        reserved |= two_of(links);
        clusters[a].stones |= joined.stones;
        clusters[a].around |= joined.around;
        clusters[a].zone |= joined.zone | two_of(links);
    }
    loop {
        let (mut dropped, mut zone) = (0, 0);
        for cluster in clusters.iter().filter(|cluster| !anchored(cluster)) {
            let mut eyes = areas.iter().filter(|&&(area, _)| is_eye(region, area, empty, cluster.around));
            match (eyes.next(), eyes.next()) {
                (Some(first), Some(second)) => zone |= cluster.zone | first.0 | second.0,
                _ => dropped |= cluster.stones,
            }
        }
        if zone == 0 {
            return None;
        }
        if dropped == 0 {
            let needed = region.around(zone);
            let zone = clusters.iter().filter(|b| b.stones & needed != 0).fold(zone, |zone, b| zone | b.zone);
            clusters.iter_mut().filter(|cluster| !anchored(cluster)).for_each(|cluster| cluster.zone = zone);
            return Some((clusters, reserved | zone & empty));
        }
        clusters.retain(|cluster| cluster.stones & dropped == 0);
        areas.retain(|area| area.1 & dropped == 0);
    }
}

/// Whether the enemy can never fill all of a cluster's liberties in an enclosed area. Either every
/// empty point is a liberty, or each inner point has two liberties of its own to be reached by.
fn is_eye(region: &Region, area: Set, empty: Set, beside: Set) -> bool {
    let mut liberties = area & empty & beside;
    if liberties == 0 || area & empty == liberties {
        return liberties != 0;
    }
    vertices(area & !beside).all(|inner| {
        let ways = region.next(inner) & liberties;
        liberties &= !two_of(ways);
        has_two(ways)
    })
}

/// The zone of a proof that the attacker can capture every stone that the owner has, or ever plays, on `points`. The points
/// of `kept` are no room for eyes, as their capture would settle the question. With `None`, the question is only whether the
/// stones that stand there now can live.
pub fn dead_zone(region: &Region, position: &Position, points: Set, kept: Option<Set>) -> Option<Set> {
    let safe = SafeStones::find(region, position, Side::Attacker, 0);
    let (mut zone, mut walls) = (points, points & safe.stones);
    for (area, around) in region.components(points, region.all & !safe.stones) {
        if area & region.exits(Side::Owner) != 0
            || !kept.map_or_else(
                || safe.kills(region, position, area),
                |kept| safe.denies_eyes(region, position, area, kept),
            )
        {
            return None;
        }
        zone |= area;
        walls |= around;
    }
    Some(zone | safe.zone(walls))
}

/// The vertices that `side` can end with: its safe stones, and the areas between them in which nothing else can live.
pub fn sure_points(region: &Region, position: &Position, side: Side) -> Set {
    let safe = SafeStones::find(region, position, side, 0);
    let areas = region.components(safe.reach, region.all & !safe.stones).map(|(area, _)| area);
    areas
        .filter(|&area| area & region.exits(side.other()) == 0 && safe.denies_eyes(region, position, area, 0))
        .fold(safe.stones, |sure, area| sure | area)
}
