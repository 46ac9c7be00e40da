//! What stands on the board, with the marks that each game needs.

use serde::Serialize;

use crate::go::game::{Action, State};
use crate::go::rules::Colour;
use crate::go::topology::Point;

type PointPair = (Point, Point);

#[derive(Serialize)]
pub struct PositionView {
    stones: Vec<Option<Colour>>,
    /// Paper and Pencil Go's surrounded stones, by their own colour.
    marked: Vec<(Point, Colour)>,
    enclosed: Vec<Point>,
    enclosures: Vec<Enclosure>,
    rosettes: Vec<[Point; 6]>,
    connection: Vec<PointPair>,
    anchored: Vec<Point>,
    latest: Vec<Point>,
    jumps: Vec<PointPair>,
}

/// All that one colour has enclosed in Dots.
#[derive(Serialize)]
struct Enclosure {
    colour: Colour,
    /// Squares and half squares of the grid, each by its corners, clockwise.
    tiles: Vec<Vec<Point>>,
    fence: Vec<PointPair>,
}

impl PositionView {
    pub fn of(state: &State) -> Self {
        let (rules, board, topology) = (state.rules(), state.board(), state.topology());
        let traits = state.traits();
        let points_if = |wanted: bool| topology.points().filter(move |_| wanted);
        let is_rosette = |ring: &&[Point; 6]| {
            rules.rosettes
                && ring.iter().all(|&at| !board.is_empty(at) && board.cell(at) == board.cell(ring[0]))
        };
        let fencers = if traits.encloses { rules.colours() } else { &[] };
        let turn = latest_turn(state);
        let jump =
            |action: &Action| if let Action::Jump(from, to) = *action { Some((from, to)) } else { None };
        let marked = |at: Point| Some((at, state.holder(at)?.opponent()));
        let is_anchored = |&at: &Point| !board.is_empty(at) && state.is_anchor(at);
        Self {
            stones: topology.points().map(|point| board.stone(point)).collect(),
            marked: points_if(traits.marks_stones).filter_map(marked).collect(),
            enclosed: points_if(traits.encloses).filter(|&point| state.holder(point).is_some()).collect(),
            enclosures: fencers.iter().map(|&colour| enclosure(state, colour)).collect(),
            rosettes: topology.rings().iter().filter(is_rosette).copied().collect(),
            connection: connection(state),
            anchored: points_if(traits.needs_anchors).filter(is_anchored).collect(),
            latest: turn.iter().flat_map(|action| action.landings()).collect(),
            jumps: turn.iter().filter_map(jump).collect(),
        }
    }
}

/// The actions of the current turn or, if it has none yet, of the one before.
fn latest_turn(state: &State) -> Vec<Action> {
    let mut recent = state.recent_actions().skip_while(|&(_, action)| action == Action::Swap).peekable();
    let mover = recent.peek().map(|&(colour, _)| colour);
    let most = if state.rules().has_long_turns() { usize::MAX } else { 1 };
    let own = recent.take(most).take_while(|&(colour, _)| Some(colour) == mover);
    let mut actions: Vec<Action> = own.map(|(_, action)| action).collect();
    actions.reverse();
    actions
}

/// In each square of the grid, the enclosed corners and the dots beside them. The fence joins two such dots.
fn enclosure(state: &State, colour: Colour) -> Enclosure {
    let topology = state.topology();
    let mut enclosure = Enclosure { colour, tiles: Vec::new(), fence: Vec::new() };
    let is_held = |point: Point| state.holder(point) == Some(colour);
    for (corner, &[_, east, south, _, _, south_east, ..]) in topology.points().zip(topology.surrounds()) {
        let square = [corner, east, south_east, south];
        if south_east == topology.wall() || !square.into_iter().any(is_held) {
            continue;
        }
        let is_covered = |&at: &usize| [3, 0, 1].iter().any(|step| is_held(square[(at + step) % 4]));
        let tile: Vec<Point> = (0..4).filter(is_covered).map(|at| square[at]).collect();
        let edges = tile.iter().copied().zip(tile.iter().copied().cycle().skip(1));
        enclosure.fence.extend(edges.filter(|&(a, b)| !is_held(a) && !is_held(b)));
        enclosure.tiles.push(tile);
    }
    enclosure
}

/// A tree through the winning chain, with no branch that the win does not need.
fn connection(state: &State) -> Vec<PointPair> {
    let (board, topology) = (state.board(), state.topology());
    let Some(head) = board.chains().find(|&head| state.connects(head)) else { return Vec::new() };
    let root = board.stones(head).find(|&stone| topology.sides(stone) != 0).unwrap_or(head);
    let mut stones = topology.flood(root, &mut vec![false; topology.len()], |at| board.chain(at) == head);
    // The flood is breadth first, so a stone's earliest neighbour lies on a shortest way to the root.
    let link = |&stone: &Point| {
        Some((*stones.iter().find(|near| topology.neighbours(stone).contains(near))?, stone))
    };
    let mut links: Vec<PointPair> = stones[1..].iter().filter_map(link).collect();
    let mut degrees = vec![0; topology.len()];
    links.iter().flat_map(|&(a, b)| [a, b]).for_each(|end| degrees[usize::from(end)] += 1);
    // Farthest first, so that a branch goes from its tip inwards; then nearest first, for the root's own.
    let order: Vec<Point> = stones.iter().rev().chain(&stones).copied().collect();
    for stone in order {
        let others = stones.iter().filter(|&&other| other != stone);
        if degrees[usize::from(stone)] == 1
            && state.sides_win(others.fold(0, |sides, &at| sides | topology.sides(at)))
        {
            stones.retain(|&other| other != stone);
            for (a, b) in links.extract_if(.., |&mut (a, b)| a == stone || b == stone) {
                degrees[usize::from(a)] -= 1;
                degrees[usize::from(b)] -= 1;
            }
        }
    }
    links
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::go::game::Game;

    fn played(rules: &str, actions: &str) -> Game {
        let mut game = Game::new(rules.parse().unwrap()).unwrap();
        for text in actions.split(' ') {
            game.play(game.state().to_move(), Action::parse(text, game.topology()).unwrap()).unwrap();
        }
        game
    }

    fn names(game: &Game, links: &[PointPair]) -> String {
        let name = |&(a, b): &PointPair| Action::pair(a, b).name(game.topology());
        let mut names: Vec<String> = links.iter().map(name).collect();
        names.sort();
        names.join(" ")
    }

    #[test]
    fn a_connection_leaves_out_the_branches_that_it_does_not_need() {
        let game = played("gonnect board=square:4", "B1 D1 B2 D2 A2 D3 C2 A4 B3 C4 B4");
        assert_eq!(names(&game, &connection(game.state())), "B2+B1 B3+B2 B4+B3");
        assert!(connection(played("gonnect board=square:4", "B1 D1 B2").state()).is_empty());
    }

    #[test]
    fn a_fence_runs_diagonally_round_a_lone_dot() {
        let game = played("dots board=square:5", "B3 C3 C4 A1 D3 A2 C2");
        let black = enclosure(game.state(), Colour::Black);
        assert_eq!(names(&game, &black.fence), "B3+C2 C4+B3 C4+D3 D3+C2");
        assert_eq!(black.tiles.iter().map(Vec::len).collect::<Vec<_>>(), [3; 4]);
        assert!(enclosure(game.state(), Colour::White).tiles.is_empty());
    }

    #[test]
    fn the_latest_turn_is_the_whole_series_and_survives_a_swap() {
        let latest = |game: Game| {
            let points = PositionView::of(game.state()).latest;
            points.iter().map(|&point| game.topology().name(point)).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(latest(played("progressive", "E5 C3 G7")), "C3 G7");
        assert_eq!(latest(played("progressive", "E5 C3 G7 A1")), "A1");
        assert_eq!(latest(played("gonnect", "E5 swap")), "E5");
        assert_eq!(latest(played("go", "E5 pass")), "");
    }
}
