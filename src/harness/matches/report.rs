//! A match's results as a person reads them.

use std::fmt::{self, Display, Formatter};

use rustc_hash::FxHashSet;

use super::handicap::{Handicap, Placement};
use super::results::{ForfeitKind, GameResult, MatchEnding, PlayerResult, Results};
use super::statistics::{MatchScore, Sprt, SprtState};

/// What the players are called, in the order of their options.
pub const SEATS: [&str; 3] = ["first", "second", "third"];

/// A sequential test is given up once this many games in a row have been left out of the score.
const MOST_LEFT_OUT: usize = 100;

/// Results, with the sequential test to apply to them.
pub struct MatchReport<'a> {
    results: &'a Results,
    sprt: Option<Sprt>,
    /// The games that are evidence, in order: those that were finished, and repeat no earlier one.
    scored: Vec<&'a GameResult>,
}

impl<'a> MatchReport<'a> {
    pub fn new(results: &'a Results, sprt: Option<Sprt>) -> Self {
        let mut seen = FxHashSet::default();
        // The same moves with the colours exchanged are another game. Without it, the score would favour one player.
        let is_new = |game: &&'a GameResult| {
            let colours = [0, 1].map(|seat| &game.players[seat].colour);
            seen.insert((&game.fingerprint, &game.result, colours))
        };
        let finished = results.games.values().filter(|game| game.ending != MatchEnding::MoveLimit);
        Self { results, sprt, scored: finished.filter(is_new).collect() }
    }

    fn seats(&self) -> usize {
        self.results.conditions.players.len()
    }

    fn results_of(&self, seat: usize) -> impl Iterator<Item = &PlayerResult> {
        self.scored.iter().map(move |game| &game.players[seat])
    }

    fn score(&self, seat: usize) -> MatchScore {
        let points = self.results_of(seat).fold(0.0, |sum, player| sum + player.points);
        MatchScore { points, games: self.scored.len(), seats: self.seats() }
    }

    /// Wins, draws and losses.
    fn record(&self, seat: usize) -> [usize; 3] {
        let wins = self.results_of(seat).filter(|player| player.points == 1.0).count();
        let losses = self.results_of(seat).filter(|player| player.points == 0.0).count();
        [wins, self.scored.len() - wins - losses, losses]
    }

    /// The first player's points in each round whose games are all scored, in order.
    fn rounds(&self) -> Vec<f64> {
        let length = self.results.conditions.games_per_round();
        let rounds = self.scored.chunk_by(|one, next| (one.game - 1) / length == (next.game - 1) / length);
        let complete = rounds.filter(|round| round.len() == length);
        complete.map(|round| round.iter().map(|game| game.players[0].points).sum()).collect()
    }

    /// Where the sequential test of the first player stands.
    fn sprt_state(&self) -> Option<SprtState> {
        Some(self.sprt?.run(self.rounds(), self.results.conditions.games_per_round(), self.seats()))
    }

    /// Whether the games have stopped giving evidence.
    fn is_stalled(&self) -> bool {
        let last_scored = self.scored.last().map_or(0, |game| game.game);
        self.results.games.range(last_scored.saturating_add(1)..).nth(MOST_LEFT_OUT - 1).is_some()
    }

    /// Whether the sequential test is decided, or given up.
    pub fn is_test_over(&self) -> bool {
        self.sprt_state().is_some_and(|state| state.accepted.is_some() || self.is_stalled())
    }

    /// The first player's standing, in a few words.
    pub fn standing(&self) -> String {
        let [wins, draws, losses] = self.record(0);
        let test = self.sprt_state().map(|state| format!(", LLR {:+.2}", state.log_likelihood_ratio));
        format!("first +{wins} ={draws} -{losses}{}", test.unwrap_or_default())
    }

    fn table(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut row = |label: &str, cell: &dyn Fn(usize) -> String| {
            let cells: String = (0..self.seats()).map(|seat| format!("{:>10}", cell(seat))).collect();
            writeln!(out, "{label:<22}{cells}")
        };
        row("", &|seat| SEATS[seat].to_owned())?;
        row("wins", &|seat| self.record(seat)[0].to_string())?;
        for colour in &["black", "white", "red"][..self.seats()] {
            row(&format!("  as {colour}"), &|seat| {
                let games = || self.results_of(seat).filter(|player| player.colour == *colour);
                format!("{}/{}", games().filter(|player| player.points == 1.0).count(), games().count())
            })?;
        }
        row("draws", &|seat| self.record(seat)[1].to_string())?;
        row("losses", &|seat| self.record(seat)[2].to_string())?;
        for (label, exit) in [
            ("  by resignation", ForfeitKind::Resignation),
            ("  on time", ForfeitKind::Time),
            ("  by crash", ForfeitKind::Crash),
            ("  by illegal move", ForfeitKind::IllegalMove),
            ("  by refusing a move", ForfeitKind::RefusedMove),
        ] {
            row(label, &|seat| {
                self.results_of(seat).filter(|player| player.exit == Some(exit)).count().to_string()
            })?;
        }
        row("seconds a move", &|seat| {
            let parts = || self.results.games.values().map(|game| &game.players[seat]);
            let moves = parts().fold(0.0, |sum, player| sum + player.moves as f64);
            format!("{:.3}", parts().fold(0.0, |sum, player| sum + player.seconds) / moves.max(1.0))
        })
    }

    fn notes(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let games = &self.results.games;
        let ended = |ending| self.scored.iter().filter(|game| game.ending == ending).count();
        let unfinished = games.values().filter(|game| game.ending == MatchEnding::MoveLimit).count();
        let left_out = games.len() - self.scored.len();
        for (count, what) in [
            (ended(MatchEnding::Arbitrated), "games whose dead stones the referee chose"),
            (ended(MatchEnding::NoResult), "games with no result, counted as draws"),
            (left_out, "games left out of the table and the score"),
            (unfinished, "  games stopped at the move limit"),
            (left_out - unfinished, "  games that repeat another move for move"),
        ] {
            if count > 0 {
                writeln!(out, "{what}: {count}")?;
            }
        }
        Ok(())
    }
}

impl Display for MatchReport<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let conditions = &self.results.conditions;
        for (seat, player) in SEATS.iter().zip(&conditions.players) {
            writeln!(out, "{seat:<8}{player}")?;
        }
        writeln!(out, "rules   {}", conditions.rules)?;
        if let Some(Handicap { stones, placement, alternate }) = conditions.handicap {
            let placement = if placement == Placement::Fixed { "fixed" } else { "free" };
            let taker = if alternate { "each in turn" } else { "first" };
            writeln!(out, "stones  {stones}, {placement}, for {taker}")?;
        }
        if let Some(clock) = &conditions.clock {
            writeln!(out, "clock   {clock}, lag {} ms", conditions.lag_ms)?;
        }
        writeln!(out, "games   {}", self.results.games.len())?;
        if self.results.games.is_empty() {
            return Ok(());
        }
        writeln!(out)?;
        self.table(out)?;
        writeln!(out)?;
        self.notes(out)?;
        if self.scored.is_empty() {
            return writeln!(out, "no game was finished, so there is no score");
        }
        // With two players the second's figures only mirror the first's.
        for (seat, name) in SEATS.iter().enumerate().take(if self.seats() == 2 { 1 } else { 3 }) {
            let score = self.score(seat);
            let [low, high] = score.interval();
            let [rate, low, high] = [score.rate(), low, high].map(|rate| (100.0 * rate, score.elo(rate)));
            writeln!(
                out,
                "{name} scores {:.1}% (95% interval {:.1}% to {:.1}%), Elo {:+.0} ({:+.0} to {:+.0})",
                rate.0, low.0, high.0, rate.1, low.1, high.1
            )?;
        }
        if let (Some(sprt), Some(state)) = (self.sprt, self.sprt_state()) {
            if conditions.games_per_round() == 2 {
                let rounds = self.rounds();
                let count = |points| rounds.iter().filter(|&&round| round == points).count().to_string();
                let counts = [0.0, 0.5, 1.0, 1.5, 2.0].map(count).join(" ");
                writeln!(out, "pairs in which first scores 0, 0.5, 1, 1.5, 2: {counts}")?;
            }
            let verdict = match state.accepted {
                Some(which) => format!("H{which} (Elo {:+}) accepted", sprt.elo[which]),
                None if self.is_stalled() => "given up for lack of new games".to_owned(),
                None => "undecided".to_owned(),
            };
            let [floor, ceiling] = sprt.bounds();
            let SprtState { games, log_likelihood_ratio, .. } = state;
            writeln!(
                out,
                "SPRT: {verdict} after {games} games, LLR {log_likelihood_ratio:+.2} (bounds {floor:+.2}, {ceiling:+.2})"
            )?;
        }
        Ok(())
    }
}
