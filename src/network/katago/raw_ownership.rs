//! A network's ownership for a position, without a search.

use std::sync::Arc;

use super::{InferenceSession, KataGoEncoder, KataGoNetwork, Lattice, SYMMETRIES};
use crate::go::game::State;
use crate::go::rules::Colour;

/// Networks with more weights than this are run on two symmetries and not on eight.
const LARGE: usize = 20_000_000;

/// From -1 for White to 1 for Black: the mean over symmetries and both movers, as if play could go on.
pub fn raw_ownership(network: &Arc<KataGoNetwork>, state: &State) -> Option<Vec<f32>> {
    let lattice = Lattice::of(state.rules())?;
    let (mut session, mut encoder) =
        (InferenceSession::new(network.clone(), lattice), KataGoEncoder::new(network, state));
    let mut means = vec![0.0; lattice.points()];
    let views = if network.weight_count() > LARGE { 2 } else { SYMMETRIES };
    for (symmetry, mover) in (0..views).zip([Colour::Black, Colour::White].into_iter().cycle()) {
        let mut state = state.clone();
        state.set_to_move(mover);
        state.forget_passes();
        let prediction = session.predict(encoder.encode(&state), symmetry);
        for (mean, raw) in means.iter_mut().zip(&prediction.ownership) {
            *mean += mover.sign() * raw.tanh() / views as f32;
        }
    }
    Some(means)
}
