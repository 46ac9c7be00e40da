//! A record as the page holds it: a tree of nodes, beside the text that it was read from.
//!
//! The page only ever appends nodes and relinks them, so a node's number tells which node of that text it is. Saving
//! starts from the text, and so keeps whatever the page does not know.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::game_line::{GameLine, LineStep, check_length};
use super::lessons::ReviewView;
use super::{CallError, clock};
use crate::engine::Skill;
use crate::engine::review::{Evaluation, Lesson, Review};
use crate::go::clock::ClockReading;
use crate::go::game::{Game, Setup};
use crate::go::records::{self, Collection, GameInfo, NodeId, Record, SetupEdit, Tree};
use crate::go::rules::{Colour, Rules};
use crate::go::topology::{Point, Topology};
use crate::solver::tsumego::{Problem, ProblemRecord, REGION_MARKS, STAKE_MARKS};

/// The private properties: the dead stones agreed at a node, a node at which a colour resigns or runs out of time, and
/// the engine's seats.
pub const DEAD: &str = "KDEAD";
pub const RESIGNS: &str = "KRESIGN";
pub const TIMES_OUT: &str = "KTIMEOUT";
pub const SEATS: &str = "KSEAT";
/// What the engine is called in a record.
pub const ENGINE: &str = "kalpa";

const MAX_NODES: usize = 100_000;
/// The marks that are shown in one game. Any more are only kept.
const MAX_MARKS: usize = 200_000;
/// More would not fit in a message on the screen.
const MAX_WARNINGS: usize = 4;
/// Reading a damaged game may cost a search of the whole file, so after this many the rest is kept unread.
const MAX_DAMAGED: usize = 100;
const FACTS: [(&str, &str); 7] = [
    ("GN", "Game"),
    ("EV", "Event"),
    ("RO", "Round"),
    ("DT", "Date"),
    ("PC", "Place"),
    // The page knows by this label that a record has a result.
    ("RE", "Recorded result"),
    ("GC", "About"),
];
const SHAPES: [(&str, &str); 5] =
    [("CR", "circle"), ("SQ", "square"), ("TR", "triangle"), ("MA", "cross"), ("SL", "selected")];
/// A record's opinion of a move, with the sign for it and for its emphatic form.
const JUDGEMENTS: [(&str, [&str; 2]); 4] =
    [("BM", ["?", "??"]), ("TE", ["!", "!!"]), ("DO", ["?!"; 2]), ("IT", ["!?"; 2])];
const STROKES: [(&str, &str); 2] = [("AR", "arrow"), ("LN", "line")];

/// What the page can change, and sends back to be saved.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GameTree {
    /// The rules and the starting position, with no steps.
    pub start: GameLine,
    pub nodes: Vec<TreeNode>,
    /// The engine's level or rank in each seat, by the colour that the seat began with.
    pub levels: BTreeMap<Colour, Skill>,
    /// The time control.
    pub clock: Option<String>,
    /// Whether the nodes hold a review that the text does not, and whether its checking has ended.
    #[serde(default, skip_serializing)]
    pub has_new_review: bool,
    #[serde(default, skip_serializing)]
    pub is_reviewed: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TreeNode {
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub steps: Vec<LineStep>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub comment: String,
    /// Who loses here, by resigning or else on time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resigned: Option<Colour>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_timeout: bool,
    /// The mover's clock after the move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left: Option<ClockReading>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dead: Option<Vec<Point>>,
    /// Its part of the review.
    #[serde(skip_serializing)]
    pub figures: Option<Evaluation>,
    #[serde(skip_serializing)]
    pub lesson: Option<Box<Lesson>>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    judgement: Option<&'static str>,
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    marks: Vec<Markup>,
    /// Why its position cannot be shown.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    fault: Option<String>,
}

#[derive(Serialize)]
pub struct Markup {
    kind: &'static str,
    points: Vec<Point>,
    #[serde(skip_serializing_if = "String::is_empty")]
    text: String,
    /// What it means in a problem: `stake` or `region`.
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<&'static str>,
}

/// One game of a file.
#[derive(Serialize)]
pub struct GameText {
    title: String,
    text: String,
    warnings: Vec<String>,
    /// Why it cannot be read.
    fault: Option<String>,
}

/// Every game of a file, as sound SGF in UTF-8. One that is damaged keeps its text, so that saving does not drop it.
pub fn read(bytes: &[u8]) -> Result<Vec<GameText>, CallError> {
    let (mut collection, mut games, mut errors) = (Collection::new(bytes), Vec::new(), Vec::new());
    while let Some(game) = collection.next_or_damaged(errors.len() >= MAX_DAMAGED) {
        games.push(match game {
            Ok(tree) => {
                let header = GameInfo::of(&tree);
                let players =
                    header.get("PB").zip(header.get("PW")).map(|(black, white)| format!("{black} – {white}"));
                let title = format!("{:.60}", header.get("GN").or(players).unwrap_or_default());
                GameText { title, warnings: tree.warnings.clone(), text: text_of(tree), fault: None }
            }
            Err((error, text)) => {
                let fault = Some(error.to_string());
                errors.push(error);
                GameText { title: String::new(), warnings: Vec::new(), text, fault }
            }
        });
    }
    if errors.len() == games.len() && !errors.is_empty() { Err(errors.remove(0).into()) } else { Ok(games) }
}

/// ASCII reads alike in any encoding, so there `CA` stays as it was.
pub fn text_of(mut tree: Tree) -> String {
    let text = tree.to_string();
    if text.is_ascii() {
        return text;
    }
    tree.root_mut().set("CA", "UTF-8");
    tree.to_string()
}

/// Who resigned, by `RE`.
pub fn loser_by_result(tree: &Tree) -> Option<Colour> {
    let result = GameInfo::of(tree).get("RE")?.to_lowercase();
    let (winner, how) = result.split_once('+')?;
    let winner = Colour::parse(winner.trim()).filter(|&winner| winner != Colour::Red)?;
    how.trim().starts_with('r').then(|| winner.opponent())
}

pub fn last_node(tree: &Tree) -> NodeId {
    tree.main_line().last().unwrap_or(Tree::ROOT)
}

/// A game's tree. A resignation that only `RE` records gets a node, which saving drops again.
pub fn tree_of(text: &str) -> Result<Tree, CallError> {
    let mut tree = Collection::first(text.as_bytes())?;
    let last = last_node(&tree);
    if let Some(loser) =
        loser_by_result(&tree).filter(|_| !tree.main_line().any(|node| tree[node].has(RESIGNS)))
    {
        let node = tree.add_child(last);
        tree[node].set(RESIGNS, loser.initial().to_string());
    }
    check_size(tree.nodes().len())?;
    Ok(tree)
}

pub fn check_size(nodes: usize) -> Result<(), CallError> {
    match nodes {
        ..=MAX_NODES => Ok(()),
        _ => Err(CallError(format!("the game has more than the limit of {MAX_NODES} nodes"))),
    }
}

fn names(tree: &Tree, rules: &Rules) -> BTreeMap<Colour, String> {
    let header = GameInfo::of(tree);
    // Older records have Red's name in `PR`.
    let old_name = |colour| header.get("PR").filter(|_| colour == Colour::Red);
    let name = |&colour: &Colour| {
        Some((colour, header.get(records::name_property(colour)).or_else(|| old_name(colour))?))
    };
    rules.colours().iter().filter_map(name).collect()
}

fn remarks(record: &Record) -> Vec<String> {
    let mut remarks: Vec<String> = record.remarks().collect();
    if remarks.len() > MAX_WARNINGS {
        remarks.truncate(MAX_WARNINGS);
        remarks.push("there is more, which `kalpa score` lists".to_owned());
    }
    remarks
}

/// A tree, with what the page shows but cannot change.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OpenedGame {
    #[serde(flatten)]
    content: GameTree,
    names: BTreeMap<Colour, String>,
    ranks: BTreeMap<Colour, String>,
    facts: Vec<(&'static str, String)>,
    review: Option<ReviewView>,
    /// The node to show first, and whether a problem is posed there.
    at: usize,
    is_problem: bool,
    /// Whether kalpa wrote the record, so that it may be a game to go on with.
    is_own: bool,
    warnings: Vec<String>,
}

pub fn open(text: &str) -> Result<OpenedGame, CallError> {
    let tree = tree_of(text)?;
    let record = Record::from_tree(&tree, &Rules::default(), None)?;
    let (mut content, header, game) = (GameTree::of(&tree, &record)?, GameInfo::of(&tree), &record.game);
    let mut names = names(&tree, game.rules());
    names.retain(|_, name| !(header.is_native() && tree.root().has(SEATS) && name == ENGINE));

    let has_stones = |colour| game.setup().stones.iter().any(|&(_, stone)| stone == colour);
    let is_problem = has_stones(Colour::Black)
        && has_stones(Colour::White)
        && Game::new(game.rules().clone())?.setup().stones.is_empty()
        && Problem::new(game.state()).is_ok()
        && !game.state().is_over()
        && header.get("RE").is_none()
        && content.levels.is_empty();
    let at = if is_problem { problem_node(&tree) } else { last_node(&tree) };
    if is_problem && let Ok(problem) = ProblemRecord::read(&tree, &Rules::default().into(), None, None) {
        content.start.set_first_mover(problem.state.to_move());
    }
    let ranks = [(Colour::Black, "BR"), (Colour::White, "WR")].into_iter();
    let ranks = ranks.filter_map(|(colour, name)| Some((colour, header.get(name)?))).collect();
    let review =
        (game.rules().players == 2).then(|| ReviewView::of(&Review::read(&tree, &record), &tree, &record));
    let facts = FACTS.iter().filter_map(|&(name, label)| Some((label, header.get(name)?))).collect();
    let is_own = header.is_native();
    Ok(OpenedGame {
        content,
        names,
        ranks,
        facts,
        review,
        at: at.number(),
        is_problem,
        is_own,
        warnings: remarks(&record),
    })
}

fn sets_stones(node: &records::SgfNode) -> bool {
    ["AB", "AW", "AE", "KRED"].iter().any(|name| node.has(name))
}

/// The last node before the first move, unless the lines part sooner: books head each with a node such as `N[Correct]`.
fn problem_node(tree: &Tree) -> NodeId {
    let opening: Vec<NodeId> =
        tree.main_line().take_while(|&node| tree[node].moves().next().is_none()).collect();
    let set_up = opening.iter().rposition(|&node| sets_stones(&tree[node])).unwrap_or(0);
    let fork = opening[set_up..].iter().find(|&&node| tree[node].children().len() > 1);
    *fork.or(opening.last()).unwrap_or(&Tree::ROOT)
}

impl GameTree {
    /// `record` is the tree's main line.
    pub fn of(tree: &Tree, record: &Record) -> Result<Self, CallError> {
        let (game, topology) = (&record.game, record.game.topology());
        check_length(game.events().len())?;
        // After an edit that does not say, the next recorded move tells whose turn it is.
        let mut next_movers = vec![None; tree.nodes().len()];
        for id in tree.nodes().rev() {
            let later = tree[id].children().first().and_then(|child| next_movers[child.number()]);
            next_movers[id.number()] = tree[id].moves().next().map(|(colour, _)| colour).or(later);
        }
        let (mut allowance, mut marks_left) = (records::MAX_SETUP_POINTS, MAX_MARKS);
        let (mut nodes, mut root_edit) = (Vec::new(), SetupEdit::default());
        for id in tree.nodes() {
            let (mut edit, mut node) = (SetupEdit::default(), TreeNode::of(&tree[id], topology));
            node.fault = edit.add(&tree[id], topology, &mut allowance).err().map(|error| error.to_string());
            node.marks = marks(&tree[id], topology, &mut marks_left);
            if id == Tree::ROOT {
                root_edit = edit;
            } else if !edit.changes.is_empty() || edit.to_move.is_some() {
                let to_move = edit.to_move.or(next_movers[id.number()]);
                node.steps.push(LineStep::edit(edit.changes.into_iter().collect(), to_move));
            }
            for (colour, value) in tree[id].moves() {
                let Some(action) = records::read_action(topology, &value) else {
                    node.fault = Some(format!("the board has no point “{value:.40}”"));
                    break;
                };
                node.steps.push(LineStep::forced(colour, action.name(topology)));
            }
            nodes.push(node);
        }
        for id in tree.nodes() {
            tree[id].children().iter().for_each(|child| nodes[child.number()].parent = Some(id.number()));
        }
        let last = last_node(tree);
        nodes[last.number()].dead.take_if(|_| !game.state().is_over());
        if nodes[last.number()].dead.is_none() {
            nodes[last.number()].dead = dead_by_territory(&tree[last], game);
        }
        let start = GameLine::start_of(&start(tree, game, root_edit)?);
        // With three colours a loss on time would leave no winner.
        let clock =
            clock::read_control(tree).filter(|_| game.rules().players == 2).map(|clock| clock.to_string());
        Ok(Self {
            start,
            nodes,
            levels: levels(tree, game),
            clock,
            has_new_review: false,
            is_reviewed: false,
        })
    }
}

/// The game at the root. Stones that a later node sets up are no part of it, since a variation may leave before them.
fn start(tree: &Tree, game: &Game, root: SetupEdit) -> Result<Game, CallError> {
    let mut setup = game.setup().clone();
    let has_move = |node: &NodeId| tree[*node].moves().next().is_some();
    let opening = tree.main_line().position(|node| has_move(&node)).unwrap_or(usize::MAX);
    if tree.main_line().skip(1).take(opening).any(|node| sets_stones(&tree[node])) {
        let stones = root.changes.into_iter().filter_map(|(point, stone)| Some((point, stone?))).collect();
        setup = Setup { stones, to_move: root.to_move.unwrap_or(setup.to_move), ..setup };
    }
    let mut start = Game::new(game.rules().clone())?;
    start.set_up(setup)?;
    Ok(start)
}

fn levels(tree: &Tree, game: &Game) -> BTreeMap<Colour, Skill> {
    let colours = game.rules().colours();
    let seat = |value: String| {
        let (colour, level) = value.split_once(':')?;
        let level = Skill::parse(level)?;
        Some((Colour::parse(colour).filter(|colour| colours.contains(colour))?, level))
    };
    tree.root().values(SEATS).filter_map(seat).collect()
}

/// Servers mark the players' dead stones as the opponent's territory.
fn dead_by_territory(node: &records::SgfNode, game: &Game) -> Option<Vec<Point>> {
    let is_marked = game.state().awaits_dead_stones() && (node.has("TB") || node.has("TW"));
    let mut dead = Vec::new();
    for (name, colour) in [("TB", Colour::White), ("TW", Colour::Black)] {
        let points = node.points(name, game.topology()).ok()?;
        dead.extend(points.into_iter().filter(|&point| game.state().board().stone(point) == Some(colour)));
    }
    dead.sort_unstable();
    is_marked.then_some(dead)
}

impl TreeNode {
    fn of(node: &records::SgfNode, topology: &Topology) -> Self {
        Self {
            children: node.children().iter().map(|child| child.number()).collect(),
            comment: node.values("C").collect::<Vec<_>>().join("\n"),
            resigned: node
                .get(RESIGNS)
                .or_else(|| node.get(TIMES_OUT))
                .and_then(|colour| Colour::parse(&colour)),
            is_timeout: node.has(TIMES_OUT),
            name: node.get("N").filter(|name| !name.trim().is_empty()),
            judgement: JUDGEMENTS
                .iter()
                .find_map(|(name, signs)| Some(signs[usize::from(node.get(name)?.trim() == "2")])),
            left: clock::read_left(node),
            dead: node.has(DEAD).then(|| node.points(DEAD, topology).ok()).flatten(),
            ..Self::default()
        }
    }
}

pub fn marks_of(node: &records::SgfNode, topology: &Topology) -> Vec<Markup> {
    marks(node, topology, &mut { MAX_MARKS })
}

/// A mark that names no point of the board is not shown.
fn marks(node: &records::SgfNode, topology: &Topology, left: &mut usize) -> Vec<Markup> {
    let point = |text: &str| records::read_points(topology, text)?.first().copied();
    let mark = |kind, points| Markup { kind, points, text: String::new(), role: None };
    let shapes = SHAPES.iter().flat_map(|&(name, kind)| {
        let stake = STAKE_MARKS.contains(&name).then_some("stake");
        let role = stake.or(REGION_MARKS.contains(&name).then_some("region"));
        node.values(name).filter_map(move |value| {
            Some(Markup { role, ..mark(kind, records::read_points(topology, &value)?) })
        })
    });
    let strokes = STROKES.iter().flat_map(|&(name, kind)| {
        node.values(name).filter_map(move |value| {
            let (from, to) = value.split_once(':')?;
            Some(mark(kind, vec![point(from)?, point(to)?]))
        })
    });
    let labels = node.values("LB").filter_map(|value| {
        let (at, text) = value.split_once(':')?;
        Some(Markup { text: text.to_owned(), ..mark("label", vec![point(at)?]) })
    });
    let has_room = |mark: &Markup| {
        *left = left.saturating_sub(mark.points.len());
        *left > 0
    };
    shapes.chain(strokes).chain(labels).take_while(has_room).collect()
}
