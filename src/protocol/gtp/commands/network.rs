//! The network's raw outputs, without a search.

use crate::go::game::{Action, State};
use crate::go::rules::Colour;
use crate::network::{self, KataGoEncoder, Prediction, ROOT_OPTIMISM, SYMMETRIES};
use crate::protocol::gtp::args::{self, Args};
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;

pub const COMMANDS: &[Command] = &[Command::new(
    "kata-raw-nn [COLOUR] [SYMMETRY] [OPTIMISM]",
    raw_network,
    "The network's outputs as KataGo prints them, under symmetry 0 to 7 or `all`.",
)];

fn raw_network(session: &mut Session, args: &Args) -> Reply {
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
    let Some(network) = session.engine.network() else {
        return Err(Failure::new("there is no network of KataGo's kind: name one with --model"));
    };
    let mut state = session.game().state().clone();
    let board = network::flat_grid(state.rules());
    let (Some((columns, lines)), None | Some(Colour::Black | Colour::White)) = (board, colour) else {
        return Err(Failure::new("a network needs two colours and a square or rectangular board"));
    };
    state.set_to_move(colour.unwrap_or(state.to_move()));

    let mut batch = network::InferenceSession::new(network.clone(), network::Lattice::flat(columns, lines));
    let mut encoder = KataGoEncoder::new(network, &state);
    let inputs = encoder.encode(&state);
    let (mut prediction, mut reply) = (Prediction::default(), String::new());
    for symmetry in symmetries {
        batch.clear();
        batch.push(inputs, symmetry);
        batch.run();
        batch.read(0, optimism, &mut prediction);
        reply += &format!("symmetry {symmetry}\n{}\n", describe(&state, &prediction, columns));
    }
    Ok(reply.trim_end().to_owned())
}

/// All from White's side, with `NAN` for what is illegal and -1 for what the network does not predict.
fn describe(state: &State, prediction: &Prediction, columns: usize) -> String {
    let (values, side) = (prediction.value, -state.to_move().sign());
    let (win, loss) = if side > 0.0 { (values.win, values.loss) } else { (values.loss, values.win) };
    let [time_left, value_error, score_error] =
        values.errors.map_or([-1.0; 3], |errors| [errors.time_left, errors.value_error, errors.score_error]);

    let actions = state.topology().points().map(Action::Place).chain([Action::Pass]);
    let if_legal = |(action, &logit): (Action, &f32)| state.check(action).ok().map(|()| logit);
    let logits: Vec<_> = actions.zip(&prediction.policy).map(if_legal).collect();
    let most = logits.iter().flatten().copied().fold(f32::MIN, f32::max);
    let total: f32 = logits.iter().flatten().map(|logit| (logit - most).exp()).sum();
    let share = |logit: f32| format!("{:8.6}", (logit - most).exp() / total);
    let mut policy: Vec<_> = logits.iter().map(|logit| logit.map_or("    NAN ".to_owned(), share)).collect();
    let pass = policy.pop().unwrap_or_default();
    let ownership: Vec<_> =
        prediction.ownership.iter().map(|raw| format!("{:9.7}", side * raw.tanh())).collect();
    let grid =
        |cells: &[String]| cells.chunks(columns).map(|line| line.join(" ")).collect::<Vec<_>>().join("\n");
    [
        format!("whiteWin {win:.6}"),
        format!("whiteLoss {loss:.6}"),
        format!("noResult {:.6}", values.no_result),
        format!("whiteLead {:.3}", side * values.lead),
        format!("whiteScoreSelfplay {:.3}", side * values.score),
        format!("whiteScoreSelfplaySq {:.3}", values.score_squared),
        format!("varTimeLeft {time_left:.3}"),
        format!("shorttermWinlossError {value_error:.3}"),
        format!("shorttermScoreError {score_error:.3}"),
        format!("policy\n{}", grid(&policy)),
        format!("policyPass {pass}"),
        format!("whiteOwnership\n{}", grid(&ownership)),
    ]
    .join("\n")
}
