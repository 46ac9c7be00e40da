//! Runs of positions, with what professional records lack: other boards, rules and komi, handicaps,
//! blunders and their punishment, and endings played out to the passes.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::neglected_group::Neglect;
use super::rules::{any_doublings, any_rules, evening_komi};
use super::{Rng, Size, weighted};
use crate::go::game::{Action, Game, State, fixed_handicap};
use crate::go::topology::{Point, Shape};
use crate::network::Prediction;

/// Rollouts begun from one record. Few, since positions from one game teach much the same about who is winning.
const ROLLOUTS_PER_RECORD: usize = 5;
/// Neighbouring positions of a game teach much the same, so on a board of more points than this some are left out.
const POINTS_KEPT_WHOLE: f64 = 170.0;
/// In a game that is a third full, the chance at each move that the players start to neglect a group.
const NEGLECT_CHANCE: f64 = 0.04;

pub struct Rollout {
    game: Game,
    /// Black's `playoutDoublingAdvantage`.
    pub doublings: f32,
    /// Positions still to be visited, this one included.
    remaining: usize,
    /// The chance that a position is written.
    kept: f64,
    /// Divides the player's logits when a move is drawn.
    temperature: f32,
    /// The chance that a move is made without asking the player.
    random_move_chance: f64,
    /// Whether komi follows the lead, so that a blunder does not leave the rest of the game with nothing at stake.
    kept_close: bool,
    /// The points that moves keep to. With none, they go anywhere.
    region: Vec<Point>,
    /// The chance at each move that a `neglect` starts.
    neglect_chance: f64,
    neglect: Option<Neglect>,
    /// Whether there is nothing more to the rollout than one neglect.
    ends_with_neglect: bool,
}

impl Rollout {
    /// A whole game, with a handicap or some scattered stones to begin with.
    pub fn from_nothing(size: Size, random: &mut Rng) -> Self {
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
        let mut rollout = Self {
            kept: (POINTS_KEPT_WHOLE / points as f64).min(1.0),
            neglect_chance: if random.random() { NEGLECT_CHANCE } else { 0.0 },
            ..Self::new(game, 2 * points, random)
        };
        if random.random_bool(0.5) {
            for _ in 0..random.random_range(1..=2 + points / 16) {
                rollout.play_at_random(false, random);
            }
        }
        // A large board's positions are dear, and many beginnings teach more than a few whole games.
        if points > 200 && random.random_bool(0.7) {
            rollout.remaining = random.random_range(points / 6..points * 2 / 3);
        }
        rollout
    }

    /// Short excursions from a few of a record's positions, and sometimes the ending that it leaves out.
    pub fn from_record(record: &Game, random: &mut Rng) -> Vec<Self> {
        let length = record.events().len();
        let mut rollouts = Vec::new();
        for _ in 0..ROLLOUTS_PER_RECORD {
            let finishes = length > record.topology().len() * 2 / 3 && random.random_bool(0.012);
            let moves = if finishes { length } else { random.random_range(0..=length) };
            let Some(game) = replay(record, moves, random) else { continue };
            let remaining =
                if finishes { length } else { weighted(&[(1, 66), (2, 24), (4, 9), (12, 1)], random) };
            let mut rollout = Self::new(game, remaining, random);
            for _ in 0..weighted(&[(0, 70), (1, 20), (2, 6), (7, 4)], random) {
                rollout.play_at_random(random.random_bool(0.7), random);
            }
            // A position that was set up comes with no last moves to hint at where the fight is.
            if random.random_bool(0.05) {
                let to_move = rollout.state().to_move();
                rollout.game.edit(Vec::new(), to_move).expect("the side to move is a player");
            }
            rollouts.push(rollout);
        }
        rollouts.retain(|rollout| !rollout.is_over());
        rollouts
    }

    /// A record's middle or end, from which the players neglect a large group.
    pub fn with_neglect(record: &Game, random: &mut Rng) -> Option<Self> {
        let length = record.events().len();
        let game = replay(record, random.random_range(length * 2 / 5..=length), random)?;
        let rollout = Self::new(game, record.topology().len(), random);
        Some(Self { kept: 0.7, neglect_chance: 1.0, ends_with_neglect: true, ..rollout })
            .filter(|rollout| !rollout.is_over())
    }

    /// A few moves in the `region` of a problem.
    pub fn from_problem(game: Game, region: Vec<Point>, random: &mut Rng) -> Self {
        Self { region, kept_close: true, ..Self::new(game, random.random_range(2..10), random) }
    }

    fn new(game: Game, remaining: usize, random: &mut Rng) -> Self {
        Self {
            doublings: any_doublings(game.state(), random),
            game,
            remaining,
            kept: 1.0,
            temperature: random.random_range(0.7..1.4),
            random_move_chance: weighted(&[(0.01, 5), (0.05, 4), (0.25, 1)], random),
            kept_close: random.random_bool(0.65),
            region: Vec::new(),
            neglect_chance: 0.0,
            neglect: None,
            ends_with_neglect: false,
        }
    }

    pub fn state(&self) -> &State {
        self.game.state()
    }

    pub fn is_over(&self) -> bool {
        self.remaining == 0 || self.state().is_over()
    }

    /// Whether a move is to be made from this position.
    pub fn goes_on(&self) -> bool {
        self.remaining > 1
    }

    /// Whether this position is to be written. The answer to a pass always is.
    pub fn keeps_position(&self, random: &mut Rng) -> bool {
        self.state().turn().passes > 0 || random.random_bool(self.kept)
    }

    /// Makes a move, given the player's `prediction` for this position.
    pub fn advance(&mut self, prediction: &Prediction, random: &mut Rng) {
        self.remaining -= 1;
        let (outlook, points) = (&prediction.value, self.game.topology().len() as f32);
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
        self.update_neglect(prediction, random);
        if self.neglect.is_none() && random.random_bool(self.random_move_chance) {
            // An early pass shows the student that the opponent's pass is no proof that the game is over.
            if random.random_bool(0.08) && self.state().turn().passes == 0 {
                return self.play(Action::Pass);
            }
            return self.play_at_random(random.random_bool(0.6), random);
        }
        self.play(self.draw_move(&prediction.policy, random));
    }

    fn update_neglect(&mut self, prediction: &Prediction, random: &mut Rng) {
        let state = self.game.state();
        let has_groups =
            self.ends_with_neglect || 3 * state.board().empties().len() < 2 * state.topology().len();
        if self.neglect.is_none() && has_groups && random.random_bool(self.neglect_chance) {
            self.neglect = Neglect::choose(state, prediction, random);
        }
        self.neglect = self.neglect.take().and_then(|neglect| neglect.advance(state, prediction, random));
        if self.neglect.is_none() && self.ends_with_neglect {
            self.remaining = 0;
        }
    }

    /// A legal move from the softmax of the `policy`, or a pass if none is open.
    fn draw_move(&self, policy: &[f32], random: &mut Rng) -> Action {
        let state = self.state();
        let plays = state.board().empties().iter().filter_map(|&point| {
            let bias = self.neglect.as_ref().map_or(Some(0.0), |neglect| neglect.bias(state, point))?;
            let is_open = self.region.is_empty() || self.region.contains(&point);
            is_open.then(|| (Action::Place(point), policy[usize::from(point)] + bias))
        });
        let may_pass = self.region.is_empty() && self.neglect.is_none();
        let pass = may_pass.then(|| (Action::Pass, policy[state.topology().len()]));
        // The largest logit after adding Gumbel noise is a draw from the softmax.
        let mut noisy = |logit: f32| logit / self.temperature - (-random.random_range(1e-9..1f32).ln()).ln();
        let legal = plays.chain(pass).filter(|&(action, _)| state.check(action).is_ok());
        let draws = legal.map(|(action, logit)| (action, noisy(logit)));
        draws.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Action::Pass, |(action, _)| action)
    }

    /// Plays at random: anywhere, or within two points of the last move, as a weak player would.
    fn play_at_random(&mut self, nearby: bool, random: &mut Rng) {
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
fn replay(record: &Game, moves: usize, random: &mut Rng) -> Option<Game> {
    record.replayed(any_rules(record.rules().board.clone(), random), moves, false).ok()
}
