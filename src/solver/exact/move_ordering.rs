//! Which actions a proof tries first. Nothing here affects what is proved, only how soon.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::tablebase::Tablebase;

use crate::go::game::{Action, State, Step};
use crate::go::rules::Colour;
use crate::network::graph::{GraphEncoder, GraphNetwork, GraphPass};
use crate::solver::prover::MoveList;

/// A search of this depth costs more than an evaluation by the network, which costs so many nodes for each point.
const SHALLOW: i32 = 3;
const NODES_A_POINT: i64 = 3;
/// The depth reduction for each halving of the claim's chance. More would starve a proof that the network does not believe in.
const PENALTY: f32 = 0.5;
/// The cache is cleared when it has this many evaluations.
const MAX_CACHED: usize = 300_000;

pub struct MoveOrdering {
    network: Option<Arc<GraphNetwork>>,
    /// Whether to ask the network.
    pub is_guided: bool,
    encoder: GraphEncoder,
    pass: GraphPass,
    /// For each situation, `-3 log2` of the prior of a play on each point, and then of a pass. Last come the depth
    /// reductions for the mover's claim and for the other's.
    cache: FxHashMap<u64, Box<[u8]>>,
    /// For each colour and action: how often it has worked, and its countermove.
    history: [Vec<(u32, Action)>; 2],
}

impl MoveOrdering {
    pub fn new(state: &State, network: Option<&Arc<GraphNetwork>>) -> Self {
        let ((encoder, pass, cache), history) =
            (Default::default(), vec![(0, Action::Swap); state.topology().len() + 1]);
        Self {
            network: network.cloned(),
            is_guided: false,
            encoder,
            pass,
            cache,
            history: [history.clone(), history],
        }
    }

    pub fn shallow(&self) -> i32 {
        if self.is_guided && self.network.is_some() { SHALLOW } else { i32::MAX }
    }

    fn place(&self, action: Action) -> usize {
        action.landings().first().map_or(self.history[0].len() - 1, |&point| point.into())
    }

    pub fn note_cutoff(&mut self, mover: Colour, last: Action, action: Action) {
        let (last, place, history) =
            (self.place(last), self.place(action), &mut self.history[usize::from(mover == Colour::White)]);
        (history[last].1, history[place].0) = (action, history[place].0 + 1);
        if history[place].0 > 1000 {
            history.iter_mut().for_each(|(count, _)| *count /= 2);
        }
    }

    /// Sorts the `actions` that follow the `last`. Given the margin at stake, it asks the network.
    pub fn list(
        &mut self,
        state: &mut State,
        (last, key): (Action, u64),
        actions: &[Action],
        tablebase: Option<&Tablebase>,
        claim: Option<(Colour, f64)>,
    ) -> MoveList<Action> {
        let key = key ^ claim.map_or(0, |(_, threshold)| super::hash(threshold.to_bits()));
        let work =
            claim.filter(|_| tablebase.is_none()).map(|(_, threshold)| self.evaluate(state, key, threshold));
        let (mover, ends_game) = (state.to_move(), state.turn().passes + 1 >= state.rules().passes_to_end());
        let (history, odds) =
            (&self.history[usize::from(mover == Colour::White)], work.and(self.cache.get(&key)));
        let mut score = |action: Action| match (action, tablebase, odds) {
            // It costs nothing to see whether the game can be ended well.
            (Action::Pass, ..) if ends_game => i64::MAX,
            (_, Some(tablebase), _) => {
                let value = tablebase.value_after(state, action).unwrap_or_default();
                ((value.margin * f64::from(mover.sign())).clamp(-1e4, 1e4) * 1e4) as i64
                    - i64::from(value.distance)
            }
            (_, _, Some(odds)) => -i64::from(odds[self.place(action)]),
            _ => {
                let is_reply = history[self.place(last)].1 == action;
                shape(state, action)
                    + 4 * i64::from(is_reply)
                    + i64::from((history[self.place(action)].0 + 1).ilog2()) / 2
            }
        };
        let mut scored: SmallVec<[(i64, Action); 48]> =
            actions.iter().map(|&action| (score(action), action)).collect();
        scored.sort_by_key(|&(score, _)| -score);
        let best = scored.iter().map(|&(score, _)| score).find(|&score| score < i64::MAX).unwrap_or(0);
        let cost = |score: i64| match score {
            i64::MAX => Some(1),
            _ => odds.map(|_| (2 + best - score).min(20) as u8),
        };
        MoveList {
            moves: scored.into_iter().map(|(score, action)| (action, cost(score))).collect(),
            penalty: odds.zip(claim).map_or(0, |(odds, (prover, _))| {
                i32::from(odds[odds.len() - 1 - usize::from(prover == mover)]).min(15)
            }),
            work: work.unwrap_or(0),
        }
    }

    /// Caches the network's evaluation. Returns what that cost, in nodes.
    fn evaluate(&mut self, state: &mut State, key: u64, threshold: f64) -> i64 {
        let Some(network) = self.network.as_ref().filter(|_| !self.cache.contains_key(&key)) else {
            return 0;
        };
        let (komi, points, mut priors) = (state.rules().komi, state.topology().len(), Vec::new());
        // The network plays to win, so it is shown the komi that makes the margin a win.
        state.set_komi((komi + threshold).ceil() - 0.5);
        let (inputs, legal) = self.encoder.encode(state, None);
        state.set_komi(komi);
        let outputs = self.pass.forward(network.prepared(), inputs);
        outputs.policy(legal, &mut priors);
        let mut odds = vec![u8::MAX; points + 1];
        for (&step, prior) in legal.iter().zip(priors) {
            let place =
                if let Step::Place(point) | Step::First(point) = step { point.into() } else { points };
            odds[place] = odds[place].min((-3.0 * libm::log2f(prior)) as u8);
        }
        odds.extend(
            [outputs.win_rate(), 1.0 - outputs.win_rate()]
                .map(|chance| (-PENALTY * libm::log2f(chance)) as u8),
        );
        if self.cache.len() == MAX_CACHED {
            self.cache.clear();
        }
        self.cache.insert(key, odds.into());
        NODES_A_POINT * points as i64
    }
}

fn shape(state: &State, action: Action) -> i64 {
    let (board, mover) = (state.board(), state.to_move());
    let Action::Place(point) = action else { return if action == Action::Pass { -1 } else { 2 } };
    let near = state.topology().neighbours(point);
    if !board.is_empty(point) || near.iter().all(|&at| board.stone(at) == Some(mover) && !board.in_atari(at))
    {
        return -10;
    }
    let urgent: usize = board
        .neighbours_in_atari(state.topology(), point)
        .map(|stone| 3 + board.chain_size(stone).min(4))
        .sum();
    let risk = board.self_atari(point, mover).map_or(0, |size| 6 + 2 * size.min(4));
    (near.len() + urgent) as i64 + i64::from(board.empty_neighbours(point)) - risk as i64
}
