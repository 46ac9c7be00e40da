//! Actions split into steps of one point each, and the one list of what the side to move can do.

use super::{Action, Illegal, State};
use crate::go::topology::Point;

/// There are too many pairs and jumps to list, so each is chosen in two steps. Until the second, the first is *pending*.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Place(Point),
    /// The stones of a pair.
    First(Point),
    Second(Point),
    /// The two ends of a jump.
    Lift(Point),
    Land(Point),
    Pass,
    Swap,
}

impl Step {
    /// Where it puts a stone.
    #[inline]
    pub fn landing(self) -> Option<Point> {
        match self {
            Self::Place(point) | Self::First(point) | Self::Second(point) | Self::Land(point) => Some(point),
            Self::Lift(_) | Self::Pass | Self::Swap => None,
        }
    }

    /// The action that it completes, if any.
    #[inline]
    pub fn action(self, pending: Option<Self>) -> Option<Action> {
        match (pending, self) {
            (None, Self::Place(point)) => Some(Action::Place(point)),
            (None, Self::Pass) => Some(Action::Pass),
            (None, Self::Swap) => Some(Action::Swap),
            (Some(Self::First(a)), Self::Second(b)) => Some(Action::pair(a, b)),
            (Some(Self::Lift(from)), Self::Land(to)) => Some(Action::Jump(from, to)),
            _ => None,
        }
    }

    /// The next steps that lead on to `action`.
    pub fn leading_to(action: Action, pending: Option<Self>) -> impl Iterator<Item = Self> {
        let steps = match (action, pending) {
            (Action::Place(point), _) => [Some(Self::Place(point)), None],
            (Action::Pass, _) => [Some(Self::Pass), None],
            (Action::Swap, _) => [Some(Self::Swap), None],
            (Action::Pair(a, b), None) => [a, b].map(|point| Some(Self::First(point))),
            (Action::Pair(a, b), Some(_)) => [a, b].map(|point| Some(Self::Second(point))),
            (Action::Jump(from, _), None) => [Some(Self::Lift(from)), None],
            (Action::Jump(_, to), Some(_)) => [Some(Self::Land(to)), None],
        };
        steps
            .into_iter()
            .flatten()
            .filter(move |step| pending.is_none() || step.action(pending) == Some(action))
    }
}

impl State {
    fn open_points(&self, wanted: bool) -> impl Iterator<Item = Point> {
        (0..if wanted { self.topology().wall() } else { 0 }).filter(|&point| self.is_open(point))
    }

    /// The steps that might begin a pair or a jump.
    pub fn first_steps(&self) -> impl Iterator<Item = Step> {
        let mover = self.to_move();
        let firsts = self.open_points(self.may_pair(mover)).filter(|&point| self.may_be_in_pair(point));
        let jumpers = (0..if self.traits.jumps { self.topology().wall() } else { 0 })
            .filter(move |&point| self.board.stone(point) == Some(mover));
        firsts.map(Step::First).chain(jumpers.map(Step::Lift))
    }

    /// The steps that might complete a pair or a jump.
    fn second_steps(&self, first: Step) -> impl Iterator<Item = Step> {
        let jumper = if let Step::Lift(from) = first { Some(from) } else { None };
        let seconds = self.open_points(jumper.is_none()).map(Step::Second);
        seconds.chain(jumper.into_iter().flat_map(|from| self.jumps(from)).map(Step::Land))
    }

    /// Whether the side to move may take this step: it completes a legal action, or some step after it does.
    #[inline]
    pub fn allows(&self, step: Step, pending: Option<Step>) -> bool {
        let completes =
            |step: Step, pending| step.action(pending).is_some_and(|action| self.check(action).is_ok());
        match (pending, step) {
            (None, Step::First(point)) if !self.may_be_in_pair(point) => false,
            (None, Step::First(_) | Step::Lift(_)) => {
                self.second_steps(step).any(|next| completes(next, Some(step)))
            }
            _ => completes(step, pending),
        }
    }

    /// Every step that is allowed now: by kind, and then by point. There is none once the game is over.
    pub fn steps(&self, pending: Option<Step>) -> impl Iterator<Item = Step> {
        let places = self.open_points(pending.is_none()).map(Step::Place);
        let others = pending.is_none().then(|| self.first_steps().chain([Step::Pass, Step::Swap]));
        let seconds = pending.map(|first| self.second_steps(first));
        let steps = places.chain(others.into_iter().flatten()).chain(seconds.into_iter().flatten());
        steps.filter(move |&step| self.allows(step, pending))
    }

    /// Takes a step: plays the action that it completes, or else leaves it `pending`.
    ///
    /// # Errors
    ///
    /// Names the rule that forbids the action.
    #[inline]
    pub fn play_step(&mut self, step: Step, pending: &mut Option<Step>) -> Result<(), Illegal> {
        let action = step.action(*pending);
        action.map_or(Ok(()), |action| self.play(action))?;
        *pending = action.is_none().then_some(step);
        Ok(())
    }

    /// The actions worth checking: every legal one is among them, once.
    pub fn pseudo_legal_actions(&self) -> impl Iterator<Item = Action> {
        let two_steps = self.first_steps().flat_map(|first| {
            let is_in_order = move |&next: &Step| first.landing() < next.landing();
            self.second_steps(first).filter(is_in_order).filter_map(move |next| next.action(Some(first)))
        });
        self.open_points(true).map(Action::Place).chain(two_steps).chain([Action::Pass, Action::Swap])
    }

    /// Every legal action of the side to move. There is none once the game is over.
    pub fn legal_actions(&self) -> impl Iterator<Item = Action> {
        self.pseudo_legal_actions().filter(|&action| self.check(action).is_ok())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::go::game::Game;

    #[test]
    fn steps_lead_to_every_legal_action_and_no_other() {
        let games = [
            "go board=3 pie=true",
            "dagger board=3",
            "blunt_dagger board=4",
            "trigo board=hex:2 paired=true",
        ];
        for rules in games.into_iter().chain(["medusa board=medusa:4", "dots board=4"]) {
            let mut state = Game::new(rules.parse().unwrap()).unwrap().state().clone();
            for turn in 0..60 {
                let points = || state.topology().points();
                let twos = points()
                    .flat_map(|a| points().flat_map(move |b| [Action::pair(a, b), Action::Jump(a, b)]));
                let all = points().map(Action::Place).chain(twos).chain([Action::Pass, Action::Swap]);
                let legal: BTreeSet<Action> = all.filter(|&action| state.check(action).is_ok()).collect();
                let mut reached = BTreeSet::new();
                for step in state.steps(None) {
                    let actions: Vec<Action> = match step.action(None) {
                        Some(action) => vec![action],
                        None => {
                            state.steps(Some(step)).map(|next| next.action(Some(step)).unwrap()).collect()
                        }
                    };
                    assert!(!actions.is_empty(), "{rules}: {step:?} is a dead end");
                    assert!(
                        actions.iter().all(|&action| Step::leading_to(action, None).any(|to| to == step))
                    );
                    reached.extend(actions);
                }
                assert_eq!(reached, legal, "{rules}");
                assert_eq!(state.legal_actions().count(), legal.len(), "{rules}");
                let Some(&action) = legal.iter().nth(turn * 7 % legal.len().max(1)) else { break };
                state.play(action).unwrap();
            }
        }
    }
}
