//! Solves one fight: a search estimates the result, and the prover tries to prove that estimate.

use std::fmt;
use std::sync::Arc;

use super::bitboard::Set;
use super::evaluator::NODES_PER_EVAL;
use super::{Claim, Fight, FightEvaluator, FightSearch, Grade, LifeGame, Move, Position, RatedMove, Side};
use crate::go::board::Board;
use crate::go::tactics::benson::pass_alive;
use crate::go::topology::Point;
use crate::network::graph::GraphNetwork;
use crate::solver::prover::{self, Effort, ProofTable, Prover};

/// The visits of the first round and of the longest, and those between two looks at the clock.
const ROUNDS: [u32; 2] = [12, 600];
const VISITS_AT_ONCE: u32 = 16;
/// A problem's answer often looks wrong, so the root's priors are flattened by raising them to this power.
const ROOT_PRIOR_POWER: f32 = 0.5;

/// What a solver may use. The network only orders moves and makes estimates.
#[derive(Clone)]
pub struct SolverConfig {
    pub network: Option<Arc<GraphNetwork>>,
    pub threads: usize,
    pub memory_bytes: usize,
}

/// How far a verdict can be trusted, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Certainty {
    Estimated,
    /// Proved, if the chains that reach out of the region are safe.
    Local,
    Proved,
}

impl fmt::Display for Certainty {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(["estimated", "local", "proved"][*self as usize])
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub grade: Grade,
    /// For the owner, from 0 to 1. It is the grade's own value, unless it is estimated.
    pub value: f32,
    pub best: Move,
    pub certainty: Certainty,
    /// The worst and the best grade that have not been disproved.
    pub bounds: [Grade; 2],
}

pub struct LocalSolver {
    pub fight: Arc<Fight>,
    board: Board,
    estimate: FightSearch,
    /// One for each thread. The first one's evaluator also serves the estimate.
    provers: Vec<Prover<LifeGame>>,
    table: Arc<ProofTable<Move, Set>>,
    /// What the provers are working on.
    task: Option<(Position, Claim)>,
    config: SolverConfig,
}

impl LocalSolver {
    pub fn new(config: &SolverConfig, board: &Board, fight: Fight) -> Self {
        let (table, estimate) = (
            ProofTable::new(config.threads, config.memory_bytes / 2),
            FightSearch::new(config.memory_bytes / 3),
        );
        let (fight, board, config) = (Arc::new(fight), board.clone(), config.clone());
        let mut solver = Self { fight, board, estimate, provers: Vec::new(), table, task: None, config };
        solver.add_prover();
        solver
    }

    fn add_prover(&mut self) {
        let evaluator = FightEvaluator::new(self.config.network.as_ref(), &self.board, &self.fight);
        let game = LifeGame::new(self.fight.clone(), Claim::outright(Side::Owner), Some(evaluator));
        self.provers.push(Prover::new(game, self.table.clone()));
    }

    fn evaluator(prover: &mut Prover<LifeGame>) -> &mut FightEvaluator {
        prover.game.evaluator.as_mut().expect("a solver's games have evaluators")
    }

    /// The value for the owner after up to so many more `visits`.
    pub fn estimate(&mut self, position: &Position, visits: u32, effort: &mut Effort) -> f32 {
        let mut left = visits;
        loop {
            let now = if effort.is_spent() { 0 } else { left.min(VISITS_AT_ONCE) };
            let evaluator = Self::evaluator(&mut self.provers[0]);
            let (value, is_open) = self.estimate.search(&self.fight, evaluator, position, now, |_, prior| {
                libm::powf(prior, ROOT_PRIOR_POWER)
            });
            (left, effort.nodes) = (left - now, effort.nodes - i64::from(now) * NODES_PER_EVAL);
            if now == 0 || left == 0 || !is_open {
                return value;
            }
        }
    }

    /// The moves that have been estimated, the best first.
    pub fn moves(&self, position: &Position) -> Vec<RatedMove> {
        self.estimate.moves(position)
    }

    /// The grade that an estimated `value` stands for.
    pub fn grade(&self, position: &Position, value: f32) -> Grade {
        // Without a network every estimate is one half, and only proofs narrow it.
        if self.config.network.is_some() {
            self.estimate.grade(position, value)
        } else {
            Grade::nearest(value)
        }
    }

    /// Carries on with a claim for so many `nodes`. A proof comes with the prover's first move, if it needs one.
    fn prove(
        &mut self,
        position: &Position,
        claim: Claim,
        nodes: i64,
        effort: &mut Effort,
    ) -> Option<(Option<Move>, Certainty)> {
        // Starting threads takes longer than most proofs.
        while self.provers.len() < self.config.threads && nodes > 100 * NODES_PER_EVAL {
            self.add_prover();
            self.task = None;
        }
        let is_new = self.task.replace((*position, claim)) != Some((*position, claim));
        for prover in &mut self.provers {
            if self.config.network.is_some() {
                self.estimate.export_to(Self::evaluator(prover));
            }
            if is_new {
                prover.game.reset(*position, claim);
                prover.restart();
            }
        }
        let (allowed, limits) = (nodes.min(effort.nodes), *effort);
        let mut left = allowed;
        let proof = prover::run_parallel(&mut self.provers, &mut left, &|| limits.is_late());
        effort.nodes -= (allowed - left).max(1);
        let (zone, first) = proof?;
        let (region, alive) = (&self.fight.region, pass_alive(&self.board, false));
        let is_sound = |&point: &Point| match self.board.stone(point) {
            _ if region.vertex(point).is_some() => true,
            Some(colour) => {
                self.fight.question.side_of(colour) != claim.side || alive[usize::from(point)] == Some(colour)
            }
            None => false,
        };
        let mut beside = region.points_of(zone).flat_map(|point| self.board.topology().neighbours(point));
        Some((
            first,
            if region.merged & zone == 0 && beside.all(is_sound) {
                Certainty::Proved
            } else {
                Certainty::Local
            },
        ))
    }

    /// Works until it has proved the grade, or the effort is spent.
    pub fn decide(&mut self, position: &Position, effort: &mut Effort) -> Verdict {
        let (mover, mut visits) = (position.mover, ROUNDS[0]);
        // What each side is known to be able to force.
        let mut sure = Side::BOTH.map(|side| position.at_best(side.other()));
        let (mut certainty, mut proved_move) = (Certainty::Proved, None);
        for round in 1.. {
            let overall = self.estimate(position, visits, effort);
            let best = self.moves(position).first().copied();
            let value =
                best.and_then(|best| best.value).unwrap_or(overall).clamp(sure[0].value(), sure[1].value());
            let grade = self.grade(position, value).clamp(sure[0], sure[1]);
            let is_sure = |side: Side| sure[side as usize] == grade;
            let best =
                proved_move.filter(|_| is_sure(mover)).or(best.map(|best| best.choice)).unwrap_or(Move::Pass);
            // To prove that a seki is no better would take every move on the board, and the stones live either way.
            if is_sure(Side::Owner)
                && (is_sure(Side::Attacker) || grade == Grade::Seki && self.config.network.is_some())
            {
                return Verdict { grade, value: grade.value(), best, certainty, bounds: [grade; 2] };
            }
            if effort.is_spent() {
                return Verdict { grade, value, best, certainty: Certainty::Estimated, bounds: sure };
            }
            let side = if grade == Grade::Seki && !is_sure(Side::Owner) {
                Side::Owner
            } else if is_sure(mover) {
                mover.other()
            } else {
                mover
            };
            let likely = Claim { side, grade };
            let is_confident = (value - grade.value()).abs() < 0.06 && self.config.network.is_some();
            let denial = likely.denial().filter(|_| round % if is_confident { 6 } else { 2 } == 0);
            let (claim, nodes) = (denial.unwrap_or(likely), i64::from(visits) * NODES_PER_EVAL);
            let nodes = if is_confident || self.config.network.is_none() { 3 * nodes } else { nodes / 2 };
            if let Some((first, found)) = self.prove(position, claim, nodes, effort) {
                (sure[claim.side as usize], certainty) = (claim.grade, certainty.min(found));
                proved_move = if claim.side == mover { first } else { proved_move };
            }
            visits = (visits * 3 / 2).min(ROUNDS[1]);
        }
        unreachable!("the rounds end with the effort")
    }

    /// The principal variation from a position whose `grade` is known, of at most so many moves.
    pub fn line(&mut self, position: &Position, grade: Grade, most: usize, effort: &mut Effort) -> Vec<Move> {
        let (mut line, mut position, mut seen) = (Vec::new(), *position, Vec::new());
        while line.len() < most && self.fight.ending(&position).is_none() && !seen.contains(&position) {
            // A line that nobody has looked at would be worthless, so this much is always spent.
            self.estimate(&position, ROUNDS[0], &mut Effort { nodes: i64::MAX, deadline: None, ..*effort });
            effort.share(0.2, |effort| self.estimate(&position, 8 * ROUNDS[0], effort));
            let key = LifeGame::key_of(&self.fight, &position, Claim { side: position.mover, grade });
            let likely = self.moves(&position).first().map(|best| best.choice);
            let Some(choice) = self.table.winning_move(key).or(likely) else { break };
            let Some(after) = self.fight.after(&position, choice) else { break };
            // From here on it is a matter of threats, or one side has given up.
            if after.master != position.master || choice.stone() == 0 {
                break;
            }
            line.push(choice);
            seen.push(std::mem::replace(&mut position, after));
        }
        line
    }
}
