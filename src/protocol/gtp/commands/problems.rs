//! Solving problems, and GNU Go's commands for reading, with its replies.

use std::time::Instant;

use super::genmove;
use crate::go::game::Action;
use crate::go::rules::Colour;
use crate::go::tactics::benson::pass_alive;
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
    Command::new("owl_attack POINT", |session, args| read(session, args, Aim::Live, Side::Attacker), "Whether the dragon, the chain with those that cannot be cut from it, can be killed."),
    Command::new("owl_defend POINT", |session, args| read(session, args, Aim::Live, Side::Owner), "Whether it can live."),
    Command::new("does_attack MOVE POINT", |session, args| read(session, args, Aim::FiveLiberties, Side::Attacker), "The code of `attack`, for that move."),
    Command::new("does_defend MOVE POINT", |session, args| read(session, args, Aim::FiveLiberties, Side::Owner), "The code of `defend`, for that move."),
    Command::new("owl_does_attack MOVE POINT", |session, args| read(session, args, Aim::Live, Side::Attacker), "The code of `owl_attack`, for that move."),
    Command::new("owl_does_defend MOVE POINT", |session, args| read(session, args, Aim::Live, Side::Owner), "The code of `owl_defend`, for that move."),
    Command::new("dragon_status [POINT]", dragon_status, "`alive`, `dead`, or `critical` with the moves that kill and save it. With no point, a line for each dragon.")
        .menu(&["pstring/Dragon Status/%p"]),
    Command::new("analyze_semeai POINT POINT", semeai, "With the first dragon's owner to move: the codes for saving it and for killing the second, and the move."),
    Command::new("unconditional_status POINT", unconditional, "`alive`, `dead`, `black_territory` or `white_territory` by Benson's algorithm, or `undecided`."),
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

fn name(session: &Session, play: Option<Point>) -> String {
    play.map_or("PASS".into(), |point| session.point_name(point))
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
    let list = |line: &[Option<Point>]| {
        session.names().action_list(line.iter().map(|point| point.map_or(Action::Pass, Action::Place)))
    };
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
    let GroupFate { grade, play, .. } = with_solver(session, None, |problem, reader, effort| {
        problem.fate(reader, stone, (aim, side), given.map(Some), effort)
    })?;
    Ok(match code(grade, side) {
        code if code == 0 || given.is_some() => code.to_string(),
        code => format!("{code} {}", name(session, play)),
    })
}

fn dragon_status(session: &mut Session, args: &Args) -> Reply {
    let stones = match args.first() {
        Some(word) => vec![stone(session, word)?],
        None => queries::dragons(session.game().state().board()).iter().map(|dragon| dragon[0]).collect(),
    };
    let status = |problem: Problem, reader: &SolverConfig, stone: Point, effort: &mut Effort| {
        let attack = effort
            .share(0.6, |effort| problem.fate(reader, stone, (Aim::Live, Side::Attacker), None, effort))?;
        if attack.grade >= Grade::Seki {
            return Ok("alive".to_owned());
        }
        let defence = problem.fate(reader, stone, (Aim::Live, Side::Owner), None, effort)?;
        let plays = [attack, defence].map(|result| name(session, result.play)).join(" ");
        Ok(if defence.grade == Grade::Dead { "dead".to_owned() } else { format!("critical {plays}") })
    };
    let lines = with_solver(session, None, |problem, reader, effort| {
        let line = |(at, &stone): (usize, &Point)| {
            let status = effort
                .share(1.0 / (stones.len() - at) as f32, |effort| status(problem, reader, stone, effort))?;
            Ok(if args.is_empty() { format!("{}: {status}", session.point_name(stone)) } else { status })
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
    let ([defence, attack], play) =
        with_solver(session, None, |problem, reader, effort| problem.race(reader, own, other, effort))?;
    Ok(format!("{} {} {}", code(defence, Side::Owner), code(attack, Side::Attacker), name(session, play)))
}

fn unconditional(session: &mut Session, args: &Args) -> Reply {
    let (point, board) = (session.point(args[0])?, session.game().state().board());
    let owner = with_solver(session, None, |_, _, _| {
        Ok(pass_alive(board, session.rules().suicide)[usize::from(point)])
    })?;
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
