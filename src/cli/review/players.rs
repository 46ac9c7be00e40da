//! Who played, and the sums of what they lost.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::{Value, json};

use crate::engine::review::{Phase, Totals, Unit};
use crate::go::records::{self, Tree};
use crate::go::rules::Colour;

pub const COLOURS: [Colour; 2] = [Colour::Black, Colour::White];

/// A record's own text must not be able to forge a line or drive the terminal.
pub fn player_name(tree: &Tree, colour: Colour) -> String {
    let name =
        tree.main_line().find_map(|node| tree[node].get(records::name_property(colour))).unwrap_or_default();
    let name = name.replace(char::is_control, " ");
    if name.trim().is_empty() { format!("({colour})") } else { name.trim().to_owned() }
}

/// The colours that `--player` stands for in a game. A name in the record comes before a colour's.
pub fn colours_of(tree: &Tree, player: Option<&str>) -> Vec<Colour> {
    let Some(player) = player.map(str::trim) else { return COLOURS.to_vec() };
    let is_named = |&colour: &Colour| player_name(tree, colour).to_lowercase() == player.to_lowercase();
    let named: Vec<Colour> = COLOURS.into_iter().filter(is_named).collect();
    let by_colour = COLOURS.into_iter().filter(|&colour| Colour::parse(player) == Some(colour));
    if named.is_empty() { by_colour.collect() } else { named }
}

/// The number of games and their sum, by the player's name. Costs in different units are kept apart.
#[derive(Default)]
pub struct Players(BTreeMap<(String, Unit), (usize, Totals)>);

impl Players {
    /// One who has both seats has played one game.
    pub fn add_game(&mut self, unit: Unit, seats: &[(String, Totals)]) {
        for (at, (name, totals)) in seats.iter().enumerate() {
            let (games, sum) = self.0.entry((name.clone(), unit)).or_default();
            *games += usize::from(seats[..at].iter().all(|(other, _)| other != name));
            sum.add(totals);
        }
    }

    /// Those who played most come first.
    fn rows(&self) -> Vec<(&str, Unit, usize, &Totals)> {
        let rows =
            self.0.iter().map(|((name, unit), (games, totals))| (name.as_str(), *unit, *games, totals));
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|&(_, _, games, _)| std::cmp::Reverse(games));
        rows
    }

    pub fn json(&self) -> Value {
        let row = |(name, unit, games, totals): (&str, Unit, usize, &Totals)| json!({ "name": name, "unit": unit, "games": games, "cost_a_move": totals.moves.mean(), "totals": totals });
        self.rows().into_iter().map(row).collect()
    }

    /// A paragraph for each player, and then a table. There names come last, where their width does not matter.
    pub fn summary(&self) -> String {
        let mut text: String =
            self.rows().into_iter().map(|(name, unit, _, totals)| paragraph(name, unit, totals)).collect();
        text += "\ngames  moves  mistakes  very bad  points lost  player\n";
        for (name, unit, games, totals) in self.rows() {
            let (moves, mistakes, very_bad) = (totals.moves.count, totals.lessons.count, totals.very_bad);
            let points = if unit == Unit::Points { totals.lessons.cost } else { 0.0 };
            let _ = writeln!(text, "{games:5}  {moves:5}  {mistakes:8}  {very_bad:8}  {points:11.1}  {name}");
        }
        text
    }
}

fn paragraph(name: &str, unit: Unit, totals: &Totals) -> String {
    let Some(mean) = totals.moves.mean() else { return String::new() };
    let (sign, word) = if unit == Unit::Points { ("", " points") } else { ("%", " of win rate") };
    let in_phase = |(phase, words): (Phase, &str)| {
        Some(format!("{:.1}{sign} in the {words}", totals.phases.get(&phase)?.mean()?))
    };
    let phases: Vec<_> =
        Phase::ALL.into_iter().zip(["opening", "middle game", "endgame"]).filter_map(in_phase).collect();
    let mut text = format!("\n{name} lost {mean:.1}{sign}{word} a move: {}\n", phases.join(", "));
    let mut kinds: Vec<_> = totals.kinds.iter().collect();
    kinds.sort_by(|a, b| b.1.cost.total_cmp(&a.1.cost));
    for (kind, tally) in kinds {
        let lessons = if tally.count == 1 { "lesson" } else { "lessons" };
        let _ = writeln!(text, "{:7.1}{sign}  {} ({} {lessons})", tally.cost, kind.name(), tally.count);
    }
    text
}
