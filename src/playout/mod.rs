//! Playouts: quick games to the end that tell who is ahead, and the hints that the same knowledge gives a search.

mod field;
mod hints;
mod policy;
mod uniform;
mod variant;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::board::Board;
use crate::game::{Payoff, State, Step};
use crate::rules::Colour;
use field::{Field, Plain};
pub use hints::{Hint, Hints};
use policy::Policy;
pub use uniform::uniform_playout;
use variant::Variant;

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
    fn dice(&mut self) -> Dice {
        Dice(self.0.next_u64())
    }
}

/// The standard library keys each new hasher differently, starting from the system's entropy.
pub fn draw_seed() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0)
}

/// Up to eight rough throws for the price of one.
struct Dice(u64);

impl Dice {
    #[inline(always)]
    fn percent(&mut self, chance: usize) -> bool {
        self.0 = self.0.rotate_right(8);
        (self.0 & 0xff) as usize * 100 < chance << 8
    }
}

/// Runs informed playouts for one game's rules and board, and remembers the latest.
pub struct Playouts {
    policy: Policy,
    is_plain: bool,
    scratch: Board,
    first_players: Vec<Option<Colour>>,
    owners: Vec<Option<Colour>>,
}

impl Playouts {
    pub fn new(state: &State) -> Self {
        let points = state.topology().len();
        Self {
            policy: Policy::new(state),
            is_plain: state.rules().is_nearly_plain(),
            scratch: state.board().clone(),
            first_players: vec![None; points],
            owners: vec![None; points],
        }
    }

    /// Who first played on each point in the latest playout.
    pub fn first_players(&self) -> &[Option<Colour>] {
        &self.first_players
    }

    /// Whose each point was at the end of the latest playout.
    pub fn owners(&self) -> &[Option<Colour>] {
        &self.owners
    }

    /// Plays to the end from `state`, even if passes have ended it.
    /// The playout may be left in `state`, so rewind that before using it again.
    pub fn run(&mut self, state: &mut State, mut pending: Option<Step>, random: &mut Random) -> Payoff {
        self.first_players.fill(None);
        if let Some(Step::Lift(_)) = pending {
            let landings: Vec<Step> = state.steps(pending).collect();
            state.take(landings[random.below(landings.len())], &mut pending).expect("an allowed step");
        }
        let adjustment = state.area_adjustment();
        let recent = policy::recent_points(state);
        if self.is_plain {
            self.scratch.clone_from(state.board());
            let mut field = Plain::new(&mut self.scratch, state);
            self.policy.play_out(&mut field, recent, &mut self.first_players, random);
            let area_lead = field::read_owners(field.board(), &mut self.owners);
            return Payoff::by_lead(area_lead as f32 + adjustment - self.tax(state));
        }
        if state.has_passed_out() {
            state.hand_turn_to(state.to_move());
        }
        self.policy.play_out(
            &mut Variant::new(state, pending.and_then(Step::landing)),
            recent,
            &mut self.first_players,
            random,
        );
        let rules = state.rules();
        let area_lead = if state.traits().captures_as_go {
            field::read_owners(state.board(), &mut self.owners)
        } else {
            self.owners = state.area(&[]);
            self.owners.iter().flatten().map(|owner| owner.sign() as i32).sum()
        };
        if !state.is_decided_by_count() {
            let unfinished = !state.is_over() && (state.traits().is_counted || !state.traits().has_lead);
            if unfinished { Payoff::by_lead(0.0) } else { state.payoff() }
        } else if state.traits().counts_prisoners {
            Payoff::by_lead(area_lead as f32 + adjustment)
        } else {
            Payoff::by_count(&state.count_area(&self.owners), rules.colours())
        }
    }

    /// What Black loses by `tax=all`: two points for each living group more than White has.
    fn tax(&self, state: &State) -> f32 {
        if !state.rules().tax.on_groups() {
            return 0.0;
        }
        let (topology, mut seen, mut tax) = (state.topology(), vec![false; self.owners.len()], 0.0);
        for point in topology.points() {
            if let (owner @ Some(colour), false) = (self.owners[usize::from(point)], seen[usize::from(point)])
            {
                topology.flood(point, &mut seen, |near| self.owners[usize::from(near)] == owner);
                tax += 2.0 * colour.sign();
            }
        }
        tax
    }
}
