//! The network's raw outputs, without a search.

use std::ops::Range;
use std::sync::Arc;

use crate::engine::{Engine, ModelOption};
use crate::go::game::{State, Step};
use crate::go::rules::Colour;
use crate::network::graph::{GraphEncoder, GraphNetwork, GraphPass};
use crate::network::{
    self, AnyNetwork, KataGoEncoder, Lattice, Prediction, ROOT_OPTIMISM, SYMMETRIES, ValueOutputs,
};
use crate::protocol::gtp::args::{self, Args};
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;

const NEEDS_GRID: &str = "a network needs two colours and a square or rectangular board";

pub const COMMANDS: &[Command] = &[
    Command::new(
        "kata-raw-nn [COLOUR] [SYMMETRY] [OPTIMISM]",
        raw_network,
        "The network's outputs as KataGo prints them, under symmetry 0 to 7 or `all`. It takes a [learnt network](networks.md#kata-raw-nn) too.",
    ),
    Command::new(
        "kata-raw-human-nn [COLOUR] [SYMMETRY]",
        raw_human_network,
        "The same for the [human network](networks.md#the-human-network), under the `humanSLProfile` in force.",
    ),
];

/// What both commands are asked.
struct RawRequest {
    state: State,
    symmetries: Range<usize>,
    optimism: f32,
}

impl RawRequest {
    fn read(session: &Session, args: &Args) -> Result<Self, Failure> {
        let colour = args.first().and_then(|word| Colour::parse(word));
        let (symmetry, optimism) = match args[usize::from(colour.is_some())..] {
            [] => ("all", ROOT_OPTIMISM),
            [symmetry] => (symmetry, ROOT_OPTIMISM),
            [symmetry, optimism] => (symmetry, args::number(optimism)? as f32),
            _ => return Err(Failure::of_kind("invalid colour", args[0])),
        };
        let symmetries = match symmetry.parse() {
            Ok(symmetry @ ..SYMMETRIES) => symmetry..symmetry + 1,
            _ if symmetry.eq_ignore_ascii_case("all") => 0..SYMMETRIES,
            _ => return Err(Failure::new("the symmetry must be 0 to 7 or all")),
        };
        if !(0.0..=1.0).contains(&optimism) {
            return Err(Failure::new("the optimism must be from 0 to 1"));
        }
        let mut state = session.game().state().clone();
        if let Some(absent) = colour.filter(|colour| !state.rules().colours().contains(colour)) {
            return Err(Failure::of_kind("invalid colour", absent));
        }
        state.set_to_move(colour.unwrap_or(state.to_move()));
        Ok(Self { state, symmetries, optimism })
    }

    fn lattice(&self) -> Result<Lattice, Failure> {
        let (columns, lines) =
            network::flat_grid(self.state.rules()).ok_or_else(|| Failure::new(NEEDS_GRID))?;
        Ok(Lattice::flat(columns, lines))
    }

    /// The outputs under each symmetry that was asked for.
    fn reply(&self, mut outputs: impl FnMut(usize) -> Reply) -> Reply {
        let block = |symmetry| Ok(format!("symmetry {symmetry}\n{}", outputs(symmetry)?));
        Ok(self.symmetries.clone().map(block).collect::<Result<Vec<_>, Failure>>()?.join("\n"))
    }
}

fn raw_human_network(session: &mut Session, args: &Args) -> Reply {
    let (request, engine) = (RawRequest::read(session, args)?, &session.engine);
    let (state, _) = (&request.state, request.lattice()?);
    let network = engine.human_network().map_err(Failure::new)?;
    let profile =
        engine.options.params.human.profile.ok_or_else(|| Failure::new("humanSLProfile is not set"))?;
    request.reply(|symmetry| {
        let prediction =
            network.predict(state, profile, symmetry, true).ok_or_else(|| Failure::new(NEEDS_GRID))?;
        Ok(RawOutputs::of_katago(state, &prediction).describe(state, true))
    })
}

fn raw_network(session: &mut Session, args: &Args) -> Reply {
    let request = RawRequest::read(session, args)?;
    let state = &request.state;
    if let Some(network) = learnt_network(&session.engine) {
        // It sees a graph, which no symmetry changes.
        let outputs = RawOutputs::of_graph(state, &network).describe(state, false);
        return request.reply(|_| Ok(outputs.clone()));
    }
    let lattice = request.lattice()?;
    let Some(network) = session.engine.network() else {
        return Err(Failure::new("there is no network for this game: name one with --model"));
    };
    let mut batch = network::InferenceSession::new(network.clone(), lattice);
    let mut encoder = KataGoEncoder::new(network, state);
    let (inputs, mut prediction) = (encoder.encode(state), Prediction::default());
    request.reply(|symmetry| {
        batch.clear();
        batch.push(inputs, symmetry);
        batch.run();
        batch.read(0, request.optimism, &mut prediction);
        Ok(RawOutputs::of_katago(state, &prediction).describe(state, false))
    })
}

/// The graph network that plays this game. A built-in one gives way to a file of KataGo's kind, and to any network of
/// that kind that suits the game, since KataGo's clients expect that one.
fn learnt_network(engine: &Engine) -> Option<Arc<GraphNetwork>> {
    let (rules, learnt) = (engine.game.rules(), engine.learnt_games());
    let AnyNetwork::Graph(network) = engine.player_for(rules)? else { return None };
    let is_users = learnt.iter().any(|game| game.is_like(rules));
    let has_katago_file = matches!(engine.options.model, ModelOption::File(_)) && learnt.is_empty();
    (is_users || !(has_katago_file || engine.network_for(rules).is_some())).then_some(network)
}

/// Either kind of network's outputs, from White's side.
struct RawOutputs {
    values: ValueOutputs,
    /// For each point and then the pass, if that is legal.
    policy: Vec<Option<f32>>,
    /// The same for the first step of a pair or a jump, and then the swap.
    other_policy: Vec<Option<f32>>,
    ownership: Vec<f32>,
}

impl RawOutputs {
    fn of_katago(state: &State, prediction: &Prediction) -> Self {
        let (own, side) = (prediction.value, -state.to_move().sign());
        let (win, loss) = if side > 0.0 { (own.win, own.loss) } else { (own.loss, own.win) };
        Self {
            values: ValueOutputs { win, loss, lead: side * own.lead, score: side * own.score, ..own },
            policy: prediction.legal_policy(state),
            other_policy: Vec::new(),
            ownership: prediction.ownership.iter().map(|raw| side * raw.tanh()).collect(),
        }
    }

    fn of_graph(state: &State, network: &GraphNetwork) -> Self {
        let (mut encoder, mut pass, mut shares) = (GraphEncoder::default(), GraphPass::default(), Vec::new());
        let (inputs, steps) = encoder.encode(state, None);
        let outputs = pass.forward(network.prepared(), inputs);
        outputs.policy(steps, &mut shares);
        let points = state.topology().len();
        let (mut policy, mut other_policy) = (vec![None; points + 1], vec![None; points + 1]);
        for (&step, share) in steps.iter().zip(shares) {
            *match step {
                Step::Place(point) | Step::Second(point) | Step::Land(point) => {
                    &mut policy[usize::from(point)]
                }
                Step::Pass => &mut policy[points],
                Step::First(point) | Step::Lift(point) => &mut other_policy[usize::from(point)],
                Step::Swap => &mut other_policy[points],
            } = Some(share);
        }
        let (payoff, variance) = outputs.payoff(state, inputs);
        let (win, lead) = (payoff.win[Colour::White], payoff.lead[Colour::White] + 0.0);
        let score_squared = lead * lead + variance;
        let owners = outputs.owners(state);
        Self {
            values: ValueOutputs {
                win,
                loss: 1.0 - win,
                lead,
                score: lead,
                score_squared,
                ..Default::default()
            },
            policy,
            other_policy,
            ownership: owners
                .map(|shares| 2.0 * shares[Colour::White] - shares.0.iter().sum::<f32>())
                .collect(),
        }
    }

    /// With `NAN` for what is illegal and -1 for what the network does not predict.
    fn describe(&self, state: &State, is_human: bool) -> String {
        let ValueOutputs { win, loss, no_result, lead, score, score_squared: squared, errors } = self.values;
        let [time_left, value_error, score_error] =
            errors.map_or([-1.0; 3], |errors| [errors.time_left, errors.value_error, errors.score_error]);
        let points = state.topology().len();
        let columns = state.rules().board.grid().map_or(points, |(columns, _)| columns);
        let grid = |cells: Vec<String>| {
            cells.chunks(columns).map(|line| line.join(" ")).collect::<Vec<_>>().join("\n")
        };
        let cell = |share: &Option<f32>| share.map_or("    NAN ".to_owned(), |share| format!("{share:8.6}"));
        let policy = |shares: &[Option<f32>]| grid(shares[..points].iter().map(cell).collect());
        let scores = if is_human {
            format!("whiteScore {score:.3}\nwhiteScoreSq {squared:.3}")
        } else {
            format!(
                "whiteLead {lead:.3}\nwhiteScoreSelfplay {score:.3}\nwhiteScoreSelfplaySq {squared:.3}\n\
                 varTimeLeft {time_left:.3}"
            )
        };
        let mut lines = vec![
            format!("whiteWin {win:.6}"),
            format!("whiteLoss {loss:.6}"),
            format!("noResult {no_result:.6}"),
            scores,
            format!("shorttermWinlossError {value_error:.3}"),
            format!("shorttermScoreError {score_error:.3}"),
            format!("policy\n{}", policy(&self.policy)),
            format!("policyPass {}", cell(&self.policy[points])),
        ];
        if let Some((swap, firsts)) = self.other_policy.split_last() {
            lines.extend(
                firsts.iter().any(Option::is_some).then(|| format!("policyFirst\n{}", policy(firsts))),
            );
            lines.extend(swap.map(|_| format!("policySwap {}", cell(swap))));
        }
        let ownership = self.ownership.iter().map(|share| format!("{share:9.7}"));
        lines.push(format!("whiteOwnership\n{}", grid(ownership.collect())));
        lines.join("\n")
    }
}
