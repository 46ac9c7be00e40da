//! Chooses a problem's first move, and the stake that it is about.

use super::comparison::{Reading, compare};
use super::stake::Stake;
use super::{Problem, ProblemError};
use crate::solver::local::{Certainty, Verdict};
use crate::solver::prover::Effort;

/// Shares of the effort that is left, in each round: for the likeliest stake, for comparing moves, and for proving the best.
const ROUNDS: [[f32; 3]; 3] = [[0.25, 0.25, 0.5], [0.1, 0.1, 0.9], [0.1, 0.1, 0.0]];
/// A move is about a stake if it changes its value by so much, and gains this fraction of the most that it gains in any.
const LEAST_CHANGE: f32 = 0.25;
const LEAST_FRACTION: f32 = 0.4;

/// The index of the stake, and its verdict with the move. Of the stakes that the move is about, one with a proof is preferred.
pub(super) fn choose(
    problem: &Problem,
    stakes: &mut [Stake],
    effort: &mut Effort,
) -> Result<(usize, Verdict), ProblemError> {
    let (state, fights) = (problem.state, Vec::from_iter(stakes.iter().map(|stake| &*stake.solver.fight)));
    let mut ownership =
        effort.share(0.3, |effort| problem.second_opinion(state, &fights, !problem.stake.is_empty(), effort));
    let sides = Vec::from_iter(stakes.iter().map(|stake| (stake.size + 1.0, stake.solver.fight.start.mover)));
    let mut likeliest = Err(ProblemError::NoStake);
    for [reading_share, comparing_share, proving_share] in ROUNDS {
        let mut readings = Vec::new();
        for (rank, Stake { solver, size, .. }) in (1_u8..).zip(stakes.iter_mut()) {
            let share = reading_share / f32::from(rank * rank);
            readings.push(effort.share(share, |effort| Reading::new(solver, &[], Some(*size), effort))?);
        }
        let moves = effort
            .share(comparing_share, |effort| compare(state, &mut readings, &mut ownership, &[None], effort));
        let [best, passed] = [true, false]
            .map(|plays| moves.iter().find(|it| it.play.is_some() == plays).unwrap_or(&moves[0]));
        let change = |at: usize, found: Verdict| {
            sides[at].1.view(found.value) - sides[at].1.view(passed.verdicts[at].value)
        };
        let gain = |at: usize| sides[at].0 * change(at, best.verdicts[at]);
        let mut ranked =
            Vec::from_iter((0..sides.len()).filter(|&at| change(at, best.verdicts[at]) > LEAST_CHANGE));
        ranked.sort_by(|&a, &b| gain(b).total_cmp(&gain(a)));
        let Some(&first) = ranked.first() else {
            // The move only gains points. What is said of the stake must be true, so none may have a better move.
            let at = (0..sides.len()).find(|&at| best.verdicts[at].grade == readings[at].best.grade);
            likeliest = Ok(at.map_or((0, readings[0].best), |at| (at, best.verdicts[at])));
            // A problem is known to have a solution, so every stake is read further.
            effort.share(proving_share, |effort| {
                for (at, reading) in readings.iter_mut().enumerate() {
                    effort.share(1.0 / (sides.len() - at) as f32, |effort| {
                        reading.after(reading.best.play, None, effort)
                    });
                }
            });
            continue;
        };
        likeliest = Ok((first, best.verdicts[first]));
        ranked.retain(|&at| gain(at) >= LEAST_FRACTION * gain(first));
        let proved = effort.share(proving_share, |effort| {
            ranked.iter().enumerate().find_map(|(rank, &at)| {
                let share = 2.0 / (ranked.len() - rank + 1) as f32;
                let found = effort.share(share, |effort| readings[at].after(best.play, None, effort));
                (found.certainty > Certainty::Estimated && change(at, found) > LEAST_CHANGE)
                    .then_some((at, found))
            })
        });
        // A move that is proved to work is a better answer than one that may gain a little more.
        let own = Some(readings[first].best)
            .filter(|&own| own.certainty > Certainty::Estimated && change(first, own) > LEAST_CHANGE);
        if let Some(proved) = proved.or(own.map(|own| (first, own))) {
            return Ok(proved);
        }
    }
    likeliest
}
