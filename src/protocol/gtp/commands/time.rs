//! Clocks, in GTP's words and in the servers'.

use crate::go::clock::TimeControl;
use crate::protocol::gtp::args::{Args, integer, number, seconds};
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;

pub const COMMANDS: &[Command] = &[
    Command::new(
        "time_settings MAIN PERIOD STONES",
        time_settings,
        "Canadian overtime, in seconds. `600 0 0` is an absolute clock, and `0 1 0` is none.",
    )
    .standard()
    .quick(),
    Command::new(
        "time_left COLOUR SECONDS COUNT",
        time_left,
        "Corrects the engine's own clock. `COUNT` is 0 in main time, then the stones or byo-yomi periods left.",
    )
    .standard()
    .quick(),
    Command::new(
        "kgs-time_settings KIND [TERM...]",
        named_settings,
        "`none`, `absolute MAIN`, `canadian MAIN PERIOD STONES` or `byoyomi MAIN PERIOD PERIODS`.",
    )
    .quick(),
    Command::new(
        "kata-time_settings KIND [TERM...]",
        named_settings,
        "Those, `fischer MAIN INCREMENT` or `fischer-capped MAIN INCREMENT CAP PER_MOVE`. A negative limit is none.",
    )
    .quick(),
    Command::new("kata-list_time_settings", |_, _| Ok(KINDS.into()), "The kinds of clock.").quick(),
];

const KINDS: &str = "none absolute byoyomi canadian fischer fischer-capped";

fn time_settings(session: &mut Session, args: &Args) -> Reply {
    session.engine.clock.set_control(canadian(args[0], args[1], args[2])?);
    Ok(String::new())
}

fn canadian(main: &str, period: &str, stones: &str) -> Result<TimeControl, Failure> {
    let (main, period, stones) = (seconds(main)?, seconds(period)?, integer(stones)?);
    let is_unlimited = stones == 0 && !period.is_zero();
    Ok(if is_unlimited { TimeControl::Unlimited } else { TimeControl::Canadian { main, period, stones } })
}

fn named_settings(session: &mut Session, args: &Args) -> Reply {
    let limit = |word| {
        Ok::<_, Failure>(Some(seconds(word)?).filter(|_| number(word).is_ok_and(|limit| limit >= 0.0)))
    };
    let fischer = |main, increment, cap, per_move| {
        let (main, increment) = (seconds(main)?, seconds(increment)?);
        let (cap, per_move) = (limit(cap)?, limit(per_move)?);
        Ok::<_, Failure>(TimeControl::Fischer { main, increment, cap, per_move })
    };
    let control = match (args[0].to_ascii_lowercase().as_str(), &args[1..]) {
        ("none", []) => TimeControl::Unlimited,
        ("absolute", [main]) => TimeControl::Absolute { main: seconds(main)? },
        ("canadian", [main, period, stones]) => {
            TimeControl::Canadian { main: seconds(main)?, period: seconds(period)?, stones: integer(stones)? }
        }
        ("byoyomi", [main, period, periods]) => TimeControl::ByoYomi {
            main: seconds(main)?,
            period: seconds(period)?,
            periods: integer(periods)?,
        },
        ("fischer", &[main, increment]) => fischer(main, increment, "-1", "-1")?,
        ("fischer-capped", &[main, increment, cap, per_move]) => fischer(main, increment, cap, per_move)?,
        _ => return Err(Failure::syntax(format!("`{}` is not one of {KINDS} with its terms", args.text()))),
    };
    session.engine.clock.set_control(control);
    Ok(String::new())
}

fn time_left(session: &mut Session, args: &Args) -> Reply {
    let (colour, time, count) = (session.player(args[0])?, seconds(args[1])?, integer(args[2])?);
    session.engine.clock.set_time_left(colour as usize - 1, time, count);
    Ok(String::new())
}
