//! Which actions a proof tries first. Nothing here affects what is proved, only how soon.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::Tablebase;
use super::situation;
use crate::go::game::{Action, State, Step};
use crate::go::rules::Colour;
use crate::network::graph::{GraphEncoder, GraphNetwork, GraphPass};
use crate::solver::prover::MoveList;

/// A hasty search of this depth costs more than the network's opinion, which takes about a node's time for each of so
/// many points.
const SHALLOW: i32 = 3;
const NODES_A_POINT: i64 = 3;
/// The depth that a bid pays for each halving of its chance. More would starve a proof that the network does not believe in.
const PENALTY: f32 = 0.5;
/// The network's opinions are forgotten when there are this many.
const MAX_CACHED: usize = 300_000;

pub struct MoveOrdering {
    network: Option<Arc<GraphNetwork>>,
    /// Whether to ask it.
    pub is_guided: bool,
    encoder: GraphEncoder,
    pass: GraphPass,
    /// For each situation, how unlikely a play on each point is, and then a pass, in thirds of a doubling. Last
    /// come the tolls on the mover's bid and on the other's.
    cache: FxHashMap<u64, Box<[u8]>>,
    /// For each colour and action: how often it has served, and what last answered it.
    history: [Vec<(u32, Action)>; 2],
}

impl MoveOrdering {
    pub fn new(state: &State, network: Option<&Arc<GraphNetwork>>) -> Self {
        let ((encoder, pass, known), served) =
            (Default::default(), vec![(0, Action::Swap); state.topology().len() + 1]);
        Self {
            network: network.cloned(),
            is_guided: false,
            encoder,
            pass,
            cache: known,
            history: [served.clone(), served],
        }
    }

    pub fn shallow(&self) -> i32 {
        if self.is_guided && self.network.is_some() { SHALLOW } else { i32::MAX }
    }

    fn place(&self, action: Action) -> usize {
        action.landings().first().map_or(self.history[0].len() - 1, |&point| point.into())
    }

    pub fn note_cutoff(&mut self, mover: Colour, last: Action, action: Action) {
        let (last, place, served) =
            (self.place(last), self.place(action), &mut self.history[usize::from(mover == Colour::White)]);
        (served[last].1, served[place].0) = (action, served[place].0 + 1);
        if served[place].0 > 1000 {
            served.iter_mut().for_each(|(count, _)| *count /= 2);
        }
    }

    /// Sorts the `actions` that follow the `last`. Given the margin at stake, it asks the network.
    pub fn list(
        &mut self,
        state: &mut State,
        (last, key): (Action, u64),
        actions: &[Action],
        graph: Option<&Tablebase>,
        bid: Option<(Colour, f64)>,
    ) -> MoveList<Action> {
        let key = key ^ bid.map_or(0, |(_, threshold)| super::hash(threshold.to_bits()));
        let work = bid.filter(|_| graph.is_none()).map(|(_, threshold)| self.evaluate(state, key, threshold));
        let (mover, ends_game) = (state.to_move(), state.turn().passes + 1 >= state.rules().passes_to_end());
        let (served, odds) =
            (&self.history[usize::from(mover == Colour::White)], work.and(self.cache.get(&key)));
        let mut promise = |action: Action| match (action, graph, odds) {
            // It costs nothing to see whether the game can be ended well.
            (Action::Pass, ..) if ends_game => i64::MAX,
            (_, Some(graph), _) => {
                let value = state
                    .play(action)
                    .ok()
                    .and_then(|()| (graph.value(situation(state)), state.undo()).0)
                    .unwrap_or_default();
                ((value.margin * f64::from(mover.sign())).clamp(-1e4, 1e4) * 1e4) as i64
                    - i64::from(value.distance)
            }
            (_, _, Some(odds)) => -i64::from(odds[self.place(action)]),
            _ => {
                let is_reply = served[self.place(last)].1 == action;
                shape(state, action)
                    + 4 * i64::from(is_reply)
                    + i64::from((served[self.place(action)].0 + 1).ilog2()) / 2
            }
        };
        let mut scored: SmallVec<[(i64, Action); 48]> =
            actions.iter().map(|&action| (promise(action), action)).collect();
        scored.sort_by_key(|&(promise, _)| -promise);
        let best =
            scored.iter().map(|&(promise, _)| promise).find(|&promise| promise < i64::MAX).unwrap_or(0);
        let cost = |promise: i64| match promise {
            i64::MAX => Some(1),
            _ => odds.map(|_| (2 + best - promise).min(20) as u8),
        };
        MoveList {
            moves: scored.into_iter().map(|(promise, action)| (action, cost(promise))).collect(),
            penalty: odds.zip(bid).map_or(0, |(odds, (prover, _))| {
                i32::from(odds[odds.len() - 1 - usize::from(prover == mover)]).min(15)
            }),
            work: work.unwrap_or(0),
        }
    }

    /// Returns the work that it took.
    fn evaluate(&mut self, state: &mut State, key: u64, threshold: f64) -> i64 {
        let Some(network) = self.network.as_ref().filter(|_| !self.cache.contains_key(&key)) else {
            return 0;
        };
        let (komi, points, mut shares) = (state.rules().komi, state.topology().len(), Vec::new());
        // The network plays to win, so it is shown the komi that makes the margin a win.
        state.set_komi((komi + threshold).ceil() - 0.5);
        let (inputs, legal) = self.encoder.encode(state, None);
        state.set_komi(komi);
        let outputs = self.pass.forward(network.prepared(), inputs);
        outputs.policy(legal, &mut shares);
        let mut odds = vec![u8::MAX; points + 1];
        for (&step, share) in legal.iter().zip(shares) {
            let place =
                if let Step::Place(point) | Step::First(point) = step { point.into() } else { points };
            odds[place] = odds[place].min((-3.0 * libm::log2f(share)) as u8);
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
