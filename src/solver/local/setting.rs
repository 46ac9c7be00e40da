//! What a fight takes from the game round it, and what a proof in the fight is worth in that game.
//!
//! A [`Fight`] is always played as Go is, without suicide and without a history. Where the game differs, a proof counts for less.

use super::{Certainty, Fight, KoRules, Question, Region, Set, Side};
use crate::go::board::Board;
use crate::go::game::{Action, Illegal, State};
use crate::go::rules::Colour;
use crate::go::tactics::benson::pass_alive;
use crate::go::tactics::unconditional::pass_alive_in;
use crate::go::topology::Point;

pub struct FightSetting {
    pub board: Board,
    kos: KoRules,
    alive: Vec<Option<Colour>>,
    /// The plays that the starter may not make, and whether that is for repeating a position.
    refusals: Vec<(Point, bool)>,
    /// Where a fight could bring back a position of the game, if that matters: by playing on a point that has lost a stone,
    /// or by taking the latest stone off.
    historic: Vec<Point>,
    most: Certainty,
}

impl Certainty {
    /// The most that a proof by Go's rules is worth in this game.
    pub fn most_in(state: &State) -> Self {
        let has_extra_stones =
            state.stones_left() > 1 || state.rules().paired || state.may_pair(Colour::Black);
        match state.rules() {
            rules if has_extra_stones || !rules.has_ordinary_fights() => Self::Estimated,
            rules if rules.suicide => Self::Local,
            _ => Self::Proved,
        }
    }
}

impl FightSetting {
    /// For a fight that `starter` begins now.
    pub fn in_play(state: &State, starter: Colour) -> Self {
        let (board, rules) = (state.board(), state.rules());
        let refusal = |&point: &Point| {
            let cause = state.capture_counts(starter, Action::Place(point)).err()?;
            Some((point, matches!(cause, Illegal::Repeats { .. })))
        };
        let plies = (1..=state.ply()).filter(|_| rules.ko.is_superko() || rules.cycle.ends_the_game());
        let mut changes: Vec<_> =
            plies.map(|ply| state.replaced_at(ply)).filter(|changes| !changes.is_empty()).collect();
        let latest = changes.pop().unwrap_or_default();
        let emptied = changes.into_iter().flatten().filter(|(_, old)| old.is_some());
        Self {
            board: board.clone(),
            kos: KoRules::in_play(rules),
            alive: pass_alive_in(state),
            refusals: board.empties().iter().filter_map(refusal).collect(),
            historic: emptied.chain(latest).map(|&(point, _)| point).collect(),
            most: Certainty::most_in(state),
        }
    }

    /// For hypothetical play, after a game has ended.
    pub fn after_play(board: &Board, kos: KoRules) -> Self {
        let (alive, (refusals, historic)) = (pass_alive(board, false), Default::default());
        Self { board: board.clone(), kos, alive, refusals, historic, most: Certainty::Proved }
    }

    pub(super) fn fight(&self, region: Region, question: &Question) -> Fight {
        let mut fight = Fight::new(region, question, self.kos);
        self.refusals.iter().for_each(|&(point, repeats)| fight.refuse(point, repeats));
        fight
    }

    pub(super) fn is_pass_alive(&self, point: Point) -> bool {
        self.board.stone(point).is_some_and(|colour| self.alive[usize::from(point)] == Some(colour))
    }

    /// What a proof for `prover` with this relevance `zone` is worth.
    pub(super) fn certainty(&self, fight: &Fight, prover: Side, zone: Set) -> Certainty {
        let region = &fight.region;
        let is_sound = |&point: &Point| {
            let is_opponents = self.board.stone(point) == Some(fight.question.colour_of(prover.other()));
            is_opponents || self.is_pass_alive(point) || region.vertex(point).is_some()
        };
        let stands_alone = |point| {
            !self.historic.contains(&point) && self.board.topology().neighbours(point).iter().all(is_sound)
        };
        let is_whole = region.merged & zone == 0 && region.points_of(zone).all(stands_alone);
        self.most.min(if is_whole { Certainty::Proved } else { Certainty::Local })
    }
}
