//! How threads and time are spent. No test here reads a clock.

use std::sync::Arc;
use std::time::Instant;

use super::*;
use crate::search::RootRanker;
use crate::search::drivers::stopping::StoppingRule;

/// Has the order depend on a comparison, or not.
struct Comparing(bool);

impl RootRanker for Comparing {
    fn rank(&self, _: &mut Report) {}

    fn review(&self, _: Report, _: &dyn Fn() -> bool) -> Vec<Vec<Action>> {
        self.0.then(|| vec![Action::Place(3)]).into_iter().collect()
    }
}

/// The visits that a search makes at one a millisecond, with a target of 600 ms.
fn visits_made(value: fn(&State) -> Payoff, deadline_ms: u64, visits: Option<u64>, compares: bool) -> u64 {
    let start = Instant::now();
    let at = |milliseconds| start + Duration::from_millis(milliseconds);
    let limits = Limits { visits, target: Some(at(600)), deadline: Some(at(deadline_ms)) };
    let search = SharedSearch::new(position("go board=9"), 600, &[], SearchParams::default(), 1 << 24);
    let (search, mut rule) = (search.ranked_by(Some(Arc::new(Comparing(compares)))), StoppingRule::default());
    while visit_batch(&[&search], &mut Scripted(value)) {
        search.review(&|| false);
        if rule.is_decided(&search.read(), limits, at(search.visits())) {
            break;
        }
    }
    search.visits()
}

#[test]
fn a_clear_choice_saves_time_only_where_a_clock_keeps_it_and_the_tree_alone_decides() {
    let clear: fn(&State) -> Payoff = |state| Payoff::for_black(0.5 + 0.3 * holder(state, 0), 0.0);
    assert!((300..400).contains(&visits_made(clear, 1200, None, false)));
    assert!(visits_made(|_| Payoff::for_black(0.5, 0.0), 1200, None, false) > 500);
    assert_eq!(visits_made(clear, 600, None, false), 600);
    assert_eq!(visits_made(clear, 1200, Some(600), false), 600);
    assert_eq!(visits_made(clear, 1200, None, true), 600);
}

/// Notes how many threads each leaf is given.
struct Divisible(Vec<usize>);

impl Evaluator for Divisible {
    type Selection = Puct;

    const GRACE: Duration = Duration::ZERO;

    fn prepare(&mut self, _: &State, _: Option<ExpectedLead>, _: u64, _: u64) {}

    fn max_threads(&self, _: &State) -> usize {
        8
    }

    fn evaluate<'a>(&mut self, leaves: impl Iterator<Item = &'a mut Leaf<Puct>>) {
        Scripted(|_| Payoff::for_black(0.5, 0.0)).evaluate(leaves.inspect(|leaf| self.0.push(leaf.threads)));
    }

    fn evaluate_terminal(&self, _: Payoff, _: &mut Leaf<Puct>) {}
}

#[test]
fn threads_share_an_evaluation_while_visits_are_few() {
    let search = SharedSearch::new(position("go board=9"), 50, &[], SearchParams::default(), 1 << 24);
    search.set_threads(16);
    let mut evaluator = Divisible(Vec::new());
    while visit_batch(&[&search], &mut evaluator) {}
    assert!(evaluator.0.is_sorted_by(|earlier, later| earlier >= later));
    evaluator.0.dedup();
    assert_eq!(evaluator.0, [8, 5, 4, 3, 2, 1]);
}
