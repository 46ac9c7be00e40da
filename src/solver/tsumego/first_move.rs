//! Chooses a problem's first move, among those that the stakes and the ownership search suggest.
//!
//! A move is worth the stones that it saves or takes in all the stakes together, plus the points that it gains.

use super::Problem;
use super::ownership_search::OwnershipSearch;
use super::stake::Stake;
use crate::go::game::Action;
use crate::go::topology::Point;
use crate::solver::prover::Effort;

/// How many moves the likeliest stake suggests, and the ownership search too. Each other stake suggests one.
const SUGGESTED: usize = 3;
/// The visits after each move: in the likeliest stake, in the others, and in the ownership search.
const VISITS: [u32; 3] = [32, 8, 40];
/// The stones by which a move must beat the one that has had the most reading.
const SWITCH_MARGIN: f32 = 0.5;

pub(super) struct FirstMove {
    pub play: Option<Point>,
    /// The index of the stake that it does most for, and its estimated value there for the mover.
    pub stake: usize,
    pub value: f32,
    /// In stones, how much better it seems than the likeliest stake's own move.
    pub lead: f32,
}

/// The best move, given the `likeliest` stake's own.
pub(super) fn weigh(
    problem: &Problem,
    stakes: &mut [Stake],
    ownership: &mut Option<OwnershipSearch>,
    likeliest: Option<Point>,
    effort: &mut Effort,
) -> FirstMove {
    let profitable = ownership
        .iter()
        .flat_map(|ownership| ownership.gains().into_iter().filter_map(|gain| gain.play).take(SUGGESTED));
    let suggested = stakes.iter().enumerate().flat_map(|(at, Stake { solver, .. })| {
        solver
            .moves(&solver.fight.start)
            .into_iter()
            .take(if at == 0 { SUGGESTED } else { 1 })
            .filter_map(|rated| solver.fight.point(rated.choice))
    });
    let mut plays = vec![likeliest];
    for play in profitable.chain(suggested) {
        let is_new = !plays.contains(&Some(play)) && problem.state.check(Action::Place(play)).is_ok();
        plays.extend(is_new.then_some(Some(play)));
    }
    let mut choices = Vec::new();
    for play in plays {
        let value = |(at, stake): (usize, &mut Stake)| {
            if (at, play) == (0, likeliest) {
                stake.values[0]
            } else {
                stake.value_after(play, VISITS[at.min(1)], effort)
            }
        };
        let values: Vec<f32> = stakes.iter_mut().enumerate().map(value).collect();
        let gain = |at: usize| match play.is_some_and(|play| !stakes[at].reaches(play)) {
            true => f32::MIN,
            false => stakes[at].size * (values[at] - stakes[at].values[1]),
        };
        let stones: f32 = (0..stakes.len()).map(gain).filter(|&gain| gain > f32::MIN).sum();
        // A forecast counts for less the fewer visits it rests on.
        let points = ownership.as_mut().and_then(|ownership| ownership.gain(play, VISITS[2], effort));
        let points = points.map_or(0.0, |gain| gain.points + libm::logf(gain.visits as f32));
        log::debug!(
            "{:?}: {stones:.1} stones, {points:.1} points",
            play.map(|play| problem.state.topology().name(play))
        );
        let most = (1..stakes.len())
            .fold(0, |most, at| if gain(at) > gain(most) + SWITCH_MARGIN { at } else { most });
        let (stake, start) = if play == likeliest { (0, SWITCH_MARGIN) } else { (most, 0.0) };
        choices.push(FirstMove { play, stake, value: values[stake], lead: stones + points + start });
    }
    let usual = choices[0].lead;
    let best = choices.into_iter().reduce(|best, next| if next.lead > best.lead { next } else { best });
    best.map(|best| FirstMove { lead: best.lead - usual, ..best }).expect("the likeliest stake has a move")
}
