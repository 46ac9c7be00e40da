//! The heavy playout policy: answer the latest moves locally if they call for it, or else play anywhere sensible.

use super::game::PlayoutGame;
use crate::go::board::{Board, Cell, Points};
use crate::go::game::State;
use crate::go::random::Random;
use crate::go::rules::Colour;
use crate::go::tactics::eyes::{is_eye, is_killing_sacrifice, vital_point};
use crate::go::tactics::ladder::counter_captures;
use crate::go::tactics::patterns::{PATTERNS, PatternTable, saves_bridge};
use crate::go::topology::Point;

// How often each kind of reply is looked for, in percent. Leaving some to chance keeps playouts varied.
const ATARIS: usize = 90;
const LIBERTY_FIGHTS: usize = 50;
const VITAL_POINTS: usize = 80;
const PATTERNS_AT_LAST: usize = 90;
const PATTERNS_AT_PREVIOUS: usize = 50;
/// Dots is far too long to play out, and its fights are local, so it is counted after this many moves.
const DOTS_HORIZON: usize = 40;

/// The latest two points played, the latest first, with the wall for a pass.
pub(super) fn recent_points(state: &State) -> [Point; 2] {
    let wall = state.topology().wall();
    let passes_close_turns = state.traits().jumps;
    let landings = state.recent_actions().take(4).map(|(_, action)| action.landings().first().copied());
    let mut points =
        landings.filter(|point| point.is_some() || !passes_close_turns).map(|point| point.unwrap_or(wall));
    [points.next().unwrap_or(wall), points.next().unwrap_or(wall)]
}

/// Which of Go's heuristics suit a game.
#[derive(Clone, Copy)]
pub(super) struct PlayoutPolicy {
    /// Whether chains are lost for want of liberties, so that ataris matter.
    pub liberties_matter: bool,
    /// Whether even one stone is too much to give up.
    pub no_sacrifice: bool,
    /// Whether a chain is already lost when one liberty is left.
    pub needs_two_liberties: bool,
    pub patterns: Option<&'static PatternTable>,
    /// Whether the board is made of triangles.
    pub bridges: bool,
    pub encloses: bool,
    max_moves: usize,
}

impl PlayoutPolicy {
    pub fn new(state: &State) -> Self {
        let (rules, traits, topology) = (state.rules(), state.traits(), state.topology());
        let liberties_matter = traits.ataris_matter;
        let has_patterns = !topology.surrounds().is_empty() && rules.players == 2 && liberties_matter;
        Self {
            liberties_matter,
            no_sacrifice: traits.wins_by_capture || traits.encloses,
            needs_two_liberties: traits.least_liberties > 1,
            patterns: has_patterns.then(|| &*PATTERNS),
            bridges: topology.quads().is_empty(),
            encloses: traits.encloses,
            max_moves: if traits.encloses { DOTS_HORIZON } else { 3 * topology.len() + 10 },
        }
    }

    /// Plays until the game ends or has gone on too long, noting who first plays each point.
    #[inline]
    pub fn play_out(
        &self,
        game: &mut impl PlayoutGame,
        mut recent: [Point; 2],
        first: &mut [Option<Colour>],
        random: &mut Random,
    ) {
        let wall = game.board().topology().wall();
        for _ in 0..self.max_moves {
            if game.is_over() {
                break;
            }
            let mover = game.mover();
            if game.try_special(recent[0], random) {
                continue;
            }
            let played =
                self.reply(game, recent, random).or_else(|| self.play_anywhere(game, recent, random));
            match played {
                Some(point) => first[usize::from(point)] = first[usize::from(point)].or(Some(mover)),
                None => game.pass_or_play(random),
            }
            recent = [played.unwrap_or(wall), recent[0]];
        }
    }

    #[inline]
    fn reply(
        &self,
        game: &mut impl PlayoutGame,
        [last, before]: [Point; 2],
        random: &mut Random,
    ) -> Option<Point> {
        if !game.board().cell(last).is_stone() {
            return None;
        }
        let mover = game.mover();
        let (mut found, mut dice) = (Points::new(), random.dice());
        macro_rules! attempt {
            ($chance:expr, $find:expr) => {
                if dice.percent($chance) {
                    $find;
                    if !found.is_empty()
                        && let Some(point) = self.play_one_of(game, &mut found, random)
                    {
                        return Some(point);
                    }
                }
            };
        }
        if self.liberties_matter {
            attempt!(if self.no_sacrifice { 100 } else { ATARIS }, {
                answer_ataris(game.board(), last, mover, &mut found);
                if found.is_empty() && game.board().cell(before).is_stone() {
                    answer_ataris(game.board(), before, mover, &mut found);
                }
            });
            attempt!(
                if self.needs_two_liberties { 100 } else { LIBERTY_FIGHTS },
                fight_for_liberties(game.board(), last, mover, &mut found)
            );
            attempt!(VITAL_POINTS, find_vital_points(game.board(), last, mover, &mut found));
        }
        attempt!(PATTERNS_AT_LAST, self.find_patterns(game.board(), last, mover, &mut found));
        if game.board().cell(before).is_stone() {
            attempt!(PATTERNS_AT_PREVIOUS, self.find_patterns(game.board(), before, mover, &mut found));
        }
        None
    }

    /// The empty points round `stone` that match a 3x3 pattern or save a bridge.
    #[inline]
    fn find_patterns(&self, board: &Board, stone: Point, mover: Colour, found: &mut Points) {
        let topology = board.topology();
        if let Some(patterns) = self.patterns {
            let surround = &topology.surrounds()[usize::from(stone)];
            let mut empties =
                surround.iter().rev().fold(0u32, |bits, &near| bits << 1 | u32::from(board.is_empty(near)));
            while empties != 0 {
                let point = surround[empties.trailing_zeros() as usize % 8];
                empties &= empties - 1;
                if patterns.matches(board, &topology.surrounds()[usize::from(point)]) {
                    found.push(point);
                }
            }
        } else if self.bridges && board.cell(stone).is_enemy_of(mover) {
            let near = topology.neighbours(stone).iter();
            found.extend(
                near.copied()
                    .filter(|&point| board.is_empty(point) && saves_bridge(board, stone, point, mover)),
            );
        }
    }

    /// Plays one of the points that is no self-atari, and leaves the list empty if there is none.
    fn play_one_of(
        &self,
        game: &mut impl PlayoutGame,
        points: &mut Points,
        random: &mut Random,
    ) -> Option<Point> {
        while !points.is_empty() {
            let point = points.swap_remove(random.below(points.len()));
            let is_safe = !self.liberties_matter || game.board().self_atari(point, game.mover()).is_none();
            if is_safe && !is_eye(game.board(), point, game.mover()) && game.try_place(point) {
                return Some(point);
            }
        }
        None
    }

    /// Whether a play neither fills an eye nor throws stones away to no purpose.
    #[inline(always)]
    pub fn is_sensible(&self, board: &Board, point: Point, mover: Colour) -> bool {
        if board.empty_neighbours(point) > 1 {
            return true;
        }
        if is_eye(board, point, mover) {
            return false;
        }
        match board.self_atari(point, mover).filter(|_| self.liberties_matter) {
            Some(size) => {
                !self.no_sacrifice && (size == 1 || is_killing_sacrifice(board, point, mover, size))
            }
            None => true,
        }
    }

    #[inline]
    fn play_anywhere(
        &self,
        game: &mut impl PlayoutGame,
        recent: [Point; 2],
        random: &mut Random,
    ) -> Option<Point> {
        if self.encloses
            && let Some(point) = self.play_nearby(game, recent, random)
        {
            return Some(point);
        }
        let mover = game.mover();
        for untried in (0..game.board().empties().len()).rev() {
            let slot = random.below(untried + 1);
            let (board, point) = (game.board(), game.board().empty_at(slot));
            let is_wanted = self.is_sensible(board, point, mover)
                || (game.is_immune(point) && !is_eye(board, point, mover));
            if is_wanted && game.try_place(point) {
                return Some(point);
            }
            game.swap_empties(slot, untried);
        }
        None
    }

    /// Takes a short random walk from one of the latest dots, and plays on the first point that will do.
    fn play_nearby(
        &self,
        game: &mut impl PlayoutGame,
        recent: [Point; 2],
        random: &mut Random,
    ) -> Option<Point> {
        let mut point = recent[random.below(2)];
        for _ in 0..12 {
            let (board, surrounds) = (game.board(), game.board().topology().surrounds());
            let next = surrounds.get(usize::from(point))?[random.below(8)];
            if board.cell(next) != Cell::WALL {
                point = next;
                if board.is_empty(point)
                    && self.is_sensible(board, point, game.mover())
                    && game.try_place(point)
                {
                    return Some(point);
                }
            }
        }
        None
    }
}

/// Captures and escapes for the chains in atari on and beside `stone`.
#[inline]
fn answer_ataris(board: &Board, stone: Point, mover: Colour, found: &mut Points) {
    if board.in_atari(stone) {
        answer_atari(board, stone, mover, found);
    }
    for near in board.neighbours_in_atari(board.topology(), stone) {
        answer_atari(board, near, mover, found);
    }
}

fn answer_atari(board: &Board, chain: Point, mover: Colour, found: &mut Points) {
    let known = found.len();
    if board.cell(chain) == Cell::of(mover) {
        counter_captures(board, chain, mover, found);
    }
    if found.len() == known
        && let Some(liberty) = board.last_liberty(chain)
    {
        found.push(liberty);
    }
}

/// For chains of two liberties, the last stone's and the mover's beside it: the liberties that the chain could
/// grow from. Taking one ataris the enemy's chain, or rescues one's own.
#[inline]
fn fight_for_liberties(board: &Board, last: Point, mover: Colour, found: &mut Points) {
    let topology = board.topology();
    let mut consider = |chain: Point| {
        let Some([a, b]) = board.two_liberties(chain) else { return };
        for (point, other) in [(a, b), (b, a)] {
            let near = topology.neighbours(point);
            let new_liberties = board.empty_neighbours(point) - u32::from(near.contains(&other));
            let is_help = |&friend: &Point| {
                board.cell(friend) == board.cell(chain)
                    && board.chain(friend) != board.chain(chain)
                    && board.pseudo_liberties(friend) > 2
            };
            if new_liberties >= 2 || near.iter().any(is_help) {
                found.push(point);
            }
        }
    };
    consider(last);
    for &near in topology.neighbours(last) {
        if board.cell(near) == Cell::of(mover) {
            consider(near);
        }
    }
}

/// The vital points of the eye spaces that the last stone has just closed.
#[inline]
fn find_vital_points(board: &Board, last: Point, mover: Colour, found: &mut Points) {
    let Some(owner) = board.stone(last).filter(|&owner| owner != mover) else { return };
    // A lone stone in the open has closed nothing.
    if board.chain_size(last) == 1 && board.pseudo_liberties(last) > 1 {
        return;
    }
    for &near in board.topology().neighbours(last) {
        if board.is_empty(near) & (1..=2).contains(&board.empty_neighbours(near))
            && let Some(point) = vital_point(board, near, owner)
        {
            found.push(point);
        }
    }
}
