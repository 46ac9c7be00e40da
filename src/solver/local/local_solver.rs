//! Solves one fight: a search estimates the result, and the prover tries to prove that estimate. A proof that leans on an open
//! edge of the region is made again in a larger one.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bitboard::Set;
use super::evaluator::NODES_PER_EVAL;
use super::rim::Rim;
use super::{
    Aim, Certainty, Claim, Fight, FightEvaluator, FightSearch, FightSetting, Grade, LifeGame, Move, Position,
    Question, RatedMove, Region, Side, region,
};
use crate::go::topology::Point;
use crate::network::graph::GraphNetwork;
use crate::solver::prover::{self, Effort, ProofTable, Prover};

/// The visits of the first round and of the longest, and those between two looks at the clock.
const ROUNDS: [u32; 2] = [12, 600];
const VISITS_AT_ONCE: u32 = 16;
/// A problem's answer often looks wrong, so the root's priors are flattened by raising them to this power.
const ROOT_PRIOR_POWER: f32 = 0.5;
/// How often a region may grow.
const GROWTHS: u32 = 12;
/// An estimate in a larger region needs this much work behind it to overturn a proof in a smaller one.
const NODES_TO_OVERTURN: i64 = 500 * NODES_PER_EVAL;
/// The value of a proof that leans on an open edge is this far from certain, so that a second opinion can overturn it.
const LOOSE_DOUBT: f32 = 0.1;

/// What a solver may use. The network only orders moves and makes estimates.
#[derive(Clone)]
pub struct SolverConfig {
    pub network: Option<Arc<GraphNetwork>>,
    pub threads: usize,
    pub memory_bytes: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub grade: Grade,
    /// For the owner, from 0 to 1. It is the grade's own value, unless it is estimated.
    pub value: f32,
    /// The mover's best. `None` is a pass, or a play elsewhere.
    pub play: Option<Point>,
    pub certainty: Certainty,
    /// The worst and the best grade that have not been disproved.
    pub bounds: [Grade; 2],
}

impl Verdict {
    /// With nothing left open, and no move.
    pub fn of(grade: Grade, certainty: Certainty) -> Self {
        Self { grade, value: grade.value(), play: None, certainty, bounds: [grade; 2] }
    }
}

/// What the proofs behind a verdict rest on.
#[derive(Clone, Copy, Default)]
struct Support {
    zone: Set,
    /// The part of it at which they lean on an open edge.
    loose: Set,
}

pub struct LocalSolver {
    pub fight: Arc<Fight>,
    setting: Arc<FightSetting>,
    /// With how often the region may still grow. `None` if the region is given, so that its edge is part of the question.
    rim: Option<(Arc<Rim>, u32)>,
    /// A solver whose region has grown round these vertices.
    wider: Option<(Set, Box<Self>)>,
    /// The latest after each line.
    verdicts: FxHashMap<Vec<Option<Point>>, Verdict>,
    estimate: FightSearch,
    /// One for each thread. The first one's evaluator also serves the estimate.
    provers: Vec<Prover<LifeGame>>,
    table: Arc<ProofTable<Move, Set>>,
    /// What the provers are working on.
    task: Option<(Position, Claim)>,
    config: SolverConfig,
}

impl LocalSolver {
    /// Works the region out. The stones that are `also` involved widen it.
    pub fn open(config: &SolverConfig, setting: FightSetting, question: &Question, also: &[Point]) -> Self {
        let board = &setting.board;
        let region =
            region::with_ladders(board, question, region::open(board, question, also, region::REACH));
        Self::new(config, Arc::new(setting), question, region, Some(GROWTHS))
    }

    /// Keeps to these `points`. `None` if they are too many.
    pub fn within(
        config: &SolverConfig,
        setting: FightSetting,
        question: &Question,
        points: &[Point],
    ) -> Option<Self> {
        let region = region::within(&setting.board, question, &[points, &question.points].concat())?;
        Some(Self::new(config, Arc::new(setting), question, region, None))
    }

    fn new(
        config: &SolverConfig,
        setting: Arc<FightSetting>,
        question: &Question,
        region: Region,
        growths: Option<u32>,
    ) -> Self {
        let fight = Arc::new(setting.fight(region, question));
        // The reader has not learnt about connections.
        let network = config.network.clone().filter(|_| !matches!(question.aim, Aim::Connect(_)));
        let mut solver = Self {
            rim: growths.map(|growths| (Arc::new(Rim::new(&setting, &fight)), growths)),
            fight,
            setting,
            wider: None,
            verdicts: FxHashMap::default(),
            estimate: FightSearch::new(config.memory_bytes / 3),
            provers: Vec::new(),
            table: ProofTable::new(config.threads, config.memory_bytes / 2),
            task: None,
            config: SolverConfig { network, ..*config },
        };
        solver.add_prover();
        solver
    }

    fn add_prover(&mut self) {
        let evaluator = FightEvaluator::new(self.config.network.as_ref(), &self.setting.board, &self.fight);
        let mut game = LifeGame::new(self.fight.clone(), Claim::outright(Side::Owner), Some(evaluator));
        game.rim = self.rim.clone().map(|(rim, _)| rim);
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

    /// Carries on with a claim for so many `nodes`. Gives a proof's zone, and the prover's first move if it needs one.
    fn prove(
        &mut self,
        position: &Position,
        claim: Claim,
        nodes: i64,
        effort: &mut Effort,
    ) -> Option<(Set, Option<Move>)> {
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
        proof
    }

    /// The verdict after a `line` of moves from the start. `None` if the line is illegal.
    ///
    /// If the verdict at the start is overturned in a larger region, that becomes this solver's region.
    pub fn judge(&mut self, line: &[Option<Point>], effort: &mut Effort) -> Option<Verdict> {
        let known = self
            .verdicts
            .get(line)
            .filter(|known| known.certainty > Certainty::Estimated || effort.is_spent());
        let verdict = known.copied().or_else(|| self.read(line, effort))?;
        self.verdicts.insert(line.to_vec(), verdict);
        Some(verdict)
    }

    fn read(&mut self, line: &[Option<Point>], effort: &mut Effort) -> Option<Verdict> {
        let (fight, position) = (self.fight.clone(), self.fight.after_line(line)?);
        let is_about_life = matches!(fight.question.aim, Aim::Live | Aim::FiveLiberties);
        let is_untouched = position.of(Side::Owner) == fight.start.of(Side::Owner);
        if is_about_life
            && is_untouched
            && fight.question.points.iter().any(|&stone| self.setting.is_pass_alive(stone))
        {
            return Some(Verdict::of(Grade::Alive, Certainty::Proved));
        }
        let (verdict, support) = self.decide(&position, effort);
        if support.loose == 0 {
            return Some(verdict);
        }
        let value = verdict.value.clamp(LOOSE_DOUBT, 1.0 - LOOSE_DOUBT);
        let guess = Verdict { value, certainty: Certainty::Estimated, bounds: position.bounds(), ..verdict };
        let is_decided = verdict.bounds[0] == verdict.bounds[1] && !effort.is_spent();
        let Some((loose, mut wider)) = is_decided.then(|| self.wider(support, line)).flatten() else {
            return Some(guess);
        };
        let before = effort.nodes;
        let found = wider.judge(line, effort).unwrap_or(guess);
        let is_clear = self.config.network.is_some()
            && before - effort.nodes > NODES_TO_OVERTURN
            && (found.value - verdict.value).abs() > 0.5;
        let is_overturned =
            found.grade != verdict.grade && (found.certainty > Certainty::Estimated || is_clear);
        if is_overturned && line.is_empty() {
            *self = *wider;
        } else {
            self.wider = Some((loose, wider));
        }
        Some(if is_overturned || found.certainty > Certainty::Estimated { found } else { guess })
    }

    fn wider(&mut self, support: Support, line: &[Option<Point>]) -> Option<(Set, Box<Self>)> {
        let Fight { region, question, .. } = &*self.fight;
        let needed: Vec<Point> =
            region.points_of(support.zone).chain(line.iter().flatten().copied()).collect();
        self.wider
            .take()
            .filter(|(loose, wider)| {
                support.loose & !loose == 0
                    && needed.iter().all(|&point| wider.fight.region.vertex(point).is_some())
            })
            .or_else(|| {
                let (growths, loose) =
                    (self.rim.as_ref()?.1.checked_sub(1)?, Vec::from_iter(region.points_of(support.loose)));
                let region = region::grown(&self.setting.board, question, region, &loose, &needed)?;
                Some((
                    support.loose,
                    Box::new(Self::new(&self.config, self.setting.clone(), question, region, Some(growths))),
                ))
            })
    }

    /// What a proof of `claim` on this `zone` is worth, and where it leans on an open edge.
    fn assess(&self, claim: Claim, zone: Set) -> (Certainty, Set) {
        let games = || self.provers.iter().map(|prover| &prover.game);
        let loose = games().fold(0, |loose, game| loose | game.chased[claim.side as usize].get());
        // A ko rests on threats that the board may lack, and a seki on there being no way to two eyes.
        let is_plain = claim == Claim::outright(claim.side)
            && !(claim.side == Side::Attacker && games().any(|game| game.has_waited.get()));
        let most = if is_plain { Certainty::Proved } else { Certainty::Local };
        (self.setting.certainty(&self.fight, claim.side, zone).min(most), loose & zone)
    }

    /// Works until it has proved the grade in this region, or the effort is spent.
    fn decide(&mut self, position: &Position, effort: &mut Effort) -> (Verdict, Support) {
        let (mover, mut visits) = (position.mover, ROUNDS[0]);
        // What each side is known to be able to force, and on what grounds.
        let (mut sure, mut proved_move) = (position.bounds(), None);
        let unaided = if position.master.is_none() { Certainty::Proved } else { Certainty::Local };
        let mut grounds = [(unaided, Support::default()); 2];
        for round in 1.. {
            let overall = self.estimate(position, visits, effort);
            let best = self.moves(position).first().copied();
            let value =
                best.and_then(|best| best.value).unwrap_or(overall).clamp(sure[0].value(), sure[1].value());
            let grade = self.grade(position, value).clamp(sure[0], sure[1]);
            let is_sure = |side: Side| sure[side as usize] == grade;
            let best = proved_move.filter(|_| is_sure(mover)).unwrap_or(best.map(|best| best.choice));
            let (play, [(owners, a), (attackers, b)]) =
                (best.and_then(|best| self.fight.point(best)), grounds);
            let support = Support { zone: a.zone | b.zone, loose: a.loose | b.loose };
            // To prove that a seki is no better would take every move on the board, and the stones live either way.
            if is_sure(Side::Owner)
                && (is_sure(Side::Attacker) || grade == Grade::Seki && self.config.network.is_some())
            {
                return (Verdict { play, ..Verdict::of(grade, owners.min(attackers)) }, support);
            }
            if effort.is_spent() {
                // With neither a network nor a proof, an even value is no sign of a ko.
                let is_blind = self.config.network.is_none() && sure == position.bounds();
                let grade = if is_blind { position.likelier_win(value) } else { grade };
                return (
                    Verdict { grade, value, play, certainty: Certainty::Estimated, bounds: sure },
                    support,
                );
            }
            let side = if grade == Grade::Seki && !is_sure(Side::Owner) {
                Side::Owner
            } else if is_sure(mover) {
                mover.other()
            } else {
                mover
            };
            let likely = Claim { side, grade };
            let is_confident = (value - grade.value()).abs() < 0.1 && self.config.network.is_some();
            let denial = likely.denial().filter(|_| round % if is_confident { 6 } else { 2 } == 0);
            let (claim, nodes) = (denial.unwrap_or(likely), i64::from(visits) * NODES_PER_EVAL);
            let nodes = if is_confident || self.config.network.is_none() { 4 * nodes } else { nodes / 2 };
            if let Some((zone, first)) = self.prove(position, claim, nodes, effort) {
                let (certainty, loose) = self.assess(claim, zone);
                sure[claim.side as usize] = claim.grade;
                grounds[claim.side as usize] = (certainty, Support { zone, loose });
                proved_move = if claim.side == mover { Some(first) } else { proved_move };
            }
            visits = (visits * 3 / 2).min(ROUNDS[1]);
        }
        unreachable!("the rounds end with the effort")
    }
}
