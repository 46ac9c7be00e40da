//! Finds a game's margin by a series of null-window searches, each of which proves a bound on it.

use std::sync::Arc;

use super::margin_game::MarginGame;
use super::move_ordering::MoveOrdering;
use super::tablebase::{Tablebase, TablebaseBuilder};
use super::{GameValue, Unsolved, final_margin};
use crate::go::game::{Action, Game, State};
use crate::go::rules::{Colour, Rules};
use crate::solver::local::SolverConfig;
use crate::solver::prover::{self, Effort, ProofGame, ProofTable, Prover};

/// The nodes that each player's prover gets at first, before the other has its turn. Threads and a network join in from the
/// second figure on.
const FIRST_NODES: i64 = 200;
const NODES_FOR_HELP: i64 = 20_000;
/// The less likely claim still gets one node for each of so many that the other does.
const MAX_NODE_RATIO: i32 = 8;

#[derive(Default)]
pub struct ExactSolver {
    /// The rules under which it has been prepared.
    rules: Option<Rules>,
    builder: Option<TablebaseBuilder>,
    tablebase: Option<Arc<Tablebase>>,
}

impl ExactSolver {
    /// Starts on one tablebase of the whole game, where there can be one, which is kept from move to move and game to game.
    /// It leaves out how the game came to its position, so a cycle may draw the game early.
    pub fn prepare(&mut self, game: &Game) {
        if game.state().traits().reuses_points && self.rules.as_ref() != Some(game.rules()) {
            let builder = Game::new(game.rules().clone()).ok().as_ref().and_then(TablebaseBuilder::of);
            *self = Self { rules: Some(game.rules().clone()), builder, tablebase: None };
        }
    }

    /// Works on the tablebase. `None` while it is unfinished, and `Some(None)` if the game has none.
    fn tablebase(&mut self, game: &Game, effort: &mut Effort) -> Option<Option<Arc<Tablebase>>> {
        if self.rules.as_ref() != Some(game.rules()) {
            *self = Self { rules: None, builder: TablebaseBuilder::of(game), tablebase: None };
        }
        if let Some(mut builder) = self.builder.take() {
            if builder.advance(effort) {
                self.tablebase = Some(Arc::new(builder.finish()));
            } else if !builder.is_too_large() {
                self.builder = Some(builder);
                return None;
            }
        }
        Some(self.tablebase.clone())
    }

    /// Solves the game as it stands. A network in the `config` must be one that plays this game.
    ///
    /// Where dead stones are lifted at the end, `closed` may give the owners of the [`settled`](super::settled) points.
    /// They then count as they are, as do those that a player becomes sure of, which are played on only for a ko threat.
    /// That is far quicker, but overlooks a play that prepares threats.
    pub fn solve(
        &mut self,
        game: &Game,
        closed: &[Option<Colour>],
        config: &SolverConfig,
        effort: &mut Effort,
    ) -> Result<GameValue, Unsolved> {
        let state = game.state();
        if state.rules().colours().len() != 2 {
            return Err(Unsolved::ThreePlayers);
        }
        if state.is_over() {
            return Ok(GameValue { margin: final_margin(state, &[]), best: Vec::new() });
        }
        let tablebase = self.tablebase(game, effort).ok_or(Unsolved::Stopped)?;
        let mut solution =
            MarginSearch::new(state, tablebase, closed, config).solve(effort).ok_or(Unsolved::Stopped)?;
        // A swap changes nothing on the board, so it is right exactly when Black's side is no worse.
        if state.check(Action::Swap).is_ok() {
            let gain = -solution.margin * f64::from(state.to_move().sign());
            solution.best.retain(|_| gain <= 0.0);
            solution.best.extend((gain >= 0.0).then_some(Action::Swap));
        }
        Ok(solution)
    }

    /// Of a winner's `best` actions, those that end the game soonest, if that is known. Others may go round for ever.
    pub fn quickest(&self, state: &State, best: &[Action]) -> Vec<Action> {
        let mut state = state.clone();
        let mut distance =
            |&action: &Action| Some(self.tablebase.as_ref()?.value_after(&mut state, action)?.distance);
        let least = best.iter().map(&mut distance).min().flatten();
        best.iter().filter(|action| distance(action) == least).copied().collect()
    }
}

/// Both players' provers, one for each thread.
struct MarginSearch<'a> {
    state: &'a State,
    provers: [Vec<Prover<MarginGame>>; 2],
}

impl<'a> MarginSearch<'a> {
    fn new(
        state: &'a State,
        tablebase: Option<Arc<Tablebase>>,
        closed: &[Option<Colour>],
        config: &SolverConfig,
    ) -> Self {
        let table = ProofTable::new(config.threads, config.memory_bytes / 4 * 3);
        let prover = |colour| {
            let mut claim = MarginGame::new(
                state,
                tablebase.clone(),
                MoveOrdering::new(state, config.network.as_ref()),
                if tablebase.is_none() { closed } else { &[] },
            );
            claim.prover = colour;
            Prover::new(claim, table.clone())
        };
        Self {
            state,
            provers: [Colour::Black, Colour::White]
                .map(|colour| (0..config.threads).map(|_| prover(colour)).collect()),
        }
    }

    /// Closes in on the margin from both sides, then asks of each action whether it keeps it.
    fn solve(mut self, effort: &mut Effort) -> Option<GameValue> {
        let (mut least, mut most) = (f64::NEG_INFINITY, f64::INFINITY);
        let (mut threshold, mover) = (-self.state.compensation(), self.state.to_move());
        let (mut stride, mut latest) = (0.0, None);
        while least < most {
            let (winner, margin) = self.test_threshold(threshold, effort)?;
            // A proof seldom gives more than was asked, so the threshold moves in longer strides while one player keeps winning.
            stride = if latest.replace(winner) == Some(winner) { 2.0 * stride + 1.0 } else { 0.0 };
            match winner {
                Colour::Black => (least, threshold) = (margin, (margin + stride).next_up().min(most)),
                _ => (most, threshold) = (margin, (margin - stride).max(least.next_up())),
            }
        }
        let (threshold, mut best) =
            (if mover == Colour::Black { least } else { least.next_up() }, Vec::new());
        let mut actions = self.provers[0][0].game.actions();
        actions.retain(|&mut action| self.state.check(action).is_ok());
        actions.sort_unstable();
        for action in actions {
            let like = self.provers[0][0].game.representative(action);
            let keeps = if like == action {
                self.games().for_each(|claim| drop(claim.make_move(action)));
                let winner = self.test_threshold(threshold, effort)?.0;
                self.games().for_each(MarginGame::unmake_move);
                winner == mover
            } else {
                best.contains(&like)
            };
            best.extend(keeps.then_some(action));
        }
        Some(GameValue { margin: least + 0.0, best })
    }

    fn games(&mut self) -> impl Iterator<Item = &mut MarginGame> {
        self.provers.iter_mut().flatten().map(|prover| &mut prover.game)
    }

    /// Lets each player in turn look ever longer for a proof. Gives the winner, and the margin that is forced.
    fn test_threshold(&mut self, threshold: f64, effort: &mut Effort) -> Option<(Colour, f64)> {
        self.games().for_each(|claim| (claim.threshold, claim.keys_by_path) = (threshold, false));
        self.provers.iter_mut().flatten().for_each(Prover::restart);
        let mut allowed = FIRST_NODES;
        while !effort.is_spent() {
            self.games().for_each(|claim| claim.ordering.is_guided = allowed >= NODES_FOR_HELP);
            let least = self.provers[0][0].depth().min(self.provers[1][0].depth());
            for provers in &mut self.provers {
                // A claim whose search goes deep so cheaply is being refuted.
                let ratio = if provers[0].is_exhausted() {
                    MAX_NODE_RATIO
                } else {
                    MAX_NODE_RATIO.min(provers[0].depth() / least)
                };
                let allowed = allowed / i64::from(ratio);
                let (limits, threads) = (*effort, if allowed < NODES_FOR_HELP { 1 } else { provers.len() });
                let mut left = allowed;
                let proof = prover::run_parallel(&mut provers[..threads], &mut left, &|| limits.is_late());
                effort.nodes -= (allowed - left).max(FIRST_NODES / 10);
                if let Some((grounds, _)) = proof {
                    log::debug!(
                        "{} forces {}, in a turn of {allowed} nodes",
                        provers[0].game.prover,
                        grounds.margin
                    );
                    return Some((provers[0].game.prover, grounds.margin));
                }
            }
            if self.provers.iter().all(|provers| provers[0].is_exhausted())
                && !self.provers[0][0].game.keys_by_path
            {
                self.games().for_each(|claim| claim.keys_by_path = true);
                self.provers.iter_mut().flatten().for_each(Prover::restart);
            }
            log::trace!(
                "depths {:?} after turns of {allowed} nodes",
                self.provers.each_ref().map(|provers| provers[0].depth())
            );
            allowed = (allowed + allowed / 4).min(effort.nodes);
        }
        None
    }
}
