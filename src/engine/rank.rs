//! Playing like a person of some rank.
//!
//! A weak player reads little. Such a player thinks of a few moves that look right, mostly near the last stones, and is
//! not sure which is best. So every mistake is a move that the network itself would consider. A strong player takes
//! the best move of a short search.

use super::skill::Rank;
use crate::go::game::{Action, State};
use crate::go::random::Random;
use crate::go::topology::Point;
use crate::search::{Candidate, Report};

/// The moves that a player chooses among.
const MAX_CANDIDATES: usize = 12;
/// Beyond so many steps from the last stones, distance makes no more difference.
const FAR: usize = 6;

#[derive(Clone, Copy)]
struct RankParams {
    /// The temperature of the policy. At 0 the search chooses.
    temperature: f32,
    /// What each step away from the last stones takes from a move's logit.
    locality: f32,
    /// The logarithm of its evaluations, to base 2.
    log_visits: f32,
}

/// Set by matches on 19x19, which `docs/performance.md` gives. The ranks between them lie on straight lines.
const CALIBRATION: [(Rank, RankParams); 7] = [
    (Rank::WEAKEST, RankParams { temperature: 2.4, locality: 0.75, log_visits: 0.0 }),
    (Rank::kyu(15), RankParams { temperature: 1.25, locality: 0.3, log_visits: 0.0 }),
    (Rank::kyu(8), RankParams { temperature: 0.5, locality: 0.05, log_visits: 0.0 }),
    (Rank::kyu(6), RankParams { temperature: 0.2, locality: 0.0, log_visits: 0.0 }),
    (Rank::kyu(5), RankParams { temperature: 0.0, locality: 0.0, log_visits: 2.0 }),
    (Rank::kyu(2), RankParams { temperature: 0.0, locality: 0.0, log_visits: 4.0 }),
    (Rank::STRONGEST, RankParams { temperature: 0.0, locality: 0.0, log_visits: 7.0 }),
];

impl Rank {
    fn params(self) -> RankParams {
        let above = CALIBRATION.partition_point(|&(rank, _)| rank < self).clamp(1, CALIBRATION.len() - 1);
        let [(weaker, from), (stronger, to)] = [CALIBRATION[above - 1], CALIBRATION[above]];
        let share = f32::from(self.0 - weaker.0) / f32::from(stronger.0 - weaker.0);
        let between = |from: f32, to: f32| from + share * (to - from);
        RankParams {
            temperature: between(from.temperature, to.temperature),
            locality: between(from.locality, to.locality),
            log_visits: between(from.log_visits, to.log_visits),
        }
    }

    pub(super) fn evaluations(self) -> u64 {
        libm::exp2f(self.params().log_visits).round() as u64
    }

    /// The level that stands in where there is no network.
    pub(super) fn level(self) -> u8 {
        (1 + 8 * i32::from(self.0 - Self::WEAKEST.0) / i32::from(Self::STRONGEST.0 - Self::WEAKEST.0)) as u8
    }

    /// The play of a weak player, among those that are `wanted`.
    pub(super) fn pick(
        self,
        state: &State,
        report: &Report,
        wanted: impl Fn(Action) -> bool,
        random: &mut Random,
    ) -> Option<Action> {
        let RankParams { temperature: vagueness, locality: myopia, .. } =
            Some(self.params()).filter(|params| params.temperature > 0.0)?;
        let steps = steps_from_last_stones(state);
        let appeal = |play: &Candidate| {
            let distance = play.action.landings().iter().map(|&point| steps[usize::from(point)]).min()?;
            Some((play.action, libm::logf(play.prior) / vagueness - myopia * distance as f32))
        };
        let is_possible = |play: &&Candidate| play.prior > 0.0 && wanted(play.action);
        let mut plays: Vec<_> = report.candidates.iter().filter(is_possible).filter_map(appeal).collect();
        plays.sort_by(|a, b| b.1.total_cmp(&a.1));
        plays.truncate(MAX_CANDIDATES);
        let most = plays.first()?.1;
        random.weighted(&plays, |&(_, appeal)| libm::expf(appeal - most)).map(|&(action, _)| action)
    }
}

/// For each point, up to [`FAR`]. A diagonal is one step, and the player's own last stone counts as a step further away.
fn steps_from_last_stones(state: &State) -> Vec<usize> {
    let topology = state.topology();
    let (mut steps, mut latest) = (vec![FAR; topology.len()], state.recent_actions().take(2));
    let mut ring: Vec<Point> = Vec::new();
    for distance in 0..FAR {
        ring.extend(latest.next().iter().flat_map(|(_, action)| action.landings().to_vec()));
        ring.retain(|&point| {
            let is_new = steps[usize::from(point)] == FAR;
            steps[usize::from(point)] = steps[usize::from(point)].min(distance);
            is_new
        });
        let around = |&point: &Point| topology.neighbours(point).iter().chain(topology.diagonals(point));
        ring = ring.iter().flat_map(around).copied().filter(|&near| near != topology.wall()).collect();
    }
    steps
}
