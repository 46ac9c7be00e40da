//! What a problem is about: the stones on whose fate the next move bears most.

use super::dragons::{clusters, links, stones};
use super::{Problem, ProblemError};
use crate::go::board::Board;
use crate::go::tactics::unconditional::pass_alive_in;
use crate::go::topology::Point;
use crate::solver::local::region::EnclosedArea;
use crate::solver::local::{Aim, LocalSolver, Question, Side, SolverConfig};
use crate::solver::prover::Effort;

/// A stake is worth its stones, plus this much for the territory that goes with any group.
const ROOM: f32 = 1.0;
/// The most stakes that are searched, and their visits: with the problem's mover to start, and with the other.
const MOST_STAKES: usize = 12;
const VISITS: [u32; 2] = [64, 20];
/// The most stakes in which first moves are then compared.
const MOST_COMPARED: usize = 6;
/// A chain that is worth less than this with the attacker to move is in danger.
const SAFE: f32 = 0.9;

pub(super) struct Stake {
    pub solver: LocalSolver,
    /// The stones that stand or fall with it.
    pub size: f32,
    /// The value for the problem's mover: if the mover starts, and if the other does.
    values: [f32; 2],
}

impl Stake {
    fn new(
        problem: &Problem,
        config: &SolverConfig,
        points: Vec<Point>,
        effort: &mut Effort,
    ) -> Result<Self, ProblemError> {
        let owner = points.first().and_then(|&stone| problem.state.board().stone(stone));
        let owner = owner.ok_or(ProblemError::NoStake)?;
        let mut question = Question { owner, points, aim: Aim::Live, first: Side::Attacker };
        question.first = question.side_of(problem.state.to_move());
        question.points.sort_unstable();
        let mut stake = Self {
            solver: problem.solver(config, &question, &[])?,
            size: question.points.len() as f32,
            values: [0.0; 2],
        };
        // Named stones are left unread, so that the judge finds just what it does for any other command.
        if problem.stake.is_empty() {
            stake.search([0, 0], effort);
        }
        Ok(stake)
    }

    fn search(&mut self, visits: [u32; 2], effort: &mut Effort) {
        let start = self.solver.fight.start;
        let starts = [start, start.handed_to(start.mover.other())];
        for (at, start) in starts.iter().enumerate() {
            let overall = self.solver.estimate(start, visits[at], effort);
            let best = self.solver.moves(start).first().and_then(|best| best.value);
            self.values[at] = starts[0].mover.view(best.unwrap_or(overall));
        }
    }

    /// For the owner, with the attacker to move.
    fn safety(&self) -> f32 {
        let mover = self.solver.fight.start.mover;
        mover.view(self.values[usize::from(mover == Side::Owner)])
    }

    /// What the mover stands to gain. A problem is known to have a solution, so `hope`, from 0 to 1, inflates a small
    /// chance of one.
    fn promise(&self, hope: f32) -> f32 {
        let [first, second] = self.values;
        (self.size + ROOM)
            * (libm::powf(first, 1.0 - hope) * (1.0 - second))
                .min(libm::powf(first, 1.0 - hope) - second + hope)
    }
}

/// The chains that the problem names, as one stake for each colour. There is at least one.
pub(super) fn given(
    problem: &Problem,
    config: &SolverConfig,
    effort: &mut Effort,
) -> Result<Vec<Stake>, ProblemError> {
    let board = problem.state.board();
    if let Some(&empty) = problem.stake.iter().find(|&&point| board.is_empty(point)) {
        return Err(ProblemError::Empty(board.topology().name(empty).to_owned()));
    }
    let heads = board.chains().filter(|&head| holds(board, problem.stake, head)).collect();
    let marked = clusters(heads, |a, b| board.cell(a) == board.cell(b));
    if marked.is_empty() {
        return Err(ProblemError::NoStake);
    }
    marked.iter().map(|heads| Stake::new(problem, config, stones(board, heads), effort)).collect()
}

fn holds(board: &Board, points: &[Point], head: Point) -> bool {
    points.iter().any(|&point| board.chain(point) == head)
}

/// Each chain that might be at stake, and each group of them.
fn candidates(
    problem: &Problem,
    config: &SolverConfig,
    effort: &mut Effort,
) -> Result<Vec<Stake>, ProblemError> {
    let board = problem.state.board();
    if !problem.stake.is_empty() {
        return given(problem, config, effort);
    }
    let alive = pass_alive_in(problem.state);
    let mut heads: Vec<Point> = board
        .chains()
        .filter(|&head| problem.region.is_empty() || holds(board, problem.region, head))
        .collect();
    // On a crowded board time may run out, so the chains that are shortest of liberties for their size come first.
    heads.sort_by_cached_key(|&head| {
        (alive[usize::from(head)].is_some(), 64 * board.liberties(head).len() / (1 + board.chain_size(head)))
    });
    let mut stakes = Vec::new();
    for &head in &heads {
        if stakes.len() < MOST_STAKES || !effort.is_spent() {
            stakes.push(Stake::new(problem, config, stones(board, &[head]), effort)?);
        }
    }
    let index = |head: Point| heads.iter().position(|&other| other == head).unwrap_or(0);
    // The attacker wants a whole group, while the owner is content with its main chain. So a group is those of its chains
    // that are not much safer than its largest.
    let weak = |head: &&Point| {
        stakes
            .get(index(**head))
            .is_some_and(|stake| stake.safety() < SAFE || EnclosedArea::of(board, **head).is_some())
    };
    for mut group in
        clusters(heads.iter().filter(weak).copied().collect(), |a, b| !links(board, a, b).is_empty())
    {
        group.sort_by_key(|&head| std::cmp::Reverse(board.chain_size(head)));
        let main_safety = stakes[index(group[0])].safety();
        group.retain(|&head| stakes[index(head)].safety() < main_safety + 0.35);
        if board.stone(group[0]) == Some(problem.state.to_move()) {
            stakes[index(group[0])].size = stones(board, &group).len() as f32;
        }
        if group.len() > 1 {
            let mut whole = Stake::new(problem, config, stones(board, &group), effort)?;
            whole.size *= if whole.solver.fight.start.mover == Side::Owner { 0.8 } else { 1.0 };
            stakes.push(whole);
        }
    }
    Ok(stakes)
}

/// The stakes, the likeliest first. There is at least one.
pub(super) fn find(
    problem: &Problem,
    config: &SolverConfig,
    effort: &mut Effort,
) -> Result<Vec<Stake>, ProblemError> {
    let mut stakes = candidates(problem, config, effort)?;
    stakes.sort_by(|a, b| b.promise(0.8).total_cmp(&a.promise(0.8)));
    stakes.truncate(MOST_STAKES);
    if stakes.len() > 1 {
        stakes.iter_mut().for_each(|stake| stake.search(VISITS, effort));
    }
    stakes.sort_by(|a, b| b.promise(0.4).total_cmp(&a.promise(0.4)));
    stakes.truncate(MOST_COMPARED);
    if stakes.is_empty() { Err(ProblemError::NoStake) } else { Ok(stakes) }
}
