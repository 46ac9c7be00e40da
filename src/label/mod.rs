//! Makes the data that `training/` learns from: positions, each with a teacher network's opinion of it.
//!
//! An `episode` is a run of positions, begun from a game in a library, a `cutting` of one or an empty board, and carried
//! on by the teacher's policy or the student's. The [`Labeller`] evaluates episodes side by side, and writes them to `shard`s.

mod cutting;
mod desk;
mod episode;
mod hindsight;
mod ring;
mod shard;
mod terms;

use std::collections::hash_map::{Entry, HashMap};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::game::{Action, Game, State};
use crate::network::{Encoder, Network, Prediction};
use crate::records::Library;
use crate::topology::Point;
use cutting::Cutting;
use desk::Desk;
use episode::Episode;
use hindsight::Line;
use shard::{Sample, Shard};

type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// Columns and lines.
type Size = (usize, usize);

type Posing = fn(&Game, &mut Random) -> Option<Cutting>;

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
    ((19, 19), 200),
    ((25, 25), 2),
    ((7, 11), 4),
    ((9, 13), 4),
    ((12, 8), 3),
    ((19, 7), 2),
];
/// Points evaluated in one batch: enough that fetching the weights costs little.
const BATCH_POINTS: usize = 1100;
/// The fights that a record may give too, and how often.
const FIGHTS: [(Option<Posing>, u32); 3] =
    [(None, 66), (Some(Cutting::from_record), 28), (Some(ring::draw), 6)];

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
                    weighted(&FIGHTS, &mut self.random).and_then(|pose| pose(&game, &mut self.random));
                if let Some(cutting) = cutting {
                    self.label_fight(&cutting, &is_enough)?;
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

    /// A room is made on first use.
    fn room(&mut self, size: Size, state: &State) -> io::Result<(&mut Room, &mut Random)> {
        let room = match self.rooms.entry(size) {
            Entry::Occupied(room) => room.into_mut(),
            Entry::Vacant(place) => place.insert(Room {
                encoder: Encoder::new(&self.teacher, state),
                teacher: Desk::new(&self.teacher, size),
                student: self.student.as_ref().map(|student| Desk::new(student, size)),
                shard: Shard::create(&self.folder, size, self.seed)?,
            }),
        };
        Ok((room, &mut self.random))
    }

    fn count(&mut self, size: Size, positions: usize) {
        self.positions += positions;
        self.points += positions * size.0 * size.1;
    }

    /// Follows the proof of a fight if there is one, and otherwise a policy.
    fn label_fight(&mut self, cutting: &Cutting, is_enough: impl Fn(usize) -> bool) -> io::Result<()> {
        let Some(game) = cutting.game(&mut self.random).filter(|_| !is_enough(self.positions)) else {
            return Ok(());
        };
        let Some(mut line) = Line::read(&game, &cutting.stake) else {
            let episodes = [(); 2]
                .map(|()| Episode::from_problem(game.clone(), cutting.region.clone(), &mut self.random));
            return self.label(cutting.size, episodes.into(), is_enough);
        };
        let (room, random) = self.room(cutting.size, game.state())?;
        let end = &line.states[line.states.len() - 1];
        let lead = room.teacher.ask([room.encoder.encode(end)].into_iter(), random)[0].outlook.lead;
        let komi = terms::evening_komi(end, lead, random);
        line.states.iter_mut().for_each(|state| state.set_komi(komi));
        let inputs: Vec<_> = line.states.iter().map(|state| room.encoder.encode(state).clone()).collect();
        let mut lessons = room.teacher.ask(inputs.iter(), random);
        line.states.iter().zip(&mut lessons).for_each(|(state, lesson)| strike_out_illegal(state, lesson));
        if line.correct(&mut lessons) {
            inputs
                .iter()
                .zip(&lessons)
                .for_each(|(inputs, prediction)| room.shard.push(&Sample { inputs, prediction }));
            room.shard.flush()?;
            self.count(cutting.size, lessons.len());
        }
        Ok(())
    }

    /// Plays out episodes of one size side by side.
    fn label(
        &mut self,
        size: Size,
        mut episodes: Vec<Episode>,
        is_enough: impl Fn(usize) -> bool,
    ) -> io::Result<()> {
        while !episodes.is_empty() && !is_enough(self.positions) {
            let (room, random) = self.room(size, episodes[0].state())?;
            let inputs: Vec<_> =
                episodes.iter().map(|episode| room.encoder.encode(episode.state()).clone()).collect();
            let lessons = room.teacher.ask(inputs.iter(), random);
            let tried = inputs.iter().zip(&episodes).filter(|(_, episode)| episode.is_students);
            let attempts = room.student.as_mut().map(|desk| desk.ask(tried.map(|pair| pair.0), random));
            let mut attempts = attempts.into_iter().flatten();
            for ((episode, inputs), mut lesson) in episodes.iter_mut().zip(&inputs).zip(lessons) {
                strike_out_illegal(episode.state(), &mut lesson);
                room.shard.push(&Sample { inputs, prediction: &lesson });
                let attempt = episode.is_students.then(|| attempts.next()).flatten();
                episode.advance(&lesson, attempt.as_ref(), random);
                while let Some(desk) = room.student.as_mut().filter(|_| episode.may_go_unwatched()) {
                    let inputs = room.encoder.encode(episode.state());
                    let mut attempt = desk.ask([inputs].into_iter(), random).swap_remove(0);
                    strike_out_illegal(episode.state(), &mut attempt);
                    episode.advance_unwatched(&attempt, random);
                }
            }
            room.shard.flush()?;
            self.count(size, episodes.len());
            episodes.retain(|episode| !episode.is_over());
        }
        Ok(())
    }
}

/// The action that an index into a policy stands for.
fn action(state: &State, index: usize) -> Action {
    if index < state.topology().len() { Action::Place(index as Point) } else { Action::Pass }
}

/// Gives each illegal move a logit of minus infinity.
fn strike_out_illegal(state: &State, lesson: &mut Prediction) {
    for (index, logit) in lesson.policy.iter_mut().enumerate() {
        if state.check(action(state, index)).is_err() {
            *logit = f32::NEG_INFINITY;
        }
    }
}

fn weighted<T: Copy>(choices: &[(T, u32)], random: &mut Random) -> T {
    choices.choose_weighted(random, |choice| choice.1).expect("a table has positive weights").0
}
