//! Playouts: quick games to the end that tell who is ahead, and the priors that the same knowledge gives to RAVE.
//!
//! Start with `policy`. It plays on a bare board (`game`), or through the referee (`variant`).

mod game;
mod policy;
mod priors;
mod uniform;
mod variant;

use crate::go::board::Board;
use crate::go::game::{Payoff, State, Step};
use crate::go::random::Random;
use crate::go::rules::Colour;
use game::{PlainGame, PlayoutGame};
use policy::PlayoutPolicy;
pub use priors::{RavePrior, RavePriors};
pub use uniform::uniform_playout;
use variant::VariantGame;

/// Runs heavy playouts for one game's rules and board, and remembers the latest.
pub struct Playouts {
    policy: PlayoutPolicy,
    is_plain: bool,
    scratch: Board,
    first_players: Vec<Option<Colour>>,
    owners: Vec<Option<Colour>>,
}

impl Playouts {
    pub fn new(state: &State) -> Self {
        let points = state.topology().len();
        Self {
            policy: PlayoutPolicy::new(state),
            is_plain: state.rules().allows_plain_playouts(),
            scratch: state.board().clone(),
            first_players: vec![None; points],
            owners: vec![None; points],
        }
    }

    /// The stones at the end of the latest playout, given the `state` that it ran on.
    pub fn final_board<'a>(&'a self, state: &'a State) -> &'a Board {
        if self.is_plain { &self.scratch } else { state.board() }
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
            state.play_step(landings[random.below(landings.len())], &mut pending).expect("an allowed step");
        }
        let adjustment = state.area_adjustment();
        let recent = policy::recent_points(state);
        if self.is_plain {
            self.scratch.clone_from(state.board());
            let mut game = PlainGame::new(&mut self.scratch, state);
            self.policy.play_out(&mut game, recent, &mut self.first_players, random);
            let area_lead = game::read_owners(game.board(), &mut self.owners);
            return Payoff::by_lead(area_lead as f32 + adjustment - self.tax(state));
        }
        if state.has_passed_out() {
            state.set_to_move(state.to_move());
        }
        let mut game = VariantGame::new(state, pending.and_then(Step::landing));
        self.policy.play_out(&mut game, recent, &mut self.first_players, random);
        let rules = state.rules();
        let area_lead = if state.traits().captures_as_go {
            game::read_owners(state.board(), &mut self.owners)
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
