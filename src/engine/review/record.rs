//! A review in a record: written so that any SGF editor shows it, and so that kalpa reads the same review back.

use std::sync::LazyLock;

use regex::Regex;

use super::annotations::{
    SIGNATURE, add_line, add_remark, claim, comment_lines, erase_claimed, erase_remarks,
};
use super::lesson::{Evaluation, GameMove, Kind, Lesson, LineMove, Review, Unit, moves, parsed};
use super::sentence;
use crate::go::game::Action;
use crate::go::records::{self, NodeId, Record, SgfNode, Tree};
use crate::go::topology::Topology;
use crate::solver::local::Certainty;

/// On a move, its [`Lesson`] as JSON. On the root, the version of that JSON, if the review was complete.
const LESSON: &str = "KLESSON";
const COMPLETE: &str = "KREVIEW";
const VERSION: &str = "1";
/// Each lesson that is read costs a replay of the game, so there is a limit.
const MOST_LESSONS_READ: usize = 1000;

const VERDICTS: [&str; 4] = ["BM", "DO", "IT", "TE"];
const MARKUP: [&str; 6] = ["CR", "LB", "MA", "SL", "SQ", "TR"];
const SETUP: [&str; 3] = ["AB", "AW", "AE"];
const BETTER_LINE: &str = "a better line";

/// What the first release said of a mistake, after naming the move.
static FIRST_RELEASE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^win rate (-?\d+)% to (-?\d+)%(?:, lead ([-+][\d.]+) to ([-+][\d.]+))?; (\S+) is better$")
        .expect("a fixed pattern")
});

impl Review {
    /// Puts it into `tree`, whose main line is `record`, in place of any earlier review. Figures that it lacks stay as they
    /// were, and lessons that do not fit the game are left out.
    pub fn write(&self, tree: &mut Tree, record: &Record) {
        erase(tree, record);
        for (node, at) in figure_nodes(tree, record) {
            if let Some(&Some(Evaluation { win_rate, lead })) = self.evaluations.get(at) {
                records::write_evaluation(&mut tree[node], win_rate, lead);
            }
        }
        tree.root_mut().set("CA", "UTF-8");
        tree.root_mut().set_all(COMPLETE, self.is_complete.then_some(VERSION));
        for lesson in self.lessons.iter().filter(|lesson| lesson.fits(&record.game)) {
            write_lesson(tree, record, lesson);
        }
    }

    /// The figures of any program that writes Sabaki's, and the lessons that still fit the main line.
    pub fn read(tree: &Tree, record: &Record) -> Self {
        let mut evaluations = vec![None; record.nodes.len() + 1];
        for (node, at) in figure_nodes(tree, record) {
            evaluations[at] = read_evaluation(&tree[node]).or(evaluations[at]);
        }
        let lessons_at = |played: GameMove| {
            let node = &tree[record.nodes[played.event]];
            let stored = stored_lessons(node).into_iter().find(|lesson| lesson.event == played.event);
            stored.or_else(|| first_release_lesson(node, played, record.game.topology()))
        };
        let mut lessons: Vec<Lesson> =
            moves(&record.game).filter_map(lessons_at).take(MOST_LESSONS_READ).collect();
        lessons.retain(|lesson| lesson.fits(&record.game));
        lessons.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        Self { evaluations, lessons, is_complete: tree.root().has(COMPLETE) }
    }
}

/// Each node of the main line that shows a position, and that position's place among the evaluations.
fn figure_nodes(tree: &Tree, record: &Record) -> Vec<(NodeId, usize)> {
    let setting_out = tree.main_line().take_while(|node| Some(node) != record.nodes.first());
    let events =
        record.nodes.iter().copied().zip(1..).filter(|&(node, at)| record.nodes.get(at) != Some(&node));
    setting_out.map(|node| (node, 0)).chain(events).collect()
}

fn read_evaluation(node: &SgfNode) -> Option<Evaluation> {
    let number = |name| node.get(name)?.trim().parse::<f32>().ok().filter(|number| number.is_finite());
    let percent = number("SBKV").filter(|percent| (0.0..=100.0).contains(percent))?;
    Some(Evaluation { win_rate: percent / 100.0, lead: number("SBKS") })
}

fn stored_lessons(node: &SgfNode) -> Vec<Lesson> {
    node.values(LESSON).filter_map(|text| serde_json::from_str(&text).ok()).collect()
}

fn remarks(lesson: &Lesson) -> Vec<String> {
    let sentence = format!("{}: {}", lesson.heading(), lesson.sentence.replace(char::is_control, " "));
    [vec![sentence], lesson.lines()].concat()
}

fn first_release_heading(played: GameMove, topology: &Topology) -> String {
    format!("move {}, {} {}: ", played.number, played.colour, played.action.name(topology))
}

fn first_release_lesson(node: &SgfNode, played: GameMove, topology: &Topology) -> Option<Lesson> {
    let (lines, start) =
        (comment_lines(node), SIGNATURE.to_owned() + &first_release_heading(played, topology));
    let found = lines.iter().find_map(|line| FIRST_RELEASE.captures(line.strip_prefix(&start)?))?;
    let (colour, number) = (played.colour, |group| found.get(group)?.as_str().parse::<f32>().ok());
    let figures = |rate, lead| {
        Some(Evaluation {
            win_rate: colour.view_of(number(rate)? / 100.0),
            lead: number(lead).map(|it| colour.sign() * it),
        })
    };
    let (before, after, better) =
        (figures(1, 3)?, figures(2, 4)?, Action::parse(&found[5], topology)?.name(topology));
    let unit = if before.lead.is_some() { Unit::Points } else { Unit::Percent };
    let cost = (before.worth(colour, unit) - after.worth(colour, unit)).max(0.0);
    node.has("SBKV").then(|| Lesson {
        number: played.number,
        event: played.event,
        colour,
        played: played.action.name(topology),
        kind: Kind::Unexplained,
        sentence: format!("{better} was better (estimated). {}", sentence::cost(cost, unit)),
        cost,
        unit,
        certainty: Certainty::Estimated,
        stones: Vec::new(),
        fate: None,
        better: vec![LineMove { colour, action: better.clone() }],
        punishment: Vec::new(),
        answers: vec![better],
        repeats: Vec::new(),
        before,
        after,
    })
}

/// A comment line is a review's only if it is word for word what one says of that very move. Any other is a person's,
/// whatever it starts with.
fn erase(tree: &mut Tree, record: &Record) {
    for id in tree.nodes() {
        let ours: Vec<String> = stored_lessons(&tree[id]).iter().flat_map(remarks).collect();
        erase_remarks(&mut tree[id], |remark| ours.iter().any(|line| line == remark));
        tree[id].remove(LESSON);
    }
    for played in moves(&record.game) {
        let (node, heading) =
            (&mut tree[record.nodes[played.event]], first_release_heading(played, record.game.topology()));
        let is_evaluated = node.has("SBKV");
        erase_remarks(node, |remark| {
            is_evaluated && remark.strip_prefix(&heading).is_some_and(|rest| FIRST_RELEASE.is_match(rest))
        });
    }
    erase_claimed(tree);
}

fn write_lesson(tree: &mut Tree, record: &Record, lesson: &Lesson) {
    let (id, topology) = (record.nodes[lesson.event], record.game.topology());
    let stones: Vec<_> = lesson.stones.iter().filter_map(|name| topology.point(name)).collect();
    let mark_stones = |node: &mut SgfNode| {
        // SGF allows a point only one mark, and a person's come first.
        if !MARKUP.iter().any(|name| node.has(name)) {
            node.set_points("TR", topology, &stones);
            claim(node, "TR");
        }
    };
    let node = &mut tree[id];
    let json = serde_json::to_string(lesson).expect("a lesson has only strings for keys");
    node.set_all(LESSON, node.values(LESSON).chain([json]).collect::<Vec<_>>());
    if !VERDICTS.iter().any(|name| node.has(name)) {
        node.set("BM", if lesson.is_very_bad() { "2" } else { "1" });
        claim(node, "BM");
    }
    mark_stones(node);
    remarks(lesson).iter().for_each(|remark| add_remark(node, remark));

    // A line can only branch off between nodes.
    let is_at = |event: Option<usize>| event.and_then(|event| record.nodes.get(event)) == Some(&id);
    let starts_node = !is_at(lesson.event.checked_sub(1)) && !SETUP.iter().any(|name| tree[id].has(name));
    let line = |line: &[LineMove]| parsed(line, topology).unwrap_or_default();
    if let Some(parent) = tree.main_line().take_while(|&node| node != id).last().filter(|_| starts_node)
        && let better = line(&lesson.better)
        && let Some(&first) = add_line(tree, parent, topology, &better).first()
        && tree[parent].children().contains(&first)
    {
        let node = &mut tree[first];
        records::write_evaluation(node, lesson.before.win_rate, lesson.before.lead);
        add_remark(node, BETTER_LINE);
        ["SBKV", "SBKS", "C"].iter().for_each(|name| claim(node, name));
        mark_stones(node);
    }
    if !is_at(Some(lesson.event + 1))
        && let Some(&first) = add_line(tree, id, topology, &line(&lesson.punishment)).first()
    {
        add_remark(&mut tree[first], &format!("the punishment of move {}", lesson.number));
        claim(&mut tree[first], "C");
    }
}
