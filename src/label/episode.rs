//! Runs of positions to be labelled, with what professional records lack: other boards, rules and komi, handicaps,
//! blunders and their punishment, and endings played out to the passes.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::terms::{any_rules, evening_komi};
use super::{Random, Size, action, weighted};
use crate::game::{Action, Game, State, fixed_handicap};
use crate::network::Prediction;
use crate::topology::{Point, Shape};

/// Episodes begun from one record. Few, since positions from one game teach much the same about who is winning.
const EPISODES_PER_RECORD: usize = 5;
/// Where the student's chance of winning is this far from the teacher's, its episode lasts so many more positions.
const MISJUDGED: f32 = 0.25;
const FOLLOWED_UP: usize = 2;
/// Neighbouring positions teach much the same, so a student moves unwatched between lessons: at most once for so many points.
const POINTS_PER_UNWATCHED_MOVE: usize = 45;

pub struct Episode {
    game: Game,
    /// Positions still to be visited.
    remaining: usize,
    /// How many of those a student may pass through before the next lesson.
    unwatched: usize,
    /// Divides the teacher's logits when a move is drawn.
    temperature: f32,
    /// The chance that a move is made without asking the teacher.
    carelessness: f64,
    /// Whether komi follows the lead, so that a blunder does not leave the rest of the game with nothing at stake.
    kept_close: bool,
    /// Whether the student makes the moves, if there is one.
    pub is_students: bool,
    /// The points that moves keep to. With none, they go anywhere.
    region: Vec<Point>,
}

impl Episode {
    /// A whole game, with a handicap or some scattered stones to begin with.
    pub fn from_nothing(size: Size, random: &mut Random) -> Self {
        let board = Shape::Square { width: size.0 as _, height: size.1 as _ };
        let mut game = Game::new(any_rules(board, random)).expect("every rule set fits a rectangle");
        let points = size.0 * size.1;
        if random.random_bool(if points > 150 { 0.45 } else { 0.12 }) {
            let stones = random.random_range(2..=(2 + points / 45).min(9));
            if let Some(mut stones) = fixed_handicap(game.topology(), stones) {
                if random.random_bool(0.25) {
                    let inner = |point: &Point| game.topology().sides(*point) == 0 && !stones.contains(point);
                    let more = random.random_range(0..=points / 30);
                    stones.extend(game.topology().points().filter(inner).sample(random, more));
                }
                game.set_handicap(&stones).expect("the board is empty");
                game.set_komi(*[0.5, 0.5, 0.0, 7.5].choose(random).expect("there are choices"));
            }
        }
        let mut episode = Self::new(game, 2 * points, random);
        if random.random_bool(0.5) {
            for _ in 0..random.random_range(1..=2 + points / 16) {
                episode.play_carelessly(false, random);
            }
        }
        // A large board's positions are dear, and many beginnings teach more than a few whole games.
        if points > 200 && random.random_bool(0.7) {
            episode.remaining = random.random_range(points / 6..points * 2 / 3);
        }
        episode
    }

    /// Short excursions from a few of a record's positions, and sometimes the ending that it leaves out.
    pub fn from_record(record: &Game, random: &mut Random) -> Vec<Self> {
        let length = record.events().len();
        let mut episodes = Vec::new();
        for _ in 0..EPISODES_PER_RECORD {
            let finishes = length > record.topology().len() * 2 / 3 && random.random_bool(0.012);
            let moves = if finishes { length } else { random.random_range(0..=length) };
            let Some(game) = replay(record, moves, random) else { continue };
            let remaining =
                if finishes { length } else { weighted(&[(1, 66), (2, 24), (4, 9), (12, 1)], random) };
            let mut episode = Self::new(game, remaining, random);
            for _ in 0..weighted(&[(0, 70), (1, 20), (2, 6), (7, 4)], random) {
                episode.play_carelessly(random.random_bool(0.7), random);
            }
            // A position that was set up comes with no last moves to hint at where the fight is.
            if random.random_bool(0.05) {
                let to_move = episode.state().to_move();
                episode.game.edit(Vec::new(), to_move).expect("the side to move is a player");
            }
            episodes.push(episode);
        }
        episodes.retain(|episode| !episode.is_over());
        episodes
    }

    /// A few moves in the `region` of a problem.
    pub fn from_problem(game: Game, region: Vec<Point>, random: &mut Random) -> Self {
        Self { region, kept_close: true, ..Self::new(game, random.random_range(2..10), random) }
    }

    fn new(game: Game, remaining: usize, random: &mut Random) -> Self {
        Self {
            game,
            remaining,
            unwatched: 0,
            temperature: random.random_range(0.7..1.4),
            carelessness: weighted(&[(0.01, 5), (0.05, 4), (0.25, 1)], random),
            kept_close: random.random_bool(0.65),
            is_students: random.random_bool(0.6),
            region: Vec::new(),
        }
    }

    pub fn state(&self) -> &State {
        self.game.state()
    }

    pub fn is_over(&self) -> bool {
        self.remaining == 0 || self.state().is_over()
    }

    /// Moves on from a position of which the teacher has given its `lesson`, and the student perhaps its `attempt`.
    pub fn advance(&mut self, lesson: &Prediction, attempt: Option<&Prediction>, random: &mut Random) {
        if attempt.is_some_and(|attempt| (attempt.outlook.win - lesson.outlook.win).abs() > MISJUDGED)
            && random.random_bool(0.7)
        {
            self.remaining = self.remaining.max(1 + FOLLOWED_UP);
            self.unwatched = 0;
        } else {
            self.unwatched = random.random_range(0..=self.game.topology().len() / POINTS_PER_UNWATCHED_MOVE);
        }
        self.move_on(lesson, attempt.unwrap_or(lesson), random);
    }

    /// The last position is always labelled, and so is the answer to a pass.
    pub fn may_go_unwatched(&self) -> bool {
        self.unwatched > 0 && self.remaining > 1 && self.state().turn().passes == 0 && !self.is_over()
    }

    /// Moves on by the student's `attempt` alone.
    pub fn advance_unwatched(&mut self, attempt: &Prediction, random: &mut Random) {
        self.unwatched -= 1;
        self.move_on(attempt, attempt, random);
    }

    /// The `judge` says who leads and, by its finite logits, what is legal. The `mover` chooses.
    fn move_on(&mut self, judge: &Prediction, mover: &Prediction, random: &mut Random) {
        self.remaining -= 1;
        let (outlook, points) = (&judge.outlook, self.game.topology().len() as f32);
        // A rout teaches little, and so does one side's filling points while the other passes.
        let chance_of_stopping = match self.state().turn().passes {
            0 if outlook.lead.abs() > 15.0 + points / 8.0 => 0.03,
            0 => 0.0,
            _ => 0.25,
        };
        if random.random_bool(chance_of_stopping) {
            self.remaining = 0;
        }
        if self.kept_close
            && (outlook.win - outlook.loss).abs() > 0.8
            && random.random_bool(if self.region.is_empty() { 0.3 } else { 0.9 })
        {
            self.game.set_komi(evening_komi(self.state(), outlook.lead, random));
        }
        if random.random_bool(self.carelessness) {
            // An early pass shows the student that the opponent's pass is no proof that the game is over.
            if random.random_bool(0.08) && self.state().turn().passes == 0 {
                return self.play(Action::Pass);
            }
            return self.play_carelessly(random.random_bool(0.6), random);
        }
        // The largest logit after adding Gumbel noise is a draw from the softmax.
        let mut noisy = |logit: f32| logit / self.temperature - (-random.random_range(1e-9..1f32).ln()).ln();
        let is_open = |&(index, _): &(usize, &f32)| {
            judge.policy[index].is_finite()
                && (self.region.is_empty() || self.region.contains(&(index as Point)))
        };
        let logits = mover.policy.iter().enumerate().filter(is_open);
        let draws = logits.map(|(index, &logit)| (index, noisy(logit)));
        let best = draws.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(usize::MAX, |(index, _)| index);
        self.play(action(self.state(), best));
    }

    /// Plays at random: anywhere, or within two points of the last move, as a weak player would.
    fn play_carelessly(&mut self, nearby: bool, random: &mut Random) {
        let (state, topology) = (self.state(), self.game.topology());
        let last = state.recent_actions().next().and_then(|(_, action)| action.landings().first().copied());
        let centre = last.filter(|_| nearby).and_then(|point| topology.coordinates(point));
        let is_near = |&point: &Point| {
            let pair = centre.zip(topology.coordinates(point));
            pair.is_none_or(|(a, b)| (a.0 - b.0).abs() <= 2 && (a.1 - b.1).abs() <= 2)
        };
        let legal =
            topology.points().filter(is_near).map(Action::Place).filter(|&at| state.check(at).is_ok());
        if let Some(action) = legal.choose(random) {
            self.play(action);
        }
    }

    fn play(&mut self, action: Action) {
        if self.game.play(self.state().to_move(), action).is_err() {
            self.remaining = 0;
        }
    }
}

/// The start of a record under other rules, unless they forbid one of its moves.
fn replay(record: &Game, moves: usize, random: &mut Random) -> Option<Game> {
    record.replayed(any_rules(record.rules().board.clone(), random), moves, false).ok()
}
