//! Playing one episode, and working out from its end what each position was worth.

use super::episode::{self, Episode, EpisodeStep, StepTarget};
use super::grounding;
use crate::go::game::{Game, Payoff, State, Step};
use crate::go::random::Random;
use crate::go::rules::{ByColour, Colour};
use crate::search::{Evaluator, GumbelResult, GumbelSearch, Puct};

/// A game is decided once somebody's chance of winning is above this.
const DECIDED: f32 = 0.96;
/// A decided game gets this share of the visits, and so many percent of its positions are kept.
const DECIDED_VISITS: u64 = 3;
const DECIDED_KEPT: usize = 40;
/// In so many percent of games the komi follows the lead, so that something stays at stake to the end.
const KEPT_CLOSE: usize = 65;
/// Positions from one game teach much the same, so on a large board only a stretch of it is searched.
const LONGEST_STRETCH: usize = 200;
/// A share of the policy that is too small to store.
const NEGLIGIBLE: f32 = 1e-4;

/// About how many steps a game lasts. A turn with jumps has a stone, two steps for each jump, and a pass.
fn usual_steps(state: &State) -> usize {
    state.topology().len() * if state.traits().jumps { 5 } else { 1 }
}

/// The plies after which a game is counted as it stands. Untaught players can fill their own eyes for ever.
pub fn max_plies(state: &State) -> usize {
    20 + state.topology().len() * if state.traits().jumps { 5 } else { 3 }
}

/// The result of a game that is over, or has gone on too long.
pub fn result(state: &State) -> Payoff {
    if state.is_over() || state.traits().is_counted { state.payoff() } else { Payoff::by_lead(0.0) }
}

/// Any legal step that is not a pass or a swap, if there is one.
pub fn random_step(line: &GumbelSearch, random: &mut Random) -> Option<Step> {
    let is_spare = |step: &Step| matches!(step, Step::First(_)) && !line.state().must_pair();
    let is_wanted = |step: &Step| !matches!(step, Step::Pass | Step::Swap) && !is_spare(step);
    let steps: Vec<Step> = line.state().steps(line.pending()).filter(is_wanted).collect();
    steps.get(random.below(steps.len())).copied()
}

/// One position as it was played.
struct SearchedStep {
    komi: f64,
    step: Step,
    finding: Option<GumbelResult>,
    is_kept: bool,
}

/// Plays until the game ends or `is_stopped` says so. With one visit, the targets are the evaluator's own opinions.
pub fn play(
    game: &Game,
    evaluator: &mut impl Evaluator<Selection = Puct>,
    visits: u64,
    random: &mut Random,
    is_stopped: impl Fn() -> bool,
) -> Episode {
    let mut line = GumbelSearch::new(episode::opening(game));
    let points = game.topology().len();
    let is_kept_close = game.rules().has_plain_komi() && random.percent(KEPT_CLOSE);
    let opening = [0, 0, 1, 2, 2, 3, 4, 1 + random.below(1 + points / 10)][random.below(8)].min(points / 4);
    let is_large = visits > 1 && points > LONGEST_STRETCH;
    let unsearched = if is_large && random.percent(65) { random.below(usual_steps(line.state())) } else { 0 };
    let last = if is_large { unsearched + LONGEST_STRETCH } else { usize::MAX };
    let has_ended = |state: &State| state.is_over() || state.ply() >= max_plies(state);
    let (mut played, mut is_decided) = (Vec::new(), false);
    while !has_ended(line.state()) && played.len() < last && !is_stopped() {
        let (komi, is_unsearched) = (line.state().rules().komi, played.len() < unsearched);
        // A network must also know what to do after a blunder.
        let is_random = played.len() < opening || random.below(1000) < if visits == 1 { 25 } else { 4 };
        if let Some(step) = is_random.then(|| random_step(&line, random)).flatten() {
            line.take(step, false);
            played.push(SearchedStep { komi, step, finding: None, is_kept: false });
            continue;
        }
        let spent = if is_unsearched {
            1
        } else if is_decided {
            visits.div_ceil(DECIDED_VISITS)
        } else {
            visits
        };
        let mut finding = line.run(evaluator, spent, 1.0, random);
        if line.state().traits().encloses {
            grounding::add_risk(line.state(), &mut finding);
        }
        let (step, Payoff { win, lead }) = (finding.step, finding.payoff);
        let is_kept = !is_unsearched && (!is_decided || random.percent(DECIDED_KEPT));
        is_decided = win.0.iter().any(|&chance| chance > DECIDED);
        let is_first = played.len() == opening.max(unsearched);
        let moves_komi = is_kept_close && (is_first || (is_decided && random.percent(20)));
        line.take(step, !moves_komi && visits > 1);
        if moves_komi {
            let noise = (random.fraction() - random.fraction()) * (1.0 + (points as f32).sqrt() / 5.0);
            let fair = (komi as f32 + lead[Colour::Black] + noise).clamp(-(points as f32), points as f32);
            line.set_komi(f64::from((2.0 * fair).round() / 2.0));
            is_decided = false;
        }
        played.push(SearchedStep { komi, step, finding: Some(finding), is_kept });
    }
    let state = line.state();
    let shares = |owner: &Option<Colour>| ByColour::each(|colour| f32::from(*owner == Some(colour)));
    let end = has_ended(state).then(|| Expected {
        komi: state.rules().komi,
        payoff: result(state),
        owners: state.area(&[]).iter().map(shares).collect(),
    });
    // A result is noisy and a search is biased, so a target blends the searches to come, the nearest most.
    let horizon = if visits == 1 { 1.0 } else { (8.0 + 0.4 * points as f32).min(80.0) };
    Episode { game: game.clone(), steps: value_targets(played, end, horizon.recip()) }
}

/// What a game is expected to come to, from some position on.
struct Expected {
    komi: f64,
    payoff: Payoff,
    owners: Vec<ByColour<f32>>,
}

/// Carries the expected back from the `end`, giving each search on the way its `share`.
fn value_targets(played: Vec<SearchedStep>, end: Option<Expected>, share: f32) -> Vec<EpisodeStep> {
    let mut later = end;
    let episode_step = |SearchedStep { komi, step, finding, is_kept }| {
        // What follows a random step says nothing of the positions before it.
        let Some(GumbelResult { mut policy, payoff, owners, .. }) = finding else {
            later = None;
            return EpisodeStep { komi: komi as f32, step, target: None };
        };
        let expected = later.get_or_insert_with(|| Expected { komi, payoff, owners: owners.clone() });
        if expected.komi != komi {
            let lead = expected.payoff.lead[Colour::Black] + (expected.komi - komi) as f32;
            (expected.komi, expected.payoff) =
                (komi, Payoff { win: payoff.win, lead: ByColour::opposed(lead) });
        }
        if step == Step::Swap {
            expected.payoff = expected.payoff.swapped();
        }
        expected.payoff = expected.payoff.lerp(payoff, share);
        for (later, now) in expected.owners.iter_mut().zip(owners) {
            *later = ByColour::each(|colour| later[colour] + share * (now[colour] - later[colour]));
        }
        policy.retain(|&(_, share)| share > NEGLIGIBLE);
        let owners =
            expected.owners.iter().map(|shares| ByColour(shares.0.map(|share| (share * 255.0 + 0.4) as u8)));
        let target =
            is_kept.then(|| StepTarget { policy, payoff: expected.payoff, owners: owners.collect() });
        EpisodeStep { komi: komi as f32, step, target }
    };
    let mut steps: Vec<EpisodeStep> = played.into_iter().rev().map(episode_step).collect();
    steps.reverse();
    steps
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::graph::built_in_for;
    use crate::search::GraphEvaluator;

    fn played(komi: f64, step: Step, win: f32, lead: f32) -> SearchedStep {
        let payoff = Payoff::for_black(win, lead);
        let finding = GumbelResult { step, policy: vec![(step, 1.0)], payoff, owners: Vec::new() };
        SearchedStep { komi, step, finding: Some(finding), is_kept: true }
    }

    fn payoffs(played: Vec<SearchedStep>, komi: f64, lead: f32) -> Vec<Option<Payoff>> {
        let end = Expected { komi, payoff: Payoff::by_lead(lead), owners: Vec::new() };
        value_targets(played, Some(end), 0.5).into_iter().map(|step| Some(step.target?.payoff)).collect()
    }

    #[test]
    fn a_result_changes_sides_above_a_swap() {
        let game = vec![played(0.0, Step::Swap, 0.5, 0.0), played(0.0, Step::Pass, 0.5, 0.0)];
        let expected = [Payoff::for_black(0.375, -2.0), Payoff::for_black(0.75, 4.0)];
        assert_eq!(payoffs(game, 0.0, 8.0), expected.map(Some));
    }

    #[test]
    fn a_lead_crosses_a_change_of_komi_and_a_win_does_not() {
        let game = vec![played(0.0, Step::Pass, 1.0, 10.0)];
        assert_eq!(payoffs(game, 10.0, -2.0), [Some(Payoff::for_black(1.0, 9.0))]);
    }

    #[test]
    fn the_late_turns_of_a_game_with_jumps_are_searched_too() {
        let game = Game::new("medusa".parse().unwrap()).unwrap();
        let mut evaluator = GraphEvaluator::new(built_in_for(game.rules()).unwrap());
        let last_target = |seed| {
            let episode = play(&game, &mut evaluator, 2, &mut Random::new(seed), || false);
            episode.steps.iter().rposition(|step| step.target.is_some())
        };
        assert!((0..20).filter_map(last_target).any(|step| step > 4 * game.topology().len()));
    }

    #[test]
    fn nothing_crosses_a_random_step() {
        let at_random = SearchedStep { komi: 0.0, step: Step::Place(0), finding: None, is_kept: false };
        let game = vec![played(0.0, Step::Pass, 0.75, 3.0), at_random];
        assert_eq!(payoffs(game, 0.0, -20.0), [Some(Payoff::for_black(0.75, 3.0)), None]);
    }
}
