//! Makes the data that `training/` learns from: positions, each with a teacher network's opinion of it.
//!
//! An `episode` is a run of positions, begun from a game in a library, a `cutting` of one or an empty board, and carried
//! on by the teacher's policy or the student's. The [`Labeller`] evaluates episodes side by side, and writes them to `shard`s.

mod cutting;
mod desk;
mod episode;
mod shard;

use std::collections::hash_map::{Entry, HashMap};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::network::{Encoder, Network};
use crate::records::Library;
use cutting::Cutting;
use desk::Desk;
use episode::Episode;
use shard::{Sample, Shard};

type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// Columns and lines.
type Size = (usize, usize);

/// The boards of the teacher's own games, and how often each is drawn. Small ones teach fighting and endings cheaply.
const BOARDS: [(Size, u32); 14] = [
    ((5, 5), 10),
    ((7, 7), 16),
    ((8, 8), 8),
    ((9, 9), 90),
    ((11, 11), 14),
    ((12, 12), 4),
    ((13, 13), 18),
    ((15, 15), 4),
    ((19, 19), 12),
    ((25, 25), 1),
    ((7, 11), 4),
    ((9, 13), 4),
    ((12, 8), 3),
    ((19, 7), 2),
];
/// Points evaluated in one batch: enough that fetching the weights costs little.
const BATCH_POINTS: usize = 1100;
/// The chance that a record gives a problem too.
const PROBLEMS: f64 = 0.3;

/// What is needed for one size of board.
struct Room {
    encoder: Encoder,
    teacher: Desk,
    student: Option<Desk>,
    shard: Shard,
}

pub struct Labeller {
    teacher: Arc<Network>,
    /// The network that will learn from the labels. It makes the moves of some episodes, so that they go where it would.
    pub student: Option<Arc<Network>>,
    library: Library,
    /// The share of the work that goes to positions from the library.
    records_share: f64,
    folder: PathBuf,
    seed: u64,
    random: Random,
    rooms: HashMap<Size, Room>,
    /// Points labelled in episodes from the library, and in all.
    record_points: usize,
    points: usize,
    positions: usize,
}

impl Labeller {
    pub fn new(teacher: Network, library: Library, records_share: f64, folder: PathBuf, seed: u64) -> Self {
        Self {
            teacher: Arc::new(teacher),
            student: None,
            library,
            records_share,
            folder,
            seed,
            random: Random::seed_from_u64(seed),
            rooms: HashMap::new(),
            record_points: 0,
            points: 0,
            positions: 0,
        }
    }

    /// Labels positions until `is_enough` says so of their number, which it returns.
    pub fn run(&mut self, is_enough: impl Fn(usize) -> bool) -> io::Result<usize> {
        while !is_enough(self.positions) {
            let before = self.points;
            let wants_record = self.record_points as f64 <= self.records_share * self.points as f64;
            let drawn = (wants_record && self.records_share > 0.0)
                .then(|| self.library.draw(|bound| self.random.random_range(0..bound)));
            if let Some((size, game)) = drawn.flatten() {
                let episodes = Episode::from_record(&game, &mut self.random);
                self.label(size, episodes, &is_enough)?;
                let cutting =
                    self.random.random_bool(PROBLEMS).then(|| Cutting::from_record(&game, &mut self.random));
                if let Some(cutting) = cutting.flatten() {
                    let episodes = Episode::from_problem(&cutting, &mut self.random);
                    self.label(cutting.size, episodes, &is_enough)?;
                }
                self.record_points += self.points - before;
            } else {
                let size = weighted(&BOARDS, &mut self.random);
                let games = (BATCH_POINTS / (size.0 * size.1)).clamp(2, 12);
                let episodes = (0..games).map(|_| Episode::from_nothing(size, &mut self.random)).collect();
                self.label(size, episodes, &is_enough)?;
            }
        }
        Ok(self.positions)
    }

    /// Plays out episodes of one size side by side.
    fn label(
        &mut self,
        size: Size,
        mut episodes: Vec<Episode>,
        is_enough: impl Fn(usize) -> bool,
    ) -> io::Result<()> {
        let Some(first) = episodes.first() else { return Ok(()) };
        let room = match self.rooms.entry(size) {
            Entry::Occupied(room) => room.into_mut(),
            Entry::Vacant(place) => place.insert(Room {
                encoder: Encoder::new(&self.teacher, first.state()),
                teacher: Desk::new(&self.teacher, size),
                student: self.student.as_ref().map(|student| Desk::new(student, size)),
                shard: Shard::create(&self.folder, size, self.seed)?,
            }),
        };
        while !episodes.is_empty() && !is_enough(self.positions) {
            let inputs: Vec<_> =
                episodes.iter().map(|episode| room.encoder.encode(episode.state()).clone()).collect();
            let lessons = room.teacher.ask(inputs.iter(), &mut self.random);
            let tried = inputs.iter().zip(&episodes).filter(|(_, episode)| episode.is_students);
            let attempts =
                room.student.as_mut().map(|desk| desk.ask(tried.map(|pair| pair.0), &mut self.random));
            let mut attempts = attempts.into_iter().flatten();
            for ((episode, inputs), mut lesson) in episodes.iter_mut().zip(&inputs).zip(lessons) {
                episode.strike_out_illegal(&mut lesson.policy);
                room.shard.push(&Sample { inputs, prediction: &lesson });
                let attempt = episode.is_students.then(|| attempts.next()).flatten();
                episode.advance(&lesson, attempt.as_ref(), &mut self.random);
            }
            room.shard.flush()?;
            self.positions += episodes.len();
            self.points += episodes.len() * size.0 * size.1;
            episodes.retain(|episode| !episode.is_over());
        }
        Ok(())
    }
}

fn weighted<T: Copy>(choices: &[(T, u32)], random: &mut Random) -> T {
    choices.choose_weighted(random, |choice| choice.1).expect("a table has positive weights").0
}
