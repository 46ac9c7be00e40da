//! A new game, from the choices of the dialog that starts one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::drawing::Drawing;
use super::game_line::GameLine;
use super::view::GameView;
use super::{CallError, clock, gallery};
use crate::engine::{Rank, STRONGEST_LEVEL};
use crate::go::game::{Game, fixed_handicap};
use crate::go::rules::{KEYS, Rules, RulesError};
use crate::go::topology::{Shape, ShapeError};
use crate::solver::tsumego::Problem;

/// A board of each kind, at a size that suits it.
const USUAL_BOARDS: [&str; 8] =
    ["square:9", "line:11", "torus:9", "cylinder:9", "hex:6", "honeycomb:4", "medusa:6", "cube:4"];
const USUAL_SIDES: [u8; 3] = [9, 13, 19];

#[derive(Deserialize)]
pub struct StartRequest {
    rules: String,
    /// What the dialog's fields change in those rules, by key.
    #[serde(default)]
    changes: BTreeMap<String, String>,
    /// A time control, which is only checked.
    clock: Option<String>,
    /// Cut down to as many stones as the board has fixed points for.
    #[serde(default)]
    handicap: usize,
    /// The handicap stones of a game that has begun already, wherever they stand. The rules text tells of them.
    #[serde(default)]
    placed: u32,
}

/// A new game, and all that stays the same during it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StartView {
    game: GameLine,
    drawing: Drawing,
    view: GameView,
    title: String,
    /// The rules in force, in paragraphs that these headings name.
    summary: Vec<String>,
    headings: Vec<&'static str>,
    settings: BTreeMap<&'static str, String>,
    boards: Vec<String>,
    sizes: Vec<u8>,
    handicap: u32,
    most_handicap: usize,
    has_long_turns: bool,
    has_problems: bool,
    levels: u8,
    ranks: Vec<Rank>,
}

impl StartRequest {
    /// Someone who has filled in a field has typed no rules string, so its faults are told without that syntax.
    fn rules(&self) -> Result<Rules, CallError> {
        let board = self.changes.get("board").map(|board| Shape::parse(board, false));
        if let Some(Err(ShapeError::Size { wanted, .. })) = board {
            return Err(CallError(format!("this board needs {wanted}")));
        }
        let changes =
            self.changes.iter().map(|(key, value)| format!(" {key}=\"{}\"", value.replace('"', "'")));
        let text = self.rules.clone() + &changes.collect::<String>();
        Rules::parse_without_files(&text).map_err(|error| match error {
            RulesError::Value { key, wanted, .. } if self.changes.contains_key(key) => {
                CallError(format!("{key} must be {wanted}"))
            }
            RulesError::Conflict { settings, reason } => {
                let keys: Vec<_> =
                    settings.split(' ').filter_map(|word| Some(word.split_once('=')?.0)).collect();
                let advice =
                    if keys.is_empty() { String::new() } else { format!(". Change {}", keys.join(" or ")) };
                CallError(format!("{reason}{advice}"))
            }
            other => other.into(),
        })
    }
}

pub fn start(request: &StartRequest) -> Result<StartView, CallError> {
    let rules = request.rules()?;
    request.clock.as_deref().map(clock::control).transpose()?;
    let mut game = Game::new(rules.clone())?;
    let takes_handicap = game.setup().stones.is_empty() && rules.players == 2 && !rules.pie;
    let points = |stones| fixed_handicap(game.topology(), stones).filter(|_| takes_handicap);
    let most_handicap = (2..=9).rfind(|&stones| points(stones).is_some()).unwrap_or(0);
    if let Some(points) = points(request.handicap.min(most_handicap)) {
        game.set_handicap(&points)?;
    }
    let title = gallery::title(rules.preset)? + if rules.are_changed() { ", modified" } else { "" };
    let (headings, summary) = rules.describe(game.setup().handicap.max(request.placed)).into_iter().unzip();
    Ok(StartView {
        game: GameLine::start_of(&game),
        drawing: Drawing::of(&game),
        view: GameView::at_start(&game),
        title,
        summary,
        settings: KEYS.iter().map(|key| (key.name, key.value(&rules))).collect(),
        boards: boards(&rules),
        sizes: sizes(&rules),
        headings,
        handicap: game.setup().handicap,
        most_handicap,
        has_long_turns: rules.has_long_turns(),
        has_problems: Problem::new(game.state()).is_ok(),
        levels: STRONGEST_LEVEL,
        ranks: Rank::all().collect(),
    })
}

/// One board of each kind that suits the rules. The present kind keeps its present size.
fn boards(rules: &Rules) -> Vec<String> {
    let present = rules.board.to_string();
    let is_present_kind = |usual: &str| usual.split(':').next() == present.split(':').next();
    let is_suitable = |text: &&str| Shape::parse(text, false).is_ok_and(|board| suits(rules, board));
    let boards = USUAL_BOARDS.into_iter().map(|usual| if is_present_kind(usual) { &present } else { usual });
    boards.filter(is_suitable).map(str::to_owned).collect()
}

/// The usual sides that suit the rules, if the board is a plain grid.
fn sizes(rules: &Rules) -> Vec<u8> {
    let is_grid = matches!(rules.board, Shape::Square { height: 2.., .. });
    let is_suitable = |&side: &u8| is_grid && suits(rules, Shape::Square { width: side, height: side });
    USUAL_SIDES.into_iter().filter(is_suitable).collect()
}

fn suits(rules: &Rules, board: Shape) -> bool {
    Rules { board, ..rules.clone() }.validate().is_ok()
}
