//! One thread's share of a search: walk down, evaluate, pass the value back up.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::tree::{Edge, Expansion, Node, Proof};
use super::{Binding, Evaluator, Leaf, Ownership, Prior, Shared, Step, Style, Value, puct, rave};
use crate::game::State;
use crate::playout::Verdict;
use crate::rules::{Colour, Goal};

/// How often a worker hands in its ownership sums.
const HAND_IN: Duration = Duration::from_millis(10);
/// Walks are cut here, which bounds the recursion when a tree is dropped.
const MAX_DEPTH: usize = 500;
/// Visit counts are 32 bits wide.
const MAX_VISITS: u64 = 4_000_000_000;

/// A walk from the root. It has one node more than edges, unless the tree had no room for the last.
#[derive(Default)]
struct Path<'a> {
    nodes: Vec<&'a Node>,
    edges: Vec<&'a Edge>,
}

enum Arrival {
    /// The leaf is to be evaluated.
    Fresh,
    Certain(Verdict),
    /// The same leaf is being evaluated already.
    Collision,
}

pub(super) fn work(shared: &Shared, evaluator: &mut dyn Evaluator) {
    let (mut leaves, mut paths): (Vec<Leaf>, Vec<Path>) = (Vec::new(), Vec::new());
    let mut ownership = Ownership::new(shared.state.topology().len());
    let hand_in =
        |ownership: &mut Ownership| shared.ownership.lock().map(|mut all| all.absorb(ownership)).is_ok();
    let (mut next_hand_in, mut has_visits_left) = (Instant::now(), true);
    let may_go_on =
        || !shared.stop.load(Relaxed) && !shared.needs_room() && shared.root.totals.visits() < MAX_VISITS;
    while has_visits_left && may_go_on() {
        let (mut gathered, mut collided) = (0, false);
        for _ in 0..evaluator.batch_size(shared.root.totals.visits()) {
            if gathered == leaves.len() {
                leaves.push(new_leaf(&shared.state));
                paths.push(Path::default());
            }
            has_visits_left = shared.started_visits.fetch_add(1, Relaxed) < shared.most_visits;
            if !has_visits_left {
                shared.started_visits.fetch_sub(1, Relaxed);
                break;
            }
            let (leaf, path) = (&mut leaves[gathered], &mut paths[gathered]);
            match descend(shared, leaf, path) {
                Arrival::Fresh => gathered += 1,
                Arrival::Certain(verdict) => back_up(shared, path, &evaluator.value_of(verdict), &mut []),
                Arrival::Collision => {
                    path.edges.iter().for_each(|edge| _ = edge.visits.fetch_sub(1, Relaxed));
                    shared.started_visits.fetch_sub(1, Relaxed);
                    collided = true;
                    break;
                }
            }
        }
        if gathered > 0 {
            // An evaluator may play on in a leaf, so what depends on the position is noted first.
            let notes: smallvec::SmallVec<[_; 16]> = leaves[..gathered]
                .iter()
                .map(|leaf| {
                    let binding = shared.binding(&leaf.state);
                    let is_wanted = leaf.expand && leaf.is_restricted;
                    let permitted =
                        if is_wanted { binding.steps(&leaf.state, leaf.pending) } else { Vec::new() };
                    (leaf.state.to_move(), binding, permitted)
                })
                .collect();
            evaluator.evaluate(&mut leaves[..gathered], &mut ownership);
            for ((leaf, path), (mover, binding, permitted)) in leaves.iter_mut().zip(&paths).zip(notes) {
                if let Some(node) = path.nodes.last().filter(|_| leaf.expand) {
                    add_steps(leaf, binding, &permitted, shared.style);
                    shared.puct.as_ref().inspect(|puct| puct.welcome(node, &leaf.value));
                    node.expand(
                        mover,
                        leaf,
                        shared.earlier.as_deref().filter(|_| leaf.is_root),
                        &shared.memory,
                    );
                }
                back_up(shared, path, &leaf.value, evaluator.first_players());
            }
        } else if collided {
            std::thread::sleep(Duration::from_micros(20));
        }
        if Instant::now() >= next_hand_in {
            hand_in(&mut ownership);
            next_hand_in = Instant::now() + HAND_IN;
        }
    }
    hand_in(&mut ownership);
}

/// Adds the `permitted` steps that the evaluator left out, if they were asked for or nothing else is left.
fn add_steps(leaf: &mut Leaf, binding: Binding, permitted: &[Step], style: Style) {
    let has_choice = || leaf.steps.iter().any(|&(step, _)| binding.permits_step(step, leaf.pending));
    if permitted.is_empty() || (binding.list().is_none() && has_choice()) {
        return;
    }
    let prior = match style {
        Style::Rave => Prior { value: 1.0, weight: 2.0 },
        Style::Puct => Prior { value: 1e-3, weight: 1e-3 },
    };
    for &step in permitted {
        if leaf.steps.iter().all(|listed| listed.0 != step) {
            leaf.steps.push((step, prior));
        }
    }
}

fn new_leaf(root: &State) -> Leaf {
    let (state, steps, value) = (root.clone(), Vec::new(), Value::default());
    Leaf {
        state,
        pending: None,
        expand: false,
        is_root: false,
        is_restricted: false,
        steps,
        is_complete: false,
        value,
    }
}

/// Whether the game is over with nothing left to judge.
fn is_certain(state: &State) -> bool {
    let rules = state.rules();
    let is_judged = rules.lifts_dead_stones() && (rules.is_counted() || rules.goal == Goal::KillAll);
    state.is_over() && !(state.has_passed_out() && is_judged)
}

fn descend<'a>(shared: &'a Shared, leaf: &mut Leaf, path: &mut Path<'a>) -> Arrival {
    leaf.state.rewind(&shared.state);
    leaf.steps.clear();
    (leaf.pending, leaf.expand, leaf.is_complete) = (None, false, false);
    path.nodes.clear();
    path.edges.clear();
    let mut node: &Node = &shared.root;
    loop {
        path.nodes.push(node);
        leaf.is_root = path.edges.is_empty();
        if let Some(proof) = node.proof().filter(|_| !leaf.is_root) {
            return Arrival::Certain(proof.verdict());
        }
        let Some(expansion) = node.expansion() else { return arrive(shared, leaf, node, path.edges.len()) };
        let Some(edge) = select(shared, node, expansion, leaf) else { return Arrival::Fresh };
        edge.visits.fetch_add(1, Relaxed);
        path.edges.push(edge);
        match edge.step.action(leaf.pending.take()) {
            Some(action) => leaf.state.play(action).expect("an evaluator lists only legal steps"),
            None => leaf.pending = edge.step.point(),
        }
        if edge.child().is_none() && shared.memory.is_full() && !leaf.is_root {
            return if is_certain(&leaf.state) {
                Arrival::Certain(Verdict::of_finished(&leaf.state))
            } else {
                Arrival::Fresh
            };
        }
        node = expansion.child(edge);
    }
}

fn arrive(shared: &Shared, leaf: &mut Leaf, node: &Node, depth: usize) -> Arrival {
    let state = &leaf.state;
    if is_certain(state) {
        let verdict = Verdict::of_finished(state);
        let winner = state.rules().colours().iter().find(|&&colour| verdict.win[colour] == 1.0);
        if let (Some(&winner), 2) = (winner, state.rules().players) {
            node.prove(Proof { winner, black_lead: verdict.lead[Colour::Black] });
        }
        return Arrival::Certain(verdict);
    }
    let may_grow =
        leaf.is_root || (state.turn().ending.is_none() && depth < MAX_DEPTH && !shared.memory.is_full());
    if may_grow {
        let needed = if leaf.is_root || shared.style == Style::Puct {
            0
        } else {
            rave::visits_to_expand(state.topology().len())
        };
        let earlier = node.arrivals.fetch_add(1, Relaxed);
        // A playout tells something new each time, but a network would only repeat itself.
        if shared.style == Style::Puct && earlier > 0 {
            return Arrival::Collision;
        }
        leaf.expand = earlier >= needed;
        leaf.is_restricted = shared.binding(state).binds();
    }
    Arrival::Fresh
}

fn select<'a>(shared: &Shared, node: &Node, expansion: &'a Expansion, leaf: &Leaf) -> Option<&'a Edge> {
    let (binding, plies) = (shared.binding(&leaf.state), leaf.state.ply() - shared.state.ply());
    let allowed = |edge: &Edge| binding.permits_step(edge.step, leaf.pending);
    match shared.style {
        Style::Rave => {
            let visits = node.totals.visits();
            most_urgent(expansion, allowed, |edge| rave::urgency(edge, visits))
        }
        Style::Puct => most_urgent(expansion, allowed, puct::urgencies(node, expansion, plies == 0)),
    }
}

#[inline]
fn most_urgent(
    expansion: &Expansion,
    allowed: impl Fn(&Edge) -> bool,
    urgency: impl Fn(&Edge) -> f32,
) -> Option<&Edge> {
    let (mut best, mut most) = (None, f32::NEG_INFINITY);
    for edge in &expansion.edges {
        let mut value = urgency(edge);
        // Few edges get this far, so the dearer tests wait until here.
        if value > most && allowed(edge) {
            if edge.winner().is_some_and(|winner| winner != expansion.mover) {
                value -= 100.0;
            }
            if value > most {
                (best, most) = (Some(edge), value);
            }
        }
    }
    best
}

fn back_up(shared: &Shared, path: &Path, value: &Value, first_players: &mut [Option<Colour>]) {
    let value = &shared.puct.as_ref().map_or(*value, |puct| puct.back_up(&path.nodes, value));
    let mut below_is_proved = false;
    for (depth, node) in path.nodes.iter().enumerate().rev() {
        node.totals.add(value, node.viewpoint());
        if let (Some(edge), Some(expansion)) = (path.edges.get(depth), node.expansion()) {
            let utility = value.utility[expansion.mover];
            edge.utility.add(utility);
            if !first_players.is_empty() {
                edge.step.point().inspect(|&point| first_players[usize::from(point)] = Some(expansion.mover));
                rave::update(expansion, first_players, utility);
            }
            if below_is_proved && node.proof().is_none() {
                node.update_proof();
            }
        }
        below_is_proved = node.proof().is_some();
    }
    shared.finished_visits.fetch_add(1, Relaxed);
}
