//! A search's report in KataGo's JSON.

use std::io::{self, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use serde_json::{Value, json};

use super::human::{HumanInfo, HumanOpinion};
use super::query::Query;
use super::task::AnalysisTask;
use crate::go::game::{Action, State, Step};
use crate::go::rules::Colour;
use crate::go::topology::Point;
use crate::network::ValueOutputs;
use crate::search::{Candidate, ListedCandidate, Report, Symmetries, TreeOwnership};

/// Ownership is rounded, since it is most of a reply.
const OWNERSHIP_STEPS: f32 = 1000.0;

/// Where replies go, a whole line at a time.
pub struct ReplySink<'a>(pub Mutex<(Box<dyn Write + Send + 'a>, io::Result<()>)>);

impl ReplySink<'_> {
    /// Returns false once the client has closed the pipe.
    pub fn send(&self, reply: &impl Serialize) -> bool {
        let line = serde_json::to_string(reply).expect("a reply has only strings for keys") + "\n";
        let (writer, outcome) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if outcome.is_ok() {
            *outcome = writer.write_all(line.as_bytes()).and_then(|()| writer.flush());
        }
        outcome.is_ok()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AnalysisReply<'a> {
    id: &'a str,
    turn_number: usize,
    is_during_search: bool,
    move_infos: Vec<MoveInfo>,
    root_info: RootInfo,
    #[serde(flatten)]
    ownership: OwnershipInfo,
    #[serde(skip_serializing_if = "Option::is_none")]
    policy: Option<Vec<f32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    human_policy: Option<&'a [f32]>,
}

/// The fields that `rootInfo` and each of `moveInfos` share.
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
    stats: InfoStats,
    #[serde(flatten)]
    raw: Option<RawInfo>,
    #[serde(flatten)]
    human: Option<HumanInfo>,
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
    stats: InfoStats,
    edge_visits: u64,
    edge_weight: f32,
    play_selection_value: f32,
    score_mean: f32,
    prior: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    human_prior: Option<f32>,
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
    ownership: OwnershipInfo,
}

pub fn no_results(query: &Query, turn: usize) -> Value {
    json!({ "id": query.id, "turnNumber": turn, "isDuringSearch": false, "noResults": true })
}

/// Returns false once the client has closed the pipe.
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
            output.send(
                &ReplyBuilder { query, state, report: &report, human: started.human.as_ref(), side }
                    .reply(turn, is_during_search),
            )
        }
    }
}

struct ReplyBuilder<'a> {
    query: &'a Query,
    state: &'a State,
    report: &'a Report,
    human: Option<&'a HumanOpinion>,
    /// The colour from whose point of view values are given.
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
        let (report, includes) = (self.report, &self.query.includes);
        let stats = InfoStats {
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
                stats,
                raw: report.raw_value.map(|raw| self.raw(raw)),
                human: self.human.map(|human| human.info(self.signed(1.0))),
            },
            ownership: self.ownership(None, includes.ownership),
            policy: includes.policy.then(|| self.policy()),
            human_policy: self.human.filter(|_| includes.policy).map(|human| &human.policy[..]),
        }
    }

    fn raw(&self, raw_values: ValueOutputs) -> RawInfo {
        let [time_left, value_error, score_error] = raw_values
            .errors
            .map_or([-1.0; 3], |errors| [errors.time_left, errors.value_error, errors.score_error]);
        RawInfo {
            raw_winrate: self.rate(0.5 + (raw_values.win - raw_values.loss) / 2.0),
            raw_lead: self.signed(raw_values.lead),
            raw_score_selfplay: self.signed(raw_values.score),
            raw_score_selfplay_stdev: (raw_values.score_squared - raw_values.score * raw_values.score)
                .max(0.0)
                .sqrt(),
            raw_no_result_prob: raw_values.no_result,
            raw_st_wr_error: value_error / 2.0,
            raw_st_score_error: score_error,
            raw_var_time_left: time_left,
        }
    }

    fn ownership(&self, tree: Option<&TreeOwnership>, [mean, deviation]: [bool; 2]) -> OwnershipInfo {
        let laid_out = |value: &dyn Fn(Point) -> f32| {
            let rounded = |point| (value(point) * OWNERSHIP_STEPS).round() / OWNERSHIP_STEPS + 0.0;
            self.state.topology().points().map(rounded).collect()
        };
        let mean_at = |point| self.report.ownership_after(tree, point, self.side);
        let stdev_at = |point| self.report.ownership_deviation(tree, point);
        OwnershipInfo {
            ownership: mean.then(|| laid_out(&mean_at)),
            ownership_stdev: deviation.then(|| laid_out(&stdev_at)),
        }
    }

    /// A point's probability includes the pairs and jumps that start there.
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

    /// Each visited move, followed by the unvisited moves that are symmetric to it.
    fn moves(&self) -> Vec<MoveInfo> {
        let merges = self.query.network.is_some() && self.query.restrictions.is_empty();
        let symmetries = if merges { Symmetries::of(self.state) } else { Symmetries::default() };
        // A proof can put first an action that has had no visit yet.
        let is_shown = |&(rank, candidate): &(usize, &Candidate)| {
            candidate.visits > 0 || rank == 0 && self.report.visits > 1
        };
        let visited =
            self.report.candidates.iter().enumerate().filter(is_shown).map(|(_, candidate)| candidate);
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
        let (includes, name) = (&self.query.includes, |action: Action| action.name(self.state.topology()));
        let length = self.query.options.params.variation_length.map_or(usize::MAX, |length| length + 1);
        let visits =
            includes.pv_visits.then(|| candidate.variation_visits.iter().copied().take(length).collect());
        let (utility, weight) = (2.0 * candidate.utility - 1.0, candidate.extra.weight);
        MoveInfo {
            action: name(candidate.action),
            order,
            stats: InfoStats {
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
            human_prior: self.human.map(|human| human.prior(candidate.action)),
            lcb: self.rate(candidate.lcb()),
            utility_lcb: self.signed(candidate.utility_lcb()),
            pv: candidate.variation.iter().take(length).map(|&(_, action)| name(action)).collect(),
            is_symmetry_of: image_of.map(name),
            no_result_value: includes.no_result.then_some(candidate.extra.no_result),
            pv_edge_visits: visits.clone(),
            pv_visits: visits,
            ownership: self.ownership(candidate.tree_ownership.as_ref(), includes.moves_ownership),
        }
    }
}
