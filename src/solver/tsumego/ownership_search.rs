//! A PUCT search for what each first move gains, by a Go network's ownership of the points that matter.
//!
//! A fight is about one stake, but a tesuji may be about two at once, or give up one for another. This search needs no
//! stake: both players keep to the neighbourhood, and a position is worth the points that the network gives them there. It
//! errs in other places than the local solver does, so they are better together than either alone. It proves nothing.

use std::sync::Arc;

use super::action_of;
use crate::go::game::{Action, Game, Illegal, State};
use crate::go::rules::{Colour, Rules};
use crate::go::topology::{Point, Shape};
use crate::network::{InferenceSession, KataGoEncoder, KataGoNetwork, Lattice, Prediction, SYMMETRIES};
use crate::solver::prover::Effort;
use crate::solver::puct::{PuctEdge, PuctGraph, PuctParams};

/// Plays go this many steps from the stones that matter.
const REACH: usize = 4;
/// With no stones asked about, a point matters this fraction as much for each step from any stone.
const SPREAD: f32 = 0.5;
/// The network is shown only this many lines beyond the stones, since a smaller board is faster.
const MARGIN: i32 = 4;
/// The points' weights are scaled up to at least this sum, so that the same constants serve small and large stakes.
const LEAST_WEIGHT: f32 = 15.0;
/// In points. The exploration constant is multiplied by the square root of that sum.
const PARAMS: PuctParams =
    PuctParams { exploration: 3.0, fpu_reduction: 2.0, sharpness: 0.15, discount: 1.0 };
const UNBOUNDED: [f32; 2] = [-1e9, 1e9];
/// A problem's answer often looks wrong, so the policy is flattened: at the first move, and later.
const TEMPERATURES: [f32; 2] = [2.5, 1.5];
/// The prior of playing elsewhere: usually, and as a ko threat.
const ELSEWHERE: [f32; 2] = [0.02, 0.4];
/// The search is over when its favourite has had so many visits, and so many times more than any other.
const CLEAR: [u32; 2] = [600, 5];
const MOST_NODES: usize = 50_000;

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

type OwnershipGraph = PuctGraph<(), Branch, 3>;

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
    forecaster: Forecaster,
    /// The real board's point for each of those that the network is shown.
    shown: Vec<Point>,
    root: State,
    /// The root's copy, which each visit plays on and rewinds.
    state: State,
    /// The root is its first node.
    graph: OwnershipGraph,
}

struct Forecaster {
    session: InferenceSession,
    encoder: KataGoEncoder,
    prediction: Prediction,
    /// The points that may be played on, and what each adds to a forecast.
    region: Vec<(Point, Forecast)>,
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

/// The rectangle that holds the stones and the `allowed` points, with its points. A board with joined edges is left whole.
fn crop(state: &State, is_allowed: impl Fn(Point) -> bool) -> Option<(Rules, Vec<Point>)> {
    // Only a simple ko is lifted by the passes that stand for a threat and its answer.
    let (topology, rules) = (state.topology(), Rules::parse_without_files("chinese ko=simple").ok()?);
    let lattice = Lattice::of(state.rules())?;
    let place = |point: Point| {
        [usize::from(point) % lattice.columns, usize::from(point) / lattice.columns].map(|at| at as i32)
    };
    let [columns, lines] = [(0, lattice.columns), (1, lattice.lines)].map(|(axis, length)| {
        let reach = |point: Point| {
            let margin = if state.board().is_empty(point) { is_allowed(point).then_some(0)? } else { MARGIN };
            Some([-margin, margin].map(|step| (place(point)[axis] + step).clamp(0, length as i32 - 1)))
        };
        let ends = || topology.points().filter_map(reach).flatten();
        ends().min().unwrap_or(0)..ends().max().unwrap_or(0) + 1
    });
    if !lattice.is_flat() {
        return Some((Rules { board: state.rules().board.clone(), ..rules }, topology.points().collect()));
    }
    let board = Shape::parse(&format!("square:{}x{}", columns.len(), lines.len()), false).ok()?;
    let is_shown = |&point: &Point| columns.contains(&place(point)[0]) && lines.contains(&place(point)[1]);
    Some((Rules { board, ..rules }, topology.points().filter(is_shown).collect()))
}

impl OwnershipSearch {
    /// It weighs the stones that were `asked` about, or else all stones and the points near them. Only points that are
    /// `allowed` are played on first. `None` if the network cannot see this board.
    pub fn new(
        network: &Arc<KataGoNetwork>,
        state: &State,
        asked: Option<&[Point]>,
        is_allowed: impl Fn(Point) -> bool,
    ) -> Option<Self> {
        let (rules, shown) = crop(state, &is_allowed)?;
        let (lattice, mut game) = (Lattice::of(&rules)?, Game::new(rules).ok()?);
        let cells: Vec<_> = (0..).zip(shown.iter().map(|&point| state.board().stone(point))).collect();
        let matters = |at: Point| asked.is_none_or(|asked| asked.contains(&shown[usize::from(at)]));
        let stones: Vec<Point> =
            cells.iter().filter(|&&(at, stone)| stone.is_some() && matters(at)).map(|cell| cell.0).collect();
        game.edit(cells, state.to_move()).ok()?;
        let mut root = game.state().clone();
        let mut region = neighbourhood(&root, &stones, if asked.is_some() { 0.0 } else { SPREAD });
        let weight: f32 = region.iter().map(|(_, weights)| weights[0]).sum();
        region.iter_mut().for_each(|(_, weights)| weights[0] *= weight.max(LEAST_WEIGHT) / weight);
        let mut forecaster = Forecaster {
            session: InferenceSession::new(network.clone(), lattice),
            encoder: KataGoEncoder::new(network, &root),
            prediction: Prediction::default(),
            region,
        };
        // A network plays carelessly when it is far ahead or behind, so the komi is set to make the game even.
        for _ in 0..2 {
            let lead = forecaster.evaluate(&root, 0, 0).value.lead * root.to_move().sign();
            root.set_komi((root.rules().komi + f64::from(lead)).clamp(-100.0, 100.0).floor() + 0.5);
        }
        let exploration = PARAMS.exploration * weight.max(LEAST_WEIGHT).sqrt();
        let mut graph = PuctGraph::new(PuctParams { exploration, ..PARAMS });
        forecaster.expand(&mut graph, &root, 0, |at| {
            let point = shown[usize::from(at)];
            is_allowed(point) && state.check(Action::Place(point)).is_ok()
        });
        Some(Self { forecaster, shown, state: root.clone(), root, graph })
    }

    /// Goes on until one move is clearly the best, or the effort is spent.
    pub fn search(&mut self, effort: &mut Effort) {
        let is_clear = |gains: &[MoveGain]| {
            gains.first().is_some_and(|best| {
                best.visits >= CLEAR[0].max(gains.get(1).map_or(0, |next| CLEAR[1] * next.visits))
            })
        };
        while !effort.is_spent() && self.graph.nodes.len() < MOST_NODES && !is_clear(&self.gains()) {
            self.visit(None, effort);
        }
    }

    /// A first move's gain, once it has had so many `visits` if the effort allows. `None` if it is not among the moves.
    pub fn gain(&mut self, play: Option<Point>, visits: u32, effort: &mut Effort) -> Option<MoveGain> {
        let at = self.first_moves().iter().position(|edge| self.real_play(edge) == play)?;
        // A prior this large outweighs any value.
        let priors: Vec<f32> =
            (0..self.first_moves().len()).map(|other| 1e12 * f32::from(other == at)).collect();
        loop {
            match self.gain_by(&self.first_moves()[at]) {
                Some(gain) if gain.visits >= visits || effort.is_spent() => return Some(gain),
                _ => self.visit(Some(&priors), effort),
            }
        }
    }

    /// The first moves that have been tried, the most visited first.
    pub fn gains(&self) -> Vec<MoveGain> {
        let mut gains: Vec<MoveGain> =
            self.first_moves().iter().filter_map(|edge| self.gain_by(edge)).collect();
        gains.sort_by_key(|gain| std::cmp::Reverse(gain.visits));
        gains
    }

    fn first_moves(&self) -> &[PuctEdge<Branch>] {
        self.graph.edges(&self.graph.nodes[0])
    }

    fn real_play(&self, edge: &PuctEdge<Branch>) -> Option<Point> {
        play_of(edge.choice).map(|at| self.shown[usize::from(at)])
    }

    fn gain_by(&self, edge: &PuctEdge<Branch>) -> Option<MoveGain> {
        let [points, black, white] = self.graph.child(edge)?.value;
        let points = self.graph.nodes[0].sign * points;
        Some(MoveGain { play: self.real_play(edge), visits: edge.visits, points, owners: [black, white] })
    }

    fn visit(&mut self, priors: Option<&[f32]>, effort: &mut Effort) {
        let (Self { forecaster, root, state, graph, .. }, mut history, mut has_left) = (self, 0, false);
        graph.visit(0, priors, |graph, path, child| {
            let (parent, branch) = path[path.len() - 1];
            let is_legal = branch == Branch::Ignored || state.play(action_of(play_of(branch))).is_ok();
            state.forget_passes();
            let is_over = !is_legal || state.is_over() || has_left && branch == Branch::Elsewhere;
            (history, has_left) = (play_of(branch).map_or(0, |_| history + 1), branch == Branch::Elsewhere);
            match child {
                Some(child) => (child, false),
                None if !is_over && branch != Branch::Threat => {
                    (forecaster.expand(graph, state, history, |_| true), true)
                }
                None => {
                    let chances =
                        [(Branch::Ignored, 0.5), (Branch::Answered, 0.5)].into_iter().filter(|_| !is_over);
                    (graph.add((), graph.nodes[parent].raw, (0.0, UNBOUNDED), chances), false)
                }
            }
        });
        state.rewind(root);
        // An evaluation takes about as long as a node of a proof for each point of the board.
        effort.nodes -= state.topology().len() as i64;
    }
}

impl Forecaster {
    /// The network is shown only so many of the latest moves.
    fn evaluate(&mut self, state: &State, history: usize, symmetry: usize) -> &Prediction {
        self.session.clear();
        self.session.push(self.encoder.encode_with(state, history, 0.0), symmetry);
        self.session.run();
        self.session.read(0, 0.0, &mut self.prediction);
        &self.prediction
    }

    fn expand(
        &mut self,
        graph: &mut OwnershipGraph,
        state: &State,
        history: usize,
        is_allowed: impl Fn(Point) -> bool,
    ) -> usize {
        self.evaluate(state, history, graph.nodes.len() % SYMMETRIES);
        let (Prediction { policy, ownership, .. }, sign) = (&self.prediction, state.to_move().sign());
        let (mut moves, mut forecast, mut is_banned) = (Vec::new(), Forecast::default(), false);
        for &(point, weights) in &self.region {
            let owner = sign * libm::tanhf(ownership[usize::from(point)]);
            forecast = std::array::from_fn(|at| forecast[at] + weights[at] * owner);
            match state.check(Action::Place(point)) {
                Ok(()) if is_allowed(point) => moves.push((Branch::Play(point), policy[usize::from(point)])),
                Err(Illegal::Repeats { .. }) => is_banned = true,
                _ => {}
            }
        }
        let temperature = TEMPERATURES[usize::from(!graph.nodes.is_empty())];
        let most = moves.iter().map(|&(_, logit)| logit).fold(f32::MIN, f32::max);
        moves.iter_mut().for_each(|(_, prior)| *prior = libm::expf((*prior - most) / temperature));
        let total: f32 = moves.iter().map(|&(_, prior)| prior).sum();
        moves.iter_mut().for_each(|(_, prior)| *prior /= total);
        let elsewhere = if is_banned { Branch::Threat } else { Branch::Elsewhere };
        moves.push((elsewhere, ELSEWHERE[usize::from(is_banned)]));
        graph.add((), forecast, (sign, UNBOUNDED), moves)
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
            OwnershipSearch::new(KataGoNetwork::embedded().unwrap(), game.state(), Some(&white), |_| true)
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
