//! Batches of positions in, predictions out, each seen through one of the board's symmetries.

use std::sync::Arc;

use super::forward::ForwardPass;
use super::model::KataGoModel;
use super::{GLOBALS, KataGoInputs, KataGoNetwork, Lattice};
use crate::go::game::{Action, State};
use crate::network::kernels::bounded;

/// Flips and transpositions of a square. An oblong has the first four, and repeats them.
pub const SYMMETRIES: usize = 8;
/// How much of the optimistic policy goes into the one that is shown and played from, as in KataGo.
pub const ROOT_OPTIMISM: f32 = 0.2;

/// What a network expects of the game, for the side to move. All of it is finite.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ValueOutputs {
    pub win: f32,
    pub loss: f32,
    pub no_result: f32,
    /// The final margin in self-play, and its mean square.
    pub score: f32,
    pub score_squared: f32,
    /// The change of komi that would make the game even.
    pub lead: f32,
    /// From version 9 on.
    pub errors: Option<ExpectedErrors>,
}

/// How far a network expects its own values to move in the next few turns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExpectedErrors {
    pub time_left: f32,
    pub value_error: f32,
    pub score_error: f32,
}

/// A network's outputs for the side to move, with points in the order of [`KataGoInputs`].
#[derive(Clone, Debug, Default)]
pub struct Prediction {
    /// A logit for each point, legal or not, and then one for passing.
    pub policy: Vec<f32>,
    /// For each point, the inverse hyperbolic tangent of its expected owner: 1 for the side to move.
    pub ownership: Vec<f32>,
    pub value: ValueOutputs,
}

impl Prediction {
    /// The policy as probabilities, with `None` for what is illegal.
    pub fn legal_policy(&self, state: &State) -> Vec<Option<f32>> {
        let actions = state.topology().points().map(Action::Place).chain([Action::Pass]);
        let if_legal = |(action, &logit): (Action, &f32)| state.check(action).ok().map(|()| logit);
        let logits: Vec<_> = actions.zip(&self.policy).map(if_legal).collect();
        let most = logits.iter().flatten().copied().fold(f32::MIN, f32::max);
        let total: f32 = logits.iter().flatten().map(|logit| (logit - most).exp()).sum();
        logits.iter().map(|logit| logit.map(|logit| (logit - most).exp() / total)).collect()
    }
}

/// One thread's use of a network on one size of board.
pub struct InferenceSession {
    network: Arc<KataGoNetwork>,
    forward: ForwardPass,
    allows_bytes: bool,
    points: usize,
    /// Where each point goes under each symmetry.
    images: [Vec<u16>; SYMMETRIES],
    planes: Vec<u32>,
    globals: Vec<[f32; GLOBALS]>,
    /// Each queued position's symmetry, and whether it may end with no result.
    queue: Vec<(usize, bool)>,
}

impl InferenceSession {
    pub fn new(network: Arc<KataGoNetwork>, lattice: Lattice) -> Self {
        let Lattice { columns, lines, .. } = lattice;
        let image = |symmetry: usize, point: usize| {
            let (x, y) = (point % columns, point / columns);
            let x = if symmetry & 2 != 0 { columns - 1 - x } else { x };
            let y = if symmetry & 1 != 0 { lines - 1 - y } else { y };
            (if symmetry & 4 != 0 && lattice.transposes() { x * columns + y } else { y * columns + x }) as u16
        };
        let points = columns * lines;
        Self {
            forward: ForwardPass::new(&network.model, network.backend, lattice),
            network,
            allows_bytes: false,
            points,
            images: std::array::from_fn(|symmetry| (0..points).map(|point| image(symmetry, point)).collect()),
            planes: Vec::new(),
            globals: Vec::new(),
            queue: Vec::new(),
        }
    }

    /// Tells a network that imitates people whom to imitate.
    pub(super) fn set_profile(&mut self, inputs: &[f32]) {
        if let Some(encoder) = &self.network.model.profile_encoder {
            self.forward.stem.set_profile(encoder, inputs);
        }
    }

    /// Starts a new batch.
    pub fn clear(&mut self) {
        self.planes.clear();
        self.globals.clear();
        self.queue.clear();
    }

    /// Adds a position to the batch, and returns its index there. Symmetries are numbered as in KataGo.
    pub fn push(&mut self, inputs: &KataGoInputs, symmetry: usize) -> usize {
        let start = self.planes.len();
        self.planes.resize(start + self.points, 0);
        for (&image, &bits) in self.images[symmetry].iter().zip(&inputs.planes) {
            self.planes[start + usize::from(image)] = bits;
        }
        self.globals.push(inputs.globals);
        self.queue.push((symmetry, inputs.allows_no_result()));
        self.queue.len() - 1
    }

    /// Lets so many threads, this one among them, share each run of a transformer. The others are started for that run.
    /// The results are the same for any number.
    pub fn set_threads(&mut self, threads: usize) {
        self.forward.threads = threads;
    }

    /// Lets the network use int8, if it is known to err less that way than by a change of symmetry.
    pub fn allow_bytes(&mut self, is_allowed: bool) {
        self.allows_bytes = is_allowed;
    }

    /// Evaluates the batch.
    pub fn run(&mut self) {
        if !self.queue.is_empty() {
            self.forward.uses_bytes = self.network.uses_bytes(self.allows_bytes);
            self.forward.run(&self.network.model, &self.planes, &self.globals);
        }
    }

    /// Evaluates one position as a batch of its own, with the plain policy.
    pub fn predict(&mut self, inputs: &KataGoInputs, symmetry: usize) -> Prediction {
        let mut prediction = Prediction::default();
        self.clear();
        self.push(inputs, symmetry);
        self.run();
        self.read(0, 0.0, &mut prediction);
        prediction
    }

    /// Reads one prediction. `optimism`, from 0 to 1, blends in the optimistic policy if the network has one.
    pub fn read(&self, index: usize, optimism: f32, prediction: &mut Prediction) {
        let (model, heads) = (&self.network.model, &self.forward.heads);
        let (symmetry, no_result) = self.queue[index];
        let optimism = if model.policy.points.outputs > 1 { optimism } else { 0.0 };
        let blend = |row: &[f32]| bounded(row[0] + (row[1] - row[0]) * optimism);
        let rows = self.images[symmetry].iter().map(|&image| index * self.points + usize::from(image));
        prediction.policy.clear();
        prediction.policy.extend(rows.clone().map(|row| blend(heads.policy.row(row))));
        prediction.policy.push(blend(heads.pass.row(index)));
        prediction.ownership.clear();
        prediction.ownership.extend(rows.map(|row| bounded(heads.ownership.row(row)[0])));
        prediction.value = value_outputs(model, heads.outcome.row(index), heads.score.row(index), no_result);
    }
}

fn softplus(x: f32) -> f32 {
    if x > 20.0 { x } else { libm::log1pf(libm::expf(x)) }
}

fn value_outputs(
    model: &KataGoModel,
    outcome: &[f32],
    score: &[f32],
    allows_no_result: bool,
) -> ValueOutputs {
    let logits = [
        bounded(outcome[0]),
        bounded(outcome[1]),
        if allows_no_result { bounded(outcome[2]) } else { f32::MIN },
    ];
    let most = logits.into_iter().fold(f32::MIN, f32::max);
    let weights = logits.map(|logit| libm::expf(logit - most));
    let [win, loss, no_result] = weights.map(|weight| weight / weights.iter().sum::<f32>());
    let (score, by): ([f32; 6], _) = (std::array::from_fn(|index| bounded(score[index])), &model.multipliers);
    let (mean, deviation) = (bounded(score[0] * by.score), bounded(softplus(score[1]) * by.deviation));
    let error = |raw: f32, multiplier: f32, in_version_9: f32| match model.version {
        14.. => softplus(raw / 2.0) * multiplier.sqrt(),
        10.. => (softplus(raw) * multiplier).sqrt(),
        _ => softplus(raw) * in_version_9,
    };
    ValueOutputs {
        win,
        loss,
        no_result,
        // The network's scores are for games that have a result.
        score: mean * (1.0 - no_result),
        score_squared: (mean * mean + deviation * deviation) * (1.0 - no_result),
        lead: bounded(score[2] * by.lead) * (1.0 - no_result),
        errors: (model.version >= 9).then(|| ExpectedErrors {
            time_left: softplus(score[3]) * by.time_left,
            value_error: error(score[4], by.value_error, 1.0),
            score_error: error(score[5], by.score_error, 10.0),
        }),
    }
}
