//! Hypothetical play, as the Japanese 2003 Rules define it: can one side force a chain's fate?
//!
//! Suicide is illegal, a ko may be retaken only after a ko-pass, and play may go on for ever. Each
//! side tries to prove its own win, in regions of growing size, until one succeeds or the budget of
//! nodes runs out.

use std::sync::Arc;

use super::survey::{Survey, Trust};
use crate::go::board::Board;
use crate::go::topology::Point;
use crate::solver::local::{CAPACITY, Claim, Fight, KoRules, LifeGame, Question, Side, region};
use crate::solver::prover::{ProofTable, Prover};

/// The most empty points in each region that a side tries.
const REGION_SIZES: [usize; 4] = [9, 20, 44, CAPACITY];
/// Nodes for each region in the first round. Each round has three times as many.
const FIRST_ROUND: i64 = 60;
const TABLE_BYTES: usize = 64 << 20;

pub struct ForcedWin {
    pub winner: Side,
    /// Whether the proof relies on a stone that is only assumed to be safe.
    pub is_local: bool,
    /// The winner's first play, if it moves first and needs one.
    pub first: Option<Point>,
    /// The points at which the loser could matter.
    pub zone: Vec<Point>,
}

/// Searches until one of the `claims`, at most one to a side, is proved. The first gets most of the effort. Spends at
/// most `most` nodes, and takes them from `total`.
pub fn decide(
    board: &Board,
    trust: &[Trust],
    question: &Question,
    (claims, kos): (&[Claim], KoRules),
    most: i64,
    total: &mut i64,
    survey: &Survey,
) -> Option<ForcedWin> {
    let floor = (*total - most).max(0);
    let mut trust = trust.to_vec();
    question.points.first().inspect(|&&target| survey.open_rivals(board, target, &mut trust));
    question.points.iter().for_each(|&stone| trust[usize::from(stone)] = Trust::Open);
    let trust = |stone: Point| trust[usize::from(stone)];
    let side_of = |stone: Point| board.stone(stone).map(|colour| question.side_of(colour));
    let mut provers: Vec<(Claim, usize, Option<Prover<LifeGame>>)> =
        claims.iter().flat_map(|&claim| REGION_SIZES.map(|room| (claim, room, None))).collect();
    let mut round = FIRST_ROUND;
    while *total > floor && !provers.is_empty() {
        let mut index = 0;
        while let Some((claim, room, slot)) = provers.get_mut(index).filter(|_| *total > floor) {
            if (survey.stop)() {
                return None;
            }
            let (claim, side, room) = (*claim, claim.side, *room);
            let mut closed = false;
            if slot.is_none() {
                // An enemy chain that is short of liberties may be what the prover has to capture.
                let is_wall = |stone| match trust(stone) {
                    Trust::Open => false,
                    Trust::PassAlive => true,
                    trust if side_of(stone) == Some(side) => trust == Trust::Assumed,
                    _ => board.liberties_up_to(stone, 4).len() > if room < CAPACITY { 2 } else { 3 },
                };
                *slot = region::fenced(board, question, side, is_wall, room).map(|(region, is_closed)| {
                    closed = is_closed;
                    let fight = Arc::new(Fight::new(region, question, kos));
                    Prover::new(LifeGame::new(fight, claim, None), ProofTable::new(1, TABLE_BYTES))
                });
            }
            let allowed = (if claim == claims[0] { round } else { round / 4 }).min(*total - floor);
            if let Some(prover) = slot {
                let mut left = allowed;
                let zone = prover.run(&mut left, survey.stop);
                *total -= allowed - left;
                if let Some(zone) = zone {
                    let fight = &prover.game.fight;
                    let zone: Vec<Point> = fight.region.points_of(zone).collect();
                    let mut beside = zone.iter().flat_map(|&point| board.topology().neighbours(point));
                    let is_local = beside.any(|&at| side_of(at) == Some(side) && trust(at) == Trust::Assumed);
                    let first = prover.first().and_then(|first| fight.point(first));
                    return Some(ForcedWin { winner: side, is_local, first, zone });
                }
            }
            if slot.as_ref().is_none_or(Prover::is_exhausted) {
                provers.remove(index);
            } else {
                index += 1;
            }
            if closed {
                provers.retain(|later| later.0 != claim || later.1 <= room || later.1 == CAPACITY);
            }
        }
        round *= 3;
    }
    None
}
