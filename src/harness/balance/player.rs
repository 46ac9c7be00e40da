//! The engine as a player in the same process, with play that varies from game to game.
//!
//! Random opening stones would throw away the first player's edge, which is the thing to be measured. So every player
//! varies its own play alike, and only in ways that cost next to nothing.

use std::time::{Duration, Instant};

use crate::engine::{Choice, Engine, MoveRequest};
use crate::go::clock::Timekeeper;
use crate::go::game::{Action, Game};
use crate::go::random::Random;
use crate::harness::matches::match_game::{Forfeit, Player};
use crate::search::Candidate;

/// The opening lasts one action for so many points of the board.
const POINTS_PER_OPENING_ACTION: usize = 5;
/// In the opening, a play may be chosen if it seems to lose no more than this win rate and this lead.
const WIN_RATE_SLACK: f32 = 0.05;
const LEAD_SLACK: f32 = 1.0;
const MEMORY_MB: usize = 64;
/// The visits are chosen so that the time allows about this many games.
const WANTED_GAMES: f64 = 300.0;

pub struct VariedPlayer<'a> {
    engine: Engine,
    visits: u64,
    random: Random,
    stop: &'a (dyn Fn() -> bool + Sync),
}

impl<'a> VariedPlayer<'a> {
    pub fn new(model: &Engine, stop: &'a (dyn Fn() -> bool + Sync)) -> Self {
        let mut engine = model.sibling();
        (engine.options.threads, engine.options.memory_mb) = (1, MEMORY_MB);
        Self { engine, visits: 1, random: Random::new(0), stop }
    }

    /// Forgets the last game, so that each depends on its seed alone.
    pub fn new_game(&mut self, visits: u64, seed: u64) {
        (self.visits, self.random, self.engine.options.seed) = (visits, Random::new(seed), Some(seed));
        self.engine.clear_tree();
    }

    fn choose(&mut self, game: &Game) -> Action {
        let (state, request) = (game.state(), MoveRequest { never_resign: true, ..MoveRequest::default() });
        // From half to one and a half times the visits, which parts games that a fixed number would keep alike.
        let extra = self.random.below(self.visits as usize + 1) as u64;
        self.engine.options.visits = Some(self.visits.div_ceil(2) + extra);
        self.engine.game.clone_from(game);
        let Choice::Play(chosen) = self.engine.choose(state.to_move(), &request, &mut |_| (self.stop)())
        else {
            return Action::Pass;
        };
        let candidates = self.engine.last_report().map_or(&[][..], |report| &report.candidates);
        let is_opening = state.ply() < state.topology().len() / POINTS_PER_OPENING_ACTION;
        let is_play = |candidate: &Candidate| !candidate.action.landings().is_empty();
        let Some(best) = candidates.iter().find(|best| is_opening && best.action == chosen && is_play(best))
        else {
            return chosen;
        };
        let is_near = |other: &&Candidate| {
            other.win_rate + WIN_RATE_SLACK >= best.win_rate && other.lead + LEAD_SLACK >= best.lead
        };
        let near: Vec<_> =
            candidates.iter().filter(is_near).filter(|other| other.visits > 0 && is_play(other)).collect();
        self.random.weighted(&near, |other| other.visits as f32).map_or(chosen, |other| other.action)
    }
}

impl Player for VariedPlayer<'_> {
    fn genmove(&mut self, game: &Game, _: Option<&Timekeeper>) -> Result<(Action, Duration), Forfeit> {
        let started = Instant::now();
        Ok((self.choose(game), started.elapsed()))
    }
}

/// The visits a move, as a power of two, with which a few hundred games take `time` of one thread. It times the first
/// moves of a game.
pub fn affordable_visits(engine: &Engine, time: Duration, stop: &(dyn Fn() -> bool + Sync)) -> u64 {
    let (fewest, most) = if engine.uses_network() { (8, 512) } else { (64, 8192) };
    let (mut player, mut game) = (VariedPlayer::new(engine, stop), engine.game.clone());
    player.new_game(2 * fewest, 0);
    let mut times = Vec::new();
    while times.len() < 9 && !game.state().is_over() && !stop() {
        let started = Instant::now();
        let played = game.play(game.state().to_move(), player.choose(&game));
        times.push(started.elapsed());
        played.expect("the engine's choice is legal");
    }
    // The first move also loads the network.
    let Some(timed @ [_, ..]) = times.get(1..) else { return fewest };
    let visit = timed.iter().sum::<Duration>().as_secs_f64() / (timed.len() as u64 * 2 * fewest) as f64;
    let visits = time.as_secs_f64() / (WANTED_GAMES * game.topology().len() as f64 * visit);
    1 << (visits as u64).clamp(fewest, most).ilog2()
}
