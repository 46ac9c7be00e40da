//! Whatever path leads to a shared node, the referee must agree with what the node says.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::*;
use crate::go::random::Random;
use crate::go::rules::{PRESETS, Rules};
use crate::search::tree::Node;

/// Lists every legal step, with priors and values that are a hash of the stones.
struct Arbitrary;

impl Evaluator for Arbitrary {
    type Selection = Puct;

    const GRACE: Duration = Duration::ZERO;

    fn prepare(&mut self, _: &State, _: Option<ExpectedLead>, _: u64, _: u64) {}

    fn evaluate<'a>(&mut self, leaves: impl Iterator<Item = &'a mut Leaf<Puct>>) {
        let fraction = |hash: u64| Random::new(hash).fraction();
        for leaf in leaves {
            // A few points are likely in every position, so that they are played in many orders.
            let prior =
                |step: Step| Prior::new(fraction(FxBuildHasher.hash_one(step.landing())).powi(4) / 2.0);
            leaf.steps.extend(leaf.state.steps(leaf.pending).map(|step| (step, prior(step))));
            leaf.is_complete = true;
            let win = 0.4 + 0.2 * fraction(leaf.state.board().hash());
            self.evaluate_terminal(Payoff::for_black(win, 0.0), leaf);
        }
    }

    fn evaluate_terminal(&self, payoff: Payoff, leaf: &mut Leaf<Puct>) {
        leaf.value = Value::new(payoff, 0.0, 1.0);
    }
}

/// How often each case has come up, so that no check is empty.
#[derive(Debug, Default)]
struct Audit {
    /// The stones and the situation that each node of the latest tree was first found to have.
    positions: FxHashMap<*const Node<Puct>, u64>,
    paths: usize,
    shared: usize,
    proofs: usize,
    missing_steps: usize,
    banned_edges: usize,
}

impl Audit {
    fn check(&mut self, node: &Node<Puct>, state: &State, pending: Option<Step>) {
        let (rules, situation) = (state.rules(), state.situation_hash());
        self.paths += 1;
        if let Some(first) = self.positions.insert(node, situation) {
            assert_eq!(first, situation, "{rules}");
            self.shared += 1;
        }
        let legal: Vec<Step> = state.steps(pending).collect();
        let child = |step| node.expansion()?.all_edges().find(|edge| edge.step == step);
        let after = |step| {
            let (mut state, mut pending) = (state.clone(), pending);
            state.play_step(step, &mut pending).unwrap();
            (state, pending)
        };
        if let Some(proof) = node.proof() {
            let wins = |&step: &Step| {
                let edge = child(step).filter(|edge| edge.winner() == Some(proof.winner));
                edge.is_some_and(|edge| edge.child().unwrap().origin.fits(&after(step).0))
            };
            let holds = match node.expansion() {
                _ if state.is_over() => state.payoff().win[proof.winner] == 1.0,
                // Pruning has removed the evidence, or a new root has yet to take it over.
                None => true,
                Some(_) if state.to_move() == proof.winner => legal.iter().any(wins),
                Some(_) => legal.iter().all(wins),
            };
            assert!(holds, "{rules}: {:?}", state.recent_actions().collect::<Vec<_>>());
            self.proofs += 1;
        }
        let Some(expansion) = node.expansion() else { return };
        if legal.iter().any(|&step| child(step).is_none()) {
            assert!(node.leans_on_repetition(), "{rules}");
            self.missing_steps += 1;
        }
        for edge in expansion.all_edges() {
            let Some(child) = edge.child().filter(|_| self.paths < 4000) else { continue };
            if !legal.contains(&edge.step) {
                assert!(child.origin.may_repeat || edge.step.landing().is_none(), "{rules}");
                self.banned_edges += 1;
            } else if let (state, pending) = after(edge.step)
                && child.origin.fits(&state)
            {
                self.check(child, &state, pending);
            }
        }
    }

    /// Plays a game partly at random, and searches now and then with the tree so far.
    fn play(&mut self, rules: &Rules, seed: u64, memory_bytes: usize) {
        let (mut state, mut random) = (Game::new(rules.clone()).unwrap().state().clone(), Random::new(seed));
        let (mut trees, points) = (TreeStore::new(memory_bytes), state.topology().len());
        let first = random.below(points * 3 / 4);
        while state.ply() < first + 3 && !state.is_over() {
            let plays: Vec<_> = state.legal_actions().filter(|&action| action != Action::Pass).collect();
            let mut action = plays.get(random.below(plays.len())).copied().unwrap_or(Action::Pass);
            if state.ply() >= first {
                let search = SharedSearch::from(trees.start(state.clone(), Some(400), &[]));
                while visit_batch(&[&search], &mut Arbitrary) {}
                let report = search.report();
                assert_eq!(report.new_visits, 400, "{rules}");
                assert!(trees.memory.used() < memory_bytes + 20_000, "{rules}");
                for candidate in &report.candidates {
                    let mut state = state.clone();
                    candidate.variation.iter().for_each(|&(_, action)| state.play(action).unwrap());
                }
                (self.positions, self.paths) = Default::default();
                self.check(&search.read().root, &state, None);
                trees.keep(&search.read());
                action = report.candidates[0].action;
            }
            state.play(action).unwrap();
        }
        trees.clear_now();
        assert_eq!(trees.memory.used(), 0, "{rules}");
    }
}

#[test]
fn shared_nodes_and_their_proofs_hold_on_every_path_under_every_preset() {
    let boards = ["square:3", "hex:2", "honeycomb:2", "medusa:4"].map(|board| format!("board={board}"));
    for (seed, preset) in (0..).zip(PRESETS) {
        let small = boards.iter().map(|board| format!("{} {board}", preset.name).parse::<Rules>());
        let rules = small.flatten().find(|rules| Game::new(rules.clone()).is_ok()).unwrap_or(preset.rules());
        let mut audit = Audit::default();
        audit.play(&rules, seed, 1 << 24);
        audit.play(&rules, seed + 100, 150_000);
    }
}

#[test]
fn shared_nodes_and_their_proofs_hold_on_every_path_under_every_ko_rule() {
    let kos =
        ["positional", "situational", "natural_situational", "simple", "simple_strict", "geneva", "none"];
    let endings = ["cycle=continue", "cycle=draw", "suicide=true", "pass=false goal=last_play"];
    let mut audit = Audit::default();
    for (seed, (ko, ending)) in (0..).zip(kos.into_iter().flat_map(|ko| endings.map(|ending| (ko, ending)))) {
        for board in ["2", "3x2", "5x1"] {
            let rules = format!("cgos board={board} komi=0.5 ko={ko} {ending}");
            rules.parse().iter().for_each(|rules| audit.play(rules, seed, 1 << 24));
        }
    }
    audit.positions.clear();
    let Audit { shared, proofs, missing_steps, banned_edges, .. } = audit;
    assert!(shared.min(proofs).min(missing_steps).min(banned_edges) > 0, "{audit:?}");
}

#[test]
fn the_stones_of_a_turn_lead_to_one_node_in_any_order() {
    let mut state = position("progressive board=3");
    state.play(Action::Place(4)).unwrap();
    let search = SharedSearch::new(state, 2000, &[], SearchParams::default(), 1 << 24);
    while visit_batch(&[&search], &mut Arbitrary) {}
    let root = search.read().root.clone();
    let after = |first, second| {
        let child = root.expansion()?.child_by(Step::Place(first))?;
        child.expansion()?.child_by(Step::Place(second)).map(std::sync::Arc::as_ptr)
    };
    let pairs = (0..9).flat_map(|a| (0..a).filter_map(move |b| after(a, b).zip(after(b, a))));
    let pairs: Vec<_> = pairs.collect();
    assert!(pairs.len() > 1 && pairs.iter().all(|(one, other)| one == other), "{pairs:?}");
}
