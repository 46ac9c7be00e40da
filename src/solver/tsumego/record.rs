//! Reads a problem from an SGF record: its position, its marks and who is to play.

use crate::go::game::{Game, Setup, State, fixed_handicap};
use crate::go::records::{GameInfo, GivenRules, NodeId, Record, SgfError, Tree};
use crate::go::rules::Colour;
use crate::go::topology::Point;

/// The marks that put stones at stake, and those that show the region. A circle is for the latest move.
pub const STAKE_MARKS: [&str; 3] = ["MA", "TR", "SQ"];
pub const REGION_MARKS: [&str; 1] = ["SL"];

/// A main line with a result and more moves than this is a game, whatever stones it starts from.
const LONGEST_SOLUTION: usize = 50;

pub struct ProblemRecord {
    pub game: Game,
    pub state: State,
    /// Where the record's own solution starts.
    pub node: NodeId,
    /// The main line is a game that was played, and so no solution.
    pub is_game: bool,
    pub stake: Vec<Point>,
    pub region: Vec<Point>,
    pub warnings: Vec<String>,
}

impl ProblemRecord {
    /// The position before move `before_move`. By default that is the first, or the end of a game.
    pub fn read(
        tree: &Tree,
        rules: &GivenRules,
        before_move: Option<usize>,
        mover: Option<Colour>,
    ) -> Result<Self, SgfError> {
        let mut record = Record::with_given_rules(tree, rules, before_move.or(Some(1)))?;
        let is_game = is_game(tree, &record.game);
        if before_move.is_none() && is_game {
            record = Record::with_given_rules(tree, rules, None)?;
        }
        let Record { game, nodes, warnings, .. } = record;
        let start =
            || tree.main_line().take_while(|&node| node == Tree::ROOT || tree[node].moves().next().is_none());
        let node = nodes
            .iter()
            .copied()
            .rfind(|&node| tree[node].moves().next().is_some())
            .or(start().last())
            .unwrap_or(Tree::ROOT);
        let marked: Vec<NodeId> = if nodes.is_empty() { start().collect() } else { vec![node] };
        let marks = |names: &[&str]| {
            let lists = marked.iter().flat_map(|&node| names.iter().map(move |name| (node, name)));
            lists
                .map(|(node, name)| tree[node].points(name, game.topology()))
                .collect::<Result<Vec<_>, _>>()
                .map(|lists| lists.concat())
        };
        let (mut stake, region, mut state) =
            (marks(&STAKE_MARKS)?, marks(&REGION_MARKS)?, game.state().clone());
        stake.retain(|&point| !state.board().is_empty(point));
        // Books say it in words, or by the solution's first move.
        let is_said = !nodes.is_empty() || marked.iter().any(|&node| tree[node].has("PL"));
        let first_move =
            tree.main_line().find_map(|node| tree[node].moves().next()).map(|(colour, _)| colour);
        let by_words =
            || marked.iter().filter_map(|&node| tree[node].get("C")).find_map(|comment| mover_in(&comment));
        let mover = mover.or((!is_said).then(|| first_move.or_else(by_words).unwrap_or(Colour::Black)));
        state.set_to_move(
            mover.filter(|colour| game.rules().colours().contains(colour)).unwrap_or(state.to_move()),
        );
        Ok(Self { game, state, node, is_game, stake, region, warnings })
    }
}

/// Whether a record is of a whole game: it starts with no stones, or a handicap, or else it is long and has a result.
fn is_game(tree: &Tree, game: &Game) -> bool {
    let Setup { stones, handicap, .. } = game.setup();
    let is_black = stones.iter().all(|&(_, colour)| colour == Colour::Black);
    let is_on_stars = fixed_handicap(game.topology(), stones.len())
        .is_some_and(|stars| stones.iter().all(|(point, _)| stars.contains(point)));
    let is_long = tree.main_line().flat_map(|node| tree[node].moves()).nth(LONGEST_SOLUTION).is_some();
    let has_result = GameInfo::of(tree).get("RE").is_some();
    let is_handicap = is_black && (*handicap > 0 || is_on_stars || is_long || has_result);
    stones.is_empty() || is_handicap || is_long && has_result
}

/// The colour that a comment first names as the one to play.
fn mover_in(comment: &str) -> Option<Colour> {
    const PHRASES: [(Colour, [&str; 6]); 2] = [
        (Colour::Black, ["black to ", "black first", "black plays", "黒先", "黑先", "흑선"]),
        (Colour::White, ["white to ", "white first", "white plays", "白先", "白番", "백선"]),
    ];
    let comment = comment.to_lowercase();
    let found = PHRASES.iter().filter_map(|(colour, phrases)| {
        Some((phrases.iter().filter_map(|phrase| comment.find(phrase)).min()?, *colour))
    });
    found.min_by_key(|&(at, _)| at).map(|(_, colour)| colour)
}
