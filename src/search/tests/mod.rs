//! The search, with an evaluator whose values are scripted.

mod drivers;
mod transpositions;

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::evaluators::{Evaluator, Leaf};
use super::reuse::TreeStore;
use super::selection::Value;
use super::selection::puct::{Prior, Puct};
use super::tree::ExpectedLead;
use super::{
    KataGoEvaluator, Limits, ParallelSearch, Report, SearchParams, Searcher, SharedSearch, visit_batch,
};
use crate::go::game::{Action, Game, Payoff, State, Step};
use crate::go::rules::{ByColour, Colour};
use crate::network::KataGoNetwork;

/// Favours the first points, and takes the payoff from a function of the position.
struct Scripted(fn(&State) -> Payoff);

impl Evaluator for Scripted {
    type Selection = Puct;

    const GRACE: Duration = Duration::ZERO;

    fn prepare(&mut self, _: &State, _: Option<ExpectedLead>, _: u64, _: u64) {}

    fn batch_size(&self, _: &State, _: u64) -> usize {
        3
    }

    fn evaluate<'a>(&mut self, leaves: impl Iterator<Item = &'a mut Leaf<Puct>>) {
        for leaf in leaves {
            leaf.steps.extend(leaf.state.steps(None).zip([0.4, 0.3, 0.2, 0.1].map(Prior::new)));
            leaf.steps.extend(leaf.state.allows(Step::Swap, None).then_some((Step::Swap, Prior::new(0.1))));
            leaf.is_complete = true;
            self.evaluate_terminal(self.0(&leaf.state), leaf);
        }
    }

    fn evaluate_terminal(&self, payoff: Payoff, leaf: &mut Leaf<Puct>) {
        leaf.value = Value::new(payoff, 0.0, 1.0);
    }
}

fn position(rules: &str) -> State {
    Game::new(rules.parse().unwrap()).unwrap().state().clone()
}

/// Who has played that point, as a sign.
fn holder(state: &State, point: u16) -> f32 {
    let play = state.recent_actions().filter(|&(_, action)| action == Action::Place(point)).last();
    play.map_or(0.0, |(colour, _)| colour.sign())
}

fn search(search: &mut ParallelSearch<Scripted>, state: &State) -> Report {
    search.run(state.clone(), Limits { visits: Some(300), ..Limits::default() }, &[], 0, &mut |_| false)
}

fn start(value: fn(&State) -> Payoff) -> (ParallelSearch<Scripted>, State) {
    (ParallelSearch::new(vec![Scripted(value)], 1 << 24), position("go board=9"))
}

#[test]
fn values_overrule_the_policy_for_either_colour() {
    let (mut tree, mut state) = start(|state| Payoff::for_black(0.5 + 0.3 * holder(state, 3), 0.0));
    assert_eq!(search(&mut tree, &state).candidates[0].action, Action::Place(3));
    state.set_to_move(Colour::White);
    assert_eq!(search(&mut tree, &state).candidates[0].action, Action::Place(3));
}

#[test]
fn points_still_count_in_a_game_that_is_won() {
    let (mut tree, state) = start(|state| Payoff::for_black(1.0, 60.0 + 4.0 * holder(state, 3)));
    assert_eq!(search(&mut tree, &state).candidates[0].action, Action::Place(3));
}

#[test]
fn a_node_that_becomes_the_root_keeps_its_subtrees() {
    let (mut tree, mut state) = start(|_| Payoff::for_black(0.5, 0.0));
    let first = search(&mut tree, &state).candidates.swap_remove(0);
    state.play(first.action).unwrap();
    let second = search(&mut tree, &state);
    assert_eq!(second.visits, first.visits + 300);
    // The position itself was evaluated once in each search.
    assert_eq!(second.candidates.iter().map(|candidate| candidate.visits).sum::<u64>(), second.visits - 2);
}

/// Below the root it lists only the first four points, until it is asked for more.
struct Narrow(Scripted);

impl Evaluator for Narrow {
    type Selection = Puct;

    const GRACE: Duration = Duration::ZERO;

    fn prepare(&mut self, _: &State, _: Option<ExpectedLead>, _: u64, _: u64) {}

    fn evaluate<'a>(&mut self, leaves: impl Iterator<Item = &'a mut Leaf<Puct>>) {
        for leaf in leaves {
            self.0.evaluate(std::iter::once(&mut *leaf));
            leaf.steps.extend(
                leaf.state
                    .steps(None)
                    .filter(|&step| step == Step::Place(80) && leaf.widens)
                    .zip([Prior::new(0.1)]),
            );
            leaf.is_complete = leaf.is_root;
        }
    }

    fn evaluate_terminal(&self, payoff: Payoff, leaf: &mut Leaf<Puct>) {
        self.0.evaluate_terminal(payoff, leaf);
    }
}

#[test]
fn a_reply_that_was_left_out_is_found_once_the_others_have_been_tried() {
    let narrow = Narrow(Scripted(|state| Payoff::for_black(0.5 + 0.4 * holder(state, 80), 0.0)));
    let limits = Limits { visits: Some(3000), ..Limits::default() };
    let report =
        ParallelSearch::new(vec![narrow], 1 << 24)
            .run(position("go board=9"), limits, &[], 0, &mut |_| false);
    assert!(report.candidates.iter().any(|first| first.variation[1] == (Colour::White, Action::Place(80))));
}

#[test]
fn a_search_goes_on_after_a_worker_fails() {
    static EVALUATIONS: AtomicUsize = AtomicUsize::new(0);
    let (mut tree, state) = start(|state| {
        assert_ne!(EVALUATIONS.fetch_add(1, Relaxed), 50, "this failure is scripted");
        Payoff::for_black(0.5 + 0.3 * holder(state, 3), 0.0)
    });
    let report = search(&mut tree, &state);
    assert_eq!((report.candidates[0].action, report.visits), (Action::Place(3), 300));
}

#[test]
fn several_threads_make_exactly_the_visits_that_were_asked_for() {
    let evaluators = (0..4).map(|_| Scripted(|state| Payoff::for_black(0.5 + 0.3 * holder(state, 3), 0.0)));
    let mut tree = ParallelSearch::new(evaluators.collect(), 1 << 24);
    for round in 1..=5 {
        let report = search(&mut tree, &position("go board=9"));
        assert_eq!((report.visits, report.new_visits), (300 * round, 300));
    }
}

#[test]
fn a_worker_that_always_fails_still_leaves_a_report() {
    let (mut tree, state) =
        start(|state| if state.ply() > 1 { panic!("scripted") } else { Payoff::for_black(0.5, 0.0) });
    assert!(!search(&mut tree, &state).candidates.is_empty());
}

#[test]
fn at_the_memory_cap_visits_still_find_new_positions() {
    static SEEN: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());
    let value = |state: &State| {
        SEEN.lock().unwrap().extend(state.history_hashes().last());
        Payoff::for_black(0.5 + 0.3 * holder(state, 3), 0.0)
    };
    let (cap, state) = (370_000, start(value).1);
    let mut tree = ParallelSearch::new(vec![Scripted(value)], cap);
    let limits = Limits { visits: Some(5000), ..Limits::default() };
    assert_eq!(tree.run(state, limits, &[], 0, &mut |_| false).new_visits, 5000);
    // Some 600 nodes fit at once.
    assert!(tree.trees.memory.used() < cap + 5000);
    assert!(SEEN.lock().unwrap().len() > 1500, "{}", SEEN.lock().unwrap().len());
}

#[test]
fn each_of_three_colours_seeks_its_own_win() {
    let (mut tree, _) = start(|state| {
        let taker = state.recent_actions().filter(|&(_, action)| action == Action::Place(2)).last();
        let win = ByColour::each(|colour| taker.map_or(1.0 / 3.0, |(taker, _)| f32::from(taker == colour)));
        Payoff { win, ..Payoff::default() }
    });
    for colour in Colour::ALL {
        let mut state = position("multi_hexgo");
        state.set_to_move(colour);
        let report = search(&mut tree, &state);
        assert!(report.candidates[0].action == Action::Place(2) && report.win_rate > 0.9, "{colour}");
    }
}

#[test]
fn under_the_pie_rule_the_most_even_stone_is_offered_and_any_better_one_is_taken() {
    let (mut tree, _) = start(|state| {
        let first = state.recent_actions().last().and_then(|(_, action)| action.landings().first().copied());
        Payoff::for_black(first.map_or(0.5, |point| [0.9, 0.1, 0.55, 0.8][usize::from(point)]), 0.0)
    });
    let start = position("go board=9 pie=true");
    let limits = Limits { visits: Some(3000), ..Limits::default() };
    let offer = tree.run(start.clone(), limits, &[], 0, &mut |_| false);
    assert_eq!(offer.candidates[0].action, Action::Place(2));
    for (point, is_taken) in [(0, true), (1, false)] {
        let mut state = start.clone();
        state.play(Action::Place(point)).unwrap();
        let reply = search(&mut tree, &state);
        assert!((reply.candidates[0].action == Action::Swap) == is_taken && reply.win_rate > 0.8, "{point}");
    }
}

#[test]
fn games_on_different_boards_share_one_evaluator() {
    let mut evaluator = KataGoEvaluator::per_thread(KataGoNetwork::embedded().unwrap(), 1, 1 << 20).remove(0);
    let komis = [("9", 60.5), ("9", -60.5), ("7x5", 60.5), ("13", -90.5), ("9", 60.5)];
    let searches = komis.map(|(board, komi)| {
        let state = position(&format!("chinese board={board} komi={komi}"));
        SharedSearch::new(state, 20, &[], SearchParams::default(), 1 << 20)
    });
    while visit_batch(&searches.each_ref(), &mut evaluator) {}
    for (search, (_, komi)) in searches.iter().zip(komis) {
        let report = search.report();
        assert_eq!((report.visits, report.lead < 0.0), (20, komi > 0.0));
    }
}
