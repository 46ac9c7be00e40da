//! A search's findings in KataGo's JSON.

use std::sync::atomic::Ordering::Relaxed;

use serde::Serialize;
use serde_json::{Value, json};

use super::ReplySink;
use super::query::Query;
use super::task::AnalysisTask;
use crate::go::game::{Action, State, Step};
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::network::ValueOutputs;
use crate::search::{ListedCandidate, Report, Symmetries, TreeOwnership};

/// Ownership is rounded, since it is most of a reply.
const OWNERSHIP_STEPS: f32 = 1000.0;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AnalysisReply<'a> {
    id: &'a str,
    turn_number: usize,
    is_during_search: bool,
    move_infos: Vec<MoveInfo>,
    root_info: RootInfo,
    #[serde(flatten)]
    owners: OwnershipInfo,
    #[serde(skip_serializing_if = "Option::is_none")]
    policy: Option<Vec<f32>>,
}

/// What the root and a move both have.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct InfoStats {
    visits: u64,
    weight: f32,
    winrate: f32,
    score_lead: f32,
    score_selfplay: f32,
    score_stdev: f32,
    utility: f32,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct OwnershipInfo {
    #[serde(skip_serializing_if = "Option::is_none")]
    ownership: Option<Vec<f32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ownership_stdev: Option<Vec<f32>>,
}

/// It has no `thisHash`, which Ogatak would compare with KataGo's own.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RootInfo {
    current_player: char,
    #[serde(flatten)]
    figures: InfoStats,
    #[serde(flatten)]
    raw: Option<RawInfo>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RawInfo {
    raw_winrate: f32,
    raw_lead: f32,
    raw_score_selfplay: f32,
    raw_score_selfplay_stdev: f32,
    raw_no_result_prob: f32,
    raw_st_wr_error: f32,
    raw_st_score_error: f32,
    raw_var_time_left: f32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct MoveInfo {
    #[serde(rename = "move")]
    action: String,
    order: usize,
    #[serde(flatten)]
    figures: InfoStats,
    edge_visits: u64,
    edge_weight: f32,
    play_selection_value: f32,
    score_mean: f32,
    prior: f32,
    lcb: f32,
    utility_lcb: f32,
    pv: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    is_symmetry_of: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    no_result_value: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pv_visits: Option<Vec<u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pv_edge_visits: Option<Vec<u64>>,
    #[serde(flatten)]
    owners: OwnershipInfo,
}

pub fn no_results(query: &Query, turn: usize) -> Value {
    json!({ "id": query.id, "turnNumber": turn, "isDuringSearch": false, "noResults": true })
}

/// Says whether anybody is still there to read it.
pub fn send(task: &AnalysisTask, is_during_search: bool, output: &ReplySink) -> bool {
    let (query, turn) = (&*task.query, task.turn);
    if task.has_failed.load(Relaxed) {
        return output.send(&json!({ "id": query.id, "field": "analyzeTurns", "error": format!("The search of turn {turn} failed") }));
    }
    let Some(started) = task.started.get() else { return output.send(&no_results(query, turn)) };
    let (state, report) =
        (&started.state, started.report().unwrap_or_else(|| Report::of_end(&started.state)));
    match (report.visits, report.candidates.iter().any(|candidate| candidate.visits > 0)) {
        // Clients cannot draw a report with no move in it.
        (_, false) if is_during_search => true,
        (0, _) if !state.is_over() => output.send(&no_results(query, turn)),
        _ => {
            let side = query.options.params.side.unwrap_or(report.mover);
            output.send(&ReplyBuilder { query, state, report: &report, side }.reply(turn, is_during_search))
        }
    }
}

struct ReplyBuilder<'a> {
    query: &'a Query,
    state: &'a State,
    report: &'a Report,
    /// From whose side the figures are.
    side: Colour,
}

impl<'a> ReplyBuilder<'a> {
    fn signed(&self, lead: f32) -> f32 {
        if self.side == self.report.mover { lead } else { -lead }
    }

    fn rate(&self, rate: f32) -> f32 {
        0.5 + self.signed(rate - 0.5)
    }

    fn reply(&self, turn_number: usize, is_during_search: bool) -> AnalysisReply<'a> {
        let (report, wishes) = (self.report, &self.query.includes);
        let figures = InfoStats {
            visits: report.visits,
            weight: report.extra.weight,
            winrate: self.rate(report.win_rate),
            score_lead: self.signed(report.lead),
            score_selfplay: self.signed(report.extra.score),
            score_stdev: report.lead_deviation,
            utility: self.signed(2.0 * report.utility - 1.0),
        };
        AnalysisReply {
            id: &self.query.id,
            turn_number,
            is_during_search,
            move_infos: self.moves(),
            root_info: RootInfo {
                current_player: report.mover.initial(),
                figures,
                raw: report.raw_value.map(|raw| self.raw(raw)),
            },
            owners: self.ownership(None, wishes.ownership),
            policy: wishes.policy.then(|| self.policy()),
        }
    }

    fn raw(&self, outlook: ValueOutputs) -> RawInfo {
        let [time_left, value_error, score_error] =
            outlook.errors.map_or([-1.0; 3], |doubt| [doubt.time_left, doubt.value_error, doubt.score_error]);
        RawInfo {
            raw_winrate: self.rate(0.5 + (outlook.win - outlook.loss) / 2.0),
            raw_lead: self.signed(outlook.lead),
            raw_score_selfplay: self.signed(outlook.score),
            raw_score_selfplay_stdev: (outlook.score_squared - outlook.score * outlook.score).max(0.0).sqrt(),
            raw_no_result_prob: outlook.no_result,
            raw_st_wr_error: value_error / 2.0,
            raw_st_score_error: score_error,
            raw_var_time_left: time_left,
        }
    }

    fn ownership(&self, spread: Option<&TreeOwnership>, [mean, deviation]: [bool; 2]) -> OwnershipInfo {
        let laid_out = |value: &dyn Fn(Point) -> f32| {
            let rounded = |point| (value(point) * OWNERSHIP_STEPS).round() / OWNERSHIP_STEPS + 0.0;
            self.state.topology().points().map(rounded).collect()
        };
        let hold = |point| self.report.ownership_after(spread, point, self.side);
        let doubt = |point| self.report.ownership_deviation(spread, point);
        OwnershipInfo {
            ownership: mean.then(|| laid_out(&hold)),
            ownership_stdev: deviation.then(|| laid_out(&doubt)),
        }
    }

    /// A point's share includes the pairs and jumps that start there.
    fn policy(&self) -> Vec<f32> {
        let actions = self.state.topology().points().map(Action::Place).chain([Action::Pass]);
        let mut policy: Vec<f32> =
            actions.map(|action| if self.state.check(action).is_ok() { 0.0 } else { -1.0 }).collect();
        for &(step, share) in &self.report.policy {
            let at = match step {
                Step::Place(point) | Step::First(point) | Step::Lift(point) => usize::from(point),
                Step::Pass => policy.len() - 1,
                Step::Second(_) | Step::Land(_) | Step::Swap => continue,
            };
            policy[at] = policy[at].max(0.0) + share;
        }
        policy
    }

    /// Each move that has been visited, and after it the unsearched ones that mirror it.
    fn moves(&self) -> Vec<MoveInfo> {
        let merges = self.query.network.is_some() && self.query.restrictions.is_empty();
        let symmetries = if merges { Symmetries::of(self.state) } else { Symmetries::default() };
        let visited = self.report.candidates.iter().filter(|candidate| candidate.visits > 0);
        let listed = symmetries.list(self.report, visited);
        let mut infos: Vec<_> = (0..).zip(&listed).map(|(order, listed)| self.info(listed, order)).collect();
        // The best move need not be the most visited, but must have the highest value.
        let mut most = 0.0;
        for info in infos.iter_mut().rev() {
            most = info.play_selection_value.max(most);
            info.play_selection_value = most;
        }
        infos
    }

    fn info(&self, ListedCandidate { candidate, image_of }: &ListedCandidate, order: usize) -> MoveInfo {
        let (wishes, name) = (&self.query.includes, |action: Action| action.name(self.state.topology()));
        let length = self.query.options.params.variation_length.map_or(usize::MAX, |length| length + 1);
        let visits =
            wishes.pv_visits.then(|| candidate.variation_visits.iter().copied().take(length).collect());
        let (utility, weight) = (2.0 * candidate.utility - 1.0, candidate.extra.weight);
        MoveInfo {
            action: name(candidate.action),
            order,
            figures: InfoStats {
                visits: candidate.visits,
                weight,
                winrate: self.rate(candidate.win_rate),
                score_lead: self.signed(candidate.lead),
                score_selfplay: self.signed(candidate.extra.score),
                score_stdev: candidate.lead_deviation,
                utility: self.signed(utility),
            },
            edge_visits: candidate.visits,
            edge_weight: weight,
            play_selection_value: weight,
            score_mean: self.signed(candidate.lead),
            prior: candidate.prior,
            lcb: self.rate(candidate.lcb),
            utility_lcb: self.signed(candidate.utility_lcb()),
            pv: candidate.variation.iter().take(length).map(|&(_, action)| name(action)).collect(),
            is_symmetry_of: image_of.map(name),
            no_result_value: wishes.no_result.then_some(candidate.extra.no_result),
            pv_edge_visits: visits.clone(),
            pv_visits: visits,
            owners: self.ownership(candidate.tree_ownership.as_ref(), wishes.moves_ownership),
        }
    }
}
