//! Seeded random numbers.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

/// The source of all chance in the engine.
#[derive(Clone, Debug)]
pub struct Random(rand_xoshiro::Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// A number from 0 up to `bound`, which is excluded unless it is 0.
    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        (((self.0.next_u64() >> 32) * bound as u64) >> 32) as usize
    }

    /// A number from 0 up to 1, which is excluded.
    pub fn fraction(&mut self) -> f32 {
        (self.0.next_u64() >> 40) as f32 / (1 << 24) as f32
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    /// One of the items, with chances in proportion to their weights, unless none has any.
    pub fn weighted<'a, T>(&mut self, items: &'a [T], weight: impl Fn(&T) -> f32) -> Option<&'a T> {
        items.choose_weighted(&mut self.0, weight).ok()
    }

    #[inline(always)]
    pub fn dice(&mut self) -> Dice {
        Dice(self.0.next_u64())
    }
}

/// The standard library keys each new hasher differently, starting from the system's entropy.
pub fn random_seed() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0)
}

/// One random number, used a byte at a time for up to eight coarse decisions.
pub struct Dice(u64);

impl Dice {
    #[inline(always)]
    pub fn percent(&mut self, chance: usize) -> bool {
        self.0 = self.0.rotate_right(8);
        (self.0 & 0xff) as usize * 100 < chance << 8
    }
}
