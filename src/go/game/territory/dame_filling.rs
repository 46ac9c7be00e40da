//! An estimate of which groups would live by themselves if the players filled the ordinary dame.

use super::components::{ComponentKind, Components, GroupLife, UnionFind, strict_life};
use super::eye_space;
use crate::go::topology::Point;

/// Joins the groups that have two ways to connect, and gives each group's life at its root.
pub fn independently_alive(
    components: &Components,
    groups: &mut UnionFind,
    connections: &[bool],
) -> Vec<GroupLife> {
    let contacts = components.dame_contacts();
    let mut bridges: Vec<(usize, usize)> = Vec::new();
    for chains in &contacts {
        let mut roots: Vec<usize> = chains.iter().map(|&chain| groups.find(chain)).collect();
        roots.sort_unstable();
        roots.dedup();
        let pairs = roots.iter().enumerate().flat_map(|(at, &a)| roots[..at].iter().map(move |&b| (a, b)));
        bridges.extend(pairs.filter(|&(a, b)| components.are_friends(a, b)));
    }
    bridges.sort_unstable();
    bridges.windows(2).filter(|two| two[0] == two[1]).for_each(|two| groups.union(two[0].0, two[0].1));

    // A group that meets nothing but its own eyes has nobody to be in seki with.
    let mut life = strict_life(components, groups);
    let topology = components.board.topology();
    for (point, &part) in (0..).zip(&components.index) {
        let is_foreign = |&near: &Point| !components.are_friends(part, components.index[usize::from(near)]);
        if topology.neighbours(point).iter().any(is_foreign) {
            life[groups.find(part)] = GroupLife::Seki;
        }
    }
    let in_the_open: Vec<usize> = components.chains_in_the_open().map(|chain| groups.find(chain)).collect();
    let mut eyes: Vec<Vec<Vec<Point>>> = vec![Vec::new(); life.len()];
    let mut seen = connections.to_vec();
    for (point, &area) in (0..).zip(&components.index) {
        let group = groups.find(area);
        if matches!(components[area].kind, ComponentKind::Eye(_))
            && life[group] == GroupLife::Seki
            && !seen[usize::from(point)]
        {
            let inside = |at: Point| components.index[usize::from(at)] == area;
            eyes[group].push(topology.flood(point, &mut seen, inside));
        }
    }
    let has_two_eyes = |eyes: &[Vec<Point>]| match eyes {
        [only] => eye_space::makes_two_eyes(components.board, only),
        _ => eyes.len() > 1,
    };
    components
        .all()
        .filter(|&group| has_two_eyes(&eyes[group]))
        .for_each(|group| life[group] = GroupLife::Independent);

    // One way to connect to a living group is enough: the players have agreed that the stones live.
    let mut spread_life = |life: &mut [GroupLife], links: &[(usize, usize)], barred: &[bool]| {
        let links: Vec<_> = links.iter().map(|&(a, b)| (groups.find(a), groups.find(b))).collect();
        while let Some((_, weak)) =
            (links.iter().flat_map(|&(a, b)| [(a, b), (b, a)])).find(|&(strong, weak)| {
                life[strong] != GroupLife::Seki && life[weak] == GroupLife::Seki && !barred[weak]
            })
        {
            life[weak] = GroupLife::Connected;
        }
        links
    };
    let mut locked = vec![false; life.len()];
    spread_life(&mut life, &bridges, &locked);
    // So is a wider gap, unless the group shares a dame with an enemy that is no better off.
    let facing: Vec<_> = (contacts.iter())
        .flat_map(|chains| chains.iter().flat_map(move |&a| chains.iter().map(move |&b| (a, b))))
        .filter(|&(a, b)| !components.are_friends(a, b))
        .collect();
    for (a, b) in spread_life(&mut life, &facing, &vec![true; locked.len()]) {
        locked[a] |= life[b] == GroupLife::Seki && !in_the_open.contains(&a);
    }
    spread_life(&mut life, &components.friends_across_dame(), &locked);
    life
}
