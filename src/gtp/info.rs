//! A search's findings in the formats of Leela Zero, KataGo and CGOS.

use serde_json::json;

use super::names::Names;
use crate::game::Action;
use crate::search::{Candidate, Report};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Rates are whole ten-thousandths, and there is no score.
    Leela,
    Kata,
    /// One JSON object.
    Cgos,
}

/// What an analysis command wants to be told.
#[derive(Clone, Debug)]
pub struct Format {
    pub dialect: Dialect,
    pub min_moves: usize,
    pub max_moves: usize,
    pub ownership: bool,
    pub root_info: bool,
    pub variation_visits: bool,
}

impl Format {
    pub fn new(dialect: Dialect) -> Self {
        let max_moves = if dialect == Dialect::Cgos { 5 } else { usize::MAX };
        Self { dialect, min_moves: 0, max_moves, ownership: false, root_info: false, variation_visits: false }
    }

    /// One line. It is empty while there is no candidate.
    pub fn line(&self, report: &Report, names: &Names) -> String {
        let shown: Vec<&Candidate> = worth_showing(report, self.min_moves).take(self.max_moves).collect();
        if self.dialect == Dialect::Cgos {
            return cgos_line(report, &shown, names);
        }
        if shown.is_empty() {
            return String::new();
        }
        let mut parts: Vec<String> =
            (0..).zip(shown).map(|(order, shown)| self.candidate(shown, order, names)).collect();
        if self.root_info {
            let scores = scores(report.lead, report.lead_deviation);
            parts.push(format!(
                "rootInfo visits {} winrate {}{scores}",
                report.visits,
                self.rate(report.win_rate)
            ));
        }
        if self.ownership {
            parts.push("ownership".into());
            parts.extend(ownership(report, names).map(|hold| format!("{hold:.4}")));
        }
        parts.join(" ")
    }

    fn rate(&self, rate: f32) -> String {
        match self.dialect {
            Dialect::Leela => format!("{:.0}", rate * 10_000.0),
            _ => format!("{rate:.6}"),
        }
    }

    fn candidate(&self, candidate: &Candidate, order: usize, names: &Names) -> String {
        let mut text =
            format!("info move {} visits {}", names.action_name(candidate.action), candidate.visits);
        text += &format!(" winrate {}", self.rate(candidate.win_rate));
        if self.dialect == Dialect::Kata {
            text += &scores(candidate.lead, candidate.lead_deviation);
        }
        text += &format!(" prior {} lcb {}", self.rate(candidate.prior), self.rate(candidate.lower_bound));
        text += &format!(" order {order} pv {}", names.action_list(variation(candidate)));
        if self.variation_visits {
            text += " pvVisits";
            text.extend(candidate.variation_visits.iter().map(|visits| format!(" {visits}")));
        }
        text
    }
}

/// The best candidate, at least `least` in all, and any other that has been looked into.
///
/// Sabaki shows the highest win rate of all as the position's, so a move that looks better than the
/// best one needs more visits before it is believed.
pub fn worth_showing(report: &Report, least: usize) -> impl Iterator<Item = &Candidate> {
    let most_visits = report.candidates.iter().map(|candidate| candidate.visits).max().unwrap_or(0);
    let is_established = move |candidate: &Candidate| {
        let share = if candidate.win_rate > report.candidates[0].win_rate { 5 } else { 100 };
        candidate.visits >= (most_visits / share).max(2)
    };
    let ranked = report.candidates.iter().enumerate();
    ranked
        .filter(move |&(rank, candidate)| rank < least.max(1) || is_established(candidate))
        .map(|(_, shown)| shown)
}

/// `Win rate 55.1%, lead +1.5 for black; 800 visits`.
pub fn summary(report: &Report) -> String {
    let Report { mover, win_rate, lead, visits, .. } = report;
    format!("Win rate {:.1}%, lead {lead:+.1} for {mover}; {visits} visits", 100.0 * win_rate)
}

pub fn variation(candidate: &Candidate) -> impl Iterator<Item = Action> {
    candidate.variation.iter().map(|&(_, action)| action)
}

fn scores(lead: f32, deviation: f32) -> String {
    format!(" scoreMean {lead:.3} scoreStdev {deviation:.3} scoreLead {lead:.3}")
}

fn ownership(report: &Report, names: &Names) -> impl Iterator<Item = f32> {
    names.topology().points().map(|point| report.hold_on(point, report.mover).clamp(-1.0, 1.0))
}

fn cgos_line(report: &Report, shown: &[&Candidate], names: &Names) -> String {
    const LEVELS: &[u8; 63] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+";
    let level = |hold: f32| char::from(LEVELS[((hold + 1.0) * 31.0).round() as usize]);
    let short = |number: f32| (f64::from(number) * 1e4).round() / 1e4;
    let moves = shown.iter().map(|candidate| {
        json!({
            "move": names.action_name(candidate.action),
            "visits": candidate.visits,
            "winrate": short(candidate.win_rate),
            "score": short(candidate.lead),
            "prior": short(candidate.prior),
            "pv": names.action_list(variation(candidate).skip(1)),
        })
    });
    let analysis = json!({
        "visits": report.visits,
        "winrate": short(report.win_rate),
        "score": short(report.lead),
        "moves": moves.collect::<Vec<_>>(),
        "ownership": ownership(report, names).map(level).collect::<String>(),
    });
    analysis.to_string()
}
