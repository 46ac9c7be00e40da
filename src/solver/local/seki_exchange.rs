//! What each side can gain in a seki on the real board, where play goes on after the first capture.
//!
//! The stakes are the stones that stand in the seki now. A side that gives up three of them to take
//! five gains two.

use rustc_hash::FxHashMap;

use super::bitboard::{CAPACITY, Set, vertices};
use super::static_life::SafeStones;
use super::{Aim, Fight, KoRules, Move, Position, Question, Side, region};
use crate::go::board::Board;
use crate::go::rules::Colour;
use crate::go::topology::Point;

/// A chain with more liberties than this has won its race, and is attacked no more.
const MAX_LIBERTIES: u32 = 8;
/// Besides one for each empty point, a side gets this many plays to make its gain in.
const SPARE_PLAYS: u32 = 6;

/// What plays are worth, in stones, to Black and to White. Passing is worth nothing unless the
/// other side has a gain.
pub struct Exchanges {
    /// Each side's best play and its gain. `None` if it has no play that loses nothing.
    pub best: [Option<(Point, i32)>; 2],
}

/// Plays out the chains on `stones`. Every other chain for which `is_wall` holds is taken to be safe.
pub fn best_exchanges(
    board: &Board,
    stones: &[Point],
    is_wall: impl Fn(Point) -> bool,
    budget: &mut i64,
) -> Option<Exchanges> {
    let question =
        Question { owner: Colour::Black, points: stones.to_vec(), aim: Aim::TwoEyes, first: Side::Owner };
    let (region, _) = region::fenced(board, &question, Side::Owner, is_wall, CAPACITY)
        .filter(|&(_, is_closed)| is_closed)?;
    let fight = Fight::new(region, &question, KoRules::HYPOTHETICAL);
    let (start, empty) =
        (Position { original: fight.region.target, ..fight.start }, fight.empty(&fight.start));
    let most_plies = 2 * (empty.count_ones() + SPARE_PLAYS) as usize;
    let mut game =
        ExchangeSearch { fight, most_plies, table: FxHashMap::default(), path: Vec::new(), budget };
    let mut best = [None; 2];
    for side in [Side::Owner, Side::Attacker] {
        for vertex in vertices(empty) {
            let start = Position { mover: side, ..start };
            let Some(after) = game.fight.after(&start, Move::on(vertex)) else { continue };
            // Only "loses", "breaks even" and "gains at least this" need telling apart.
            let mut gain = best[side as usize].map_or(0, |(_, gain)| gain + 1);
            while game.reaches(&after, side, gain)? {
                best[side as usize] = Some((game.fight.region.points[vertex], gain));
                gain += 1;
            }
        }
    }
    Some(Exchanges { best })
}

struct ExchangeSearch<'a> {
    fight: Fight,
    /// Each result, with the number of plies that were left for it.
    table: FxHashMap<(u64, bool, i32), (bool, usize)>,
    most_plies: usize,
    path: Vec<u64>,
    budget: &'a mut i64,
}

impl ExchangeSearch<'_> {
    /// Whether `side` can end at least `gain` stones ahead.
    fn reaches(&mut self, position: &Position, side: Side, gain: i32) -> Option<bool> {
        *self.budget -= 1;
        if *self.budget < 0 {
            return None;
        }
        let (region, mover) = (&self.fight.region, position.mover);
        let lost =
            |side| (region.stones[side as usize] & region.target & !position.original).count_ones() as i32;
        let balance = lost(side.other()) - lost(side);
        let ahead = balance >= gain;
        // Whoever is not content as things stand needs captures that are still possible.
        let needy = if ahead { side.other() } else { side };
        let prey = position.original & position.of(needy.other());
        let prey = prey & !SafeStones::find(region, position, needy.other(), 0).stones;
        let needed = if ahead { balance - gain + 1 } else { gain - balance };
        let key = position.key();
        let left = self.most_plies - self.path.len();
        if (prey.count_ones() as i32) < needed || left == 0 || self.path.contains(&key) {
            return Some(ahead);
        }
        let entry = (key, side == Side::Owner, gain);
        if let Some(&(known, _)) = self.table.get(&entry).filter(|known| known.1 >= left) {
            return Some(known);
        }
        let wanted = mover == side;
        let plays = self.plays(position);
        self.path.push(key);
        let passed = Position { banned: 0, mover: mover.other(), ..*position };
        let [captures, others] = plays.map(|plays| vertices(plays).map(Some));
        let mut works = false;
        for choice in captures.chain((mover != needy).then_some(None)).chain(others) {
            let after = choice.map_or(Some(passed), |vertex| self.fight.after(position, Move::on(vertex)));
            if !works && let Some(after) = after {
                works = self.reaches(&after, side, gain)? == wanted;
            }
        }
        self.path.pop();
        self.table.insert(entry, (works == wanted, left));
        Some(works == wanted)
    }

    /// The plays worth trying, captures first.
    fn plays(&self, position: &Position) -> [Set; 2] {
        let (region, mut captures, mut others) = (&self.fight.region, 0, 0);
        for side in [Side::Owner, Side::Attacker] {
            let stones = position.of(side);
            for (chain, around) in
                region.components(stones, stones).filter(|part| part.0 & region.exits(side) == 0)
            {
                let liberties = around & region.empty(position.stones);
                match liberties.count_ones() {
                    1 => captures |= liberties,
                    2 | 3 => others |= liberties,
                    ..=MAX_LIBERTIES if chain & position.original != 0 => others |= liberties,
                    _ => {}
                }
            }
        }
        [captures, others & !captures]
    }
}
