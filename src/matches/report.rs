//! A match's results as a person reads them.

use std::fmt::{self, Display, Formatter};

use rustc_hash::FxHashSet;

use super::handicap::{Handicap, Placement};
use super::results::{Ending, Exit, Part, Results};
use super::statistics::{Evidence, Score, Sprt};

/// What the players are called, in the order of their options.
pub const SEATS: [&str; 3] = ["first", "second", "third"];

/// Results, with the sequential test to apply to them.
pub struct Report<'a> {
    pub results: &'a Results,
    pub sprt: Option<Sprt>,
}

impl Report<'_> {
    fn seats(&self) -> usize {
        self.results.conditions.players.len()
    }

    fn parts(&self, seat: usize) -> impl Iterator<Item = &Part> {
        self.results.games.values().map(move |game| &game.players[seat])
    }

    fn score(&self, seat: usize) -> Score {
        let points = self.parts(seat).fold(0.0, |sum, part| sum + part.points);
        Score { points, games: self.results.games.len(), seats: self.seats() }
    }

    /// Wins, draws and losses.
    fn record(&self, seat: usize) -> [usize; 3] {
        let wins = self.parts(seat).filter(|part| part.points == 1.0).count();
        let losses = self.parts(seat).filter(|part| part.points == 0.0).count();
        [wins, self.results.games.len() - wins - losses, losses]
    }

    /// The first player's points in each round that is complete, in order.
    fn rounds(&self) -> Vec<f64> {
        let length = self.results.conditions.games_per_round();
        let games: Vec<_> = self.results.games.values().collect();
        let rounds = games.chunk_by(|one, next| (one.game - 1) / length == (next.game - 1) / length);
        let complete = rounds.filter(|round| round.len() == length);
        complete.map(|round| round.iter().map(|game| game.players[0].points).sum()).collect()
    }

    /// Where the sequential test of the first player stands.
    pub fn evidence(&self) -> Option<Evidence> {
        Some(self.sprt?.weigh(self.rounds(), self.results.conditions.games_per_round(), self.seats()))
    }

    /// The first player's standing, in a few words.
    pub fn standing(&self) -> String {
        let [wins, draws, losses] = self.record(0);
        let test = self.evidence().map(|evidence| format!(", LLR {:+.2}", evidence.log_likelihood_ratio));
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
                let games = || self.parts(seat).filter(|part| part.colour == *colour);
                format!("{}/{}", games().filter(|part| part.points == 1.0).count(), games().count())
            })?;
        }
        row("draws", &|seat| self.record(seat)[1].to_string())?;
        row("losses", &|seat| self.record(seat)[2].to_string())?;
        for (label, exit) in [
            ("  by resignation", Exit::Resignation),
            ("  on time", Exit::Time),
            ("  by crash", Exit::Crash),
            ("  by illegal move", Exit::IllegalMove),
            ("  by refusing a move", Exit::RefusedMove),
        ] {
            row(label, &|seat| self.parts(seat).filter(|part| part.exit == Some(exit)).count().to_string())?;
        }
        row("seconds a move", &|seat| {
            let moves = self.parts(seat).fold(0.0, |sum, part| sum + part.moves as f64);
            format!("{:.3}", self.parts(seat).fold(0.0, |sum, part| sum + part.seconds) / moves.max(1.0))
        })
    }

    fn notes(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let games = &self.results.games;
        let ended = |ending| games.values().filter(|game| game.ending == ending).count();
        let distinct: FxHashSet<_> = games.values().map(|game| &game.fingerprint).collect();
        for (count, what) in [
            (ended(Ending::Arbitrated), "games whose dead stones the referee chose"),
            (ended(Ending::MoveLimit), "games stopped at the move limit"),
            (ended(Ending::NoResult), "games with no result, counted as draws"),
            (games.len() - distinct.len(), "games that repeat another move for move"),
        ] {
            if count > 0 {
                writeln!(out, "{what}: {count}")?;
            }
        }
        Ok(())
    }
}

impl Display for Report<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let conditions = &self.results.conditions;
        for (seat, player) in SEATS.iter().zip(&conditions.players) {
            writeln!(out, "{seat:<8}{player}")?;
        }
        writeln!(out, "rules   {}", conditions.rules)?;
        if let Some(Handicap { stones, placement, alternate }) = conditions.handicap {
            let placement = if placement == Placement::Fixed { "fixed" } else { "free" };
            writeln!(
                out,
                "stones  {stones}, {placement}, for {}",
                if alternate { "each in turn" } else { "first" }
            )?;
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
        if let (Some(sprt), Some(evidence)) = (self.sprt, self.evidence()) {
            if conditions.games_per_round() == 2 {
                let rounds = self.rounds();
                let count = |points| rounds.iter().filter(|&&round| round == points).count().to_string();
                let counts = [0.0, 0.5, 1.0, 1.5, 2.0].map(count).join(" ");
                writeln!(out, "pairs in which first scores 0, 0.5, 1, 1.5, 2: {counts}")?;
            }
            let verdict = match evidence.accepted {
                Some(which) => format!("H{which} (Elo {:+}) accepted", sprt.elo[which]),
                None => "undecided".to_owned(),
            };
            let [floor, ceiling] = sprt.bounds();
            let Evidence { games, log_likelihood_ratio, .. } = evidence;
            writeln!(
                out,
                "SPRT: {verdict} after {games} games, LLR {log_likelihood_ratio:+.2} (bounds {floor:+.2}, {ceiling:+.2})"
            )?;
        }
        Ok(())
    }
}
