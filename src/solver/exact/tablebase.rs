//! A tablebase: every situation that can arise, valued backwards from the ends of the game by retrograde analysis.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{final_margin, has_superko, situation};
use crate::go::game::{Action, Ending, Game, Outcome, State};
use crate::go::rules::{Colour, Cycle, Preset, Rules};
use crate::solver::prover::Effort;

/// Past these limits, at about 500 MB, the tablebase is given up for a search.
const MAX_SITUATIONS: usize = 3_000_000;
const MAX_EDGES: usize = 20_000_000;
/// Boards with more open points have far too many situations to try.
const MAX_OPEN_POINTS: usize = 15;

struct Node {
    /// The node and action by which it was first reached.
    parent: u32,
    action: Action,
    to_move: Colour,
    /// Its number of actions, which is 0 where the game is over.
    exits: u32,
    value: TablebaseValue,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TablebaseValue {
    pub margin: f64,
    /// The actions that the side ahead needs to end the game with it.
    pub distance: u32,
}

/// The value of every situation, if repeating one has no effect.
pub struct Tablebase {
    numbers: FxHashMap<u64, u32>,
    nodes: Vec<Node>,
    /// Whether the real values are these. If not, a cycle may draw the game early, and they lie between these and 0.
    pub is_exact: bool,
}

/// Lists a tablebase's situations, breadth first. The work can be paused and resumed.
pub struct TablebaseBuilder {
    tablebase: Tablebase,
    /// At the end of `path`, the nodes after the root.
    state: State,
    path: Vec<u32>,
    /// Each as its child and its parent.
    edges: Vec<(u32, u32)>,
    listed: u32,
}

impl TablebaseBuilder {
    /// `None` if the rules depend on history in other ways, or the game is plainly too large.
    pub fn of(game: &Game) -> Option<Self> {
        let (state, rules, traits) = (game.state(), game.rules(), game.state().traits());
        let open_points = state.topology().points().filter(|&point| state.is_open(point)).count();
        // Round a cycle prisoners pile up for ever, and so would situations.
        let is_endless = traits.counts_prisoners && traits.reuses_points && traits.takes_stones;
        if has_superko(state) || is_endless || rules.ko.removes_repeats() || open_points > MAX_OPEN_POINTS {
            return None;
        }
        // A player who is winning never returns to a situation, so a rule that needs just that is harmless.
        let is_exact = !rules.cycle.ends_the_game() || cycles_are_whole_situations(rules);
        let mut game = game.clone();
        if !is_exact {
            game.set_rules(Rules { cycle: Cycle::default(), ..rules.clone() }).ok()?;
        }
        let mut tablebase = Tablebase { numbers: FxHashMap::default(), nodes: Vec::new(), is_exact };
        tablebase.number(game.state(), 0, Action::Pass);
        Some(Self { tablebase, state: game.state().clone(), path: Vec::new(), edges: Vec::new(), listed: 0 })
    }

    pub fn is_too_large(&self) -> bool {
        self.tablebase.nodes.len() > MAX_SITUATIONS || self.edges.len() > MAX_EDGES
    }

    /// Says whether every situation has been listed.
    pub fn advance(&mut self, effort: &mut Effort) -> bool {
        let mut actions = Vec::new();
        while (self.listed as usize) < self.tablebase.nodes.len() {
            if self.is_too_large() || self.listed.is_multiple_of(256) && effort.is_spent() {
                return false;
            }
            let Self { tablebase, state, path, edges, listed } = self;
            tablebase.go_to(*listed, state, path);
            actions.clear();
            actions.extend(state.pseudo_legal_actions().filter(|&action| action != Action::Swap));
            let before = edges.len();
            for &action in &actions {
                if state.play(action).is_ok() {
                    let child = tablebase
                        .ancestor_repeated(state, path)
                        .unwrap_or_else(|| tablebase.number(state, *listed, action));
                    edges.push((child, *listed));
                    state.undo();
                }
            }
            let node = &mut tablebase.nodes[*listed as usize];
            node.exits = (edges.len() - before) as u32;
            if node.exits == 0 {
                node.value.margin = final_margin(state, &[]);
            }
            (*listed, effort.nodes) = (*listed + 1, effort.nodes - 1 - i64::from(node.exits) / 4);
        }
        true
    }

    pub fn finish(mut self) -> Tablebase {
        self.edges.sort_unstable_by_key(|&(end, _)| end);
        self.tablebase.work_back(&self.edges);
        self.tablebase
    }
}

impl Tablebase {
    pub fn value(&self, situation: u64) -> Option<TablebaseValue> {
        self.numbers.get(&situation).map(|&number| self.nodes[number as usize].value)
    }

    /// The value after `action`, which is played on `state` and taken back.
    pub fn value_after(&self, state: &mut State, action: Action) -> Option<TablebaseValue> {
        state.play(action).ok()?;
        (self.value(situation(state)), state.undo()).0
    }

    fn number(&mut self, state: &State, parent: u32, action: Action) -> u32 {
        *self.numbers.entry(situation(state)).or_insert_with(|| {
            self.nodes.push(Node {
                parent,
                action,
                to_move: state.to_move(),
                exits: 0,
                value: TablebaseValue::default(),
            });
            self.nodes.len() as u32 - 1
        })
    }

    /// The node that `state` has come back to, if that is what ended the game. Reached by another path,
    /// the same action would not end it, so it must stay an ordinary edge.
    fn ancestor_repeated(&self, state: &State, path: &[u32]) -> Option<u32> {
        if !matches!(state.turn().ending, Some(Ending::Decided(Outcome::Draw))) {
            return None;
        }
        let mut resumed = state.clone();
        resumed.set_to_move(state.to_move());
        self.numbers.get(&situation(&resumed)).copied().filter(|number| path.contains(number))
    }

    /// Moves `state` from the end of `path`, the nodes after the root, to node `number`.
    fn go_to(&self, number: u32, state: &mut State, path: &mut Vec<u32>) {
        let mut missing = Vec::new();
        let mut node = number;
        // Numbers rise along a path.
        while path.last().copied().unwrap_or(0) != node {
            if path.last().is_some_and(|&last| last > node) {
                path.pop();
                state.undo();
            } else {
                missing.push(node);
                node = self.nodes[node as usize].parent;
            }
        }
        for &node in missing.iter().rev() {
            state.play(self.nodes[node as usize].action).expect("it was legal on this path before");
            path.push(node);
        }
    }

    /// Propagates the margins from the largest down, each to the situations from which its winner can force it. What
    /// neither player can force is worth 0.
    fn work_back(&mut self, edges: &[(u32, u32)]) {
        let margin = |nodes: &[Node], number: u32| nodes[number as usize].value.margin;
        let mut ends: Vec<u32> =
            (0..self.nodes.len() as u32).filter(|&end| margin(&self.nodes, end) != 0.0).collect();
        ends.sort_by(|&a, &b| margin(&self.nodes, a).total_cmp(&margin(&self.nodes, b)));
        let (white, black) = ends.split_at(ends.partition_point(|&end| margin(&self.nodes, end) < 0.0));
        let black: Vec<u32> = black.iter().rev().copied().collect();
        for (owner, ends) in [(Colour::Black, &black[..]), (Colour::White, white)] {
            let mut escapes: Vec<u32> = self.nodes.iter().map(|node| node.exits).collect();
            let levels: Vec<_> =
                ends.chunk_by(|&a, &b| margin(&self.nodes, a) == margin(&self.nodes, b)).collect();
            for level in levels {
                let mut forced = VecDeque::from(level.to_vec());
                while let Some(child) = forced.pop_front() {
                    let TablebaseValue { margin, distance } = self.nodes[child as usize].value;
                    let incoming = &edges[edges.partition_point(|&(end, _)| end < child)..];
                    for &(_, parent) in incoming.iter().take_while(|&&(end, _)| end == child) {
                        let node = &mut self.nodes[parent as usize];
                        escapes[parent as usize] -= 1;
                        if node.value.margin == 0.0
                            && (node.to_move == owner || escapes[parent as usize] == 0)
                        {
                            node.value = TablebaseValue { margin, distance: distance + 1 };
                            forced.push_back(parent);
                        }
                    }
                }
            }
        }
    }
}

/// Whether what the cycle rule compares is all there is to a situation, as in Alak.
fn cycles_are_whole_situations(rules: &Rules) -> bool {
    let alak = Preset::named("alak").expect("a built-in preset").rules();
    *rules
        == Rules {
            preset: rules.preset,
            board: rules.board.clone(),
            komi: rules.komi,
            first: rules.first,
            ..alak
        }
}
