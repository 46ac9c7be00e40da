//! The parts of a board on which an ending need not be played out.

use rustc_hash::FxHashMap;

use crate::go::board::Board;
use crate::go::game::State;
use crate::go::rules::Colour;
use crate::go::tactics::unconditional::pass_alive_in;
use crate::go::topology::Point;
use crate::solver::local::{Aim, Certainty, Grade, Side, SolverConfig};
use crate::solver::prover::Effort;
use crate::solver::tsumego::Problem;

/// Points that one colour's chains enclose, too narrow for an eye of the other's.
struct NarrowEye {
    owner: Colour,
    points: Vec<Point>,
    /// The heads of those chains.
    walls: Vec<Point>,
}

/// Each point's owner, if it is pass-alive or belongs to eyes and their walls that are read out as alive. `None` if more
/// than `most_open` empty points are left over.
pub fn settled(
    state: &State,
    most_open: usize,
    config: &SolverConfig,
    effort: &mut Effort,
) -> Option<Vec<Option<Colour>>> {
    let (board, problem) = (state.board(), Problem::new(state).ok()?);
    let mut owners = pass_alive_in(state);
    let mut eyes = [Colour::Black, Colour::White]
        .map(|owner| eyes(board, owner))
        .into_iter()
        .flatten()
        .collect::<Vec<_>>();
    // A play in an eye that is not pass-alive may be a ko threat.
    let has_ko = board.chains().any(|head| board.ko_liberty(head).is_some());
    eyes.retain(|eye| !has_ko && owners[usize::from(eye.points[0])].is_none());
    let is_few = |owners: &[Option<Colour>], eyes: &[NarrowEye]| {
        let is_open = |point: &&Point| {
            owners[usize::from(**point)].is_none() && !eyes.iter().any(|eye| eye.points.contains(point))
        };
        board.empties().iter().filter(is_open).count() <= most_open
    };
    let mut read = FxHashMap::default();
    while is_few(&owners, &eyes) {
        let Some(NarrowEye { owner, points, walls }) = eyes.pop() else { return Some(owners) };
        let mut lives = |head: Point| {
            let found = effort
                .share(0.2, |effort| problem.fate(config, head, (Aim::Live, Side::Attacker), None, effort));
            found.is_ok_and(|found| found.grade == Grade::Alive && found.certainty > Certainty::Estimated)
        };
        if walls.iter().all(|&head| {
            owners[usize::from(head)] == Some(owner) || *read.entry(head).or_insert_with(|| lives(head))
        }) {
            let stones = walls.iter().flat_map(|&head| board.stones(head));
            stones.chain(points).for_each(|point| owners[usize::from(point)] = Some(owner));
        }
    }
    None
}

fn eyes(board: &Board, owner: Colour) -> Vec<NarrowEye> {
    let (topology, is_own) = (board.topology(), |point: Point| board.stone(point) == Some(owner));
    let (mut seen, mut eyes) = (vec![false; topology.len()], Vec::new());
    for &start in board.empties() {
        let points = if seen[usize::from(start)] {
            continue;
        } else {
            topology.flood(start, &mut seen, |point| !is_own(point))
        };
        let beside = |&point: &Point| topology.neighbours(point).iter().copied().filter(|&near| is_own(near));
        let mut walls: Vec<Point> = points.iter().flat_map(beside).map(|stone| board.chain(stone)).collect();
        walls.sort_unstable();
        walls.dedup();
        if !walls.is_empty() && points.iter().filter(|point| beside(point).next().is_none()).count() <= 1 {
            eyes.push(NarrowEye { owner, points, walls });
        }
    }
    eyes
}
