//! What a search has found.

use super::ownership::TreeOwnership;
use super::selection::ExtraStats;
use crate::go::game::{Action, State, Step};
use crate::go::rules::{ByColour, Colour};
use crate::go::topology::Point;
use crate::network::ValueOutputs;

/// How many standard errors the lower confidence bound lies below the win rate.
const LCB_DEVIATIONS: f32 = 1.96;

/// One action at the root. Rates run from 0 to 1, and all figures are from the mover's side.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub action: Action,
    /// May be zero, and then the figures are those of the position as a whole.
    pub visits: u64,
    pub win_rate: f32,
    pub prior: f32,
    pub lead: f32,
    pub lead_deviation: f32,
    /// What the search maximises: the win rate, leaning a little on the lead.
    pub utility: f32,
    /// The principal variation, starting with `action`.
    pub variation: Vec<(Colour, Action)>,
    /// The visits to each action of `variation`.
    pub variation_visits: Vec<u64>,
    pub extra: ExtraStats,
    /// After the action, if the search keeps ownership and has visited it.
    pub tree_ownership: Option<TreeOwnership>,
}

impl Candidate {
    /// The win rate's lower confidence bound.
    pub fn lcb(&self) -> f32 {
        let (rate, visits) = (self.win_rate, (self.visits + 1) as f32);
        (rate - LCB_DEVIATIONS * ((rate * (1.0 - rate) + 1.0 / visits) / visits).sqrt()).max(0.0)
    }

    /// The utility at the win rate's lower bound, from -1 to 1 as KataGo has it.
    pub fn utility_lcb(&self) -> f32 {
        2.0 * (self.utility - self.win_rate + self.lcb()) - 1.0
    }
}

/// The state of a search. All figures are from the side of `mover`.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub mover: Colour,
    /// All visits to the position, those of earlier searches included.
    pub visits: u64,
    pub new_visits: u64,
    pub win_rate: f32,
    pub lead: f32,
    pub lead_deviation: f32,
    /// Best first. Empty if the search was stopped before it had evaluated the position.
    pub candidates: Vec<Candidate>,
    /// For each point, each colour's chance of owning it in the end.
    pub ownership: Vec<ByColour<f32>>,
    /// The same over the visits that began with a pass, if a search with a ranker has made any.
    pub ownership_after_pass: Option<Vec<ByColour<f32>>>,
    pub utility: f32,
    pub extra: ExtraStats,
    /// If the search keeps ownership.
    pub tree_ownership: Option<TreeOwnership>,
    /// The root's value outputs, from a network of KataGo's kind. See [`super::SearchParams::needs_raw_value`].
    pub raw_value: Option<ValueOutputs>,
    /// The prior of each step that the evaluator listed, whatever the restrictions.
    pub policy: Vec<(Step, f32)>,
}

impl Report {
    /// For a game that is over, with every stone taken to be alive.
    pub fn of_end(state: &State) -> Self {
        let (mover, payoff) = (state.to_move(), state.payoff());
        let owner = |owner: Option<Colour>| ByColour::each(|colour| f32::from(owner == Some(colour)));
        Self {
            mover,
            visits: 0,
            new_visits: 0,
            win_rate: payoff.win[mover],
            lead: payoff.lead[mover],
            lead_deviation: 0.0,
            candidates: Vec::new(),
            ownership: state.area(&[]).into_iter().map(owner).collect(),
            ownership_after_pass: None,
            utility: payoff.win[mover],
            extra: ExtraStats { score: payoff.lead[mover], ..ExtraStats::default() },
            tree_ownership: None,
            raw_value: None,
            policy: Vec::new(),
        }
    }

    /// Lists an action that the search has not considered, unless it is listed already.
    pub fn include(&mut self, action: Action) {
        if self.candidates.iter().all(|candidate| candidate.action != action) {
            let &mut Self { mover, win_rate, lead, lead_deviation, utility, .. } = self;
            self.candidates.push(Candidate {
                action,
                visits: 0,
                win_rate,
                prior: 0.0,
                lead,
                lead_deviation,
                utility,
                variation: vec![(mover, action)],
                variation_visits: vec![0],
                extra: ExtraStats::default(),
                tree_ownership: None,
            });
        }
    }

    /// From -1 to 1: how surely the point will be `colour`'s rather than another's.
    pub fn ownership_for(&self, point: Point, colour: Colour) -> f32 {
        ownership_for(self.ownership[usize::from(point)], colour)
    }

    /// The same for the mover, if the mover passes.
    pub fn ownership_if_passed(&self, point: Point) -> Option<f32> {
        Some(ownership_for(self.ownership_after_pass.as_ref()?[usize::from(point)], self.mover))
    }

    /// [`Report::ownership_for`] after the action whose `subtree` this is. Where the tree has kept none, as when the action ends the
    /// game, the root's stands in.
    pub fn ownership_after(&self, subtree: Option<&TreeOwnership>, point: Point, colour: Colour) -> f32 {
        let own = subtree.map(|subtree| colour.sign() * subtree.mean[usize::from(point)]);
        own.unwrap_or_else(|| self.ownership_for(point, colour).clamp(-1.0, 1.0))
    }

    /// The standard deviation of that ownership over the tree.
    pub fn ownership_deviation(&self, subtree: Option<&TreeOwnership>, point: Point) -> f32 {
        subtree.or(self.tree_ownership.as_ref()).map_or(0.0, |subtree| subtree.deviation[usize::from(point)])
    }
}

fn ownership_for(shares: ByColour<f32>, colour: Colour) -> f32 {
    2.0 * shares[colour] - shares.0.iter().sum::<f32>()
}
