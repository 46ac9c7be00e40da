//! Keeping a search to some actions, or away from them.

use crate::go::game::{Action, State, Step};
use crate::go::rules::Colour;

/// How many legal steps are kept in reserve, in case every one that an evaluator lists is to be avoided.
const SPARE_STEPS: usize = 32;

/// Actions that one colour may not make, or the only ones that it may, in the first plies of a search.
#[derive(Clone, Debug, PartialEq)]
pub struct Restriction {
    pub colour: Colour,
    pub actions: Vec<Action>,
    /// Whether `actions` are the only ones allowed, rather than the ones to avoid.
    pub allow: bool,
    /// 1 restricts the root alone.
    pub plies: usize,
}

impl Restriction {
    /// Keeps `colour`'s first action to these.
    pub fn only(colour: Colour, actions: Vec<Action>) -> Self {
        Self { colour, actions, allow: true, plies: 1 }
    }

    /// Whether it applies to any node but the root, whose values it then distorts.
    pub(super) fn reaches_below_root(&self) -> bool {
        self.plies > 1
            || self.actions.iter().any(|action| matches!(action, Action::Pair(..) | Action::Jump(..)))
    }
}

/// The restrictions that apply to one player at one depth.
#[derive(Clone, Copy)]
pub struct ActionFilter<'a> {
    restrictions: &'a [Restriction],
    mover: Colour,
    plies: usize,
}

impl<'a> ActionFilter<'a> {
    /// For `mover`, `plies` below the root.
    #[inline]
    pub fn new(restrictions: &'a [Restriction], mover: Colour, plies: usize) -> Self {
        Self { restrictions, mover, plies }
    }

    #[inline]
    fn in_force(self) -> impl Iterator<Item = &'a Restriction> {
        self.restrictions.iter().filter(move |rule| rule.colour == self.mover && self.plies < rule.plies)
    }

    pub fn is_active(self) -> bool {
        self.in_force().next().is_some()
    }

    /// The only actions that may be made, if there is such a list.
    pub fn allowed(self) -> Option<&'a [Action]> {
        self.in_force().find(|rule| rule.allow).map(|rule| &rule.actions[..])
    }

    #[inline]
    pub fn permits(self, action: Action) -> bool {
        self.in_force().all(|rule| rule.actions.contains(&action) == rule.allow)
    }

    /// A step that only begins an action is permitted if it could begin one that is.
    #[inline]
    pub(super) fn permits_step(self, step: Step, pending: Option<Step>) -> bool {
        let begins =
            |action: &Action| self.permits(*action) && Step::leading_to(*action, None).any(|at| at == step);
        match step.action(pending) {
            Some(action) => self.permits(action),
            None => self.allowed().is_none_or(|actions| actions.iter().any(begins)),
        }
    }

    /// Legal steps that are permitted here: all of them if there is a list, and otherwise a few.
    pub(super) fn steps(self, state: &State, pending: Option<Step>) -> Vec<Step> {
        let steps_of = |action| Step::leading_to(action, pending).filter(move |_| self.permits(action));
        match self.allowed() {
            Some(actions) => actions
                .iter()
                .copied()
                .filter(|&action| state.check(action).is_ok())
                .flat_map(steps_of)
                .collect(),
            None => state.legal_actions().flat_map(steps_of).take(SPARE_STEPS).collect(),
        }
    }
}
