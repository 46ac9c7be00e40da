//! A match's results on disk: JSON Lines, a header and then one line a game.
//!
//! Lines are only ever appended, so an interruption can spoil nothing but the last one.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::handicap::Handicap;
use crate::files::{self, OutputError, OutputFile};

const FORMAT: &str = "kalpa-match";
/// Version 2 adds handicaps. Version 1 is read as a match with none.
const VERSION: u32 = 2;
const MAX_RESULTS_BYTES: u64 = 256 << 20;

/// Everything that makes games part of one match. The number of games is free to grow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conditions {
    /// The command lines of the first, second and perhaps third player.
    pub players: Vec<String>,
    pub rules: String,
    pub clock: Option<String>,
    pub lag_ms: u64,
    pub move_limit: usize,
    pub opening_moves: usize,
    /// A fingerprint of the file of openings, if there is one.
    pub openings: Option<String>,
    pub seed: u64,
    pub handicap: Option<Handicap>,
}

impl Conditions {
    /// A round plays one opening in every order of the players.
    pub fn games_per_round(&self) -> usize {
        seatings(self.players.len(), self.handicap).len()
    }
}

/// Which player has each colour, in each game of a round.
pub fn seatings(players: usize, handicap: Option<Handicap>) -> &'static [[usize; 3]] {
    match (players, handicap) {
        (_, Some(Handicap { alternate: false, .. })) => &[[0, 1, 2]],
        (2, _) => &[[0, 1, 2], [1, 0, 2]],
        _ => &[[0, 1, 2], [2, 0, 1], [1, 2, 0], [0, 2, 1], [1, 0, 2], [2, 1, 0]],
    }
}

#[derive(Serialize, Deserialize)]
struct ResultsHeader {
    format: String,
    version: u32,
    #[serde(flatten)]
    conditions: serde_json::Value,
}

/// Why a player left a game before its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ForfeitKind {
    Resignation,
    Time,
    /// It exited, hung, or stopped speaking GTP.
    Crash,
    IllegalMove,
    /// It would not accept another player's legal move.
    RefusedMove,
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchEnding {
    /// By the rules: a count, a connection, a draw by repetition.
    Played,
    /// The same, but the players named different dead stones and the referee chose.
    Arbitrated,
    /// All players but one resigned or forfeited.
    #[serde(rename = "exit")]
    Forfeit,
    /// Unfinished, so its points are left out of the score, whatever the file gives.
    MoveLimit,
    NoResult,
}

/// One player's result in a game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayerResult {
    /// Its colour at the end, which `swap` may have changed.
    pub colour: String,
    /// 1 for a win, 0 for a loss, and a share for a draw.
    pub points: f64,
    pub moves: usize,
    pub seconds: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit: Option<ForfeitKind>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

/// One finished game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameResult {
    /// Counted from 1. It fixes the colours and the opening.
    pub game: usize,
    /// As SGF writes it.
    pub result: String,
    pub ending: MatchEnding,
    /// A hash of the moves, which shows up games that are played twice.
    pub fingerprint: String,
    /// The name of its SGF file, if the usual one was taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub record: Option<String>,
    /// In the order of [`Conditions::players`].
    pub players: Vec<PlayerResult>,
}

/// The games of one match, from any number of files.
#[derive(Debug)]
pub struct Results {
    pub conditions: Conditions,
    pub games: BTreeMap<usize, GameResult>,
}

/// Results cannot be read, written or combined.
#[derive(Debug, thiserror::Error)]
pub enum ResultsError {
    #[error("{}: {reason}", path.display())]
    Unusable { path: PathBuf, reason: String },
    #[error(transparent)]
    Output(#[from] OutputError),
}

fn error(path: &Path, reason: impl ToString) -> ResultsError {
    ResultsError::Unusable { path: path.to_owned(), reason: reason.to_string() }
}

impl Results {
    /// Combines results files and the ones in folders. A game that is in two of them counts once.
    pub fn merge(paths: &[PathBuf]) -> Result<Option<Results>, ResultsError> {
        let mut merged: Option<Results> = None;
        for path in paths {
            for file in results_files(path).map_err(|cause| error(path, cause))? {
                let text = files::read_text(&file, MAX_RESULTS_BYTES).map_err(|cause| error(&file, cause))?;
                let Some(part) = parse(&text).map_err(|reason| error(&file, reason))? else { continue };
                match &mut merged {
                    None => merged = Some(part),
                    Some(merged) => merged.absorb(part).map_err(|reason| error(&file, reason))?,
                }
            }
        }
        Ok(merged)
    }

    fn absorb(&mut self, other: Results) -> Result<(), String> {
        if self.conditions != other.conditions {
            let [ours, theirs] = [&self.conditions, &other.conditions].map(|side| serde_json::json!(side));
            let fields = ours.as_object().into_iter().flatten().filter(|(key, value)| theirs[key] != **value);
            let fields: Vec<_> =
                fields.map(|(key, value)| format!("{key} is {}, not {value}", theirs[key])).collect();
            return Err(format!("these results are of another match: {}", fields.join("; ")));
        }
        for (number, game) in other.games {
            self.games.entry(number).or_insert(game);
        }
        Ok(())
    }
}

fn results_files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    found.retain(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("results") && name.ends_with(".jsonl")
    });
    found.sort();
    Ok(found)
}

/// Files joined end to end are read too. An unfinished last line is an interrupted write, and ignored.
/// That cannot happen to the first line, which is written in one step.
fn parse(text: &str) -> Result<Option<Results>, String> {
    let mut results: Option<Results> = None;
    for (number, line) in (1..).zip(text.split_inclusive('\n')).filter(|(_, line)| !line.trim().is_empty()) {
        let damaged = |cause: serde_json::Error| format!("line {number} is not a match's result: {cause}");
        let value: serde_json::Value = match serde_json::from_str(line) {
            Err(cause) if cause.is_eof() && !line.ends_with('\n') && results.is_some() => break,
            value => value.map_err(damaged)?,
        };
        match &mut results {
            Some(results) if value.get("format").is_none() => {
                let game: GameResult = serde_json::from_value(value).map_err(damaged)?;
                let in_range = game.players.iter().all(|part| (0.0..=1.0).contains(&part.points));
                if game.players.len() != results.conditions.players.len() || !in_range || game.game == 0 {
                    return Err(format!("line {number} does not fit the match's players"));
                }
                results.games.entry(game.game).or_insert(game);
            }
            _ => {
                let header: ResultsHeader = serde_json::from_value(value).map_err(damaged)?;
                if header.format != FORMAT || !(1..=VERSION).contains(&header.version) {
                    let ResultsHeader { format, version, .. } = header;
                    return Err(format!(
                        "the format is {format} {version}; this kalpa reads {FORMAT} 1 to {VERSION}"
                    ));
                }
                let conditions: Conditions = serde_json::from_value(header.conditions).map_err(damaged)?;
                if !(2..=3).contains(&conditions.players.len()) {
                    return Err(format!("line {number} names neither two nor three players"));
                }
                let part = Results { conditions, games: BTreeMap::new() };
                match &mut results {
                    None => results = Some(part),
                    Some(results) => results.absorb(part)?,
                }
            }
        }
    }
    Ok(results)
}

/// A results file open for more games, and locked against a second writer.
pub struct ResultsFile {
    output: OutputFile,
    /// Its games, and those of the other results files in its folder.
    pub results: Results,
    /// The file held nothing before.
    is_new: bool,
    /// The folder held results of this match already.
    pub is_resumed: bool,
}

impl ResultsFile {
    /// Opens or creates `name` in `folder`, which must hold no results of another match.
    pub fn open(folder: &Path, name: &str, conditions: Conditions) -> Result<ResultsFile, ResultsError> {
        let path = folder.join(name);
        files::prepare_folder(folder)?;
        // The merge reads this file with the folder's others, and refuses all that is not of this match.
        let (mut output, _) = OutputFile::claim(&path, &[], false, |_| Ok(()))?;
        let earlier = Results::merge(&[folder.to_owned()])?;
        let (is_new, is_resumed) = (output.is_empty(), earlier.is_some());
        let mut results = Results { conditions, games: BTreeMap::new() };
        earlier.map_or(Ok(()), |earlier| results.absorb(earlier)).map_err(|reason| error(folder, reason))?;

        let text = (!is_new).then(|| files::read_text(&path, MAX_RESULTS_BYTES));
        let mut text = text.transpose().map_err(|cause| error(&path, cause))?.unwrap_or_default();
        let whole_lines = text.rfind('\n').map_or(0, |end| end + 1);
        if serde_json::from_str::<serde_json::Value>(&text[whole_lines..]).is_ok() {
            text.push('\n');
        } else {
            text.truncate(whole_lines);
        }
        if text.trim().is_empty() {
            let conditions = serde_json::json!(results.conditions);
            text = json_line(&ResultsHeader { format: FORMAT.to_owned(), version: VERSION, conditions });
        }
        output.write(text.as_bytes())?;
        Ok(ResultsFile { output, results, is_new, is_resumed })
    }

    /// Closes a file that holds no game, and removes it if it is new. A failure is harmless.
    pub fn discard(mut self) {
        if self.is_new {
            let _ = self.output.remove();
        }
    }

    pub fn append(&mut self, game: GameResult) -> Result<(), ResultsError> {
        self.output.append(json_line(&game).as_bytes())?;
        self.results.games.insert(game.game, game);
        Ok(())
    }
}

fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("results hold only text, numbers and lists") + "\n"
}
