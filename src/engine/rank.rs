//! Playing like a person of some rank.
//!
//! A player does not see the whole board. Each play is noticed or missed by chance, and the player takes the best one
//! that was noticed. A play is easier to notice the better it is, near the last two stones, where a chain is short of
//! liberties, and in an empty part of the board. A stronger player notices more.
//!
//! Only the order of the policy is used, and never its probabilities, so a more confident network misses as much.

use super::skill::Rank;
use crate::go::game::{Action, State};
use crate::go::random::Random;
use crate::go::topology::{Point, Walk};
use crate::search::Report;

/// Beyond so many steps, distance makes no more difference.
const FAR: usize = 6;
/// A point's salience falls as these powers of its distances from the last stone and from the one before.
const LOCALITY: [f32; 2] = [0.9, 0.3];
/// The gain in salience of a capture, an atari, or an escape from one.
const TACTICAL: f32 = 2.3;
/// The same for a point that is so many steps from every stone. This is what takes the empty corners.
const EMPTY_AREA: f32 = 4.0;
const EMPTY_AREA_STEPS: usize = 4;
/// On a smaller board there is less to look at, so attention grows by this power of its share of 19x19's points.
const SMALL_BOARD: f32 = -0.6;
/// Even a beginner considers only the best plays: one for so many points of the board.
const POINTS_PER_PLAY: usize = 5;

#[derive(Clone, Copy)]
struct RankParams {
    /// How often the best play is noticed on 19x19, where its salience is 1. It is missed with a chance of e^-attention.
    attention: f32,
    /// The nth best play is noticed less often by this power of n.
    intuition: f32,
}

/// Set by handicap games between ranks, and by the measurements that `docs/performance.md` gives.
const CALIBRATION: [(Rank, RankParams); 5] = [
    (Rank::WEAKEST, RankParams { attention: 0.19, intuition: 0.7 }),
    (Rank::kyu(15), RankParams { attention: 0.71, intuition: 0.87 }),
    (Rank::kyu(9), RankParams { attention: 1.1, intuition: 0.9 }),
    (Rank::kyu(3), RankParams { attention: 1.8, intuition: 0.9 }),
    (Rank::STRONGEST, RankParams { attention: 3.0, intuition: 0.9 }),
];

impl Rank {
    /// Between the calibrated ranks, each stone multiplies them by the same factor.
    fn params(self) -> RankParams {
        let above = CALIBRATION.partition_point(|&(rank, _)| rank < self).clamp(1, CALIBRATION.len() - 1);
        let [(weaker, from), (stronger, to)] = [CALIBRATION[above - 1], CALIBRATION[above]];
        let share = f32::from(self.0 - weaker.0) / f32::from(stronger.0 - weaker.0);
        let between = |from: f32, to: f32| from * libm::powf(to / from, share);
        RankParams {
            attention: between(from.attention, to.attention),
            intuition: between(from.intuition, to.intuition),
        }
    }

    /// The level that stands in where there is no network.
    pub(super) fn level(self) -> u8 {
        (1 + 8 * i32::from(self.0 - Self::WEAKEST.0) / i32::from(Self::STRONGEST.0 - Self::WEAKEST.0)) as u8
    }

    /// The best of the `wanted` plays that the player notices. One who has noticed none looks on until there is one.
    pub(super) fn pick(
        self,
        state: &State,
        report: &Report,
        wanted: impl Fn(Action) -> bool,
        random: &mut Random,
    ) -> Option<Action> {
        let (RankParams { attention, intuition }, points) = (self.params(), state.topology().len());
        let attention = attention * libm::powf(points as f32 / 361.0, SMALL_BOARD).max(1.0);
        let salience = salience(state);
        let rate = |(action, place): (Action, u16)| {
            let most =
                action.landings().iter().map(|&point| salience[usize::from(point)]).fold(0.0, f32::max);
            (action, attention * most * libm::powf(place.into(), -intuition))
        };
        let plays = report.candidates.iter().map(|play| play.action);
        let plays = plays.filter(|&action| !action.landings().is_empty() && wanted(action));
        let rates: Vec<_> = plays.take(points.div_ceil(POINTS_PER_PLAY)).zip(1..).map(rate).collect();
        let noticed = rates.iter().find(|&&(_, rate)| random.fraction() >= libm::expf(-rate));
        noticed.or_else(|| random.weighted(&rates, |&(_, rate)| rate)).map(|&(action, _)| action)
    }
}

/// How much each point draws the eye. A quiet one beside both of the last two stones has 1.
fn salience(state: &State) -> Vec<f32> {
    let (topology, board) = (state.topology(), state.board());
    let steps_from = |starts: Vec<Point>| -> Vec<usize> {
        let steps = topology.steps_from(&starts, Walk::WithDiagonals, FAR);
        steps.into_iter().map(|steps| steps.unwrap_or(FAR)).collect()
    };
    let [last, before] = [0, 1].map(|age| {
        let landings = state.recent_actions().nth(age).map(|(_, action)| action.landings().to_vec());
        steps_from(landings.unwrap_or_default())
    });
    let stones = steps_from(topology.points().filter(|&point| !board.is_empty(point)).collect());
    let is_short_of_liberties = |&near: &Point| {
        let most = |owner| if owner == state.to_move() { 1 } else { 2 };
        board.stone(near).is_some_and(|owner| board.liberties_up_to(near, 3).len() <= most(owner))
    };
    let of_point = |point: Point| {
        let at = usize::from(point);
        let gain = if stones[at] >= EMPTY_AREA_STEPS {
            EMPTY_AREA
        } else if state.traits().ataris_matter && topology.neighbours(point).iter().any(is_short_of_liberties)
        {
            TACTICAL
        } else {
            1.0
        };
        let fall = |steps: usize, power: f32| libm::powf(steps.max(1) as f32, -power);
        gain * fall(last[at], LOCALITY[0]) * fall(before[at], LOCALITY[1])
    };
    topology.points().map(of_point).collect()
}
