//! KataGo's human SL network, which predicts the moves of people who fit a profile.

use std::io::BufRead;
use std::sync::Arc;

use super::{
    HumanProfile, InferenceSession, KataGoEncoder, KataGoNetwork, Lattice, Prediction, file, flat_grid,
};
use crate::go::game::State;
use crate::network::error::LoadError;
use crate::network::kernels::Backend;

/// It is asked about single positions, and never searched with.
pub struct HumanNetwork(Arc<KataGoNetwork>);

impl HumanNetwork {
    pub fn read(reader: impl BufRead) -> Result<Self, LoadError> {
        let (backend, model) = (Backend::from_environment()?, file::read(reader)?);
        if model.profile_encoder.is_none() {
            return Err(LoadError::NotHuman);
        }
        Ok(Self(Arc::new(KataGoNetwork::new(model, backend)?)))
    }

    /// For its name, version and size.
    pub fn network(&self) -> &KataGoNetwork {
        &self.0
    }

    /// `None` unless the game has two colours and a flat board.
    pub fn predict(
        &self,
        state: &State,
        profile: HumanProfile,
        symmetry: usize,
        sees_history: bool,
    ) -> Option<Prediction> {
        let (columns, lines) = flat_grid(state.rules())?;
        let mut session = InferenceSession::new(self.0.clone(), Lattice::flat(columns, lines));
        session.set_profile(&profile.inputs(state.to_move(), columns * lines));
        let (mut encoder, history) =
            (KataGoEncoder::new(&self.0, state), if sees_history { usize::MAX } else { 0 });
        Some(session.predict(encoder.encode_with(state, history, 0.0), symmetry))
    }
}
