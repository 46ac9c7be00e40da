//! The parameters of a search that a client may set.

use std::time::Duration;

/// The default is how the engine plays best.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchParams {
    /// KataGo's playout doubling advantage: Black is assumed to search 2 to this power times as much as White. Only
    /// networks of KataGo's kind use it.
    pub playout_doubling: f32,
    /// KataGo's wide root noise: it flattens the root's priors, and at random adds about this much utility to a step
    /// there.
    pub root_noise: f32,
    /// Above 1 it flattens the root's priors, and below 1 it sharpens them.
    pub root_temperature: f32,
    /// The first-play urgency reduction at the root: how much worse than the root an unvisited step is assumed to be.
    pub root_fpu_reduction: f32,
    /// Above 1 it flattens a network's policy all over the tree, and below 1 it sharpens it.
    pub temperature: f32,
    /// Whether a network is kept from seeing that a pass at the root would have ended the game.
    pub hides_passes: bool,
    /// Whether a network is shown only the moves below the root.
    pub ignores_history: bool,
    /// Whether a network always sees the board in one orientation, and not in a random one.
    pub fixes_symmetry: bool,
    /// Whether each node keeps its ownership, so that a report can give it for each action.
    pub keeps_ownership: bool,
    /// Whether a report must have the root's raw value, which an earlier tree keeps only for its own root.
    pub needs_raw_value: bool,
    /// Decides all chance in a search, such as the choice among moves that are about equally good.
    pub seed: u64,
    /// A thread sleeps this long for each leaf, so that a benchmark can imitate more cores than the machine has.
    pub delay: Duration,
}

impl Default for SearchParams {
    fn default() -> Self {
        Self {
            playout_doubling: 0.0,
            root_noise: 0.0,
            root_temperature: 1.0,
            root_fpu_reduction: 0.1,
            temperature: 1.0,
            hides_passes: false,
            ignores_history: false,
            fixes_symmetry: false,
            keeps_ownership: false,
            needs_raw_value: false,
            seed: 0,
            delay: Duration::ZERO,
        }
    }
}

impl SearchParams {
    /// Whether a tree that was grown with the `earlier` parameters is valid for these.
    pub(super) fn can_reuse(&self, earlier: &Self) -> bool {
        let evaluation =
            |params: &Self| (params.playout_doubling, params.temperature, params.ignores_history);
        evaluation(self) == evaluation(earlier) && self.keeps_ownership <= earlier.keeps_ownership
    }
}
