//! `open` and `save`, which know a record only as one line of play. The page uses `save` for a tab that an earlier
//! release stored, and `sheet` and `saving` for all else.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::caller::Caller;
use super::count::stones_among;
use super::engines::EnginePool;
use super::line::GameLine;
use super::{CallError, sheet};
use crate::go::records::{self, Collection, Record, Tree};
use crate::go::rules::{Colour, Rules};
use crate::go::topology::Point;

/// The game information that is carried from an opened record to a saved one.
const FACTS: [&str; 17] =
    ["GN", "EV", "RO", "DT", "PC", "RE", "GC", "BR", "WR", "BT", "WT", "TM", "OT", "SO", "AN", "US", "CP"];

/// What a record holds beside its moves.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Notes {
    names: BTreeMap<Colour, String>,
    facts: Vec<(String, String)>,
    /// By the number of steps before them.
    comments: BTreeMap<usize, String>,
}

#[derive(Serialize)]
pub struct Opened {
    game: GameLine,
    notes: Notes,
    warnings: Vec<String>,
}

/// The main line of a file's first game.
pub fn open(bytes: &[u8]) -> Result<Opened, CallError> {
    let tree = Collection::first(bytes)?;
    let record = Record::from_tree(&tree, &Rules::default(), None)?;
    let Record { game, nodes, .. } = &record;
    let text = |name: &str| tree.root().get(name).filter(|text| !text.trim().is_empty());
    let mut notes = Notes {
        names: sheet::names(&tree, game.rules()),
        facts: FACTS.iter().filter_map(|&name| Some((name.to_owned(), text(name)?))).collect(),
        comments: BTreeMap::new(),
    };
    let mut steps = 0;
    for node in tree.main_line() {
        steps += nodes[steps..].iter().take_while(|&&other| other == node).count();
        if let Some(comment) = tree[node].get("C") {
            let all = notes.comments.entry(steps).or_default();
            *all += if all.is_empty() { "" } else { "\n" };
            *all += &comment;
        }
    }
    Ok(Opened { game: GameLine::of(game)?, notes, warnings: sheet::remarks(&record) })
}

#[derive(Deserialize)]
pub struct SaveRequest {
    game: GameLine,
    #[serde(default)]
    notes: Notes,
    dead: Option<Vec<Point>>,
    resigned: Option<Colour>,
}

pub fn save(request: SaveRequest, engines: &EnginePool, caller: &Caller) -> Result<String, CallError> {
    let (game, notes) = (request.game.replay()?, request.notes);
    let (state, mut tree) = (game.state(), records::to_tree(&game));
    let result = match (request.resigned, request.dead) {
        (Some(loser), _) => Some(format!("{}+R", loser.opponent().initial())),
        _ if !state.is_over() => None,
        (None, Some(dead)) => state.result(&stones_among(state, &dead)?),
        (None, None) => state.result(&engines.lend(&game, caller, |engine| engine.judge(state))?.dead),
    };
    let root = &mut tree[Tree::ROOT];
    if let Some(result) = result {
        root.set("RE", result);
    }
    notes.names.iter().for_each(|(&colour, name)| root.set(records::name_property(colour), name));
    // A result that came with the record stands; the page drops it when play leaves the record.
    for (name, text) in notes.facts.iter().filter(|(name, _)| FACTS.contains(&name.as_str())) {
        root.set(name, text);
    }
    for (steps, node) in tree.main_line().collect::<Vec<_>>().into_iter().enumerate() {
        if let Some(comment) = notes.comments.get(&steps) {
            tree[node].set("C", comment);
        }
    }
    Ok(tree.to_string())
}
