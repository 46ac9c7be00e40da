//! Ladders in Dots, where a chain that reaches the edge is safe, and nothing is ever taken off the board.

use smallvec::SmallVec;

use crate::go::rules::Colour;
use crate::go::topology::{Point, Topology};

/// A chase that has not ended after this many of the prey's plays, over all its lines, counts as an escape.
const MOST_PLAYS: u32 = 200;

/// A chain that the opponent can enclose by threats, or can now.
pub struct CaughtChain {
    pub owner: Colour,
    pub dots: Vec<Point>,
    /// The threats that start the ladder. There are none if the chain is already threatened, and cannot run.
    pub starts: SmallVec<[Point; 2]>,
}

/// Reads only plays on a chain's last two liberties, so it serves as a hint and not as proof.
pub struct DotsLadderReader<'a> {
    topology: &'a Topology,
    /// Whose each point is, by a dot or by an enclosure.
    owners: Vec<Option<Colour>>,
    /// The chain that was walked last, as far as the walk went.
    chain: Vec<Point>,
    /// The number of the last walk that reached each point.
    walks: Vec<u32>,
    walk: u32,
    plays_left: u32,
}

impl<'a> DotsLadderReader<'a> {
    pub fn new(topology: &'a Topology, owners: Vec<Option<Colour>>) -> Self {
        Self { topology, walks: vec![0; owners.len()], owners, chain: Vec::new(), walk: 0, plays_left: 0 }
    }

    pub fn caught_chains(&mut self) -> Vec<CaughtChain> {
        let (mut caught, mut is_seen) = (Vec::new(), vec![false; self.owners.len()]);
        for prey in self.topology.points() {
            let Some(owner) = self.owners[usize::from(prey)].filter(|_| !is_seen[usize::from(prey)]) else {
                continue;
            };
            let liberties = self.few_liberties(prey);
            self.chain.iter().for_each(|&dot| is_seen[usize::from(dot)] = true);
            let Some(mut starts) = liberties else { continue };
            let dots = self.chain.clone();
            self.plays_left = MOST_PLAYS;
            let is_caught = if starts.len() == 2 {
                starts.retain(|point| self.catches(prey, *point, owner));
                !starts.is_empty()
            } else {
                starts.clear();
                self.escape_fails(prey, owner)
            };
            caught.extend(is_caught.then_some(CaughtChain { owner, dots, starts }));
        }
        caught
    }

    /// `None` if the chain has more than two, or is on the edge.
    fn few_liberties(&mut self, start: Point) -> Option<SmallVec<[Point; 2]>> {
        let (owner, mut liberties) = (self.owners[usize::from(start)], SmallVec::new());
        self.walk += 1;
        self.walks[usize::from(start)] = self.walk;
        self.chain.clear();
        self.chain.push(start);
        let mut next = 0;
        while let Some(&dot) = self.chain.get(next) {
            if self.topology.sides(dot) != 0 {
                return None;
            }
            for &near in self.topology.neighbours(dot) {
                let is_new = std::mem::replace(&mut self.walks[usize::from(near)], self.walk) != self.walk;
                match self.owners[usize::from(near)] {
                    None if is_new && liberties.len() == 2 => return None,
                    None if is_new => liberties.push(near),
                    other if is_new && other == owner => self.chain.push(near),
                    _ => {}
                }
            }
            next += 1;
        }
        Some(liberties)
    }

    fn catches(&mut self, prey: Point, point: Point, owner: Colour) -> bool {
        self.after(point, owner.opponent(), |reader| reader.escape_fails(prey, owner))
    }

    /// With its owner to move.
    fn escape_fails(&mut self, prey: Point, owner: Colour) -> bool {
        let Some(&[escape]) = self.few_liberties(prey).as_deref() else { return false };
        if self.plays_left == 0 || self.can_take_a_neighbour(owner) {
            return false;
        }
        self.plays_left -= 1;
        self.after(escape, owner, |reader| {
            reader.few_liberties(prey).is_some_and(|liberties| {
                liberties.len() < 2 || liberties.iter().any(|&point| reader.catches(prey, point, owner))
            })
        })
    }

    /// For the chain that was walked last.
    fn can_take_a_neighbour(&mut self, owner: Colour) -> bool {
        let around = self.chain.iter().flat_map(|&dot| self.topology.neighbours(dot)).copied();
        let wall: SmallVec<[Point; 32]> =
            around.filter(|&near| self.owners[usize::from(near)] == Some(owner.opponent())).collect();
        wall.into_iter().any(|dot| self.few_liberties(dot).is_some_and(|liberties| liberties.len() < 2))
    }

    fn after(&mut self, point: Point, colour: Colour, question: impl FnOnce(&mut Self) -> bool) -> bool {
        self.owners[usize::from(point)] = Some(colour);
        let answer = question(self);
        self.owners[usize::from(point)] = None;
        answer
    }
}
