//! When to resign.
//!
//! A search's win rate assumes an opponent who plays as well as it does, and one who was given stones or komi does
//! not. So by default a counted game is given up only when the position itself leaves no room for that opponent's
//! mistakes, however the deficit came about. A user may set a plain threshold instead.

use super::{Engine, Skill};
use crate::go::game::State;
use crate::go::rules::Colour;
use crate::search::Report;

/// Below this win rate, a game is lost against an equal.
const HOPELESS: f32 = 0.03;
/// On a larger board a network's idea of who is winning is too far out to resign by.
const MAX_TRUSTED_POINTS: usize = 29 * 29;
/// The komi of an even game. A further stone is worth twice as much.
const FAIR_KOMI: f32 = 7.0;
/// In moves for each point of the board: White is expected to make up a head start between these two times.
const CATCHING_UP: [f32; 2] = [0.2, 0.6];
/// A person plays on for a while: for this many moves that all look hopeless, to this many moves for each point of the
/// board, and until behind by this many points for each line of it.
const PERSON_S_TURNS: usize = 5;
const PERSON_S_MOVES_PER_POINT: f32 = 0.5;
const PERSON_S_DEFICIT_PER_LINE: f32 = 2.0;

/// What it takes for the engine to give up a game.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resignation {
    /// The win rate below which a game is lost. With `None` the engine judges for itself.
    pub threshold: Option<f32>,
    /// How many of the engine's moves in a row must find the win rate too low.
    pub turns: usize,
    /// The fewest points that it must be behind, if above zero.
    pub deficit: f32,
    /// The fewest moves that the game must have had, for each point of the board.
    pub moves_per_point: f32,
}

impl Default for Resignation {
    fn default() -> Self {
        Self { threshold: None, turns: 1, deficit: 0.0, moves_per_point: 0.0 }
    }
}

/// Black's win rate at each of the engine's moves in one line of play, with that move's ply and line hash.
#[derive(Default)]
pub(super) struct WinRates(Vec<(usize, u64, f32)>);

impl WinRates {
    /// Forgets the moves that did not lead here, so neither `undo` nor a new game needs to be announced.
    pub fn note(&mut self, state: &State, report: &Report) {
        let line: Vec<u64> = state.history_hashes().collect();
        self.0.retain(|&(ply, hash, _)| ply < state.ply() && line[ply] == hash);
        self.0.push((state.ply(), line[state.ply()], report.mover.view_of(report.win_rate)));
    }
}

impl Engine {
    /// The `report` must be the latest that the win rates have noted.
    pub(super) fn is_time_to_resign(&self, state: &State, report: &Report) -> bool {
        let terms = match self.options.skill {
            Skill::FULL => self.options.resignation,
            // A weak level is a sparring partner, whose opponent has earned the count.
            Skill::Level(_) => return false,
            Skill::Rank(_) => self.options.resignation.for_a_person(state),
        };
        terms.is_due(state, report, &self.win_rates, self.uses_network())
    }
}

impl Resignation {
    fn for_a_person(self, state: &State) -> Self {
        if self.threshold.is_some() {
            return self;
        }
        let lines = (state.topology().len() as f32).sqrt();
        Self {
            threshold: None,
            turns: self.turns.max(PERSON_S_TURNS),
            deficit: self.deficit.max(PERSON_S_DEFICIT_PER_LINE * lines),
            moves_per_point: self.moves_per_point.max(PERSON_S_MOVES_PER_POINT),
        }
    }

    fn is_due(&self, state: &State, report: &Report, rates: &WinRates, by_network: bool) -> bool {
        let points = state.topology().len();
        let is_low = |rate| report.mover.view_of(rate) < self.threshold.unwrap_or(HOPELESS);
        let low_turns = rates.0.iter().rev().take_while(|&&(.., rate)| is_low(rate)).count();
        let is_trusted = match (by_network, self.threshold) {
            (true, Some(_)) => true,
            (true, None) => report.visits * self.turns as u64 >= 3 && points <= MAX_TRUSTED_POINTS,
            (false, _) => report.visits >= 50,
        };
        let is_beyond_help = || match self.threshold {
            Some(_) => !may_catch_up(state, report),
            None => is_out_of_reach(state, report),
        };
        state.rules().players == 2
            && is_trusted
            && low_turns >= self.turns
            && state.ply() >= (self.moves_per_point * points as f32) as usize
            && (!state.traits().is_counted
                || (self.deficit == 0.0 || -report.lead >= self.deficit) && is_beyond_help())
    }
}

fn is_out_of_reach(state: &State, report: &Report) -> bool {
    let topology = state.topology();
    // What the engine would gain if every doubt went its way.
    let at_stake: f32 =
        topology.points().map(|point| 1.0 - report.ownership_for(point, report.mover).abs()).sum();
    !state.is_young() && -report.lead > 1.0 + at_stake
}

/// Whether the mover is White, gave a head start, and is not yet well behind the pace that would make it up. Any
/// threshold would otherwise give up a handicap game at the first move.
fn may_catch_up(state: &State, report: &Report) -> bool {
    let stones = state.handicap().saturating_sub(1) as f32;
    let head_start = FAIR_KOMI * (1.0 + 2.0 * stones) - state.compensation() as f32;
    let (age, [first, last]) = (state.ply() as f32 / state.topology().len() as f32, CATCHING_UP);
    let still_owed = head_start * ((last - age) / (last - first)).clamp(0.0, 1.0);
    let slack = 5.0 + 0.15 * head_start;
    report.mover == Colour::White && head_start >= 1.0 && (age <= first || -report.lead < still_owed + slack)
}
