//! Evaluates positions of a fight with a graph network, the *reader*.
//!
//! The order of the inputs is part of the file format of such a network, and a test pins it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bitboard::{CAPACITY, Set, bit, vertices};
use super::move_ordering::MoveScorer;
use super::static_life::SafeStones;
use super::{Aim, Fight, Move, Position, Side};
use crate::go::board::Board;
use crate::go::game::Step;
use crate::go::topology::Point;
use crate::network::graph::{Adjacency, GraphInputs, GraphNetwork, GraphPass, bits};

/// An evaluation takes about as long as this many nodes of a proof.
pub const NODES_PER_EVAL: i64 = 100;
/// The cache is cleared when it lists this many moves in all.
const MAX_CACHED_MOVES: usize = 4 << 20;
/// Without a network, the priors are a softmax of the heuristic scores at this temperature.
const SCORE_TEMPERATURE: f32 = 9.0;

// Where each kind of input starts. Of a kind that both sides have, the mover's come first.
/// On a corner, and on each of the first three lines.
const LINE: u32 = 0;
const EMPTY: u32 = 4;
const STONE: u32 = 5;
/// The same by role, the owner first.
const ROLE: u32 = 7;
const EXIT: u32 = 9;
const EXIT_BY_ROLE: u32 = 11;
const SAFE: u32 = 13;
const BESIDE_SAFE: u32 = 15;
/// A chain with 1 to 6 liberties, or more, or on an exit.
const LIBERTIES: u32 = 17;
/// A chain of at least 2, 3 and 6.
const SIZE: u32 = 25;
const WANTED: u32 = 28;
const TARGET: u32 = 29;
/// Within 0, 1 and 2 plays of the wanted stones.
const NEAR: u32 = 30;
const BANNED: u32 = 33;
/// A play would be suicide; take at least 1, 2 and 3 stones; take a ko; or leave its chain 1 to 4 liberties, or safe.
const PLAY: [u32; 2] = [34, 44];
/// In an area that the attacker's safe stones do not touch; and 0 or 1 neighbours short of being an eye, by role.
const ROOM: u32 = 54;
const EYE: [u32; 2] = [55, 57];

pub struct FightEval {
    /// For the owner.
    pub value: f32,
    /// The legal moves with their priors, the likeliest first.
    pub moves: Box<[(Move, f32)]>,
}

/// Serves one fight.
pub struct FightEvaluator {
    network: Option<Arc<GraphNetwork>>,
    inputs: GraphInputs,
    /// Each member's planes that never change.
    fixed: Vec<u64>,
    pass: GraphPass,
    cache: FxHashMap<u64, Arc<FightEval>>,
    cached_moves: usize,
}

impl FightEvaluator {
    /// Without a `network` the priors are heuristic, and every value is one half.
    pub fn new(network: Option<&Arc<GraphNetwork>>, board: &Board, fight: &Fight) -> Self {
        let points: Vec<Point> = fight.region.members.iter().map(|&(point, _)| point).collect();
        let wiring = Adjacency::among(board.topology(), &points);
        let fixed = points.iter().enumerate().map(|(member, &point)| {
            let line = wiring.line(member);
            bits(LINE, [board.topology().sides(point).count_ones() > 1, line == 0, line == 1, line == 2])
        });
        let (fixed, (pass, cached)) = (fixed.collect(), Default::default());
        Self {
            network: network.cloned(),
            inputs: GraphInputs::new(Arc::new(wiring)),
            fixed,
            pass,
            cache: cached,
            cached_moves: 0,
        }
    }

    /// Replaces the cached evaluation with a search's.
    pub(super) fn adopt(&mut self, position: &Position, mut eval: FightEval) {
        eval.moves.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.cache.insert(position.key(), Arc::new(eval));
    }

    /// Also says whether it was missing from the cache.
    pub fn evaluate(&mut self, fight: &Fight, position: &Position) -> (Arc<FightEval>, bool) {
        let key = position.key();
        if let Some(cached) = self.cache.get(&key) {
            return (cached.clone(), false);
        }
        let legal: Vec<Move> = fight.moves(position).map(|(choice, _)| choice).collect();
        let (value, priors) = match self.network.clone() {
            Some(network) => {
                self.encode(fight, position);
                let (outputs, mut priors) = (self.pass.forward(network.prepared(), &self.inputs), Vec::new());
                outputs.policy(
                    &legal.iter().map(|&choice| Self::step(fight, choice)).collect::<Vec<_>>(),
                    &mut priors,
                );
                (position.mover.view(outputs.win_rate()), priors)
            }
            None => (0.5, heuristic_priors(fight, position, &legal)),
        };
        let mut moves: Box<[(Move, f32)]> = legal.into_iter().zip(priors).collect();
        moves.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.cached_moves += moves.len() + 8;
        if self.cached_moves > MAX_CACHED_MOVES {
            (self.cache, self.cached_moves) = Default::default();
        }
        let value =
            value.clamp(position.at_best(Side::Attacker).value(), position.at_best(Side::Owner).value());
        (self.cache.entry(key).or_insert(Arc::new(FightEval { value, moves })).clone(), true)
    }

    /// A move among the network's outputs.
    pub fn step(fight: &Fight, choice: Move) -> Step {
        let (members, vertex) = (&fight.region.members, choice.index());
        let member = members.partition_point(|member| usize::from(member.1) < vertex);
        if choice.stone() == 0 { Step::Pass } else { Step::Place(member as Point) }
    }

    pub fn encode(&mut self, fight: &Fight, position: &Position) -> &GraphInputs {
        let (region, empty, wanted) = (&fight.region, fight.empty(position), fight.wanted(position));
        let (mut planes, mut groups) = ([0; CAPACITY], [0; CAPACITY]);
        let mut mark = |set: Set, bits: u64| vertices(set).for_each(|vertex| planes[vertex] |= bits);
        self.inputs.group_scales.clear();
        let size = |set: Set| {
            if set & region.merged == 0 { set.count_ones() as usize } else { region.points_of(set).count() }
        };
        for (within, side) in [
            (empty, None),
            (position.stones[0], Some(Side::Owner)),
            (position.stones[1], Some(Side::Attacker)),
        ] {
            for (group, around) in region.components(within, within) {
                vertices(group).for_each(|vertex| groups[vertex] = self.inputs.group_scales.len() as u16);
                let size = size(group);
                self.inputs.add_group(size, side.is_some());
                if let Some(side) = side {
                    let count = if group & region.exits(side) == 0 {
                        (around & empty).count_ones().clamp(1, 7)
                    } else {
                        8
                    };
                    mark(group, 1 << (LIBERTIES + count - 1) | bits(SIZE, [size >= 2, size >= 3, size >= 6]));
                }
            }
        }
        for (seat, side) in [(0, position.mover), (1, position.mover.other())] {
            let (role, safe) = (side as u32, SafeStones::find(region, position, side, 0));
            mark(position.of(side), 1 << (STONE + seat) | 1 << (ROLE + role));
            mark(region.exits(side), 1 << (EXIT + seat) | 1 << (EXIT_BY_ROLE + role));
            mark(safe.stones, 1 << (SAFE + seat));
            mark(safe.reach & empty, 1 << (BESIDE_SAFE + seat));
            if side == Side::Attacker {
                let room = region.flood(wanted, region.all & !safe.stones & !(safe.reach & empty)).0;
                mark(room & !position.of(Side::Owner), 1 << ROOM);
            }
            for vertex in vertices(empty) {
                mark(bit(vertex), encode_play(fight, position, side, vertex) << PLAY[seat as usize]);
                let gaps = (region.next(vertex) & !position.of(side)).count_ones();
                if bit(vertex) & region.exits(side.other()) == 0 {
                    mark(bit(vertex), bits(EYE[role as usize], [gaps == 0, gaps == 1]));
                }
            }
        }
        let mut near = region.flood(wanted, position.of(Side::Owner)).0;
        for plays in 0..3 {
            mark(near, 1 << (NEAR + plays));
            near |= region.around(near) & empty;
            near |= region.flood(region.around(near), position.of(Side::Owner)).0;
        }
        for (set, plane) in
            [(empty, EMPTY), (wanted, WANTED), (region.target, TARGET), (position.banned, BANNED)]
        {
            mark(set, 1 << plane);
        }
        let members = region.members.iter().map(|&(_, vertex)| usize::from(vertex));
        self.inputs.planes.clear();
        self.inputs
            .planes
            .extend(members.clone().zip(&self.fixed).map(|(vertex, fixed)| planes[vertex] | fixed));
        self.inputs.groups.clear();
        self.inputs.groups.extend(members.map(|vertex| groups[vertex]));
        let facts = [
            true,
            position.mover == Side::Owner,
            position.mover == Side::Attacker,
            fight.question.aim == Aim::FiveLiberties,
            position.passes > 0,
            position.banned != 0,
            position.master == Some(position.mover),
            position.master == Some(position.mover.other()),
            position.master == Some(Side::Owner),
            position.master == Some(Side::Attacker),
            position.threats >= 2,
            position.threats >= 3,
            wanted == 0,
        ];
        self.inputs.globals.iter_mut().zip(facts).for_each(|(global, fact)| *global = f32::from(fact));
        self.inputs.globals[facts.len()] = libm::logf(self.fixed.len() as f32 / 60.0);
        &self.inputs
    }
}

fn encode_play(fight: &Fight, position: &Position, side: Side, vertex: usize) -> u64 {
    let region = &fight.region;
    let Some(placed) = region.place(position.stones, side, vertex) else { return 1 };
    let (taken, (chain, around)) =
        (placed.captured.count_ones(), region.flood(bit(vertex), placed.stones[side as usize]));
    let left =
        if chain & region.exits(side) == 0 { (around & region.empty(placed.stones)).count_ones() } else { 0 };
    bits(
        1,
        [
            taken >= 1,
            taken >= 2,
            taken >= 3,
            placed.is_ko,
            left == 1,
            left == 2,
            left == 3,
            left == 4,
            left == 0,
        ],
    )
}

fn heuristic_priors(fight: &Fight, position: &Position, legal: &[Move]) -> Vec<f32> {
    let scorer = MoveScorer::new(&fight.region, position, fight.wanted(position), 0);
    let weight = |choice: &Move| {
        if choice.stone() == 0 {
            1.0
        } else {
            libm::expf(scorer.score(choice.index()).min(200) as f32 / SCORE_TEMPERATURE)
        }
    };
    let total: f32 = legal.iter().map(weight).sum();
    legal.iter().map(|choice| weight(choice) / total).collect()
}
