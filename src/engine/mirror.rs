//! Breaking mirror Go.
//!
//! A search expects the opponent's best reply, so it never finds the lines that only work against a copy. Where a chain
//! meets its own image, the two sides race with equal liberties, and the one who is copied is a move ahead. This reads
//! such races with every reply a copy. The search then picks among their first plays, at a price that grows as long as
//! the copying lasts.

use rustc_hash::FxHashSet;

use crate::go::game::{Action, State};
use crate::go::topology::Point;

/// So many copies in a row are no accident.
const MIN_COPIES: usize = 4;
/// The points that each copy from then on makes it worth risking.
const RISK_PER_COPY: f32 = 1.5;
/// The longest race, in own plays, and the positions that are read for one move.
const LONGEST_RACE: usize = 12;
const MAX_POSITIONS: usize = 20_000;

/// An opponent's habit of answering each play at its image.
pub(super) struct Mirror {
    images: Vec<Point>,
    copies: usize,
}

impl Mirror {
    pub fn detect(state: &State) -> Option<Self> {
        let rules = state.rules();
        if !(rules.has_ordinary_turns() && state.traits().captures_as_go) {
            return None;
        }
        let mut actions = state.recent_actions();
        let pairs: Vec<_> = std::iter::from_fn(|| match (actions.next()?, actions.next()?) {
            ((copier, Action::Place(copy)), (mover, Action::Place(play))) => {
                (mover == state.to_move() && copier != mover).then_some((play, copy))
            }
            _ => None,
        })
        .collect();
        let symmetries = if pairs.len() < MIN_COPIES { Vec::new() } else { state.topology().symmetries() };
        let mirrors = symmetries.into_iter().map(|images| {
            let copies = pairs.iter().take_while(|&&(play, copy)| images[usize::from(play)] == copy).count();
            Self { images, copies }
        });
        mirrors.max_by_key(|mirror| mirror.copies).filter(|mirror| mirror.copies >= MIN_COPIES)
    }

    /// The points that a break may lose to an opponent who stops copying.
    pub fn stake(&self) -> f32 {
        RISK_PER_COPY * (1 + self.copies - MIN_COPIES) as f32
    }

    /// The first plays of the shortest races that capture something which the copies cannot capture back.
    pub fn breaks(&self, state: &State) -> Vec<Action> {
        let topology = state.topology();
        let is_central = |&point: &Point| {
            let (image, near) = (self.image(point), topology.neighbours(point));
            topology.neighbours(image).iter().any(|beside| near.contains(beside) || *beside == point)
        };
        let targets: Vec<Point> = topology.points().filter(is_central).collect();
        let mut race = MirrorRace { mirror: self, state: state.clone(), lost: FxHashSet::default(), read: 0 };
        for length in 1..=LONGEST_RACE {
            let mut plays = Vec::new();
            for &target in &targets {
                race.lost.clear();
                for play in race.plays(target, length) {
                    if !plays.contains(&Action::Place(play)) && race.wins(play, target, length) {
                        plays.push(Action::Place(play));
                    }
                }
            }
            if !plays.is_empty() {
                return plays;
            }
        }
        Vec::new()
    }

    fn image(&self, point: Point) -> Point {
        self.images[usize::from(point)]
    }
}

/// A search with one player, since the other only copies.
struct MirrorRace<'a> {
    mirror: &'a Mirror,
    state: State,
    /// The positions from which the present target cannot be taken in the plays that were left.
    lost: FxHashSet<u64>,
    read: usize,
}

impl MirrorRace<'_> {
    /// What may help to capture on `target` within `length` plays: luring a stone there, taking its chain's liberties,
    /// or playing on their images, which are the liberties of one's own chain.
    fn plays(&self, target: Point, length: usize) -> Vec<Point> {
        let board = self.state.board();
        match board.stone(target) {
            None => vec![self.mirror.image(target)],
            Some(owner) if owner == self.state.to_move() => Vec::new(),
            Some(_) => {
                let liberties = board.liberties_up_to(target, length + 1);
                let images = liberties.iter().map(|&liberty| self.mirror.image(liberty));
                liberties.iter().copied().chain(images).filter(|_| liberties.len() <= length).collect()
            }
        }
    }

    /// Whether `play` begins a race of at most `length` plays that is won.
    fn wins(&mut self, play: Point, target: Point, length: usize) -> bool {
        let (mover, copy) = (self.state.to_move(), Action::Place(self.mirror.image(play)));
        self.read += 1;
        let Ok((taken, 0)) = self.state.capture_counts(mover, Action::Place(play)) else { return false };
        let was_held = !self.state.board().is_empty(target);
        if self.read > MAX_POSITIONS || self.state.play(Action::Place(play)).is_err() {
            return false;
        }
        let taken_back = self.state.capture_counts(mover.opponent(), copy).map(|(stones, _)| stones);
        let wins = if was_held && self.state.board().is_empty(target) {
            taken_back.unwrap_or(0) < taken
        } else if length > 1 && taken_back == Ok(taken) && self.state.play(copy).is_ok() {
            let is_new = self.lost.insert(self.state.board().hash());
            let wins = is_new
                && self.plays(target, length - 1).into_iter().any(|next| self.wins(next, target, length - 1));
            if wins {
                self.lost.remove(&self.state.board().hash());
            }
            self.state.undo();
            wins
        } else {
            false
        };
        self.state.undo();
        wins
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::go::game::Game;

    fn after(rules: &str, moves: &str) -> State {
        let mut state = Game::new(rules.parse().unwrap()).unwrap().state().clone();
        for name in moves.split(' ') {
            state.play(Action::Place(state.topology().point(name).unwrap())).unwrap();
        }
        state
    }

    #[test]
    fn only_a_run_of_copies_up_to_the_last_move_is_noticed() {
        let copies = |moves| Mirror::detect(&after("chinese board=9", moves)).map(|mirror| mirror.copies);
        assert_eq!(copies("E5 C3 G7 C7 G3 B5 H5 E2 E8"), Some(4));
        assert_eq!(copies("E5 C3 G7 C7 G3 B5 H5"), None);
        assert_eq!(copies("E5 C3 G7 C7 G3 B5 H5 E2 E8 A1 A9"), None);
    }

    #[test]
    fn the_breaks_lead_to_a_capture_that_cannot_be_copied() {
        for (rules, moves) in [
            ("chinese board=9", "E5 C3 G7 C7 G3 B5 H5 E2 E8"),
            ("chinese board=13", "D4 K10 D10 K4 C7 L7 G3 G11"),
            ("chinese board=10", "C3 H8 C8 H3 B5 J6 E2 F9"),
        ] {
            let mut state = after(rules, moves);
            let mover = state.to_move();
            let stones = |state: &State, colour| state.board().stones_of(colour).count();
            let start = stones(&state, mover.opponent()) - stones(&state, mover);
            for _ in 0..LONGEST_RACE {
                let Some(mirror) = Mirror::detect(&state) else { break };
                let Some(&play) = mirror.breaks(&state).first() else { break };
                state.play(play).unwrap();
                let copy = Action::Place(mirror.image(play.landings()[0]));
                state.play(copy).or_else(|_| state.play(Action::Pass)).unwrap();
                if stones(&state, mover.opponent()) < stones(&state, mover) + start {
                    break;
                }
            }
            assert!(stones(&state, mover.opponent()) < stones(&state, mover) + start, "{rules}");
        }
    }
}
