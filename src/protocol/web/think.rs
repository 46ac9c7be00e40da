//! Searching for a tab, for as long as it is listening.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::CallError;
use super::clock::{self, RunningClock};
use super::connection::Caller;
use super::engine_pool::EnginePool;
use super::game_line::GameLine;
use crate::engine::{Choice, Engine, MoveRequest, STRONGEST_LEVEL, Skill};
use crate::go::game::{Action, Game, Outcome, State};
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::search::{self, Limits, Progress};

pub const REPORT_EVERY: Duration = Duration::from_millis(250);
/// The longest search for a point of the graph alone.
const GLANCE_TIME: Duration = Duration::from_millis(200);
const HINTS: usize = 4;
const VARIATION_LENGTH: usize = 7;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Purpose {
    Play,
    Analyse,
    Glance,
}

#[derive(Deserialize)]
pub struct ThinkRequest {
    game: GameLine,
    purpose: Purpose,
    level: Skill,
    clock: Option<RunningClock>,
}

/// One line of the answer: reports, and at the end of a search for a move its choice.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum SearchMessage {
    Report(ReportView),
    Choice(String),
}

#[derive(Serialize)]
struct ReportView {
    evaluation: EvaluationView,
    /// Each point's likeliest owner, and how far ahead of the others it is, from 0 to 1.
    ownership: Vec<(Colour, f32)>,
    candidates: Vec<CandidateView>,
}

#[derive(Serialize)]
pub struct EvaluationView {
    colour: Colour,
    winrate: f32,
    lead: Option<f32>,
}

impl EvaluationView {
    pub fn at_the_end(state: &State, dead: &[Point]) -> Self {
        let (colour, winrate) = match state.outcome_if_ended(dead) {
            Outcome::Win(colour) => (colour, 1.0),
            Outcome::Draw | Outcome::NoResult => (state.to_move(), (state.rules().players as f32).recip()),
        };
        let lead = state.is_decided_by_count().then(|| state.count(dead).lead(colour) as f32);
        Self { colour, winrate, lead }
    }
}

#[derive(Serialize)]
struct CandidateView {
    action: String,
    from: Option<Point>,
    points: Vec<Point>,
    winrate: f32,
    variation: Vec<String>,
    /// Where the action and that variation put stones, and whose.
    stones: Vec<(Colour, Vec<Point>)>,
}

impl ReportView {
    fn of(report: &search::Report, game: &Game) -> Self {
        let (rules, topology) = (game.rules(), game.topology());
        let owner = |point: Point| {
            let ownerships =
                rules.colours().iter().map(|&colour| (colour, report.ownership_for(point, colour)));
            let (colour, ownership) = ownerships.max_by(|a, b| a.1.total_cmp(&b.1))?;
            Some((colour, (ownership.max(0.0) * 100.0).round() / 100.0))
        };
        let candidate = |candidate: &search::Candidate| {
            let replies = candidate.variation.iter().skip(1).take(VARIATION_LENGTH);
            let line = candidate.variation.iter().take(1 + VARIATION_LENGTH);
            CandidateView {
                stones: line.map(|&(colour, action)| (colour, action.landings().to_vec())).collect(),
                action: candidate.action.name(topology),
                from: if let Action::Jump(from, _) = candidate.action { Some(from) } else { None },
                points: candidate.action.landings().to_vec(),
                winrate: candidate.win_rate,
                variation: replies.map(|(_, action)| action.name(topology)).collect(),
            }
        };
        // The win rate of an action that was barely tried says nothing.
        let least_visits = report.candidates.first().map_or(0, |best| best.visits.div_ceil(20));
        let serious = report.candidates.iter().take_while(|candidate| candidate.visits >= least_visits);
        let lead = rules.traits().is_counted.then_some(report.lead);
        Self {
            evaluation: EvaluationView { colour: report.mover, winrate: report.win_rate, lead },
            ownership: (0..report.ownership.len() as Point).filter_map(owner).collect(),
            candidates: serious.take(HINTS).map(candidate).collect(),
        }
    }
}

pub fn think(request: &ThinkRequest, engines: &EnginePool, caller: &Caller) -> Result<(), CallError> {
    if matches!(request.level, Skill::Level(level) if !(1..=STRONGEST_LEVEL).contains(&level)) {
        return Err(CallError(format!("levels run from 1 to {STRONGEST_LEVEL}")));
    }
    let game = request.game.replay()?;
    if game.state().is_over() {
        if request.purpose != Purpose::Glance {
            return Err(CallError::new("the game is over"));
        }
        let dead = engines.lend(&game, caller, |engine| engine.judge(game.state()))?.dead;
        let evaluation = EvaluationView::at_the_end(game.state(), &dead);
        caller.send(&SearchMessage::Report(ReportView {
            evaluation,
            ownership: Vec::new(),
            candidates: Vec::new(),
        }));
        return Ok(());
    }
    engines.lend(&game, caller, |engine| {
        engine.options.skill = request.level;
        engine.clock = clock::for_engine(request.clock.as_ref(), game.state().to_move(), engine.options.lag)?;
        if request.level != Skill::FULL {
            // A weak opponent must not inherit the search behind a hint.
            engine.clear_tree();
        }
        search(engine, &game, request.purpose, caller);
        Ok(())
    })?
}

fn search(engine: &mut Engine, game: &Game, purpose: Purpose, caller: &Caller) {
    let colour = game.state().to_move();
    let send = |report: &search::Report| caller.send(&SearchMessage::Report(ReportView::of(report, game)));
    let mut last_sent = Instant::now();
    let mut observer = |progress: &Progress| {
        if last_sent.elapsed() >= REPORT_EVERY && !caller.is_behind() {
            last_sent = Instant::now();
            let report = progress.report();
            if !report.candidates.is_empty() {
                send(&report);
            }
        }
        caller.has_left()
    };
    let choice = if purpose == Purpose::Play {
        let request = MoveRequest { never_resign: game.rules().players > 2, ..MoveRequest::default() };
        Some(engine.choose(colour, &request, &mut observer))
    } else {
        let usual = engine.default_limits();
        let glance = (purpose == Purpose::Glance).then(|| Instant::now() + GLANCE_TIME);
        let limits = Limits { deadline: usual.deadline.into_iter().chain(glance).min(), ..usual };
        engine.analyse(colour, limits, &[], &mut observer);
        None
    };
    engine.last_report().into_iter().for_each(send);
    match choice {
        Some(Choice::Play(action)) => caller.send(&SearchMessage::Choice(action.name(game.topology()))),
        Some(Choice::Resign) => caller.send(&SearchMessage::Choice("resign".to_owned())),
        None => {}
    }
}
