//! Territory, given the dead stones: which surrounded points count, and which lie in seki.
//!
//! With the dead lifted, the board falls into living chains, *eyes* (areas that one colour
//! surrounds) and *dame* (all other areas). The Japanese 2003 Rules put every group beside a dame in
//! seki, which presumes that ordinary dame are filled. Players seldom fill them, so by default a
//! group is in seki only if it also lacks two eyes, and the connections that filling the dame would
//! force are not territory.

mod eye_space;
mod pieces;

use super::{Count, State};
use crate::board::Board;
use crate::rules::{ByColour, Colour};
use crate::topology::Point;
use pieces::{Kind, Links, Pieces};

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

#[derive(Clone, Copy, PartialEq)]
enum Life {
    Seki,
    /// By a connection across a dame.
    Borrowed,
    Own,
}

/// At the root of each group, `Seki` if it touches a dame.
fn without_dame(pieces: &Pieces, groups: &mut Links) -> Vec<Life> {
    let mut life = vec![Life::Own; pieces.all().len()];
    for area in pieces.all().filter(|&area| pieces[area].kind == Kind::Dame) {
        pieces[area].neighbours.iter().for_each(|&chain| life[groups.root(chain)] = Life::Seki);
    }
    life
}

/// Joins the groups that have two ways to connect, and gives each group's life at its root.
fn independently_alive(pieces: &Pieces, groups: &mut Links, connections: &[bool]) -> Vec<Life> {
    let contacts = pieces.dame_contacts();
    let mut bridges: Vec<(usize, usize)> = Vec::new();
    for chains in &contacts {
        let mut roots: Vec<usize> = chains.iter().map(|&chain| groups.root(chain)).collect();
        roots.sort_unstable();
        roots.dedup();
        let pairs = roots.iter().enumerate().flat_map(|(at, &a)| roots[..at].iter().map(move |&b| (a, b)));
        bridges.extend(pairs.filter(|&(a, b)| pieces.are_friends(a, b)));
    }
    bridges.sort_unstable();
    bridges.windows(2).filter(|two| two[0] == two[1]).for_each(|two| groups.join(two[0].0, two[0].1));

    // A group that meets nothing but its own eyes has nobody to be in seki with.
    let mut life = without_dame(pieces, groups);
    let topology = pieces.board.topology();
    for (point, &piece) in (0..).zip(&pieces.index) {
        let is_foreign = |&near: &Point| !pieces.are_friends(piece, pieces.index[usize::from(near)]);
        if topology.neighbours(point).iter().any(is_foreign) {
            life[groups.root(piece)] = Life::Seki;
        }
    }
    let in_the_open: Vec<usize> = pieces.chains_in_the_open().map(|chain| groups.root(chain)).collect();
    let mut eyes: Vec<Vec<Vec<Point>>> = vec![Vec::new(); life.len()];
    let mut seen = connections.to_vec();
    for (point, &area) in (0..).zip(&pieces.index) {
        let group = groups.root(area);
        if matches!(pieces[area].kind, Kind::Eye(_)) && life[group] == Life::Seki && !seen[usize::from(point)]
        {
            let inside = |at: Point| pieces.index[usize::from(at)] == area;
            eyes[group].push(topology.flood(point, &mut seen, inside));
        }
    }
    let has_two_eyes = |eyes: &[Vec<Point>]| match eyes {
        [only] => eye_space::makes_two_eyes(pieces.board, only),
        _ => eyes.len() > 1,
    };
    pieces.all().filter(|&group| has_two_eyes(&eyes[group])).for_each(|group| life[group] = Life::Own);

    // One way to connect to a living group is enough: the players have agreed that the stones live.
    let mut lend = |life: &mut [Life], links: &[(usize, usize)], barred: &[bool]| {
        let links: Vec<_> = links.iter().map(|&(a, b)| (groups.root(a), groups.root(b))).collect();
        while let Some((_, weak)) = (links.iter().flat_map(|&(a, b)| [(a, b), (b, a)]))
            .find(|&(strong, weak)| life[strong] != Life::Seki && life[weak] == Life::Seki && !barred[weak])
        {
            life[weak] = Life::Borrowed;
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
        locked[a] |= life[b] == Life::Seki && !in_the_open.contains(&a);
    }
    lend(&mut life, &pieces.friends_across_dame(), &locked);
    life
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
        let taken = i32::from(prisoner.is_some());
        match (holding, prisoner) {
            (Holding::Stone(owner) | Holding::SekiStone(owner), _) => {
                points[owner] += i32::from(!by_territory)
            }
            (Holding::Territory(owner), _) => points[owner] += 1 + taken,
            (Holding::SekiEye(owner), _) if !rules.tax.on_seki() => points[owner] += 1 + taken,
            (Holding::Connection(owner), _) => points[owner] += if by_territory { taken } else { 1 },
            // It would be taken as the dame were filled.
            (Holding::Dame, Some(colour)) if dame == Dame::Filled && rules.players == 2 => {
                points[colour.opponent()] += 1;
            }
            _ => {}
        }
    }
    if rules.tax.on_groups() {
        rules.colours().iter().for_each(|&colour| points[colour] -= 2 * holdings.groups[colour]);
    }
    points
}

impl State {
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
