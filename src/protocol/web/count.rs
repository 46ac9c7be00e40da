//! The end of a game: dead stones, sekis, territory and the result.

use serde::{Deserialize, Serialize};

use super::CallError;
use super::connection::Caller;
use super::engine_pool::EnginePool;
use super::game_line::{GameLine, check_points};
use super::think::EvaluationView;
use crate::go::game::{CountParts, Ending, Outcome, State};
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::scoring::Judgement;

#[derive(Deserialize)]
pub struct CountRequest {
    game: GameLine,
    /// `None` leaves it to the engine.
    judged: Option<AgreedStones>,
    /// A stone whose chain changes from dead to alive, or back.
    toggle: Option<Point>,
}

#[derive(Deserialize)]
struct AgreedStones {
    dead: Vec<Point>,
    /// A record does not keep these.
    seki: Option<Vec<Point>>,
}

#[derive(Serialize)]
pub struct CountView {
    dead: Vec<Point>,
    seki: Vec<Point>,
    territory: Vec<(Point, Colour)>,
    sums: Vec<(Colour, CountParts)>,
    winner: Option<Colour>,
    verdict: String,
    /// What the board does not show about the result, and the points that this is about.
    reasons: Vec<String>,
    concerned: Vec<Point>,
    negotiable: bool,
    evaluation: EvaluationView,
}

/// The stones among `points`, once each and in order.
pub fn stones_among(state: &State, points: &[Point]) -> Result<Vec<Point>, CallError> {
    check_points(state.topology(), points.iter().copied())?;
    let stones = points.iter().copied().filter(|&point| !state.board().is_empty(point));
    Ok(state.dead_list(stones.collect()).unwrap_or_default())
}

pub fn count(request: CountRequest, engines: &EnginePool, caller: &Caller) -> Result<CountView, CallError> {
    let game = request.game.replay()?;
    let (state, rules) = (game.state(), game.rules());
    let is_decided = matches!(state.turn().ending, Some(Ending::Decided(_)));
    let is_counted = state.is_decided_by_count();
    let negotiable = state.awaits_dead_stones();
    let judge = || engines.lend(&game, caller, |engine| engine.judge(state));
    let Judgement { mut dead, seki, .. } = match request.judged.filter(|_| negotiable) {
        _ if is_decided => Judgement::default(),
        Some(AgreedStones { dead, seki }) => Judgement {
            dead: stones_among(state, &dead)?,
            seki: seki.map_or_else(|| Ok(judge()?.seki), |seki| stones_among(state, &seki))?,
            ..Judgement::default()
        },
        None => judge()?,
    };
    for stone in stones_among(state, request.toggle.filter(|_| negotiable).as_slice())? {
        let was_dead = dead.contains(&stone);
        if !was_dead && state.is_immortal(stone) {
            return Err(CallError::new("that chain can never be captured, so it cannot be dead"));
        }
        dead.retain(|&other| state.board().chain(other) != state.board().chain(stone));
        dead.extend(state.board().stones(stone).filter(|_| !was_dead));
    }

    let (count, outcome) = (state.count(&dead), state.outcome_if_ended(&dead));
    let rounded = |points: f64| (points * 1e6).round() / 1e6;
    let verdict = match outcome {
        Outcome::Win(colour) if is_counted => format!("{colour} wins by {}", rounded(count.lead(colour))),
        Outcome::Win(colour) => format!("{colour} wins"),
        Outcome::Draw if is_decided => "a draw by repetition".to_owned(),
        Outcome::Draw => "a draw".to_owned(),
        Outcome::NoResult => "no result: the position repeats".to_owned(),
    };
    let counted = if is_counted { rules.colours() } else { &[] };
    let reasons = game.result_reasons(&dead);
    Ok(CountView {
        concerned: reasons.iter().flat_map(|reason| reason.points.clone()).collect(),
        reasons: reasons.into_iter().map(|reason| reason.text).collect(),
        territory: if is_counted { state.territory(&dead) } else { Vec::new() },
        sums: counted.iter().map(|&colour| (colour, state.count_parts(&dead, colour))).collect(),
        winner: if let Outcome::Win(colour) = outcome { Some(colour) } else { None },
        evaluation: EvaluationView::at_the_end(state, &dead),
        dead,
        seki,
        verdict,
        negotiable,
    })
}
