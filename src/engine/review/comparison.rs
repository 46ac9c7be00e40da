//! A move beside the best other move. Each is played and then searched, so that neither gains by whose turn it is.

use super::appraisal::{Appraisal, Inquiry, appraise};
use super::budget::Share;
use super::lesson::{Evaluation, GameMove, Unit, game_before};
use super::stake::Stake;
use crate::engine::Engine;
use crate::go::game::{Action, Game, State};
use crate::solver::prover::Stop;

/// The parts of a comparison that go on finding the other move, on that move, and on the move played. The first search
/// leaves most of its tree to the second.
const PARTS: [f32; 3] = [0.4, 0.2, 0.4];
/// Another move is as right as the best if it gives up less than this share of what the move played does, or than the
/// search's noise. That is a share of the least lesson.
const TOLERANCE: f32 = 0.1;
const NOISE: f32 = 0.25;

/// A move and what follows it.
pub(super) struct Branch {
    pub action: Action,
    pub state: State,
    pub appraisal: Appraisal,
}

pub(super) struct Comparison {
    /// Before the move.
    pub state: State,
    pub better: Branch,
    pub played: Branch,
    /// It is negative if the move played is the better one after all.
    pub cost: f32,
    /// The other moves that do about as well as the better one.
    pub equals: Vec<Action>,
    /// The stones on which most of the cost lies, if there are any.
    pub stake: Option<Stake>,
}

/// Why there is nothing to compare.
pub(super) enum NoComparison {
    Stopped,
    NoOtherMove,
}

pub(super) fn compare(
    engine: &mut Engine,
    game: &Game,
    played: GameMove,
    (share, shares, is_ranked): (Share, f32, bool),
    stop: Stop,
) -> Result<Comparison, NoComparison> {
    let (before, state, mover) = (game_before(game, played.event), played.position(game), played.colour);
    // After a swap the mover would have the other colour's figures.
    let avoid = [played.action, Action::Swap];
    if state.legal_actions().all(|action| avoid.contains(&action)) {
        return Err(NoComparison::NoOtherMove);
    }
    let inquiry = Inquiry { mover, limits: share.limits(PARTS[0] * shares), avoid: &avoid, is_ranked };
    let others = appraise(engine, &before, inquiry, stop).ok_or(NoComparison::Stopped)?;
    let other = others.best().filter(|best| !avoid.contains(best)).ok_or(NoComparison::NoOtherMove)?;

    let mut branch = |action, part: f32| {
        let mut after = before.clone();
        after.play(mover, action).map_err(|_| NoComparison::NoOtherMove)?;
        let (state, limits) = (after.state().clone(), share.limits(part * shares));
        let inquiry = Inquiry { mover: state.to_move(), limits, avoid: &[], is_ranked: false };
        let appraisal = appraise(engine, &after, inquiry, stop).ok_or(NoComparison::Stopped)?;
        Ok(Branch { action, state, appraisal })
    };
    let (better, played) = (branch(other, PARTS[1])?, branch(played.action, PARTS[2])?);

    let unit = Unit::of(game.rules());
    let worth = |value: Evaluation| value.worth(mover, unit);
    let cost = worth(better.appraisal.value) - worth(played.appraisal.value);
    let least = worth(others.candidates.first().map_or(others.value, |best| best.1))
        - (TOLERANCE * cost).max(NOISE * unit.least_lesson());
    let equals =
        others.candidates.iter().filter(|&&(action, value)| action != other && worth(value) >= least);
    // Ownership means little in a game that is not won by it.
    let ownerships = [&better, &played].map(|branch| &branch.appraisal.ownership[..]);
    let stake = Stake::find(state.board(), mover, ownerships)
        .filter(|stake| unit == Unit::Points && stake.explains(cost));
    Ok(Comparison { equals: equals.map(|&(action, _)| action).collect(), state, better, played, cost, stake })
}
