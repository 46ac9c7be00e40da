//! Priors for RAVE: what is known about a play before any playout has tried it.

use super::policy::{PlayoutPolicy, recent_points};
use super::variant::joins_ring;
use crate::go::board::{Board, Cell, Points};
use crate::go::game::{Action, State};
use crate::go::rules::Colour;
use crate::go::tactics::eyes::{is_eye, vital_point};
use crate::go::tactics::ladder::{LadderReader, counter_captures};
use crate::go::topology::Point;

/// Knowledge expressed as virtual playouts, so that real ones can outweigh it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RavePrior {
    pub wins: f32,
    pub playouts: f32,
}

// Each weight is a number of virtual playouts.
const EVEN: f32 = 10.0;
const CAPTURE: f32 = 15.0;
const LADDER: f32 = 20.0;
const PATTERN: f32 = 10.0;
const VITAL_POINT: f32 = 15.0;
const SELF_ATARI: f32 = 15.0;
const OPENING_LINE: f32 = 10.0;
/// By distance from the last stone, where a chain counts as one point.
const PROXIMITY: [f32; 3] = [20.0, 18.0, 6.0];
/// How many plays are worth a look in Dots.
const DOTS_CANDIDATES: usize = 20;

impl RavePrior {
    pub const NONE: Self = Self { wins: EVEN / 2.0, playouts: EVEN };
    /// For an action that is seldom right, unless nothing else is.
    pub const DOUBTFUL: Self = Self { wins: EVEN / 4.0, playouts: EVEN };
    pub const PROMISING: Self = Self { wins: EVEN, playouts: EVEN * 1.25 };
    pub const URGENT: Self = Self { wins: 5.0 * EVEN, playouts: 5.0 * EVEN };

    pub fn plus(self, other: Self) -> Self {
        Self { wins: self.wins + other.wins, playouts: self.playouts + other.playouts }
    }

    fn add_wins(&mut self, playouts: f32) {
        self.wins += playouts;
        self.playouts += playouts;
    }

    fn add_losses(&mut self, playouts: f32) {
        self.playouts += playouts;
    }
}

/// Works out priors for one game's rules and board.
pub struct RavePriors {
    policy: PlayoutPolicy,
    ladders: LadderReader,
    priors: Vec<RavePrior>,
    /// Each point's line, from 1 at the edge, or 0 where lines mean nothing.
    lines: Vec<u8>,
    reached: Vec<bool>,
}

impl RavePriors {
    pub fn new(state: &State) -> Self {
        let (topology, policy) = (state.topology(), PlayoutPolicy::new(state));
        let line = |point: Point| match (topology.shape().square(), topology.coordinates(point)) {
            (Some((width, height)), Some((x, y))) if width.min(height) > 4 && policy.liberties_matter => {
                x.min(y).min(width as i32 + 1 - x).min(height as i32 + 1 - y) as u8
            }
            _ => 0,
        };
        Self {
            policy,
            ladders: LadderReader::new(state.board()),
            priors: vec![RavePrior::NONE; topology.len()],
            lines: topology.points().map(line).collect(),
            reached: vec![false; topology.len()],
        }
    }

    /// Lists the open points that are worth a search's time, with their priors. Some may be illegal.
    pub fn list(&mut self, state: &State, found: &mut Vec<(Point, RavePrior)>) {
        let (board, mover, rules) = (state.board(), state.to_move(), state.rules());
        self.priors.fill(RavePrior::NONE);
        let [last, _] = recent_points(state);
        if board.cell(last).is_stone() {
            self.add_proximity(board, last);
        }
        if self.policy.encloses {
            return self.list_dots(state, found);
        }
        if self.policy.liberties_matter {
            board.chains().for_each(|head| self.add_tactics(board, head, mover));
        }
        for point in board.topology().points().filter(|&point| state.is_open(point)) {
            let mut prior = self.priors[usize::from(point)];
            let is_immune = || rules.rosettes && joins_ring(board, point, mover);
            if rules.rosettes && board.topology().rings_through(point).any(|ring| is_one_short(board, ring)) {
                prior.add_wins(2.0 * CAPTURE);
            }
            if is_eye(board, point, mover) && !is_immune() {
                if rules.pass && self.policy.liberties_matter {
                    continue;
                }
                prior.add_losses(2.0 * SELF_ATARI);
            } else if self.policy.liberties_matter
                && let Some(size) = board.self_atari(point, mover)
                && !is_immune()
            {
                let is_sacrifice = self.policy.is_sensible(board, point, mover);
                prior.add_losses(if is_sacrifice { SELF_ATARI } else { SELF_ATARI * size.min(4) as f32 });
            }
            self.add_pattern_and_line(board, point, &mut prior);
            found.push((point, prior));
        }
    }

    fn add_pattern_and_line(&self, board: &Board, point: Point, prior: &mut RavePrior) {
        let (topology, at) = (board.topology(), usize::from(point));
        if self.policy.patterns.is_some_and(|patterns| patterns.matches(board, &topology.surrounds()[at])) {
            prior.add_wins(PATTERN);
        }
        let lowest_good_line = if topology.len() > 49 { 3 } else { 2 };
        if (1..=4).contains(&self.lines[at]) && is_in_the_open(board, point) {
            if self.lines[at] < lowest_good_line {
                prior.add_losses(2.0 * OPENING_LINE)
            } else {
                prior.add_wins(OPENING_LINE)
            }
        }
    }

    fn add_proximity(&mut self, board: &Board, last: Point) {
        self.reached.fill(false);
        let mut frontier: Vec<Point> = board.stones(last).collect();
        frontier.iter().for_each(|&stone| self.reached[usize::from(stone)] = true);
        for weight in PROXIMITY {
            for point in std::mem::take(&mut frontier) {
                for &near in board.topology().neighbours(point) {
                    if self.reached[usize::from(near)] {
                        continue;
                    }
                    let known = frontier.len();
                    if board.is_empty(near) {
                        frontier.push(near)
                    } else {
                        frontier.extend(board.stones(near))
                    }
                    frontier[known..].iter().for_each(|&point| self.reached[usize::from(point)] = true);
                    self.priors[usize::from(near)].add_wins(weight);
                }
            }
        }
        let Some(owner) = board.stone(last).filter(|_| self.policy.liberties_matter) else { return };
        for &near in board.topology().neighbours(last).iter().filter(|&&near| board.is_empty(near)) {
            if let Some(point) = vital_point(board, near, owner) {
                self.priors[usize::from(point)].add_wins(VITAL_POINT);
            }
        }
    }

    fn add_tactics(&mut self, board: &Board, head: Point, mover: Colour) {
        let (is_own, worth) = (board.cell(head) == Cell::of(mover), board.chain_size(head).min(3) as f32);
        if let Some(liberty) = board.last_liberty(head) {
            let mut rescues = Points::new();
            if is_own {
                counter_captures(board, head, mover, &mut rescues);
            }
            rescues.iter().for_each(|&point| self.priors[usize::from(point)].add_wins(CAPTURE * worth));
            let prior = &mut self.priors[usize::from(liberty)];
            if is_own && self.ladders.escape_fails(board, head, mover.opponent()) {
                prior.add_losses(2.0 * LADDER)
            } else {
                prior.add_wins(CAPTURE * worth)
            }
        } else if let Some([a, b]) = board.two_liberties(head) {
            for (point, other) in [(a, b), (b, a)] {
                // Running from a point with three empty neighbours always works.
                let may_work = || {
                    !is_own && board.empty_neighbours(other) <= 3 && board.self_atari(point, mover).is_none()
                };
                if self.policy.needs_two_liberties
                    || (may_work() && self.ladders.catches(board, head, point, mover))
                {
                    self.priors[usize::from(point)].add_wins(LADDER);
                }
            }
        }
    }

    /// Dots has far too many points, so only the most promising beside free dots are kept.
    fn list_dots(&mut self, state: &State, found: &mut Vec<(Point, RavePrior)>) {
        let (board, topology, mover) = (state.board(), state.topology(), state.to_move());
        let is_free_dot = |point: Point| board.cell(point).is_stone() && state.holder(point).is_none();
        for point in topology.points().filter(|&point| state.is_open(point)) {
            let (surround, mut prior) =
                (&topology.surrounds()[usize::from(point)], self.priors[usize::from(point)]);
            let dots = |colour| {
                surround.iter().filter(|&&at| board.stone(at) == Some(colour) && is_free_dot(at)).count()
            };
            for &near in surround[..4].iter().filter(|&&near| is_free_dot(near) && topology.sides(near) == 0)
            {
                let weight = if board.stone(near) == Some(mover) { 1.0 } else { 2.0 };
                prior.add_wins(weight * CAPTURE / board.pseudo_liberties(near).max(1) as f32);
            }
            // It takes two dots beside a point for a third to close a loop there.
            for colour in [mover, mover.opponent()].into_iter().filter(|&colour| dots(colour) >= 2) {
                let (taken, lost) = state.capture_counts(colour, Action::Place(point)).unwrap_or_default();
                prior.add_wins(4.0 * CAPTURE * taken.min(4) as f32);
                prior.add_losses(if colour == mover { 10.0 * SELF_ATARI * lost as f32 } else { 0.0 });
            }
            if board.self_atari(point, mover).is_some() {
                prior.add_losses(SELF_ATARI);
            }
            // With nothing else to go by, the middle of the board.
            prior.add_wins(f32::from(self.lines[usize::from(point)]) / 20.0);
            found.push((point, prior));
        }
        found.sort_by(|a, b| (b.1.wins / b.1.playouts).total_cmp(&(a.1.wins / a.1.playouts)));
        found.truncate(DOTS_CANDIDATES);
    }
}

/// Whether one colour holds five points of the ring.
fn is_one_short(board: &Board, ring: &[Point; 6]) -> bool {
    Colour::ALL
        .iter()
        .any(|&colour| ring.iter().filter(|&&point| board.stone(point) == Some(colour)).count() == 5)
}

/// Whether no stone lies within a knight's move, or a little more.
fn is_in_the_open(board: &Board, point: Point) -> bool {
    let topology = board.topology();
    let is_clear = |&near: &Point| {
        board.cell(near) == Cell::WALL
            || (board.is_empty(near)
                && board.empty_neighbours(near) as usize == topology.neighbours(near).len())
    };
    topology.surrounds()[usize::from(point)].iter().all(is_clear)
}
