//! A search's report in the `info` formats of Leela Zero, KataGo and CGOS.

use serde_json::json;

use super::names::Names;
use super::session::Session;
use crate::go::game::Action;
use crate::go::rules::Colour;
use crate::search::{Candidate, ExtraStats, ListedCandidate, Report, Symmetries, TreeOwnership};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Rates are whole ten-thousandths, and there is no score.
    Leela,
    Kata,
    /// One JSON object.
    Cgos,
}

/// What an analysis command's lines contain.
#[derive(Clone, Debug)]
pub struct InfoFormat {
    pub dialect: Dialect,
    pub min_moves: usize,
    pub max_moves: usize,
    /// Whether to give the mean, and whether the standard deviation.
    pub ownership: [bool; 2],
    pub moves_ownership: [bool; 2],
    pub root_info: bool,
    pub pv_visits: bool,
    pub edge_visits: bool,
    pub no_result: bool,
    /// The board's symmetries, by which unsearched moves are listed beside their searched equivalents.
    pub symmetries: Symmetries,
    /// All of KataGo's fields, and every move that has been visited, since the Lizzies add up the visits that they see.
    as_katago: bool,
    /// The colour from whose point of view values are given, if not the mover.
    side: Option<Colour>,
    pv_length: usize,
}

impl InfoFormat {
    pub fn new(dialect: Dialect, session: &Session) -> Self {
        let params = &session.engine.options.params;
        Self {
            dialect,
            min_moves: 0,
            max_moves: if dialect == Dialect::Cgos { 5 } else { usize::MAX },
            ownership: [false; 2],
            moves_ownership: [false; 2],
            root_info: false,
            pv_visits: false,
            edge_visits: false,
            no_result: false,
            symmetries: Symmetries::default(),
            as_katago: session.settings.as_katago,
            side: params.side.filter(|_| session.rules().players == 2),
            pv_length: params.variation_length.map_or(usize::MAX, |length| length + 1),
        }
    }

    /// One line. It is empty while there is no candidate.
    pub fn line(&self, report: &Report, names: &Names) -> String {
        let visited =
            report.candidates.iter().rposition(|candidate| candidate.visits > 0).filter(|_| self.as_katago);
        let least = self.min_moves.max(visited.map_or(0, |last| last + 1));
        let mut shown = self.symmetries.list(report, worth_showing(report, least));
        shown.truncate(self.max_moves);
        if self.dialect == Dialect::Cgos {
            return cgos_line(report, &shown, names);
        }
        if shown.is_empty() {
            return String::new();
        }
        let writer = InfoWriter { format: self, report, names, side: self.side.unwrap_or(report.mover) };
        let parts: Vec<String> =
            (0..).zip(&shown).map(|(order, shown)| writer.candidate(shown, order)).collect();
        let root = self.root_info.then(|| {
            let &Report { win_rate, lead, lead_deviation, utility, extra, .. } = report;
            let stats = writer.stats(win_rate, lead, lead_deviation, utility, extra);
            format!(" rootInfo visits {}{stats}{}", report.visits, writer.raw_errors())
        });
        parts.join(" ") + &root.unwrap_or_default() + &writer.ownership(None, self.ownership, "ownership")
    }
}

struct InfoWriter<'a> {
    format: &'a InfoFormat,
    report: &'a Report,
    names: &'a Names,
    side: Colour,
}

impl InfoWriter<'_> {
    fn has_every_field(&self) -> bool {
        self.format.dialect == Dialect::Kata && self.format.as_katago
    }

    /// The network's estimates of its own error at the root, with -1 for what it does not predict.
    fn raw_errors(&self) -> String {
        let Some(raw) = self.report.raw_value.filter(|_| self.has_every_field()) else {
            return String::new();
        };
        let [value, score, time] =
            raw.errors.map_or([-1.0; 3], |errors| [errors.value_error, errors.score_error, errors.time_left]);
        format!(" rawStWrError {value:.6} rawStScoreError {score:.3} rawVarTimeLeft {time:.3}")
    }

    fn signed(&self, lead: f32) -> f32 {
        if self.side == self.report.mover { lead } else { -lead }
    }

    fn share(&self, share: f32) -> String {
        match self.format.dialect {
            Dialect::Leela => format!("{:.0}", share * 10_000.0),
            _ => format!("{share:.6}"),
        }
    }

    fn rate(&self, rate: f32) -> String {
        self.share(if self.side == self.report.mover { rate } else { 1.0 - rate })
    }

    fn stats(&self, win_rate: f32, lead: f32, deviation: f32, utility: f32, extra: ExtraStats) -> String {
        let (mut text, lead) = (format!(" winrate {}", self.rate(win_rate)), self.signed(lead));
        if self.format.dialect == Dialect::Kata {
            text += &format!(" scoreMean {lead:.3} scoreStdev {deviation:.3} scoreLead {lead:.3}");
        }
        if self.has_every_field() {
            let (score, utility) = (self.signed(extra.score), self.signed(2.0 * utility - 1.0));
            text += &format!(" scoreSelfplay {score:.3} utility {utility:.6} weight {:.3}", extra.weight);
        }
        text
    }

    /// Clients read `pv` to the end of a move's part, or to one of the lists that follow it.
    fn candidate(&self, ListedCandidate { candidate, image_of }: &ListedCandidate, order: usize) -> String {
        let (format, &Candidate { win_rate, lead, lead_deviation, utility, extra, .. }) =
            (self.format, candidate);
        let mut text =
            format!("info move {} visits {}", self.names.action_name(candidate.action), candidate.visits);
        text += &self.stats(win_rate, lead, lead_deviation, utility, extra);
        text += &format!(" prior {} lcb {}", self.share(candidate.prior), self.rate(candidate.lcb()));
        if self.has_every_field() {
            let bound = self.signed(candidate.utility_lcb());
            text += &format!(" utilityLcb {bound:.6} edgeVisits {}", candidate.visits);
            text.extend(image_of.map(|action| format!(" isSymmetryOf {}", self.names.action_name(action))));
        }
        if format.no_result {
            text += &format!(" noResultValue {:.6}", extra.no_result);
        }
        let line = self.names.action_list(variation(candidate).take(format.pv_length));
        text += &format!(" order {order} pv {line}");
        // No two lines of play share a node, so an edge's visits are its node's.
        for (name, is_wanted) in [(" pvVisits", format.pv_visits), (" pvEdgeVisits", format.edge_visits)] {
            if is_wanted {
                let visits = candidate.variation_visits.iter().take(format.pv_length);
                text += name;
                text.extend(visits.map(|visits| format!(" {visits}")));
            }
        }
        text + &self.ownership(candidate.tree_ownership.as_ref(), format.moves_ownership, "movesOwnership")
    }

    fn ownership(&self, tree: Option<&TreeOwnership>, [mean, deviation]: [bool; 2], name: &str) -> String {
        let (mut text, points) = (String::new(), self.names.topology().points());
        if mean {
            text += &format!(" {name}");
            let owner = |point| self.report.ownership_after(tree, point, self.side);
            text.extend(points.clone().map(|point| format!(" {:.4}", owner(point))));
        }
        if deviation {
            text += &format!(" {name}Stdev");
            text.extend(points.map(|point| format!(" {:.4}", self.report.ownership_deviation(tree, point))));
        }
        text
    }
}

/// The best candidate, at least `least` in all, and any other with enough visits.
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

fn ownership(report: &Report, names: &Names) -> impl Iterator<Item = f32> {
    names.topology().points().map(|point| report.ownership_for(point, report.mover).clamp(-1.0, 1.0))
}

fn cgos_line(report: &Report, shown: &[ListedCandidate], names: &Names) -> String {
    const LEVELS: &[u8; 63] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+";
    let level = |ownership: f32| char::from(LEVELS[((ownership + 1.0) * 31.0).round() as usize]);
    let short = |number: f32| (f64::from(number) * 1e4).round() / 1e4;
    let moves = shown.iter().map(|ListedCandidate { candidate, .. }| {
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
