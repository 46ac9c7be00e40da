//! The network's raw outputs, without a search.

use std::ops::Range;

use crate::go::game::State;
use crate::go::rules::Colour;
use crate::network::{self, KataGoEncoder, Lattice, Prediction, ROOT_OPTIMISM, SYMMETRIES};
use crate::protocol::gtp::args::{self, Args};
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;

const NEEDS_GRID: &str = "a network needs two colours and a square or rectangular board";

pub const COMMANDS: &[Command] = &[
    Command::new(
        "kata-raw-nn [COLOUR] [SYMMETRY] [OPTIMISM]",
        raw_network,
        "The network's outputs as KataGo prints them, under symmetry 0 to 7 or `all`.",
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
    lattice: Lattice,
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
        let board = network::flat_grid(state.rules());
        let (Some((columns, lines)), None | Some(Colour::Black | Colour::White)) = (board, colour) else {
            return Err(Failure::new(NEEDS_GRID));
        };
        state.set_to_move(colour.unwrap_or(state.to_move()));
        Ok(Self { state, lattice: Lattice::flat(columns, lines), symmetries, optimism })
    }
}

fn raw_human_network(session: &mut Session, args: &Args) -> Reply {
    let (RawRequest { state, lattice, symmetries, .. }, engine) =
        (RawRequest::read(session, args)?, &session.engine);
    let network = engine.human_network().map_err(Failure::new)?;
    let profile =
        engine.options.params.human.profile.ok_or_else(|| Failure::new("humanSLProfile is not set"))?;
    let mut reply = String::new();
    for symmetry in symmetries {
        let prediction =
            network.predict(&state, profile, symmetry, true).ok_or_else(|| Failure::new(NEEDS_GRID))?;
        reply += &format!("symmetry {symmetry}\n{}\n", describe(&state, &prediction, lattice.columns, true));
    }
    Ok(reply.trim_end().to_owned())
}

fn raw_network(session: &mut Session, args: &Args) -> Reply {
    let RawRequest { state, lattice, symmetries, optimism } = RawRequest::read(session, args)?;
    let Some(network) = session.engine.network() else {
        return Err(Failure::new("there is no network of KataGo's kind: name one with --model"));
    };
    let mut batch = network::InferenceSession::new(network.clone(), lattice);
    let mut encoder = KataGoEncoder::new(network, &state);
    let inputs = encoder.encode(&state);
    let (mut prediction, mut reply) = (Prediction::default(), String::new());
    for symmetry in symmetries {
        batch.clear();
        batch.push(inputs, symmetry);
        batch.run();
        batch.read(0, optimism, &mut prediction);
        reply += &format!("symmetry {symmetry}\n{}\n", describe(&state, &prediction, lattice.columns, false));
    }
    Ok(reply.trim_end().to_owned())
}

/// All from White's side, with `NAN` for what is illegal and -1 for what the network does not predict.
fn describe(state: &State, prediction: &Prediction, columns: usize, is_human: bool) -> String {
    let (values, side) = (prediction.value, -state.to_move().sign());
    let (win, loss) = if side > 0.0 { (values.win, values.loss) } else { (values.loss, values.win) };
    let [time_left, value_error, score_error] =
        values.errors.map_or([-1.0; 3], |errors| [errors.time_left, errors.value_error, errors.score_error]);

    let cell = |share: Option<f32>| share.map_or("    NAN ".to_owned(), |share| format!("{share:8.6}"));
    let mut policy: Vec<_> = prediction.legal_policy(state).into_iter().map(cell).collect();
    let pass = policy.pop().unwrap_or_default();
    let ownership: Vec<_> =
        prediction.ownership.iter().map(|raw| format!("{:9.7}", side * raw.tanh())).collect();
    let grid =
        |cells: &[String]| cells.chunks(columns).map(|line| line.join(" ")).collect::<Vec<_>>().join("\n");
    let (lead, score, squared) = (side * values.lead, side * values.score, values.score_squared);
    let scores = if is_human {
        format!("whiteScore {score:.3}\nwhiteScoreSq {squared:.3}")
    } else {
        format!(
            "whiteLead {lead:.3}\nwhiteScoreSelfplay {score:.3}\nwhiteScoreSelfplaySq {squared:.3}\n\
             varTimeLeft {time_left:.3}"
        )
    };
    [
        format!("whiteWin {win:.6}"),
        format!("whiteLoss {loss:.6}"),
        format!("noResult {:.6}", values.no_result),
        scores,
        format!("shorttermWinlossError {value_error:.3}"),
        format!("shorttermScoreError {score_error:.3}"),
        format!("policy\n{}", grid(&policy)),
        format!("policyPass {pass}"),
        format!("whiteOwnership\n{}", grid(&ownership)),
    ]
    .join("\n")
}
