//! What a client has asked to have analysed.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::fields::{FieldError, QueryFields};
use super::game::{self, QueryGame};
use crate::engine::{Engine, Options, ParamError};
use crate::go::game::Game;
use crate::network::{AnyNetwork, HumanNetwork, HumanProfile};
use crate::search::Restriction;

/// The visits of a query that nothing else limits.
const DEFAULT_VISITS: u64 = 500;
/// Ogatak asks for a 29x29 board under this id, and takes an answer to mean that the build is a slow one.
const SIZE_PROBE: &str = "test_bs29";
/// Fields that stand for the setting of the same name.
const SETTINGS: [&str; 4] = ["maxVisits", "analysisPVLen", "rootFpuReductionMax", "rootPolicyTemperature"];

/// The optional parts of a reply: KataGo's `include...` fields.
pub struct Includes {
    pub policy: bool,
    pub pv_visits: bool,
    pub no_result: bool,
    /// Whether to give the mean, and whether the standard deviation.
    pub ownership: [bool; 2],
    pub moves_ownership: [bool; 2],
}

pub struct Query {
    pub id: String,
    pub game: QueryGame,
    pub network: Option<AnyNetwork>,
    pub human: Option<(Arc<HumanNetwork>, HumanProfile)>,
    pub options: Options,
    pub restrictions: Vec<Restriction>,
    pub includes: Includes,
    /// When the first report during the search is due, and the time from one to the next.
    pub reports: Option<(Duration, Duration)>,
}

/// A position of a query, by the number of moves before it.
#[derive(Clone, Copy)]
pub struct QueryTurn {
    pub number: usize,
    pub priority: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedMoves<'a> {
    player: &'a str,
    #[serde(borrow)]
    moves: Vec<&'a str>,
    until_depth: usize,
}

impl Query {
    /// Also returns the turns to analyse, and any warnings.
    pub fn read(
        id: &str,
        fields: &mut QueryFields,
        engine: &Engine,
    ) -> Result<(Self, Vec<QueryTurn>, Vec<FieldError>), FieldError> {
        if id == SIZE_PROBE {
            return Err(FieldError::new(
                "boardXSize",
                "The size probe is refused: kalpa is as fast on every size of board",
            ));
        }
        let ((query_game, game), mut warnings) = (QueryGame::read(fields)?, Vec::new());
        let (turns, network) = (turns(fields, query_game.moves.len())?, engine.player_for(&query_game.rules));
        let mut options = options(fields, &engine.options, &mut warnings)?;
        let human = engine
            .human_for(&options.params.human)
            .map_err(|cause| FieldError::new("overrideSettings", cause))?;
        let is_supported =
            matches!(&network, Some(AnyNetwork::KataGo(network)) if network.supports_doubling());
        if options.params.search.playout_doubling != 0.0 && !is_supported {
            warnings.push(FieldError::new(
                "overrideSettings",
                "playoutDoublingAdvantage needs one of KataGo's networks",
            ));
        }
        let mut includes = Includes {
            policy: fields.flag("includePolicy")?,
            pv_visits: fields.flag("includePVVisits")?,
            no_result: fields.flag("includeNoResultValue")?,
            ownership: [fields.flag("includeOwnership")?, fields.flag("includeOwnershipStdev")?],
            moves_ownership: [
                fields.flag("includeMovesOwnership")?,
                fields.flag("includeMovesOwnershipStdev")?,
            ],
        };
        let mut keeps_owners = includes.ownership[1] || includes.moves_ownership.contains(&true);
        if query_game.rules.players > 2 {
            if std::mem::take(&mut keeps_owners) {
                warnings
                    .push(FieldError::new("rules", "With three colours, only the root's ownership is given"));
            }
            (includes.ownership[1], includes.moves_ownership, options.params.side) =
                (false, [false; 2], None);
        }
        options.params.search.keeps_ownership = keeps_owners;
        let mut time =
            |field| Ok(fields.within(field, "a number", 0.001..=1e6)?.map(Duration::from_secs_f64));
        let (first, every) = (time("firstReportDuringSearchAfter")?, time("reportDuringSearchEvery")?);
        let reports = first.or(every).map(|first| (first, every.unwrap_or(Duration::MAX)));
        let restrictions = restrictions(fields, &game)?;
        Ok((
            Self {
                id: id.to_owned(),
                game: query_game,
                network,
                human,
                options,
                restrictions,
                includes,
                reports,
            },
            turns,
            warnings,
        ))
    }

    pub fn visits(&self) -> u64 {
        self.options.visits.unwrap_or(if self.options.seconds.is_some() { u64::MAX } else { DEFAULT_VISITS })
    }

    /// Roughly the memory that it takes while it waits.
    pub fn bytes(&self) -> usize {
        let listed = self.restrictions.iter().map(|rule| size_of_val(rule) + size_of_val(&rule.actions[..]));
        size_of::<Self>() + self.id.len() + self.game.bytes() + listed.sum::<usize>() + 200
    }
}

fn turns(fields: &mut QueryFields, moves: usize) -> Result<Vec<QueryTurn>, FieldError> {
    let numbers: Option<Vec<usize>> = fields.get("analyzeTurns", "an array of turn numbers")?;
    if let Some(number) = numbers.iter().flatten().find(|&&number| number > moves) {
        return Err(FieldError::new("analyzeTurns", format!("Invalid turn number: {number}")));
    }
    let (each, all) = (
        fields.get::<Vec<i64>>("priorities", "an array of integers")?,
        fields.get("priority", "an integer")?,
    );
    match (&each, &numbers) {
        (Some(each), Some(numbers)) if each.len() == numbers.len() && all.is_none() => {}
        (Some(_), _) if all.is_some() => {
            return Err(FieldError::new("priority", "Cannot be given with priorities"));
        }
        (Some(_), _) => {
            return Err(FieldError::new("priorities", "Must have one priority for each of analyzeTurns"));
        }
        (None, _) => {}
    }
    let turn = |(at, number)| QueryTurn {
        number,
        priority: each.as_ref().map_or(all.unwrap_or(0), |each| each[at]),
    };
    let mut turns: Vec<QueryTurn> =
        numbers.unwrap_or(vec![moves]).into_iter().enumerate().map(turn).collect();
    turns.sort_by_key(|turn| turn.number);
    turns.dedup_by_key(|turn| turn.number);
    Ok(turns)
}

fn options(
    fields: &mut QueryFields,
    defaults: &Options,
    warnings: &mut Vec<FieldError>,
) -> Result<Options, FieldError> {
    const FIELD: &str = "overrideSettings";
    let (mut options, mut unknown) = (defaults.clone(), Vec::new());
    for (name, value) in fields.get::<Map<String, Value>>(FIELD, "an object")?.unwrap_or_default() {
        // The threads belong to all queries.
        let tuned = if name == "numSearchThreads" {
            Err(ParamError::Unknown)
        } else {
            options.set_param_json(&name, &value)
        };
        match tuned {
            Ok(()) => {}
            Err(ParamError::Unknown) => unknown.push(name),
            Err(cause) => return Err(FieldError::new(FIELD, format!("Could not set {name}: {cause}"))),
        }
    }
    if !unknown.is_empty() {
        warnings.push(FieldError::new(FIELD, format!("Unknown config params: {}", unknown.join(","))));
    }
    for name in SETTINGS {
        if let Some(number) = fields.get::<serde_json::Number>(name, "a number")? {
            options
                .set_param(name, &number.to_string())
                .map_err(|cause| FieldError::new(name, format!("Could not set it: {cause}")))?;
        }
    }
    Ok(options)
}

fn restrictions(fields: &mut QueryFields, game: &Game) -> Result<Vec<Restriction>, FieldError> {
    const WANTED: &str = "an array of objects with player, moves and untilDepth";
    let (avoided, allowed) =
        (fields.get::<Vec<ListedMoves>>("avoidMoves", WANTED)?, fields.get("allowMoves", WANTED)?);
    let (field, lists) = match (avoided, allowed) {
        (Some(_), Some(_)) => return Err(FieldError::new("allowMoves", "Cannot be given with avoidMoves")),
        (None, Some(lists)) => ("allowMoves", lists),
        (lists, None) => ("avoidMoves", lists.unwrap_or_default()),
    };
    let mut restrictions: Vec<Restriction> = Vec::new();
    for ListedMoves { player, moves, until_depth: plies } in lists {
        let (colour, allow) = (game::player(player, field, game)?, field == "allowMoves");
        if plies == 0 {
            return Err(FieldError::new("untilDepth", "Must be a positive integer"));
        }
        if allow && restrictions.iter().any(|earlier| earlier.colour == colour) {
            return Err(FieldError::new(field, "Must have one entry at most for each player"));
        }
        let actions = moves.iter().map(|text| game::action(text, "moves", game.topology()));
        let mut actions = actions.collect::<Result<Vec<_>, _>>()?;
        // A search looks through every list at every step, so repeats must not lengthen them.
        if let Some(at) =
            restrictions.iter().position(|earlier| (earlier.colour, earlier.plies) == (colour, plies))
        {
            actions.append(&mut restrictions.swap_remove(at).actions);
        }
        actions.sort_unstable();
        actions.dedup();
        restrictions.push(Restriction { colour, actions, allow, plies });
    }
    Ok(restrictions)
}
