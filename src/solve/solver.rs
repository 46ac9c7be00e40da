//! Closing in on a game's margin, one bid at a time.

use std::sync::Arc;

use super::bid::Bid;
use super::graph::{Exploration, Graph};
use super::ordering::Ordering;
use super::{Solution, Unsolved, final_margin, situation};
use crate::game::{Action, Game, State};
use crate::proof::{self, Contest, Effort, Prover, Table};
use crate::reading::Reader;
use crate::rules::{Colour, Rules};

/// The nodes that each player's bid gets at first, before the other has its turn. Threads and a network join in once
/// they are many.
const FIRST_NODES: i64 = 200;
const NODES_FOR_HELP: i64 = 20_000;
/// The less likely bid still gets one node for each of so many that the other does.
const MOST_DOUBT: i32 = 8;

#[derive(Default)]
pub struct Solver {
    /// The rules under which it has been prepared.
    rules: Option<Rules>,
    exploration: Option<Exploration>,
    graph: Option<Arc<Graph>>,
}

impl Solver {
    /// Has it work on one graph of the whole game, from move to move and game to game, where there is such a graph. That
    /// leaves out how the game came to its position, so a cycle may draw it early.
    pub fn prepare(&mut self, game: &Game) {
        if game.state().traits().reuses_points && self.rules.as_ref() != Some(game.rules()) {
            let exploration = Game::new(game.rules().clone()).ok().as_ref().and_then(Exploration::of);
            *self = Self { rules: Some(game.rules().clone()), exploration, graph: None };
        }
    }

    /// The game's graph, if it has one. `None` in place of that while it is unfinished.
    fn graph(&mut self, game: &Game, effort: &mut Effort) -> Option<Option<Arc<Graph>>> {
        if self.rules.as_ref() != Some(game.rules()) {
            *self = Self { rules: None, exploration: Exploration::of(game), graph: None };
        }
        if let Some(mut exploration) = self.exploration.take() {
            if exploration.advance(effort) {
                self.graph = Some(Arc::new(exploration.finish()));
            } else if !exploration.is_too_large() {
                self.exploration = Some(exploration);
                return None;
            }
        }
        Some(self.graph.clone())
    }

    /// Solves the game as it stands. The `reader`'s network, if it has one, plays games.
    ///
    /// Where dead stones are lifted at the end, `closed` may give the owners of the [`settled`](super::settled) points.
    /// They then count as they are, as do those that a player becomes sure of, which are played on only for a ko threat.
    /// That is far quicker, but overlooks a play that prepares threats.
    pub fn solve(
        &mut self,
        game: &Game,
        closed: &[Option<Colour>],
        reader: &Reader,
        effort: &mut Effort,
    ) -> Result<Solution, Unsolved> {
        let state = game.state();
        if state.rules().colours().len() != 2 {
            return Err(Unsolved::ThreePlayers);
        }
        if state.is_over() {
            return Ok(Solution { margin: final_margin(state, &[]), best: Vec::new() });
        }
        let graph = self.graph(game, effort).ok_or(Unsolved::Stopped)?;
        let mut solution =
            Auction::new(state, graph, closed, reader).solve(effort).ok_or(Unsolved::Stopped)?;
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
        let mut distance = |action: &Action| {
            state.play(*action).ok()?;
            (self.graph.as_ref().and_then(|graph| graph.value(situation(&state))), state.undo())
                .0
                .map(|value| value.distance)
        };
        let least = best.iter().map(&mut distance).min().flatten();
        best.iter().filter(|action| distance(action) == least).copied().collect()
    }
}

/// Both players' provers, one for each thread.
struct Auction<'a> {
    state: &'a State,
    teams: [Vec<Prover<Bid>>; 2],
}

impl<'a> Auction<'a> {
    fn new(state: &'a State, graph: Option<Arc<Graph>>, closed: &[Option<Colour>], reader: &Reader) -> Self {
        let table = Table::new(reader.threads, reader.memory_bytes / 4 * 3);
        let prover = |colour| {
            let mut bid = Bid::new(
                state,
                graph.clone(),
                Ordering::new(state, reader.network.as_ref()),
                if graph.is_none() { closed } else { &[] },
            );
            bid.prover = colour;
            Prover::new(bid, table.clone())
        };
        Self {
            state,
            teams: [Colour::Black, Colour::White]
                .map(|colour| (0..reader.threads).map(|_| prover(colour)).collect()),
        }
    }

    /// Closes in on the margin from both sides, then asks of each action whether it keeps it.
    fn solve(mut self, effort: &mut Effort) -> Option<Solution> {
        let (mut least, mut most) = (f64::NEG_INFINITY, f64::INFINITY);
        let (mut threshold, mover) = (-self.state.compensation(), self.state.to_move());
        let (mut stride, mut latest) = (0.0, None);
        while least < most {
            let (winner, margin) = self.settle(threshold, effort)?;
            // A proof seldom gives more than was asked, so a player who keeps winning bids in ever longer strides.
            stride = if latest.replace(winner) == Some(winner) { 2.0 * stride + 1.0 } else { 0.0 };
            match winner {
                Colour::Black => (least, threshold) = (margin, (margin + stride).next_up().min(most)),
                _ => (most, threshold) = (margin, (margin - stride).max(least.next_up())),
            }
        }
        let (threshold, mut best) =
            (if mover == Colour::Black { least } else { least.next_up() }, Vec::new());
        let mut actions = self.teams[0][0].contest.actions();
        actions.retain(|&mut action| self.state.check(action).is_ok());
        actions.sort_unstable();
        for action in actions {
            let like = self.teams[0][0].contest.representative(action);
            let keeps = if like == action {
                self.bids().for_each(|bid| drop(bid.enter(action)));
                let winner = self.settle(threshold, effort)?.0;
                self.bids().for_each(Bid::leave);
                winner == mover
            } else {
                best.contains(&like)
            };
            best.extend(keeps.then_some(action));
        }
        Some(Solution { margin: least + 0.0, best })
    }

    fn bids(&mut self) -> impl Iterator<Item = &mut Bid> {
        self.teams.iter_mut().flatten().map(|prover| &mut prover.contest)
    }

    /// Lets each player in turn look ever longer for a proof. Gives the winner, and the margin that is forced.
    fn settle(&mut self, threshold: f64, effort: &mut Effort) -> Option<(Colour, f64)> {
        self.bids().for_each(|bid| (bid.threshold, bid.keys_by_way) = (threshold, false));
        self.teams.iter_mut().flatten().for_each(Prover::restart);
        let mut allowed = FIRST_NODES;
        while !effort.is_spent() {
            self.bids().for_each(|bid| bid.ordering.is_guided = allowed >= NODES_FOR_HELP);
            let least = self.teams[0][0].depth().min(self.teams[1][0].depth());
            for team in &mut self.teams {
                // A bid that goes deep so cheaply is being refuted.
                let doubt =
                    if team[0].is_exhausted() { MOST_DOUBT } else { MOST_DOUBT.min(team[0].depth() / least) };
                let allowed = allowed / i64::from(doubt);
                let (limits, threads) = (*effort, if allowed < NODES_FOR_HELP { 1 } else { team.len() });
                let mut left = allowed;
                let proof = proof::together(&mut team[..threads], &mut left, &|| limits.is_late());
                effort.nodes -= (allowed - left).max(FIRST_NODES / 10);
                if let Some((grounds, _)) = proof {
                    log::debug!(
                        "{} forces {}, in a turn of {allowed} nodes",
                        team[0].contest.prover,
                        grounds.margin
                    );
                    return Some((team[0].contest.prover, grounds.margin));
                }
            }
            if self.teams.iter().all(|team| team[0].is_exhausted()) && !self.teams[0][0].contest.keys_by_way {
                self.bids().for_each(|bid| bid.keys_by_way = true);
                self.teams.iter_mut().flatten().for_each(Prover::restart);
            }
            log::trace!(
                "depths {:?} after turns of {allowed} nodes",
                self.teams.each_ref().map(|team| team[0].depth())
            );
            allowed = (allowed + allowed / 4).min(effort.nodes);
        }
        None
    }
}
