//! Asking one network about positions of one size.

use std::sync::Arc;

use rand::RngExt;

use super::{Random, Size};
use crate::network::{Inputs, Lattice, Network, Prediction, SYMMETRIES, Session};

pub struct Desk {
    session: Session,
}

impl Desk {
    pub fn new(network: &Arc<Network>, (columns, lines): Size) -> Self {
        Self { session: Session::new(network.clone(), Lattice::flat(columns, lines)) }
    }

    /// Its opinion of each position, seen through a random symmetry.
    pub fn ask<'a>(
        &mut self,
        batch: impl Iterator<Item = &'a Inputs>,
        random: &mut Random,
    ) -> Vec<Prediction> {
        self.session.clear();
        let count = batch.map(|inputs| self.session.push(inputs, random.random_range(0..SYMMETRIES))).count();
        self.session.run();
        let read = |index| {
            let mut prediction = Prediction::default();
            self.session.read(index, 0.0, &mut prediction);
            prediction
        };
        (0..count).map(read).collect()
    }
}
