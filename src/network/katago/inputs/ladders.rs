//! Ladders, as KataGo's networks were trained to see them.
//!
//! This is a definition rather than the best reading: its shortcuts, even the unsound ones, decide which
//! inputs are set. A ladder that depends on a ko fails.

use smallvec::SmallVec;

use crate::go::board::{Board, Cell, Points};
use crate::go::rules::Colour;
use crate::go::topology::Point;

/// Plays after which a ladder is taken to fail.
const MAX_PLAYS: u32 = 25_000;
/// Longer than any ladder on 52x52, and short enough for any thread's stack.
const MAX_DEPTH: usize = 600;

/// The chains of one position that cannot escape.
#[derive(Clone, Default)]
pub struct LadderFeatures {
    /// Stones in an atari with no way out, or that one play can put in one.
    pub stones: Vec<Point>,
    /// Those plays, with the colour of their victim.
    pub attacks: Vec<(Point, Colour)>,
}

impl LadderFeatures {
    /// Reads every chain of one or two liberties. `board` is left as it was.
    pub fn read(&mut self, board: &mut Board, ko: Option<Point>) {
        self.stones.clear();
        self.attacks.clear();
        let chains: SmallVec<[Point; 256]> = board.chains().collect();
        for stone in chains {
            let liberties = board.liberties_up_to(stone, 3);
            let (Some(defender), 1 | 2) = (board.stone(stone), liberties.len()) else { continue };
            let depth = (board.topology().len() * 3 / 2).min(MAX_DEPTH);
            let mut search = LadderSearch { board, stone, defender, plays: 0 };
            let mut caught = false;
            if let [first, second] = liberties[..] {
                for (attack, exit) in [(first, second), (second, first)] {
                    let room = search.board.empty_neighbours(exit) - u32::from(search.touch(attack, exit));
                    let defend = |search: &mut LadderSearch, _| search.start(depth);
                    search.plays = 0;
                    if room < 3 && search.after(attack, defender.opponent(), ko, defend) == Some(true) {
                        self.attacks.push((attack, defender));
                        caught = true;
                    }
                }
            } else {
                caught = search.start(depth);
            }
            if caught {
                self.stones.extend(board.stones(stone));
            }
        }
    }
}

/// The point of a simple ko, if the stone on `played` has just made one by taking `taken` stones.
pub fn ko_point(board: &Board, played: Point, taken: usize) -> Option<Point> {
    let lone = taken == 1 && !board.is_empty(played) && board.chain_size(played) == 1;
    board.last_liberty(played).filter(|_| lone)
}

/// The ladder against one chain. Its routines return whether the chain is caught.
struct LadderSearch<'a> {
    board: &'a mut Board,
    stone: Point,
    defender: Colour,
    plays: u32,
}

impl LadderSearch<'_> {
    fn start(&mut self, depth: usize) -> bool {
        self.plays = 0;
        self.defend(None, depth) && self.plays < MAX_PLAYS
    }

    fn around(&self, point: Point) -> [Point; 4] {
        self.board.topology().quads()[usize::from(point)]
    }

    fn touch(&self, a: Point, b: Point) -> bool {
        self.around(a).contains(&b)
    }

    fn is_attacker_in_atari(&self, point: Point) -> bool {
        self.board.cell(point) == Cell::of(self.defender.opponent()) && self.board.in_atari(point)
    }

    /// Tries a play, unless it is illegal, and passes the ko that it makes to `rest`.
    fn after<T>(
        &mut self,
        point: Point,
        colour: Colour,
        ko: Option<Point>,
        rest: impl FnOnce(&mut Self, Option<Point>) -> T,
    ) -> Option<T> {
        if ko == Some(point) || self.plays >= MAX_PLAYS || self.board.is_suicide(point, colour) {
            return None;
        }
        let mut undo: SmallVec<[(Point, Option<Colour>); 8]> = SmallVec::new();
        for near in self.around(point) {
            if self.board.cell(near).is_enemy_of(colour) && self.board.in_atari(near) {
                undo.extend(self.board.stones(near).map(|stone| (stone, Some(colour.opponent()))));
            }
        }
        undo.push((point, None));
        let taken = self.board.play(point, colour).stones;
        self.plays += 1;
        let result = rest(self, ko_point(self.board, point, taken.into()));
        self.board.edit(&undo);
        Some(result)
    }

    /// The plays that capture a neighbour of the chain.
    fn counter_captures(&self) -> Points {
        let mut captures = Points::new();
        for near in self.board.stones(self.stone).flat_map(|stone| self.around(stone)) {
            if self.is_attacker_in_atari(near) {
                captures.extend(self.board.last_liberty(near).filter(|point| !captures.contains(point)));
            }
        }
        captures
    }

    fn defend(&mut self, ko: Option<Point>, depth: usize) -> bool {
        if depth == 0 {
            return true;
        }
        let (None, Some(liberty)) = (ko, self.board.last_liberty(self.stone)) else { return false };
        let mut defences = self.counter_captures();
        if !defences.contains(&liberty) {
            defences.push(liberty);
        }
        let (least, most) = self.liberty_bounds(defences[defences.len() - 1]);
        if least >= 3 {
            return false;
        }
        let hopeless = defences.len() == 1 && most <= 1;
        let attack = |search: &mut Self, ko| search.attack(ko, depth - 1);
        hopeless
            || defences.into_iter().all(|point| self.after(point, self.defender, None, attack) != Some(false))
    }

    fn attack(&mut self, ko: Option<Point>, depth: usize) -> bool {
        if depth == 0 || self.board.in_atari(self.stone) {
            return true;
        }
        let [mut first, mut second] = self.board.liberties_up_to(self.stone, 3)[..] else { return false };
        if self.is_double_ko_death([first, second]) {
            return true;
        }
        if self.board.empty_neighbours(second) > self.board.empty_neighbours(first) {
            (first, second) = (second, first);
        }
        // A liberty that opens onto three more has to be the one that is filled.
        let wide = |point| !self.touch(first, second) && self.board.empty_neighbours(point) >= 3;
        let attacks = &[first, second][..2 - usize::from(wide(first)) - usize::from(wide(second))];
        let defend = |search: &mut Self, ko| search.defend(ko, depth - 1);
        attacks.iter().any(|&point| self.after(point, self.defender.opponent(), ko, defend) == Some(true))
    }

    /// Rough bounds on the liberties of a defending stone on `point`.
    fn liberty_bounds(&self, point: Point) -> (usize, usize) {
        let open = self.board.empty_neighbours(point) as usize;
        let (mut captures, mut widest, mut most) = (0, open, open);
        for near in self.around(point) {
            if self.is_attacker_in_atari(near) {
                captures += 1;
                most += self.board.chain_size(near);
            } else if self.board.cell(near) == Cell::of(self.defender) && !self.board.in_atari(near) {
                let gained = self.board.liberties_up_to(near, 4).len() - 1;
                widest = widest.max(gained);
                most += gained;
            }
        }
        (captures + widest, most)
    }

    /// Whether both liberties are kos that the attacker can take, and filling either gains nothing.
    fn is_double_ko_death(&mut self, liberties: [Point; 2]) -> bool {
        let is_ko = |&point: &Point| {
            let (board, near) = (&*self.board, self.board.topology().neighbours(point));
            let mut weak = near.iter().filter(|&&near| board.in_atari(near));
            near.iter().all(|&near| board.stone(near) == Some(self.defender))
                && weak.next().is_some_and(|&near| board.chain_size(near) == 1)
                && weak.next().is_none()
        };
        let stays_short = |search: &mut Self, _| search.board.liberties_up_to(search.stone, 3).len() <= 2;
        liberties.iter().all(is_ko)
            && self.counter_captures().is_empty()
            && liberties
                .iter()
                .all(|&point| self.after(point, self.defender, None, stays_short) != Some(false))
    }
}
