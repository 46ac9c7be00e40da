//! The tree under an evaluator whose opinions are scripted.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::puct::Detail;
use super::{Evaluator, Expectation, Leaf, Limits, Ownership, Prior, Report, Search, Step, Style, Value};
use crate::game::{Action, Game, State};
use crate::playout::Verdict;
use crate::rules::Colour;

/// Favours the first points, and takes Black's chance and score from a function of the position.
struct Scripted(fn(&State) -> (f32, f32));

impl Evaluator for Scripted {
    fn style(&self) -> Style {
        Style::Puct
    }

    fn prepare(&mut self, _: &State, _: Option<Expectation>, _: u64, _: u64) {}

    fn batch_size(&self, _: u64) -> usize {
        3
    }

    fn evaluate(&mut self, leaves: &mut [Leaf], _: &mut Ownership) {
        for leaf in leaves {
            let priors = [0.4, 0.3, 0.2, 0.1].map(|value| Prior { value, weight: 0.0 });
            leaf.steps.extend(leaf.state.legal_actions().map(Step::Whole).zip(priors));
            let (win, score) = self.0(&leaf.state);
            leaf.value = self.value_of(Verdict::for_black(win, score));
        }
    }

    fn value_of(&self, verdict: Verdict) -> Value {
        let detail = Detail { score: verdict.lead[Colour::Black], weight: 1.0, pattern: 0 };
        Value { verdict, variance: 0.0, utility: verdict.win, detail }
    }
}

/// Who has played that point, as a sign.
fn holder(state: &State, point: u16) -> f32 {
    let play = state.recent_actions().filter(|&(_, action)| action == Action::Place(point)).last();
    play.map_or(0.0, |(colour, _)| colour.sign())
}

fn search(search: &mut Search, state: &State) -> Report {
    search.run(state.clone(), Limits { visits: Some(300), ..Limits::default() }, &[], 0, &mut |_| false)
}

fn start(judge: fn(&State) -> (f32, f32)) -> (Search, State) {
    let state = Game::new("go board=9".parse().unwrap()).unwrap().state().clone();
    (Search::new(vec![Box::new(Scripted(judge))], 1 << 24), state)
}

#[test]
fn values_overrule_the_policy_for_either_colour() {
    let (mut tree, mut state) = start(|state| (0.5 + 0.3 * holder(state, 3), 0.0));
    assert_eq!(search(&mut tree, &state).candidates[0].action, Action::Place(3));
    state.hand_turn_to(Colour::White);
    assert_eq!(search(&mut tree, &state).candidates[0].action, Action::Place(3));
}

#[test]
fn points_still_count_in_a_game_that_is_won() {
    let (mut tree, state) = start(|state| (1.0, 60.0 + 4.0 * holder(state, 3)));
    assert_eq!(search(&mut tree, &state).candidates[0].action, Action::Place(3));
}

#[test]
fn a_node_that_becomes_the_root_keeps_its_subtrees() {
    let (mut tree, mut state) = start(|_| (0.5, 0.0));
    let first = search(&mut tree, &state).candidates.swap_remove(0);
    state.play(first.action).unwrap();
    let second = search(&mut tree, &state);
    assert_eq!(second.visits, first.visits + 300);
    // The position itself was evaluated once in each search.
    assert_eq!(second.candidates.iter().map(|candidate| candidate.visits).sum::<u64>(), second.visits - 2);
}

#[test]
fn a_search_goes_on_after_a_worker_fails() {
    static EVALUATIONS: AtomicUsize = AtomicUsize::new(0);
    let (mut tree, state) = start(|state| {
        assert_ne!(EVALUATIONS.fetch_add(1, Relaxed), 50, "this failure is scripted");
        (0.5 + 0.3 * holder(state, 3), 0.0)
    });
    let report = search(&mut tree, &state);
    assert_eq!((report.candidates[0].action, report.visits), (Action::Place(3), 300));
}

#[test]
fn a_worker_that_always_fails_still_leaves_a_report() {
    let (mut tree, state) = start(|state| if state.ply() > 1 { panic!("scripted") } else { (0.5, 0.0) });
    assert!(!search(&mut tree, &state).candidates.is_empty());
}

#[test]
fn at_the_memory_cap_visits_still_find_new_positions() {
    static SEEN: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());
    let judge = |state: &State| {
        SEEN.lock().unwrap().extend(state.line_hashes().last());
        (0.5 + 0.3 * holder(state, 3), 0.0)
    };
    let (cap, state) = (200_000, start(judge).1);
    let mut tree = Search::new(vec![Box::new(Scripted(judge))], cap);
    let limits = Limits { visits: Some(5000), ..Limits::default() };
    assert_eq!(tree.run(state, limits, &[], 0, &mut |_| false).new_visits, 5000);
    // About 500 nodes fit at once.
    assert!(tree.memory.used() < cap + 5000);
    assert!(SEEN.lock().unwrap().len() > 1500, "{}", SEEN.lock().unwrap().len());
}
