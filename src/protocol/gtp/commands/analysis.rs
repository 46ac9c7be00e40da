//! Streaming analysis, and the exact solver.

use std::time::{Duration, Instant};

use super::genmove;
use crate::engine::MoveRequest;
use crate::go::rules::Colour;
use crate::protocol::gtp::args::{Args, boolean, integer, seconds};
use crate::protocol::gtp::command::Command;
use crate::protocol::gtp::info::{Dialect, InfoFormat};
use crate::protocol::gtp::observer::{Cancel, watch};
use crate::protocol::gtp::reply::{Failure, Reply};
use crate::protocol::gtp::session::Session;
use crate::search::{Limits, Restriction, Symmetries};
use crate::solver::exact::{GameValue, Unsolved};
use crate::solver::prover::Effort;

// `analyze` and `genmove_analyze` must not exist: Sabaki prefers them, and misreads their win rates.
pub const COMMANDS: &[Command] = &[
    Command::new(
        "lz-analyze [COLOUR] [CENTISECONDS] [OPTION...]",
        |session, args| analyse(session, args, Dialect::Leela),
        "Streams candidates, with rates from 0 to 10000, until any line arrives. The options are in \
         [clients.md](clients.md#analysis).",
    ),
    Command::new(
        "kata-analyze [COLOUR] [CENTISECONDS] [OPTION...]",
        |session, args| analyse(session, args, Dialect::Kata),
        "The same with rates from 0 to 1, the score lead, and ownership if asked for.",
    ),
    Command::new(
        "lz-genmove_analyze [COLOUR] [CENTISECONDS] [OPTION...]",
        |session, args| analyse_and_play(session, args, Dialect::Leela),
        "Streams as `lz-analyze` does during a `genmove`, then ends with `play ACTION`.",
    ),
    Command::new(
        "kata-genmove_analyze [COLOUR] [CENTISECONDS] [OPTION...]",
        |session, args| analyse_and_play(session, args, Dialect::Kata),
        "The same in the format of `kata-analyze`.",
    ),
    Command::new(
        "kata-search_analyze [COLOUR] [CENTISECONDS] [OPTION...]",
        |session, args| analyse_and_advise(session, args, Cancel::OnInterrupt),
        "As `kata-genmove_analyze`, without playing the action.",
    ),
    Command::new(
        "kata-search_analyze_cancellable [COLOUR] [CENTISECONDS] [OPTION...]",
        |session, args| analyse_and_advise(session, args, Cancel::OnAnyLine),
        "The same, but any line cuts it short, and it then ends with `play cancelled`.",
    ),
    Command::new("stop", |_, _| Ok(String::new()), "Nothing, but like any line it ends an analysis.").quick(),
    Command::new(
        "cgos-genmove_analyze COLOUR",
        |session, args| analyse_and_play(session, args, Dialect::Cgos),
        "The same, as one line of CGOS's JSON.",
    ),
    Command::new(
        "kalpa-solve [SECONDS]",
        solve,
        "Black's margin under perfect play, then the best actions: `+9 B2`. `unknown` if time runs out, by \
         default after 60 seconds.",
    )
    .menu(&["pstring/Solve Exactly/"]),
];

const DEFAULT_INTERVAL: Duration = Duration::from_secs(1);
const DEFAULT_SOLVING_TIME: Duration = Duration::from_secs(60);

/// The arguments of an analysis command.
struct AnalysisRequest {
    colour: Colour,
    interval: Option<Duration>,
    format: InfoFormat,
    request: MoveRequest,
}

impl AnalysisRequest {
    /// Also tells the engine to keep what the options need, such as ownership in each node.
    fn read(session: &mut Session, args: &Args, dialect: Dialect) -> Result<Self, Failure> {
        let mut words = args.iter().copied().peekable();
        let colour = match words.next_if(|word| dialect == Dialect::Cgos || Colour::parse(word).is_some()) {
            Some(word) => session.player(word)?,
            None => session.game().state().to_move(),
        };
        let interval = words.next_if(|word| word.parse::<f64>().is_ok()).map(centiseconds).transpose()?;
        let mut asked = Self {
            colour,
            interval,
            format: InfoFormat::new(dialect, session),
            request: MoveRequest::default(),
        };
        while let Some(key) = words.next() {
            let mut value = || words.next().ok_or_else(|| Failure::syntax(format!("{key} lacks a value")));
            match (key, dialect) {
                ("interval", _) => asked.interval = Some(centiseconds(value()?)?),
                ("minmoves", _) => asked.format.min_moves = integer(value()?)?,
                ("maxmoves", _) => asked.format.max_moves = integer(value()?)?,
                ("avoid" | "allow", _) => {
                    asked.restrict(session, key == "allow", [value()?, value()?, value()?])?
                }
                ("ownership", Dialect::Kata) => asked.format.ownership[0] = boolean(value()?)?,
                ("ownershipStdev", Dialect::Kata) => asked.format.ownership[1] = boolean(value()?)?,
                ("movesOwnership", Dialect::Kata) => asked.format.moves_ownership[0] = boolean(value()?)?,
                ("movesOwnershipStdev", Dialect::Kata) => {
                    asked.format.moves_ownership[1] = boolean(value()?)?
                }
                ("noResultValue", Dialect::Kata) => asked.format.no_result = boolean(value()?)?,
                ("pvEdgeVisits", Dialect::Kata) => asked.format.edge_visits = boolean(value()?)?,
                ("rootInfo", Dialect::Kata) => asked.format.root_info = boolean(value()?)?,
                ("pvVisits", Dialect::Kata) => asked.format.pv_visits = boolean(value()?)?,
                _ => return Err(Failure::syntax(format!("{key} is not an option of this command"))),
            }
        }
        let keeps_owners = asked.format.ownership[1] || asked.format.moves_ownership.contains(&true);
        if keeps_owners && session.rules().players > 2 {
            return Err(Failure::new("with three colours, only the root's ownership is given"));
        }
        let (as_katago, search) = (session.settings.as_katago, &mut session.engine.options.params.search);
        (search.keeps_ownership, search.needs_raw_value) =
            (keeps_owners, as_katago && asked.format.root_info);
        let merges = session.engine.uses_network() && asked.request.restrictions.is_empty();
        if as_katago && merges && dialect != Dialect::Cgos {
            asked.format.symmetries = Symmetries::of(session.game().state());
        }
        // Lizzie asks for Leela's format when it avoids moves, and reads the answer as KataGo's all the same.
        session.reads_kata |= dialect == Dialect::Kata;
        if as_katago
            && session.reads_kata
            && dialect == Dialect::Leela
            && !asked.request.restrictions.is_empty()
        {
            asked.format.dialect = Dialect::Kata;
        }
        Ok(asked)
    }

    fn restrict(
        &mut self,
        session: &Session,
        allow: bool,
        [colour, list, depth]: [&str; 3],
    ) -> Result<(), Failure> {
        let (colour, plies) = (session.player(colour)?, integer(depth)?);
        let mut actions = Vec::new();
        for word in list.split(',').filter(|word| !word.is_empty()) {
            if word.eq_ignore_ascii_case("resign") {
                self.request.never_resign |= !allow;
            } else {
                actions.push(session.action(word)?);
            }
        }
        // Two `allow` lists mean both of them, not what they have in common.
        let restrictions = &mut self.request.restrictions;
        match restrictions.iter_mut().find(|old| (old.colour, old.allow, old.plies) == (colour, allow, plies))
        {
            Some(old) => old.actions.extend(actions),
            None => restrictions.push(Restriction { colour, actions, allow, plies }),
        }
        Ok(())
    }
}

fn centiseconds(word: &str) -> Result<Duration, Failure> {
    Ok((seconds(word)? / 100).max(Duration::from_millis(10)))
}

fn analyse(session: &mut Session, args: &Args, dialect: Dialect) -> Reply {
    let AnalysisRequest { colour, interval, format, request } =
        AnalysisRequest::read(session, args, dialect)?;
    session.output.begin_stream();
    // A burst of navigation brings many of these commands, and only the last is worth a search.
    if !session.input.is_ready() {
        let stream = (&format, interval.unwrap_or(DEFAULT_INTERVAL));
        let (engine, mut observer) = watch(session, Cancel::OnAnyLine, Some(stream));
        engine.analyse(colour, Limits::default(), &request.restrictions, &mut observer);
    }
    // Even with nothing to search, as when the game is over, the response lasts until the next line.
    if !session.output.is_broken() {
        session.input.wait();
    }
    Ok(String::new())
}

fn analyse_and_play(session: &mut Session, args: &Args, dialect: Dialect) -> Reply {
    let AnalysisRequest { colour, interval, format, request } =
        AnalysisRequest::read(session, args, dialect)?;
    session.output.begin_stream();
    let chosen = genmove::generate(session, colour, &request, interval.map(|interval| (&format, interval)))?;
    Ok(final_lines(session, &format, &chosen))
}

fn analyse_and_advise(session: &mut Session, args: &Args, stop: Cancel) -> Reply {
    let AnalysisRequest { colour, interval, format, request } =
        AnalysisRequest::read(session, args, Dialect::Kata)?;
    session.output.begin_stream();
    let chosen =
        genmove::search(session, colour, &request, stop, interval.map(|interval| (&format, interval)));
    Ok(final_lines(session, &format, &chosen))
}

fn final_lines(session: &Session, format: &InfoFormat, chosen: &str) -> String {
    let info = session.engine.last_report().map(|report| format.line(report, &session.names()));
    format!("{}\nplay {chosen}", info.unwrap_or_default())
}

fn solve(session: &mut Session, args: &Args) -> Reply {
    let deadline = Instant::now() + args.first().map_or(Ok(DEFAULT_SOLVING_TIME), |word| seconds(word))?;
    let stop = session.input.interruption();
    match session.engine.solve(&mut Effort { nodes: i64::MAX / 2, deadline: Some(deadline), stop: &stop }) {
        Ok(GameValue { margin, best }) => {
            let margin = if margin == 0.0 { "0".to_owned() } else { format!("{margin:+}") };
            Ok(format!("{margin} {}", session.names().action_list(best)).trim_end().to_owned())
        }
        Err(Unsolved::Stopped) => Ok("unknown".into()),
        Err(cause) => Err(Failure::new(cause)),
    }
}
