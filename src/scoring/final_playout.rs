//! Playouts made for finished positions. They answer every threat, keep eye spaces whole and leave
//! a seki alone, so that what dies in them is what players would call dead.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::shortlist::Shortlist;
use crate::go::board::{Board, Cell, Points};
use crate::go::rules::{ByColour, Colour};
use crate::go::topology::{Point, Topology};

/// An enclosed space of at most this many points has a vital point worth finding.
const EYE_SPACE: usize = 7;

// How often, in per cent, each kind of play is made when it is available. Tuned on finished games.
const CAPTURE: u32 = 90;
const REPEAT: u32 = 70;
const VITAL: u32 = 95;
const FIGHT: u32 = 75;
const BLOCK: u32 = 90;
const RACE: u32 = 20;

/// A playout that turns down this many points shows a board on which sound plays are rare, such as a long line or a
/// tree. Looking at every empty point for each play would there take time in the square of its size.
const REFUSALS: usize = 10_000;
/// How often a playout on such a board looks at all of it again before it ends.
const REVIEWS: usize = 4;

pub struct FinalPlayout<'a> {
    pub board: Board,
    topology: &'a Topology,
    /// The points on which no play can change anything.
    settled: &'a [Option<Colour>],
    /// Whether each point has been empty at some time.
    pub vacated: Vec<bool>,
    random: Xoshiro256PlusPlus,
    ko: Option<Point>,
    /// The last-good-reply heuristic: for each colour, the reply to each play that ended up owning its point.
    good_replies: ByColour<Vec<Option<Point>>>,
    /// Each reply of this playout: who made it, to which play, and where.
    replies: Vec<(Colour, Point, Point)>,
    /// The points that this playout has turned down.
    pub refusals: usize,
    /// Kept from the first playout with [`REFUSALS`] on. A point turned down is left out until a play comes near it.
    shortlists: Option<ByColour<Shortlist>>,
    /// The turns that all playouts have taken with shortlists.
    pub hard_turns: usize,
}

impl<'a> FinalPlayout<'a> {
    pub fn new(board: &'a Board, settled: &'a [Option<Colour>]) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(board.hash());
        let answers = ByColour([(); 3].map(|()| vec![None; settled.len()]));
        Self {
            board: board.clone(),
            topology: board.topology(),
            settled,
            vacated: Vec::new(),
            random,
            ko: None,
            good_replies: answers,
            replies: Vec::new(),
            refusals: 0,
            shortlists: None,
            hard_turns: 0,
        }
    }

    /// Plays from `start` until nobody has a sensible play. `colours` take turns, from `first`.
    pub fn run(&mut self, start: &Board, colours: &[Colour], first: usize) {
        self.board.clone_from(start);
        self.vacated.clear();
        self.vacated.extend(start.cells().iter().map(|&cell| cell == Cell::EMPTY));
        (self.ko, self.refusals) = (None, 0);
        self.list_all();
        let (mut last, mut passes, mut reviews, mut is_reviewed) = (None, 0, 0, true);
        // Only a cycle, such as a double ko, lasts this long.
        let limit = start.topology().len() + 2 * start.empties().len() + 30;
        for &colour in colours.iter().cycle().skip(first).take(limit) {
            self.hard_turns += usize::from(self.shortlists.is_some());
            let reply = last.and_then(|(point, taken)| self.reply(colour, point, taken));
            let reply = reply.or_else(|| if self.chance(RACE) { self.race(colour) } else { None });
            let Some(point) = reply.or_else(|| self.any(colour)) else {
                // A side that waits for a ko has not finished.
                passes = if self.lift_ko().is_some() { 0 } else { passes + 1 };
                last = None;
                if passes == colours.len() {
                    // A play can change what is sound at the far end of a chain.
                    if self.shortlists.is_none() || is_reviewed || reviews == REVIEWS {
                        break;
                    }
                    self.list_all();
                    (passes, reviews, is_reviewed) = (0, reviews + 1, true);
                }
                continue;
            };
            (passes, is_reviewed) = (0, false);
            self.replies.extend(last.map(|(last, _)| (colour, last, point)));
            last = Some((point, self.play(point, colour)));
        }
        for (colour, last, point) in self.replies.drain(..) {
            let board = &self.board;
            let answer = &mut self.good_replies[colour][usize::from(last)];
            if board.stone(point).or_else(|| surrounded_by(board, point)) == Some(colour) {
                *answer = Some(point);
            } else if *answer == Some(point) {
                *answer = None;
            }
        }
    }

    /// Gives one of the stones captured, if any.
    fn play(&mut self, point: Point, colour: Colour) -> Option<Point> {
        let before = self.board.empties().len();
        let captures = self.board.play(point, colour);
        self.lift_ko();
        let (board, topology) = (&self.board, self.topology);
        for list in self.shortlists.iter_mut().flat_map(|lists| &mut lists.0) {
            let near = topology.neighbours(point).iter().chain(topology.diagonals(point)).chain([&point]);
            let changed =
                near.filter_map(|&at| if board.is_empty(at) { Some(at) } else { board.last_liberty(at) });
            changed.chain(board.empties()[before - 1..].iter().copied()).for_each(|at| list.add(at));
        }
        let is_ko = captures.stones == 1 && board.chain_size(point) == 1 && board.in_atari(point);
        self.ko = is_ko.then_some(captures.last);
        if captures.stones == 0 {
            return None;
        }
        // The points of captured stones join the end of the list.
        let empties = board.empties();
        empties[before - 1..].iter().for_each(|&at| self.vacated[usize::from(at)] = true);
        Some(captures.last)
    }

    fn lift_ko(&mut self) -> Option<Point> {
        let ko = self.ko.take()?;
        self.shortlists.iter_mut().flat_map(|lists| &mut lists.0).for_each(|list| list.add(ko));
        Some(ko)
    }

    fn list_all(&mut self) {
        for list in self.shortlists.iter_mut().flat_map(|lists| &mut lists.0) {
            list.reset(self.board.empties(), self.topology.len());
        }
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.random.random_range(0..100) < percent
    }

    fn pick(&mut self, colour: Colour, mut points: Points) -> Option<Point> {
        points.retain(|&mut point| {
            self.is_sound(point, colour) && self.board.self_atari(point, colour).is_none()
        });
        (!points.is_empty()).then(|| points[self.random.random_range(0..points.len())])
    }

    /// The natural answer to a play on `last`.
    fn reply(&mut self, colour: Colour, last: Point, taken: Option<Point>) -> Option<Point> {
        let topology = self.topology;
        let near = topology.neighbours(last);
        let mine = |board: &Board, at: Point| board.cell(at) == Cell::of(colour);
        let threatened = near.iter().copied().filter(|&at| mine(&self.board, at) && self.board.in_atari(at));
        let threatened = threatened.max_by_key(|&stone| self.board.chain_size(stone));
        if let Some(stone) = threatened {
            let captures = self.liberties_of_neighbours(stone, 1);
            let escape = self.board.last_liberty(stone).into_iter().collect();
            if let found @ Some(_) = self.pick(colour, captures).or_else(|| self.pick(colour, escape)) {
                return found;
            }
        }
        if let Some(liberty) = self.board.last_liberty(last)
            && self.is_sound(liberty, colour)
            && self.chance(CAPTURE)
        {
            return Some(liberty);
        }
        if let Some(answer) = self.good_replies[colour][usize::from(last)]
            && self.board.is_empty(answer)
            && self.chance(REPEAT)
            && self.is_sound(answer, colour)
        {
            return Some(answer);
        }
        // Spoil the eye that the last play made, or mend the one that it entered.
        let enemy = self.board.stone(last)?;
        let entered = near.iter().any(|&at| mine(&self.board, at)).then_some((last, colour));
        let made = near.iter().copied().filter(|&at| self.board.is_empty(at)).chain(taken);
        let vital = entered.into_iter().chain(made.map(|at| (at, enemy))).find_map(|(at, owner)| {
            self.vital_point(at, owner).filter(|&vital| self.is_sound(vital, colour))
        });
        if vital.is_some() && self.chance(VITAL) {
            return vital;
        }
        let mut fights = Points::new();
        let liberties = self.board.liberties_up_to(last, 3);
        if liberties.len() == 2 {
            // The atari that works is on the side where the chain would gain most.
            let room = |&at: &Point| self.board.empty_neighbours(at);
            let most = liberties.iter().map(room).max();
            fights.extend(liberties.iter().copied().filter(|at| Some(room(at)) == most));
        }
        for &stone in near.iter().filter(|&&at| mine(&self.board, at) && self.board.pseudo_liberties(at) <= 6)
        {
            let liberties = self.board.liberties_up_to(stone, 3);
            if liberties.len() == 2 {
                fights.extend(self.liberties_of_neighbours(stone, 2));
                fights.extend(liberties.into_iter().filter(|&at| self.gains_liberties(at, stone)));
            }
        }
        if self.chance(FIGHT)
            && let found @ Some(_) = self.pick(colour, fights)
        {
            return found;
        }
        // Block from stones already there.
        let supported = |at: &Point| topology.neighbours(*at).iter().any(|&near| mine(&self.board, near));
        let empty = |at: &Point| self.board.is_empty(*at);
        let mut blocks: Points = near.iter().copied().filter(empty).filter(supported).collect();
        blocks.extend(
            near.iter()
                .copied()
                .filter(empty)
                .filter(|at| topology.diagonals(*at).iter().any(|&corner| mine(&self.board, corner))),
        );
        if blocks.is_empty() {
            blocks.extend(near.iter().chain(topology.diagonals(last)).copied().filter(empty));
        }
        let block = if self.chance(BLOCK) { self.pick(colour, blocks) } else { None };
        block.and_then(|point| self.improved(point, colour))
    }

    /// The liberties of those enemy neighbours of a chain that have at most `most`.
    fn liberties_of_neighbours(&self, stone: Point, most: usize) -> Points {
        let (board, mut heads, mut found) = (&self.board, Points::new(), Points::new());
        for &near in board.stones(stone).flat_map(|stone| board.topology().neighbours(stone)) {
            let head = board.chain(near);
            if !board.is_empty(near) && board.cell(near) != board.cell(stone) && !heads.contains(&head) {
                heads.push(head);
                let liberties = board.liberties_up_to(head, most + 1);
                found.extend(if liberties.len() <= most { liberties } else { Points::new() });
            }
        }
        found
    }

    fn gains_liberties(&self, point: Point, stone: Point) -> bool {
        let board = &self.board;
        let joins =
            |&near: &Point| board.cell(near) == board.cell(stone) && board.chain(near) != board.chain(stone);
        board.empty_neighbours(point) > 1 || board.topology().neighbours(point).iter().any(joins)
    }

    /// Takes a liberty of a weak enemy chain.
    fn race(&mut self, colour: Colour) -> Option<Point> {
        for _ in 0..6 {
            let stone = self.random.random_range(self.board.topology().points());
            if self.board.cell(stone).is_enemy_of(colour) && self.board.pseudo_liberties(stone) <= 6 {
                let liberties = self.board.liberties_up_to(stone, 4);
                if liberties.len() <= 3
                    && let Some(point) = self.pick(colour, liberties)
                {
                    return self.improved(point, colour);
                }
            }
        }
        None
    }

    fn any(&mut self, colour: Colour) -> Option<Point> {
        if self.refusals >= REFUSALS && self.shortlists.is_none() {
            self.shortlists = Some(ByColour::default());
            self.list_all();
        }
        while let Some(lists) = &mut self.shortlists {
            let point = lists[colour].take(&mut self.random)?;
            if self.board.is_empty(point) && self.is_sound(point, colour) {
                // The play may go to a vital point instead.
                self.shortlists.as_mut()?[colour].add(point);
                return self.improved(point, colour);
            }
            self.refusals += 1;
        }
        for left in (1..=self.board.empties().len()).rev() {
            let index = self.random.random_range(0..left);
            let point = self.board.empties()[index];
            if self.is_sound(point, colour)
                && let found @ Some(_) = self.improved(point, colour)
            {
                return found;
            }
            self.board.swap_empties(index, left - 1);
            self.refusals += 1;
        }
        None
    }

    /// Moves a play inside a small eye space to the vital point.
    fn improved(&self, point: Point, colour: Colour) -> Option<Point> {
        let mut owners = [colour, colour.opponent()].into_iter();
        let vital = owners.find_map(|owner| self.vital_point(point, owner));
        vital.filter(|&vital| self.is_sound(vital, colour)).or(Some(point))
    }

    /// The connected points round `start` that hold no stone of `owner`, if they are few.
    fn eye_space(&self, start: Point, owner: Colour) -> Option<Points> {
        let mut space = Points::from_slice(&[start]);
        let mut visited = 0;
        while let Some(&point) = space.get(visited) {
            visited += 1;
            for &near in self.board.topology().neighbours(point) {
                if self.board.cell(near) != Cell::of(owner) && !space.contains(&near) {
                    if space.len() == EYE_SPACE {
                        return None;
                    }
                    space.push(near);
                }
            }
        }
        Some(space)
    }

    fn degree(&self, point: Point, space: &[Point]) -> usize {
        self.board.topology().neighbours(point).iter().filter(|near| space.contains(near)).count()
    }

    /// The empty point that does most to divide a small eye space.
    fn vital_point(&self, start: Point, owner: Colour) -> Option<Point> {
        let space = self.eye_space(start, owner).filter(|space| space.len() > 2)?;
        let topology = self.board.topology();
        let worth = |point: Point| {
            let near = topology.neighbours(point).iter().filter(|near| space.contains(near));
            near.map(|&near| if self.degree(near, &space) == 1 { 3 } else { 2 }).sum::<u32>()
        };
        let empties = space.iter().copied().filter(|&point| self.board.is_empty(point));
        empties
            .map(|point| (worth(point), point))
            .max()
            .filter(|&(worth, _)| worth > 4)
            .map(|(_, point)| point)
    }

    /// Whether a play on an empty point is legal, fills no eye and throws no chain away.
    fn is_sound(&self, point: Point, colour: Colour) -> bool {
        let (board, topology) = (&self.board, self.board.topology());
        if self.ko == Some(point)
            || self.settled[usize::from(point)].is_some()
            || board.is_suicide(point, colour)
        {
            return false;
        }
        let near = topology.neighbours(point);
        if near.iter().all(|&at| board.cell(at) == Cell::of(colour)) {
            let corners = topology.diagonals(point);
            let cuts = corners.iter().filter(|&&at| board.cell(at).is_enemy_of(colour)).count();
            let is_false = cuts + usize::from(corners.len() < 4) >= 2
                && near.iter().any(|&at| board.chain(at) != board.chain(near[0]));
            let needed = is_false || near.iter().any(|&at| board.in_atari(at));
            return needed && board.self_atari(point, colour).is_none();
        }
        match board.self_atari(point, colour) {
            None | Some(1) => true,
            Some(size) => size < EYE_SPACE && self.is_nakade(point, colour, size),
        }
    }

    /// Whether a self-atari of `size` stones leaves the enemy round it a single eye and nothing else.
    fn is_nakade(&self, point: Point, colour: Colour, size: usize) -> bool {
        let (board, topology) = (&self.board, self.board.topology());
        let Some(space) = self.eye_space(point, colour.opponent()) else { return false };
        let mut shape = Points::from_slice(&[point]);
        for &near in topology.neighbours(point).iter().filter(|&&near| board.cell(near) == Cell::of(colour)) {
            if !shape.contains(&near) {
                shape.extend(board.stones(near));
            }
        }
        let degrees = shape.iter().map(|&at| self.degree(at, &shape));
        let (most, has_cycle) = (degrees.clone().max().unwrap_or(0), degrees.sum::<usize>() >= 2 * size);
        if most + 1 + usize::from(has_cycle) < size {
            return false;
        }
        let walls = space.iter().flat_map(|&at| topology.neighbours(at)).filter(|at| !space.contains(at));
        let mut outside =
            walls.flat_map(|&wall| board.liberties_up_to(wall, 5)).filter(|liberty| !space.contains(liberty));
        // One more liberty is no obstacle if it is a false eye.
        let is_false_eye = |at: Point| {
            let near = topology.neighbours(at);
            near.iter().any(|&other| board.chain(other) != board.chain(near[0]))
        };
        let first = outside.next();
        first.is_none_or(is_false_eye) && outside.all(|liberty| Some(liberty) == first)
    }
}

/// The one colour of the stones beside an empty point.
pub fn surrounded_by(board: &Board, point: Point) -> Option<Colour> {
    let mut colours = board.topology().neighbours(point).iter().filter_map(|&near| board.stone(near));
    let first = colours.next()?;
    colours.all(|colour| colour == first).then_some(first)
}
