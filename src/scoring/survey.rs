//! A first look at a position: what Benson proves, and what playouts suggest about the rest.

use std::cell::RefCell;
use std::sync::Arc;

use super::Stop;

use super::final_playout::{FinalPlayout, surrounded_by};
use crate::go::board::Board;
use crate::go::rules::Colour;
use crate::go::tactics::benson::{Benson, pass_alive};
use crate::go::topology::{Point, Topology};
use crate::solver::local::KoRules;
use crate::solver::local::region::EnclosedArea;

/// The most playouts, and the most plays in all of them together, which matters on empty boards and on
/// those where playouts do not settle.
const PLAYOUTS: usize = 480;
const PLAYS: usize = 150_000;
/// Playouts stop at this many if every chain's fate has been the same in nearly all of them.
const EARLY_PLAYOUTS: usize = 48;
/// A chain that ends uncaptured and with two eyes in this share of the playouts is taken to be safe.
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

/// How the playouts ended for a chain. Each is a fraction of them, from 0 to 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChainStats {
    /// The stone's own colour held the point, and another colour did.
    pub kept: f32,
    pub lost: f32,
    /// The stone was never captured, and ended pass-alive or else in seki.
    pub alive: f32,
    pub seki: f32,
}

impl ChainStats {
    /// From -1 for a dead stone to 1 for a living one.
    pub fn ownership(&self) -> f32 {
        self.kept - self.lost
    }
}

/// A board, the hash of its stones with the number of players, and the statistics of its playouts.
type Surveyed = (Arc<Topology>, (u64, usize), Vec<ChainStats>);

thread_local! {
    /// Clients ask about one position many times over.
    static LATEST: RefCell<Option<Surveyed>> = const { RefCell::new(None) };
}

pub struct Survey<'a> {
    pub board: &'a Board,
    /// Whose pass-alive stone or territory each point is.
    pub proved: Vec<Option<Colour>>,
    /// The same for all the stones of a chain.
    pub stats: Vec<ChainStats>,
    /// Ends the playouts, and every search that starts from them.
    pub stop: Stop<'a>,
    /// How those searches treat kos.
    pub kos: KoRules,
}

impl<'a> Survey<'a> {
    #[cfg(test)]
    pub fn new(board: &'a Board, colours: &[Colour]) -> Self {
        Self::until(board, colours, &|| false)
    }

    /// Depends on the stones alone, so that it repeats exactly unless it is stopped.
    pub fn until(board: &'a Board, colours: &[Colour], stop: Stop<'a>) -> Self {
        let proved = pass_alive(board, colours.len() > 2);
        let key = (board.hash(), colours.len());
        let stats = LATEST.with_borrow_mut(|latest| match latest {
            Some((topology, old, stats)) if Arc::ptr_eq(topology, board.topology()) && *old == key => {
                stats.clone()
            }
            _ => {
                let stats = Self::play_out(board, colours, &proved, stop);
                *latest = (!stop()).then(|| (board.topology().clone(), key, stats.clone()));
                stats
            }
        });
        Self { board, proved, stats, stop, kos: KoRules::HYPOTHETICAL }
    }

    fn play_out(board: &Board, colours: &[Colour], proved: &[Option<Colour>], stop: Stop) -> Vec<ChainStats> {
        let mut stats = vec![ChainStats::default(); proved.len()];
        let stones = board.topology().points().filter(|&point| !board.is_empty(point));
        let (settled, open): (Vec<Point>, Vec<Point>) =
            stones.partition(|&at| proved[usize::from(at)].is_some());
        let most = if open.is_empty() { 0 } else { (PLAYS / (board.empties().len() + 1)).min(PLAYOUTS) };
        let (mut playout, mut benson, mut played) = (FinalPlayout::new(board, proved), Benson::default(), 0);
        while played < most {
            playout.run(board, colours, played % colours.len());
            played += 1;
            let (end, alive) = (&playout.board, benson.owners(&playout.board, false));
            for &stone in &open {
                let (index, colour) = (usize::from(stone), board.stone(stone));
                let owner = alive[index].or_else(|| end.stone(stone)).or_else(|| surrounded_by(end, stone));
                let stood = !playout.vacated[index] && owner == colour;
                let stats = &mut stats[usize::from(board.chain(stone))];
                stats.kept += f32::from(owner == colour);
                stats.lost += f32::from(owner != colour && owner.is_some());
                stats.alive += f32::from(stood && alive[index].is_some());
                stats.seki += f32::from(stood && alive[index].is_none());
            }
            let is_plain = |&stone: &Point| {
                let ChainStats { alive, lost, .. } = stats[usize::from(board.chain(stone))];
                alive.max(lost) >= 0.95 * (played * board.chain_size(stone)) as f32
            };
            let is_spent = played.is_multiple_of(colours.len()) && playout.hard_turns >= PLAYS;
            if is_spent || stop() || played.is_multiple_of(EARLY_PLAYOUTS) && open.iter().all(is_plain) {
                break;
            }
        }
        let totals = stats.clone();
        for stone in open {
            let ChainStats { kept, lost, alive, seki } = totals[usize::from(board.chain(stone))];
            let [kept, lost, alive, seki] =
                [kept, lost, alive, seki].map(|total| total / (played * board.chain_size(stone)) as f32);
            stats[usize::from(stone)] = ChainStats { kept, lost, alive, seki };
        }
        for stone in settled {
            let kept = f32::from(proved[usize::from(stone)] == board.stone(stone));
            stats[usize::from(stone)] = ChainStats { kept, lost: 1.0 - kept, alive: kept, seki: 0.0 };
        }
        stats
    }

    /// Mixes in an estimate of each point's owner, from 1 for Black to -1 for White.
    pub fn blend(&mut self, ownership: &[f32], weight: f32) {
        let board = self.board;
        for head in board.chains().filter(|&head| self.proved[usize::from(head)].is_none()) {
            let sum: f32 = board.stones(head).filter_map(|stone| ownership.get(usize::from(stone))).sum();
            let ownership = sum / board.chain_size(head) as f32 * board.stone(head).map_or(0.0, Colour::sign);
            let old = self.stats[usize::from(head)];
            let kept = old.kept + weight * ((1.0 + ownership) / 2.0 - old.kept);
            let lost = old.lost + weight * ((1.0 - ownership) / 2.0 - old.lost);
            let stats = ChainStats { kept, lost, alive: old.alive.min(kept), seki: old.seki };
            board.stones(head).for_each(|stone| self.stats[usize::from(stone)] = stats);
        }
    }

    pub fn stats(&self, stone: Point) -> ChainStats {
        self.stats[usize::from(stone)]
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
        let is_lost = |at: Point| board.cell(at) == self.board.cell(at) && self.stats(at).lost >= SAFE_SHARE;
        let threatens =
            |at: Point| rival.is_some_and(|rival| board.chain(rival) == board.chain(at)) || !is_lost(at);
        EnclosedArea::of(board, stone).is_none_or(|air| air.has_room(board, threatens))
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

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::go::tactics::samples::TWO_COLOURS;
    use crate::go::topology::Shape;

    /// Each point but the first is joined to an earlier one.
    fn tree(points: usize, parent: impl Fn(usize) -> usize) -> Board {
        let edges: String = (1..points).map(|point| format!("p{} p{point}\n", parent(point))).collect();
        let mut board =
            Board::new(Arc::new(Topology::new(&Shape::from_graph_file(edges.as_bytes()).unwrap())));
        board.put(10, Colour::Black);
        board.put(40, Colour::White);
        board
    }

    #[test]
    fn a_playout_looks_at_each_point_of_a_thin_board_only_so_often() {
        let path = tree(4000, |point| point - 1);
        let comb = tree(4000, |point| if point % 60 == 0 { point - 60 } else { point - 1 });
        let bush = tree(4000, |point| point * 7919 % 10_007 % point);
        for board in [path, comb, bush] {
            let proved = pass_alive(&board, false);
            let mut playout = FinalPlayout::new(&board, &proved);
            for first in [0, 1] {
                playout.run(&board, &TWO_COLOURS, first);
                assert!((1000..30 * 4000).contains(&playout.refusals), "{}", playout.refusals);
            }
        }
    }

    #[test]
    fn playouts_that_are_cut_short_are_not_remembered() {
        let (board, asked) = (tree(60, |point| point / 2), Cell::new(0));
        let times_asked = |answer: bool| {
            let stop = || {
                asked.set(asked.get() + 1);
                answer
            };
            Survey::until(&board, &TWO_COLOURS, &stop);
            asked.take()
        };
        assert!(times_asked(true) <= 2);
        assert!(times_asked(false) >= EARLY_PLAYOUTS);
        assert_eq!(times_asked(false), 0);
    }
}
