//! The stones that a choice of move is about, by how their ownership differs between two lines.

use std::cmp::Reverse;

use crate::go::board::Board;
use crate::go::rules::Colour;
use crate::go::topology::Point;

/// Ownership runs from -1 to 1. A chain is at stake if it moves by so much, and an area is held together by points that
/// move by so much.
const CHAIN_SWING: f32 = 0.25;
const AREA_SWING: f32 = 0.15;
/// A swing is worth a sentence if it is so large, or if it is of so many stones.
const NOTABLE: (f32, usize) = (0.5, 8);
/// A chain that swings by less than this share of the main one's swing has a fate of its own.
const ALIKE: f32 = 0.6;
/// Stones are what a loss is about if this share of it lies on and round them.
const EXPLAINED: f32 = 0.5;
/// Stones are taken to live above this, and to die below its opposite.
pub(super) const CLEAR: f32 = 0.65;
/// With the reader on its side, the search need only lean this far.
pub(super) const LEANING: f32 = 0.4;

#[derive(Clone)]
pub(super) struct Stake {
    pub owner: Colour,
    /// Whole chains, the largest first.
    pub stones: Vec<Point>,
    /// The stones' mean ownership, for their owner: after the better move, and after the move played.
    pub safety: [f32; 2],
    /// The points that the mover loses on and round the stones.
    pub worth: f32,
}

/// Black's mean ownership of some points.
pub(super) fn mean(ownership: &[f32], points: &[Point]) -> f32 {
    points.iter().map(|&point| ownership[usize::from(point)]).sum::<f32>() / points.len().max(1) as f32
}

impl Stake {
    /// `ownerships` are Black's, after the better move and after the move played.
    pub fn find(board: &Board, mover: Colour, ownerships: [&[f32]; 2]) -> Option<Self> {
        let topology = board.topology();
        let swings: Vec<f32> = ownerships[0]
            .iter()
            .zip(ownerships[1])
            .map(|(better, played)| mover.sign() * (better - played))
            .collect();
        let mut chains: Vec<(Vec<Point>, f32)> = (board.chains().map(|head| board.stones(head).collect()))
            .map(|chain: Vec<Point>| (mean(&swings, &chain), chain))
            .filter_map(|(swing, chain)| (swing >= CHAIN_SWING).then_some((chain, swing)))
            .collect();
        let weight = |(chain, swing): &(Vec<Point>, f32)| chain.len() as f32 * swing;
        chains.sort_by(|a, b| weight(b).total_cmp(&weight(a)));

        let stake_round = |(main, main_swing): &(Vec<Point>, f32)| {
            let mut is_inside = vec![false; topology.len()];
            let area = topology.flood(main[0], &mut is_inside, |at| {
                swings[usize::from(at)] >= AREA_SWING || main.contains(&at)
            });
            let owner = board.stone(main[0])?;
            let is_alike = |(chain, swing): &&(Vec<Point>, f32)| {
                chain != main
                    && board.stone(chain[0]) == Some(owner)
                    && is_inside[usize::from(chain[0])]
                    && *swing >= ALIKE * main_swing
            };
            let mut members: Vec<&Vec<Point>> =
                chains.iter().filter(is_alike).map(|(chain, _)| chain).collect();
            members.push(main);
            members.sort_by_key(|chain| Reverse(chain.len()));
            let stones: Vec<Point> = members.into_iter().flatten().copied().collect();
            Some(Self {
                owner,
                safety: ownerships.map(|ownership| owner.sign() * mean(ownership, &stones)),
                worth: mean(&swings, &area) * area.len() as f32,
                stones,
            })
        };
        let weight = |stake: &Self| stake.stones.len() as f32 * stake.swing();
        chains
            .iter()
            .filter_map(stake_round)
            .reduce(|best, next| if weight(&next) > weight(&best) { next } else { best })
    }

    pub fn explains(&self, cost: f32) -> bool {
        self.worth >= EXPLAINED * cost
    }

    /// How far apart the two lines leave the stones, from 0 to 2.
    pub fn swing(&self) -> f32 {
        (self.safety[0] - self.safety[1]).abs()
    }

    pub fn is_notable(&self) -> bool {
        self.swing() >= NOTABLE.0 || self.stones.len() >= NOTABLE.1
    }

    /// Whether neither line leans towards the stones' living.
    pub fn seems_dead(&self) -> bool {
        self.safety.iter().all(|&safety| safety < LEANING)
    }

    /// Whether the two have in common half of the smaller one's stones, and a quarter of the larger one's.
    pub fn overlaps(&self, other: &Self) -> bool {
        let shared = self.stones.iter().filter(|stone| other.stones.contains(stone)).count();
        let (own, others) = (self.stones.len(), other.stones.len());
        2 * shared >= own.min(others) && 4 * shared >= own.max(others)
    }
}
