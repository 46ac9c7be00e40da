//! What the games have shown, as figures with their intervals.

use std::fmt;

use rustc_hash::FxHashSet;
use serde_json::{Map, Value, json};

use super::exact::Solution;
use super::komi::KomiFit;
use crate::engine::Engine;
use crate::go::rules::Rules;
use crate::harness::matches::statistics::{MatchScore, median, median_interval};

pub struct PlayedGame {
    pub komi: f64,
    /// Each player's share of the win. Outside a doubling, the players are in the order of the colours that they began with.
    pub points: Vec<f64>,
    /// With the komi, if there was a count.
    pub black_margin: Option<f64>,
    pub winning_margin: Option<f64>,
    pub moves: u32,
    /// A game that is void, or was cut off, counts as a draw.
    pub is_finished: bool,
    /// A hash of its actions.
    pub line: u64,
}

/// The running totals.
pub struct Findings {
    rules: Rules,
    evaluator: String,
    visits: u64,
    solution: Option<Solution>,
    pub fit: Option<KomiFit>,
    games: usize,
    unfinished: usize,
    lines: FxHashSet<u64>,
    even_games: usize,
    /// Under the rules as given: each player's points, the draws, and each game's margin and length.
    points: Vec<f64>,
    draws: f64,
    margins: Vec<f64>,
    lengths: Vec<f64>,
    doubled: MatchScore,
}

#[derive(Clone, Copy)]
enum Figure {
    Exact(f64),
    /// With its 95% interval, if there are games enough for one.
    Measured(f64, Option<[f64; 2]>),
}

impl Figure {
    fn of_score(score: MatchScore) -> Option<Self> {
        (score.games > 0).then(|| Self::Measured(score.rate(), Some(score.interval())))
    }

    fn of_median(values: &[f64]) -> Option<Self> {
        Some(Self::Measured(median(values)?, median_interval(values)))
    }
}

#[derive(Clone, Copy)]
enum Unit {
    Points,
    Share,
    Whole,
}

impl Unit {
    fn show(self, value: f64) -> String {
        match self {
            _ if value.is_infinite() => format!("{value:+}"),
            Self::Points => format!("{}", (10.0 * value).round() / 10.0 + 0.0),
            Self::Share => format!("{:.0}%", 100.0 * value),
            Self::Whole => format!("{}", value.round() + 0.0),
        }
    }
}

struct Row {
    key: &'static str,
    label: &'static str,
    unit: Unit,
    /// `None` if it does not apply, or no game has been played for it.
    figure: Option<Figure>,
}

pub struct BalanceReport {
    rules: String,
    evaluator: String,
    visits: u64,
    pub games: usize,
    different: usize,
    unfinished: usize,
    rows: Vec<Row>,
}

impl Findings {
    pub fn new(engine: &Engine, visits: u64, solution: Option<Solution>, fit: Option<KomiFit>) -> Self {
        let (rules, seats) = (engine.game.rules().clone(), engine.game.rules().players as usize);
        Self {
            rules,
            evaluator: engine.evaluator_name(),
            visits,
            solution,
            fit,
            games: 0,
            unfinished: 0,
            lines: FxHashSet::default(),
            even_games: 0,
            points: vec![0.0; seats],
            draws: 0.0,
            margins: Vec::new(),
            lengths: Vec::new(),
            doubled: MatchScore { points: 0.0, games: 0, seats },
        }
    }

    fn add(&mut self, game: &PlayedGame) {
        self.games += 1;
        self.unfinished += usize::from(!game.is_finished);
        self.lines.insert(game.line);
    }

    pub fn add_even(&mut self, game: &PlayedGame) {
        self.add(game);
        self.even_games += 1;
        if let Some(fit) = &mut self.fit {
            fit.add_result(game.komi, game.points[0]);
            game.black_margin.inspect(|margin| fit.add_margin(margin + game.komi));
        }
    }

    pub fn add_as_given(&mut self, game: &PlayedGame) {
        self.add(game);
        self.points.iter_mut().zip(&game.points).for_each(|(sum, points)| *sum += points);
        self.draws += f64::from(!game.points.contains(&1.0));
        self.margins.extend(game.winning_margin);
        self.lengths.push(game.moves.into());
        if let Some(fit) = self.fit.as_mut().filter(|_| !self.rules.pie) {
            fit.add_result(game.komi, game.points[0]);
        }
    }

    pub fn add_doubling(&mut self, round: &[PlayedGame]) {
        for game in round {
            self.add(game);
            self.doubled.points += game.points[0];
            self.doubled.games += 1;
        }
    }

    pub fn report(&self) -> BalanceReport {
        let (rules, solution) = (&self.rules, self.solution);
        let share =
            |points: f64| Figure::of_score(MatchScore { points, games: self.lengths.len(), seats: 2 });
        let in_turn = std::iter::successors(Some(rules.first), |&colour| Some(rules.after(colour)));
        let scores: Vec<_> =
            in_turn.take(self.points.len()).map(|colour| share(self.points[colour as usize - 1])).collect();
        let exact_score = solution.map(|solution| solution.first_player_score);
        let fit = self.fit.as_ref().filter(|_| self.even_games > 0).map(|fit| (fit, fit.estimate()));
        let fair_komi = (solution.and_then(|solution| solution.fair_komi).map(Figure::Exact))
            .or(fit.map(|(_, estimate)| Figure::Measured(estimate.fair, Some(estimate.interval))));
        // In a lopsided game the margin says more about the komi than about the game.
        let margins = match fit {
            Some((fit, estimate)) => {
                fit.margins().iter().map(|margin| (margin - estimate.fair).abs()).collect()
            }
            None => self.margins.clone(),
        };
        let elo = (self.doubled.games > 0).then(|| {
            let elo = |rate| self.doubled.elo(rate);
            Figure::Measured(elo(self.doubled.rate()), Some(self.doubled.interval().map(elo)))
        });
        let of_three = |place: usize| scores.get(place).copied().flatten().filter(|_| scores.len() > 2);
        let draws = exact_score.map(|score| Figure::Exact(f64::from(score == 0.5))).or(share(self.draws));
        let rows = [
            (
                "fair_komi",
                if rules.pie { "Fair komi with no swap" } else { "Fair komi" },
                Unit::Points,
                fair_komi,
            ),
            (
                "first_player_score",
                "First player's score",
                Unit::Share,
                exact_score.map(Figure::Exact).or(scores[0]),
            ),
            ("second_player_score", "Second player's score", Unit::Share, of_three(1)),
            ("third_player_score", "Third player's score", Unit::Share, of_three(2)),
            ("draw_rate", "Draws", Unit::Share, draws),
            ("margin_spread", "Median margin", Unit::Points, Figure::of_median(&margins)),
            ("game_length", "Median length in moves", Unit::Whole, Figure::of_median(&self.lengths)),
            ("doubling_score", "Score with twice the visits", Unit::Share, Figure::of_score(self.doubled)),
            ("doubling_elo", "The same in Elo", Unit::Whole, elo),
        ];
        BalanceReport {
            rules: rules.to_string(),
            evaluator: self.evaluator.clone(),
            visits: self.visits,
            games: self.games,
            different: self.lines.len(),
            unfinished: self.unfinished,
            rows: rows.map(|(key, label, unit, figure)| Row { key, label, unit, figure }).into(),
        }
    }
}

impl Row {
    /// The value, and how sure it is.
    fn cells(&self) -> Option<(String, String)> {
        let show = |value| self.unit.show(value);
        Some(match self.figure? {
            Figure::Exact(value) => (show(value), "exact".to_owned()),
            Figure::Measured(value, Some([low, high])) => {
                (show(value), format!("{} to {}", show(low), show(high)))
            }
            Figure::Measured(value, None) => (show(value), "too few games".to_owned()),
        })
    }
}

impl BalanceReport {
    pub fn is_empty(&self) -> bool {
        self.rows.iter().all(|row| row.figure.is_none())
    }

    /// One short line: the games, and the first figure.
    pub fn headline(&self) -> String {
        let first = self.rows.iter().find_map(|row| Some((row.label, row.cells()?)));
        let figure = first.map(|(label, (value, range))| format!(" {label}: {value} ({range})"));
        format!("Games: {}.{}", self.games, figure.unwrap_or_default())
    }

    /// Each figure is a number or null, with its interval under a key of its own.
    pub fn json(&self) -> Map<String, Value> {
        let rounded = |value: f64| (1e4 * value).round() / 1e4 + 0.0;
        let exact = self.rows.iter().filter(|row| matches!(row.figure, Some(Figure::Exact(_))));
        let facts = [
            ("version", json!(1)),
            ("rules", json!(self.rules)),
            ("evaluator", json!(self.evaluator)),
            ("visits", json!(self.visits)),
            ("games", json!(self.games)),
            ("different_games", json!(self.different)),
            ("unfinished_games", json!(self.unfinished)),
            ("exact", exact.map(|row| row.key).collect()),
        ];
        let mut object: Map<_, _> = facts.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        for row in &self.rows {
            let (value, interval) = match row.figure {
                Some(Figure::Exact(value)) => (Some(value), Some([value; 2])),
                Some(Figure::Measured(value, interval)) => (Some(value), interval),
                None => (None, None),
            };
            object.insert(row.key.to_owned(), json!(value.map(rounded)));
            object.insert(format!("{}_interval", row.key), json!(interval.map(|ends| ends.map(rounded))));
        }
        object
    }
}

impl fmt::Display for BalanceReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rules, evaluator, visits, games, different, unfinished, .. } = self;
        write!(
            out,
            "{rules}\nPlayed by {evaluator}, with {visits} visits a move. Games: {games}, {different} different"
        )?;
        if *unfinished > 0 {
            write!(out, ", {unfinished} void or endless and taken as draws")?;
        }
        writeln!(out, ".\n\n{:36}95% interval", "")?;
        for (label, (value, range)) in self.rows.iter().filter_map(|row| Some((row.label, row.cells()?))) {
            writeln!(out, "{label:28}{value:>5}   {range}")?;
        }
        Ok(())
    }
}
