//! The game of a query: its rules, board, stones and moves.

use std::collections::BTreeMap;

use serde_json::Value;

use super::fields::{FieldError, QueryFields};
use crate::go::game::{Action, Game, Setup};
use crate::go::rules::{Colour, KataGoRules, MAX_KATAGO_KOMI, Rules};
use crate::go::topology::{MAX_SIDE, Point, Topology};

const PAIRS: &str = "an array of pairs such as [\"B\",\"C4\"]";
pub const MAX_MOVES: usize = 20_000;

/// A game stored compactly, since thousands may be waiting. Its moves have been checked.
pub struct QueryGame {
    pub rules: Rules,
    setup: Setup,
    pub moves: Vec<(Colour, Action)>,
}

impl QueryGame {
    /// Also returns the game after its last move.
    pub fn read(fields: &mut QueryFields) -> Result<(Self, Game), FieldError> {
        let mut game = Game::new(rules(fields)?).map_err(|cause| FieldError::new("rules", cause))?;
        let moves = pairs(fields.required("moves", PAIRS)?, "moves", &game)?;
        let setup = setup(fields, &game, moves.first().map(|&(colour, _)| colour))?;
        game.set_up(setup.clone()).map_err(|cause| FieldError::new("initialStones", cause))?;
        for (number, &(colour, action)) in moves.iter().enumerate() {
            game.play_leniently(colour, action).map_err(|cause| {
                FieldError::new(
                    "moves",
                    format!("Illegal move {number}: {}: {cause}", action.name(game.topology())),
                )
            })?;
        }
        Ok((Self { rules: game.rules().clone(), setup, moves }, game))
    }

    /// The game after `turn` moves.
    pub fn after(&self, turn: usize) -> Game {
        let mut game = Game::new(self.rules.clone()).expect("these rules have been played under");
        game.set_up(self.setup.clone()).expect("this setup has been played from");
        game.count_handicap_from_stones();
        for &(colour, action) in &self.moves[..turn] {
            game.play_leniently(colour, action).expect("these moves have been played");
        }
        game
    }

    pub fn bytes(&self) -> usize {
        let graph = if self.rules.board.extent().is_none() { 200 * self.rules.board.points() } else { 0 };
        size_of_val(&self.moves[..]) + size_of_val(&self.setup.stones[..]) + graph
    }
}

/// A name that both KataGo and kalpa know, such as `chinese`, has KataGo's meaning.
fn rules(fields: &mut QueryFields) -> Result<Rules, FieldError> {
    let mut side = |field| fields.within(field, "an integer", 1..=MAX_SIDE as usize);
    let size = (side("boardXSize")?, side("boardYSize")?);
    let text = match fields.raw("rules") {
        Some(Value::String(text)) => text.clone(),
        Some(object @ Value::Object(_)) => object.to_string(),
        _ => {
            return Err(FieldError::new(
                "rules",
                "Must be given, as a name such as \"chinese\", an object or a kalpa rules string",
            ));
        }
    };
    let by_katago = KataGoRules::for_new_game(&text);
    let is_katagos = by_katago.is_ok() || text.starts_with('{');
    let rules = if is_katagos { by_katago } else { Rules::parse_without_files(&text) };
    let mut rules =
        rules.map_err(|cause| FieldError::new("rules", format!("Could not parse rules: {cause}")))?;
    match size {
        (Some(width), Some(height)) => {
            let board = rules.board.resized(width, height);
            rules.board = board
                .ok_or_else(|| FieldError::new("boardXSize", "The rules' board cannot take this size"))?;
        }
        (None, None) if !is_katagos => {}
        (None, _) => return Err(FieldError::new("boardXSize", "Must be given")),
        (_, None) => return Err(FieldError::new("boardYSize", "Must be given")),
    }
    match fields.within("komi", "a whole or half number", -MAX_KATAGO_KOMI..=MAX_KATAGO_KOMI)? {
        Some(komi) if (2.0 * komi).fract() != 0.0 => {
            return Err(FieldError::new("komi", "Must be a whole or half number"));
        }
        Some(komi) => rules.set_komi(komi),
        None => {}
    }
    if let Some(bonus) = fields.get::<&str>("whiteHandicapBonus", "\"0\", \"N\" or \"N-1\"")? {
        rules.set("handicap_bonus", bonus).map_err(|cause| FieldError::new("whiteHandicapBonus", cause))?;
    }
    Ok(rules)
}

fn setup(fields: &mut QueryFields, game: &Game, first_mover: Option<Colour>) -> Result<Setup, FieldError> {
    let mut setup = game.setup().clone();
    let mut placed = Vec::new();
    for (colour, action) in
        pairs(fields.get("initialStones", PAIRS)?.unwrap_or_default(), "initialStones", game)?
    {
        let Action::Place(point) = action else {
            return Err(FieldError::new("initialStones", "Must name points"));
        };
        placed.push((point, colour));
    }
    let stones = if game.is_ordinary() { survivors(game, placed) } else { placed.into_iter().collect() };
    if stones.len() >= 2 && stones.values().all(|&colour| colour == Colour::Black) {
        (setup.handicap, setup.to_move) = (stones.len() as u32, Colour::White);
    }
    if !stones.is_empty() {
        setup.stones = stones.into_iter().collect();
    }
    let named = fields
        .get("initialPlayer", "\"B\" or \"W\"")?
        .map(|name| player(name, "initialPlayer", game))
        .transpose()?;
    setup.to_move = named.or(first_mover).unwrap_or(setup.to_move);
    Ok(setup)
}

/// What is left when stones are put on an empty board in order, as KataGo does it. Each replaces any that is there,
/// and captures as a play would, so every chain ends with a liberty.
fn survivors(game: &Game, placed: Vec<(Point, Colour)>) -> BTreeMap<Point, Colour> {
    let mut game = game.clone();
    for (point, colour) in placed {
        match game.state().board().stone(point) {
            Some(stone) if stone == colour => continue,
            Some(_) => game.edit(vec![(point, None)], colour).expect("the colour plays"),
            None => {}
        }
        game.force(colour, Action::Place(point)).expect("the point is empty");
    }
    let board = game.state().board();
    game.topology().points().filter_map(|point| Some((point, board.stone(point)?))).collect()
}

pub fn player(name: &str, field: &str, game: &Game) -> Result<Colour, FieldError> {
    let colour = Colour::parse(name).filter(|colour| game.rules().colours().contains(colour));
    colour.ok_or_else(|| FieldError::new(field, format!("Could not parse player: {name:.40}")))
}

/// Parses a GTP vertex, or `(x,y)` counted from the top left.
pub fn action(text: &str, field: &str, topology: &Topology) -> Result<Action, FieldError> {
    let by_numbers = || {
        let (x, y) = text.strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
        let ((width, height), x, y) =
            (topology.shape().grid()?, x.trim().parse::<usize>().ok()?, y.trim().parse::<usize>().ok()?);
        (x < width && y < height).then(|| Action::Place((y * width + x) as _))
    };
    let action = Action::parse(text.trim(), topology).or_else(by_numbers);
    action.ok_or_else(|| FieldError::new(field, format!("Could not parse board location: {text:.40}")))
}

fn pairs(texts: Vec<(&str, &str)>, field: &str, game: &Game) -> Result<Vec<(Colour, Action)>, FieldError> {
    if texts.len() > MAX_MOVES {
        return Err(FieldError::new(field, format!("There are more than the limit of {MAX_MOVES} moves")));
    }
    texts
        .into_iter()
        .map(|(colour, text)| Ok((player(colour, field, game)?, action(text, field, game.topology())?)))
        .collect()
}
