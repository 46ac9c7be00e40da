//! What one search makes of a position.

use super::lesson::{Evaluation, Line};
use crate::engine::Engine;
use crate::go::game::{Action, Game, Outcome};
use crate::go::rules::Colour;
use crate::search::{Candidate, Limits, Report, Restriction};
use crate::solver::prover::Stop;

const LONGEST_LINE: usize = 8;
/// A line ends before a pass, or a move with fewer visits, which would be a mere guess.
const LINE_VISITS: u64 = 2;
/// A candidate's own figures mean something once it has this share of the best one's visits.
const WELL_SEARCHED: f32 = 0.1;

#[derive(Clone)]
pub(super) struct Appraisal {
    pub value: Evaluation,
    /// The best play. Empty if the game is over.
    pub line: Line,
    /// The actions that were searched well, the best first.
    pub candidates: Vec<(Action, Evaluation)>,
    /// From -1 for White to 1 for Black.
    pub ownership: Vec<f32>,
}

impl Appraisal {
    pub fn best(&self) -> Option<Action> {
        self.line.first().map(|&(_, action)| action)
    }

    fn of(report: &Report, game: &Game) -> Self {
        let (mover, is_counted) = (report.mover, game.rules().traits().is_counted);
        let value = |win_rate, lead: f32| Evaluation {
            win_rate: mover.view_of(win_rate),
            lead: is_counted.then(|| mover.sign() * lead + 0.0),
        };
        let line = |best: &Candidate| {
            let later = best.variation.iter().zip(&best.variation_visits).skip(1);
            let later =
                later.take_while(|&(&(_, action), &visits)| visits >= LINE_VISITS && action != Action::Pass);
            best.variation.iter().copied().take((1 + later.count()).min(LONGEST_LINE)).collect()
        };
        let enough = report.candidates.first().map_or(0.0, |best| WELL_SEARCHED * best.visits as f32);
        let searched = report.candidates.iter().filter(|one| one.visits as f32 > enough);
        Self {
            value: value(report.win_rate, report.lead),
            line: report.candidates.first().map_or_else(Vec::new, line),
            candidates: searched.map(|one| (one.action, value(one.win_rate, one.lead))).collect(),
            ownership: game.topology().points().map(|at| report.ownership_for(at, Colour::Black)).collect(),
        }
    }
}

/// How a position is searched.
#[derive(Clone, Copy)]
pub(super) struct Inquiry<'a> {
    pub mover: Colour,
    pub limits: Limits,
    /// The first actions to leave out.
    pub avoid: &'a [Action],
    /// Whether the moves are ordered as `genmove` would, with its proofs and races. Those take too long for every search.
    pub is_ranked: bool,
}

/// `None` if it was stopped.
pub(super) fn appraise(engine: &mut Engine, game: &Game, inquiry: Inquiry, stop: Stop) -> Option<Appraisal> {
    let Inquiry { mover, limits, avoid, is_ranked } = inquiry;
    engine.game = game.clone();
    engine.networks.begin_analysis();
    let avoided = Restriction { colour: mover, actions: avoid.to_vec(), allow: false, plies: 1 };
    let restrictions = Vec::from_iter((!avoid.is_empty()).then_some(avoided));
    let appraisal =
        match engine.prepare_analysis(mover, limits, &restrictions).filter(|_| !game.state().is_over()) {
            Some((state, params, ranker)) => {
                let how = (params, is_ranked.then_some(ranker));
                Appraisal::of(&engine.search(state, limits, &restrictions, how, &mut |_| stop()), game)
            }
            None => of_the_end(engine, game, stop),
        };
    (!stop()).then_some(appraisal)
}

fn of_the_end(engine: &Engine, game: &Game, stop: Stop) -> Appraisal {
    let state = game.state();
    let dead = engine.judge_until(state, stop).dead;
    let win_rate = match state.outcome_if_ended(&dead) {
        Outcome::Win(winner) => f32::from(winner == Colour::Black),
        Outcome::Draw | Outcome::NoResult => 0.5,
    };
    let lead = state.traits().is_counted.then(|| state.count(&dead).lead(Colour::Black) as f32);
    let ownership = state.area(&dead).into_iter().map(|owner| owner.map_or(0.0, Colour::sign)).collect();
    Appraisal { value: Evaluation { win_rate, lead }, line: Vec::new(), candidates: Vec::new(), ownership }
}
