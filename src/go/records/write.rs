//! From a game to a tree.

use super::game_info::write_rules;
use super::points::{SETUPS, read_action, write_action, write_point};
use super::record::usual_first_mover;
use super::tree::{NodeId, SgfNode, Tree};
use crate::go::game::{Action, Event, Game};
use crate::go::rules::{ByColour, Colour};
use crate::go::topology::{Point, Topology};

/// The game as a record with one node for each event. It has no result: that depends on which stones are dead.
pub fn to_tree(game: &Game) -> Tree {
    let (setup, topology) = (game.setup(), game.topology());
    let mut tree = Tree::of_go();
    let root = tree.root_mut();
    root.set("AP", concat!("kalpa:", env!("CARGO_PKG_VERSION")));
    write_rules(root, game.rules());
    if setup.handicap > 0 {
        root.set("HA", setup.handicap.to_string());
    }
    if setup.turn > 1 {
        root.set("KTURN", setup.turn.to_string());
    }
    if setup.prisoners.0 != [0; 3] {
        let counts = game.rules().colours().iter().map(|&colour| setup.prisoners[colour].to_string());
        root.set("KCAPS", counts.collect::<Vec<_>>().join(":"));
    }
    write_changes(root, topology, setup.stones.iter().map(|&(point, colour)| (point, Some(colour))));
    if setup.to_move != usual_first_mover(setup, game.rules()) {
        root.set("PL", setup.to_move.initial().to_string());
    }

    game.events().iter().fold(Tree::ROOT, |node, event| add_event(&mut tree, node, topology, event));
    tree
}

/// Adds an event as the last child of `parent`.
pub fn add_event(tree: &mut Tree, parent: NodeId, topology: &Topology, event: &Event) -> NodeId {
    match *event {
        Event::Move { colour, action, .. } => add_move(tree, parent, topology, colour, action),
        Event::Edit { ref changes, to_move } => {
            let node = tree.add_child(parent);
            write_changes(&mut tree[node], topology, changes.iter().copied());
            tree[node].set("PL", to_move.initial().to_string());
            node
        }
    }
}

/// The property that holds a player's name.
pub fn name_property(colour: Colour) -> &'static str {
    ByColour(["PB", "PW", "KPR"])[colour]
}

/// Writes Black's win rate and lead, in the two properties that Sabaki graphs.
pub fn write_evaluation(node: &mut SgfNode, win_rate: f32, lead: Option<f32>) {
    node.set("SBKV", format!("{:.2}", 100.0 * win_rate));
    node.set_all("SBKS", lead.map(|lead| format!("{lead:.2}")));
}

/// The child of `parent` that makes this move.
pub fn find_move(
    tree: &Tree,
    parent: NodeId,
    topology: &Topology,
    colour: Colour,
    action: Action,
) -> Option<NodeId> {
    let is_wanted =
        |(mover, value): (Colour, String)| mover == colour && read_action(topology, &value) == Some(action);
    tree[parent].children().iter().copied().find(|&child| tree[child].moves().next().is_some_and(is_wanted))
}

/// Adds a move as the last child of `parent`.
pub fn add_move(
    tree: &mut Tree,
    parent: NodeId,
    topology: &Topology,
    colour: Colour,
    action: Action,
) -> NodeId {
    let node = tree.add_child(parent);
    tree[node].set(&colour.initial().to_string(), write_action(topology, action));
    node
}

fn write_changes(
    node: &mut SgfNode,
    topology: &Topology,
    changes: impl Iterator<Item = (Point, Option<Colour>)>,
) {
    // Of two changes to one point the later holds, and SGF allows a point only once in a node.
    let changes: std::collections::BTreeMap<_, _> = changes.collect();
    for (name, wanted) in SETUPS {
        let points = changes.iter().filter(|&(_, &stone)| stone == wanted);
        node.set_all(name, points.map(|(&point, _)| write_point(topology, point)));
    }
}
