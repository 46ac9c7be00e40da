//! A PUCT search for what each first move gains, by a Go network's ownership of the points that matter.
//!
//! A fight is about one stake, but a tesuji may be about two at once, or give up one for another. This search needs no
//! stake: both players keep to the neighbourhood, and a position is worth the points that the network gives them there. It
//! errs in other places than the local solver does, so they are better together than either alone. It proves nothing.

use std::ops::Range;
use std::sync::Arc;

use crate::go::game::{Action, Game, Illegal, State};
use crate::go::rules::{Colour, Rules};
use crate::go::topology::Point;
use crate::network::{InferenceSession, KataGoEncoder, KataGoNetwork, Lattice, Prediction, SYMMETRIES};
use crate::solver::prover::Effort;

/// Plays go this many steps from the stones that matter.
const REACH: usize = 4;
/// The points' weights are scaled up to at least this sum, so that the same constants serve small and large stakes.
const LEAST_WEIGHT: f32 = 15.0;
/// PUCT's exploration constant is this times the square root of that sum.
const EXPLORATION: f32 = 3.0;
/// A problem's answer often looks wrong, so the policy is flattened: at the first move, and later.
const TEMPERATURES: [f32; 2] = [2.5, 1.5];
/// The prior of playing elsewhere: usually, and as a ko threat.
const ELSEWHERE: [f32; 2] = [0.02, 0.4];
/// First-play urgency: an untried move counts as so many points worse than its parent, once the likely ones are all tried.
const FPU_REDUCTION: f32 = 2.0;
/// A node's value is a softmax-weighted mean of its children's, with this inverse temperature per point.
const SHARPNESS: f32 = 0.15;
/// The search is over when its favourite has had so many visits, and so many times more than any other.
const CLEAR: [u32; 2] = [600, 5];
const MOST_NODES: usize = 50_000;
const UNTRIED: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Play(Point),
    Elsewhere,
    /// A play elsewhere while a ko is banned. It is ignored as often as it is answered.
    Threat,
    Ignored,
    Answered,
}

/// For Black: the weighted ownership of the points that matter, and the mean ownership of Black's and of White's stones.
type Forecast = [f32; 3];

struct Node {
    raw: Forecast,
    forecast: Forecast,
    visits: u32,
    /// 1 if Black chooses, -1 if White does, and 0 if nobody does.
    sign: f32,
    edges: Range<usize>,
}

#[derive(Clone, Copy)]
struct Edge {
    branch: Branch,
    prior: f32,
    child: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct MoveGain {
    pub play: Option<Point>,
    pub visits: u32,
    /// For the mover.
    pub points: f32,
    owners: [f32; 2],
}

impl MoveGain {
    /// From -1 if the stones of this colour that matter all die, to 1 if they all live.
    pub fn ownership(&self, colour: Colour) -> f32 {
        colour.sign() * self.owners[usize::from(colour == Colour::White)]
    }
}

pub struct OwnershipSearch {
    session: InferenceSession,
    encoder: KataGoEncoder,
    prediction: Prediction,
    root: State,
    /// The points that may be played on, and what each adds to a forecast.
    region: Vec<(Point, Forecast)>,
    exploration: f32,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

/// The points within reach of the `stones`, each step from which multiplies a point's weight by `spread`.
fn neighbourhood(state: &State, stones: &[Point], spread: f32) -> Vec<(Point, Forecast)> {
    let (board, mut region) = (state.board(), Vec::new());
    let (mut seen, mut ring) = (vec![false; board.topology().len()], stones.to_vec());
    let counts = [Colour::Black, Colour::White]
        .map(|colour| (colour, stones.iter().filter(|&&stone| board.stone(stone) == Some(colour)).count()));
    for steps in 0..=REACH {
        ring.retain(|&point| !std::mem::replace(&mut seen[usize::from(point)], true));
        region.extend(ring.iter().map(|&point| {
            let [black, white] = counts.map(|(colour, count)| {
                f32::from(steps == 0 && board.stone(point) == Some(colour)) / count.max(1) as f32
            });
            (point, [if steps < 3 { spread.powi(steps as i32) } else { 0.0 }, black, white])
        }));
        ring = ring.iter().flat_map(|&point| board.topology().neighbours(point)).copied().collect();
    }
    region
}

impl OwnershipSearch {
    /// See [`neighbourhood`] for `stones` and `spread`. Only points that are `allowed` are played on first. `None` if the
    /// network cannot see this board.
    pub fn new(
        network: &Arc<KataGoNetwork>,
        state: &State,
        (stones, spread): (&[Point], f32),
        is_allowed: impl Fn(Point) -> bool,
    ) -> Option<Self> {
        // Only a simple ko is lifted by the passes that stand for a threat and its answer.
        let (lattice, rules) =
            (Lattice::of(state.rules())?, Rules::parse_without_files("chinese ko=simple").ok()?);
        let mut game = Game::new(Rules { board: state.rules().board.clone(), ..rules }).ok()?;
        let cells = state.topology().points().map(|point| (point, state.board().stone(point)));
        game.edit(cells.collect(), state.to_move()).ok()?;
        let (mut root, mut region) = (game.state().clone(), neighbourhood(state, stones, spread));
        let weight: f32 = region.iter().map(|(_, weights)| weights[0]).sum();
        region.iter_mut().for_each(|(_, weights)| weights[0] *= weight.max(LEAST_WEIGHT) / weight);
        let mut search = Self {
            session: InferenceSession::new(network.clone(), lattice),
            encoder: KataGoEncoder::new(network, &root),
            prediction: Prediction::default(),
            root: root.clone(),
            region,
            exploration: EXPLORATION * weight.max(LEAST_WEIGHT).sqrt(),
            nodes: Vec::new(),
            edges: Vec::new(),
        };
        // A network plays carelessly when it is far ahead or behind, so the komi is set to make the game even.
        for _ in 0..2 {
            search.evaluate(&root, 0);
            let lead = search.prediction.value.lead * root.to_move().sign();
            root.set_komi((root.rules().komi + f64::from(lead)).clamp(-100.0, 100.0).floor() + 0.5);
        }
        search.expand(&root, 0, |point| is_allowed(point) && state.check(Action::Place(point)).is_ok());
        Some(Self { root, ..search })
    }

    /// The network is shown only so many of the latest moves.
    fn evaluate(&mut self, state: &State, history: usize) {
        self.session.clear();
        self.session.push(self.encoder.encode_with(state, history, 0.0), self.nodes.len() % SYMMETRIES);
        self.session.run();
        self.session.read(0, 0.0, &mut self.prediction);
    }

    fn expand(&mut self, state: &State, history: usize, is_allowed: impl Fn(Point) -> bool) {
        self.evaluate(state, history);
        let (Prediction { policy, ownership, .. }, sign) = (&self.prediction, state.to_move().sign());
        let (start, mut forecast, mut is_banned) = (self.edges.len(), Forecast::default(), false);
        for &(point, weights) in &self.region {
            let owner = sign * libm::tanhf(ownership[usize::from(point)]);
            forecast = std::array::from_fn(|at| forecast[at] + weights[at] * owner);
            match state.check(Action::Place(point)) {
                Ok(()) if is_allowed(point) => {
                    self.edges.push(Edge {
                        branch: Branch::Play(point),
                        prior: policy[usize::from(point)],
                        child: UNTRIED,
                    });
                }
                Err(Illegal::Repeats { .. }) => is_banned = true,
                _ => {}
            }
        }
        let (plays, temperature) =
            (&mut self.edges[start..], TEMPERATURES[usize::from(!self.nodes.is_empty())]);
        let most = plays.iter().map(|edge| edge.prior).fold(f32::MIN, f32::max);
        plays.iter_mut().for_each(|edge| edge.prior = libm::expf((edge.prior - most) / temperature));
        let total: f32 = plays.iter().map(|edge| edge.prior).sum();
        plays.iter_mut().for_each(|edge| edge.prior /= total);
        let branch = if is_banned { Branch::Threat } else { Branch::Elsewhere };
        self.edges.push(Edge { branch, prior: ELSEWHERE[usize::from(is_banned)], child: UNTRIED });
        self.add(forecast, sign, start);
    }

    /// Its edges are those from `start` on.
    fn add(&mut self, forecast: Forecast, sign: f32, start: usize) {
        self.nodes.push(Node { raw: forecast, forecast, visits: 1, sign, edges: start..self.edges.len() });
    }

    /// Goes on until one move is clearly the best, or the effort is spent.
    pub fn search(&mut self, effort: &mut Effort) {
        let is_clear = |gains: &[MoveGain]| {
            gains.first().is_some_and(|best| {
                best.visits >= CLEAR[0].max(gains.get(1).map_or(0, |next| CLEAR[1] * next.visits))
            })
        };
        let mut state = self.root.clone();
        while !effort.is_spent() && self.nodes.len() < MOST_NODES && !is_clear(&self.gains()) {
            self.visit(None, &mut state, effort);
        }
    }

    /// A first move's gain, once it has had so many `visits` if the effort allows. `None` if it is not among the moves.
    pub fn gain(&mut self, play: Option<Point>, visits: u32, effort: &mut Effort) -> Option<MoveGain> {
        let at = self.nodes[0].edges.clone().find(|&at| play_of(self.edges[at].branch) == play)?;
        let mut state = self.root.clone();
        while self.gain_at(at).is_none_or(|gain| gain.visits < visits && !effort.is_spent()) {
            self.visit(Some(at), &mut state, effort);
        }
        self.gain_at(at)
    }

    /// The first moves that have been tried, the most visited first.
    pub fn gains(&self) -> Vec<MoveGain> {
        let mut gains: Vec<MoveGain> =
            self.nodes[0].edges.clone().filter_map(|at| self.gain_at(at)).collect();
        gains.sort_by_key(|gain| std::cmp::Reverse(gain.visits));
        gains
    }

    fn gain_at(&self, at: usize) -> Option<MoveGain> {
        let Edge { branch, child, .. } = self.edges[at];
        let &Node { forecast: [points, black, white], visits, .. } = self.nodes.get(child as usize)?;
        Some(MoveGain {
            play: play_of(branch),
            visits,
            points: self.nodes[0].sign * points,
            owners: [black, white],
        })
    }

    /// Adds a leaf, by way of the `first` edge if one is given. The `state` is the root's, before and after.
    fn visit(&mut self, mut first: Option<usize>, state: &mut State, effort: &mut Effort) {
        let (mut path, mut history, mut has_left) = (vec![0], 0, false);
        while let Some((node, at)) =
            path.last().and_then(|&node| Some((node, first.take().or_else(|| self.select(node))?)))
        {
            let Edge { branch, child, .. } = self.edges[at];
            let is_legal = branch == Branch::Ignored
                || state.play(play_of(branch).map_or(Action::Pass, Action::Place)).is_ok();
            state.forget_passes();
            let is_over = !is_legal || state.is_over() || has_left && branch == Branch::Elsewhere;
            (history, has_left) = (play_of(branch).map_or(0, |_| history + 1), branch == Branch::Elsewhere);
            if child == UNTRIED {
                self.edges[at].child = self.nodes.len() as u32;
                let (forecast, start) = (self.nodes[node].raw, self.edges.len());
                if !is_over && branch != Branch::Threat {
                    self.expand(state, history, |_| true);
                    break;
                }
                let chances = [Branch::Ignored, Branch::Answered].map(|branch| Edge {
                    branch,
                    prior: 0.5,
                    child: UNTRIED,
                });
                self.edges.extend(chances.into_iter().filter(|_| !is_over));
                self.add(forecast, 0.0, start);
            }
            path.push(self.edges[at].child as usize);
        }
        state.rewind(&self.root);
        path.into_iter().rev().for_each(|node| self.update(node));
        // An evaluation takes about as long as a node of a proof for each point of the board.
        effort.nodes -= state.topology().len() as i64;
    }

    fn select(&self, number: usize) -> Option<usize> {
        let node = &self.nodes[number];
        let tried = self.edges[node.edges.clone()].iter().filter(|edge| edge.child != UNTRIED);
        let reduction = node.sign.abs() * FPU_REDUCTION * tried.map(|edge| edge.prior).sum::<f32>().sqrt();
        let (untried, scale) =
            (node.sign * node.forecast[0] - reduction, self.exploration * (node.visits as f32).sqrt());
        let score = |at: usize| {
            let Edge { prior, child, .. } = self.edges[at];
            let child = self.nodes.get(child as usize);
            let (points, visits) =
                child.map_or((untried, 0), |child| (node.sign * child.forecast[0], child.visits));
            (points + scale * prior / (1 + visits) as f32, at)
        };
        node.edges.clone().map(score).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, at)| at)
    }

    fn update(&mut self, number: usize) {
        let (node, mut sums, mut weights) = (&self.nodes[number], Forecast::default(), 0.0);
        for child in
            self.edges[node.edges.clone()].iter().filter_map(|edge| self.nodes.get(edge.child as usize))
        {
            let lead = SHARPNESS * node.sign * (child.forecast[0] - node.forecast[0]);
            let weight = child.visits as f32 * libm::expf(lead.clamp(-30.0, 30.0));
            (sums, weights) =
                (std::array::from_fn(|at| sums[at] + weight * child.forecast[at]), weights + weight);
        }
        let node = &mut self.nodes[number];
        let later = node.visits as f32;
        if weights > 0.0 {
            node.forecast =
                std::array::from_fn(|at| (node.raw[at] + later * sums[at] / weights) / (1.0 + later));
        }
        node.visits += 1;
    }
}

fn play_of(branch: Branch) -> Option<Point> {
    if let Branch::Play(point) = branch { Some(point) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vital_point_is_worth_the_group() {
        let mut game = Game::new("chinese board=13".parse().unwrap()).unwrap();
        let topology = game.topology().clone();
        let points =
            |names: &str| names.split(' ').map(|name| topology.point(name).unwrap()).collect::<Vec<_>>();
        let (black, white) = (points("A3 B3 C3 D3 E3 E2 E1"), points("A2 B2 C2 D2 D1"));
        let stones = [(&black, Colour::Black), (&white, Colour::White)];
        let changes = stones
            .into_iter()
            .flat_map(|(stones, colour)| stones.iter().map(move |&stone| (stone, Some(colour))));
        game.edit(changes.collect(), Colour::Black).unwrap();
        let mut search =
            OwnershipSearch::new(KataGoNetwork::embedded().unwrap(), game.state(), (&white, 0.0), |_| true)
                .unwrap();
        let effort = |nodes| Effort { nodes, deadline: None, stop: &|| false };
        search.search(&mut effort(50_000));
        let (best, elsewhere) = (search.gains()[0], search.gain(None, 60, &mut effort(50_000)).unwrap());
        assert_eq!(best.play, topology.point("B1"));
        assert!(
            best.ownership(Colour::White) < -0.5 && elsewhere.ownership(Colour::White) > 0.5,
            "{best:?} {elsewhere:?}"
        );
    }
}
