//! When to pass. A search cannot tell by itself, because after two passes it only estimates the dead stones.

use crate::game::{Action, State};
use crate::rules::{Family, Series};
use crate::search::{Candidate, Report};
use crate::tactics::eyes::is_eye;
use crate::topology::Point;

/// The hold that a player needs on each of its points before the engine passes first, and before it passes back.
const FIRM: f32 = 0.7;
const FAIR: f32 = 0.3;

#[derive(Clone, Copy, Debug)]
pub(super) enum Advice {
    /// The game goes on, and this is the best action.
    Continue(Action),
    /// This action is called for, whatever the level or the prospects.
    Finish(Action),
}

#[derive(Clone, Copy)]
pub(super) struct Terms {
    /// Whether dead stones must be captured first.
    pub cleanup: bool,
    /// Whether the previous player has just passed.
    pub was_passed_to: bool,
}

/// Whether passing now would be a step towards a count.
pub(super) fn is_a_matter_of_judgement(state: &State) -> bool {
    let rules = state.rules();
    let closes_turn = rules.family() == Family::Medusa && state.turn().actions > 0;
    rules.pass && rules.is_counted() && rules.family() != Family::Dots && !closes_turn
}

/// Whether `candidate` gives away more than the search's noise, against `best`.
fn is_costly(candidate: &Candidate, best: &Candidate) -> bool {
    candidate.visits > 0 && (candidate.win_rate < best.win_rate - 0.1 || candidate.lead < best.lead - 2.5)
}

/// `report` must have a candidate. `find_dead` gives the dead stones of the final count, if there is time for that.
pub(super) fn advise(
    state: &State,
    report: &Report,
    terms: Terms,
    find_dead: impl FnOnce() -> Option<Vec<Point>>,
) -> Advice {
    let (advice, best) = (by_the_count(state, report, terms, find_dead), &report.candidates[0]);
    let (Advice::Continue(action) | Advice::Finish(action)) = advice;
    // A count cannot see a ko or a connection that is still open. So while the game is close, the search's best
    // play gives way only to an action that it found as good.
    // With several stones a turn no lead is safe: the search's owners assume that the player uses all of them.
    let is_decided = state.rules().series == Series::Single
        && best.lead.abs() > 3.0
        && !(0.05..0.95).contains(&best.win_rate);
    let is_as_good = |other: &Candidate| {
        other.visits > 0 && other.lead > best.lead - 0.3 && other.win_rate > best.win_rate - 0.01
    };
    let is_backed = report.candidates.iter().any(|other| other.action == action && is_as_good(other));
    if is_decided || is_backed || best.action == Action::Pass {
        advice
    } else {
        Advice::Continue(best.action)
    }
}

/// What the board calls for, going by who owns what.
fn by_the_count(
    state: &State,
    report: &Report,
    Terms { cleanup, was_passed_to }: Terms,
    find_dead: impl FnOnce() -> Option<Vec<Point>>,
) -> Advice {
    let (board, mover, best) = (state.board(), report.mover, &report.candidates[0]);
    let hold = |point: Point| report.hold_on(point, mover);
    let is_harmless = |candidate: &&Candidate| match candidate.action {
        Action::Pass => false,
        Action::Place(point) => {
            !is_eye(board, point, mover) && board.self_atari(point, mover).is_none_or(|size| size == 1)
        }
        _ => true,
    };
    let plays = || report.candidates.iter().filter(is_harmless);
    let go_on = match best.action {
        Action::Pass => plays().find(|play| !is_costly(play, best)).map_or(Action::Pass, |play| play.action),
        action => action,
    };
    let invited = was_passed_to || best.action == Action::Pass;

    // First by the search's own idea of the dead, since a real count takes time.
    let stones = || state.topology().points().filter_map(|point| Some((point, board.stone(point)?)));
    let doomed: Vec<Point> = stones()
        .filter(|&(point, colour)| report.hold_on(point, colour) < -FAIR)
        .map(|(point, _)| point)
        .collect();
    let is_settled = |dead: &[Point], needed: f32| {
        let mut owners = state.topology().points().zip(state.area(dead));
        owners.all(|(point, owner)| owner.is_none_or(|owner| report.hold_on(point, owner) >= needed))
    };
    let needed = if invited { FAIR } else { FIRM };
    if !is_settled(&doomed, needed) {
        return Advice::Continue(go_on);
    }
    let area = state.area(&doomed);
    let lands_in = |play: &Candidate, owner| {
        play.action.landings().iter().any(|&point| area[usize::from(point)] == owner)
    };
    let is_safe = |play: &Candidate| {
        play.action.landings().iter().all(|&point| board.self_atari(point, mover).is_none())
    };
    if let Some(neutral) =
        plays().find(|play| lands_in(play, None) && is_safe(play) && !is_costly(play, best))
    {
        let is_dame = neutral.action.landings().iter().all(|&point| board.empty_neighbours(point) < 2);
        let is_as_good =
            neutral.visits > 0 && neutral.lead > best.lead - 0.5 && neutral.win_rate > best.win_rate - 0.02;
        return if is_dame && (is_as_good || best.action == Action::Pass) {
            Advice::Finish(neutral.action)
        } else {
            Advice::Continue(go_on)
        };
    }

    let dead = if cleanup { Vec::new() } else { find_dead().unwrap_or_else(|| doomed.clone()) };
    // The opponent's stones that are doomed but would be counted alive have to be captured.
    let is_target =
        |&stone: &Point| board.stone(stone) != Some(mover) && !dead.contains(&stone) && hold(stone) > 0.0;
    let lead = state.count(&dead).lead(mover) as f32;
    let contradicts = lead <= 0.0 && best.win_rate > 0.5 && lead < best.lead - 0.75;
    let targets: Vec<Point> = doomed.iter().copied().filter(is_target).collect();
    if (cleanup || contradicts) && !targets.is_empty() {
        let presses = |play: &&Candidate| {
            let landings = play.action.landings();
            landings
                .iter()
                .flat_map(|&point| state.topology().neighbours(point))
                .any(|near| targets.contains(near))
        };
        let capture = plays().filter(presses).find(|play| is_safe(play) && !is_costly(play, best));
        let fallback =
            if go_on == Action::Pass { plays().next().map_or(go_on, |play| play.action) } else { go_on };
        return Advice::Finish(capture.map_or(fallback, |play| play.action));
    }
    let has_won = was_passed_to && lead > 0.0;
    let lead = if cleanup { state.count(&doomed).lead(mover) as f32 } else { lead };
    if contradicts && !cleanup {
        Advice::Finish(go_on)
    } else if has_won || lead >= best.lead - 1.0 || best.action == Action::Pass {
        Advice::Finish(Action::Pass)
    } else {
        Advice::Continue(go_on)
    }
}
