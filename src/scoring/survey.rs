//! A first look at a position: what Benson proves, and what playouts and a network suggest about the rest.

use std::sync::Arc;

use super::Stop;
use crate::go::board::Board;
use crate::go::game::State;
use crate::go::random::Random;
use crate::go::rules::{Colour, Rules};
use crate::go::tactics::benson::Benson;
use crate::go::tactics::unconditional::pass_alive_in;
use crate::go::topology::Point;
use crate::network::{KataGoNetwork, raw_ownership};
use crate::search::playout::Playouts;
use crate::solver::local::KoRules;
use crate::solver::local::region::EnclosedArea;

/// The most playouts for each colour to start, and the most plays in those, which matters on empty boards.
const PLAYOUTS: usize = 200;
const PLAYS: usize = 30_000;
/// The network's share of the estimate. A small network can be sure that a large dead group lives, or that a seki is a kill.
const NETWORK_WEIGHT: f32 = 0.5;
/// A chain with this chance of ending uncaptured and with two eyes is taken to be safe.
const SAFE_SHARE: f32 = 0.85;
const FEW_POINTS: usize = 50;

/// How far a search may take a stone to be safe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    /// Not at all: it may be captured.
    Open,
    /// Its side may not rely on it, but the other side need not try to capture it.
    Likely,
    /// Taken to be safe, although that is not proved.
    Assumed,
    PassAlive,
}

/// A chain's chances, each from 0 to 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChainStats {
    /// That its own colour holds its points in the end.
    pub kept: f32,
    /// That it is never captured, and ends with two eyes or else in seki.
    pub alive: f32,
    pub seki: f32,
}

impl ChainStats {
    /// From -1 for a dead stone to 1 for a living one.
    pub fn ownership(&self) -> f32 {
        2.0 * self.kept - 1.0
    }
}

pub struct Survey<'a> {
    pub board: &'a Board,
    /// Whose pass-alive stone or territory each point is.
    pub proved: Vec<Option<Colour>>,
    /// Indexed by the heads of chains.
    stats: Vec<ChainStats>,
    pub rules: &'a Rules,
    network: Option<&'a Arc<KataGoNetwork>>,
    /// Ends the playouts, and every search that starts from them.
    pub stop: Stop<'a>,
}

impl<'a> Survey<'a> {
    /// For `rules` with Go's life and death. It depends on the stones alone, so it repeats exactly unless it is stopped.
    pub fn new(
        board: &'a Board,
        rules: &'a Rules,
        network: Option<&'a Arc<KataGoNetwork>>,
        stop: Stop<'a>,
    ) -> Self {
        let state = State::of_stones(board, rules.players);
        let (proved, played) = (pass_alive_in(&state), play_out(&state, stop));
        // The copy's chains have heads of their own.
        let mut stats: Vec<ChainStats> = board
            .topology()
            .points()
            .map(|at| {
                if board.is_empty(at) {
                    ChainStats::default()
                } else {
                    played[usize::from(state.board().chain(at))]
                }
            })
            .collect();
        let forecast = network.filter(|_| !stop()).and_then(|network| raw_ownership(network, &state));
        for head in board.chains() {
            let (colour, stats) = (board.stone(head), &mut stats[usize::from(head)]);
            if let Some(owner) = proved[usize::from(head)] {
                let kept = f32::from(Some(owner) == colour);
                *stats = ChainStats { kept, alive: kept, seki: 0.0 };
            } else if let Some(forecast) = &forecast {
                let sum: f32 = board.stones(head).map(|stone| forecast[usize::from(stone)]).sum();
                let ownership = sum / board.chain_size(head) as f32 * colour.map_or(0.0, Colour::sign);
                let shift = NETWORK_WEIGHT * (ownership - stats.ownership()) / 2.0;
                (stats.kept, stats.alive) = (stats.kept + shift, (stats.alive + shift).max(0.0));
            }
        }
        Self { board, proved, stats, rules, network, stop }
    }

    /// The same for other stones.
    pub fn of<'b>(&'b self, board: &'b Board) -> Survey<'b> {
        Survey::new(board, self.rules, self.network, self.stop)
    }

    /// How the searches that start from it treat kos.
    pub fn kos(&self) -> KoRules {
        KoRules::hypothetical(self.rules)
    }

    pub fn stats(&self, stone: Point) -> ChainStats {
        self.stats[usize::from(self.board.chain(stone))]
    }

    pub fn is_proved(&self, point: Point) -> bool {
        self.proved[usize::from(point)].is_some()
    }

    /// Whether so little is unsettled that a search of all of it may succeed.
    pub fn is_small(&self) -> bool {
        self.proved.iter().filter(|owner| owner.is_none()).count() <= FEW_POINTS
    }

    pub fn is_safe(&self, stone: Point) -> bool {
        self.stats(stone).alive >= SAFE_SHARE && !self.board.in_atari(stone)
    }

    /// Whether a chain on `board` would have room to live even if the chain on `rival` did not die.
    pub fn stands_alone(&self, board: &Board, stone: Point, rival: Option<Point>) -> bool {
        let is_lost = |at| board.cell(at) == self.board.cell(at) && self.stats(at).kept <= 1.0 - SAFE_SHARE;
        let threatens =
            |at: Point| rival.is_some_and(|rival| board.chain(rival) == board.chain(at)) || !is_lost(at);
        EnclosedArea::of(board, stone).is_none_or(|area| area.has_room(board, threatens))
    }

    /// Takes the `trust` from each group beside the chain on `target` that looks safe only because that chain looks dead.
    pub fn open_rivals(&self, board: &Board, target: Point, trust: &mut [Trust]) {
        let reach = board.stones(board.chain(target)).chain(board.liberties(target));
        for &stone in reach.flat_map(|at| board.topology().neighbours(at)) {
            if trust[usize::from(stone)] == Trust::Assumed && !self.stands_alone(board, stone, Some(target)) {
                let group = EnclosedArea::of(board, stone).into_iter().flat_map(|area| area.stones);
                group.for_each(|stone| trust[usize::from(stone)] = Trust::Open);
            }
        }
    }

    /// How far a search may trust each stone. It may rely on those safe chains that `trusted` accepts.
    pub fn trust(&self, trusted: impl Fn(Point) -> bool) -> Vec<Trust> {
        let trust = |point: Point| match self.board.stone(point) {
            stone @ Some(_) if stone == self.proved[usize::from(point)] => Trust::PassAlive,
            Some(_) if self.is_safe(point) && trusted(point) => Trust::Assumed,
            Some(_) if self.is_safe(point) => Trust::Likely,
            _ => Trust::Open,
        };
        self.board.topology().points().map(trust).collect()
    }
}

/// How each chain fares in the search's playouts, whoever starts. The list is indexed by the heads of chains.
pub(super) fn play_out(state: &State, stop: Stop) -> Vec<ChainStats> {
    let (board, topology, colours) = (state.board(), state.topology(), state.rules().colours());
    let (mut playouts, mut random) = (Playouts::new(state), Random::new(board.hash()));
    let rounds = (PLAYS / (board.empties().len() + 1)).clamp(1, PLAYOUTS);
    let (mut stats, mut benson) = (vec![ChainStats::default(); topology.len()], Benson::default());
    for &colour in colours {
        let mut start = state.clone();
        start.set_to_move(colour);
        start.forget_passes();
        let mut game = start.clone();
        for _ in (0..rounds).take_while(|_| !stop()) {
            playouts.run(&mut game, None, &mut random);
            let pass_alive = benson.owners(playouts.final_board(&game), false);
            for stone in topology.points().filter(|&point| !board.is_empty(point)) {
                let (at, head) = (usize::from(stone), board.chain(stone));
                let (stats, owner) = (&mut stats[usize::from(head)], playouts.owners()[at]);
                let share = ((rounds * colours.len() * board.chain_size(head)) as f32).recip();
                stats.kept += share * owner.map_or(0.5, |_| f32::from(owner == board.stone(stone)));
                if owner == board.stone(stone) && playouts.first_players()[at].is_none() {
                    *(if pass_alive[at].is_some() { &mut stats.alive } else { &mut stats.seki }) += share;
                }
            }
            game.rewind(&start);
        }
    }
    stats
}
