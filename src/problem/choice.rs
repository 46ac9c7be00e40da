//! Weighing the first moves that the stakes suggest against each other.
//!
//! A move is worth the stones that it saves or takes in all of them together. Where few stones hang on it, that says
//! little, and a player's instinct counts for as much.

use super::Problem;
use super::stake::Stake;
use crate::game::Action;
use crate::proof::Effort;
use crate::topology::Point;

/// The moves that the likeliest stake suggests, and that instinct does. Each other stake suggests one.
const SUGGESTED: usize = 3;
/// The visits after each move: in the likeliest stake, and in the others.
const VISITS: [u32; 2] = [32, 8];
/// A move that is e times as natural is worth so many stones more, down to this share.
const INSTINCT: f32 = 0.8;
const UNNATURAL: f32 = 0.003;
/// The stones by which a move must beat the one that has had the most search.
const HEAD_START: f32 = 0.5;

/// Each point's share of the instinct for playing in or beside the stakes' regions.
fn natural(problem: &Problem, stakes: &[Stake]) -> Vec<(Point, f32)> {
    let (board, Some(instinct)) = (problem.state.board(), problem.instinct) else { return Vec::new() };
    let is_near = |&point: &Point| {
        board.is_empty(point) && stakes.iter().any(|stake| stake.study.fight.arena.vertex(point).is_some())
    };
    let mut shares: Vec<(Point, f32)> = board
        .topology()
        .points()
        .filter(is_near)
        .map(|point| (point, instinct[usize::from(point)]))
        .collect();
    let total: f32 = shares.iter().map(|&(_, share)| share).sum();
    shares.iter_mut().for_each(|(_, share)| *share /= total.max(1e-20));
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares
}

/// The best move, given the `likeliest` stake's own, and the number of the stake that it does most for.
pub(super) fn weigh(
    problem: &Problem,
    stakes: &mut [Stake],
    likeliest: Option<Point>,
    effort: &mut Effort,
) -> (Option<Point>, usize) {
    let (natural, mut plays) = (natural(problem, stakes), vec![likeliest]);
    let suggested = stakes.iter().enumerate().flat_map(|(at, Stake { study, .. })| {
        study
            .moves(&study.fight.start)
            .into_iter()
            .take(if at == 0 { SUGGESTED } else { 1 })
            .filter_map(|rated| study.fight.point(rated.choice))
    });
    for play in suggested.chain(natural.iter().take(SUGGESTED).map(|&(point, _)| point)) {
        let is_new = !plays.contains(&Some(play)) && problem.state.check(Action::Place(play)).is_ok();
        plays.extend(is_new.then_some(Some(play)));
    }
    let mut best = (f32::MIN, likeliest, 0);
    for play in plays {
        let gain = |(at, stake): (usize, &mut Stake)| {
            let worth = if (at, play) == (0, likeliest) {
                stake.worths[0]
            } else {
                stake.worth_after(play, VISITS[at.min(1)], effort)
            };
            stake.size * (worth - stake.worths[1])
        };
        let gains: Vec<f32> = stakes.iter_mut().enumerate().map(gain).collect();
        let share = natural.iter().find(|&&(point, _)| Some(point) == play).map_or(0.0, |&(_, share)| share);
        let merit = gains.iter().sum::<f32>()
            + INSTINCT * libm::logf(share + UNNATURAL)
            + if play == likeliest { HEAD_START } else { 0.0 };
        log::debug!(
            "{:?}: gains {gains:.1?}, instinct {share:.3}",
            play.map(|play| problem.state.topology().name(play))
        );
        if merit > best.0 {
            let most = (1..gains.len())
                .fold(0, |most, at| if gains[at] > gains[most] + HEAD_START { at } else { most });
            best = (merit, play, if play == likeliest { 0 } else { most });
        }
    }
    (best.1, best.2)
}
