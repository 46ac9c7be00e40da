//! What a client has asked to have analysed.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::board::{self, Played};
use super::fields::{Fault, Fields};
use crate::engine::{Engine, Options, SettingError};
use crate::game::Game;
use crate::network::AnyNetwork;
use crate::search::Restriction;

/// The visits of a query that nothing else limits.
const USUAL_VISITS: u64 = 500;
/// Ogatak asks for a 29x29 board under this id, and takes an answer to mean that the build is a slow one.
const SIZE_PROBE: &str = "test_bs29";
/// Fields that stand for the setting of the same name.
const SETTINGS: [&str; 4] = ["maxVisits", "analysisPVLen", "rootFpuReductionMax", "rootPolicyTemperature"];

/// What a reply is to hold beside its figures.
pub struct Wishes {
    pub policy: bool,
    pub variation_visits: bool,
    pub no_result: bool,
    /// The mean and the deviation.
    pub owners: [bool; 2],
    pub moves_owners: [bool; 2],
}

pub struct Query {
    pub id: String,
    pub played: Played,
    pub player: Option<AnyNetwork>,
    pub options: Options,
    pub restrictions: Vec<Restriction>,
    pub wishes: Wishes,
    /// When the first report during the search is due, and the time from one to the next.
    pub reports: Option<(Duration, Duration)>,
}

/// A position of a query, by the number of moves before it.
#[derive(Clone, Copy)]
pub struct Turn {
    pub number: usize,
    pub priority: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed<'a> {
    player: &'a str,
    #[serde(borrow)]
    moves: Vec<&'a str>,
    until_depth: usize,
}

impl Query {
    /// Also gives its turns, and warnings.
    pub fn read(
        id: &str,
        fields: &mut Fields,
        engine: &Engine,
    ) -> Result<(Self, Vec<Turn>, Vec<Fault>), Fault> {
        if id == SIZE_PROBE {
            return Err(Fault::new(
                "boardXSize",
                "The size probe is refused: kalpa is as fast on every size of board",
            ));
        }
        let ((played, game), mut warnings) = (Played::read(fields)?, Vec::new());
        let (turns, player) = (turns(fields, played.moves.len())?, engine.player_for(&played.rules));
        let mut options = options(fields, &engine.options, &mut warnings)?;
        let heeds = matches!(&player, Some(AnyNetwork::Grid(network)) if network.heeds_doublings());
        if options.tuning.manner.doublings != 0.0 && !heeds {
            warnings.push(Fault::new(
                "overrideSettings",
                "playoutDoublingAdvantage needs one of KataGo's networks",
            ));
        }
        let mut wishes = Wishes {
            policy: fields.switch("includePolicy")?,
            variation_visits: fields.switch("includePVVisits")?,
            no_result: fields.switch("includeNoResultValue")?,
            owners: [fields.switch("includeOwnership")?, fields.switch("includeOwnershipStdev")?],
            moves_owners: [
                fields.switch("includeMovesOwnership")?,
                fields.switch("includeMovesOwnershipStdev")?,
            ],
        };
        let mut keeps_owners = wishes.owners[1] || wishes.moves_owners.contains(&true);
        if played.rules.players > 2 {
            if std::mem::take(&mut keeps_owners) {
                warnings.push(Fault::new("rules", "With three colours, only the root's ownership is given"));
            }
            (wishes.owners[1], wishes.moves_owners, options.tuning.side) = (false, [false; 2], None);
        }
        options.tuning.manner.keeps_owners = keeps_owners;
        let mut time =
            |field| Ok(fields.within(field, "a number", 0.001..=1e6)?.map(Duration::from_secs_f64));
        let (first, every) = (time("firstReportDuringSearchAfter")?, time("reportDuringSearchEvery")?);
        let reports = first.or(every).map(|first| (first, every.unwrap_or(Duration::MAX)));
        let restrictions = restrictions(fields, &game)?;
        Ok((
            Self { id: id.to_owned(), played, player, options, restrictions, wishes, reports },
            turns,
            warnings,
        ))
    }

    pub fn visits(&self) -> u64 {
        self.options.visits.unwrap_or(if self.options.seconds.is_some() { u64::MAX } else { USUAL_VISITS })
    }

    /// Roughly what it takes while it waits.
    pub fn bytes(&self) -> usize {
        let listed = self.restrictions.iter().map(|rule| size_of_val(rule) + size_of_val(&rule.actions[..]));
        size_of::<Self>() + self.id.len() + self.played.bytes() + listed.sum::<usize>() + 200
    }
}

fn turns(fields: &mut Fields, moves: usize) -> Result<Vec<Turn>, Fault> {
    let numbers: Option<Vec<usize>> = fields.get("analyzeTurns", "an array of turn numbers")?;
    if let Some(number) = numbers.iter().flatten().find(|&&number| number > moves) {
        return Err(Fault::new("analyzeTurns", format!("Invalid turn number: {number}")));
    }
    let (each, all) = (
        fields.get::<Vec<i64>>("priorities", "an array of integers")?,
        fields.get("priority", "an integer")?,
    );
    match (&each, &numbers) {
        (Some(each), Some(numbers)) if each.len() == numbers.len() && all.is_none() => {}
        (Some(_), _) if all.is_some() => {
            return Err(Fault::new("priority", "Cannot be given with priorities"));
        }
        (Some(_), _) => {
            return Err(Fault::new("priorities", "Must have one priority for each of analyzeTurns"));
        }
        (None, _) => {}
    }
    let turn =
        |(at, number)| Turn { number, priority: each.as_ref().map_or(all.unwrap_or(0), |each| each[at]) };
    let mut turns: Vec<Turn> = numbers.unwrap_or(vec![moves]).into_iter().enumerate().map(turn).collect();
    turns.sort_by_key(|turn| turn.number);
    turns.dedup_by_key(|turn| turn.number);
    Ok(turns)
}

fn options(fields: &mut Fields, usual: &Options, warnings: &mut Vec<Fault>) -> Result<Options, Fault> {
    const FIELD: &str = "overrideSettings";
    let (mut options, mut unknown) = (usual.clone(), Vec::new());
    for (name, value) in fields.get::<Map<String, Value>>(FIELD, "an object")?.unwrap_or_default() {
        // The threads belong to all queries.
        let tuned = if name == "numSearchThreads" {
            Err(SettingError::Unknown)
        } else {
            options.tune_by_json(&name, &value)
        };
        match tuned {
            Ok(()) if name == "antiMirror" && !options.tuning.ignores_mirror => {
                warnings.push(Fault::new(FIELD, "antiMirror is ignored: it changes play, and not analysis"))
            }
            Ok(()) => {}
            Err(SettingError::Unknown) => unknown.push(name),
            Err(cause) => return Err(Fault::new(FIELD, format!("Could not set {name}: {cause}"))),
        }
    }
    if !unknown.is_empty() {
        warnings.push(Fault::new(FIELD, format!("Unknown config params: {}", unknown.join(","))));
    }
    for name in SETTINGS {
        if let Some(number) = fields.get::<serde_json::Number>(name, "a number")? {
            options
                .tune(name, &number.to_string())
                .map_err(|cause| Fault::new(name, format!("Could not set it: {cause}")))?;
        }
    }
    Ok(options)
}

fn restrictions(fields: &mut Fields, game: &Game) -> Result<Vec<Restriction>, Fault> {
    const WANTED: &str = "an array of objects with player, moves and untilDepth";
    let (avoided, allowed) =
        (fields.get::<Vec<Listed>>("avoidMoves", WANTED)?, fields.get("allowMoves", WANTED)?);
    let (field, lists) = match (avoided, allowed) {
        (Some(_), Some(_)) => return Err(Fault::new("allowMoves", "Cannot be given with avoidMoves")),
        (None, Some(lists)) => ("allowMoves", lists),
        (lists, None) => ("avoidMoves", lists.unwrap_or_default()),
    };
    let mut restrictions: Vec<Restriction> = Vec::new();
    for Listed { player, moves, until_depth: plies } in lists {
        let (colour, allow) = (board::player(player, field, game)?, field == "allowMoves");
        if plies == 0 {
            return Err(Fault::new("untilDepth", "Must be a positive integer"));
        }
        if allow && restrictions.iter().any(|earlier| earlier.colour == colour) {
            return Err(Fault::new(field, "Must have one entry at most for each player"));
        }
        let actions = moves.iter().map(|text| board::action(text, "moves", game.topology()));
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
