//! Solving problems, and GNU Go's commands for reading, with its replies.

use std::time::Instant;

use super::genmove;
use crate::go::game::Action;
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::protocol::gtp::args::Args;
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;
use crate::search::Restriction;
use crate::solver::local::{Aim, Grade, Side, SolverConfig};
use crate::solver::prover::Effort;
use crate::solver::tsumego::queries::{self, GroupFate};
use crate::solver::tsumego::{Problem, ProblemError};
use crate::solver::unconditional::unconditional_owner;

pub const COMMANDS: &[Command] = &[
    Command::new(
        "kalpa-problem COLOUR [POINT...]",
        problem,
        "Solves life and death with that colour to play, for those stones or else the likeliest: `alive`, `seki`, `ko` or `dead`, then `proved`, `local` or `estimated`, and the right moves. Further lines give the `stake` and a main `line`.",
    )
    .menu(&["pstring/Solve Problem/%m", "pstring/Solve For Stones/%m %p"]),
    Command::new("attack POINT", |session, args| read(session, args, Aim::FiveLiberties, Side::Attacker), "Whether the chain can be captured before it has five liberties: `0`, or a code and the move. `1` is outright, `2` a ko in which the opponent needs the first threat, and `3` one in which the mover does.")
        .menu(&["pstring/Attack Chain/%p"]),
    Command::new("defend POINT", |session, args| read(session, args, Aim::FiveLiberties, Side::Owner), "Whether it can be saved, in the same form.")
        .menu(&["pstring/Defend Chain/%p"]),
    Command::new("owl_attack POINT", |session, args| read(session, args, Aim::Live, Side::Attacker), "Whether the chain can be killed, so that it neither lives nor joins a living group."),
    Command::new("owl_defend POINT", |session, args| read(session, args, Aim::Live, Side::Owner), "Whether it can live."),
    Command::new("does_attack MOVE POINT", |session, args| read(session, args, Aim::FiveLiberties, Side::Attacker), "The code of `attack`, for that move."),
    Command::new("does_defend MOVE POINT", |session, args| read(session, args, Aim::FiveLiberties, Side::Owner), "The code of `defend`, for that move."),
    Command::new("owl_does_attack MOVE POINT", |session, args| read(session, args, Aim::Live, Side::Attacker), "The code of `owl_attack`, for that move."),
    Command::new("owl_does_defend MOVE POINT", |session, args| read(session, args, Aim::Live, Side::Owner), "The code of `owl_defend`, for that move."),
    Command::new("connect POINT POINT", |session, args| connection(session, args, Side::Owner), "Whether two chains of one colour can be joined, in the form of `defend`."),
    Command::new("disconnect POINT POINT", |session, args| connection(session, args, Side::Attacker), "Whether they can be cut apart, in the form of `attack`."),
    Command::new("dragon_status [POINT]", dragon_status, "`alive`, `dead`, or `critical` with the moves that kill and save it. With no point, a line for each dragon: each chain, with those that cannot be cut from it.")
        .menu(&["pstring/Dragon Status/%p"]),
    Command::new("analyze_semeai POINT POINT", semeai, "With the first dragon's owner to move: the codes for saving it and for killing the second, and the move."),
    Command::new("unconditional_status POINT", unconditional, "`alive`, `dead`, `black_territory` or `white_territory` if no run of plays by one side can change that, or `undecided`."),
    Command::new("restricted_genmove COLOUR POINT...", restricted, "As `reg_genmove`, among those points."),
    Command::new("trymove COLOUR ACTION", try_move, "Plays a move for `popgo` to take back."),
    Command::new("popgo", pop, "Takes back the latest `trymove`."),
];

/// Runs `work` on the position, within the time and visits of one move.
fn with_solver<T>(
    session: &Session,
    mover: Option<Colour>,
    work: impl FnOnce(Problem, &SolverConfig, &mut Effort) -> Result<T, ProblemError>,
) -> Result<T, Failure> {
    let (mut state, stop) = (session.game().state().clone(), || session.input.is_interrupted());
    state.set_to_move(mover.unwrap_or(state.to_move()));
    let mut effort = session.engine.options.effort(Instant::now(), &stop);
    Problem::new(&state)
        .and_then(|problem| {
            work(
                Problem { network: session.engine.network_for(state.rules()), ..problem },
                &session.engine.reader(),
                &mut effort,
            )
        })
        .map_err(Failure::new)
}

fn name(session: &Session, action: Action) -> String {
    if action == Action::Pass { "PASS".into() } else { session.names().action_name(action) }
}

fn code(grade: Grade, side: Side) -> u8 {
    [[0, 3, 2, 1, 1], [1, 2, 3, 0, 0]][side as usize][grade as usize]
}

fn stone(session: &Session, word: &str) -> Result<Point, Failure> {
    let point = Some(session.point(word)?).filter(|&point| !session.game().state().board().is_empty(point));
    point.ok_or_else(|| Failure::new("vertex must not be empty"))
}

fn problem(session: &mut Session, args: &Args) -> Reply {
    let (mover, stake) = (session.player(args[0])?, session.points(&args[1..])?);
    let solution = with_solver(session, Some(mover), |problem, reader, effort| {
        Problem { stake: &stake, ..problem }.solve(reader, effort)
    })?;
    let list = |actions: &[Action]| session.names().action_list(actions.iter().copied());
    let (word, stake) = (solution.outcome().word(), session.point_list(solution.stake.iter().copied()));
    Ok(format!(
        "{word} {} {}\nstake {stake}\nline {}",
        solution.certainty,
        list(&solution.moves),
        list(&solution.line)
    ))
}

fn read(session: &Session, args: &Args, aim: Aim, side: Side) -> Reply {
    let (stone, given) =
        (stone(session, args[args.len() - 1])?, session.points(&args[..args.len() - 1])?.pop());
    if given.is_some_and(|point| !session.game().state().board().is_empty(point)) {
        return Err(Failure::new("move vertex must be empty"));
    }
    fate(session, stone, (aim, side), given)
}

fn connection(session: &Session, args: &Args, side: Side) -> Reply {
    let (from, to, board) =
        (stone(session, args[0])?, stone(session, args[1])?, session.game().state().board());
    if board.cell(from) != board.cell(to) {
        return Err(Failure::new("vertices must have same color"));
    }
    fate(session, from, (Aim::Connect(board.stones(to).collect()), side), None)
}

fn fate(session: &Session, stone: Point, (aim, side): (Aim, Side), given: Option<Point>) -> Reply {
    let GroupFate { grade, action, .. } = with_solver(session, None, |problem, reader, effort| {
        problem.fate(reader, stone, (aim, side), given.map(Some), effort)
    })?;
    Ok(match code(grade, side) {
        code if code == 0 || given.is_some() => code.to_string(),
        code => format!("{code} {}", name(session, action)),
    })
}

fn dragon_status(session: &mut Session, args: &Args) -> Reply {
    let board = session.game().state().board();
    // A dragon goes by the name of its first stone, and shares the fate of its largest chain.
    let main_chain =
        |dragon: &Vec<Point>| dragon.iter().copied().rev().max_by_key(|&stone| board.chain_size(stone));
    let stones: Vec<(Point, Point)> = match args.first() {
        Some(word) => vec![stone(session, word).map(|stone| (stone, stone))?],
        None => queries::dragons(board)
            .iter()
            .filter_map(|dragon| Some((dragon[0], main_chain(dragon)?)))
            .collect(),
    };
    let status = |problem: Problem, reader: &SolverConfig, stone: Point, effort: &mut Effort| {
        // Each half gets the nodes that `owl_attack` or `owl_defend` would, so that it finds the same. They share the time.
        let mut half = |side: Side, share: f32| {
            let nodes = effort.nodes;
            effort.share(share, |part| {
                problem.fate(reader, stone, (Aim::Live, side), None, &mut Effort { nodes, ..*part })
            })
        };
        let attack = half(Side::Attacker, 0.5)?;
        if attack.grade >= Grade::Seki {
            return Ok("alive".to_owned());
        }
        let defence = half(Side::Owner, 1.0)?;
        let plays = [attack, defence].map(|result| name(session, result.action)).join(" ");
        Ok(if defence.grade == Grade::Dead { "dead".to_owned() } else { format!("critical {plays}") })
    };
    let lines = with_solver(session, None, |problem, reader, effort| {
        let line = |(at, &(first, stone)): (usize, &(Point, Point))| {
            let mut part = effort.share(1.0 / (stones.len() - at) as f32, |part| *part);
            part.nodes = effort.nodes / stones.len() as i64;
            let status = status(problem, reader, stone, &mut part)?;
            Ok(if args.is_empty() { format!("{}: {status}", session.point_name(first)) } else { status })
        };
        stones.iter().enumerate().map(line).collect::<Result<Vec<_>, _>>()
    })?;
    Ok(lines.join("\n"))
}

fn semeai(session: &mut Session, args: &Args) -> Reply {
    let (own, other, board) =
        (stone(session, args[0])?, stone(session, args[1])?, session.game().state().board());
    if board.cell(own) == board.cell(other) {
        return Err(Failure::new("a race is between stones of two colours"));
    }
    let ([defence, attack], action) =
        with_solver(session, None, |problem, reader, effort| problem.race(reader, own, other, effort))?;
    Ok(format!("{} {} {}", code(defence, Side::Owner), code(attack, Side::Attacker), name(session, action)))
}

fn unconditional(session: &mut Session, args: &Args) -> Reply {
    let (point, board) = (session.point(args[0])?, session.game().state().board());
    let owner = with_solver(session, None, |problem, _, _| Ok(unconditional_owner(problem.state, point)))?;
    Ok(match (owner, board.stone(point)) {
        (None, _) => "undecided".into(),
        (Some(owner), None) => format!("{owner}_territory"),
        (owner, stone) => if owner == stone { "alive" } else { "dead" }.into(),
    })
}

fn restricted(session: &mut Session, args: &Args) -> Reply {
    let (colour, points) = (session.player(args[0])?, session.points(&args[1..])?);
    let restrictions = vec![Restriction::only(colour, points.into_iter().map(Action::Place).collect())];
    Ok(genmove::advise(session, colour, restrictions))
}

fn try_move(session: &mut Session, args: &Args) -> Reply {
    super::moves::play(session, args[0], args[1])?;
    session.trymoves.push(session.game().events().len());
    Ok(String::new())
}

fn pop(session: &mut Session, _: &Args) -> Reply {
    // Any other change to the game since has made the move one like the rest.
    let length = session.game().events().len();
    session.trymoves.pop_if(|tried| *tried == length).ok_or_else(|| Failure::new("Stack empty."))?;
    session.game_mut().undo();
    Ok(String::new())
}
