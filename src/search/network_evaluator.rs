//! Evaluation by a network: batches, random symmetries, a cache, and its policy as priors.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHasher;
use smallvec::SmallVec;

use super::puct::Detail;
use super::{Evaluator, Expectation, Leaf, Ownership, Prior, Step, Style, Value};
use crate::game::{Action, State};
use crate::network::{
    Encoder, Network, Outlook, Prediction, ROOT_OPTIMISM, SYMMETRIES, Session, batch_size, grid,
};
use crate::playout::{Random, Verdict};
use crate::rules::{Capture, Colour, Family, Goal, Rules, Series};
use crate::topology::Point;

/// On narrower boards a network did no better than playouts given far less time.
const NARROWEST: usize = 5;
/// Steps kept below the root. The rest have almost no prior, and would take nine tenths of the tree's memory.
const MAX_STEPS: usize = 32;
/// The most prior that a pass gets, so that a search always looks at playing on too.
const MAX_PASS_PRIOR: f32 = 0.95;
/// Dagger Go: how many of the likeliest plays are offered as the start of a pair, and their share of its prior.
const PAIR_STARTS: usize = 4;
const PAIR_SHARE: f32 = 0.3;
/// An evaluation that a network expects to be this far out, in utility, has a weight of about 1.
const USUAL_ERROR: f32 = 0.25;
const MAX_WEIGHT: f32 = 8.0;
/// The tree keeps its own evaluations, so the cache is only for positions reached in another order.
const MAX_CACHED: usize = 1 << 15;

/// What a network said of one position, for its side to move.
#[derive(Default)]
struct Answer {
    key: u64,
    outlook: Outlook,
    /// Each point's expected owner, in 127ths.
    ownership: Vec<i8>,
    /// Likeliest first.
    steps: Vec<(Step, Prior)>,
    is_complete: bool,
}

/// Recent answers, shared by the workers of a search. A new one replaces whatever had its slot.
type Cache = [Mutex<Option<Box<Answer>>>];

/// What is fitted to one size of board.
struct Kit {
    board: (usize, usize),
    encoder: Encoder,
    session: Session,
}

/// A leaf that is waiting in the batch.
struct Waiting {
    leaf: usize,
    /// `None` if the answer does not depend on the inputs alone.
    key: Option<u64>,
    pattern: u64,
}

pub struct NetworkEvaluator {
    network: Arc<Network>,
    cache: Arc<Cache>,
    kit: Option<Kit>,
    random: Random,
    prediction: Prediction,
    answer: Answer,
}

impl NetworkEvaluator {
    /// Whether a network plays under these rules better than playouts do.
    pub fn serves(rules: &Rules) -> bool {
        let board = grid(rules).is_some_and(|(columns, lines)| columns.min(lines) >= NARROWEST);
        let turns = rules.series == Series::Single && !rules.paired && rules.pass;
        let captures = matches!(rules.capture, Capture::Normal | Capture::Simultaneous);
        rules.family() == Family::Go && rules.goal == Goal::Count && board && turns && captures
    }

    /// One evaluator for each of `threads`, with a cache between them that stays within `memory_bytes`.
    pub fn team(network: &Arc<Network>, threads: usize, memory_bytes: usize) -> Vec<Box<dyn Evaluator>> {
        // No answer takes more than 4 KB, even on 52x52.
        let cache: Arc<Cache> =
            (0..(memory_bytes / 4096).clamp(1, MAX_CACHED)).map(|_| Mutex::default()).collect();
        let member = |_| -> Box<dyn Evaluator> {
            Box::new(Self {
                network: network.clone(),
                cache: cache.clone(),
                kit: None,
                random: Random::new(0),
                prediction: Prediction::default(),
                answer: Answer::default(),
            })
        };
        (0..threads).map(member).collect()
    }

    /// Turns `prediction` into `answer`. `leaf.steps` holds the legal steps, with no priors yet.
    fn interpret(&mut self, leaf: &Leaf, key: u64) {
        let (Prediction { policy, ownership, outlook }, answer) = (&self.prediction, &mut self.answer);
        (answer.key, answer.outlook) = (key, *outlook);
        answer.ownership.clear();
        // A rational stand-in for the hyperbolic tangent, which reaches 1 at 3.
        let owner = |x: f32| (127.0 * x * (27.0 + x * x) / (27.0 + 9.0 * x * x)) as i8;
        answer.ownership.extend(ownership.iter().map(|raw| owner(raw.clamp(-3.0, 3.0))));

        let logit = |step: Step| policy[step.point().map_or(policy.len() - 1, usize::from)];
        let most = leaf.steps.iter().map(|&(step, _)| logit(step)).fold(f32::MIN, f32::max);
        let steps = &mut answer.steps;
        steps.clear();
        steps.extend(
            leaf.steps.iter().map(|&(step, _)| (step, prior(libm::expf(logit(step) - most).max(1e-12)))),
        );
        if let [plays @ .., (Step::Whole(Action::Pass), pass)] = &mut steps[..]
            && !plays.is_empty()
        {
            let total: f32 = plays.iter().map(|(_, prior)| prior.value).sum();
            *pass = prior(pass.value.min(total * MAX_PASS_PRIOR / (1.0 - MAX_PASS_PRIOR)));
        }
        if leaf.is_root && !leaf.is_restricted && leaf.state.rules().is_ordinary() {
            merge_symmetric(&leaf.state, steps, &mut self.random);
        }
        let likelier = |a: &(Step, Prior), b: &(Step, Prior)| b.1.value.total_cmp(&a.1.value);
        answer.is_complete = leaf.is_root || leaf.is_restricted || steps.len() <= MAX_STEPS;
        if !answer.is_complete {
            // A pass that ends the game has to be looked at, whatever the network thinks of it.
            let last = steps[steps.len() - 1];
            steps.select_nth_unstable_by(MAX_STEPS, likelier);
            steps.truncate(MAX_STEPS);
            if leaf.state.turn().passes > 0 && steps.iter().all(|step| step.0 != last.0) {
                steps.push(last);
            }
        }
        steps.sort_unstable_by(likelier);
        if leaf.pending.is_none() && leaf.state.may_pair(leaf.state.to_move()) {
            offer_pairs(&leaf.state, steps);
            steps.sort_unstable_by(likelier);
            answer.is_complete = false;
        }
        let total: f32 = steps.iter().map(|(_, prior)| prior.value).sum();
        for (_, prior) in steps {
            (prior.value, prior.weight) = (prior.value / total, prior.weight / total);
        }
    }
}

fn prior(value: f32) -> Prior {
    Prior { value, weight: value }
}

/// Lists the legal steps, a pass last.
fn list_steps(leaf: &mut Leaf) {
    let place = |&point: &Point| match leaf.pending {
        Some(_) => Step::SecondOfPair(point),
        None => Step::Whole(Action::Place(point)),
    };
    let pass = leaf.pending.is_none().then_some(Step::Whole(Action::Pass));
    let is_legal =
        |step: &Step| step.action(leaf.pending).is_some_and(|action| leaf.state.check(action).is_ok());
    let steps = leaf.state.board().empties().iter().map(place).chain(pass).filter(is_legal);
    leaf.steps.extend(steps.map(|step| (step, prior(0.0))));
}

/// Gives all the prior of plays that mirror each other to one of them, so that only that one is searched.
fn merge_symmetric(state: &State, steps: &mut [(Step, Prior)], random: &mut Random) {
    let mut places = vec![None; state.topology().len()];
    for (at, (step, _)) in steps.iter().enumerate() {
        step.point().inspect(|&point| places[usize::from(point)] = Some(at));
    }
    let look = |point: Point| (state.board().cell(point), places[usize::from(point)].is_some());
    let mut symmetries = state.topology().symmetries();
    symmetries.retain(|images| (0..).zip(images).all(|(point, &image)| look(point) == look(image)));
    let turn = &symmetries[random.below(symmetries.len())];
    for (point, place) in places.iter().enumerate() {
        let first = symmetries.iter().map(|images| images[point]).min();
        let keeper = first.and_then(|first| places[usize::from(turn[usize::from(first)])]);
        if let (&Some(place), Some(keeper)) = (place, keeper) {
            let share = std::mem::take(&mut steps[place].1.value);
            steps[keeper].1.value += share;
        }
    }
}

/// A network knows nothing of pairs, so it is asked for one stone and then for another.
fn offer_pairs(state: &State, steps: &mut Vec<(Step, Prior)>) {
    for at in 0..steps.len().min(PAIR_STARTS) {
        let (Some(first), share) = (steps[at].0.point(), steps[at].1.value) else { continue };
        if state.board().empties().iter().any(|&second| state.check(Action::pair(first, second)).is_ok()) {
            steps.push((Step::FirstOfPair(first), prior(PAIR_SHARE * share)));
        }
    }
}

/// Fills in a leaf, and adds to the ownership.
fn deliver(answer: &Answer, pattern: u64, leaf: &mut Leaf, ownership: &mut Ownership) {
    let (mover, outlook) = (leaf.state.to_move(), answer.outlook);
    leaf.steps.clear();
    if leaf.expand {
        leaf.steps.extend_from_slice(&answer.steps);
        leaf.is_complete = answer.is_complete;
    }
    let win = 0.5 + mover.sign() * (outlook.win - outlook.loss) / 2.0;
    let verdict = Verdict::for_black(win, mover.sign() * outlook.lead);
    // A point is worth about this much utility.
    let slope = 0.25 / (answer.ownership.len() as f32).sqrt();
    let error = outlook.doubt.map(|doubt| doubt.value_error + slope * doubt.score_error);
    let weight = error.map_or(1.0, |error| USUAL_ERROR / (error.min(10.0) + USUAL_ERROR / MAX_WEIGHT));
    let detail = Detail { score: mover.sign() * outlook.score, weight, pattern };
    let variance = (outlook.score_squared - outlook.score * outlook.score).max(0.0);
    leaf.value = Value { verdict, variance, utility: verdict.win, detail };

    ownership.evaluations += 1.0;
    for (sums, &owner) in ownership.sums.iter_mut().zip(&answer.ownership) {
        let black = 0.5 + mover.sign() * f32::from(owner) / 254.0;
        sums[Colour::Black as usize] += black;
        sums[Colour::White as usize] += 1.0 - black;
    }
}

/// See [`Detail::pattern`].
fn pattern(state: &State, (columns, lines): (usize, usize)) -> u64 {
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

impl Evaluator for NetworkEvaluator {
    fn style(&self) -> Style {
        Style::Puct
    }

    fn prepare(&mut self, root: &State, _: Option<Expectation>, seed: u64, worker: u64) {
        let board = root.rules().board.square().expect("a network serves only square grids");
        self.kit.take_if(|kit| kit.board != board);
        self.kit.get_or_insert_with(|| Kit {
            board,
            encoder: Encoder::new(&self.network, root),
            session: Session::new(self.network.clone(), board.0, board.1),
        });
        self.random = Random::new(seed.wrapping_add(worker + 1));
    }

    /// A batch is chosen before any of it is known, which costs most while the tree is small. It pays early only
    /// for a network whose weights are too many for the caches.
    fn batch_size(&self, root_visits: u64) -> usize {
        let points = self.kit.as_ref().map_or(1, |kit| kit.board.0 * kit.board.1);
        let visits_for_each = if self.network.weights() > 2_000_000 { 16 + points / 4 } else { 250 };
        batch_size(points).min(1 + root_visits as usize / visits_for_each)
    }

    fn evaluate(&mut self, leaves: &mut [Leaf], ownership: &mut Ownership) {
        let Some(mut kit) = self.kit.take() else { return };
        let mut batch = SmallVec::<[Waiting; 8]>::new();
        kit.session.clear();
        for (index, leaf) in leaves.iter_mut().enumerate() {
            let (mover, pattern) = (leaf.state.to_move(), pattern(&leaf.state, kit.board));
            let is_plain = !leaf.is_root && !leaf.is_restricted && leaf.state.turn().daggers == 0;
            if let Some(first) = leaf.pending {
                list_steps(leaf);
                if leaf.state.play(Action::Place(first)).is_ok() {
                    leaf.state.hand_turn_to(mover);
                }
            }
            let inputs = kit.encoder.encode(&leaf.state);
            let key = is_plain
                .then(|| inputs.hash_without_history() ^ leaf.state.situation_hash() ^ kit.board.0 as u64);
            if let Some(key) = key
                && let Ok(slot) = self.cache[key as usize % self.cache.len()].lock()
                && let Some(answer) = slot.as_ref().filter(|answer| answer.key == key)
                && answer
                    .steps
                    .iter()
                    .all(|(step, _)| step.action(None).is_some_and(|action| leaf.state.check(action).is_ok()))
            {
                deliver(answer, pattern, leaf, ownership);
                continue;
            }
            kit.session.push(inputs, self.random.below(SYMMETRIES));
            batch.push(Waiting { leaf: index, key, pattern });
        }
        kit.session.run();
        for (index, Waiting { leaf, key, pattern }) in batch.into_iter().enumerate() {
            let leaf = &mut leaves[leaf];
            kit.session.read(index, if leaf.is_root { ROOT_OPTIMISM } else { 1.0 }, &mut self.prediction);
            if leaf.pending.is_none() {
                list_steps(leaf);
            }
            self.interpret(leaf, key.unwrap_or(0));
            deliver(&self.answer, pattern, leaf, ownership);
            if let Some(key) = key
                && let Ok(mut slot) = self.cache[key as usize % self.cache.len()].lock()
            {
                let (kept, new) = (slot.get_or_insert_default(), &self.answer);
                (kept.key, kept.outlook, kept.is_complete) = (new.key, new.outlook, new.is_complete);
                kept.ownership.clone_from(&new.ownership);
                kept.steps.clone_from(&new.steps);
            }
        }
        self.kit = Some(kit);
    }

    fn value_of(&self, verdict: Verdict) -> Value {
        let weight = if self.network.predicts_its_errors() { MAX_WEIGHT } else { 1.0 };
        let detail = Detail { score: verdict.lead[Colour::Black], weight, pattern: 0 };
        Value { verdict, variance: 0.0, utility: verdict.win, detail }
    }
}
