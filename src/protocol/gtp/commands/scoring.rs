//! Scoring, life, seki and territory.

use std::cell::Cell;
use std::fmt::Display;
use std::time::{Duration, Instant};

use super::position::dead_stones;
use crate::go::game::Action;
use crate::go::game::territory::{DameRule, PointStatus, TerritoryMap};
use crate::go::rules::Colour;
use crate::go::tactics::unconditional::pass_alive_in;
use crate::go::topology::Point;
use crate::protocol::gtp::args::Args;
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;
use crate::scoring::nil::{NilMatrix, SekiClass};
use crate::scoring::seki::{Seki, SekiGroup, sekis};
use crate::scoring::status::{self, BUDGET, Ruling, Status, WagcStatus};
use crate::scoring::{self, Judgement, Stop, Survey};
use crate::solver::local::Certainty;
use crate::solver::tsumego::Problem;

pub const COMMANDS: &[Command] = &[
    Command::new(
        "final_score",
        final_score,
        "The result with the dead stones lifted: `B+2.5`, `W+7` or `0`.",
    )
    .standard()
    .menu(&["string/Final Score/"]),
    Command::new(
        "final_status_list STATUS",
        final_status_list,
        "The `alive`, `dead` or `seki` stones, a chain a line.",
    )
    .standard()
    .menu(&["plist/Dead Stones/dead", "plist/Stones in Seki/seki"]),
    Command::new(
        "kalpa-life POINT",
        life_status,
        "`uncapturable`, `capturable-1`, `capturable-2` or `dead`, then `proved` or `local`; or `unknown`.",
    )
    .menu(&["string/Life Status/%p"]),
    Command::new(
        "kalpa-wagc POINT",
        wagc_status,
        "`two-eye-alive`, `alive-in-seki` or `dead`, then `proved` or `local`; or `unknown`.",
    )
    .menu(&["string/Life Status (WAGC)/%p"]),
    Command::new("kalpa-pass_alive", pass_alive, "The pass-alive stones of every colour.")
        .menu(&["plist/Pass-Alive Stones/"]),
    Command::new("kalpa-territory COLOUR [DEAD...]", territory, "Its territory under territory scoring."),
    Command::new(
        "kalpa-strict_count [DEAD...]",
        strict_count,
        "Like `kalpa-count`, but any open dame puts the groups beside it in seki.",
    ),
    Command::new("kalpa-seki", seki, "A line for each seki: its class, matrix, eyes and groups.")
        .menu(&["pstring/Seki/"]),
    Command::new(
        "kalpa-nil MATRIX [black_eyes=LIST] [white_eyes=LIST]",
        nil,
        "Solves the game Nil on a matrix such as `1,2/2,1`.",
    ),
    Command::new(
        "kalpa-pass_check COLOUR",
        pass_check,
        "`clear`, `premature` or `unknown`, then what is left to do, a reason a line.",
    )
    .menu(&["pstring/Left To Do/%m"]),
];

/// Scoring ignores `# interrupt` for this long, since it usually finishes sooner.
const COUNT_GRACE: Duration = Duration::from_millis(500);

/// The outcome of `work`, unless `# interrupt` cuts it short, which it can once `grace` has passed.
fn unless_interrupted<T>(session: &Session, grace: Duration, work: impl FnOnce(Stop) -> T) -> Option<T> {
    let (start, is_stopped) = (Instant::now(), Cell::new(false));
    let outcome = work(&|| {
        is_stopped.set(is_stopped.get() || session.input.is_interrupted() && start.elapsed() >= grace);
        is_stopped.get()
    });
    (!is_stopped.get()).then_some(outcome)
}

fn judgement(session: &mut Session) -> Result<Judgement, Failure> {
    let state = session.game().state();
    let identity = (state.rules().clone(), state.handicap(), state.to_move(), state.history_hashes().last());
    if let Some((_, judgement)) = session.last_judgement.as_ref().filter(|(known, _)| *known == identity) {
        return Ok(judgement.clone());
    }
    let judgement = unless_interrupted(session, COUNT_GRACE, |stop| session.engine.judge_until(state, stop))
        .ok_or_else(|| Failure::new("interrupted"))?;
    session.last_judgement = Some((identity, judgement.clone()));
    Ok(judgement)
}

fn final_score(session: &mut Session, _: &Args) -> Reply {
    let dead = judgement(session).map_err(|failure| failure.reworded("cannot score"))?.dead;
    let state = session.game().state();
    state.result(&dead).ok_or_else(|| Failure::of_kind("cannot score", "this game has no result yet"))
}

fn final_status_list(session: &mut Session, args: &Args) -> Reply {
    let wanted = args[0].to_ascii_lowercase();
    if !["alive", "dead", "seki"].contains(&wanted.as_str()) {
        return Err(Failure::syntax("the status is alive, dead or seki"));
    }
    let Judgement { dead, seki, .. } = judgement(session)?;
    let status = |stone: &Point| match (dead.binary_search(stone), seki.binary_search(stone)) {
        (Ok(_), _) => "dead",
        (_, Ok(_)) => "seki",
        _ => "alive",
    };
    let board = session.game().state().board();
    let mut chains: Vec<Vec<Point>> = board
        .chains()
        .filter(|head| status(head) == wanted)
        .map(|head| board.stones(head).collect())
        .collect();
    chains.iter_mut().for_each(|chain| chain.sort_unstable());
    chains.sort_unstable();
    Ok(chains.into_iter().map(|chain| session.point_list(chain)).collect::<Vec<_>>().join("\n"))
}

/// Runs `study` on the position, or returns `None` if interrupted. Fails unless life and death are as in Go.
fn surveyed<T>(session: &Session, study: impl FnOnce(&Survey) -> T) -> Result<Option<T>, Failure> {
    let state = session.game().state();
    Problem::new(state).map_err(Failure::new)?;
    Ok(unless_interrupted(session, Duration::ZERO, |stop| {
        study(&Survey::new(state.board(), state.rules(), session.engine.judging_network(state.rules()), stop))
    }))
}

fn about_chain<T: Display>(
    session: &Session,
    args: &Args,
    search: impl Fn(&Survey, Point, i64) -> Option<Ruling<T>>,
    may_rest_on_border: impl Fn(&T) -> bool,
) -> Reply {
    let stone = dead_stones(session, args)?[0];
    let (state, mut is_unfinished) = (session.game().state(), false);
    let is_pass_alive = pass_alive_in(state)[usize::from(stone)].is_some();
    let most = if is_pass_alive { Certainty::Proved } else { Certainty::most_in(state) };
    let found = surveyed(session, |survey| {
        let found = (most > Certainty::Estimated).then(|| search(survey, stone, BUDGET))?;
        // Across an open border, almost any captured chain is followed by a permanent stone somewhere.
        let is_capturable_2 =
            || status::status(survey, stone, BUDGET).is_some_and(|life| life.value == Status::Capturable2);
        is_unfinished =
            found.as_ref().is_none_or(|found| may_rest_on_border(&found.value) && is_capturable_2())
                && !scoring::is_finished(survey);
        found.filter(|_| !is_unfinished)
    })?;
    Ok(match found {
        Some(Some(found)) => {
            Ruling { is_local: found.is_local || most == Certainty::Local, ..found }.to_string()
        }
        Some(None) if is_unfinished => {
            "unknown\nthis position is not finished: dragon_status reads a fight".into()
        }
        Some(None) if most == Certainty::Estimated => {
            "unknown\nhypothetical play does not follow these rules".into()
        }
        _ => "unknown".into(),
    })
}

fn life_status(session: &mut Session, args: &Args) -> Reply {
    about_chain(session, args, status::status, |&found| found == Status::Capturable2)
}

fn wagc_status(session: &mut Session, args: &Args) -> Reply {
    about_chain(session, args, status::wagc_status, |&found| found == WagcStatus::AliveInSeki)
}

fn pass_alive(session: &mut Session, _: &Args) -> Reply {
    let (rules, board) = (session.rules(), session.game().state().board());
    if !rules.has_ordinary_life() && !rules.rosettes {
        return Err(Failure::new("pass-alive stones are defined only for ordinary captures"));
    }
    let owners = pass_alive_in(session.game().state());
    let stones = board
        .topology()
        .points()
        .zip(owners)
        .filter(|&(at, owner)| owner.is_some() && board.stone(at) == owner);
    Ok(session.point_list(stones.map(|(stone, _)| stone)))
}

fn territory(session: &mut Session, args: &Args) -> Reply {
    let colour = session.player(args[0])?;
    let holdings = TerritoryMap::new(
        session.game().state().board(),
        &dead_stones(session, &args[1..])?,
        DameRule::Filled,
    );
    Ok(session.point_list(holdings.of(PointStatus::Territory(colour))))
}

fn strict_count(session: &mut Session, args: &Args) -> Reply {
    Ok(session.game().state().strict_count(&dead_stones(session, args)?).to_string())
}

fn nil(session: &mut Session, args: &Args) -> Reply {
    let mut eyes = [None; 2];
    for word in &args[1..] {
        let (key, list) = word.split_once('=').unwrap_or_default();
        let side = ["black_eyes", "white_eyes"].iter().position(|name| key.eq_ignore_ascii_case(name));
        if side.is_none_or(|side| eyes[side].replace(list).is_some()) {
            return Err(Failure::syntax(format!(
                "expected black_eyes=LIST or white_eyes=LIST once, not {word}"
            )));
        }
    }
    let matrix = NilMatrix::parse(args[0], eyes).map_err(Failure::syntax)?;
    Ok(matrix.solve_until(&session.input.interruption()).map_err(Failure::new)?.to_string())
}

fn commas(session: &Session, points: impl IntoIterator<Item = Point>) -> String {
    let list = session.point_list(points);
    if list.is_empty() { "none".into() } else { list.replace(' ', ",") }
}

fn seki(session: &mut Session, _: &Args) -> Reply {
    let sekis = surveyed(session, sekis)?.ok_or_else(|| Failure::new("interrupted"))?;
    Ok(sekis.iter().map(|seki| seki_line(session, seki)).collect::<Vec<_>>().join("\n"))
}

fn seki_line(session: &Session, seki: &Seki) -> String {
    let board = session.game().state().board();
    let (on_board, by_matrix) = (seki.class_on_board(), seki.matrix.as_ref().map(|&(_, class)| class));
    let group =
        |group: &SekiGroup| commas(session, group.chains.iter().filter_map(|&head| board.stones(head).min()));
    let [black, white] =
        seki.groups.each_ref().map(|groups| groups.iter().map(group).collect::<Vec<_>>().join("/"));
    let eyes = commas(session, seki.groups.iter().flatten().flat_map(|group| group.eyes.clone()));
    let matrix = seki
        .matrix
        .as_ref()
        .map_or("none".into(), |(matrix, _)| format!("{matrix} {}", matrix.describe_eyes()));
    let class = on_board.or(by_matrix).map_or("seki".into(), |class| class.to_string());
    let dame = commas(session, seki.dame.iter().copied());
    let mut line = format!("{class} matrix={matrix} black={black} white={white} eyes={eyes} dame={dame}");
    match (on_board, by_matrix) {
        (None, _) => line += " board=unknown",
        (Some(board), Some(matrix)) if board != matrix => {
            // Otherwise the matrix errs by treating the chains round an eye as one.
            let is_exchange = seki.groups.iter().flatten().all(|group| group.chains.len() == 1);
            line += &format!(
                " matrix_says={matrix} because={}",
                if is_exchange { "exchange" } else { "false_eye" }
            );
        }
        _ => {}
    }
    let best = seki
        .exchanges
        .iter()
        .flat_map(|exchanges| [Colour::Black, Colour::White].into_iter().zip(exchanges.best));
    for (colour, (play, gain)) in best.filter_map(|(colour, best)| Some((colour, best?))) {
        line += &format!(" {colour}_play={}", session.point_name(play));
        if on_board == Some(SekiClass::NotSeki) {
            line += &format!(" {colour}_gains={gain}");
        }
    }
    line
}

fn pass_check(session: &mut Session, args: &Args) -> Reply {
    let colour = session.player(args[0])?;
    let Some(found) = surveyed(session, |survey| scoring::pass_check::pass_check(survey, colour))? else {
        return Ok("unknown".into());
    };
    let must_act = found.reasons.iter().any(|reason| reason.actor.is_none_or(|actor| actor == colour));
    let verdict = match (must_act, found.unfinished.is_empty()) {
        (true, _) => "premature",
        (false, true) => "clear",
        (false, false) => "unknown",
    };
    let (mut lines, state) = (vec![verdict.to_owned()], session.game().state());
    lines.extend(found.reasons.iter().map(|reason| {
        // Hypothetical play knows neither the game's ko ban nor a variant's rules.
        let is_legal =
            |&play: &Point| state.capture_counts(reason.actor.unwrap_or(colour), Action::Place(play)).is_ok();
        let is_proved = reason.is_proved && Certainty::most_in(state) == Certainty::Proved;
        format!(
            "{} {} by={} move={} {}",
            reason.kind,
            session.point_list(reason.points.iter().copied()),
            reason.actor.map_or("either", Colour::name),
            commas(session, reason.play.filter(is_legal)),
            if is_proved { "proved" } else { "estimated" },
        )
    }));
    for checks in found.unfinished.chunk_by(|a, b| a.0 == b.0) {
        lines.push(format!(
            "unfinished {} {}",
            checks[0].0,
            session.point_list(checks.iter().map(|check| check.1))
        ));
    }
    Ok(lines.join("\n"))
}
