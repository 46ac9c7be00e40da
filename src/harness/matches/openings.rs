//! The moves that the referee plays for the engines, so that the games of a match differ.

use std::collections::BTreeMap;
use std::path::Path;

use super::random_player::RandomMover;
use crate::go::game::{Action, Event, Game};
use crate::go::records::{self, Collection, Record};

/// Openings taken from records.
pub struct OpeningBook {
    lines: Vec<Vec<Action>>,
}

impl OpeningBook {
    /// Reads the main line of each game in an SGF file. All must be legal continuations of `start`.
    pub fn read(path: &Path, start: &Game) -> Result<OpeningBook, String> {
        let bytes = records::read_file(path).map_err(|error| error.to_string())?;
        let lines = (1..).zip(Collection::new(&bytes)).map(|(number, tree)| {
            let record = tree.and_then(|tree| Record::from_tree(&tree, start.rules(), None));
            let record = record.inspect(Record::log_warnings);
            let line = record.map_err(|error| error.to_string()).and_then(|record| line(&record.game, start));
            line.map_err(|reason| format!("game {number}: {reason}"))
        });
        Ok(OpeningBook { lines: lines.collect::<Result<_, _>>()? })
    }

    /// Tells one book from another, wherever and however its file was saved.
    pub fn fingerprint(&self, start: &Game) -> String {
        let names = |line: &Vec<Action>| {
            line.iter().map(|action| action.name(start.topology()) + " ").collect::<String>()
        };
        super::fingerprint(self.lines.iter().map(names).collect::<Vec<_>>().join("\n").as_bytes())
    }
}

fn line(recorded: &Game, start: &Game) -> Result<Vec<Action>, String> {
    if recorded.rules().board != start.rules().board {
        return Err(format!("its board is {}, not {}", recorded.rules().board, start.rules().board));
    }
    let only_moves = || "an opening may hold only moves, with no setup stones but the match's own".to_owned();
    let stones = |game: &Game| game.setup().stones.iter().copied().collect::<BTreeMap<_, _>>();
    // The match's handicap may be left out.
    let is_implied = start.setup().handicap > 0 && recorded.setup().stones.is_empty();
    if stones(recorded) != stones(start) && !is_implied {
        return Err(only_moves());
    }
    let mut game = start.clone();
    game.enforce_turn_order();
    let mut actions = Vec::new();
    for (number, event) in (1..).zip(recorded.events()) {
        let &Event::Move { colour, action, .. } = event else { return Err(only_moves()) };
        actions.extend((!game.is_idle(colour)).then_some(action));
        game.play(colour, action).map_err(|cause| format!("move {number}: {}", game.explain(cause)))?;
    }
    if game.state().is_over() { Err("it is already over".to_owned()) } else { Ok(actions) }
}

/// The opening of one round, counted from 0: a line of the book, then `random_plays` at random.
pub fn opening(
    start: &Game,
    book: Option<&OpeningBook>,
    random_plays: usize,
    seed: u64,
    round: usize,
) -> Vec<Action> {
    let mut state = start.state().clone();
    let mut actions = book.map_or_else(Vec::new, |book| book.lines[round % book.lines.len()].clone());
    actions.retain(|&action| state.play(action).is_ok());
    let mut mover = RandomMover::new(seed, !(round as u64));
    for _ in 0..random_plays {
        // A Medusa turn has to be closed before the next stone.
        if mover.opening_move(&state).is_none()
            && state.turn().actions > 0
            && state.play(Action::Pass).is_ok()
        {
            actions.push(Action::Pass);
        }
        match mover.opening_move(&state) {
            Some(action) if state.play(action).is_ok() && !state.is_over() => actions.push(action),
            _ => break,
        }
    }
    actions
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::go::rules::PRESETS;

    #[test]
    fn a_random_opening_is_legal_and_leaves_black_every_dagger() {
        for preset in PRESETS {
            let start = Game::new(preset.name.parse().unwrap()).unwrap();
            for round in 0..3 {
                let (mut state, actions) = (start.state().clone(), opening(&start, None, 3, 1, round));
                assert!(actions.len() >= 3, "{}", preset.name);
                actions.iter().for_each(|&action| state.play(action).unwrap());
                assert_eq!(state.turn().daggers, start.state().turn().daggers, "{}", preset.name);
            }
        }
    }
}
