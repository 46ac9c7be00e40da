//! An estimate of which groups would live by themselves if the players filled the ordinary dame.

use super::eye_space;
use super::pieces::{ComponentKind, Components, GroupLife, UnionFind, strict_life};
use crate::go::topology::Point;

/// Joins the groups that have two ways to connect, and gives each group's life at its root.
pub fn independently_alive(
    pieces: &Components,
    groups: &mut UnionFind,
    connections: &[bool],
) -> Vec<GroupLife> {
    let contacts = pieces.dame_contacts();
    let mut bridges: Vec<(usize, usize)> = Vec::new();
    for chains in &contacts {
        let mut roots: Vec<usize> = chains.iter().map(|&chain| groups.find(chain)).collect();
        roots.sort_unstable();
        roots.dedup();
        let pairs = roots.iter().enumerate().flat_map(|(at, &a)| roots[..at].iter().map(move |&b| (a, b)));
        bridges.extend(pairs.filter(|&(a, b)| pieces.are_friends(a, b)));
    }
    bridges.sort_unstable();
    bridges.windows(2).filter(|two| two[0] == two[1]).for_each(|two| groups.union(two[0].0, two[0].1));

    // A group that meets nothing but its own eyes has nobody to be in seki with.
    let mut life = strict_life(pieces, groups);
    let topology = pieces.board.topology();
    for (point, &piece) in (0..).zip(&pieces.index) {
        let is_foreign = |&near: &Point| !pieces.are_friends(piece, pieces.index[usize::from(near)]);
        if topology.neighbours(point).iter().any(is_foreign) {
            life[groups.find(piece)] = GroupLife::Seki;
        }
    }
    let in_the_open: Vec<usize> = pieces.chains_in_the_open().map(|chain| groups.find(chain)).collect();
    let mut eyes: Vec<Vec<Vec<Point>>> = vec![Vec::new(); life.len()];
    let mut seen = connections.to_vec();
    for (point, &area) in (0..).zip(&pieces.index) {
        let group = groups.find(area);
        if matches!(pieces[area].kind, ComponentKind::Eye(_))
            && life[group] == GroupLife::Seki
            && !seen[usize::from(point)]
        {
            let inside = |at: Point| pieces.index[usize::from(at)] == area;
            eyes[group].push(topology.flood(point, &mut seen, inside));
        }
    }
    let has_two_eyes = |eyes: &[Vec<Point>]| match eyes {
        [only] => eye_space::makes_two_eyes(pieces.board, only),
        _ => eyes.len() > 1,
    };
    pieces
        .all()
        .filter(|&group| has_two_eyes(&eyes[group]))
        .for_each(|group| life[group] = GroupLife::Independent);

    // One way to connect to a living group is enough: the players have agreed that the stones live.
    let mut lend = |life: &mut [GroupLife], links: &[(usize, usize)], barred: &[bool]| {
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
    lend(&mut life, &bridges, &locked);
    // So is a wider gap, unless the group shares a dame with an enemy that is no better off.
    let facing: Vec<_> = (contacts.iter())
        .flat_map(|chains| chains.iter().flat_map(move |&a| chains.iter().map(move |&b| (a, b))))
        .filter(|&(a, b)| !pieces.are_friends(a, b))
        .collect();
    for (a, b) in lend(&mut life, &facing, &vec![true; locked.len()]) {
        locked[a] |= life[b] == GroupLife::Seki && !in_the_open.contains(&a);
    }
    lend(&mut life, &pieces.friends_across_dame(), &locked);
    life
}
