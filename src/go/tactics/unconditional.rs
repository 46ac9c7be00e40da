//! Benson's life in a game, whose rules may undo it.

use super::benson::pass_alive;
use crate::go::game::State;
use crate::go::rules::Colour;

/// [`pass_alive`] under the rules in force. It needs the right to pass, and an opponent who places one stone at a time.
pub fn pass_alive_in(state: &State) -> Vec<Option<Colour>> {
    let (rules, traits) = (state.rules(), state.traits());
    let mut owners = pass_alive(state.board(), traits.loses_own_stones || rules.players > 2);
    // The stones of a blunt dagger touch nothing, so they capture nothing.
    let is_exposed = |owner: Colour| state.may_pair(owner.opponent()) && !state.is_blunt();
    for owner in &mut owners {
        owner.take_if(|&mut owner| !rules.pass || !traits.two_eyes_live || is_exposed(owner));
    }
    owners
}
