//! What a player lost, in one game or many.

use std::collections::BTreeMap;

use serde::Serialize;

use super::lesson::{Kind, Lesson};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Opening,
    Middle,
    Endgame,
}

impl Phase {
    pub const ALL: [Self; 3] = [Self::Opening, Self::Middle, Self::Endgame];

    /// On 19x19 the middle game is moves 51 to 150, counting stones that were set up. Other boards are in proportion.
    pub(super) fn of(number: usize, points: usize) -> Self {
        match number * 361 / points {
            ..=50 => Self::Opening,
            51..=150 => Self::Middle,
            _ => Self::Endgame,
        }
    }
}

/// So many moves or lessons, and what they cost together.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    pub count: usize,
    pub cost: f32,
}

impl Tally {
    fn add(&mut self, other: Self) {
        (self.count, self.cost) = (self.count + other.count, self.cost + other.cost);
    }

    pub fn mean(self) -> Option<f32> {
        (self.count > 0).then(|| self.cost / self.count as f32)
    }
}

/// Costs are all in one unit, and each place is charged once.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Totals {
    /// Every move, with the small losses too.
    pub moves: Tally,
    pub phases: BTreeMap<Phase, Tally>,
    /// Every lesson, whether or not it is marked.
    pub lessons: Tally,
    pub very_bad: usize,
    pub kinds: BTreeMap<Kind, Tally>,
}

impl Totals {
    pub(super) fn add_move(&mut self, phase: Phase, cost: f32) {
        self.moves.add(Tally { count: 1, cost });
        self.phases.entry(phase).or_default().add(Tally { count: 1, cost });
    }

    pub(super) fn add_lesson(&mut self, lesson: &Lesson) {
        let tally = Tally { count: 1, cost: lesson.cost };
        self.lessons.add(tally);
        self.kinds.entry(lesson.kind).or_default().add(tally);
        self.very_bad += usize::from(lesson.is_very_bad());
    }

    pub fn add(&mut self, other: &Self) {
        self.moves.add(other.moves);
        self.lessons.add(other.lessons);
        self.very_bad += other.very_bad;
        other.phases.iter().for_each(|(&phase, &tally)| self.phases.entry(phase).or_default().add(tally));
        other.kinds.iter().for_each(|(&kind, &tally)| self.kinds.entry(kind).or_default().add(tally));
    }
}
