//! Evaluation by a network of KataGo's kind: batches, random symmetries, a cache, and its policy as priors.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::{FxBuildHasher, FxHasher};
use smallvec::SmallVec;

use super::cache::EvalCache;
use super::daggers::{Correction, DaggerCorrector};
use super::{Evaluator, NetworkWork, priors, tibetan};
use crate::go::game::{Action, Payoff, State, Step};
use crate::go::random::Random;
use crate::go::rules::{ByColour, Colour, Rules};
use crate::go::topology::Point;
use crate::network::{
    InferenceSession, KataGoEncoder, KataGoNetwork, Lattice, Prediction, ROOT_OPTIMISM, SYMMETRIES,
    ValueOutputs,
};
use crate::search::selection::Value;
use crate::search::selection::puct::{Prior, Puct, PuctDetail};
use crate::search::tree::ExpectedLead;

type Leaf = super::Leaf<Puct>;

/// On narrower boards a network did no better than playouts given far less time.
const MIN_BOARD_SIDE: usize = 5;
/// Uncertainty weighting: an evaluation whose expected error is this much utility has a weight of about 1.
const USUAL_ERROR: f32 = 0.25;
const MAX_WEIGHT: f32 = 8.0;
/// See [`priors::vary`]. It can be small, since each seed also turns the boards in its own way.
const VARIETY: f32 = 0.2;
/// For how many sizes of board an evaluator keeps buffers.
const MAX_BOARDS: usize = 4;

/// For the side to move.
#[derive(Clone, Default)]
struct KataGoEvaluation {
    value: ValueOutputs,
    /// Each point's expected owner, in 127ths.
    ownership: Vec<i8>,
    /// Likeliest first.
    steps: Vec<(Step, Prior)>,
    is_complete: bool,
}

/// What an evaluator keeps for one size of board.
struct BoardBuffers {
    board: Lattice,
    encoder: KataGoEncoder,
    session: InferenceSession,
}

struct BatchEntry<'a> {
    leaf: &'a mut Leaf,
    /// The cache key. `None` if the evaluation does not depend on the inputs alone.
    key: Option<u64>,
    pattern: u64,
    correction: Option<Correction>,
}

/// It takes the leaves of any number of searches, on any boards.
pub struct KataGoEvaluator {
    network: Arc<KataGoNetwork>,
    cache: Arc<EvalCache<KataGoEvaluation>>,
    /// The one used latest is last.
    buffers: Vec<BoardBuffers>,
    /// Positions that the network has been run on.
    pub evaluations: u64,
    batches: u64,
    random: Random,
    prediction: Prediction,
    latest: KataGoEvaluation,
    daggers: DaggerCorrector,
}

impl KataGoEvaluator {
    /// Whether a network plays under these rules better than playouts do.
    pub fn supports(rules: &Rules) -> bool {
        let board = Lattice::of(rules).is_some_and(|board| board.columns.min(board.lines) >= MIN_BOARD_SIDE);
        board && rules.has_ordinary_life() && rules.has_ordinary_turns()
    }

    /// One evaluator for each of `threads`, with a cache between them that stays within `memory_bytes`.
    pub fn per_thread(network: &Arc<KataGoNetwork>, threads: usize, memory_bytes: usize) -> Vec<Self> {
        let first = Self::with_cache(network, memory_bytes);
        (0..threads).map(|_| first.sibling()).collect()
    }

    pub fn with_cache(network: &Arc<KataGoNetwork>, memory_bytes: usize) -> Self {
        Self::sharing(network, Arc::new(EvalCache::new(memory_bytes)))
    }

    /// One for another thread, with the same cache.
    pub fn sibling(&self) -> Self {
        Self::sharing(&self.network, self.cache.clone())
    }

    fn sharing(network: &Arc<KataGoNetwork>, cache: Arc<EvalCache<KataGoEvaluation>>) -> Self {
        let (buffers, evaluations, batches, prediction, latest, daggers) = Default::default();
        Self {
            network: network.clone(),
            cache,
            buffers,
            evaluations,
            batches,
            random: Random::new(0),
            prediction,
            latest,
            daggers,
        }
    }

    /// The cache is shared, so this clears it for every thread.
    pub fn clear_cache(&self) {
        self.cache.clear();
    }

    /// How many leaves of different searches fill a batch, on a board of `points`.
    pub fn max_batch(&self, points: usize) -> usize {
        self.network.max_batch(points)
    }

    /// Turns `prediction` into `latest`. `leaf.steps` holds the legal steps, with no priors yet.
    fn interpret(&mut self, leaf: &Leaf, correction: Option<&Correction>) {
        let (Prediction { policy, ownership, value: outputs }, evaluation) =
            (&self.prediction, &mut self.latest);
        evaluation.value = *outputs;
        evaluation.ownership.clear();
        // A rational approximation of the hyperbolic tangent, which reaches 1 at 3.6.
        let tanh = |x: f32, square: f32| {
            x * (945.0 + square * (105.0 + square)) / (945.0 + square * (420.0 + 15.0 * square))
        };
        let owner = |x: f32| (127.0 * tanh(x, x * x) + 0.5f32.copysign(x)) as i8;
        evaluation.ownership.extend(ownership.iter().map(|raw| owner(raw.clamp(-3.6, 3.6))));

        let logit = |step: Step| match step {
            Step::First(_) => f32::MIN,
            _ => policy[step.landing().map_or(policy.len() - 1, usize::from)] / leaf.params.temperature,
        };
        let most = leaf.steps.iter().map(|&(step, _)| logit(step)).fold(f32::MIN, f32::max);
        let steps = &mut evaluation.steps;
        steps.clear();
        steps.extend(
            leaf.steps.iter().map(|&(step, _)| (step, Prior::new(libm::expf(logit(step) - most).max(1e-12)))),
        );
        tibetan::favour_centre(&leaf.state, steps);
        correction.inspect(|correction| correction.apply(steps, &mut evaluation.ownership));
        evaluation.is_complete = priors::prune(leaf, steps, &mut self.random);
        if leaf.state.allows(Step::Swap, leaf.pending) {
            // A network knows nothing of the pie rule, so both sides of it are searched alike.
            steps.insert(0, (Step::Swap, Prior::new(steps.iter().map(|(_, prior)| prior.share).sum())));
        }
        priors::normalise(steps);
    }
}

/// Lists the legal steps but a swap, a pass last.
fn list_steps(leaf: &mut Leaf) {
    let steps = leaf.state.steps(leaf.pending).filter(|&step| step != Step::Swap);
    leaf.steps.extend(steps.map(|step| (step, Prior::new(0.0))));
}

fn fill_leaf(evaluation: &KataGoEvaluation, pattern: u64, leaf: &mut Leaf) {
    let (mover, outputs) = (leaf.state.to_move(), evaluation.value);
    leaf.steps.clear();
    if leaf.expand {
        leaf.steps.extend_from_slice(&evaluation.steps);
        leaf.is_complete = evaluation.is_complete;
        priors::vary(leaf, VARIETY);
    }
    let for_black = |owner: i8| 0.5 + mover.sign() * f32::from(owner) / 254.0;
    let extra_lead =
        tibetan::extra_lead(&leaf.state, |point| for_black(evaluation.ownership[usize::from(point)]));
    let variance = (outputs.score_squared - outputs.score * outputs.score).max(0.0);
    let win = 0.5 + mover.sign() * (outputs.win - outputs.loss) / 2.0;
    let win = if extra_lead == 0.0 { win } else { tibetan::shift_win_rate(win, variance, extra_lead) };
    let payoff = Payoff::for_black(win, mover.sign() * outputs.lead + extra_lead);
    // A point is worth about this much utility.
    let slope = 0.25 / (evaluation.ownership.len() as f32).sqrt();
    let error = outputs.errors.map(|errors| errors.value_error + slope * errors.score_error);
    let weight = error.map_or(1.0, |error| USUAL_ERROR / (error.min(10.0) + USUAL_ERROR / MAX_WEIGHT));
    let detail = PuctDetail {
        score: ByColour::opposed(mover.sign() * outputs.score + extra_lead),
        weight,
        pattern,
        no_result: outputs.no_result,
    };
    (leaf.value, leaf.raw_value) = (Value { payoff, variance, detail }, Some(outputs));

    leaf.ownership.evaluations += 1.0;
    for (sums, &owner) in leaf.ownership.sums.iter_mut().zip(&evaluation.ownership) {
        let black = for_black(owner);
        sums[Colour::Black as usize] += black;
        sums[Colour::White as usize] += 1.0 - black;
    }
}

/// See [`PuctDetail::pattern`].
fn pattern(state: &State, Lattice { columns, lines, .. }: Lattice) -> u64 {
    let mut actions = state.recent_actions();
    let (Some((mover, Action::Place(point))), Some((_, before))) = (actions.next(), actions.next()) else {
        return 0;
    };
    let (board, mut hasher) = (state.board(), FxHasher::default());
    (mover, point, before).hash(&mut hasher);
    let (x, y) = (usize::from(point) % columns, usize::from(point) / columns);
    for y in y.saturating_sub(2)..lines.min(y + 3) {
        for near in (x.saturating_sub(2)..columns.min(x + 3)).map(|x| (y * columns + x) as Point) {
            (board.stone(near), !board.is_empty(near) && board.in_atari(near)).hash(&mut hasher);
        }
    }
    hasher.finish()
}

impl KataGoEvaluator {
    /// The buffers for a position's board, which the caller gives back.
    fn take_buffers(&mut self, state: &State) -> BoardBuffers {
        let board = Lattice::of(state.rules()).expect("a network serves only square grids");
        if let Some(at) = self.buffers.iter().position(|buffers| buffers.board == board) {
            return self.buffers.remove(at);
        }
        self.buffers.drain(..self.buffers.len().saturating_sub(MAX_BOARDS - 1));
        let session = InferenceSession::new(self.network.clone(), board);
        BoardBuffers { board, encoder: KataGoEncoder::new(&self.network, state), session }
    }

    /// Fills in a leaf from the cache, or else adds it to the batch.
    fn enqueue<'a>(&mut self, buffers: &mut BoardBuffers, leaf: &'a mut Leaf) -> Option<BatchEntry<'a>> {
        let pattern = pattern(&leaf.state, buffers.board);
        let is_plain = !leaf.needs_every_step() && leaf.state.turn().daggers == 0;
        let correction = self.daggers.correction(&leaf.state, leaf.pending);
        let shown = correction.as_ref().map_or(&leaf.state, |correction| &correction.as_go);
        let history = if leaf.params.ignores_history { leaf.state.ply() - leaf.root_ply } else { usize::MAX };
        let doubling = if self.network.supports_doubling() { leaf.params.playout_doubling } else { 0.0 };
        let inputs = if leaf.is_root && leaf.params.hides_passes {
            buffers.encoder.encode_as_if_play_goes_on(shown, doubling)
        } else {
            buffers.encoder.encode_with(shown, history, doubling)
        };
        // A cache entry holds priors, so each temperature has keys of its own.
        let temperature = u64::from(leaf.params.temperature.to_bits() ^ 1f32.to_bits());
        let key = is_plain.then(|| {
            inputs.hash_without_history()
                ^ leaf.state.situation_hash()
                ^ FxBuildHasher.hash_one(buffers.board)
                ^ temperature
        });
        let take = |evaluation: &KataGoEvaluation| {
            let is_legal = evaluation.steps.iter().all(|&(step, _)| leaf.state.allows(step, None));
            is_legal.then(|| fill_leaf(evaluation, pattern, leaf)).is_some()
        };
        if key.is_some_and(|key| self.cache.read(key, take)) {
            return None;
        }
        buffers
            .session
            .push(inputs, if leaf.params.fixes_symmetry { 0 } else { self.random.below(SYMMETRIES) });
        Some(BatchEntry { leaf, key, pattern, correction })
    }

    /// Runs the batch, and leaves it empty.
    fn flush(&mut self, buffers: &mut BoardBuffers, batch: &mut SmallVec<[BatchEntry; 8]>) {
        buffers.session.set_threads(batch.iter().map(|entry| entry.leaf.threads).max().unwrap_or(1));
        // A root never reads the cache, so no answer in int8 can reach one.
        buffers.session.allow_bytes(batch.iter().all(|entry| !entry.leaf.is_root));
        buffers.session.run();
        self.evaluations += batch.len() as u64;
        self.batches += u64::from(!batch.is_empty());
        for (index, BatchEntry { leaf, key, pattern, correction }) in batch.drain(..).enumerate() {
            buffers.session.read(index, if leaf.is_root { ROOT_OPTIMISM } else { 1.0 }, &mut self.prediction);
            list_steps(leaf);
            self.interpret(leaf, correction.as_ref());
            fill_leaf(&self.latest, pattern, leaf);
            if let Some(key) = key {
                let KataGoEvaluation { ownership, steps, .. } = &self.latest;
                self.cache.write(key, self.latest.clone(), ownership.len() + size_of_val(&steps[..]));
            }
        }
        buffers.session.clear();
    }
}

impl Evaluator for KataGoEvaluator {
    type Selection = Puct;

    /// The first evaluation on a new size of board also packs the weights.
    const GRACE: Duration = Duration::from_secs(2);

    fn prepare(&mut self, _: &State, _: Option<ExpectedLead>, seed: u64, worker: u64) {
        self.random = Random::new(seed.wrapping_add(worker + 1));
    }

    /// A batch's leaves are chosen before any of their values is known, which costs most while the tree is small. So
    /// batches start small, and grow sooner for a large network.
    fn batch_size(&self, root: &State, visits: u64) -> usize {
        let points = root.topology().len();
        let is_large = self.network.weight_count() > 2_000_000;
        let visits_per_leaf = if is_large { 16 + points / 4 } else { 250 };
        self.network.batch_size(points).min(1 + visits as usize / visits_per_leaf)
    }

    fn max_threads(&self, root: &State) -> usize {
        self.network.max_threads(root.topology().len())
    }

    fn evaluate<'a>(&mut self, leaves: impl Iterator<Item = &'a mut Leaf>) {
        let (mut leaves, mut batch) = (leaves.peekable(), SmallVec::new());
        while let Some(first) = leaves.peek() {
            let most = self.max_batch(first.state.topology().len());
            let mut buffers = self.take_buffers(&first.state);
            while batch.len() < most
                && let Some(leaf) =
                    leaves.next_if(|leaf| Lattice::of(leaf.state.rules()) == Some(buffers.board))
            {
                batch.extend(self.enqueue(&mut buffers, leaf));
            }
            self.flush(&mut buffers, &mut batch);
            self.buffers.push(buffers);
        }
    }

    fn work(&self) -> NetworkWork {
        NetworkWork { evaluations: self.evaluations, batches: self.batches }
    }

    fn evaluate_terminal(&self, payoff: Payoff, leaf: &mut Leaf) {
        let weight = if self.network.predicts_its_errors() { MAX_WEIGHT } else { 1.0 };
        leaf.value = Value::new(payoff, 0.0, weight);
    }
}
