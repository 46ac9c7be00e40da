//! A game as its players need to see it: the position, what each point offers, and the state of the turn.

use serde::{Deserialize, Serialize};

use super::CallError;
use super::clock::{Clocks, Countdowns};
use super::game_line::{GameLine, check_points};
use super::position::PositionView;
use crate::go::game::{Action, Game, Illegal, Reason, State, Step};
use crate::go::rules::{Colour, MARKER_RANGE, Traits};
use crate::go::topology::Point;

/// How far the player has got with an action that takes two points.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct PartialAction {
    dagger: bool,
    selected: Option<Point>,
}

/// What choosing a point would do.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum PointOffer {
    Action(String),
    /// Select it as the first point of a pair or a jump, or deselect it.
    Select(bool),
    /// Nothing, with the sentence that `kalpa-why` gives.
    Why(String),
}

#[derive(Serialize)]
struct PlayerView {
    colour: Colour,
    notes: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GameView {
    position: PositionView,
    offers: Vec<PointOffer>,
    banned: Vec<Point>,
    to_move: Colour,
    over: bool,
    last_action: Option<String>,
    players: Vec<PlayerView>,
    stones_left: Option<u32>,
    marker: Option<(i8, i8)>,
    pass: Option<&'static str>,
    is_turn_spent: bool,
    swap: bool,
    dagger: bool,
    prompt: Option<String>,
    reason: Option<String>,
    /// The points that the reason is about.
    concerned: Vec<Point>,
    /// Where the next stone may go, if a rule leaves it few points.
    targets: Vec<Point>,
    clocks: Option<Countdowns>,
}

#[derive(Deserialize)]
pub struct ViewRequest {
    game: GameLine,
    clocks: Option<Clocks>,
    #[serde(flatten)]
    partial: PartialAction,
}

pub fn view(request: &ViewRequest) -> Result<GameView, CallError> {
    let game = request.game.replay()?;
    check_points(game.topology(), request.partial.selected.into_iter())?;
    let clocks =
        request.clocks.as_ref().map(|clocks| clocks.countdowns(game.rules().colours())).transpose()?;
    Ok(GameView { clocks, ..GameView::of(&game, request.partial) })
}

impl GameView {
    pub fn at_start(game: &Game) -> Self {
        Self::of(game, PartialAction::default())
    }

    fn of(game: &Game, partial: PartialAction) -> Self {
        let (state, rules, topology) = (game.state(), game.rules(), game.topology());
        let (turn, jumps) = (state.turn(), state.traits().jumps);
        let is_banned = |&point: &Point| {
            use Illegal::{CaptureAfterCapture, JustEmptied, Repeats, StartsKo, TenthMirror};
            let verdict = state.check(Action::Place(point));
            matches!(
                verdict,
                Err(Repeats { .. } | JustEmptied | StartsKo | CaptureAfterCapture | TenthMirror)
            )
        };
        let pass = if turn.actions > 0 { "End turn" } else { "Pass" };
        let (reason, concerned) = game.reason().map(|Reason { text, points }| (text, points)).unzip();
        let is_target =
            |&point: &Point| state.link_from().is_some() && state.check(Action::Place(point)).is_ok();
        let player = |&colour: &Colour| PlayerView { colour, notes: notes(state, colour) };
        Self {
            reason,
            concerned: concerned.unwrap_or_default(),
            targets: topology.points().filter(is_target).collect(),
            position: PositionView::of(state),
            offers: topology.points().map(|point| offer(game, partial, point)).collect(),
            banned: topology.points().filter(is_banned).collect(),
            to_move: turn.to_move,
            over: state.is_over(),
            last_action: state.recent_actions().next().map(|(_, action)| action.name(topology)),
            players: rules.colours().iter().map(player).collect(),
            stones_left: (rules.has_long_turns() && !jumps).then(|| state.stones_left()),
            marker: jumps.then_some((turn.marker, MARKER_RANGE)),
            pass: state.check(Action::Pass).is_ok().then_some(pass),
            is_turn_spent: turn.actions > 0 && state.legal_actions().eq([Action::Pass]),
            swap: state.check(Action::Swap).is_ok(),
            dagger: state.may_pair(turn.to_move) && !state.must_pair(),
            prompt: prompt(state, partial),
            clocks: None,
        }
    }
}

fn offer(game: &Game, partial: PartialAction, point: Point) -> PointOffer {
    let (state, topology) = (game.state(), game.topology());
    let complete = |action: Action| match state.check(action) {
        Ok(()) => PointOffer::Action(action.name(topology)),
        Err(cause) => PointOffer::Why(game.explain(cause)),
    };
    let is_pairing = state.must_pair() || partial.dagger;
    let is_jumper = state.traits().jumps && state.board().stone(point) == Some(state.to_move());
    // If no action goes on from a point, an example says why.
    let first_open =
        || topology.points().find(|&other| other != point && state.is_open(other)).unwrap_or(point);
    match partial.selected {
        Some(selected) if selected == point => PointOffer::Select(true),
        _ if is_jumper && state.allows(Step::Lift(point), None) => PointOffer::Select(true),
        _ if is_jumper => complete(Action::Jump(point, state.jumps(point).next().unwrap_or(point))),
        Some(selected) if is_pairing => complete(Action::pair(selected, point)),
        Some(selected) => complete(Action::Jump(selected, point)),
        None if is_pairing && state.allows(Step::First(point), None) => PointOffer::Select(true),
        None if is_pairing => {
            complete(Action::pair(point, if state.is_open(point) { first_open() } else { point }))
        }
        None => complete(Action::Place(point)),
    }
}

fn notes(state: &State, colour: Colour) -> Vec<String> {
    let (rules, turn) = (state.rules(), state.turn());
    let is_white = colour == Colour::White;
    let taken = match state.traits() {
        Traits { encloses: true, .. } => "enclosed",
        Traits { jumps: true, .. } => "turned",
        Traits { marks_stones: true, .. } => "marked",
        _ => "captured",
    };
    let takes = state.traits().takes_stones;
    let is_compensated = is_white && state.traits().is_counted && !state.traits().jumps;
    let bonus = f64::from(state.handicap_bonus());
    let for_tie = ((state.compensation() - bonus - rules.komi) * 2.0).round() / 2.0;
    let plural = if turn.daggers == 1 { "" } else { "s" };
    let notes = [
        takes.then(|| format!("{} {taken}", turn.prisoners[colour])),
        (is_compensated && rules.komi != 0.0).then(|| format!("komi {}", rules.komi)),
        (is_compensated && bonus > 0.0).then(|| format!("{bonus} for the handicap")),
        (is_compensated && for_tie != 0.0).then(|| format!("{for_tie:+} to break a tie")),
        (colour == Colour::Black && rules.daggers > 0).then(|| format!("{} dagger{plural}", turn.daggers)),
        (turn.marker != 0 && is_white == (turn.marker > 0)).then(|| format!("marker +{}", turn.marker.abs())),
        (turn.button_taker == Some(colour)).then(|| "has the button".to_owned()),
        (turn.centre_taker == Some(colour)).then(|| "took the centre".to_owned()),
    ];
    notes.into_iter().flatten().collect()
}

fn prompt(state: &State, partial: PartialAction) -> Option<String> {
    let jumps = state.traits().jumps;
    let latest = state.recent_actions().next();
    let fixed = match latest {
        _ if partial.selected.is_some() && jumps => "Choose where the stone lands.",
        _ if partial.selected.is_some() => "Choose the second point.",
        _ if partial.dagger || state.must_pair() => "Choose two points: both stones land at once.",
        _ if state.check(Action::Swap).is_ok() => "Play, or swap colours and take the first stone.",
        Some((colour, Action::Pass)) if state.turn().passes > 0 => return Some(format!("{colour} passed.")),
        _ if jumps && state.turn().actions == 0 => "Place a stone, or choose one of yours to jump.",
        _ if jumps => "Choose a stone to jump, or end the turn.",
        _ => return None,
    };
    Some(fixed.to_owned())
}
