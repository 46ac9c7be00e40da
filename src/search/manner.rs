//! The ways in which a client may bend a search.

/// The default is how the engine plays best.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchParams {
    /// How often Black's thought is taken to be doubled beside White's. Only KataGo's networks heed it.
    pub playout_doubling: f32,
    /// Flattens the root's priors, and now and then favours a step there by about this much utility.
    pub root_noise: f32,
    /// Above 1 it flattens the root's priors, and below 1 it sharpens them.
    pub root_temperature: f32,
    /// How much worse than the root an untried step from it is taken to be.
    pub root_fpu_reduction: f32,
    /// Above 1 it flattens a network's policy all over the tree, and below 1 it sharpens it.
    pub temperature: f32,
    /// Whether a network is kept from seeing that a pass at the root would have ended the game.
    pub hides_passes: bool,
    /// Whether a network is shown only the moves below the root.
    pub ignores_history: bool,
    /// Whether it always sees the board the same way round.
    pub fixes_symmetry: bool,
    /// Whether each node keeps its owners, so that a report can give them for each action.
    pub keeps_ownership: bool,
    /// Whether a report must have the network's own outlook, which an earlier tree keeps only for its root.
    pub needs_raw_value: bool,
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
        }
    }
}

impl SearchParams {
    /// Whether a tree that was grown in an `earlier` manner will do for this one.
    pub(super) fn can_reuse(&self, earlier: &Self) -> bool {
        let evaluation =
            |manner: &Self| (manner.playout_doubling, manner.temperature, manner.ignores_history);
        evaluation(self) == evaluation(earlier) && self.keeps_ownership <= earlier.keeps_ownership
    }
}
