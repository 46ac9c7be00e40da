//! A [`Review`] as the page holds it: by the nodes of the main line, so that it outlives changes to the tree.

use serde::Serialize;

use crate::engine::review::{Evaluation, Lesson, Review, Unit};
use crate::go::game::Action;
use crate::go::records::{NodeId, Record, Tree};
use crate::go::topology::{Point, Topology};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReviewView {
    /// Each with its node's number.
    figures: Vec<(usize, Evaluation)>,
    lessons: Vec<(usize, LessonView)>,
    is_complete: bool,
}

/// The page sends it back whole, and it is then read as the [`Lesson`].
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct LessonView {
    #[serde(flatten)]
    lesson: Lesson,
    /// Its place in the review's order.
    rank: usize,
    title: &'static str,
    loss: String,
    is_very_bad: bool,
    lines: Vec<String>,
    /// Where the better move jumps from, and where it puts stones.
    from: Option<Point>,
    points: Vec<Point>,
}

impl LessonView {
    fn of(lesson: &Lesson, rank: usize, topology: &Topology) -> Self {
        let better = lesson.answers.first().and_then(|name| Action::parse(name, topology));
        Self {
            lesson: lesson.clone(),
            rank,
            title: lesson.kind.name(),
            loss: format!("{:.0}{}", lesson.cost, if lesson.unit == Unit::Points { " points" } else { "%" }),
            is_very_bad: lesson.is_very_bad(),
            lines: lesson.lines(),
            from: if let Some(Action::Jump(from, _)) = better { Some(from) } else { None },
            points: better.map_or(Vec::new(), |action| action.landings().to_vec()),
        }
    }
}

/// Each node of the main line, with the place among a review's evaluations of the position that it shows.
pub fn places(tree: &Tree, record: &Record) -> Vec<(NodeId, usize)> {
    let mut place = 0;
    let placed = |node| {
        place += record.nodes[place..].iter().take_while(|&&holder| holder == node).count();
        (node, place)
    };
    tree.main_line().map(placed).collect()
}

impl ReviewView {
    /// `record` is the tree's main line.
    pub fn of(review: &Review, tree: &Tree, record: &Record) -> Self {
        let figure = |(node, place): (NodeId, usize)| Some((node.number(), review.evaluations[place]?));
        let lesson = |(rank, lesson): (usize, &Lesson)| {
            (record.nodes[lesson.event].number(), LessonView::of(lesson, rank, record.game.topology()))
        };
        Self {
            figures: places(tree, record).into_iter().filter_map(figure).collect(),
            lessons: review.lessons.iter().enumerate().map(lesson).collect(),
            is_complete: review.is_complete,
        }
    }
}
