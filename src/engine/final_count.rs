//! What the game comes to if everybody passes from here on, at once or after one more play.

use crate::go::game::{Action, Outcome, State};
use crate::go::topology::Point;
use crate::scoring::Judgement;
use crate::solver::prover::Stop;

/// More than any game needs to close a turn, take the button and pass round.
const MAX_PASSES: usize = 8;

pub(super) struct FinalCount {
    /// As the engine would name them.
    pub dead: Vec<Point>,
    pub unsettled: Vec<Point>,
    /// The mover's, after a pass.
    pub win_rate: f32,
    pub lead: f32,
    /// The plays after which the mover wins.
    pub winning: Vec<Action>,
    /// The plays that raise the mover's lead, other than by a stone that only stands in another's way.
    pub scoring: Vec<Action>,
    /// Whether each neutral point touches a stone, as dame do.
    pub is_closed: bool,
}

impl FinalCount {
    /// `None` if it was stopped.
    pub fn new(state: &State, Judgement { dead, unsettled, .. }: Judgement, stop: Stop) -> Option<Self> {
        let (mover, board, owners) = (state.to_move(), state.board(), state.area(&dead));
        let owner = |point: Point| owners[usize::from(point)];
        let mut end = state.clone();
        let mut result_of = |action: Action| {
            end.rewind(state);
            for action in [action].into_iter().chain([Action::Pass; MAX_PASSES]) {
                let _ = end.play(action);
            }
            // No play is taken to change what is dead, and a stone in another's area joins the dead.
            let invaders = action.landings().into_iter().filter(|&point| {
                state.traits().lifts_dead_stones && owner(point).is_some_and(|owner| owner != mover)
            });
            let left = dead.iter().copied().filter(|&point| end.board().cell(point) == board.cell(point));
            let dead: Vec<Point> =
                left.chain(invaders).filter(|&point| !end.board().is_empty(point)).collect();
            let win_rate = match end.outcome_if_ended(&dead) {
                Outcome::Win(winner) => f32::from(winner == mover),
                Outcome::Draw | Outcome::NoResult => (state.rules().players as f32).recip(),
            };
            (win_rate, end.count(&dead).lead(mover) as f32)
        };
        let ((win_rate, lead), mut winning, mut scoring) = (result_of(Action::Pass), Vec::new(), Vec::new());
        for play in state.legal_actions().filter(|action| !action.landings().is_empty()) {
            let (win_rate, lead_after) = (!stop()).then(|| result_of(play))?;
            let is_own = play.landings().iter().all(|&point| owner(point) == Some(mover));
            let captures = || state.capture_counts(mover, play).is_ok_and(|(taken, _)| taken > 0);
            winning.extend((win_rate == 1.0).then_some(play));
            scoring.extend((lead_after > lead && (is_own || captures())).then_some(play));
        }
        let touches_stone =
            |point| state.topology().neighbours(point).iter().any(|&near| !board.is_empty(near));
        let is_closed = board.empties().iter().all(|&point| owner(point).is_some() || touches_stone(point));
        (!stop()).then_some(Self { dead, unsettled, win_rate, lead, winning, scoring, is_closed })
    }

    pub fn wins(&self) -> bool {
        self.win_rate == 1.0
    }
}
