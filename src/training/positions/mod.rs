//! Makes the positions that `training/` labels with a teacher network and trains on.
//!
//! A `rollout` is a run of positions, begun from a game in a library, a `cropped_fight` from one or an empty board, and carried
//! on by a small network's policy. Some leave a `neglected_group`. The [`PositionGenerator`] plays rollouts side by
//! side, and writes their positions in blocks (`format`).

mod format;
mod cropped_fight;
mod rollout;
mod neglected_group;
mod proved_line;
mod ring;
mod rules;

use std::collections::BTreeMap;
use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::go::game::{Game, State};
use crate::go::records::Library;
use crate::network::{InferenceSession, KataGoEncoder, KataGoNetwork, Lattice, Prediction, SYMMETRIES};
use cropped_fight::CroppedFight;
use format::PositionBlock;
use proved_line::ProvedLine;
use rollout::Rollout;

type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// Columns and lines.
type Size = (usize, usize);

type MakeFight = fn(&Game, &mut Rng) -> Option<CroppedFight>;

/// The boards of the player's own games, and how often each is drawn. Small ones teach fighting and endings cheaply.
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
/// A block is handed out once it has so many positions.
const BLOCK_POSITIONS: usize = 32;
const FIGHTS: [(MakeFight, u32); 2] = [(CroppedFight::from_record, 28), (ring::draw, 6)];
/// Each source's share of the points that are written.
const SOURCES: [(PositionSource, usize); 4] = [
    (PositionSource::Excursions, 34),
    (PositionSource::Neglect, 32),
    (PositionSource::Games, 28),
    (PositionSource::Fights, 6),
];

#[derive(Clone, Copy)]
enum PositionSource {
    Games,
    Excursions,
    Neglect,
    Fights,
}

/// What is needed for one size of board.
struct BoardSession {
    encoder: KataGoEncoder,
    session: InferenceSession,
    block: PositionBlock,
}

impl BoardSession {
    /// The player's opinion of each state, seen through a random symmetry.
    fn predict<'a>(&mut self, states: impl Iterator<Item = &'a State>, random: &mut Rng) -> Vec<Prediction> {
        self.session.clear();
        let push = |state| self.session.push(self.encoder.encode(state), random.random_range(0..SYMMETRIES));
        let indices: Vec<_> = states.map(push).collect();
        self.session.run();
        let read = |index| {
            let mut prediction = Prediction::default();
            self.session.read(index, 0.0, &mut prediction);
            prediction
        };
        indices.into_iter().map(read).collect()
    }
}

pub struct PositionGenerator {
    /// The network that makes the moves.
    player: Arc<KataGoNetwork>,
    library: Library,
    random: Rng,
    workspaces: BTreeMap<Size, BoardSession>,
    /// The points written for each of the [`SOURCES`].
    points: [usize; SOURCES.len()],
}

impl PositionGenerator {
    /// With an empty `library`, all the positions are from the player's own games.
    pub fn new(player: Arc<KataGoNetwork>, library: Library, seed: u64) -> Self {
        let (workspaces, points) = Default::default();
        Self { player, library, random: Rng::seed_from_u64(seed), workspaces, points }
    }

    /// The next block, and the number of positions in it.
    pub fn next_block(&mut self) -> (Vec<u8>, usize) {
        loop {
            let mut workspaces = self.workspaces.iter_mut();
            if let Some((&size, full)) = workspaces.find(|(_, each)| each.block.positions >= BLOCK_POSITIONS)
            {
                let block = std::mem::take(&mut full.block);
                return (block.to_bytes(size), block.positions);
            }
            let behind = (0..SOURCES.len()).min_by_key(|&index| self.points[index] / SOURCES[index].1);
            let index = behind.expect("there are sources");
            let ((columns, lines), positions) = self.draw_from(SOURCES[index].0);
            // A draw that gives nothing counts too, or a source that never gives anything would be asked for ever.
            self.points[index] += columns * lines * positions.max(1);
        }
    }

    /// Writes a few rollouts. Returns the size of their board and the number of positions.
    fn draw_from(&mut self, source: PositionSource) -> (Size, usize) {
        let random = &mut self.random;
        let record = match source {
            PositionSource::Games => None,
            _ => self.library.draw(|bound| random.random_range(0..bound)),
        };
        let size = record.as_ref().map_or_else(|| weighted(&BOARDS, random), |&(size, _)| size);
        let batch = 0..(BATCH_POINTS / (size.0 * size.1)).clamp(2, 12);
        let rollouts = match (source, record) {
            (PositionSource::Excursions, Some((_, game))) => Rollout::from_record(&game, random),
            (PositionSource::Neglect, Some((_, game))) => {
                batch.filter_map(|_| Rollout::with_neglect(&game, random)).collect()
            }
            (PositionSource::Fights, Some((_, game))) => {
                let cropped = weighted(&FIGHTS, random)(&game, random);
                return cropped.map_or((size, 0), |cropped| (cropped.size, self.fight(&cropped)));
            }
            (PositionSource::Games, _) | (_, None) => {
                batch.map(|_| Rollout::from_nothing(size, random)).collect()
            }
        };
        (size, self.play_out(size, rollouts))
    }

    /// A workspace is made on first use.
    fn workspace(&mut self, size: Size, state: &State) -> (&mut BoardSession, &mut Rng) {
        let workspace = self.workspaces.entry(size).or_insert_with(|| BoardSession {
            encoder: KataGoEncoder::new(&self.player, state),
            session: InferenceSession::new(self.player.clone(), Lattice::flat(size.0, size.1)),
            block: PositionBlock::default(),
        });
        (workspace, &mut self.random)
    }

    /// Follows the proof of a fight if there is one, and otherwise the policy. Returns the number of positions written.
    fn fight(&mut self, cropped: &CroppedFight) -> usize {
        let Some(game) = cropped.game(&mut self.random) else { return 0 };
        let Some(mut line) = ProvedLine::read(&game, &cropped.stake) else {
            let rollouts = [(); 2]
                .map(|()| Rollout::from_problem(game.clone(), cropped.region.clone(), &mut self.random));
            return self.play_out(cropped.size, rollouts.into());
        };
        let (workspace, random) = self.workspace(cropped.size, game.state());
        let end = &line.states[line.plays.len()];
        let lead = workspace.predict([end].into_iter(), random)[0].value.lead;
        let komi = rules::evening_komi(end, lead, random);
        line.states.iter_mut().for_each(|state| state.set_komi(komi));
        for (index, state) in line.states.iter().enumerate() {
            workspace.block.push(state, workspace.encoder.encode(state), Some((&line, index)));
        }
        line.states.len()
    }

    /// Plays out rollouts of one size side by side. Returns the number of positions written.
    fn play_out(&mut self, size: Size, mut rollouts: Vec<Rollout>) -> usize {
        let mut written = 0;
        while let Some(first) = rollouts.first() {
            let (workspace, random) = self.workspace(size, first.state());
            for rollout in rollouts.iter().filter(|rollout| rollout.keeps_position(random)) {
                let inputs = workspace.encoder.encode_with(rollout.state(), usize::MAX, rollout.doublings);
                workspace.block.push(rollout.state(), inputs, None);
                written += 1;
            }
            rollouts.retain(Rollout::goes_on);
            let predictions = workspace.predict(rollouts.iter().map(Rollout::state), random);
            for (rollout, prediction) in rollouts.iter_mut().zip(&predictions) {
                rollout.advance(prediction, random);
            }
            rollouts.retain(|rollout| !rollout.is_over());
        }
        written
    }
}

fn weighted<T: Copy>(choices: &[(T, u32)], random: &mut Rng) -> T {
    choices.choose_weighted(random, |choice| choice.1).expect("a table has positive weights").0
}
