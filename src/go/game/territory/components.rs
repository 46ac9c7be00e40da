//! A board with its dead lifted, cut into living chains and the areas between them.

use std::ops::{Index, Range};

use smallvec::SmallVec;

use crate::go::board::{Board, Points};
use crate::go::rules::Colour;
use crate::go::topology::Point;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ComponentKind {
    Chain(Colour),
    /// An area that one colour surrounds, with none of that colour's stones dead in it.
    Eye(Colour),
    Dame,
}

impl ComponentKind {
    pub fn colour(self) -> Option<Colour> {
        match self {
            Self::Chain(colour) | Self::Eye(colour) => Some(colour),
            Self::Dame => None,
        }
    }
}

pub struct Component {
    pub kind: ComponentKind,
    /// For an area, the chains round it.
    pub neighbours: Vec<usize>,
}

pub struct Components<'a> {
    pub board: &'a Board,
    /// The component that each point belongs to.
    pub index: Vec<usize>,
    list: Vec<Component>,
}

impl Index<usize> for Components<'_> {
    type Output = Component;

    fn index(&self, part: usize) -> &Component {
        &self.list[part]
    }
}

/// Disjoint sets of components.
pub struct UnionFind(Vec<usize>);

impl UnionFind {
    pub fn find(&mut self, mut part: usize) -> usize {
        while self.0[part] != part {
            self.0[part] = self.0[self.0[part]];
            part = self.0[part];
        }
        part
    }

    pub fn union(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a] = b;
    }
}

impl<'a> Components<'a> {
    pub fn new(board: &'a Board, dead: &[Point]) -> Self {
        let topology = board.topology();
        let mut living: Vec<_> = topology.points().map(|point| board.stone(point)).collect();
        dead.iter().for_each(|&point| living[usize::from(point)] = None);
        let living = |point: Point| living[usize::from(point)];
        let (mut index, mut seen) = (vec![0; topology.len()], vec![false; topology.len()]);
        let mut list: Vec<Component> = Vec::new();
        // Chains come first, so that an area can name them.
        let (stones, others): (Vec<_>, Vec<_>) = topology.points().partition(|&at| living(at).is_some());
        for start in stones.into_iter().chain(others) {
            if seen[usize::from(start)] {
                continue;
            }
            let points = topology.flood(start, &mut seen, |point| living(point) == living(start));
            points.iter().for_each(|&point| index[usize::from(point)] = list.len());
            if let Some(colour) = living(start) {
                list.push(Component { kind: ComponentKind::Chain(colour), neighbours: Vec::new() });
                continue;
            }
            let walls =
                points.iter().flat_map(|&at| topology.neighbours(at)).filter(|&&at| living(at).is_some());
            let mut neighbours: Vec<usize> = walls.map(|&stone| index[usize::from(stone)]).collect();
            neighbours.sort_unstable();
            neighbours.dedup();
            let owner = neighbours.first().and_then(|&chain| list[chain].kind.colour()).filter(|&colour| {
                neighbours.iter().all(|&chain| list[chain].kind == ComponentKind::Chain(colour))
                    && points.iter().all(|&point| board.stone(point) != Some(colour))
            });
            list.push(Component { kind: owner.map_or(ComponentKind::Dame, ComponentKind::Eye), neighbours });
        }
        Self { board, index, list }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.list.len()
    }

    /// Every component in a set of its own.
    pub fn singletons(&self) -> UnionFind {
        UnionFind(self.all().collect())
    }

    pub fn are_friends(&self, a: usize, b: usize) -> bool {
        self[a].kind.colour() == self[b].kind.colour()
    }

    fn kind_at(&self, point: Point) -> ComponentKind {
        self[self.index[usize::from(point)]].kind
    }

    /// For each dame point, the chains that it touches.
    pub fn dame_contacts(&self) -> Vec<SmallVec<[usize; 4]>> {
        let topology = self.board.topology();
        let chains = |point| {
            let stones =
                topology.neighbours(point).iter().filter(|&&near| self.kind_at(near) != ComponentKind::Dame);
            stones.map(|&stone| self.index[usize::from(stone)]).collect()
        };
        topology.points().filter(|&point| self.kind_at(point) == ComponentKind::Dame).map(chains).collect()
    }

    /// Pairs of chains of one colour that could connect across the dame. A path that the
    /// enemy has narrowed to one point counts only if that point alone joins them.
    pub fn friends_across_dame(&self) -> Vec<(usize, usize)> {
        let topology = self.board.topology();
        let dame: Vec<Point> =
            topology.points().filter(|&at| self.kind_at(at) == ComponentKind::Dame).collect();
        let mut pairs = Vec::new();
        for colour in Colour::ALL {
            let is_wide = |point: Point| {
                let near = topology.neighbours(point).iter().filter_map(|&near| self.kind_at(near).colour());
                let enemies = near.filter(|&other| other != colour).count();
                self.kind_at(point) == ComponentKind::Dame
                    && enemies + usize::from(topology.sides(point) != 0) < 2
            };
            let mut seen = vec![false; topology.len()];
            for &start in &dame {
                let path =
                    if is_wide(start) { topology.flood(start, &mut seen, is_wide) } else { vec![start] };
                let stones = path.iter().flat_map(|&point| topology.neighbours(point));
                let mut chains = stones
                    .map(|&at| self.index[usize::from(at)])
                    .filter(|&part| self[part].kind == ComponentKind::Chain(colour));
                if let Some(first) = chains.next() {
                    pairs.extend(chains.filter(|&other| other != first).map(|other| (first, other)));
                }
            }
        }
        pairs
    }

    /// The chains that have room to grow: a liberty beside a dame that touches no stone.
    pub fn chains_in_the_open(&self) -> impl Iterator<Item = usize> {
        let near = |point: Point| self.board.topology().neighbours(point).iter().copied();
        let is_dame = |point: Point| self.kind_at(point) == ComponentKind::Dame;
        let inner = self.board.topology().points().filter(move |&at| is_dame(at) && near(at).all(is_dame));
        inner
            .flat_map(near)
            .flat_map(near)
            .filter(move |&at| !is_dame(at))
            .map(|at| self.index[usize::from(at)])
    }

    /// For each of the `blocks` of chains, its liberties in eyes.
    fn eye_liberties(&self, blocks: &mut UnionFind) -> Vec<Vec<Point>> {
        let (topology, mut liberties) = (self.board.topology(), vec![Vec::new(); self.list.len()]);
        for point in topology.points().filter(|&point| self.is_eye(point)) {
            for &stone in topology.neighbours(point).iter().filter(|&&near| !self.is_eye(near)) {
                let found = &mut liberties[blocks.find(self.index[usize::from(stone)])];
                if found.last() != Some(&point) {
                    found.push(point);
                }
            }
        }
        liberties
    }

    fn is_eye(&self, point: Point) -> bool {
        matches!(self.kind_at(point), ComponentKind::Eye(_))
    }

    /// The chains that will be cut off. Two that hang on the same eye point, and have one dame each by which to join a
    /// friend, cannot both do so.
    fn cut_off(&self) -> Vec<usize> {
        let (liberties, contacts) = (self.eye_liberties(&mut self.singletons()), self.dame_contacts());
        let hanging = self.all().filter(|&chain| liberties[chain].len() == 1).filter_map(|chain| {
            let is_friend = |&other: &usize| other != chain && self.are_friends(chain, other);
            let joins =
                |&dame: &usize| contacts[dame].contains(&chain) && contacts[dame].iter().any(is_friend);
            let mut bridges = (0..contacts.len()).filter(joins);
            bridges.next().filter(|_| bridges.next().is_none()).map(|dame| (liberties[chain][0], dame, chain))
        });
        let mut hanging: Vec<_> = hanging.collect();
        hanging.sort_unstable();
        hanging
            .windows(2)
            .filter(|two| two[0].0 == two[1].0 && two[0].1 != two[1].1)
            .map(|two| two[1].2)
            .collect()
    }

    /// The eye points that their owner must fill, because a chain would otherwise be captured once the dame are gone.
    /// Chains that can join across the dame are taken to have done so.
    pub fn forced_connections(&self) -> Vec<bool> {
        let (topology, mut blocks, cut_off) = (self.board.topology(), self.singletons(), self.cut_off());
        let joins = self
            .friends_across_dame()
            .into_iter()
            .filter(|(a, b)| !cut_off.contains(a) && !cut_off.contains(b));
        joins.for_each(|(a, b)| blocks.union(a, b));
        let (mut liberties, beside_dame) =
            (self.eye_liberties(&mut blocks), Vec::from_iter(self.dame_contacts().into_iter().flatten()));
        let mut filled = vec![false; self.index.len()];
        // The block that each stone, or each filled point, belongs to.
        let mut block_at = self.index.clone();
        let mut pending: Vec<usize> = self.all().collect();
        while let Some(block) = pending.pop() {
            let block = blocks.find(block);
            // A weakness that no open dame hides is one that the players have agreed to leave.
            let has_dame =
                liberties[block].len() == 2 && beside_dame.iter().any(|&chain| blocks.find(chain) == block);
            let is_open = |point: Point| self.is_eye(point) && !filled[usize::from(point)];
            // An atari from inside an eye works if the stone has room, and the block gains nothing by extending.
            let mut is_weak = |atari: Point, escape: Point| {
                let mut left = Points::new();
                for &near in topology.neighbours(escape) {
                    if is_open(near) {
                        left.push(near);
                    } else {
                        left.extend_from_slice(&liberties[blocks.find(block_at[usize::from(near)])]);
                    }
                }
                left.retain(|&mut liberty| liberty != atari && liberty != escape);
                let room = topology.neighbours(atari).iter().filter(|&&near| is_open(near)).count();
                room >= 2 && left.iter().all(|&liberty| liberty == left[0])
            };
            let weakness = || match liberties[block][..] {
                [a, b] if has_dame && self.board.is_empty(a) && self.board.is_empty(b) => [(a, b), (b, a)]
                    .into_iter()
                    .find(|&(atari, escape)| is_weak(atari, escape))
                    .map(|(atari, _)| atari),
                _ => None,
            };
            let Some(point) = self.last_liberty(&liberties[block], &filled).or_else(weakness) else {
                continue;
            };
            let (open, stones): (Points, Points) =
                topology.neighbours(point).iter().copied().partition(|&near| is_open(near));
            let joined: Vec<usize> =
                stones.iter().map(|&at| blocks.find(block_at[usize::from(at)])).collect();
            if open.is_empty() && joined.iter().all(|&other| other == block) {
                continue;
            }
            filled[usize::from(point)] = true;
            block_at[usize::from(point)] = block;
            let mut merged = open.to_vec();
            for other in joined {
                merged.append(&mut liberties[other]);
                blocks.union(other, block);
            }
            merged.retain(|&liberty| liberty != point);
            merged.sort_unstable();
            merged.dedup();
            liberties[block] = merged;
            pending.push(block);
        }
        // To connect where a dead stone stands, the owner has to capture it first.
        let captured: Vec<Point> =
            topology.points().filter(|&at| filled[usize::from(at)] && !self.board.is_empty(at)).collect();
        for liberty in captured.into_iter().filter_map(|stone| self.board.last_liberty(stone)) {
            filled[usize::from(liberty)] = true;
        }
        filled
    }

    /// The only liberty in a list. A dead stone gives one too, unless it was thrown in beside that liberty.
    fn last_liberty(&self, liberties: &[Point], filled: &[bool]) -> Option<Point> {
        let board = self.board;
        let is_thrown_in = |stone: Point, liberty: Point| {
            !board.is_empty(stone)
                && board.chain_size(stone) == 1
                && board.last_liberty(stone) == Some(liberty)
                && !filled[usize::from(liberty)]
        };
        match *liberties {
            [only] => Some(only),
            [a, b] if is_thrown_in(a, b) => Some(b),
            [a, b] if is_thrown_in(b, a) => Some(a),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum GroupLife {
    Seki,
    /// Alive by a connection across a dame.
    Connected,
    Independent,
}

/// At the root of each group, `Seki` if it touches a dame.
pub fn strict_life(components: &Components, groups: &mut UnionFind) -> Vec<GroupLife> {
    let mut life = vec![GroupLife::Independent; components.all().len()];
    for area in components.all().filter(|&area| components[area].kind == ComponentKind::Dame) {
        components[area].neighbours.iter().for_each(|&chain| life[groups.find(chain)] = GroupLife::Seki);
    }
    life
}
