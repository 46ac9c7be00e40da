//! The root's noise and temperature, which a client may ask for. They spread visits over more steps than would be best
//! for play.

use super::{Edge, Expansion};
use crate::go::random::Random;
use crate::search::params::SearchParams;

/// For one descent.
pub struct RootNoise {
    noise: f32,
    /// A share is raised to the power, and multiplied by the scale.
    power: f32,
    scale: f32,
    seed: u64,
    /// Of the unvisited steps only the likeliest may get noise, or chance would pick from hundreds of bad ones.
    likeliest_unvisited: f32,
}

impl RootNoise {
    pub fn new(params: &SearchParams, root: &Expansion, visits: u64) -> Option<Self> {
        let (noise, exponent) = (params.root_noise, params.root_temperature.recip());
        (noise > 0.0 || exponent != 1.0).then(|| {
            let total: f32 = root.edges.iter().map(|edge| libm::powf(edge.prior.share, exponent)).sum();
            let flattening = (1.0 + 4.0 * noise).recip();
            let scale = libm::powf(total.max(f32::MIN_POSITIVE), -flattening);
            let unvisited = root.edges.iter().filter(|edge| edge.visits() == 0);
            let likeliest_unvisited =
                unvisited.map(|edge| edge.prior.share).fold(f32::MIN_POSITIVE, f32::max);
            Self { noise, power: exponent * flattening, scale, seed: visits << 16, likeliest_unvisited }
        })
    }

    /// An edge's flattened prior, and the noise for its utility. A play that mirrors another stays unsearched.
    pub fn of(&self, edge: &Edge) -> (f32, f32) {
        let mut random = Random::new(self.seed | edge.step.landing().map_or(0xffff, u64::from));
        // Nearly normal, with a deviation of 1.
        let size = 2.0 * (random.fraction() + random.fraction() + random.fraction() - 1.5).abs();
        let has_noise =
            (edge.visits() > 0 || edge.prior.share >= self.likeliest_unvisited) && random.percent(50);
        (
            self.scale * libm::powf(edge.prior.share, self.power),
            if has_noise { self.noise * size } else { 0.0 },
        )
    }
}
