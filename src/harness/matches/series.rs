//! A whole match: which games are still to play, and the threads that play them.

use std::path::Path;
use std::str::FromStr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::match_game::{MatchFormat, MatchGame};
use super::openings::{OpeningBook, opening};
use super::player::{MatchPlayer, PlayerSpec};
use super::report::MatchReport;
use super::results::{Conditions, GameResult, ResultsFile, seatings};
use super::statistics::Sprt;
use crate::files;

/// One of several equal parts of a match, written `I/N`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MatchShard {
    /// From 1.
    index: usize,
    count: usize,
}

impl FromStr for MatchShard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<MatchShard, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(MatchShard { index, count }),
            _ => Err("expected I/N, with I from 1 to N"),
        }
    }
}

impl MatchShard {
    /// Each shard has a file of its own, so that all can share a folder.
    pub fn file_name(&self) -> String {
        match self.count {
            1 => "results.jsonl".to_owned(),
            count => format!("results-{}-of-{count}.jsonl", self.index),
        }
    }
}

/// What the record of a game is called, if that name is free.
fn usual_name(game: usize) -> String {
    format!("game-{game:04}.sgf")
}

/// A match, ready to play.
pub struct Match {
    pub players: Vec<PlayerSpec>,
    pub format: MatchFormat,
    pub book: Option<OpeningBook>,
    pub opening_moves: usize,
    pub games: usize,
    pub shard: MatchShard,
    pub sprt: Option<Sprt>,
    pub jobs: usize,
    pub timeout: Duration,
}

/// Called after each game, with the results so far.
pub type GameObserver<'a> = &'a (dyn Fn(&GameResult, &MatchReport) + Sync);

impl Match {
    pub fn conditions(&self) -> Conditions {
        let MatchFormat { start, handicap, time_control, lag, move_limit, seed } = &self.format;
        Conditions {
            players: self.players.iter().map(|spec| spec.text.clone()).collect(),
            rules: start.rules().self_contained().to_string(),
            clock: time_control.map(|control| control.to_string()),
            lag_ms: lag.as_millis() as u64,
            move_limit: *move_limit,
            opening_moves: self.opening_moves,
            openings: self.book.as_ref().map(|book| book.fingerprint(start)),
            seed: *seed,
            handicap: *handicap,
        }
    }

    /// Counted from 0.
    fn round(&self, game: usize) -> usize {
        (game - 1) / seatings(self.players.len(), self.format.handicap).len()
    }

    /// This shard's games. It gets whole rounds, so that its own results are fair.
    pub fn own_games(&self) -> impl Iterator<Item = usize> + Send {
        (1..=self.games).filter(|&game| self.round(game) % self.shard.count == self.shard.index - 1)
    }

    /// Plays the games that `file` lacks, until they run out, the test is over or `stop` is set.
    ///
    /// # Errors
    ///
    /// A new match would mix its records with others, a player could not be readied, or a game could not be
    /// saved.
    pub fn play(
        &self,
        folder: &Path,
        file: &mut ResultsFile,
        stop: &AtomicBool,
        observer: GameObserver,
    ) -> Result<(), String> {
        let mut paths = self.own_games().map(|game| folder.join(usual_name(game)));
        if !file.is_resumed
            && let Some(path) = paths.find(|path| path.symlink_metadata().is_ok())
        {
            return Err(format!("{} exists, and is not of this match: use another folder", path.display()));
        }
        let shared = Mutex::new((file, self.own_games()));
        let lock = || shared.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let next_game = || {
            let (file, games) = &mut *lock();
            let is_over = self.sprt.is_some() && MatchReport::new(&file.results, self.sprt).is_test_over();
            // A late result can undo a decision, so a decision must not take a game from the iterator.
            if is_over { None } else { games.find(|game| !file.results.games.contains_key(game)) }
        };
        let work = || -> Result<(), String> {
            let mut players: Vec<_> =
                self.players.iter().map(|spec| MatchPlayer::new(spec, self.timeout, stop)).collect();
            while let Some(number) = next_game().filter(|_| !stop.load(Ordering::Relaxed)) {
                let referee = MatchGame::ready(&self.format, number, &mut players)?;
                let (book, seed) = (self.book.as_ref(), self.format.seed);
                let opening = opening(referee.game(), book, self.opening_moves, seed, self.round(number));
                let Some((mut result, record)) = referee.play(&opening, stop) else { break };
                // The record goes first: a game that has a result always has its record too. One that is left
                // without a result serves again, if the game comes out the same.
                let usual = folder.join(usual_name(number));
                let path = files::add_file(files::numbered(&usual), record.to_string().as_bytes())
                    .map_err(|error| error.to_string())?;
                if path != usual {
                    let name = path.file_name().unwrap_or_default().display().to_string();
                    log::warn!("{} is taken, so game {number} is saved as {name}", usual_name(number));
                    result.record = Some(name);
                }
                let (file, _) = &mut *lock();
                file.append(result.clone()).map_err(|error| error.to_string())?;
                observer(&result, &MatchReport::new(&file.results, self.sprt));
            }
            Ok(())
        };
        // An error after `stop` is only its consequence.
        let worker = || work().err().filter(|_| !stop.swap(true, Ordering::Relaxed));
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..self.jobs).map(|_| scope.spawn(worker)).collect();
            let mut errors =
                workers.into_iter().map(|worker| worker.join().expect("a referee does not panic"));
            errors.find_map(|error| error).map_or(Ok(()), Err)
        })
    }
}
