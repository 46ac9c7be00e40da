//! Finding moves whose names are damaged. The SGF is still valid, but they read as some other property.

use super::points::{MOVES, read_action};
use super::quoted;
use super::tree::{SgfNode, Tree};
use crate::go::game::Game;
use crate::go::rules::Colour;

/// Properties that rightly hold a point, and whose names are one letter away from a move's.
const POINT_LISTS: [&str; 5] = ["AB", "AW", "TB", "TW", "VW"];

/// A warning about the first property of the main line that looks like a move and is not read as one.
pub fn lost_move(tree: &Tree, game: &Game) -> Option<String> {
    let line = || tree.main_line().map(|node| &tree[node]);
    let properties = || line().flat_map(|node| node.properties().map(move |property| (node, property)));
    let mover = |name: &str| MOVES.iter().find(|(known, _)| *known == name).map(|&(_, colour)| colour);
    let mut movers = properties().filter_map(|(_, (name, _))| mover(name));
    let (mut previous, mut next) = (None, movers.next());
    let is_action = |value: &String| read_action(game.topology(), value.trim_start_matches('[')).is_some();
    for (node, (name, values)) in properties() {
        if mover(name).is_some() {
            (previous, next) = (next, movers.next());
            continue;
        }
        let Some(value) = values.last().filter(|value| is_action(value)) else { continue };
        let colour = if name.contains('B') && !name.ends_with('W') { Colour::Black } else { Colour::White };
        let is_due = previous != Some(colour) && next != Some(colour);
        let is_near_move = name.len() == 2 && name.contains(['B', 'W']);
        let is_root = std::ptr::eq(tree.root(), node);
        let is_lost = match values {
            // Without its name, it joins the property before it.
            [first, _, ..] => !is_root && !first.contains(':') && !is_action(first),
            _ if is_root => {
                // Even out of turn, unless it may be a player's name or team.
                let is_odd =
                    name.ends_with(['B', 'W']) && (!name.starts_with('P') || node.values(name).count() > 1);
                is_near_move
                    && (is_due || is_odd)
                    && may_be_first_move(node, name, value, colour, next.is_some())
            }
            // As a setup stone, a first move is still on the board.
            _ if name.starts_with('A') && POINT_LISTS.contains(&name) && previous.is_none() => false,
            _ if POINT_LISTS.contains(&name) => {
                // Setup belongs in a node without a move, and territory at the end.
                let is_misplaced =
                    if name.starts_with('A') { node.moves().next().is_some() } else { next.is_some() };
                (is_due || is_misplaced) && stands_alone(node)
            }
            _ => is_near_move || (name.len() == 1 && node.moves().next().is_none()),
        };
        if is_lost {
            return Some(format!("{} may be a damaged move, and was not read as one", quoted(name, value)));
        }
    }
    None
}

/// Whether this could be the first move, joined to the root: Black's, or White's after a handicap.
fn may_be_first_move(root: &SgfNode, name: &str, value: &str, colour: Colour, moves_follow: bool) -> bool {
    let is_last = root.properties().last().is_some_and(|(last, _)| last == name);
    let is_first_mover = root.has("AB") == (colour == Colour::White);
    (is_last || moves_follow) && !value.is_empty() && !name.starts_with('A') && is_first_mover
}

/// Whether nothing else in the node shows that it sets up or marks a position.
fn stands_alone(node: &SgfNode) -> bool {
    let is_sign = |name: &str| POINT_LISTS.contains(&name) || ["AE", "PL"].contains(&name);
    node.properties().filter(|(name, _)| is_sign(name)).nth(1).is_none()
}
